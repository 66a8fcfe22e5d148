import { type Mesh, type Object3D, type SkinnedMesh, Vector3 } from 'three';
import { listNodes } from '../model/model.js';
import type { Unit } from '../unit.js';

/** A unit's vertices as the renderer would place them: morphed, skinned, and in world space. */
export class PosedMesh {
  private readonly unit: Unit;
  private readonly vertices: { mesh: Mesh; index: number }[] = [];

  /** @param joint Keeps only the vertices that follow this joint, or one under it, more than any other. */
  constructor(unit: Unit, joint?: Object3D) {
    this.unit = unit;
    const wanted = joint && new Set(listNodes(joint));
    unit.object.traverseVisible((node) => {
      const mesh = node as Mesh;
      for (let index = 0; mesh.isMesh && index < mesh.geometry.attributes.position.count; index++) {
        if (!wanted || wanted.has(ownerOf(mesh, index))) this.vertices.push({ mesh, index });
      }
    });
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
    return this.vertices.map(({ mesh, index }) => {
      const place = mesh.getVertexPosition(index, new Vector3()).applyMatrix4(mesh.matrixWorld);
      if (!Number.isFinite(place.lengthSq())) throw new Error(`The pose at ${now} s holds a NaN.`);
      return place;
    });
  }

  /** The least height of any vertex over the ground, in metres. Negative if one is under it. */
  clearance(now: number, ground: (x: number, z: number) => number = () => 0): number {
    return this.read(now).reduce((least, { x, y, z }) => Math.min(least, y - ground(x, z)), Infinity);
  }
}

function ownerOf(mesh: Mesh, index: number): Object3D {
  const { skeleton } = mesh as Partial<SkinnedMesh>;
  const { skinIndex, skinWeight } = mesh.geometry.attributes;
  if (!skeleton || !skinIndex) return mesh;
  const weights = [0, 1, 2, 3].map((k) => skinWeight.getComponent(index, k));
  return skeleton.bones[skinIndex.getComponent(index, weights.indexOf(Math.max(...weights)))];
}
