// What only the npm package's command line has. The crate's tests/it run the rest against it.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  copyFileSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { DEMO } from '../scripts/demo.js';
import { NPX } from './support/studio-page.js';

const cwd = mkdtempSync(join(tmpdir(), 'clipwright-npx-'));
const run = (...words) => spawnSync(process.execPath, [NPX, ...words], { cwd, encoding: 'utf8' });
copyFileSync(join(DEMO, 'knight.rest.glb'), join(cwd, 'hero.glb'));

afterAll(() => rmSync(cwd, { recursive: true }));

test('links lead neither out of a folder nor onto an input', () => {
  mkdirSync(join(cwd, 'art'));
  symlinkSync(join(cwd, 'hero.glb'), join(cwd, 'art/data.bin'));
  writeFileSync(
    join(cwd, 'art/a.gltf'),
    '{"asset":{"version":"2.0"},"nodes":[{}],"buffers":[{"uri":"data.bin","byteLength":4}]}',
  );
  expect(run('inspect', 'art/a.gltf')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('outside its own folder'),
  });
  for (const link of [linkSync, symlinkSync]) {
    link(join(cwd, 'hero.glb'), join(cwd, `${link.name}.glb`));
    expect(run('export', 'hero.glb', '--for', 'godot', '-o', `${link.name}.glb`, '--force').stderr).toContain(
      'also an input',
    );
  }
});

test("a build waits for a living process's lock, and takes a dead one's", async () => {
  writeFileSync(join(cwd, 'locked.toml'), "output = 'locked'\ncharacters.hero = 'hero.glb'");
  mkdirSync(join(cwd, 'locked/.clipwright'), { recursive: true });
  const holder = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)']);
  writeFileSync(join(cwd, `locked/.clipwright/lock.${holder.pid}`), '');
  const build = spawn(process.execPath, [NPX, 'build', 'locked.toml'], { cwd });
  const said = await Promise.race([once(build.stderr, 'data'), once(build, 'exit')]);
  holder.kill();
  expect(String(said)).toContain(`Waiting for process ${holder.pid}`);
  expect(await once(build, 'exit')).toEqual([0, null]);
});

test("a step's time limit also stops the processes that it started", async () => {
  const script = `const { pid } = require('child_process').spawn('sleep', ['600']); require('fs').writeFileSync('pid', '' + pid)`;
  const step = `run = ${JSON.stringify([process.execPath, '-e', script])}\noutputs = ['pid']\ntimeout_s = 5`;
  writeFileSync(join(cwd, 'slow.toml'), `output = 'slow'\ncharacters.hero = 'hero.glb'\n[[steps]]\n${step}`);
  expect(run('build', 'slow.toml', '--allow-run').stdout).toContain('time limit');
  const state = () =>
    spawnSync('ps', ['-o', 'stat=', '-p', readFileSync(join(cwd, 'pid'), 'utf8')], { encoding: 'utf8' });
  await expect.poll(() => state().stdout).toMatch(/^(Z.*)?\s*$/);
});

test.for([[NPX, 'studio'], [join(NPX, '../view.js')]])(
  '%s serves a file on loopback, and refuses a taken port and a missing file',
  async (words) => {
    const server = spawn(process.execPath, [...words, 'hero.glb'], { cwd });
    try {
      const url = new URL(String(await once(server.stdout, 'data')).match(/http\S+/)[0]);
      expect([url.hostname, (await fetch(`${url}model/hero.glb`)).status]).toEqual(['127.0.0.1', 200]);
      const again = (...more) => spawnSync(process.execPath, [...words, ...more], { cwd, encoding: 'utf8' });
      expect(again('--port', url.port)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('is taken'),
      });
      expect(again('lost.glb')).toMatchObject({ status: 2, stderr: expect.stringContaining('lost.glb') });
    } finally {
      server.kill();
    }
  },
);
