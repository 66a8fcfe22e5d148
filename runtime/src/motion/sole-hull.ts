import { Euler, type Object3D, Quaternion, Vector3 } from 'three';
import { DEGREE, UP } from '../maths.js';
import type { LegJoints } from '../model/layout.js';
import type { Model } from '../model/model.js';
import { placeOf, verticesOf } from '../model/vertices.js';
import type { FootPose } from './foot-pose.js';

const up = new Vector3();
const inverse = new Quaternion();

/** The few points of a foot that can be its lowest, as two rigid pieces. */
export class SoleHull {
  /** What `measure` found: the height of the lowest point, in the frame's space. */
  lowest = 0;
  /** The height of the piece's joint. */
  private level = 0;
  /** In metres, along the axes of the foot and of the toes. */
  private readonly heel: Vector3[];
  private readonly toes: Vector3[];
  private readonly ball: Vector3;

  constructor(model: Model, joints: LegJoints) {
    const [root, foot] = [model.nodes[0], model.nodes[joints.foot]];
    const toes = foot.children.find((node) => node === model.nodes[joints.toes ?? 0]);
    root.updateMatrixWorld(true);
    const ofToes = toes ? verticesOf(root, toes) : [];
    const owners = new Set(ofToes.map(({ owner }) => owner));
    const ofHeel = verticesOf(root, foot).filter(({ owner }) => !owners.has(owner));
    this.heel = outermost(ofHeel.map(placeOf)).map((point) => along(foot, point));
    this.toes = outermost(ofToes.map(placeOf)).map((point) => along(toes ?? foot, point));
    this.ball = along(foot, (toes ?? foot).getWorldPosition(new Vector3()));
  }

  measure(foot: FootPose): void {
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

function along(joint: Object3D, point: Vector3): Vector3 {
  const offset = point.clone().sub(joint.getWorldPosition(new Vector3()));
  return offset.applyQuaternion(joint.getWorldQuaternion(new Quaternion()).invert());
}

/** The lowest of `points` at each of a fan of tilts. */
function outermost(points: Vector3[]): Vector3[] {
  const found = new Set<Vector3>();
  for (let pitch = -105; pitch <= 105 && points.length > 0; pitch += 15) {
    for (const roll of [-20, 20]) {
      const down = new Vector3(0, -1, 0).applyEuler(new Euler(pitch * DEGREE, 0, roll * DEGREE));
      found.add(points.reduce((best, point) => (point.dot(down) > best.dot(down) ? point : best)));
    }
  }
  return [...found];
}
