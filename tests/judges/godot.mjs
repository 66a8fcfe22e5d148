// usage: godot.mjs GODOT PROJECT ORIGINAL.glb [NAME=GODOT'S NAME]...
// Imports PROJECT/model.glb in Godot, plays every clip there, and holds its joints against three.js on the original.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Vector3 } from "three";
import { loadGlb, posed } from "./glb_scene.mjs";

const [godot, project, original, ...renamed] = process.argv.slice(2);
const run = (...words) =>
  execFileSync(godot, ["--headless", "--path", project, ...words], { stdio: ["ignore", 2, 2], timeout: 300_000 });
writeFileSync(join(project, "project.godot"), "config_version=5\n");
run("--import");
run("--script", fileURLToPath(new URL("godot.gd", import.meta.url)));

const { clips, root_track } = JSON.parse(readFileSync(join(project, "read.json"), "utf8"));
const { scene, animations } = await loadGlb(original);
const names = new Map(renamed.map((pair) => pair.split("=")));
const report = { root_track, joint_error_cm: 0, joints: 0, clips: {} };
for (const clip of animations) {
  const { poses, ...read } = clips[names.get(clip.name) ?? clip.name];
  report.clips[clip.name] = read;
  for (const { time, joints } of poses) {
    posed(scene, clip, time, () =>
      scene.traverse((node) => {
        const place = node.isBone && joints[node.userData.name];
        if (!place) return;
        const cm = 100 * node.getWorldPosition(new Vector3()).distanceTo(new Vector3(...place));
        report.joints++;
        if (cm > report.joint_error_cm) Object.assign(report, { joint_error_cm: cm, worst: `${clip.name} ${node.name}` });
      }),
    );
  }
}
console.log(JSON.stringify(report));
