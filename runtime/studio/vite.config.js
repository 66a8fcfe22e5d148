import { defineConfig } from 'vite';

// One flat folder with three.js and its decoders inside, so that the studio needs no network.
export default defineConfig({
  base: './',
  logLevel: 'warn',
  build: {
    outDir: '../dist/studio',
    // The WebAssembly is there already.
    emptyOutDir: false,
    assetsDir: '',
    license: { fileName: 'licenses.md' },
    chunkSizeWarningLimit: 1500,
  },
});
