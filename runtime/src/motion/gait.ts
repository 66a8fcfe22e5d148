import { clamp, DEGREE, ease, modulo, wrap } from '../maths.js';
import type { Cycle } from './cycle.js';
import { Layer } from './layer.js';
import type { Direction, AnimationSet } from './animation-set.js';
import type { Travel } from './travel.js';

/** Travel within this of the facing is forward, and within this of the opposite is backward. */
const CONE = 55 * DEGREE;
/** A direction is kept until travel is this far outside it. */
const HYSTERESIS = 8 * DEGREE;
/** Seconds for one gait clip to give way to another. */
const FADE = 0.25;
/** A walk plays alone up to this share of its own speed, and a run down to this share of its own. */
const [WALKS_UP_TO, RUNS_DOWN_TO] = [1.25, 0.75];

export class GaitLayer extends Layer {
  /** Its `gaitWeight` before easing. */
  ramp = 0;
  readonly cycle: Cycle;

  constructor(cycle: Cycle) {
    super(cycle.motion);
    this.cycle = cycle;
  }
}

/** Chooses and blends the gait clips, and moves them on by the distance covered. */
export class Gait {
  readonly layers: GaitLayer[] = [];
  /** The clip that suits the travel best. `undefined` if the map has no gait. */
  lead: GaitLayer | undefined;
  /** In cycles. */
  phase = 0;
  /** Cycles a second. */
  cadence = 1;
  /** Whether the phase was set anew in the last `advance`. */
  restarted = false;
  /** Whether a walk and a run may play together, which slides the feet unless they are locked. */
  mixesPaces = true;
  private readonly choices: Record<Direction, GaitLayer[]>;
  private direction: Direction = 'forward';
  private chosen: GaitLayer[];

  constructor({ gaits }: AnimationSet) {
    const layers = (cycles: Cycle[]) => cycles.map((cycle) => new GaitLayer(cycle));
    const { forward, left, right, back } = gaits;
    this.choices = { forward: layers(forward), left: layers(left), right: layers(right), back: layers(back) };
    this.layers = Object.values(this.choices).flat();
    this.lead = this.layers[0];
    this.chosen = this.layers.slice(0, 1);
  }

  /** `fresh` says that no gait clip shows yet, so nothing has to be continuous. */
  advance(travel: Travel, fresh: boolean): void {
    this.choose(travel, fresh);
    const { layers, chosen } = this;
    const slow = chosen[0];
    const fast = chosen[chosen.length - 1];
    const middle = Math.sqrt(slow.cycle.speed * fast.cycle.speed);
    const from = Math.min(WALKS_UP_TO * slow.cycle.speed, 0.95 * middle);
    const to = Math.max(RUNS_DOWN_TO * fast.cycle.speed, 1.05 * middle);
    const haste = slow === fast ? 1 : clamp((travel.speed - from) / (to - from), 0, 1);
    // A run lifts the heel higher, so its feet reach a longer stride without pulling the hips down.
    const lead = haste > (this.lead === fast ? 0.25 : 0.35) ? fast : slow;
    this.lead = lead;
    this.restarted = fresh;
    const pace = this.mixesPaces ? haste : lead === fast ? 1 : 0;
    travel.wantedTwist = wrap(travel.angle - lead.cycle.heading);

    const most = fresh ? 1 : travel.dt / FADE;
    let total = 0;
    for (let i = 0; i < layers.length; i++) {
      const layer = layers[i];
      const wanted = layer === fast ? pace : layer === slow ? 1 - pace : 0;
      if (wanted === 0 && layer.ramp === 0) continue;
      layer.ramp += clamp(wanted - layer.ramp, -most, most);
      if (wanted === 0 && layer.ramp < 1e-9) layer.ramp = 0;
      total += layer.gaitWeight = ease(layer.ramp);
    }
    let stride = 0;
    for (let i = 0; i < layers.length; i++) {
      if (layers[i].ramp > 0) stride += (layers[i].gaitWeight /= total) * layers[i].cycle.stride;
    }

    // A first step starts with one foot under the body, and lifts the one nearer the way that it goes.
    if (fresh) this.phase = Math.sin(travel.angle) > 0.1 ? 0.5 : 0;
    this.phase += travel.distance / stride;
    this.cadence = travel.speed / stride;
    for (let i = 0; i < layers.length; i++) {
      if (layers[i].ramp === 0 && layers[i] !== lead) continue;
      const { origin, count, motion } = layers[i].cycle;
      layers[i].time = modulo(origin + (this.phase * motion.duration) / count, motion.duration);
    }
  }

  private choose(travel: Travel, fresh: boolean): void {
    const { choices, direction: before } = this;
    const off = Math.abs(travel.angle);
    const side = travel.angle > 0 ? 'left' : 'right';
    // Without a sidestep the forward and the backward clip share the sides, and the hips turn farther.
    const cone = choices[side].length > 0 ? CONE : 95 * DEGREE;
    const slack = fresh ? 0 : HYSTERESIS;
    const forward = off < cone + (before === 'forward' ? slack : -slack);
    const back = Math.PI - off < CONE + (before === 'back' ? slack : -slack) || choices[side].length === 0;
    const direction = forward ? 'forward' : back ? 'back' : side;
    if (choices[direction].length === 0) return;
    this.direction = direction;
    this.chosen = choices[direction];
  }
}
