import { spawnSync } from 'node:child_process';
import { closeSync, fstatSync, openSync, readSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { type Ending, failure, type Step } from '../tools/host.js';
import { toSystem } from './paths.js';

/** Runs a step under a second Node, which has the event loop that a time limit needs. */
export function run({ words, folder, timeoutS, scratch, logBytes }: Step): { how: Ending; log: string } {
  const path = toSystem(`${scratch}/.step.log`);
  const log = openSync(path, 'w+');
  try {
    const { stdout, error } = spawnSync(
      process.execPath,
      [fileURLToPath(new URL('supervisor.js', import.meta.url))],
      {
        input: JSON.stringify({ words: words.map(toSystem), folder: toSystem(folder), timeoutS }),
        stdio: ['pipe', 'pipe', log],
        encoding: 'utf8',
      },
    );
    if (error) throw error;
    const { how, code } = JSON.parse(stdout || '{"how":{"failed":"a signal"}}') as {
      how: Ending;
      code?: string;
    };
    if (code) throw failure(code, 'it could not be started');
    const end = Buffer.alloc(logBytes);
    const length = readSync(log, end, 0, logBytes, Math.max(0, fstatSync(log).size - logBytes));
    return { how, log: end.toString('utf8', 0, length) };
  } finally {
    closeSync(log);
    rmSync(path, { force: true });
  }
}
