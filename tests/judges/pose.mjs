// Poses glTF files with three.js. Usage: pose.mjs FILE...
// Prints, per file, a list of poses: { clip, time, meshes: [{ node, count, step, points }] }.
// `clip` is null for the node defaults, and `points` holds every `step`th vertex in scene space.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import draco3d from "draco3dgltf";
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const POINTS_PER_MESH = 60;
const draco = await draco3d.createDecoderModule();

// Stands in for DRACOLoader, which needs a browser's workers.
const dracoLoader = {
  preload() {},
  decodeDracoFile(bytes, done, ids) {
    const decoder = new draco.Decoder();
    const mesh = new draco.Mesh();
    if (!decoder.DecodeArrayToMesh(new Int8Array(bytes), bytes.byteLength, mesh).ok()) throw new Error("bad Draco data");
    const geometry = new THREE.BufferGeometry();
    for (const [name, id] of Object.entries(ids)) {
      const attribute = decoder.GetAttributeByUniqueId(mesh, id);
      const whole = name === "skinIndex";
      const values = whole ? new draco.DracoInt32Array() : new draco.DracoFloat32Array();
      decoder[whole ? "GetAttributeInt32ForAllPoints" : "GetAttributeFloatForAllPoints"](mesh, attribute, values);
      const numbers = Float32Array.from({ length: values.size() }, (_, index) => values.GetValue(index));
      geometry.setAttribute(name, new THREE.BufferAttribute(numbers, attribute.num_components()));
    }
    done(geometry);
  },
};

function read(file) {
  const bytes = readFileSync(file);
  if (bytes.toString("latin1", 0, 4) !== "glTF") return { json: JSON.parse(bytes) };
  const end = 20 + bytes.readUInt32LE(12);
  return { json: JSON.parse(bytes.subarray(20, end)), bin: bytes.subarray(end + 8) };
}

// Node has no image decoder and no file URLs, so materials go and buffers are handed over directly.
function load(file) {
  const { json, bin } = read(file);
  json.nodes?.forEach((node, index) => (node.name = `node${index}`));
  for (const mesh of json.meshes ?? []) {
    delete mesh.name;
    for (const primitive of mesh.primitives) delete primitive.material;
  }
  const buffer = (index) => {
    const { uri } = json.buffers[index];
    if (uri === undefined) return bin;
    if (uri.startsWith("data:")) return Buffer.from(uri.split(",")[1], "base64");
    return readFileSync(join(dirname(file), decodeURIComponent(uri)));
  };
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).setDRACOLoader(dracoLoader);
  loader.register((parser) => {
    parser.loadBuffer = async (index) => new Uint8Array(buffer(index)).buffer;
    return { name: "buffers" };
  });
  return loader.parseAsync(JSON.stringify(json), "");
}

function posedMeshes(scene) {
  // Keys such as (0, 0, 0.707, 0.707) are meant as rotations, and three.js would scale by them.
  scene.traverse((node) => node.quaternion.normalize());
  scene.updateMatrixWorld(true);
  const meshes = [];
  scene.traverse((mesh) => {
    if (!mesh.isMesh) return;
    let node = mesh;
    while (!/^node\d+$/.test(node.name)) node = node.parent;
    const { count } = mesh.geometry.attributes.position;
    const step = Math.ceil(count / POINTS_PER_MESH);
    const points = [];
    for (let vertex = 0; vertex < count; vertex += step) {
      points.push(mesh.getVertexPosition(vertex, new THREE.Vector3()).applyMatrix4(mesh.matrixWorld).toArray());
    }
    meshes.push({ node: Number(node.name.slice(4)), count, step, points });
  });
  return meshes.sort((a, b) => a.node - b.node);
}

async function poses(file) {
  const { scene, animations } = await load(file);
  const poses = [{ clip: null, time: 0, meshes: posedMeshes(scene) }];
  const mixer = new THREE.AnimationMixer(scene);
  for (let clip = 0; clip < animations.length; clip += Math.ceil(animations.length / 10)) {
    // An odd share, so that the time falls between keys.
    const time = animations[clip].duration * 0.3719;
    mixer.clipAction(animations[clip]).play().time = time;
    mixer.update(0);
    poses.push({ clip, time, meshes: posedMeshes(scene) });
    mixer.stopAllAction();
  }
  return poses;
}

const files = [];
for (const file of process.argv.slice(2)) files.push(await poses(file));
console.log(JSON.stringify(files));
