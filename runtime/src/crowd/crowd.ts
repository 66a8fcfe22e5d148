import {
  type Camera,
  Group,
  type Intersection,
  type Matrix4,
  type Object3D,
  type Raycaster,
  Sphere,
  Vector3,
} from 'three';
import type { Character } from '../character.js';
import type { Ground } from '../ground/ground.js';
import type { AnimationSet } from '../motion/animation-set.js';
import { Batch, type Surface, surfaceOf } from './batches.js';
import { type CrowdUnit, Member } from './member.js';
import { mergeMeshes, type Tinted } from './merge.js';
import { NearUnits } from './near.js';
import { Palette } from './palette.js';
import { Poses } from './poses.js';
import { RECORD } from './record.js';
import { LEVEL_ERRORS, simplify } from './simplify.js';
import { View } from './view.js';
import { type CrowdShading, webgl } from './webgl.js';

export interface CrowdOptions {
  /** The most units at one time, corpses included. */
  readonly capacity: number;
  /** The ground's height in the space of `crowd.object`. Units stand on it, whatever their `position.y`. */
  readonly ground?: Ground;
  /** How many of the units nearest the camera get the full foot lock and ground IK. Default 16. */
  readonly nearUnits?: number;
  /** What takes a unit's `tint`: nodes and materials by name, or the vertices that pass a test. Default: all. */
  readonly tinted?: Tinted;
  /** A key of the config's `variants`. */
  readonly variant?: string;
  /** For `WebGPURenderer`: `webgpu`, from `clipwright/webgpu`. */
  readonly shading?: CrowdShading;
}

export interface CrowdUpdateOptions {
  /** Without it every unit is drawn in full detail, and none is near. */
  readonly camera?: Camera;
  /** The object whose group actions (`ordersOf`) the units take part in. */
  readonly game?: object;
}

/** A unit can be near while half of the view's height, where it stands, is under this many of its heights. */
const NEAR_RANGE = 6;
/** A near unit keeps its rig until another is this much nearer. */
const LOYALTY = 0.85;
/** A level of detail is used where it strays by less than this share of half of the view: 1.5 pixels of 1,080. */
const MOST_ERROR = 1.5 / 540;
/** A unit this many heights outside the view may still cast its shadow into it. */
const SHADOW_REACH = 2;
/** A unit out of view is moved on in one frame of this many. */
const UNSEEN_EVERY = 4;

/** Many units of one character, skinned on the GPU in one draw call a material and level of detail. */
export class Crowd {
  /** Add it to the scene. The units' objects are placed in its space. */
  readonly object: Object3D = new Group();
  readonly capacity: number;
  /** Units that are not disposed. */
  size = 0;
  /** Resolves when the coarser levels of detail are in use. */
  readonly ready: Promise<void>;
  /** @internal The game's time at the last `update`. */
  now = NaN;

  private readonly character: Character;
  private readonly set: AnimationSet;
  private readonly ground: Ground | undefined;
  private readonly palette: Palette;
  private readonly poses: Poses;
  private readonly surfaces: Surface[];
  private readonly batches: Batch[];
  private readonly near: NearUnits;
  private readonly view = new View();
  private readonly members: Member[] = [];
  /** Those with events to tell in this frame. */
  private readonly news: Member[] = [];
  private readonly record = new Float32Array(RECORD.size);
  private levels = 1;
  private frame = 0;
  private spawned = 0;

