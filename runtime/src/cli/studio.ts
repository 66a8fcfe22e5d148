import { spawn } from 'node:child_process';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { serveStudio } from './server.js';

/** The program that opens a URL, where it is not `xdg-open`. */
const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer' };

/** Serves the studio until the process is stopped. On a terminal, it also opens the browser. */
export async function openStudio(file: string | undefined, port: number): Promise<void> {
  const page = fileURLToPath(new URL('../studio', import.meta.url));
  const { url } = await serveStudio({ page, model: file && resolve(file), port }).catch(
    (error: NodeJS.ErrnoException) => {
      const why = error.code === 'EADDRINUSE' ? 'is taken' : `cannot be used: ${error.code}`;
      throw new Error(`port ${port} ${why}`, { cause: error });
    },
  );
  console.log(`Open ${url} (Ctrl+C stops the studio)`);
  if (!process.stdout.isTTY) return;
  // Where there is no browser to open, the printed address has to do.
  spawn(OPENERS[process.platform] ?? 'xdg-open', [url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
