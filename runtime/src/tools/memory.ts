import { failure, type Files } from './host.js';

/** Without a leading `/`, so that the top folder is the empty text. */
export function normalised(path: string): string {
  const parts: string[] = [];
  for (const part of path.split('/')) {
    if (part === '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  return parts.join('/');
}

const parentOf = (path: string) => normalised(`${path}/..`);

/** Files that are kept in `contents`, by normalised path. There are no links, and no other process. */
export function memoryFiles(contents: Map<string, Uint8Array>): Files {
  const folders = new Set(['']);
  const unread: Uint8Array[] = [];
  const makeFolder = (path: string) => {
    for (let name = normalised(path); !folders.has(name); name = parentOf(name)) folders.add(name);
  };
  const missing = (): never => {
    throw failure('ENOENT', 'No such file or directory');
  };
  const existing = (path: string) => {
    const name = normalised(path);
    return contents.has(name) || folders.has(name) ? name : missing();
  };
  const bytesOf = (path: string) => contents.get(normalised(path)) ?? missing();
  for (const name of contents.keys()) makeFolder(parentOf(name));

  return {
    entry(path) {
      const file = contents.get(existing(path));
      return file ? { kind: 'file', bytes: file.length, modifiedS: 0 } : { kind: 'folder' };
    },
    isLink: () => false,
    absolute: (path) => `/${normalised(path)}`,
    resolve: (path) => `/${existing(path)}`,
    identity: existing,
    list(path) {
      const folder = existing(path);
      const inside = [...contents.keys(), ...folders].filter((name) => name && parentOf(name) === folder);
      return inside.map((name) => name.slice(name.lastIndexOf('/') + 1));
    },
    open: (path) => unread.push(bytesOf(path)),
    read(handle, into) {
      const part = unread[handle - 1].subarray(0, into.length);
      into.set(part);
      unread[handle - 1] = unread[handle - 1].subarray(part.length);
      return part.length;
    },
    close() {},
    write(path, replace, bytes) {
      const name = normalised(path);
      if (folders.has(name) || (!replace && contents.has(name))) throw failure('EEXIST', 'File exists');
      contents.set(name, bytes.slice());
    },
    makeFolder,
    rename(from, to) {
      contents.set(normalised(to), bytesOf(from));
      contents.delete(normalised(from));
    },
    removeFile: (path) => void contents.delete(existing(path)),
    removeFolder(path) {
      const start = `${existing(path)}/`;
      for (const names of [contents, folders])
        for (const name of names.keys()) if (`${name}/`.startsWith(start)) names.delete(name);
    },
    lock: () => 0,
  };
}
