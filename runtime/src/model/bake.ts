import {
  type AnimationClip,
  type Interpolant,
  InterpolateDiscrete,
  type KeyframeTrack,
  Matrix3,
  Vector3,
} from 'three';
import { clamp } from '../maths.js';
import { type Chain, updateLinks } from './chain.js';
import { FOOT, key, type Layout, restValue, tracksOf } from './layout.js';
import type { Model } from './model.js';
import { type Motion, type Pose, PoseWriter } from './pose.js';
import { extractRoot, holdSeat } from './root.js';

/** Poses are at most this far apart (seconds), so that a straight line between two is as good as an arc. */
const LONGEST_GAP = 1 / 59;
/** Keys closer than this (seconds) are one. A step key takes twice as long to change. */
const INSTANT = 1e-5;
/** A node that ends farther than this from its start, in heights, carries travel. */
const TRAVEL = 0.01;

export interface BakeOptions {
  /** `strip` takes steady travel over the floor out of the keys, and `extract` all travel and turn, as `root`. */
  readonly travel: 'keep' | 'strip' | 'extract';
  /** When steady travel happens, in seconds. Default: all through the clip. */
  readonly during?: readonly [number, number];
  readonly reversed?: boolean;
  /** `[seconds, value]` keys of the curve that compresses spring legs. */
  readonly compression?: readonly (readonly number[])[];
}

/** Turns clips into motions of one layout. */
export class Baker {
  /** All that it has baked, by id. The idle comes first. */
  readonly motions: Motion[] = [];
  private readonly model: Model;
  private readonly layout: Layout;
  private readonly chain: Chain;

  constructor(model: Model, layout: Layout, chain: Chain) {
    this.model = model;
    this.layout = layout;
    this.chain = chain;
  }

  bake(clip: AnimationClip, options: BakeOptions): Motion {
    const { model, layout } = this;
    const tracks = tracksOf(model, clip);
    const duration = Math.max(clip.duration, LONGEST_GAP);
    let times = poseTimes([...tracks.values()], duration);
    const poses = times.map(() => new Float64Array(layout.size));
    for (const { node, property, at } of layout.channels) {
      const track = tracks.get(key(node, property)) as { createInterpolant(): Interpolant } | undefined;
      const [keys, rest] = [track?.createInterpolant(), restValue(model, node, property)];
      times.forEach((time, index) => poses[index].set(keys?.evaluate(time) ?? rest, at));
    }
    const { footfalls, ride } = model.facts(clip);
    if (ride) holdSeat(model, layout, poses, ride);
    const extracts = options.travel === 'extract' && model.joints.hips !== undefined;
    const idle = () => Float64Array.from(this.motions[0].poses.subarray(0, layout.size));
    const root = extracts ? extractRoot(model, layout, times, poses, idle()) : undefined;
    if (!extracts && options.travel !== 'keep')
      this.stripTravel(times, poses, options.during ?? [0, duration]);
    poses.forEach((pose, index) => {
      this.derive(pose);
      pose[layout.compression] = curveAt(options.compression ?? [], times[index]);
      if (index > 0) this.keepHemisphere(pose, poses[index - 1]);
    });
    if (options.reversed) {
      times = times.map((time) => duration - time).reverse();
      poses.reverse();
    }
    const packed = new Float32Array(poses.length * layout.size);
    poses.forEach((pose, index) => packed.set(pose, index * layout.size));
    const id = this.motions.length;
    return (this.motions[id] = {
      name: clip.name,
      duration,
      times: Float64Array.from(times),
      poses: packed,
      size: layout.size,
      root,
      footfalls,
      isReversed: options.reversed === true,
      id,
    });
  }

  /** Travel may be keyed on the hips, on anything above them, or on feet that hang from neither. */
  private stripTravel(times: number[], poses: Pose[], [from, to]: readonly [number, number]): void {
    const { model, layout } = this;
    const { hips } = model.joints;
    const nodes = model.copy();
    const writer = new PoseWriter(layout, nodes);
    const toFrame = (node: number, pose: Pose) => {
      writer.write(pose);
      const parent = nodes[node].parent ?? nodes[node];
      parent.updateWorldMatrix(true, false);
      return new Matrix3().setFromMatrix4(parent.matrixWorld);
    };
    for (const { node, property, at } of layout.channels) {
      if (property !== 'position' || (hips && node !== hips && model.isUnder(node, hips))) continue;
      const travel = new Vector3().fromArray(poses[poses.length - 1], at);
      if (travel.sub(new Vector3().fromArray(poses[0], at)).lengthSq() === 0) continue;
      if (travel.applyMatrix3(toFrame(node, poses[0])).setY(0).length() < TRAVEL * model.height) continue;
      poses.forEach((pose, index) => {
        const back = travel.clone().multiplyScalar(-clamp((times[index] - from) / (to - from), 0, 1));
        back.applyMatrix3(toFrame(node, pose).invert()).add(new Vector3().fromArray(pose, at));
        back.toArray(pose, at);
      });
    }
  }

  /** Fills in the figures that a pose holds in the frame's space. */
  private derive(pose: Pose): void {
    const { chain, layout } = this;
    updateLinks(chain.links, pose);
    if (layout.spine.length > 0) chain.link(layout.spine[0]).turn.toArray(pose, layout.torso);
    layout.legs.forEach(({ foot, toes }, leg) => {
      const { start } = layout.feet[leg];
      chain.link(foot).turn.toArray(pose, start + FOOT.turn);
      chain.link(foot).place.toArray(pose, start + FOOT.place);
      const { turnAt } = chain.link(toes ?? foot);
      pose.copyWithin(start + FOOT.toes, turnAt, turnAt + 4);
    });
  }

  private keepHemisphere(pose: Pose, before: Pose): void {
    const { lower, upper, feet } = this.layout;
    for (const part of [lower, upper, ...feet]) {
      for (let i = part.start; i < part.numbers; i += 4) {
        let dot = 0;
        for (let k = i; k < i + 4; k++) dot += pose[k] * before[k];
        if (dot < 0) for (let k = i; k < i + 4; k++) pose[k] = -pose[k];
      }
    }
  }
}

/** The time of every key of every track, so that a strike keeps its exact pose, and more in the gaps. */
function poseTimes(tracks: KeyframeTrack[], duration: number): number[] {
  const keys = new Set([duration]);
  for (const track of tracks) {
    const steps = track.getInterpolation() === InterpolateDiscrete;
    for (const time of track.times) keys.add(time).add(steps ? time - 2 * INSTANT : time);
  }
  const times = [0];
  for (const time of [...keys].sort((a, b) => a - b)) {
    const last = times[times.length - 1];
    if (time < last + INSTANT || time > duration) continue;
    const count = Math.ceil((time - last) / LONGEST_GAP);
    for (let k = 1; k < count; k++) times.push(last + ((time - last) * k) / count);
    times.push(time);
  }
  return times;
}

function curveAt(keys: readonly (readonly number[])[], time: number): number {
  const next = keys.findIndex(([at]) => at > time);
  if (next <= 0) return keys.at(next)?.[1] ?? 0;
  const [[t0, v0], [t1, v1]] = [keys[next - 1], keys[next]];
  return v0 + ((v1 - v0) * (time - t0)) / (t1 - t0);
}
