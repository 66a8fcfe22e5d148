import type { ClipFacts } from '../facts.js';
import { type Chain, updateLinks } from '../model/chain.js';
import type { Layout } from '../model/layout.js';
import type { Motion } from '../model/pose.js';

/** A jump clip, cut where the feet leave the ground and where they meet it again. Times are in seconds. */
export interface Jump {
  readonly motion: Motion;
  readonly takeOff: number;
  readonly touchDown: number;
  /** A clip with no footfalls is all flight, and may loop. */
  readonly loops: boolean;
}

type Flight = Omit<Jump, 'motion'>;

/** The longest time with no foot down. */
export function flightOf(facts: ClipFacts, duration: number): Flight {
  const stays = (facts.footfalls ?? [])
    .flatMap(({ start_s: a, end_s: b }) =>
      a <= b
        ? [[a, b]]
        : [
            [0, b],
            [a, duration],
          ],
    )
    .sort((a, b) => a[0] - b[0]);
  let [takeOff, touchDown, downUntil] = [0, 0, 0];
  for (const [land, lift] of [...stays, [duration, duration]]) {
    if (land - downUntil > touchDown - takeOff) [takeOff, touchDown] = [downUntil, land];
    downUntil = Math.max(downUntil, lift);
  }
  if (touchDown === takeOff) touchDown = duration;
  return { takeOff, touchDown, loops: stays.length === 0 && facts.loop === true };
}

/** The game moves a unit through the air, so the clip's own rise is measured here, to be taken out. */
export function measureRise(jump: Jump, layout: Layout, chain: Chain, hips: number): void {
  const { takeOff, touchDown } = jump;
  const { times, poses, size } = jump.motion;
  const flight = [...times.keys()].filter((i) => times[i] >= takeOff && times[i] <= touchDown);
  const heights = flight.map((index) => {
    updateLinks(chain.links, Float64Array.from(poses.subarray(index * size, (index + 1) * size)));
    return chain.link(hips).place.y;
  });
  flight.forEach((index, k) => {
    const share = (times[index] - takeOff) / (touchDown - takeOff);
    const level = heights[0] + share * (heights[heights.length - 1] - heights[0]);
    poses[index * size + layout.rise] = Math.max(0, heights[k] - level);
  });
}
