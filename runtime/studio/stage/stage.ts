// Draws the lanes side by side under one camera, and says where their joints are on the canvas.

import { effect, signal } from '@preact/signals';
import { type Object3D, PerspectiveCamera, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { display, elapsed, marked, playing, rate, tab } from '../project/state.js';
import { shots } from '../work/plan.js';
import { release } from './figure.js';
import { HEIGHT, Lane, type Shot } from './lane.js';
import { renderer } from './renderer.js';
import { moveFloor, set } from './set.js';
import { tint } from './tint.js';

/** A joint on the canvas, in CSS pixels. */
export interface Pin {
  readonly file: number;
  readonly node: number;
  readonly label: string;
  readonly role?: string;
  readonly isFault: boolean;
  readonly x: number;
  readonly y: number;
}

export const VIEWS = {
  '¾': [-3.3, 1.7, 3.6],
  Front: [0, 1.1, 4.9],
  Side: [-4.9, 1.1, 0],
  Back: [0, 1.1, -4.9],
};

export const canvas = renderer.domElement;
export const lanes = signal<readonly Lane[]>([]);
export const pins = signal<readonly Pin[]>([]);

const camera = new PerspectiveCamera(30, 1, 0.05, 100);
const controls = new OrbitControls(camera, canvas);
let fault: Object3D | undefined;
let isStale = true;

export function lookFrom(view: keyof typeof VIEWS): void {
  camera.position.fromArray(VIEWS[view]);
  controls.target.set(0, 0.5 * HEIGHT, 0);
  controls.update();
}

const isSame = (a: Shot, b: Shot) =>
  (['key', 'file', 'figure', 'map', 'animation'] as const).every((part) => a[part] === b[part]) &&
  String([a.hidden, a.span]) === String([b.hidden, b.span]);

function stageShots(): void {
  const before = lanes.peek();
  const after = shots.value.map((shot, at) =>
    before[at] && isSame(before[at].shot, shot) ? before[at] : new Lane(shot),
  );
  if (after.length === before.length && after.every((lane, at) => lane === before[at])) return;
  for (const lane of before.filter((lane) => !after.includes(lane))) {
    lane.dispose();
    if (!after.some(({ shot }) => shot.figure === lane.shot.figure)) release(lane.shot.figure);
  }
  lanes.value = after;
}

function markFault(): (() => void) | undefined {
  const [lane, mark] = [lanes.value.at(0), marked.value];
  fault = lane && mark?.joint && mark.row === lane.shot.key ? lane.named(mark.joint) : undefined;
  return lane && fault && tint(lane.nodes, fault);
}

function draw(): void {
  const [width, height] = [canvas.clientWidth / lanes.value.length, canvas.clientHeight];
  camera.aspect = width / height;
  camera.zoom = Math.min(1, 1.3 * camera.aspect);
  camera.updateProjectionMatrix();
  const found = lanes.value.flatMap((lane, index) => {
    lane.seek(elapsed.value, display.value);
    moveFloor(lane.travelled);
    renderer.setViewport(index * width, 0, width, height);
    renderer.setScissor(index * width, 0, width, height);
    renderer.render(set.add(lane.object), camera);
    set.remove(lane.object);
    const { file, figure } = lane.shot;
    const joints =
      tab.value === 'Map' ? [...lane.joints.values()] : lane.nodes.filter((node) => node === fault);
    return joints.flatMap((joint): Pin[] => {
      const { x, y, z } = new Vector3().setFromMatrixPosition(joint.matrixWorld).project(camera);
      if (Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1) return [];
      const [node, place] = [+joint.name, { x: (index + (1 + x) / 2) * width, y: ((1 - y) / 2) * height }];
      const role = lane.roles.get(joint);
      return [{ file: file.id, node, label: figure.labels[node], role, isFault: joint === fault, ...place }];
    });
  });
  if (found.length + pins.value.length > 0) pins.value = found;
}

export function startStage(): void {
  effect(stageShots);
  effect(markFault);
  for (const shown of [lanes, elapsed, display, marked, tab]) shown.subscribe(() => (isStale = true));
  controls.addEventListener('change', () => (isStale = true));
  new ResizeObserver(() => {
    renderer.setPixelRatio(devicePixelRatio);
    renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
    if (lanes.value.length > 0) draw();
  }).observe(canvas);
  lookFrom('¾');

  let last = 0;
  renderer.setAnimationLoop((now) => {
    // Time waits for the first lane's clip, so that a clip and its source start together.
    if (playing.value && lanes.value[0]?.shot.animation)
      elapsed.value += (Math.min(now - last, 100) / 1000) * rate.value;
    if (isStale && lanes.value.length > 0) draw();
    [last, isStale] = [now, false];
  });
}
