import {
  type AnimationAction,
  type AnimationClip,
  AnimationMixer,
  Box3,
  Group,
  Mesh,
  type Object3D,
  type SkinnedMesh,
  Vector3,
} from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import type { ClipFacts } from '../../src/facts.js';
import { DEGREE, modulo } from '../../src/maths.js';
import { boundingBody, stand } from '../../src/model/model.js';
import { listNodes } from '../../src/nodes.js';
import type { MapReport } from '../../src/tools/index.js';
import type { OpenFile } from '../project/project.js';
import { Bones } from './bones.js';
import type { Figure } from './figure.js';

/** Every figure is shown at this height, in metres, so that any two compare. */
export const HEIGHT = 1.8;
/** A creature is smaller where it would be longer than this, which is what a lane has room for. */
const LENGTH = 1.7;
/** Seconds between the points of the path that the camera follows: about one gait cycle, so that it does not sway. */
const KNOT_S = 1.2;

/** One figure playing one clip. */
export interface Shot {
  readonly key: string;
  readonly title: string;
  readonly file: OpenFile;
  readonly figure: Figure;
  readonly map: MapReport | null;
  readonly animation?: AnimationClip;
  readonly facts: ClipFacts;
  readonly hidden: readonly string[];
  /** The seconds to play, where that is not the whole clip. */
  readonly span?: readonly [number, number];
}

export function durationOf({ animation, span }: Shot): number {
  const whole = animation?.duration ?? 0;
  return span ? Math.max(0, Math.min(span[1], whole) - span[0]) : whole;
}

/** The seconds into a clip that loops, which still reach its very end. */
export function timeIn(duration: number, elapsed: number): number {
  return elapsed === duration || duration === 0 ? duration : modulo(elapsed, duration);
}

/** A shot's keys, exactly as they are. */
export class Lane {
  readonly shot: Shot;
  readonly object = new Group();
  readonly nodes: readonly Object3D[];
  /** By index in the file. */
  readonly joints: ReadonlyMap<number, Object3D>;
  readonly roles: ReadonlyMap<Object3D, string>;
  /** How far the floor has passed, in metres. */
  readonly travelled = new Vector3();
  private readonly carrier = new Group();
  private readonly bones: Bones;
  private readonly hasMesh: boolean;
  private readonly action: AnimationAction | undefined;
  /** Of a clip that walks in place. */
  private readonly velocity: Vector3;
  /** Where its middle is over the floor, at even times. */
  private readonly path: Vector3[];

  constructor(shot: Shot) {
    const { figure, map, animation, facts, hidden } = (this.shot = shot);
    const root = new Group().add(clone(figure.scene));
    this.nodes = listNodes(root);
    for (const node of this.nodes) {
      const visible = node.visible && !(hidden.includes(figure.labels[+node.name]) && !('isBone' in node));
      Object.assign(node, { castShadow: true, frustumCulled: false, visible });
    }
    this.hasMesh = this.nodes.some((node) => node instanceof Mesh);
    const body = map ? { ...map, height_m: map.height, floor_m: map.floor } : boundingBody(root);

    const numbered = this.nodes.filter(({ name }) => /^\d+$/.test(name));
    const byIndex = new Map(numbered.map((node) => [+node.name, node]));
    const roles = Object.entries(map?.roles ?? {}).map(([role, { node }]) => [byIndex.get(node), role]);
    this.roles = new Map(roles.filter((pair): pair is [Object3D, string] => pair[0] !== undefined));
    const hasSkin = numbered.some((node) => 'isBone' in node);
    const isJoint = (node: Object3D) => 'isBone' in node || this.roles.has(node) || !hasSkin;
    this.joints = new Map([...byIndex].filter(([, node]) => isJoint(node)));
    this.bones = new Bones([...this.joints.values()], this.roles, this.hasMesh);

    const hips = byIndex.get(map?.roles.hips?.node ?? -1) ?? root;
    const placeOf = (node: Object3D) => node.getWorldPosition(new Vector3());
    stand(root, body, 1);
    root.updateMatrixWorld(true);
    // The camera follows the middle of this, which a creature's hips are far from.
    const box = new Box3().expandByPoint(placeOf(hips));
    if (map?.body === 'creature') {
      box.expandByObject(root, true);
      for (const joint of this.roles.keys()) box.expandByPoint(placeOf(joint));
    }
    const { x, z } = box.getSize(new Vector3());
    const scale = Math.min(HEIGHT / (body.height_m || HEIGHT), LENGTH / Math.max(x, z));
    const toMiddle = box.getCenter(new Vector3()).sub(placeOf(hips)).multiplyScalar(scale);
    stand(root, body, scale);
    this.object.add(this.carrier.add(root), this.bones.mesh);

    this.action = animation && new AnimationMixer(root).clipAction(animation).play();
    const heading = (facts.heading_deg ?? 0) * DEGREE;
    const speed = facts.travels ? 0 : (facts.speed_m_s ?? 0) * scale;
    this.velocity = new Vector3(Math.sin(heading), 0, Math.cos(heading)).multiplyScalar(speed);
    const duration = durationOf(shot);
    const steps = Math.max(1, Math.round(duration / KNOT_S));
    this.path = Array.from({ length: steps + 1 }, (_, step) => {
      this.pose((duration * step) / steps);
      return placeOf(hips).add(toMiddle).setY(0);
    });
  }

  /** `elapsed` runs on over the loops, so that the floor does not jump at the seam. */
  seek(elapsed: number, { follow, skeleton }: { follow: boolean; skeleton: boolean }): void {
    const { path, travelled } = this;
    const duration = durationOf(this.shot);
    const time = timeIn(duration, elapsed);
    this.pose(time);
    const along = follow && duration > 0 ? (time / duration) * (path.length - 1) : 0;
    const knot = Math.min(Math.floor(along), path.length - 2);
    travelled.lerpVectors(path[knot], path[knot + 1], along - knot);
    this.carrier.position.copy(travelled).negate();
    const loops = follow && duration > 0 ? Math.round((elapsed - time) / duration) : 0;
    travelled.addScaledVector(path[path.length - 1], loops).addScaledVector(path[0], -loops);
    travelled.addScaledVector(this.velocity, elapsed);
    this.carrier.updateMatrixWorld(true);
    this.bones.mesh.visible = skeleton || !this.hasMesh;
    if (this.bones.mesh.visible) this.bones.update();
  }

  /** The node that the tool calls by this name. */
  named(label: string): Object3D | undefined {
    const all = this.nodes.filter(({ name }) => name !== '' && this.shot.figure.labels[+name] === label);
    return all.find((node) => 'isBone' in node) ?? all[0];
  }

  dispose(): void {
    this.bones.dispose();
    for (const node of this.nodes) (node as Partial<SkinnedMesh>).skeleton?.dispose();
  }

  private pose(time: number): void {
    if (!this.action) return;
    this.action.time = time + (this.shot.span?.[0] ?? 0);
    this.action.getMixer().update(0);
  }
}
