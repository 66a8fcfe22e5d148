import { Group } from 'three';
import type { Ground } from '../ground/ground.js';
import type { Nodes } from '../model/model.js';
import type { AnimationSet } from '../motion/animation-set.js';
import { Animator } from '../motion/animator.js';
import { Blend } from '../motion/blend.js';
import { Terrain } from '../motion/terrain.js';
import { Travel } from '../motion/travel.js';
import type { Member } from './member.js';
import type { Palette } from './palette.js';
import type { Poses } from './poses.js';

/** Seconds for a unit to change between its baked pose and its live one. */
const HANDOVER = 0.3;

/** A skeleton that is posed as an ordinary unit's is, and lent to a unit near the camera. */
export class LiveRig {
  unit: Member | undefined;
  isWanted = false;
  /** How far it has faded in, from 0 to 1. */
  ramp = 0;
  readonly row: number;
  readonly animator: Animator;
  readonly nodes: Nodes;
  private readonly base = new Group();
  private readonly frame = new Group();
  private readonly terrain: Terrain | undefined;

  constructor(set: AnimationSet, ground: Ground | undefined, row: number) {
    const { frame } = this;
    this.row = row;
    this.nodes = set.model.copy();
    this.base.add(frame.add(this.nodes[0]));
    if (ground || set.pressesSprings) this.terrain = new Terrain(set, frame, this.nodes, ground);
    this.animator = new Animator(set, frame, this.nodes, new Blend(set, 0), new Travel(set.model.height));
  }

  lend(unit: Member): void {
    this.unit = unit;
    this.ramp = this.frame.position.y = 0;
    unit.rig = this;
    this.animator.adopt(unit.blend, unit.travel);
    if (this.terrain) this.terrain.isFresh = true;
  }

  release(): void {
    if (this.unit) this.unit.rig = undefined;
    this.unit = undefined;
  }

  /** Follows the unit's `advance`. */
  pose(unit: Member, palette: Palette, poses: Poses): void {
    const { base, animator, terrain } = this;
    const change = unit.travel.dt / HANDOVER;
    this.ramp = this.isWanted ? Math.min(1, this.ramp + change) : Math.max(0, this.ramp - change);
    if (!this.isWanted && this.ramp === 0) return this.release();
    base.position.copy(unit.object.position).y += unit.lift;
    base.quaternion.copy(unit.object.quaternion);
    base.scale.x = base.scale.y = base.scale.z = unit.object.scale.y;
    terrain?.restore();
    animator.update();
    terrain?.apply(animator, base);
    base.updateMatrixWorld(true);
    palette.write(this.nodes, poses.liveData, this.row);
    poses.live.needsUpdate = true;
  }
}

/** Lends a few live rigs to the units that are largest on screen. */
export class NearUnits {
  readonly rigs: LiveRig[];
  /** The best `count` offers of this frame, the best first. */
  private readonly best: (Member | undefined)[];
  private count = 0;

  constructor(set: AnimationSet, ground: Ground | undefined, budget: number) {
    this.rigs = Array.from({ length: budget }, (_, row) => new LiveRig(set, ground, row));
    this.best = this.rigs.map(() => undefined);
  }

  /** The lower its `remoteness`, the better. */
  offer(unit: Member): void {
    const { best } = this;
    let at = this.count;
    for (; at > 0 && (best[at - 1] as Member).remoteness > unit.remoteness; at--) {
      if (at < best.length) best[at] = best[at - 1];
    }
    if (at < best.length) best[at] = unit;
    this.count = Math.min(best.length, this.count + 1);
  }

  /** Acts on the offers since the last call. A rig is free only once it has faded out. */
  assign(): void {
    const { rigs, best } = this;
    for (let i = 0; i < rigs.length; i++) rigs[i].isWanted = false;
    let free = 0;
    for (let i = 0; i < this.count; i++) {
      const unit = best[i] as Member;
      while (free < rigs.length && rigs[free].unit) free++;
      if (!unit.rig && !unit.isDisposed && free < rigs.length) rigs[free].lend(unit);
      if (unit.rig) unit.rig.isWanted = true;
    }
    this.count = 0;
  }
}
