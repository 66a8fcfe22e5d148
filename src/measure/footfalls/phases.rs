//! When one foot is on a known ground.

use super::markers::{Keying, Marker, RUNNING};
use super::{LOW, seat_height};
use crate::measure::canonical::{CanonicalMotion, LEG};
use crate::measure::timeline::Timeline;
use crate::rig::Leg;

/// Around a firm contact, a foot that is this low (m) and slower than this fraction of the pace skids: it is down too.
const TOUCHING: f32 = 0.02;
const SKIDDING: f32 = 0.6;
const LONGEST_SKID: f32 = 0.2;
/// In an animal's gait, a foot may get no nearer to the floor than this (m) and still be meant to stand.
const HOVER: f32 = 0.2;
/// A galloping foot only dips to the floor between two keys, and is down from this many seconds of travel above it.
const BRUSH: f32 = 0.016;
/// Nor does it stay down while the body goes farther than this many leg lengths, which it could only do crouching.
const LONGEST_STAY: f32 = 1.1;
/// m/s
const WALKING: f32 = 0.8;
/// Shorter contacts and shorter lifts than these (seconds) are noise.
const SHORTEST_CONTACT: f32 = 0.03;
const SHORTEST_LIFT: f32 = 0.07;

/// Per frame, as in `Ground`.
pub(super) struct ContactPhases {
    pub firm: Vec<bool>,
    pub contact: Vec<bool>,
}

/// `levels` and `paces` give the ground's level and the body's pace over it in each frame.
pub(super) fn find(
    canonical: &CanonicalMotion,
    leg: Leg,
    markers: &[Marker; 3],
    levels: &[f32],
    paces: &[f32],
    keying: Keying,
) -> ContactPhases {
    let (timeline, foot) = (canonical.timeline, canonical.track(leg.foot()));
    let path: Vec<_> = timeline.frames().map(|frame| canonical.girdle(leg, frame)).collect();
    let is_sloppy_gait = matches!(keying, Keying::SloppyGait(_));
    let (seated, still_speed) = (seat_height(canonical), |pace: f32| keying.still_speed(pace));
    // Of a seated body, only a foot with its sole down stands.
    let bears =
        |step: usize| path[step].y > levels[step] + seated || (foot.rotations[step] * glam::Vec3::Y).y > 0.5;
    let when = |height: f32, speed: &dyn Fn(f32) -> f32| {
        let mut contact = vec![false; timeline.steps + 1];
        for marker in markers {
            // Each marker's own lowest counts too, as long as that is near the ground.
            let above = |frame: usize| marker.levels[frame] - levels[frame];
            let ceiling = height
                + timeline
                    .frames()
                    .map(above)
                    .fold(if is_sloppy_gait { HOVER } else { LOW }, f32::min)
                    .max(0.0);
            for step in (0..timeline.steps)
                .filter(|&s| above(s) < ceiling && marker.speeds[s] < speed(paces[s]) && bears(s))
            {
                contact[step..step + 2].fill(true);
            }
        }
        contact
    };
    let mut firm =
        tidy(timeline, when(if is_sloppy_gait { LOW.max(BRUSH * paces[0]) } else { LOW }, &still_speed));
    let skids = when(TOUCHING, &|pace| still_speed(pace).max(SKIDDING * pace.min(RUNNING)));
    let touches = when(TOUCHING, &|_| f32::MAX);

    let mut contact = firm.clone();
    for swing in timeline.gaps(&firm) {
        let (before, after) = timeline.neighbours(&swing);
        let frames = || swing.clone().map(|frame| timeline.wrap(frame));
        // In a walk, a foot that slips along the floor for far less than a swing has taken no step.
        let is_slip =
            before && after && swing.len() < timeline.steps_in(LONGEST_SKID).min(timeline.steps / 5);
        if is_slip && frames().all(|frame| touches[frame] && paces[frame] > WALKING) {
            frames().for_each(|frame| contact[frame] = true);
        }
        let most = timeline.steps_in(LONGEST_SKID).min(swing.len() / 4) as isize;
        for (exists, edge, inward) in [(before, swing.start, 1), (after, swing.end - 1, -1)] {
            let frames = (0..most).map(|step| timeline.wrap(edge + step * inward));
            frames.take_while(|&frame| exists && skids[frame]).for_each(|frame| contact[frame] = true);
        }
    }
    let longest = timeline.steps_in(LONGEST_STAY * LEG / paces[0]).max(2) + 1;
    for mut stay in timeline.runs(&contact).into_iter().filter(|_| is_sloppy_gait) {
        let height = |frame: isize| foot.positions[timeline.wrap(frame)].y;
        while stay.len() > longest {
            let higher =
                if height(stay.start) > height(stay.end - 1) { stay.next() } else { stay.next_back() };
            let frame = timeline.wrap(higher.unwrap_or_default());
            (contact[frame], firm[frame]) = (false, false);
        }
    }
    timeline.close(&mut firm);
    timeline.close(&mut contact);
    ContactPhases { firm, contact }
}

/// Fills blinks in a contact, then drops brushes with the ground.
fn tidy(timeline: Timeline, mut contact: Vec<bool>) -> Vec<bool> {
    contact[0] |= timeline.looping && contact[timeline.steps];
    for (fill, seconds) in [(true, SHORTEST_LIFT), (false, SHORTEST_CONTACT + timeline.dt())] {
        for run in if fill { timeline.gaps(&contact) } else { timeline.runs(&contact) } {
            if timeline.neighbours(&run) == (true, true) && (run.len() as f32) < seconds / timeline.dt() {
                run.for_each(|frame| contact[timeline.wrap(frame)] = fill);
            }
        }
    }
    timeline.close(&mut contact);
    contact
}
