import { runCommand } from './command.js';
import { type Tools, toolsOf } from './jobs.js';
import { compile, type WasmSource } from './module.js';

export type { Contents } from './command.js';
export { type Inputs, type Result, ToolError, type Tools } from './jobs.js';
export type * from './options.js';
export type * from './reports.js';

export interface ToolsOptions {
  /** `clipwright/clipwright.wasm`, for a bundler that does not follow `new URL(…, import.meta.url)`. */
  readonly wasm?: WasmSource;
}

/**
 * Loads clipwright's jobs, which work on bytes and touch no disk. A job holds the thread that calls it, so a
 * page should call them in a worker.
 */
export async function loadTools({ wasm }: ToolsOptions = {}): Promise<Tools> {
  const module = await compile(wasm ?? new URL('../../dist/studio/clipwright.wasm', import.meta.url));
  return toolsOf((command, progress) => runCommand(module, command, progress));
}
