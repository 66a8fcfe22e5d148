import { Quaternion } from 'three';
import { describe, expect, test } from 'vitest';
import { PosedMesh, SlideMeter } from '../src/qa/index.ts';
import { along, bones, CONFIG, drive, farthest, knight } from './support/units.js';

const character = await knight();
const [WALK, RUN] = ['walk', 'run'].map((slot) => character.speedOf(CONFIG.clips[slot]));

function slide(unit, plan) {
  const [meter, clock] = [new SlideMeter(unit), drive(unit, plan)];
  clock.run(0.8);
  clock.run(2, () => meter.sample(clock.now));
  return meter.result().mean;
}

test('phase follows distance, whatever the speed and the frame rate', () => {
  const times = [
    [0.5, 30],
    [1, 60],
    [1.25, 144],
  ].map(([speed, fps]) => {
    const unit = character.spawn();
    drive(unit, () => ({ z: speed }), fps).run(2.5 / speed);
    return unit.playing.legs.time;
  });
  for (const time of times) expect(time).toBeCloseTo(times[0], 6);
});

test.each([
  [0, 'walk'],
  [54, 'walk'],
  [56, 'left'],
  [124, 'left'],
  [126, 'back'],
  [-56, 'right'],
  [-124, 'right'],
  [-126, 'back'],
])('travel at %i° plays %s', (degrees, slot) => {
  const unit = character.spawn();
  drive(unit, () => ({ ...along(degrees + 40, 0.7), facing: (40 * Math.PI) / 180 })).run(0.5);
  expect(unit.playing.legs.clip).toBe(CONFIG.clips[slot]);
});

test('facing +X, travel along +Z is to the right', () => {
  const unit = character.spawn();
  drive(unit, () => ({ z: 0.6, facing: Math.PI / 2 })).run(0.5);
  expect(unit.playing.legs.clip).toBe(CONFIG.clips.right);
});

test('travel that wavers about a boundary keeps its clip', () => {
  const [unit, seen] = [character.spawn(), new Set()];
  drive(unit, (now) => along(55 - 5 * Math.cos(3 * now), 0.7)).run(5, () => seen.add(unit.playing.legs.clip));
  expect([...seen]).toEqual([CONFIG.clips.walk]);
});

test('the chest keeps the facing while the hips turn to the travel', () => {
  const turns = [0, -45].map((degrees) => {
    const unit = character.spawn();
    drive(unit, () => along(degrees, WALK)).run(2);
    return ['hips', 'head'].map((role) => unit.joint(role).getWorldQuaternion(new Quaternion()));
  });
  expect(turns[0][0].angleTo(turns[1][0])).toBeCloseTo(Math.PI / 4, 2);
  expect(turns[0][1].angleTo(turns[1][1])).toBeLessThan(0.01);
});

test('a braced unit walks under its guard', () => {
  const [standing, walking] = [0, WALK].map((z) => {
    const unit = character.spawn();
    expect(slide(unit, () => ({ z, braced: true }))).toBeLessThan(3);
    return unit;
  });
  expect(walking.playing).toMatchObject({ legs: { clip: 'walk' }, upperBody: { clip: CONFIG.clips.guard } });
  const [a, b] = [standing, walking].map((unit) =>
    unit.joint('leftUpperArm').getWorldQuaternion(new Quaternion()),
  );
  expect(a.angleTo(b)).toBeLessThan(0.01);
});

test.each([90, 135, 180])('a map with only a walk still goes at %i° without sliding', async (degrees) => {
  const unit = (await knight({ clips: { idle: 'idle', walk: 'walk' } })).spawn();
  expect(slide(unit, () => along(degrees, WALK))).toBeLessThan(3);
});

test('clips with no footfalls still lock the feet', async () => {
  const unit = (await knight({ facts: { walk: { footfalls: [] }, run: { footfalls: [] } } })).spawn();
  expect(slide(unit, () => along(30, (WALK + RUN) / 2))).toBeLessThan(3);
});

