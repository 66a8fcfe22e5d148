import type { Object3D } from 'three';
import { clamp, wrap } from '../maths.js';

/** The time constant (seconds) that smooths the travel vector. */
const SMOOTHING = 0.07;
/** A unit that has not moved for this long (seconds) has stopped. It bridges the ticks of a 15 Hz simulation. */
const STILL_FOR = 0.07;
/** In heights a second: a unit starts above the first speed and stops below the second. */
const [STARTS, STOPS] = [0.05, 0.03];
/** A move of more than a height, at more than this many heights a second, is a teleport. */
const FASTEST = 12;
/** How briskly the body follows a turn, in radians a second: a half turn settles in about 0.4 s. */
const BRISKNESS = 14;

/**
 * What the game did to a unit's object since the last frame, and how the body follows it.
 * Angles are radians about +Y, toward the left. Lengths are metres.
 */
export class Travel {
  /** The game's time. */
  now = NaN;
  /** Seconds since the last frame. 0 in the first frame, and after a rewind. */
  dt = 0;
  /** Whether the unit did not get here by walking. */
  jumped = true;
  moving = false;
  /** Ground covered in this frame. */
  distance = 0;
  /** Height gained in this frame. */
  climb = 0;
  /** Of the smoothed travel vector, against the facing. */
  speed = 0;
  angle = 0;

  /** Where the legs should point, against the facing. The gait sets it. */
  wantedTwist = 0;
  /** Where they do point, against the torso. */
  twist = 0;
  /** The rotation of the frame that the legs walk in, against the unit's object. */
  yaw = 0;
  /** How that frame turned and then moved in this frame, along its own axes. */
  turn = 0;
  stepX = 0;
  stepZ = 0;

  private x = 0;
  private y = 0;
  private z = 0;
  private facing = 0;
  private swerve = 0;
  private left = 0;
  private ahead = 0;
  private smoothLeft = 0;
  private smoothAhead = 0;
  private stillFor = Infinity;
  private lag = 0;
  private lagRate = 0;
  private twistRate = 0;
  private last = NaN;
  private teleported = false;
  private readonly height: number;

  constructor(height: number) {
    this.height = height;
  }

  teleport(): void {
    this.teleported = true;
  }

  /** Reads the object at `now`. */
  measure(object: Object3D): void {
    const { position, quaternion: q, scale } = object;
    const facing = Math.atan2(2 * (q.x * q.z + q.w * q.y), 1 - 2 * (q.x * q.x + q.y * q.y));
    const dt = this.now > this.last ? this.now - this.last : 0;
    const dx = (position.x - this.x) / (scale.y || 1);
    const dz = (position.z - this.z) / (scale.y || 1);
    const near = Math.sqrt(dx * dx + dz * dz) <= this.height * Math.max(1, FASTEST * dt);
    this.jumped = this.teleported || !near || !(this.now >= this.last);
    if (this.jumped) {
      // The legs carry on as they were going, so a teleport shows no seam.
      this.left = this.moving ? this.smoothLeft * dt : 0;
      this.ahead = this.moving ? this.smoothAhead * dt : 0;
    } else {
      this.left = dx * Math.cos(facing) - dz * Math.sin(facing);
      this.ahead = dx * Math.sin(facing) + dz * Math.cos(facing);
    }
    this.swerve = this.jumped ? 0 : wrap(facing - this.facing);
    this.climb = this.jumped ? 0 : (position.y - this.y) / (scale.y || 1);
    this.distance = Math.sqrt(this.left * this.left + this.ahead * this.ahead);
    this.dt = dt;
    this.x = position.x;
    this.y = position.y;
    this.z = position.z;
    this.facing = facing;
    this.last = this.now;
    this.teleported = false;
    if (dt > 0) this.smooth();
  }

  /** Turns the frame after the facing and toward `wantedTwist`, on critically damped springs. */
  follow(): void {
    const { dt } = this;
    const decay = Math.exp(-BRISKNESS * dt);
    const lag = wrap(this.lag - this.swerve);
    const lagPull = (this.lagRate + BRISKNESS * lag) * dt;
    this.lag = (lag + lagPull) * decay;
    this.lagRate = (this.lagRate - BRISKNESS * lagPull) * decay;
    const error = this.twist - this.wantedTwist;
    const pull = (this.twistRate + BRISKNESS * error) * dt;
    this.twist = this.wantedTwist + (error + pull) * decay;
    this.twistRate = (this.twistRate - BRISKNESS * pull) * decay;

    const yaw = this.lag + this.twist;
    this.turn = wrap(this.swerve + yaw - this.yaw);
    this.yaw = yaw;
    this.stepX = this.left * Math.cos(yaw) - this.ahead * Math.sin(yaw);
    this.stepZ = this.left * Math.sin(yaw) + this.ahead * Math.cos(yaw);
  }

  private smooth(): void {
    const { dt, height } = this;
    const stepped = this.distance > 1e-4 * height * dt;
    // From a standstill there is nothing to smooth with, and waiting would drag the feet.
    const share = stepped && this.stillFor > STILL_FOR ? 1 : 1 - Math.exp(-dt / SMOOTHING);
    this.stillFor = stepped ? 0 : this.stillFor + dt;
    this.smoothLeft += (this.left / dt - this.smoothLeft) * share;
    this.smoothAhead += (this.ahead / dt - this.smoothAhead) * share;
    const speed = Math.sqrt(this.smoothLeft * this.smoothLeft + this.smoothAhead * this.smoothAhead);
    this.speed = clamp(speed, 0, FASTEST * height);
    this.moving = this.stillFor <= STILL_FOR && speed > height * (this.moving ? STOPS : STARTS);
    if (this.moving) this.angle = Math.atan2(this.smoothLeft, this.smoothAhead);
  }
}
