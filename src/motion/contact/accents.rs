//! What the body adds to a move: a twist, a lean, a nod and a dip.

use glam::{Quat, Vec3};

use super::beat::Beat;
use super::moves::Accents;
use crate::measure::anatomy::{Limb, Part};
use crate::motion::ik::TwoBone;
use crate::motion::puppet::{Posture, Puppet};
use crate::motion::take::Take;
use crate::rig::Side;

/// Between strikes the chest winds back by this share of the twist.
const WIND_BACK: f32 = 0.6;

/// `side` is the striking one.
pub(super) fn add(puppet: &Puppet, take: &mut Take, beat: &Beat, accents: &Accents, side: Side) {
    let joints = |is_link: fn(&Part) -> bool| -> Vec<usize> {
        let links = puppet.anatomy.segments.iter().filter(|segment| is_link(&segment.part));
        links.filter_map(|segment| puppet.mover[segment.node]).collect()
    };
    let (spine, neck) =
        (joints(|part| matches!(part, Part::Spine(_))), joints(|part| matches!(part, Part::Neck(_))));
    let wind_back = if beat.touching().count() == beat.contacts.len() { WIND_BACK } else { 0.0 };
    for (posture, moment) in take.postures.iter_mut().zip(&beat.moments) {
        let twist = -side.sign() * accents.twist_deg * (moment.accent - wind_back * (1.0 - moment.accent));
        spread(puppet, posture, &spine, Vec3::new(accents.lean_deg * moment.accent, twist, 0.0));
        // The eyes stay on what is ahead.
        spread(puppet, posture, &neck, Vec3::new(accents.nod_deg * moment.accent, -0.6 * twist, 0.0));
        // Squared, or a straight knee would snap out of its lock.
        dip(puppet, posture, 0.01 * accents.dip_cm * moment.accent.powi(2));
    }
}

/// Shares a turn, given in degrees about each axis, among a chain's joints.
fn spread(puppet: &Puppet, posture: &mut Posture, chain: &[usize], degrees: Vec3) {
    for &joint in chain {
        let axis = posture.turns[joint] * degrees.map(f32::to_radians);
        puppet.turn(posture, joint, Quat::from_scaled_axis(axis / chain.len() as f32));
    }
}

/// Lowers the body onto feet that stay where they are. Legs without knees cannot.
fn dip(puppet: &Puppet, posture: &mut Posture, depth: f32) {
    let [Some(left), Some(right)] = Side::BOTH.map(|side| puppet.limb(Limb::leg(side))) else { return };
    if depth <= 0.0 {
        return;
    }
    let depth = depth * puppet.anatomy.leg_length() / crate::measure::performance::LEG;
    puppet.shift(posture, Vec3::NEG_Y * depth);
    for leg in [left, right] {
        let [hip, knee, ankle] = leg.map(|joint| posture.places[joint]);
        let pole = knee + posture.turns[leg[0]] * Vec3::Z * 0.02;
        let solved = TwoBone { target: ankle + Vec3::Y * depth, pole, soften: 1.0 }.solve([hip, knee, ankle]);
        puppet.bend(posture, leg, &solved);
    }
}
