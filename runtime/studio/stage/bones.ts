import { Color, InstancedMesh, LatheGeometry, MeshLambertMaterial, Object3D, Vector2, Vector3 } from 'three';

/** The colours of the timeline's feet. */
const COLOURS = { left: 0x5aa9f0, right: 0xf0785a, middle: 0xd9dee8 };
const OCTAHEDRON = new LatheGeometry([new Vector2(0, 0), new Vector2(1, 0.18), new Vector2(0, 1)], 4);
const UP = new Vector3(0, 1, 0);

export const sideOf = (role: string) =>
  /left/i.test(role) ? 'left' : /right/i.test(role) ? 'right' : 'middle';

/** A bone from each joint to the next. With roles, helpers and controls are left out. */
export class Bones {
  readonly mesh: InstancedMesh<LatheGeometry, MeshLambertMaterial>;
  private readonly links: [from: Object3D, to: Object3D][] = [];

  /** `onTop` draws them through the skin. */
  constructor(joints: readonly Object3D[], roles: ReadonlyMap<Object3D, string>, onTop: boolean) {
    const drawn = new Set(roles.size > 0 ? roles.keys() : joints);
    const above = ({ parent }: Object3D): Object3D | null =>
      parent && (drawn.has(parent) ? parent : above(parent));
    for (const joint of drawn) {
      const parent = above(joint);
      if (parent) this.links.push([parent, joint]);
    }
    const tips = [...drawn].filter(
      (joint) => joint.children.length > 0 && !this.links.some(([from]) => from === joint),
    );
    for (const tip of tips) this.links.push([tip, tip.children[0]]);

    const material = new MeshLambertMaterial({ flatShading: true, depthTest: !onTop, transparent: onTop });
    this.mesh = new InstancedMesh(OCTAHEDRON, material, this.links.length);
    Object.assign(this.mesh, { frustumCulled: false, castShadow: !onTop });
    this.links.forEach(([from], at) =>
      this.mesh.setColorAt(at, new Color(COLOURS[sideOf(roles.get(from) ?? '')])),
    );
  }

  update(): void {
    const [bone, end] = [new Object3D(), new Vector3()];
    this.links.forEach(([from, to], at) => {
      bone.position.setFromMatrixPosition(from.matrixWorld);
      const length = end.setFromMatrixPosition(to.matrixWorld).sub(bone.position).length();
      const width = Math.min(0.2 * length, 0.04);
      bone.quaternion.setFromUnitVectors(UP, end.normalize());
      this.mesh.setMatrixAt(
        at,
        bone.matrix.compose(bone.position, bone.quaternion, bone.scale.set(width, length, width)),
      );
    });
    this.mesh.instanceMatrix.needsUpdate = true;
  }

  dispose(): void {
    this.mesh.material.dispose();
    this.mesh.dispose();
  }
}
