// Each job is its command with `--json`, so that the Rust program alone reads, checks and carries out the options.

import type { Command, Contents, Finished, ProgressListener } from './command.js';
import type * as Options from './options.js';
import type * as Reports from './reports.js';

/** Bad usage or bad input: what the command line exits with 2 for. */
export class ToolError extends Error {
  override readonly name = 'ToolError';
  /** The file at fault, where there is one. */
  readonly file: string | null;
  /** What is wrong. */
  override readonly cause: string;
  /** What to do about it. */
  readonly help: string;
  /** Further mistakes that were found at once, as in a recipe. */
  readonly others: readonly ToolError[];

  /** @internal */
  constructor({ file, cause, help, others = [] }: Problem & { others?: readonly Problem[] }) {
    super(`${file === null ? '' : `${file}: `}${cause}\n  help: ${help}`);
    [this.file, this.cause, this.help] = [file, cause, help];
    this.others = others.map((other) => new ToolError(other));
  }
}

type Problem = Pick<ToolError, 'file' | 'cause' | 'help'>;

export interface Inputs {
  /** What the job may read, by the paths that its options and these files use. They are never changed. */
  readonly files?: Readonly<Record<string, Contents>>;
  /** Told of each clip that `add` has done. */
  readonly onProgress?: ProgressListener;
}

export interface Result<Report> {
  /** False where the command line exits with 1. The files are written all the same. */
  readonly passed: boolean;
  /** What the command prints with `--json`. */
  readonly report: Report;
  /** What the job wrote, by path. */
  readonly files: Record<string, Uint8Array<ArrayBuffer>>;
}

type Job<Settings, Report> = (options: Settings & Inputs) => Promise<Result<Report>>;

/** The commands of the same names. Each rejects with a `ToolError`. */
export interface Tools {
  readonly add: Job<Options.AddOptions, Reports.AddReport>;
  readonly build: Job<Options.BuildOptions, Reports.BuildReport>;
  readonly check: Job<Options.CheckOptions, Reports.CheckReport>;
  readonly compare: Job<Options.CompareOptions, Reports.CompareReport>;
  readonly contact: Job<Options.ContactOptions, Reports.ContactReport>;
  readonly demo: Job<Options.DemoOptions, Reports.DemoReport>;
  readonly equip: Job<Options.EquipOptions, Reports.EquipReport>;
  readonly export: Job<Options.ExportOptions, Reports.ExportReport>;
  readonly graft: Job<Options.GraftOptions, Reports.GraftReport>;
  readonly init: Job<Options.InitOptions, Reports.InitReport>;
  readonly inspect: Job<Options.InspectOptions, Reports.InspectReport>;
  readonly reweight: Job<Options.ReweightOptions, Reports.ReweightReport>;
  readonly ride: Job<Options.RideOptions, Reports.RideReport>;
  readonly sfx: Job<Options.SfxOptions, Reports.SfxReport>;
  readonly sheet: Job<Options.SheetOptions, Reports.SheetReport>;
  readonly stride: Job<Options.StrideOptions, Reports.StrideReport>;
}

/** @internal The options that are no flags, in order. */
export const OPERANDS: Record<keyof Tools, readonly string[]> = {
  add: ['character', 'clips'],
  build: ['recipe'],
  check: ['file'],
  compare: ['first', 'second'],
  contact: ['character', 'move'],
  demo: ['folder'],
  equip: ['character', 'props'],
  export: ['file'],
  graft: ['character', 'clips'],
  init: ['character', 'clips'],
  inspect: ['paths'],
  reweight: ['character'],
  ride: ['rider', 'mount'],
  sfx: ['sounds'],
  sheet: ['clips'],
  stride: ['clips'],
};
const WRITTEN = ['output', 'saveMap', 'sheet', 'withOutput'];

/** @internal */
export function toolsOf(run: (command: Command, progress?: ProgressListener) => Promise<Finished>): Tools {
  const job = ([name, operands]: [string, readonly string[]]) => {
    async function call({ files = {}, onProgress, ...options }: Inputs & Record<string, unknown>) {
      const named = Object.entries(options).filter(([key]) => !operands.includes(key));
      if (name === 'init') {
        // Only the first of the cast is an operand.
        const [first, ...others] = [options.character].flat();
        options.character = first;
        named.push(['character', others]);
      }
      const listed = operands.flatMap((key) => options[key] ?? []).map(String);
      const words = [name, '--json', ...named.flatMap(flags), '--', ...listed];
      const outputs = WRITTEN.flatMap((key) => options[key] ?? []).map(String);
      return resultOf(await run({ words, files, outputs }, onProgress));
    }
    return [name, call];
  };
  return Object.fromEntries(Object.entries(OPERANDS).map(job)) as Tools;
}

function flags([key, value]: [string, unknown]): string[] {
  const flag = `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  if (value === undefined || value === null || value === false) return [];
  if (value === true) return [flag];
  if (key === 'trim' && Array.isArray(value)) return [`${flag}=${value.join('..')}`];
  if (Array.isArray(value) || typeof value !== 'object') return [value].flat().map((one) => `${flag}=${one}`);
  return Object.entries(value).flatMap(([name, own]) => [own].flat().map((one) => `${flag}=${name}=${one}`));
}

function resultOf({ exit, stdout, stderr, files }: Finished): Result<unknown> {
  if (exit !== 2) return { passed: exit === 0, report: JSON.parse(stdout), files };
  if (stdout) throw new ToolError((JSON.parse(stdout) as { error: ToolError }).error);
  // The command line itself was refused, before any job began.
  const cause = stderr.replace(/^error: |\s*(Usage:|For more information)[^]*/g, '');
  throw new ToolError({ file: null, cause, help: "an option is the command's flag in camel case" });
}
