// Runs the tool's commands in workers, the most urgent first.

import type { Command, Finished } from '../../src/tools/command.js';
import { compile } from '../../src/tools/module.js';

interface Request {
  readonly command: Command;
  readonly signal: AbortSignal;
  /** The lowest goes first. It may change while the request waits. */
  readonly rank: () => number;
  readonly settle: (outcome: Promise<Finished>) => void;
}

/** One core is left to the picture. A second worker keeps a long job from holding up a short one. */
const SIZE = Math.max(2, Math.min(4, navigator.hardwareConcurrency - 1));

/** Compiled once: the workers share its machine code, which gets faster as it is used. */
const compiled = compile(new URL('clipwright.wasm', document.baseURI));
const hire = () => new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
const idle = Array.from({ length: SIZE }, hire);
const queue = new Set<Request>();

export async function runInWorker(
  command: Command,
  signal: AbortSignal,
  rank: () => number,
): Promise<Finished> {
  const module = await compiled;
  signal.throwIfAborted();
  return new Promise((settle, reject) => {
    const request = { command, signal, rank, settle };
    signal.addEventListener('abort', () => queue.delete(request) && reject(signal.reason));
    queue.add(request);
    // The jobs that one change starts have all asked by then.
    setTimeout(() => dispatch(module));
  });
}

function dispatch(module: WebAssembly.Module): void {
  if (queue.size === 0 || idle.length === 0) return;
  const request = [...queue].reduce((best, other) => (other.rank() < best.rank() ? other : best));
  const worker = idle.pop() as Worker;
  queue.delete(request);
  const outcome = new Promise<Finished>((resolve, reject) => {
    const release = (next: Worker) => {
      request.signal.removeEventListener('abort', abort);
      idle.push(next);
      // A job that waited for this result gets its turn before a less urgent one.
      setTimeout(() => dispatch(module));
    };
    const replace = (reason: unknown) => {
      worker.terminate();
      release(hire());
      reject(reason);
    };
    const abort = () => replace(request.signal.reason);
    request.signal.addEventListener('abort', abort);
    worker.onerror = ({ message }) => replace(new Error(message || 'a worker could not be started'));
    worker.onmessage = ({ data }: MessageEvent<{ finished?: Finished; failure?: string }>) => {
      release(worker);
      if (data.finished) resolve(data.finished);
      else reject(new Error(data.failure));
    };
    worker.postMessage({ module, command: request.command });
  });
  request.settle(outcome);
}
