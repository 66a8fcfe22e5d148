//! Cuts a seamless loop out of a longer motion.

use glam::{Quat, Vec3};

use super::heading::{facings, steer};
use super::time::trim;
use crate::measure::canonical::CanonicalMotion;
use crate::measure::timeline::Signal;
use crate::rig::rotations::flat;

/// Seconds: from a sprint's cycle to an idle's breath.
const SHORTEST: f32 = 0.4;
const LONGEST: f32 = 4.0;
/// Velocities count as the distance that they cover in this time.
const LOOK_AHEAD: f32 = 0.08;
const SEAM_SECONDS: f32 = 0.2;

/// The best cycle, closed in pose and in velocity, and the time at which it starts.
pub(crate) fn cut(canonical: &CanonicalMotion) -> (CanonicalMotion, f32) {
    let timeline = canonical.timeline;
    let (from, to) = if timeline.looping { (0, timeline.steps) } else { best(canonical) };
    let mut cycle = trim(canonical, timeline.time(from), timeline.time(to));
    let (timeline_of_cycle, facings) = (cycle.timeline, facings(&cycle));
    let veer = facings[timeline_of_cycle.steps] - facings[0];
    steer(&mut cycle, |frame| veer * (0.5 - timeline_of_cycle.fraction(frame)));
    cycle.place(0.0, flat(canonical.pelvis(0) - cycle.pelvis(0)));
    cycle.close_loop();
    match_velocities(&mut cycle);
    (cycle, timeline.time(from))
}

/// The two frames that are most alike, for how much happens between them: standing still is alike, but is no cycle.
fn best(canonical: &CanonicalMotion) -> (usize, usize) {
    let (timeline, path, facings) = (canonical.timeline, canonical.path(), facings(canonical));
    let joints: Vec<_> = canonical
        .plan
        .limbs()
        .flat_map(|limb| [limb.roles[1], limb.roles[2]])
        .map(|role| canonical.track(role))
        .collect();
    let ahead = timeline.steps_in(LOOK_AHEAD).max(1);
    // The knees, ankles, elbows and wrists as seen from the hips, now and a moment later.
    let likenesses: Vec<Vec<Vec3>> = (timeline.frames())
        .map(|frame| {
            let turn = Quat::from_rotation_y(-facings[frame]);
            let earlier = frame.min(timeline.steps - ahead);
            (0..2 * joints.len())
                .map(|i| {
                    let positions = &joints[i / 2].positions;
                    turn * if i % 2 == 0 {
                        positions[frame] - flat(path[frame])
                    } else {
                        positions[earlier + ahead] - positions[earlier]
                    }
                })
                .collect()
        })
        .collect();
    let apart = |a: usize, b: usize| {
        likenesses[a].iter().zip(&likenesses[b]).map(|(a, b)| a.distance_squared(*b)).sum::<f32>().sqrt()
    };

    let mut best = (f32::MAX, 0, timeline.steps);
    for from in timeline.frames().step_by(timeline.steps_in(0.03).max(1)) {
        let mut farthest = 0.0_f32;
        for to in from + 1..=(from + timeline.steps_in(LONGEST)).min(timeline.steps) {
            let distance = apart(from, to);
            farthest = farthest.max(distance);
            let seconds = timeline.time(to - from);
            // One cycle is preferred to two that fit about as well.
            let cost = (distance + 0.05) / (farthest + 0.05) * (1.0 + 0.5 * seconds);
            if seconds >= SHORTEST && distance < 0.5 * farthest && cost < best.0 {
                best = (cost, from, to);
            }
        }
    }
    (best.1, best.2)
}

/// Bends both ends until they meet at the mean of their velocities.
fn match_velocities(cycle: &mut CanonicalMotion) {
    let (last, reach) =
        (cycle.timeline.steps, cycle.timeline.steps_in(SEAM_SECONDS).min(cycle.timeline.steps / 2));
    fn bend<T: Signal>(mismatch: T, away: usize, reach: usize) -> T {
        mismatch * (-0.5 * away as f32 * (1.0 - away as f32 / reach as f32).powi(2))
    }
    for track in &mut cycle.tracks {
        let spin = |frame: usize| {
            let step = track.rotations[frame + 1] * track.rotations[frame].inverse();
            (step * step.w.signum()).to_scaled_axis()
        };
        let turning = spin(0) - spin(last - 1);
        let moving =
            (track.positions[1] - track.positions[0]) - (track.positions[last] - track.positions[last - 1]);
        for (away, frame) in (1..reach).flat_map(|away| [(away, away), (away, last - away)]) {
            track.rotations[frame] =
                Quat::from_scaled_axis(bend(turning, away, reach)) * track.rotations[frame];
            track.positions[frame] += bend(moving, away, reach);
        }
    }
}
