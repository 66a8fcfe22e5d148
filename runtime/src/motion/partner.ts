import type { Object3D } from 'three';
import { checkVersion, type PartnerFacts } from '../facts.js';
import { DEGREE, UP } from '../maths.js';
import type { Model } from '../model/model.js';
import type { CuedClip, RootMotion } from './one-shot.js';

const VERSION = 1;
/** Two characters may be this fraction off the sizes that their clips were made for. */
const SIZE_SLACK = 0.02;

function partnerIn(model: Model, { motion }: CuedClip) {
  const clip = model.clip(motion.name, 'an action');
  const { partner } = model.facts(clip);
  const subject = `The clip ${JSON.stringify(clip.name)} of ${model.config.model}`;
  if (!partner) throw new Error(`${subject} is not made for two. Make it with --with, or use unit.play.`);
  checkVersion(partner.version, VERSION, `The partner's facts in ${JSON.stringify(clip.name)}`);
  return partner;
}

/** Where the partner starts, in the game's metres, for a unit at the origin that faces +Z. */
export function standOf(model: Model, clip: CuedClip): RootMotion {
  const { position_m, yaw_deg } = partnerIn(model, clip);
  return { x: position_m[0] * model.scale, z: position_m[1] * model.scale, turn: yaw_deg * DEGREE };
}

/** The one of the partner's `clips` that was made with `clip`. Throws if the two would not meet. */
export function counterpart(
  model: Model,
  clip: CuedClip,
  other: Model,
  clips: readonly CuedClip[],
): CuedClip {
  const partner = partnerIn(model, clip);
  const found = clips.find(({ motion }) => motion.name === partner.clip);
  if (!found) {
    throw new Error(
      `${JSON.stringify(clip.motion.name)} is played with ${JSON.stringify(partner.clip)}. ` +
        `Give that clip to the partner's action, in the config of ${other.config.model}.`,
    );
  }
  checkSize(model, other, partner, '--with-scale');
  return found;
}

/** `flag` is the one that sets the scale in the command that made the clips. */
export function checkSize(model: Model, other: Model, partner: PartnerFacts, flag: string): void {
  const shown = other.scale / model.scale;
  if (Math.abs(shown / partner.scale - 1) <= SIZE_SLACK) return;
  const height = (other.height * partner.scale) / shown;
  throw new Error(
    `${other.config.model} is not the size that ${JSON.stringify(partner.clip)} was made for. ` +
      `Give it a height of ${height.toFixed(2)}, or make the pair with ${flag} ${shown.toPrecision(3)}.`,
  );
}

/** The two objects share a parent. */
export function place(object: Object3D, beside: Object3D, { x, z, turn }: RootMotion): void {
  const { y } = object.position;
  object.position.set(x, 0, z).multiply(beside.scale).applyQuaternion(beside.quaternion);
  object.position.add(beside.position).setY(y);
  // Through the quaternion, a yaw past 90° would come back in `rotation` as turns about all three axes.
  if (beside.rotation.x === 0 && beside.rotation.z === 0) object.rotation.set(0, beside.rotation.y + turn, 0);
  else object.quaternion.setFromAxisAngle(UP, turn).premultiply(beside.quaternion);
}
