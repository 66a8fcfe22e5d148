import {
  CircleGeometry,
  Color,
  DataTexture,
  DirectionalLight,
  Fog,
  HemisphereLight,
  LinearMipmapLinearFilter,
  Mesh,
  MeshLambertMaterial,
  RepeatWrapping,
  Scene,
  SRGBColorSpace,
  type Vector3,
} from 'three';

const SKY = new Color(0x262b35);
/** The floor's radius, and the side of two of its tiles, in metres. */
const [RADIUS, TILES] = [16, 0.5];

/** The floor and the lights. */
export const set = Object.assign(new Scene(), { background: SKY, fog: new Fog(SKY, 6, RADIUS) });
const tiles = checks();
const floor = new Mesh(new CircleGeometry(RADIUS), new MeshLambertMaterial({ map: tiles }));
const sun = new DirectionalLight(0xffffff, 2.2);
floor.rotation.x = -Math.PI / 2;
floor.receiveShadow = sun.castShadow = true;
sun.position.set(-2, 6, 3);
sun.shadow.mapSize.setScalar(1024);
Object.assign(sun.shadow.camera, { left: -2.5, right: 2.5, top: 2.5, bottom: -2.5 });
set.add(floor, sun, new HemisphereLight(0xffffff, 0x666c7a, 1.8));

/** Shows the floor as it is after that much travel, in metres. */
export function moveFloor({ x, z }: Vector3): void {
  tiles.offset.set(x / TILES, -z / TILES);
}

function checks(): DataTexture {
  const size = 64;
  const shade = (i: number) =>
    i % size < size / 2 === i < (size * size) / 2 ? [84, 91, 106, 255] : [69, 75, 89, 255];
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
