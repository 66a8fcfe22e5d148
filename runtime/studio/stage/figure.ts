import { type AnimationClip, LoadingManager, Mesh, type Object3D, PropertyBinding, Texture } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACO_GLTF_CONFIG, DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { fromFirstKey } from '../../src/model/clips.js';
import { normalised } from '../../src/tools/memory.js';
import { pathOf } from '../../src/tools/parts.js';
import { renderer } from './renderer.js';

/** A loaded file. A node is named by its index in the file, so that clips made for that file play on it. */
export interface Figure {
  readonly scene: Object3D;
  readonly animations: readonly AnimationClip[];
  /** Each node's name as the tool prints it. */
  readonly labels: readonly string[];
}

const draco = new DRACOLoader().setDecoderPath(DRACO_GLTF_CONFIG);
const ktx2 = new KTX2Loader().detectSupport(renderer);
const NOTHING = 'data:,';

/** `unread` is told of each image that is there, but that the browser cannot decode. */
export async function loadFigure(
  path: string,
  files: Readonly<Record<string, Blob>>,
  unread: (image: string) => void = () => {},
): Promise<Figure> {
  const paths = new Map<string, string>();
  const locate = (uri: string) => {
    if (/^(blob:|data:)/.test(uri)) return uri;
    const part = normalised(`${path}/../${pathOf(uri)}`);
    if (!Object.hasOwn(files, part)) return NOTHING;
    const url = URL.createObjectURL(files[part]);
    paths.set(url, part);
    return url;
  };
  const manager = new LoadingManager().setURLModifier(locate);
  manager.onError = (url) => url !== NOTHING && unread(paths.get(url) ?? 'a texture');
  const loader = new GLTFLoader(manager)
    .setMeshoptDecoder(MeshoptDecoder)
    .setDRACOLoader(draco)
    .setKTX2Loader(ktx2);
  try {
    const { scene, animations, parser } = await loader.parseAsync(await files[path].arrayBuffer(), '');
    const names = new Map<string, string>();
    scene.traverse((node) => {
      const name = String(parser.associations.get(node)?.nodes ?? node.uuid);
      names.set(node.name || node.uuid, name);
      node.name = name;
    });
    for (const track of animations.flatMap(({ tracks }) => tracks)) {
      const { nodeName, propertyName } = PropertyBinding.parseTrackName(track.name);
      track.name = `${names.get(nodeName)}.${propertyName}`;
    }
    const nodes = (parser.json.nodes ?? []) as { name?: string }[];
    return {
      scene,
      animations: animations.map(fromFirstKey),
      labels: nodes.map(({ name }, at) => name || `#${at}`),
    };
  } finally {
    for (const url of paths.keys()) URL.revokeObjectURL(url);
  }
}

/** Frees its memory on the GPU. It can be drawn again all the same. */
export function release({ scene }: Figure): void {
  scene.traverse((node) => {
    if (!(node instanceof Mesh)) return;
    node.geometry.dispose();
    for (const value of [node.material].flat().flatMap(Object.values))
      if (value instanceof Texture) value.dispose();
  });
}
