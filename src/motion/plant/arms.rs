//! Keeps hands and forearms out of the floor, which arms longer than the performer's would reach into.

use glam::{Quat, Vec3};

use super::{CLOSE_ENOUGH, MOST_ROUNDS, Region};
use crate::measure::anatomy::Limb;
use crate::motion::ik::TwoBone;
use crate::motion::puppet::{Posture, Puppet};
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
        // Little by little at first, since the hand's own swing does part of the work.
        let share = |down: &f32| if 2 * round < MOST_ROUNDS { 0.3 + 0.7 * down } else { 1.0 };
        let lifts = take.timeline.cover(&depths, EASE_SECONDS).into_iter().zip(down);
        let lifts: Vec<_> = lifts.map(|(lift, down)| lift * share(down)).collect();
        let spreads = spreads(puppet, take, side, &lifts);
        for (frame, posture) in take.postures.iter_mut().enumerate() {
            let (lift, spread, down) = (lifts[frame], spreads[frame], &down[frame]);
            if lift <= 0.0 && spread == Vec3::ZERO {
                continue;
            }
            let [shoulder, elbow, wrist] = limb.roles.map(|role| puppet.place(posture, role));
            let hanging = wrist - shoulder;
            let swung = (hanging + Vec3::Y * lift + spread).clamp_length_max(hanging.length());
            let target = (shoulder + swung).lerp(wrist + Vec3::Y * lift, *down);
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

/// Per frame, how far the wrist must go along the floor for the arm to rise by `lifts` without bending.
/// An arm that swings past the vertical goes round to its own side, where the nearest way out would flip.
fn spreads(puppet: &Puppet, take: &Take, side: Side, lifts: &[f32]) -> Vec<Vec3> {
    let [shoulder, _, wrist] = Limb::arm(side).roles;
    let arms: Vec<_> = take
        .postures
        .iter()
        .map(|posture| puppet.place(posture, wrist) - puppet.place(posture, shoulder))
        .collect();
    let aside =
        |(arm, posture): (&Vec3, &Posture)| flat(*arm + posture.turns[0] * Vec3::X * side.sign() * 0.1);
    let ways: Vec<_> = arms.iter().zip(&take.postures).map(aside).collect();
    let ways = take.timeline.blur(&ways, 2.0 * EASE_SECONDS);
    let spread = |((arm, way), lift): ((&Vec3, Vec3), &f32)| {
        let (way, wider) = (way.normalize_or_zero(), arm.y.powi(2) - (arm.y + lift).min(0.0).powi(2));
        let along = arm.dot(way).max(0.0);
        if arm.y < 0.0 { way * ((along * along + wider.max(0.0)).sqrt() - along) } else { Vec3::ZERO }
    };
    take.timeline.blur(&arms.iter().zip(ways).zip(lifts).map(spread).collect::<Vec<_>>(), 0.5 * EASE_SECONDS)
}
