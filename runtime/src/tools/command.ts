import { CRASH, runProgram } from './host.js';
import { memoryFiles, normalised } from './memory.js';

/** A file's contents. Text is written as UTF-8. */
export type Contents = Uint8Array | ArrayBuffer | Blob | string;

/** One command line, with the files that it may read. It can be posted to a worker. */
export interface Command {
  readonly words: readonly string[];
  readonly files: Readonly<Record<string, Contents>>;
  /** Paths that it is to write, whose folders are made first. */
  readonly outputs: readonly string[];
}

export interface Finished {
  readonly exit: number;
  readonly stdout: string;
  readonly stderr: string;
  /** The files that it wrote. */
  readonly files: Record<string, Uint8Array<ArrayBuffer>>;
}

export type ProgressListener = (done: number, total: number) => void;

/** Runs a command on the calling thread, over files in memory. */
export async function runCommand(
  module: WebAssembly.Module,
  { words, files, outputs }: Command,
  progress: ProgressListener = () => {},
): Promise<Finished> {
  const read = async ([path, contents]: [string, Contents]) =>
    [normalised(path.replaceAll('\\', '/')), await bytesOf(contents)] as const;
  const given = new Map(await Promise.all(Object.entries(files).map(read)));
  const contents = new Map(given);
  const disk = memoryFiles(contents);
  for (const path of outputs) disk.makeFolder(`${path}/..`);

  const printed = { stdout: '', stderr: '' };
  const print = (stream: keyof typeof printed, bytes: Uint8Array) =>
    void (printed[stream] += new TextDecoder().decode(bytes));
  const exit = await runProgram(module, {
    ...disk,
    arguments: () => words,
    print,
    progress: (done, total) => progress(done, total),
  }).catch((error: unknown) => {
    if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) throw error;
    printed.stdout = JSON.stringify({ error: { file: null, ...CRASH } });
    return 2;
  });
  const written = [...contents].filter(([path, bytes]) => given.get(path) !== bytes);
  return { exit, ...printed, files: Object.fromEntries(written) as Finished['files'] };
}

async function bytesOf(contents: Contents): Promise<Uint8Array> {
  if (typeof contents === 'string') return new TextEncoder().encode(contents);
  if (ArrayBuffer.isView(contents)) return contents;
  return new Uint8Array('arrayBuffer' in contents ? await contents.arrayBuffer() : contents);
}
