#!/usr/bin/env node
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { serveViewer } from './server.js';

const HELP = `Shows a model's clips in the browser, and reloads it when the file changes.

Usage: clipwright-view [FILE.glb | FILE.gltf] [--port NUMBER]

Without a file, drop one on the page. The default port is any free one.

Example: npx -p clipwright clipwright-view hero.glb`;

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { port: { type: 'string', default: '0' }, help: { type: 'boolean', short: 'h' } },
  });
  if (values.help) return console.log(HELP);
  const [file, ...more] = positionals as (string | undefined)[];
  const port = Number(values.port);
  if (more.length > 0) throw new Error('give one file, and drop others on the page');
  if (!(Number.isInteger(port) && port >= 0 && port < 65536))
    throw new Error(`${values.port} is not a port number`);
  if (file !== undefined && !statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new Error(`there is no file ${file}`);
  if (file !== undefined && !/\.(glb|gltf|vrm)$/i.test(file)) {
    throw new Error(
      `${file} is not a GLB or glTF file. \`clipwright add\` puts its clips on a character that is`,
    );
  }
  const page = fileURLToPath(new URL('page', import.meta.url));
  const { url } = await serveViewer({ page, model: file && resolve(file), port });
  console.log(`Open ${url} (Ctrl+C stops the viewer)`);
}

main().catch((error: NodeJS.ErrnoException) => {
  const message =
    error.code === 'EADDRINUSE' ? 'that port is taken. Leave --port out for a free one' : error.message;
  console.error(`clipwright-view: ${message}. See --help.`);
  process.exitCode = 2;
});
