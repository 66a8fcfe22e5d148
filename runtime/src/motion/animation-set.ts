import type { AnimationClip } from 'three';
import type { ClipMap } from '../config.js';
import type { ClipFacts } from '../facts.js';
import { curveName } from '../ground/springs.js';
import { Baker, type BakeOptions } from '../model/bake.js';
import { Chain } from '../model/chain.js';
import { Layout } from '../model/layout.js';
import { legsOf } from '../model/legs.js';
import type { Model } from '../model/model.js';
import type { Motion } from '../model/pose.js';
import { DEGREE } from '../maths.js';
import { own, quoted } from '../names.js';
import { type Cycle, cycleOf, reversed } from './cycle.js';
import { flightOf, type Jump, measureRise } from './jump.js';
import { LegLinks } from './leg-links.js';
import { type Ride, Tack } from './saddle.js';
import { cued, type CuedClip } from './one-shot.js';

export type Direction = 'forward' | 'left' | 'right' | 'back';
type Slot = keyof ClipMap;

/** The slow and the fast slot of each direction, and the heading (degrees) of a clip that stores none. */
const GAITS: Record<Direction, readonly [Slot, Slot, number]> = {
  forward: ['walk', 'run', 0],
  left: ['left', 'runLeft', 90],
  right: ['right', 'runRight', -90],
  back: ['back', 'runBack', 180],
};
const SLOTS = [
  'idle',
  'jump',
  'guard',
  'death',
  'turnLeft',
  'turnRight',
  ...Object.values(GAITS).flatMap(([a, b]) => [a, b]),
];

/** A turn clip turns by at least this much. */
const LEAST_TURN = 20 * DEGREE;

/** The clips that a map names. `setting` is the map's place in the config. */
export function clipsOf(model: Model, map: ClipMap, setting: string): Map<string, AnimationClip> {
  const entries = Object.entries({ ...map }).filter(([, name]) => name !== undefined);
  const unknown = entries.find(([slot]) => !SLOTS.includes(slot));
  if (unknown || map?.idle === undefined) {
    const fault = unknown ? `has an unknown slot ${JSON.stringify(unknown[0])}` : 'needs an idle clip';
    throw new Error(`${model.config.model}: ${setting} ${fault}. The slots are ${SLOTS.join(', ')}.`);
  }
  return new Map(entries.map(([slot, name]) => [slot, model.clip(name, `${setting}.${slot}`)]));
}

/** All that the units of one clip map can play, prepared once and shared. */
export class AnimationSet {
  readonly model: Model;
  readonly layout: Layout;
  readonly chain: Chain;
  readonly legs: readonly LegLinks[];
  readonly facts: ClipFacts[];
  readonly idle: Motion;
  readonly guard: Motion | undefined;
  /** The slot's clip and its alternatives. */
  readonly deaths: readonly CuedClip[];
  readonly turnLeft: Motion | undefined;
  readonly turnRight: Motion | undefined;
  readonly jump: Jump | undefined;
  /** Per direction, none, one or two cycles, the slower first. */
  readonly gaits: Record<Direction, Cycle[]> = { forward: [], left: [], right: [], back: [] };
  /** Each action's clip and its alternatives. */
  readonly actions = new Map<string, readonly CuedClip[]>();
  /** Every clip of the model that `clipwright ride` made. */
  readonly rides: readonly Ride[];
  private readonly baker: Baker;
  /** A creature's first gait, which the others are phased against. */
  private first: Cycle | undefined;
  private readonly tacks = new WeakMap<AnimationSet, Tack>();

