import { Group, type Object3D } from 'three';
import type { Character } from './character.js';
import { type ClipListener, Listeners } from './events.js';
import type { Ground } from './ground/ground.js';
import type { OpenOrder } from './group/orders.js';
import type { Anchor } from './model/anchor.js';
import { pairOf, sideOf } from './model/legs.js';
import type { AnimationSet } from './motion/animation-set.js';
import type { Blend } from './motion/blend.js';
import { Footfalls } from './motion/footfalls.js';
import { type CuedClip, OneShot, type PlayOptions } from './motion/one-shot.js';
import { counterpart, place, standOf } from './motion/partner.js';
import { Saddle } from './motion/saddle.js';
import { Travel } from './motion/travel.js';

export interface UnitOptions {
  /** A key of the config's `variants`. */
  readonly variant?: string;
  /** The ground's height in the world, for the soles to follow. See also `raycastGround`. */
  readonly ground?: Ground;
}

/** The clips that a unit shows, or is fading to, and the time in each in seconds. */
export interface Playing {
  readonly legs: { readonly clip: string; readonly time: number };
  readonly upperBody: { readonly clip: string; readonly time: number };
}

const WHOLE: PlayOptions = { body: 'whole' };
const IN_STEP: PlayOptions = { rootMotion: true };
const HERE = { x: 0, z: 0, turn: 0 };
const NO_OPTIONS: PlayOptions = {};

/** One character on screen. The game moves `object`, and `update` makes the body follow. */
export abstract class Unit {
  /** Set its `position` and `rotation.y`. It faces its own +Z. Add it to the scene, unless it is in a crowd. */
  readonly object: Object3D = new Group();
  /** Holds the `guard` clip. */
  braced = false;
  /** Set it from take-off to landing. The game moves `object` through the air. */
  airborne = false;
  /** Plays the `death` clip, and ends the unit's one-shot or group action. */
  dead = false;
  readonly character: Character;

  /** @internal */
  readonly travel: Travel;
  /** @internal */
  readonly shot = new OneShot();
  /** @internal The group action whose events are still to come. */
  order: OpenOrder | undefined;
  /** @internal Whether the shot is the death. */
  fallen = false;
  /** @internal */
  protected readonly serial: number;
  private strikesTold = 0;
  /** As of the last update. */
  private game: object | undefined;
  private listeners: Listeners | undefined;
  private footfalls: Footfalls | undefined;
  private steed: Unit | undefined;
  private land: ((leg: number, time: number) => void) | undefined;

  /** @internal */
  constructor(character: Character, serial: number) {
    this.character = character;
    this.serial = serial;
    this.travel = new Travel(character.model.height);
  }

  /**
   * Poses the unit. Call it once a frame, after moving `object`. A crowd poses its own.
   * @param now The game's time in seconds.
   * @param game The object whose group actions (`ordersOf`) the unit takes part in.
   */
  abstract update(now: number, game?: object): void;

  /**
   * The joint for a role such as `hips` or `leftHand`, or the node of that name in the file. Pose it by hand
   * after `update`. In a crowd it can only be read, for its place in the world.
   */
  abstract joint(role: string): Object3D;

  /** Whether a foot is locked to the ground. A creature's pairs of legs count from the hindmost, which is 0. */
  abstract isPlanted(foot: 'left' | 'right', pair?: number): boolean;

  /** Takes the unit out of the scene and its group action, and frees what it alone holds on the GPU. */
  abstract dispose(): void;

  /** @internal `undefined` while the old motion plays. */
  abstract readonly blend: Blend | undefined;
  /** @internal */
  protected abstract get set(): AnimationSet;
  /** @internal Whose `now` is the time of the last frame. */
  protected abstract get clock(): { readonly now: number };
  /** @internal Poses the unit for the game's time, if that has not happened yet, and reads a seat on it. */
  protected abstract readSeat(seat: Anchor, now: number, game: object | undefined): void;

