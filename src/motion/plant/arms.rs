//! Keeps hands and forearms out of the floor, which arms longer than the performer's would reach into.

use glam::Vec3;

use super::{CLOSE_ENOUGH, MOST_ROUNDS, Region};
use crate::measure::anatomy::Limb;
use crate::motion::ik::TwoBone;
use crate::motion::puppet::Puppet;
use crate::motion::take::Take;
use crate::rig::Side;
use crate::rig::turns::arc;

const EASE_SECONDS: f32 = 0.1;

pub(super) fn lift(puppet: &Puppet, take: &mut Take, side: Side, arm: &Region) {
    let limb = Limb::arm(side);
    let Some(upper) = puppet.joint(limb.roles[0]) else { return };
    // The elbow of a straight arm gives backward.
    let back = puppet.anatomy.segment(limb.roles[0]).align * Vec3::NEG_Z;
    let mut world = puppet.rest.clone();
    for _ in 0..MOST_ROUNDS {
        let depths: Vec<_> =
            take.postures.iter().map(|posture| arm.depth(puppet, posture, &mut world)).collect();
        if depths.iter().all(|&depth| depth < CLOSE_ENOUGH) {
            return;
        }
        let lifts = take.timeline.envelope(&depths, EASE_SECONDS);
        for (posture, lift) in take.postures.iter_mut().zip(lifts).filter(|(_, lift)| *lift > 0.0) {
            let [shoulder, elbow, wrist] = limb.roles.map(|role| puppet.place(posture, role));
            let (target, raised) =
                (wrist + Vec3::Y * lift, elbow + (Vec3::Y + posture.turns[upper] * back * 0.5) * lift);
            match puppet.limb(limb) {
                Some(joints) => puppet.bend(
                    posture,
                    joints,
                    &TwoBone { target, pole: raised, soften: 1.0 }.solve([shoulder, elbow, wrist]),
                ),
                None => puppet.turn(posture, upper, arc(wrist - shoulder, target - shoulder)),
            }
        }
    }
}
