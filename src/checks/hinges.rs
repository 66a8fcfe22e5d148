//! Knees and elbows that bend backward, or fold through themselves.

use glam::Vec3;

use super::motion::{Motion, NO_BODY, is_whole};
use super::{Blame, Case, Check, Fault, Finding, Limit, Measure, Mutant};
use crate::measure::anatomy::Limb;
use crate::rig::Side;

/// Degrees. A joint's range runs from straight to this.
const FOLDED: f32 = 165.0;
/// Degrees. A joint that was bound farther backward than this is a bird's, and may bend either way. One that was bound
/// less so is an auto-rig's inside a straight leg, and its range starts there.
const BIRD: f32 = 45.0;
/// Degrees. A knee that was put at the skin's ankle bends as an ankle does, which is this much farther back.
const AT_END: f32 = 25.0;

pub(super) const KNEES: Check = Check {
    id: "knees",
    unit: "°",
    limit: Limit::AtMost(15.0),
    blame: Blame::Source,
    measure: Measure::Clip(|case| measure(case, &KNEES, Limb::leg)),
    advice: "repair that joint's keys; if the whole leg is turned round, correct the map or the source's reference pose",
    fault: Fault { name: "a knee bent backward", plant: |mutant| bend_back(mutant, Limb::leg) },
    more_faults: &[],
};

pub(super) const ELBOWS: Check = Check {
    id: "elbows",
    limit: Limit::AtMost(30.0),
    measure: Measure::Clip(|case| measure(case, &ELBOWS, Limb::arm)),
    advice: "repair that joint's keys; if the whole arm is rolled, correct the map or the source's reference pose",
    fault: Fault { name: "an elbow bent backward", plant: |mutant| bend_back(mutant, Limb::arm) },
    ..KNEES
};

/// Degrees past the joint's range.
fn measure(case: &Case, check: &Check, limb: fn(Side) -> Limb) -> Finding {
    let Some(motion) = Motion::of(case) else { return NO_BODY };
    if motion.anatomy.plan.is_creature() {
        return folds(case, &motion);
    }
    let limbs: Vec<_> =
        Side::BOTH.map(limb).into_iter().filter(|limb| is_whole(&motion.anatomy, limb)).collect();
    if !limbs.is_empty() && limbs.iter().all(|limb| built(&motion, limb) <= -BIRD) {
        return Finding::NotApplicable("they were bound bending backward, as a bird's do");
    }
    if limbs.is_empty() {
        return Finding::NotApplicable("the rig has no such joints");
    }
    let timeline = motion.canonical.timeline;
    let (mut figure, mut past) = (case.figure(check), vec![false; timeline.steps + 1]);
    for limb in limbs {
        let (lower, built) = (motion.anatomy.segment(limb.roles[1]), built(&motion, &limb));
        for frame in timeline.frames() {
            let (forward, straight) = bend(&limb, pointing(&motion, &limb, frame));
            let over = if straight < FOLDED.to_radians().cos() {
                straight.max(-1.0).acos().to_degrees() - FOLDED
            } else if forward < 0.0 && built > -BIRD {
                // A bend to the side is no bend backward, however far it goes.
                let back = -forward.max(-1.0).asin().to_degrees();
                built + if straight < 0.0 && back > 45.0 { 180.0 - back } else { back }
            } else {
                continue;
            };
            let over = over - AT_END * (1.0 - lower.flex);
            past[frame] |= over > 1.0;
            figure.raise(over, timeline.time(frame), lower.node);
        }
    }
    let count = past.iter().filter(|&&past| past).count();
    figure
        .with(format!("{count} of {} frames are past the range from straight to {FOLDED}°", past.len()))
        .into()
}

/// The same for a creature's knees and hocks. One that stands straight does not show which way it may fold.
fn folds(case: &Case, motion: &Motion) -> Finding {
    let (own, mut figure) = (&motion.canonical, None);
    for fold in motion.anatomy.plan.legs().flat_map(|leg| motion.anatomy.folds(leg)) {
        let ([above, below], node) =
            (fold.roles.map(|role| &own.track(role).rotations), motion.anatomy.segment(fold.roles[1]).node);
        for frame in own.timeline.frames() {
            let angle = fold.angle([above[frame], below[frame]]).to_degrees();
            let over =
                (if fold.is_pillar() { angle.abs() - FOLDED } else { (angle - FOLDED).max(-angle) }).max(0.0);
            figure.get_or_insert_with(|| case.figure(&KNEES)).raise(over, own.timeline.time(frame), node);
        }
    }
    figure.map_or(Finding::NotApplicable("the rig has no such joints"), Finding::from)
}

/// Degrees by which the joint was bound bent backward, as a negative number, or else 0.
fn built(motion: &Motion, limb: &Limb) -> f32 {
    let [upper, lower, _] = limb.roles.map(|role| motion.anatomy.segment(role));
    bend(limb, (upper.align.inverse() * lower.align) * limb.direction).0.clamp(-1.0, 0.0).asin().to_degrees()
}

/// Where the lower bone points, in the upper bone's standard pose.
fn pointing(motion: &Motion, limb: &Limb, frame: usize) -> Vec3 {
    let upper = motion.canonical.index(limb.roles[0]);
    let [above, below] = [upper, upper + 1].map(|index| motion.canonical.tracks[index].rotations[frame]);
    above.inverse() * (below * limb.direction)
}

/// The sine of the bend about the hinge, and the cosine of the whole bend.
fn bend(limb: &Limb, pointing: Vec3) -> (f32, f32) {
    (limb.direction.cross(pointing).dot(limb.hinge), limb.direction.dot(pointing))
}

/// Bends the joint to 60° the wrong way at the start of the clip, and keeps that much off throughout.
fn bend_back(mutant: &mut Mutant, limb: fn(Side) -> Limb) {
    let (case, limb) = (mutant.case(), limb(Side::Left));
    let Some(motion) = Motion::of(&case) else { return };
    if motion.anatomy.plan.is_creature() {
        let mut folds = motion.anatomy.plan.legs().flat_map(|leg| motion.anatomy.folds(leg));
        let Some(fold) = folds.find(|fold| !fold.is_pillar()) else { return };
        let now = fold.angle(fold.roles.map(|role| motion.canonical.track(role).rotations[0]));
        return mutant.turn(fold.roles[1], fold.hinge, |_| -60.0 - now.to_degrees());
    }
    let (forward, straight) = bend(&limb, pointing(&motion, &limb, 0));
    let now = forward.atan2(straight).to_degrees() - built(&motion, &limb);
    let [_, middle, end] = limb.roles.map(|role| motion.anatomy.segment(role).node);
    if case.character.skeleton.is_under(end, middle) {
        return mutant.turn(limb.roles[1], limb.hinge, |_| -60.0 - now);
    }
    // A detached foot stays where it is, so the thigh swings the knee behind it instead.
    mutant.turn(limb.roles[0], limb.hinge, |_| 40.0 + now);
}
