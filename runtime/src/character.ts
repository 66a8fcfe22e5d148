import type { AnimationClip } from 'three';
import type { CharacterConfig, VariantConfig } from './config.js';
import { Crowd, type CrowdOptions } from './crowd/crowd.js';
import { type ClipListener, Listeners } from './events.js';
import { type Action, actionOf } from './group/action.js';
import { type LoadedModel, Model } from './model/model.js';
import { clipsOf, AnimationSet } from './motion/animation-set.js';
import type { RootMotion } from './motion/one-shot.js';
import { standOf } from './motion/partner.js';
import { own, quoted } from './names.js';
import { SceneUnit } from './scene-unit.js';
import type { Unit, UnitOptions } from './unit.js';

/** A model and its config, prepared once. Its units share geometry, materials and clips. */
export class Character {
  /** Starts as the config's. Every unit follows a change at its next update. */
  useNewMotion: boolean;
  readonly config: CharacterConfig;
  /** @internal */
  readonly model: Model;
  /** @internal */
  readonly listeners = new Listeners();
  private readonly animationSets = new Map<string | undefined, AnimationSet>();
  private spawned = 0;

  /** For a model, and the config's `clipFiles`, that the game loads itself. Throws if the config does not fit. */
  constructor(config: CharacterConfig, gltf: LoadedModel, clipFiles: readonly LoadedModel[] = []) {
    this.config = config;
    this.useNewMotion = config.useNewMotion ?? true;
    this.model = new Model(config, gltf, clipFiles);
    // With the flag off, the file need not hold the new clips at all.
    for (const variant of [undefined, ...Object.keys(config.variants ?? {})]) {
      if (this.useNewMotion) this.animationSet(variant);
      this.oldClips(variant);
    }
    if (this.useNewMotion) for (const name of Object.keys(config.actions ?? {})) this.action(name);
  }

  /** In the game's metres. */
  get height(): number {
    return this.model.height;
  }

  spawn(options: UnitOptions = {}): Unit {
    return new SceneUnit(this, options, this.spawned++);
  }

  /** For hundreds or thousands of units. It bakes the clips, which takes a moment. */
  crowd(options: CrowdOptions): Crowd {
    return new Crowd(this, options);
  }

  /**
   * Like `unit.on`, for all of this character's units.
   * @returns A function that removes the listener.
   */
  on(event: string, listener: ClipListener): () => void {
    return this.listeners.add(event, listener);
  }

  /** Where an action's clip ends, for a unit that starts it at the origin and faces +Z. */
  rootMotionOf(action: string): RootMotion {
    const [x = 0, z = 0, turn = 0] =
      this.animationSet(undefined).action(action)[0].motion.root?.slice(-3) ?? [];
    return { x, z, turn };
  }

  /** Where the partner of an action for two starts, for a unit at the origin that faces +Z. */
  partnerOf(action: string): RootMotion {
    return standOf(this.model, this.animationSet(undefined).action(action)[0]);
  }

  /** The speed in m/s at which a gait clip plays at its own rate. 0 for a clip with no stride. */
  speedOf(clip: string): number {
    return this.model.speedOf(this.model.clip(clip, 'speedOf'));
  }

  /** @internal */
  animationSet(variant: string | undefined): AnimationSet {
    const animationSet =
      this.animationSets.get(variant) ??
      new AnimationSet(this.model, this.maps(variant).clips, `${path(variant)}clips`);
    this.animationSets.set(variant, animationSet);
    return animationSet;
  }

  /** @internal */
  oldClips(variant: string | undefined): Map<string, AnimationClip> {
    const { clips, oldClips } = this.maps(variant);
    return clipsOf(this.model, oldClips ?? clips, path(variant) + (oldClips ? 'oldClips' : 'clips'));
  }

  /** @internal */
  action(name: string): Action {
    return actionOf(this.model, name);
  }

  private maps(variant: string | undefined): VariantConfig {
    const { config } = this;
    const maps = variant === undefined ? config : own(config.variants, variant);
    if (maps) return maps;
    const known = quoted(Object.keys(config.variants ?? {}));
    throw new Error(`${config.model} has no variant ${JSON.stringify(variant)}. Its variants: ${known}.`);
  }
}

const path = (variant: string | undefined) => (variant === undefined ? '' : `variants.${variant}.`);
