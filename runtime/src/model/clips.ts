import { AnimationClip, type KeyframeTrack, PropertyBinding } from 'three';
import type { CharacterConfig } from '../config.js';
import type { LoadedModel, Nodes } from './model.js';

/** The model's own clips, then those of the shared files, each moved to start at 0. */
export function gatherClips(
  config: CharacterConfig,
  nodes: Nodes,
  model: LoadedModel,
  shared: readonly LoadedModel[],
): AnimationClip[] {
  const names = new Set(nodes.map(({ name }) => name));
  const fits = (track: KeyframeTrack) => names.has(PropertyBinding.parseTrackName(track.name).nodeName);
  shared.forEach(({ animations }, index) => {
    const tracks = animations.flatMap((clip) => clip.tracks);
    const fitting = tracks.filter(fits).length;
    if (2 * fitting > tracks.length) return;
    throw new Error(
      `${config.clipFiles?.[index] ?? 'A clip file'} has no clips for the skeleton of ${config.model}: ` +
        `${fitting} of its ${tracks.length} tracks find their node. Retarget them with \`clipwright add\`.`,
    );
  });
  return [model, ...shared].flatMap(({ animations }) => animations.map(fromFirstKey));
}

/** A clip's facts count from its first key, and three.js counts from 0. */
export function fromFirstKey(clip: AnimationClip): AnimationClip {
  const start = clip.tracks.reduce((least, { times }) => Math.min(least, times[0]), Infinity);
  if (start === 0 || !Number.isFinite(start)) return clip;
  const tracks = clip.tracks.map((track) => track.clone().shift(-start));
  const shifted = new AnimationClip(clip.name, clip.duration - start, tracks, clip.blendMode);
  return Object.assign(shifted, { userData: clip.userData });
}
