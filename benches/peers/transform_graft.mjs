// The peer of `clipwright graft`: glTF-Transform copies clips by node name, and writes the file compressed as it was.
// Usage: transform_graft.mjs CHARACTER.glb DONOR.glb OUT.glb CLIP...
import { NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import { MeshoptDecoder, MeshoptEncoder } from "meshoptimizer";

const [character, donorFile, output, ...clips] = process.argv.slice(2);
await Promise.all([MeshoptDecoder.ready, MeshoptEncoder.ready]);
const io = new NodeIO()
  .registerExtensions(ALL_EXTENSIONS)
  .registerDependencies({ "meshopt.decoder": MeshoptDecoder, "meshopt.encoder": MeshoptEncoder });
const [base, donor] = await Promise.all([io.read(character), io.read(donorFile)]);
const nodes = new Map(base.getRoot().listNodes().map((node) => [node.getName(), node]));
const [buffer] = base.getRoot().listBuffers();

/** @param {import("@gltf-transform/core").Accessor} from */
const copy = (from) =>
  base.createAccessor().setBuffer(buffer).setType(from.getType()).setArray(from.getArray());

for (const name of clips) {
  const animation = base.createAnimation(`new_${name}`);
  const from = donor.getRoot().listAnimations().find((clip) => clip.getName() === name);
  for (const channel of from.listChannels()) {
    const keys = channel.getSampler();
    const sampler = base.createAnimationSampler().setInterpolation(keys.getInterpolation());
    sampler.setInput(copy(keys.getInput())).setOutput(copy(keys.getOutput()));
    const target = base.createAnimationChannel().setSampler(sampler).setTargetPath(channel.getTargetPath());
    animation.addSampler(sampler).addChannel(target.setTargetNode(nodes.get(channel.getTargetNode().getName())));
  }
}
await io.write(output, base);