  constructor(model: Model, map: ClipMap, setting: string) {
    const clips = clipsOf(model, map, setting);
    const choices = (clip: AnimationClip | undefined) => (clip ? [clip, ...model.alternatives(clip)] : []);
    const deaths = choices(clips.get('death'));
    const actions = Object.entries(model.config.actions ?? {}).map(
      ([name, { clip }]) => [name, choices(model.clip(clip, `actions.${name}.clip`))] as const,
    );
    const rides = model.clips.flatMap((clip) => {
      const { ride, partner } = model.facts(clip);
      return ride && partner ? [{ clip, facts: { ride, partner } }] : [];
    });
    const all = [
      ...clips.values(),
      ...deaths,
      ...rides.map(({ clip }) => clip),
      ...actions.flatMap(([, list]) => list),
    ];
    this.model = model;
    this.facts = all.map((clip) => model.facts(clip));
    this.layout = new Layout(model, all);
    this.chain = new Chain(model, this.layout);
    this.baker = new Baker(model, this.layout, this.chain);

    const [guard, jump] = ['guard', 'jump'].map((slot) => clips.get(slot));
    this.idle = this.bake(model.clip(map.idle, setting), { travel: 'strip' });
    this.guard = guard && this.bake(guard, { travel: 'strip' });
    this.jump = jump && this.cutJump(jump);
    this.turnLeft = this.turn(clips.get('turnLeft'), 1, `${setting}.turnLeft`);
    this.turnRight = this.turn(clips.get('turnRight'), -1, `${setting}.turnRight`);
    this.deaths = deaths.map((clip) => cued(this.bake(clip, { travel: 'keep' }), model.facts(clip)));
    this.rides = rides.map(({ clip, facts }) => ({ motion: this.bake(clip, { travel: 'keep' }), facts }));
    const baked = new Map<AnimationClip, CuedClip>();
    for (const clip of new Set(actions.flatMap(([, list]) => list))) {
      baked.set(clip, cued(this.bake(clip, { travel: 'extract' }), model.facts(clip)));
    }
    for (const [name, list] of actions)
      this.actions.set(
        name,
        list.flatMap((clip) => baked.get(clip) ?? []),
      );

    for (const direction of Object.keys(GAITS) as Direction[]) {
      const [slow, fast, heading] = GAITS[direction];
      const named = [slow, fast].flatMap((slot) => clips.get(slot) ?? []);
      const cycles = [...new Set(named)].map((clip) => this.cycle(clip, heading, false));
      this.gaits[direction] = cycles.sort((a, b) => a.speed - b.speed);
    }
    const ahead = clips.get('walk') ?? clips.get('run');
    if (ahead && this.gaits.back.length === 0) this.gaits.back.push(this.cycle(ahead, 0, true));

    const motions = [this.idle, ...Object.values(this.gaits).flatMap((list) => list.map((c) => c.motion))];
    this.legs = this.layout.legs.map((joints) => new LegLinks(this.chain, joints, motions, model.height));
  }

  /** Whether any clip leaves its spring legs for the runtime to press. */
  get pressesSprings(): boolean {
    return this.facts.some((facts) => curveName(facts) !== undefined);
  }

  /** Every motion, by id. */
  get motions(): readonly Motion[] {
    return this.baker.motions;
  }

  /** For riding a unit of that set. Throws if no clip was made for that. */
  tackFor(mount: AnimationSet): Tack {
    const tack = this.tacks.get(mount) ?? new Tack(this, mount);
    this.tacks.set(mount, tack);
    return tack;
  }

  action(name: string): readonly CuedClip[] {
    const clips = this.actions.get(name);
    if (clips) return clips;
    throw new Error(
      `${this.model.config.model}: there is no action ${JSON.stringify(name)}. ` +
        `Its actions: ${quoted([...this.actions.keys()])}. Add others to the config's actions.`,
    );
  }

  /** `way` is 1 for the left, and -1 for the right. */
  private turn(clip: AnimationClip | undefined, way: number, setting: string): Motion | undefined {
    if (!clip) return undefined;
    const motion = this.bake(clip, { travel: 'extract' });
    const angle = way * (motion.root?.at(-1) ?? 0);
    if (angle >= LEAST_TURN) return motion;
    throw new Error(
      `${this.model.config.model}: the clip ${JSON.stringify(clip.name)} (${setting} in the config) turns by ` +
        `${Math.round(angle / DEGREE)}° that way. Give the slot a clip from \`clipwright add\` whose keys turn the body.`,
    );
  }

  private bake(clip: AnimationClip, options: BakeOptions): Motion {
    const facts = this.model.facts(clip);
    const curve = curveName(facts);
    return this.baker.bake(clip, {
      ...options,
      compression: curve === undefined ? [] : own(facts.curves, curve),
    });
  }

  private cutJump(clip: AnimationClip): Jump {
    const { model } = this;
    const facts = model.facts(clip);
    const flight = flightOf(facts, clip.duration);
    // A standing jump covers its ground in the air, and a running one all the way through.
    const during = facts.stride_m ? undefined : ([flight.takeOff, flight.touchDown] as const);
    const jump = { ...flight, motion: this.bake(clip, { travel: 'strip', during }) };
    if (model.joints.hips !== undefined) measureRise(jump, this.layout, this.chain, model.joints.hips);
    return jump;
  }

  private cycle(clip: AnimationClip, heading: number, backward: boolean): Cycle {
    const { model } = this;
    const stored = model.facts(clip);
    if (!(typeof stored.stride_m === 'number' && stored.stride_m > 0 && stored.stride_m < Infinity)) {
      const file = model.config.model.replace(/[?#].*|.*\//g, '');
      const spec = `${file}::${clip.name}`.replaceAll("'", String.raw`'\''`);
      throw new Error(
        `${model.config.model}: the clip ${JSON.stringify(clip.name)} has no stride. Measure it with\n` +
          `    clipwright stride '${spec}'\nand put the figure, in the model's own units, in the config's strides.`,
      );
    }
    const motion = this.bake(clip, { travel: 'strip', reversed: backward });
    const facts = { ...stored, heading_deg: stored.heading_deg ?? heading };
    const feet = legsOf(model.joints).map((leg) => this.layout.feet.at(leg));
    const cycle = cycleOf(
      motion,
      backward ? reversed(facts, motion.duration) : facts,
      model.scale,
      feet,
      this.first,
    );
    if (feet.length > 2) this.first ??= cycle;
    return cycle;
  }
}
