# Prints what Godot has made of model.glb: each clip's name, loop, events, root motion, and its joints at some moments.
extends SceneTree

## They fall between any keys.
const MOMENTS := 23


func _initialize() -> void:
	var scene: Node3D = load("res://model.glb").instantiate()
	root.add_child(scene)
	await process_frame
	var player: AnimationPlayer = scene.find_children("*", "AnimationPlayer")[0]
	var skeleton: Skeleton3D = scene.find_children("*", "Skeleton3D")[0]
	player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	player.callback_mode_method = AnimationMixer.ANIMATION_CALLBACK_MODE_METHOD_IMMEDIATE
	var heard := []
	if scene.has_node("ClipEvents"):
		scene.get_node("ClipEvents").event.connect(func(name): heard.append(name))
	var root_track := player.root_motion_track
	var clips := {}
	for name in player.get_animation_list():
		var clip := player.get_animation(name)
		var read := {"loop": clip.loop_mode != Animation.LOOP_NONE, "markers": clip.get_marker_names(), "poses": []}
		for track in [root_track, NodePath()]:
			player.root_motion_track = track
			player.stop()
			skeleton.reset_bone_poses()
			player.play(name)
			player.advance(0)
			heard.clear()
			var travel := Vector3.ZERO
			for moment in MOMENTS:
				player.advance(clip.length / (MOMENTS + 0.01))
				travel += player.get_root_motion_position()
				if track.is_empty() and read.poses.size() < MOMENTS:
					read.poses.append({"time": player.current_animation_position, "joints": _joints(skeleton)})
			read.merge({"travel": travel.length(), "events": heard.duplicate()})
		clips[name] = read
	var result := FileAccess.open("res://read.json", FileAccess.WRITE)
	result.store_string(JSON.stringify({"root_track": str(root_track), "clips": clips}))
	result.close()
	quit()


func _joints(skeleton: Skeleton3D) -> Dictionary:
	var joints := {}
	for bone in skeleton.get_bone_count():
		var place := skeleton.global_transform * skeleton.get_bone_global_pose(bone).origin
		joints[skeleton.get_bone_name(bone)] = [place.x, place.y, place.z]
	return joints
