export { Character } from './character.js';
export type { ActionConfig, CharacterConfig, ClipMap, SoundConfig, VariantConfig } from './config.js';
export type { ClipFacts } from './facts.js';
export { type Ground, raycastGround, type RaycastOptions } from './ground/ground.js';
export { type Order, type OrderOptions, type Orders, ordersOf } from './group/orders.js';
export { Speaker } from './group/speaker.js';
export { loadCharacter, type LoadOptions, loadSpeaker } from './load.js';
export type { LoadedModel } from './model/model.js';
export type { Playing, Unit, UnitOptions } from './unit.js';
