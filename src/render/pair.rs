//! Two characters as one, so that a pair of clips is drawn as any other.

use glam::Affine3A;

use crate::rig::{Channel, Character, Clip, Material, Mesh, Node, Skeleton, Skin, Transform};

/// `stand` leads from the second's space into the first's. The first keeps its indices, and the second's nodes follow
/// them.
pub(crate) fn together(
    first: (&Character, &Clip),
    second: (&Character, &Clip),
    stand: Affine3A,
) -> (Character, Clip) {
    let (mut both, mut clip, theirs) = (first.0.clone(), first.1.clone(), second.0);
    let (nodes, skins, materials, images) =
        (both.skeleton.len(), both.skins.len(), both.materials.len(), both.images.len());
    let stage = nodes + theirs.skeleton.len();
    let moved = theirs
        .skeleton
        .nodes
        .iter()
        .map(|node| Node { parent: Some(node.parent.map_or(stage, |up| up + nodes)), ..node.clone() });
    let top =
        Node { name: String::new(), parent: None, rest: Transform::from_matrix(&stand), is_joint: false };
    let all = both.skeleton.nodes.iter().cloned().chain(moved).chain([top]);
    both.skeleton = Skeleton::new(all.collect()).expect("two trees under their own tops are a forest");
    both.skins.extend(theirs.skins.iter().map(|skin| Skin {
        joints: skin.joints.iter().map(|joint| joint + nodes).collect(),
        inverse_binds: skin.inverse_binds.clone(),
    }));
    both.meshes.extend(theirs.meshes.iter().map(|mesh| Mesh {
        node: mesh.node + nodes,
        skin: mesh.skin.map(|skin| skin + skins),
        material: mesh.material.map(|material| material + materials),
        ..mesh.clone()
    }));
    let material = |material: &Material| Material {
        image: material.image.map(|image| image + images),
        ..material.clone()
    };
    both.materials.extend(theirs.materials.iter().map(material));
    both.images.extend(theirs.images.iter().cloned());
    clip.channels.extend(
        second.1.channels.iter().map(|channel| Channel { node: channel.node + nodes, ..channel.clone() }),
    );
    (both, clip)
}
