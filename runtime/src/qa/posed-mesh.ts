import type { Object3D, Vector3 } from 'three';
import type { Ground } from '../ground/ground.js';
import { placeOf, type Vertex, verticesOf } from '../model/vertices.js';
import type { Unit } from '../unit.js';

export interface PosedMeshOptions {
  /** Keeps only the vertices that follow this joint, or one under it, more than any other. */
  readonly joint?: Object3D;
}

/** A unit's vertices as the renderer would place them: morphed, skinned, and in world space. */
export class PosedMesh {
  private readonly unit: Unit;
  private readonly vertices: Vertex[];

  constructor(unit: Unit, { joint }: PosedMeshOptions = {}) {
    this.unit = unit;
    this.vertices = verticesOf(unit.object, joint ?? unit.object);
    if (this.vertices.length === 0) {
      throw new Error(`No visible vertex follows ${joint ? JSON.stringify(joint.name) : 'the unit'}.`);
    }
  }

  /** Throws unless the unit was updated at `now`: a stale pose would pass most checks. */
  read(now: number): Vector3[] {
    const { posedAt, object } = this.unit;
    if (posedAt !== now) {
      const last = Number.isNaN(posedAt) ? 'never been updated' : `last been updated at ${posedAt} s`;
      throw new Error(`The pose at ${now} s was not evaluated: the unit has ${last}.`);
    }
    object.updateWorldMatrix(true, false);
    object.updateMatrixWorld(true);
    return this.vertices.map((vertex) => {
      const place = placeOf(vertex);
      if (!Number.isFinite(place.lengthSq())) throw new Error(`The pose at ${now} s holds a NaN.`);
      return place;
    });
  }

  /** The least height of any vertex over the ground, in metres. Negative if one is under it. */
  clearance(now: number, ground: Ground = () => 0): number {
    return this.read(now).reduce((least, { x, y, z }) => Math.min(least, y - ground(x, z)), Infinity);
  }
}
