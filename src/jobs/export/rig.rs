//! The skeleton as Unreal wants it: one root, every joint at scale 1, resting in the bind pose.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::names::Names;
use crate::jobs::spec::listing;
use crate::rig::bind::{bind_gap, bind_pose};
use crate::rig::{Channel, Character, Clip, Interpolation, Node, Property, Skeleton, Transform};
use crate::{Error, Result};

/// Metres that a joint or a vertex of a 1.8 m character may be off.
const LIMIT: f32 = 0.0005;
const NOMINAL_SIZE: f32 = 1.8;
/// A fraction of the limit.
const OFF_AXIS: f32 = 0.02;

pub(super) struct Rig<'a> {
    pub source: &'a Character,
    /// The source's nodes in the bind pose, in character space.
    pub bind: Vec<Affine3A>,
    /// From character space to the file's.
    pub facing: Affine3A,
    /// Only joints, parents first.
    pub skeleton: Skeleton,
    /// For each source node, the joint that carries it.
    pub carriers: Vec<Option<usize>>,
    /// How far anything may be off, in the character's units.
    pub limit: f32,
    /// The joints' names, which meshes must stay clear of.
    pub names: Names,
    /// For each joint, its source node and the matrix that takes the bind pose's scale out of that node's.
    /// A root that we added has none.
    origins: Vec<Option<(usize, Affine3A)>>,
}

impl<'a> Rig<'a> {
    pub fn new(
        source: &'a Character,
        facing: Affine3A,
        clips: &[Clip],
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let tree = &source.skeleton;
        let bind = tree.world(&bind_pose(source));
        let kept = kept_nodes(source, clips);
        let positions = || (0..tree.len()).filter(|&node| kept[node]).map(|node| bind[node].translation);
        let (Some(low), Some(high)) =
            (positions().reduce(|a, b| a.min(b)), positions().reduce(|a, b| a.max(b)))
        else {
            let cause = "there is no skeleton and nothing is animated";
            return Err(Error::new(cause, "export a rigged character; Unreal imports a static GLB as it is"));
        };
        let limit = LIMIT * ((high - low).max_element() / NOMINAL_SIZE).max(1.0);
        check_defaults(source, clips)?;

        let mut names = Names::for_objects();
        let mut origins = Vec::new();
        let mut nodes = Vec::new();
        let is_top = |node: usize| kept[node] && !tree.parent(node).is_some_and(|parent| kept[parent]);
        let tops = (0..tree.len()).filter(|&node| is_top(node)).count();
        let added_root = (tops > 1).then_some(0);
        if added_root.is_some() {
            origins.push(None);
            nodes.push(Node { name: String::new(), parent: None, rest: Transform::IDENTITY, is_joint: true });
        }
        let mut carriers = vec![None; tree.len()];
        let mut renamed = Vec::new();
        for &node in tree.order() {
            carriers[node] = tree.parent(node).and_then(|parent| carriers[parent]);
            if !kept[node] {
                continue;
            }
            let unscale = bind[node].inverse() * without_scale(&bind[node]);
            if !unscale.is_finite() {
                let cause = format!("{} has a scale of 0 in the bind pose", tree.label(node));
                return Err(Error::new(cause, "give it a scale of 1 and bind the mesh again"));
            }
            let name = names.unique(&tree.nodes[node].name, &format!("joint_{node}"));
            if name != tree.nodes[node].name && !tree.nodes[node].name.is_empty() {
                renamed.push(format!("{} is {name}", tree.label(node)));
            }
            let parent = carriers[node].replace(nodes.len()).or(added_root);
            origins.push(Some((node, unscale)));
            nodes.push(Node { name, parent, rest: Transform::IDENTITY, is_joint: true });
        }
        if added_root.is_some() {
            nodes[0].name = names.unique("root", "");
            notes.push(format!("the joint {} was added above the {tops} top joints", nodes[0].name));
        }
        if !renamed.is_empty() {
            notes.push(format!(
                "Unreal needs a distinct name for each joint: {}",
                listing(renamed.iter().map(String::as_str))
            ));
        }
        let mut rig =
            Self { source, bind, facing, skeleton: Skeleton::new(nodes)?, carriers, limit, names, origins };
        for joint in 0..rig.skeleton.len() {
            rig.skeleton.nodes[joint].rest = Transform { scale: Vec3::ONE, ..rig.local(joint, &rig.bind) };
        }
        // Blender ties a joint that lies exactly on its parent's Y axis to that bone, and ignores its translations.
        for (joint, origin) in
            rig.skeleton.nodes.iter_mut().zip(&rig.origins).filter(|(j, _)| j.parent.is_some())
        {
            let (rest, aside) = (&mut joint.rest.translation, OFF_AXIS * limit);
            if origin.is_some_and(|(node, _)| slides(source, clips, node))
                && rest.x.hypot(rest.z) < 0.5 * aside
            {
                rest.z += aside;
            }
        }
        Ok(rig)
    }

