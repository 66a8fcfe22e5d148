// Builds all that the package holds into dist/: the modules, the WebAssembly, and the studio as a static site.
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';

const path = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));
// npm reads the standard output of `npm pack --json`.
const run = (program, ...words) => execFileSync(program, words, { stdio: ['ignore', 2, 2] });

rmSync(path('dist'), { recursive: true, force: true });
try {
  run('bash', path('../scripts/wasm'));
  run(process.execPath, path('node_modules/typescript/bin/tsc'), '-p', path('tsconfig.build.json'));
} catch (error) {
  // A program that started has said what is wrong.
  if (error.code === 'ENOENT') console.error('Cannot build the WebAssembly: there is no bash on the PATH.');
  process.exit(2);
}
for (const program of ['main', 'view']) chmodSync(path(`dist/cli/${program}.js`), 0o755);
await build({ root: path('studio') });

const { loadTools } = await import('../dist/tools/index.js');
const { files } = await (await loadTools()).demo({ folder: '.' });
for (const name of ['squire.rest.glb', 'moves.glb', 'combat.glb', 'sword.glb', 'shield.glb'])
  writeFileSync(path(`dist/studio/${name}`), files[name]);
