import { Quaternion, Vector3 } from 'three';
import type { Layout } from './layout.js';
import type { Model } from './model.js';
import { type Pose, readTurn, writeTurn } from './pose.js';

const local = new Quaternion();
const offset = new Vector3();

/** A node of the layout's chain, placed in the frame's space by a pose. */
export class Link {
  readonly place = new Vector3();
  readonly turn = new Quaternion();
  scale = 1;
  /** Where a pose holds the node's local transform. */
  readonly positionAt: number;
  readonly turnAt: number;
  private readonly scaleAt: number;
  readonly parent: Link;

  /** Without a parent, the frame itself. */
  constructor(layout: Layout, node: number, parent?: Link) {
    this.positionAt = layout.at(node, 'position');
    this.turnAt = layout.at(node, 'quaternion');
    this.scaleAt = layout.at(node, 'scale');
    this.parent = parent ?? this;
  }

  /** Follows its parent, which has to be up to date. */
  update(pose: Pose): void {
    const { parent, place, positionAt } = this;
    place.x = pose[positionAt] * parent.scale;
    place.y = pose[positionAt + 1] * parent.scale;
    place.z = pose[positionAt + 2] * parent.scale;
    place.applyQuaternion(parent.turn).add(parent.place);
    this.turn.multiplyQuaternions(parent.turn, readTurn(pose, this.turnAt, local));
    this.scale = parent.scale * pose[this.scaleAt];
  }

  /** Edits the pose so that the node has the rotation that `turn` has now. */
  storeTurn(pose: Pose): void {
    writeTurn(pose, this.turnAt, local.copy(this.parent.turn).conjugate().multiply(this.turn));
  }

  /** Edits the pose so that the node is where `place` is now. */
  storePlace(pose: Pose): void {
    const { parent, positionAt } = this;
    offset.subVectors(this.place, parent.place).applyQuaternion(local.copy(parent.turn).conjugate());
    pose[positionAt] = offset.x / parent.scale;
    pose[positionAt + 1] = offset.y / parent.scale;
    pose[positionAt + 2] = offset.z / parent.scale;
  }
}

/** Forward kinematics for the few joints that are steered. It keeps nothing between poses, so units share it. */
export class Chain {
  /** Parents first. The first carries the whole model. */
  readonly links: Link[] = [];
  private readonly nodes: readonly number[];

  constructor(model: Model, layout: Layout) {
    this.nodes = layout.chain;
    const frame = new Link(layout, -1);
    for (const node of layout.chain) {
      const parent = model.nodes.findIndex((other) => other === model.nodes[node].parent);
      this.links.push(new Link(layout, node, parent < 0 ? frame : this.link(parent)));
    }
  }

  link(node: number): Link {
    return this.links[this.nodes.indexOf(node)];
  }

  /** The links below `top` down to `end`, top first. */
  between(top: Link, end: Link): Link[] | undefined {
    if (end === top) return [];
    return end.parent === end ? undefined : this.between(top, end.parent)?.concat(end);
  }
}

export function updateLinks(links: readonly Link[], pose: Pose): void {
  for (let i = 0; i < links.length; i++) links[i].update(pose);
}
