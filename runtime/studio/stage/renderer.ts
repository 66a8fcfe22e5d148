import { WebGLRenderer } from 'three';

/** The page's only one. It throws where the browser has no WebGL. */
export const renderer = new WebGLRenderer({ antialias: true });
renderer.shadowMap.enabled = true;
renderer.setScissorTest(true);
