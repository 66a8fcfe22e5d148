// The jobs that the studio gives the tool. Each key holds all that its result depends on.

import { stringify } from 'smol-toml';
import type { AnimationClip } from 'three';
import type { EquipReport, MapReport, Tools } from '../../src/tools/index.js';
import { fileOf, type Move, type OpenFile, type Project, type Retargeted } from '../project/project.js';
import { contentsOf, mapOf, propSpecs, RECIPE, type Recipe, recipeOf, specOf } from '../project/recipe.js';
import { tell } from '../project/state.js';
import { type Figure, loadFigure } from '../stage/figure.js';
import { type Job, need } from './jobs.js';
import { type Verdict, verdictOf } from './verdict.js';

/** Folders that no dropped file is in. */
const [MAP, OUTPUT] = ['.studio/map.toml', '.studio/made.glb'];

/** A clip for the character's nodes. */
export interface Made {
  readonly animation: AnimationClip;
  readonly verdict: Verdict;
}

/** The character with its props. */
interface Armed {
  readonly path: string;
  readonly contents: Readonly<Record<string, Blob>>;
  readonly props: EquipReport['props'];
}

/** The options and the file that apply a map. */
function mapping(map: object | undefined) {
  return map ? { map: MAP, files: { [MAP]: stringify(map) } } : { files: {} };
}

const blobsOf = (files: Record<string, BlobPart>) =>
  Object.fromEntries(Object.entries(files).map(([path, bytes]) => [path, new Blob([bytes])]));

/** Three.js reads a glTF as it is. Any other format is converted for it. */
export function figureJob({ reading, path, contents, info }: OpenFile): Job<Figure> {
  return need(['figure', reading], `Loading ${path}`, async (tools) => {
    const tellOf = (text: string, help?: string) =>
      tell({ kind: 'note', about: `${path} looks`, text, help });
    const unread = (image: string) =>
      tellOf(`${path} is shown without ${image}, which the browser cannot read.`);
    if (/^(glTF|\s*\{)/.test(await contents[path].slice(0, 256).text()))
      return loadFigure(path, contents, unread);
    const { files, report } = await tools.export({
      files: contents,
      file: path,
      output: OUTPUT,
      for: 'godot',
    });
    const lost = report.notes.filter((note) => info.vertices > 0 && /texture/i.test(note));
    if (lost.length > 0) tellOf(`${path}: ${lost.join(' ')}`, 'drop it again, together with its textures');
    return loadFigure(OUTPUT, blobsOf(files), unread);
  });
}

/** The map as the user has corrected it. */
export function mapJob(file: OpenFile): Job<MapReport | null> {
  const { files, map } = mapping(mapOf(file));
  return need(['map', file.reading, file.roles], `Mapping ${file.path}`, async (tools) => {
    if (!map) return file.info.map;
    const { report } = await tools.inspect({
      files: { ...file.contents, ...files },
      paths: [file.path],
      map,
    });
    if (!report.files[0].map) throw new Error(report.files[0].unmapped ?? 'it has no map');
    return report.files[0].map;
  });
}

/** All that is done to the character before it gets a clip. */
function outfitOf(project: Project, character: OpenFile): unknown[] {
  const props = project.props.map(({ file }) => fileOf(project, file).reading);
  return [character.reading, character.roles, project.hidden, props, propSpecs(project)];
}

export function armedJob(project: Project, character: OpenFile): Job<Armed> {
  return need(['armed', outfitOf(project, character)], 'Equipping', async (tools) => {
    if (project.props.length === 0) return { ...character, props: [] };
    const { files, map } = mapping(mapOf(character));
    const inputs = [character, ...project.props.map(({ file }) => fileOf(project, file))];
    const output = '.studio/armed.glb';
    const armed = await tools.equip({
      files: { ...contentsOf(inputs), ...files },
      character: character.path,
      props: propSpecs(project),
      ignore: project.hidden,
      map,
      output,
    });
    return { path: output, contents: blobsOf(armed.files), props: armed.report.props };
  });
}

export function armedFigureJob(project: Project, character: OpenFile): Job<Figure> {
  if (project.props.length === 0) return figureJob(character);
  const armed = armedJob(project, character);
  return need(['armed figure', outfitOf(project, character)], 'Equipping', () =>
    armed.promise.then(({ path, contents }) => loadFigure(path, contents)),
  );
}

export function retargetJob(project: Project, character: OpenFile, clip: Retargeted): Job<Made> {
  const [source, armed] = [fileOf(project, clip.file), armedJob(project, character)];
  const key = [
    'add',
    outfitOf(project, character),
    source.reading,
    source.roles,
    clip.take,
    clip.name,
    clip.edits,
  ];
  return need(key, `Retargeting ${clip.name}`, async (tools) => {
    const [{ path, contents }, { files, map }] = [await armed.promise, mapping(mapOf(character, [source]))];
    const added = await tools.add({
      files: { ...contents, ...source.contents, ...files },
      character: path,
      clips: [`${specOf(source, clip.take)}=>${clip.name}`],
      ignore: project.hidden,
      clipsOnly: true,
      output: OUTPUT,
      map,
      ...clip.edits,
    });
    const { animations } = await loadFigure(OUTPUT, blobsOf(added.files));
    return { animation: animations[0], verdict: verdictOf(added.report) };
  });
}

/** Runs a recipe, and returns also its new clips by name. */
export async function build(tools: Tools, { text, inputs }: Recipe) {
  const built = await tools.build({ files: { ...contentsOf(inputs), [RECIPE]: text } });
  const [character] = built.report.characters;
  const { animations } = await loadFigure(character.model, blobsOf(built.files));
  const made = (animation: AnimationClip): Made => ({
    animation,
    verdict: verdictOf(character, animation.name),
  });
  return { ...built, made: new Map(animations.map((animation) => [animation.name, made(animation)])) };
}

/** A recipe authors a move over the clip that it has just made, so only a recipe gives the same keys. */
export function moveJob(project: Project, character: OpenFile, move: Move): Job<Made> {
  const recipe = recipeOf(project, character, [...project.clips.filter(({ id }) => id === move.over), move]);
  return need(
    ['move', recipe.text, recipe.inputs.map(({ reading }) => reading)],
    `Authoring ${move.name}`,
    (tools) => build(tools, recipe).then(({ made }) => made.get(move.name) as Made),
  );
}

/** Judges a clip as its file has it. */
export function checkJob(project: Project, file: OpenFile, take: string): Job<Verdict> {
  const armed = file.id === project.character ? armedJob(project, file) : undefined;
  const key = ['check', armed ? outfitOf(project, file) : [file.reading, file.roles], take];
  return need(key, `Checking ${take}`, async (tools) => {
    const [{ path, contents }, { files, map }] = [(await armed?.promise) ?? file, mapping(mapOf(file))];
    const ignore = armed && project.hidden;
    const spec = specOf({ ...file, path }, take);
    return verdictOf(
      (await tools.check({ files: { ...contents, ...files }, file: spec, ignore, map })).report,
    );
  });
}
