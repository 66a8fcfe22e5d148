// Compares an FBX or BVH, as three.js plays it, with the GLB that clipwright made of it.
// Usage: source.mjs SOURCE CONVERTED.glb [SOURCE CONVERTED.glb]...
// Prints one entry per clip. Joint errors are shares of the skeleton's size, since the two may differ in units.
import { readFileSync } from "node:fs";
import * as THREE from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { loadGlb, posed } from "./glb_scene.mjs";

const SAMPLES = 7;
THREE.TextureLoader.prototype.load = () => new THREE.Texture();
globalThis.window = globalThis;
console.warn = () => {};

function loadSource(file) {
  if (/\.bvh$/i.test(file)) {
    const { skeleton, clip } = new BVHLoader().parse(readFileSync(file, "utf8"));
    // three.js adds a joint's position channels to its offset, where they should replace it.
    for (const bone of skeleton.bones) {
      const values = clip.tracks.find((track) => track.name === `${bone.name}.position`)?.values ?? [];
      const offset = bone.position.toArray();
      if (values.some((value, at) => Math.abs(value - offset[at % 3]) > 1e-3)) {
        values.forEach((value, at) => (values[at] = value - offset[at % 3]));
      }
    }
    return { scene: new THREE.Group().add(skeleton.bones[0]), animations: [clip] };
  }
  const scene = new FBXLoader().parse(new Uint8Array(readFileSync(file)).buffer, "");
  for (const clip of scene.animations) {
    const isRig = (track) => scene.getObjectByName(track.name.split(".")[0])?.getObjectByProperty("isBone", true);
    clip.tracks = clip.tracks.filter(isRig);
    clip.resetDuration();
  }
  return { scene, animations: scene.animations.filter((clip) => clip.tracks.length > 0) };
}

const places = (names) => (scene) =>
  names.map((name) => new THREE.Vector3().setFromMatrixPosition(scene.getObjectByName(name).matrixWorld));
const size = (points) => points.reduce((sum, point) => Math.max(sum, point.distanceTo(points[0])), 0);

const report = [];
for (const files = process.argv.slice(2); files.length > 0; ) {
  const file = files.shift();
  const [source, converted] = [loadSource(file), await loadGlb(files.shift())];
  const names = [];
  source.scene.traverse((node) => node.isBone && converted.scene.getObjectByName(node.name) && names.push(node.name));
  for (const ours of converted.animations) {
    const theirs = source.animations.find((clip) => clip.name === ours.name) ?? source.animations.at(-1);
    const span = theirs.duration - Math.min(...theirs.tracks.map((track) => track.times[0]));
    let error = 0;
    // At keys, and counted from the end, because a leading T-pose is dropped.
    const times = ours.tracks.reduce((most, track) => (track.times.length > most.length ? track.times : most), []);
    for (let sample = 0; sample < SAMPLES; sample++) {
      const time = times[Math.round((sample * (times.length - 1)) / (SAMPLES - 1))];
      const expected = posed(source.scene, theirs, theirs.duration - ours.duration + time, places(names));
      const found = posed(converted.scene, ours, time, places(names));
      const [theirSize, ourSize] = [size(expected), size(found)];
      const gap = (point, at) => point.divideScalar(theirSize).distanceTo(found[at].divideScalar(ourSize));
      error = Math.max(error, ...expected.map(gap));
    }
    report.push({ file, clip: ours.name, joints: names.length, shorter_s: span - ours.duration, error });
  }
}
console.log(JSON.stringify(report));
