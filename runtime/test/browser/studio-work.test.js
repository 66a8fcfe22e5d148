import { spawnSync } from 'node:child_process';
import { copyFile, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { unzipSync } from 'fflate';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { clipwright, DEMO } from '../../scripts/demo.js';
import { NPX } from '../support/studio-page.js';
import { chunksOf, studios } from '../support/studio.js';

const { CLIPWRIGHT_CORPUS, CLIPWRIGHT_MIXAMO } = process.env;
let folder, studio;

beforeAll(async () => {
  [folder, studio] = [await mkdtemp(join(tmpdir(), 'clipwright-studio-')), await studios()];
  clipwright(
    'export',
    join(DEMO, 'moves.glb'),
    '--clip',
    'walk',
    '--for',
    'unreal',
    '-o',
    join(folder, 'walk.fbx'),
  );
});

afterAll(async () => {
  await studio?.close();
  await rm(folder, { recursive: true });
});

/** Builds a recipe beside copies of these files, and returns the GLB. */
async function rebuilt(recipe, files, name) {
  const home = await mkdtemp(join(folder, 'recipe-'));
  await writeFile(join(home, 'clipwright.toml'), recipe);
  for (const file of files) await copyFile(file, join(home, basename(file)));
  const { status, stderr } = spawnSync(process.execPath, [NPX, 'build', home], { encoding: 'utf8' });
  expect(status, stderr).toBeLessThan(2);
  return readFile(join(home, 'build', `${name}.glb`));
}

function asksBeforeLeaving(page) {
  return new Promise((answer) => {
    page.once('dialog', (dialog) => answer(dialog.dismiss().then(() => true)));
    page.once('load', () => answer(false));
    void page.evaluate(() => void setTimeout(() => location.reload()));
  });
}

const generated = () => [join(DEMO, 'knight.rest.glb'), join(folder, 'walk.fbx')];
const real = () => [
  join(CLIPWRIGHT_CORPUS, 'swordsman/swordsman.glb'),
  CLIPWRIGHT_MIXAMO ?? join(CLIPWRIGHT_CORPUS, 'ozz-pab/walk.fbx'),
];

test.for([
  ['generated', generated],
  ['real', real],
])(
  'a %s FBX plays on the character, and a wrong role is traced and corrected',
  async ([kind, paths], { skip }) => {
    skip(kind === 'real' && !CLIPWRIGHT_CORPUS, 'CLIPWRIGHT_CORPUS names no folder');
    const [[character, fbx], page] = [paths(), await studio.visit()];
    await page.look('welcome');
    await page.drop(character);
    await expect.poll(page.files).toHaveLength(1);
    await page.settled();
    await page.look(`${kind}-character`);
    await page.drop(fbx);
    await expect.poll(page.staged).toHaveLength(2);
    expect(await page.verdict()).toMatch(/^Passed/);
    expect(await page.locator('.captions span').allTextContents()).toEqual(
      [character, fbx].map((file) => basename(file)),
    );
    await page.locator('.timeline input').first().fill('0.3');
    await page.look(`${kind}-playing`);
    const [sound, picture] = [await page.download('Download GLB'), await page.locator('canvas').screenshot()];

    // The ankle is called the toes.
    await page.button('Map').click();
    const jointOf = (role) =>
      page.locator('.roles button', { hasText: role }).locator('span').last().textContent();
    const ankle = await jointOf('right foot');
    const assign = async (joint, role) => {
      await page.locator(`circle[data-joint="${joint}"]`).first().click();
      expect(await page.getByLabel('Joint', { exact: true }).inputValue()).toBe(joint);
      await page.getByLabel('Role', { exact: true }).selectOption(role);
      await page.settled();
    };
    await page.look(`${kind}-map`);
    await assign(ankle, 'right toes');
    expect(await jointOf('right toes')).toBe(ankle);
    await page.look(`${kind}-map-wrong`);

    await page.button('Clip').click();
    expect(await page.verdict()).toBe('Failed');
    expect(picture.equals(await page.locator('canvas').screenshot())).toBe(false);
    const failure = page.locator('.finding.fail button', { hasText: / at [\d.]+ s/ }).first();
    const [, joint, time] = (await failure.locator('small').textContent()).match(/^(.+) at ([\d.]+) s/);
    await page.getByLabel('Source').uncheck();
    await page.locator('.timeline input').fill(time === '0.30' ? '0.4' : '0.3');
    const before = await page.redShare();
    await failure.click();
    expect(await page.locator('output').textContent()).toContain(`${time} /`);
    await expect.poll(() => page.locator('circle.fault').getAttribute('data-joint')).toBe(joint);
    expect(await page.redShare()).toBeGreaterThan(before);
    await page.look(`${kind}-failure`);

    await page.button('Map').click();
    await assign(ankle, 'right foot');
    await page.button('Clip').click();
    expect(await page.verdict()).toMatch(/^Passed/);
    const recipe = await page.download('Recipe');
    expect(String(recipe)).toContain(`rightFoot = "${ankle}"`);
    expect(sound.equals(await rebuilt(recipe, [character, fbx], basename(character).split('.')[0]))).toBe(
      true,
    );
    expect(page.faults).toEqual([]);
  },
);

test('the demo is edited, armed and given a move, and its recipe builds the same bytes', async () => {
  const page = await studio.visit();
  await page.button('Start from the demo').click();
  await expect.poll(page.clips).toContain('walk');
  await page.look('working');
  await page.button('Cancel').click();
  await page.button('Resume').waitFor();
  expect(await page.locator('.badge.cancelled').count()).toBeGreaterThan(0);
  await page.look('cancelled');
  await page.button('Resume').click();
  await page.settled();
  expect(await page.locator('.badge:is(.pass, .warning)').count()).toBe((await page.clips()).length);
  await page.look('demo');

  await page.button('Close combat.glb').click();
  for (const name of ['right', 'back', 'jump']) {
    await page.row(name).click();
    await page.button('Remove').click();
  }
  await page.button('Character').click();
  await page.getByLabel('sword.glb', { exact: true }).selectOption('right hand');
  await page.getByLabel('shield.glb', { exact: true }).selectOption('left hand');
  await page.getByLabel('Compress the new clips').check();
  await page.settled();
  await page.look('equipped');

  await page.button('Clip').click();
  await page.row('left').click();
  await page.getByLabel('Mirror').check();
  await page.enter('Name', 'to the "right"');
  await page.row('walk').click();
  await page.getByLabel('Root motion').selectOption('In place');
  await page.row('run').click();
  await page.enter('Start, s', '99');
  expect(await page.verdict()).toBe('Could not be done');
  expect(await page.locator('.panel .problem').textContent()).toContain('cannot be trimmed');
  await page.look('bad-edit');
  await page.enter('Start, s', '0.2');
  await page.row('idle').click();
  await page.getByLabel('Loop').check();
  await page.button('shield-bash').click();
  expect(await page.verdict()).toBe('Passed');
  await page.locator('.timeline input').fill('0.3');
  await page.look('move');
  expect(await asksBeforeLeaving(page)).toBe(true);

  const [glb, recipe] = [await page.download('Download GLB'), await page.download('Recipe')];
  const clips = Object.fromEntries(
    chunksOf(glb).json.animations.map(({ name, extras }) => [name, extras.clipwright]),
  );
  expect(Object.keys(clips)).toEqual(['idle', 'walk', 'run', 'to the "right"', 'shield-bash']);
  expect([clips.walk.travels, clips.run.loop, Math.round(clips['to the "right"'].heading_deg)]).toEqual([
    false,
    false,
    -90,
  ]);
  expect(String(recipe)).toContain('loop = true');
  expect(chunksOf(glb).json.extensionsRequired).toContain('EXT_meshopt_compression');
  const inputs = ['squire.rest.glb', 'moves.glb', 'sword.glb', 'shield.glb'].map((name) =>
    join(dirname(NPX), '../studio', name),
  );
  expect(glb.equals(await rebuilt(recipe, inputs, 'squire'))).toBe(true);

  for (const [path, bytes] of Object.entries(unzipSync(await page.download('Project zip')))) {
    await mkdir(dirname(join(folder, 'unzipped', path)), { recursive: true });
    await writeFile(join(folder, 'unzipped', path), bytes);
  }
  clipwright('build', join(folder, 'unzipped'), '--verify');
  expect(page.faults).toEqual([]);
  expect(await asksBeforeLeaving(page)).toBe(false);
});

test('a hidden mesh leaves the stage and goes into the recipe', async () => {
  const armed = join(folder, 'armed.glb');
  clipwright('equip', join(DEMO, 'squire.rest.glb'), `${join(DEMO, 'shield.glb')}=>leftHand`, '-o', armed);
  const page = await studio.visit(armed);
  await page.button('Character').click();
  await page.settled();
  const before = await page.locator('canvas').screenshot();
  await page.getByLabel('shield', { exact: true }).uncheck();
  await page.settled();
  expect(before.equals(await page.locator('canvas').screenshot())).toBe(false);
  expect(String(await page.download('Recipe'))).toContain('ignore = [ "shield" ]');
});

test('a narrow screen holds every part, with nothing off its side', async () => {
  const page = await studio.visit(undefined, { width: 390, height: 844 });
  await page.look('narrow-welcome');
  await page.drop(...generated());
  await expect.poll(page.staged).toHaveLength(2);
  await page.settled();
  await page.look('narrow');
  for (const tab of ['Map', 'Character', 'Clip']) {
    await page.button(tab).click();
    expect(await page.evaluate(() => document.documentElement.scrollWidth), tab).toBe(390);
  }
  await page.getByLabel('Mirror').check();
  await page.settled();
  await page.look('narrow-edit');
  expect((await page.locator('canvas').boundingBox()).y).toBeGreaterThanOrEqual(0);
});

test('a creature is seen from nose to tail, and is offered nothing that needs hands', async () => {
  const page = await studio.visit();
  await page.drop(join(DEMO, 'horse.rest.glb'));
  await page.locator('.captions span').waitFor();
  await page.drop(join(DEMO, 'hound.glb'));
  await page.row('walk').click();
  expect(await page.verdict()).toBe('Passed');
  expect(await page.button('clap').count()).toBe(0);
  await page.button('Character').click();
  expect(await page.getByText('Props', { exact: true }).count()).toBe(0);

  await page.button('Map').click();
  await page.button('Side').click();
  await page.settled();
  await page.look('creature');
  const files = await Promise.all(['horse.rest.glb', 'hound.glb'].map((name) => readFile(join(DEMO, name))));
  const joints = files.flatMap((file) => chunksOf(file).json.skins[0].joints);
  expect(await page.locator('[data-joint]').count()).toBe(joints.length);
});
