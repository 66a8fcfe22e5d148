// The peer of `clipwright add`: three.js's retargetClip, written back with its GLTFExporter.
// Usage: three_add.mjs CHARACTER.glb SOURCE.fbx REPORT.json OUT.glb
// REPORT.json is the output of `clipwright add --json`, which stands in for a bone map written by hand.
import { readFileSync, writeFileSync } from "node:fs";
import * as THREE from "three";
import { GLTFExporter } from "three/addons/exporters/GLTFExporter.js";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { retargetClip } from "three/addons/utils/SkeletonUtils.js";

const [character, source, reportFile, output] = process.argv.slice(2);
/** @param {string} file */
const bytes = (file) => new Uint8Array(readFileSync(file)).buffer;

// Node has no images, so this peer is spared the textures. It has no FileReader either.
THREE.TextureLoader.prototype.load = () => new THREE.Texture();
globalThis.window = globalThis;
globalThis.FileReader = class {
  /** @param {Blob} blob */
  async readAsArrayBuffer(blob) {
    this.result = await blob.arrayBuffer();
    this.onloadend();
  }
};
const loader = new GLTFLoader().register(() => ({
  name: "plain",
  loadMaterial: async () => new THREE.MeshStandardMaterial(),
}));
const { scene, animations } = await loader.parseAsync(bytes(character), "");
const fbx = new FBXLoader().parse(bytes(source), "");

const report = JSON.parse(readFileSync(reportFile, "utf8"));
const [ours, theirs] = [report.map.roles, report.sources[0].map.roles];
/** @param {{ name: string }} joint */
const name = (joint) => THREE.PropertyBinding.sanitizeNodeName(joint.name);
const shared = Object.keys(ours).filter((role) => role in theirs);
const names = Object.fromEntries(shared.map((role) => [name(ours[role]), name(theirs[role])]));
fbx.skeleton = new THREE.Skeleton(fbx.getObjectsByProperty("isBone", true));
const target = scene.getObjectByProperty("isSkinnedMesh", true);
const clip = retargetClip(target, fbx, fbx.animations[0], { names, hip: name(theirs.hips), scale: 0.01 });
if (clip.tracks.length < shared.length) throw new Error(`only ${clip.tracks.length} tracks were retargeted`);
for (const track of clip.tracks) track.name = track.name.replace(/^\.bones\[(.*)\]/, "$1");

const glb = await new GLTFExporter().parseAsync(scene, { binary: true, animations: [...animations, clip] });
writeFileSync(output, new Uint8Array(glb));
