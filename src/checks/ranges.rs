//! Ball joints and fingers that turn farther than a body's can. Each figure is degrees past the range.

use glam::{Quat, Vec3};

use super::motion::{Motion, NO_BODY, whole_anatomy};
use super::{Blame, Case, Check, Fault, Figure, Finding, Limit, Measure, Mutant};
use crate::measure::anatomy::{BodyPart, Limb};
use crate::measure::timeline::Timeline;
use crate::rig::role::Finger;
use crate::rig::rotations::{arc, rotation_of, twist_about};
use crate::rig::{Bone, Leg, Role, Side};

/// Degrees from the standard pose: about the bone, and of its swing forward, backward and sideways.
#[derive(Clone, Copy)]
struct Range {
    twist: f32,
    forward: f32,
    backward: f32,
    sideways: f32,
}

const HEAD: Range = Range { twist: 85.0, forward: 75.0, backward: 80.0, sideways: 60.0 };
const CHEST: Range = Range { twist: 75.0, forward: 100.0, backward: 60.0, sideways: 60.0 };
const THIGH: Range = Range { twist: 110.0, forward: 160.0, backward: 75.0, sideways: 100.0 };
/// Forward lifts the toes. A short leg's shin lies level over its flat foot in a crouch.
const FOOT: Range = Range { twist: 60.0, forward: 105.0, backward: 85.0, sideways: 55.0 };
const TOES: Range = Range { twist: 45.0, forward: 90.0, backward: 70.0, sideways: 45.0 };
/// `wrist-twist` judges the twist.
const HAND: Range = Range { twist: 180.0, forward: 90.0, backward: 90.0, sideways: 100.0 };
/// Forward curls it.
const FINGER: Range = Range { twist: 60.0, forward: 130.0, backward: 50.0, sideways: 60.0 };
/// Rigs disagree on how a thumb lies at rest.
const THUMB: Range = Range { twist: 110.0, forward: 110.0, backward: 110.0, sideways: 110.0 };
/// A creature's joints are measured from its stance, and animals differ too much for more than one range.
const CREATURE: Range = Range { twist: 110.0, forward: 140.0, backward: 140.0, sideways: 120.0 };
/// Frames of the 60 Hz timeline from one look at the fingers to the next.
const EVERY: usize = 4;

pub(super) const NECK: Check = Check {
    id: "neck",
    unit: "°",
    limit: Limit::AtMost(15.0),
    blame: Blame::Source,
    measure: Measure::Clip(|case| chain(case, &NECK, |part| matches!(part, BodyPart::Neck(_)), HEAD)),
    advice: "repair that joint's keys; if it is turned throughout, correct the map or the source's reference pose",
    fault: Fault {
        name: "a head that is backward",
        plant: |mutant| turn_round(mutant, |motion| motion.canonical.head().part),
    },
    more_faults: &[],
};

pub(super) const SPINE: Check = Check {
    id: "spine",
    measure: Measure::Clip(|case| chain(case, &SPINE, |part| matches!(part, BodyPart::Spine(_)), CHEST)),
    fault: Fault {
        name: "a chest that is backward",
        plant: |mutant| turn_round(mutant, |motion| motion.canonical.chest().part),
    },
    ..NECK
};

pub(super) const HIPS: Check = Check {
    id: "hip-joints",
    measure: Measure::Clip(|case| limbs(case, &HIPS, |leg| vec![(Role::Hips, leg.role(Bone::Upper), THIGH)])),
    fault: Fault {
        name: "a leg that is backward",
        plant: |mutant| turn_round(mutant, |_| BodyPart::Role(Role::UpperLeg(Side::Left))),
    },
    ..NECK
};

pub(super) const ANKLES: Check = Check {
    id: "ankles",
    measure: Measure::Clip(|case| {
        limbs(case, &ANKLES, |leg| {
            vec![(leg.role(Bone::Lower), leg.foot(), FOOT), (leg.foot(), leg.role(Bone::Toes), TOES)]
        })
    }),
    fault: Fault {
        name: "a foot that is backward",
        plant: |mutant| turn_round(mutant, |_| BodyPart::Role(Role::Foot(Side::Left))),
    },
    ..NECK
};

pub(super) const WRISTS: Check = Check {
    id: "wrist-bend",
    measure: Measure::Clip(|case| {
        limbs(case, &WRISTS, |Leg { side, .. }| vec![(Role::LowerArm(side), Role::Hand(side), HAND)])
    }),
    fault: Fault {
        name: "a hand folded onto its forearm",
        plant: |mutant| turn_round(mutant, |_| BodyPart::Role(Role::Hand(Side::Left))),
    },
    ..NECK
};

pub(super) const FINGERS: Check = Check {
    id: "fingers",
    measure: Measure::Clip(fingers),
    fault: Fault { name: "a finger bent right back", plant: bend_finger_back },
    ..NECK
};

impl Range {
    /// `turn` is against the segment before, in the standard pose, where the bone points along `bone`.
    fn excess(&self, turn: Quat, bone: Vec3, forward: Vec3) -> f32 {
        let swing = arc(bone, turn * bone).to_scaled_axis().cross(bone) * 1_f32.to_degrees();
        let (ahead, aside) = (swing.dot(forward), swing.dot(bone.cross(forward)));
        // The swing's range is an ellipse, with a half of its own for each of forward and backward.
        let reach =
            (ahead / if ahead > 0.0 { self.forward } else { self.backward }).hypot(aside / self.sideways);
        let past_swing = if reach > 1.0 { swing.length() * (1.0 - reach.recip()) } else { 0.0 };
        past_swing.max(twist_about(turn, bone).abs().to_degrees() - self.twist)
    }
}

