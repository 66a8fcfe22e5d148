import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const SITE = fileURLToPath(new URL('../../dist/studio', import.meta.url));
export const NPX = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** What a user does on the studio's page. SCREENSHOTS may name a folder for `look`. */
export async function controlsOf(page) {
  const session = await page.context().newCDPSession(page);
  const button = (name) => page.getByRole('button', { name, exact: true });
  const frames = () =>
    page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  const settled = async () => {
    await frames();
    await page.locator('#progress progress').waitFor({ state: 'detached' });
    await frames();
  };
  return {
    button,
    settled,
    /** As from a file manager: the browser reads the paths itself. */
    async drop(...files) {
      const data = { items: [], files, dragOperationsMask: 1 };
      for (const type of ['dragEnter', 'dragOver', 'drop'])
        await session.send('Input.dispatchDragEvent', { type, x: 200, y: 300, data });
    },
    clips: () => page.locator('.clip span').allTextContents(),
    files: () => page.locator('#files b').allTextContents(),
    staged: () => page.locator('.timeline b').allTextContents(),
    notices: () => page.locator('#notices').innerText(),
    row: (name) => page.locator('.clip', { has: page.getByText(name, { exact: true }) }),
    async verdict() {
      await settled();
      return page.locator('.verdict').textContent();
    },
    async enter(label, text) {
      await page.getByLabel(label, { exact: true }).fill(text);
      await page.keyboard.press('Enter');
    },
    async download(name) {
      const [file] = await Promise.all([page.waitForEvent('download'), button(name).click()]);
      return readFile(await file.path());
    },
    /** The share of the canvas that is much redder than it is green. The stage itself is grey. */
    async redShare() {
      await frames();
      const png = await page
        .locator('canvas')
        .screenshot({ style: '#stage > :not(:first-child) { display: none }' });
      return page.evaluate(async (bytes) => {
        const image = await createImageBitmap(
          new Blob([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))]),
        );
        const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
        context.drawImage(image, 0, 0);
        const { data } = context.getImageData(0, 0, image.width, image.height);
        return data.filter((red, at) => at % 4 === 0 && red > 100 + data[at + 1]).length / (data.length / 4);
      }, png.toString('base64'));
    },
    async look(name) {
      if (!process.env.SCREENSHOTS) return;
      await mkdir(process.env.SCREENSHOTS, { recursive: true });
      await frames();
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
    },
  };
}
