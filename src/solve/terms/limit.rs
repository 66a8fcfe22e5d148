//! Joints stay within their range, or go no farther past it than the source took them. Springs stay within theirs,
//! and legs within a robe.

use glam::{Quat, Vec3};

use super::Sample;
use crate::body::humanoid::is_robed;
use crate::body::target_rig::ModelPose;
use crate::body::{BodyModel, ChainRole, Link};
use crate::rig::rotations::{twist_about, twist_rate};
use crate::rig::{Role, Side};
use crate::solve::Coil;
use crate::solve::rows::Rows;
use crate::solve::tuning::ROBE;

/// Degrees. A knee or an elbow that is quite straight could bend either way, so neither ever is.
const KNEE: [f32; 2] = [2.0, 145.0];
const ELBOW: [f32; 2] = [0.0, 145.0];
/// How far an elbow bends sideways.
const CARRYING: f32 = 25.0;
const TOES: [f32; 2] = [-50.0, 15.0];
/// Degrees of swing, and of twist each way.
const SPINE: [f32; 2] = [45.0, 45.0];
const NECK: [f32; 2] = [45.0, 65.0];
const ANKLE: [f32; 2] = [45.0, 35.0];
const WRIST: [f32; 2] = [60.0, 110.0];
/// A limit is watched from this many times a stage's `near`, in radians for its metres.
const NEAR: f32 = 5.0;

pub(in crate::solve) enum Limit {
    Joint {
        links: [Link; 2],
        measure: Measure,
        axis: Vec3,
        range: [f32; 2],
        is_strict: bool,
    },
    Coil(Coil),
    /// Two joints in one robe, and how far apart they go before it tears.
    Robe([usize; 2], f32),
}

#[derive(Clone, Copy)]
pub(in crate::solve) enum Measure {
    /// The angle about the axis, or by which the axis itself is tilted.
    Twist,
    Swing,
    /// How far this direction of the second link leans toward the axis.
    Lean(Vec3),
}

pub(in crate::solve) fn of(model: &BodyModel, coils: &[Coil]) -> Vec<Limit> {
    let mut limits: Vec<_> = coils.iter().cloned().map(Limit::Coil).collect();
    for role in [Role::LowerLeg, Role::Foot].into_iter().filter(|_| is_robed(model.rig, &model.colliders)) {
        if let [Some(left), Some(right)] = Side::BOTH.map(|side| model.rig.joint(role(side))) {
            let apart = model.rig.joints[left].rest.distance(model.rig.joints[right].rest);
            limits.push(Limit::Robe([left, right], apart + ROBE[0]));
        }
    }
    for chain in &model.chains {
        let mut add = |links: [Option<Link>; 2], measure, axis, degrees: [f32; 2]| {
            let [Some(from), Some(to)] = links else { return };
            let (range, is_strict) = (degrees.map(f32::to_radians), degrees == KNEE);
            limits.push(Limit::Joint { links: [from, to], measure, axis, range, is_strict });
        };
        let whole =
            [Some(Link { joint: chain.base, align: Quat::IDENTITY }), chain.links[chain.links.len() - 1]];
        let pair = |first: usize| [chain.links[first], chain.links[first + 1]];
        let (ball, [swing, twist]) = match chain.role {
            ChainRole::Spine => (whole, SPINE),
            ChainRole::Neck => (whole, NECK),
            ChainRole::Appendage => continue,
            ChainRole::Arm => {
                add(pair(0), Measure::Twist, chain.hinge, ELBOW);
                add(
                    pair(0),
                    Measure::Lean(chain.direction),
                    chain.hinge,
                    [-1.0, 1.0].map(|sign| sign * CARRYING),
                );
                (pair(1), WRIST)
            }
            ChainRole::Leg => {
                add(pair(0), Measure::Twist, chain.hinge, KNEE);
                add(pair(2), Measure::Twist, chain.hinge, TOES);
                for &(links, fold) in &chain.folds {
                    let range = [KNEE[0].min(fold.rest.to_degrees()), KNEE[1]];
                    add(
                        links.map(Some),
                        Measure::Twist,
                        fold.hinge,
                        range.map(|end| end - fold.rest.to_degrees()),
                    );
                }
                (chain.folds.last().map_or(pair(1), |([_, shin], _)| [Some(*shin), chain.links[2]]), ANKLE)
            }
        };
        add(ball, Measure::Swing, chain.direction, [f32::MIN, swing]);
        add(ball, Measure::Twist, chain.direction, [-twist, twist]);
    }
    limits
}

/// The angle, and the axis in body space about which the second link turns to make it greater.
fn angle(pose: &ModelPose, links: &[Link; 2], measure: Measure, axis: Vec3) -> (f32, Vec3) {
    let [from, to] = links.map(|link| pose.rotations[link.joint] * link.align);
    let (a, b) = (from * axis, to * axis);
    match measure {
        Measure::Twist => (twist_about(from.inverse() * to, axis), twist_rate(a, b)),
        Measure::Lean(along) => {
            ((to * along).dot(a).clamp(-1.0, 1.0).asin(), (to * along).cross(a).normalize_or_zero())
        }
        Measure::Swing => (a.angle_between(b), a.cross(b).normalize_or_zero()),
    }
}

pub(super) fn rows(sample: &Sample, rows: &mut Rows) {
    let (now, stage, freedoms) = (sample.now, sample.stage, sample.freedoms());
    for limit in &sample.window.solver.limits {
        match limit {
            &Limit::Joint { ref links, measure, axis, range, is_strict } => {
                let (value, about) = angle(&now.pose, links, measure, axis);
                for (bound, sign) in [(range[0], 1.0), (range[1], -1.0)] {
                    if sign * (value - bound) > NEAR * stage.near {
                        continue;
                    }
                    let acted = angle(&sample.window.base[sample.frame], links, measure, axis).0;
                    // Only a leg that may have to stand is unlocked.
                    let is_firm = is_strict && sign > 0.0 && sample.window.goals.floor && !sample.is_exact();
                    let allowed = if is_firm { 0.0 } else { (sign * (bound - acted)).max(0.0) };
                    rows.turn(freedoms, now, links[1].joint, about * sign);
                    rows.turn(freedoms, now, links[0].joint, -about * sign);
                    rows.positive(sign * (value - bound) + allowed + 1e-5, stage.limit);
                }
            }
            &Limit::Robe(joints, most) => {
                let [left, right] = joints.map(|joint| now.pose.positions[joint]);
                let (way, apart) = (right - left).normalize_and_length();
                if apart > most && !sample.is_exact() && !sample.window.goals.is_own {
                    rows.point(freedoms, now, joints[0], left.into(), way);
                    rows.point(freedoms, now, joints[1], right.into(), -way);
                    rows.positive(most - apart, ROBE[1]);
                }
            }
            Limit::Coil(coil) => {
                let (top, bottom, length) = coil.span(sample.model().rig, &now.pose);
                let along = (bottom - top) / length;
                for (bound, sign) in [(coil.lengths[0], 1.0), (coil.lengths[1], -1.0)] {
                    rows.point(freedoms, now, coil.ends[1].0, bottom.into(), along * sign);
                    rows.point(freedoms, now, coil.ends[0].0, top.into(), -along * sign);
                    rows.positive(sign * (length - bound), 0.3 * stage.floor);
                }
            }
        }
    }
}
