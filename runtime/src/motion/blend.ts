import { ease, modulo } from '../maths.js';
import type { Part } from '../model/layout.js';
import { clear, type Motion, normalise, type Pose } from '../model/pose.js';
import type { AnimationSet } from './animation-set.js';
import { Gait } from './gait.js';
import { Layer } from './layer.js';
import type { OneShot } from './one-shot.js';
import type { Saddle } from './saddle.js';
import type { Travel } from './travel.js';
import { Turner } from './turn.js';

/** Seconds to fade between clips, and into a jump, a landing or a one-shot. */
const [FADE, QUICK_FADE] = [0.2, 0.16];

/** What the game says of a unit, besides where it is. */
export interface Intent {
  readonly braced: boolean;
  readonly airborne: boolean;
  readonly dead: boolean;
}

/** A group action as a unit sees it. */
export interface GroupAction {
  readonly action: string;
  /** The game's time at which the clip starts. */
  readonly start: number;
  readonly loops: boolean;
}

/** Decides which clips one unit shows, at what times and weights, and blends them. */
export class Blend {
  readonly gait: Gait;
  /** What the legs play, or are fading to. */
  legs: Layer;
  /** What the upper body plays, or is fading to. */
  torso: Layer;
  /** Whether the legs stand on something. */
  grounded = true;
  /** The first `count` have some weight. */
  readonly shown: Layer[] = [];
  count = 0;
  /** Stands for all of the gait's layers. */
  readonly walking: Layer;
  readonly turner: Turner | undefined;
  /** What the legs play while the unit rides. */
  saddle: Saddle | undefined;

  private readonly idle: Layer;
  private readonly guard: Layer | undefined;
  private readonly flight: Layer | undefined;
  private readonly landing: Layer | undefined;
  /** For the clips that come and go. Each start takes a free one, so that a clip can fade into itself. */
  private readonly pool: Layer[] = [];
  private acting: Layer | undefined;
  private action: GroupAction | undefined;
  private shooting: Layer | undefined;
  private shots = 0;
  private airTime = 0;
  private fresh = true;
  private readonly set: AnimationSet;

  /** `serial` tells units apart, so that a crowd does not breathe in unison. */
  constructor(set: AnimationSet, serial: number) {
    const { idle, guard, jump, turnLeft, turnRight } = set;
    this.set = set;
    this.gait = new Gait(set);
    this.legs = this.torso = this.idle = new Layer(idle);
    this.guard = guard && new Layer(guard);
    this.flight = jump && new Layer(jump.motion);
    this.landing = jump && new Layer(jump.motion);
    this.walking = new Layer(idle);
    this.walking.parts = this.gait.layers;
    this.turner = turnLeft || turnRight ? new Turner(turnLeft, turnRight) : undefined;
    this.idle.time = ((serial * 0.618034) % 1) * idle.duration;
  }

  advance(travel: Travel, intent: Intent, action: GroupAction | undefined, shot: OneShot): void {
    const { gait, walking, idle, guard } = this;
    idle.time = modulo(idle.time + travel.dt, idle.motion.duration);
    if (guard) guard.time = modulo(guard.time + travel.dt, guard.motion.duration);
    const shooting = this.shoot(shot);
    const acting = shooting ?? this.act(travel, action);
    const held = acting ?? (intent.braced ? guard : undefined);
    if (this.saddle) return this.ride(travel, this.saddle, held, shooting !== undefined);
    const jumping = this.jump(travel, intent);

    const whole = shot.body === 'whole' ? shooting : undefined;
    const flies = intent.airborne && jumping !== undefined;
    const moves = travel.moving && !flies && !whole && !intent.dead && gait.lead !== undefined;
    if (moves) gait.advance(travel, !walking.isShown);
    else if (!intent.airborne || whole) travel.wantedTwist = 0;

    const stance = shooting && shot.body === 'upper' ? (intent.braced ? guard : undefined) : acting;
    const mayTurn = !moves && !whole && !jumping && !intent.airborne && !intent.dead;
    const turning = this.turn(travel, mayTurn && (!stance || stance === guard));
    const standing = turning ?? stance ?? (intent.braced ? guard : undefined) ?? idle;
    const lower = whole ?? (moves ? walking : (jumping ?? standing));
    const upper = held ?? lower;
    const quick = jumping !== undefined || this.flight?.isShown || (shooting !== undefined && !intent.dead);
    this.fade(travel, lower, upper, quick);
    this.legs = lower === walking ? (gait.lead ?? idle) : lower;
    this.torso = upper === walking ? this.legs : upper;
    this.grounded = !intent.airborne && !(intent.dead && whole);
  }

  mix(pose: Pose): void {
    const { shown, count, set } = this;
    for (let i = 0; i < count; i++) shown[i].weight = shown[i].lowerWeight;
    this.mixPart(pose, set.layout.lower);
    for (let i = 0; i < count; i++) shown[i].weight = shown[i].upperWeight;
    this.mixPart(pose, set.layout.upper);
  }

