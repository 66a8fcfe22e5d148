//! A pose in an animator's terms, and the keys that it comes to. Angles are in degrees.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{EulerRot, Mat3, Quat, Vec3};

use super::actor::{ANKLE_HEIGHT, BALL, HEEL, SHIN, SOCKET, THIGH, actor};
use crate::measure::timeline::smoothstep;
use crate::rig::role::Finger;
use crate::rig::{Channel, Clip, Interpolation, Property, Role, Side};

const KEYS_PER_S: f32 = 60.0;

/// Places and turns are in character space.
pub(super) struct Posture {
    pub hips: Vec3,
    pub pelvis: Quat,
    pub chest: Quat,
    pub head: Quat,
    pub feet: [Foot; 2],
    pub arms: [Arm; 2],
    /// Tips a blade in the right fist toward the line of the forearm.
    pub wrist: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Foot {
    pub ankle: Vec3,
    /// Toes up is positive.
    pub pitch: f32,
    /// Toes to the left is positive.
    pub yaw: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Arm {
    /// Forward from hanging.
    pub swing: f32,
    /// Outward from hanging.
    pub spread: f32,
    pub elbow: f32,
}

impl Foot {
    /// Rolled onto the heel or the ball, which stays where it is when the flat foot stands on `print`.
    pub fn rolled(print: Vec3, pitch: f32) -> Self {
        let pivot = if pitch > 0.0 { HEEL } else { BALL };
        Self { ankle: print + Vec3::Y * ANKLE_HEIGHT + pivot - pitched(pitch) * pivot, pitch, yaw: 0.0 }
    }
}

fn pitched(pitch: f32) -> Quat {
    turn(0.0, -pitch, 0.0)
}

/// Turned to the left, leaning forward, and with the left side raised.
pub(super) fn turn(yaw: f32, lean: f32, roll: f32) -> Quat {
    Quat::from_euler(EulerRot::YXZ, yaw.to_radians(), lean.to_radians(), roll.to_radians())
}

pub(super) fn frames(duration: f32, posture: impl Fn(f32) -> Posture) -> Vec<Posture> {
    (0..=(duration * KEYS_PER_S).round() as usize).map(|frame| posture(frame as f32 / KEYS_PER_S)).collect()
}

impl Posture {
    /// From the hip joint to the ankle.
    pub fn leg(&self, side: Side) -> Vec3 {
        self.feet[side as usize].ankle - self.hips - self.pelvis * SOCKET.with_x(SOCKET.x * side.sign())
    }

    /// Local rotations. The legs are solved here and not by the product's solver, which these motions test.
    fn rotations(&self) -> Vec<(Role, Quat)> {
        let spine = Quat::IDENTITY.slerp(self.pelvis.inverse() * self.chest, 1.0 / 3.0);
        let neck = Quat::IDENTITY.slerp(self.chest.inverse() * self.head, 0.5);
        let mut all = vec![(Role::Hips, self.pelvis), (Role::Neck, neck), (Role::Head, neck)];
        all.extend([Role::Spine, Role::Chest, Role::UpperChest].map(|role| (role, spine)));
        for side in Side::BOTH {
            let (Foot { ankle, pitch, yaw }, leg) = (self.feet[side as usize], self.leg(side));
            let corner = |a: f32, b: f32, facing: f32| {
                ((a * a + b * b - facing * facing) / (2.0 * a * b)).min(1.0).acos()
            };
            let (at_hip, at_ankle) = (corner(THIGH, leg.length(), SHIN), corner(SHIN, leg.length(), THIGH));
            let up = -leg.normalize();
            let hinge = (turn(yaw, 0.0, 0.0) * Vec3::X).reject_from(up).normalize();
            let straight = Quat::from_mat3(&Mat3::from_cols(hinge, up, hinge.cross(up)));
            let (thigh, shin) =
                (straight * Quat::from_rotation_x(-at_hip), straight * Quat::from_rotation_x(at_ankle));
            // Toes lie flat on the floor while the heel is up, and straighten as they leave it.
            let lifted = (ankle + pitched(pitch) * BALL).y - ANKLE_HEIGHT - BALL.y;
            let toe_bend = -pitch.min(0.0) * (1.0 - smoothstep(0.0, 0.14, lifted));

            let (Arm { swing, spread, elbow }, sign) = (self.arms[side as usize], side.sign());
            let wrist = if side == Side::Right { self.wrist } else { 0.0 };
            all.extend([
                (Role::UpperLeg(side), self.pelvis.inverse() * thigh),
                (Role::LowerLeg(side), thigh.inverse() * shin),
                (Role::Foot(side), shin.inverse() * turn(yaw, -pitch, 0.0)),
                (Role::Toes(side), pitched(toe_bend)),
                (Role::Shoulder(side), turn(-sign * 0.1 * swing, 0.0, -sign * 4.0)),
                (Role::UpperArm(side), turn(0.0, -swing, sign * (spread - 86.0))),
                (Role::LowerArm(side), turn(-sign * elbow, 0.0, 0.0)),
                (Role::Hand(side), turn(-sign * 0.12 * swing - wrist, 0.0, 0.0)),
            ]);
            for (finger, segment) in Finger::ALL.into_iter().flat_map(|f| (0..3).map(move |n| (f, n))) {
                let curl = if finger == Finger::Thumb {
                    turn(sign * 12.0, 16.0, 0.0)
                } else {
                    turn(0.0, 0.0, -sign * [52.0, 72.0, 40.0][segment])
                };
                all.push((Role::Finger(side, finger, segment as u8), curl));
            }
        }
        all
    }
}

pub(super) fn keyed(name: String, postures: &[Posture]) -> Clip {
    let roles = actor().roles;
    let times: Arc<[f32]> = (0..postures.len()).map(|frame| frame as f32 / KEYS_PER_S).collect();
    let mut tracks = BTreeMap::<_, Vec<f32>>::new();
    for posture in postures {
        tracks
            .entry((roles[&Role::Hips], Property::Translation))
            .or_default()
            .extend(posture.hips.to_array());
        for (role, rotation) in posture.rotations() {
            let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
            tracks
                .entry((roles[&role], Property::Rotation))
                .or_default()
                .extend(rotation.normalize().to_array());
        }
    }
    let channel = |((node, property), values)| Channel {
        node,
        property,
        interpolation: Interpolation::Linear,
        times: times.clone(),
        values,
    };
    Clip { name, channels: tracks.into_iter().map(channel).collect(), facts: None, ..Clip::default() }
}
