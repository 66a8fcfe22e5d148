import { type Object3D, Vector3 } from 'three';
import type { Ground } from '../ground/ground.js';
import { Grounding, type GroundState } from '../ground/grounding.js';
import { ReachableGround } from '../ground/reach.js';
import { Slope } from '../ground/slope.js';
import { clamp } from '../maths.js';
import { legsOf } from '../model/legs.js';
import type { Nodes } from '../model/model.js';
import type { AnimationSet } from './animation-set.js';
import type { Animator } from './animator.js';

/** The time constant (seconds) with which the body follows its object up or down a step. */
const CLIMB = 0.1;
/** The farthest that it lags, in heights. */
const MOST_LAG = 0.25;
/** The highest step that a foot takes, in heights of the hips. */
const HIGHEST_STEP = 0.5;

const position = new Vector3();

/** Runs the ground passes on one unit, after its animator. */
export class Terrain implements GroundState {
  dt = 0;
  airborne = false;
  compression = 0;
  pitch = 0;
  readonly contact: number[];
  readonly landingIn: number[];
  readonly velocity = new Vector3();
  /** Whether the passes know nothing of the last frame. */
  isFresh = true;
  private readonly set: AnimationSet;
  private readonly frame: Object3D;
  private readonly ground: ReachableGround;
  private readonly grounding: Grounding;
  private readonly slope: Slope | undefined;
  private readonly step: number;

  /** `nodes` are in their default pose. Without a `ground`, the floor is level with the unit. */
  constructor(set: AnimationSet, frame: Object3D, nodes: Nodes, ground: Ground | undefined) {
    const { model, facts } = set;
    this.set = set;
    this.frame = frame;
    this.contact = legsOf(model.joints).map(() => 1);
    this.landingIn = this.contact.map(() => 0.5);
    this.slope = Slope.of(model);
    this.ground = new ReachableGround(ground ?? (() => frame.matrixWorld.elements[13]));
    // The legs are measured once, so whatever the game has done to the object by now must not count.
    const { parent } = frame;
    frame.parent = null;
    try {
      this.grounding = new Grounding({
        frame,
        nodes,
        model,
        node: (joint) => nodes[model.indexOf(joint)],
        facts: [...facts, { body: model.body }],
      });
    } finally {
      frame.parent = parent;
    }
    this.step = HIGHEST_STEP * model.nodes[model.joints.hips ?? 0].getWorldPosition(position).y;
  }

  restore(): void {
    this.grounding.restore();
  }

  apply({ travel, feet, blend, pose }: Animator, object: Object3D): void {
    const { frame, set, ground, slope } = this;
    if (blend.saddle) {
      frame.position.y = 0;
      return void (this.isFresh = true);
    }
    const most = MOST_LAG * set.model.height;
    const climbed = blend.grounded && !this.airborne ? travel.climb : 0;
    frame.position.y = clamp(frame.position.y - climbed, -most, most) * Math.exp(-travel.dt / CLIMB);
    frame.updateWorldMatrix(true, false);
    const axes = object.matrixWorld.elements;
    position.setFromMatrixPosition(object.matrixWorld);
    // An object with no size, or with a NaN, has no place for the feet, and would leave the NaN in their state.
    const volume = Math.abs(object.matrixWorld.determinant());
    if (!(volume > 1e-18 && volume + position.lengthSq() < Infinity)) return void (this.isFresh = true);
    const jumped = travel.jumped || this.isFresh;
    this.isFresh = false;
    ground.step = this.step * Math.cbrt(volume);
    ground.moveTo(position, jumped || !blend.grounded);

    // To the passes, no time at all means a teleport, and a pause is none.
    this.dt = jumped ? 0 : Math.max(travel.dt, 1e-6);
    this.airborne = !blend.grounded;
    this.compression = pose[set.layout.compression];
    for (let leg = 0; leg < feet.length; leg++) {
      this.contact[leg] = feet[leg].isDown ? 1 : 0;
      this.landingIn[leg] = Math.min(1, feet[leg].landingIn);
    }
    const left = travel.moving ? travel.speed * Math.sin(travel.angle) : 0;
    const ahead = travel.moving ? travel.speed * Math.cos(travel.angle) : 0;
    this.velocity.x = left * axes[0] + ahead * axes[8];
    this.velocity.z = left * axes[2] + ahead * axes[10];
    if (slope) {
      slope.place.copy(position);
      slope.ahead.setFromMatrixColumn(frame.matrixWorld, 2);
      slope.dt = this.dt;
      slope.follow(ground.at);
      this.pitch = slope.pitch;
    }
    this.grounding.apply(ground.at, this);
  }
}
