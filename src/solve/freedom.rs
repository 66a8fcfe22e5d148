//! The ways in which the solver may move a body, and how each moves a point of it.

use glam::{Affine3A, Quat, Vec3, Vec3A};

use super::Coil;
use super::tuning::WRIST_TWIST;
use crate::body::target_rig::ModelPose;
use crate::body::{BodyModel, ChainRole};

/// What a degree of freedom moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Motion {
    Sway,
    Rise,
    Pelvis,
    Spine,
    Neck,
    Thigh,
    Knee,
    Ankle,
    Toes,
    Spring,
    Shoulder,
    Elbow,
    Wrist,
    Appendage,
}

impl Motion {
    /// Whether it leaves the pelvis and the legs where they are.
    pub(super) fn is_upper(self) -> bool {
        matches!(
            self,
            Self::Spine | Self::Neck | Self::Shoulder | Self::Elbow | Self::Wrist | Self::Appendage
        )
    }
}

pub(super) struct Freedoms {
    /// One per degree of freedom. The first three move the whole body.
    pub motions: Vec<Motion>,
    /// One per joint of the body.
    pub joints: Vec<Joint>,
}

#[derive(Clone, Default)]
pub(super) struct Joint {
    pub carrier: Option<usize>,
    /// A thigh keeps its direction when the pelvis turns, and a foot when the leg does.
    pub keeps_direction: bool,
    /// The first degree of freedom that turns it, and the axis of each in the reference pose.
    pub first: usize,
    pub axes: Vec<Vec3>,
    /// The degree of freedom that slides it along its carrier, and which way in the reference pose.
    pub slide: Option<(usize, Vec3)>,
    /// The nearest joint above it that the solver turns or slides.
    pub above: Option<usize>,
}

/// A pose with an offset added.
#[derive(Clone)]
pub(super) struct Posed {
    pub pose: ModelPose,
    /// The nodes' matrices.
    pub world: Vec<Affine3A>,
    /// Per joint, how it has turned from the pose without the offset.
    changes: Vec<Quat>,
    /// Per joint, its axes and its slide in body space.
    pub axes: Vec<[Vec3A; 4]>,
    /// The weights of the current span's controls.
    pub weights: Vec3,
}

impl Posed {
    pub fn new(model: &BodyModel) -> Self {
        let (pose, count) = (model.rig.reference(), model.rig.joints.len());
        let (changes, axes) = (vec![Quat::IDENTITY; count], vec![[Vec3A::ZERO; 4]; count]);
        Self { pose, world: model.rig.rest.clone(), changes, axes, weights: Vec3::ZERO }
    }
}

impl Freedoms {
    pub fn new(model: &BodyModel, coils: &[Coil]) -> Self {
        let body = &model.rig.joints[..model.rig.joints[0].carried.end];
        let mut joints: Vec<_> =
            body.iter().map(|j| Joint { carrier: j.carrier, ..Joint::default() }).collect();
        let mut motions = vec![Motion::Sway, Motion::Rise, Motion::Sway];
        // The joints share the turn equally.
        let mut free = |motion: Motion, shared: &[usize], axes: &[Vec3]| {
            for &joint in shared {
                joints[joint].first = motions.len();
                joints[joint].axes = axes.iter().map(|axis| axis / shared.len() as f32).collect();
                joints[joint].keeps_direction =
                    matches!(motion, Motion::Pelvis | Motion::Thigh | Motion::Ankle);
            }
            motions.extend(axes.iter().map(|_| motion));
        };
        free(Motion::Pelvis, &[0], &Vec3::AXES);
        for chain in &model.chains {
            let all: Vec<_> = chain.links.iter().flatten().map(|link| link.joint).collect();
            let motions: &[_] = match chain.role {
                ChainRole::Leg => &[Motion::Thigh, Motion::Knee, Motion::Ankle, Motion::Toes],
                ChainRole::Arm => &[Motion::Shoulder, Motion::Elbow, Motion::Wrist],
                ChainRole::Spine => &[Motion::Spine],
                ChainRole::Neck => &[Motion::Neck],
                ChainRole::Appendage => &[Motion::Appendage],
            };
            if let &[motion] = motions {
                free(motion, &all, &Vec3::AXES);
                continue;
            }
            chain
                .folds
                .iter()
                .for_each(|([_, below], fold)| free(Motion::Knee, &[below.joint], &[fold.hinge]));
            for (index, (link, &motion)) in chain.links.iter().zip(motions).enumerate() {
                match (link, chain.links[index.saturating_sub(1)]) {
                    (Some(link), Some(above)) if motion == Motion::Elbow => {
                        let across = chain.hinge.cross(chain.direction);
                        free(
                            motion,
                            &[link.joint],
                            &[chain.hinge, across].map(|axis| above.align * axis * chain.flex),
                        );
                    }
                    (Some(link), Some(above)) if motion == Motion::Wrist => {
                        let axes =
                            [chain.direction * WRIST_TWIST, chain.hinge, chain.hinge.cross(chain.direction)];
                        free(motion, &[link.joint], &axes.map(|axis| above.align * axis));
                    }
                    (Some(link), Some(above)) if index % 2 == 1 => {
                        let flex = if index == 1 { chain.flex } else { 1.0 };
                        free(motion, &[link.joint], &[above.align * chain.hinge * flex]);
                    }
                    (Some(link), _) if index % 2 == 0 => free(motion, &[link.joint], &Vec3::AXES),
                    _ => {}
                }
            }
        }
        for coil in coils {
            coil.sliders.iter().for_each(|&(joint, way)| joints[joint].slide = Some((motions.len(), way)));
            motions.push(Motion::Spring);
        }
        for index in 0..joints.len() {
            joints[index].above = joints[index].carrier.and_then(|carrier| {
                let joint = &joints[carrier];
                if joint.axes.is_empty() && joint.slide.is_none() { joint.above } else { Some(carrier) }
            });
        }
        Self { motions, joints }
    }

