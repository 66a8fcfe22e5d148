//! Twist joints, which spread a limb's roll so that the skin does not wring at the wrist, shoulder or hip.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3};

use crate::measure::anatomy::{Anatomy, Limb};
use crate::measure::timeline::smoothstep;
use crate::rig::rotations::twist_about;
use crate::rig::{Character, Side, Skeleton};

/// A joint farther from its bone than this fraction of the bone's length holds something else.
const OFF_AXIS: f32 = 0.12;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Twist {
    /// The node of the segment that the joint lies in.
    pub segment: usize,
    /// The twist that is shared is that of the second of these nodes against the first.
    pub between: [usize; 2],
    /// Along the bone, in the reference pose.
    pub axis: Vec3,
    pub weight: f32,
}

impl Twist {
    /// From the turns of `segment` and of the two nodes in `between`.
    pub fn turn(&self, segment: Quat, [from, to]: [Quat; 2]) -> Quat {
        let relative = from.inverse() * to;
        let angle = twist_about(relative, self.axis);
        // Twist jumps at a half turn, and has no meaning where the bone swings right round: fade out before both.
        let defined = smoothstep(0.1, 0.4, relative.w.hypot(relative.xyz().dot(self.axis)));
        let trusted = defined * (1.0 - smoothstep(0.7 * PI, PI, angle.abs()));
        segment * Quat::from_axis_angle(self.axis, angle * self.weight * trusted)
    }
}

/// `rest` holds each node's reference matrix in body space.
pub(super) fn find(
    character: &Character,
    skeleton: &Skeleton,
    anatomy: &Anatomy,
    rest: &[Affine3A],
) -> Vec<(usize, Twist)> {
    let mut found = Vec::new();
    for side in Side::BOTH.into_iter().filter(|_| !anatomy.plan.is_creature()) {
        let (arm, leg) = (Limb::arm(side).roles, Limb::leg(side).roles);
        for (roles, is_forearm) in
            [([arm[1], arm[2]], true), ([arm[0], arm[1]], false), ([leg[0], leg[1]], false)]
        {
            let [start, end] = roles.map(|role| anatomy.segment(role));
            let bone = end.place - start.place;
            let Some(parent) = skeleton.parent(start.node).filter(|_| start.real && end.real) else {
                continue;
            };
            let chain = skeleton.between(start.node, end.node);
            // A twist joint may carry the next one.
            let mut pending = skeleton.children(start.node).to_vec();
            while let Some(node) = pending.pop() {
                if node == end.node || !skeleton.nodes[node].is_joint {
                    continue;
                }
                let offset = Vec3::from(rest[node].translation) - start.place;
                let along = offset.dot(bone) / bone.length_squared();
                let on_bone = (-0.02..0.97).contains(&along)
                    && offset.distance(bone * along) < OFF_AXIS * bone.length();
                let holds_a_mesh = character
                    .meshes
                    .iter()
                    .any(|m| m.skin.is_none() && skeleton.parent(m.node) == Some(node));
                // A copy of the segment's joint turns as that does.
                let is_copy =
                    !character.skeleton.is_under(node, start.node) && offset.length() < 0.01 * bone.length();
                let on_bone = on_bone && !is_copy;
                if on_bone || chain.contains(&node) {
                    pending.extend(skeleton.children(node));
                }
                // In the chain of an upper limb, a twist would undo the roll that the segment's own joint shows.
                if !on_bone || holds_a_mesh || !is_forearm && chain.contains(&node) {
                    continue;
                }
                let (between, weight) = if is_forearm {
                    ([start.node, end.node], along)
                } else {
                    ([parent, start.node], along - 1.0)
                };
                // About the line to the next joint, so that it stays where it is.
                found.push((
                    node,
                    Twist { segment: start.node, between, axis: (bone - offset).normalize(), weight },
                ));
            }
        }
    }
    found
}
