import { AnimationMixer, Box3, Group, Quaternion, Vector3 } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { expect, test } from 'vitest';
import { Character, loadCharacter } from '../src/index.ts';
import { PosedMesh } from '../src/qa/index.ts';
import { bones, CONFIG, drive, farthest, knight, readKnight } from './support/units.js';

const withoutFacts = (gltf) => gltf.animations.forEach((clip) => (clip.userData = {}));
const PLAIN = { clips: { idle: 'idle', walk: 'walk' }, actions: undefined };

test.each([
  [
    'a missing clip',
    { clips: { idle: 'idle', walk: 'Walk' } },
    /no clip "Walk" \(clips\.walk.*"idle", "walk", "run"/,
  ],
  ['a missing old clip', { oldClips: { idle: 'rest' } }, /no clip "rest" \(oldClips\.idle/],
  [
    "a variant's missing clip",
    { variants: { rider: { clips: { idle: 'sit' } } } },
    /variants\.rider\.clips\.idle/,
  ],
  ['a misspelt slot', { clips: { idle: 'idle', wlak: 'walk' } }, /unknown slot "wlak".*walk/],
  ['no idle', { clips: { walk: 'walk' } }, /needs an idle clip/],
  ['a missing sound', { sounds: {} }, /actions\.bash\.sound is "hit"/],
  ['a sound with no strikes', { actions: { a: { clip: 'idle', sound: 'hit' } } }, /no event "strike"/],
  ['a height of 0', { height: 0 }, /height is 0/],
  ['a stride of NaN', { strides: { walk: NaN } }, /has no stride/],
])('%s is an error that says what to change', async (_, changes, message) => {
  await expect(knight(changes)).rejects.toThrow(message);
});

test('facts of a later version are refused', async () => {
  const later = (gltf) => (gltf.animations[0].userData.clipwright.version = 2);
  await expect(knight({}, later)).rejects.toThrow(/version 2.*Update/);
});

test('a model that does not load is named', async () => {
  const loader = { loadAsync: () => Promise.reject(new Error('404')) };
  await expect(loadCharacter(CONFIG, { loader })).rejects.toThrow(`Cannot load ${CONFIG.model}: 404`);
});

test('a clip with no stride gives the command that measures it', async () => {
  await expect(knight(PLAIN, withoutFacts)).rejects.toThrow("clipwright stride 'knight.glb::walk'");
});

test('clips with no facts play in place from the strides in the config', async () => {
  const { stride_m } = (await readKnight()).animations.find(({ name }) => name === 'walk').userData
    .clipwright;
  const character = await knight({ ...PLAIN, strides: { walk: stride_m } }, withoutFacts);
  const unit = character.spawn();
  const clock = drive(unit, () => ({ z: 1 }));
  clock.run(2, () => expect(Math.max(...bones(unit).map(({ z }) => Math.abs(z)))).toBeLessThan(0.8));
  expect(unit.playing.legs.clip).toBe('walk');
});

test.each([0.3, 1.8, 40])('a unit stands %f m tall when the config says so', async (height) => {
  const unit = (await knight({ height })).spawn();
  unit.update(0);
  const { min, max } = new Box3().setFromPoints(new PosedMesh(unit).read(0));
  expect(min.y / height).toBeCloseTo(0, 2);
  expect(max.y / height).toBeCloseTo(1, 1);
});

test('a model that lies along other axes, at another scale, moves the same', async () => {
  const turn = new Quaternion().setFromAxisAngle(new Vector3(1, 1, 1).normalize(), (2 * Math.PI) / 3);
  const disguised = await knight({}, ({ scene, animations }) => {
    const armature = new Group().add(...scene.children);
    armature.applyQuaternion(turn).scale.setScalar(100);
    armature.position.set(0, -70, 0).applyQuaternion(turn);
    scene.add(armature);
    for (const { clipwright: facts } of animations.map((clip) => clip.userData)) {
      const { body } = facts;
      for (const axis of ['up', 'forward'])
        body[axis] = new Vector3(...body[axis]).applyQuaternion(turn).toArray();
      Object.assign(body, { height_m: body.height_m * 100, floor_m: -70 });
      facts.stride_m *= 100;
      for (const joint of Object.values(body.joints)) joint.node += 1;
    }
  });
  const units = [disguised.spawn(), (await knight()).spawn()];
  for (const unit of units) drive(unit, (now) => ({ x: 0.7, z: now, facing: now / 2 })).run(2.5);
  expect(farthest(...units.map(bones))).toBeLessThan(1e-4);
});

test('with the flag off, a unit is exactly a plain mixer on the old clips', async () => {
  const gltf = await readKnight();
  const config = { ...CONFIG, useNewMotion: false, clips: { idle: 'absent' }, oldClips: { idle: 'back' } };
  const unit = new Character(config, gltf).spawn();
  const plain = clone(gltf.scene);
  const mixer = new AnimationMixer(plain);
  mixer.clipAction(gltf.animations.find(({ name }) => name === 'back')).play();
  drive(unit, () => ({ x: 1 }), 64).run(2, () => {
    mixer.update(1 / 64);
    plain.traverse(({ isBone, name, position, quaternion }) => {
      const bone = isBone && unit.object.getObjectByName(name);
      if (bone) expect([...bone.position, ...bone.quaternion]).toEqual([...position, ...quaternion]);
    });
  });
});

test('flipping the flag leaves nothing of the new motion', async () => {
  const [flipped, old] = [await knight(), await knight({ useNewMotion: false })];
  const units = [flipped.spawn({ ground: (x) => x / 10 }), old.spawn()];
  const clock = drive(units[0], (now) => (now < 1 ? { x: 1, z: 1 } : {}));
  clock.run(1.2);
  flipped.useNewMotion = false;
  units[1].update(0);
  clock.run(0.5);
  units[1].update(0.5);
  expect(farthest(...units.map(bones))).toBeLessThan(1e-6);
});

test('a variant plays its own map, and posing it by hand does not pile up', async () => {
  const character = await knight({ variants: { rider: { clips: { idle: 'guard' } } } });
  expect(() => character.spawn({ variant: 'constructor' })).toThrow(/Its variants: "rider"/);
  const unit = character.spawn({ variant: 'rider' });
  const poseByHand = () => unit.object.traverse((node) => node.isBone && (node.rotation.x += 0.3));
  const clock = drive(unit, () => ({ z: 5 }));
  clock.run(0.5, poseByHand);
  const before = bones(unit);
  for (let frame = 0; frame < 10; frame++) poseByHand(clock.step(0));
  expect(unit.playing.legs.clip).toBe('guard');
  expect(farthest(before, bones(unit))).toBeLessThan(1e-6);
});
