import { signal } from '@preact/signals';
import { characterOf, isProp, isSource, type OpenFile, withSource } from '../project/project.js';
import type { Row } from '../project/rows.js';
import { change, choose, compared, project } from '../project/state.js';
import { chosenRow, judgementOf, rows } from '../work/plan.js';
import { Checkbox, Close } from './controls.js';

const filter = signal('');
const onlyFailed = signal(false);

const BADGES = {
  pass: ['✓', 'passed'],
  warning: ['✓', 'passed with warnings'],
  fail: ['✕', 'failed'],
  failed: ['!', 'could not be made'],
  pending: ['', 'waiting'],
  cancelled: ['–', 'cancelled'],
};

function statusOf(row: Row): keyof typeof BADGES {
  const outcome = judgementOf(row);
  return outcome.state === 'done' ? outcome.value.grade : outcome.state;
}

export function Library() {
  const words = filter.value.toLowerCase().split(/\s+/);
  const listed = rows.value
    .filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)))
    .filter((row) => !onlyFailed.value || statusOf(row).startsWith('fail'));
  // Tab stops at one row, and the arrows go on from there.
  const stop = listed.find((row) => row === chosenRow.value) ?? listed[0];
  const groups = [
    [`On ${characterOf(project.value)?.path}`, listed.filter(({ clip }) => clip)] as const,
    ...project.value.files.map(
      (own) => [`In ${own.path}`, listed.filter(({ clip, file }) => !clip && file === own)] as const,
    ),
  ];
  return (
    <nav aria-label="Files and clips">
      <ul id="files" aria-label="Files">
        {project.value.files.map((file) => (
          <FileCard key={file.id} file={file} />
        ))}
      </ul>
      <div class="filter">
        <input
          type="search"
          aria-label="Filter clips"
          placeholder="Filter clips"
          value={filter.value}
          onInput={(event) => (filter.value = event.currentTarget.value)}
        />
        <Checkbox label="Failed" value={onlyFailed.value} onChange={(value) => (onlyFailed.value = value)} />
      </div>
      <div id="clips" onKeyDown={onArrow}>
        {groups.flatMap(([title, own]) => [
          own.length > 0 && <h2 key={title}>{title}</h2>,
          ...own.map((row) => <ClipRow key={row.key} row={row} isStop={row === stop} />),
        ])}
        {listed.length === 0 && (
          <p class="dim">{rows.value.length > 0 ? 'No clip matches.' : 'Drop clips anywhere on the page.'}</p>
        )}
      </div>
    </nav>
  );
}

function onArrow(event: KeyboardEvent): void {
  const buttons = [...document.querySelectorAll<HTMLElement>('#clips .clip')];
  const at = buttons.findIndex((button) => button.parentElement?.contains(event.target as Node));
  const next =
    buttons[{ ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: buttons.length - 1 }[event.key] ?? -1];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.click();
}

function ClipRow({ row, isStop }: { row: Row; isStop: boolean }) {
  const [status, isCompared, tabIndex] = [statusOf(row), compared.value === row.key, isStop ? 0 : -1];
  const [sign, meaning] = BADGES[status];
  return (
    <div class="row">
      <button
        class="clip"
        tabIndex={tabIndex}
        aria-pressed={row === chosenRow.value}
        onClick={() => choose(row.key)}
      >
        <i class={`badge ${status}`} role="img" aria-label={meaning} title={meaning}>
          {sign}
        </i>
        <span>{row.name}</span>
      </button>
      <button
        class="versus"
        tabIndex={tabIndex}
        title={`Show ${row.name} side by side`}
        aria-pressed={isCompared}
        onClick={() => (compared.value = isCompared ? undefined : row.key)}
      >
        vs
      </button>
    </div>
  );
}

function FileCard({ file }: { file: OpenFile }) {
  const { id, path, info } = file;
  const isCharacter = id === project.value.character;
  const close = () => change((now) => ({ ...now, files: now.files.filter((other) => other.id !== id) }));
  const clips = `${info.clips.length} ${info.clips.length === 1 ? 'clip' : 'clips'}`;
  return (
    <li>
      <b>{path}</b>
      <span class={isCharacter ? 'tag character' : 'tag'}>
        {isCharacter ? 'character' : isProp(file) ? 'prop' : clips}
      </span>
      <Close what={path} onClick={close} />
      <div>
        {!isCharacter && info.clips.length > 0 && project.value.character !== undefined && (
          <Checkbox
            label="On the character"
            value={isSource(project.value, file)}
            onChange={(isOn) => change((now) => withSource(now, file, isOn))}
          />
        )}
        {!isCharacter && info.vertices > 0 && !isProp(file) && (
          <button class="link" onClick={() => change((now) => ({ ...now, character: id }))}>
            Use as character
          </button>
        )}
      </div>
    </li>
  );
}
