//! The reference pose: from the skins, or else from the hints and the clips.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3};

use super::rigs::{Rig, node};
use super::{Overrides, body, detect};
use crate::rig::bind::{BindGap, bind_gap, bind_pose};
use crate::rig::{Character, Skin};
use crate::samples::{Move, Sample, actor, disguise};

fn strike_a_pose(character: &mut Character) {
    for (name, angle) in
        [("hips", 0.4), ("leftUpperLeg", -1.2), ("leftLowerLeg", 1.5), ("rightUpperArm", 0.9)]
    {
        let joint = node(character, name);
        character.skeleton.nodes[joint].rest.rotation =
            Quat::from_axis_angle(Vec3::new(0.8, 0.6, 0.0), angle);
    }
}

#[track_caller]
fn assert_bound_like(character: &Character, plain: &Character) {
    let found = character.skeleton.world(&bind_pose(character));
    for (found, wanted) in found.iter().zip(plain.skeleton.world(&plain.skeleton.rest_pose())) {
        assert!(found.translation.distance(wanted.translation) < 1e-3, "{found} is not at {wanted}");
    }
}

#[test]
fn defaults_that_are_the_bind_pose_come_back_exactly() {
    let mut character = Rig::human().build().character;
    disguise::all(&mut character, &mut [], 7);
    assert_eq!(bind_pose(&character), character.skeleton.rest_pose());
    assert_eq!(bind_gap(&character), BindGap::default());
}

#[test]
fn posed_defaults_give_way_to_the_bind_pose() {
    let plain = Rig::human().build().character;
    let mut character = plain.clone();
    strike_a_pose(&mut character);
    assert_bound_like(&character, &plain);
    assert!(body(&character).neutral);
    let gap = bind_gap(&character);
    assert_eq!(
        (gap.turned.unwrap().0, gap.stretched, gap.scaled),
        (node(&plain, "leftLowerLeg"), None, None)
    );

    let (hand, head) = (node(&plain, "leftHand"), node(&plain, "head"));
    character.skeleton.nodes[hand].rest.translation *= 1.2;
    character.skeleton.nodes[head].rest.scale *= 2.0;
    let gap = bind_gap(&character);
    assert_eq!((gap.stretched.unwrap().0, gap.scaled.unwrap().0), (hand, head));
    assert_eq!(bind_pose(&character)[head].scale, Vec3::splat(2.0));
}

#[test]
fn each_skin_may_have_its_own_dequantisation_and_joint_order() {
    let plain = Rig::human().build().character;
    let mut character = plain.clone();
    let whole = character.skins.remove(0);
    let part = |joints: Vec<usize>, scale: f32| {
        let factor = Affine3A::from_scale_rotation_translation(
            Vec3::splat(scale),
            Quat::IDENTITY,
            Vec3::splat(0.3 * scale),
        );
        Skin {
            inverse_binds: joints.iter().map(|&joint| whole.inverse_binds[joint] * factor).collect(),
            joints,
        }
    };
    character.skins = vec![part((4..whole.joints.len()).rev().collect(), 0.01), part((0..9).collect(), 7.0)];
    character.meshes.clear();
    strike_a_pose(&mut character);
    assert_bound_like(&character, &plain);
}

#[test]
fn inverse_binds_may_be_in_the_armatures_space() {
    let plain = Rig::human().build().character;
    let mut character = plain.clone();
    strike_a_pose(&mut character);
    disguise::under_armature(&mut character, &mut [], Quat::from_rotation_x(-FRAC_PI_2), 100.0);
    let armature = character.skeleton.nodes.last().unwrap().rest.matrix();
    character.skins[0].inverse_binds.iter_mut().for_each(|bind| *bind *= armature);
    character.meshes.clear();
    assert_bound_like(&character, &plain);
}

#[test]
fn a_skinless_rig_saved_mid_stride_takes_a_neutral_hint_or_says_that_it_has_none() {
    let Sample { mut character, roles } = Rig::human().build();
    (character.skins, character.meshes) = (Vec::new(), Vec::new());
    let neutral = character.skeleton.rest_pose();
    strike_a_pose(&mut character);
    let found = body(&character);
    assert!(found.roles == roles && !found.neutral);
    character.pose_hints.push(neutral.clone());
    let found = body(&character);
    assert!(found.neutral && found.reference == neutral);
}

#[test]
fn a_zero_pose_that_is_not_human_is_mapped_from_the_clip() {
    let Sample { mut character, .. } = actor();
    (character.skins, character.meshes) = (Vec::new(), Vec::new());
    let (wanted, mut clip) = (body(&character).roles, Move::Walk.clip());
    // Every bone lies along X until the clip moves it.
    for (index, joint) in character.skeleton.nodes.iter_mut().enumerate() {
        let property = crate::rig::Property::Translation;
        if !clip.channels.iter().any(|channel| channel.node == index && channel.property == property) {
            let (times, values) = ([0.0].into(), joint.rest.translation.to_array().into());
            let interpolation = crate::rig::Interpolation::Step;
            clip.channels.push(crate::rig::Channel { node: index, property, interpolation, times, values });
        }
        joint.rest.translation = Vec3::X * joint.rest.translation.length();
    }
    let found = detect(&character, &[&clip], &Overrides::default()).unwrap();
    assert_eq!((found.roles, found.up, found.forward), (wanted, Vec3::Y, Vec3::Z));
}

#[test]
fn up_is_the_way_that_the_clips_stand() {
    let (mut character, mut clips) = (actor().character, [Move::Walk.clip()]);
    (character.skins, character.meshes) = (Vec::new(), Vec::new());
    let y_up = character.skeleton.rest_pose();
    disguise::turn(&mut character, &mut clips, Quat::from_rotation_x(FRAC_PI_2));
    character.pose_hints = vec![y_up];
    let found = detect(&character, &[&clips[0]], &Overrides::default()).unwrap();
    assert_eq!(found.up, Vec3::Z);
    assert!(found.position(found.roles[&crate::rig::Role::Head]).z > 0.8 * found.height);
}
