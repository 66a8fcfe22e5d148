//! Where two source actors touch: a hand of one on a hand, an arm, the trunk or the head of the other.

use glam::{Affine3A, Vec3};

use crate::measure::anatomy::Limb;
use crate::measure::canonical::CanonicalMotion;
use crate::measure::timeline::smoothstep;
use crate::rig::{Role, Side};

/// A source has no mesh, so it is taken to have a human's flesh. All are metres.
const PALM: f32 = 0.085;
/// A palm that is nearer than the first distance to that flesh is on it, and from the second is free.
const TOUCHING: [f32; 2] = [0.09, 0.22];
/// Mocap is surer of two hands that meet than of the arms behind them.
const HANDS_FIRST: f32 = 1.5;

/// A part of the body that a hand may rest on: a bone, or a palm.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Part {
    Palm(Side),
    Forearm(Side),
    UpperArm(Side),
    Shoulders,
    Trunk,
    Head,
}

pub(super) struct Touch {
    /// Whose hand it is: 0 or 1.
    pub actor: usize,
    pub hand: Side,
    pub part: Part,
    /// Per frame: from 0 to 1, how firmly; how far along the part's bone; and the way out of it to the palm, in the
    /// touched actor's space.
    pub weights: Vec<f32>,
    pub along: Vec<f32>,
    pub outward: Vec<Vec3>,
}

impl Part {
    /// The ends of its bone. `place` gives a limb's joint, `palm` a palm's middle and `head` the skull's.
    pub fn bone(self, place: impl Fn(Role) -> Vec3, palm: impl Fn(Side) -> Vec3, head: Vec3) -> [Vec3; 2] {
        let middle = |role: fn(Side) -> Role| place(role(Side::Left)).midpoint(place(role(Side::Right)));
        match self {
            Self::Palm(side) => [palm(side); 2],
            Self::Forearm(side) => [Role::LowerArm(side), Role::Hand(side)].map(&place),
            Self::UpperArm(side) => [Role::UpperArm(side), Role::LowerArm(side)].map(&place),
            Self::Shoulders => Side::BOTH.map(|side| place(Role::UpperArm(side))),
            Self::Trunk => [middle(Role::UpperLeg), middle(Role::UpperArm)],
            Self::Head => [head; 2],
        }
    }

    fn flesh(self) -> f32 {
        match self {
            Self::Palm(_) | Self::Forearm(_) => 0.04,
            Self::UpperArm(_) | Self::Shoulders => 0.06,
            Self::Trunk => 0.14,
            Self::Head => 0.11,
        }
    }
}

/// `across` leads from each motion's space into the other's.
pub(super) fn find(motions: [&CanonicalMotion; 2], across: [Affine3A; 2]) -> Vec<Touch> {
    let timeline = motions[0].timeline;
    let palm = |actor: usize, side: Side, frame: usize| {
        let hand = motions[actor].track(Role::Hand(side));
        hand.positions[frame] + hand.rotations[frame] * Limb::arm(side).direction * PALM
    };
    let touch = |actor: usize, hand: Side, part: Part| {
        let other = motions[1 - actor];
        let measure = |frame: usize| {
            let head = other.head().positions[frame] + other.head().rotations[frame] * Vec3::Y * 0.08;
            let place = |role| other.track(role).positions[frame];
            let [from, to] = part.bone(place, |side| palm(1 - actor, side, frame), head);
            let point = across[actor].transform_point3(palm(actor, hand, frame));
            let along = ((point - from).dot(to - from) / from.distance_squared(to).max(1e-6)).clamp(0.0, 1.0);
            let mut way = point - from.lerp(to, along);
            let weight = 1.0 - smoothstep(TOUCHING[0], TOUCHING[1], way.length() - part.flesh());
            if let Part::Palm(side) = part {
                // Two palms are too near for the way between them to mean much, and they face each other.
                let own = across[actor]
                    .transform_vector3(motions[actor].track(Role::Hand(hand)).rotations[frame] * Vec3::Y);
                way += 0.1 * (own - other.track(Role::Hand(side)).rotations[frame] * Vec3::Y);
            }
            (weight, along, way.normalize_or(Vec3::Y))
        };
        let (weights, along, outward) = timeline.frames().map(measure).collect();
        Touch { actor, hand, part, weights, along, outward }
    };
    let limbs = Side::BOTH.map(|side| [Part::Palm(side), Part::Forearm(side), Part::UpperArm(side)]);
    let parts = [limbs.as_flattened(), &[Part::Shoulders, Part::Trunk, Part::Head]].concat();
    let mut found = Vec::<Touch>::new();
    for (actor, hand) in (0..2).flat_map(|actor| Side::BOTH.map(|hand| (actor, hand))) {
        let all: Vec<_> = parts.iter().map(|&part| touch(actor, hand, part)).collect();
        let is_near: Vec<_> =
            timeline.frames().map(|frame| all.iter().any(|t| t.weights[frame] > 0.0)).collect();
        for run in timeline.runs(&is_near) {
            let frames: Vec<_> = run.map(|frame| timeline.wrap(frame)).collect();
            let firmness = |touch: &&Touch| {
                let sum: f32 = frames.iter().map(|&frame| touch.weights[frame].powi(2)).sum();
                sum * if matches!(touch.part, Part::Palm(_)) { HANDS_FIRST } else { 1.0 }
            };
            let firm = all.iter().filter(|touch| frames.iter().any(|&frame| touch.weights[frame] == 1.0));
            let Some(best) = firm.max_by(|a, b| firmness(a).total_cmp(&firmness(b))) else { continue };
            // Two hands that meet are one touch.
            let is_met = |known: &Touch| {
                known.actor != actor
                    && known.part == Part::Palm(hand)
                    && frames.iter().any(|&f| known.weights[f] == 1.0)
            };
            if !found.iter().any(is_met) {
                let mut weights = vec![0.0; is_near.len()];
                frames.iter().for_each(|&frame| weights[frame] = best.weights[frame]);
                timeline.close(&mut weights);
                found.push(Touch {
                    weights,
                    along: best.along.clone(),
                    outward: best.outward.clone(),
                    ..*best
                });
            }
        }
    }
    found
}
