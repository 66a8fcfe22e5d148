// Runs the Rust program, built as WebAssembly, on a host that gives it files and a terminal.
// The program calls the host's methods by name, from `src/jobs/host/wasm.rs`. Paths have `/` between folders.

/** What a path leads to, once links are followed. */
export type Entry = { kind: 'file'; bytes: number; modifiedS: number } | { kind: 'folder' | 'other' };

/** A failure is an error with a POSIX `code`, such as `ENOENT`. */
export interface Files {
  entry(path: string): Entry;
  isLink(path: string): boolean;
  /** By spelling alone. */
  absolute(path: string): string;
  /** With every link followed. The rule that a file may not reach outside its folder rests on this. */
  resolve(path: string): string;
  /** The same for any two paths to one file. */
  identity(path: string): string;
  list(folder: string): string[];
  open(path: string): number;
  /** Returns how many bytes it read. */
  read(handle: number, into: Uint8Array): number;
  /** Ends an `open` or a `lock`. */
  close(handle: number): void;
  /** In one step. Without `replace`, a name that is taken is `EEXIST`. */
  write(path: string, replace: boolean, bytes: Uint8Array): void;
  /** With the folders above it. */
  makeFolder(path: string): void;
  rename(from: string, to: string): void;
  removeFile(path: string): void;
  /** With all that is in it. */
  removeFolder(path: string): void;
  /** Waits until no other process holds it. */
  lock(path: string): number;
}

/** A recipe's external step. */
export interface Step {
  readonly words: readonly string[];
  readonly folder: string;
  readonly timeoutS: number;
  /** A folder for what it prints. */
  readonly scratch: string;
  readonly logBytes: number;
}

export type Ending = 'succeeded' | 'timedOut' | { failed: string };

/** The optional methods are those that a page cannot give. */
export interface Host extends Files {
  arguments(): readonly string[];
  print(stream: 'stdout' | 'stderr', bytes: Uint8Array): void;
  progress(done: number, total: number): void;
  variable?(name: string): string | undefined;
  isWindows?(): boolean;
  sleep?(ms: number): void;
  run?(step: Step): { how: Ending; log: string };
  openStudio?(file: string | null, port: number): void;
}

export function failure(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}

/** Unwinds the program. */
class Exit {
  readonly code: number;

  constructor(code: number) {
    this.code = code;
  }
}

/** Runs the program once, in fresh memory. Returns its exit code, and throws if it panics or runs out of memory. */
export async function runProgram(module: WebAssembly.Module, host: Host): Promise<number> {
  // Addresses arrive signed, and memory may be larger than 2 GB.
  const bytes = (at: number, length: number) => new Uint8Array(memory.buffer, at >>> 0, length >>> 0);
  let answer = new Uint8Array();
  const clipwright = {
    request(at: number, length: number, dataAt: number, dataLength: number): number {
      const [method, values] = JSON.parse(new TextDecoder().decode(bytes(at, length))) as [string, unknown[]];
      if (method === 'exit') throw new Exit(values[0] as number);
      const outcome = attempt(host, method, [...values, bytes(dataAt, dataLength)]);
      answer = new TextEncoder().encode(JSON.stringify(outcome));
      return answer.length;
    },
    reply: (at: number) => bytes(at, answer.length).set(answer),
  };
  const { exports } = await WebAssembly.instantiate(module, { clipwright });
  const { memory, main } = exports as { memory: WebAssembly.Memory; main(count: 0, words: 0): number };
  try {
    return main(0, 0);
  } catch (thrown) {
    if (thrown instanceof Exit) return thrown.code;
    throw thrown;
  }
}

/** In the shape of Rust's `Result`. */
function attempt(host: Host, method: string, values: unknown[]): object {
  try {
    const call = host[method as keyof Host] as ((...values: unknown[]) => unknown) | undefined;
    if (!call) throw failure('ENOSYS', 'only the command line can do that');
    return { Ok: call.apply(host, values) ?? null };
  } catch (error) {
    const { code, message } = error as { code?: unknown; message: string };
    if (typeof code !== 'string') throw error;
    return { Err: { code, message } };
  }
}

/** What to tell the user when `runProgram` throws. */
export const CRASH = {
  cause: 'the job ran out of memory, of which WebAssembly has 4 GB, or met a bug',
  help: 'try fewer or smaller files, or the native build; if the files are small, please report this',
};
