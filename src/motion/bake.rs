//! Turns poses into a clip's keys, in the file's own hierarchy, axes and units.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};
use rayon::prelude::*;

use super::reduce;
use super::sequence::PoseSequence;
use crate::body::target_rig::TargetRig;
use crate::rig::rotations::rotation_of;
use crate::rig::{Bone, Channel, Interpolation, Property, slerp};

/// How far dropping keys may move any vertex, in metres of a 1.8 m body. Each joint on the way to it gets a part.
pub(super) const BODY_ERROR: f32 = 0.002;
/// A planted foot gets far less, because an error that comes and goes is a slide.
pub(super) const FOOT_ERROR: f32 = 0.0004;

/// Every clip from one baker keys the same channels, since some engines keep a stale pose on the others.
pub(crate) struct Baker<'a> {
    target_rig: &'a TargetRig<'a>,
    /// One per joint of the rig.
    spaces: Vec<Space>,
    constants: Vec<Channel>,
}

struct Space {
    /// The joint that moves the node's parent.
    parent: Option<usize>,
    /// From body space into the parent's, in the reference pose.
    into_parent: Affine3A,
    turn_into_parent: Quat,
    /// Metres.
    tolerance: f32,
    /// The distance to the farthest thing that the joint moves.
    reach: f32,
}

impl<'a> Baker<'a> {
    /// `keyed` lists what the character's own clips animate.
    pub fn new(target_rig: &'a TargetRig<'a>, keyed: &[(usize, Property)]) -> Self {
        let skeleton = &target_rig.character.skeleton;
        let own = |node: usize| target_rig.mover[node].filter(|&joint| target_rig.joints[joint].node == node);
        let parents: Vec<_> =
            target_rig.joints.iter().map(|j| skeleton.lineage(j.node).skip(1).find_map(own)).collect();
        let lineage = |joint: usize| std::iter::successors(Some(joint), |&joint| parents[joint]);
        let extents = extents(target_rig);
        let legs: Vec<_> =
            target_rig.body.plan.legs().map(|leg| target_rig.joint(leg.role(Bone::Upper))).collect();
        let in_leg = |joint| {
            legs.iter().flatten().any(|&leg| (leg..target_rig.joints[leg].carried.end).contains(&joint))
        };

        let (mut reaches, mut tolerances) = (vec![0.0_f32; parents.len()], vec![f32::MAX; parents.len()]);
        for (tip, joint) in target_rig.joints.iter().enumerate() {
            let channels: usize =
                lineage(tip).map(|above| 1 + usize::from(target_rig.joints[above].slides)).sum();
            let tolerance = if in_leg(tip) { FOOT_ERROR } else { BODY_ERROR } / channels as f32;
            let mut reach = extents[tip];
            let mut last = joint.rest;
            for above in lineage(tip) {
                // Along the bones, since a bent limb may straighten.
                reach += std::mem::replace(&mut last, target_rig.joints[above].rest).distance(last);
                (reaches[above], tolerances[above]) =
                    (reaches[above].max(reach), tolerances[above].min(tolerance));
            }
        }
        let spaces = target_rig.joints.iter().enumerate().map(|(index, joint)| {
            let parent_rest = skeleton
                .parent(joint.node)
                .map_or(target_rig.anatomy.to_body, |parent| target_rig.rest[parent]);
            let turn_into_parent = rotation_of(parent_rest.matrix3).inverse();
            Space {
                parent: parents[index],
                into_parent: parent_rest.inverse(),
                turn_into_parent,
                tolerance: tolerances[index],
                reach: reaches[index],
            }
        });
        Self { target_rig, spaces: spaces.collect(), constants: constants(target_rig, keyed) }
    }

    /// `exact` lists frames that every moving channel keeps as a key.
    pub fn bake(&self, sequence: &PoseSequence, exact: &[usize]) -> Vec<Channel> {
        let joints = (0..self.spaces.len()).into_par_iter().with_min_len(8);
        let moving =
            joints.flat_map_iter(|joint| self.channels_of(joint, sequence, exact).into_iter().flatten());
        let mut channels = self.constants.clone();
        channels.par_extend(moving);
        channels.sort_by_key(|channel| (channel.node, channel.property));
        channels
    }

