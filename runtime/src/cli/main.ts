#!/usr/bin/env node
// `clipwright`: the Rust program, with Node's files and terminal.

import { getSystemErrorMap } from 'node:util';
import { CRASH, failure, type Host, runProgram } from '../tools/host.js';
import { compile } from '../tools/module.js';
import { disk } from './disk.js';
import { IS_WINDOWS, toSystem, wordFromWindows } from './paths.js';
import { run } from './step.js';
import { print, progress, sleep } from './terminal.js';

let studio: { file: string | undefined; port: number } | undefined;
const host: Host = {
  ...disk,
  arguments: () => process.argv.slice(2).map((word) => (IS_WINDOWS ? wordFromWindows(word) : word)),
  variable: (name) => process.env[name],
  isWindows: () => IS_WINDOWS,
  openStudio: (file, port) => void (studio = { file: file === null ? undefined : toSystem(file), port }),
  print,
  progress,
  run,
  sleep,
};

/** With the system's errors in the native build's words, which do not name temporary files. */
function reworded(method: (...values: unknown[]) => unknown) {
  return (...values: unknown[]) => {
    try {
      return method(...values);
    } catch (error) {
      const { errno = 0 } = error as NodeJS.ErrnoException;
      const [code, text] = getSystemErrorMap().get(errno) ?? [];
      throw code && text
        ? failure(code, `${text[0].toUpperCase()}${text.slice(1)} (os error ${-errno})`)
        : error;
    }
  };
}

function refuse(cause: string, help: string): number {
  print('stderr', Buffer.from(`error: ${cause}\n  help: ${help}\n`));
  return 2;
}

async function main(): Promise<number> {
  const module = await compile(new URL('../studio/clipwright.wasm', import.meta.url));
  const methods = Object.entries(host).map(([name, method]) => [name, reworded(method)]);
  const exit = await runProgram(module, Object.fromEntries(methods)).catch((error: unknown) => {
    if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) throw error;
    return refuse(CRASH.cause, CRASH.help);
  });
  if (!studio) return exit;
  const { openStudio } = await import('./studio.js');
  return openStudio(studio.file, studio.port).then(
    () => exit,
    (error: Error) => refuse(error.message, 'leave --port out for a free one'),
  );
}

process.exitCode = await main();
