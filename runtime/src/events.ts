import type { Unit } from './unit.js';

/** A moment of a clip that a unit has just played through. */
export interface ClipEvent {
  /** `impact`, `strike`, `footfall`, `end`, or any other that the clip stores. */
  readonly name: string;
  readonly unit: Unit;
  /** The one-shot or group action, or `death`. `undefined` for the footfalls of a gait or a turn. */
  readonly action: string | undefined;
  readonly clip: string;
  /** The game's time at which it happened: within the last frame. */
  readonly time: number;
  /** Of a `footfall`. */
  readonly foot: 'left' | 'right' | undefined;
  /** Of a `footfall`: the foot's pair of legs, counted from the hindmost, which is 0. */
  readonly pair?: number | undefined;
}

export type ClipListener = (event: ClipEvent) => void;

/** Listeners by the name of their event. */
export class Listeners {
  /** Asked of every unit in every frame, so it is kept at hand. */
  hearsFootfalls = false;
  /** A list is replaced and never edited, so a listener may add or remove others. */
  private readonly lists = new Map<string, readonly ClipListener[]>();

  add(name: string, listener: ClipListener): () => void {
    if (typeof listener !== 'function') throw new Error(`on(${JSON.stringify(name)}) needs a function.`);
    const edit = (change: (list: readonly ClipListener[]) => ClipListener[]) => {
      this.lists.set(name, change(this.lists.get(name) ?? []));
      this.hearsFootfalls = this.hears('footfall');
    };
    edit((list) => [...list, listener]);
    return () => edit((list) => list.filter((other) => other !== listener));
  }

  hears(name: string): boolean {
    return (this.lists.get(name)?.length ?? 0) > 0;
  }

  emit(event: ClipEvent): void {
    for (const listener of this.lists.get(event.name) ?? []) listener(event);
  }
}
