import type { ClipFacts } from '../facts.js';
import { DEGREE, modulo } from '../maths.js';
import { FOOT, type Part } from '../model/layout.js';
import { legOf } from '../model/legs.js';
import type { Motion } from '../model/pose.js';

/** When a foot lands and lifts. `lift` is the later one, even over the seam. */
interface Stay {
  land: number;
  lift: number;
}

/**
 * A gait clip on the scale that all gait clips share. Phase counts cycles: the left (hind) foot is in the
 * middle of its stay at every whole number.
 */
export interface Cycle {
  readonly motion: Motion;
  /** Metres per cycle. */
  readonly stride: number;
  /** Metres per second at the clip's own rate. */
  readonly speed: number;
  /** Radians from forward toward the left. */
  readonly heading: number;
  /** Cycles in the clip. */
  readonly count: number;
  /** The clip's time at phase 0. */
  readonly origin: number;
  /** Per foot, one stay a cycle, in phase. */
  readonly stays: readonly (readonly Stay[])[];
}

/**
 * `facts` has a stride and a heading. `scale` is metres per unit of the file. Each foot's stays are counted so that
 * they are nearest to those of `like`: in a blend of a walk and a gallop, it then changes its beat the short way.
 */
export function cycleOf(
  motion: Motion,
  facts: ClipFacts,
  scale: number,
  feet: readonly (Part | undefined)[],
  like?: Cycle,
): Cycle {
  const { duration } = motion;
  const count = Math.max(1, Math.round(facts.cycles || 1));
  const period = duration / count;
  const stride = ((facts.stride_m ?? 0) * scale * (facts.cycles || 1)) / count;
  const heading = (facts.heading_deg ?? 0) * DEGREE;

  const timed = feet.map((part, leg) => {
    const stored = (facts.footfalls ?? [])
      .filter(({ foot, pair }) => legOf(foot, pair) === leg)
      .map(({ start_s, end_s }) => ({ land: start_s, lift: end_s < start_s ? end_s + duration : end_s }));
    const usable = stored.length >= count && stored.every((s) => s.lift > s.land && s.lift < s.land + period);
    if (usable) return joinShortestLifts(stored, count, duration);
    return part ? estimateStays(motion, part, heading, count) : [];
  });
  const origin = timed[0].length > 0 ? middle(timed[0][0]) : 0;
  const stays = timed.map((list, leg) =>
    list
      .map((stay) => {
        const [theirs] = like?.stays[leg] ?? [];
        const earliest = theirs ? (middle(theirs) - 0.5) * period : 0;
        const shift = modulo(middle(stay) - origin - earliest, duration) + earliest - middle(stay);
        return { land: (stay.land + shift) / period, lift: (stay.lift + shift) / period };
      })
      .sort((a, b) => a.land - b.land),
  );
  return { motion, stride, speed: stride / period, heading, count, origin, stays };
}

/** The facts of the same clip played backward. */
export function reversed(facts: ClipFacts, duration: number): ClipFacts {
  const footfalls = facts.footfalls?.map(({ start_s, end_s, ...foot }) => ({
    ...foot,
    start_s: duration - end_s,
    end_s: duration - start_s,
  }));
  return { ...facts, footfalls, heading_deg: (facts.heading_deg ?? 0) + 180 };
}

const middle = (stay: Stay) => (stay.land + stay.lift) / 2;

/** A foot that touches down twice in a cycle has one stay with a hop in it. */
function joinShortestLifts(stays: Stay[], count: number, duration: number): Stay[] {
  stays.sort((a, b) => a.land - b.land);
  while (stays.length > count) {
    const next = (index: number) => (index + 1) % stays.length;
    const lifts = stays.map((stay, index) => modulo(stays[next(index)].land - stay.lift, duration));
    const index = lifts.indexOf(Math.min(...lifts));
    const joined = stays[next(index)];
    stays[index].lift += lifts[index] + joined.lift - joined.land;
    stays.splice(next(index), 1);
  }
  return stays;
}

/** Without footfalls: a foot is down from its foremost point to its hindmost. */
function estimateStays(motion: Motion, foot: Part, heading: number, count: number): Stay[] {
  const { times, poses, size, duration } = motion;
  const period = duration / count;
  const ahead = (index: number) => {
    const at = index * size + foot.start + FOOT.place;
    return poses[at] * Math.sin(heading) + poses[at + 2] * Math.cos(heading);
  };
  const order = [...times.keys()].filter((i) => times[i] <= period).sort((a, b) => ahead(b) - ahead(a));
  const land = times[order[0]];
  const length = modulo(times[order[order.length - 1]] - land, period) || period / 2;
  return Array.from({ length: count }, (_, k) => ({
    land: land + k * period,
    lift: land + k * period + length,
  }));
}
