import { type Character, type ClipEvent, type Crowd, type CrowdUnit, ordersOf, type Unit } from 'clipwright';
import { Color, MathUtils } from 'three';
import { turnToward } from './steer.js';

/** The near edge of the battlefield, in z. The armies meet along x = 0. */
export const FIELD = -5.5;
/** Metres between files, between ranks, and from each front rank to the middle. */
const [FILE, RANK, GAP] = [1.45, 1.5, 7];
/** Metres along that edge that are left to the cavalry. */
const FLANK = 4.5;
/** Metres from which a slash and a lunge land. */
const [SLASH, LUNGE] = [1.25, 2.1];
/** Metres a second. */
const [MARCH, CHARGE] = [1.2, 2.9];
/** Seconds from the start: the armies halt, face each other, bang their shields, and attack. */
const [HALT, FACE, BANG, ATTACK] = [4, 4.5, 6, 10];
/** Seconds: the longest battle, and how long the victors have the field. */
const [LONGEST, TRIUMPH] = [90, 7];
export const COLOURS = [new Color(0x3f7bff), new Color(0xff3b2e)];

interface Soldier {
  readonly unit: CrowdUnit;
  /** The way that it attacks along x: 1 or -1. */
  readonly way: number;
  /** Its place in z. */
  readonly lane: number;
  /** Seconds by which it is slower to obey than the first. */
  readonly delay: number;
  health: number;
  speed: number;
  strikesAt: number;
  foe?: Soldier;
}

const random = MathUtils.seededRandom;

/**
 * Two armies in files. In each file the foremost two fight, and the rest close up behind them. This is the game's
 * own simulation: it moves objects, asks for one-shots, and deals damage when it hears of an impact.
 */
export class Battle {
  phase: 'marching' | 'banging' | 'fighting' | 'over' = 'marching';
  /** Across the files, in metres. */
  width = 0;
  /** Those alive in each army. */
  readonly standing = [0, 0];
  readonly soldiers = new Map<Unit, Soldier>();
  /** Per file and army, those alive, the foremost first. */
  private files: Soldier[][][] = [];
  private size = 0;
  private time = 0;
  private endsAt = LONGEST;
  private readonly game: { readonly now: number };
  private readonly crowd: Crowd;

  constructor(game: { readonly now: number }, character: Character, crowd: Crowd) {
    this.game = game;
    this.crowd = crowd;
    character.on('impact', (event) => this.land(event));
  }

  /** Starts anew with `size` soldiers in all. */
  muster(size: number): void {
    for (const unit of this.soldiers.keys()) unit.dispose();
    this.soldiers.clear();
    const count = Math.min(size >> 1, Math.ceil(Math.sqrt(2 * size)));
    this.files = Array.from({ length: count }, () => [[], []]);
    for (let index = 0; index < size; index++) {
      const [army, file, rank] = [index % 2, (index >> 1) % count, Math.floor(index / 2 / count)];
      const [unit, way] = [this.crowd.spawn(), army === 0 ? 1 : -1];
      const lane = FIELD - FLANK - 1 - file * FILE + 0.25 * random();
      unit.tint.copy(COLOURS[army]).multiplyScalar(0.8 + 0.3 * random());
      unit.object.position.set(-way * (GAP + rank * RANK), 0, lane - HALT * MARCH);
      const soldier = {
        unit,
        way,
        lane,
        delay: 0.25 * random(),
        health: 2 + 2 * random(),
        speed: 0,
        strikesAt: 0,
      };
      this.soldiers.set(unit, soldier);
      this.files[file][army].push(soldier);
    }
    this.standing.splice(0, 2, Math.ceil(size / 2), size >> 1);
    Object.assign(this, { size, width: FLANK + count * FILE, time: 0, endsAt: LONGEST, phase: 'marching' });
  }

