import { Quaternion, Vector3 } from 'three';
import type { AnchorFacts } from '../facts.js';
import type { Model, Nodes } from './model.js';

const point = new Vector3();
const size = new Vector3();

/** A point that is skinned as a vertex is, with the body's axes as its first joint carries them. */
export class Anchor {
  /** What `read` found, in the space of the nodes' world matrices. */
  readonly place = new Vector3();
  readonly turn = new Quaternion();
  private readonly pulls: readonly { node: number; weight: number; local: Vector3 }[];
  private readonly axes: Quaternion;

  constructor(model: Model, { joints, turn }: AnchorFacts) {
    this.pulls = joints.map((joint) => ({
      node: model.indexOf(joint),
      weight: joint.weight,
      local: new Vector3().fromArray(joint.point),
    }));
    this.axes = new Quaternion().fromArray(turn);
  }

  /** `nodes` are a posed copy of the model. */
  read(nodes: Nodes): void {
    const { pulls, place, turn } = this;
    place.set(0, 0, 0);
    for (let i = 0; i < pulls.length; i++) {
      const node = nodes[pulls[i].node];
      node.updateWorldMatrix(true, false);
      place.addScaledVector(point.copy(pulls[i].local).applyMatrix4(node.matrixWorld), pulls[i].weight);
    }
    nodes[pulls[0].node].matrixWorld.decompose(point, turn, size);
    turn.normalize().multiply(this.axes);
  }
}
