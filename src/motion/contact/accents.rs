//! What the body adds to a move: a twist, a lean, a nod and a dip. The solver then puts the feet back.

use glam::{Quat, Vec3};

use super::beat::Beat;
use super::moves::Accents;
use crate::body::target_rig::{ModelPose, TargetRig};
use crate::measure::anatomy::BodyPart;
use crate::measure::canonical::LEG;
use crate::motion::sequence::PoseSequence;
use crate::rig::rotations::flat;
use crate::rig::{Role, Side};

/// Between strikes the chest winds back by this fraction of the twist.
const WIND_BACK: f32 = 0.6;
/// The spine takes back this fraction of a side-on stance, and at most so many degrees.
const SQUARING: (f32, f32) = (0.75, 35.0);
/// An ankle that moves less than this (m) is not meant to.
const ROCKING: f32 = 0.02;

/// `side` is the striking one.
pub(super) fn add(
    target_rig: &TargetRig,
    sequence: &mut PoseSequence,
    beat: &Beat,
    accents: &Accents,
    side: Side,
) {
    let [spine, neck] = trunk(target_rig);
    // Legs without knees cannot dip.
    let dip =
        if sequence.planted { 0.01 * accents.dip_cm * target_rig.anatomy.leg_length() / LEG } else { 0.0 };
    let wind_back = if beat.touching().count() == beat.contacts.len() { WIND_BACK } else { 0.0 };
    for (pose, moment) in sequence.poses.iter_mut().zip(&beat.moments) {
        let wound = wind_back * (1.0 - moment.accent) * (1.0 - moment.rest);
        let twist = -side.sign() * accents.twist_deg * (moment.accent - wound);
        spread(target_rig, pose, &spine, Vec3::new(accents.lean_deg * moment.accent, twist, 0.0));
        // The eyes stay on what is ahead.
        spread(target_rig, pose, &neck, Vec3::new(accents.nod_deg * moment.accent, -0.6 * twist, 0.0));
        // Squared, or a straight knee would snap out of its lock.
        target_rig.shift(pose, Vec3::NEG_Y * dip * moment.accent.powi(2));
    }
}

/// Turns the chest of a side-on stance most of the way to the front, under a head that stays as it is. Returns the
/// turn from the character's axes into the chest's frame that is left.
pub(super) fn square(target_rig: &TargetRig, sequence: &mut PoseSequence, beat: &Beat) -> Quat {
    let ([spine, neck], poses) = (trunk(target_rig), &mut sequence.poses);
    let chest = spine.last().copied().unwrap_or(0);
    let ahead = poses.iter().map(|pose| pose.rotations[chest] * Vec3::Z).sum::<Vec3>() / poses.len() as f32;
    // A body that turns round or lies has no one front.
    if flat(ahead).length() < 0.7 {
        return Quat::IDENTITY;
    }
    let yaw = ahead.x.atan2(ahead.z).to_degrees();
    let twist = if spine.is_empty() { 0.0 } else { (-SQUARING.0 * yaw).clamp(-SQUARING.1, SQUARING.1) };
    for (pose, moment) in poses.iter_mut().zip(&beat.moments) {
        for (chain, degrees) in [(&spine, twist), (&neck, -twist)] {
            let turn =
                Quat::from_rotation_y((degrees * (1.0 - moment.rest)).to_radians() / chain.len() as f32);
            chain.iter().for_each(|&joint| target_rig.turn(pose, joint, turn));
        }
    }
    Quat::from_rotation_y(-(yaw + twist).to_radians())
}

/// The joints of the spine and of the neck.
fn trunk(target_rig: &TargetRig) -> [Vec<usize>; 2] {
    let chains: [fn(&BodyPart) -> bool; 2] =
        [|part| matches!(part, BodyPart::Spine(_)), |part| matches!(part, BodyPart::Neck(_))];
    chains.map(|is_link| {
        let links = target_rig.anatomy.segments.iter().filter(|segment| is_link(&segment.part));
        links.filter_map(|segment| target_rig.mover[segment.node]).collect()
    })
}

/// Shares a turn, given in degrees about each axis, among a chain's joints.
fn spread(target_rig: &TargetRig, pose: &mut ModelPose, chain: &[usize], degrees: Vec3) {
    for &joint in chain {
        let axis = pose.rotations[joint] * degrees.map(f32::to_radians);
        target_rig.turn(pose, joint, Quat::from_scaled_axis(axis / chain.len() as f32));
    }
}

/// Keeps the feet from turning where the base clip only rocks on them, and says whether it does no more than that.
pub(super) fn stand(target_rig: &TargetRig, sequence: &mut PoseSequence) -> bool {
    let [Some(left), Some(right)] = Side::BOTH.map(|side| target_rig.joint(Role::Foot(side))) else {
        return false;
    };
    let first = sequence.poses[0].clone();
    let rocks = |pose: &ModelPose| {
        [left, right].iter().all(|&foot| pose.positions[foot].distance(first.positions[foot]) < ROCKING)
    };
    let is_down = sequence.planted && sequence.contact.iter().flatten().all(|&down| down);
    if !is_down || !sequence.poses.iter().all(rocks) {
        return false;
    }
    for pose in &mut sequence.poses {
        for foot in [left, right] {
            let joints = foot..target_rig.joints[foot].carried.end;
            pose.rotations[joints.clone()].copy_from_slice(&first.rotations[joints]);
            target_rig.hang(pose, foot);
        }
    }
    true
}
