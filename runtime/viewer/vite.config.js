import { defineConfig } from 'vite';

// One flat folder with three.js and its decoders inside, so that the viewer needs no network.
export default defineConfig({
  base: './',
  logLevel: 'warn',
  build: {
    outDir: '../dist/view/page',
    emptyOutDir: true,
    assetsDir: '',
    license: { fileName: 'licenses.md' },
    chunkSizeWarningLimit: 1500,
  },
});
