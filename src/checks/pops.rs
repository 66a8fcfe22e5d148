//! Joints that jump from one frame to the next, in rotation or in position, and joints that tremble.

use glam::{Quat, Vec3};

use super::motion::{Motion, NO_BODY, degrees, step};
use super::{Blame, Case, Check, Fault, Figure, Finding, Limit, Measure, Mutant};
use crate::body::humanoid::is_core;
use crate::measure::timeline::{Timeline, quantile};
use crate::rig::{Property, Role, Sampler, Side};

/// Frames of the 60 Hz timeline in one frame at 30 Hz, the usual rate of keys.
const SPAN: usize = 2;
/// Seconds before a strike in which the striker slaps down, and is meant to be sudden.
const SLAP: f32 = 0.04;
/// Seconds. A tremble turns back in most frames of this long.
const TREMBLE: f32 = 0.4;
const TOO_SHORT: Finding = Finding::NotApplicable("it is too short");

pub(super) const ROTATION: Check = Check {
    id: "pops",
    unit: "°",
    limit: Limit::AtMost(60.0),
    blame: Blame::Source,
    measure: Measure::Clip(rotation),
    advice: "repair the keys at that time",
    fault: Fault { name: "an arm that jumps by 120°", plant: flick },
    more_faults: &[],
};

pub(super) const POSITION: Check = Check {
    id: "jumps",
    unit: "cm",
    limit: Limit::AtMost(15.0),
    measure: Measure::Clip(position),
    fault: Fault { name: "a body that jumps 1 m for two frames", plant: teleport },
    ..ROTATION
};

pub(super) const JITTER: Check = Check {
    id: "jitter",
    limit: Limit::AtMost(5.0),
    measure: Measure::Clip(jitter),
    advice: "smooth that joint's keys",
    fault: Fault { name: "an arm that trembles by 20°", plant: shake },
    ..ROTATION
};

pub(super) const SECONDARY: Check = Check {
    id: "secondary-jitter",
    limit: Limit::AtMost(2.0),
    blame: Blame::Copied,
    measure: Measure::Clip(secondary),
    advice: "stiffen that chain, or turn it off",
    fault: Fault { name: "a cape or hair that trembles by 10°", plant: flutter },
    ..JITTER
};

/// Per step, the square of how far it is from both the step before it and the step after it. A move that starts or
/// stops dead is like one of the two, and does not count. At either end of the clip, the one neighbour decides.
fn outliers(steps: &[Vec3]) -> impl Iterator<Item = (usize, f32)> {
    steps.iter().enumerate().map(|(frame, &now)| {
        let unlike = |other: Option<&Vec3>| other.map_or(f32::MAX, |other| other.distance_squared(now));
        let unlike = unlike(steps.get(frame.wrapping_sub(SPAN))).min(unlike(steps.get(frame + SPAN)));
        (frame + 1, unlike.min(now.length_squared()))
    })
}

/// Of any segment's turn in a thirtieth of a second, but for a declared strike.
fn rotation(case: &Case) -> Finding {
    let Some(motion) = Motion::of(case) else { return NO_BODY };
    let timeline = motion.canonical.timeline;
    if timeline.steps < 3 * SPAN {
        return TOO_SHORT;
    }
    let events = case.clip.facts.iter().flat_map(|facts| &facts.events);
    let strikes: Vec<_> = events.filter(|event| event.name == "strike").map(|event| event.time_s).collect();
    let is_strike = |time: f32| strikes.iter().any(|strike| (0.0..SLAP).contains(&(strike - time)));
    let (mut figure, mut steps) = (case.figure(&ROTATION), Vec::with_capacity(timeline.steps));
    for (node, rotations) in motion.joints() {
        steps.clear();
        steps.extend(rotations.iter().zip(&rotations[SPAN..]).map(|(from, to)| step(*from, *to)));
        // The chord is a little under half the angle, and far cheaper.
        for (frame, chord) in outliers(&steps).map(|(frame, square)| (frame, square.sqrt())) {
            if 180.0 * chord > figure.value.min(figure.watched) && !is_strike(timeline.time(frame)) {
                figure.raise(degrees(chord), timeline.time(frame), node);
            }
        }
    }
    figure.into()
}

/// Of the pelvis's move in a thirtieth of a second, on legs of a human's length so that any two rigs compare.
fn position(case: &Case) -> Finding {
    let Some(motion) = Motion::of(case) else { return NO_BODY };
    let (timeline, path) = (motion.canonical.timeline, motion.canonical.path());
    if timeline.steps < 3 * SPAN {
        return TOO_SHORT;
    }
    let steps: Vec<_> = path.iter().zip(&path[SPAN..]).map(|(from, to)| to - from).collect();
    let (mut figure, hips) = (case.figure(&POSITION), motion.anatomy.segments[0].node);
    // Short legs would make a small hop look large.
    let cm =
        100.0 * case.body.map_or(1.0, |body| motion.canonical.unit / (100.0 * body.cm())).clamp(0.6, 1.0);
    outliers(&steps).for_each(|(frame, square)| figure.raise(cm * square.sqrt(), timeline.time(frame), hips));
    figure.into()
}

