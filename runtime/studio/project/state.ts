// All that the page shows follows from these signals.

import { batch, signal } from '@preact/signals';
import { reasonOf } from '../../src/names.js';
import { ToolError } from '../../src/tools/jobs.js';
import { EMPTY, type Project, tidied } from './project.js';

/** How many changes can be undone. Each keeps its files in memory. */
const HISTORY = 50;

export const project = signal(EMPTY);
export const past = signal<readonly Project[]>([]);
export const future = signal<readonly Project[]>([]);

export function change(edit: (project: Project) => Project): void {
  batch(() => {
    [past.value, future.value] = [[project.value, ...past.value].slice(0, HISTORY), []];
    project.value = tidied(edit(project.value));
  });
}

function travel(from: typeof past, to: typeof past): void {
  const [next, ...rest] = from.value;
  if (next) batch(() => ([to.value, from.value, project.value] = [[project.value, ...to.value], rest, next]));
}
export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

/** The keys of the row on the stage, and of the one beside it in place of its source. */
export const chosen = signal<string | undefined>(undefined);
export const compared = signal<string | undefined>(undefined);
export const tab = signal<'Clip' | 'Map' | 'Character'>('Clip');
/** The joint whose role is being corrected. */
export const picked = signal<{ file: number; node: number } | undefined>(undefined);
/** The part at which a check failed. */
export const marked = signal<{ row: string; check: string; joint: string | null } | undefined>(undefined);

export const playing = signal(!matchMedia('(prefers-reduced-motion: reduce)').matches);
/** Seconds since the clip was chosen. They run on over its loops. */
export const elapsed = signal(0);
export const rate = signal(1);
export const display = signal({ source: true, skeleton: false, follow: true });

export function choose(row: string | undefined): void {
  batch(() => ([chosen.value, elapsed.value, marked.value] = [row, 0, undefined]));
}

export function pauseAt(time: number): void {
  batch(() => ([playing.value, elapsed.value] = [false, time]));
}

export interface Notice {
  readonly kind: 'error' | 'note';
  readonly text: string;
  readonly help?: string;
  /** A later notice about the same thing takes its place. */
  readonly about: string;
}

export const notices = signal<readonly Notice[]>([]);

export function dismiss(about: string): void {
  notices.value = notices.value.filter((notice) => notice.about !== about);
}

export function tell(notice: Notice): void {
  dismiss(notice.about);
  notices.value = [...notices.value, notice];
}

/** In the tool's own words, without the folders that only its memory has. */
export function problemOf(error: unknown): Pick<Notice, 'text' | 'help'> {
  if (!(error instanceof ToolError)) return { text: reasonOf(error) };
  const file = error.file?.replace(/^\.?\//, '');
  const isOurs = !file || file.endsWith('.toml');
  return {
    text: isOurs ? error.cause.replace(/^line \d+: /, '') : `${file}: ${error.cause}`,
    help: error.help,
  };
}
