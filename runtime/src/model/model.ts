import { type AnimationClip, Box3, Group, Matrix4, type Object3D, type Skeleton, Vector3 } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import type { CharacterConfig } from '../config.js';
import { type BodyFacts, type ClipFacts, factsOf, type JointFacts } from '../facts.js';
import { withArms } from './arms.js';
import { gatherClips } from './clips.js';
import { isSkinned } from './frame.js';
import { type Sole, solesOf } from './sole.js';
import { own, quoted } from '../names.js';
import { isUnder, listNodes } from '../nodes.js';

/** What the runtime uses of a `GLTFLoader` result. */
export interface LoadedModel {
  readonly scene: Object3D;
  readonly animations: readonly AnimationClip[];
  readonly parser?: { readonly associations: ReadonlyMap<object, { nodes?: number } | undefined> };
}

/** One copy of the model. `nodes[0]` stands it on y = 0, facing +Z, in the game's metres. */
export type Nodes = readonly Object3D[];

/** Node indices by role. */
export type Joints = Readonly<Record<string, number | undefined>>;

/** A loaded file, understood: its clips, their facts, and which node is which joint. */
export class Model {
  /** Never posed. Nodes have the same index in every copy. */
  readonly nodes: Nodes;
  /** Empty if no clip says what the joints are. */
  readonly joints: Joints;
  /** As stored, or else from the bounding box. */
  readonly body: BodyFacts;
  /** In the game's metres. */
  readonly height: number;
  /** The game's metres per unit of the file. */
  readonly scale: number;
  readonly config: CharacterConfig;
  /** The file's own, then the shared ones. Each starts at 0. */
  readonly clips: readonly AnimationClip[];
  private readonly fileIndices: (number | undefined)[];
  private foundSoles: Sole[] | undefined;

  constructor(config: CharacterConfig, loaded: LoadedModel, shared: readonly LoadedModel[] = []) {
    this.config = config;
    const root = new Group().add(clone(loaded.scene));
    this.nodes = listNodes(root);
    const originals = [root, ...listNodes(loaded.scene)];
    this.fileIndices = originals.map((node) => loaded.parser?.associations.get(node)?.nodes);
    // Tracks address an unnamed node by its UUID, which a copy does not keep.
    this.nodes.forEach((node, index) => (node.name ||= originals[index].uuid));
    this.clips = gatherClips(config, this.nodes, loaded, shared);
    for (const name of config.ignore ?? []) {
      const named = this.nodes.filter((node) => isNamed(node, name));
      for (const node of named) node.visible = false;
      if (named.length > 0) continue;
      const meshes = quoted(this.nodes.filter((node) => 'isMesh' in node).map(nameOf));
      throw new Error(
        `${config.model} has no node ${JSON.stringify(name)} to ignore. Its meshes: ${meshes}.`,
      );
    }

    const body = this.clips.map((clip) => this.facts(clip).body).find(Boolean);
    const roles = Object.entries(body?.joints ?? {});
    this.joints = withArms(
      Object.fromEntries(roles.map(([role, joint]) => [role, this.indexOf(joint)])),
      this.nodes,
    );

    this.body = body ?? boundingBody(root);
    const { height_m } = this.body;
    this.height = config.height ?? height_m;
    if (!(this.height > 0 && Number.isFinite(this.height))) {
      throw new Error(`${config.model}: height is ${this.height}. Give a number of metres above 0.`);
    }
    this.scale = this.height / height_m;
    stand(root, this.body, this.scale);
  }

  /** One per leg, for a model whose legs have their roles. */
  get soles(): readonly Sole[] {
    return (this.foundSoles ??= solesOf(this.nodes, this.joints));
  }

  copy(): Nodes {
    const nodes = listNodes(clone(this.nodes[0]));
    // `clone` gives each mesh a skeleton, and so a bone texture, of its own.
    const skeletons: Skeleton[] = [];
    for (const mesh of nodes.filter(isSkinned)) {
      const twin = skeletons.find((other) => isSameSkin(other, mesh.skeleton));
      if (twin) mesh.skeleton = twin;
      else skeletons.push(mesh.skeleton);
    }
    return nodes;
  }

