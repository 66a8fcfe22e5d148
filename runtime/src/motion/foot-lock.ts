import { Quaternion, Vector3 } from 'three';
import { DEGREE, raw, wrap } from '../maths.js';
import type { Part } from '../model/layout.js';
import { legOf } from '../model/legs.js';
import { clear, type Pose, readTurn } from '../model/pose.js';
import type { Sole } from '../model/sole.js';
import { FootPose } from './foot-pose.js';
import { type Gait, GaitLayer } from './gait.js';
import type { Layer } from './layer.js';
import type { LegLinks } from './leg-links.js';
import type { AnimationSet } from './animation-set.js';
import { Stepper } from './stepper.js';
import type { Travel } from './travel.js';

/** Seconds for a step that no clip holds, for a foot to settle where it landed, and for the briefest swing. */
const [STEP, SETTLE, BRIEFEST] = [0.22, 0.12, 0.1];
/** How high such a step lifts the foot, in leg lengths. */
const STEP_HEIGHT = 0.06;
/** A standing foot this far from its place (leg lengths, radians) steps there once the other is down. */
const [UNTIDY, UNTIDY_TURN] = [0.06, 20 * DEGREE];
/** Any foot this far from its place steps there at once. */
const [STRAINED, STRAINED_TURN] = [0.4, 70 * DEGREE];
/** A swinging sole clears the floor by this many heights (1 cm), but for this share at each end of its swing. */
const [CLEARANCE, LIFT_OFF] = [0.01 / 1.8, 0.2];

const wanted = new FootPose();
const own = new FootPose();
const yaw = new Quaternion();
const offset = new Vector3();

/** What the feet of one unit follow in this frame. */
export interface Footing {
  readonly travel: Travel;
  readonly gait: Gait;
  readonly pose: Pose;
  /** The clip that the legs play, or `undefined` while they are off the ground and follow the blend. */
  readonly source: Layer | undefined;
}

/**
 * Blending two clips, or turning the body, would slide a planted foot. So for the whole of a stay the foot
 * plays one clip alone, from an anchor that is fixed to the ground. It keeps that clip's roll from heel to toe,
 * and slides only as much as the clip does at its stride. What it owes the blend is made up in the air.
 */
export class FootLock {
  /** Where the foot should be, in the frame's space. */
  readonly target = new FootPose();
  /** The clip that the foot stands in. `undefined` in the air. */
  owner: Layer | undefined;
  /** Seconds until a foot in the air lands, if nothing changes. */
  landingIn = 0;

  /** Where the owner's origin lies in the frame's space. */
  private anchorX = 0;
  private anchorZ = 0;
  private anchorYaw = 0;
  /** The owner's phase and step when the foot landed. */
  private landedAt = 0;
  private landedStep = 0;
  /** The owner's time in the last frame. */
  private ownerTime = 0;
  /** What is left of the last change of source. It fades as `progress` goes from 0 to 1. */
  private readonly residue = new FootPose();
  private progress = 1;
  /** Whether the foot takes a step that no clip holds. */
  private stepping = false;
  /** How far the gait's swing had got in the last frame, or -1. */
  private swung = 0;
  /** How far the swing's clearance raised the foot in this frame. */
  private raised = 0;
  private source: Layer | undefined;
  private posed = false;
  private readonly stepper: Stepper;
  private readonly index: number;
  private readonly leg: LegLinks;
  private readonly part: Part;
  private readonly sole: Sole;
  private readonly clearance: number;

  constructor({ legs, layout, model }: AnimationSet, index: number) {
    this.leg = legs[index];
    this.sole = model.soles[index];
    this.part = layout.feet[index];
    this.clearance = CLEARANCE * model.height;
    this.stepper = new Stepper(index);
    this.index = index;
  }

  /** Whether the foot is on the ground. A clip that is no gait may lift its own feet, in a kick or a hop. */
  get isDown(): boolean {
    if (!this.owner || this.owner instanceof GaitLayer) return this.owner !== undefined;
    this.sole.measure(this.target);
    return this.sole.lowest < this.clearance;
  }

  /** Forgets where the foot stood. */
  reset(): void {
    this.owner = this.source = undefined;
    this.posed = false;
  }

  /** The chain has to be up to date. */
  update(footing: Footing, other: FootLock): void {
    const { source } = footing;
    const { stepper, owner } = this;
    const walks = source instanceof GaitLayer;
    // A gait that starts again may do so at another phase than the one that this foot still stands in.
    const restarts = walks && owner instanceof GaitLayer && !(this.source instanceof GaitLayer);
    if (restarts) this.follow(footing, owner);
    this.findWanted(footing);
    const skipped = walks && owner instanceof GaitLayer && stepper.down && stepper.step !== this.landedStep;
    if (restarts || skipped || !this.posed) {
      if (!restarts) this.target.copy(wanted);
      this.posed = true;
      this.lift(false);
      if (source && (!walks || stepper.down)) this.plant(footing, source);
    } else if (owner) {
      this.follow(footing, owner);
      this.stand(footing, owner, other);
    } else {
      this.swing(footing);
    }
    this.source = source;
    this.landingIn =
      walks && !stepper.down
        ? stepper.untilLanding / footing.gait.cadence
        : source
          ? (1 - this.progress) * STEP
          : 1;
    this.swung = walks && !stepper.down ? stepper.progress : -1;
  }

