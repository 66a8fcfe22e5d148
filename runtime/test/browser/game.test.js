import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createServer } from 'vite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { KNIGHT } from '../../example/config.ts';
import { launch, open } from '../support/browser.js';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
/** Centimetres a second. */
const MOST_SLIDE = 3;
let server, browser, page;

beforeAll(async () => {
  const optimizeDeps = { entries: ['index.html', path('scenarios.js')] };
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

/** Calls a function of scenarios.js in the page. */
function scenario(name, ...args) {
  const module = JSON.stringify(`/@fs/${path('scenarios.js')}`);
  return page.evaluate(`import(${module}).then((all) => all.${name}(...${JSON.stringify(args)}))`);
}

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

test('the example answers its controls', async () => {
  const after = (seconds) =>
    page.evaluate((frames) => {
      const { game, frame } = window.example;
      for (let k = 0; k < frames; k++) frame(1 / 60);
      const [{ legs, upperBody }, { unit }] = [game.selected.units[0].playing, game.robot];
      return { knight: `${upperBody.clip} over ${legs.clip}`, robot: unit.playing.legs.clip };
    }, seconds * 60);
  const { clips, oldClips, actions } = KNIGHT;
  await after(0.1);
  await page.keyboard.press('f');
  expect((await after(1)).knight).toBe(`${actions.bash.clip} over ${actions.bash.clip}`);
  await page.keyboard.press('b');
  await page.mouse.click(100, 300);
  await page.keyboard.down('d');
  expect(await after(1)).toEqual({ knight: `${clips.guard} over ${clips.right}`, robot: 'walk' });
  await page.keyboard.press('b');
  await page.keyboard.press('m');
  expect((await after(0.5)).knight).toBe(`${oldClips.walk} over ${oldClips.walk}`);
  expect(page.faults).toEqual([]);
});
