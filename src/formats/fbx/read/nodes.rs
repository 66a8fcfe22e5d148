//! The node tree, with the scales that only convert units taken out of it.

use glam::{Affine3A, Quat, Vec3};

use super::{affine, not_finite, quat, vec3};
use crate::Result;
use crate::rig::{Node, Pose, Skeleton, Transform};

pub(super) struct Tree {
    pub skeleton: Skeleton,
    /// Per node, how many of our units one of its units in the file has become.
    units: Vec<f32>,
}

/// Our index for a node. ufbx lists parents first, after a root of its own that we leave out.
pub(super) fn index(node: &ufbx::Node) -> Option<usize> {
    (node.element.typed_id as usize).checked_sub(1)
}

impl Tree {
    pub fn new(scene: &ufbx::Scene) -> Result<Self> {
        let mut nodes: Vec<_> = (scene.nodes.iter().skip(1))
            .map(|node| Node {
                name: node.element.name.to_string(),
                parent: node.parent.as_deref().and_then(index),
                rest: transform(&node.local_transform),
                is_joint: node.bone.is_some(),
            })
            .collect();
        for joint in scene.skin_clusters.iter().filter_map(|cluster| index(cluster.bone_node.as_deref()?)) {
            nodes[joint].is_joint = true;
        }
        let mut tree = Self { units: vec![1.0; nodes.len()], skeleton: Skeleton::new(nodes)? };
        for node in tree.skeleton.order().to_vec() {
            let Node { parent, rest, .. } = tree.skeleton.nodes[node];
            // A scale inside the skeleton belongs to the pose. One above it is a change of units.
            let is_unit = !parent.is_some_and(|parent| tree.skeleton.nodes[parent].is_joint)
                && (1e-5..1e5).contains(&rest.scale.x)
                && rest.scale.abs_diff_eq(Vec3::splat(rest.scale.x), 1e-4 * rest.scale.x);
            tree.units[node] = tree.parent_unit(node) * if is_unit { rest.scale.x } else { 1.0 };
            tree.skeleton.nodes[node].rest = tree.convert(node, rest);
            if !tree.skeleton.nodes[node].rest.matrix().is_finite() {
                return Err(not_finite(format_args!("the transform of {}", tree.skeleton.label(node))));
            }
        }
        Ok(tree)
    }

    fn parent_unit(&self, node: usize) -> f32 {
        self.skeleton.parent(node).map_or(1.0, |parent| self.units[parent])
    }

    /// From a node's space in the file to its space here.
    pub fn rescale(&self, node: usize) -> Affine3A {
        Affine3A::from_scale(Vec3::splat(self.units[node]))
    }

    pub fn translation(&self, node: usize, translation: Vec3) -> Vec3 {
        translation * self.parent_unit(node)
    }

    pub fn scale(&self, node: usize, scale: Vec3) -> Vec3 {
        let scale = scale * self.parent_unit(node) / self.units[node];
        // Exporters leave rounding noise on a scale of 1.
        if scale.abs_diff_eq(Vec3::ONE, 2e-6) { Vec3::ONE } else { scale }
    }

    fn convert(&self, node: usize, local: Transform) -> Transform {
        let translation = self.translation(node, local.translation);
        Transform { translation, scale: self.scale(node, local.scale), ..local }
    }

    /// The Pose objects, bind poses first, and then the joints with only their pre- and post-rotations.
    pub fn pose_hints(&self, scene: &ufbx::Scene) -> Vec<Pose> {
        /// Exporters write one Pose object per mesh. They rarely differ, and each hint costs a search.
        const MAX_POSES: usize = 4;
        let rest = self.skeleton.rest_pose();
        let mut objects: Vec<_> = scene.poses.iter().collect();
        objects.sort_by_key(|pose| (!pose.is_bind_pose, std::cmp::Reverse(pose.bone_poses.len())));
        let stored = objects.into_iter().take(MAX_POSES).map(|object| {
            let mut pose = rest.clone();
            for bone in &object.bone_poses {
                if let Some(node) = index(&bone.bone_node) {
                    pose[node] = self.convert(node, Transform::from_matrix(&affine(&bone.bone_to_parent)));
                }
            }
            pose
        });
        let mut zeroed = rest.clone();
        for ((local, node), source) in
            zeroed.iter_mut().zip(&self.skeleton.nodes).zip(scene.nodes.iter().skip(1))
        {
            if node.is_joint {
                local.rotation = orientation(source);
            }
        }
        let mut hints: Vec<Pose> = Vec::new();
        for pose in stored.chain([zeroed]) {
            let same =
                |other: &Pose| pose.iter().zip(other).all(|(a, b)| a.matrix().abs_diff_eq(b.matrix(), 1e-4));
            if pose.iter().all(|local| local.matrix().is_finite()) && !same(&rest) && !hints.iter().any(same)
            {
                hints.push(pose);
            }
        }
        hints
    }
}

fn transform(local: &ufbx::Transform) -> Transform {
    let rotation = quat(local.rotation).normalize();
    Transform { rotation, translation: vec3(local.translation), scale: vec3(local.scale) }
}

/// A node's local rotation when its `Lcl Rotation` is zero.
fn orientation(node: &ufbx::Node) -> Quat {
    let turn = |name: &str| {
        let prop = ufbx::find_prop(&node.element.props, name).filter(|_| node.use_rotation_space);
        prop.map_or(Quat::IDENTITY, |ufbx::Prop { value_vec4: v, .. }| {
            quat(ufbx::euler_to_quat(ufbx::Vec3 { x: v.x, y: v.y, z: v.z }, ufbx::RotationOrder::Xyz))
        })
    };
    let q = quat(node.adjust_pre_rotation)
        * turn("PreRotation")
        * turn("PostRotation").inverse()
        * quat(node.adjust_post_rotation);
    match node.adjust_mirror_axis {
        ufbx::MirrorAxis::None => q,
        _ => Quat::from_xyzw(q.x, -q.y, -q.z, q.w),
    }
}