  private findWanted(footing: Footing): void {
    const { source, gait, pose } = footing;
    const { stepper, leg, sole } = this;
    if (source instanceof GaitLayer) {
      stepper.update(gait);
      stepper.blend(gait, pose, this.part, wanted);
      if (source.gaitWeight < 1) {
        // The foot leaves the ground and meets it in the attitude of the clip that owns it there.
        this.sample(footing, source, own);
        own.weight = stepper.down ? 1 : Math.cos(Math.PI * stepper.progress) ** 2;
        wanted.settleToward(own);
      }
      if (stepper.down) return;
      // A blend of two tilts swings the toes lower than either.
      const aloft = Math.min(1, Math.min(stepper.progress, 1 - stepper.progress) / LIFT_OFF);
      sole.measure(wanted);
      wanted.place.y += this.raised = aloft * (2 - aloft) * Math.max(0, this.clearance - sole.lowest);
    } else if (source) {
      this.sample(footing, source, wanted);
    } else {
      wanted.place.copy(leg.foot.place);
      wanted.turn.copy(leg.foot.turn);
      readTurn(pose, (leg.toes ?? leg.foot).turnAt, wanted.toes);
      sole.measure(wanted);
      wanted.place.y += Math.max(0, -sole.lowest);
    }
  }

  /** Keeps the anchor on the ground as the frame moves on, and plays the owner from it. */
  private follow(footing: Footing, owner: Layer): void {
    const { travel } = footing;
    const { target } = this;
    // At the seam of a loop the root is back at its start, and the foot is not.
    if (owner.motion.root && owner.time < this.ownerTime) this.plant(footing, owner);
    this.ownerTime = owner.time;
    const x = this.anchorX * Math.cos(travel.turn) - this.anchorZ * Math.sin(travel.turn);
    this.anchorZ = this.anchorX * Math.sin(travel.turn) + this.anchorZ * Math.cos(travel.turn) - travel.stepZ;
    this.anchorX = x - travel.stepX;
    this.anchorYaw -= travel.turn;
    this.sample(footing, owner, target);
    if (owner.motion.root && owner === footing.source) this.catchUp(travel, owner);
    this.anchor(owner, target);
    this.progress = Math.min(1, this.progress + travel.dt / SETTLE);
    this.addResidue();
  }

  /**
   * The object need not follow a clip's root: a turn is scaled, a lunge is blocked or played on the spot. While
   * the clip has the foot in the air, the anchor moves to where the root now stands under the body.
   */
  private catchUp(travel: Travel, owner: Layer): void {
    const { footfalls } = owner.motion;
    const { time, rootX, rootZ, rootYaw } = owner;
    let landing = owner.motion.duration;
    for (let i = 0; footfalls && i < footfalls.length; i++) {
      const { foot, pair, start_s, end_s } = footfalls[i];
      if (legOf(foot, pair) !== this.index) continue;
      const isAfter = time - travel.dt >= start_s;
      const isBefore = time - travel.dt <= end_s;
      if (start_s <= end_s ? isAfter && isBefore : isAfter || isBefore) return;
      if (!isAfter) landing = Math.min(landing, start_s);
    }
    if (!footfalls?.length || time >= landing || !this.isAloft()) return;
    const weight = travel.dt / (travel.dt + landing - time);
    // The root's place in the frame's space, which should be the origin.
    const x = this.anchorX + rootX * Math.cos(this.anchorYaw) + rootZ * Math.sin(this.anchorYaw);
    const z = this.anchorZ + rootZ * Math.cos(this.anchorYaw) - rootX * Math.sin(this.anchorYaw);
    this.anchorYaw -= weight * wrap(this.anchorYaw + rootYaw);
    this.anchorX = (1 - weight) * x - rootX * Math.cos(this.anchorYaw) - rootZ * Math.sin(this.anchorYaw);
    this.anchorZ = (1 - weight) * z - rootZ * Math.cos(this.anchorYaw) + rootX * Math.sin(this.anchorYaw);
  }

  private isAloft(): boolean {
    this.sole.measure(this.target);
    return this.sole.lowest > this.clearance / 2;
  }

