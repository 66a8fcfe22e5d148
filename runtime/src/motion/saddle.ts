import { type Object3D, Vector3 } from 'three';
import { checkVersion, type ClipFacts } from '../facts.js';
import { Anchor } from '../model/anchor.js';
import type { Model } from '../model/model.js';
import type { Motion } from '../model/pose.js';
import type { AnimationSet } from './animation-set.js';
import type { Blend } from './blend.js';
import { Layer } from './layer.js';
import { checkSize } from './partner.js';

const VERSION = 1;
const down = new Vector3();

/** A rider's clip, baked with the seat held still at its height over the origin. */
export interface Ride {
  readonly motion: Motion;
  readonly facts: Required<Pick<ClipFacts, 'ride' | 'partner'>>;
}

/** What all riders of one kind share on all mounts of one kind. */
export class Tack {
  readonly seat: Anchor;
  /** Of the seat, in the rider's metres. */
  readonly height: number;
  /** By the id of the mount's motion. One that has no clip of its own has the idle's. */
  readonly motions: readonly Motion[];

  constructor(rider: AnimationSet, mount: AnimationSet) {
    const rides = rider.rides.filter((ride) => isMadeFor(ride, mount.model));
    const rideOf = ({ name }: Motion) => rides.find(({ facts }) => facts.partner.clip === name);
    const usual = rideOf(mount.idle) ?? rides.at(0);
    if (!usual) {
      throw new Error(
        `${rider.model.config.model} has no clip for riding ${mount.model.config.model}. ` +
          'Make them with `clipwright ride`, or with `mount` in a recipe.',
      );
    }
    checkVersion(
      usual.facts.ride.version,
      VERSION,
      `The seat's facts in ${JSON.stringify(usual.motion.name)}`,
    );
    checkSize(rider.model, mount.model, usual.facts.partner, '--scale');
    this.seat = new Anchor(mount.model, usual.facts.ride.seat);
    this.height = usual.facts.ride.height_m * rider.model.scale;
    this.motions = mount.motions.map((motion) => (rideOf(motion) ?? usual).motion);
  }

  /** Hangs a rider's object from the seat, as it was last read. */
  carry(object: Object3D): void {
    const { place, turn } = this.seat;
    down.x = down.z = 0;
    down.y = -this.height * object.scale.y;
    object.position.copy(down.applyQuaternion(turn)).add(place);
    object.quaternion.copy(turn);
  }
}

function isMadeFor({ motion, facts }: Ride, mount: Model): boolean {
  const clip = mount.clips.find(({ name }) => name === facts.partner.clip);
  const has = ({ name }: { name: string }) =>
    !name || mount.nodes.some((node) => node.userData.name === name);
  return (
    clip !== undefined &&
    Math.abs(clip.duration - motion.duration) < 0.02 &&
    facts.ride.seat.joints.every(has)
  );
}

/** One rider's clips, which play at the times and weights of the mount's. */
export class Saddle extends Layer {
  /** The one for the clip that the mount's legs play. */
  lead: Layer;
  readonly tack: Tack;
  declare parts: readonly Layer[];

  constructor(tack: Tack) {
    super(tack.motions[0]);
    this.tack = tack;
    this.parts = tack.motions.map((motion) => new Layer(motion));
    this.lead = this.parts[0];
  }

  follow({ shown, count, legs }: Blend): void {
    const { parts } = this;
    for (let i = 0; i < parts.length; i++) parts[i].gaitWeight = 0;
    for (let i = 0; i < count; i++) {
      const group = shown[i];
      for (let k = 0; k < (group.parts?.length ?? 1); k++) {
        const { motion, time, gaitWeight } = group.parts ? group.parts[k] : group;
        const own = parts[motion.id];
        own.gaitWeight += group.lowerWeight * (group.parts ? gaitWeight : 1);
        own.time =
          ((motion.isReversed ? motion.duration - time : time) * own.motion.duration) / motion.duration;
      }
    }
    this.lead = parts[legs.motion.id];
  }
}
