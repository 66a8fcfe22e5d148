import { execFileSync } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { build } from 'vite';
import { afterAll, expect, test } from 'vitest';
import { DEMO } from '../scripts/demo.js';
import { fromWindows, toWindows, wordFromWindows } from '../src/cli/paths.ts';
import { loadTools, ToolError } from '../src/tools/index.ts';
import { OPERANDS } from '../src/tools/jobs.ts';
import { BROWSER, launch, open } from './support/browser.js';
import { NPX } from './support/studio-page.js';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const [tools, folder] = [await loadTools(), await mkdtemp(join(tmpdir(), 'clipwright-tools-'))];
const names = [
  'knight.rest.glb',
  'knight.glb',
  'squire.rest.glb',
  'moves.glb',
  'horse.glb',
  'sword.glb',
  'hit-take-1.wav',
];
const files = Object.fromEntries(
  await Promise.all(names.map(async (name) => [name, await readFile(join(DEMO, name))])),
);
const [character, output, clips] = ['knight.rest.glb', 'out/new.glb', ['moves.glb::walk=>march']];

afterAll(() => rm(folder, { recursive: true }));

test('a job on bytes gives what the command line writes and prints', async () => {
  const told = [];
  const edits = {
    root: 'in-place',
    trim: [0.1, 0.9],
    mirror: true,
    event: { step: [0.1, 0.5] },
    prefix: '-',
  };
  const given = {
    [character]: new Blob([files[character]]),
    'moves.glb': new Uint8Array(files['moves.glb']).buffer,
  };
  const added = await tools.add({
    files: given,
    character,
    clips,
    output,
    ...edits,
    onProgress: (...at) => told.push(at),
  });

  const flags =
    '--root in-place --trim 0.1..0.9 --mirror --event step=0.1 --event step=0.5 --prefix=- --json';
  const words = [NPX, 'add', character, ...clips, '-o', join(folder, 'new.glb'), ...flags.split(' ')];
  const printed = JSON.parse(execFileSync(process.execPath, words, { cwd: DEMO }));
  expect(added.report).toEqual({ ...printed, output });
  expect([added.passed, Object.keys(added.files), told]).toEqual([true, [output], [[1, 1]]]);
  expect((await readFile(join(folder, 'new.glb'))).equals(added.files[output])).toBe(true);
});

test('a failed check is a result, and bad input an error with its way out', async () => {
  const strict = { ...files, 'strict.toml': 'limits.moves = 1000' };
  expect(
    (await tools.check({ files: strict, file: 'knight.glb::idle', criteria: 'strict.toml' })).passed,
  ).toBe(false);
  const error = await tools.add({ files, character, clips: ['movs.glb'], output }).catch((error) => error);
  expect(error).toBeInstanceOf(ToolError);
  expect(error).toMatchObject({
    file: 'movs.glb',
    cause: 'there is no such file',
    help: 'did you mean moves.glb?',
  });
  await expect(tools.add({ files, character, clips, output: character, force: true })).rejects.toThrow(
    'also an input',
  );
  await expect(tools.add({ files, character, clips, output, miror: true })).rejects.toThrow(
    /--miror[^]*--mirror/,
  );
  const gltf = '{"asset":{"version":"2.0"},"nodes":[{}],"buffers":[{"uri":"../moves.glb","byteLength":4}]}';
  await expect(tools.inspect({ files: { ...files, 'a/b.gltf': gltf }, paths: ['a/b.gltf'] })).rejects.toThrow(
    'outside',
  );
});

