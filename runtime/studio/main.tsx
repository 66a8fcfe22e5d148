import { render } from 'preact';
import { reasonOf } from '../src/names.js';

const loading = document.querySelector('#loading') as HTMLElement;

// Imported late, so that a browser without WebGL gets a sentence and not an empty page.
import('./ui/app.js').then(
  ({ App, start }) => {
    loading.remove();
    render(<App />, document.body);
    start();
  },
  (error) =>
    (loading.textContent = `The studio cannot start: ${reasonOf(error)} It needs WebGL 2 and WebAssembly.`),
);
