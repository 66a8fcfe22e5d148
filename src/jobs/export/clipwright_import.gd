# Written by `clipwright export --for godot`. It is the Import Script of each model that was exported to this folder,
# and gives the clips back what Godot's importer drops: their exact keys, loops, events and root motion.
@tool
extends EditorScenePostImport

const TRACKS := {
	"translation": Animation.TYPE_POSITION_3D,
	"rotation": Animation.TYPE_ROTATION_3D,
	"scale": Animation.TYPE_SCALE_3D,
}
const FLOAT := 5126
const SHORT := 5122

var _json: Dictionary
var _data: PackedByteArray
var _nodes: Array[GLTFNode]


func _post_import(scene: Node) -> Object:
	var state := GLTFState.new()
	state.set_handle_binary_image(GLTFState.HANDLE_BINARY_DISCARD_TEXTURES)
	var players := scene.find_children("*", "AnimationPlayer")
	if players.is_empty() or GLTFDocument.new().append_from_file(get_source_file(), state) != OK:
		return scene
	var player: AnimationPlayer = players[0]
	_json = state.json
	_data = state.glb_data
	_nodes = state.get_nodes()
	# Godot takes an ending such as `_Loop` off a name.
	var ending := RegEx.create_from_string("(?i)[-_$](loop_mode|loop|cycle)(?=[\\d\\s_]*$)")
	var imported := state.get_animations()
	for index in mini(imported.size(), _json.get("animations", []).size()):
		var name := imported[index].resource_name
		if not player.has_animation(name):
			name = ending.sub(name, "")
		if not player.has_animation(name):
			continue
		var clip := player.get_animation(name)
		var source: Dictionary = _json.animations[index]
		for channel in source.channels:
			_restore_keys(clip, channel.target, source.samplers[int(channel.sampler)])
		if source.get("extras") is Dictionary and source.extras.get("clipwright") is Dictionary:
			var facts: Dictionary = source.extras.clipwright
			clip.set_meta("clipwright", facts)
			clip.loop_mode = Animation.LOOP_LINEAR if facts.get("loop", false) else Animation.LOOP_NONE
			_add_events(scene, clip, facts.get("events", []))
			if facts.get("travels", false) and facts.has("body"):
				_use_root_motion(player, clip, int(facts.body.joints.hips.node))
	return scene


## The track that moves a glTF node, which has become a bone or a node of the scene, or -1.
func _track(clip: Animation, node: int, type: int) -> int:
	var wanted := _nodes[node].resource_name
	var is_bone := _nodes[node].skeleton >= 0
	for track in clip.get_track_count():
		var path := clip.track_get_path(track)
		var own := path.get_concatenated_subnames() if is_bone else path.get_name(path.get_name_count() - 1)
		if clip.track_get_type(track) == type and own == wanted and is_bone == (path.get_subname_count() > 0):
			return track
	return -1


## Empty for an accessor in a form that clipwright does not write.
func _numbers(index: int, width: int) -> PackedFloat32Array:
	var accessor: Dictionary = _json.accessors[index]
	var numbers := PackedFloat32Array()
	if not accessor.has("bufferView") or accessor.has("sparse"):
		return numbers
	var view: Dictionary = _json.bufferViews[int(accessor.bufferView)]
	var start := int(view.get("byteOffset", 0) + accessor.get("byteOffset", 0))
	var count := int(accessor.count) * width
	if accessor.componentType == FLOAT:
		return _data.slice(start, start + 4 * count).to_float32_array()
	if accessor.componentType == SHORT:
		for at in count:
			numbers.append(_data.decode_s16(start + 2 * at) / 32767.0)
	return numbers


## Godot samples every clip at a fixed rate, which cuts the corners that hold a foot still.
func _restore_keys(clip: Animation, target: Dictionary, sampler: Dictionary) -> void:
	if not target.has("node") or not TRACKS.has(target.path) or sampler.get("interpolation", "LINEAR") != "LINEAR":
		return
	var track := _track(clip, int(target.node), TRACKS[target.path])
	var width := 4 if target.path == "rotation" else 3
	var times := _numbers(int(sampler.input), 1)
	var numbers := _numbers(int(sampler.output), width)
	if track < 0 or times.is_empty() or numbers.size() != width * times.size():
		return
	var values := []
	for at in range(0, numbers.size(), width):
		var xyz := Vector3(numbers[at], numbers[at + 1], numbers[at + 2])
		values.append(Quaternion(xyz.x, xyz.y, xyz.z, numbers[at + 3]).normalized() if width == 4 else xyz)
	# A track that other import settings have scaled, trimmed or retargeted is theirs.
	var first = clip.track_get_key_value(track, 0)
	var apart: float = first.angle_to(values[0]) if width == 4 else first.distance_to(values[0]) / maxf(first.length(), 1.0)
	if apart > 0.002 or times[-1] > clip.length + 0.001:
		return
	for key in range(clip.track_get_key_count(track) - 1, -1, -1):
		clip.track_remove_key(track, key)
	for key in times.size():
		clip.track_insert_key(track, times[key], values[key])


## Each event is a marker, and a call that makes the scene's ClipEvents node emit `event(name)`.
func _add_events(scene: Node, clip: Animation, events: Array) -> void:
	if not events.is_empty() and not scene.has_node("ClipEvents"):
		var script := GDScript.new()
		script.source_code = "extends Node\n\nsignal event(name: String)\n"
		script.reload()
		var node := Node.new()
		node.name = "ClipEvents"
		node.set_script(script)
		scene.add_child(node)
		node.owner = scene
	for event in events:
		# A track each, since one track holds one key at a time.
		var track := clip.add_track(Animation.TYPE_METHOD)
		clip.track_set_path(track, "ClipEvents")
		clip.track_insert_key(track, event.time_s, {"method": &"emit_signal", "args": ["event", event.name]})
		var marker: String = event.name
		var number := 1
		while clip.has_marker(marker):
			number += 1
			marker = "%s %d" % [event.name, number]
		clip.add_marker(marker, event.time_s)


## The travel is on whatever above the hips ends elsewhere than it starts.
func _use_root_motion(player: AnimationPlayer, clip: Animation, hips: int) -> void:
	var node := _nodes[hips].parent if hips < _nodes.size() else -1
	while node >= 0:
		var track := _track(clip, node, Animation.TYPE_POSITION_3D)
		if track >= 0:
			var last: Vector3 = clip.track_get_key_value(track, clip.track_get_key_count(track) - 1)
			if not last.is_equal_approx(clip.track_get_key_value(track, 0)):
				player.root_motion_track = clip.track_get_path(track)
				return
		node = _nodes[node].parent
