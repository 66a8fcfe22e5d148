import { modulo } from '../maths.js';
import type { Part } from '../model/layout.js';
import { clear, type Pose } from '../model/pose.js';
import type { FootPose } from './foot-pose.js';
import type { Gait, GaitLayer } from './gait.js';

/**
 * One foot's way through the gait. A walk keeps a foot down for longer than a run does, so each clip's time
 * is warped for each foot, until all the clips land and lift it together.
 */
export class Stepper {
  /** Counts this foot's landings. */
  step = 0;
  down = false;
  /** How far the stay or the swing has got, from 0 to 1. */
  progress = 0;
  /** Cycles since the last landing, and until the next. */
  sinceLanding = 0;
  untilLanding = 0;
  /** The phase that `locate` found, in that clip's own cycles. */
  phase = 0;
  private land = 0;
  private lift = 0;
  private next = 0;
  private readonly leg: number;

  constructor(leg: number) {
    this.leg = leg;
  }

  update(gait: Gait): void {
    this.step = Math.floor(gait.phase);
    for (;;) {
      let land = 0;
      let lift = 0;
      let next = 0;
      for (let i = 0; i < gait.layers.length; i++) {
        const layer = gait.layers[i];
        if (layer.gaitWeight === 0) continue;
        this.readStay(layer);
        land += layer.gaitWeight * this.land;
        lift += layer.gaitWeight * this.lift;
        next += layer.gaitWeight * this.next;
      }
      // The margin keeps rounding from sending the search back and forth.
      if (gait.phase < land - 1e-6) this.step--;
      else if (gait.phase > next) this.step++;
      else {
        this.down = gait.phase < lift;
        this.sinceLanding = gait.phase - land;
        this.untilLanding = next - gait.phase;
        this.progress = this.down ? (gait.phase - land) / (lift - land) : (gait.phase - lift) / (next - lift);
        return;
      }
    }
  }

  /** The foot of all the gait clips together. */
  blend(gait: Gait, pose: Pose, part: Part, out: FootPose): void {
    clear(pose, part);
    for (let i = 0; i < gait.layers.length; i++) {
      const layer = gait.layers[i];
      if (layer.gaitWeight === 0) continue;
      this.locate(layer);
      layer.feet.weight = layer.gaitWeight;
      layer.feet.addTo(pose, part);
    }
    out.read(pose, part);
  }

  /** Sets `phase` and the time of the layer's feet. */
  locate(layer: GaitLayer): void {
    this.readStay(layer);
    const from = this.down ? this.land : this.lift;
    this.phase = from + this.progress * ((this.down ? this.lift : this.next) - from);
    const { origin, count, motion } = layer.cycle;
    layer.feet.time = modulo(origin + (this.phase * motion.duration) / count, motion.duration);
  }

  private readStay({ cycle }: GaitLayer): void {
    const stays = cycle.stays[this.leg];
    const laps = Math.floor(this.step / cycle.count) * cycle.count;
    const at = (this.step - laps) | 0;
    this.land = stays[at].land + laps;
    this.lift = stays[at].lift + laps;
    this.next = laps + (at + 1 < cycle.count ? stays[at + 1].land : stays[0].land + cycle.count);
  }
}
