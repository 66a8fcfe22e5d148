import { Character, loadCharacter, loadSpeaker, ordersOf } from 'clipwright';
import {
  Mesh,
  MeshBasicMaterial,
  PerspectiveCamera,
  Plane,
  Raycaster,
  RingGeometry,
  Vector2,
  Vector3,
  WebGLRenderer,
} from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { FIELD } from './battle.js';
import { TROOP } from './cavalry.js';
import { HORSE, KNIGHT, RIDER, ROBOT, SOLDIER } from './config.js';
import { Game } from './game.js';
import { bleach } from './livery.js';
import { load } from './load.js';
import { scenery } from './scenery.js';

const audio = new AudioContext();
const [knight, robot, horse, soldierFile, riderFile, speaker] = await Promise.all([
  load(KNIGHT),
  load(ROBOT),
  loadCharacter(HORSE),
  new GLTFLoader().loadAsync(SOLDIER.model),
  new GLTFLoader().loadAsync(RIDER.model),
  loadSpeaker(audio, KNIGHT),
]);
const tinted = bleach(soldierFile.scene);
const soldier = new Character(SOLDIER, soldierFile);
const livery = bleach(riderFile.scene);
const crowds = [
  soldier.crowd({ capacity: 10000, tinted }),
  horse.crowd({ capacity: 2 * TROOP, nearUnits: 4 }),
  new Character(RIDER, riderFile).crowd({ capacity: 2 * TROOP, nearUnits: 4, tinted: livery }),
];
const camera = new PerspectiveCamera(36, 1, 0.3, 450);
const game = new Game(knight, robot, soldier, crowds, camera);
ordersOf(game).speaker = speaker;

const scene = scenery();
for (const { object } of [...game.units, ...crowds]) {
  object.traverse((node) => (node.castShadow = true));
  scene.add(object);
}
const ring = new Mesh(
  new RingGeometry(0.5, 0.56, 40).rotateX(-Math.PI / 2).translate(0, 0.01, 0),
  new MeshBasicMaterial({ color: 0xffdf70 }),
);
const rings = game.ranks.flatMap((rank) =>
  rank.units.map((unit) => {
    const mesh = ring.clone();
    unit.object.add(mesh);
    return { rank, mesh };
  }),
);

const canvas = document.querySelector('canvas') as HTMLCanvasElement;
const renderer = new WebGLRenderer({ canvas, antialias: true });
renderer.shadowMap.enabled = true;
camera.position.set(2.5, 7.5, 15.5);
const controls = new OrbitControls(camera, canvas);
controls.target.set(0, 0, -5);
controls.maxPolarAngle = 1.5;
controls.update();

const input = (id: string) => document.getElementById(id) as HTMLInputElement;
const commands: Record<string, () => void> = {
  bash: () => game.bash(),
  brace: () => game.selected.brace(input('brace').checked),
  left: () => game.selected.wheel(Math.PI / 4),
  right: () => game.selected.wheel(-Math.PI / 4),
  motion: () => (knight.useNewMotion = robot.useNewMotion = input('motion').checked),
  again: muster,
};
// An `onclick` that returned `false` would undo the click.
for (const [id, command] of Object.entries(commands)) input(id).addEventListener('click', command);

/** The slider's scale is logarithmic. */
function muster(): void {
  const size = Number((10 ** input('size').valueAsNumber).toPrecision(2));
  game.battle.muster(size);
  input('count').textContent = size.toLocaleString('en');
  scene.getObjectByName('backdrop')?.position.setZ(FIELD - game.battle.width - 9);
}
input('size').addEventListener('input', muster);
muster();

const held = new Set<string>();
window.onkeyup = ({ code }) => held.delete(code);
window.onblur = () => held.clear();
window.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (/^(Space|Arrow)/.test(event.code)) event.preventDefault();
  if (event.repeat) return;
  held.add(event.code);
  game.robot.input.jump ||= event.code === 'Space';
  document.querySelector<HTMLElement>(`[data-key="${event.code}"]`)?.click();
};
// Browsers allow sound only after a gesture. Space is the robot's, so no control keeps the focus.
window.onclick = ({ target }) => {
  void audio.resume();
  (target as HTMLElement).blur();
};

const pressed = new Vector2();
canvas.onpointerdown = ({ clientX, clientY }) => pressed.set(clientX, clientY);
canvas.onclick = ({ clientX: x, clientY: y }) => {
  if (Math.hypot(x - pressed.x, y - pressed.y) > 5) return;
  const caster = new Raycaster();
  caster.setFromCamera(new Vector2((2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight), camera);
  const isHit = (place: Vector3) => caster.ray.distanceToPoint(place.clone().setY(1)) < 0.75;
  const rank = game.ranks.find(({ units }) => units.some(({ object }) => isHit(object.position)));
  const spot = caster.ray.intersectPlane(new Plane(new Vector3(0, 1, 0)), new Vector3());
  if (rank) game.selected = rank;
  else if (spot) game.selected.march(spot, input('hold').checked);
  input('brace').checked = game.selected.units[0].braced;
};

function frame(dt: number): void {
  const down = (...codes: string[]) => Number(codes.some((code) => held.has(code)));
  game.robot.input.x = down('KeyD', 'ArrowRight') - down('KeyA', 'ArrowLeft');
  game.robot.input.z = down('KeyS', 'ArrowDown') - down('KeyW', 'ArrowUp');
  game.robot.input.run = down('ShiftLeft', 'ShiftRight') > 0;
  game.step(dt);
}

function draw(): void {
  for (const { rank, mesh } of rings) mesh.visible = rank === game.selected;
  renderer.render(scene, camera);
}

/** Sums, since the figures were last shown. */
const spent = { frames: 0, seconds: 0, cpu: 0 };
function tick(dt: number): void {
  const start = performance.now();
  frame(Math.min(0.1, dt));
  draw();
  spent.cpu += performance.now() - start;
  spent.frames++;
  if ((spent.seconds += dt) < 0.5) return;
  const [all, cpu] = [1000 * spent.seconds, spent.cpu].map((sum) => (sum / spent.frames).toFixed(1));
  input('time').textContent =
    `${all} ms a frame, ${cpu} ms of script, ${renderer.info.render.calls} draw calls`;
  game.battle.standing.forEach(
    (count, army) => (input(`army-${army}`).textContent = count.toLocaleString('en')),
  );
  spent.frames = spent.seconds = spent.cpu = 0;
}

window.onresize = () => {
  renderer.setPixelRatio(Math.min(2, devicePixelRatio));
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  // A narrow window sees as far to each side as a wide one, so that the robot stays in it.
  camera.fov = (2 * Math.atan(0.4 * Math.max(1, 16 / 9 / camera.aspect)) * 180) / Math.PI;
  camera.updateProjectionMatrix();
};
window.dispatchEvent(new Event('resize'));

if (location.search === '?manual') {
  // For tests, which step the game and draw it themselves.
  Object.assign(window, { example: { game, frame, draw, tick, camera, controls } });
} else {
  let last = Infinity;
  renderer.setAnimationLoop((time) => {
    tick(Math.max(0, (time - last) / 1000));
    last = time;
  });
}
