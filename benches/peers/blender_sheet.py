"""The peer of `clipwright sheet`: 2 orthographic views by 16 poses at 300 px in Blender's Workbench.

usage: blender_sheet.py CHARACTER CLIP OUT_FOLDER
"""

import math
import sys

import bpy


def main(character: str, clip: str, folder: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=character)
    armature = next(o for o in bpy.data.objects if o.type == "ARMATURE")
    action = bpy.data.actions[clip]
    armature.animation_data.action = action
    armature.animation_data.action_slot = action.slots[0]

    scene = bpy.context.scene
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.display.shading.color_type = "TEXTURE"
    scene.display.render_aa = "FXAA"
    scene.render.resolution_x = scene.render.resolution_y = 300
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.data.type = "ORTHO"
    scene.camera.data.ortho_scale = 3

    first, last = action.frame_range
    for view, yaw in enumerate((0, math.pi / 2)):
        scene.camera.location = (10 * math.sin(yaw), -10 * math.cos(yaw), 1.25)
        scene.camera.rotation_euler = (math.pi / 2, 0, yaw)
        for pose in range(16):
            frame = first + (last - first) * pose / 15
            scene.frame_set(int(frame), subframe=frame % 1)
            scene.render.filepath = f"{folder}/{view}_{pose}.png"
            bpy.ops.render.render(write_still=True)


main(*sys.argv[1:])
