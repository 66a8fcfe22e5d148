//! Finds the ground under a performance, and when each foot stands on it.

use glam::Vec3;

use super::performance::{LEG, Performance};
use super::timeline::{Timeline, quantile};
use crate::rig::turns::flat;
use crate::rig::{Role, Side};

/// A point of a foot within this height of the ground may be on it. Mocap floors are this uneven.
const LOW: f32 = 0.05;
/// Under this speed (m/s), or this share of the pace, a point is still.
const STILL: f32 = 0.17;
const STILL_SHARE: f32 = 0.17;
/// From this pace (m/s) on a foot is never quite still, and more is allowed.
const RUNNING: f32 = 2.3;
/// Keys that carry the pelvis farther than this do the travelling themselves.
const TRAVELS: f32 = 0.2;
/// With the pelvis lower than this the body lies or sits on the ground, and the feet bear no weight.
const SEATED: f32 = 0.25;
/// Shorter stays and shorter lifts than these (seconds) are noise.
const SHORTEST_STAY: f32 = 0.03;
const SHORTEST_LIFT: f32 = 0.07;

/// In the performance's space.
#[derive(Debug, Clone)]
pub(crate) struct Ground {
    pub level: f32,
    /// How the ground moves under a clip that plays in place, in m/s.
    pub velocity: Vec3,
    /// Whether the body stays on top of it. A swimmer's does not.
    pub solid: bool,
    /// Per side and frame, whether the foot is on it.
    pub contact: [Vec<bool>; 2],
}

/// The heel, the ankle or the toe joint.
struct Marker {
    side: Side,
    /// Per frame, the level of the sole under it.
    levels: Vec<f32>,
    /// Per step.
    velocities: Vec<Vec3>,
}

impl Ground {
    pub fn find(performance: &Performance) -> Self {
        let timeline = performance.timeline;
        let markers: Vec<_> = Side::BOTH.into_iter().flat_map(|side| markers(performance, side)).collect();
        let bottom =
            quantile(markers.iter().flat_map(|marker| marker.levels.iter().copied()), 0.02).unwrap_or(0.0);
        let low = samples(&markers).filter(|&(level, _)| level < bottom + LOW).map(|(_, velocity)| velocity);

        let travel = performance.travel().length();
        let velocity = if travel > TRAVELS { Vec3::ZERO } else { flat(commonest(&low.collect::<Vec<_>>())) };
        let velocity = if velocity.length() > STILL { velocity } else { Vec3::ZERO };
        let pace = if travel > TRAVELS { travel / timeline.duration } else { velocity.length() };
        let still = still_speed(pace);

        let resting =
            samples(&markers).filter(|&(_, v)| v.distance(velocity) < still).map(|(level, _)| level);
        let stood = quantile(resting, 0.1).unwrap_or(bottom);
        let path = performance.path();
        let contact = Side::BOTH.map(|side| {
            let mut contact = vec![false; timeline.steps + 1];
            for marker in markers.iter().filter(|marker| marker.side == side) {
                // Each marker's own lowest counts too, as long as that is near the ground.
                let lowest = marker.levels.iter().copied().fold(f32::MAX, f32::min);
                let ceiling = LOW + lowest.clamp(stood, stood + LOW);
                for (step, v) in marker.velocities.iter().enumerate() {
                    if marker.levels[step] < ceiling
                        && v.distance(velocity) < still
                        && path[step].y > stood + SEATED
                    {
                        contact[step..step + 2].fill(true);
                    }
                }
            }
            tidy(timeline, contact)
        });

        let [a, b] = performance.floors;
        let floor = if (a - stood).abs() <= (b - stood).abs() + 0.01 { a } else { b };
        let stands = contact.iter().flatten().any(|&down| down)
            && ((stood - floor).abs() < LOW || bears_weight(performance, &markers, &contact, velocity, pace));
        let level = if stands { stood } else { floor };
        let deepest =
            performance.tracks.iter().flat_map(|track| &track.places).fold(f32::MAX, |low, p| low.min(p.y));
        let solid = stands || deepest > level - 2.0 * LOW;
        if stands {
            Self { level, velocity, solid, contact }
        } else {
            Self { level, velocity: Vec3::ZERO, solid, contact: contact.map(|c| vec![false; c.len()]) }
        }
    }

