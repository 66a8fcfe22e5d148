import { Color, Object3D, Quaternion, Vector3 } from 'three';
import type { Character } from '../character.js';
import type { Ground } from '../ground/ground.js';
import { Slope } from '../ground/slope.js';
import { ease, raw } from '../maths.js';
import type { Anchor } from '../model/anchor.js';
import { legOf, type Side } from '../model/legs.js';
import { sought } from '../model/pose.js';
import type { AnimationSet } from '../motion/animation-set.js';
import { MOST_TWIST } from '../motion/animator.js';
import { Blend } from '../motion/blend.js';
import type { Layer } from '../motion/layer.js';
import { Stepper } from '../motion/stepper.js';
import { Unit } from '../unit.js';
import type { Crowd } from './crowd.js';
import type { LiveRig } from './near.js';
import { ANCHORS, type Poses } from './poses.js';
import { RECORD } from './record.js';
import { readBaked } from './seats.js';

/** A unit of a crowd. */
export interface CrowdUnit extends Unit {
  /** Multiplies the colour of the crowd's `tinted` parts. White by default. */
  readonly tint: Color;
  /** Whether it has the full foot lock and ground IK in this frame. */
  readonly isNear: boolean;
}

/** The layers that a record holds, with their weights on the legs and on the upper body. */
const picked: Layer[] = [];
const [lower, upper] = [new Float64Array(5), new Float64Array(5)];
const [seatPlace, seatTurn] = [new Vector3(), new Quaternion()];

export class Member extends Unit implements CrowdUnit {
  readonly tint = new Color(1, 1, 1);
  readonly blend: Blend;
  rig: LiveRig | undefined;
  /** From the object up to the crowd's ground. */
  lift = 0;
  /** Its rank for a live rig. */
  remoteness = 0;
  isDisposed = false;
  protected readonly set: AnimationSet;
  protected readonly clock: Crowd;
  private readonly slope: Slope | undefined;
  private markers: Map<number, Object3D> | undefined;

  constructor(crowd: Crowd, character: Character, set: AnimationSet, serial: number) {
    super(character, serial);
    this.clock = crowd;
    this.set = set;
    this.slope = Slope.of(set.model);
    this.blend = new Blend(set, serial);
  }

  get isNear(): boolean {
    return this.rig !== undefined;
  }

  /** Whether it lies still, with nothing left to tell. */
  get isSettled(): boolean {
    const { shot } = this;
    return this.dead && this.fallen && shot.next === shot.clip?.cues.length && shot.time > 1 && !this.order;
  }

  update(): void {
    throw new Error("A crowd poses its own units: call the crowd's update, and not the unit's.");
  }

  joint(role: string): Object3D {
    const node = this.set.model.joint(role);
    const marker = this.markers?.get(node) ?? new Object3D();
    (this.markers ??= new Map()).set(node, marker);
    // `getWorldPosition` and its kin call this, so a marker costs nothing until it is read.
    marker.updateWorldMatrix = () => {
      marker.matrixWorld.copy(this.clock.placeOf(this, node, role));
      return true;
    };
    marker.updateWorldMatrix(true, false);
    return marker;
  }

  isPlanted(foot: Side, pair?: number): boolean {
    const { gait, legs, grounded } = this.blend;
    const leg = legOf(foot, pair);
    if (this.rig) return this.rig.animator.feet[leg]?.isDown === true;
    if (!grounded || leg >= this.set.legs.length) return false;
    if (legs === gait.lead) {
      const stepper = new Stepper(leg);
      stepper.update(gait);
      return stepper.down;
    }
    const time = Math.min(legs.time, legs.motion.duration);
    const stays = legs.motion.footfalls?.filter((stay) => legOf(stay.foot, stay.pair) === leg) ?? [];
    const covers = ({ start_s: a, end_s: b }: (typeof stays)[0]) =>
      a <= b ? a <= time && time <= b + 1e-4 : a <= time || time <= b;
    return stays.length === 0 || stays.some(covers);
  }

  dispose(): void {
    if (!this.isDisposed) this.clock.size--;
    this.dead = this.isDisposed = true;
    this.rig?.release();
  }

  /** Finds how high and how steep the ground under it is. */
  stand(ground: Ground): void {
    const { slope, travel, object } = this;
    if (this.mounted) this.lift = 0;
    if (this.airborne || this.mounted) return;
    const lift = ground(object.position.x, object.position.z) - object.position.y;
    if (Number.isFinite(lift)) this.lift = lift;
    if (!slope) return;
    slope.place.copy(object.position);
    slope.ahead
      .set(Math.sin(travel.yaw), 0, Math.cos(travel.yaw))
      .applyQuaternion(object.quaternion)
      .multiplyScalar(object.scale.y);
    slope.dt = travel.dt;
    slope.follow(ground);
  }

  protected readSeat(seat: Anchor, now: number): void {
    if (this.clock.now !== now)
      throw new Error("Update a mount's crowd before its riders, with the same time.");
    const { object, rig } = this;
    readBaked(seat, this.set, this.blend);
    this.findTurn();
    seatTurn.copy(raw);
    seatPlace
      .copy(seat.place)
      .multiplyScalar(object.scale.y)
      .applyQuaternion(seatTurn)
      .add(object.position).y += this.lift;
    seatTurn.multiply(seat.turn);
    if (rig) seat.read(rig.nodes);
    seat.place.lerp(seatPlace, rig ? 1 - ease(rig.ramp) : 1);
    seat.turn.slerp(seatTurn, rig ? 1 - ease(rig.ramp) : 1);
  }

