import { Vector3 } from 'three';
import { clamp, DEGREE } from '../maths.js';
import { legsOf, roleOf } from '../model/legs.js';
import type { Model } from '../model/model.js';
import type { Ground } from './ground.js';

const STEEPEST = 40 * DEGREE;
/** The time constant (seconds) with which the body follows. */
const SETTLE = 0.1;

/** How far a creature's nose is tipped down, so that its hind and front legs stand alike on a slope. */
export class Slope {
  /** Radians about its left. */
  pitch = 0;
  /** Set these before `follow`: where the unit is, the way that its legs face, and its size. */
  readonly place = new Vector3();
  readonly ahead = new Vector3();
  /** Seconds since the last call. 0 takes up the slope at once. */
  dt = 0;
  private readonly hind: number;
  private readonly front: number;

  /** `undefined` for a body on one pair of legs, which stays upright. */
  static of({ joints, nodes }: Model): Slope | undefined {
    const legs = legsOf(joints);
    const along = (leg: number) =>
      nodes[joints[roleOf(leg, 'Foot')] ?? joints[roleOf(leg, 'UpperLeg')] ?? 0].getWorldPosition(
        new Vector3(),
      ).z;
    return legs.length > 2 ? new Slope(along(0), along(legs.length - 2)) : undefined;
  }

  private constructor(hind: number, front: number) {
    this.hind = hind;
    this.front = front;
  }

  follow(ground: Ground): void {
    const { place, ahead, hind, front } = this;
    const fall =
      ground(place.x + hind * ahead.x, place.z + hind * ahead.z) -
      ground(place.x + front * ahead.x, place.z + front * ahead.z);
    const wanted = Math.atan(fall / ((front - hind) * Math.sqrt(ahead.x * ahead.x + ahead.z * ahead.z))) || 0;
    this.pitch +=
      (clamp(wanted, -STEEPEST, STEEPEST) - this.pitch) * (this.dt > 0 ? 1 - Math.exp(-this.dt / SETTLE) : 1);
  }
}
