//! Meshes in the bind pose on the rebuilt skeleton.

use glam::{Affine3A, Vec3};

use super::looks::Looks;
use super::names::Names;
use super::rig::{Rig, mismatch};
use crate::Result;
use crate::formats::fbx::Extras;
use crate::jobs::load::Asset;
use crate::rig::{Character, Influence, Mesh, Node, Skeleton, Skin, Transform};

/// The joints, then a node for each of the source's meshes in their order.
pub(super) fn character(asset: &Asset, rig: &Rig, notes: &mut Vec<String>) -> Result<(Character, Extras)> {
    let source = rig.source;
    let world = rig.skeleton.world(&rig.skeleton.rest_pose());
    let skin = Skin {
        joints: (0..world.len()).collect(),
        inverse_binds: world.iter().map(Affine3A::inverse).collect(),
    };
    let (mut nodes, mut names) = (rig.skeleton.nodes.clone(), rig.names.clone());
    let (mut meshes, mut morph_names) = (Vec::new(), Vec::new());
    for mesh in &source.meshes {
        meshes.push(Mesh { node: nodes.len(), ..bound(rig, mesh)? });
        let name = names.unique(&source.skeleton.nodes[mesh.node].name, "mesh");
        nodes.push(Node { name, parent: None, rest: Transform::IDENTITY, is_joint: false });
        let (given, mut taken) = (asset.morph_names(mesh.node)?, Names::for_objects());
        let name = |at: usize| {
            taken.unique(given.get(at).map_or("", |name| name), &format!("morph_{}_{at}", mesh.node))
        };
        morph_names.push((0..mesh.morphs.len()).map(name).collect());
    }
    let Looks { materials, images, maps, .. } = Looks::of(asset, notes)?;
    let skeleton = Skeleton::new(nodes)?;
    Ok((
        Character { skeleton, skins: vec![skin], meshes, materials, images, ..Character::default() },
        Extras { morph_names, maps },
    ))
}

/// A mesh where it stands in the bind pose. One that rides on a joint is skinned to it: left as a child,
/// Unreal would make a bone of it.
fn bound(rig: &Rig, source: &Mesh) -> Result<Mesh> {
    let mut mesh = source.clone();
    let skin = source.skin.map(|skin| &rig.source.skins[skin]);
    let to_bind: Vec<_> = match skin {
        Some(skin) => skin
            .joints
            .iter()
            .zip(&skin.inverse_binds)
            .map(|(&j, inverse)| rig.facing * rig.bind[j] * *inverse)
            .collect(),
        None => vec![rig.facing * rig.bind[source.node]],
    };
    let to_normal: Vec<_> = to_bind.iter().map(|matrix| matrix.matrix3.inverse().transpose()).collect();
    let owner = |vertex: usize| source.influences_of(vertex).first().map_or(0, |first| first.joint as usize);
    for (vertex, &position) in source.positions.iter().enumerate() {
        let matrix = to_bind[owner(vertex)];
        mesh.positions[vertex] = matrix.transform_point3(position);
        mesh.morphs
            .iter_mut()
            .for_each(|offsets| offsets[vertex] = matrix.transform_vector3(offsets[vertex]));
        if let Some(normal) = mesh.normals.get_mut(vertex) {
            *normal = (to_normal[owner(vertex)] * *normal).normalize_or(Vec3::Y);
        }
        for (pull, skin) in source.influences_of(vertex).iter().zip(skin.iter().cycle()) {
            let gap =
                to_bind[pull.joint as usize].transform_point3(position).distance(mesh.positions[vertex]);
            if gap * pull.weight > rig.limit {
                let [mesh, joint] =
                    [source.node, skin.joints[pull.joint as usize]].map(|n| rig.source.skeleton.label(n));
                return Err(mismatch(&format!(
                    "{mesh} was bound to {joint} in another pose, {:.2} cm away",
                    100.0 * gap
                )));
            }
        }
    }
    if !source.positions.is_empty() && to_bind[owner(0)].matrix3.determinant() < 0.0 {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    let joint_of = |node: usize| rig.carriers[node].map(|joint| joint as u32);
    if let Some(skin) = skin {
        let pulls = mesh.influences.iter_mut();
        pulls.for_each(|pull| pull.joint = joint_of(skin.joints[pull.joint as usize]).unwrap_or(0));
    } else if let Some(joint) = joint_of(source.node) {
        mesh.influences = vec![Influence { joint, weight: 1.0 }; source.positions.len()];
        mesh.influences_per_vertex = 1;
    }
    mesh.skin = (!mesh.influences.is_empty()).then_some(0);
    Ok(mesh)
}
