import { type Object3D, Quaternion } from 'three';
import type { ClipFacts } from '../facts.js';
import { UP } from '../maths.js';
import { legOf } from '../model/legs.js';
import { type Motion, Playhead } from '../model/pose.js';
import type { Travel } from './travel.js';

/** How far a one-shot moves its unit: metres along x and z, and radians about +Y. */
export interface RootMotion {
  readonly x: number;
  readonly z: number;
  readonly turn: number;
}

export interface PlayOptions {
  /** Default: the whole body, but for the legs while the game moves the unit. */
  readonly body?: 'whole' | 'upper';
  /**
   * `true` moves and turns `unit.object` as the clip does. A function is handed each frame's part instead, in
   * the space of the object's parent, and moves the object as it sees fit. Either plays on the whole body.
   * Default: the clip plays on the spot.
   */
  readonly rootMotion?: boolean | ((step: RootMotion) => void);
}

/** A moment of a clip that the game hears of. */
export interface Cue {
  readonly name: string;
  readonly time: number;
  /** Of a footfall. */
  readonly leg?: number;
}

/** A clip that plays once. */
export interface CuedClip {
  readonly motion: Motion;
  /** In order of time. The last is `end`. */
  readonly cues: readonly Cue[];
}

export function cued(motion: Motion, { events = [], footfalls = [] }: ClipFacts): CuedClip {
  const landings = footfalls.filter(({ start_s }) => start_s > 0);
  const cues: Cue[] = [
    ...events.map(({ name, time_s }) => ({ name, time: Math.min(time_s, motion.duration) })),
    ...landings.map(({ foot, pair, start_s }) => ({
      name: 'footfall',
      time: start_s,
      leg: legOf(foot, pair),
    })),
  ].filter(({ name, time }) => name !== 'end' && time <= motion.duration);
  return { motion, cues: [...cues.sort((a, b) => a.time - b.time), { name: 'end', time: motion.duration }] };
}

const step = { x: 0, z: 0, turn: 0 };
const rotation = new Quaternion();

/** The one-shot that a unit plays, if any: its clock, its next cue and its root motion. */
export class OneShot {
  clip: CuedClip | undefined;
  /** The action's name, or `death`. */
  name = '';
  /** Seconds into the clip. It runs past the end. */
  time = 0;
  body: PlayOptions['body'];
  /** The first cue that the game has not heard. */
  next = 0;
  /** Counts the plays, to tell one from the next. */
  starts = 0;
  private rootMotion: PlayOptions['rootMotion'];
  private root: Playhead | undefined;
  private last = NaN;

  /** The clip counts from `clock.now`, or from the first update if that is `NaN`. */
  start(name: string, clip: CuedClip, options: PlayOptions, clock: { readonly now: number }): void {
    this.clip = clip;
    this.name = name;
    this.time = this.next = 0;
    this.starts++;
    this.body = options.rootMotion ? 'whole' : options.body;
    this.rootMotion = options.rootMotion;
    this.last = clock.now;
    if (options.rootMotion) (this.root ??= new Playhead(clip.motion)).restart(clip.motion);
  }

  /** Goes before `travel.measure`, so that the feet are locked where the root motion leaves the object, if it is free to move. */
  advance(travel: Travel, object: Object3D | undefined): void {
    const { root, rootMotion } = this;
    if (travel.now > this.last) this.time += travel.now - this.last;
    this.last = travel.now;
    if (!rootMotion || !object || !root?.motion.root) return;
    const { rootX, rootZ, rootYaw } = root;
    root.time = this.time;
    root.seekRoot();
    const { quaternion: q, position, scale } = object;
    const angle = Math.atan2(2 * (q.x * q.z + q.w * q.y), 1 - 2 * (q.x * q.x + q.y * q.y)) - rootYaw;
    const x = (root.rootX - rootX) * scale.y;
    const z = (root.rootZ - rootZ) * scale.y;
    step.x = x * Math.cos(angle) + z * Math.sin(angle);
    step.z = z * Math.cos(angle) - x * Math.sin(angle);
    step.turn = root.rootYaw - rootYaw;
    if (!Number.isFinite(step.x + step.z)) return;
    travel.carried = true;
    travel.carriedTurn = step.turn;
    if (rootMotion !== true) return rootMotion({ ...step });
    position.x += step.x;
    position.z += step.z;
    if (step.turn === 0) return;
    // Through the quaternion, a yaw past 90° would come back in `rotation` as turns about all three axes.
    if (object.rotation.x === 0 && object.rotation.z === 0) object.rotation.y += step.turn;
    else q.premultiply(rotation.setFromAxisAngle(UP, step.turn));
  }
}