    pub fn is_touched(&self) -> bool {
        self.contact.iter().flatten().any(|&down| down)
    }
}

fn markers(performance: &Performance, side: Side) -> [Marker; 3] {
    let (foot, toes) = (performance.track(Role::Foot(side)), performance.track(Role::Toes(side)));
    let under_heel = Vec3::new(0.0, -performance.ankle_height, -0.04);
    let heel: Vec<_> =
        foot.places.iter().zip(&foot.turns).map(|(&ankle, &turn)| ankle + turn * under_heel).collect();
    let timeline = performance.timeline;
    [(&heel, 0.0), (&foot.places, performance.ankle_height), (&toes.places, performance.toe_height)].map(
        |(places, height)| {
            let velocities: Vec<_> =
                places.windows(2).map(|pair| (pair[1] - pair[0]) / timeline.dt()).collect();
            Marker { side, levels: places.iter().map(|place| place.y - height).collect(), velocities }
        },
    )
}

/// The level and velocity of every marker in every step.
fn samples(markers: &[Marker]) -> impl Iterator<Item = (f32, Vec3)> {
    markers.iter().flat_map(|marker| marker.levels.iter().copied().zip(marker.velocities.iter().copied()))
}

fn still_speed(pace: f32) -> f32 {
    STILL.max(STILL_SHARE * pace) * if pace > RUNNING { 1.7 } else { 1.0 }
}

/// The centre of the densest cluster. A low foot may be swinging, so a plain median misleads.
pub(crate) fn commonest(velocities: &[Vec3]) -> Vec3 {
    const MOST_TRIED: usize = 100;
    let near = |centre: Vec3| {
        velocities.iter().filter(move |v| v.distance(centre) < STILL.max(STILL_SHARE * centre.length()))
    };
    let tried = velocities.iter().step_by(velocities.len() / MOST_TRIED + 1);
    let Some(&densest) = tried.max_by_key(|&&centre| near(centre).count()) else { return Vec3::ZERO };
    let median = |centre: Vec3| {
        Vec3::from([0, 1, 2].map(|axis| quantile(near(centre).map(|v| v[axis]), 0.5).unwrap_or(0.0)))
    };
    median(median(densest))
}

/// Whether feet that rest away from the file's floor stand on a floor of their own, rather than dangle.
fn bears_weight(
    performance: &Performance,
    markers: &[Marker],
    contact: &[Vec<bool>; 2],
    ground: Vec3,
    pace: f32,
) -> bool {
    let timeline = performance.timeline;
    let firm = (0..timeline.steps).filter(|&step| {
        let upright = performance.between(Role::UpperArm, step) - performance.pelvis(step);
        upright.y > 0.5 * upright.length()
            && markers.iter().any(|marker| {
                contact[marker.side as usize][step]
                    && performance.pelvis(step).y > marker.levels[step] + 0.5 * LEG
                    && marker.velocities[step].distance(ground) < 0.03_f32.max(0.6 * STILL_SHARE * pace)
            })
    });
    // Under a skin the floor is known, so it takes a gait to overrule it.
    firm.count() * 5 >= timeline.steps && (!performance.skinned || pace > STILL)
}

/// Fills blinks in a contact, then drops brushes with the ground.
fn tidy(timeline: Timeline, mut contact: Vec<bool>) -> Vec<bool> {
    contact[0] |= timeline.looping && contact[timeline.steps];
    for (fill, seconds) in [(true, SHORTEST_LIFT), (false, SHORTEST_STAY + timeline.dt())] {
        for run in if fill { timeline.gaps(&contact) } else { timeline.runs(&contact) } {
            if timeline.neighbours(&run) == (true, true) && (run.len() as f32) < seconds / timeline.dt() {
                run.for_each(|frame| contact[timeline.wrap(frame)] = fill);
            }
        }
    }
    timeline.close(&mut contact);
    contact
}
