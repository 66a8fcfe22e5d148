import { Playhead } from '../model/pose.js';

/** A clip that one unit can play. */
export class Layer extends Playhead {
  /** How far it has faded in on the legs and on the upper body, from 0 to 1. */
  lower = 0;
  upper = 0;
  /** Samples the feet, whose time may differ from the body's. */
  readonly feet = new Playhead(this.motion);
}
