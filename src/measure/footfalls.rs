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
/// Just before and after a firm stay, a foot that is this low and slower than this share of the pace skids: it is down too.
const TOUCHING: f32 = 0.02;
const SKIDDING: f32 = 0.6;
/// A stage's floor may rise by this much (m) from one end to the other.
const UNEVEN: f32 = 0.14;
/// From this pace (m/s) on a foot is never quite still, and more is allowed.
const RUNNING: f32 = 2.3;
/// Keys that carry the pelvis farther than this do the travelling themselves.
const TRAVELS: f32 = 0.2;
/// With the pelvis lower than this the body lies or sits on the ground, and only a foot with its sole down stands.
const SEATED: f32 = 0.25;
const FLAT_COSINE: f32 = 0.94; // 20°
/// Shorter stays and shorter lifts than these (seconds) are noise.
const SHORTEST_STAY: f32 = 0.03;
const SHORTEST_LIFT: f32 = 0.07;

/// In the performance's space.
#[derive(Debug, Clone)]
pub(crate) struct Ground {
    pub level: f32,
    /// Per frame, the level where the performer is.
    pub levels: Vec<f32>,
    /// How the ground moves under a clip that plays in place, in m/s.
    pub velocity: Vec3,
    /// Whether the body stays on top of it. A swimmer's does not.
    pub solid: bool,
    /// Per side and frame, whether the foot is on it.
    pub contact: [Vec<bool>; 2],
    /// The part of `contact` in which the foot is still, rather than skidding on or off.
    pub firm: [Vec<bool>; 2],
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
        let travel = performance.travel().length();
        let velocity = if travel > TRAVELS { Vec3::ZERO } else { treadmill(&markers, bottom) };
        let pace = if travel > TRAVELS { travel / timeline.duration } else { velocity.length() };
        let still = still_speed(pace);

        let resting: Vec<_> = samples(&markers)
            .filter(|&(_, v)| v.distance(velocity) < still)
            .map(|(level, _)| level)
            .collect();
        let lowest = quantile(resting.iter().copied(), 0.1).unwrap_or(bottom);
        let [a, b] = performance.floors;
        let floor = if (a - lowest).abs() <= (b - lowest).abs() + 0.01 { a } else { b };
        // A leap may rest longer in the air than on the floor that it starts from.
        let on_floor = resting.iter().copied().filter(|level| (level - floor).abs() < LOW);
        let stood = quantile(on_floor, 0.5).map_or(lowest, |level| level.min(lowest));
        let levels = local_levels(timeline, &markers, stood, |v| v.distance(velocity) < still);
        let path = performance.path();
        let [(left_firm, left), (right_firm, right)] = Side::BOTH.map(|side| {
            let sole_down = |step: usize| (performance.track(Role::Foot(side)).turns[step] * Vec3::Y).y > 0.5;
            let bears = |step: usize| path[step].y > levels[step] + SEATED || sole_down(step);
            let when = |height: f32, speed: f32| {
                let mut contact = vec![false; timeline.steps + 1];
                for marker in markers.iter().filter(|marker| marker.side == side) {
                    // Each marker's own lowest counts too, as long as that is near the ground.
                    let above = |frame: usize| marker.levels[frame] - levels[frame];
                    let ceiling = height + timeline.frames().map(above).fold(LOW, f32::min).max(0.0);
                    for (step, v) in marker.velocities.iter().enumerate() {
                        if above(step) < ceiling && v.distance(velocity) < speed && bears(step) {
                            contact[step..step + 2].fill(true);
                        }
                    }
                }
                contact
            };
            let firm = tidy(timeline, when(LOW, still));
            let skids = when(TOUCHING, still.max(SKIDDING * pace.min(RUNNING)));
            (firm.clone(), extend(timeline, firm, &skids))
        });
        let (firm, contact) = ([left_firm, right_firm], [left, right]);

