// Node has no file locks, and a job blocks the timers by which lock libraries show that they live.
// So each process puts down a ticket with its id, and holds the lock once it sees no other living one's.

import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { print, sleep } from './terminal.js';

/** Milliseconds after which the wait is explained. */
const QUIET = 3000;

/** Waits for the lock. Returns what ends it. */
export function lock(path: string): () => void {
  const ticket = (id: number) => `${path}.${id}`;
  const withdraw = (id: number) => rmSync(ticket(id), { force: true });
  for (let explainAt = Date.now() + QUIET; ; sleep(20 + 60 * Math.random())) {
    writeFileSync(ticket(process.pid), '', { flag: 'a' });
    const tickets = readdirSync(dirname(path)).filter((name) => name.startsWith(`${basename(path)}.`));
    const others = tickets
      .map((name) => Number(name.split('.').pop()))
      .filter((id) => id > 0 && id !== process.pid);
    const holder = others.find(isAlive);
    if (holder === undefined) {
      others.forEach(withdraw);
      return () => withdraw(process.pid);
    }
    withdraw(process.pid);
    if (Date.now() < explainAt) continue;
    print(
      'stderr',
      Buffer.from(`Waiting for process ${holder}. If that is no build, remove ${ticket(holder)}.\n`),
    );
    explainAt = Infinity;
  }
}

export function isAlive(id: number): boolean {
  try {
    return process.kill(id, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
