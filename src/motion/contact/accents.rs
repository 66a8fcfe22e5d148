//! What the body adds to a move: a twist, a lean, a nod and a dip.

use glam::{Quat, Vec3};

use super::beat::Beat;
use super::moves::Accents;
use crate::measure::anatomy::{Limb, Part};
use crate::measure::performance::LEG;
use crate::measure::timeline::smoothstep;
use crate::motion::ik::TwoBone;
use crate::motion::puppet::{Posture, Puppet};
use crate::motion::take::Take;
use crate::rig::{Side, slerp};

/// Between strikes the chest winds back by this share of the twist.
const WIND_BACK: f32 = 0.6;
/// An ankle that moves less than this (m) is not meant to.
const ROCKING: f32 = 0.02;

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
        let arms = Side::BOTH.map(|side| puppet.limb(Limb::arm(side)));
        let hands = arms.map(|arm| arm.map(|arm| (arm, posture.places[arm[2]], posture.turns[arm[2]])));
        let twist = -side.sign() * accents.twist_deg * (moment.accent - wind_back * (1.0 - moment.accent));
        spread(puppet, posture, &spine, Vec3::new(accents.lean_deg * moment.accent, twist, 0.0));
        // The eyes stay on what is ahead.
        spread(puppet, posture, &neck, Vec3::new(accents.nod_deg * moment.accent, -0.6 * twist, 0.0));
        // Squared, or a straight knee would snap out of its lock.
        dip(puppet, posture, 0.01 * accents.dip_cm * moment.accent.powi(2));
        // A hand that hangs near the floor stays where planting put it.
        for (arm, place, turn) in hands.into_iter().flatten() {
            let share = 1.0 - smoothstep(0.4, 0.55, place.y);
            if share > 0.0 {
                let places = arm.map(|joint| posture.places[joint]);
                let (target, back) = (places[2].lerp(place, share), turn * posture.turns[arm[2]].inverse());
                let pole = places[1] - posture.turns[0] * Vec3::Z * 0.01;
                puppet.bend(posture, arm, &TwoBone { target, pole, soften: 1.0 }.solve(places));
                puppet.turn(posture, arm[2], slerp(Quat::IDENTITY, back, share));
            }
        }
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
    let Some(legs) = legs(puppet).filter(|_| depth > 0.0) else { return };
    let ankles = legs.map(|leg| posture.places[leg[2]]);
    puppet.shift(posture, Vec3::NEG_Y * depth * puppet.anatomy.leg_length() / LEG);
    legs.into_iter().zip(ankles).for_each(|(leg, ankle)| step(puppet, posture, leg, ankle));
}

/// Holds the feet still where the base clip only rocks on them, and says whether it does no more than that.
pub(super) fn stand(puppet: &Puppet, take: &mut Take) -> bool {
    let Some(legs) = legs(puppet) else { return false };
    let first = take.postures[0].clone();
    let rocks = |posture: &Posture| {
        legs.iter().all(|leg| posture.places[leg[2]].distance(first.places[leg[2]]) < ROCKING)
    };
    let is_down = take.planted && take.contact.iter().flatten().all(|&down| down);
    if !is_down || !take.postures.iter().all(rocks) {
        return false;
    }
    for posture in &mut take.postures {
        for leg in legs {
            let foot = leg[2]..puppet.joints[leg[2]].carried.end;
            posture.turns[foot.clone()].copy_from_slice(&first.turns[foot]);
            step(puppet, posture, leg, first.places[leg[2]]);
        }
    }
    true
}

fn legs(puppet: &Puppet) -> Option<[[usize; 3]; 2]> {
    Some([puppet.limb(Limb::leg(Side::Left))?, puppet.limb(Limb::leg(Side::Right))?])
}

fn step(puppet: &Puppet, posture: &mut Posture, leg: [usize; 3], target: Vec3) {
    let places = leg.map(|joint| posture.places[joint]);
    let pole = places[1] + posture.turns[leg[0]] * Vec3::Z * 0.02;
    puppet.bend(posture, leg, &TwoBone { target, pole, soften: 1.0 }.solve(places));
}
