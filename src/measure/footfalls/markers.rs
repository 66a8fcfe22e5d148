//! Points on a source rig's foot, and how they move against the ground.

use glam::Vec3;

use crate::measure::canonical::CanonicalMotion;
use crate::measure::timeline::{Timeline, quantile, smoothstep};
use crate::rig::rotations::flat;
use crate::rig::{BodyPlan, Bone, Leg};

/// Under this speed (m/s), or this fraction of the pace, a point is still.
pub(super) const STILL: f32 = 0.17;
const STILL_FRACTION: f32 = 0.17;
/// The same for an animal, which is keyed by hand. In a gait its foot stands while it moves backward at all.
const SLOPPY: [f32; 2] = [0.3, 0.6];
const SLOPPY_GAIT: f32 = 0.88;
/// From this pace (m/s) on a foot is never quite still, and more is allowed.
pub(super) const RUNNING: f32 = 2.3;
/// Raw mocap trembles faster than this.
const TREMBLE_SECONDS: f32 = 0.05;

/// How exactly a motion's feet stand.
#[derive(Clone, Copy)]
pub(super) enum Keying {
    Exact,
    Sloppy,
    /// With the way that the body goes.
    SloppyGait(Vec3),
}

/// The heel, the ankle or the toe joint.
pub(super) struct Marker {
    /// Per frame, the level of the sole under it.
    pub levels: Vec<f32>,
    /// Per frame, toward the next one.
    velocities: Vec<Vec3>,
    /// Per frame, against the ground, once that is known.
    pub speeds: Vec<f32>,
}

impl Marker {
    pub fn of(canonical: &CanonicalMotion, leg: Leg) -> [Self; 3] {
        let [foot, toes] = [Bone::Foot, Bone::Toes].map(|bone| canonical.track(leg.role(bone)));
        let [ankle_height, toe_height] = canonical.sole_heights(leg);
        let under_heel =
            Vec3::new(0.0, -ankle_height, if canonical.plan.is_creature() { 0.0 } else { -0.04 });
        let heel: Vec<_> = foot
            .positions
            .iter()
            .zip(&foot.rotations)
            .map(|(&ankle, &turn)| ankle + turn * under_heel)
            .collect();
        let timeline = canonical.timeline;
        // A foot on its toes, its heel or its side has its ankle nearer the floor than a flat one.
        let upright = |frame: usize| smoothstep(0.3, 0.8, (foot.rotations[frame] * Vec3::Y).y);
        let ankle = |frame: usize| ankle_height * (0.4 + 0.6 * upright(frame));
        let heights: [&dyn Fn(usize) -> f32; 3] = [&|_| 0.0, &ankle, &|_| toe_height];
        [(&heel, heights[0]), (&foot.positions, heights[1]), (&toes.positions, heights[2])].map(
            |(positions, height)| {
                let steps = timeline.frames().map(|frame| frame.min(timeline.steps - 1));
                let velocities =
                    steps.map(|step| (positions[step + 1] - positions[step]) / timeline.dt()).collect();
                Self {
                    levels: timeline.frames().map(|frame| positions[frame].y - height(frame)).collect(),
                    velocities,
                    speeds: Vec::new(),
                }
            },
        )
    }

    /// A point that only trembles is as still as one that does not move.
    pub fn judge_against(&mut self, ground: Vec3, timeline: Timeline, keying: Keying) {
        if let Keying::SloppyGait(way) = keying {
            // Only a foot that keeps up with the body has lifted.
            self.speeds = self.velocities.iter().map(|v| (v - ground).dot(way).max(0.0)).collect();
            return;
        }
        let steady = timeline.blur(&self.velocities, TREMBLE_SECONDS);
        self.speeds = self
            .velocities
            .iter()
            .zip(steady)
            .map(|(v, steady)| v.distance(ground).min(steady.distance(ground)))
            .collect();
    }
}

impl Keying {
    pub fn still_speed(self, pace: f32) -> f32 {
        match self {
            Self::Exact => STILL.max(STILL_FRACTION * pace) * if pace > RUNNING { 1.7 } else { 1.0 },
            Self::Sloppy => SLOPPY[0].max(SLOPPY[1] * pace),
            Self::SloppyGait(_) => SLOPPY_GAIT * pace,
        }
    }
}

/// How the ground moves under feet that stay in place, going by the markers under `ceiling`.
/// It takes both sides to show that it moves: one foot alone is sliding.
pub(super) fn treadmill(plan: BodyPlan, feet: &[[Marker; 3]], ceiling: f32) -> Vec3 {
    let low = [0, 1].map(|side| {
        let markers = feet.iter().skip(side).step_by(2).flatten();
        let samples = markers.flat_map(|marker| marker.levels.iter().zip(&marker.velocities));
        samples.filter(|(level, _)| **level < ceiling).map(|(_, velocity)| *velocity).collect::<Vec<_>>()
    });
    let spread = if plan.is_creature() { 0.5 * SLOPPY[1] } else { STILL_FRACTION };
    let mut velocity = flat(commonest(&low.concat(), spread));
    if plan.is_creature() && velocity.length() > STILL {
        // A foot that eases in and out of its stay covers the ground at its mean speed.
        let backward = || {
            low.iter().flatten().filter(|v| v.dot(velocity) > (1.0 - SLOPPY_GAIT) * velocity.length_squared())
        };
        velocity = flat(backward().sum()) / backward().count().max(1) as f32;
    }
    let [left, right] = low
        .each_ref()
        .map(|foot| foot.iter().filter(|v| v.distance(velocity) < 0.5 * velocity.length()).count());
    if velocity.length() > STILL && 8 * left.min(right) > left.max(right) { velocity } else { Vec3::ZERO }
}

/// The centre of the densest cluster, whose radius is `spread` of its speed.
/// A low foot may be swinging, so a plain median misleads.
fn commonest(velocities: &[Vec3], spread: f32) -> Vec3 {
    const MOST_TRIED: usize = 60;
    let near = |centre: Vec3| {
        let radius = STILL.max(spread * centre.length());
        velocities.iter().filter(move |v| v.distance_squared(centre) < radius * radius)
    };
    let tried = velocities.iter().step_by(velocities.len() / MOST_TRIED + 1);
    let Some(&densest) = tried.max_by_key(|&&centre| near(centre).count()) else { return Vec3::ZERO };
    let median = |centre: Vec3| {
        Vec3::from([0, 1, 2].map(|axis| quantile(near(centre).map(|v| v[axis]), 0.5).unwrap_or(0.0)))
    };
    median(median(densest))
}
