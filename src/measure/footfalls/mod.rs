//! Finds the ground under a motion, and when each foot stands on it.

mod floor;
mod markers;
mod phases;

use glam::Vec3;

use super::canonical::{CanonicalMotion, LEG};
use super::timeline::{Timeline, quantile};
use crate::rig::{Leg, Role, Side};
use markers::{Keying, Marker, STILL};

/// A point of a foot within this height of the ground may be on it. Mocap floors are this uneven.
const LOW: f32 = 0.05;
/// A stage's floor may rise by this much (m) from one end to the other.
const UNEVEN: f32 = 0.14;
/// Keys that carry the pelvis farther than this do the travelling themselves.
const TRAVELS: f32 = 0.2;
/// With the pelvis lower than this (m) over the floor, the body sits or lies on it.
const SEATED: f32 = 0.25;
/// So does a creature whose trunk is under this fraction of its standing height.
pub(crate) const BELLY: f32 = 0.45;
const STEP_SECONDS: f32 = 0.5;
const FLAT_COSINE: f32 = 0.94; // 20°

/// In the motion's space.
#[derive(Debug, Clone)]
pub(crate) struct Ground {
    /// What the body stands, sits or lies on.
    pub level: f32,
    /// Per frame, the level where the source rig is.
    pub levels: Vec<f32>,
    /// How the ground moves under a clip that plays in place, in m/s.
    pub velocity: Vec3,
    /// Whether the body stays on top of it. False only where it is seen to swim or hang through it.
    pub solid: bool,
    /// Per leg and frame, whether the foot is on it.
    pub contact: Vec<Vec<bool>>,
    /// The part of `contact` in which the foot is still, rather than skidding on or off.
    pub firm: Vec<Vec<bool>>,
}

