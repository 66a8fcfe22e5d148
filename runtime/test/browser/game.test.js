import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createServer } from 'vite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { HORSE, KNIGHT } from '../../example/config.ts';
import { YARD } from '../../example/course.ts';
import { clipwright, DEMO } from '../../scripts/demo.js';
import { launch, open } from '../support/browser.js';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
/** Centimetres a second. */
const MOST_SLIDE = 3;
let server, browser, page;

beforeAll(async () => {
  const optimizeDeps = { entries: ['index.html', path('scenarios.js'), path('gpu.js')] };
  server = await createServer({
    root: path('../../example'),
    logLevel: 'error',
    optimizeDeps,
    server: { port: 0, watch: null },
  });
  await server.listen();
  browser = await launch();
  page = await open(browser, `${server.resolvedUrls.local[0]}?manual`, { width: 1000, height: 560 });
  while (page.faults.length === 0 && !(await page.evaluate('"example" in window'))) await setTimeout(100);
  expect(page.faults).toEqual([]);
});

afterAll(() => Promise.all([browser?.close(), server?.close()]));

/** Calls a function of a module in the page. */
function call(file, name, ...args) {
  const module = JSON.stringify(`/@fs/${path(file)}`);
  return page.evaluate(`import(${module}).then((all) => all.${name}(...${JSON.stringify(args)}))`);
}
const scenario = (...args) => call('scenarios.js', ...args);
const gpu = (...args) => call('gpu.js', ...args);

describe('planted feet', () => {
  const slots = {
    0: 'walk',
    45: 'walk',
    90: 'left',
    135: 'back',
    180: 'back',
    225: 'back',
    270: 'right',
    315: 'walk',
  };
  const gaits = [
    ...Object.entries(slots),
    [0, 'run'],
    [45, 'run'],
    [315, 'run'],
    [65, 'left'],
    [245, 'right'],
  ];
  const cases = gaits.flatMap(([degrees, slot]) =>
    [0.6, 0.8, 1, 1.2, 1.4].map((share) => [+degrees, slot, share]),
  );

  test('stay put at 8 headings, from 0.6 to 1.4 times the speed of each clip', async ({ annotate }) => {
    const results = await scenario('slides', cases);
    await annotate(`worst slide ${Math.max(...results.map(({ mean }) => mean)).toFixed(2)} cm/s`);
    results.forEach(({ mean, standing }, index) => {
      expect(mean, cases[index].join(' ')).toBeLessThan(MOST_SLIDE);
      expect(standing, cases[index].join(' ')).toBeGreaterThan(0.25);
    });
  });

  test.for([0.1, -0.1])('slide at every heading if the stride is off by %f', async (error, { annotate }) => {
    const results = await scenario(
      'slides',
      cases.filter(([, , share]) => share === 1),
      error,
    );
    const least = Math.min(...results.map(({ mean }) => mean));
    await annotate(`least slide ${least.toFixed(2)} cm/s`);
    expect(least).toBeGreaterThan(MOST_SLIDE);
  });
});

describe('hooves', () => {
  const cases = ['walk', 'run'].flatMap((slot) => [0.7, 0.85, 1, 1.15, 1.3].map((share) => [0, slot, share]));
  const hold = async (config, annotate) => {
    const results = await scenario('slides', cases, 0, config);
    await annotate(`worst slide ${Math.max(...results.map(({ mean }) => mean)).toFixed(2)} cm/s`);
    results.forEach(({ mean }, index) => expect(mean, cases[index].join(' ')).toBeLessThan(MOST_SLIDE));
  };

  test("of the demo's horse stay put from 0.7 to 1.3 times a gait's speed", ({ annotate }) =>
    hold(HORSE, annotate));

  test('of a real horse do too', ({ annotate, skip }) => {
    skip(!process.env.CLIPWRIGHT_CORPUS, 'CLIPWRIGHT_CORPUS names no folder');
    const horse = join(process.env.CLIPWRIGHT_CORPUS, 'mesh2motion/horse-animations.glb');
    const clips = { idle: 'Idle', walk: 'Walk', run: 'Run' };
    const specs = Object.values(clips).map((name) => `${horse}::${name}`);
    clipwright('add', horse, ...specs, '--replace', '--force', '-o', join(DEMO, 'real-horse.glb'));
    return hold({ model: `/@fs/${join(DEMO, 'real-horse.glb')}`, clips }, annotate);
  });
});

