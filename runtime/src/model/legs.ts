import type { Joints } from './model.js';

export type Side = 'left' | 'right';
type Bone = 'UpperLeg' | 'LowerLeg' | 'Cannon' | 'Foot' | 'Toes';

// Legs are counted from the hindmost pair, the left one first. A humanoid has legs 0 and 1.

export const sideOf = (leg: number): Side => (leg % 2 === 0 ? 'left' : 'right');
export const pairOf = (leg: number): number => leg >> 1;
export const legOf = (side: Side, pair = 0): number => 2 * pair + (side === 'left' ? 0 : 1);

/** As in `leftFoot` and `rightFoot2`. */
export const roleOf = (leg: number, bone: Bone): string =>
  sideOf(leg) + bone + (leg > 1 ? pairOf(leg) + 1 : '');

/** Two for a model whose joints are not known. */
export function legsOf(joints: Joints): number[] {
  const legs = [0, 1];
  while (joints[roleOf(legs.length, 'UpperLeg')] !== undefined) legs.push(legs.length);
  return legs;
}
