#!/usr/bin/env node
import { statSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { openStudio } from './studio.js';

const HELP = `Opens a model in the studio, as \`clipwright studio\` does, and reloads it when the file changes.

Usage: clipwright-view [FILE] [--port NUMBER]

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
  await openStudio(file, port);
}

main().catch((error: Error) => {
  console.error(`clipwright-view: ${error.message}. See --help.`);
  process.exitCode = 2;
});
