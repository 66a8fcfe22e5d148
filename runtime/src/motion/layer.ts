import { type Motion, Playhead } from '../model/pose.js';

/** A clip that one unit can play. */
export class Layer extends Playhead {
  /** How far it has faded in on the legs and on the upper body, from 0 to 1. */
  lower = 0;
  upper = 0;
  /** Its part in the blend of each, after easing. */
  lowerWeight = 0;
  upperWeight = 0;
  /** Its weight among the `parts` of another layer. */
  gaitWeight = 0;
  /** The clips that it stands for, if it is no clip itself. */
  parts: readonly Layer[] | undefined;
  /** Whether it is in its blend's list. */
  isShown = false;
  /** Whether it plays on by itself once nothing sets its time. */
  coasts = false;
  /** Samples the feet, whose time may differ from the body's. */
  readonly feet = new Playhead(this.motion);

  override restart(motion: Motion): void {
    super.restart(motion);
    this.feet.restart(motion);
  }
}
