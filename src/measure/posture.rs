//! When the body is off its feet, by its joints alone and at whatever level.

use std::ops::Range;

use glam::Vec3;

use super::canonical::CanonicalMotion;
use super::timeline::Timeline;
use crate::rig::Role;

/// The cosine of the tilt, from the ankles to the shoulders, past which a body lies.
const LYING: f32 = 0.64;
/// A pelvis that stays this low over the ankles (in legs) for this long (seconds) sits or kneels. A lunge is shorter.
const SEATED: (f32, f32) = (0.65, 1.2);
/// Seconds that it takes to go down or get up.
const TRANSITION: f32 = 0.75;

pub(crate) struct Posture {
    pub timeline: Timeline,
    /// Per frame.
    pub lying: Vec<bool>,
    /// Per frame, whether it lies, sits or kneels, or is on its way into or out of that.
    pub down: Vec<bool>,
    /// The part of `down` in which it lies, falls or gets up.
    pub fallen: Vec<bool>,
}

impl Posture {
    /// The body is down where it is so in any of these motions, which share a timeline.
    pub fn new(motions: &[&CanonicalMotion]) -> Self {
        let timeline = Timeline { looping: false, ..motions[0].timeline };
        let lying: Vec<_> = timeline.frames().map(|frame| motions.iter().any(|m| lies(m, frame))).collect();
        let is_low = |frame| {
            motions.iter().any(|m| m.pelvis(frame).y - m.between(Role::Foot, frame).y < SEATED.0 * m.stance())
        };
        let mut runs = timeline.runs(&timeline.frames().map(is_low).collect::<Vec<_>>());
        runs.retain(|run| run.len() >= timeline.steps_in(SEATED.1));
        let widened = |runs: &[Range<isize>]| {
            let (mut frames, margin) = (vec![false; lying.len()], timeline.steps_in(TRANSITION) as isize);
            for run in runs {
                frames[timeline.wrap(run.start - margin)..=timeline.wrap(run.end + margin)].fill(true);
            }
            frames
        };
        let falls = timeline.runs(&lying);
        let (fallen, down) = (widened(&falls), widened(&[runs, falls].concat()));
        Self { timeline, lying, down, fallen }
    }
}

/// From between the ankles to between the shoulders, of unit length. A creature that rears is still on its feet, so
/// only its roll counts until it is on its back.
pub(crate) fn axis(motion: &CanonicalMotion, frame: usize) -> Vec3 {
    if motion.plan.is_creature() {
        let [left, up] = [Vec3::X, Vec3::Y].map(|axis| motion.chest().rotations[frame] * axis);
        return if up.y < -0.3 || left.y.abs() > LYING {
            up
        } else {
            Vec3::Y.reject_from(left).normalize_or(up)
        };
    }
    (motion.between(Role::UpperArm, frame) - motion.between(Role::Foot, frame)).normalize_or(Vec3::Y)
}

pub(crate) fn lies(motion: &CanonicalMotion, frame: usize) -> bool {
    axis(motion, frame).y < LYING
}
