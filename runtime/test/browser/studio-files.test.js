import { copyFile, mkdir, mkdtemp, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { clipwright, DEMO } from '../../scripts/demo.js';
import { ktx2Panel } from '../support/ktx2.js';
import { chunksOf, studios } from '../support/studio.js';
import { readKnight } from '../support/units.js';

let folder, studio;

beforeAll(async () => {
  [folder, studio] = [await mkdtemp(join(tmpdir(), 'clipwright-studio-')), await studios()];
});

afterAll(async () => {
  await studio?.close();
  await rm(folder, { recursive: true });
});

test("the server gives the page and the model's own files, and nothing else", async () => {
  const art = join(folder, 'art');
  await mkdir(art);
  const uris = ['my%20data.bin', '../outside.bin', 'link.bin'];
  await writeFile(join(art, 'hero.gltf'), JSON.stringify({ buffers: uris.map((uri) => ({ uri })) }));
  for (const file of ['my data.bin', 'notes.txt', '../outside.bin']) await writeFile(join(art, file), 'x');
  await symlink(join(folder, 'outside.bin'), join(art, 'link.bin'));
  const { hostname, port } = new URL(await studio.serve(join(art, 'hero.gltf')));
  const status = (path, headers) =>
    new Promise((done) =>
      get({ hostname, port, path, headers }, (response) => done(response.resume().statusCode)),
    );

  expect(hostname).toBe('127.0.0.1');
  for (const path of ['/', '/model/hero.gltf', '/model/my%20data.bin'])
    expect(await status(path), path).toBe(200);
  for (const path of [
    '/model/notes.txt',
    '/model/../outside.bin',
    '/model/..%2foutside.bin',
    '/model/link.bin',
    '/../outside.bin',
    '/%',
  ]) {
    expect(await status(path), path).toBe(404);
  }
  expect(await status('/model/hero.gltf', { host: 'example.test' })).toBe(403);
});

/** With `back` under another name of that length, so that the file stays whole. */
const renamed = async (name) =>
  Buffer.from(
    (await readFile(join(DEMO, 'knight.glb'), 'latin1')).replace('"name":"back"', `"name":"${name}"`),
    'latin1',
  );

test('a served file has its clips listed, checked, marked and compared, and is reloaded', async () => {
  const model = join(folder, 'a hero #1.glb');
  await copyFile(join(DEMO, 'knight.glb'), model);
  const page = await studio.visit(model);
  const { animations } = await readKnight();
  await expect.poll(page.clips).toEqual(animations.map(({ name }) => name));

  const bash = animations.find((clip) => clip.userData.clipwright.events?.length);
  await page.row('walk').click();
  await page.getByTitle(`Show ${bash.name} side by side`).click();
  await expect.poll(page.staged).toEqual(['walk', bash.name]);
  expect(await page.verdict()).toBe('Passed');
  expect(await page.locator('.marks .event').count()).toBe(bash.userData.clipwright.events.length);
  expect(await page.locator('.timeline:first-child .marks .left').count()).toBeGreaterThan(0);
  await page.getByLabel('Time in walk').fill('0.5');
  await expect.poll(() => page.locator('.timeline:last-child output').textContent()).toContain('0.50 /');
  await page.look('served');

  await writeFile(`${model}.new`, await renamed('<hr>'));
  await rename(`${model}.new`, model);
  await expect.poll(page.clips).toContain('<hr>');
  expect([await page.files(), await page.staged()]).toEqual([['a hero #1.glb'], ['walk', bash.name]]);
  expect(page.faults).toEqual([]);
});

test("a broken file gets the tool's error, beside the character and until it is closed", async () => {
  const page = await studio.visit(join(DEMO, 'knight.rest.glb'));
  await expect.poll(page.files).toEqual(['knight.rest.glb']);
  await writeFile(join(folder, 'broken.glb'), (await readFile(join(DEMO, 'knight.glb'))).subarray(0, 3000));
  await page.drop(join(folder, 'broken.glb'));
  await expect.poll(page.notices).toMatch(/^broken.glb: .*(cut|truncated).*\nHelp: /);
  const [notice, stage] = await Promise.all(
    ['#notices', 'canvas'].map((part) => page.locator(part).boundingBox()),
  );
  expect(notice.y + notice.height).toBeLessThanOrEqual(stage.y);
  await page.look('broken');
  await page.button('Close this message').click();
  expect([await page.notices(), await page.files()]).toEqual(['', ['knight.rest.glb']]);
});

test('a glTF says which buffer and texture it lacks, and takes them later or in a folder', async () => {
  const { json, bin } = chunksOf(await readFile(join(DEMO, 'knight.rest.glb')));
  const art = join(folder, 'loose');
  await mkdir(join(art, 'maps'), { recursive: true });
  json.buffers[0].uri = 'my%20data.bin';
  Object.assign(json, { images: [{ uri: 'maps/skin.png' }], textures: [{ source: 0 }] });
  json.materials[0].pbrMetallicRoughness.baseColorTexture = { index: 0 };
  await writeFile(join(art, 'hero.gltf'), JSON.stringify(json));
  await writeFile(join(art, 'my data.bin'), bin);
  await copyFile(join(DEMO, 'knight.png'), join(art, 'maps/skin.png'));

  let page = await studio.visit();
  await page.drop(join(art, 'hero.gltf'));
  await expect.poll(page.notices).toContain('hero.gltf: it refers to my data.bin, which is missing');
  await page.look('no-buffer');
  await page.drop(join(art, 'my data.bin'));
  await expect.poll(page.notices).toContain('hero.gltf is shown without maps/skin.png');
  await page.settled();
  await page.look('no-texture');
  await page.drop(join(art, 'maps/skin.png'));
  await expect.poll(page.notices).toBe('');
  expect(await page.files()).toEqual(['hero.gltf']);

  page = await studio.visit();
  await page.drop(art, join(DEMO, 'moves.glb'));
  await expect.poll(page.clips).toContain('walk');
  expect([await page.verdict(), await page.notices()]).toEqual(['Passed', '']);
});

test('a changed file can be picked again, compared with its earlier self, and closed', async () => {
  const [model, page] = [join(folder, 'hero.glb'), await studio.visit()];
  for (const name of ['old1', 'new2']) {
    await writeFile(model, await renamed(name));
    const [chooser] = await Promise.all([
      page.waitForEvent('filechooser'),
      page.button('Open files…').first().click(),
    ]);
    await chooser.setFiles(model);
    await expect.poll(page.clips).toContain(name);
  }
  expect(await page.files()).toEqual(['hero.glb', '2/hero.glb']);
  await page.row('new2').click();
  await page.getByTitle('Show old1 side by side').click();
  await expect.poll(page.staged).toEqual(['new2', 'old1']);
  await page.look('two-versions');
  await page.button('Close hero.glb').click();
  await expect.poll(page.staged).toEqual(['new2']);
  expect(await page.clips()).not.toContain('old1');
  await page.button('Undo').click();
  await expect.poll(page.staged).toEqual(['new2', 'old1']);
});

test('long names are whole and can be filtered, and the keyboard reaches every control', async () => {
  const [long, model] = ['Armature|Sword_And_Shield_Locomotion_Pack|Layer0|', join(folder, 'long.glb')];
  clipwright('graft', join(DEMO, 'knight.rest.glb'), join(DEMO, 'knight.glb'), '--prefix', long, '-o', model);
  const page = await studio.visit(model);
  await expect.poll(page.clips).toContain(`${long}walk`);
  const focused = () =>
    page.evaluate(
      () => document.activeElement.ariaLabel ?? document.activeElement.closest('label, button')?.textContent,
    );
  const tabTo = async (name) => {
    for (let presses = 0; !(await focused())?.endsWith(name); presses++) {
      expect(presses, name).toBeLessThan(30);
      await page.keyboard.press('Tab');
    }
  };
  await page.settled();
  await page.look('long-names');
  expect(
    await page
      .locator('.clip span')
      .evaluateAll((all) => all.some((own) => own.scrollWidth > own.clientWidth)),
  ).toBe(false);

  await tabTo('Open files…');
  await tabTo('Filter clips');
  await page.keyboard.type('sword R');
  await page.keyboard.type('u');
  expect(await page.clips()).toEqual([`${long}run`]);
  await page.keyboard.press('Backspace');
  await tabTo('idle');
  await page.keyboard.press('ArrowDown');
  await expect.poll(page.staged).toEqual([`${long}walk`]);
  await page.keyboard.press('ArrowRight');
  expect(await page.locator('output').textContent()).toContain('0.02 /');

  await tabTo('Skeleton');
  await page.keyboard.press('Space');
  expect([await page.getByLabel('Skeleton').isChecked(), await page.locator('#play').textContent()]).toEqual([
    true,
    'Play',
  ]);
  await page.locator('canvas').click();
  await page.keyboard.press('Space');
  expect(await page.locator('#play').textContent()).toBe('Pause');
});

test('a KTX2 texture is shown, offline', async () => {
  const model = join(folder, 'panel.gltf');
  await writeFile(model, JSON.stringify(ktx2Panel([255, 0, 0, 255])));
  const page = await studio.visit(model);
  await expect.poll(page.files).toEqual(['panel.gltf']);
  await expect.poll(page.redShare).toBeGreaterThan(0.05);
  expect(page.faults).toEqual([]);
});

test.for([
  ['meshopt', 'kaykit-adventurers/derived/Knight.meshopt.glb'],
  ['Draco', 'khronos/CesiumMan-Draco/CesiumMan.gltf'],
])('a %s file opens, offline', async ([, file], { skip }) => {
  skip(!process.env.CLIPWRIGHT_CORPUS, 'CLIPWRIGHT_CORPUS names no folder');
  const page = await studio.visit(join(process.env.CLIPWRIGHT_CORPUS, file));
  expect(await page.locator('.captions span, .problem').first().textContent()).toBe(basename(file));
  expect(page.faults).toEqual([]);
});
