import { expect, test } from 'vitest';
import { ManualClock, PosedMesh, SlideMeter } from '../src/qa/index.ts';
import { drive, knight } from './support/units.js';

const character = await knight();

test('the clock steps to an exact frame, and never back', () => {
  let frames = -1;
  const clock = new ManualClock(() => frames++);
  clock.stepTo(600);
  expect([frames, clock.now]).toEqual([600, 10]);
  expect(() => clock.stepTo(599)).toThrow(/at frame 600/);
});

test('a pose that was not evaluated cannot be read', () => {
  const unit = character.spawn();
  const mesh = new PosedMesh(unit);
  expect(() => mesh.read(0)).toThrow(/never been updated/);
  unit.update(1);
  expect(() => mesh.read(2)).toThrow(/not evaluated.*at 1 s/);
  expect(mesh.read(1).length).toBeGreaterThan(100);
});

async function measure(changes, plan) {
  const unit = (await knight(changes)).spawn();
  const [meter, clock] = [new SlideMeter(unit), drive(unit, plan)];
  clock.run(1, () => meter.sample(clock.now));
  return meter.result();
}

test('the meter reads the speed of a unit that glides', async () => {
  const { mean } = await measure({ useNewMotion: false, oldClips: { idle: 'idle' } }, () => ({ x: 0.5 }));
  expect(mean).toBeCloseTo(50, 0);
});

test('a unit that hovers does not pass for planted', async () => {
  await expect(measure({}, () => ({ y: 0.02 }))).rejects.toThrow(/No foot stood/);
});
