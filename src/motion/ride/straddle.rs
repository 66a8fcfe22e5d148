//! How a rider sits: the pose that he holds against the seat, with his legs round the mount.

use glam::{Quat, Vec3};

use super::mount::Barrel;
use crate::body::BodyModel;
use crate::body::region::Kind;
use crate::body::target_rig::{Drive, ModelPose, TargetRig};
use crate::measure::anatomy::{BodyPart, Limb};
use crate::motion::fit::minimise;
use crate::rig::skinning::Points;
use crate::rig::{Role, Side};

/// The hip joints' height over the seat (m), and in radians the thighs' lift, spread and turn-out and the knees' bend.
pub(super) type Straddle = [f32; 5];

/// Where the fit starts, clear of any mount, and the angles that it likes with what a radian from each costs.
pub(super) const WIDE: Straddle = [0.2, 0.8, 1.0, 0.0, 0.9];
const EASY: [(f32, f32); 4] = [(0.75, 4.0), (0.2, 3.0), (0.2, 3.0), (0.95, 4.0)];
/// What a metre costs: of a point inside the mount, and of air under the seat.
const INSIDE: f32 = 400.0;
const AIR: f32 = 200.0;
/// And of a shin that points outward, where it could hang.
const SPLAY: f32 = 30.0;
/// Flesh and saddle give by this much (m).
const GIVE: f32 = 0.006;
/// The seat of the trousers is within this (m) of the middle.
const CROTCH: f32 = 0.09;
const MOST_POINTS: usize = 1500;

/// The skin of the hips and legs.
pub(super) struct Lap<'a> {
    rig: &'a TargetRig<'a>,
    points: Points,
    nodes: Vec<usize>,
    /// Per point, whether it may bear the rider's weight.
    bears: Vec<bool>,
}

impl<'a> Lap<'a> {
    pub fn new(model: &BodyModel<'a>) -> Self {
        let (rig, pelvis) = (model.rig, model.rig.anatomy.pelvis());
        let meshes = &rig.character.meshes;
        let mut zones: Vec<_> = meshes.iter().map(|mesh| vec![None; mesh.positions.len()]).collect();
        for region in model.regions.iter().filter(|region| region.kind == Kind::Skin && !region.gives_way) {
            region.vertices.iter().for_each(|&(mesh, vertex)| zones[mesh][vertex] = Some(region.zone));
        }
        // A hem that hangs from the hips would hold the rider up in the air.
        let hem = pelvis.y - 0.2 * rig.anatomy.leg_length();
        let (mut all, mut bears) = (Points::default(), Vec::new());
        for (mesh, zones) in meshes.iter().zip(&zones) {
            let own = Points::of_mesh(rig.character, mesh, None);
            let counts = |vertex: &u32| {
                let is_seat =
                    |zone: Role| zone == Role::Hips && own.position(*vertex as usize, &rig.rest).y > hem;
                zones[*vertex as usize].is_some_and(|zone| zone.leg().is_some() || is_seat(zone))
            };
            // A long edge cuts into a round body between its ends.
            let edges = mesh.triangles.iter().filter(|corners| corners.iter().all(counts));
            for ends in edges.flat_map(|&[a, b, c]| [[a, a], [b, b], [c, c], [a, b], [b, c], [c, a]]) {
                all.push_pulls(
                    ends.into_iter()
                        .flat_map(|end| own.pulls(end as usize))
                        .map(|(node, pull)| (node, 0.5 * pull)),
                );
                bears.push(all.position(all.len() - 1, &rig.rest).y > hem - 0.1 * rig.anatomy.leg_length());
            }
        }
        let mut seen = foldhash::HashSet::default();
        let mut kept: Vec<_> = (0..all.len())
            .filter(|&at| seen.insert((all.position(at, &rig.rest) / 0.015).as_ivec3()))
            .collect();
        kept = kept.iter().copied().step_by(kept.len().div_ceil(MOST_POINTS).max(1)).collect();
        let points = all.select(kept.iter().copied());
        Self {
            rig,
            nodes: rig.character.skeleton.order_for(points.nodes()),
            points,
            bears: kept.iter().map(|&at| bears[at]).collect(),
        }
    }

    /// Brings the `free` entries of `straddle` to where the legs hang as near the mount as they can.
    pub fn fit(&self, barrel: &Barrel, mut straddle: Straddle, free: &[usize]) -> Straddle {
        minimise(&mut straddle, free, 60, |straddle, out| {
            let (mut world, mut air) = (self.rig.rest.clone(), 0.3_f32);
            let pose = seated(self.rig, straddle);
            self.rig.update_world(&pose, &self.nodes, &mut world);
            let [knee, ankle] =
                [Role::LowerLeg, Role::Foot].map(|role| self.rig.place(&pose, role(Side::Left)));
            out.push(SPLAY * (ankle.x - knee.x).max(0.0));
            for (point, &bears) in self.points.posed(&world).zip(&self.bears) {
                let depth = barrel.depth(point.into()) - GIVE;
                air = if bears && point.x.abs() < CROTCH { air.min(-depth) } else { air };
                out.push(INSIDE * depth.max(0.0));
            }
            out.push(AIR * air.max(0.0));
            out.extend(straddle[1..].iter().zip(EASY).map(|(angle, (easy, cost))| cost * (angle - easy)));
        });
        straddle
    }
}

/// In the seat's own space, upright, with the hands where they hold the reins.
pub(super) fn seated(rig: &TargetRig, &[height, lift, spread, turn_out, knee]: &Straddle) -> ModelPose {
    let thigh = |side: Side| {
        Quat::from_rotation_x(-lift)
            * Quat::from_rotation_z(side.sign() * spread)
            * Quat::from_rotation_y(side.sign() * turn_out)
    };
    let bent = |limb: Limb, radians: f32| {
        Quat::from_axis_angle(
            limb.hinge,
            radians * rig.flex(limb) * f32::from(rig.joint(limb.roles[1]).is_some()),
        )
    };
    let shin = |side: Side| thigh(side) * bent(Limb::leg(side), knee);
    let arm = |side: Side| {
        Quat::from_rotation_y(-0.2 * side.sign())
            * Quat::from_rotation_x(-0.3)
            * Quat::from_rotation_z(-1.25 * side.sign())
    };
    let mut pose = rig.reference();
    for (joint, rotation) in rig.joints.iter().zip(&mut pose.rotations) {
        let Drive::Segment(segment) = joint.drive else { continue };
        let (turn, align) = match segment.part {
            BodyPart::Role(Role::UpperLeg(side)) => (thigh(side), segment.align),
            BodyPart::Role(Role::LowerLeg(side)) => (shin(side), segment.align),
            // Half level, as in a stirrup.
            BodyPart::Role(Role::Foot(side) | Role::Toes(side)) => {
                (shin(side).slerp(Quat::from_rotation_y(0.3 * side.sign()), 0.5), segment.align)
            }
            BodyPart::Role(Role::UpperArm(side)) => (arm(side), segment.align),
            BodyPart::Role(Role::LowerArm(side)) => (arm(side) * bent(Limb::arm(side), 1.15), segment.align),
            BodyPart::Role(Role::Hand(side) | Role::Finger(side, ..)) => {
                (arm(side) * bent(Limb::arm(side), 1.15), rig.anatomy.segment(Role::Hand(side)).align)
            }
            _ => continue,
        };
        *rotation = turn * align.inverse();
    }
    rig.hang(&mut pose, 0);
    let by = Vec3::Y * height - rig.pelvis(&pose);
    rig.shift(&mut pose, by);
    pose
}
