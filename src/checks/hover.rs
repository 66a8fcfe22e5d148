//! Bodies that stand, sit or lie above the floor, or the wrong way up.

use glam::{Quat, Vec3};

use super::footing::Footing;
use super::mesh::{BodyMesh, Zone};
use super::motion::{Motion, NO_BODY};
use super::posture::axis;
use super::support::stepping_axis;
use super::{Blame, Case, Check, Fault, Figure, Finding, Limit, Measure, Mutant};
use crate::measure::canonical::LEG;
use crate::measure::footfalls::BELLY;
use crate::rig::{Body, Role};

/// Seconds. No jump keeps a body off the floor for longer.
const LONGEST_FLIGHT: f32 = 1.2;
/// Metres. A source whose every joint is this far above its lowest sole is in the air, or on stairs.
const RAISED: f32 = 0.15;
/// A pelvis that is no higher over the ankles than this fraction of a leg sits on the floor.
const ON_THE_FLOOR: f32 = 0.15;
/// The lower body is what is under this height (m) in the bind pose.
const LOWER_BODY: f32 = 0.45 * 1.8;
/// Metres that a thick limb or a pack may keep a fallen trunk off the floor.
const PROPPED: f32 = 0.1;

pub(super) const FEET: Check = Check {
    id: "hover",
    unit: "cm",
    limit: Limit::AtMost(1.0),
    blame: Blame::SourceUnlessPlanted,
    measure: Measure::Clip(|case| {
        Footing::on_floor(case, true).map_or_else(|why| why, |found| feet(case, &found))
    }),
    advice: "lower that foot onto the floor",
    fault: Fault { name: "a body 3 cm too high", plant: |mutant| raise(mutant, 3.0) },
    more_faults: &[],
};

pub(super) const LEVEL: Check = Check {
    id: "level",
    limit: Limit::AtMost(2.0),
    measure: Measure::Clip(|case| {
        Footing::on_floor(case, true).map_or_else(|why| why, |found| level(case, &found))
    }),
    advice: "lower the body onto the floor",
    fault: Fault { name: "a body 30 cm in the air", plant: |mutant| raise(mutant, 30.0) },
    ..FEET
};

pub(super) const LYING: Check = Check {
    id: "lying",
    limit: Limit::AtMost(2.5),
    measure: Measure::Clip(|case| {
        Footing::on_floor(case, true).map_or_else(|why| why, |found| lying(case, &found))
    }),
    advice: "lower the hips and legs onto the floor, and let a hat or pack sink",
    fault: Fault { name: "a fallen body 30 cm in the air", plant: |mutant| raise(mutant, 30.0) },
    ..FEET
};

pub(super) const UPRIGHT: Check = Check {
    id: "upright",
    unit: "°",
    limit: Limit::AtMost(40.0),
    blame: Blame::Ours,
    measure: Measure::Clip(upright),
    advice: "export the clip with the same up axis as the character",
    fault: Fault { name: "a body upside down", plant: turn_over },
    more_faults: &[],
};

/// The height that a standing sole is under for nine tenths of the time.
fn feet(case: &Case, footing: &Footing) -> Finding {
    // Legs with no knees cannot both reach the floor.
    let is_stiff = !case.body.is_some_and(Body::has_knees);
    // Nor need the feet of one who sits on it, and may have crossed them.
    let Motion { canonical, source, .. } = &*footing.motion;
    let motion = source.as_ref().filter(|source| source.plan.is_creature()).unwrap_or(canonical);
    let low = if motion.plan.is_creature() { BELLY } else { ON_THE_FLOOR };
    let is_seated = |frame: usize| {
        footing.posture.down[frame]
            && motion.pelvis(frame).y - motion.between(Role::Foot, frame).y < low * motion.stance()
    };
    let (mut heights, mut figure) = (Vec::new(), case.figure(&FEET));
    for (leg, down) in footing.stance.down.iter().enumerate() {
        let level = |frame: usize| match is_stiff || is_seated(frame) {
            true => footing.bottoms[frame].level,
            false => footing.soles[leg][frame],
        };
        let standing = footing.timeline.frames().filter(|&frame| down[frame] && level(frame).is_finite());
        heights.extend(
            standing.map(|frame| (100.0 * level(frame), footing.timeline.time(frame), footing.foot(leg))),
        );
    }
    let Some(last) = heights.len().checked_sub(1) else { return Finding::NotApplicable("no foot stands") };
    heights.iter().for_each(|&(cm, time, foot)| figure.raise(cm, time, foot));
    let (cm, time, foot) = *heights.select_nth_unstable_by(last * 9 / 10, |a, b| a.0.total_cmp(&b.0)).1;
    Figure { flaws: figure.flaws, ..Figure::at(cm.max(0.0), time, foot) }.into()
}

