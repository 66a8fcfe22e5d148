import { type Object3D, Quaternion } from 'three';
import { DEGREE, raw } from '../maths.js';
import { type Link, updateLinks } from '../model/chain.js';
import type { Nodes } from '../model/model.js';
import { type Pose, PoseWriter, readTurn } from '../model/pose.js';
import type { Blend } from './blend.js';
import { type Footing, FootLock } from './foot-lock.js';
import type { Gait } from './gait.js';
import type { Layer } from './layer.js';
import type { AnimationSet } from './animation-set.js';
import type { Travel } from './travel.js';

/** The most that the spine turns back toward the facing. */
export const MOST_TWIST = 70 * DEGREE;
/** The most that the hips come down so that a foot reaches, in leg lengths. */
const MOST_DROP = 0.12;
/** In leg lengths a second. */
const FASTEST_DROP = 2;
/** The time constant (seconds) with which they rise again. */
const RECOVERY = 0.08;
/** They start to come down this many seconds before a foot lands. */
const REACHING = 0.12;

const twist = new Quaternion();
const share = new Quaternion();

/** Poses one unit: blends its clips, turns its hips, and locks its feet. */
export class Animator implements Footing {
  blend: Blend;
  gait: Gait;
  travel: Travel;
  readonly pose: Pose;
  readonly feet: readonly FootLock[];
  source: Layer | undefined;
  locksFeet = true;
  private drop = 0;
  private readonly set: AnimationSet;
  private readonly frame: Object3D;
  private readonly writer: PoseWriter;
  private readonly spine: readonly { link: Link; below: Link[] }[];

  /** `frame` is the parent of `nodes[0]`. */
  constructor(set: AnimationSet, frame: Object3D, nodes: Nodes, blend: Blend, travel: Travel) {
    const { layout, chain, legs } = set;
    this.set = set;
    this.travel = travel;
    this.frame = frame;
    this.blend = blend;
    this.gait = blend.gait;
    this.pose = new Float64Array(layout.size);
    this.writer = new PoseWriter(layout, nodes);
    this.feet = legs.map((_, leg) => new FootLock(set, leg));
    const links = layout.spine.map((node) => chain.link(node));
    this.spine = links.map((link, i) => ({
      link,
      below: i > 0 ? (chain.between(links[i - 1], link) ?? []) : [],
    }));
  }

  /** Forgets where the feet stood, and poses that unit from now on. */
  adopt(blend: Blend, travel: Travel): void {
    this.blend = blend;
    this.gait = blend.gait;
    this.travel = travel;
    this.drop = 0;
    for (let leg = 0; leg < this.feet.length; leg++) this.feet[leg].reset();
  }

  /** Follows the unit's `advance`. */
  update(): void {
    const { blend, travel, pose } = this;
    const { chain, layout } = this.set;
    blend.mix(pose);
    pose[chain.links[0].positionAt + 1] -= pose[layout.rise];
    updateLinks(chain.links, pose);
    if (this.spine.length > 0) this.turnTorso();
    if (blend.saddle) this.adopt(blend, travel);
    else if (this.locksFeet && this.feet.length > 0) this.placeFeet();
    this.writer.write(pose);
    if (Math.abs(this.frame.rotation.y - travel.yaw) > 1e-9) this.frame.rotation.y = travel.yaw;
  }

  /**
   * The torso is blended in the frame's space, so a guard faces the same way over any hips. That turn, and the
   * one back toward the facing, are shared along the spine.
   */
  private turnTorso(): void {
    const { pose, spine } = this;
    readTurn(pose, this.set.layout.torso, twist).multiply(share.copy(spine[0].link.turn).conjugate());
    this.turnBack();
    if (!this.shareOut()) return;
    for (let i = 0; i < spine.length; i++) {
      const { link, below } = spine[i];
      updateLinks(below, pose);
      link.turn.premultiply(share);
      link.storeTurn(pose);
    }
  }

  private turnBack(): void {
    const half = -Math.max(-MOST_TWIST, Math.min(MOST_TWIST, this.travel.twist)) / 2;
    raw.x = raw.z = 0;
    raw.y = Math.sin(half);
    raw.w = Math.cos(half);
    twist.premultiply(share.copy(raw));
  }

  /** Sets `share` to one joint's part of `twist`, unless that is no turn at all. */
  private shareOut(): boolean {
    const sine = Math.sqrt(twist.x * twist.x + twist.y * twist.y + twist.z * twist.z);
    if (sine < 1e-6) return false;
    const half = Math.atan(sine / twist.w) / this.spine.length;
    const factor = Math.sin(half) / sine;
    raw.x = twist.x * factor;
    raw.y = twist.y * factor;
    raw.z = twist.z * factor;
    raw.w = Math.cos(half);
    share.copy(raw);
    return true;
  }

  private placeFeet(): void {
    const { blend, feet, pose } = this;
    const { chain, legs } = this.set;
    this.source = blend.grounded ? blend.legs : undefined;
    let drop = this.drop * Math.exp(-this.travel.dt / RECOVERY);
    for (let leg = 0; leg < feet.length; leg++) {
      feet[leg].update(this, feet[leg ^ 1]);
      legs[leg].measure(feet[leg].target);
      const needed = Math.min(Math.max(0, -legs[leg].leg.headroom), MOST_DROP * legs[leg].length);
      drop = Math.max(drop, needed * (feet[leg].owner ? 1 : 1 - feet[leg].landingIn / REACHING));
    }
    this.drop = drop = Math.min(drop, this.drop + FASTEST_DROP * legs[0].length * this.travel.dt);
    pose[chain.links[0].positionAt + 1] -= drop;
    for (let i = 0; i < chain.links.length; i++) chain.links[i].place.y -= drop;
    for (let leg = 0; leg < feet.length; leg++) legs[leg].solve(pose, feet[leg].target);
  }
}