  /** Decides whether a planted foot stays. */
  private stand(footing: Footing, owner: Layer, other: FootLock): void {
    const { source } = footing;
    const walks = source instanceof GaitLayer;
    offset.subVectors(this.target.place, wanted.place);
    const away = Math.sqrt(offset.x * offset.x + offset.z * offset.z) / this.leg.length;
    const turned = Math.abs(wrap(this.anchorYaw + owner.rootYaw));
    // A clip that travels or turns has steps of its own, in which the foot catches up.
    const isStepping = owner === source && owner.motion.root !== undefined;
    const walked = owner instanceof GaitLayer;
    if (!source || (walks && !this.stepper.down)) {
      // Part of the swing has passed by this frame. Without its rise, the step would depend on the frame rate.
      if (walks && walked) this.target.place.y += this.raised;
      this.lift(false);
    } else if (away > STRAINED || turned > STRAINED_TURN) {
      this.lift(true);
    } else if (!walks && !isStepping && other.owner && (walked || away > UNTIDY || turned > UNTIDY_TURN)) {
      this.lift(true);
    } else if (source !== owner && !walked) {
      this.plant(footing, source);
    }
  }

  private swing(footing: Footing): void {
    const { source, travel } = footing;
    const { stepper, target } = this;
    const walks = source instanceof GaitLayer;
    if (source !== this.source) {
      if (source && !this.source && (!walks || stepper.down)) return this.plant(footing, source);
      this.lift(source !== undefined && (!walks || (stepper.down && this.swung < 0)));
    }
    if (!walks || this.stepping || this.swung < 0) {
      this.progress = Math.min(1, this.progress + travel.dt / STEP);
    } else {
      const rest = stepper.down ? 1 : Math.max(0, stepper.progress - this.swung) / (1 - this.swung + 1e-9);
      this.progress += Math.min((1 - this.progress) * rest, travel.dt / BRIEFEST);
    }
    target.copy(wanted);
    this.addResidue();

    if (this.progress === 1) this.stepping = false;
    const lands = walks ? stepper.down && !this.stepping : this.progress === 1;
    if (source && lands) this.plant(footing, source);
  }

  private addResidue(): void {
    const { residue, target, sole, progress } = this;
    if (progress === 1) return;
    // A step of its own leaves the ground before it travels, and arrives before it lands.
    const eased = progress * progress * (3 - 2 * progress);
    residue.weight = 1 - (this.stepping ? eased * eased * (3 - 2 * eased) : eased);
    sole.measure(target);
    const arc = this.owner ? 0 : Math.sin(Math.PI * progress);
    const floor = this.stepping
      ? Math.min(sole.lowest, 0) + STEP_HEIGHT * this.leg.length * arc
      : Math.min(sole.lowest, 2 * this.clearance * arc);
    target.add(residue);
    sole.measure(target);
    target.place.y += Math.max(0, floor - sole.lowest);
  }

  private lift(stepping: boolean): void {
    this.owner = undefined;
    this.residue.between(wanted, this.target);
    this.progress = 0;
    this.stepping = stepping;
  }

  /** Anchors `owner` so that its foot is where the foot is now. */
  private plant(footing: Footing, owner: Layer): void {
    const { target } = this;
    this.sample(footing, owner, own);
    this.owner = owner;
    this.stepping = false;
    this.ownerTime = owner.time;
    this.landedAt = this.stepper.phase;
    this.landedStep = this.stepper.step;
    yaw.copy(own.turn).conjugate().premultiply(target.turn);
    this.anchorYaw = 2 * Math.atan(yaw.y / yaw.w || 0) - owner.rootYaw;
    this.anchorX = this.anchorZ = 0;
    this.anchor(owner, own);
    this.anchorX = target.place.x - own.place.x;
    this.anchorZ = target.place.z - own.place.z;
    this.residue.between(own, target);
    this.residue.place.x = this.residue.place.z = 0;
    this.progress = 0;
  }

  private sample({ pose }: Footing, layer: Layer, out: FootPose): void {
    if (layer instanceof GaitLayer) this.stepper.locate(layer);
    else layer.feet.time = layer.time;
    layer.seekRoot();
    layer.feet.weight = 1;
    clear(pose, this.part);
    layer.feet.addTo(pose, this.part);
    out.read(pose, this.part);
  }

  /** Moves a foot that `sample` just gave from the owner's space to the frame's. */
  private anchor(owner: Layer, foot: FootPose): void {
    if (owner instanceof GaitLayer) {
      const { stride, heading } = owner.cycle;
      const covered = (this.stepper.phase - this.landedAt) * stride;
      foot.place.x += covered * Math.sin(heading);
      foot.place.z += covered * Math.cos(heading);
    }
    const { anchorYaw } = this;
    raw.x = raw.z = 0;
    raw.y = Math.sin((anchorYaw + owner.rootYaw) / 2);
    raw.w = Math.cos((anchorYaw + owner.rootYaw) / 2);
    foot.turn.premultiply(yaw.copy(raw));
    foot.place.applyQuaternion(yaw);
    foot.place.x += this.anchorX + owner.rootX * Math.cos(anchorYaw) + owner.rootZ * Math.sin(anchorYaw);
    foot.place.z += this.anchorZ + owner.rootZ * Math.cos(anchorYaw) - owner.rootX * Math.sin(anchorYaw);
  }
}
