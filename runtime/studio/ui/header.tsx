import { useRef } from 'preact/hooks';
import { download, hasWork, isUnsaved } from '../project/download.js';
import { openFiles, picked } from '../project/intake.js';
import { future, past, redo, undo } from '../project/state.js';
import { cancel, errands, isPending, resume } from '../work/jobs.js';
import { plan, recipe } from '../work/plan.js';

export function Header() {
  const isOff = !hasWork.value || !recipe.value;
  return (
    <header>
      <h1>
        clipwright <span>studio</span>
      </h1>
      <OpenButton />
      <div class="group">
        <button disabled={past.value.length === 0} title="Ctrl+Z" onClick={undo}>
          Undo
        </button>
        <button disabled={future.value.length === 0} title="Ctrl+Shift+Z" onClick={redo}>
          Redo
        </button>
      </div>
      <Progress />
      <div class="group downloads">
        <button disabled={isOff} title="The recipe, for clipwright build" onClick={() => download('recipe')}>
          Recipe
        </button>
        <button
          disabled={isOff}
          title="The recipe with its inputs and all that it builds"
          onClick={() => download('project')}
        >
          Project zip
        </button>
        <button disabled={isOff} class={isUnsaved.value ? 'primary' : ''} onClick={() => download('glb')}>
          Download GLB
        </button>
      </div>
    </header>
  );
}

export function OpenButton() {
  const input = useRef<HTMLInputElement>(null);
  const open = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    if (currentTarget.files?.length) void openFiles(picked(currentTarget.files));
    // Otherwise the same file could not be picked again.
    currentTarget.value = '';
  };
  return (
    <>
      <button onClick={() => input.current?.click()}>Open files…</button>
      <input ref={input} type="file" multiple hidden onChange={open} />
    </>
  );
}

function Progress() {
  const jobs = [...errands.value, ...plan.value.jobs];
  const pending = jobs.filter(isPending);
  const cancelled = jobs.filter(({ outcome }) => outcome.value.state === 'cancelled');
  if (pending.length > 0) {
    return (
      <div id="progress">
        <progress
          aria-label="Progress"
          {...(pending.length > 1 && { max: jobs.length, value: jobs.length - pending.length })}
        />
        <span>
          {pending.length > 1 ? `${pending[0].label}, and ${pending.length - 1} more` : pending[0].label}
        </span>
        <button onClick={cancel}>Cancel</button>
      </div>
    );
  }
  return (
    <div id="progress">
      {cancelled.length > 0 && <span>Cancelled with {cancelled.length} to go</span>}
      {cancelled.length > 0 && <button onClick={resume}>Resume</button>}
    </div>
  );
}
