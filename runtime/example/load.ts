import { Character, type CharacterConfig } from 'clipwright';
import { type AnimationClip, VectorKeyframeTrack } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

/** `loadCharacter`, plus an in-place walk that stands for the clip that a game had before. */
export async function load(config: CharacterConfig): Promise<Character> {
  const gltf = await new GLTFLoader().loadAsync(config.model);
  const walk = gltf.animations.find((clip) => clip.name === config.clips.walk);
  if (walk) gltf.animations.push(onTheSpot(walk));
  return new Character(config, gltf);
}

function onTheSpot(walk: AnimationClip): AnimationClip {
  const clip = Object.assign(walk.clone(), { name: 'old-walk', userData: {} });
  for (const { times, values } of clip.tracks.filter((track) => track instanceof VectorKeyframeTrack)) {
    const travel = [0, 1, 2].map((axis) => values[values.length - 3 + axis] - values[axis]);
    values.forEach(
      (value, i) => (values[i] = value - (travel[i % 3] * times[Math.floor(i / 3)]) / clip.duration),
    );
  }
  return clip;
}