  /** @internal */
  constructor(character: Character, options: CrowdOptions) {
    const { capacity, ground, nearUnits = 16, tinted = () => true, variant, shading = webgl } = options ?? {};
    if (!(Number.isInteger(capacity) && capacity >= 1 && Number.isInteger(nearUnits) && nearUnits >= 0)) {
      throw new Error('A crowd needs a whole capacity of 1 or more, and a whole nearUnits of 0 or more.');
    }
    if (!character.useNewMotion)
      throw new Error('A crowd needs useNewMotion. Use `spawn` while that is off.');
    const set = (this.set = character.animationSet(variant));
    const { model } = set;
    this.character = character;
    this.capacity = capacity;
    this.ground = ground;
    const palette = (this.palette = new Palette(set));
    const merged = mergeMeshes(model, palette, tinted);
    for (const node of Object.values(model.joints)) {
      const isKnown = node === undefined || palette.entries.some((entry) => entry.node === node);
      if (!isKnown) palette.indexOf(node, model.nodes[node].matrixWorld.clone().invert());
    }
    this.near = new NearUnits(set, ground, Math.min(nearUnits, capacity));
    this.poses = new Poses(set, palette, this.near.rigs.length);
    this.surfaces = [...merged].map(([material, geometry]) =>
      surfaceOf(material, geometry, this.poses, shading),
    );
    this.batches = LEVEL_ERRORS.map(() => new Batch(this.surfaces, capacity));
    this.object.add(...this.batches.flatMap((batch) => batch.meshes));
    this.object.raycast = (raycaster, hits) => this.raycast(raycaster, hits);
    this.ready = this.addLevels();
  }

  /** A unit whose `object` is not added to the scene. Throws if the crowd is full. */
  spawn(): CrowdUnit {
    if (this.size === this.capacity) {
      throw new Error(
        `The crowd is full at ${this.capacity} units. Raise its capacity, or dispose of a unit.`,
      );
    }
    const unit = new Member(this, this.character, this.set, this.spawned++);
    this.members.push(unit);
    this.size++;
    return unit;
  }

  /**
   * Poses every unit, and then emits their events. Call it once a frame, after moving them and the camera.
   * @param now The game's time in seconds.
   */
  update(now: number, options?: CrowdUpdateOptions): void {
    if (!Number.isFinite(now)) throw new Error(`crowd.update needs the game's time in seconds, not ${now}.`);
    const { members, batches, news } = this;
    this.now = now;
    this.frame = (this.frame + 1) % UNSEEN_EVERY;
    this.view.aim(options?.camera, this.object);
    this.near.assign();
    if (members.length > this.size) this.sweep();
    for (let i = 0; i < batches.length; i++) batches[i].count = 0;
    let told = 0;
    // A root motion callback may spawn a unit, which then waits for the next frame.
    for (let i = 0, count = members.length; i < count; i++) {
      const unit = members[i];
      if (this.step(unit, i % UNSEEN_EVERY === this.frame, options?.game) && unit.hasNews)
        news[told++] = unit;
    }
    for (let i = 0; i < batches.length; i++) batches[i].upload();
    for (let i = 0; i < told; i++) if (!news[i].isDisposed) news[i].tell(news[i].blend);
  }

  /** The nearest unit that the ray hits, by a box round each part of its body. */
  pick(raycaster: Raycaster): CrowdUnit | undefined {
    const hits: (Intersection & { unit?: CrowdUnit })[] = [];
    this.raycast(raycaster, hits);
    return hits.sort((a, b) => a.distance - b.distance)[0]?.unit;
  }

  /** Disposes of every unit, takes the crowd out of the scene, and frees what it holds on the GPU. */
  dispose(): void {
    for (const unit of this.members) unit.dispose();
    this.object.removeFromParent();
    this.poses.dispose();
    for (const { geometry } of this.batches.flatMap((batch) => batch.meshes)) geometry.dispose();
    for (const { material, depth, distance } of this.surfaces)
      for (const one of [material, depth, distance]) one.dispose();
  }

  /** @internal A node's world matrix. `role` is what the game called it. */
  placeOf(unit: Member, node: number, role: string): Matrix4 {
    const { entries } = this.palette;
    const { nodes, config } = this.set.model;
    // A node that carries no vertex keeps its place on the nearest one above it that does.
    let [above, entry]: [Object3D | null, number] = [nodes[node], -1];
    while (above && (entry = entries.findIndex((other) => nodes[other.node] === above)) < 0)
      above = above.parent;
    if (!above)
      throw new Error(`${config.model}: a crowd does not pose ${JSON.stringify(role)}. Name a joint.`);
    unit.write(this.record, 0, this.poses);
    this.object.updateWorldMatrix(true, false);
    return this.poses
      .matrixOf(this.record, entry)
      .premultiply(this.object.matrixWorld)
      .multiply(above.matrixWorld.clone().multiply(entries[entry].offset).invert())
      .multiply(nodes[node].matrixWorld);
  }

