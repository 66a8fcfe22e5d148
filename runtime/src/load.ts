import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Character } from './character.js';
import type { CharacterConfig } from './config.js';
import { Speaker } from './group/speaker.js';
import type { LoadedModel } from './model/model.js';
import { reasonOf } from './names.js';

export interface LoadOptions {
  /** A `GLTFLoader` of the game's own, for Draco or KTX2. The default reads plain and meshopt files. */
  readonly loader?: { loadAsync(url: string): Promise<LoadedModel> };
}

/** Fetches the config's model and prepares it. Rejects if the config does not fit the model. */
export async function loadCharacter(config: CharacterConfig, options: LoadOptions = {}): Promise<Character> {
  const loader: LoadOptions['loader'] = options.loader ?? new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  const gltf = await loader.loadAsync(config.model).catch((cause: unknown) => {
    const reason = reasonOf(cause);
    // A development server answers a wrong path with its front page.
    const advice = /DRACO|KTX2/.test(reason)
      ? 'Give loadCharacter a `loader` option: a GLTFLoader that has that decoder.'
      : 'Check that the server has a GLB at that URL.';
    throw new Error(`Cannot load ${config.model}: ${reason}\n${advice}`, { cause });
  });
  return new Character(config, gltf);
}

/** Fetches and decodes the sounds of one or more characters. */
export async function loadSpeaker(
  context: BaseAudioContext,
  configs: CharacterConfig | readonly CharacterConfig[],
): Promise<Speaker> {
  const sounds = [configs].flat().flatMap((config) => Object.values(config.sounds ?? {}));
  const files = new Set(sounds.flatMap(({ variants, rank = [] }) => [...variants, ...rank]));
  const load = async (file: string): Promise<[string, AudioBuffer]> => {
    try {
      const response = await fetch(file);
      if (!response.ok) throw new Error(`the server answered ${response.status}`);
      return [file, await context.decodeAudioData(await response.arrayBuffer())];
    } catch (cause) {
      throw new Error(`Cannot load the sound ${file}: ${reasonOf(cause)}. Check its URL in the config.`, {
        cause,
      });
    }
  };
  return new Speaker(context, new Map(await Promise.all([...files].map(load))));
}
