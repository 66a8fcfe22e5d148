import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROBOT } from '../example/config.ts';
import { clipwright, DEMO } from '../scripts/demo.js';
import { Character } from '../src/index.ts';
import { PosedMesh } from '../src/qa/index.ts';
import { readGlb } from './support/load.js';
import { bones, drive, farthest } from './support/units.js';

const at = (name) => join(DEMO, name);
const config = { model: 'robot', clips: { idle: 'jump' } };

test('a unit presses springs that were left to the runtime as far as baking them does', async () => {
  const inputs = [at('robot.rest.glb'), `${at('moves.glb')}::jump`, '--rig', at('robot.rig.toml')];
  clipwright('add', ...inputs, '--no-bake', '-o', at('robot.live.glb'), '--force');
  const [baked, live, stiff] = await Promise.all(
    ['robot.glb', 'robot.live.glb', 'robot.live.glb'].map((name) => readGlb(at(name))),
  );
  stiff.animations[0].userData.clipwright.curves = {};
  const lowestHips = (gltf) => {
    const unit = new Character(config, gltf).spawn();
    let lowest = Infinity;
    drive(unit, () => ({})).run(2, () => {
      unit.object.updateMatrixWorld();
      lowest = Math.min(lowest, unit.joint('hips').matrixWorld.elements[13]);
    });
    return lowest;
  };
  expect(lowestHips(live)).toBeCloseTo(lowestHips(baked), 2);
  expect(lowestHips(stiff) - lowestHips(live)).toBeGreaterThan(0.02);
});

test("the ground's edits do not pile up", async () => {
  const ground = (x, z) => 0.2 * x + 0.1 * z;
  const { clips, height } = ROBOT;
  const unit = new Character({ ...config, clips, height }, await readGlb(at('robot.glb'))).spawn({ ground });
  const clock = drive(unit, () => ({}));
  clock.run(1);
  const before = bones(unit);
  for (let frame = 0; frame < 200; frame++) clock.step(0);
  expect(farthest(before, bones(unit))).toBeLessThan(1e-4);
  expect(Math.abs(new PosedMesh(unit).clearance(clock.now, ground))).toBeLessThan(0.003);
});
