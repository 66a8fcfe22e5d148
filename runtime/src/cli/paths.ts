// The program knows only `/` between folders, and takes a Windows drive for a folder's name.

/** Stands for the two backslashes before a server's name, which the program would merge. */
const SERVER = 'UNC:/';

export function fromWindows(path: string): string {
  return path
    .replace(/^\\\\\?\\(UNC\\)?/, (_, server) => (server ? '\\\\' : ''))
    .replaceAll('\\', '/')
    .replace(/^\/\/(?=[^/])/, SERVER);
}

/** The program may have joined a whole path onto a folder, so the last drive counts. */
export function toWindows(path: string): string {
  return path
    .replace(/^.*\/(?=(?:[a-z]|UNC):(?:\/|$))/i, '')
    .replace(/^[a-z]:$/i, '$&/')
    .replaceAll(SERVER, '//');
}

/** The path in a word of the command line, which may follow `--flag=` and come before `::CLIP` or `=>NAME`. */
export function wordFromWindows(word: string): string {
  return word.replace(/^(--[a-z-]+=)?(.*?)(?=::|=>|$)/, (_, flag = '', path) => flag + fromWindows(path));
}

export const IS_WINDOWS = process.platform === 'win32';
const same = (path: string) => path;
export const [fromSystem, toSystem] = IS_WINDOWS ? [fromWindows, toWindows] : [same, same];
