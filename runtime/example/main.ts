import { loadSpeaker, ordersOf } from 'clipwright';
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
import { KNIGHT, ROBOT } from './config.js';
import { Game } from './game.js';
import { load } from './load.js';
import { scenery } from './scenery.js';

const audio = new AudioContext();
const [knight, robot, speaker] = await Promise.all([load(KNIGHT), load(ROBOT), loadSpeaker(audio, KNIGHT)]);
const game = new Game(knight, robot);
ordersOf(game).speaker = speaker;

const scene = scenery();
for (const { object } of game.units) {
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
const camera = new PerspectiveCamera(36, 1, 0.1, 120);
camera.position.set(2.6, 4.3, 13.2);
const controls = new OrbitControls(camera, canvas);
controls.target.set(-0.6, 0.7, 0);
controls.maxPolarAngle = 1.5;
controls.update();

const input = (id: string) => document.getElementById(id) as HTMLInputElement;
const commands: Record<string, () => void> = {
  bash: () => game.bash(),
  brace: () => game.selected.brace(input('brace').checked),
  left: () => game.selected.wheel(Math.PI / 4),
  right: () => game.selected.wheel(-Math.PI / 4),
  motion: () => (knight.useNewMotion = robot.useNewMotion = input('motion').checked),
};
for (const [id, command] of Object.entries(commands)) input(id).onclick = command;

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

window.onresize = () => {
  renderer.setPixelRatio(Math.min(2, devicePixelRatio));
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
};
window.dispatchEvent(new Event('resize'));

if (location.search === '?manual') {
  // For tests, which step the game and draw it themselves.
  Object.assign(window, { example: { game, frame, draw, camera, controls } });
} else {
  let last = Infinity;
  renderer.setAnimationLoop((time) => {
    frame(Math.max(0, Math.min(0.1, (time - last) / 1000)));
    last = time;
    draw();
  });
}
