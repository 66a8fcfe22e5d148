// Turns dropped files into open ones: finds each one's buffers and textures, and has the tool read it.

import { batch } from '@preact/signals';
import { normalised } from '../../src/tools/memory.js';
import { partsOf } from '../../src/tools/parts.js';
import { errand, isCancelled } from '../work/jobs.js';
import { isProp, nameOf, newId, type OpenFile, tidied, withChangedFile, withFile } from './project.js';
import { keyOfFirst } from './rows.js';
import { change, choose, dismiss, playing, problemOf, project, tab, tell } from './state.js';

export const MODELS = ['glb', 'gltf', 'vrm', 'vrma', 'fbx', 'bvh', 'npz'];
const PARTS = ['bin', 'png', 'jpg', 'jpeg', 'webp', 'avif', 'ktx2', 'tga', 'bmp', 'dds', 'tif', 'tiff'];

/** A file with its path in what was dropped. */
export interface Arrival {
  readonly path: string;
  readonly blob: Blob;
}

interface Bundle {
  readonly model: Arrival;
  /** All that came with it, and has come for it since. */
  readonly beside: readonly Arrival[];
  /** The open file that it is to take the place of. */
  readonly id?: number;
}

/** Models that lack a part, which a later drop may bring. */
let waiting: (Bundle & { missing: readonly string[] })[] = [];

const endsIn = (extensions: readonly string[], { path }: Arrival) =>
  extensions.includes(path.split('.').pop()?.toLowerCase() ?? '');
const isNamed = (path: string, other: Arrival) =>
  nameOf(path).toLowerCase() === nameOf(other.path).toLowerCase();

/** Folders are searched for models and their parts. */
export async function dropped({ items, files }: DataTransfer): Promise<Arrival[]> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return picked(files);
  const found = (await Promise.all(entries.map(filesUnder))).flat();
  return found.filter((file) => !nameOf(file.path).startsWith('.') && endsIn([...MODELS, ...PARTS], file));
}

export const picked = (files: FileList) => [...files].map((blob) => ({ path: blob.name, blob }));

async function filesUnder(entry: FileSystemEntry): Promise<Arrival[]> {
  if (entry.isFile) {
    const blob = await new Promise<File>((done, failed) => (entry as FileSystemFileEntry).file(done, failed));
    return [{ path: normalised(entry.fullPath), blob }];
  }
  const [reader, inside] = [(entry as FileSystemDirectoryEntry).createReader(), [] as FileSystemEntry[]];
  // A reader gives some of them at a time.
  for (
    let more;
    (more = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends))).length;
  )
    inside.push(...more);
  return (await Promise.all(inside.map(filesUnder))).flat();
}

export async function openFiles(arriving: Arrival[] | Promise<Arrival[]>): Promise<void> {
  try {
    // Copied, since a browser refuses to read a file again once it has changed on the disk.
    const copy = async ({ path, blob }: Arrival) => ({ path, blob: new Blob([await blob.arrayBuffer()]) });
    const arrivals = await Promise.all((await arriving).map(copy));
    const beside = arrivals.filter((file) => endsIn(PARTS, file));
    const models = arrivals.filter((file) => !beside.includes(file)).map((model) => ({ model, beside }));
    const mended = waiting
      .filter(({ model }) => !arrivals.some((file) => isNamed(model.path, file)))
      .filter(({ missing }) => missing.some((part) => beside.some((file) => isNamed(part, file))))
      .filter(({ id }) => id === undefined || project.value.files.some((file) => file.id === id))
      .map((bundle) => ({ ...bundle, beside: [...bundle.beside, ...beside] }));
    dismiss('drop');
    if (models.length + mended.length > 0) return void (await openBundles([...mended, ...models]));
    const help = `drop a character or clips, with any buffers and textures: .${MODELS.join(', .')}`;
    tell({
      kind: 'error',
      about: 'drop',
      text: 'Nothing there is a model, or a part that one is missing.',
      help,
    });
  } catch (error) {
    tell({ kind: 'error', about: 'drop', ...problemOf(error) });
  }
}

