// The twin of src/motion/spring/pass.rs. runtime/test/ground-vectors.json holds the two equal.
import { type Object3D, Quaternion, Vector3 } from 'three';
import type { ClipFacts, JointFacts } from '../facts.js';
import { clamp } from '../maths.js';
import { legsOf, roleOf, sideOf } from '../model/legs.js';
import type { Joints, Nodes } from '../model/model.js';
import type { Sole } from '../model/sole.js';
import { isUnder } from '../nodes.js';
import { slide, turn } from './edits.js';
import type { Moment, Step } from './foothold.js';
import { Forecast } from './forecast.js';
import type { Ground } from './ground.js';
import { Limb } from './limb.js';
import { springsOf } from './springs.js';

interface GroundingSetup {
  /** The model's parent. In its space the clips' floor is y = 0, +Y is up and +Z is forward. */
  readonly frame: Object3D;
  /** The unit's copy of the model. */
  readonly nodes: Nodes;
  readonly model: { readonly joints: Joints; readonly soles: readonly Sole[] };
  readonly node: (joint: JointFacts) => Object3D;
  /** Of every clip that may be played. */
  readonly facts: readonly ClipFacts[];
}

export interface GroundState {
  /** Seconds since the last frame. 0 after a teleport. */
  readonly dt: number;
  /** Per leg: 1 planted, 0 swinging. */
  readonly contact: readonly number[];
  /** Per leg: seconds until a swinging foot lands. */
  readonly landingIn: readonly number[];
  /** Per leg, in the world: replaces the forecast, as in the Rust passes, which know where feet will land. */
  readonly steps?: readonly Step[];
  /** Of the body, in the world. */
  readonly velocity: Vector3;
  /** The soles are then only kept out of the ground. */
  readonly airborne: boolean;
  /** Radians by which the body tips its nose down. */
  readonly pitch?: number;
  /** The value of the clips' curve, from 0 to 1. */
  readonly compression: number;
}

/** Seconds in which a pelvis that had to sink comes up again. */
const RECOVERY = 0.12;

const NO_TILT = new Quaternion();
const NO_SHIFT = new Vector3();
const tilt = new Quaternion();
const untipped = new Quaternion();
const shift = new Vector3();
const point = new Vector3();
const step: Step = { contact: 0, landingIn: 0, ahead: new Vector3() };

/** Stands one unit's legs on the ground, and presses its springs. Make it while the model is in its default pose. */
export class Grounding {
  /** How far the springs' cap raised the pelvis in the last `apply`, in the world's units. */
  raised = 0;
  private readonly frame: Object3D;
  private readonly model: Object3D;
  private readonly pelvis: Object3D;
  private readonly limbs: Limb[];
  private readonly forecasts: Forecast[];
  /** The model's own units in a metre of a 1.8 m body, and in such metres the drop at full compression. */
  private readonly unit: number;
  private readonly drop: number;
  /** Every node that is read, parents first. */
  private readonly order: Object3D[] = [];
  private readonly saved: { node: Object3D; position: Vector3; quaternion: Quaternion }[];
  /** How far the pelvis is down so that the feet reach. */
  private sag = 0;
  /** How far `tip` has raised the feet, on average. */
  private tipped = 0;
  private isApplied = false;
  private readonly moment: Moment = { ground: () => 0, metre: 1, dt: 0, floor: 0, airborne: false };

  constructor({ frame, nodes, model, node, facts }: GroundingSetup) {
    const find = (role: string): Object3D | undefined => nodes[model.joints[role] ?? -1];
    const joint = (role: string): Object3D => {
      const found = find(role);
      if (found) return found;
      throw new Error(
        `Standing on the ground needs the joint ${role}, and no clip says which it is. Use clips from \`clipwright add\`.`,
      );
    };
    const springs = facts.map(springsOf).find(Boolean);
    this.unit = (facts.find(({ body }) => body)?.body?.height_m ?? 1.8) / 1.8;
    this.drop = (springs?.drop_m ?? 0) / this.unit;
    this.frame = frame;
    this.model = this.pelvis = joint('hips');
    while (this.model.parent && this.model.parent !== frame) this.model = this.model.parent;
    const legs = legsOf(model.joints);
    const thighs = legs.map((leg) => joint(roleOf(leg, 'UpperLeg')));
    const feet = legs.map((leg) => joint(roleOf(leg, 'Foot')));
    while (this.pelvis.parent && !thighs.every((thigh) => isUnder(thigh, this.pelvis)))
      this.pelvis = this.pelvis.parent;

    frame.updateWorldMatrix(true, true);
    this.limbs = legs.map((index) => {
      const own = {
        pelvis: this.pelvis,
        hip: thighs[index],
        knee: find(roleOf(index, 'LowerLeg')),
        foot: feet[index],
        sole: model.soles[index],
        nodes,
      };
      return new Limb(
        frame,
        own,
        springs?.legs.find((leg) => leg.side === sideOf(index)),
        node,
        this.unit,
        this.metre(),
      );
    });
    this.forecasts = this.limbs.map((limb) => new Forecast(limb.home));
    const edited = [...new Set([this.model, this.pelvis, ...this.limbs.flatMap((limb) => limb.edited)])];
    this.saved = edited.map((node) => ({ node, position: new Vector3(), quaternion: new Quaternion() }));
    const read = [...edited, ...this.limbs.flatMap((limb) => limb.watched)];
    frame.traverse(
      (node) => node !== frame && read.some((leaf) => isUnder(leaf, node)) && this.order.push(node),
    );
  }

