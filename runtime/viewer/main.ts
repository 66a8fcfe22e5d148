import { type AnimationClip, Mesh, PerspectiveCamera, Texture, WebGLRenderer } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { reasonOf } from '../src/names.js';
import { HEIGHT, Opener, type Shown } from './files.js';
import { Lane } from './lane.js';
import { clipList, find, Timeline } from './panels.js';

const canvas = find<HTMLCanvasElement>('canvas');
const skeleton = find<HTMLInputElement>('#skeleton');
const renderer = new WebGLRenderer({ canvas, antialias: true });
renderer.shadowMap.enabled = true;
renderer.setScissorTest(true);
const camera = new PerspectiveCamera(32, 1, 0.05, 100);
camera.position.set(-3.6, 1.7, 3.1);
const controls = new OrbitControls(camera, canvas);
controls.target.set(0, 0.48 * HEIGHT, 0);
controls.update();
const opener = new Opener(renderer);

const files = new Map<string, Shown>();
const lanes: Lane[] = [];
let timelines: Timeline[] = [];
let elapsed = 0;
let playing = !matchMedia('(prefers-reduced-motion: reduce)').matches;
let stale = true;

function play(on: boolean, time = elapsed): void {
  [playing, elapsed, stale] = [on, time, true];
  find('#play').textContent = on ? 'Pause' : 'Play';
}

function setLane(index: number, lane?: Lane): void {
  lanes.splice(index, 1, ...(lane ? [lane] : []))[0]?.dispose();
  timelines = lanes.map((lane) => new Timeline(lane, (time) => play(false, time)));
  find('#timelines').replaceChildren(...timelines.map(({ element }) => element));
  find('#clips').replaceChildren(...clipList([...files.values()], lanes, choose));
  stale = true;
}

function choose(index: number, file: Shown, clip: AnimationClip): void {
  setLane(index, index > 0 && lanes[index]?.clip === clip ? undefined : new Lane(file, clip));
  elapsed = 0;
}

/** A file that is opened again takes the place of its earlier self, and keeps the clip and the time. */
async function show(name: string, opening: Promise<Shown>): Promise<void> {
  try {
    const [file, earlier] = [await opening, files.get(name)];
    files.set(name, file);
    const again = (old: Lane) => file.clips.find((clip) => clip.name === old.clip?.name) ?? file.clips[0];
    lanes.forEach((lane, index) => lane.file === earlier && setLane(index, new Lane(file, again(lane))));
    setLane(0, earlier ? new Lane(lanes[0].file, lanes[0].clip) : new Lane(file, file.clips[0]));
    earlier?.model.nodes.forEach((node) => node instanceof Mesh && free(node));
    find('#message').textContent = '';
  } catch (error) {
    find('#message').textContent = `Cannot show ${name}: ${reasonOf(error)}`;
  }
}

function free({ geometry, material }: Mesh): void {
  geometry.dispose();
  for (const value of [material].flat().flatMap(Object.values)) if (value instanceof Texture) value.dispose();
}

function openFiles(list: FileList | null | undefined): void {
  const all = [...(list ?? [])];
  const models = all.filter(({ name }) => /\.(glb|gltf|vrm)$/i.test(name));
  if (models.length === 0) find('#message').textContent = 'The viewer opens GLB and glTF files.';
  for (const file of models) void show(file.name, opener.dropped(file, all));
}

function draw(): void {
  const [width, height] = [canvas.clientWidth / lanes.length, canvas.clientHeight];
  camera.aspect = width / height;
  camera.zoom = Math.min(1, 1.3 * camera.aspect);
  camera.updateProjectionMatrix();
  lanes.forEach((lane, index) => {
    lane.seek(elapsed);
    lane.skeleton.visible = skeleton.checked || !lane.hasMesh;
    timelines[index].update();
    renderer.setViewport(index * width, 0, width, height);
    renderer.setScissor(index * width, 0, width, height);
    renderer.render(lane.scene, camera);
  });
}

let last = 0;
renderer.setAnimationLoop((time) => {
  if (playing)
    elapsed += (Math.min(time - last, 100) / 1000) * Number(find<HTMLSelectElement>('#rate').value);
  if (lanes.length > 0 && (playing || stale)) draw();
  [last, stale] = [time, false];
});

new ResizeObserver(() => {
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
  stale = true;
}).observe(canvas);
controls.addEventListener('change', () => (stale = true));
skeleton.onchange = () => (stale = true);
find('#play').onclick = () => play(!playing);
find('#open').onchange = (event) => openFiles((event.target as HTMLInputElement).files);
window.ondragover = (event) => event.preventDefault();
window.ondrop = (event) => {
  event.preventDefault();
  openFiles(event.dataTransfer?.files);
};
window.onkeydown = (event) => {
  if (event.key === ' ') play(!playing);
  else if (event.key === 'ArrowLeft') play(false, elapsed - 1 / 60);
  else if (event.key === 'ArrowRight') play(false, elapsed + 1 / 60);
  else return;
  event.preventDefault();
};
let reloads = Promise.resolve();
new EventSource('changes').onmessage = ({ data }: MessageEvent<string>) => {
  const name = JSON.parse(data) as string | null;
  if (name) reloads = reloads.then(() => show(name, opener.served(name)));
};
play(playing);
