import type { ClipFacts, JointFacts } from '../facts.js';

/** The `springs` section that `clipwright add --rig` stores with a clip. Lengths are in the model's own units. */
export interface SpringFacts {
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
  if (springs && springs.version > VERSION) {
    throw new Error(
      `A clip holds version ${springs.version} of clipwright's springs, and this package reads version ` +
        `${VERSION}. Update the clipwright package.`,
    );
  }
  return springs;
}

/** The curve of a clip that is to drive `compression`. None where its keys hold the compression already. */
export function curveName(facts: ClipFacts): string | undefined {
  const springs = springsOf(facts);
  return springs?.baked === false ? springs.curve : undefined;
}
