//! Straightening a performance that veers.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{Quat, Vec3};

use crate::measure::footfalls::Ground;
use crate::measure::performance::Performance;
use crate::rig::Role;
use crate::rig::turns::{angle_about, flat};

/// Per frame, which way the hips face, in radians and without jumps.
pub(super) fn facings(performance: &Performance) -> Vec<f32> {
    let lefts = performance.track(Role::Hips).turns.iter().map(|turn| *turn * Vec3::X);
    let unwrap = |(yaw, last): &mut (f32, Vec3), left: Vec3| {
        *yaw += angle_about(Vec3::Y, std::mem::replace(last, left), left);
        Some(*yaw)
    };
    lefts.scan((0.0, Vec3::X), unwrap).collect()
}

/// Turns each frame about its pelvis, and bends the path to match.
pub(in crate::motion) fn steer(performance: &mut Performance, yaw: impl Fn(usize) -> f32) {
    let path: Vec<_> = performance.path().into_iter().map(flat).collect();
    let mut at = path[0];
    for frame in performance.timeline.frames() {
        let turn = Quat::from_rotation_y(yaw(frame));
        at += turn * (path[frame] - path[frame.saturating_sub(1)]);
        for track in &mut performance.tracks {
            track.turns[frame] = turn * track.turns[frame];
            track.places[frame] = at + turn * (track.places[frame] - path[frame]);
        }
    }
}

/// Takes out the veer, then aims the travel exactly forward, sideways, backward or diagonally, whichever is nearest.
/// A clip that goes nowhere is turned to face forward.
pub(crate) fn straighten(performance: &mut Performance) {
    const VEER_SECONDS: f32 = 1.2; // slower than the hips swing in a walk
    let timeline = performance.timeline;
    let facings = facings(performance);
    let mean = facings.iter().sum::<f32>() / facings.len() as f32;
    if !timeline.looping {
        let veer = timeline.blur(&facings, VEER_SECONDS);
        steer(performance, |frame| mean - veer[frame]);
    }
    let covered = performance.travel() - Ground::find(performance).velocity * timeline.duration;
    let heading = covered.x.atan2(covered.z);
    let off = |step: f32| (heading / step).round() * step - heading;
    let yaw = match off(FRAC_PI_2) {
        _ if covered.length() < 0.2 => -mean,
        square if square.abs() < 30_f32.to_radians() => square,
        _ => off(FRAC_PI_4),
    };
    steer(performance, |_| yaw);
}
