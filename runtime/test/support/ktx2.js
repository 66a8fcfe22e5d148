import * as ktx from 'three/addons/libs/ktx-parse.module.js';

const uri = (bytes) => `data:application/octet-stream;base64,${Buffer.from(bytes).toString('base64')}`;

/** A KTX2 file of one UASTC block in the solid-colour mode: a 5-bit code, then the four channels. */
function solid(rgba) {
  const block = new Uint8Array(16);
  const bits = rgba.reduceRight((sum, channel) => (sum << 8n) | BigInt(channel), 0n);
  new DataView(block.buffer).setBigUint64(0, (bits << 5n) | 0x17n, true);
  const file = Object.assign(ktx.createDefaultContainer(), { pixelWidth: 4, pixelHeight: 4, levelCount: 1 });
  file.levels = [{ levelData: block, uncompressedByteLength: block.length }];
  Object.assign(file.dataFormatDescriptor[0], {
    colorModel: ktx.KHR_DF_MODEL_UASTC,
    texelBlockDimension: [3, 3, 0, 0],
    bytesPlane: [16, 0, 0, 0, 0, 0, 0, 0],
    samples: [
      {
        bitOffset: 0,
        bitLength: 127,
        channelType: 0,
        samplePosition: [0, 0, 0, 0],
        sampleLower: 0,
        sampleUpper: 2 ** 32 - 1,
      },
    ],
  });
  return ktx.write(file);
}

/** The glTF of an upright triangle, whose colour comes from a KTX2 texture alone. */
export function ktx2Panel(rgba) {
  const corners = Float32Array.of(-1, 0, 0, 1, 0, 0, 0, 2, 0);
  const floats = { bufferView: 0, componentType: 5126, count: 3 };
  return {
    asset: { version: '2.0' },
    extensionsUsed: ['KHR_texture_basisu'],
    extensionsRequired: ['KHR_texture_basisu'],
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 }, metallicFactor: 0 } }],
    textures: [{ extensions: { KHR_texture_basisu: { source: 0 } } }],
    images: [{ mimeType: 'image/ktx2', uri: uri(solid(rgba)) }],
    accessors: [
      { ...floats, type: 'VEC3', min: [-1, 0, 0], max: [1, 2, 0] },
      { ...floats, type: 'VEC2' },
    ],
    bufferViews: [{ buffer: 0, byteLength: corners.byteLength }],
    buffers: [{ byteLength: corners.byteLength, uri: uri(corners.buffer) }],
  };
}
