// Measures the WebAssembly beside the native program, and the studio from a drop to the playing clip.
// usage: CLIPWRIGHT_CORPUS=DIR CLIPWRIGHT_BIN=NATIVE npm run bench:tools
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { serveStudio } from '../dist/cli/server.js';
import { loadTools } from '../dist/tools/index.js';
import { launch, open } from '../test/support/browser.js';
import { controlsOf, NPX, SITE } from '../test/support/studio-page.js';

const RUNS = 5;
const [corpus, native] = ['CLIPWRIGHT_CORPUS', 'CLIPWRIGHT_BIN'].map((name) => {
  if (!process.env[name]) throw new Error(`Set ${name}.`);
  return resolve(process.env.INIT_CWD ?? '', process.env[name]);
});
const library = 'quaternius-ual/AnimationLibrary_Godot_Standard';
const [human, swordsman, knight, walk] = [
  'mesh2motion/human-male.glb',
  'swordsman/swordsman.glb',
  'kaykit-adventurers/Knight.glb',
  'ozz-pab/walk.fbx',
];
const JOBS = {
  'One FBX onto human-male.glb': ['add', { character: human, clips: [walk] }],
  '46 library clips onto the Knight': [
    'add',
    { character: knight, clips: [`${library}.gltf`], prefix: 'new_' },
  ],
  '`shield-bash` on the swordsman': [
    'contact',
    { character: swordsman, move: 'shield-bash', over: `${library}.gltf::Idle_Loop` },
  ],
};

/** The median, in milliseconds. */
async function median(measure) {
  const times = [];
  while (times.length < RUNS) times.push(await measure());
  return Math.round(times.sort((a, b) => a - b)[RUNS >> 1]);
}

const timed = (job) => async () => {
  const start = performance.now();
  await job();
  return performance.now() - start;
};

const wasm = readFileSync(join(SITE, 'clipwright.wasm'));
const megabytes = ({ length }) => (length / 1e6).toFixed(2);
console.log(`The module: ${megabytes(wasm)} MB, and ${megabytes(gzipSync(wasm))} MB gzipped.\n`);

const [tools, scratch] = [await loadTools(), mkdtempSync(join(tmpdir(), 'clipwright-bench-'))];
const inputs = [human, swordsman, knight, walk, `${library}.gltf`, `${library}.bin`];
const files = Object.fromEntries(inputs.map((path) => [path, readFileSync(join(corpus, path))]));
console.log(
  '| Job | Native, one thread | Warm module | Ratio | `npx`, a whole process |\n|---|---|---|---|---|',
);
for (const [name, [job, options]] of Object.entries(JOBS)) {
  const { character, clips = [], move = [], ...named } = options;
  const flags = Object.entries(named).map(([flag, value]) => `--${flag}=${value}`);
  const words = [
    job,
    character,
    clips,
    move,
    flags,
    '--json',
    '--threads=1',
    '-o',
    join(scratch, 'out.glb'),
  ].flat();
  const spawned = (program, ...first) =>
    timed(() => {
      const { status, stderr } = spawnSync(program, [...first, ...words], {
        cwd: corpus,
        stdio: [0, 'ignore', 'pipe'],
      });
      if (status !== 0 && status !== 1) throw new Error(String(stderr));
      rmSync(join(scratch, 'out.glb'));
    });
  const call = timed(() => tools[job]({ ...options, files, output: 'out.glb' }));
  await call();
  const [own, warm, cold] = [
    await median(spawned(native)),
    await median(call),
    await median(spawned(process.execPath, NPX)),
  ];
  console.log(`| ${name} | ${own} ms | ${warm} ms | ${(warm / own).toFixed(1)}× | ${cold} ms |`);
}
rmSync(scratch, { recursive: true });

const server = await serveStudio({ page: SITE, port: 0 });
const drop = await median(async () => {
  const browser = await launch();
  const page = await open(browser, server.url, { width: 1280, height: 760 });
  const { drop, button, settled } = await controlsOf(page);
  await button('Start from the demo').waitFor();
  await drop(join(corpus, swordsman));
  await page.locator('.captions span').waitFor();
  await settled();
  // The second frame callback comes once the first frame with the clip has been drawn.
  await page.evaluate(() => {
    window.taken = new Promise((done) => {
      addEventListener('drop', ({ timeStamp }) => {
        const look = () =>
          requestAnimationFrame(
            document.querySelector('.marks .left') ? () => done(performance.now() - timeStamp) : look,
          );
        look();
      });
    });
  });
  await drop(process.env.CLIPWRIGHT_MIXAMO ?? join(corpus, walk));
  return page.evaluate(() => window.taken).finally(() => browser.close());
});
server.close();
console.log(`\nIn a new browser, the first FBX plays on the swordsman ${drop} ms after its drop.`);
