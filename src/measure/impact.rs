//! When an attack lands.
//!
//! A strike is a burst of speed that carries a fist, the blade that it may hold, or a raised foot out in front
//! of the body. It lands where that point is farthest forward: at the end of a punch, in the middle of a slash.

use glam::Vec3;

use super::performance::Performance;
use crate::rig::{Role, Side};

/// The middle of a blade held in the fist, from the wrist, in the standard pose. A bare fist hardly turns
/// as it strikes, so this point serves for it too.
const BLADE: Vec3 = Vec3::new(0.0, 0.0, 0.3);
/// A burst lasts while the speed is over this share of its peak.
const BURST: f32 = 0.2;
/// A strike gains this much ground (m), and ends this far in front of the pelvis.
const ADVANCE: f32 = 0.2;
const REACH: f32 = 0.4;
/// A foot that is this much higher (m) than the other is kicking rather than stepping.
const KICK_HEIGHT: f32 = 0.35;
/// Gestures are slower than this (m/s).
const GESTURE: f32 = 3.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Impact {
    /// Seconds.
    pub time: f32,
    /// A hand or a foot.
    pub striker: Role,
    /// The strike's peak, in m/s on a human.
    pub speed: f32,
}

impl Impact {
    /// Whether it is fast enough to be taken for an attack where nobody said that the clip is one.
    pub fn is_forceful(&self) -> bool {
        self.speed > GESTURE
    }
}

/// The hardest strike. `None` if nothing is thrust or swung forward.
pub(crate) fn impact(performance: &Performance) -> Option<Impact> {
    let strikers = Side::BOTH.into_iter().flat_map(|side| [Role::Hand(side), Role::Foot(side)]);
    strikers.flat_map(|striker| strikes(performance, striker)).max_by(|a, b| a.speed.total_cmp(&b.speed))
}

fn strikes(performance: &Performance, striker: Role) -> Vec<Impact> {
    let (timeline, track, pelvis) = (performance.timeline, performance.track(striker), performance.path());
    let tip = if matches!(striker, Role::Hand(_)) { BLADE } else { Vec3::ZERO };
    let points: Vec<_> = timeline.frames().map(|f| track.places[f] + track.turns[f] * tip - pelvis[f]).collect();
    let speed = |frame: usize| {
        let (before, after) = (frame.saturating_sub(1), timeline.steps.min(frame + 1));
        points[after].distance(points[before]) / ((after - before) as f32 * timeline.dt())
    };
    let speeds: Vec<_> = timeline.frames().map(speed).collect();
    let lands = |frame: usize| {
        let upright = performance.between(Role::UpperArm, frame) - pelvis[frame];
        let raised = match striker {
            Role::Foot(side) => {
                track.places[frame].y - performance.track(Role::Foot(side.other())).places[frame].y > KICK_HEIGHT
            }
            _ => true,
        };
        raised && points[frame].z > REACH && upright.y > 0.3 * upright.length()
    };
    let peaks = (1..timeline.steps).filter(|&f| speeds[f] > speeds[f - 1] && speeds[f] >= speeds[f + 1]);
    let strike = |peak: usize| {
        // A burst that grows past this peak belongs to the later one.
        let within = |frame: &usize| (BURST * speeds[peak]..=speeds[peak]).contains(&speeds[*frame]);
        let start = (0..=peak).rev().take_while(within).last()?;
        let end = (peak..=timeline.steps).take_while(within).last()?;
        let frame = (start..=end).max_by(|&a, &b| points[a].z.total_cmp(&points[b].z))?;
        let advance = points[start..=frame].iter().map(|from| points[frame].z - from.z).fold(0.0, f32::max);
        // What counts is the speed on the way in: drawing back may be faster still.
        let speed = speeds[start..=frame].iter().copied().fold(0.0, f32::max);
        (advance > ADVANCE && lands(frame)).then(|| Impact { time: timeline.time(frame), striker, speed })
    };
    peaks.filter_map(strike).collect()
}
