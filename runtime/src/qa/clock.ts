export interface ClockOptions {
  /** Frames a second. Default 60. */
  readonly fps?: number;
}

/** A game clock that a test moves by hand, so that every run sees the same frames. */
export class ManualClock {
  private time = 0;
  private frames = 0;
  private readonly fps: number;
  private readonly tick: (now: number, dt: number) => void;
  /** What uneven frames have added to `frame / fps`. */
  private extra = 0;

  /** Runs `tick`, the game's own frame, at time 0 and then at each step. */
  constructor(tick: (now: number, dt: number) => void, { fps = 60 }: ClockOptions = {}) {
    if (!(fps > 0 && fps < Infinity)) throw new Error(`A clock cannot run at ${fps} frames a second.`);
    this.tick = tick;
    this.fps = fps;
    tick(0, 0);
  }

  /** In seconds. */
  get now(): number {
    return this.time;
  }

  /** How many steps have run. */
  get frame(): number {
    return this.frames;
  }

  /** Runs one frame, of the usual length unless `dt` says otherwise. */
  step(dt = 1 / this.fps): void {
    if (!(dt >= 0 && dt < Infinity)) throw new Error(`A frame cannot take ${dt} s.`);
    this.extra += dt - 1 / this.fps;
    this.frames++;
    // Counted, not summed, so that frame 600 is at exactly 10 s.
    if (dt > 0) this.time = this.frames / this.fps + this.extra;
    this.tick(this.now, dt);
  }

  /** Runs frames up to and including `frame`, and calls `each` after every one. */
  stepTo(frame: number, each?: () => void): void {
    if (!Number.isInteger(frame) || frame < this.frame) {
      throw new Error(
        `Cannot step to frame ${frame}: the clock is at frame ${this.frame}, and only goes on.`,
      );
    }
    while (this.frame < frame) {
      this.step();
      each?.();
    }
  }

  /** Runs the whole number of frames nearest to `seconds`. */
  run(seconds: number, each?: () => void): void {
    this.stepTo(this.frame + Math.round(seconds * this.fps), each);
  }
}
