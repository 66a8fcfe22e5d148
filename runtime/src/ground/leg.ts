// The twin of src/motion/spring/leg.rs. Lengths are metres of a 1.8 m body.
import { Quaternion, Vector3 } from 'three';
import { clamp, ease } from '../maths.js';
import { arc, flatDistanceSq } from './vectors.js';

/** The cosine of the tightest bend of a knee, 140°. */
const TIGHTEST = -0.766;
/** A knee gives up only this share of the reach that it has left, so that it never snaps straight. */
const STRAIGHTENING = 0.7;
/** A knee nearer than this to the line from hip to ankle does not show which way it bends. */
const STRAIGHT = 0.02;
/** The sines between which a leg goes from lying level to hanging. */
const STEEP = [0.5, 0.9];

// From the hip, after a squeeze.
const knee = new Vector3();
const ankle = new Vector3();
const offset = new Vector3();
const toward = new Vector3();
const middle = new Vector3();
const spare = new Vector3();
const bend = new Quaternion();

/** A leg as it is posed. `solve` brings its ankle to a goal: the spring gives first, then the knee. */
export class Leg {
  readonly hip = new Vector3();
  readonly knee = new Vector3();
  readonly ankle = new Vector3();
  /** The foot's own left, of unit length. */
  readonly left = new Vector3();
  hasKnee = false;
  /** The spring, from its top to its bottom. Zero without one. */
  readonly axis = new Vector3();
  /** How much shorter than at rest the spring is, and may be. */
  squeezed = 0;
  travel = 0;
  aboveKnee = false;

  /** What `measure` finds: distances from hip to ankle. `capped` is with the knee as it is. */
  shortest = 0;
  capped = 0;
  longest = 0;
  private least = 0;
  private most = 0;

  /** What `solve` finds: shorten the spring, then turn thigh and shin, and the ankle is at `reached`. */
  squeeze = 0;
  readonly thigh = new Quaternion();
  readonly shin = new Quaternion();
  readonly reached = new Vector3();

  shift(by: Vector3): void {
    this.hip.add(by);
    this.knee.add(by);
    this.ankle.add(by);
  }

  measure(): void {
    // Past this point a spring in a folded leg would push the ankle away again.
    const useful = Math.max(0, spare.subVectors(this.ankle, this.hip).dot(this.axis));
    this.most = Math.min(useful, this.travel - this.squeezed);
    this.least = Math.min(this.most, -this.squeezed);
    this.press(this.most);
    const a = knee.length();
    const b = knee.distanceTo(ankle);
    this.shortest = Math.min(
      ankle.length(),
      this.hasKnee ? Math.sqrt(a * a + b * b + 2 * a * b * TIGHTEST) : Infinity,
    );
    this.capped = this.travel > 0 ? ankle.length() : this.shortest;
    this.press(this.least);
    const unbent = this.hasKnee ? knee.length() + knee.distanceTo(ankle) - ankle.length() : 0;
    this.longest = Math.max(ankle.length() + STRAIGHTENING * unbent, this.capped);
  }

  /** How far the hip can rise and still reach `goal`. A foot far out to the side is not reached by sitting down. */
  headroom(goal: Vector3): number {
    const height = Math.sqrt(Math.max(0, this.longest ** 2 - flatDistanceSq(goal, this.hip)));
    return goal.y + Math.max(height, 0.5 * (this.hip.y - this.ankle.y)) - this.hip.y;
  }

  /** How far the hip must rise for a leg of `length` to end no lower than `goal`. */
  riseFor(goal: Vector3, length: number): number {
    const height = length * length - flatDistanceSq(goal, this.hip);
    return height <= 0 || this.ankle.y > this.hip.y ? -Infinity : goal.y + Math.sqrt(height) - this.hip.y;
  }

  /** Follows `measure`. A hanging leg misses a goal out of its span in height alone, so that the foot stays over its ground. */
  solve(goal: Vector3): void {
    const wanted = offset.subVectors(goal, this.hip).length();
    const length = clamp(wanted, this.shortest, this.longest);
    const height = length * length - flatDistanceSq(goal, this.hip);
    if (length !== wanted) {
      const steep = ease(
        clamp((-offset.y / Math.max(wanted, 1e-6) - STEEP[0]) / (STEEP[1] - STEEP[0]), 0, 1),
      );
      offset.y += (-Math.sqrt(Math.max(0, height)) - offset.y) * steep;
    }

    const along = spare.subVectors(this.ankle, this.hip).dot(this.axis);
    const rest = Math.sqrt(Math.max(0, length * length - spare.lengthSq() + along * along));
    this.squeeze = clamp(along < 0 ? along + rest : along - rest, this.least, this.most);
    this.press(this.squeeze);
    this.shin.copy(arc(ankle, offset, this.thigh));
    this.reached.copy(offset).setLength(length).add(this.hip);
    if (!this.hasKnee || Math.abs(ankle.length() - length) <= 1e-5) return;

    toward.copy(ankle).normalize();
    middle.copy(knee).addScaledVector(toward, -knee.dot(toward));
    middle.addScaledVector(
      spare.crossVectors(toward, this.left),
      2 * Math.max(0, STRAIGHT - middle.length()),
    );
    const down = (length * length + knee.lengthSq() - knee.distanceToSquared(ankle)) / (2 * length);
    middle.setLength(Math.sqrt(Math.max(0, knee.lengthSq() - down * down))).addScaledVector(toward, down);
    this.thigh.multiply(arc(knee, middle, bend));
    this.shin.multiply(arc(ankle.sub(knee), toward.multiplyScalar(length).sub(middle), bend));
  }

  private press(squeeze: number): void {
    knee.subVectors(this.knee, this.hip).addScaledVector(this.axis, this.aboveKnee ? -squeeze : 0);
    ankle.subVectors(this.ankle, this.hip).addScaledVector(this.axis, -squeeze);
  }
}
