//! Node defaults that do not fit the mesh that was bound to them. Engines build their reference pose from these.

use std::ops::Range;

use super::mesh::HIDDEN;
use super::{Blame, Check, Fault, Figure, Finding, Limit, Measure, Mutant, Subject};
use crate::rig::bind::{bind_gap, bound_nodes};
use crate::rig::skinning::bounds;
use crate::rig::{Character, Mesh};

/// Degrees. Defaults that are turned by less are not worth a note.
const POSED: f32 = 1.0;
/// Metres across.
const LIFE_SIZE: Range<f32> = 0.2..20.0;

pub(super) const CHECK: Check = Check {
    id: "rest-pose",
    unit: "%",
    limit: Limit::AtMost(2.0),
    blame: Blame::Character,
    measure: Measure::File(measure),
    advice: "apply the armature's scale and export it again in its rest position",
    fault: Fault { name: "a rest pose whose bones are half as long as the bind pose's", plant: shorten },
    more_faults: &[Fault { name: "a root at scale 100", plant: scale_root }],
};

/// The largest difference in a bone's length or a joint's scale.
fn measure(subject: &Subject) -> Finding {
    let character = subject.character;
    if !bound_nodes(character).contains(&true) {
        return Finding::NotApplicable("there is no skin");
    }
    let hidden = hidden_joints(subject);
    let gap = if hidden.is_empty() { bind_gap(character) } else { bind_gap(&without(character, &hidden)) };
    let mut figure = Figure::default();
    let gaps = [(gap.stretched, "length"), (gap.scaled, "scale"), (overall_scale(character), "scale")];
    for ((node, ratio), what) in gaps.into_iter().filter_map(|(gap, what)| Some((gap?, what))) {
        let value = 100.0 * (ratio.abs().max(ratio.abs().recip()) - 1.0).min(1e6);
        if value > figure.value {
            let detail = format!("it rests at {ratio:.3} times the {what} that the mesh was bound at");
            figure = Figure { node: Some(node), ..Figure::new(value).with(detail) };
        }
    }
    figure.note = gap.turned.filter(|&(_, degrees)| degrees > POSED).map(|(node, degrees)| {
        let joint = character.skeleton.label(node);
        format!(
            "the node defaults are posed, by up to {degrees:.0}° at {joint}; the bind pose is the reference"
        )
    });
    if let Some(&joint) = hidden.first() {
        let hides = format!("{} rests at scale 0, which hides its mesh", character.skeleton.label(joint));
        figure.note = Some(figure.note.map_or(hides.clone(), |note| format!("{note}; {hides}")));
    }
    figure.into()
}

/// The joints that rest at scale 0 and carry none of the body, as a spare weapon's does.
fn hidden_joints(subject: &Subject) -> Vec<usize> {
    let (skeleton, bound) = (&subject.character.skeleton, &bound_nodes(subject.character));
    let is_hidden = |&node: &usize| {
        let carried =
            || (0..bound.len()).filter(move |&other| bound[other] && skeleton.is_under(other, node));
        let carries_body = || match subject.body {
            Some(body) => body.roles.values().any(|&role| skeleton.is_under(role, node)),
            None => 2 * carried().count() > bound.iter().filter(|&&bound| bound).count(),
        };
        skeleton.nodes[node].rest.scale.abs().max_element() < 0.01 * HIDDEN
            && carried().count() > 0
            && !carries_body()
    };
    (0..skeleton.len()).filter(is_hidden).collect()
}

/// A copy in which no skin says where those joints were bound.
fn without(character: &Character, hidden: &[usize]) -> Character {
    let mut character = character.clone();
    for skin in &mut character.skins {
        let is_hidden = |joint: usize| hidden.iter().any(|&top| character.skeleton.is_under(joint, top));
        let binds = skin.joints.iter().zip(&mut skin.inverse_binds);
        binds.filter(|(joint, _)| is_hidden(**joint)).for_each(|(_, bind)| *bind = glam::Affine3A::ZERO);
    }
    character
}