        let lowest_marker =
            |frame: usize| markers.iter().fold(f32::MAX, |low, marker| low.min(marker.levels[frame]));
        let upright = timeline.frames().filter(|&frame| is_upright(performance, frame));
        let dangles = quantile(upright.map(lowest_marker), 0.5).is_some_and(|level| level < floor - LOW);
        let stands = contact.iter().flatten().any(|&down| down)
            && ((stood - floor).abs() < LOW && !dangles
                || bears_weight(performance, &markers, &contact, velocity, pace));
        let level = if stands { stood } else { floor };
        let deepest =
            performance.tracks.iter().flat_map(|track| &track.places).fold(f32::MAX, |low, p| low.min(p.y));
        let solid = stands || !dangles && deepest > level - 2.0 * LOW;
        if stands {
            return Self { level, levels, velocity, solid, contact, firm };
        }
        let contact = contact.map(|contact| vec![false; contact.len()]);
        Self {
            level,
            levels: vec![level; levels.len()],
            velocity: Vec3::ZERO,
            solid,
            firm: contact.clone(),
            contact,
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

/// How the ground moves under feet that stay in place. It takes both feet to show that it does: one alone is sliding.
fn treadmill(markers: &[Marker], bottom: f32) -> Vec3 {
    let low = |markers: &[Marker]| {
        samples(markers).filter(|&(level, _)| level < bottom + LOW).map(|(_, v)| v).collect::<Vec<_>>()
    };
    let velocity = flat(commonest(&low(markers)));
    let carried = |foot: &[Marker]| {
        low(foot).iter().filter(|v| v.distance(velocity) < still_speed(velocity.length())).count()
    };
    let (left, right) = markers.split_at(markers.len() / 2);
    let [left, right] = [left, right].map(carried);
    if velocity.length() > STILL && 8 * left.min(right) > left.max(right) { velocity } else { Vec3::ZERO }
}

/// Per frame, the lowest that a foot rests within about a step.
fn local_levels(
    timeline: Timeline,
    markers: &[Marker],
    stood: f32,
    is_still: impl Fn(Vec3) -> bool,
) -> Vec<f32> {
    const STEP_SECONDS: f32 = 0.5;
    // As depths under the highest level that counts, so that an envelope finds the lowest.
    let mut depths = vec![0.0_f32; timeline.steps + 1];
    for marker in markers {
        for (step, _) in marker.velocities.iter().enumerate().filter(|(_, v)| is_still(**v)) {
            depths[step] = depths[step].max(stood + UNEVEN - marker.levels[step]);
        }
    }
    let known: Vec<_> = depths.iter().map(|&depth| depth > 0.0).collect();
    timeline.bridge(&mut depths, &known);
    timeline
        .envelope(&depths, STEP_SECONDS)
        .into_iter()
        .map(|depth| stood + (UNEVEN - depth).max(0.0))
        .collect()
}

/// Lengthens each stay over the neighbouring frames that `skids` has, but not into the next stay.
fn extend(timeline: Timeline, mut contact: Vec<bool>, skids: &[bool]) -> Vec<bool> {
    const LONGEST_SKID: f32 = 0.2;
    for swing in timeline.gaps(&contact) {
        let most = timeline.steps_in(LONGEST_SKID).min(swing.len() / 4) as isize;
        let (before, after) = timeline.neighbours(&swing);
        for (exists, edge, inward) in [(before, swing.start, 1), (after, swing.end - 1, -1)] {
            let frames = (0..most).map(|step| timeline.wrap(edge + step * inward));
            frames.take_while(|&frame| exists && skids[frame]).for_each(|frame| contact[frame] = true);
        }
    }
    timeline.close(&mut contact);
    contact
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
        is_upright(performance, step)
            && markers.iter().any(|marker| {
                let is_flat =
                    (performance.track(Role::Foot(marker.side)).turns[step] * Vec3::Y).y > FLAT_COSINE;
                contact[marker.side as usize][step]
                    && (is_flat || pace > STILL)
                    && performance.pelvis(step).y > marker.levels[step] + 0.5 * LEG
                    && marker.velocities[step].distance(ground) < 0.03_f32.max(0.6 * STILL_SHARE * pace)
            })
    });
    firm.count() * if pace > RUNNING { 10 } else { 5 } >= timeline.steps
}

fn is_upright(performance: &Performance, frame: usize) -> bool {
    let trunk = performance.between(Role::UpperArm, frame) - performance.pelvis(frame);
    trunk.y > 0.5 * trunk.length()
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
