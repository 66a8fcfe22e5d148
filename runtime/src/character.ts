import type { AnimationClip } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import type { CharacterConfig, Variant } from './config.js';
import { type Action, actionOf } from './group/action.js';
import { type LoadedModel, Model, own, quoted } from './model/model.js';
import { clipsOf, Repertoire } from './motion/repertoire.js';
import { Unit, type UnitOptions } from './unit.js';

/** A model and its config, prepared once. Its units share geometry, materials and clips. */
export class Character {
  /** Starts as the config's. Every unit follows a change at its next update. */
  useNewMotion: boolean;
  readonly config: CharacterConfig;
  /** @internal */
  readonly model: Model;
  private readonly repertoires = new Map<string | undefined, Repertoire>();
  private spawned = 0;

  /** For a model that the game loads itself. Throws if the config does not fit it. */
  constructor(config: CharacterConfig, gltf: LoadedModel) {
    this.config = config;
    this.useNewMotion = config.useNewMotion ?? true;
    this.model = new Model(config, gltf);
    // With the flag off, the file need not hold the new clips at all.
    for (const variant of [undefined, ...Object.keys(config.variants ?? {})]) {
      if (this.useNewMotion) this.repertoire(variant);
      this.oldClips(variant);
    }
    if (this.useNewMotion) for (const name of Object.keys(config.actions ?? {})) this.action(name);
  }

  /** In the game's metres. */
  get height(): number {
    return this.model.height;
  }

  spawn(options: UnitOptions = {}): Unit {
    return new Unit(this, options, this.spawned++);
  }

  /** The speed in m/s at which a gait clip plays at its own rate. */
  speedOf(clip: string): number {
    const found = this.model.clip(clip, 'speedOf');
    const { stride_m = 0, cycles } = this.model.facts(found);
    return (stride_m * (cycles || 1) * this.model.scale) / found.duration;
  }

  /** @internal */
  repertoire(variant: string | undefined): Repertoire {
    const repertoire =
      this.repertoires.get(variant) ??
      new Repertoire(this.model, this.maps(variant).clips, `${path(variant)}clips`);
    this.repertoires.set(variant, repertoire);
    return repertoire;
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

  private maps(variant: string | undefined): Variant {
    const { config } = this;
    const maps = variant === undefined ? config : own(config.variants, variant);
    if (maps) return maps;
    const known = quoted(Object.keys(config.variants ?? {}));
    throw new Error(`${config.model} has no variant ${JSON.stringify(variant)}. Its variants: ${known}.`);
  }
}

const path = (variant: string | undefined) => (variant === undefined ? '' : `variants.${variant}.`);

/**
 * Fetches the config's model and prepares it.
 * @param loader A `GLTFLoader` of the game's own, for Draco or KTX2. The default reads plain and meshopt files.
 */
export async function loadCharacter(
  config: CharacterConfig,
  loader?: { loadAsync(url: string): Promise<LoadedModel> },
): Promise<Character> {
  const loading = (loader ?? new GLTFLoader().setMeshoptDecoder(MeshoptDecoder)).loadAsync(config.model);
  const gltf = await loading.catch((cause: unknown) => {
    const reason = cause instanceof Error ? cause.message : String(cause);
    // A development server answers a wrong path with its front page.
    const advice = /DRACO|KTX2/.test(reason)
      ? 'Pass loadCharacter a GLTFLoader that has that decoder.'
      : 'Check that the server has a GLB at that URL.';
    throw new Error(`Cannot load ${config.model}: ${reason}\n${advice}`, { cause });
  });
  return new Character(config, gltf);
}
