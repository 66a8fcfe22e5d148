import { legOf } from '../model/legs.js';
import type { Blend } from './blend.js';
import type { Layer } from './layer.js';
import { Stepper } from './stepper.js';
import type { Travel } from './travel.js';

/** Finds the landings of a unit's gait and turns, each once, however long the frame. */
export class Footfalls {
  private readonly steppers: Stepper[] = [];
  /** Per foot, the last landing that was told. `NaN` while the gait does not play. */
  private readonly told: number[] = [];
  private turn: Layer | undefined;
  private turnTime = 0;

  /** Calls `land` with each leg that has landed since the last call, and the game's time at which it did. */
  find(blend: Blend, travel: Travel, land: (leg: number, time: number) => void): void {
    const { gait, legs, turner } = blend;
    const walks = legs === gait.lead && blend.grounded;
    for (let leg = 0; leg < (gait.lead?.cycle.stays.length ?? 0); leg++) {
      const stepper = (this.steppers[leg] ??= new Stepper(leg));
      if (walks && gait.lead?.cycle.stays[leg].length) {
        stepper.update(gait);
        if (!(this.told[leg] >= -Infinity) || gait.restarted) this.told[leg] = stepper.step;
      } else this.told[leg] = NaN;
      while (this.told[leg] < stepper.step) {
        const ago = (stepper.sinceLanding + stepper.step - ++this.told[leg]) / gait.cadence;
        land(leg, travel.now - Math.min(travel.dt, ago || 0));
      }
    }
    const turn = turner?.layer;
    const from = turn === this.turn ? this.turnTime : 0;
    this.turn = turn;
    if (!turn) return;
    this.turnTime = turn.time;
    for (const { foot, pair, start_s } of turn.motion.footfalls ?? []) {
      if (from < start_s && start_s <= turn.time) land(legOf(foot, pair), travel.now);
    }
  }
}
