// Runs in the page. Nothing here draws: the posed mesh is read on the CPU.
import { loadSpeaker, ordersOf, raycastGround, Speaker } from 'clipwright';
import { ManualClock, PosedMesh, SlideMeter } from 'clipwright/qa';
import { Group, MathUtils } from 'three';
import { KNIGHT, ROBOT } from '../../example/config.ts';
import { ground } from '../../example/course.ts';
import { load } from '../../example/load.ts';
import { Robot } from '../../example/robot.ts';
import { scenery } from '../../example/scenery.ts';

/** For each `[degrees, slot, share]`: the slide at that heading and that share of the slot's own speed. */
export async function slides(cases, strideError = 0, config = KNIGHT) {
  const exact = await load(config);
  const stride = (name) => exact.model.facts(exact.model.clip(name)).stride_m * (1 + strideError);
  const strides = Object.fromEntries(Object.values(config.clips).map((name) => [name, stride(name)]));
  const character = await load({ ...config, strides });
  return cases.map(([degrees, slot, share]) => {
    const unit = character.spawn();
    const speed = share * exact.speedOf(config.clips[slot]);
    const facing = (unit.object.rotation.y = 1);
    const heading = facing + MathUtils.degToRad(degrees);
    const clock = new ManualClock((now) => {
      unit.object.position.set(Math.sin(heading), 0, Math.cos(heading)).multiplyScalar(speed * now);
      unit.update(now);
    });
    const meter = new SlideMeter(unit);
    clock.run(0.7);
    clock.run(2, () => meter.sample(clock.now));
    return meter.result();
  });
}

/** 100 units bang their shields through `seconds` of uneven frames, and the sound is rendered. */
export async function unison(seconds) {
  const actions = { bash: { ...KNIGHT.actions.bash, maxStrikes: 1000 } };
  const character = await load({ ...KNIGHT, actions });
  const audio = new OfflineAudioContext(1, 48000 * (seconds + 1), 48000);
  await loadSpeaker(audio, KNIGHT);
  // A click in place of each recording, so that an onset is one sample and its height counts the cues.
  const click = audio.createBuffer(1, 1, audio.sampleRate);
  click.getChannelData(0)[0] = 1 / KNIGHT.sounds.hit.volume;
  const game = {};
  const orders = ordersOf(game);
  orders.speaker = new Speaker(audio, new Map(KNIGHT.sounds.hit.rank.map((file) => [file, click])));
  const units = Array.from({ length: 100 }, () => character.spawn());
  const order = orders.give(units, 'bash', 0, { strikes: 1000 });
  const clock = new ManualClock((now) => {
    orders.update(now);
    // Units off screen are often skipped.
    units.forEach(
      (unit, index) => (now >= seconds || MathUtils.seededRandom() > index / 120) && unit.update(now, game),
    );
  });
  MathUtils.seededRandom(1);
  let rendered;
  while (clock.now < seconds) {
    const dt = 0.006 + 0.2 * MathUtils.seededRandom() ** 4;
    const reached = audio.suspend(clock.now + dt);
    if (rendered) audio.resume();
    rendered ??= audio.startRendering();
    await reached;
    clock.step(dt);
  }
  audio.resume();
  const onsets = [];
  (await rendered).getChannelData(0).forEach((value, index) => {
    const time = index / audio.sampleRate;
    if (Math.abs(value) < 1e-3 || time > seconds) return;
    if (!(time - onsets.at(-1)?.time < 1e-3)) onsets.push({ time, cues: 0 });
    onsets.at(-1).cues += value;
  });
  const clip = character.model.clip(actions.bash.clip);
  const { events } = clip.userData.clipwright;
  return {
    now: clock.now,
    playing: units.map((unit) => unit.playing.legs),
    onsets,
    events,
    duration: clip.duration,
    start: order.start,
  };
}

/** The robot's least clearance in metres, on the course. `plan(now)` is its input. */
export async function crossing({
  from,
  input,
  seconds,
  jumpEvery = Infinity,
  grounded = true,
  rays = false,
}) {
  const character = await load(ROBOT);
  const robot = new Robot(character);
  const course = new Group().add(scenery().getObjectByName('course'));
  course.updateMatrixWorld();
  const { position, rotation } = robot.unit.object;
  robot.unit = character.spawn({ ground: rays ? raycastGround(course) : grounded ? ground : undefined });
  robot.unit.object.position.set(from, ground(from, position.z), position.z);
  robot.unit.object.rotation.y = rotation.y * (input.x || 1);
  Object.assign(robot.input, input);
  const clock = new ManualClock((now, dt) => {
    robot.input.jump = now % jumpEvery > jumpEvery / 3 && now % jumpEvery <= jumpEvery / 3 + dt;
    robot.step(dt);
    robot.unit.update(now);
  });
  const mesh = new PosedMesh(robot.unit);
  const clearances = [];
  let flights = 0;
  clock.run(seconds, () => {
    clearances.push(mesh.clearance(clock.now, ground));
    flights += robot.unit.airborne;
  });
  clearances.sort((a, b) => a - b);
  return {
    least: clearances[0],
    quartile: clearances[clearances.length >> 2],
    flights,
    x: robot.unit.object.position.x,
  };
}
