//! How fast a standing foot moves over the ground, on average and at its fastest.

use std::sync::Arc;

use super::footing::Footing;
use super::{Blame, Case, Check, Fault, Figure, Finding, Limit, Measure, Mutant};
use crate::measure::canonical::LEG;
use crate::rig::Body;

/// From this pace on, in leg lengths a second, a foot is never quite still, and the default limits are doubled.
const RUNNING: f32 = 2.7;
/// Soles that are on the floor for this long (seconds), with neither found standing, carry the body all the same.
const CARRIED: f32 = 0.2;
/// Metres. Where the joints of both feet are this far up, the body is in flight and a large boot only scrapes.
const FLIGHT: f32 = 0.03;

pub(super) const MEAN: Check = Check {
    id: "slide",
    unit: "cm/s",
    limit: Limit::AtMost(4.0),
    blame: Blame::SourceUnlessPlanted,
    measure: Measure::Clip(|case| standing(case).map_or_else(|why| why, |footing| mean(case, &footing))),
    advice: "hold that foot still while it stands, and fit the travel to the legs",
    fault: Fault { name: "feet that slide to and fro", plant: shuffle },
    more_faults: &[],
};

pub(super) const PEAK: Check = Check {
    id: "skid",
    limit: Limit::AtMost(35.0),
    measure: Measure::Clip(|case| standing(case).map_or_else(|why| why, |footing| peak(case, &footing))),
    advice: "hold that foot still while it stands",
    fault: Fault { name: "a standing foot that slips 4 cm at once", plant: slip },
    ..MEAN
};

fn standing(case: &Case) -> Result<Arc<Footing>, Finding> {
    let footing = Footing::on_floor(case, true)?;
    if !case.body.is_some_and(Body::has_knees) {
        return Err(Finding::NotApplicable("legs with no knees or ankles cannot hold a foot still"));
    }
    if footing.timeline.duration == 0.0 { Err(NO_FOOT) } else { Ok(footing) }
}

const NO_FOOT: Finding = Finding::NotApplicable("no foot stands");

/// Each leg and step in which a foot stands.
fn steps(footing: &Footing) -> impl Iterator<Item = (usize, usize)> {
    let all =
        (0..footing.soles.len()).flat_map(|leg| footing.timeline.frames().map(move |frame| (leg, frame)));
    all.filter(|&(leg, frame)| footing.stance.down[leg][frame] && footing.slips[leg][frame].is_finite())
}

fn fastest(
    case: &Case,
    check: &Check,
    footing: &Footing,
    speeds: &[Vec<f32>],
    steps: &[(usize, usize)],
) -> Figure {
    let (mut figure, timeline) = (case.figure(check), footing.timeline);
    for &(leg, frame) in steps {
        figure.raise(100.0 * speeds[leg][frame], timeline.time(frame), footing.foot(leg));
    }
    let pace = footing.motion.canonical.travel().length() / timeline.duration / LEG
        + footing.stance.ground.length() / footing.motion.anatomy.leg_length();
    Figure { limit: (pace > RUNNING).then_some(2.0 * check.limit.amount()), ..figure }
}

fn peak(case: &Case, footing: &Footing) -> Finding {
    // A falling body drags its feet, which the mean still counts.
    let steps: Vec<_> = steps(footing).filter(|&(_, frame)| !footing.posture.fallen[frame]).collect();
    if steps.is_empty() { NO_FOOT } else { fastest(case, &PEAK, footing, &footing.skids, &steps).into() }
}

/// The mean, over all standing steps, of the speed of the sole's stillest low vertex.
fn mean(case: &Case, footing: &Footing) -> Finding {
    let (timeline, own) = (footing.timeline, &footing.motion.canonical);
    let (down, slips) = (&footing.stance.down, &footing.slips);
    let stillest = |frame: usize| {
        (0..slips.len()).min_by(|&a, &b| slips[a][frame].total_cmp(&slips[b][frame])).unwrap_or(0)
    };
    // A foot that slides fast is not found standing, yet it is on the floor.
    let is_carried = |frame: usize| {
        let is_up = || own.pelvis(frame).y > 0.6 * own.stance() && !footing.posture.lying[frame];
        let flies = || footing.stance.steps.lift[frame] > FLIGHT;
        down.iter().all(|down| !down[frame])
            && slips[stillest(frame)][frame].is_finite()
            && is_up()
            && !flies()
    };
    let mut steps: Vec<_> = steps(footing).collect();
    for run in timeline.runs(&timeline.frames().map(is_carried).collect::<Vec<_>>()) {
        if run.len() as f32 * timeline.dt() >= CARRIED {
            let frames = run.map(|frame| frame as usize);
            steps.extend(frames.map(|frame| (stillest(frame), frame)));
        }
    }
    if steps.is_empty() {
        return NO_FOOT;
    }
    let figure = fastest(case, &MEAN, footing, slips, &steps);
    let sum: f64 = steps.iter().map(|&(leg, frame)| f64::from(100.0 * slips[leg][frame])).sum();
    let peak = format!("{:.1} cm/s at its fastest", figure.value);
    Figure { value: (sum / steps.len() as f64) as f32, ..figure }.with(peak).into()
}

/// Moves the whole body in small circles, so that neither its travel nor a moving ground can account for it.
fn shuffle(mutant: &mut Mutant) {
    let (Some(body), Ok(footing)) = (mutant.original.body, Footing::of(&mutant.case())) else { return };
    let pace = footing.stance.ground.length()
        + footing.motion.canonical.travel().length() / footing.timeline.duration;
    let (cm_per_s, radians_per_s) = (16.0 + 6.0 * pace, 20.0);
    mutant.shift(|time| {
        let (sin, cos) = (radians_per_s * time).sin_cos();
        (body.left() * sin + body.forward * (cos - 1.0)) * cm_per_s / radians_per_s * body.cm()
    });
}

/// In the middle of the longest stay, if that is long enough to be told from a landing.
fn slip(mutant: &mut Mutant) {
    let (Some(body), Ok(footing)) = (mutant.original.body, Footing::of(&mutant.case())) else { return };
    let stays = footing.stance.down.iter().flat_map(|down| {
        let upright = down.iter().zip(&footing.posture.fallen).map(|(down, fallen)| *down && !fallen);
        footing.timeline.runs(&upright.collect::<Vec<_>>())
    });
    let Some(stay) = stays.max_by_key(ExactSizeIterator::len) else { return };
    let middle =
        footing.timeline.time((stay.start + stay.end - 1) as usize / 2) + 0.5 * footing.timeline.dt();
    mutant.shift(|time| body.left() * if time > middle { 4.0 * body.cm() } else { 0.0 });
}
