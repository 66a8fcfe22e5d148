//! Changes how a character and its clips are stored, and not what they look like in motion.
//! Only `rescale` and `turn` move the posed skin, by exactly their factor or rotation.

use glam::{Affine3A, Quat, Vec3};

use crate::rig::{Character, Clip, Node, Property, Skeleton, Transform};

/// `name` gets each node's index and old name.
pub(crate) fn rename(character: &mut Character, name: impl Fn(usize, &str) -> String) {
    for (index, node) in character.skeleton.nodes.iter_mut().enumerate() {
        node.name = name(index, &node.name);
    }
}

/// Reorders the nodes, and returns each old node's new index.
pub(crate) fn shuffle(character: &mut Character, clips: &mut [Clip], seed: u64) -> Vec<usize> {
    let mut old: Vec<_> = (0..character.skeleton.len()).collect();
    old.sort_by_key(|&node| noise(seed, node));
    let mut new = vec![0; old.len()];
    old.iter().enumerate().for_each(|(place, &node)| new[node] = place);

    let moved = |node: &Node| Node { parent: node.parent.map(|parent| new[parent]), ..node.clone() };
    character.skeleton =
        Skeleton::new(old.iter().map(|&node| moved(&character.skeleton.nodes[node])).collect()).unwrap();
    for pose in &mut character.pose_hints {
        *pose = old.iter().map(|&node| pose[node]).collect();
    }
    let references = (character.skins.iter_mut().flat_map(|skin| &mut skin.joints))
        .chain(character.meshes.iter_mut().map(|mesh| &mut mesh.node))
        .chain(character.declared_roles.iter_mut().map(|(_, node)| node))
        .chain(clips.iter_mut().flat_map(|clip| &mut clip.channels).map(|channel| &mut channel.node));
    references.for_each(|node| *node = new[*node]);
    new
}

/// Gives every joint random axes, except those that hold a mesh or are ever scaled unevenly.
pub(crate) fn reroll(character: &mut Character, clips: &mut [Clip], seed: u64) {
    let uneven = |scale: &[f32]| (scale[0] - scale[1]).abs().max((scale[0] - scale[2]).abs()) > 1e-5;
    let roll = |(index, node): (usize, &Node)| {
        let mut scales = clips
            .iter()
            .flat_map(|clip| &clip.channels)
            .filter(|c| c.node == index && c.property == Property::Scale);
        let fixed = !node.is_joint
            || uneven(&node.rest.scale.to_array())
            || scales.any(|channel| channel.values.chunks(3).any(uneven))
            || character.meshes.iter().any(|mesh| mesh.node == index);
        let random = noise(seed, index).map(|byte| f32::from(byte) - 127.5);
        if fixed { Quat::IDENTITY } else { Quat::from_slice(&random).normalize() }
    };
    let rolls: Vec<_> = character.skeleton.nodes.iter().enumerate().map(roll).collect();
    let undo: Vec<_> = character
        .skeleton
        .nodes
        .iter()
        .map(|node| node.parent.map_or(Quat::IDENTITY, |p| rolls[p].inverse()))
        .collect();
    edit_locals(
        character,
        clips,
        |node, place| undo[node] * place,
        |node, turn| undo[node] * turn * rolls[node],
    );
    for skin in &mut character.skins {
        for (&joint, bind) in skin.joints.iter().zip(&mut skin.inverse_binds) {
            *bind = Affine3A::from_quat(rolls[joint].inverse()) * *bind;
        }
    }
}

/// Changes the units: 100 gives a character in centimetres, with no scale on any node.
pub(crate) fn rescale(character: &mut Character, clips: &mut [Clip], factor: f32) {
    edit_locals(character, clips, |_, place| place * factor, |_, turn| turn);
    character
        .skins
        .iter_mut()
        .flat_map(|skin| &mut skin.inverse_binds)
        .for_each(|bind| bind.translation *= factor);
    for mesh in &mut character.meshes {
        mesh.positions.iter_mut().chain(mesh.morphs.iter_mut().flatten()).for_each(|point| *point *= factor);
    }
}

