import { checkVersion, type ClipFacts, type JointFacts } from '../facts.js';

/** The `springs` section that `clipwright add --rig` stores with a clip. Lengths are in the model's own units. */
interface SpringFacts {
  readonly version: number;
  /** Whether the keys hold the compression already. */
  readonly baked: boolean;
  readonly curve: string;
  /** How far the pelvis drops when the curve is at 1. */
  readonly drop_m: number;
  readonly legs: readonly SpringLeg[];
}

export interface SpringLeg {
  readonly side: 'left' | 'right';
  readonly top: JointFacts;
  readonly bottom: JointFacts;
  readonly length_m: number;
  /** The share of its length that the spring may lose. */
  readonly cap: number;
  /** Each joint that slides, with its share of the bottom's slide. */
  readonly sliders: readonly (JointFacts & { readonly share: number })[];
}

const VERSION = 1;

export function springsOf(facts: ClipFacts): SpringFacts | undefined {
  const springs = facts.springs as SpringFacts | undefined;
  checkVersion(springs?.version, VERSION, "A clip's springs");
  return springs;
}

/** The curve of a clip that is to drive `compression`. None where its keys hold the compression already. */
export function curveName(facts: ClipFacts): string | undefined {
  const springs = springsOf(facts);
  return springs?.baked === false ? springs.curve : undefined;
}
