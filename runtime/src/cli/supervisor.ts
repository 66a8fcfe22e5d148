// Reads a step from standard input, runs it with both its streams on standard error, and prints how it ended.

import { constants } from 'node:os';
import { json } from 'node:stream/consumers';
// Node's own finds only an .exe on Windows, and npm is a .cmd there.
import spawn from 'cross-spawn';
import killTree from 'tree-kill';
import type { Ending, Step } from '../tools/host.js';

const { words, folder, timeoutS } = (await json(process.stdin)) as Step;
const child = spawn(words[0], words.slice(1), { cwd: folder, stdio: ['ignore', 2, 2] });
let isLate = false;
const timer = setTimeout(() => {
  isLate = true;
  // The tree is found with `ps`, which a small container may lack.
  process.once('uncaughtException', () => child.kill('SIGKILL'));
  killTree(child.pid as number, 'SIGKILL');
}, 1000 * timeoutS);

function tell(outcome: { how: Ending } | { code?: string }): void {
  clearTimeout(timer);
  console.log(JSON.stringify(outcome));
}

child.on('error', ({ code }: NodeJS.ErrnoException) => tell({ code }));
child.on('exit', (status, signal) => {
  const failed = signal ? `signal: ${constants.signals[signal]} (${signal})` : `exit status: ${status}`;
  tell({ how: isLate ? 'timedOut' : status === 0 ? 'succeeded' : { failed } });
});