/** Returns the files that could be read. */
export async function openBundles(bundles: readonly Bundle[]): Promise<OpenFile[]> {
  const files = (await Promise.all(bundles.map(read))).flatMap((file) => file ?? []);
  // The likeliest character comes first: a body with the fewest clips.
  const rank = ({ info }: OpenFile) => (info.vertices > 0 && info.map ? info.clips.length : 1e9);
  batch(() => {
    const isOpen = (file: OpenFile) => project.value.files.some(({ id }) => id === file.id);
    const fresh = files.filter((file) => !isOpen(file));
    if (files.length > 0) change((now) => files.toSorted((a, b) => rank(a) - rank(b)).reduce(add, now));
    const row = fresh.map((file) => keyOfFirst(project.value, file)).findLast(Boolean);
    if (row) choose(row);
    if (row && !matchMedia('(prefers-reduced-motion: reduce)').matches) playing.value = true;
    if (fresh.length > 0 && fresh.every(isProp)) tab.value = 'Character';
  });
  return files;
}

function add(now: typeof project.value, file: OpenFile): typeof project.value {
  const earlier = now.files.find(({ id }) => id === file.id);
  const others = now.files
    .filter((other) => other !== earlier)
    .flatMap(({ contents }) => Object.entries(contents));
  const taken = new Map(others.map(([path, blob]) => [path.toLowerCase(), blob]));
  const parts = Object.entries(file.contents);
  const fits = (folder: string) =>
    parts.every(([path, blob]) => (taken.get((folder + path).toLowerCase()) ?? blob) === blob);
  let folder = '';
  for (let number = 2; !fits(folder); number++) folder = `${number}/`;
  const contents = Object.fromEntries(parts.map(([path, blob]) => [folder + path, blob]));
  const placed = { ...file, path: folder + file.path, contents, roles: earlier?.roles ?? {} };
  return tidied(earlier ? withChangedFile(now, file.id, placed) : withFile(now, placed));
}

async function read(bundle: Bundle): Promise<OpenFile | undefined> {
  const { model, beside } = bundle;
  // These would be read as a clip's name or a pattern.
  const path = nameOf(model.path)
    .replace(/::|=>|[*?\\]/g, '_')
    .trim();
  const folder = model.path.slice(0, model.path.lastIndexOf('/') + 1);
  const find = (part: string) =>
    beside.find((file) => file.path === normalised(folder + part)) ??
    beside.findLast((file) => isNamed(part, file));
  const named = await partsOf(model.blob);
  // Which textures an FBX wants is known to the tool alone.
  const wanted = endsIn(['fbx'], model) ? beside.map((file) => nameOf(file.path)) : named;
  const parts = wanted.flatMap((part) =>
    [find(part) ?? []].flat().map(({ blob }) => [normalised(part), blob]),
  );
  const contents = Object.fromEntries([...parts, [path, model.blob]]) as OpenFile['contents'];
  const missing = named.filter((part) => !find(part));
  let file: OpenFile | undefined;
  try {
    const { report } = await errand(`Reading ${path}`, (tools) =>
      tools.inspect({ files: contents, paths: [path] }),
    );
    const [info] = report.files;
    const twin = project.value.files.find((open) => open.info.hash === info.hash && open.path === path);
    const id = bundle.id ?? (named.length === 0 ? twin?.id : undefined) ?? newId();
    file = { id, reading: newId(), path, contents, info, roles: {} };
    dismiss(path);
    const text = `${path} is shown without ${missing.join(', ')}, which did not come with it.`;
    if (missing.length > 0) tell({ kind: 'note', about: path, text, help: 'drop what is missing here' });
  } catch (error) {
    const help = missing.length > 0 ? { help: `drop ${missing.map(nameOf).join(', ')} here` } : {};
    if (!isCancelled(error)) tell({ kind: 'error', about: path, ...problemOf(error), ...help });
  }
  waiting = waiting.filter((other) => other.model.path !== model.path);
  if (missing.length > 0) waiting.push({ ...bundle, id: file?.id, missing });
  return file;
}
