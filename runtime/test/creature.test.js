import { join } from 'node:path';
import { Vector3 } from 'three';
import { expect, test } from 'vitest';
import { HORSE, RIDER } from '../example/config.ts';
import { DEMO } from '../scripts/demo.js';
import { Character } from '../src/index.ts';
import { ManualClock, PosedMesh, SlideMeter } from '../src/qa/index.ts';
import { readGlb } from './support/load.js';
import { drive, knight, placeOf } from './support/units.js';

const open = async (config) => new Character(config, await readGlb(join(DEMO, config.model)));
const [horse, rider] = [await open(HORSE), await open(RIDER)];
const [WALK, GALLOP] = ['walk', 'gallop'].map((clip) => horse.speedOf(clip));

test('all four feet fall in each cycle, and each event says which', () => {
  const [unit, falls] = [horse.spawn(), new Set()];
  unit.on('footfall', ({ foot, pair }) => falls.add(`${foot} ${pair}`));
  drive(unit, () => ({ z: WALK })).run(3);
  expect([...falls].sort()).toEqual(['left 0', 'left 1', 'right 0', 'right 1']);
});

test('hooves hold while a walk speeds up into a gallop', () => {
  const unit = horse.spawn();
  const [meter, clips] = [new SlideMeter(unit), new Set()];
  const clock = drive(unit, (now) => ({ z: WALK + ((GALLOP - WALK) * now) / 6 }), 120);
  clock.run(0.5);
  clock.run(5.5, () => {
    meter.sample(clock.now);
    clips.add(unit.playing.legs.clip);
  });
  expect([...clips]).toEqual(['walk', 'gallop']);
  expect(meter.result().mean).toBeLessThan(3);
});

test.each([0.3, -0.3])('on a slope of %f the body pitches, and every hoof is on the ground', (slope) => {
  const ground = (_, z) => slope * z;
  const [unit, level] = [horse.spawn({ ground }), horse.spawn()];
  const clock = drive(unit, () => ({}));
  clock.run(1);
  drive(level, () => ({})).run(1);
  const [pitch, rest] = [unit, level].map((own) => {
    const { y, z } = placeOf(own, 'chest').sub(placeOf(own, 'hips'));
    return Math.atan2(y, z);
  });
  expect(pitch - rest).toBeCloseTo(Math.atan(slope), 1);
  for (const role of ['leftFoot', 'rightFoot', 'leftFoot2', 'rightFoot2']) {
    const clearance = new PosedMesh(unit, { joint: unit.joint(role) }).clearance(clock.now, ground);
    expect(Math.abs(clearance), role).toBeLessThan(0.01);
  }
});

/** A rider on a horse that turns as it speeds up. */
function cavalry(kind) {
  const crowds = kind === 'units' ? [] : [horse, rider].map((character) => character.crowd({ capacity: 1 }));
  const [steed, man] = (crowds.length ? crowds : [horse, rider]).map((source) => source.spawn());
  expect(man.mount(steed)).toBe(true);
  const clock = new ManualClock((now, dt) => {
    steed.object.rotation.y = 0.2 * now;
    steed.object.translateZ(Math.min(now / 3, 1) * GALLOP * dt);
    (crowds.length ? crowds : [steed, man]).forEach((own) => own.update(now));
  });
  return { steed, man, clock };
}

test.each(['units', 'crowds'])('in %s a rider keeps his seat through every gait, and can fight', (kind) => {
  const { steed, man, clock } = cavalry(kind);
  const inSaddle = () => steed.joint('spine').worldToLocal(placeOf(man, 'hips'));
  clock.run(0.5);
  const [seat, heard, hands] = [inSaddle(), [], []];
  man.on('impact', () => heard.push('impact'));
  clock.run(3, () => expect(inSaddle().distanceTo(seat)).toBeLessThan(0.04));
  expect([steed.playing.legs.clip, man.playing.legs.clip]).toEqual(['gallop', 'ride-gallop']);

  man.play('slash');
  clock.run(1.2, () => {
    expect(inSaddle().distanceTo(seat)).toBeLessThan(0.04);
    hands.push(placeOf(man, 'rightHand').sub(placeOf(man, 'hips')).y);
  });
  expect(heard).toEqual(['impact']);
  expect(Math.max(...hands) - Math.min(...hands)).toBeGreaterThan(0.3);
  man.braced = true;
  clock.run(1);
  expect(man.playing).toMatchObject({ legs: { clip: 'ride-gallop' }, upperBody: { clip: 'guard' } });
});

test('a rider whose mount dies is left on the ground, and one with no clips for it is told how to make them', async () => {
  const { steed, man, clock } = cavalry('units');
  clock.run(0.2);
  steed.dead = true;
  clock.run(1);
  expect([man.mounted, man.object.position.y, man.playing.legs.clip]).toEqual([undefined, 0, 'idle']);
  expect(new Vector3(0, 1, 0).applyQuaternion(man.object.quaternion).y).toBeCloseTo(1);
  const afoot = (await knight()).spawn();
  expect(() => afoot.mount(horse.spawn())).toThrow(/clipwright ride/);
});