  /** Edits the local transforms of a pose that was made for a flat floor. Call `restore` before posing again. */
  apply(ground: Ground, state: GroundState): void {
    const { limbs, moment, frame, saved } = this;
    for (let i = 0; i < saved.length; i++) {
      saved[i].position.copy(saved[i].node.position);
      saved[i].quaternion.copy(saved[i].node.quaternion);
    }
    this.isApplied = true;
    frame.updateWorldMatrix(true, false);
    this.refresh();
    const metre = (moment.metre = this.metre());
    moment.ground = ground;
    moment.dt = state.dt;
    moment.floor = frame.matrixWorld.elements[13] / metre;
    moment.airborne = state.airborne;
    for (let at = 0; at < limbs.length; at++) this.follow(at, state);
    this.tip(state.pitch ?? 0);

    this.placePelvis(clamp(state.compression, 0, 1) * this.drop);
    let isExact = true;
    for (let at = 0; at < limbs.length; at++) {
      const { leg, foothold, isRigid } = limbs[at];
      leg.solve(foothold.goal);
      isExact &&= isRigid && leg.reached.distanceToSquared(foothold.goal) < 1e-12;
      limbs[at].write(
        state.pitch ? tilt.multiplyQuaternions(foothold.tilt, untipped) : foothold.tilt,
        shift,
        metre,
      );
    }
    if (isExact) return;
    this.refresh();
    for (let at = 0; at < limbs.length; at++) {
      const { leg, foothold } = limbs[at];
      limbs[at].read(metre);
      leg.solve(point.copy(leg.reached).setY(leg.reached.y - foothold.excess(limbs[at].sole(metre))));
      limbs[at].write(NO_TILT, NO_SHIFT, metre);
    }
  }

  /** Undoes `apply`, so that its edits never add up on joints that no clip keys. */
  restore(): void {
    const { saved } = this;
    for (let i = 0; this.isApplied && i < saved.length; i++) {
      saved[i].node.position.copy(saved[i].position);
      saved[i].node.quaternion.copy(saved[i].quaternion);
    }
    this.isApplied = false;
  }

  /** The world's units in a metre of a 1.8 m body. */
  private metre(): number {
    return this.unit * this.model.matrixWorld.getMaxScaleOnAxis();
  }

  private refresh(): void {
    for (let i = 0; i < this.order.length; i++) this.order[i].updateWorldMatrix(false, false);
  }

  private follow(at: number, state: GroundState): void {
    const { moment } = this;
    const { leg, foothold } = this.limbs[at];
    this.limbs[at].read(moment.metre);
    const forecast = this.forecasts[at];
    point.copy(leg.ankle).multiplyScalar(moment.metre);
    forecast.update(
      state.dt,
      state.contact[at],
      state.landingIn[at],
      point,
      this.frame.matrixWorld,
      state.velocity,
    );
    const told = state.steps?.[at] ?? forecast;
    step.contact = state.airborne ? 0 : told.contact;
    step.landingIn = told.landingIn;
    step.ahead.copy(told.ahead).divideScalar(moment.metre);
    foothold.follow(moment, step, leg.ankle, leg.left, this.limbs[at].sole(moment.metre));
  }

  /** Tips the whole model about its origin, once the footholds are known. */
  private tip(pitch: number): void {
    const { limbs, moment } = this;
    this.tipped = 0;
    if (pitch === 0) return;
    point.setFromMatrixColumn(this.frame.matrixWorld, 0).normalize();
    turn(this.model, untipped.setFromAxisAngle(point, pitch));
    untipped.conjugate();
    this.refresh();
    for (let i = 0; i < limbs.length; i++) {
      const before = limbs[i].leg.ankle.y;
      limbs[i].read(moment.metre);
      this.tipped += (limbs[i].leg.ankle.y - before) / limbs.length;
    }
  }

  /** Midway between the footholds and less `press`, as far as the legs allow. Sets `shift`. */
  private placePelvis(press: number): void {
    const { limbs, moment } = this;
    let wanted = -moment.floor - this.tipped;
    shift.set(0, 0, 0);
    for (let at = 0; at < limbs.length; at++) {
      shift.addScaledVector(limbs[at].foothold.nudge, 1 / limbs.length);
      wanted += limbs[at].foothold.base.y / limbs.length;
    }
    let highest = Infinity;
    let capped = -Infinity;
    let lowest = -Infinity;
    for (let at = 0; at < limbs.length; at++) {
      const { leg, foothold } = limbs[at];
      leg.shift(shift);
      leg.measureHeadroom(foothold.goal);
      highest = Math.min(highest, leg.headroom + foothold.clearance);
      capped = Math.max(capped, leg.riseFor(foothold.goal, leg.capped) - foothold.clearance);
      lowest = Math.max(lowest, leg.riseFor(foothold.goal, leg.shortest) - foothold.clearance);
    }
    const kept = moment.dt > 0 ? RECOVERY / (RECOVERY + moment.dt) : 0;
    this.sag = Math.max(0, wanted - highest, this.sag * kept);
    const pressed = wanted - this.sag - press;
    shift.y = Math.max(lowest, Math.min(highest, Math.max(pressed, capped)));
    this.raised = (shift.y - pressed) * moment.metre;
    for (let at = 0; at < limbs.length; at++) limbs[at].leg.shift(point.set(0, shift.y, 0));
    slide(this.pelvis, shift, moment.metre);
  }
}
