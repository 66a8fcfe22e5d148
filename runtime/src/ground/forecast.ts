import { type Matrix4, Vector3 } from 'three';
import type { Step } from './foothold.js';

/** Seconds. A shorter swing is a scuff, and says nothing of the next landing. */
const BRIEFEST = 0.09;
/** The guess fades out over this many seconds before a landing. */
const IMMINENT = 0.12;
/** Seconds: half of a walk's stay on the ground. */
const HALF_STAY = 0.2;

const inFrame = new Vector3();

/** Guesses where a foot will land, from how it last did. Everything is in the world's units. */
export class Forecast implements Step {
  contact = 1;
  landingIn = 0;
  readonly ahead = new Vector3();
  private swung = 0;
  /** How far ahead of its home the foot last landed, in seconds of the body's travel. */
  private lead = HALF_STAY;
  private readonly home: Vector3;

  /** `home` is where the ankle is at rest, in the frame's space. */
  constructor(home: Vector3) {
    this.home = home;
  }

  update(
    dt: number,
    contact: number,
    landingIn: number,
    ankle: Vector3,
    frame: Matrix4,
    velocity: Vector3,
  ): void {
    const home = inFrame.copy(this.home).applyMatrix4(frame);
    this.ahead.subVectors(home, ankle).setY(0);
    if (contact >= 0.5 || dt <= 0) {
      if (dt > 0 && this.swung > BRIEFEST && this.swung < 1) {
        const speedSq = velocity.x ** 2 + velocity.z ** 2;
        if (speedSq > 0)
          this.lead = Math.max(0, Math.min(2 * HALF_STAY, -this.ahead.dot(velocity) / speedSq));
      }
      this.swung = 0;
    } else this.swung += dt;
    this.contact = contact;
    this.landingIn = contact >= 0.5 ? 0 : Math.max(landingIn, 1e-4);
    // Whatever the guess is off by, the foot is where it lands by the time that it does.
    const trust = Math.min(1, this.landingIn / IMMINENT);
    this.ahead
      .addScaledVector(velocity, this.landingIn + this.lead)
      .setY(0)
      .multiplyScalar(trust);
  }
}