    /// A joint's rotation, and its translation if it slides.
    fn channels_of(&self, index: usize, sequence: &PoseSequence, exact: &[usize]) -> [Option<Channel>; 2] {
        let (target_rig, joint, space) =
            (self.target_rig, &self.target_rig.joints[index], &self.spaces[index]);
        let channel = |property, mut kept: Vec<usize>, value: &dyn Fn(usize, &mut Vec<f32>)| {
            // The hips always mark the end, so that a clip that holds still keeps its duration.
            if kept.len() > 1 || index == 0 {
                kept.extend(exact.iter().chain([&sequence.timeline.steps]));
                kept.sort_unstable();
                kept.dedup_by_key(|frame| sequence.timeline.time(*frame));
            }
            let mut values = Vec::with_capacity(4 * kept.len());
            kept.iter().for_each(|&frame| value(frame, &mut values));
            let times = kept.iter().map(|&frame| sequence.timeline.time(frame)).collect();
            Channel { node: joint.node, property, interpolation: Interpolation::Linear, times, values }
        };
        let above =
            |pose| space.parent.map_or(Quat::IDENTITY, |parent| target_rig.rotation(pose, parent)).inverse();
        let mut last = target_rig.body.reference[joint.node].rotation;
        let after = space.turn_into_parent.inverse() * last;
        let local = |pose| {
            let rotation =
                (space.turn_into_parent * above(pose) * target_rig.rotation(pose, index) * after).normalize();
            last = rotation * last.dot(rotation).signum();
            last
        };
        let rotations: Vec<_> = sequence.poses.iter().map(local).collect();
        // Two unit quaternions are half their angle apart.
        let apart =
            |from, to, weight, value: Quat| Vec4::from(slerp(from, to, weight) - value).length_squared();
        let kept = reduce::keys(&rotations, 0.5 * space.tolerance / space.reach, apart);
        let turning =
            channel(Property::Rotation, kept, &|frame, out| out.extend(rotations[frame].to_array()));

        let sliding = joint.slides.then(|| {
            let positions = sequence.poses.iter().map(|pose| match space.parent {
                Some(parent) => {
                    target_rig.joints[parent].rest
                        + above(pose) * (pose.positions[index] - pose.positions[parent])
                }
                None => pose.positions[index],
            });
            let positions: Vec<_> = positions.collect();
            let kept = reduce::keys(&positions, space.tolerance, |from: Vec3, to, weight, value| {
                from.lerp(to, weight).distance_squared(value)
            });
            let local = |frame: usize| space.into_parent.transform_point3(positions[frame]).to_array();
            channel(Property::Translation, kept, &|frame, out| out.extend(local(frame)))
        });
        [Some(turning), sliding]
    }
}

/// Per joint, the distance to the farthest vertex that it moves most, props included.
fn extents(target_rig: &TargetRig) -> Vec<f32> {
    const WITHOUT_A_MESH: f32 = 0.05;
    let character = target_rig.character;
    let mut extents = vec![WITHOUT_A_MESH; target_rig.joints.len()];
    for mesh in character.meshes.iter().filter(|mesh| mesh.not_body.is_none()) {
        for vertex in 0..mesh.positions.len() {
            let (owner, _) = character.owner(mesh, vertex);
            let Some(joint) = target_rig.mover[owner] else { continue };
            let place = target_rig.rest[owner].transform_point3(character.in_owner(mesh, vertex));
            extents[joint] = extents[joint].max(place.distance(target_rig.joints[joint].rest));
        }
    }
    extents
}

/// One key for whatever does not move but must be held: what the node defaults have posed, and what other clips key.
fn constants(target_rig: &TargetRig, keyed: &[(usize, Property)]) -> Vec<Channel> {
    let skeleton = &target_rig.character.skeleton;
    let times: Arc<[f32]> = Arc::new([0.0]);
    let mut channels = Vec::new();
    let rig =
        (0..skeleton.len()).filter(|&node| skeleton.nodes[node].is_joint || target_rig.mover[node].is_some());
    for node in skeleton.order_for(rig) {
        let (reference, default) = (target_rig.body.reference[node], skeleton.nodes[node].rest);
        let joint =
            target_rig.mover[node].map(|joint| &target_rig.joints[joint]).filter(|joint| joint.node == node);
        let values = |t: crate::rig::Transform| {
            [t.translation.to_array().to_vec(), t.rotation.to_array().to_vec(), t.scale.to_array().to_vec()]
        };
        let properties = [
            (Property::Translation, joint.is_some_and(|j| j.slides)),
            (Property::Rotation, joint.is_some()),
            (Property::Scale, false),
        ];
        for ((property, moves), (values, default)) in
            properties.into_iter().zip(values(reference).into_iter().zip(values(default)))
        {
            if !moves && (values != default || keyed.contains(&(node, property))) {
                channels.push(Channel {
                    node,
                    property,
                    interpolation: Interpolation::Linear,
                    times: times.clone(),
                    values,
                });
            }
        }
    }
    channels
}
