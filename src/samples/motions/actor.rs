//! The skeleton that performs the motions: long in the leg, in a T-pose, with the usual mocap names.

use glam::{Vec3, vec3};

use crate::rig::role::Finger;
use crate::rig::{Role, Side};
use crate::samples::model::{Model, Sample};

pub(super) const THIGH: f32 = 0.45;
pub(super) const SHIN: f32 = 0.44;
pub(super) const ANKLE_HEIGHT: f32 = 0.08;
/// The left hip joint, from the hips.
pub(super) const SOCKET: Vec3 = vec3(0.09, -0.06, 0.0);
pub(super) const HIPS_HEIGHT: f32 = ANKLE_HEIGHT + SHIN + THIGH - SOCKET.y;
/// The toe joint, from the ankle.
pub(super) const BALL: Vec3 = vec3(0.0, -0.065, 0.14);
/// Where the heel meets the floor, from the ankle.
pub(super) const HEEL: Vec3 = vec3(0.0, -ANKLE_HEIGHT, -0.055);

/// It has no mesh and no root: the hips carry the travel.
pub(crate) fn actor() -> Sample {
    let mut model = Model::default();
    let top = Vec3::Y * HIPS_HEIGHT;
    let hips = (model.joint("Hips", Some(Role::Hips), None, top), top);
    let mut grow = |(parent, from): (usize, Vec3), name: &str, role: Option<Role>, offset: Vec3| {
        (model.joint(name, role, Some(parent), from + offset), from + offset)
    };
    let spine = grow(hips, "Spine", Some(Role::Spine), Vec3::Y * 0.1);
    let chest = grow(spine, "Spine1", Some(Role::Chest), Vec3::Y * 0.12);
    let upper_chest = grow(chest, "Spine2", Some(Role::UpperChest), Vec3::Y * 0.13);
    let neck = grow(upper_chest, "Neck", Some(Role::Neck), Vec3::Y * 0.16);
    let head = grow(neck, "Head", Some(Role::Head), Vec3::Y * 0.09);
    grow(head, "HeadTop_End", None, Vec3::Y * 0.21);
    for side in Side::BOTH {
        let mut grow = |from, part: &str, role, offset: Vec3| {
            grow(from, &format!("{side:?}{part}"), role, offset.with_x(offset.x * side.sign()))
        };
        let shoulder = grow(upper_chest, "Shoulder", Some(Role::Shoulder(side)), vec3(0.05, 0.1, 0.0));
        let arm = grow(shoulder, "Arm", Some(Role::UpperArm(side)), Vec3::X * 0.13);
        let forearm = grow(arm, "ForeArm", Some(Role::LowerArm(side)), Vec3::X * 0.29);
        let hand = grow(forearm, "Hand", Some(Role::Hand(side)), Vec3::X * 0.27);
        for (index, (finger, name)) in
            Finger::ALL.into_iter().zip(["Thumb", "Index", "Middle", "Ring", "Pinky"]).enumerate()
        {
            let (knuckle, bone) = match finger {
                Finger::Thumb => (vec3(0.025, -0.01, 0.03), vec3(0.024, -0.008, 0.022)),
                _ => (
                    vec3(0.09, 0.0, 0.055 - 0.022 * index as f32),
                    Vec3::X * [0.031, 0.034, 0.031, 0.025][index - 1],
                ),
            };
            (0..3).fold(hand, |from, segment| {
                let role = Some(Role::Finger(side, finger, segment));
                grow(
                    from,
                    &format!("Hand{name}{}", segment + 1),
                    role,
                    if segment == 0 { knuckle } else { bone },
                )
            });
        }
        let thigh = grow(hips, "UpLeg", Some(Role::UpperLeg(side)), SOCKET);
        let shin = grow(thigh, "Leg", Some(Role::LowerLeg(side)), Vec3::NEG_Y * THIGH);
        let foot = grow(shin, "Foot", Some(Role::Foot(side)), Vec3::NEG_Y * SHIN);
        let toes = grow(foot, "ToeBase", Some(Role::Toes(side)), BALL);
        grow(toes, "Toe_End", None, Vec3::Z * 0.07);
    }
    model.finish("actor")
}
