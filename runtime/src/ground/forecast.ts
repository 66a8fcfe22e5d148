import { type Matrix4, Vector3 } from 'three';
import type { Step } from './foothold.js';

/** Seconds: a swing before any has been seen, the least that one is taken to have left, and half a stay. */
const USUAL_SWING = 0.35;
const IMMINENT = 0.03;
const HALF_STAY = 0.2;

const inFrame = new Vector3();

/** Guesses when and where a foot will land, from how it last did. Everything is in the world's units. */
export class Forecast implements Step {
  contact = 1;
  landingIn = 0;
  readonly ahead = new Vector3();
  private swung = 0;
  private lastSwing = USUAL_SWING;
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
    landingIn: number | undefined,
    ankle: Vector3,
    frame: Matrix4,
    velocity: Vector3,
  ): void {
    const home = inFrame.copy(this.home).applyMatrix4(frame);
    this.ahead.subVectors(home, ankle).setY(0);
    if (contact >= 0.5 || dt <= 0) {
      if (dt > 0 && this.swung > 3 * IMMINENT && this.swung < 1) {
        this.lastSwing = this.swung;
        const speedSq = velocity.x ** 2 + velocity.z ** 2;
        if (speedSq > 0)
          this.lead = Math.max(0, Math.min(2 * HALF_STAY, -this.ahead.dot(velocity) / speedSq));
      }
      this.swung = 0;
    } else this.swung += dt;
    this.contact = contact;
    this.landingIn =
      contact >= 0.5
        ? 0
        : Math.max(landingIn ?? this.lastSwing - this.swung, landingIn === undefined ? IMMINENT : 1e-4);
    // Whatever the guess is off by, the foot is where it lands by the time that it does.
    const trust = Math.min(1, this.landingIn / (4 * IMMINENT));
    this.ahead
      .addScaledVector(velocity, this.landingIn + this.lead)
      .setY(0)
      .multiplyScalar(trust);
  }
}
