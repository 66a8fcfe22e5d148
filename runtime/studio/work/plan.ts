// Which jobs the project needs, those for the stage first, and what the page makes of their results.

import { computed, signal } from '@preact/signals';
import type { AnimationClip } from 'three';
import { factsOf } from '../../src/facts.js';
import { characterOf, type Clip, fileOf, isMove, isRetargeted, type OpenFile } from '../project/project.js';
import { type Recipe, recipeOf } from '../project/recipe.js';
import { keyOf, ownRow, type Row, rowsOf } from '../project/rows.js';
import { chosen, compared, display, project } from '../project/state.js';
import type { Shot } from '../stage/lane.js';
import { errand, type Outcome, planned } from './jobs.js';
import * as tasks from './tasks.js';
import type { Verdict } from './verdict.js';

export const rows = computed(() => rowsOf(project.value));
export const chosenRow = computed(
  () => rows.value.find(({ key }) => key === chosen.value) ?? rows.value.at(0),
);

/** The rows on the stage. A file with no clip to play has a row of no name. */
const staged = computed((): (Row & { span?: readonly [number, number] })[] => {
  const still = characterOf(project.value) ?? project.value.files.at(-1);
  const row = chosenRow.value ?? (still && ownRow(still, ''));
  const [other, clip] = [rows.value.find(({ key }) => key === compared.value), row?.clip];
  if (!row || other) return [row ?? [], other ?? []].flat();
  if (!clip || !isRetargeted(clip) || !display.value.source) return [row];
  return [row, { ...ownRow(fileOf(project.value, clip.file), clip.take), span: clip.edits.trim }];
});

export const plan = computed(() =>
  planned(() => {
    const [now, character] = [project.value, characterOf(project.value)];
    const madeJob = (file: OpenFile, clip: Clip) =>
      isMove(clip) ? tasks.moveJob(now, file, clip) : tasks.retargetJob(now, file, clip);
    const lanes = staged.value.map((row) => ({
      row,
      made: row.clip && madeJob(row.file, row.clip),
      figure: row.file === character ? tasks.armedFigureJob(now, row.file) : tasks.figureJob(row.file),
      bare: tasks.figureJob(row.file),
      map: tasks.mapJob(row.file),
    }));
    const first = [chosenRow.value ?? [], rows.value].flat();
    const judge = ({ key, file, clip, name }: Row) =>
      [key, clip ? madeJob(file, clip) : tasks.checkJob(now, file, name)] as const;
    return { lanes, judged: new Map(first.map(judge)), armed: character && tasks.armedJob(now, character) };
  }),
);

/** The recipe for the whole project, without the clips that could not be made. */
export const recipe = computed(() => {
  const [now, character] = [project.value, characterOf(project.value)];
  const isBroken = (id: number | string) =>
    typeof id === 'number' && plan.value.judged.get(keyOf({ id }))?.outcome.value.state === 'failed';
  const isLeftOut = (clip: Clip) => isBroken(clip.id) || (isMove(clip) && isBroken(clip.over));
  const kept = now.clips.filter((clip) => !isLeftOut(clip));
  return (
    character && {
      ...recipeOf(now, character, kept),
      leftOut: now.clips.filter(isLeftOut).map(({ name }) => name),
    }
  );
});

/** The last build for a download. Clips of one file can shape each other, so its results go before the previews. */
const finished = signal<{ stamp: string; result: Awaited<ReturnType<typeof tasks.build>> } | undefined>(
  undefined,
);
const stampOf = ({ text, inputs }: Recipe) => [text, ...inputs.map(({ reading }) => reading)].join();
const built = computed(() =>
  recipe.value && finished.value?.stamp === stampOf(recipe.value) ? finished.value.result : undefined,
);

export async function finish(whole: Recipe): ReturnType<typeof tasks.build> {
  const result = built.value ?? (await errand('Building the GLB', (tools) => tasks.build(tools, whole)));
  finished.value = { stamp: stampOf(whole), result };
  return result;
}

export function judgementOf({ key, clip }: Row): Outcome<Verdict> {
  const final = clip && built.value?.made.get(clip.name);
  const outcome = plan.value.judged.get(key)?.outcome.value ?? { state: 'pending' };
  const result = final ?? outcome.value;
  if (!result) return outcome as Outcome<never>;
  return { state: 'done', value: 'verdict' in result ? result.verdict : result };
}

let shown: readonly Shot[] = [];

/** What the stage shows. A clip that is being made again stays as it was until then. */
export const shots = computed(() => {
  const shotOf = ({ row, made, figure, bare, map }: (typeof plan.value.lanes)[number]): Shot | undefined => {
    const { key, name, file, clip, span } = row;
    const earlier = shown.find((shot) => shot.key === key && shot.file.id === file.id);
    const isDue = [made, figure].some((job) => job?.outcome.value.state === 'pending');
    const body = figure.outcome.value.value ?? bare.outcome.value.value;
    if ((isDue && earlier) || !body) return earlier;
    const result = clip && (built.value?.made.get(name) ?? made?.outcome.value.value);
    const animation = clip ? result?.animation : ownAnimation(file, name, body.animations);
    const measured = clip ? undefined : file.info.clips.find((own) => own.name === name);
    return {
      key,
      title: name,
      file,
      figure: body,
      map: map.outcome.value.value ?? earlier?.map ?? file.info.map,
      animation,
      facts: { ...measured, ...(animation && factsOf(animation)) },
      hidden: file.id === project.value.character ? project.value.hidden : [],
      span,
    };
  };
  return (shown = plan.value.lanes.flatMap((lane) => shotOf(lane) ?? []));
});

/** The tool renames a clip whose name is generic, missing or taken. */
function ownAnimation(
  { info }: OpenFile,
  name: string,
  all: readonly AnimationClip[],
): AnimationClip | undefined {
  const index = info.clips.findIndex((clip) => clip.name === name);
  if (index < 0 || all.length === info.clips.length) return all[index];
  const gap = ({ duration }: AnimationClip) => Math.abs(duration - info.clips[index].duration_s);
  return all.find((clip) => clip.name === name) ?? all.toSorted((a, b) => gap(a) - gap(b))[0];
}
