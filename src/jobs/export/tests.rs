//! The export for Unreal, on generated characters.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};
use tempfile::TempDir;

use super::*;
use crate::ClipFacts;
use crate::formats::{fbx, gltf};
use crate::rig::{
    Channel, Character, Clip, Interpolation, Mesh, Node, Property, Role, Side, Skeleton, Transform,
};
use crate::samples::{Knight, Sample, disguise, robot};

fn channel(node: usize, property: Property, seconds: f32, values: Vec<f32>) -> Channel {
    Channel { node, property, interpolation: Interpolation::Linear, times: [0.0, seconds].into(), values }
}

/// Every joint turns by 100° about an axis of its own.
fn flail(character: &Character, seconds: f32) -> Clip {
    let joints = character.skeleton.nodes.iter().enumerate().filter(|(_, node)| node.is_joint);
    let turn = |(at, node): (usize, &Node)| {
        let end = node.rest.rotation * Quat::from_axis_angle(Vec3::AXES[at % 3], 100_f32.to_radians());
        channel(at, Property::Rotation, seconds, [node.rest.rotation.to_array(), end.to_array()].concat())
    };
    Clip { name: "flail".into(), channels: joints.map(turn).collect(), facts: None, ..Clip::default() }
}

/// The report, and the FBX as ufbx loads it if one was written.
fn run(character: &Character, clips: &[Clip]) -> Result<(ExportReport, Option<ufbx::SceneRoot>)> {
    let dir = TempDir::new().unwrap();
    let (input, output) = (dir.path().join("in.glb"), dir.path().join("out.fbx"));
    std::fs::write(&input, gltf::write_glb(character, clips).unwrap()).unwrap();
    let report = export(input, &output, Engine::Unreal, &ExportOptions::default())?;
    Ok((
        report,
        std::fs::read(output).ok().map(|bytes| ufbx::load_memory(&bytes, Default::default()).unwrap()),
    ))
}

#[track_caller]
fn passes(character: &Character, clips: &[Clip]) -> (ExportReport, ufbx::SceneRoot) {
    let (report, scene) = run(character, clips).unwrap();
    assert!(report.passed, "{report:?}");
    (report, scene.unwrap())
}

fn roots(scene: &ufbx::Scene) -> Vec<&str> {
    scene
        .root_node
        .children
        .iter()
        .filter(|node| node.bone.is_some())
        .map(|node| &*node.element.name)
        .collect()
}

fn with_node(character: &mut Character, name: &str, parent: Option<usize>, is_joint: bool) -> usize {
    let mut nodes = character.skeleton.nodes.clone();
    nodes.push(Node { name: name.into(), parent, rest: Transform::at(Vec3::X), is_joint });
    character.skeleton = Skeleton::new(nodes).unwrap();
    character.skeleton.len() - 1
}

#[test]
fn a_scaled_armature_is_baked_away_into_centimetres() {
    for Sample { mut character, roles } in [Knight::default().build(), robot()] {
        let hips = character.skeleton.world(&character.skeleton.rest_pose())[roles[&Role::Hips]].translation;
        let name = character.skeleton.label(roles[&Role::Hips]);
        let mut clips = [flail(&character, 1.0)];
        disguise::under_armature(&mut character, &mut clips, Quat::from_rotation_x(FRAC_PI_2), 100.0);
        let (report, scene) = passes(&character, &clips);
        assert_eq!((roots(&scene).len(), scene.nodes.len()), (1, 1 + report.joints + character.meshes.len()));
        assert!(
            scene.nodes.iter().map(|node| node.local_transform.scale).all(|s| [s.x, s.y, s.z] == [1.0; 3])
        );
        let height = ufbx::find_node(&scene, &name).unwrap().node_to_world.m13;
        assert!((height - 100.0 * f64::from(hips.y)).abs() < 0.01, "{height}");
    }
}

#[test]
fn the_bind_pose_becomes_the_rest_pose() {
    let Sample { mut character, roles } = Knight::default().build();
    let hand = roles[&Role::Hand(Side::Left)];
    let bound = character.skeleton.world(&character.skeleton.rest_pose())[hand].translation;
    character.skeleton.nodes[roles[&Role::UpperArm(Side::Left)]].rest.rotation *= Quat::from_rotation_z(1.0);
    let (_, scene) = passes(&character, &[]);
    let found = ufbx::find_node(&scene, &character.skeleton.label(hand)).unwrap().node_to_world.m13;
    assert!((found - 100.0 * f64::from(bound.y)).abs() < 0.01, "{found}");
}

