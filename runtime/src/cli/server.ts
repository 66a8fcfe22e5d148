import { openAsBlob, readdirSync, unwatchFile, watchFile } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, dirname, extname, join, resolve, sep } from 'node:path';
import { partsOf } from '../tools/parts.js';

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.wasm': 'application/wasm',
};

interface ServerOptions {
  /** The folder of the built page. */
  readonly page: string;
  readonly model: string | undefined;
  /** 0 takes any free port. */
  readonly port: number;
}

/** Serves the page, the model and the files that the model names, to this machine alone. */
export async function serveStudio({
  page,
  model,
  port,
}: ServerOptions): Promise<{ url: string; close(): void }> {
  const own = new Map(readdirSync(page).map((name) => [`/${name}`, join(page, name)]));
  own.set('/', join(page, 'index.html'));
  const listeners = new Set<ServerResponse>();
  const watched = new Set<string>();
  const announce = (response: ServerResponse) =>
    response.write(`data: ${JSON.stringify(basename(model ?? ''))}\n\n`);
  const changed = () => listeners.forEach(announce);
  const watch = (file: string) => {
    // Polled by path, because tools replace a file by renaming another over it.
    if (!watched.has(file)) watchFile(file, { interval: 200 }, changed);
    watched.add(file);
  };
  if (model) watch(model);

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    // A page on another site can point a name of its own at this address, but it cannot fake the Host.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(request.headers.host ?? ''))
      return void response.writeHead(403).end();
    if (request.method !== 'GET') return void response.writeHead(405).end();
    const path = decodeURIComponent((request.url ?? '').split('?')[0]);
    if (path === '/changes') {
      listeners.add(response.writeHead(200, { 'Content-Type': 'text/event-stream' }));
      response.on('close', () => listeners.delete(response));
      return void announce(response);
    }
    const file =
      own.get(path) ?? (model && path.startsWith('/model/') && (await partOf(model, path.slice(7))));
    if (!file) return void response.writeHead(404).end();
    if (!own.has(path)) watch(file);
    const bytes = await readFile(file);
    // Only then does the page ask for changes, which a static host does not have.
    const body = model && file === own.get('/') ? String(bytes).replace('<body', '<body data-served') : bytes;
    const type = (own.has(path) && TYPES[extname(file)]) || 'application/octet-stream';
    response.writeHead(200, {
      'Content-Type': type,
      'Cache-Control': 'no-store',
      'X-Content-Type-Options': 'nosniff',
    });
    response.end(body);
  }

  const server = createServer((request, response) => {
    answer(request, response).catch(() => response.writeHead(404).end());
  });
  const close = () => {
    for (const file of watched) unwatchFile(file, changed);
    server.close();
    server.closeAllConnections();
  };
  await new Promise<void>((listening, failed) =>
    server.once('error', failed).listen(port, '127.0.0.1', listening),
  ).catch((error: unknown) => {
    close();
    throw error;
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, close };
}

/** The model itself, or a buffer or image that it names, inside its own folder. */
async function partOf(model: string, name: string): Promise<string | undefined> {
  if (name === basename(model)) return model;
  const folder = await realpath(dirname(model));
  const wanted = resolve(folder, name);
  const parts = await partsOf(await openAsBlob(model));
  if (!parts.some((part) => resolve(folder, part) === wanted)) return undefined;
  return (await realpath(wanted)).startsWith(join(folder, sep)) ? wanted : undefined;
}