test('a scaled object takes longer strides', () => {
  const unit = character.spawn();
  unit.object.scale.setScalar(1.5);
  expect(slide(unit, () => ({ z: 1.5 * WALK }))).toBeLessThan(3);
});

const hop = (t) => (t > 0 && t < 0.6 ? { airborne: true, y: 4.9 * t * (0.6 - t) } : { airborne: false });

describe.each(
  Object.entries({
    start: (t) => ({ z: t > 0 ? WALK : 0 }),
    sprint: (t) => ({ z: t > 0 ? RUN : 0 }),
    stop: (t) => ({ z: t > 0 ? 0 : RUN }),
    'speeding up': (t) => ({ z: WALK + (RUN - WALK) * Math.max(0, Math.min(1, t)) }),
    reversal: (t) => ({ z: t > 0 ? -0.7 * WALK : WALK }),
    sidestep: (t) => along(t > 0 ? 90 : 0, 0.6 * WALK),
    'half turn on the spot': (t) => ({ facing: t > 0 ? Math.PI : 0 }),
    corner: (t) => (t > 0 ? { x: RUN, facing: Math.PI / 2 } : { z: RUN }),
    circle: (t) => ({ ...along(60 * t, WALK), facing: (Math.PI / 3) * t }),
    'standing jump': hop,
    'running jump': (t) => ({ z: RUN, ...hop(t) }),
    bracing: (t) => ({ z: WALK, braced: t > 0 }),
  }),
)('%s', (_, plan) => {
  const at = (start) => (now) => plan(now - start);

  // Motion shrinks with the frame and a pop does not: at 600 frames a second, 2.5 cm is 15 m/s.
  test.each([1, 1.3])('at %f s has no pop', (start) => {
    const unit = character.spawn();
    const clock = drive(unit, at(start), 600);
    clock.run(0.9);
    let [before, worst] = [bones(unit), 0];
    clock.run(1.5, () => (worst = Math.max(worst, farthest(before, (before = bones(unit))))));
    expect(worst).toBeLessThan(0.025);
  });

  test.each([1, 1.3])('at %f s neither slides nor sinks', (start) => {
    expect(slide(character.spawn(), at(start))).toBeLessThan(3);
    const unit = character.spawn();
    const feet = ['leftFoot', 'rightFoot'].map((role) => new PosedMesh(unit, { joint: unit.joint(role) }));
    const clock = drive(unit, at(start));
    clock.run(2.8, () => feet.forEach((foot) => expect(foot.clearance(clock.now)).toBeGreaterThan(-0.003)));
  });
});

test.each([
  ['a far move', 50, false],
  ['a near one that is announced', 0.5, true],
])('%s is a teleport, with no seam', (_, metres, told) => {
  const units = [character.spawn(), character.spawn()];
  const clocks = units.map((unit) => drive(unit, () => ({ z: WALK })));
  for (const clock of clocks) clock.run(1.3);
  units[0].object.position.x += metres;
  if (told) units[0].teleport();
  for (let frame = 0; frame < 30; frame++) {
    for (const clock of clocks) clock.step();
    expect(farthest(...units.map(bones))).toBeLessThan(1e-4);
  }
});

test('pauses, long frames and a rewound clock leave a sound pose', () => {
  const unit = character.spawn();
  const mesh = new PosedMesh(unit);
  for (const now of [5, 5, 5.016, 9, 9.4, 2, 2.016, 2.016, 2.9]) {
    unit.object.position.z = WALK * now;
    unit.update(now);
    expect(Math.abs(mesh.clearance(now))).toBeLessThan(0.02);
  }
  expect(() => unit.update()).toThrow(/time in seconds/);
});

test('a dead unit holds the last pose of its clip', async () => {
  const unit = (await knight({ clips: { ...CONFIG.clips, death: 'jump' } })).spawn();
  const clock = drive(unit, (now) => ({ dead: now > 0.5 }));
  clock.run(4);
  const before = bones(unit);
  clock.run(0.7);
  expect(unit.playing.legs.clip).toBe('jump');
  expect(farthest(before, bones(unit))).toBeLessThan(1e-6);
});