#[test]
fn defaults_with_another_scale_or_bone_length_are_refused() {
    let Sample { character, roles } = Knight::default().build();
    let knee = roles[&Role::LowerLeg(Side::Left)];
    let faults: [(fn(&mut Transform), _); 2] = [
        (|rest| rest.scale *= 1.2, "1.200 times the scale"),
        (|rest| rest.translation *= 1.1, "1.100 times the bone"),
    ];
    for (fault, words) in faults {
        let mut character = character.clone();
        fault(&mut character.skeleton.nodes[knee].rest);
        let cause = run(&character, &[]).err().unwrap().cause().to_owned();
        assert!(cause.contains(&format!("{} has {words}", character.skeleton.label(knee))), "{cause}");
    }
}

#[test]
fn shear_fails_the_read_back_and_nothing_is_written() {
    let Sample { mut character, roles } = Knight::default().build();
    let mut clip = flail(&character, 1.0);
    // A still armature that is stretched along one axis shears every joint that turns under it.
    disguise::under_armature(&mut character, &mut [], Quat::IDENTITY, 1.0);
    character.skeleton.nodes.last_mut().unwrap().rest.scale.y = 1.5;
    clip.channels.retain(|channel| channel.node == roles[&Role::Hips]);
    clip.channels[0].values[4..].copy_from_slice(&Quat::from_rotation_z(0.7).to_array());
    let (report, scene) = run(&character, &[clip]).unwrap();
    assert!(!report.passed && report.outputs.is_empty() && scene.is_none());
    assert!(report.read_back.unwrap().joint_error_cm > 1.0);
}

#[test]
fn the_read_back_catches_a_joint_that_is_1_mm_off() {
    let Sample { character, roles } = Knight::default().build();
    let sources = [flail(&character, 1.0)];
    let rig = rig::Rig::new(&character, glam::Affine3A::IDENTITY, &sources, &mut Vec::new()).unwrap();
    let clips = frames::bake_all(&rig, &sources, 60, &mut Vec::new());
    let mut bare = Character { skeleton: rig.skeleton.clone(), ..Character::default() };
    bare.skeleton.nodes[rig.carriers[roles[&Role::Head]].unwrap()].rest.translation.x += 0.001;
    let errors = read_back::compare(
        &fbx::write(&bare, &Default::default(), &clips, 60).unwrap(),
        &rig,
        &sources,
        &clips,
    )
    .unwrap();
    assert!((errors.joint_error_cm - 0.1).abs() < 0.001 && errors.limit_cm < 0.06, "{errors:?}");
}

#[test]
fn clips_last_a_whole_number_of_frames() {
    let character = Knight::default().build().character;
    for (seconds, fps, frames, notes) in [(0.5, 60, 30, 0), (25.0 / 24.0, 120, 125, 0), (0.7123, 60, 43, 1)] {
        let (report, scene) = passes(&character, &[flail(&character, seconds)]);
        assert_eq!(
            (report.fps, report.clips[0].frames, report.notes.len()),
            (Some(fps), Some(frames), notes)
        );
        assert_eq!(scene.settings.frames_per_second, f64::from(fps));
        assert_eq!(scene.anim_stacks[0].time_end, frames as f64 / f64::from(fps));
    }
}

#[test]
fn curves_are_animated_properties_of_the_root() {
    let character = robot().character;
    let curves = [("compress".to_owned(), vec![[0.0, 0.0], [0.5, 1.0], [1.0, 0.5]])].into();
    let clip = Clip { facts: Some(ClipFacts { curves, ..ClipFacts::default() }), ..flail(&character, 1.0) };
    let (report, scene) = passes(&character, &[clip]);
    assert_eq!(report.clips[0].curves, ["compress"]);
    let root = ufbx::find_node(&scene, roots(&scene)[0]).unwrap();
    for (time, value) in [(0.25, 0.5), (0.5, 1.0), (1.0, 0.5)] {
        let found = ufbx::evaluate_prop(&scene.anim_stacks[0].anim, &root.element, "compress", time);
        assert!(
            (found.value_vec4.x - value).abs() < 1e-6 && found.flags.has_all(ufbx::PropFlags::USER_DEFINED)
        );
    }
}