  /** Sets `raw` to the turn of the frame that the baked poses are in. */
  private findTurn(): void {
    const q = this.object.quaternion;
    const sin = Math.sin(this.travel.yaw / 2);
    const cos = Math.cos(this.travel.yaw / 2);
    const x = (raw.x = q.x * cos - q.z * sin);
    const y = (raw.y = q.y * cos + q.w * sin);
    const z = (raw.z = q.z * cos + q.x * sin);
    const w = (raw.w = q.w * cos - q.y * sin);
    if (!this.slope) return;
    const down = Math.sin(this.slope.pitch / 2);
    const level = Math.cos(this.slope.pitch / 2);
    raw.x = x * level + w * down;
    raw.y = y * level + z * down;
    raw.z = z * level - y * down;
    raw.w = w * level - x * down;
  }

  /** Stores what the GPU needs at `at`. */
  write(out: Float32Array, at: number, poses: Poses): void {
    const { position, scale } = this.object;
    const { travel, tint, rig } = this;
    out[at + RECORD.place] = position.x;
    out[at + RECORD.place + 1] = position.y + this.lift;
    out[at + RECORD.place + 2] = position.z;
    out[at + RECORD.place + 3] = scale.y;
    this.findTurn();
    out[at + RECORD.rotation] = raw.x;
    out[at + RECORD.rotation + 1] = raw.y;
    out[at + RECORD.rotation + 2] = raw.z;
    out[at + RECORD.rotation + 3] = raw.w;
    const twist = this.set.layout.spine.length > 0 ? travel.twist : 0;
    out[at + RECORD.twist + 2] = -Math.max(-MOST_TWIST, Math.min(MOST_TWIST, twist));
    out[at + RECORD.twist + 3] = rig ? rig.row : 0;
    out[at + RECORD.shift + 3] = rig ? ease(rig.ramp) : 0;
    out[at + RECORD.tint] = tint.r;
    out[at + RECORD.tint + 1] = tint.g;
    out[at + RECORD.tint + 2] = tint.b;
    writePoses(out, at, pick(this.blend), poses);
  }
}

/** Fills `picked` with the four heaviest layers, and returns how many there are. */
function pick(blend: Blend): number {
  const { shown } = blend;
  let count = 0;
  for (let i = 0; i < blend.count; i++) {
    const group = shown[i];
    const { parts } = group;
    for (let k = 0; k < (parts ? parts.length : 1); k++) {
      const weight = parts ? parts[k].gaitWeight : 1;
      if (weight === 0) continue;
      picked[count] = parts ? parts[k] : group;
      lower[count] = weight * group.lowerWeight;
      upper[count] = weight * group.upperWeight;
      if (count++ === 4) dropLightest(--count);
    }
  }
  return count;
}

function dropLightest(last: number): void {
  let at = last;
  for (let k = 0; k < last; k++) if (lower[k] + upper[k] < lower[at] + upper[at]) at = k;
  picked[at] = picked[last];
  lower[at] = lower[last];
  upper[at] = upper[last];
}

function writePoses(out: Float32Array, at: number, count: number, { firstRows, anchors }: Poses): void {
  let lowerSum = 1e-12;
  let upperSum = 1e-12;
  for (let k = 0; k < count; k++) {
    lowerSum += lower[k];
    upperSum += upper[k];
  }
  let x = 0;
  let y = 0;
  let z = 0;
  let pivotX = 0;
  let pivotZ = 0;
  for (let k = 0; k < count; k++) {
    const layer = picked[k];
    layer.seek();
    const row = firstRows[layer.motion.id] + layer.index;
    const late = sought.fraction;
    const above = upper[k] / upperSum;
    const gap = lower[k] / lowerSum - above;
    out[at + RECORD.rows + k] = row + late;
    out[at + RECORD.lower + k] = lower[k] / lowerSum;
    out[at + RECORD.upper + k] = above;
    const a = row * ANCHORS;
    const b = a + ANCHORS;
    x += gap * (anchors[a] + late * (anchors[b] - anchors[a]));
    y += gap * (anchors[a + 1] + late * (anchors[b + 1] - anchors[a + 1]));
    z += gap * (anchors[a + 2] + late * (anchors[b + 2] - anchors[a + 2]));
    pivotX += above * (anchors[a + 3] + late * (anchors[b + 3] - anchors[a + 3]));
    pivotZ += above * (anchors[a + 4] + late * (anchors[b + 4] - anchors[a + 4]));
  }
  for (let k = count; k < 4; k++) {
    out[at + RECORD.rows + k] = out[at + RECORD.lower + k] = out[at + RECORD.upper + k] = 0;
  }
  out[at + RECORD.twist] = pivotX + x;
  out[at + RECORD.twist + 1] = pivotZ + z;
  out[at + RECORD.shift] = x;
  out[at + RECORD.shift + 1] = y;
  out[at + RECORD.shift + 2] = z;
}
