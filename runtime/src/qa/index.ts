export { ManualClock } from './clock.js';
export { PosedMesh } from './posed-mesh.js';
export { type Slide, SlideMeter } from './slide.js';
