//! The one two-bone solver.

use glam::Vec3;

use crate::body::target_rig::{ModelPose, TargetRig};
use crate::rig::rotations::arc;

/// Bends a limb so that its end lands on `target`. All points are in one space.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TwoBone {
    pub target: Vec3,
    /// The middle joint bends toward this point.
    pub pole: Vec3,
    /// Fraction of full reach from which the limb eases off, so that a knee never snaps straight. 1 turns that off.
    pub soften: f32,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Solved {
    pub middle: Vec3,
    /// Short of the target where that is out of reach.
    pub end: Vec3,
}

impl TwoBone {
    /// Keeps the root where it is, and both bones' lengths.
    pub fn solve(&self, [root, middle, end]: [Vec3; 3]) -> Solved {
        let (upper, lower) = (root.distance(middle), middle.distance(end));
        let toward =
            (self.target - root).try_normalize().or((end - root).try_normalize()).unwrap_or(Vec3::NEG_Y);
        let (wanted, full) = (root.distance(self.target), upper + lower);
        let (hard, soft) = (full * self.soften, full * (1.0 - self.soften));
        let eased =
            if wanted > hard && soft > 0.0 { full - soft * ((hard - wanted) / soft).exp() } else { wanted };
        let reach = eased.min(full).max((upper - lower).abs());

        let across = |point: Vec3| {
            let offset = (point - root).reject_from_normalized(toward);
            (offset.length() > 1e-5 * full).then(|| offset.normalize())
        };
        let outward = across(self.pole).or(across(middle)).unwrap_or_else(|| toward.any_orthonormal_vector());
        let along =
            if reach > 0.0 { (reach * reach + upper * upper - lower * lower) / (2.0 * reach) } else { 0.0 };
        let middle = root + toward * along + outward * (upper * upper - along * along).max(0.0).sqrt();
        Solved { middle, end: root + toward * reach }
    }
}

/// Moves the last of a limb's `joints`, which keeps its rotation.
pub(super) fn shift_end(rig: &TargetRig, pose: &mut ModelPose, joints: [usize; 3], by: Vec3) {
    let (old, [upper, lower, end]) = (joints.map(|joint| pose.positions[joint]), joints);
    let (new, turn) =
        (TwoBone { target: old[2] + by, pole: old[1], soften: 1.0 }.solve(old), pose.rotations[end]);
    rig.turn(pose, upper, arc(old[1] - old[0], new.middle - old[0]));
    rig.turn(pose, lower, arc(pose.positions[end] - new.middle, new.end - new.middle));
    rig.turn(pose, end, turn * pose.rotations[end].inverse());
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEG: [Vec3; 3] = [Vec3::ZERO, Vec3::new(0.0, -0.5, 0.1), Vec3::new(0.0, -0.9, 0.0)];

    fn solve(limb: [Vec3; 3], target: Vec3, pole: Vec3, soften: f32) -> Solved {
        let solved = TwoBone { target, pole, soften }.solve(limb);
        assert!((solved.middle.distance(limb[0]) - limb[1].distance(limb[0])).abs() < 1e-5, "{solved:?}");
        assert!((solved.end.distance(solved.middle) - limb[2].distance(limb[1])).abs() < 1e-5, "{solved:?}");
        solved
    }

    #[test]
    fn reaches_the_target_and_bends_toward_the_pole() {
        let solved = solve(LEG, Vec3::new(0.0, -0.6, 0.2), Vec3::X, 0.98);
        assert!(solved.end.distance(Vec3::new(0.0, -0.6, 0.2)) < 1e-6);
        assert!(solved.middle.x > 0.2);
    }

    #[test]
    fn a_target_out_of_reach_straightens_the_limb_toward_it() {
        let full = LEG[1].length() + LEG[1].distance(LEG[2]);
        assert!(solve(LEG, Vec3::NEG_Y * 2.0, Vec3::Z, 1.0).end.distance(Vec3::NEG_Y * full) < 1e-5);
    }

    #[test]
    fn a_soft_limb_is_still_bent_at_full_reach() {
        let target = Vec3::NEG_Y * (LEG[1].length() + LEG[1].distance(LEG[2]));
        assert!(solve(LEG, target, Vec3::Z, 0.95).middle.z > 0.05);
        assert!(solve(LEG, target, Vec3::Z, 1.0).middle.z < 0.001);
    }

    #[test]
    fn a_pole_in_line_with_the_target_keeps_the_bend() {
        assert!(solve(LEG, Vec3::NEG_Y * 0.6, Vec3::NEG_Y, 1.0).middle.z > 0.2);
    }

    #[test]
    fn a_target_at_the_root_folds_the_limb() {
        assert!(solve(LEG, Vec3::ZERO, Vec3::Z, 1.0).end.length() < 0.1);
    }

    #[test]
    fn bones_of_zero_length_stay_finite() {
        assert!(solve([Vec3::ZERO; 3], Vec3::X, Vec3::Z, 0.9).end.is_finite());
        assert!(solve([Vec3::ZERO, Vec3::ZERO, Vec3::NEG_Y], Vec3::X, Vec3::Z, 0.9).middle.is_finite());
    }
}
