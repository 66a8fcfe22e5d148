import { type Character, type Crowd, ordersOf, type Unit } from 'clipwright';
import { type Camera, Vector3 } from 'three';
import { Battle } from './battle.js';
import { Cavalry } from './cavalry.js';
import { Rank } from './rank.js';
import { Robot } from './robot.js';

export class Game {
  readonly battle: Battle;
  readonly cavalry: Cavalry;
  readonly ranks: Rank[];
  readonly robot: Robot;
  /** The player's, which are in no crowd. */
  readonly units: Unit[];
  readonly crowd: Crowd;
  selected: Rank;
  /** In seconds. */
  now = 0;
  private readonly view: { camera: Camera; game: Game };

  constructor(
    knight: Character,
    robot: Character,
    soldier: Character,
    [crowd, horses, riders]: Crowd[],
    camera: Camera,
  ) {
    this.battle = new Battle(this, soldier, crowd);
    this.cavalry = new Cavalry(this.battle, horses, riders);
    this.ranks = [
      new Rank(this, knight, 6, new Vector3(6.5, 0, 0)),
      new Rank(this, knight, 3, new Vector3(-7, 0, -0.5)),
    ];
    this.selected = this.ranks[0];
    this.robot = new Robot(robot);
    this.units = [...this.ranks.flatMap((rank) => rank.units), this.robot.unit];
    this.crowd = crowd;
    this.view = { camera, game: this };
  }

  bash(): void {
    ordersOf(this).give(this.selected.units, 'bash', this.now, { strikes: 8 });
  }

  /** The simulation first, then the presentation. */
  step(dt: number): void {
    this.now += dt;
    this.battle.step(dt);
    this.cavalry.step(dt);
    for (const rank of this.ranks) rank.step(dt);
    this.robot.step(dt);

    ordersOf(this).update(this.now);
    for (const unit of this.units) unit.update(this.now, this);
    this.crowd.update(this.now, this.view);
    for (const crowd of this.cavalry.crowds) crowd.update(this.now, this.view);
  }
}
