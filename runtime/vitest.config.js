import { defineConfig } from 'vitest/config';
import { BROWSER } from './test/support/browser.js';

/** Milliseconds. It only ends a hang: no test is about speed. */
const PATIENCE = 600_000;

export default defineConfig({
  test: {
    include: [BROWSER ? 'test/**/*.test.js' : 'test/*.test.js'],
    globalSetup: 'test/support/setup.js',
    testTimeout: PATIENCE,
    hookTimeout: PATIENCE,
    expect: { poll: { timeout: PATIENCE / 2 } },
  },
});
