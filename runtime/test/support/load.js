import { readFile } from 'node:fs/promises';
import { Texture } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

/** Reads a GLB in Node, which cannot decode its textures. */
export async function readGlb(file) {
  const bytes = new Uint8Array(await readFile(file));
  return new GLTFLoader()
    .setMeshoptDecoder(MeshoptDecoder)
    .register(() => ({ name: 'blank textures', loadTexture: async () => new Texture() }))
    .parseAsync(bytes.buffer, '');
}
