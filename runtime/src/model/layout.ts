import { type AnimationClip, type Bone, type KeyframeTrack, type Mesh, PropertyBinding } from 'three';
import { legsOf, roleOf } from './legs.js';
import type { Model } from './model.js';

const PROPERTIES = ['quaternion', 'position', 'scale', 'morphTargetInfluences'] as const;
type Property = (typeof PROPERTIES)[number];

/** One property of one node, and where a pose holds it. */
interface Channel {
  readonly node: number;
  readonly property: Property;
  readonly at: number;
}

/** A stretch of a pose that is blended as one: quaternions from `start`, plain numbers from `numbers`. */
export interface Part {
  readonly start: number;
  readonly numbers: number;
  readonly end: number;
}

/** Node indices. A foot need not hang from its shin. */
export interface LegJoints {
  readonly thigh: number;
  readonly shin: number;
  readonly foot: number;
  readonly toes: number | undefined;
}

/** Offsets within a foot's part: its rotation, its toes' local rotation, and its ankle's position. */
export const FOOT = { turn: 0, toes: 4, place: 8, size: 11 } as const;

const SPINE = ['spine', 'chest', 'upperChest'];
const ABOVE_SPINE = ['neck', 'head', 'leftShoulder', 'rightShoulder', 'leftUpperArm', 'rightUpperArm'];

/**
 * What each number of a pose means. Besides the nodes' local transforms, a pose holds a few figures in the
 * frame's space (the floor is y = 0, +Z is forward, metres), which blend better than what they derive from.
 */
export class Layout {
  readonly channels: Channel[] = [];
  readonly lower: Part;
  readonly upper: Part;
  readonly feet: readonly Part[];
  readonly size: number;
  /** The rotation of the lowest spine joint, in the frame's space. */
  readonly torso: number;
  /** How far a jump's own keys lift the body. */
  readonly rise: number;
  /** The value of the curve that compresses spring legs. */
  readonly compression: number;

  /** All, or none if the rig has no knees and feet to steer. */
  readonly legs: readonly LegJoints[];
  /** From the waist up. */
  readonly spine: readonly number[];
  /** The legs, the spine and all that they hang from, parents first. */
  readonly chain: readonly number[];
  /** Whether a node belongs to the upper body. */
  readonly isUpper: (node: number) => boolean;

  constructor(model: Model, clips: readonly AnimationClip[]) {
    const { joints, nodes } = model;
    const thighs = legsOf(joints).flatMap((leg) => joints[roleOf(leg, 'UpperLeg')] ?? []);
    const aboveLegs = (roles: string[]) =>
      roles.flatMap((role) => joints[role] ?? []).filter((top) => !thighs.some((n) => model.isUnder(n, top)));
    const reaching = (ends: readonly number[]) =>
      [...nodes.keys()].filter((node) => ends.some((end) => model.isUnder(end, node)));
    const canSteer = (ends: number[]) => reaching(ends).every((node) => isEven(nodes[node].scale.toArray()));

    const legs = legsOf(joints).flatMap((leg) => {
      const [thigh, shin, foot, toes] = (['UpperLeg', 'LowerLeg', 'Foot', 'Toes'] as const).map(
        (bone) => joints[roleOf(leg, bone)],
      );
      return thigh && shin && foot && canSteer([shin, foot]) ? [{ thigh, shin, foot, toes }] : [];
    });
    this.legs = legs.length === thighs.length ? legs : [];
    this.spine = aboveLegs(SPINE).filter((node) => canSteer([node]));
    const steered = this.legs.flatMap(({ shin, foot, toes }) => [shin, foot, toes ?? foot]);
    this.chain = reaching([...steered, ...this.spine, joints.hips ?? 0]);

    const keyed = new Set(clips.flatMap((clip) => [...tracksOf(model, clip).keys()]));
    // Every bone's rotation is written in every frame, so that a game's edits cannot pile up on it.
    const isUsed = (node: number, property: Property) =>
      keyed.has(key(node, property)) ||
      (property !== 'morphTargetInfluences' && this.chain.includes(node)) ||
      (property === 'quaternion' && (nodes[node] as Bone).isBone);

    let at = 0;
    const reserve = (count: number) => (at += count) - count;
    const part = (members: number[], spare: number): Part => {
      const start = reserve(4);
      let numbers = 0;
      for (const property of PROPERTIES) {
        for (const node of members.filter((node) => isUsed(node, property))) {
          this.channels.push({ node, property, at: reserve(restValue(model, node, property).length) });
        }
        numbers ||= at;
      }
      return { start, numbers, end: reserve(spare) + spare };
    };
    const tops = aboveLegs([...SPINE, ...ABOVE_SPINE]);
    const isUpper = (this.isUpper = (node: number) => tops.some((top) => model.isUnder(node, top)));
    this.lower = part(
      [...nodes.keys()].filter((node) => !isUpper(node)),
      2,
    );
    this.upper = part([...nodes.keys()].filter(isUpper), 0);
    this.feet = this.legs.map(() => ({ start: at, numbers: at + FOOT.place, end: (at += FOOT.size) }));
    this.size = at;
    this.torso = this.upper.start;
    this.rise = this.lower.end - 2;
    this.compression = this.lower.end - 1;
  }

  /** Where a pose holds a property. Every node of the chain has all three of a transform. */
  at(node: number, property: Property): number {
    return this.channels.find((channel) => channel.node === node && channel.property === property)?.at ?? -1;
  }
}

export const key = (node: number, property: Property): string => `${node}.${property}`;

/** A clip's tracks by `key`. */
export function tracksOf(model: Model, clip: AnimationClip): Map<string, KeyframeTrack> {
  const tracks = new Map<string, KeyframeTrack>();
  for (const track of clip.tracks) {
    const { nodeName, propertyName } = PropertyBinding.parseTrackName(track.name);
    const node = model.nodes.findIndex((node) => node.name === nodeName);
    const property = PROPERTIES.find((property) => property === propertyName);
    if (node >= 0 && property) tracks.set(key(node, property), track);
  }
  return tracks;
}

export function restValue(model: Model, index: number, property: Property): number[] {
  const node = model.nodes[index] as Mesh;
  return property === 'morphTargetInfluences' ? (node[property] ?? []) : node[property].toArray();
}

const isEven = ([x, y, z]: number[]) => Math.abs(y / x - 1) + Math.abs(z / x - 1) < 2e-3;
