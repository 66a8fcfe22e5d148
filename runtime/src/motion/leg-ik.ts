import { Quaternion, Vector3 } from 'three';
import { raw } from '../maths.js';
import { type Chain, type Link, updateLinks } from '../model/chain.js';
import type { LegJoints } from '../model/layout.js';
import { type Motion, type Pose, writeTurn } from '../model/pose.js';
import type { FootPose } from './foot-pose.js';

/** A leg stretches no farther than this share of its length, unless the clip has it straighter. */
const STRAIGHTEST = 0.998;
/** The cosine of the tightest bend of a knee. */
const TIGHTEST = -0.95;

const thigh = new Vector3();
const shin = new Vector3();
const axis = new Vector3();
const aim = new Vector3();
const spare = new Vector3();
const bend = new Quaternion();
const swing = new Quaternion();

/**
 * Two-bone IK on a pose, in the frame's space. It keeps nothing between poses, so units share it.
 * Unlike the ground passes' leg, it runs for every unit and may make no garbage: dot products are spelt out,
 * for the reason given at `raw`.
 */
export class LegIk {
  readonly hip: Link;
  readonly knee: Link;
  readonly foot: Link;
  readonly toes: Link | undefined;
  /** In metres. */
  readonly length: number;
  /** What `measure` found: how far the hip has to come down for the foot to reach. */
  shortfall = 0;
  private reach = 0;
  private upper = 0;
  private lower = 0;
  /** From the hip to the ankle. */
  private span = 0;
  /** The knee's axis in the thigh's space, for a leg too straight to show it. */
  private readonly hinge = new Vector3();
  private readonly aboveKnee: Link[];
  /** `undefined` for a foot that does not hang from the shin. */
  private readonly aboveFoot: Link[] | undefined;

  constructor(chain: Chain, joints: LegJoints, motions: readonly Motion[]) {
    this.hip = chain.link(joints.thigh);
    this.knee = chain.link(joints.shin);
    this.foot = chain.link(joints.foot);
    this.toes = joints.toes === undefined ? undefined : chain.link(joints.toes);
    this.aboveKnee = chain.between(this.hip, this.knee.parent) ?? [];
    this.aboveFoot = chain.between(this.knee, this.foot.parent);
    this.length = 0;
    for (const { poses, size } of motions) {
      for (let at = 0; at < poses.length; at += 4 * size) {
        updateLinks(chain.links, Float64Array.from(poses.subarray(at, at + size)));
        this.readBones();
        this.length = Math.max(this.length, this.upper + this.lower);
        axis.crossVectors(thigh, shin).addScaledVector(spare.set(1, 0, 0), 1e-4 * thigh.lengthSq());
        this.hinge.add(axis.applyQuaternion(bend.copy(this.hip.turn).conjugate()));
      }
    }
    this.hinge.normalize();
  }

  /** Sets `shortfall`. The chain has to be up to date. */
  measure(target: FootPose): void {
    this.readBones();
    this.reach = Math.max(this.span, STRAIGHTEST * (this.upper + this.lower));
    aim.subVectors(target.place, this.hip.place);
    const below = Math.sqrt(Math.max(0, this.reach * this.reach - aim.x * aim.x - aim.z * aim.z));
    this.shortfall = Math.max(0, -aim.y - below);
  }

  /** Edits the pose so that the foot is at `target`, or as near as the leg reaches. Follows `measure`. */
  solve(pose: Pose, target: FootPose): void {
    const { hip, knee, foot } = this;
    this.readBones();
    aim.subVectors(target.place, hip.place);
    this.bendKnee();
    spare.copy(shin).applyQuaternion(bend).add(thigh);
    this.swingLeg();

    hip.turn.premultiply(swing);
    hip.storeTurn(pose);
    updateLinks(this.aboveKnee, pose);
    knee.turn.premultiply(bend).premultiply(swing);
    knee.storeTurn(pose);
    if (this.aboveFoot) {
      updateLinks(this.aboveFoot, pose);
    } else {
      foot.place.copy(spare).applyQuaternion(swing).add(hip.place);
      foot.storePlace(pose);
    }
    foot.turn.copy(target.turn);
    foot.storeTurn(pose);
    if (this.toes) writeTurn(pose, this.toes.turnAt, target.toes);
  }

  private readBones(): void {
    thigh.subVectors(this.knee.place, this.hip.place);
    shin.subVectors(this.foot.place, this.knee.place);
    spare.addVectors(thigh, shin);
    this.upper = Math.sqrt(thigh.x ** 2 + thigh.y ** 2 + thigh.z ** 2);
    this.lower = Math.sqrt(shin.x ** 2 + shin.y ** 2 + shin.z ** 2);
    this.span = Math.sqrt(spare.x ** 2 + spare.y ** 2 + spare.z ** 2);
  }

  /** Sets `bend` to the turn about the knee's axis that makes the leg as long as `aim`. */
  private bendKnee(): void {
    // Mostly the plane that the leg is in. The hinge takes over as the leg straightens.
    spare.copy(this.hinge).applyQuaternion(this.hip.turn);
    const { upper, lower, span } = this;
    const bias = 0.3 * upper * lower;
    axis.crossVectors(thigh, shin);
    let x = axis.x + bias * spare.x;
    let y = axis.y + bias * spare.y;
    let z = axis.z + bias * spare.z;
    const length = Math.sqrt(x * x + y * y + z * z) || 1;
    x /= length;
    y /= length;
    z /= length;

    // By the law of cosines, on the parts of the bones that lie across the axis.
    const along = (thigh.x * x + thigh.y * y + thigh.z * z) * (shin.x * x + shin.y * y + shin.z * z);
    const cos = (span * span - upper * upper - lower * lower) / 2 - along;
    const sin = axis.x * x + axis.y * y + axis.z * z;
    const squared = Math.min(aim.x ** 2 + aim.y ** 2 + aim.z ** 2, this.reach * this.reach);
    const wanted = (cos + (squared - span * span) / 2) / (Math.sqrt(cos * cos + sin * sin) || 1);
    const half = (Math.acos(Math.max(TIGHTEST, Math.min(1, wanted))) - Math.atan2(sin, cos)) / 2;
    raw.x = x * Math.sin(half);
    raw.y = y * Math.sin(half);
    raw.z = z * Math.sin(half);
    raw.w = Math.cos(half);
    bend.copy(raw);
  }

  /** Sets `swing` to the shortest turn from `spare` to `aim`. */
  private swingLeg(): void {
    axis.crossVectors(spare, aim);
    const dot = spare.x * aim.x + spare.y * aim.y + spare.z * aim.z;
    const crossed = axis.x ** 2 + axis.y ** 2 + axis.z ** 2;
    const w = Math.sqrt(dot * dot + crossed) + dot;
    const length = Math.sqrt(crossed + w * w);
    if (length === 0) return void swing.identity();
    raw.x = axis.x / length;
    raw.y = axis.y / length;
    raw.z = axis.z / length;
    raw.w = w / length;
    swing.copy(raw);
  }
}
