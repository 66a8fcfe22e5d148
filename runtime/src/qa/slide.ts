import type { Vector3 } from 'three';
import type { Unit } from '../unit.js';
import { PosedMesh } from './posed-mesh.js';

/** In heights: a vertex within 0.3 cm of the ground, on a 1.8 m character, touches it. */
const TOUCHING = 0.003 / 1.8;

/** Speeds are in centimetres a second. */
export interface Slide {
  /** Over all the frames in which a foot stood. */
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
  private readonly ground: (x: number, z: number) => number;
  private readonly touching: number;
  private readonly speeds: number[] = [];
  private frames = 0;
  private before: { now: number; feet: Vector3[][] } | undefined;

  constructor(unit: Unit, ground: (x: number, z: number) => number = () => 0) {
    this.feet = ['leftFoot', 'rightFoot'].map((role) => new PosedMesh(unit, unit.joint(role)));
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
    feet.forEach((foot, side) => {
      const least = foot.reduce((least, to, index) => {
        const from = before.feet[side][index];
        return touches(from) && touches(to)
          ? Math.min(least, Math.hypot(to.x - from.x, to.z - from.z))
          : least;
      }, Infinity);
      if (least < Infinity) this.speeds.push((100 * least) / (now - before.now));
    });
  }

  /** Throws if no foot ever stood, because feet that hover cannot slide. */
  result(): Slide {
    const { speeds, frames } = this;
    if (speeds.length === 0) throw new Error(`No foot stood on the ground in ${frames} frames.`);
    return {
      mean: speeds.reduce((a, b) => a + b) / speeds.length,
      worst: speeds.reduce((a, b) => Math.max(a, b)),
      standing: speeds.length / frames / 2,
    };
  }
}
