import { generateDemo } from '../../scripts/demo.js';
import { ADVICE, BROWSER } from './browser.js';

export function setup() {
  if (!BROWSER && process.env.CI) throw new Error(`The tests in test/browser found no browser. ${ADVICE}`);
  generateDemo();
}

export function teardown() {
  if (!BROWSER) console.warn(`Skipped the tests in test/browser, which found no browser. ${ADVICE}`);
}
