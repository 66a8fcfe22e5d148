import { join } from 'node:path';
import { AnimationMixer, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { DEMO } from '../scripts/demo.js';
import { Character } from '../src/index.ts';
import { ManualClock } from '../src/qa/index.ts';
import { readGlb } from './support/load.js';
import { placeOf } from './support/units.js';

const HALVES = [
  ['duel.glb', 'shield-blow', 'rightHand'],
  ['duel.partner.glb', 'shield-blow-partner', 'leftHand'],
];

async function half(index, changes = {}) {
  const [model, clip] = HALVES[index];
  const config = { model, clips: { idle: 'idle' }, actions: { blow: { clip }, walk: { clip: 'walk' } } };
  return new Character({ ...config, ...changes }, await readGlb(join(DEMO, model)));
}

/** Where a bare mixer has that half's hand, with the half at its own origin. */
async function keyed(index, time) {
  const [model, name, role] = HALVES[index];
  const { scene, animations } = await readGlb(join(DEMO, model));
  const [clip, mixer] = [animations.find((clip) => clip.name === name), new AnimationMixer(scene)];
  mixer.clipAction(clip).play();
  mixer.setTime(time);
  const { body, partner } = clip.userData.clipwright;
  return { hand: scene.getObjectByName(body.joints[role].name).getWorldPosition(new Vector3()), partner };
}

test.each(['units', 'a crowd'])('%s play a pair in step, wherever the partner stood', async (kind) => {
  const characters = [await half(0), await half(1)];
  const crowds = kind === 'units' ? [] : characters.map((character) => character.crowd({ capacity: 1 }));
  const [lead, partner] = (crowds.length ? crowds : characters).map((source) => source.spawn());
  const clock = new ManualClock((now) =>
    (crowds.length ? crowds : [lead, partner]).forEach((own) => own.update(now)),
  );
  lead.object.position.set(3, 0, -2);
  lead.object.rotation.y = 2.2;
  clock.run(0.5);
  const heard = [];
  for (const unit of [lead, partner]) unit.on('strike', ({ time }) => heard.push(time));
  expect(lead.playWith(partner, 'blow')).toBe(true);
  clock.run(0.75);

  const [own, theirs] = [await keyed(0, 0.75), await keyed(1, 0.75)];
  const [x, z] = own.partner.position_m;
  expect(characters[0].partnerOf('blow')).toEqual({ x, z, turn: Math.PI });
  const wanted = new Vector3(x - theirs.hand.x, theirs.hand.y, z - theirs.hand.z).sub(own.hand);
  const apart = placeOf(partner, 'leftHand').sub(placeOf(lead, 'rightHand'));
  expect(apart.distanceTo(wanted.applyQuaternion(lead.object.quaternion))).toBeLessThan(0.01);
  clock.run(2);
  expect(heard).toEqual([expect.closeTo(1.25, 3), expect.closeTo(1.25, 3)]);
  expect([lead.action, partner.action]).toEqual([undefined, undefined]);
});

test('a pair that would not meet is refused, and nobody is moved', async () => {
  const [lead, partner, giant] = [await half(0), await half(1), await half(1, { height: 3 })].map((own) =>
    own.spawn(),
  );
  expect(() => lead.playWith(giant, 'blow')).toThrow(/Give it a height of 1\.\d\d, or .* --with-scale 1\.\d/);
  expect(() => lead.playWith(partner, 'walk')).toThrow(/not made for two/);
  expect(() => lead.playWith(partner, 'blow', 'walk')).toThrow(/is played with "shield-blow-partner"/);
  partner.dead = true;
  expect(lead.playWith(partner, 'blow')).toBe(false);
  expect([lead.action, partner.object.position.length(), giant.object.position.length()]).toEqual([
    undefined,
    0,
    0,
  ]);
});