/// The top joint of the largest skinned mesh, and the scale that it gives that mesh against the nearest of those
/// that exporters bind at, such as the mesh node's. A quantised mesh hides it behind a scale of its own.
fn overall_scale(character: &Character) -> Option<(usize, f32)> {
    let skeleton = &character.skeleton;
    let mesh =
        character.meshes.iter().filter(|mesh| mesh.skin.is_some()).max_by_key(|mesh| mesh.positions.len())?;
    let (skin, bound) = (&character.skins[mesh.skin?], bound_nodes(character));
    let joints = skin.joints.iter().zip(&skin.inverse_binds).filter(|(joint, _)| bound[**joint]);
    let (&top, inverse_bind) = joints.min_by_key(|(joint, _)| skeleton.lineage(**joint).count())?;
    let world = skeleton.world(&skeleton.rest_pose());
    let size = |matrix: glam::Affine3A| matrix.matrix3.determinant().abs().cbrt();
    let given = size(world[top] * *inverse_bind);
    // A mesh in centimetres may be bound under an armature that scales it to metres.
    let is_life_size = LIFE_SIZE.contains(&(given * extent(mesh)));
    let armatures = skeleton.lineage(top).skip(1).filter(|_| is_life_size);
    let spaces = armatures.chain([mesh.node]).map(|node| size(world[node])).chain([1.0]);
    // Where the joint itself is unscaled, the inverse binds undo a scale of the vertices: a bind shape's.
    let scales = [given, if is_life_size { size(world[top]) } else { given }];
    let ratios = spaces.flat_map(|space| scales.map(|scale| scale / space)).filter(|ratio| ratio.is_normal());
    let ratio = ratios.min_by(|a, b| a.ln().abs().total_cmp(&b.ln().abs()))?;
    (!is_quantised(mesh)).then_some((top, ratio))
}

fn extent(mesh: &Mesh) -> f32 {
    let (min, max) = bounds(mesh.positions.iter().copied());
    (max - min).max_element()
}

/// Whether every coordinate is a whole number, or a whole number of steps of a normalised integer.
fn is_quantised(mesh: &Mesh) -> bool {
    let on_grid = |steps: f32| {
        mesh.positions
            .iter()
            .take(100)
            .all(|p| (*p * steps - (*p * steps).round()).abs().max_element() < 0.02)
    };
    [1.0, 127.0, 255.0, 32767.0, 65535.0].into_iter().any(on_grid)
}

fn shorten(mutant: &mut Mutant) {
    let bound = bound_nodes(&mutant.character);
    let skeleton = &mut mutant.character.to_mut().skeleton;
    for node in (0..bound.len()).filter(|&node| bound[node]) {
        // The first joints are the root and the hips, which a pose may move.
        if skeleton.lineage(node).filter(|&above| bound[above]).count() > 2 {
            skeleton.nodes[node].rest.translation *= 0.5;
        }
    }
}

fn scale_root(mutant: &mut Mutant) {
    let Some((top, _)) = overall_scale(&mutant.character) else { return };
    let character = &mutant.character;
    // A mesh that is in centimetres, or that is scaled along with its joints, would still fit them.
    let would_fit = |mesh: &Mesh| extent(mesh) > LIFE_SIZE.end || character.skeleton.is_under(mesh.node, top);
    // So would one under a scale of 0.01, which is then back at the size that it was bound at.
    let above =
        character.skeleton.parent_world(top, &character.skeleton.world(&character.skeleton.rest_pose()));
    let cancels = (100.0 * above.matrix3.x_axis.length() - 1.0).abs() < 0.05;
    if !cancels && !character.meshes.iter().any(|mesh| mesh.skin.is_some() && would_fit(mesh)) {
        mutant.character.to_mut().skeleton.nodes[top].rest.scale *= 100.0;
    }
}
