"""The peer of `clipwright add`: copy rotations in Blender, key them linearly, export without resampling.

usage: blender_add.py CHARACTER SOURCE REPORT.json OUT.glb
REPORT.json is the output of `clipwright add --json`, which stands in for a bone map written by hand.
"""

import json
import sys
from pathlib import Path

import bpy
from mathutils import Matrix, Quaternion


def load(file: str) -> tuple[bpy.types.Object, list[bpy.types.Action]]:
    """The armature and the actions that a file brings."""
    objects, actions = set(bpy.data.objects), set(bpy.data.actions)
    importer = bpy.ops.import_scene.fbx if file.lower().endswith(".fbx") else bpy.ops.import_scene.gltf
    importer(filepath=file)
    armature = next(o for o in bpy.data.objects if o not in objects and o.type == "ARMATURE")
    return armature, [action for action in bpy.data.actions if action not in actions]


def posing_slot(action: bpy.types.Action) -> bpy.types.ActionSlot | None:
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return next((bag.slot for bag in bags if any(c.data_path.startswith("pose.") for c in bag.fcurves)), None)


def rest(armature: bpy.types.Object, bone: bpy.types.Bone) -> Matrix:
    return armature.matrix_world @ bone.matrix_local


def retarget(source: bpy.types.Object, target: bpy.types.Object, pairs: dict[str, str], hips: str) -> None:
    """Copies the source's current action into a new one on the target. `pairs` maps target bones to source bones."""
    played = source.animation_data.action
    first, last = (round(frame) for frame in played.frame_range)
    rests = {bone.name: rest(target, bone).to_quaternion() for bone in target.data.bones}
    source_rests = {name: rest(source, source.data.bones[name]) for name in pairs.values()}
    hips_rest = rest(target, target.data.bones[hips])
    scale = hips_rest.translation.z / source_rests[pairs[hips]].translation.z
    keys: dict[tuple[str, str], list[tuple[float, ...]]] = {}
    for frame in range(first, last + 1):
        bpy.context.scene.frame_set(frame)
        turns: dict[str, Quaternion] = {}
        for bone in target.data.bones:
            above = turns[bone.parent.name] if bone.parent else Quaternion()
            turns[bone.name] = above
            if name := pairs.get(bone.name):
                world = source.matrix_world @ source.pose.bones[name].matrix
                turns[bone.name] = world.to_quaternion() @ source_rests[name].to_quaternion().inverted()
                local = rests[bone.name].inverted() @ above.inverted() @ turns[bone.name] @ rests[bone.name]
                keys.setdefault((bone.name, "rotation_quaternion"), []).append(tuple(local))
                if bone.name == hips:
                    moved = (world.translation - source_rests[name].translation) * scale
                    keys.setdefault((hips, "location"), []).append(tuple(hips_rest.to_3x3().inverted() @ moved))

    action = bpy.data.actions.new(f"new_{played.name}")
    target.animation_data_create().action = action
    for (name, path), values in keys.items():
        for index in range(len(values[0])):
            curve = action.fcurve_ensure_for_datablock(target, f'pose.bones["{name}"].{path}', index=index)
            curve.keyframe_points.add(len(values))
            curve.keyframe_points.foreach_set("co", [n for f, v in enumerate(values) for n in (f, v[index])])
            curve.keyframe_points.foreach_set("interpolation", [1] * len(values))  # linear
    target.animation_data.nla_tracks.new().strips.new(action.name, 0, action).mute = True
    target.animation_data.action = None


def main(character: str, clips: str, report_file: str, output: str) -> None:
    report = json.loads(Path(report_file).read_text())
    ours, theirs = report["map"]["roles"], report["sources"][0]["map"]["roles"]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    target, _ = load(character)
    kept = set(bpy.data.objects)
    source, actions = load(clips)
    pairs = {ours[role]["name"]: theirs[role]["name"] for role in ours if role in theirs}
    pairs = {bone: other for bone, other in pairs.items() if other in source.data.bones}
    slots = {action: slot for action in actions if (slot := posing_slot(action))}
    actions = list(slots)
    for action, slot in slots.items():
        source.animation_data.action, source.animation_data.action_slot = action, slot
        retarget(source, target, pairs, ours["hips"]["name"])
    if len(actions) != len(report["clips"]):
        sys.exit(f"Blender retargeted {len(actions)} clips, and clipwright {len(report['clips'])}")
    bpy.data.batch_remove([o for o in bpy.data.objects if o not in kept] + actions)
    bpy.ops.export_scene.gltf(filepath=output, export_force_sampling=False)


main(*sys.argv[1:])
