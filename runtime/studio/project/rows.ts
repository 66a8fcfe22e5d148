// The list of clips: the new ones on the character, then each file's own where they are not on it.

import { type Clip, characterOf, isRetargeted, isSource, type OpenFile, type Project } from './project.js';

export interface Row {
  readonly key: string;
  readonly name: string;
  /** The file whose body plays it. */
  readonly file: OpenFile;
  /** Absent for a clip that is shown as its file has it. */
  readonly clip?: Clip;
}

export const keyOf = ({ id }: Pick<Clip, 'id'>) => `clip ${id}`;

export function ownRow(file: OpenFile, name: string): Row {
  return { key: `file ${file.id} ${name}`, name, file };
}

export function rowsOf(project: Project): Row[] {
  const character = characterOf(project);
  const made = character
    ? project.clips.map((clip) => ({ key: keyOf(clip), name: clip.name, file: character, clip }))
    : [];
  const asTheyAre = project.files.filter((file) => !character || !isSource(project, file));
  return [...made, ...asTheyAre.flatMap((file) => file.info.clips.map(({ name }) => ownRow(file, name)))];
}

/** The first row that plays a clip of this file. */
export function keyOfFirst(project: Project, { id }: OpenFile): string | undefined {
  const isOwn = ({ clip, file }: Row) => (clip ? isRetargeted(clip) && clip.file === id : file.id === id);
  return rowsOf(project).find(isOwn)?.key;
}