  /**
   * Plays one of the config's `actions` once, from the last update on. It interrupts the unit's one-shot or
   * group action, and has no cooldown.
   * @returns `false`, with nothing played, for a dead unit or while `useNewMotion` is off.
   */
  play(action: string, options: PlayOptions = NO_OPTIONS): boolean {
    if (!this.character.useNewMotion) return false;
    const clips = this.set.action(action);
    const { body = 'whole', rootMotion } = options;
    if (body !== 'whole' && (body !== 'upper' || rootMotion)) {
      throw new Error(`unit.play takes the body 'whole', or 'upper' without rootMotion, not '${body}'.`);
    }
    if (this.dead) return false;
    this.begin(action, this.choose(clips), options, this.clock);
    return true;
  }

  /**
   * Plays a pair of clips in step, with root motion. It first puts `partner` where the clip has it, which
   * `character.partnerOf` tells beforehand. The two objects must share a parent.
   * @param partnerAction The action of the partner's config that holds the other clip.
   * @returns `false`, with nothing played or moved, where `play` would for either.
   */
  playWith(partner: Unit, action: string, partnerAction: string = action): boolean {
    if (partner === this) throw new Error('unit.playWith takes another unit as the partner.');
    if (!this.character.useNewMotion || !partner.character.useNewMotion) return false;
    const [{ model }, clip] = [this.character, this.choose(this.set.action(action))];
    const theirs = counterpart(model, clip, partner.character.model, partner.set.action(partnerAction));
    if (this.dead || partner.dead) return false;
    place(partner.object, this.object, standOf(model, clip));
    partner.teleport();
    this.begin(action, clip, IN_STEP, this.clock);
    partner.begin(partnerAction, theirs, IN_STEP, this.clock);
    return true;
  }

  /**
   * Seats the unit on a creature, which then moves its `object`. Its actions and its guard play on the upper body. It
   * gets off when either dies. The two objects must share a parent, or their crowds one space.
   * @returns `false`, with nothing changed, if either is dead or has `useNewMotion` off.
   */
  mount(steed: Unit): boolean {
    if (!this.blend || !steed.blend) return false;
    const tack = this.set.tackFor(steed.set);
    if (this.dead || steed.dead) return false;
    this.steed = steed;
    this.blend.saddle = new Saddle(tack);
    return true;
  }

  /** Leaves the unit standing where its mount is. */
  dismount(): void {
    const { steed, blend, object } = this;
    if (steed) place(object, steed.object, HERE);
    if (steed) object.position.y = steed.object.position.y;
    if (blend) blend.saddle = undefined;
    this.steed = undefined;
    this.teleport();
  }

  /** The unit that this one rides. */
  get mounted(): Unit | undefined {
    return this.steed;
  }

  /** Interrupts the one-shot. None of its events follow, not even `end`. */
  stop(): void {
    if (!this.fallen) this.shot.clip = undefined;
  }

  /** The name of the one-shot that plays. */
  get action(): string | undefined {
    return this.shot.clip && !this.fallen && !this.dead ? this.shot.name : undefined;
  }

  /**
   * Calls `listener` from `update`, once for each event of that name. See also `character.on`.
   * @returns A function that removes it.
   */
  on(event: string, listener: ClipListener): () => void {
    return (this.listeners ??= new Listeners()).add(event, listener);
  }

  /** Says that the next move is no step. A move of more than the unit's height in one frame needs no telling. */
  teleport(): void {
    this.travel.teleport();
  }

  /** For tests and debugging: it allocates. */
  get playing(): Playing {
    const [legs, upperBody] = [this.blend?.legs, this.blend?.torso].map((layer) => ({
      clip: layer?.motion.name ?? '',
      time: layer?.time ?? 0,
    }));
    return { legs, upperBody };
  }

  /** @internal The game's time at the last `update`, or `NaN`. */
  get posedAt(): number {
    return this.travel.now;
  }

  /** @internal Takes part in an order, or in none. */
  join(order: OpenOrder | undefined): void {
    // An order that ran out in the frame in which the next is given still has its last events to tell.
    if (order && this.order) this.tellOrder(this.order, this.order.end);
    this.order = order;
    this.strikesTold = 0;
  }