    /// A joint in the file's space, when the source's nodes are at `world`.
    pub fn world(&self, joint: usize, world: &[Affine3A]) -> Affine3A {
        self.origins[joint].map_or(Affine3A::IDENTITY, |(node, unscale)| self.facing * world[node] * unscale)
    }

    /// The same, relative to its parent.
    pub fn local(&self, joint: usize, world: &[Affine3A]) -> Transform {
        let parent =
            self.skeleton.parent(joint).map_or(Affine3A::IDENTITY, |parent| self.world(parent, world));
        let local = parent.inverse() * self.world(joint, world);
        // A clip hides a part by scaling its joint to 0, and then what is below has no place of its own.
        if local.is_finite() { Transform::from_matrix(&local) } else { self.skeleton.nodes[joint].rest }
    }
}

/// The joints, the animated nodes that carry a joint or a rigid mesh, and every node between two of those.
/// A still armature node is none of these, so its transform folds into the joints below it.
fn kept_nodes(source: &Character, clips: &[Clip]) -> Vec<bool> {
    let tree = &source.skeleton;
    let mut kept: Vec<_> = tree.nodes.iter().map(|node| node.is_joint).collect();
    source.skins.iter().flat_map(|skin| &skin.joints).for_each(|&joint| kept[joint] = true);
    let mut animated = vec![false; tree.len()];
    for channel in clips.iter().flat_map(|clip| &clip.channels) {
        let rest = &tree.nodes[channel.node].rest;
        animated[channel.node] |= keys(channel).any(|key| match channel.property {
            Property::Translation => !Vec3::from_slice(key).abs_diff_eq(rest.translation, 1e-5),
            Property::Rotation => Quat::from_slice(key).normalize().dot(rest.rotation).abs() < 1.0 - 3e-7,
            Property::Scale => !(Vec3::from_slice(key) / rest.scale).abs_diff_eq(Vec3::ONE, 1e-5),
            Property::Weights => false,
        });
    }
    let rigid = source.meshes.iter().filter(|mesh| mesh.skin.is_none()).map(|mesh| mesh.node);
    let carrying = tree.order_for((0..tree.len()).filter(|&node| kept[node]).chain(rigid));
    carrying.iter().for_each(|&node| kept[node] |= animated[node]);
    if !kept.contains(&true) && !clips.is_empty() {
        // Only morphs move. Unreal still needs a skeleton to hang them on.
        source.meshes.iter().for_each(|mesh| kept[mesh.node] = true);
    }
    for node in tree.order_for((0..tree.len()).filter(|&node| kept[node])) {
        kept[node] |= tree.parent(node).is_some_and(|parent| kept[parent]);
    }
    kept
}

fn slides(source: &Character, clips: &[Clip], node: usize) -> bool {
    let rest = source.skeleton.nodes[node].rest.translation;
    let channels = clips.iter().flat_map(|clip| &clip.channels);
    let mut keys = channels.filter(|c| c.node == node && c.property == Property::Translation).flat_map(keys);
    keys.any(|key| Vec3::from_slice(key).distance(rest) > 1e-3 * rest.length())
}

/// Each key's value, without tangents.
fn keys(channel: &Channel) -> impl Iterator<Item = &[f32]> {
    let cubic = channel.interpolation == Interpolation::Cubic;
    channel.values.chunks(channel.width().max(1)).skip(cubic.into()).step_by(if cubic { 3 } else { 1 })
}

/// The same place and Y axis, with no scale, shear or mirror.
fn without_scale(matrix: &Affine3A) -> Affine3A {
    let y = matrix.y_axis.normalize();
    let z = matrix.z_axis.reject_from_normalized(y).normalize();
    Affine3A { matrix3: Mat3A::from_cols(y.cross(z), y, z), translation: matrix.translation }
}

/// Refuses node defaults that are not the bound skeleton in another pose: Unreal has one reference pose for both.
fn check_defaults(source: &Character, clips: &[Clip]) -> Result<()> {
    // A length that the clips reach too shows that the default is one of their frames.
    let is_posed = |node: usize| {
        let length = source.skeleton.nodes[node].rest.translation.length();
        let channels = clips.iter().flat_map(|clip| &clip.channels);
        let mut keys =
            channels.filter(|c| c.node == node && c.property == Property::Translation).flat_map(keys);
        keys.any(|key| (Vec3::from_slice(key).length() - length).abs() < 1e-3 * length)
    };
    let gap = bind_gap(source);
    let (what, (node, ratio)) = match (gap.scaled, gap.stretched) {
        (Some(worst), _) => ("scale", worst),
        (_, Some(worst)) if !is_posed(worst.0) => ("bone length", worst),
        _ => return Ok(()),
    };
    let joint = source.skeleton.label(node);
    Err(mismatch(&format!("{joint} has {ratio:.3} times the {what} that it was bound at")))
}

pub(super) fn mismatch(detail: &str) -> Error {
    Error::new(
        format!("the rest pose cannot be made to match the bind pose: {detail}"),
        "apply the current pose as the rest pose and bind the mesh again, in the program that rigged it",
    )
}