  step(dt: number): void {
    this.time += dt;
    if (this.time > this.endsAt) this.muster(this.size);
    if (this.phase === 'marching' && this.time > BANG) this.bang('banging');
    if (this.phase === 'banging' && this.time > ATTACK) {
      this.phase = 'fighting';
      ordersOf(this.game).cancel(this.soldiers.keys());
    }
    if (this.phase === 'marching') this.soldiers.forEach((soldier) => this.parade(soldier, dt));
    if (this.phase !== 'fighting') return;
    let fights = 0;
    for (const [blue, red] of this.files) {
      this.advance(blue, red[0], dt);
      this.advance(red, blue[0], dt);
      if (blue.length > 0 && red.length > 0) fights++;
    }
    if (fights > 0) return;
    this.bang('over');
    this.endsAt = this.time + TRIUMPH;
  }

  private bang(phase: 'banging' | 'over'): void {
    this.phase = phase;
    for (const unit of this.soldiers.keys()) unit.braced = false;
    ordersOf(this.game).give(this.soldiers.keys(), 'bash', this.game.now, { strikes: 8 });
  }

  private parade({ unit, way, lane, delay }: Soldier, dt: number): void {
    const { position, rotation } = unit.object;
    if (this.time > delay) position.z = Math.min(lane, position.z + MARCH * dt);
    if (this.time > FACE + delay) turnToward(rotation, (way * Math.PI) / 2, 6 * dt);
  }

  /** Moves one army's file toward the foremost of the other's. */
  private advance(file: Soldier[], foe: Soldier | undefined, dt: number): void {
    for (let rank = 0; rank < file.length; rank++) {
      const soldier = file[rank];
      const { unit, way } = soldier;
      const ahead = rank > 0 ? file[rank - 1] : foe;
      const gap = ahead && foe ? way * (ahead.unit.object.position.x - unit.object.position.x) : 0;
      soldier.foe = rank === 0 ? foe : undefined;
      unit.braced = rank < 2 && foe !== undefined;
      if (soldier.foe && !unit.action && gap < LUNGE && this.time > soldier.strikesAt)
        this.attack(soldier, gap);

      // Once stopped it waits for a real gap, or the whole file would shuffle.
      const room = gap - (rank > 0 ? RANK : SLASH) - (soldier.speed > 0 ? 0 : 0.35);
      const isFree = room > 0 && !unit.action && this.time > ATTACK + soldier.delay;
      const pace = (rank > 0 ? (ahead?.speed ?? 0) > 2 || room > 2 : room > 2) ? CHARGE : MARCH;
      soldier.speed = isFree ? MathUtils.damp(Math.max(soldier.speed, 0.5), pace, 6, dt) : 0;
      unit.object.position.x += way * soldier.speed * dt;
    }
  }

  private attack(soldier: Soldier, gap: number): void {
    const { unit, foe, way } = soldier;
    const { position } = unit.object;
    soldier.strikesAt = this.time + 1.2 + 1.6 * random();
    if (gap < (SLASH + LUNGE) / 2 || !foe) return void unit.play('slash');
    // The game is handed the lunge's travel, and stops it short of the foe.
    const lunge = ({ x }: { x: number }) => {
      const room = way * (foe.unit.object.position.x - position.x) - 0.9 * SLASH;
      position.x += way * Math.min(way * x, Math.max(0, room));
    };
    unit.play('lunge', { rootMotion: lunge });
  }

  private land({ unit }: ClipEvent): void {
    const foe = this.soldiers.get(unit)?.foe;
    if (!foe || foe.unit.dead) return;
    foe.health -= 0.5 + random();
    if (foe.health > 0) return void foe.unit.play('hit');
    foe.unit.dead = true;
    // Each falls its own way, so that the bodies do not lie in rows.
    foe.unit.object.rotation.y += 1.6 * (random() - 0.5);
    const army = foe.way > 0 ? 0 : 1;
    this.standing[army]--;
    this.files.find((file) => file[army][0] === foe)?.[army].shift();
  }
}
