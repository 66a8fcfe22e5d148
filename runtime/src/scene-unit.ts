import { type Mesh, type Object3D, Quaternion, type SkinnedMesh } from 'three';
import type { Character } from './character.js';
import type { Anchor } from './model/anchor.js';
import { Frame } from './model/frame.js';
import { legOf, type Side } from './model/legs.js';
import type { Nodes } from './model/model.js';
import type { AnimationSet } from './motion/animation-set.js';
import { Animator } from './motion/animator.js';
import { Blend } from './motion/blend.js';
import { OldMotion } from './motion/old-motion.js';
import { Terrain } from './motion/terrain.js';
import type { Travel } from './motion/travel.js';
import { type Playing, Unit, type UnitOptions } from './unit.js';

const turn = new Quaternion();

/** A unit with nodes and meshes of its own in the scene. */
export class SceneUnit extends Unit {
  blend: Blend | undefined;
  private readonly frame: Frame;
  private readonly nodes: Nodes;
  private readonly options: UnitOptions;
  private motion: Animator | OldMotion;
  private terrain: Terrain | undefined;

  constructor(character: Character, options: UnitOptions, serial: number) {
    super(character, serial);
    this.options = options;
    this.nodes = character.model.copy();
    this.frame = new Frame(character.model, this.nodes);
    this.object.add(this.frame);
    this.motion = this.start();
  }

  update(now: number, game?: object): void {
    if (!Number.isFinite(now)) throw new Error(`unit.update needs the game's time in seconds, not ${now}.`);
    if (this.character.useNewMotion !== this.motion instanceof Animator) this.motion = this.start();
    const { travel, motion } = this;
    this.sit(now, game);
    travel.now = now;
    if (motion instanceof OldMotion) {
      travel.measure(this.object);
      return motion.update(travel, this);
    }
    this.terrain?.restore();
    this.advance(motion.blend, game);
    motion.update();
    this.terrain?.apply(motion, this.object);
    if (this.hasNews) this.tell(motion.blend);
  }

  joint(role: string): Object3D {
    return this.nodes[this.character.model.joint(role)];
  }

  isPlanted(foot: Side, pair?: number): boolean {
    return this.motion instanceof Animator && this.motion.feet[legOf(foot, pair)]?.isDown === true;
  }

  override get playing(): Playing {
    const { motion } = this;
    if (motion instanceof Animator) return super.playing;
    const whole = { clip: motion.playing?.getClip().name ?? '', time: motion.playing?.time ?? 0 };
    return { legs: whole, upperBody: whole };
  }

  dispose(): void {
    this.dead = true;
    this.object.removeFromParent();
    for (const node of this.nodes) (node as Partial<SkinnedMesh>).skeleton?.dispose();
  }

  protected get set(): AnimationSet {
    return this.character.animationSet(this.options.variant);
  }

  protected get clock(): Travel {
    return this.travel;
  }

  protected readSeat(seat: Anchor, now: number, game: object | undefined): void {
    const { parent } = this.object;
    if (this.travel.now !== now) this.update(now, game);
    seat.read(this.nodes);
    parent?.worldToLocal(seat.place);
    if (parent) seat.turn.premultiply(parent.getWorldQuaternion(turn).conjugate());
  }

  /** Starts from the file's own pose, so that nothing of the other kind of motion is left. */
  private start(): Animator | OldMotion {
    const { character, nodes, frame } = this;
    const { variant, ground } = this.options;
    const { model } = character;
    frame.position.y = frame.rotation.y = 0;
    nodes.forEach((node, index) => {
      const rest = model.nodes[index] as Mesh;
      node.position.copy(rest.position);
      node.quaternion.copy(rest.quaternion);
      node.scale.copy(rest.scale);
      if (rest.morphTargetInfluences)
        Object.assign((node as Mesh).morphTargetInfluences ?? [], rest.morphTargetInfluences);
    });
    this.terrain = this.blend = undefined;
    if (!character.useNewMotion) {
      this.shot.clip = undefined;
      this.fallen = false;
      return new OldMotion(character.oldClips(variant), nodes[0], model.height);
    }
    const { set } = this;
    if (ground || set.pressesSprings) this.terrain = new Terrain(set, frame, nodes, ground);
    this.blend = new Blend(set, this.serial);
    return new Animator(set, frame, nodes, this.blend, this.travel);
  }
}
