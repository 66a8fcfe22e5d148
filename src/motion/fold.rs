//! Stands a creature on its legs where the source puts its feet. Each leg keeps its own stance and folds its own way.

use glam::{Quat, Vec3};

use super::retarget::leg_scale;
use crate::body::target_rig::{Drive, ModelPose, TargetRig};
use crate::measure::anatomy::BodyPart;
use crate::measure::canonical::CanonicalMotion;
use crate::measure::creature::Fold;
use crate::measure::timeline::smoothstep;
use crate::rig::rotations::{arc, flat};
use crate::rig::{Bone, Leg, Role, Side, slerp};

/// Radians that a joint folds by at most, and the fraction of its bend that it keeps at full stretch.
const FOLDED: f32 = 2.5;
const STRETCHED: f32 = 0.1;
/// A pillar folds as this power of how far the other joints do.
const LATE: f32 = 1.6;
/// Seconds over which the folding is smoothed: near full stretch, a little length takes a lot of it.
const SMOOTH: f32 = 0.035;
/// Radians that a foot turns against its shin at most.
const ANKLE: f32 = 1.9;
/// One end of the trunk is on its feet while one is under the first height (m), and in the air from the second.
const AFOOT: [f32; 2] = [0.1, 0.5];

/// `poses` have the source's turns in the trunk, the neck and the feet, and their pelvis in place.
pub(super) fn stand(rig: &TargetRig, canonical: &CanonicalMotion, level: f32, poses: &mut [ModelPose]) {
    let bearings: Vec<_> = (poses.iter_mut().enumerate())
        .map(|(frame, pose)| pitch_trunk(rig, canonical, level, frame, pose))
        .collect();
    let (scale, path, home) = (leg_scale(rig), canonical.path(), rig.anatomy.pelvis());
    for leg in canonical.plan.legs() {
        let theirs = canonical.track(leg.foot());
        // Where this body's stance differs from the source's.
        let own = rig.anatomy.segment(leg.foot()).place - home - scale * (theirs.rest - canonical.home);
        let goal = |(frame, pose): (usize, &ModelPose)| {
            rig.pelvis(pose) + scale * (theirs.positions[frame] - path[frame]) + bearings[frame] * own
        };
        let goals: Vec<_> = poses.iter().enumerate().map(goal).collect();
        FoldedLeg::new(rig, canonical, leg).reach(rig, canonical, &goals, poses);
    }
}

/// Aims the line from the pelvis to the shoulders as the source's. While both ends are on their feet it rises by as
/// much instead, whatever its length. Returns the turn that the stance takes with it.
fn pitch_trunk(
    rig: &TargetRig,
    canonical: &CanonicalMotion,
    level: f32,
    frame: usize,
    pose: &mut ModelPose,
) -> Quat {
    let (bearing, front) = (canonical.bearing(frame), canonical.plan.pairs() - 1);
    if front == 0 {
        return bearing;
    }
    let middle = |place: &dyn Fn(Role) -> Vec3, pair: u8| {
        let [left, right] = Side::BOTH.map(|side| place(Leg { pair, side }.role(Bone::Upper)));
        left.midpoint(right)
    };
    let line = |place: &dyn Fn(Role) -> Vec3| middle(place, front) - middle(place, 0);
    let (rest, now) = (line(&|role| rig.anatomy.segment(role).place), line(&|role| rig.place(pose, role)));
    let risen = line(&|role| canonical.track(role).positions[frame] - canonical.track(role).rest).y;
    let lift = |leg: Leg| {
        canonical.track(leg.foot()).positions[frame].y - level - canonical.track(leg.foot()).rest.y
    };
    let [hind, fore] = [0, front]
        .map(|pair| lift(Leg { pair, side: Side::Left }).min(lift(Leg { pair, side: Side::Right })));
    let afoot = 1.0 - smoothstep(AFOOT[0], AFOOT[1], hind.max(fore));

    let (aimed, sine) =
        ((bearing * rest).normalize_or(Vec3::Z), (rest.y + leg_scale(rig) * risen) / now.length().max(1e-4));
    let pitched = flat(aimed).normalize_or(Vec3::Z) * (1.0 - sine.clamp(-0.95, 0.95).powi(2)).sqrt()
        + Vec3::Y * sine.clamp(-0.95, 0.95);
    let (turn, pelvis) = (arc(now, aimed.lerp(pitched, afoot)), rig.pelvis(pose));
    for (joint, rotation) in rig.joints.iter().zip(&mut pose.rotations) {
        if matches!(joint.drive, Drive::Segment(own) if matches!(own.part, BodyPart::Spine(_) | BodyPart::Role(Role::Hips)))
        {
            *rotation = turn * *rotation;
        }
    }
    rig.hang(pose, 0);
    rig.shift(pose, pelvis - rig.pelvis(pose));
    let ahead = bearing * Vec3::Z;
    slerp(bearing, arc(ahead, flat(ahead)) * bearing, afoot)
}

struct FoldedLeg {
    /// From the top down: each long bone's joint, and the way to the next in the stance.
    bones: Vec<(usize, Vec3)>,
    foot: Option<usize>,
    folds: Vec<Fold>,
    /// Per fold and frame, the angle to start from.
    angles: Vec<Vec<f32>>,
}

