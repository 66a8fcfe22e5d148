// What the user has set up, as plain data, and the changes to it.

import type { AddOptions, InspectedFile } from '../../src/tools/index.js';

export interface OpenFile {
  /** It outlives a reload. */
  readonly id: number;
  /** Another for each reading of any file. */
  readonly reading: number;
  /** As the recipe writes it. A second file of one name is in a folder of its own. */
  readonly path: string;
  /** The file, and its buffers and textures, by path. */
  readonly contents: Readonly<Record<string, Blob>>;
  readonly info: InspectedFile;
  /** The user's corrections to its map: a node's index or name for a role, or `false` for none. */
  readonly roles: Readonly<Record<string, string | number | false>>;
}

export interface Retargeted {
  readonly id: number;
  readonly name: string;
  readonly file: number;
  /** Its name in that file. */
  readonly take: string;
  readonly edits: Pick<AddOptions, 'trim' | 'loop' | 'mirror' | 'root'>;
}

export interface Move {
  readonly id: number;
  readonly name: string;
  readonly move: string;
  /** The id of a retargeted clip, or the name of one of the character's own. */
  readonly over: number | string;
  readonly striker?: string;
  readonly target?: string;
}

export type Clip = Retargeted | Move;

export interface Prop {
  readonly file: number;
  readonly slot: string;
  /** Overrides of `equip`, such as `flip,length=0.9`. */
  readonly settings: string;
}

export interface Project {
  readonly files: readonly OpenFile[];
  readonly character?: number;
  readonly clips: readonly Clip[];
  readonly props: readonly Prop[];
  /** The character's meshes that do not count. */
  readonly hidden: readonly string[];
  readonly compress?: boolean;
}

export const EMPTY: Project = { files: [], clips: [], props: [], hidden: [] };

let lastId = 0;
export const newId = () => ++lastId;

export const isMove = (clip: Clip): clip is Move => 'move' in clip;
export const isRetargeted = (clip: Clip): clip is Retargeted => !isMove(clip);
export const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);
export const isProp = ({ info }: OpenFile) => info.vertices > 0 && info.skeleton === null;
export const fileOf = ({ files }: Project, id: number) => files.find((file) => file.id === id) as OpenFile;
export const characterOf = ({ files, character }: Project) => files.find(({ id }) => id === character);
export const isSource = ({ clips }: Project, { id }: OpenFile) =>
  clips.some((clip) => isRetargeted(clip) && clip.file === id);

/** Drops what has lost its file or its base, and gives each clip a name of its own. */
export function tidied(project: Project): Project {
  const character = characterOf(project);
  const own = character?.info.clips.map(({ name }) => name) ?? [];
  const hasSource = ({ file, take }: Retargeted) =>
    file !== character?.id && fileOf(project, file)?.info.clips.some(({ name }) => name === take);
  const bases = [
    ...own,
    ...project.clips
      .filter(isRetargeted)
      .filter(hasSource)
      .map(({ id }) => id),
  ];
  const taken = new Set(own);
  const named = (clip: Clip): Clip => {
    const wanted = clip.name.replace(/=>+/g, '=').trim() || 'clip';
    let name = wanted;
    for (let number = 2; taken.has(name); number++) name = `${wanted}-${number}`;
    taken.add(name);
    return name === clip.name ? clip : { ...clip, name };
  };
  return {
    ...project,
    character: character?.id,
    clips: project.clips.filter((clip) => bases.includes(isMove(clip) ? clip.over : clip.id)).map(named),
    props: project.props.filter(({ file }) => fileOf(project, file)),
    hidden: project.hidden.filter((mesh) => character?.info.meshes.includes(mesh)),
  };
}

/** Puts all the clips of a file on the character, or takes them off. */
export function withSource(project: Project, file: OpenFile, isOn: boolean): Project {
  const others = project.clips.filter((clip) => isMove(clip) || clip.file !== file.id);
  const own = file.info.clips.map(({ name }) => ({
    id: newId(),
    name,
    file: file.id,
    take: name,
    edits: {},
  }));
  return { ...project, clips: isOn ? [...others, ...own] : others };
}

/**
 * A body without clips becomes the character, and so does the first body and another version of the character.
 * The clips of any other file go on the character.
 */
export function withFile(project: Project, file: OpenFile): Project {
  const [character, added] = [characterOf(project), { ...project, files: [...project.files, file] }];
  const { vertices, skeleton, clips, map } = file.info;
  const isBody = vertices > 0 && skeleton !== null;
  const isVersion = character && nameOf(character.path) === nameOf(file.path);
  if (isVersion || (isBody && !character)) return { ...added, character: file.id };
  if (!isBody || clips.length > 0)
    return map && character?.info.map !== null ? withSource(added, file, true) : added;
  // A library with a mannequin may have come first.
  const isLibrary = character?.info.map && project.clips.length === 0;
  return { ...(isLibrary ? withSource(added, character, true) : added), character: file.id };
}

export function withChangedFile(project: Project, id: number, changes: Partial<OpenFile>): Project {
  return {
    ...project,
    files: project.files.map((file) => (file.id === id ? { ...file, ...changes } : file)),
  };
}

export function withChangedClip(project: Project, id: number, changes: Partial<Retargeted & Move>): Project {
  const taken = project.clips.some((clip) => clip.id !== id && clip.name === changes.name);
  const own = taken ? { ...changes, name: `${changes.name}-2` } : changes;
  return { ...project, clips: project.clips.map((clip) => (clip.id === id ? { ...clip, ...own } : clip)) };
}
