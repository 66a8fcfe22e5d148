//! A move on one character as a list of numbers, and the arms that follow from them in any frame.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Quat, Vec3};
use parry3d::math::Pose;

use super::arm::{ArmPose, Bones};
use super::beat::Moment;
use super::scene::{Frame, Scene};
use crate::measure::timeline::smoothstep;
use crate::rig::rotations::aim;

// Where each part of a plan starts among its numbers.
/// The arm that presents the target: an `ArmPose`.
pub(super) const HOLDER: usize = 0;
/// Where a partner stands: to the lead's left, and ahead.
pub(super) const STAND: usize = 7;
/// How far the chin is raised, for a big head to make room.
pub(super) const CHIN: usize = 9;
/// The striking elbow's swivel at contact.
pub(super) const SWIVEL: usize = 10;
/// The striker's angle on the face, and its two tilts off it.
pub(super) const ANGLE: usize = 11;
pub(super) const TILT: usize = 12;
/// The place on the face and along the blade, in fractions of what each allows.
pub(super) const SPOT: usize = 14;
pub(super) const SLIDE: usize = 16;
/// The cocked pose: its angle off the face, how far the wrist has moved (in arm lengths, along the face's axes
/// and normal), and the change in swivel.
pub(super) const COCK: usize = 17;
pub(super) const LIFT: usize = 18;
pub(super) const COCK_SWIVEL: usize = 21;
/// How far the wrist strays from a straight line on its way to the top.
pub(super) const BULGE: usize = 22;
/// The top of the wind-up: an `ArmPose`.
pub(super) const TOP: usize = BULGE + 3;
/// How far each of the two arms strays on its way from the base pose and back: an `ArmPose` each.
pub(super) const DETOUR: usize = TOP + ArmPose::NUMBERS;
pub(super) const HOLDER_DETOUR: usize = DETOUR + ArmPose::NUMBERS;
pub(super) const NUMBERS: usize = HOLDER_DETOUR + ArmPose::NUMBERS;

/// Up to this fraction of the swing, the striker only hinges off the face.
pub(super) const HINGE_ONLY: f32 = 0.35;
/// And here it is fully cocked.
const COCKED: f32 = 0.55;
/// How far a blow pushes the target back, in metres.
const RECOIL: f32 = 0.015;

#[derive(Debug, Clone, Copy)]
pub(super) struct Plan {
    pub x: [f32; NUMBERS],
    /// Which of the scene's pads meets which of its faces.
    pub pad: usize,
    pub face: usize,
    /// How far out of the face's plane the pad is when the surfaces are at their clearance.
    pub standoff: f32,
    /// Whether a blow pushes the target back.
    pub recoils: bool,
}

/// The contact, in the target's reference space.
pub(super) struct Touch {
    /// Of the striker.
    pub pose: Pose,
    /// The point that lands, in the striker's reference space.
    pub point: Vec3,
    pub hinge: Vec3,
}

#[derive(Clone, Copy)]
pub(super) struct Posed {
    pub pose: ArmPose,
    pub bones: Bones,
}

/// In the striker's chest's frame.
pub(super) struct Arms {
    pub striking: Posed,
    pub holding: Option<Posed>,
    pub target: Pose,
    pub chin: f32,
    /// Takes points to where they would be against the head, were its chin not raised.
    pub against_head: Affine3A,
    /// From the holder's chest's frame.
    pub across: Pose,
}

impl Plan {
    pub fn vector(&self, start: usize) -> Vec3 {
        Vec3::from_slice(&self.x[start..])
    }

    pub fn arm(&self, start: usize) -> ArmPose {
        ArmPose::from_slice(&self.x[start..])
    }

    pub fn set_arm(&mut self, start: usize, pose: ArmPose) {
        self.x[start..][..ArmPose::NUMBERS].copy_from_slice(&pose.to_array());
    }

    /// From a partner's body space into the lead's.
    pub fn stand(&self) -> Pose {
        Pose::from_parts(Vec3::new(self.x[STAND], 0.0, self.x[STAND + 1]), Quat::from_rotation_y(PI))
    }

    pub fn touch(&self, scene: &Scene) -> Touch {
        let (pad, face, x) = (&scene.pads[self.pad], &scene.faces[self.face], &self.x);
        let (sin, cos) = x[ANGLE].sin_cos();
        let along = face.axes[0] * cos + face.axes[1] * sin;
        let hinge = along.cross(face.normal);
        let turn = Quat::from_scaled_axis(hinge * x[TILT] + along * x[TILT + 1])
            * aim([-pad.normal, pad.axis], [face.normal, along]);
        let point = pad.point + pad.axis * pad.slide * x[SLIDE];
        let across = face.axes[0] * face.halves[0] * x[SPOT] + face.axes[1] * face.halves[1] * x[SPOT + 1];
        let spot = face.centre + across + face.normal * self.standoff;
        Touch { pose: Pose::from_parts(spot - turn * point, turn), point, hinge }
    }

