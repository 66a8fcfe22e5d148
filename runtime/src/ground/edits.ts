import { Matrix3, type Object3D, Quaternion, Vector3 } from 'three';

const intoParent = new Matrix3();
const local = new Vector3();
const turned = new Quaternion();

/** Moves a node by a vector of the world, going by its parent's world matrix as it is. */
export function slide(node: Object3D, by: Vector3, metre: number): void {
  if (node.parent)
    node.position.addScaledVector(
      local.copy(by).applyMatrix3(intoParent.setFromMatrix4(node.parent.matrixWorld).invert()),
      metre,
    );
}

/** Likewise turns it. A mirror reverses the sense of the turn. */
export function turn(node: Object3D, by: Quaternion): void {
  if (!node.parent) return;
  const sine = local.set(by.x, by.y, by.z).length();
  intoParent.setFromMatrix4(node.parent.matrixWorld).invert();
  local.applyMatrix3(intoParent).setLength(sine * Math.sign(intoParent.determinant()));
  node.quaternion.premultiply(turned.set(local.x, local.y, local.z, by.w)).normalize();
}
