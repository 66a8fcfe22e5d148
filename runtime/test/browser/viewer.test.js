import { copyFile, mkdir, mkdtemp, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { DEMO } from '../../scripts/demo.js';
import { serveViewer } from '../../src/view/server.ts';
import { launch, open } from '../support/browser.js';
import { ktx2Panel } from '../support/ktx2.js';
import { readKnight } from '../support/units.js';

let folder, browser;
const servers = [];

async function serve(model) {
  servers.push(await serveViewer({ page: join(folder, 'page'), model, port: 0 }));
  return servers.at(-1).url;
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'clipwright-view-'));
  await build({
    root: fileURLToPath(new URL('../../viewer', import.meta.url)),
    build: { outDir: join(folder, 'page') },
  });
  browser = await launch();
});

afterAll(async () => {
  await browser?.close();
  for (const server of servers) server.close();
  await rm(folder, { recursive: true });
});

test("the server gives the page and the model's own files, and nothing else", async () => {
  const art = join(folder, 'art');
  await mkdir(art);
  const uris = ['my%20data.bin', '../outside.bin', 'link.bin'];
  await writeFile(join(art, 'hero.gltf'), JSON.stringify({ buffers: uris.map((uri) => ({ uri })) }));
  for (const file of ['my data.bin', 'notes.txt', '../outside.bin']) await writeFile(join(art, file), 'x');
  await symlink(join(folder, 'outside.bin'), join(art, 'link.bin'));
  const { hostname, port } = new URL(await serve(join(art, 'hero.gltf')));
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

test('the page lists clips, marks and compares them, reloads, and takes a drop', async () => {
  const model = join(folder, 'a hero #1.glb');
  await copyFile(join(DEMO, 'knight.glb'), model);
  const page = await open(browser, await serve(model));
  const names = () => page.locator('#clips button:first-child').allTextContents();
  const press = (selector) => page.locator(selector).dispatchEvent('click');
  const { animations } = await readKnight();
  await expect.poll(names).toEqual(animations.map(({ name }) => name));

  const bash = animations.find((clip) => clip.userData.clipwright.events?.length);
  await press('[title="walk"]');
  await press(`[title="Show ${bash.name} side by side"]`);
  expect(await page.locator('section b').allTextContents()).toEqual(['walk', bash.name]);
  expect(await page.locator('.marks .event').count()).toBe(bash.userData.clipwright.events.length);
  expect(await page.locator('section:first-child .marks .left').count()).toBeGreaterThan(0);
  await page.locator('section:first-child input').fill('0.5');
  await expect.poll(() => page.locator('section:last-child output').textContent()).toContain('0.50 /');

  // The same length as "back", so that the file stays whole.
  const renamed = (await readFile(model, 'latin1')).replace('"name":"back"', '"name":"<hr>"');
  await writeFile(`${model}.new`, renamed, 'latin1');
  await rename(`${model}.new`, model);
  await expect.poll(names).toContain('<hr>');
  expect(await page.locator('section b').allTextContents()).toEqual(['walk', bash.name]);

  const drop = (name, bytes) =>
    page.evaluate(
      ([name, base64]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
        window.dispatchEvent(new DragEvent('drop', { dataTransfer }));
      },
      [name, bytes.toString('base64')],
    );
  await drop('broken.glb', Buffer.from('not a model'));
  await expect.poll(() => page.locator('#message').textContent()).toContain('Cannot show broken.glb');
  await drop('moves.glb', await readFile(join(DEMO, 'moves.glb')));
  await expect.poll(() => page.locator('h2').allTextContents()).toEqual(['a hero #1.glb', 'moves.glb']);
  expect(page.faults).toEqual([]);
});

/** The share of the canvas's pixels that are much redder than they are green. The viewer's own are grey or blue. */
async function redShare(page) {
  const png = await page.locator('canvas').screenshot();
  return page.evaluate(async (base64) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    return data.filter((red, at) => at % 4 === 0 && red > 100 + data[at + 1]).length / (data.length / 4);
  }, png.toString('base64'));
}

test('a KTX2 texture is shown, offline', async () => {
  const model = join(folder, 'panel.gltf');
  await writeFile(model, JSON.stringify(ktx2Panel([255, 0, 0, 255])));
  const page = await open(browser, await serve(model), { width: 900, height: 400 });
  await page.locator('h2').waitFor();
  await expect.poll(() => redShare(page)).toBeGreaterThan(0.05);
  expect(page.faults).toEqual([]);
});

test.for([
  ['meshopt', 'kaykit-adventurers/derived/Knight.meshopt.glb'],
  ['Draco', 'khronos/CesiumMan-Draco/CesiumMan.gltf'],
])('a %s file opens, offline', async ([, file], { skip }) => {
  skip(!process.env.CLIPWRIGHT_CORPUS, 'CLIPWRIGHT_CORPUS names no folder');
  const page = await open(browser, await serve(join(process.env.CLIPWRIGHT_CORPUS, file)));
  const outcome = page.locator('h2, #message:has-text("Cannot")').first();
  expect(await outcome.textContent()).toBe(basename(file));
  expect(page.faults).toEqual([]);
});
