//! Seats a humanoid on a creature. The hips and legs move as one piece with the seat, and the upper body absorbs that.

pub(crate) mod mount;
mod straddle;

use glam::{Affine3A, Quat, Vec3};

use self::mount::{Barrel, Mount, Seat};
use self::straddle::{Lap, Straddle, WIDE, seated};
use super::retargeter::Retargeter;
use super::sequence::PoseSequence;
use crate::body::target_rig::{ModelPose, TargetRig};
use crate::body::{BodyModel, ChainRole};
use crate::measure::timeline::{Timeline, smoothstep};
use crate::rig::ride::Anchor;
use crate::rig::rotations::{aim, flat};
use crate::rig::{Clip, slerp};
use crate::solve::{Goals, Solver};

/// Of a tilt of the seat that lasts this long (seconds), the chest takes the second fraction, and of a quicker one the
/// third.
const FOLLOWS: [f32; 3] = [0.5, 0.6, 0.15];
/// Radians that the chest leans forward at a gallop, and for each metre that the seat is thrown up.
const LEAN: f32 = 0.22;
const NOD: f32 = 0.6;
/// The speeds (m/s) between which that lean comes in.
const HASTE: [f32; 2] = [1.5, 6.0];
/// A cape is lifted off the mount in steps of this many radians, this many at most.
const LIFT: (f32, usize) = (0.05, 32);

pub(crate) struct Rider<'a> {
    retargeter: &'a Retargeter<'a>,
    model: &'a BodyModel<'a>,
    mount: &'a Mount<'a>,
    /// From the mount's character space to the rider's body space.
    space: Affine3A,
    lap: Lap<'a>,
    /// On the mount as it was bound, with the arms and what they hold clear of the body.
    straddle: Straddle,
    carriage: ModelPose,
}

impl<'a> Rider<'a> {
    /// `stand` leads from the mount's character space into the rider's.
    pub fn new(
        retargeter: &'a Retargeter<'a>,
        solver: &'a Solver<'a>,
        mount: &'a Mount<'a>,
        stand: Affine3A,
    ) -> Self {
        let (rig, lap) = (retargeter.target_rig, Lap::new(&solver.model));
        let (space, timeline) = (rig.anatomy.to_body * stand, Timeline::new(0.1, 1));
        let straddle = lap.fit(&mount.play(None, Timeline::new(0.0, 1), space).1, WIDE, &[0, 1, 2, 3, 4]);
        let mut pose = seated(rig, &straddle);
        retargeter.grips.iter().for_each(|grip| grip.write(rig, &mut pose, 1.0));
        let mut poses = vec![pose; timeline.steps + 1];
        solver.solve(&mut poses, &Goals { held: solver.lower(), ..Goals::afloat(timeline) });
        Self {
            retargeter,
            model: &solver.model,
            mount,
            space,
            lap,
            straddle,
            carriage: poses.swap_remove(timeline.steps / 2),
        }
    }

    /// The point of the rider that is on the seat.
    pub fn anchor(&self) -> Anchor {
        let rig = self.retargeter.target_rig;
        let point =
            rig.anatomy.to_body.inverse().transform_point3(rig.anatomy.pelvis() - Vec3::Y * self.straddle[0]);
        Anchor::new(&rig.character.skeleton, rig.body, point, vec![(rig.body.hips(), 1.0)])
    }

    /// The rider's half of one of the mount's clips, which covers `speed` of the mount's units a second.
    pub fn ride(&self, name: &str, gait: &Clip, looping: bool, speed: f32) -> Clip {
        let (rig, timeline) =
            (self.retargeter.target_rig, Timeline { looping, ..Timeline::new(gait.duration(), 2) });
        let (seats, barrel) = self.mount.play(Some(gait), timeline, self.space);
        let mut sitting = seated(rig, &self.lap.fit(&barrel, self.straddle, &[1, 2, 3, 4]));
        let links = |role| {
            self.model
                .chains
                .iter()
                .filter(move |chain| chain.role == role)
                .flat_map(|chain| chain.links.iter().flatten())
        };
        for joint in links(ChainRole::Arm).flat_map(|link| link.joint..rig.joints[link.joint].carried.end) {
            sitting.rotations[joint] = self.carriage.rotations[joint];
        }
        let lean = LEAN * smoothstep(HASTE[0], HASTE[1], speed * self.space.matrix3.x_axis.length());
        let [spine, neck] = [ChainRole::Spine, ChainRole::Neck]
            .map(|role| links(role).map(|link| link.joint).collect::<Vec<_>>());
        let pose = |(&(_, seat), [chest, head]): (&Seat, [Quat; 2])| {
            let mut pose = sitting.clone();
            rig.hang(&mut pose, 0);
            for (joints, turn) in
                [(&spine, seat.inverse() * chest), (&neck, seat.inverse() * head * chest.inverse() * seat)]
            {
                joints.iter().for_each(|&joint| {
                    rig.turn(&mut pose, joint, slerp(Quat::IDENTITY, turn, (joints.len() as f32).recip()))
                });
            }
            pose
        };
        let mut poses: Vec<_> = seats.iter().zip(absorbed(timeline, &seats, lean)).map(pose).collect();
        lift_capes(self.model, &barrel, timeline, &mut poses);
        for (pose, &(place, turn)) in poses.iter_mut().zip(&seats) {
            pose.rotations.iter_mut().for_each(|rotation| *rotation = turn * *rotation);
            pose.positions.iter_mut().for_each(|position| *position = place + turn * *position);
        }
        let contact = vec![vec![false; poses.len()]; 2];
        let sequence =
            PoseSequence { timeline, poses, contact, ground: Vec3::ZERO, has_floor: false, planted: false };
        self.retargeter.clip(name, &sequence, &[])
    }
}

