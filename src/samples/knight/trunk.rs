//! The knight's tabard, belt, helmet and plume.

use glam::{Affine3A, Vec3, vec3};

use super::legs::ANKLE_HEIGHT;
use super::{BLUE, DARK, GOLD, IRON, IVORY, Knight, LEATHER, MAIL, STEEL};
use crate::rig::Role;
use crate::samples::model::{Model, bevelled, chain, frame, rigid, round};

pub(super) struct Trunk {
    pub hips: usize,
    pub chest: usize,
    /// The level of the hip joints.
    pub base: f32,
}

pub(super) fn build(model: &mut Model, knight: &Knight, root: usize) -> Trunk {
    let base = ANKLE_HEIGHT + knight.leg_length;
    let at = |y: f32| Vec3::Y * (base + y);
    let hips = model.bone(Role::Hips, root, at(0.05));
    let spine = model.bone(Role::Spine, hips, at(0.17));
    let chest = model.bone(Role::Chest, spine, at(0.31));
    let neck = model.bone(Role::Neck, chest, at(0.54));
    let head = model.bone(Role::Head, neck, at(0.61));

    let space =
        Affine3A::from_translation(at(0.0)) * Affine3A::from_scale(vec3(knight.torso_width / 0.4, 1.0, 1.0));
    let bends = [(spine, 0.18, 0.06), (chest, 0.3, 0.06)];
    let tabard = [
        (-0.06, 0.10, 0.08, 0.0, BLUE),
        (0.02, 0.178, 0.122, 0.0, BLUE),
        (0.075, 0.165, 0.115, 0.0, LEATHER),
        (0.078, 0.174, 0.124, 0.0, LEATHER),
        (0.128, 0.168, 0.122, 0.0, LEATHER),
        (0.131, 0.156, 0.112, 0.0, BLUE),
        (0.19, 0.162, 0.118, 0.004, BLUE),
        (0.27, 0.184, 0.132, 0.01, BLUE),
        (0.36, 0.2, 0.136, 0.012, BLUE),
        (0.45, 0.2, 0.132, 0.01, BLUE),
        (0.52, 0.16, 0.098, 0.0, BLUE),
        (0.54, 0.09, 0.07, 0.0, BLUE),
    ];
    model.loft(space, &bevelled(0.45), &tabard, chain(hips, &bends));
    model.block(space, vec3(0.0, 0.103, 0.124), vec3(0.036, 0.032, 0.01), GOLD, hips);
    let emblem = [
        (0.0, 0.062, 0.085, 0.0, GOLD),
        (0.02, 0.062, 0.085, 0.0, GOLD),
        (0.024, 0.046, 0.064, 0.0, IVORY),
        (0.03, 0.01, 0.014, 0.0, IVORY),
    ];
    model.loft(space * frame(vec3(0.0, 0.365, 0.132), Vec3::Z, Vec3::Y), &round(4), &emblem, rigid(chest));

    let collar = [
        (0.485, 0.165, 0.142, 0.005, STEEL),
        (0.55, 0.116, 0.108, 0.0, GOLD),
        (0.561, 0.104, 0.097, 0.0, MAIL),
        (0.562, 0.066, 0.066, 0.0, MAIL),
        (0.6, 0.062, 0.062, 0.0, MAIL),
        (0.66, 0.062, 0.062, 0.0, MAIL),
    ];
    let bends = [(neck, 0.575, 0.025), (head, 0.63, 0.03)];
    model.loft(Affine3A::from_translation(at(0.0)), &round(10), &collar, chain(chest, &bends));

    let size = Affine3A::from_scale(Vec3::splat(knight.head_size / 0.27));
    helmet(model, Affine3A::from_translation(at(0.6)) * size, head);
    Trunk { hips, chest, base }
}

fn helmet(model: &mut Model, space: Affine3A, head: usize) {
    let shell = [
        (-0.015, 0.118, 0.13, 0.012, IRON),
        (0.005, 0.128, 0.142, 0.012, STEEL),
        (0.1, 0.135, 0.146, 0.008, STEEL),
        (0.165, 0.135, 0.146, 0.006, GOLD),
        (0.166, 0.141, 0.152, 0.006, GOLD),
        (0.19, 0.138, 0.149, 0.006, GOLD),
        (0.191, 0.131, 0.142, 0.006, STEEL),
        (0.245, 0.104, 0.114, 0.002, STEEL),
        (0.283, 0.052, 0.058, 0.0, STEEL),
        (0.29, 0.026, 0.026, 0.0, GOLD),
        (0.315, 0.02, 0.02, 0.0, GOLD),
    ];
    model.loft(space, &round(12), &shell, rigid(head));
    // The slit and the visor are smaller solids that stand out through the front of the shell.
    let slit = [(0.112, 0.116, 0.105, 0.053, DARK), (0.15, 0.116, 0.105, 0.052, DARK)];
    model.loft(space, &round(12), &slit, rigid(head));
    let visor = [
        (-0.02, 0.09, 0.09, 0.06, IRON),
        (0.07, 0.136, 0.135, 0.055, STEEL),
        (0.115, 0.136, 0.12, 0.05, STEEL),
    ];
    model.loft(space, &round(8), &visor, rigid(head));
    model.block(space, vec3(0.0, 0.14, 0.157), vec3(0.011, 0.035, 0.008), GOLD, head);

    // The plume arches back: each ring is (up, back, half-width, half-thickness, degrees of lean).
    let arch = [
        (0.3, 0.0, 0.012, 0.014, 0.0_f32),
        (0.35, 0.015, 0.028, 0.042, 30.0),
        (0.378, 0.08, 0.038, 0.052, 85.0),
        (0.355, 0.16, 0.038, 0.054, 125.0),
        (0.285, 0.215, 0.028, 0.04, 155.0),
        (0.17, 0.245, 0.005, 0.006, 165.0),
    ];
    let rings = arch.map(|(up, back, width, thickness, lean)| {
        let ring = space
            * Affine3A::from_translation(vec3(0.0, up, -back))
            * Affine3A::from_rotation_x(-lean.to_radians());
        let corners =
            round(6).into_iter().map(|p| ring.transform_point3(vec3(p.y * width, 0.0, p.x * thickness)));
        (corners.map(|point| (point, (head, head, 0.0))).collect(), GOLD)
    });
    model.solid(&rings);
}
