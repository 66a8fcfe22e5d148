export type { ActionConfig, CharacterConfig, ClipMap, SoundConfig, Variant } from './config.js';
export type { BodyFacts, ClipFacts, Footfall, JointFacts } from './facts.js';
