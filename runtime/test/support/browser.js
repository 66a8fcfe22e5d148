import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe'];

function onPath(names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

function findChromium() {
  if (!process.env.CHROMIUM && !onPath(NAMES) && process.getuid?.() === 0 && onPath(['apt-get'])) {
    for (const args of [['update'], ['install', '-y', '--no-install-recommends', 'chromium']]) {
      execFileSync('apt-get', ['-qq', ...args], { stdio: ['ignore', 'ignore', 'inherit'] });
    }
  }
  const found = process.env.CHROMIUM || onPath(NAMES);
  if (!found) throw new Error('These tests need Chromium. Put it on PATH, or set CHROMIUM to its program.');
  return found;
}

export function launch() {
  return chromium.launch({
    executablePath: findChromium(),
    args: ['--enable-unsafe-swiftshader', '--disable-quic'],
  });
}

/** Opens a page. Its uncaught errors, and its requests to other servers, collect in `page.faults`. */
export async function open(browser, url, viewport = { width: 640, height: 400 }) {
  const page = await browser.newPage({ viewport, reducedMotion: 'reduce' });
  page.faults = [];
  page.on('pageerror', (error) => page.faults.push(error.message));
  page.on('request', (request) => {
    if (/^http/.test(request.url()) && new URL(request.url()).origin !== new URL(url).origin)
      page.faults.push(request.url());
  });
  await page.goto(url);
  return page;
}