/// The greatest height that the whole body keeps for longer than a jump lasts, or throughout.
fn level(case: &Case, footing: &Footing) -> Finding {
    let (timeline, mut figure) = (footing.timeline, case.figure(&LEVEL));
    let is_raised = |frame: usize| {
        let above = footing.stance.steps.level + RAISED;
        footing
            .motion
            .source
            .as_ref()
            .is_some_and(|source| source.tracks.iter().all(|t| t.positions[frame].y > above))
    };
    let height = |frame: usize| if is_raised(frame) { 0.0 } else { 100.0 * footing.bottoms[frame].level };
    let (heights, span) =
        (timeline.frames().map(height).collect::<Vec<_>>(), timeline.steps_in(LONGEST_FLIGHT));
    for (first, window) in heights.windows(span + 1).enumerate() {
        let (cm, middle) = (window.iter().copied().fold(f32::MAX, f32::min), first + span / 2);
        figure.raise(cm, timeline.time(middle), footing.bottoms[middle].node);
    }
    let middle = timeline.steps / 2;
    figure.raise(100.0 * footing.lowest(), timeline.time(middle), footing.bottoms[middle].node);
    let detail = format!("nothing touches the floor for {:.1} s or more", timeline.time(span));
    Figure { detail: (figure.value > case.limit(&LEVEL)).then_some(detail), ..figure }.into()
}

/// How far above the floor the lower body is, at the end of a clip that ends lying still.
fn lying(case: &Case, footing: &Footing) -> Finding {
    let (timeline, motion) = (footing.timeline, &footing.motion.canonical);
    let (last, before) = (timeline.steps, timeline.steps - timeline.steps_in(0.1));
    let is_at_rest = motion.pelvis(last).distance(motion.pelvis(before)) < 0.1 * LEG;
    let is_level = axis(motion, last).y > -0.5 || motion.plan.is_creature();
    let Some(mesh) =
        BodyMesh::of(case).ok().filter(|_| footing.posture.lying[last] && is_at_rest && is_level)
    else {
        return Finding::NotApplicable("it does not end lying down");
    };
    let mut player = mesh.player(case);
    let world = player.at(timeline.duration);
    let (mut lower, mut trunk) = (None::<(f32, usize)>, None::<(f32, usize)>);
    for (point, position) in mesh.points.posed(world).enumerate() {
        let (zone, found) = (mesh.zones[point], (position.y, mesh.owner(point as u32)));
        let keep = |low: &mut Option<(f32, usize)>| *low = low.filter(|low| low.0 <= found.0).or(Some(found));
        if zone.is_body()
            && zone.arm().is_none()
            && (mesh.rest[point].y < LOWER_BODY || axis(motion, last).y < -0.5)
        {
            keep(&mut lower);
        }
        if matches!(zone, Zone::Trunk | Zone::Thigh(_)) {
            keep(&mut trunk);
        }
    }
    // In a push-up or on all fours, the arms hold the trunk up.
    let shoulders = motion.between(Role::UpperArm, last).y;
    let is_on_arms = shoulders - motion.between(Role::LowerArm, last).y > 0.15 * LEG;
    let trunk = trunk.filter(|_| !is_on_arms).map(|(level, node)| (level - PROPPED, node));
    let mut figure = case.figure(&LYING);
    for (level, node) in lower.into_iter().chain(trunk) {
        figure.raise(100.0 * level, timeline.duration, node);
    }
    figure.into()
}

/// How far from the bind pose's up the body walks, runs or stands.
fn upright(case: &Case) -> Finding {
    let Some(motion) = Motion::of(case) else { return NO_BODY };
    if let Err(skipped) = Footing::on_floor(case, false) {
        return skipped;
    }
    let (own, hips) = (&motion.canonical, motion.anatomy.segments[0].node);
    // In a handstand, the hands are below the head.
    let is_inverted = |frame: usize| {
        axis(own, frame).y < -0.7
            && (own.plan.is_creature()
                || own.between(Role::Hand, frame).y > own.head().positions[frame].y - 0.1 * LEG)
    };
    let inverted = own.timeline.frames().filter(|&frame| is_inverted(frame)).count();
    let (up, detail) = match stepping_axis(own) {
        Some((up, _)) => (up, "it steps on a floor that is not the bind pose's"),
        None if 4 * inverted > 3 * own.timeline.steps => (Vec3::NEG_Y, "it is upside down"),
        None => return Figure::default().into(),
    };
    Figure::at(up.angle_between(Vec3::Y).to_degrees(), 0.0, hips).with(detail).into()
}

/// A sunken body is first brought up to the floor.
fn raise(mutant: &mut Mutant, cm: f32) {
    let (Some(body), Ok(footing)) = (mutant.original.body, Footing::of(&mutant.case())) else { return };
    mutant.shift(|_| body.up * (cm - 100.0 * footing.lowest().min(0.0)) * body.cm());
}

/// Turns the body in each frame until its shoulders are straight under its ankles.
fn turn_over(mutant: &mut Mutant) {
    let (Some(body), Some(motion)) = (mutant.original.body, Motion::of(&mutant.case())) else { return };
    let (own, to_character) = (&motion.canonical, motion.anatomy.to_body.inverse());
    for top in mutant.tops() {
        mutant.edit(top, |time, local| {
            let frame = own.timeline.steps_in(time);
            let rise = to_character.transform_vector3(axis(own, frame)).normalize_or(body.up);
            let turn = Quat::from_axis_angle(body.left(), std::f32::consts::PI)
                * Quat::from_rotation_arc(rise, body.up);
            (local.rotation, local.translation) = (turn * local.rotation, turn * local.translation);
        });
    }
}
