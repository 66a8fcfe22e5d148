import { type Mesh, type Object3D, type SkinnedMesh, Vector3 } from 'three';

export interface Vertex {
  readonly mesh: Mesh;
  readonly index: number;
  /** The node that it follows more than any other. */
  readonly owner: Object3D;
}

/** The visible vertices under `root` whose owner is `joint` or hangs from it. */
export function verticesOf(root: Object3D, joint: Object3D): Vertex[] {
  const wanted = new Set<Object3D>();
  joint.traverse((node) => wanted.add(node));
  const vertices: Vertex[] = [];
  root.traverseVisible((node) => {
    const mesh = node as Mesh;
    for (let index = 0; mesh.isMesh && index < mesh.geometry.attributes.position.count; index++) {
      const owner = ownerOf(mesh, index);
      if (wanted.has(owner)) vertices.push({ mesh, index, owner });
    }
  });
  return vertices;
}

/** Morphed, skinned and in world space. World matrices have to be up to date. */
export function placeOf({ mesh, index }: Vertex): Vector3 {
  return mesh.getVertexPosition(index, new Vector3()).applyMatrix4(mesh.matrixWorld);
}

function ownerOf(mesh: Mesh, index: number): Object3D {
  const { skeleton } = mesh as Partial<SkinnedMesh>;
  const { skinIndex, skinWeight } = mesh.geometry.attributes;
  if (!skeleton || !skinIndex) return mesh;
  let most = 0;
  for (let k = 1; k < 4; k++) {
    if (skinWeight.getComponent(index, k) > skinWeight.getComponent(index, most)) most = k;
  }
  return skeleton.bones[skinIndex.getComponent(index, most)];
}
