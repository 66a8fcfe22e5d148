import { Quaternion, Vector3 } from 'three';
import { clamp, wrap } from '../maths.js';
import { type Chain, type Link, updateLinks } from '../model/chain.js';
import type { LegJoints } from '../model/layout.js';
import { type Motion, type Pose, writeTurn } from '../model/pose.js';
import type { FootPose } from './foot-pose.js';

/** A leg stretches no farther than this share of its length, unless the clip has it straighter. */
const STRAIGHTEST = 0.998;

const thigh = new Vector3();
const shin = new Vector3();
const axis = new Vector3();
const aim = new Vector3();
const spare = new Vector3();
const bend = new Quaternion();
const swing = new Quaternion();

/** Two-bone IK on a pose, in the frame's space. It keeps nothing between poses, so units share it. */
export class Leg {
  readonly hip: Link;
  readonly knee: Link;
  readonly foot: Link;
  readonly toes: Link | undefined;
  /** In metres. */
  readonly length: number;
  /** What `measure` found: how far the hip has to come down for the foot to reach. */
  shortfall = 0;
  private reach = 0;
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
        this.length = Math.max(this.length, thigh.length() + shin.length());
        axis.crossVectors(thigh, shin).addScaledVector(spare.set(1, 0, 0), 1e-4 * thigh.lengthSq());
        this.hinge.add(axis.applyQuaternion(bend.copy(this.hip.turn).conjugate()));
      }
    }
    this.hinge.normalize();
  }

  /** Sets `shortfall`. The chain has to be up to date. */
  measure(target: FootPose): void {
    this.readBones();
    const posed = spare.addVectors(thigh, shin).length();
    this.reach = Math.max(posed, STRAIGHTEST * (thigh.length() + shin.length()));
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
  }

  /** Sets `bend` to the turn about the knee's axis that makes the leg as long as `aim`. */
  private bendKnee(): void {
    // Mostly the plane that the leg is in. The hinge takes over as the leg straightens.
    spare.copy(this.hinge).applyQuaternion(this.hip.turn);
    const bias = 0.3 * thigh.length() * shin.length();
    axis.crossVectors(thigh, shin);
    axis.x += bias * spare.x;
    axis.y += bias * spare.y;
    axis.z += bias * spare.z;
    axis.normalize();

    const along = thigh.dot(axis) * shin.dot(axis);
    const cos = thigh.dot(shin) - along;
    const sin = spare.crossVectors(thigh, shin).dot(axis);
    const squared = Math.min(aim.lengthSq(), this.reach * this.reach);
    const wanted = (squared - thigh.lengthSq() - shin.lengthSq()) / 2 - along;
    const angle = Math.acos(clamp(wanted / (Math.sqrt(cos * cos + sin * sin) || 1), -0.95, 1));
    const half = wrap(angle - Math.atan2(sin, cos)) / 2;
    const sine = Math.sin(half);
    bend.set(axis.x * sine, axis.y * sine, axis.z * sine, Math.cos(half));
  }

  /** Sets `swing` to the shortest turn from `spare` to `aim`. */
  private swingLeg(): void {
    axis.crossVectors(spare, aim);
    swing.set(axis.x, axis.y, axis.z, Math.sqrt(spare.lengthSq() * aim.lengthSq()) + spare.dot(aim));
    swing.normalize();
  }
}
