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
  share = 0;
  /** Cycles until the next landing. */
  untilLanding = 0;
  /** The phase that `locate` found, in that clip's own cycles. */
  phase = 0;
  private land = 0;
  private lift = 0;
  private next = 0;
  private readonly side: number;
  private readonly part: Part;

  constructor(side: number, part: Part) {
    this.side = side;
    this.part = part;
  }

  update(gait: Gait): void {
    this.step = Math.floor(gait.phase);
    for (;;) {
      let land = 0;
      let lift = 0;
      let next = 0;
      for (let i = 0; i < gait.layers.length; i++) {
        const layer = gait.layers[i];
        if (layer.share === 0) continue;
        this.readStay(layer);
        land += layer.share * this.land;
        lift += layer.share * this.lift;
        next += layer.share * this.next;
      }
      // The margin keeps rounding from sending the search back and forth.
      if (gait.phase < land - 1e-6) this.step--;
      else if (gait.phase > next) this.step++;
      else {
        this.down = gait.phase < lift;
        this.untilLanding = next - gait.phase;
        this.share = this.down ? (gait.phase - land) / (lift - land) : (gait.phase - lift) / (next - lift);
        return;
      }
    }
  }

  /** The foot of all the gait clips together. */
  blend(gait: Gait, pose: Pose, out: FootPose): void {
    clear(pose, this.part);
    for (let i = 0; i < gait.layers.length; i++) {
      const layer = gait.layers[i];
      if (layer.share === 0) continue;
      this.locate(layer);
      layer.feet.weight = layer.share;
      layer.feet.addTo(pose, this.part);
    }
    out.read(pose, this.part);
  }

  /** Sets `phase` and the time of the layer's feet. */
  locate(layer: GaitLayer): void {
    this.readStay(layer);
    const from = this.down ? this.land : this.lift;
    this.phase = from + this.share * ((this.down ? this.lift : this.next) - from);
    const { origin, count, motion } = layer.cycle;
    layer.feet.time = modulo(origin + (this.phase * motion.duration) / count, motion.duration);
  }

  private readStay({ cycle }: GaitLayer): void {
    const stays = cycle.stays[this.side];
    const laps = Math.floor(this.step / cycle.count) * cycle.count;
    const at = (this.step - laps) | 0;
    this.land = stays[at].land + laps;
    this.lift = stays[at].lift + laps;
    this.next = laps + (at + 1 < cycle.count ? stays[at + 1].land : stays[0].land + cycle.count);
  }
}
