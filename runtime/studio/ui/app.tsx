import { signal } from '@preact/signals';
import { isUnsaved } from '../project/download.js';
import { dropped, openFiles } from '../project/intake.js';
import { followServedFile } from '../project/served.js';
import { dismiss, elapsed, notices, pauseAt, playing, project, redo, tab, undo } from '../project/state.js';
import { startStage } from '../stage/stage.js';
import { CharacterPanel } from './character-panel.js';
import { ClipPanel } from './clip-panel.js';
import { Close, Problem } from './controls.js';
import { Header } from './header.js';
import { Library } from './library.js';
import { MapPanel } from './map-panel.js';
import { Transport } from './transport.js';
import { Viewport, Welcome } from './viewport.js';

const PANELS = { Clip: ClipPanel, Map: MapPanel, Character: CharacterPanel };
/** Seconds. */
const STEP = 1 / 60;
const isDragging = signal(false);

export function App() {
  const isEmpty = project.value.files.length === 0;
  return (
    <div id="app" class={isEmpty ? 'empty' : ''} data-dragging={isDragging.value}>
      <Header />
      <ul id="notices" aria-live="polite">
        {notices.value.map((notice) => (
          <li key={notice.about} class={notice.kind}>
            <Problem {...notice} />
            <Close what="this message" onClick={() => dismiss(notice.about)} />
          </li>
        ))}
      </ul>
      {isEmpty ? <Welcome /> : <Library />}
      <main hidden={isEmpty}>
        <Viewport />
        <Transport />
      </main>
      {!isEmpty && <Inspector />}
    </div>
  );
}

function Inspector() {
  const Panel = PANELS[tab.value];
  const open = (name: typeof tab.value) => {
    tab.value = name;
    // A joint that moves is hard to click.
    if (name === 'Map') playing.value = false;
  };
  return (
    <aside aria-label="Inspector">
      <div class="tabs">
        {(Object.keys(PANELS) as (keyof typeof PANELS)[]).map((name) => (
          <button key={name} aria-pressed={tab.value === name} onClick={() => open(name)}>
            {name}
          </button>
        ))}
      </div>
      <div class="panel">
        <Panel />
      </div>
    </aside>
  );
}

/** A key is left to the control that has a use for it. */
function onKey(event: KeyboardEvent): void {
  const isIn = (controls: string) => event.target instanceof Element && event.target.matches(controls);
  const step = { ArrowLeft: -STEP, ArrowRight: STEP }[event.key];
  if (isIn('input[type=text], input[type=search], input[type=number]')) return;
  if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === 'z') (event.shiftKey ? redo : undo)();
  else if (event.ctrlKey || event.metaKey || event.altKey || isIn('select')) return;
  else if (step) pauseAt(elapsed.value + step);
  else if (event.key === ' ' && !isIn('button:not(.clip), summary, input[type=checkbox]'))
    playing.value = !playing.value;
  else return;
  event.preventDefault();
}

export function start(): void {
  startStage();
  addEventListener('keydown', onKey);
  addEventListener('beforeunload', (event) => isUnsaved.value && event.preventDefault());
  addEventListener('dragover', (event) => {
    event.preventDefault();
    isDragging.value = true;
  });
  addEventListener('dragleave', () => (isDragging.value = false));
  addEventListener('drop', (event) => {
    event.preventDefault();
    isDragging.value = false;
    if (event.dataTransfer?.types.includes('Files')) void openFiles(dropped(event.dataTransfer));
  });
  if ('served' in document.body.dataset) followServedFile();
}
