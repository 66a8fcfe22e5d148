import { Vector3 } from 'three';

export const UP = new Vector3(0, 1, 0);
export const DEGREE = Math.PI / 180;

/**
 * Per-frame code fills this in and copies it to a quaternion. `Quaternion.set` would make garbage: wherever V8
 * does not inline a call, it boxes the fractions that are passed.
 */
export const raw = { x: 0, y: 0, z: 0, w: 1 };

/** The same angle between -π and π. */
export const wrap = (angle: number): number => angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));

/** The remainder, never negative. */
export const modulo = (value: number, period: number): number => value - period * Math.floor(value / period);

export const clamp = (value: number, low: number, high: number): number =>
  Math.max(low, Math.min(high, value));

/** Eases a share from 0 to 1 at both ends. */
export const ease = (share: number): number => share * share * (3 - 2 * share);
