import { existsSync } from 'node:fs';
import { generateDemo } from '../../scripts/demo.js';
import { ADVICE, BROWSER } from './browser.js';
import { NPX } from './studio-page.js';

export function setup() {
  if (!BROWSER && process.env.CI) throw new Error(`The tests in test/browser found no browser. ${ADVICE}`);
  if (!existsSync(NPX)) throw new Error('The tests need the built package. Run `npm run build`.');
  generateDemo();
}

export function teardown() {
  if (!BROWSER) console.warn(`Skipped the tests in test/browser, which found no browser. ${ADVICE}`);
}
