//! The knight's skirt, greaves and boots.

use glam::{Affine3A, Vec3, vec3};

use super::trunk::Trunk;
use super::{BLUE, DARK, GOLD, IRON, Knight, LEATHER, MAIL, STEEL};
use crate::rig::{Role, Side};
use crate::samples::model::{Model, bevelled, chain, frame, round};

pub(super) const ANKLE_HEIGHT: f32 = 0.11;
/// How far the ball of the foot is ahead of the ankle.
const BALL: f32 = 0.125;
const SOLE: f32 = 0.022;

pub(super) fn build(model: &mut Model, knight: &Knight, trunk: &Trunk, side: Side) {
    let (length, half) = (knight.leg_length, knight.leg_length / 2.0);
    let x = side.sign() * (0.045 + 0.14 * knight.torso_width);
    let thigh = model.bone(Role::UpperLeg(side), trunk.hips, vec3(x, trunk.base, 0.0));
    let shin = model.bone(Role::LowerLeg(side), thigh, vec3(x, trunk.base - half, 0.015));
    let foot = model.bone(Role::Foot(side), shin, vec3(x, ANKLE_HEIGHT, 0.0));
    let toes = model.bone(Role::Toes(side), foot, vec3(x, SOLE, BALL));

    let down = frame(vec3(x, trunk.base, 0.0), Vec3::NEG_Y, Vec3::Z);
    let bends = [(thigh, 0.0, 0.07), (shin, half, 0.06), (foot, length - 0.01, 0.04)];
    let leg = [
        (0.0, 0.07, 0.082, 0.0, MAIL),
        (0.3 * half, 0.078, 0.086, 0.004, MAIL),
        (half - 0.07, 0.064, 0.068, 0.012, MAIL),
        (half - 0.025, 0.06, 0.063, 0.015, MAIL),
        (half + 0.025, 0.058, 0.061, 0.014, MAIL),
        (half + 0.06, 0.057, 0.06, 0.012, STEEL),
        (half + 0.062, 0.066, 0.07, 0.012, STEEL),
        (1.35 * half, 0.068, 0.074, 0.004, STEEL),
        (length - 0.115, 0.056, 0.06, 0.003, LEATHER),
        (length - 0.12, 0.074, 0.078, 0.003, LEATHER),
        (length - 0.07, 0.068, 0.072, 0.002, LEATHER),
        (length - 0.068, 0.056, 0.06, 0.002, LEATHER),
        (length - 0.01, 0.054, 0.06, 0.0, LEATHER),
        (length + 0.04, 0.056, 0.066, 0.0, LEATHER),
    ];
    model.loft(down, &round(10), &leg, chain(trunk.hips, &bends));
    // Each leg wears its own half of the tabard's skirt, so that a stride never pushes through it.
    let skirt = [
        (-0.07, 0.064, 0.1, 0.0, BLUE),
        (0.0, 0.088, 0.116, 0.0, BLUE),
        (0.08, 0.098, 0.12, 0.002, BLUE),
        (0.55 * half, 0.102, 0.124, 0.006, GOLD),
        (0.62 * half, 0.103, 0.125, 0.006, DARK),
        (0.6 * half, 0.06, 0.06, 0.006, DARK),
    ];
    model.loft(down, &bevelled(0.45), &skirt, chain(trunk.hips, &bends[..1]));
    let cap =
        [(0.0, 0.06, 0.07, 0.0, IRON), (0.035, 0.052, 0.06, 0.0, STEEL), (0.058, 0.02, 0.024, 0.0, STEEL)];
    let knee = frame(vec3(x, trunk.base - half, 0.045), Vec3::Z, Vec3::Y);
    model.loft(knee, &round(8), &cap, |_| (thigh, shin, 0.5));

    // From the heel to the toe: (ahead of the ankle, half-width, height, paint).
    let boot = [
        (-0.08, 0.044, 0.085, LEATHER),
        (-0.055, 0.058, 0.11, LEATHER),
        (0.04, 0.062, 0.125, LEATHER),
        (BALL - 0.03, 0.067, 0.092, LEATHER),
        (BALL, 0.068, 0.084, STEEL),
        (BALL + 0.03, 0.066, 0.08, STEEL),
        (BALL + 0.065, 0.054, 0.068, STEEL),
        (BALL + 0.088, 0.03, 0.046, STEEL),
    ];
    let ahead: Affine3A = frame(vec3(x, 0.0, 0.0), Vec3::Z, Vec3::Y);
    let bend = [(toes, BALL, 0.03)];
    let upper =
        boot.map(|(z, width, top, paint)| (z, width, (top - 0.004) / 2.0, (top + 0.004) / 2.0, paint));
    let sole = boot.map(|(z, width, ..)| (z * 1.02, width + 0.004, SOLE / 2.0, SOLE / 2.0, DARK));
    model.loft(ahead, &bevelled(0.4), &upper, chain(foot, &bend));
    model.loft(ahead, &bevelled(0.08), &sole, chain(foot, &bend));
}