/// Holds the segment `child` against `parent`, both indices into the anatomy.
fn hold(figure: &mut Figure, motion: &Motion, [parent, child]: [usize; 2], range: Range, bone: Vec3) {
    let (tracks, node) = (&motion.canonical.tracks, motion.anatomy.segments[child].node);
    let range = if motion.anatomy.plan.is_creature() { CREATURE } else { range };
    for (frame, (from, to)) in tracks[parent].rotations.iter().zip(&tracks[child].rotations).enumerate() {
        let turn = from.conjugate() * *to;
        // Most poses are well inside every range.
        if turn.w.abs() < 0.93 {
            figure.raise(range.excess(turn, bone, Vec3::Z), motion.canonical.timeline.time(frame), node);
        }
    }
}

/// Each joint of the spine or neck against the one before it, and the last against the chain's base.
fn chain(case: &Case, check: &Check, is_link: fn(BodyPart) -> bool, range: Range) -> Finding {
    let Some(motion) = Motion::of(case) else { return NO_BODY };
    let segments = &motion.anatomy.segments;
    let links: Vec<_> = (1..segments.len()).filter(|&at| is_link(segments[at].part)).collect();
    let Some((first, last)) = links.first().zip(links.last()) else { return NO_JOINTS };
    let mut figure = case.figure(check);
    let pairs =
        links.iter().map(|&link| [link - 1, link]).chain((first != last).then_some([first - 1, *last]));
    pairs.for_each(|pair| hold(&mut figure, &motion, pair, range, Vec3::Y));
    figure.into()
}

const NO_JOINTS: Finding = Finding::NotApplicable("the rig has no such joints");

fn limbs(case: &Case, check: &Check, joints: fn(Leg) -> Vec<(Role, Role, Range)>) -> Finding {
    let Some(motion) = Motion::of(case) else { return NO_BODY };
    let mut figure = None;
    for (parent, child, range) in motion.anatomy.plan.legs().flat_map(joints) {
        if motion.anatomy.segment(child).real {
            let bone = if let Role::Hand(side) = child { Limb::arm(side).direction } else { Vec3::NEG_Y };
            let mut pair = [parent, child].map(|role| motion.canonical.index(role));
            // A cannon may come between.
            pair[0] = if parent == Role::Hips { pair[0] } else { pair[1] - 1 };
            hold(figure.get_or_insert_with(|| case.figure(check)), &motion, pair, range, bone);
        }
    }
    figure.map_or(NO_JOINTS, Finding::from)
}

/// A finger joint with the one before it, each with the turn from its node's axes to the standard pose's.
struct Knuckle {
    joints: [(usize, Quat); 2],
    bone: Vec3,
    is_thumb: bool,
}

fn knuckles(case: &Case) -> Vec<Knuckle> {
    let Some(body) = case.body else { return Vec::new() };
    let anatomy = whole_anatomy(case.subject, body);
    let joint = |role: Role| {
        let segment = anatomy.find(role)?;
        let to_node = rotation_of((anatomy.to_body * body.world[segment.node]).matrix3).inverse();
        Some((segment.node, to_node * segment.align))
    };
    let knuckle = |&role: &Role| {
        let Role::Finger(side, finger, number) = role else { return None };
        let before = (0..number).rev().find_map(|before| joint(Role::Finger(side, finger, before)));
        let joints = [before.or(joint(Role::Hand(side)))?, joint(role)?];
        Some(Knuckle { joints, bone: Limb::arm(side).direction, is_thumb: finger == Finger::Thumb })
    };
    body.roles.keys().filter_map(knuckle).collect()
}

fn fingers(case: &Case) -> Finding {
    let knuckles = case.subject.shared(|| knuckles(case));
    if knuckles.is_empty() {
        return NO_JOINTS;
    }
    let mut player = case.player(knuckles.iter().flat_map(|knuckle| knuckle.joints.map(|joint| joint.0)));
    let (timeline, mut figure) = (Timeline::new(case.clip.duration(), 1), case.figure(&FINGERS));
    for time in timeline.frames().step_by(EVERY).map(|frame| timeline.time(frame)) {
        let world = player.at(time);
        for Knuckle { joints, bone, is_thumb } in knuckles.iter() {
            let [from, to] = joints.map(|(node, standard)| rotation_of(world[node].matrix3) * standard);
            let range = if *is_thumb { THUMB } else { FINGER };
            figure.raise(range.excess(from.conjugate() * to, *bone, Vec3::NEG_Y), time, joints[1].0);
        }
    }
    figure.into()
}

/// Half a turn about the standard pose's upright.
fn turn_round(mutant: &mut Mutant, part: fn(&Motion) -> BodyPart) {
    if let Some(motion) = Motion::of(&mutant.case()) {
        mutant.turn_part(part(&motion), Vec3::Y, |_| 175.0);
    }
}

fn bend_finger_back(mutant: &mut Mutant) {
    let (Some(body), knuckles) = (mutant.original.body, knuckles(&mutant.case())) else { return };
    let Some(Knuckle { joints: [_, (node, standard)], bone, .. }) = knuckles.last() else { return };
    let back = Quat::from_axis_angle(*standard * bone.cross(Vec3::Y), 150_f32.to_radians());
    mutant.edit(*node, |_, local| local.rotation = body.reference[*node].rotation * back);
}
