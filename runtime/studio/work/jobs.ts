// Work in the background, kept by what it depends on, so that a change redoes only what it touches.

import { type ReadonlySignal, signal } from '@preact/signals';
import { type Tools, toolsOf } from '../../src/tools/jobs.js';
import { runInWorker } from './pool.js';

export type Outcome<T> =
  | { readonly state: 'pending' | 'cancelled'; readonly value?: undefined }
  | { readonly state: 'done'; readonly value: T }
  | { readonly state: 'failed'; readonly value?: undefined; readonly error: unknown };

export interface Job<T = unknown> {
  readonly label: string;
  readonly promise: Promise<T>;
  readonly outcome: ReadonlySignal<Outcome<T>>;
  readonly controller: AbortController;
  /** The lowest goes first. */
  rank: number;
}

type Work<T> = (tools: Tools) => Promise<T>;

/** How many results that are no longer wanted are kept, for an undo. */
const SPARE = 40;

const known = new Map<string, Job>();
let asked = new Set<Job>();
/** Counts the times that cancelled jobs were resumed. */
const resumed = signal(0);
/** What the user is waiting for. */
export const errands = signal<readonly Job[]>([]);

export const isCancelled = (error: unknown) => error instanceof DOMException && error.name === 'AbortError';
export const isPending = ({ outcome }: Job) => outcome.value.state === 'pending';

function start<T>(label: string, work: Work<T>): Job<T> {
  const [controller, outcome] = [new AbortController(), signal<Outcome<T>>({ state: 'pending' })];
  const promise = work(toolsOf((command) => runInWorker(command, controller.signal, () => job.rank)));
  const job = { label, promise, outcome, controller, rank: -1 };
  promise.then(
    (value) => (outcome.value = { state: 'done', value }),
    (error: unknown) =>
      (outcome.value = isCancelled(error) ? { state: 'cancelled' } : { state: 'failed', error }),
  );
  return job;
}

/** Runs once, before any planned job. */
export function errand<T>(label: string, work: Work<T>): Promise<T> {
  const job = start(label, work);
  errands.value = [...errands.value, job];
  return job.promise.finally(() => (errands.value = errands.value.filter((other) => other !== job)));
}

/** The job for `key`, which is started if it is new. Call it within `planned`, the most urgent first. */
export function need<T>(key: unknown[], label: string, work: Work<T>): Job<T> {
  const text = JSON.stringify(key);
  const job = (known.get(text) as Job<T> | undefined) ?? start(label, work);
  known.delete(text);
  known.set(text, job);
  if (!asked.has(job)) job.rank = asked.add(job).size;
  return job;
}

/** Runs `plan`, and stops every job that it does not need. */
export function planned<T>(plan: () => T): T & { jobs: readonly Job[] } {
  void resumed.value;
  asked = new Set();
  const result = plan();
  const spare = [...known].filter(([, job]) => !asked.has(job));
  for (const [age, [key, job]] of spare.reverse().entries()) {
    if (age < SPARE && job.outcome.peek().state === 'done') continue;
    job.controller.abort();
    known.delete(key);
  }
  return { ...result, jobs: [...asked] };
}

export function cancel(): void {
  for (const job of [...known.values(), ...errands.value]) job.controller.abort();
}

export function resume(): void {
  for (const [key, { outcome }] of known) if (outcome.peek().state === 'cancelled') known.delete(key);
  resumed.value++;
}
