import { type Intersection, type Object3D, Raycaster } from 'three';

/** The world height of the ground at an x and a z. */
export type Ground = (x: number, z: number) => number;

export interface RaycastOptions {
  /** The world height that rays start from. Default 1000. Under a bridge, give one below its deck. */
  readonly top?: number;
  /** The ground's height where a ray hits nothing. Default 0. */
  readonly missing?: number;
}

/**
 * A ground function that casts rays down at meshes, whose world matrices have to be up to date. A height
 * function of the game's own is much cheaper.
 */
export function raycastGround(meshes: Object3D | Object3D[], options: RaycastOptions = {}): Ground {
  const { top = 1000, missing = 0 } = options;
  const targets = Array.isArray(meshes) ? meshes : [meshes];
  const caster = Object.assign(new Raycaster(), { firstHitOnly: true });
  const hits: Intersection[] = [];
  caster.ray.direction.set(0, -1, 0);
  return (x, z) => {
    caster.ray.origin.set(x, top, z);
    hits.length = 0;
    return caster.intersectObjects(targets, true, hits).at(0)?.point.y ?? missing;
  };
}
