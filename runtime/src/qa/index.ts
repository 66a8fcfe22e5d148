export { type ClockOptions, ManualClock } from './clock.js';
export { PosedMesh, type PosedMeshOptions } from './posed-mesh.js';
export { type Slide, SlideMeter, type SlideOptions } from './slide.js';
