import { raw } from '../maths.js';
import type { Anchor } from '../model/anchor.js';
import { sought } from '../model/pose.js';
import type { AnimationSet } from '../motion/animation-set.js';
import type { Blend } from '../motion/blend.js';
import { playThrough } from './play-through.js';

/** Per motion of a mount, the seat in each of its poses: a place and a turn, in the frame's space. */
const tracks = new WeakMap<Anchor, Float32Array[]>();
const sum = new Float64Array(7);

/** Reads the seat of a mount that has no nodes of its own off its baked poses, as the GPU blends them. */
export function readBaked(seat: Anchor, set: AnimationSet, { shown, count }: Blend): void {
  const all = tracks.get(seat) ?? bake(seat, set);
  sum.fill(0);
  for (let i = 0; i < count; i++) {
    const group = shown[i];
    for (let k = 0; k < (group.parts?.length ?? 1); k++) {
      const layer = group.parts ? group.parts[k] : group;
      const weight = group.lowerWeight * (group.parts ? layer.gaitWeight : 1);
      if (weight === 0) continue;
      layer.seek();
      const track = all[layer.motion.id];
      for (let n = 0, at = 7 * layer.index; n < 7; n++, at++) {
        sum[n] += weight * (track[at] + sought.fraction * (track[at + 7] - track[at]));
      }
    }
  }
  seat.place.x = sum[0];
  seat.place.y = sum[1];
  seat.place.z = sum[2];
  raw.x = sum[3];
  raw.y = sum[4];
  raw.z = sum[5];
  raw.w = sum[6];
  seat.turn.copy(raw).normalize();
}

function bake(seat: Anchor, set: AnimationSet): Float32Array[] {
  const nodes = set.model.copy();
  const all = set.motions.map((motion) => {
    const track = new Float32Array(7 * motion.times.length);
    playThrough(set, motion, nodes, (index) => {
      seat.read(nodes);
      // A seat is never far from upright, so one hemisphere holds all its turns.
      track.set(
        [...seat.place, ...seat.turn.toArray().map((part) => part * Math.sign(seat.turn.w))],
        7 * index,
      );
    });
    return track;
  });
  tracks.set(seat, all);
  return all;
}