test('100 units keep in step for 60 s of uneven frames, with one cue a strike', async ({ annotate }) => {
  const { now, playing, onsets, events, duration, start } = await scenario('unison', 60);
  expect(playing).toEqual(Array(100).fill({ clip: KNIGHT.actions.bash.clip, time: playing[0].time }));
  expect(playing[0].time).toBeCloseTo((now - start) % duration, 9);

  const laps = Array.from({ length: Math.ceil(60 / duration) }, (_, lap) => start + lap * duration);
  const strikes = laps
    .flatMap((lap) => events.map(({ time_s }) => lap + time_s))
    .filter((time) => time <= 60);
  expect(strikes.length).toBeGreaterThan(50);
  expect(onsets.map(({ cues }) => Math.round(cues))).toEqual(strikes.map(() => 1));
  const worst = Math.max(...onsets.map(({ time }, k) => Math.abs(time - strikes[k])));
  await annotate(`${strikes.length} strikes, worst cue ${(1000 * worst).toFixed(3)} ms off`);
  expect(worst).toBeLessThan(0.001);
});

describe('the robot', () => {
  const DEEPEST = -0.003;

  test.for(
    Object.entries({
      'idles on the slope': { from: -3, input: {}, seconds: 1 },
      "idles on a step's edge": { from: 1.68, input: {}, seconds: 1 },
      "idles at a step's foot": { from: 1.75, input: {}, seconds: 1 },
      'walks up the slope and down the steps': { from: -6.2, input: { x: 1 }, seconds: 8.5 },
      'walks up the steps and down the slope': { from: 4, input: { x: -1 }, seconds: 8.5 },
      'runs up the slope and down the steps': { from: -6.5, input: { x: 1, run: true }, seconds: 4 },
      'runs up the steps and down the slope': { from: 4.5, input: { x: -1, run: true }, seconds: 4 },
      'lands on the slope': { from: -3, input: {}, seconds: 2, jumpEvery: 2 },
      "lands on a step's edge": { from: 1.68, input: {}, seconds: 2, jumpEvery: 2 },
      'lands at a run': { from: -6.5, input: { x: 1, run: true }, seconds: 4, jumpEvery: 1.3 },
      'walks up the steps by raycast': { from: 3.6, input: { x: -1 }, seconds: 2.5, rays: true },
    }),
  )('%s, on the ground and never in it', async ([, plan], { annotate }) => {
    const { least, quartile, flights, x } = await scenario('crossing', plan);
    await annotate(`lowest vertex ${(100 * least).toFixed(3)} cm`);
    expect(least).toBeGreaterThan(DEEPEST);
    expect(quartile).toBeLessThan(0.005);
    expect(flights > 0).toBe('jumpEvery' in plan);
    expect((x - plan.from) * (plan.input.x ?? 0)).toBeGreaterThanOrEqual(plan.input.x ? plan.seconds : -0);
  });

  test('sinks without the ground passes', async () => {
    const { least } = await scenario('crossing', {
      from: -6.2,
      input: { x: 1 },
      seconds: 3,
      grounded: false,
    });
    expect(least).toBeLessThan(10 * DEEPEST);
  });
});