impl Ground {
    pub fn find(canonical: &CanonicalMotion) -> Self {
        let (timeline, path) = (canonical.timeline, canonical.path());
        let (plan, seated) = (canonical.plan, seat_height(canonical));
        let mut feet: Vec<_> = plan.legs().map(|leg| Marker::of(canonical, leg)).collect();
        let bottom = quantile(feet.iter().flatten().flat_map(|marker| marker.levels.iter().copied()), 0.02)
            .unwrap_or(0.0);
        let travel = canonical.travel().length();
        let velocity =
            if travel > TRAVELS { Vec3::ZERO } else { markers::treadmill(plan, &feet, bottom + LOW) };
        let keying = match canonical.travel() {
            _ if !plan.is_creature() => Keying::Exact,
            _ if velocity != Vec3::ZERO => Keying::SloppyGait(-velocity.normalize()),
            way if travel > TRAVELS && timeline.looping => Keying::SloppyGait(way / travel),
            _ => Keying::Sloppy,
        };
        feet.iter_mut().flatten().for_each(|marker| marker.judge_against(velocity, timeline, keying));
        let pace = if travel > TRAVELS { travel / timeline.duration } else { velocity.length() };
        // A take that starts and stops is faster in places than on average.
        let moves: Vec<_> = timeline
            .frames()
            .map(|f| f.min(timeline.steps - 1))
            .map(|f| (path[f + 1] - path[f]).with_y(0.0))
            .collect();
        let paces: Vec<_> = timeline
            .blur(&moves, STEP_SECONDS)
            .iter()
            .map(|step| pace.max(step.length() / timeline.dt()))
            .collect();

        let resting: Vec<_> = (feet.iter().flatten())
            .flat_map(|marker| {
                (0..timeline.steps)
                    .filter(|&step| marker.speeds[step] < keying.still_speed(paces[step]))
                    .map(|step| (step, marker.levels[step]))
            })
            .collect();
        let lowest = quantile(resting.iter().map(|&(_, level)| level), 0.1).unwrap_or(bottom);
        let [a, b] = canonical.floors;
        let stated = if (a - lowest).abs() <= (b - lowest).abs() + 0.01 { a } else { b };
        let found = floor::find(canonical, &feet, stated);
        let floor = found.unwrap_or(stated);
        // Only feet that carry the body show the floor: those of a fallen one lie anyhow.
        let carrying = resting
            .iter()
            .filter(|&&(step, level)| path[step].y > level + seated && is_upright(canonical, step));
        let lowest = quantile(carrying.map(|&(_, level)| level), 0.1).unwrap_or(if found.is_some() {
            floor
        } else {
            lowest
        });
        // A leap may rest longer in the air than on the floor that it starts from.
        let on_floor = resting.iter().map(|&(_, level)| level).filter(|level| (level - floor).abs() < LOW);
        let stood = quantile(on_floor, 0.5).map_or(lowest, |level| level.min(lowest));
        // Feet that leave the floor to rest high above it are on a seat or a ledge.
        let stood = if stood > floor + UNEVEN && (bottom - floor).abs() < LOW { floor } else { stood };
        let levels = local_levels(timeline, &resting, stood);
        let phases =
            plan.legs().map(|leg| phases::find(canonical, leg, &feet[leg.index()], &levels, &paces, keying));
        let (firm, contact): (Vec<_>, Vec<_>) = phases.map(|phases| (phases.firm, phases.contact)).unzip();

        let on_its_floor = found.is_some() && (stood - floor).abs() < LOW;
        let swims = !plan.is_creature() && treads_water(canonical, velocity);
        if firm.iter().flatten().any(|&down| down)
            && !swims
            && (on_its_floor || bears_weight(canonical, &feet, &firm, pace > 2.0 * STILL))
        {
            return Self { level: stood, levels, velocity, solid: true, contact, firm };
        }
        let solid = found.is_some_and(|level| !swims || level == stated);
        let level = if solid { floor } else { stated };
        let contact = vec![vec![false; levels.len()]; contact.len()];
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

/// Per frame, the lowest that a foot rests within about a step. `resting` holds steps and levels.
fn local_levels(timeline: Timeline, resting: &[(usize, f32)], stood: f32) -> Vec<f32> {
    // As depths under the highest level that counts, so that an envelope finds the lowest.
    let mut depths = vec![0.0_f32; timeline.steps + 1];
    resting.iter().for_each(|&(step, level)| depths[step] = depths[step].max(stood + UNEVEN - level));
    let known: Vec<_> = depths.iter().map(|&depth| depth > 0.0).collect();
    if timeline.looping || !known.contains(&true) {
        return vec![stood; depths.len()];
    }
    timeline.bridge(&mut depths, &known);
    timeline
        .envelope(&depths, STEP_SECONDS)
        .into_iter()
        .map(|depth| stood + (UNEVEN - depth).max(0.0))
        .collect()
}

/// Whether feet that rest away from the file's floor stand on a floor of their own, rather than dangle.
/// A gait shows that they do, and so does a flat foot that keeps quite still.
fn bears_weight(
    canonical: &CanonicalMotion,
    feet: &[[Marker; 3]],
    firm: &[Vec<bool>],
    is_gait: bool,
) -> bool {
    const QUITE_STILL: f32 = 0.05;
    let bears = |step: usize, leg: Leg| {
        let is_flat = (canonical.track(leg.foot()).rotations[step] * Vec3::Y).y > FLAT_COSINE;
        firm[leg.index()][step]
            && feet[leg.index()].iter().any(|marker| {
                canonical.pelvis(step).y > marker.levels[step] + 0.5 * canonical.stance()
                    && (is_gait || is_flat && marker.speeds[step] < QUITE_STILL)
            })
    };
    let steps = canonical.timeline.steps;
    let standing = (0..steps)
        .filter(|&step| is_upright(canonical, step) && canonical.plan.legs().any(|leg| bears(step, leg)));
    standing.count() * 6 >= steps
}

/// Whether an upright body stays level while both feet swing forward, for longer than the flight of any such step.
/// The ground that seems to move at `velocity` is then water.
fn treads_water(canonical: &CanonicalMotion, velocity: Vec3) -> bool {
    const LONGEST_FLIGHT: f32 = 0.6;
    let timeline = canonical.timeline;
    let ankles = Side::BOTH.map(|side| &canonical.track(Role::Foot(side)).positions);
    let pushes =
        |step: usize| ankles.iter().any(|ankle| (ankle[step + 1] - ankle[step]).dot(velocity) >= 0.0);
    let pushing: Vec<_> = timeline.frames().map(|frame| pushes(frame.min(timeline.steps - 1))).collect();
    let heights = || timeline.frames().map(|frame| canonical.pelvis(frame).y);
    timeline.looping
        && timeline.gaps(&pushing).iter().any(|flight| flight.len() as f32 * timeline.dt() > LONGEST_FLIGHT)
        && heights().fold(f32::MIN, f32::max) - heights().fold(f32::MAX, f32::min) < 0.25 * LEG
        && timeline.frames().all(|frame| is_upright(canonical, frame))
}

fn seat_height(canonical: &CanonicalMotion) -> f32 {
    if canonical.plan.is_creature() { BELLY * canonical.home.y } else { SEATED }
}

fn is_upright(canonical: &CanonicalMotion, frame: usize) -> bool {
    if canonical.plan.is_creature() {
        return !super::posture::lies(canonical, frame);
    }
    let trunk = canonical.between(Role::UpperArm, frame) - canonical.pelvis(frame);
    trunk.y > 0.5 * trunk.length()
}
