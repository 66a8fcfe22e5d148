//! Keeps hands and forearms out of the floor, which arms longer than the performer's would reach into.

use glam::{Quat, Vec3};

use super::{CLOSE_ENOUGH, MOST_ROUNDS, Region};
use crate::measure::anatomy::Limb;
use crate::motion::ik::TwoBone;
use crate::motion::puppet::Puppet;
use crate::motion::take::Take;
use crate::rig::Side;
use crate::rig::turns::{arc, flat};

const EASE_SECONDS: f32 = 0.1;
/// The hand swings out this many times as far as the arm, which spares the arm.
const HAND_SWING: f32 = 2.5;

/// An arm that hangs swings out. One that leans on the floor, while the body is `down`, bends instead.
pub(super) fn lift(puppet: &Puppet, take: &mut Take, side: Side, arm: &Region, down: &[f32]) {
    let limb = Limb::arm(side);
    let Some(upper) = puppet.joint(limb.roles[0]) else { return };
    // The elbow of a straight arm gives backward.
    let back = puppet.anatomy.segment(limb.roles[0]).align * Vec3::NEG_Z;
    let mut world = puppet.rest.clone();
    for round in 0..MOST_ROUNDS {
        let depths: Vec<_> =
            take.postures.iter().map(|posture| arm.depth(puppet, posture, &mut world)).collect();
        if depths.iter().all(|&depth| depth < CLOSE_ENOUGH) {
            return;
        }
        let lifts = take.timeline.cover(&depths, EASE_SECONDS);
        for ((posture, lift), down) in
            take.postures.iter_mut().zip(lifts).zip(down).filter(|((_, lift), _)| *lift > 0.0)
        {
            // Little by little at first, since the hand's own swing does part of the work.
            let lift = if 2 * round < MOST_ROUNDS { lift * (0.3 + 0.7 * down) } else { lift };
            let [shoulder, elbow, wrist] = limb.roles.map(|role| puppet.place(posture, role));
            let hanging = wrist - shoulder;
            let outward =
                (flat(hanging) + flat(posture.turns[0] * Vec3::X) * side.sign() * 0.1).normalize_or_zero();
            let spread = (hanging.length_squared() - (hanging.y + lift).min(0.0).powi(2)).max(0.0).sqrt()
                - flat(hanging).length();
            let target = wrist + Vec3::Y * lift + outward * spread.max(0.0) * (1.0 - down);
            let raised = elbow
                + (Vec3::Y + posture.turns[upper] * back * 0.5) * lift * *down
                + 0.5 * (target - wrist) * (1.0 - down);
            let swing = arc(hanging, target - shoulder);
            let Some(joints) = puppet.limb(limb) else {
                puppet.turn(posture, upper, swing);
                continue;
            };
            puppet.bend(
                posture,
                joints,
                &TwoBone { target, pole: raised, soften: 1.0 }.solve([shoulder, elbow, wrist]),
            );
            puppet.turn(
                posture,
                joints[2],
                Quat::from_scaled_axis(swing.to_scaled_axis() * HAND_SWING * (1.0 - down)),
            );
        }
    }
}
