// Files that come from the page's own address: the demo's, and the one that the command line named.

import { partsOf } from '../../src/tools/parts.js';
import { type Arrival, openBundles, openFiles } from './intake.js';
import { problemOf, tell } from './state.js';

const DEMO = ['squire.rest.glb', 'combat.glb', 'moves.glb', 'sword.glb', 'shield.glb'];

async function fetched(path: string, folder = ''): Promise<Arrival> {
  const response = await fetch(folder + encodeURIComponent(path));
  if (!response.ok) throw new Error(`${path} cannot be fetched: the server answered ${response.status}`);
  return { path, blob: await response.blob() };
}

export const openDemo = () => openFiles(Promise.all(DEMO.map((path) => fetched(path))));

/** Each time that the file changes, it takes the place of its earlier self. */
export function followServedFile(): void {
  let id: number | undefined;
  let turn = Promise.resolve();
  const reload = async (name: string) => {
    const model = await fetched(name, 'model/');
    const parts = await Promise.allSettled(
      (await partsOf(model.blob)).map((part) => fetched(part, 'model/')),
    );
    const beside = parts.flatMap((part) => (part.status === 'fulfilled' ? part.value : []));
    id = (await openBundles([{ model, beside, id }]))[0]?.id ?? id;
  };
  new EventSource('changes').onmessage = ({ data }: MessageEvent<string>) => {
    const name = JSON.parse(data) as string;
    turn = turn
      .then(() => reload(name))
      .catch((error) => tell({ kind: 'error', about: name, ...problemOf(error) }));
  };
}