    pub fn arms(&self, scene: &Scene, touch: &Touch, frame: &Frame, moment: Moment) -> Arms {
        let (arm, face, x) = (&scene.arm, &scene.faces[self.face], &self.x);
        let hold = |pose: ArmPose| {
            let holder = scene.holder.as_ref()?;
            Some(Posed { pose, bones: holder.bones(&frame.sockets[1], &pose) })
        };
        let across = match scene.standoff {
            Some(_) => frame.chests[0].inv_mul(&(self.stand() * frame.chests[1])),
            None => Pose::IDENTITY,
        };
        let placed = |holding: Option<Posed>| holding.map_or(frame.anchor, |posed| across * posed.bones.hand);
        let mut holding = hold(self.arm(HOLDER));
        let recoil = if self.recoils { RECOIL * moment.recoil * (1.0 - scene.mirror()) } else { 0.0 };
        if let (Some(holder), Some(Posed { pose, bones })) = (&scene.holder, holding)
            && (recoil > 0.0 || frame.shake != 0.0)
        {
            let moved = Vec3::Y * frame.shake - bones.hand.rotation * face.normal * recoil;
            holding = hold(ArmPose { reach: pose.reach + holder.sided(moved) / holder.length, ..pose });
        }
        let target = placed(holding);

        let cocked = (FRAC_PI_2 * (moment.away / COCKED).min(1.0)).sin();
        let wrist = touch.pose.transform_point(arm.rest[2]);
        let lift = face.axes[0] * x[LIFT] + face.axes[1] * x[LIFT + 1] + face.normal * x[LIFT + 2];
        let turn = Quat::from_axis_angle(touch.hinge, x[COCK] * cocked) * touch.pose.rotation;
        let hand = target * Pose::from_parts(wrist + lift * arm.length * cocked - turn * arm.rest[2], turn);
        let swivel = x[SWIVEL] + x[COCK_SWIVEL] * cocked;
        let mut pose = arm.reaching(&frame.sockets[0], &hand, swivel);
        if arm.stiff {
            // The hand cannot turn as asked, so the wrist makes up for where that leaves the point.
            for _ in 0..2 {
                let landed = arm.bones(&frame.sockets[0], &pose).hand.transform_point(touch.point);
                pose.reach += arm.sided(hand.transform_point(touch.point) - landed) / arm.length * 0.6;
            }
        }

        let wound = winding(moment.away);
        let is_strike = scene.script.strike.is_some();
        pose = pose.lerp(if is_strike { self.arm(TOP) } else { frame.base[0] }, wound);
        pose.reach += self.vector(BULGE) * midway(wound);
        if let Some(Posed { pose: mut presented, .. }) = holding.filter(|_| moment.away > 0.0) {
            if is_strike && scene.mirror() > 0.0 {
                let landing = arm.reaching(&frame.sockets[0], &(target * touch.pose), x[SWIVEL]);
                presented = presented + (pose - landing) * scene.mirror();
            }
            // The target is there before the hand that reaches for it.
            let lowered = if is_strike { moment.rest } else { smoothstep(0.5, 1.0, moment.away) };
            holding =
                hold(presented.lerp(frame.base[1], lowered) + self.arm(HOLDER_DETOUR) * midway(lowered));
        }
        let rest = if is_strike { moment.rest } else { wound };
        pose = pose.lerp(frame.base[0], if is_strike { rest } else { 0.0 }) + self.arm(DETOUR) * midway(rest);
        let striking = Posed { pose, bones: arm.bones(&frame.sockets[0], &pose) };
        let (chin, target) = (x[CHIN] * (1.0 - rest), placed(holding));
        let lower = Quat::from_rotation_x(chin);
        let against_head = Affine3A::from_rotation_translation(lower, frame.head - lower * frame.head);
        let holding = holding.map(|posed| Posed { bones: posed.bones.moved(&across), ..posed });
        Arms { striking, holding, target, chin, against_head, across }
    }
}

/// How far the arm has gone from the cocked pose to the top.
pub(super) fn winding(away: f32) -> f32 {
    let fraction = ((away - HINGE_ONLY) / (1.0 - HINGE_ONLY)).max(0.0);
    fraction * fraction * (2.0 - fraction)
}

/// 0 at both ends of a way, and 1 in its middle.
fn midway(fraction: f32) -> f32 {
    4.0 * fraction * (1.0 - fraction)
}
