import { Euler, Mesh, type Object3D, Quaternion, type SkinnedMesh, Vector3 } from 'three';
import { DEGREE, UP } from '../maths.js';
import { isUnder } from '../nodes.js';
import { legsOf, roleOf } from './legs.js';
import type { Joints, Nodes } from './model.js';
import { placeOf, type Vertex, verticesOf } from './vertices.js';

/** A foot with more vertices than this keeps only those that are outermost in some direction. */
const MOST_VERTICES = 256;
/** A spiral that starts straight down, and is densest there. */
const ALL_ROUND = Array.from({ length: 400 }, (_, i) =>
  new Vector3().setFromSphericalCoords(1, Math.PI * (1 - (i / 400) ** 1.3), 2.39996 * i),
);
/** Down, for a foot at each pitch and roll that a step takes it through. */
const DOWNWARD = Array.from({ length: 30 }, (_, i) =>
  new Vector3(0, -1, 0).applyEuler(new Euler((15 * (i >> 1) - 105) * DEGREE, 0, (i % 2 ? 20 : -20) * DEGREE)),
);

interface Point {
  /** At rest. */
  readonly place: Vector3;
  readonly owner: Object3D;
  /** Each node that pulls on it, with the point in that node's space. */
  readonly pulls: readonly { readonly node: number; readonly weight: number; readonly local: Vector3 }[];
}

const pulled = new Vector3();
const up = new Vector3();
const inverse = new Quaternion();

/**
 * One foot's vertices: what the foot carries, plus the bottom of a boot that is weighted to the shin. It keeps
 * nothing between poses, so units share it.
 */
export class Sole {
  /** The indices of the nodes whose world matrices `skin` reads. */
  readonly nodes: readonly number[];
  /** What `measure` found: the height of the lowest point. */
  lowest = 0;
  private readonly points: readonly Point[];
  private readonly skinned: Vector3[];
  /** The few points that can be lowest, along the axes of the foot and of the toes. */
  private readonly heel: Vector3[];
  private readonly toes: Vector3[];
  private readonly ball: Vector3;
  private level = 0;

  /** `nodes` are at rest on y = 0, and face +Z. */
  constructor(nodes: Nodes, shin: Object3D, foot: Object3D, toes = foot) {
    nodes[0].updateMatrixWorld(true);
    const all = pointsOf(nodes, shin, foot);
    const owners = [...new Set(all.map(({ owner }) => owner))];
    // By joint, since the toes bend against the rest of the foot.
    const thinned = (joint: Object3D) => outermost(all, ALL_ROUND, ({ owner }) => owner === joint);
    this.points = all.length > MOST_VERTICES ? owners.flatMap(thinned) : all;
    this.skinned = this.points.map(() => new Vector3());
    this.nodes = [...new Set(this.points.flatMap(({ pulls }) => pulls.map(({ node }) => node)))];

    const bends = ({ owner }: Point) => toes.parent === foot && isUnder(owner, toes);
    this.heel = outermost(all, DOWNWARD, (point) => !bends(point)).map(({ place }) => along(foot, place));
    this.toes = outermost(all, DOWNWARD, bends).map(({ place }) => along(toes, place));
    this.ball = along(foot, toes.getWorldPosition(new Vector3()));
  }

  /** The vertices' world positions on a posed copy of the model, divided by `metre`. */
  skin(nodes: Nodes, metre: number): readonly Vector3[] {
    const { points, skinned } = this;
    for (let i = 0; i < points.length; i++) {
      const { pulls } = points[i];
      skinned[i].set(0, 0, 0);
      for (let k = 0; k < pulls.length; k++) {
        pulled.copy(pulls[k].local).applyMatrix4(nodes[pulls[k].node].matrixWorld);
        skinned[i].addScaledVector(pulled, pulls[k].weight / metre);
      }
    }
    return skinned;
  }

  /** Sets `lowest` for a foot that no nodes show yet, as two rigid pieces. `toes` turn against the foot. */
  measure(foot: { place: Vector3; turn: Quaternion; toes: Quaternion }): void {
    const { ball } = this;
    up.copy(UP).applyQuaternion(inverse.copy(foot.turn).conjugate());
    this.lowest = this.level = foot.place.y;
    this.lower(this.heel);
    this.level += up.x * ball.x + up.y * ball.y + up.z * ball.z;
    up.applyQuaternion(inverse.copy(foot.toes).conjugate());
    this.lower(this.toes);
  }

  private lower(points: readonly Vector3[]): void {
    for (let i = 0; i < points.length; i++) {
      const { x, y, z } = points[i];
      this.lowest = Math.min(this.lowest, this.level + up.x * x + up.y * y + up.z * z);
    }
  }
}

/** One per leg. `joints` holds indices of `nodes` by role. */
export function solesOf(nodes: Nodes, joints: Joints): Sole[] {
  return legsOf(joints).map((leg) => {
    const [upper, lower, foot, toes] = (['UpperLeg', 'LowerLeg', 'Foot', 'Toes'] as const).map(
      (bone) => nodes[joints[roleOf(leg, bone)] ?? -1],
    );
    return new Sole(nodes, lower ?? upper, foot, toes);
  });
}

function pointsOf(nodes: Nodes, shin: Object3D, foot: Object3D): Point[] {
  const ankle = foot.getWorldPosition(new Vector3());
  const found = new Map<string, Point>();
  for (const vertex of [...verticesOf(nodes[0], shin), ...verticesOf(nodes[0], foot)]) {
    const [place, { owner }] = [placeOf(vertex), vertex];
    // Hard edges and texture seams repeat a vertex several times.
    const key = [...place, owner.id].join();
    if (!found.has(key) && (isUnder(owner, foot) || place.y < ankle.y))
      found.set(key, { place, owner, pulls: pullsOf(nodes, vertex) });
  }
  if (found.size > 0) return [...found.values()];
  // Without a mesh, the point of the floor under the ankle stands in.
  const local = foot.worldToLocal(ankle.setY(0).clone());
  return [{ place: ankle, owner: foot, pulls: [{ node: nodes.indexOf(foot), weight: 1, local }] }];
}

function pullsOf(nodes: Nodes, { mesh, index }: Vertex): Point['pulls'] {
  const morphed = Mesh.prototype.getVertexPosition.call(mesh, index, new Vector3());
  const { skeleton, bindMatrix } = mesh as SkinnedMesh;
  const { skinIndex, skinWeight } = mesh.geometry.attributes;
  if (!skeleton || !skinIndex) return [{ node: nodes.indexOf(mesh), weight: 1, local: morphed }];
  return [0, 1, 2, 3].flatMap((slot) => {
    const [bone, weight] = [skinIndex.getComponent(index, slot), skinWeight.getComponent(index, slot)];
    if (weight === 0) return [];
    const local = morphed.clone().applyMatrix4(bindMatrix).applyMatrix4(skeleton.boneInverses[bone]);
    return [{ node: nodes.indexOf(skeleton.bones[bone]), weight, local }];
  });
}

/** Of the points that `counts`, the farthest in each direction. */
function outermost(points: Point[], directions: Vector3[], counts: (point: Point) => boolean): Point[] {
  const own = points.filter(counts);
  const farthest = (way: Vector3) => own.reduce((a, b) => (b.place.dot(way) > a.place.dot(way) ? b : a));
  return own.length > 0 ? [...new Set(directions.map(farthest))] : [];
}

function along(joint: Object3D, point: Vector3): Vector3 {
  const offset = point.clone().sub(joint.getWorldPosition(new Vector3()));
  return offset.applyQuaternion(joint.getWorldQuaternion(new Quaternion()).invert());
}