test("the types have each command's flags, and just the fields of its report", async () => {
  const recipe = `characters.hero = '${character}'\nclips.idle = 'moves.glb::idle'\nsounds.hit = 'hit-take-1.wav'
    [[steps]]\nrun = ['x']\noutputs = ['y']`;
  const calls = {
    add: { character, clips, output },
    build: { files: { ...files, 'clipwright.toml': recipe } },
    check: { file: 'knight.glb::walk', base: character, prove: true },
    compare: { first: 'moves.glb::left', second: 'moves.glb::right' },
    contact: { character, move: 'high-five', over: 'moves.glb::idle', with: 'squire.rest.glb', output },
    equip: { character: 'squire.rest.glb', props: ['sword.glb=>rightHand'], output },
    export: { file: 'knight.glb', for: 'unreal', clip: ['walk'], output: 'a.fbx' },
    graft: { character, clips: ['knight.glb::walk'], output },
    init: { character, clips: ['moves.glb', 'knight.glb::walk'] },
    inspect: { paths: ['knight.glb', 'moves.glb'] },
    reweight: { character, prop: ['rightHand'], output },
    ride: { rider: character, mount: 'horse.glb::walk', output },
    sfx: { sounds: ['hit-take-1.wav'], output: 'hits', rank: 2 },
    sheet: { clips: ['knight.glb::walk'], output: 'a.png', at: [0, 0.5], views: ['side', 'top'] },
    stride: { clips: ['knight.glb::walk', 'horse.glb::trot'], height: 2 },
  };
  // These only print, or act on a disk.
  const unoffered = ['json', 'threads', 'help', 'print', 'allowRun', 'watch', 'verify', 'schema', 'force'];
  const lines = [`import type { Tools } from ${JSON.stringify(path('../src/tools/index.js'))};`];
  for (const [job, operands] of Object.entries(OPERANDS)) {
    const help = String(execFileSync(process.execPath, [NPX, job, '--help']));
    const flags = [...help.matchAll(/^ +(?:-\w, )?--([\w-]+)/gm)].map(([, flag]) =>
      flag.replace(/-(.)/g, (_, c) => c.toUpperCase()),
    );
    const keys = [...operands, ...flags, 'files', 'onProgress'].filter((key) => !unoffered.includes(key));
    const options = JSON.stringify(Object.fromEntries(keys.map((key) => [key, 0])));
    lines.push(
      `(${options}) satisfies Record<Exclude<keyof Parameters<Tools['${job}']>[0], 'force'>, number>;`,
    );
    if (!calls[job]) continue;
    const { report } = await tools[job]({ files, ...calls[job] });
    lines.push(`(${JSON.stringify(report)}) satisfies Awaited<ReturnType<Tools['${job}']>>['report'];`);
  }
  await writeFile(join(folder, 'reports.mts'), lines.join('\n'));
  const { options } = ts.convertCompilerOptionsFromJson(
    JSON.parse(await readFile(path('../tsconfig.json'))).compilerOptions,
    path('..'),
  );
  const program = ts.createProgram([join(folder, 'reports.mts')], {
    ...options,
    typeRoots: [path('../node_modules/@types')],
  });
  const mistakes = ts
    .getPreEmitDiagnostics(program)
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'));
  expect(mistakes).toEqual([]);
});

async function bundled(name, code) {
  await writeFile(join(folder, `${name}.js`), code);
  await writeFile(join(folder, 'index.html'), `<script type="module" src="./${name}.js"></script>`);
  const { output } = await build({
    root: folder,
    base: './',
    logLevel: 'silent',
    build: { outDir: name, assetsDir: '' },
  });
  return output;
}

test('a game that imports the runtime bundles nothing of the tool', async () => {
  const output = await bundled(
    'game',
    `import * as all from ${JSON.stringify(path('../dist/index.js'))}; window.all = all;`,
  );
  const modules = output.flatMap(({ fileName, moduleIds = [] }) => [fileName, ...moduleIds]);
  expect(modules.some((id) => id.includes('dist/crowd'))).toBe(true);
  expect(modules.filter((id) => /clipwright.*\.wasm|dist\/(tools|cli|studio)/.test(id))).toEqual([]);
});

test.skipIf(!BROWSER)('a bundled page runs a job', async () => {
  await bundled(
    'page',
    `import { loadTools } from ${JSON.stringify(path('../dist/tools/index.js'))}; window.tools = loadTools();`,
  );
  const { serveStudio } = await import('../src/cli/server.ts');
  const [server, browser] = [await serveStudio({ page: join(folder, 'page'), port: 0 }), await launch()];
  try {
    const page = await open(browser, server.url);
    const measure = async (bytes) => {
      const { report } = await (
        await window.tools
      ).stride({ files: { 'a.glb': Uint8Array.from(bytes) }, clips: ['a.glb::walk'] });
      return report.clips[0].stride_m;
    };
    const { report } = await tools.stride({ files, clips: ['moves.glb::walk'] });
    expect(await page.evaluate(measure, [...files['moves.glb']])).toBe(report.clips[0].stride_m);
  } finally {
    await browser.close();
    server.close();
  }
});

test('Windows paths reach the program with slashes, and come back whole', () => {
  expect(wordFromWindows(String.raw`C:\clips\a.fbx::rig\walk=>a\b`)).toBe(
    String.raw`C:/clips/a.fbx::rig\walk=>a\b`,
  );
  expect(wordFromWindows(String.raw`--map=\\nas\art\map.toml`)).toBe('--map=UNC:/nas/art/map.toml');
  expect(toWindows(fromWindows(String.raw`\\?\UNC\nas\art`))).toBe('//nas/art');
  expect(['C:/game/D:/art/a.glb', 'C:', 'art/a.glb'].map(toWindows)).toEqual([
    'D:/art/a.glb',
    'C:/',
    'art/a.glb',
  ]);
});