    /// Sets the pose and the axes of `posed` to `base` moved by `offset`.
    pub fn apply(&self, base: &ModelPose, offset: &[f32], posed: &mut Posed) {
        let Posed { pose, changes, axes, .. } = posed;
        for (index, joint) in self.joints.iter().enumerate() {
            let mut change = Quat::IDENTITY;
            pose.positions[index] = match joint.carrier {
                Some(carrier) => {
                    change = changes[carrier];
                    let mut position =
                        pose.positions[carrier] + change * (base.positions[index] - base.positions[carrier]);
                    if let Some((freedom, way)) = joint.slide {
                        axes[index][3] = pose.rotations[carrier] * Vec3A::from(way);
                        position += Vec3::from(axes[index][3]) * offset[freedom];
                    }
                    position
                }
                None => base.positions[index] + Vec3::from_slice(offset),
            };
            if !joint.axes.is_empty() {
                // An offset that holds still does so against the joint that it hangs from.
                let frame = match joint.carrier.filter(|_| !joint.keeps_direction) {
                    Some(carrier) => base.rotations[carrier],
                    None => base.rotations[index],
                };
                let before = if joint.keeps_direction { frame } else { change * frame };
                let turn: Vec3 =
                    joint.axes.iter().zip(&offset[joint.first..]).map(|(axis, by)| axis * by).sum();
                for (posed, &axis) in axes[index].iter_mut().zip(&joint.axes) {
                    // The derivative of the exponential map, to second order.
                    let across = turn.cross(axis);
                    *posed = before * Vec3A::from(axis + across * 0.5 + turn.cross(across) / 6.0);
                }
                change = (before * Quat::from_scaled_axis(turn) * frame.inverse()).normalize();
            }
            changes[index] = change;
            pose.rotations[index] = change * base.rotations[index];
        }
    }

    /// Sets `offset` to one that takes the arms of `base` a fraction of the way to the reference pose.
    pub fn open_arms(&self, base: &ModelPose, fraction: f32, offset: &mut [f32]) {
        offset.fill(0.0);
        for (index, joint) in self.joints.iter().enumerate() {
            let is_arm =
                matches!(self.motions[joint.first], Motion::Shoulder | Motion::Elbow | Motion::Wrist);
            let Some(carrier) = joint.carrier.filter(|_| is_arm) else { continue };
            let back = base.rotations[index].inverse() * base.rotations[carrier];
            let turn = (back * back.w.signum()).to_scaled_axis() * fraction;
            joint
                .axes
                .iter()
                .zip(&mut offset[joint.first..])
                .for_each(|(axis, by)| *by = turn.dot(*axis) / axis.length_squared().max(1e-3));
        }
    }

    /// Tells `add` how fast each degree of freedom moves a point that rides on `joint`, along `direction`.
    #[inline]
    pub fn of_point(
        &self,
        posed: &Posed,
        joint: usize,
        point: Vec3A,
        direction: Vec3A,
        mut add: impl FnMut(usize, f32),
    ) {
        let (mut tip, mut next) = (point, (joint < self.joints.len()).then_some(joint));
        while let Some(index) = next {
            let (joint, pivot) = (&self.joints[index], Vec3A::from(posed.pose.positions[index]));
            let moment = (tip - pivot).cross(direction);
            (0..joint.axes.len())
                .for_each(|axis| add(joint.first + axis, posed.axes[index][axis].dot(moment)));
            if let Some((freedom, _)) = joint.slide {
                add(freedom, posed.axes[index][3].dot(direction));
            }
            (tip, next) = (if joint.keeps_direction { pivot } else { tip }, joint.above);
        }
        (0..3).for_each(|axis| add(axis, direction[axis]));
    }

    /// Tells `add` how fast each degree of freedom turns `joint` about `axis`.
    pub fn of_turn(&self, posed: &Posed, joint: usize, axis: Vec3A, mut add: impl FnMut(usize, f32)) {
        let mut next = Some(joint);
        while let Some(index) = next {
            let joint = &self.joints[index];
            (0..joint.axes.len()).for_each(|own| add(joint.first + own, posed.axes[index][own].dot(axis)));
            next = joint.above.filter(|_| !joint.keeps_direction);
        }
    }
}
