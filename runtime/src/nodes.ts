import type { Object3D } from 'three';

/** Parents first. */
export function listNodes(root: Object3D): Object3D[] {
  const nodes: Object3D[] = [];
  root.traverse((node) => nodes.push(node));
  return nodes;
}

/** Whether a node is `top` or hangs from it. */
export function isUnder(node: Object3D | null, top: Object3D): boolean {
  while (node && node !== top) node = node.parent;
  return node !== null;
}
