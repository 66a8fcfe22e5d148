// What leaves the page. The GLB is the recipe's own build, so that the two cannot differ.

import { computed, signal } from '@preact/signals';
import { zipSync } from 'fflate';
import { isCancelled } from '../work/jobs.js';
import { finish, recipe } from '../work/plan.js';
import { nameOf } from './project.js';
import { contentsOf, RECIPE } from './recipe.js';
import { dismiss, problemOf, project, tell } from './state.js';

/** The recipe at the last download. */
const saved = signal('');

export const hasWork = computed(() => {
  const { clips, props, hidden, files } = project.value;
  return [clips, props, hidden, ...files.map(({ roles }) => Object.keys(roles))].some(
    ({ length }) => length > 0,
  );
});
export const isUnsaved = computed(() => hasWork.value && recipe.value?.text !== saved.value);

function save(name: string, contents: BlobPart, text: string, cautions: string[]): void {
  const href = URL.createObjectURL(new Blob([contents]));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  saved.value = text;
  if (cautions.length > 0) tell({ kind: 'note', about: 'download', text: cautions.join(' ') });
}

export async function download(what: 'glb' | 'recipe' | 'project'): Promise<void> {
  if (!recipe.value) return;
  const { text, inputs, leftOut } = recipe.value;
  const cautions =
    leftOut.length > 0 ? [`Left out, since they could not be made: ${leftOut.join(', ')}.`] : [];
  dismiss('download');
  if (what === 'recipe') {
    const moved = inputs.filter(({ path }) => path !== nameOf(path)).map(({ path }) => path);
    if (moved.length > 0)
      cautions.push(`Since files share a name, the recipe looks for ${moved.join(', ')}.`);
    return save(RECIPE, text, text, cautions);
  }
  try {
    const { files, report, passed } = await finish(recipe.value);
    const [{ model, config, name }] = report.characters;
    if (!passed) cautions.push('The file is written, but a check failed: see the clips that are marked.');
    const outputs = report.outputs.map(({ file }) => file).filter((file) => !file.endsWith('/report.html'));
    if (what === 'glb') {
      const linked = outputs.filter((file) => file !== model && file !== config).map(nameOf);
      if (linked.length > 0) cautions.push(`It needs ${linked.join(', ')} beside it, as the character did.`);
      return save(`${name}.animated.glb`, files[model], text, cautions);
    }
    const read = async ([path, blob]: [string, Blob]) => [path, new Uint8Array(await blob.arrayBuffer())];
    const sources = await Promise.all(
      Object.entries({ ...contentsOf(inputs), [RECIPE]: new Blob([text]) }).map(read),
    );
    save(`${name}.zip`, zipSync({ ...Object.fromEntries(sources), ...files }, { level: 0 }), text, cautions);
  } catch (error) {
    if (!isCancelled(error)) tell({ kind: 'error', about: 'download', ...problemOf(error) });
  }
}
