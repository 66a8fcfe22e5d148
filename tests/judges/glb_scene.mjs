// A GLB as a three.js scene that keeps its names, and that scene at a moment of a clip.
import { readFileSync } from "node:fs";
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export async function loadGlb(file, ...plugins) {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  // Node has no image decoder.
  loader.register(() => ({ name: "plain", loadMaterial: async () => new THREE.MeshBasicMaterial() }));
  plugins.forEach((plugin) => loader.register(plugin));
  const { scene, animations, parser, userData } = await loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, "");
  return { scene, animations, userData, json: parser.json };
}

/** What `read` makes of the scene at `time`. The scene is left as it was. */
export function posed(scene, clip, time, read) {
  const mixer = new THREE.AnimationMixer(scene);
  mixer.clipAction(clip).play().time = time;
  mixer.update(0);
  scene.updateMatrixWorld(true);
  const result = read(scene);
  mixer.stopAllAction();
  return result;
}
