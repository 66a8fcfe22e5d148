import { type BufferGeometry, type Mesh, type Object3D, type SkinnedMesh, Vector3 } from 'three';
import { isUnder, listNodes } from '../nodes.js';

/** A mesh with more vertices than this on one foot keeps only those that are outermost in some direction. */
const MOST_VERTICES = 256;
const DIRECTIONS = 400;

/** Per vertex, each bone that pulls on it, with the vertex in that bone's space. A rigid mesh is its own bone. */
type Pulls = readonly { readonly bone: number; readonly weight: number; readonly local: Vector3 }[];

/** By geometry, which the units of a character share, and then by where the mesh and the foot are in the model. */
const known = new WeakMap<BufferGeometry, Map<string, Pulls[]>>();
const pulled = new Vector3();

/** One foot's vertices: what the foot carries, plus the bottom of a boot that is weighted to the shin. */
export class Sole {
  private readonly points: Vector3[];
  /** The nodes whose world matrices `skin` reads. */
  readonly nodes = new Set<Object3D>();
  private readonly parts: { readonly bones: readonly Object3D[]; readonly vertices: Pulls[] }[] = [];

  /** The world matrices under `frame` have to be up to date. */
  constructor(frame: Object3D, shin: Object3D, foot: Object3D) {
    const nodes = listNodes(frame);
    for (const mesh of nodes.filter((node): node is Mesh => 'isMesh' in node)) {
      const bones = (mesh as Partial<SkinnedMesh>).skeleton?.bones ?? [mesh];
      const byPlace = known.get(mesh.geometry) ?? new Map<string, Pulls[]>();
      const key = `${nodes.indexOf(mesh)} ${nodes.indexOf(foot)}`;
      const vertices = byPlace.get(key) ?? outermost(verticesOf(mesh, bones, shin, foot), bones);
      known.set(mesh.geometry, byPlace.set(key, vertices));
      if (vertices.length > 0) this.parts.push({ bones, vertices });
      for (const pulls of vertices) for (const { bone } of pulls) this.nodes.add(bones[bone]);
    }
    if (this.parts.length === 0) {
      // Without a mesh, the point of the floor under the ankle stands in.
      const local = foot.worldToLocal(
        foot.getWorldPosition(new Vector3()).setY(frame.matrixWorld.elements[13]),
      );
      this.parts.push({ bones: [foot], vertices: [[{ bone: 0, weight: 1, local }]] });
    }
    this.points = this.parts.flatMap(({ vertices }) => vertices.map(() => new Vector3()));
  }

  /** The vertices' world positions, divided by `metre`. */
  skin(metre: number): readonly Vector3[] {
    let at = 0;
    for (let part = 0; part < this.parts.length; part++) {
      const { bones, vertices } = this.parts[part];
      for (let i = 0; i < vertices.length; i++)
        position(vertices[i], bones, this.points[at++]).divideScalar(metre);
    }
    return this.points;
  }
}

function position(pulls: Pulls, bones: readonly Object3D[], out: Vector3): Vector3 {
  out.set(0, 0, 0);
  for (let i = 0; i < pulls.length; i++) {
    out.addScaledVector(
      pulled.copy(pulls[i].local).applyMatrix4(bones[pulls[i].bone].matrixWorld),
      pulls[i].weight,
    );
  }
  return out;
}

function verticesOf(mesh: Mesh, bones: readonly Object3D[], shin: Object3D, foot: Object3D): Pulls[] {
  const [inFoot, inShin] = [foot, shin].map((top) => bones.map((bone) => isUnder(bone, top)));
  if (!inFoot.includes(true) && !inShin.includes(true)) return [];
  const { position: positions, skinIndex, skinWeight } = mesh.geometry.attributes;
  const { skeleton, bindMatrix } = mesh as Partial<SkinnedMesh>;
  const found = new Map<string, Pulls>();
  for (let vertex = 0; vertex < positions.count; vertex++) {
    const shares = skeleton
      ? [0, 1, 2, 3].map((slot) => [
          skinIndex.getComponent(vertex, slot),
          skinWeight.getComponent(vertex, slot),
        ])
      : [[0, 1]];
    const [[owner, most]] = shares.sort((a, b) => b[1] - a[1]);
    if (!inFoot[owner] && !inShin[owner]) continue;
    const bound = new Vector3().fromBufferAttribute(positions, vertex);
    const pulls = shares
      .filter(([, weight]) => weight > 0)
      .map(([bone, weight]) => {
        const local = bound.clone();
        if (skeleton && bindMatrix) local.applyMatrix4(bindMatrix).applyMatrix4(skeleton.boneInverses[bone]);
        return { bone, weight, local };
      });
    if (inFoot[owner] || position(pulls, bones, new Vector3()).y < foot.matrixWorld.elements[13]) {
      // Hard edges and texture seams repeat a vertex several times.
      found.set([...bound, owner, most].join(), pulls);
    }
  }
  return [...found.values()];
}

/** Per bone, since the toes bend against the rest of the foot. */
function outermost(vertices: Pulls[], bones: readonly Object3D[]): Pulls[] {
  if (vertices.length <= MOST_VERTICES) return vertices;
  const places = vertices.map((pulls) => position(pulls, bones, new Vector3()));
  const kept = new Set<number>();
  for (let i = 0; i < DIRECTIONS; i++) {
    // A spiral that starts straight down, and is densest there.
    const direction = new Vector3().setFromSphericalCoords(
      1,
      Math.PI * (1 - (i / DIRECTIONS) ** 1.3),
      2.39996 * i,
    );
    const best = new Map<number, number>();
    places.forEach((place, vertex) => {
      const rival = best.get(vertices[vertex][0].bone);
      if (rival === undefined || place.dot(direction) > places[rival].dot(direction))
        best.set(vertices[vertex][0].bone, vertex);
    });
    best.forEach((vertex) => kept.add(vertex));
  }
  return [...kept].map((vertex) => vertices[vertex]);
}
