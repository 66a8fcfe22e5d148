import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import type { Files } from '../tools/host.js';
import { isAlive, lock } from './lock.js';
import { fromSystem, IS_WINDOWS, toSystem } from './paths.js';

/** Node reads and writes less than 2 GB at a time. */
const CHUNK = 2 ** 30;
/** What ends each lock, by the handle of its open file. */
const locks = new Map<number, () => void>();

export const disk: Files = {
  entry(path) {
    const found = fs.statSync(toSystem(path));
    if (found.isFile()) return { kind: 'file', bytes: found.size, modifiedS: found.mtimeMs / 1000 };
    return { kind: found.isDirectory() ? 'folder' : 'other' };
  },
  isLink: (path) => fs.lstatSync(toSystem(path)).isSymbolicLink(),
  absolute(path) {
    if (IS_WINDOWS) return fromSystem(resolve(toSystem(path)));
    // A `..` stays, since the folder before it may be a link.
    return isAbsolute(path) ? path : `${process.cwd()}/${path}`;
  },
  resolve: (path) => fromSystem(fs.realpathSync.native(toSystem(path))),
  identity(path) {
    const { dev, ino } = fs.statSync(toSystem(path), { bigint: true });
    // Some network drives number no files.
    return ino === 0n ? disk.resolve(path) : `${dev}:${ino}`;
  },
  list: (folder) => fs.readdirSync(toSystem(folder)),
  open: (path) => fs.openSync(toSystem(path), 'r'),
  read: (handle, into) => fs.readSync(handle, into.subarray(0, CHUNK)),
  close(handle) {
    fs.closeSync(handle);
    locks.get(handle)?.();
    locks.delete(handle);
  },
  write(path, replace, bytes) {
    const target = toSystem(path);
    // Beside its target, so that the rename stays on one volume.
    const temporary = `${dirname(target)}/.clipwright-${randomBytes(4).toString('hex')}.partial-${process.pid}`;
    sweep(dirname(target));
    const file = fs.openSync(temporary, 'wx');
    try {
      try {
        for (let at = 0; at < bytes.length;) at += fs.writeSync(file, bytes.subarray(at, at + CHUNK));
      } finally {
        fs.closeSync(file);
      }
      (replace ? fs.renameSync : nameIfFree)(temporary, target);
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  },
  makeFolder: (path) => void fs.mkdirSync(toSystem(path), { recursive: true }),
  rename: (from, to) => fs.renameSync(toSystem(from), toSystem(to)),
  removeFile: (path) => fs.unlinkSync(toSystem(path)),
  removeFolder: (path) => fs.rmSync(toSystem(path), { recursive: true }),
  lock(path) {
    const handle = fs.openSync(toSystem(path), 'a');
    locks.set(handle, lock(toSystem(path)));
    return handle;
  },
};

/** Removes what killed runs were writing. */
function sweep(folder: string): void {
  for (const name of fs.readdirSync(folder)) {
    const pid = /^\.clipwright-\w+\.partial-(\d+)$/.exec(name)?.[1];
    if (pid && !isAlive(Number(pid))) fs.rmSync(`${folder}/${name}`, { force: true });
  }
}

/** A link is refused where its name is taken. A volume without links has only the test before the rename. */
function nameIfFree(temporary: string, target: string): void {
  try {
    fs.linkSync(temporary, target);
  } catch (error) {
    if (fs.lstatSync(target, { throwIfNoEntry: false })) throw error;
    fs.renameSync(temporary, target);
  }
}
