import {
  type AnimationAction,
  type AnimationClip,
  AnimationMixer,
  CircleGeometry,
  Color,
  DataTexture,
  DirectionalLight,
  Fog,
  Group,
  HemisphereLight,
  LinearMipmapLinearFilter,
  Mesh,
  MeshLambertMaterial,
  RepeatWrapping,
  Scene,
  SkeletonHelper,
  type SkinnedMesh,
  SRGBColorSpace,
  Vector3,
} from 'three';
import type { ClipFacts } from '../src/facts.js';
import { DEGREE, modulo } from '../src/maths.js';
import type { Shown } from './files.js';

const SKY = new Color(0x2a303c);
/** The floor's radius, and the side of two of its tiles, in metres. */
const [RADIUS, TILES] = [16, 0.5];

/** One clip, exactly as its keys have it, over a floor that moves at the speed of its stride. */
export class Lane {
  readonly scene = new Scene();
  readonly file: Shown;
  readonly clip: AnimationClip | undefined;
  readonly facts: ClipFacts;
  readonly skeleton: SkeletonHelper;
  readonly hasMesh: boolean;
  /** Seconds into the clip. */
  time = 0;
  private readonly carrier = new Group();
  private readonly velocity: Vector3;
  private readonly tiles = checks();
  private readonly floor = new Mesh(new CircleGeometry(RADIUS), new MeshLambertMaterial({ map: this.tiles }));
  private readonly sun = new DirectionalLight(0xffffff, 2.2);
  private readonly action: AnimationAction | undefined;

  constructor(file: Shown, clip: AnimationClip | undefined) {
    this.file = file;
    this.clip = clip;
    this.facts = clip ? file.model.facts(clip) : {};
    const nodes = file.model.copy();
    for (const node of nodes) Object.assign(node, { castShadow: true, frustumCulled: false });
    this.hasMesh = nodes.some((node) => node instanceof Mesh);
    this.action = clip && new AnimationMixer(nodes[0]).clipAction(clip).play();
    this.skeleton = new SkeletonHelper(nodes[0]);

    const { speed_m_s = 0, heading_deg } = this.facts;
    const speed = (clip && file.model.speedOf(clip)) || speed_m_s * file.model.scale;
    const heading = (heading_deg ?? 0) * DEGREE;
    this.velocity = new Vector3(Math.sin(heading), 0, Math.cos(heading)).multiplyScalar(speed);

    this.floor.rotation.x = -Math.PI / 2;
    this.floor.receiveShadow = this.sun.castShadow = true;
    this.sun.position.set(2, 6, 3);
    this.sun.shadow.mapSize.setScalar(2048);
    this.scene.background = SKY;
    this.scene.fog = new Fog(SKY, 6, RADIUS);
    this.scene.add(this.carrier.add(nodes[0]), this.skeleton, this.floor, this.sun);
    this.scene.add(new HemisphereLight(0xffffff, 0x666c7a, 1.8));
  }

  get duration(): number {
    return this.clip?.duration ?? 0;
  }

  /** `elapsed` runs on over the loops, so that the floor does not jump at the seam. */
  seek(elapsed: number): void {
    const { action, duration, velocity } = this;
    this.time = elapsed === duration || duration === 0 ? duration : modulo(elapsed, duration);
    if (action) {
      action.time = this.time;
      action.getMixer().update(0);
    }
    this.carrier.position.copy(velocity).multiplyScalar(this.facts.travels ? -this.time : 0);
    this.tiles.offset.set(velocity.x, -velocity.z).multiplyScalar(elapsed / TILES);
  }

  dispose(): void {
    for (const part of [this.tiles, this.floor.geometry, this.floor.material, this.sun, this.skeleton])
      part.dispose();
    this.carrier.traverse((node) => (node as Partial<SkinnedMesh>).skeleton?.dispose());
  }
}

function checks(): DataTexture {
  const size = 64;
  const shade = (i: number) =>
    i % size < size / 2 === i < (size * size) / 2 ? [96, 104, 120, 255] : [76, 83, 98, 255];
  const pixels = Uint8Array.from(Array.from({ length: size * size }, (_, i) => shade(i)).flat());
  const texture = new DataTexture(pixels, size, size);
  texture.repeat.setScalar((2 * RADIUS) / TILES);
  return Object.assign(texture, {
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    minFilter: LinearMipmapLinearFilter,
    generateMipmaps: true,
    anisotropy: 8,
    colorSpace: SRGBColorSpace,
    needsUpdate: true,
  });
}
