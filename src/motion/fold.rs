//! Poses a creature's leg by where the source puts its foot, so that it keeps its own stance and folds its own way.

use glam::{Quat, Vec3};

use super::retarget::leg_scale;
use crate::body::target_rig::{ModelPose, TargetRig};
use crate::measure::canonical::CanonicalMotion;
use crate::measure::creature::Fold;
use crate::rig::rotations::arc;
use crate::rig::{Bone, Leg};

/// Radians that a joint folds by at most, and the fraction of its bend that it keeps at full stretch.
const FOLDED: f32 = 2.5;
const STRETCHED: f32 = 0.1;
/// A pillar folds as this power of how far the other joints do.
const LATE: f32 = 1.6;

pub(super) struct FoldedLeg {
    /// From the top down: each long bone's joint, and the way to the next in the stance.
    bones: Vec<(usize, Vec3)>,
    folds: Vec<Fold>,
    /// Per frame: from the top of the leg to its foot, as the girdle sees it.
    spans: Vec<Vec3>,
    /// Per fold and frame, the angle to start from.
    angles: Vec<Vec<f32>>,
}

impl FoldedLeg {
    pub fn new(rig: &TargetRig, canonical: &CanonicalMotion, leg: Leg) -> Option<Self> {
        let joints: Vec<_> = Bone::ALL[..3].iter().filter_map(|&bone| rig.joint(leg.role(bone))).collect();
        let foot = rig.anatomy.segment(leg.foot()).place;
        let ends = joints.iter().skip(1).map(|&joint| rig.joints[joint].rest).chain([foot]);
        let bones =
            joints.iter().zip(ends).map(|(&joint, end)| (joint, end - rig.joints[joint].rest)).collect();
        let (stance, scale) = (foot - rig.joints[*joints.first()?].rest, leg_scale(rig));
        let spans = canonical.footwork(leg).into_iter().map(|step| stance + scale * step).collect();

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
        Some(Self { bones, spans, angles: folds.iter().enumerate().map(angles).collect(), folds })
    }

    /// Sets the turns of the long bones. The trunk must have its own.
    pub fn pose(&self, rig: &TargetRig, frame: usize, pose: &mut ModelPose) {
        let length = |amount: f32| self.span(frame, amount).length();
        let (now, room, mut wanted) = (length(0.0), length(-1.0) - length(0.0), self.spans[frame].length());
        if wanted > now {
            // It eases into full stretch, so that no joint snaps straight.
            wanted = now + room * ((wanted - now) / room.max(1e-6)).tanh();
        }
        let (mut low, mut high) = (-1.0, 1.0);
        for _ in 0..16 {
            let middle = f32::midpoint(low, high);
            if length(middle) > wanted { low = middle } else { high = middle }
        }
        let girdle =
            rig.joints[self.bones[0].0].carrier.map_or(Quat::IDENTITY, |joint| pose.rotations[joint]);
        let swing = girdle * arc(self.span(frame, low), self.spans[frame]);
        for (&(joint, _), turn) in self.bones.iter().zip(self.turns(frame, low)) {
            pose.rotations[joint] = swing * turn;
        }
    }

    /// Each bone's turn against the first. `amount` runs from stretched at -1 to folded at 1.
    fn turns(&self, frame: usize, amount: f32) -> impl Iterator<Item = Quat> {
        let all_pillars = self.folds.iter().all(Fold::is_pillar);
        let bends = self.folds.iter().zip(&self.angles).map(move |(fold, angles)| {
            let from = angles[frame];
            let change = match amount {
                ..0.0 => amount * (1.0 - STRETCHED) * from.max(0.0),
                _ => {
                    (FOLDED - from).max(0.0)
                        * if fold.is_pillar() && !all_pillars { amount.powf(LATE) } else { amount }
                }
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