/// Turns everything about the origin, to another facing or another up axis.
pub(crate) fn turn(character: &mut Character, clips: &mut [Clip], rotation: Quat) {
    let tops = tops(character);
    let by = |node: usize| if tops.contains(&node) { rotation } else { Quat::IDENTITY };
    edit_locals(character, clips, |node, place| by(node) * place, |node, turn| by(node) * turn);
    for bind in character.skins.iter_mut().flat_map(|skin| &mut skin.inverse_binds) {
        *bind *= Affine3A::from_quat(rotation.inverse());
    }
    for mesh in character.meshes.iter_mut().filter(|mesh| mesh.skin.is_some()) {
        let vectors =
            mesh.positions.iter_mut().chain(&mut mesh.normals).chain(mesh.morphs.iter_mut().flatten());
        vectors.for_each(|vector| *vector = rotation * *vector);
    }
}

/// Hangs everything under a new last node, `Armature`, and stores the rest so as to cancel its turn and scale.
/// A quarter turn about X and a scale of 0.01 or 100 is what exporters leave.
pub(crate) fn under_armature(character: &mut Character, clips: &mut [Clip], rotation: Quat, scale: f32) {
    rescale(character, clips, 1.0 / scale);
    turn(character, clips, rotation.inverse());
    let mut nodes = character.skeleton.nodes.clone();
    let armature = nodes.len();
    tops(character).into_iter().for_each(|top| nodes[top].parent = Some(armature));
    let rest = Transform { rotation, translation: Vec3::ZERO, scale: Vec3::splat(scale) };
    nodes.push(Node { name: "Armature".into(), parent: None, rest, is_joint: false });
    character.skeleton = Skeleton::new(nodes).unwrap();
    character.pose_hints.iter_mut().for_each(|pose| pose.push(rest));
}

/// Every disguise that leaves the posed skin where it is. Returns each old node's new index.
pub(crate) fn all(character: &mut Character, clips: &mut [Clip], seed: u64) -> Vec<usize> {
    reroll(character, clips, seed);
    under_armature(character, clips, Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2), 0.01);
    let new = shuffle(character, clips, seed);
    rename(character, |index, _| format!("bone_{index}"));
    new
}

/// The nodes with no parent, but for those that only hold a skinned mesh, whose transform means nothing.
fn tops(character: &Character) -> Vec<usize> {
    let skeleton = &character.skeleton;
    let only_skin = |node: usize| {
        skeleton.children(node).is_empty()
            && character.meshes.iter().any(|m| m.node == node && m.skin.is_some())
    };
    (0..skeleton.len()).filter(|&node| skeleton.parent(node).is_none() && !only_skin(node)).collect()
}

/// Both edits must be linear, so that they also hold for the tangents of cubic keys.
fn edit_locals(
    character: &mut Character,
    clips: &mut [Clip],
    place: impl Fn(usize, Vec3) -> Vec3,
    turn: impl Fn(usize, Quat) -> Quat,
) {
    let rests = character.skeleton.nodes.iter_mut().map(|node| &mut node.rest).enumerate();
    for (node, local) in
        rests.chain(character.pose_hints.iter_mut().flat_map(|pose| pose.iter_mut().enumerate()))
    {
        (local.translation, local.rotation) = (place(node, local.translation), turn(node, local.rotation));
    }
    for channel in clips.iter_mut().flat_map(|clip| &mut clip.channels) {
        let (node, width) = (channel.node, channel.width());
        for value in channel.values.chunks_mut(width) {
            match channel.property {
                Property::Translation => place(node, Vec3::from_slice(value)).write_to_slice(value),
                Property::Rotation => turn(node, Quat::from_slice(value)).write_to_slice(value),
                Property::Scale | Property::Weights => {}
            }
        }
    }
}

fn noise(seed: u64, index: usize) -> [u8; 32] {
    blake3::hash([seed, index as u64].map(u64::to_le_bytes).as_flattened()).into()
}
