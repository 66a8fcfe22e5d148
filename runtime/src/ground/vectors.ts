import type { Quaternion, Vector3 } from 'three';

/** The shortest turn from one direction to another. Lengths do not matter. */
export function arc(from: Vector3, to: Vector3, out: Quaternion): Quaternion {
  const w = Math.sqrt(from.lengthSq() * to.lengthSq()) + from.dot(to);
  return out
    .set(from.y * to.z - from.z * to.y, from.z * to.x - from.x * to.z, from.x * to.y - from.y * to.x, w)
    .normalize();
}

/** The squared distance between two points, without their heights. */
export const flatDistanceSq = (a: Vector3, b: Vector3): number => (a.x - b.x) ** 2 + (a.z - b.z) ** 2;