impl FoldedLeg {
    fn new(rig: &TargetRig, canonical: &CanonicalMotion, leg: Leg) -> Self {
        let joints: Vec<_> = Bone::ALL[..3].iter().filter_map(|&bone| rig.joint(leg.role(bone))).collect();
        let ends = joints
            .iter()
            .skip(1)
            .map(|&joint| rig.joints[joint].rest)
            .chain([rig.anatomy.segment(leg.foot()).place]);
        let bones =
            joints.iter().zip(ends).map(|(&joint, end)| (joint, end - rig.joints[joint].rest)).collect();
        let (folds, theirs) = (rig.anatomy.folds(leg), canonical.folds(leg));
        // A leg of the same build shows how the joints share the work.
        let is_alike = folds.len() == theirs.len()
            && folds
                .iter()
                .zip(&theirs)
                .all(|(a, b)| a.hinge.dot(b.hinge) > 0.0 && a.is_pillar() == b.is_pillar());
        let angles = |(at, own): (usize, &Fold)| {
            let Some(their) = theirs.get(at).filter(|_| is_alike) else {
                return vec![own.rest; canonical.timeline.steps + 1];
            };
            let [above, below] = their.roles.map(|role| &canonical.track(role).rotations);
            let angle =
                |(above, below): (&Quat, &Quat)| own.rest + their.angle([*above, *below]) - their.rest;
            above
                .iter()
                .zip(below)
                .map(|turns| angle(turns).clamp(own.rest.min(0.0), FOLDED.max(own.rest)))
                .collect()
        };
        Self {
            bones,
            foot: rig.joint(leg.foot()),
            angles: folds.iter().enumerate().map(angles).collect(),
            folds,
        }
    }

    fn reach(&self, rig: &TargetRig, canonical: &CanonicalMotion, goals: &[Vec3], poses: &mut [ModelPose]) {
        let (Some(&(upper, _)), Some(&(shin, _))) = (self.bones.first(), self.bones.last()) else { return };
        let spans: Vec<_> =
            poses.iter().zip(goals).map(|(pose, goal)| goal - pose.positions[upper]).collect();
        let amounts: Vec<_> =
            spans.iter().enumerate().map(|(frame, span)| self.amount(frame, span.length())).collect();
        let (amounts, mut ankle) = (canonical.timeline.blur(&amounts, SMOOTH), Quat::IDENTITY);
        for (frame, pose) in poses.iter_mut().enumerate() {
            let girdle = rig.joints[upper].carrier.map_or(Quat::IDENTITY, |joint| pose.rotations[joint]);
            let swing = arc(girdle * self.span(frame, amounts[frame]), spans[frame]) * girdle;
            for (&(joint, _), turn) in self.bones.iter().zip(self.turns(frame, amounts[frame])) {
                pose.rotations[joint] = swing * turn;
            }
            rig.hang(pose, upper);
            // A hoof that a folded knee has turned over would wring a leg that has no such knee.
            if let Some(foot) = self.foot {
                let [from, to] = [shin, foot].map(|joint| pose.rotations[joint]);
                // The way round is that of the frame before, even past a half turn.
                ankle = from.inverse() * to * ankle.dot(from.inverse() * to).signum();
                let kept = Quat::from_scaled_axis(ankle.to_scaled_axis().clamp_length_max(ANKLE));
                rig.turn(pose, foot, from * kept * to.inverse());
            }
        }
    }

    /// How far the leg folds to span a length, from stretched at -1 to folded at 1. It eases into both.
    fn amount(&self, frame: usize, length: f32) -> f32 {
        let spanned = |amount: f32| self.span(frame, amount).length();
        let now = spanned(0.0);
        let room = (spanned(if length > now { -1.0 } else { 1.0 }) - now).abs().max(1e-6);
        let (wanted, mut low, mut high) = (now + room * ((length - now) / room).tanh(), -1.0, 1.0);
        for _ in 0..16 {
            let middle = f32::midpoint(low, high);
            if spanned(middle) > wanted { low = middle } else { high = middle }
        }
        low
    }

    /// Each bone's turn against the first.
    fn turns(&self, frame: usize, amount: f32) -> impl Iterator<Item = Quat> {
        let all_pillars = self.folds.iter().all(Fold::is_pillar);
        let bends = self.folds.iter().zip(&self.angles).map(move |(fold, angles)| {
            let (from, is_late) = (angles[frame], fold.is_pillar() && !all_pillars);
            let change = match amount {
                ..0.0 => amount * (1.0 - STRETCHED) * from.max(0.0),
                _ => (FOLDED - from).max(0.0) * if is_late { amount.powf(LATE) } else { amount },
            };
            Quat::from_axis_angle(fold.hinge, from + change - fold.rest)
        });
        [Quat::IDENTITY].into_iter().chain(bends).scan(Quat::IDENTITY, |turn, bend| {
            *turn *= bend;
            Some(*turn)
        })
    }

    fn span(&self, frame: usize, amount: f32) -> Vec3 {
        self.bones.iter().zip(self.turns(frame, amount)).map(|((_, bone), turn)| turn * *bone).sum()
    }
}