  /** Moves one unit on, if it is due, and draws it if it is in view. Returns whether it was moved on. */
  private step(unit: Member, isDue: boolean, game: object | undefined): boolean {
    const { view, poses, batches, ground } = this;
    const { position, scale } = unit.object;
    const { height } = this.set.model;
    const isSettled = unit.isSettled;
    const isNew = Number.isNaN(unit.travel.now);
    unit.sit(this.now, game);
    if (ground && (isNew || unit.mounted)) unit.stand(ground);
    view.centre.copy(position).y += unit.lift + (scale.y * height) / 2;
    view.radius = scale.y * (poses.radius + (batches[0].meshes[0].castShadow ? SHADOW_REACH * height : 0));
    const isSeen = view.look() && scale.y > 0 && unit.object.visible && !unit.isDisposed;
    // A one-shot is moved on in every frame, so that its impact comes no later out of view.
    const isBusy = unit.shot.clip !== undefined || unit.dead !== unit.fallen || isNew;
    const moves = unit.rig !== undefined || (!isSettled && (isSeen || isDue || isBusy));
    if (moves) {
      unit.travel.now = this.now;
      unit.blend.gait.mixesPaces = unit.rig?.isWanted === true;
      unit.advance(unit.blend, game);
    }
    if (ground && (isDue || (moves && isSeen))) unit.stand(ground);
    unit.rig?.pose(unit, this.palette, poses);
    if (!isSeen) return moves;

    const range = view.range / (scale.y * height);
    unit.remoteness = range * (1 + view.offCentre / 4) * (unit.rig ? LOYALTY : 1);
    if (view.hasCamera && unit.remoteness < NEAR_RANGE && !isSettled) this.near.offer(unit);
    let level = this.levels - 1;
    while (level > 0 && LEVEL_ERRORS[level] > MOST_ERROR * range) level--;
    unit.write(batches[level].records, batches[level].count++ * RECORD.size, poses);
    return moves;
  }

  private sweep(): void {
    const { members } = this;
    let kept = 0;
    for (let i = 0; i < members.length; i++) if (!members[i].isDisposed) members[kept++] = members[i];
    members.length = kept;
    this.news.length = 0;
  }

  private async addLevels(): Promise<void> {
    for (const [k, { geometry }] of this.surfaces.entries()) {
      const indices = await simplify(geometry, this.palette, this.set.model.height);
      indices.forEach((index, level) => this.batches[level + 1].meshes[k].geometry.setIndex(index));
    }
    this.levels = this.batches.length;
  }

  /** For `Raycaster`: a hit's `unit` says whom it struck. */
  private raycast(raycaster: Raycaster, hits: Intersection[]): void {
    const { object, poses, record } = this;
    object.updateWorldMatrix(true, false);
    const ray = raycaster.ray.clone().applyMatrix4(object.matrixWorld.clone().invert());
    const sphere = new Sphere();
    for (const unit of this.members) {
      const { position, scale, visible } = unit.object;
      sphere.set(position, scale.y * poses.radius).center.y +=
        unit.lift + (scale.y * this.set.model.height) / 2;
      if (unit.isDisposed || !visible || !ray.intersectsSphere(sphere)) continue;
      unit.write(record, 0, poses);
      const own = this.palette.entries.flatMap(({ box }, entry) => {
        if (box.isEmpty()) return [];
        const matrix = poses.matrixOf(record, entry);
        const point = ray.clone().applyMatrix4(matrix.clone().invert()).intersectBox(box, new Vector3());
        if (!point) return [];
        const distance = point
          .applyMatrix4(matrix)
          .applyMatrix4(object.matrixWorld)
          .distanceTo(raycaster.ray.origin);
        return distance >= raycaster.near && distance <= raycaster.far
          ? [{ distance, point, object, unit }]
          : [];
      });
      hits.push(...own.sort((a, b) => a.distance - b.distance).slice(0, 1));
    }
  }
}
