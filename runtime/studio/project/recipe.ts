// A project in the tool's terms.

import { stringify } from 'smol-toml';
import {
  type Clip,
  fileOf,
  isMove,
  isRetargeted,
  nameOf,
  type OpenFile,
  type Project,
  type Retargeted,
} from './project.js';

export const RECIPE = 'clipwright.toml';

/** `FILE::CLIP`. A name cannot hold `=>`, but a glob can stand for it. */
export function specOf({ path, info }: OpenFile, take: string): string {
  return info.clips.length > 1 ? `${path}::${take.replaceAll('=>', '??')}` : path;
}

export function propSpecs(project: Project): string[] {
  return project.props.map(({ file, slot, settings }) =>
    [`${fileOf(project, file).path}=>${slot}`, settings.trim()].filter(Boolean).join(','),
  );
}

/** The contents of a map file, or nothing where no role was corrected. */
export function mapOf(character: OpenFile, sources: readonly OpenFile[] = []): object | undefined {
  const isCorrected = ({ roles }: OpenFile) => Object.keys(roles).length > 0;
  const parts = sources.filter(isCorrected).map(({ path, roles }) => [path, { roles }]);
  if (parts.length === 0 && !isCorrected(character)) return undefined;
  return {
    character: isCorrected(character) ? { roles: character.roles } : undefined,
    sources: parts.length > 0 ? Object.fromEntries(parts) : undefined,
  };
}

export function contentsOf(files: readonly OpenFile[]): Record<string, Blob> {
  return Object.assign({}, ...files.map(({ contents }) => contents));
}

export interface Recipe {
  readonly text: string;
  /** The files that it reads. */
  readonly inputs: readonly OpenFile[];
}

/** The recipe that puts `clips` on the character. Each move's base must be among them, or the character's own. */
export function recipeOf(project: Project, character: OpenFile, clips: readonly Clip[]): Recipe {
  const sources = [...new Set(clips.filter(isRetargeted).map(({ file }) => fileOf(project, file)))];
  const retargeted = ({ file, take, edits }: Retargeted) => ({
    from: specOf(fileOf(project, file), take),
    ...edits,
  });
  const entry = (clip: Clip) => {
    if (!isMove(clip)) return retargeted(clip);
    const { move, over, striker, target } = clip;
    return { move, over: clips.find(({ id }) => id === over)?.name ?? over, striker, target };
  };
  const some = (list: readonly string[]) => (list.length > 0 ? list : undefined);
  const own = {
    file: character.path,
    equip: some(propSpecs(project)),
    ignore: some(project.hidden),
    map: mapOf(character, sources),
  };
  const recipe = {
    version: 1,
    compress: project.compress || undefined,
    characters: { [nameOf(character.path).replace(/\..*/, '') || 'character']: own },
    clips: Object.fromEntries(clips.map((clip) => [clip.name, entry(clip)])),
  };
  const props = project.props.map(({ file }) => fileOf(project, file));
  return {
    text: `# Put this beside the files that it names, and run \`clipwright build\`.\n${stringify(recipe)}`,
    inputs: [...new Set([character, ...props, ...sources])],
  };
}
