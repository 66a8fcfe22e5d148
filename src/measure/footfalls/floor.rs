//! The floor under a whole body, which may sit, lie or crawl on it, at another level than its file says.

use glam::Vec3;

use super::markers::Marker;
use super::{FLAT_COSINE, LOW, is_upright};
use crate::measure::canonical::{CanonicalMotion, LEG};
use crate::measure::timeline::quantile;
use crate::rig::{Role, Side};

type Sided = fn(Side) -> Role;

/// Metres from a limb's joint to the floor that it rests on.
const RADII: [(Sided, f32); 5] = [
    (Role::UpperLeg, 0.08),
    (Role::LowerLeg, 0.05),
    (Role::UpperArm, 0.06),
    (Role::LowerArm, 0.04),
    (Role::Hand, 0.03),
];
const HEAD_RADIUS: f32 = 0.08;
/// Joints this far (m) under the file's floor, or a body this far over it, are not on that floor.
/// Stout bodies lie with their joints high.
const SUNK: f32 = 0.1;
const RAISED: f32 = 0.25;
/// The underside of a body at rest keeps its level within this (m).
const STEADY: f32 = 0.06;

/// The level that the body is on: `stated`, which is the file's, or its own.
/// `None` where it swims or hangs through the file's floor.
pub(super) fn find(canonical: &CanonicalMotion, feet: &[[Marker; 3]], stated: f32) -> Option<f32> {
    if canonical.plan.is_creature() {
        return (canonical.path().iter().all(|pelvis| pelvis.y > stated - SUNK)).then_some(stated);
    }
    let frames = || canonical.timeline.frames();
    let soles = |frame: usize| [0, 1].map(|side| lowest(feet[side].iter().map(|m| m.levels[frame])));
    let parts = |frame: usize| {
        let limbs = RADII.into_iter().flat_map(|(role, radius)| Side::BOTH.map(|side| (role(side), radius)));
        let limbs = limbs.map(move |(role, radius)| canonical.track(role).positions[frame].y - radius);
        limbs.chain(soles(frame)).chain([canonical.head().positions[frame].y - HEAD_RADIUS])
    };
    let underside: Vec<_> = frames().map(|frame| lowest(parts(frame))).collect();
    let [low, usual, high] =
        [0.1, 0.5, 0.9].map(|q| quantile(underside.iter().copied(), q).unwrap_or(stated));
    let mostly = |holds: &dyn Fn(usize) -> bool| 2 * frames().filter(|&f| holds(f)).count() > frames().len();

    // Upright, and neither seated nor kneeling.
    let on_legs = |frame: usize| {
        let knees = Side::BOTH.map(|side| canonical.track(Role::LowerLeg(side)).positions[frame].y);
        is_upright(canonical, frame)
            && canonical.pelvis(frame).y > underside[frame] + 0.5 * LEG
            && knees[0].min(knees[1]) > underside[frame] + 3.0 * LOW
    };
    let flat_footed = |frame: usize| {
        let [left, right] = soles(frame);
        let side = if left < right { Side::Left } else { Side::Right };
        (canonical.track(Role::Foot(side)).rotations[frame] * Vec3::Y).y > FLAT_COSINE
    };
    // A body that is down rests on three parts or more.
    let spread_out = |frame: usize| parts(frame).filter(|&y| y < underside[frame] + 2.0 * LOW).count() >= 3;
    let rests = high - low < STEADY && mostly(&|frame| !on_legs(frame) && spread_out(frame));

    let deepest = lowest(canonical.tracks.iter().flat_map(|track| &track.positions).map(|p| p.y));
    let legs_sink = mostly(&|frame| on_legs(frame) && underside[frame] < stated - LOW);
    if deepest > stated - SUNK && !legs_sink {
        // Stretched out face down over the floor, it flies.
        let flies = mostly(&|frame| {
            (canonical.chest().rotations[frame] * Vec3::Z).y < -0.5
                && canonical.pelvis(frame).y < underside[frame] + RAISED
        });
        return Some(if rests && !flies && low > stated + RAISED { usual } else { stated });
    }
    // Feet that point down even at their lowest carry nothing.
    let lands = frames().any(|frame| underside[frame] < low + LOW && flat_footed(frame));
    let dangles = frames().all(on_legs) && !lands;
    let swims = !rests && !frames().any(on_legs);
    let level = if (usual - stated).abs() < LOW {
        stated
    } else if rests {
        usual
    } else {
        low
    };
    (!dangles && !swims).then_some(level)
}

fn lowest(levels: impl Iterator<Item = f32>) -> f32 {
    levels.fold(f32::MAX, f32::min)
}
