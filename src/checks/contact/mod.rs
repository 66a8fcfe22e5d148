//! The checks of contact moves. They read the written keys and the real meshes, and nothing of the search.

mod faults;
mod replay;
mod zones;

use self::replay::{Replay, record};
use super::motion::{Motion, NO_BODY, is_whole};
use super::{Blame, Case, Check, Fault, Figure, Finding, Limit, Measure};
use crate::measure::anatomy::Limb;
use crate::measure::impact::impact;
use crate::motion::contact::wrist;
use crate::rig::rotations::arc;

pub(super) const CHECKS: &[Check] = &[
    Check {
        id: "contact-reach",
        unit: "cm",
        limit: Limit::AtMost(0.5),
        blame: Blame::Ours,
        measure: Measure::Clip(|case| Replay::read(case, "the arm has no wrist", |r| r.shortfall.clone())),
        advice: "author the move again on this character",
        fault: Fault { name: "an arm of a quarter of its length", plant: faults::shorten_arm },
        more_faults: &[],
    },
    Check {
        id: "contact-error",
        unit: "cm",
        limit: Limit::AtMost(0.5),
        blame: Blame::Ours,
        measure: Measure::Clip(|case| Replay::read(case, "", |r| Some(r.error.clone()))),
        advice: "author the move again on this character, and look at it with `clipwright sheet`",
        fault: Fault { name: "a hand 3 cm off", plant: faults::miss },
        more_faults: &[],
    },
    Check {
        id: "contact-crossing",
        unit: "",
        limit: Limit::AtMost(0.0),
        blame: Blame::Ours,
        measure: Measure::Clip(|case| {
            Replay::read(case, "a grip closes round its target", |r| r.through_target.clone())
        }),
        advice: "raise `clearance_cm` or `cock_deg` in the move file",
        fault: Fault { name: "a striker that sinks into its target", plant: faults::overshoot },
        more_faults: &[],
    },
    Check {
        id: "contact-body",
        unit: "",
        limit: Limit::AtMost(0.0),
        blame: Blame::Ours,
        measure: Measure::Clip(|case| Replay::read(case, "", |r| Some(r.through_body.clone()))),
        advice: "move `present` and `wind_up` away from the body in the move file, or use a calmer base clip",
        fault: Fault { name: "a hand that passes through the chest", plant: faults::impale },
        more_faults: &[],
    },
    Check {
        id: "contact-feet",
        unit: "cm",
        limit: Limit::AtMost(0.5),
        blame: Blame::Ours,
        measure: Measure::Clip(|case| Replay::read(case, "the base clip takes steps", |r| r.drift.clone())),
        advice: "use a base clip whose feet stand still, or lower `dip_cm` in the move file",
        fault: Fault { name: "feet that drift 2 cm", plant: faults::drift },
        more_faults: &[],
    },
    Check {
        id: "contact-wrist",
        unit: "°",
        limit: Limit::AtMost(0.0),
        blame: Blame::Ours,
        measure: Measure::Clip(wrists),
        advice: "turn the target's `facing` toward the striking hand in the move file, or look at how the prop sits in the fist",
        fault: Fault { name: "a hand folded back on its forearm", plant: faults::break_wrist },
        more_faults: &[],
    },
    Check {
        id: "contact-facing",
        unit: "°",
        limit: Limit::AtMost(30.0),
        blame: Blame::Ours,
        measure: Measure::Clip(|case| Replay::read(case, "no shield is to face a way", |r| r.aside.clone())),
        advice: "use a base clip that stands more squarely, or a smaller shield",
        fault: Fault { name: "a shield that looks 70° aside", plant: faults::look_aside },
        more_faults: &[],
    },
    Check {
        id: "impact-time",
        unit: "s",
        // One frame at 30 fps.
        limit: Limit::AtMost(0.034),
        blame: Blame::Ours,
        measure: Measure::Clip(impact_time),
        advice: "set `first_s` in the move file, or retime the attack so that its impact comes then",
        fault: Fault { name: "a blow that lands 0.15 s late", plant: faults::delay },
        more_faults: &[],
    },
];

/// By how much a wrist that the move poses is past a human's range.
fn wrists(case: &Case) -> Finding {
    let record = match record(case) {
        Ok(record) => record,
        Err(finding) => return finding,
    };
    let Some(motion) = Motion::of(case) else { return NO_BODY };
    let (canonical, mut figure) = (&motion.canonical, None::<Figure>);
    for side in [record.side].into_iter().chain(record.both_arms.then_some(record.side.other())) {
        let arm = Limb::arm(side);
        if !is_whole(&motion.anatomy, &arm) {
            continue;
        }
        let [upper, forearm, hand] = arm.roles.map(|role| &canonical.track(role).rotations);
        for frame in
            canonical.timeline.frames().filter(|&frame| record.is_posed(canonical.timeline.time(frame)))
        {
            let untwisted = arc(upper[frame] * arm.direction, forearm[frame] * arm.direction) * upper[frame];
            let [twist, bend] = wrist::excess(wrist::angles(side, untwisted, hand[frame]), 1.0);
            let node = motion.anatomy.segment(arm.roles[2]).node;
            figure.get_or_insert_default().raise(twist.max(bend), canonical.timeline.time(frame), node);
        }
    }
    figure.map_or(Finding::NotApplicable("the rig has no wrists"), Finding::from)
}

/// From the criteria's damage time to the nearest contact, or in any other clip to the attack's impact.
fn impact_time(case: &Case) -> Finding {
    let Some(damage) = case.damage_time_s() else {
        return Finding::NotApplicable("the criteria give no damage time");
    };
    let off = |landings: &[f32]| {
        let nearest = landings.iter().min_by(|a, b| (*a - damage).abs().total_cmp(&(*b - damage).abs()));
        let Some(&time) = nearest else {
            return Figure::new(case.clip.duration().max(damage)).with("no blow lands");
        };
        let detail = format!("it lands at {time:.3} s, and the damage is dealt at {damage} s");
        Figure { time_s: Some(time), ..Figure::new((time - damage).abs()).with(detail) }
    };
    match Replay::read(case, "", |replay| Some(off(&replay.landings))) {
        Finding::NotApplicable(_) => Motion::of(case).map_or(NO_BODY, |motion| {
            off(impact(&motion.canonical).map(|impact| impact.time).as_slice()).into()
        }),
        finding => finding,
    }
}
