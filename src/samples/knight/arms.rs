//! The knight's pauldrons, arms and gloves. In each part's space, Y runs out along the arm, Z is the thumb's
//! side and X is the way that the palm faces, on both sides of the body.

use glam::{Affine3A, Vec3, vec3};

use super::trunk::Trunk;
use super::{GOLD, IRON, Knight, LEATHER, MAIL, STEEL};
use crate::rig::role::Finger;
use crate::rig::{Role, Side};
use crate::samples::model::{Model, bevelled, chain, frame, rigid, round};

/// Enough to show which way the elbow bends.
const ELBOW_BEND_DEG: f32 = 6.0;

pub(super) fn build(model: &mut Model, knight: &Knight, trunk: &Trunk, side: Side) {
    let (upper, lower) = (0.52 * knight.arm_length, 0.48 * knight.arm_length);
    let (sin, cos) = knight.arm_drop_deg.to_radians().sin_cos();
    let socket = vec3(knight.torso_width / 2.0 + 0.035, trunk.base + 0.46, 0.0);
    let arm =
        Affine3A::from_scale(vec3(side.sign(), 1.0, 1.0)) * frame(socket, vec3(cos, -sin, 0.0), Vec3::Z);
    let forearm = arm * out(upper) * Affine3A::from_rotation_x(ELBOW_BEND_DEG.to_radians());
    let palm = forearm * out(lower);

    let collar = vec3(side.sign() * 0.05, socket.y + 0.01, 0.0);
    let shoulder = model.bone(Role::Shoulder(side), trunk.chest, collar);
    let upper_arm = model.bone(Role::UpperArm(side), shoulder, arm.translation.into());
    let lower_arm = model.bone(Role::LowerArm(side), upper_arm, forearm.translation.into());
    let hand = model.bone(Role::Hand(side), lower_arm, palm.translation.into());

    let sleeve = [
        (-0.05, 0.05),
        (0.0, 0.06),
        (0.07, 0.058),
        (upper - 0.06, 0.05),
        (upper - 0.02, 0.048),
        (upper + 0.02, 0.045),
    ];
    let bends = [(upper_arm, -0.01, 0.05), (lower_arm, upper, 0.05)];
    model.loft(arm, &round(8), &sleeve.map(|(y, r)| (y, r, r, 0.0, MAIL)), chain(shoulder, &bends));
    let pauldron = [
        (-0.075, 0.03, STEEL),
        (-0.05, 0.074, STEEL),
        (0.0, 0.098, STEEL),
        (0.058, 0.098, GOLD),
        (0.075, 0.096, IRON),
        (0.07, 0.074, IRON),
        (0.13, 0.076, IRON),
        (0.125, 0.05, IRON),
    ];
    let raised = arm * Affine3A::from_translation(Vec3::NEG_X * 0.014);
    let pauldron = pauldron.map(|(y, r, paint)| (y, 0.92 * r, 1.05 * r, 0.0, paint));
    model.loft(raised, &round(10), &pauldron, |_| (shoulder, upper_arm, 0.85));
    model.ball(forearm.transform_point3(Vec3::NEG_Z * 0.01), 0.056, IRON, lower_arm);
    let bracer = [
        (0.0, 0.044, MAIL),
        (0.055, 0.046, STEEL),
        (0.057, 0.055, STEEL),
        (lower - 0.085, 0.045, LEATHER),
        (lower - 0.09, 0.056, LEATHER),
        (lower - 0.03, 0.04, LEATHER),
        (lower, 0.034, LEATHER),
        (lower + 0.025, 0.028, LEATHER),
    ];
    let bends = [(lower_arm, 0.0, 0.05), (hand, lower - 0.003, 0.027)];
    model.loft(
        forearm,
        &round(8),
        &bracer.map(|(y, r, paint)| (y, r, r, 0.0, paint)),
        chain(upper_arm, &bends),
    );

    let sword = knight.sword.as_ref().filter(|_| side == knight.sword_hand);
    let shield = knight.shield.as_ref().filter(|_| side != knight.sword_hand);
    glove(model, palm, hand, side, sword.is_some() || shield.is_some());
    if let Some(sword) = sword {
        sword.build(model, palm, hand);
    }
    if let Some(shield) = shield {
        shield.build(model, palm, hand);
    }
}

fn out(length: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::Y * length)
}

fn glove(model: &mut Model, palm: Affine3A, hand: usize, side: Side, closed: bool) {
    let back = [
        (0.005, 0.024, 0.034, 0.0, LEATHER),
        (0.04, 0.025, 0.05, 0.0, LEATHER),
        (0.1, 0.019, 0.052, 0.0, LEATHER),
    ];
    model.loft(palm, &bevelled(0.35), &back, rigid(hand));
    for (index, finger) in Finger::ALL.into_iter().enumerate() {
        let (mut space, length, curls) = if finger == Finger::Thumb {
            let along = if closed { vec3(0.85, 0.3, 0.35) } else { vec3(0.3, 0.65, 0.7) };
            (frame(vec3(0.012, 0.03, 0.04), along, Vec3::Z), 0.04, [0.0, if closed { -55.0 } else { 0.0 }])
        } else {
            let knuckle = Affine3A::from_translation(vec3(0.0, 0.098, 0.065 - 0.026 * index as f32));
            (
                knuckle,
                [0.046, 0.05, 0.046, 0.04][index - 1],
                if closed { [62.0, 88.0] } else { [4.0, 6.0_f32] },
            )
        };
        space = palm * space;
        let mut parent = hand;
        for (segment, curl) in (0..).zip(curls) {
            space *= Affine3A::from_rotation_z(-curl.to_radians());
            parent = model.bone(Role::Finger(side, finger, segment), parent, space.translation.into());
            model.block(
                space,
                Vec3::Y * length / 2.0,
                vec3(0.013, length / 2.0 + 0.006, 0.0122),
                LEATHER,
                parent,
            );
            space *= out(length);
        }
    }
}
