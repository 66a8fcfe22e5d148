import { type Character, ordersOf, type Unit } from 'clipwright';
import { Vector3 } from 'three';
import { Rank } from './rank.js';
import { Robot } from './robot.js';

export class Game {
  readonly ranks: Rank[];
  readonly robot: Robot;
  readonly units: Unit[];
  selected: Rank;
  /** In seconds. */
  now = 0;

  constructor(knight: Character, robot: Character) {
    this.ranks = [
      new Rank(this, knight, 6, new Vector3(2.2, 0, -1.4)),
      new Rank(this, knight, 3, new Vector3(-5.2, 0, -3)),
    ];
    this.selected = this.ranks[0];
    this.robot = new Robot(robot);
    this.units = [...this.ranks.flatMap((rank) => rank.units), this.robot.unit];
  }

  bash(): void {
    ordersOf(this).give(this.selected.units, 'bash', this.now, { strikes: 8 });
  }

  /** The simulation first, then the presentation. */
  step(dt: number): void {
    this.now += dt;
    for (const rank of this.ranks) rank.step(dt);
    this.robot.step(dt);

    ordersOf(this).update(this.now);
    for (const unit of this.units) unit.update(this.now, this);
  }
}