/// Per frame, the turns of the chest and of the head.
fn absorbed(timeline: Timeline, seats: &[Seat], lean: f32) -> Vec<[Quat; 2]> {
    let lefts: Vec<_> = seats.iter().map(|(_, turn)| flat(*turn * Vec3::X)).collect();
    let facings: Vec<_> = timeline
        .blur(&lefts, 0.5 * FOLLOWS[0])
        .into_iter()
        .map(|left| aim([Vec3::Y, Vec3::X], [Vec3::Y, left]))
        .collect();
    let tilt = |((_, turn), facing): (&Seat, &Quat)| {
        let tilt = facing.inverse() * *turn;
        (tilt * tilt.w.signum()).to_scaled_axis()
    };
    let tilts: Vec<_> = seats.iter().zip(&facings).map(tilt).collect();
    let heights: Vec<_> = seats.iter().map(|(place, _)| place.y).collect();
    let (lasting, usual) = (timeline.blur(&tilts, FOLLOWS[0]), timeline.blur(&heights, FOLLOWS[0]));
    let turns = |frame: usize| {
        let forward = Vec3::X * (lean + NOD * (heights[frame] - usual[frame]));
        let chest = FOLLOWS[1] * lasting[frame] + FOLLOWS[2] * (tilts[frame] - lasting[frame]) + forward;
        [chest, 0.3 * chest].map(|tilt| facings[frame] * Quat::from_scaled_axis(tilt))
    };
    timeline.frames().map(turns).collect()
}

/// Swings what hangs down the rider's back about its top until it lies on the mount. `poses` are in the seat's space.
fn lift_capes(model: &BodyModel, barrel: &Barrel, timeline: Timeline, poses: &mut [ModelPose]) {
    let rig: &TargetRig = model.rig;
    for (top, joint) in rig.joints.iter().enumerate() {
        let Some((pivot, carrier)) =
            joint.pivot.zip(joint.carrier).filter(|&(_, up)| rig.joints[up].pivot.is_none())
        else {
            continue;
        };
        let own = top..joint.carried.end;
        let regions = model.regions.iter().filter(|region| own.contains(&region.joint));
        let mut points: Vec<_> = regions
            .flat_map(|region| region.surface.points.posed(&rig.rest))
            .map(|point| Vec3::from(point) - pivot)
            .collect();
        points = points.iter().copied().step_by(points.len().div_ceil(200).max(1)).collect();
        let frame_of = |pose: &ModelPose, lift: f32| {
            (
                rig.carry(pose, rig.joints[carrier].node, pivot),
                pose.rotations[carrier] * Quat::from_rotation_x(lift),
            )
        };
        let least = |pose: &ModelPose| {
            let is_clear = |&lift: &f32| {
                let (place, turn) = frame_of(pose, lift);
                points.iter().all(|&point| barrel.depth(place + turn * point) < 0.0)
            };
            (0..=LIFT.1).map(|step| step as f32 * LIFT.0).find(is_clear).unwrap_or(0.0)
        };
        let is_behind = points.iter().sum::<Vec3>().z < 0.0 || pivot.z < rig.anatomy.pelvis().z;
        let lifts: Vec<_> = poses.iter().map(|pose| if is_behind { least(pose) } else { 0.0 }).collect();
        for (pose, lift) in poses.iter_mut().zip(timeline.envelope(&lifts, 0.25)) {
            let (place, turn) = frame_of(pose, lift);
            for index in own.clone() {
                (pose.rotations[index], pose.positions[index]) =
                    (turn, place + turn * (rig.joints[index].rest - pivot));
            }
        }
    }
}
