import { BufferAttribute, Mesh, MeshBasicMaterial, type Object3D, type SkinnedMesh } from 'three';
import { isSkinned } from '../../src/model/frame.js';

const RED = [1, 0.03, 0.02];
const OPACITY = 0.7;
const material = new MeshBasicMaterial({ vertexColors: true, transparent: true, depthWrite: false });

/** Paints the skin that a joint moves, and the meshes that it carries. Returns what takes the paint off. */
export function tint(nodes: readonly Object3D[], joint: Object3D): () => void {
  const meshes = nodes.filter((node): node is Mesh => node instanceof Mesh);
  const coats = meshes.flatMap((mesh) => {
    const weightOf = isSkinned(mesh) ? skinWeight(mesh, joint) : () => Number(isCarried(mesh, joint));
    const weights = Array.from({ length: mesh.geometry.attributes.position.count }, (_, at) => weightOf(at));
    if (!weights.some(Boolean)) return [];
    const colours = Float32Array.from(weights.flatMap((weight) => [...RED, OPACITY * weight]));
    const coat = Object.assign(mesh.clone(false), { material, castShadow: false });
    coat.geometry = mesh.geometry.clone().setAttribute('color', new BufferAttribute(colours, 4));
    coat.morphTargetInfluences = mesh.morphTargetInfluences;
    coat.matrixAutoUpdate = false;
    coat.matrix.identity();
    mesh.add(coat);
    return [coat];
  });
  return () => coats.forEach((coat) => coat.removeFromParent().geometry.dispose());
}

function isCarried({ parent, ...node }: Object3D, joint: Object3D): boolean {
  return node.uuid === joint.uuid || (parent !== null && !('isBone' in node) && isCarried(parent, joint));
}

function skinWeight({ geometry, skeleton }: SkinnedMesh, joint: Object3D): (vertex: number) => number {
  const { skinIndex, skinWeight } = geometry.attributes;
  const share = (vertex: number, slot: number) =>
    skeleton.bones[skinIndex.getComponent(vertex, slot)] === joint
      ? skinWeight.getComponent(vertex, slot)
      : 0;
  return (vertex) => [0, 1, 2, 3].reduce((sum, slot) => sum + share(vertex, slot), 0);
}
