import type { Crowd, CrowdUnit } from 'clipwright';
import { MathUtils } from 'three';
import { type Battle, COLOURS, FIELD } from './battle.js';
import { turnToward } from './steer.js';

/** Horsemen in each army. */
export const TROOP = 5;
/** Metres: between two horsemen, from the middle to where they wheel, and from which they strike. */
const [SPACING, TURN, REACH] = [3.2, 16, 4];
/** Metres a second. */
const [WALK, GALLOP] = [1.1, 6];

interface Horseman {
  readonly horse: CrowdUnit;
  readonly rider: CrowdUnit;
  readonly army: number;
  /** The way that it rides along x: 1 or -1. */
  way: number;
  speed: number;
}

/** Two troops on the near flank, which gallop past each other, strike, wheel and come again. */
export class Cavalry {
  readonly horsemen: Horseman[] = [];
  readonly crowds: readonly Crowd[];
  private readonly battle: Battle;

  /** The crowds are to be updated in this order. */
  constructor(battle: Battle, horses: Crowd, riders: Crowd) {
    this.battle = battle;
    this.crowds = [horses, riders];
    for (let index = 0; index < 2 * TROOP; index++) {
      const [horse, rider, army] = [horses.spawn(), riders.spawn(), index % 2];
      const way = army === 0 ? 1 : -1;
      horse.object.position.set(-way * (8 + SPACING * (index >> 1)), 0, laneOf(way));
      horse.object.rotation.y = (way * Math.PI) / 2;
      rider.tint.copy(COLOURS[army]);
      rider.mount(horse);
      this.horsemen.push({ horse, rider, army, way, speed: 0 });
    }
  }

  step(dt: number): void {
    const { phase } = this.battle;
    for (const horseman of this.horsemen) {
      const { horse, rider, army, way } = horseman;
      const { position, rotation } = horse.object;
      if (way * position.x > TURN) horseman.way = -way;
      const heading = Math.atan2(4 * way, laneOf(way) - position.z);
      const isWheeling = Math.cos(heading - rotation.y) < 0.8;
      const pace = phase === 'fighting' ? (isWheeling ? 2 : GALLOP) : phase === 'marching' ? WALK : 0;
      horseman.speed = pace === 0 && horseman.speed < 0.3 ? 0 : MathUtils.damp(horseman.speed, pace, 2.5, dt);
      turnToward(rotation, heading, Math.min(1.6, horseman.speed) * dt);
      position.x += Math.sin(rotation.y) * horseman.speed * dt;
      position.z += Math.cos(rotation.y) * horseman.speed * dt;

      const meets = (other: Horseman) =>
        other.army !== army && other.way !== way && other.horse.object.position.distanceTo(position) < REACH;
      rider.braced = phase === 'banging';
      if (phase === 'fighting' && !rider.action && this.horsemen.some(meets)) rider.play('slash');
    }
  }
}

/** They pass sword arm to sword arm. */
const laneOf = (way: number) => FIELD - 2.2 - 0.9 * way;
