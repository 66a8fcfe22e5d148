// usage: vrma.mjs CLIP.vrma ANIMATED.vrm
// Plays the VRMA on the avatar with three-vrm, and holds its bones against the avatar's own first clip.
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { createVRMAnimationClip, VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import { Vector3 } from "three";
import { loadGlb, posed } from "./glb_scene.mjs";

const [vrma, avatar] = process.argv.slice(2);
const [animation] = (await loadGlb(vrma, (parser) => new VRMAnimationLoaderPlugin(parser))).userData.vrmAnimations;
const { userData, animations } = await loadGlb(avatar, (parser) => {
  // three-vrm binds its tracks by name.
  parser.json.nodes.forEach((node, index) => (node.name = `node${index}`));
  return new VRMLoaderPlugin(parser);
});
const { vrm } = userData;
const clip = createVRMAnimationClip(animation, vrm);
const bones = Object.values(vrm.humanoid.rawHumanBones).map(({ node }) => node);
const places = () => bones.map((bone) => bone.getWorldPosition(new Vector3()));
const farthest = (some, others) => 100 * Math.max(...some.map((place, bone) => place.distanceTo(others[bone])));

const [rest, report] = [places(), { bones: bones.length, moved_cm: 0, joint_error_cm: 0 }];
for (let share = 0.013; share < 1; share += 0.1) {
  const played = posed(vrm.scene, clip, share * clip.duration, () => (vrm.humanoid.update(), places()));
  vrm.humanoid.resetRawPose();
  const own = posed(vrm.scene, animations[0], share * animations[0].duration, places);
  report.moved_cm = Math.max(report.moved_cm, farthest(played, rest));
  report.joint_error_cm = Math.max(report.joint_error_cm, farthest(played, own));
}
console.log(JSON.stringify(report));