  /** Whatever else a rider plays is for the upper body. */
  private ride(travel: Travel, saddle: Saddle, held: Layer | undefined, quick: boolean): void {
    travel.wantedTwist = 0;
    this.turn(travel, false);
    this.fade(travel, saddle, held ?? saddle, quick);
    this.legs = saddle.lead;
    this.torso = held ?? saddle.lead;
    this.grounded = false;
  }

  private mixPart(pose: Pose, part: Part): void {
    const { shown } = this;
    clear(pose, part);
    for (let i = 0; i < this.count; i++) {
      const { parts, weight } = shown[i];
      if (weight > 0 && !parts) shown[i].addTo(pose, part);
      for (let k = 0; parts && k < parts.length; k++) {
        parts[k].weight = weight * parts[k].gaitWeight;
        if (parts[k].weight > 0) parts[k].addTo(pose, part);
      }
    }
    normalise(pose, part);
  }

  /** Fades these two in and all others out. */
  private fade(travel: Travel, lower: Layer, upper: Layer, quick: boolean): void {
    const { shown } = this;
    const most = this.fresh ? 1 : travel.dt / (quick ? QUICK_FADE : FADE);
    this.fresh = false;
    if (this.count === 1 && shown[0] === lower && lower === upper && lower.lower + lower.upper === 2) return;
    this.show(lower);
    this.show(upper);
    let lowerSum = 0;
    let upperSum = 0;
    let kept = 0;
    for (let i = 0; i < this.count; i++) {
      const layer = shown[i];
      const isWanted = layer === lower || layer === upper;
      layer.lower = layer === lower ? Math.min(1, layer.lower + most) : Math.max(0, layer.lower - most);
      layer.upper = layer === upper ? Math.min(1, layer.upper + most) : Math.max(0, layer.upper - most);
      lowerSum += layer.lowerWeight = ease(layer.lower);
      upperSum += layer.upperWeight = ease(layer.upper);
      if (layer.coasts && !isWanted && layer !== this.acting) layer.time += travel.dt;
      layer.isShown = isWanted || layer.lower + layer.upper > 0;
      if (layer.isShown) shown[kept++] = layer;
    }
    this.count = kept;
    for (let i = 0; i < kept; i++) {
      shown[i].lowerWeight /= lowerSum;
      shown[i].upperWeight /= upperSum;
    }
  }

  private show(layer: Layer): void {
    if (!layer.isShown) this.shown[this.count++] = layer;
    layer.isShown = true;
  }

  private start(motion: Motion): Layer {
    const { pool } = this;
    let at = 0;
    while (at < pool.length && (pool[at].isShown || pool[at] === this.acting)) at++;
    const layer = (pool[at] ??= new Layer(motion));
    layer.restart(motion);
    layer.coasts = true;
    this.show(layer);
    return layer;
  }

  private shoot(shot: OneShot): Layer | undefined {
    if (!shot.clip) return undefined;
    if (!this.shooting || this.shots !== shot.starts) this.shooting = this.start(shot.clip.motion);
    this.shots = shot.starts;
    this.shooting.time = shot.time;
    return this.shooting;
  }

  /** Seeks the action from the order's start, so that no unit drifts. It plays on while it fades out. */
  private act(travel: Travel, action: GroupAction | undefined): Layer | undefined {
    if (action && action !== this.action) {
      const clip = this.set.actions.get(action.action)?.[0];
      this.action = action;
      this.acting = clip && this.start(clip.motion);
    }
    const { acting, action: latest } = this;
    if (!acting || !latest) return undefined;
    const elapsed = travel.now - latest.start;
    if (elapsed >= 0) acting.time = latest.loops ? modulo(elapsed, acting.motion.duration) : elapsed;
    return action && elapsed >= 0 ? acting : undefined;
  }

  private turn(travel: Travel, mayTurn: boolean): Layer | undefined {
    const { turner } = this;
    if (!turner) return undefined;
    travel.holdsLag = false;
    if (!mayTurn) return (turner.layer = undefined);
    const motion = turner.advance(travel);
    if (motion) turner.layer = this.start(motion);
    return turner.layer;
  }

  /** The flight or the landing, while either plays. */
  private jump(travel: Travel, intent: Intent): Layer | undefined {
    const { flight, landing } = this;
    const { jump } = this.set;
    if (!flight || !landing || !jump) return undefined;
    if (intent.airborne) {
      this.airTime = flight.lower > 0 ? this.airTime + travel.dt : 0;
      // Nobody knows how long the game's flight lasts, so the clip slows toward the pose that it lands in.
      const span = jump.touchDown - jump.takeOff;
      const progress = this.airTime / span;
      const slowed = progress < 0.7 ? progress : 1 - 0.3 * Math.exp((0.7 - progress) / 0.3);
      flight.time = jump.takeOff + span * (jump.loops ? progress % 1 : slowed);
      return flight;
    }
    if (this.legs === flight && landing.lower === 0) landing.time = jump.touchDown;
    else landing.time += travel.dt;
    const lands = this.legs === flight || this.legs === landing;
    return lands && landing.time < jump.motion.duration - QUICK_FADE ? landing : undefined;
  }
}
