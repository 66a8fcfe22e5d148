import { serveStudio } from '../../src/cli/server.ts';
import { launch, open } from './browser.js';
import { controlsOf, SITE } from './studio-page.js';

/** A browser with the built studio, which shows one page at a time. */
export async function studios() {
  const [browser, servers] = [await launch(), []];
  const serve = async (model) => {
    servers.push(await serveStudio({ page: SITE, model, port: 0 }));
    return servers.at(-1).url;
  };
  const close = async () => {
    await browser.close();
    for (const server of servers) server.close();
  };
  const visit = async (model, viewport = { width: 1280, height: 760 }) => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    const page = await open(browser, await serve(model), viewport);
    await page.locator('header').waitFor();
    return Object.assign(page, await controlsOf(page));
  };
  return { serve, visit, close };
}

/** The JSON and the binary chunk of a GLB. */
export function chunksOf(glb) {
  const end = 20 + glb.readUInt32LE(12);
  return { json: JSON.parse(glb.toString('utf8', 20, end)), bin: glb.subarray(end + 8) };
}
