import { Matrix4, type Object3D, Quaternion, Vector3 } from 'three';
import type { ClipFacts } from '../facts.js';
import { clamp, DEGREE, UP, wrap } from '../maths.js';
import { Anchor } from './anchor.js';
import type { Layout } from './layout.js';
import type { Model, Nodes } from './model.js';
import { type Pose, PoseWriter } from './pose.js';

/** In heights. A clip that ends nearer than the first to its start, and strays less than the second, stays put. */
const [TRAVELS, STRAYS] = [0.01, 0.15];
/** A clip whose hips end within this of where they started, or of the idle's, changes its stance and does not turn. */
const TURNS = 20 * DEGREE;
/** Beyond this, the rest of a turn is part of a spin that ends facing forward again. */
const SPINS = 270 * DEGREE;

/**
 * Takes a clip's travel and turn out of its poses.
 * @returns The root's x, z and yaw at each pose, or `undefined` for a clip that stays put.
 */
export function extractRoot(
  model: Model,
  layout: Layout,
  times: readonly number[],
  poses: readonly Pose[],
  idle: Pose,
): Float64Array | undefined {
  const { nodes, show } = poser(model, layout);
  const hips = nodes[model.joints.hips ?? 0];
  const track = poses.map((pose) => {
    show(pose);
    return { position: hips.getWorldPosition(new Vector3()).setY(0), rotation: rotationOf(hips) };
  });
  show(idle);
  const path = rootPath(times, track, rotationOf(hips), model.height);
  if (!path) return undefined;

  rebase(model, layout, poses, (index) => {
    const [x, z, yaw] = path.subarray(3 * index);
    return new Matrix4().makeRotationY(yaw).setPosition(x, 0, z).invert();
  });
  return path;
}

/** Holds a rider's seat still and upright, at its height over the origin. */
export function holdSeat(
  model: Model,
  layout: Layout,
  poses: readonly Pose[],
  ride: NonNullable<ClipFacts['ride']>,
): void {
  const hips = new Anchor(model, ride.hips);
  const raised = new Matrix4().makeTranslation(0, ride.height_m * model.scale, 0);
  rebase(model, layout, poses, (_, nodes) => {
    hips.read(nodes);
    return new Matrix4()
      .makeRotationFromQuaternion(hips.turn)
      .setPosition(hips.place)
      .invert()
      .premultiply(raised);
  });
}

function poser(model: Model, layout: Layout): { nodes: Nodes; show: (pose: Pose) => void } {
  const nodes = model.copy();
  const writer = new PoseWriter(layout, nodes);
  const show = (pose: Pose) => {
    writer.write(pose);
    nodes[0].updateMatrixWorld(true);
  };
  return { nodes, show };
}

/** Moves the whole body in each pose by a matrix of the frame's space. `nodes` show that pose. */
function rebase(
  model: Model,
  layout: Layout,
  poses: readonly Pose[],
  move: (index: number, nodes: Nodes) => Matrix4,
): void {
  const { nodes, show } = poser(model, layout);
  // Whatever the body hangs from keeps its first pose. If that carried the inverse of the root instead, a blend
  // with another clip would swing the body round it.
  const limbs = [model.joints.hips ?? 0, ...layout.legs.map(({ thigh }) => thigh), ...layout.spine];
  const above = [...nodes.keys()].filter((n) => limbs.every((limb) => model.isUnder(limb, n))).slice(0, -1);
  const slots = (node: number) => [layout.at(node, 'position'), layout.at(node, 'quaternion')];
  const carriers = [...nodes.keys()].filter(
    (n) => !above.includes(n) && above.some((a) => nodes[a] === nodes[n].parent) && !slots(n).includes(-1),
  );
  show(poses[0]);
  const toParent = carriers.map((n) => (nodes[n].parent as Object3D).matrixWorld.clone().invert());
  const [matrix, position, rotation, scale] = [new Matrix4(), new Vector3(), new Quaternion(), new Vector3()];
  poses.forEach((pose, index) => {
    show(pose);
    const moved = move(index, nodes);
    carriers.forEach((node, k) => {
      matrix.multiplyMatrices(toParent[k], moved).multiply(nodes[node].matrixWorld);
      matrix.decompose(position, rotation, scale);
      position.toArray(pose, slots(node)[0]);
      rotation.toArray(pose, slots(node)[1]);
    });
    for (const [positionAt, rotationAt] of above.map(slots)) {
      pose.set(poses[0].subarray(positionAt, positionAt + 3), positionAt);
      pose.set(poses[0].subarray(rotationAt, rotationAt + 4), rotationAt);
    }
  });
}

const rotationOf = (node: Object3D) => node.getWorldQuaternion(new Quaternion()).normalize();

function yawBetween(from: Quaternion, to: Quaternion): number {
  const { y, w } = from.clone().conjugate().premultiply(to);
  return wrap(2 * Math.atan2(y, w));
}

/** The root starts at the origin, and ends where the hips stand against it as they did at the start. */
function rootPath(
  times: readonly number[],
  hips: readonly { position: Vector3; rotation: Quaternion }[],
  idle: Quaternion,
  height: number,
): Float64Array | undefined {
  const last = times.length - 1;
  const yaws = [0];
  for (const { rotation } of hips.slice(1)) {
    const before = yaws[yaws.length - 1];
    yaws.push(before + wrap(yawBetween(hips[0].rotation, rotation) - before));
  }
  const whole = Math.abs(yaws[last]) > SPINS ? wrap(yaws[last]) : yaws[last];
  const turn = Math.min(Math.abs(whole), Math.abs(yawBetween(idle, hips[last].rotation))) > TURNS ? whole : 0;
  // The hips also swing to and fro. The root turns one way only: midway between their farthest so far and their
  // nearest from here on.
  const progress = yaws.map((yaw, i) => (turn ? clamp(yaw / yaws[last], 0, 1) : times[i] / times[last]));
  const weights = progress.map(
    (_, i) => (Math.max(...progress.slice(0, i + 1)) + Math.min(...progress.slice(i))) / 2,
  );
  const under = hips.map(({ position }, i) =>
    hips[0].position
      .clone()
      .applyAxisAngle(UP, turn * weights[i])
      .negate()
      .add(position),
  );
  const strays = under.some((point) => point.length() > STRAYS * height);
  if (!turn && !strays && under[last].length() < TRAVELS * height) return undefined;
  // A short shift of the weight stays in the pose, so that the unit's object does not sway.
  const points = strays ? under : weights.map((weight) => under[last].clone().multiplyScalar(weight));
  return Float64Array.from(points.flatMap(({ x, z }, i) => [x, z, turn * weights[i]]));
}
