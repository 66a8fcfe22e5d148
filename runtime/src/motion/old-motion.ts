import { type AnimationAction, type AnimationClip, AnimationMixer, LoopOnce, type Object3D } from 'three';
import type { Intent } from './blend.js';
import type { Travel } from './travel.js';

/** Seconds. */
const FADE = 0.2;
/** In heights a second. */
const RUNS_FROM = 1.4;

/**
 * What plays while `useNewMotion` is off: one whole clip at a time, on a plain mixer, at its own rate, with
 * its keys as they are.
 */
export class OldMotion {
  playing: AnimationAction | undefined;
  private readonly mixer: AnimationMixer;
  private readonly actions = new Map<string, AnimationAction>();
  private readonly height: number;

  constructor(clips: ReadonlyMap<string, AnimationClip>, root: Object3D, height: number) {
    this.mixer = new AnimationMixer(root);
    this.height = height;
    for (const [slot, clip] of clips) this.actions.set(slot, this.mixer.clipAction(clip));
    const death = this.actions.get('death')?.setLoop(LoopOnce, 1);
    if (death) death.clampWhenFinished = true;
  }

  update(travel: Travel, intent: Intent): void {
    const next =
      this.when(intent.dead, 'death') ??
      this.when(intent.airborne, 'jump') ??
      this.when(intent.braced, 'guard') ??
      this.when(travel.moving && travel.speed > RUNS_FROM * this.height, 'run') ??
      this.when(travel.moving, 'walk') ??
      this.when(travel.moving, 'run') ??
      this.actions.get('idle');
    if (next && next !== this.playing) {
      next.reset().play();
      this.playing?.crossFadeTo(next, FADE, false);
      this.playing = next;
    }
    this.mixer.update(travel.dt);
  }

  private when(condition: boolean, slot: string): AnimationAction | undefined {
    return condition ? this.actions.get(slot) : undefined;
  }
}
