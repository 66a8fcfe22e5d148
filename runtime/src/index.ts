export type { ActionConfig, CharacterConfig, ClipMap, SoundConfig, Variant } from './config.js';
export type { BodyFacts, ClipFacts, Footfall, JointFacts } from './facts.js';
export { Character, loadCharacter } from './character.js';
export type { Ground } from './ground/index.js';
export { type Order, type Orders, ordersOf } from './group/orders.js';
export { loadSpeaker, Speaker } from './group/speaker.js';
export type { LoadedModel } from './model/model.js';
export type { Playing, Unit, UnitOptions } from './unit.js';
export { raycastGround, type RaycastOptions } from './raycast.js';