#[test]
fn travel_on_the_armature_makes_it_the_root() {
    let mut character = Knight::default().build().character;
    disguise::under_armature(&mut character, &mut [], Quat::IDENTITY, 0.01);
    let travel =
        channel(character.skeleton.len() - 1, Property::Translation, 1.0, vec![0.0, 0.0, 0.0, 0.0, 0.0, 2.0]);
    let (_, scene) = passes(
        &character,
        &[Clip { name: "go".into(), channels: vec![travel], facts: None, ..Clip::default() }],
    );
    assert_eq!(roots(&scene), ["Armature"]);
    let end = ufbx::evaluate_transform(
        &scene.anim_stacks[0].anim,
        ufbx::find_node(&scene, "Armature").unwrap(),
        1.0,
    );
    assert_eq!((end.translation.z, end.scale.z), (200.0, 1.0));
}

#[test]
fn several_top_joints_get_one_root_and_equal_names_are_numbered() {
    let mut character = Knight::default().build().character;
    for name in ["Root", "root"] {
        let joint = with_node(&mut character, name, None, true);
        character.skins[0].joints.push(joint);
        character.skins[0].inverse_binds.push(Transform::at(-Vec3::X).matrix());
    }
    let (report, scene) = passes(&character, &[]);
    assert_eq!(roots(&scene), ["root_3"]);
    assert!(report.notes.iter().any(|note| note.contains("root is root_2")), "{:?}", report.notes);
}

#[test]
fn a_prop_is_skinned_to_its_joint_and_keeps_its_morphs() {
    let Sample { mut character, roles } = Knight::default().build();
    let node = with_node(&mut character, "prop", Some(roles[&Role::Head]), false);
    let (positions, morphs) = (Vec3::AXES.to_vec(), vec![vec![Vec3::ZERO, Vec3::Y, Vec3::ZERO]]);
    let triangles = vec![[0, 1, 2]];
    character.meshes.push(Mesh {
        node,
        positions,
        triangles,
        morphs,
        morph_weights: vec![0.0],
        ..Mesh::default()
    });
    let mut clip = flail(&character, 1.0);
    clip.channels.push(channel(node, Property::Weights, 1.0, vec![0.0, 1.0]));
    let (_, scene) = passes(&character, &[clip]);
    let prop = ufbx::find_node(&scene, "prop").unwrap();
    assert!(prop.node_depth == 1 && prop.mesh.as_ref().unwrap().skin_deformers.len() == 1);
    let morph = &scene.blend_channels[0];
    assert!((ufbx::evaluate_blend_weight(&scene.anim_stacks[0].anim, morph, 0.25) - 0.25).abs() < 1e-6);
    let offset = ufbx::get_blend_shape_vertex_offset(&morph.keyframes[0].shape, 1);
    assert!((offset.y - 100.0).abs() < 1e-3);
}

#[test]
fn base_colour_and_normal_textures_are_embedded() {
    let character = Knight::default().build().character;
    let mut glb = gltf::write_glb(&character, &[]).unwrap();
    // A multiple of 4 bytes long, so that the chunks stay aligned.
    let slot = br#""normalTexture":{"index":0},"#;
    let at = glb.windows(4).position(|bytes| bytes == b"\"pbr").unwrap();
    glb.splice(at..at, *slot);
    for length in glb[8..16].as_chunks_mut().0 {
        *length = (u32::from_le_bytes(*length) + slot.len() as u32).to_le_bytes();
    }
    let dir = TempDir::new().unwrap();
    let (input, output) = (dir.path().join("in.glb"), dir.path().join("out.fbx"));
    std::fs::write(&input, glb).unwrap();
    export(input, &output, Engine::Unreal, &ExportOptions::default()).unwrap();
    let scene = ufbx::load_memory(&std::fs::read(output).unwrap(), Default::default()).unwrap();
    for map in [&scene.materials[0].fbx.diffuse_color, &scene.materials[0].fbx.normal_map] {
        assert_eq!(*map.texture.as_ref().unwrap().content, *character.images[0].bytes);
    }
}

#[test]
fn a_joint_that_translates_does_not_rest_on_its_parents_axis() {
    let Sample { character, roles } = robot();
    let hips = roles[&Role::Hips];
    let Node { name, rest, .. } = &character.skeleton.nodes[hips];
    let keys = [rest.translation.to_array(), (0.8 * rest.translation).to_array()].concat();
    let mut crouch = flail(&character, 1.0);
    let aside = |clip: &Clip| {
        let (_, scene) = passes(&character, std::slice::from_ref(clip));
        let at =
            scene.nodes.iter().find(|node| *node.element.name == **name).unwrap().local_transform.translation;
        at.x.hypot(at.z)
    };
    assert!(aside(&crouch) < 1e-6);
    crouch.channels.push(channel(hips, Property::Translation, 1.0, keys));
    assert!((0.0005..0.002).contains(&aside(&crouch)));
}