/// The median swing, in the worst stretch, of a segment that turns back from each frame to the next.
fn jitter(case: &Case) -> Finding {
    let Some(motion) = Motion::of(case) else { return NO_BODY };
    let timeline = motion.canonical.timeline;
    if timeline.duration < 1.25 * TREMBLE {
        return TOO_SHORT;
    }
    let mut figure = case.figure(&JITTER);
    for (node, rotations) in motion.joints() {
        (1..=SPAN).for_each(|span| tremble(&mut figure, timeline, rotations, span, node));
    }
    figure.into()
}

/// The nodes that a clip turns and that hang from the trunk or the head, with no part of the body on them.
fn dangling(case: &Case) -> Vec<usize> {
    let Some(body) = case.body else { return Vec::new() };
    let role_of = |node: usize| body.roles.iter().find(|(_, own)| **own == node).map(|(&role, _)| role);
    let dangles = |&node: &usize| {
        !body.roles.values().any(|&joint| body.tree.is_under(joint, node))
            && body.tree.lineage(node).find_map(role_of).is_some_and(is_core)
    };
    let turning = case.clip.channels.iter().filter(|c| c.property == Property::Rotation && c.times.len() > 2);
    turning.map(|channel| channel.node).filter(dangles).collect()
}

/// As [`jitter`], of each such node against its parent.
fn secondary(case: &Case) -> Finding {
    let (nodes, timeline) = (dangling(case), Timeline::new(case.clip.duration(), 1));
    if nodes.is_empty() {
        return Finding::NotApplicable("no cape, tail or hair moves in it");
    } else if timeline.duration < 1.25 * TREMBLE {
        return TOO_SHORT;
    }
    let (mut figure, mut pose) = (case.figure(&SECONDARY), case.character.skeleton.rest_pose());
    for node in nodes {
        let mut sampler = Sampler::only(case.clip, &[node]);
        let rotation = |frame: usize| {
            sampler.sample(timeline.time(frame), &mut pose);
            pose[node].rotation
        };
        let rotations: Vec<_> = timeline.frames().map(rotation).collect();
        (1..=SPAN).for_each(|span| tremble(&mut figure, timeline, &rotations, span, node));
    }
    figure.into()
}

fn flutter(mutant: &mut Mutant) {
    if let Some(&node) = dangling(&mutant.case()).first() {
        let angle = |time: f32| 5_f32.to_radians() * (30.0 * std::f32::consts::PI * time).cos();
        mutant.edit(node, |time, local| local.rotation *= Quat::from_rotation_x(angle(time)));
    }
}

/// Over frames that are `span` apart.
fn tremble(figure: &mut Figure, timeline: Timeline, rotations: &[Quat], span: usize, node: usize) {
    let pairs = rotations.iter().zip(&rotations[span..]).step_by(span);
    let steps: Vec<_> = pairs.map(|(from, to)| step(*from, *to)).collect();
    // Two changes of speed in a row oppose each other only where the turn swings to and fro.
    let swing = |three: &[Vec3]| 0.5 * (three[0] - three[1]).dot(three[2] - three[1]).max(0.0).sqrt();
    let (swings, count) =
        (steps.windows(3).map(swing).collect::<Vec<_>>(), timeline.steps_in(TREMBLE) / span);
    for (first, stretch) in swings.windows(count).enumerate().step_by(count / 3) {
        let median = quantile(stretch.iter().copied(), 0.5).unwrap_or(0.0);
        figure.raise(degrees(median), timeline.time(span * (first + count / 2)), node);
    }
}

fn flick(mutant: &mut Mutant) {
    let middle = 0.5 * mutant.clips[0].duration();
    mutant.turn(Role::UpperArm(Side::Left), Vec3::Z, |time| if time > middle { 120.0 } else { 0.0 });
}

fn teleport(mutant: &mut Mutant) {
    let (Some(body), middle) = (mutant.original.body, 0.5 * mutant.clips[0].duration()) else { return };
    mutant.shift(|time| body.left() * if (time - middle).abs() < 0.034 { 100.0 * body.cm() } else { 0.0 });
}

fn shake(mutant: &mut Mutant) {
    mutant
        .turn(Role::UpperArm(Side::Left), Vec3::Z, |time| 10.0 * (30.0 * std::f32::consts::PI * time).cos());
}