  /** @internal Puts a rider where its mount has the seat at the game's time. Goes before `advance`. */
  sit(now: number, game: object | undefined): void {
    const { steed, travel } = this;
    if (!steed) return;
    const saddle = this.blend?.saddle;
    if (saddle && !this.dead && !steed.dead) steed.readSeat(saddle.tack.seat, now, game);
    if (!saddle || !steed.blend || this.dead || steed.dead) return this.dismount();
    saddle.tack.carry(this.object);
    saddle.follow(steed.blend);
    travel.teleport();
    travel.carried = true;
  }

  /** @internal Moves the clips on to `travel.now`. */
  advance(blend: Blend, game: object | undefined): void {
    const { travel, shot, order } = this;
    this.game = game;
    if (this.dead !== this.fallen) this.fall();
    if (shot.clip) shot.advance(travel, this.steed ? undefined : this.object);
    travel.measure(this.object);
    const acts = order !== undefined && order.book.game === game && travel.now < order.end && !this.dead;
    blend.advance(travel, this, acts ? order : undefined, shot);
    travel.follow();
  }

  /** @internal Whether `tell` may have anything to do. */
  get hasNews(): boolean {
    const { shot, order } = this;
    if (shot.clip && shot.next < shot.clip.cues.length && shot.clip.cues[shot.next].time <= shot.time)
      return true;
    if (order && this.travel.now >= (order.strikes[this.strikesTold] ?? order.end)) return true;
    return this.character.listeners.hearsFootfalls || this.listeners?.hearsFootfalls === true;
  }

  /** @internal Emits the events up to `travel.now`. Any listener may interrupt the clip, or kill the unit. */
  tell(blend: Blend): void {
    const { shot, travel } = this;
    const { clip, starts, name: action } = shot;
    while (clip && shot.clip && shot.starts === starts && this.dead === this.fallen) {
      const cue = clip.cues[shot.next];
      if (!cue || cue.time > shot.time) break;
      if (++shot.next === clip.cues.length) this.stop();
      if (cue.leg !== undefined && blend.legs.motion !== clip.motion) continue;
      this.emit(cue.name, action, clip.motion.name, travel.now - shot.time + cue.time, cue.leg);
    }
    if (this.order) this.tellOrder(this.order, travel.now);
    if (this.character.listeners.hearsFootfalls || this.listeners?.hearsFootfalls) this.tellFootfalls(blend);
  }

  private begin(action: string, clip: CuedClip, options: PlayOptions, clock: { readonly now: number }): void {
    this.order?.book.cancel([this]);
    this.fallen = false;
    this.shot.start(action, clip, options, clock);
  }

  private tellFootfalls(blend: Blend): void {
    this.land ??= (leg, time) => this.emit('footfall', undefined, this.playing.legs.clip, time, leg);
    (this.footfalls ??= new Footfalls()).find(blend, this.travel, this.land);
  }

  private tellOrder(order: OpenOrder, until: number): void {
    if (order.book.game !== this.game) return;
    while (this.order === order && !this.dead && order.strikes[this.strikesTold] <= until) {
      this.emit(order.event, order.action, order.clip, order.strikes[this.strikesTold++], undefined);
    }
    if (this.order !== order || until < order.end) return;
    this.order = undefined;
    if (!this.dead) this.emit('end', order.action, order.clip, order.end, undefined);
  }

  private emit(
    name: string,
    action: string | undefined,
    clip: string,
    time: number,
    leg: number | undefined,
  ): void {
    const { listeners, character } = this;
    if (!listeners?.hears(name) && !character.listeners.hears(name)) return;
    const [foot, pair] = leg === undefined ? [] : [sideOf(leg), pairOf(leg)];
    const event = { name, unit: this, action, clip, time, foot, pair };
    listeners?.emit(event);
    character.listeners.emit(event);
  }

  /** Starts the death, or gets up from it. */
  private fall(): void {
    const { shot, set } = this;
    shot.clip = undefined;
    this.fallen = this.dead;
    if (this.dead && set.deaths.length > 0) shot.start('death', this.choose(set.deaths), WHOLE, this.travel);
  }

  /** Neighbours differ, a unit does not repeat itself, and every run of the game chooses the same. */
  private choose(clips: readonly CuedClip[]): CuedClip {
    return clips[(this.serial + this.shot.starts) % clips.length];
  }
}
