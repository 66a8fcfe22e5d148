import type { Object3D, Vector3 } from 'three';
import type { Ground } from '../ground/ground.js';
import { legsOf, roleOf } from '../model/legs.js';
import { verticesOf } from '../model/vertices.js';
import type { Unit } from '../unit.js';
import { PosedMesh } from './posed-mesh.js';

/** In heights: a vertex within 0.3 cm of the ground, on a 1.8 m character, touches it. */
const TOUCHING = 0.003 / 1.8;
/** The share at each end of a stay in which the foot is still arriving or already leaving. */
const EDGE = 0.15;

export interface SlideOptions {
  /** Default: a floor at y = 0. */
  readonly ground?: Ground;
}

/** Speeds are in centimetres a second. */
export interface Slide {
  /** Over the middle 70% of every stay on the ground. */
  readonly mean: number;
  readonly worst: number;
  /** The share of the frames in which a given foot stood. */
  readonly standing: number;
}

/**
 * Measures foot slide on the posed mesh, without asking the runtime which foot is planted. A foot stands if
 * a vertex touches the ground in two frames running. It slides at the speed of the stillest such vertex,
 * since a foot that rolls always has one at rest.
 */
export class SlideMeter {
  private readonly feet: PosedMesh[];
  private readonly ground: Ground;
  private readonly touching: number;
  /** Per foot and stay, the speed in each frame. */
  private readonly stays: number[][][];
  private frames = 0;
  private before: { now: number; feet: Vector3[][] } | undefined;

  constructor(unit: Unit, { ground = () => 0 }: SlideOptions = {}) {
    this.feet = legsOf(unit.character.model.joints).map(
      (leg) => new PosedMesh(unit, { joint: footOf(unit, leg) }),
    );
    this.stays = this.feet.map(() => [[]]);
    this.ground = ground;
    this.touching = TOUCHING * unit.character.height;
  }

  /** Call it after every frame. */
  sample(now: number): void {
    const feet = this.feet.map((foot) => foot.read(now));
    const { before } = this;
    this.before = { now, feet };
    if (!before || now <= before.now) return;
    this.frames++;
    const touches = ({ x, y, z }: Vector3) => y - this.ground(x, z) < this.touching;
    feet.forEach((foot, leg) => {
      const least = foot.reduce((least, to, index) => {
        const from = before.feet[leg][index];
        return touches(from) && touches(to)
          ? Math.min(least, Math.hypot(to.x - from.x, to.z - from.z))
          : least;
      }, Infinity);
      const stays = this.stays[leg];
      if (least < Infinity) stays[stays.length - 1].push((100 * least) / (now - before.now));
      else stays.push([]);
    });
  }

  /** Throws if no foot ever stood, because feet that hover cannot slide. */
  result(): Slide {
    const { frames } = this;
    const speeds = this.stays.flat().flatMap((stay) => {
      const edge = Math.ceil(EDGE * stay.length);
      return stay.slice(edge, stay.length - edge);
    });
    if (speeds.length === 0) throw new Error(`No foot stood on the ground in ${frames} frames.`);
    return {
      mean: speeds.reduce((a, b) => a + b) / speeds.length,
      worst: speeds.reduce((a, b) => Math.max(a, b)),
      standing: this.stays.flat(2).length / frames / this.feet.length,
    };
  }
}

/** The lowest joint of a leg that carries any of the mesh: some boots are skinned to the shin. */
function footOf(unit: Unit, leg: number): Object3D {
  const roles = (['Foot', 'Cannon', 'LowerLeg'] as const)
    .map((bone) => roleOf(leg, bone))
    .filter((role) => role in unit.character.model.joints);
  const carries = (joint: Object3D) => verticesOf(unit.object, joint).length > 0;
  return roles.map((role) => unit.joint(role)).find(carries) ?? unit.joint(roleOf(leg, 'UpperLeg'));
}
