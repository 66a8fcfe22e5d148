// A job holds the thread, so nothing here may wait for Node's event loop.

import { writeSync } from 'node:fs';
import { isatty } from 'node:tty';

const BAR = 30;

export function sleep(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

export function print(stream: 'stdout' | 'stderr', bytes: Uint8Array): void {
  const file = stream === 'stdout' ? 1 : 2;
  // Only Node's own stream gives a Windows console its text in the right encoding.
  if (isatty(file)) return void process[stream].write(bytes.slice());
  for (let at = 0; at < bytes.length;) {
    try {
      at += writeSync(file, bytes, at);
    } catch (error) {
      // A pipe that does not block is full.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      sleep(1);
    }
  }
}

/** A bar on a terminal, which the next thing printed takes the place of. */
export function progress(done: number, total: number): void {
  if (!isatty(2)) return;
  const bar = '█'.repeat(Math.floor((BAR * done) / total)).padEnd(BAR, '░');
  process.stderr.write(done < total ? `${bar} ${done}/${total} clips\r` : '\x1b[K');
}