  /** The node for a role, or else the one with that name in the file. */
  joint(role: string): number {
    const index = own(this.joints, role) ?? this.nodes.findIndex((node) => isNamed(node, role));
    if (index >= 0) return index;
    throw new Error(
      `${this.config.model} has no ${JSON.stringify(role)}. Give a node's name, or one of its roles: ` +
        `${quoted(Object.keys(this.joints))}.`,
    );
  }

  alternatives({ name }: AnimationClip): AnimationClip[] {
    return (own(this.config.alternatives, name) ?? []).map((other) =>
      this.clip(other, `alternatives.${name}`),
    );
  }

  /** `setting` is the place in the config that names the clip. */
  clip(name: string, setting: string): AnimationClip {
    const clip = this.clips.find((clip) => clip.name === name);
    if (clip) return clip;
    throw new Error(
      `${this.config.model} has no clip ${JSON.stringify(name)} (${setting} in the config). ` +
        `Its clips: ${quoted(this.clips.map((clip) => clip.name))}.`,
    );
  }

  /** The stored facts, under the config's. */
  facts(clip: AnimationClip): ClipFacts {
    const facts = { ...factsOf(clip), ...own(this.config.facts, clip.name) };
    return { ...facts, stride_m: own(this.config.strides, clip.name) ?? facts.stride_m };
  }

  /** The speed at which a gait clip plays at its own rate, in the game's metres a second. 0 without a stride. */
  speedOf(clip: AnimationClip): number {
    const { stride_m, cycles } = this.facts(clip);
    return stride_m && clip.duration ? (stride_m * (cycles || 1) * this.scale) / clip.duration : 0;
  }

  indexOf(joint: JointFacts): number {
    const matches = (node: Object3D) => node.userData.name === joint.name;
    const exact = this.fileIndices.indexOf(joint.node);
    if (exact >= 0 && matches(this.nodes[exact])) return exact;
    const named = this.nodes.findIndex(matches);
    if (named >= 0 || exact >= 0) return named >= 0 ? named : exact;
    throw new Error(
      `${this.config.model} has no joint ${JSON.stringify(joint.name)}, which its clips were measured on. ` +
        'Run `clipwright add` again on the character as it is now.',
    );
  }

  isUnder(index: number, top: number): boolean {
    return isUnder(this.nodes[index], this.nodes[top]);
  }
}

/** As the file has it: three.js rewrites `name`. */
export const nameOf = (node: Object3D): string => node.userData.name ?? node.name;
export const isNamed = (node: Object3D, name: string) => nameOf(node) === name || node.name === name;

const isSameSkin = (a: Skeleton, b: Skeleton) =>
  a.bones.length === b.bones.length &&
  a.bones.every((bone, i) => bone === b.bones[i] && a.boneInverses[i].equals(b.boneInverses[i]));

/** Puts a body on y = 0, facing +Z. */
export function stand(
  root: Object3D,
  body: Pick<BodyFacts, 'up' | 'forward' | 'floor_m'>,
  scale: number,
): void {
  const [y, z] = [body.up, body.forward].map((axis) => new Vector3().fromArray(axis).normalize());
  root.quaternion.setFromRotationMatrix(new Matrix4().makeBasis(y.clone().cross(z), y, z)).invert();
  root.scale.setScalar(scale);
  root.position.y = -body.floor_m * scale;
}

/** Without facts, the file is taken to follow glTF's conventions. */
export function boundingBody(root: Object3D): BodyFacts {
  root.updateMatrixWorld(true);
  const box = new Box3().setFromObject(root, true);
  const height_m = box.isEmpty() ? 1.8 : box.max.y - box.min.y;
  const floor_m = !box.isEmpty() && Math.abs(box.min.y) > 0.05 * height_m ? box.min.y : 0;
  return { height_m, floor_m, up: [0, 1, 0], forward: [0, 0, 1], joints: {} };
}
