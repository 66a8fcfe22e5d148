import type { Mesh, Quaternion, Vector3 } from 'three';
import type { ClipFacts } from '../facts.js';
import { raw } from '../maths.js';
import type { Layout, Part } from './layout.js';
import type { Nodes } from './model.js';

/** Numbers in the order of a `Layout`. */
export type Pose = Float64Array;

/** A clip as whole poses at rising times, close enough together to be joined by straight lines. */
export interface Motion {
  readonly name: string;
  readonly duration: number;
  /** At least two. */
  readonly times: Float64Array;
  readonly poses: Float32Array;
  /** Numbers per pose. */
  readonly size: number;
  /** The travel and turn that were taken out of the poses: x, z and yaw at each time. */
  readonly root: Float64Array | undefined;
  readonly footfalls: ClipFacts['footfalls'];
  /** Whether it is its clip played backward. */
  readonly isReversed: boolean;
  /** Counts the motions of an animation set. */
  readonly id: number;
}

/**
 * How far the last `seek` ended from its pose toward the next. It is no field of the playhead, because V8 boxes a
 * fraction that one statement stores in objects of several classes.
 */
export const sought = { fraction: 0 };

/**
 * A moment of a motion, and its share in a blend. Per-frame code passes numbers in fields like these,
 * because V8 allocates a box for a fraction that is passed as an argument.
 */
export class Playhead {
  time = 0;
  weight = 1;
  motion: Motion;
  /** The pose before this moment, as `seek` last found it. */
  index = 0;
  /** What `seekRoot` found. */
  rootX = 0;
  rootZ = 0;
  rootYaw = 0;

  constructor(motion: Motion) {
    this.motion = motion;
  }

  restart(motion: Motion): void {
    this.motion = motion;
    this.time = this.index = this.rootX = this.rootZ = this.rootYaw = 0;
  }

  seek(): void {
    const { times } = this.motion;
    const time = Math.max(0, Math.min(this.time, times[times.length - 1]));
    let index = this.index;
    while (time < times[index]) index--;
    while (time > times[index + 1]) index++;
    this.index = index;
    sought.fraction = (time - times[index]) / (times[index + 1] - times[index]);
  }

  seekRoot(): void {
    const { root } = this.motion;
    if (!root) return;
    this.seek();
    const at = 3 * this.index;
    this.rootX = root[at] + sought.fraction * (root[at + 3] - root[at]);
    this.rootZ = root[at + 1] + sought.fraction * (root[at + 4] - root[at + 1]);
    this.rootYaw = root[at + 2] + sought.fraction * (root[at + 5] - root[at + 2]);
  }

  /** Adds this moment, by its weight, to a part of `pose`, which `clear` starts and `normalise` finishes. */
  addTo(pose: Pose, part: Part): void {
    this.seek();
    const { index } = this;
    const { poses, size } = this.motion;
    const late = this.weight * sought.fraction;
    const early = this.weight - late;
    const a = index * size;
    const b = a + size;

    for (let i = part.start; i < part.numbers; i += 4) {
      const x = early * poses[a + i] + late * poses[b + i];
      const y = early * poses[a + i + 1] + late * poses[b + i + 1];
      const z = early * poses[a + i + 2] + late * poses[b + i + 2];
      const w = early * poses[a + i + 3] + late * poses[b + i + 3];
      const sign = x * pose[i] + y * pose[i + 1] + z * pose[i + 2] + w * pose[i + 3] < 0 ? -1 : 1;
      pose[i] += sign * x;
      pose[i + 1] += sign * y;
      pose[i + 2] += sign * z;
      pose[i + 3] += sign * w;
    }
    for (let i = part.numbers; i < part.end; i++) pose[i] += early * poses[a + i] + late * poses[b + i];
  }
}

// three's `fromArray` and `toArray` see every kind of array in a game, so V8 boxes the numbers that they move.
export function readTurn(pose: Pose, at: number, turn: Quaternion): Quaternion {
  raw.x = pose[at];
  raw.y = pose[at + 1];
  raw.z = pose[at + 2];
  raw.w = pose[at + 3];
  return turn.copy(raw);
}

export function writeTurn(pose: Pose, at: number, turn: Quaternion): void {
  pose[at] = turn.x;
  pose[at + 1] = turn.y;
  pose[at + 2] = turn.z;
  pose[at + 3] = turn.w;
}

export function readVector(pose: Pose, at: number, vector: Vector3): void {
  vector.x = pose[at];
  vector.y = pose[at + 1];
  vector.z = pose[at + 2];
}

export function clear(pose: Pose, part: Part): void {
  for (let i = part.start; i < part.end; i++) pose[i] = 0;
}

export function normalise(pose: Pose, part: Part): void {
  for (let i = part.start; i < part.numbers; i += 4) {
    const squared = pose[i] ** 2 + pose[i + 1] ** 2 + pose[i + 2] ** 2 + pose[i + 3] ** 2;
    const factor = squared > 0 ? 1 / Math.sqrt(squared) : 0;
    for (let k = i; k < i + 4; k++) pose[k] *= factor;
  }
}

/** Writes poses to one copy of the model. */
export class PoseWriter {
  private readonly turns: { target: Quaternion; at: number }[] = [];
  private readonly vectors: { target: Vector3; at: number }[] = [];
  private readonly morphs: { target: number[]; at: number }[] = [];

  constructor(layout: Layout, nodes: Nodes) {
    for (const { node: index, property, at } of layout.channels) {
      const node = nodes[index] as Mesh;
      if (property === 'quaternion') this.turns.push({ target: node.quaternion, at });
      else if (property === 'morphTargetInfluences') this.morphs.push({ target: node[property] ?? [], at });
      else this.vectors.push({ target: node[property], at });
    }
  }

  write(pose: Pose): void {
    for (let i = 0; i < this.turns.length; i++) {
      const { target, at } = this.turns[i];
      // Setting a quaternion recomputes the node's Euler angles, which costs more than all of the blending.
      const change =
        Math.abs(target.x - pose[at]) +
        Math.abs(target.y - pose[at + 1]) +
        Math.abs(target.z - pose[at + 2]) +
        Math.abs(target.w - pose[at + 3]);
      if (!(change < 1e-12)) readTurn(pose, at, target);
    }
    for (let i = 0; i < this.vectors.length; i++) {
      const { target, at } = this.vectors[i];
      readVector(pose, at, target);
    }
    for (let i = 0; i < this.morphs.length; i++) {
      const { target, at } = this.morphs[i];
      for (let k = 0; k < target.length; k++) target[k] = pose[at + k];
    }
  }
}
