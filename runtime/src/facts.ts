/** What `clipwright` stores in an animation's `extras.clipwright`. Lengths are in the model's own units. */
export interface ClipFacts {
  readonly version?: number;
  readonly loop?: boolean;
  /** Ground covered per gait cycle (a step of each foot). 0 without a gait. */
  readonly stride_m?: number;
  /** What a creature's gait is called. */
  readonly gait_name?: GaitName;
  /** Gait cycles in the clip. */
  readonly cycles?: number;
  readonly speed_m_s?: number;
  /** The direction of travel: 0 is forward, 90 the character's left. */
  readonly heading_deg?: number | null;
  /** Whether the keys carry the travel, or play in place. */
  readonly travels?: boolean;
  /** Whether the feet were planted. */
  readonly planted?: boolean;
  readonly footfalls?: readonly Footfall[];
  readonly events?: readonly { readonly name: string; readonly time_s: number }[];
  /** Named curves, as `[seconds, value]` keys joined by straight lines. */
  readonly curves?: Readonly<Record<string, readonly (readonly number[])[]>>;
  readonly body?: BodyFacts;
  readonly partner?: PartnerFacts;
  readonly ride?: RideFacts;
  readonly [section: string]: unknown;
}

/** In a clip for two: the other's clip, and where that one starts. */
export interface PartnerFacts {
  readonly version?: number;
  readonly clip: string;
  /** To this character's left, and ahead of it. */
  readonly position_m: readonly number[];
  /** 180 faces this one. */
  readonly yaw_deg: number;
  /** This model's units for each of the other's. */
  readonly scale: number;
}

export type GaitName = 'walk' | 'trot' | 'pace' | 'gallop' | 'run';

/** In a rider's clip, whose partner is the mount: the seat on each of the two, and its height. */
interface RideFacts {
  readonly version?: number;
  readonly height_m: number;
  readonly seat: AnchorFacts;
  readonly hips: AnchorFacts;
}

/** A point that is skinned to these joints, and the turn from the body's axes to the first one's. */
export interface AnchorFacts {
  readonly joints: readonly (JointFacts & { readonly weight: number; readonly point: readonly number[] })[];
  readonly turn: readonly number[];
}

/** One stay of a foot on the ground. `end_s` is less than `start_s` over the seam of a loop. */
interface Footfall {
  readonly foot: 'left' | 'right';
  /** Its pair of legs, counted from the hindmost. Default 0. */
  readonly pair?: number;
  readonly start_s: number;
  readonly end_s: number;
}

/** The character that a clip was measured on. */
export interface BodyFacts {
  readonly height_m: number;
  readonly floor_m: number;
  readonly up: readonly number[];
  readonly forward: readonly number[];
  /** By role, such as `leftUpperLeg`. */
  readonly joints: Readonly<Record<string, JointFacts>>;
}

/** The index is exact for the file as written; the name outlives tools that reorder nodes. */
export interface JointFacts {
  readonly node: number;
  readonly name: string;
}

const VERSION = 1;

/** The facts stored with a clip, or none for a clip that `clipwright` did not write. */
export function factsOf(clip: { name: string; userData?: Record<string, unknown> }): ClipFacts {
  const facts = (clip.userData?.clipwright ?? {}) as ClipFacts;
  checkVersion(facts.version, VERSION, `The facts of the clip ${JSON.stringify(clip.name)}`);
  return facts;
}

export function checkVersion(stored: number | undefined, known: number, subject: string): void {
  if (stored === undefined || stored <= known) return;
  throw new Error(
    `${subject} are of version ${stored}, and this package reads version ${known}. Update the clipwright package.`,
  );
}
