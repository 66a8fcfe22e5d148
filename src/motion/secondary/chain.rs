//! A strand as links with mass, and probes on its skin. All is in body space, in the reference pose.

use glam::{Affine3A, Quat, Vec3, Vec3A};

use super::find::LINKS;
use super::obstacles::Obstacle;
use super::{Fabric, Strand};
use crate::body::BodyModel;
use crate::body::target_rig::{ModelPose, TargetRig};
use crate::motion::kdop::farthest;

/// Metres between a strand's probes, and the most that it has.
const PROBES: (f32, usize) = (0.02, 96);
/// Skin nearer than this (m) to the pivot cannot be moved out of anything.
const LEVER: f32 = 0.1;

/// Per link, a rotation vector in the frame of the link before it.
pub(super) type Bends = [f32; 3 * LINKS];
/// Per link, what moves the points of the reference pose that ride on it.
pub(super) type Placements = [Affine3A; LINKS];

pub(super) struct Link {
    pub joint: usize,
    pub pivot: Vec3,
    /// The middle of its skin, and its share of the strand's mass.
    pub centre: Vec3,
    pub mass: f32,
    /// The root of the moment of inertia of all from it down.
    pub inertia: f32,
}

pub(super) struct Probe {
    pub rest: Vec3A,
    /// Each joint that pulls on it: a link, or else a joint of the rig. With its weight.
    pub pulls: Vec<(Result<usize, usize>, f32)>,
    /// Per obstacle, how deep it was modelled in that.
    pub modelled: Vec<f32>,
}

pub(super) struct Chain {
    pub carrier: usize,
    pub links: Vec<Link>,
    pub probes: Vec<Probe>,
    pub fabric: Fabric,
    pub is_rigid: bool,
}

pub(super) fn placement(rig: &TargetRig, pose: &ModelPose, joint: usize) -> Affine3A {
    let turn = pose.rotations[joint];
    Affine3A::from_rotation_translation(turn, pose.positions[joint] - turn * rig.joints[joint].rest)
}

impl Chain {
    /// `None` if it has no skin that it could move.
    pub fn new(model: &BodyModel, strand: &Strand, obstacles: &[Obstacle]) -> Option<Self> {
        let rig = model.rig;
        let joints: Vec<_> = strand.nodes.iter().map(|&node| rig.mover[node]).collect::<Option<_>>()?;
        let link_of = |node: usize| {
            let joint = rig.mover[node].unwrap_or(0);
            joints
                .iter()
                .rposition(|&link| (link..rig.joints[link].carried.end).contains(&joint))
                .ok_or(joint)
        };
        let mut skin = Vec::new();
        for surface in model.regions.iter().map(|region| &region.surface) {
            let owned =
                surface.owners.iter().enumerate().filter_map(|(at, &owner)| Some((at, link_of(owner).ok()?)));
            skin.extend(
                owned.map(|(at, link)| {
                    (Vec3::from(surface.points.position(at, &rig.rest)), link, surface, at)
                }),
            );
        }
        skin.retain(|(point, ..)| point.distance(strand.pivot) > LEVER);
        let chosen = farthest(&skin.iter().map(|(point, ..)| *point).collect::<Vec<_>>(), PROBES.1, PROBES.0);
        let skin: Vec<_> = chosen.into_iter().map(|index| skin[index]).collect();
        let probe = |&(point, _, surface, at): &(Vec3, usize, &crate::rig::surface::Surface, usize)| Probe {
            rest: point.into(),
            pulls: surface.points.pulls(at).map(|(node, pull)| (link_of(node), pull.w)).collect(),
            modelled: obstacles
                .iter()
                .map(|part| part.block.depth(point.into(), strand.fabric.room))
                .collect(),
        };
        let link = |(index, &joint): (usize, &usize)| {
            let pivot = if index == 0 { strand.pivot } else { rig.joints[joint].rest };
            let own: Vec<_> =
                skin.iter().filter(|(_, link, ..)| *link == index).map(|(point, ..)| *point).collect();
            let below =
                skin.iter().filter(|(_, link, ..)| *link >= index).map(|(p, ..)| p.distance_squared(pivot));
            let next =
                joints.get(index + 1).map_or(pivot + Vec3::NEG_Y * LEVER, |&next| rig.joints[next].rest);
            Link {
                joint,
                pivot,
                centre: if own.is_empty() { next } else { own.iter().sum::<Vec3>() / own.len() as f32 },
                mass: own.len() as f32 / skin.len() as f32,
                inertia: (below.sum::<f32>() / skin.len() as f32).sqrt().max(0.03),
            }
        };
        Some(Self {
            carrier: rig.joints[joints[0]].carrier.filter(|_| !skin.is_empty())?,
            links: joints.iter().enumerate().map(link).collect(),
            probes: skin.iter().map(probe).collect(),
            fabric: strand.fabric,
            is_rigid: strand.is_rigid,
        })
    }

    pub fn point(&self, rig: &TargetRig, pose: &ModelPose, placed: &Placements, probe: &Probe) -> Vec3A {
        let pull = |&(joint, weight): &(Result<usize, usize>, f32)| match joint {
            Ok(link) => placed[link].transform_point3a(probe.rest) * weight,
            Err(joint) => Vec3A::from(rig.carry(pose, rig.joints[joint].node, probe.rest.into())) * weight,
        };
        probe.pulls.iter().map(pull).sum()
    }

    pub fn place(&self, rig: &TargetRig, pose: &ModelPose, bends: &Bends) -> Placements {
        let (mut above, mut placed) = (placement(rig, pose, self.carrier), [Affine3A::IDENTITY; LINKS]);
        for (at, link) in self.links.iter().enumerate() {
            let turn = Quat::from_scaled_axis(Vec3::from_slice(&bends[3 * at..]));
            above *= Affine3A::from_rotation_translation(turn, link.pivot - turn * link.pivot);
            placed[at] = above;
        }
        placed
    }

    pub fn write(&self, rig: &TargetRig, pose: &mut ModelPose, bends: &Bends, lift: f32) {
        for (link, placed) in self.links.iter().zip(self.place(rig, pose, bends)) {
            pose.rotations[link.joint] = Quat::from_mat3a(&placed.matrix3).normalize();
            pose.positions[link.joint] =
                placed.transform_point3(rig.joints[link.joint].rest) + Vec3::Y * lift;
            rig.hang(pose, link.joint);
        }
    }
}