describe.each(['webgl', 'webgpu'])('a crowd on %s, read back from the GPU', (backend) => {
  test('matches an ordinary unit within 0.5 cm, and does not slide', async ({ annotate }) => {
    const results = await gpu('compare', backend, ['walk', 'run', 'left', 'oblique', 'near']);
    await annotate(JSON.stringify(results));
    for (const { gap, slide } of results) {
      expect(gap).toBeLessThan(0.5);
      expect(slide).toBeLessThan(MOST_SLIDE);
    }
  });

  test('fails both with a stride 10% off', async () => {
    const [{ gap, slide }] = await gpu('compare', backend, ['walk'], 0.1);
    expect(gap).toBeGreaterThan(0.5);
    expect(slide).toBeGreaterThan(MOST_SLIDE);
  });

  test('is lit, tinted and casts a shadow as an ordinary unit does', async () => {
    const { lit, shadowless, tinted } = await gpu('picture', backend);
    expect(lit).toBeLessThan(0.1 * shadowless);
    expect(tinted).toBeLessThan(0.1 * shadowless);
  });
});

describe('the example', () => {
  const after = (seconds) =>
    page.evaluate((frames) => {
      const { game, frame } = window.example;
      for (let k = 0; k < frames; k++) frame(1 / 30);
      const [{ legs, upperBody }, { unit }] = [game.selected.units[0].playing, game.robot];
      return { knight: `${upperBody.clip} over ${legs.clip}`, robot: unit.playing.legs.clip };
    }, seconds * 30);

  test('fights a battle of the size on the slider to its end', async () => {
    await page.locator('#size').fill('1');
    const battle = await page.evaluate(() => {
      const { game, frame } = window.example;
      const clips = new Set();
      for (let k = 0; k < 2600 && game.battle.phase !== 'over'; k++) {
        frame(1 / 30);
        for (const unit of game.battle.soldiers.keys()) clips.add(unit.playing.upperBody.clip);
      }
      return { size: game.crowd.size, phase: game.battle.phase, clips: [...clips] };
    });
    const clips = [
      'walk',
      'turn-left',
      'turn-right',
      'shield-bash',
      'guard',
      'slash',
      'lunge',
      'hit',
      'hit-2',
      'death',
    ];
    expect(battle).toEqual({ size: 10, phase: 'over', clips: expect.arrayContaining(clips) });
    await page.evaluate('example.tick(0.5)');
    expect(await page.textContent('#time')).toMatch(/^500.0 ms a frame.* draw calls$/);
  });

  test('answers its controls', async () => {
    const { clips, oldClips, actions } = KNIGHT;
    await page.keyboard.press('f');
    expect((await after(1)).knight).toBe(`${actions.bash.clip} over ${actions.bash.clip}`);
    await page.keyboard.press('b');
    await page.mouse.click(350, 340);
    await page.keyboard.down('d');
    expect(await after(1)).toEqual({ knight: `${clips.guard} over ${clips.right}`, robot: 'walk' });
    await page.keyboard.up('d');
    await page.keyboard.press('b');
    await page.keyboard.press('m');
    expect((await after(0.5)).knight).toBe(`${oldClips.walk} over ${oldClips.walk}`);
    await page.click('#motion');
    expect((await after(0.5)).knight).toBe(`${clips.right} over ${clips.right}`);
    expect(page.faults).toEqual([]);
  });

  test('keeps a rank that is sent into the distance, and wheels there, in the yard', async () => {
    await page.mouse.click(900, 130);
    for (const key of 'qq') await page.keyboard.press(key);
    await after(25);
    const farthest = await page.evaluate(
      'Math.min(...example.game.units.map((unit) => unit.object.position.z))',
    );
    expect(farthest).toBeCloseTo(YARD.far, 3);
  });

  test("shows the robot's start in a tall window", async () => {
    await page.setViewportSize({ width: 400, height: 700 });
    const seen = await page.evaluate(() => {
      const { game, camera } = window.example;
      window.dispatchEvent(new Event('resize'));
      camera.updateMatrixWorld();
      const { x, y } = game.robot.unit.object.position.clone().setX(-6.5).project(camera);
      return Math.max(Math.abs(x), Math.abs(y));
    });
    expect(seen).toBeLessThan(0.9);
  });
});
