// Measures an exported FBX against the GLB that it was made from, which three.js poses.
// Usage: export.mjs ORIGINAL.glb EXPORT.fbx   has Autodesk's SDK read the FBX, through FBX2glTF
//        export.mjs ORIGINAL.glb READING.json takes another program's reading of it
// A reading is { joints, scales, clips: [{ name, duration, poses: [{ share, points }] }] }, in metres, where
// `share` is the part of the clip that has played.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, readFileSync } from "node:fs";
import { type } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import * as THREE from "three";
import { loadGlb, posed } from "./glb_scene.mjs";

const POSES_PER_CLIP = 3;
/** Metres. A vertex with no other this near counts as this far off. */
const CELL = 0.01;

function points(scene) {
  const all = [];
  scene.traverse((mesh) => {
    if (!mesh.isMesh) return;
    const { index, attributes } = mesh.geometry;
    for (const vertex of index ? new Set(index.array) : Array(attributes.position.count).keys()) {
      all.push(mesh.getVertexPosition(vertex, new THREE.Vector3()).applyMatrix4(mesh.matrixWorld).toArray());
    }
  });
  return all;
}

function joints(scene) {
  const names = new Set();
  scene.traverse((node) => node.isBone && names.add(node.userData.name));
  return [...names];
}

async function readWithSdk(fbx) {
  const name = type() === "Windows_NT" ? "FBX2glTF.exe" : "FBX2glTF";
  // The package ships the program without its execute bit.
  const program = join(dirname(fbx), name);
  copyFileSync(fileURLToPath(new URL(`node_modules/fbx2gltf/bin/${type()}/${name}`, import.meta.url)), program);
  chmodSync(program, 0o755);
  execFileSync(program, ["--binary", "--anim-framerate", "bake60", "--input", fbx, "--output", `${fbx}.sdk.glb`]);
  const { scene, animations, json } = await loadGlb(`${fbx}.sdk.glb`);
  const clips = animations.map((clip) => {
    const frames = Math.round(clip.duration * 60);
    const poses = Array.from({ length: POSES_PER_CLIP }, (_, at) => {
      const share = Math.round((frames * (at + 1)) / POSES_PER_CLIP) / frames;
      return { share, points: posed(scene, clip, share * clip.duration, points) };
    });
    return { name: clip.name, duration: clip.duration, poses };
  });
  const scales = json.nodes.flatMap((node) => node.scale ?? [1, 1, 1]);
  return { joints: joints(scene), scales, clips, images: json.images?.length ?? 0 };
}

/** The largest distance from a point of `from` to the nearest of `to`. Importers renumber and merge vertices. */
function farthest(from, to) {
  const key = (x, y, z) => (x * 4096 + y) * 4096 + z;
  const grid = new Map();
  for (const point of to) {
    const cell = key(...point.map((value) => Math.floor(value / CELL / 2)));
    grid.get(cell)?.push(point) ?? grid.set(cell, [point]);
  }
  let worst = 0;
  for (const [x, y, z] of from) {
    const [i, j, k] = [x, y, z].map((value) => Math.floor((value - CELL) / CELL / 2));
    let nearest = CELL;
    for (let corner = 0; corner < 8; corner++) {
      for (const other of grid.get(key(i + (corner & 1), j + ((corner >> 1) & 1), k + (corner >> 2))) ?? []) {
        nearest = Math.min(nearest, Math.hypot(other[0] - x, other[1] - y, other[2] - z));
      }
    }
    worst = Math.max(worst, nearest);
  }
  return worst;
}

const [originalFile, file] = process.argv.slice(2);
const original = await loadGlb(originalFile);
const reading = file.endsWith(".json") ? JSON.parse(readFileSync(file, "utf8")) : await readWithSdk(file);
const missing = (names, others) => names.filter((name) => !others.includes(name));
const report = {
  missing_joints: missing(joints(original.scene), reading.joints),
  extra_joints: missing(reading.joints, joints(original.scene)),
  clips: reading.clips.map((clip) => clip.name),
  images: reading.images,
  scale_error: Math.max(...reading.scales.map((scale) => Math.abs(scale - 1))),
  duration_error_s: 0,
  vertex_error_cm: 0,
  poses: 0,
};
for (const { name, duration, poses } of reading.clips) {
  const clip = original.animations.find((clip) => clip.name === name);
  const start = Math.min(...clip.tracks.map((track) => track.times[0]));
  if (clip.duration > start) {
    report.duration_error_s = Math.max(report.duration_error_s, Math.abs(clip.duration - start - duration));
  }
  for (const pose of poses) {
    const expected = posed(original.scene, clip, start + pose.share * (clip.duration - start), points);
    const error = Math.max(farthest(expected, pose.points), farthest(pose.points, expected));
    report.vertex_error_cm = Math.max(report.vertex_error_cm, 100 * error);
    report.poses++;
  }
}
console.log(JSON.stringify(report));
