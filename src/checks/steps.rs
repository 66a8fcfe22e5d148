//! When a motion's feet are low and still, by its joints alone. The level of the floor plays no part, so this also
//! finds the steps of a body that is buried, afloat or on its side.

use glam::Vec3;

use super::posture::axis;
use crate::measure::canonical::{CanonicalMotion, LEG};
use crate::measure::timeline::quantile;
use crate::rig::{Bone, Leg, Role, Side};

/// Metres. A joint that stands is this near its own lowest, and the sole under it this near the lowest sole.
const LOW: (f32, f32) = (0.035, 0.05);
/// It moves slower than this (m/s), or than this part of the pace.
const STILL: f32 = 0.13;
/// Keys that carry the pelvis farther than this (m) do the travelling themselves.
const TRAVELS: f32 = 0.2;
/// The cosine of the tilt up to which a foot lies flat, and the speed (m/s) under which it then bears weight.
const FLAT: (f32, f32) = (0.95, 0.03);
/// The cosine of the body's tilt up to which it is on its feet.
const ON_FEET: f32 = 0.6;

/// In the motion's own space.
pub(super) struct Steps {
    /// Per leg and frame, whether the foot stands through the step that starts there.
    pub down: Vec<Vec<bool>>,
    /// How the ground moves under a clip that plays in place.
    pub ground: Vec3,
    /// Metres a second over the ground.
    pub pace: f32,
    /// The level of the lowest sole, and per frame how far the lowest is above that.
    pub level: f32,
    pub lift: Vec<f32>,
    /// Seconds for which a foot bears weight beyond doubt: it is flat and level, or does not move at all.
    pub standing_s: f32,
}

/// An ankle or a toe joint.
struct Marker<'a> {
    leg: Leg,
    positions: &'a [Vec3],
    /// Per frame, the level of the sole under it.
    levels: Vec<f32>,
    lowest: f32,
}

impl Steps {
    pub fn find(motion: &CanonicalMotion, up: Vec3) -> Self {
        let (timeline, dt) = (motion.timeline, motion.timeline.dt());
        let marker = |leg: Leg, bone: Bone, height: f32| {
            let positions = &motion.track(leg.role(bone)).positions[..];
            let levels: Vec<_> = positions.iter().map(|position| position.dot(up) - height).collect();
            let lowest = quantile(levels.iter().copied(), 0.02).unwrap_or(0.0);
            Marker { leg, positions, levels, lowest }
        };
        let both = |leg: Leg| {
            let [ankle, toe] = motion.sole_heights(leg);
            [marker(leg, Bone::Foot, ankle), marker(leg, Bone::Toes, toe)]
        };
        let markers: Vec<_> = motion.plan.legs().flat_map(both).collect();
        let level = markers.iter().map(|marker| marker.lowest).fold(f32::MAX, f32::min);
        let on_feet: Vec<_> = timeline.frames().map(|frame| axis(motion, frame).dot(up) > ON_FEET).collect();

        // The leg, step and velocity of each marker that is low.
        let mut lows = Vec::new();
        for Marker { leg, positions, levels, lowest } in &markers {
            let ceiling = (lowest + LOW.0).min(level + LOW.1);
            let steps = (0..timeline.steps).filter(|&step| on_feet[step] && levels[step] < ceiling);
            lows.extend(steps.map(|step| (*leg, step, (positions[step + 1] - positions[step]) / dt)));
        }
        let travel = (motion.pelvis(timeline.steps) - motion.pelvis(0)).reject_from_normalized(up).length();
        let ground = if travel > TRAVELS { Vec3::ZERO } else { treadmill(&lows).reject_from_normalized(up) };
        let pace = if travel > TRAVELS { travel / timeline.duration } else { ground.length() };

        let (mut down, mut bears) =
            (vec![vec![false; on_feet.len()]; markers.len() / 2], vec![false; on_feet.len()]);
        for (leg, step, velocity) in lows.into_iter().filter(|low| low.2.distance(ground) < tolerance(pace)) {
            let sole = motion.track(leg.foot()).rotations[step] * Vec3::Y;
            let is_flat = sole.dot(up) > FLAT.0 && velocity.dot(up).abs() < FLAT.1;
            down[leg.index()][step] = true;
            bears[step] |= is_flat || velocity.length() < 0.2 * FLAT.1;
        }
        // Two flat, still feet side by side stand, however far above the clip's lowest they are.
        let feet = Side::BOTH.map(|side| motion.track(Role::Foot(side)));
        for step in (0..timeline.steps).filter(|&step| on_feet[step]) {
            let is_level = (feet[0].positions[step] - feet[1].positions[step]).dot(up).abs() < 0.02;
            bears[step] |= is_level
                && feet.iter().all(|foot| {
                    (foot.rotations[step] * Vec3::Y).dot(up) > FLAT.0
                        && foot.positions[step].distance(foot.positions[step + 1]) < FLAT.1 * dt
                });
        }
        let lift =
            |frame: usize| markers.iter().map(|marker| marker.levels[frame] - level).fold(f32::MAX, f32::min);
        let standing_s = bears.iter().filter(|&&bears| bears).count() as f32 * dt;
        Self { down, ground, pace, level, lift: timeline.frames().map(lift).collect(), standing_s }
    }

    /// For a body that covers ground on each foot in turn, the part of the time for which one is down. Otherwise 0.
    pub fn duty(&self) -> f32 {
        let [left, right] = [0, 1].map(|side| self.down[side].iter().filter(|&&down| down).count());
        let either = self.down[0].iter().zip(&self.down[1]).filter(|(left, right)| **left || **right).count();
        let both = left + right - either;
        let (left, right) = (left - both, right - both);
        let is_gait = self.pace > 0.3 * LEG && 4 * left.min(right) > left.max(right) && 2 * both < either;
        if is_gait { either as f32 / self.lift.len() as f32 } else { 0.0 }
    }
}

fn tolerance(pace: f32) -> f32 {
    STILL * pace.max(1.0)
}

/// The commonest velocity of the low markers, if both feet share it: one alone is sliding.
fn treadmill(lows: &[(Leg, usize, Vec3)]) -> Vec3 {
    const MOST_TRIED: usize = 48;
    let near = |centre: Vec3| {
        let radius = 1.2 * tolerance(centre.length());
        lows.iter().filter(move |low| low.2.distance_squared(centre) < radius * radius)
    };
    let tried = lows.iter().step_by(lows.len() / MOST_TRIED + 1).map(|low| low.2);
    let Some(densest) = tried.max_by_key(|&centre| near(centre).count()) else { return Vec3::ZERO };
    let velocity = median(&near(densest).map(|low| low.2).collect::<Vec<_>>()).unwrap_or(densest);
    let [left, right] = Side::BOTH.map(|side| near(velocity).filter(|low| low.0.side == side).count());
    if velocity.length() > 1.2 * STILL && 8 * left.min(right) > left.max(right) {
        velocity
    } else {
        Vec3::ZERO
    }
}

/// Axis by axis.
pub(super) fn median(vectors: &[Vec3]) -> Option<Vec3> {
    let along = |axis: usize| quantile(vectors.iter().map(|vector| vector[axis]), 0.5);
    Some(Vec3::new(along(0)?, along(1)?, along(2)?))
}
