"""Writes Blender's reading of an FBX, for export.mjs.

Usage, in a Python that has `bpy`: python export_blender.py EXPORT.fbx READING.json
"""

import json
import sys

import bpy

POSES_PER_CLIP = 3


def points() -> list[list[float]]:
    """Every posed vertex, in glTF's axes."""
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [item.evaluated_get(graph) for item in bpy.data.objects if item.type == "MESH"]
    places = (mesh.matrix_world @ vertex.co for mesh in meshes for vertex in mesh.data.vertices)
    return [[place.x, place.z, -place.y] for place in places]


def read_clip(armature: bpy.types.Object, action: bpy.types.Action) -> dict[str, object]:
    armature.animation_data.action = action
    armature.animation_data.action_slot = action.slots[0]
    first, last = (round(frame) for frame in action.frame_range)
    poses = []
    for at in range(POSES_PER_CLIP):
        frame = round((last - first) * (at + 1) / POSES_PER_CLIP)
        bpy.context.scene.frame_set(first + frame)
        poses.append({"share": frame / (last - first), "points": points()})
    duration = (last - first) / bpy.context.scene.render.fps
    return {"name": action.name.split("|", 1)[1], "duration": duration, "poses": poses}


def main(fbx: str, output: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=fbx)
    (armature,) = (item for item in bpy.data.objects if item.type == "ARMATURE")
    reading = {
        "joints": [bone.name for bone in armature.pose.bones],
        # Blender puts its own change from centimetres to metres on the armature object.
        "scales": [100 * value for value in armature.scale]
        + [value for bone in armature.pose.bones for value in bone.scale],
        "images": sum(image.size[0] > 0 for image in bpy.data.images),
        "clips": [read_clip(armature, action) for action in bpy.data.actions],
    }
    with open(output, "w", encoding="utf-8") as file:
        json.dump(reading, file)


if __name__ == "__main__":
    main(*sys.argv[1:3])
