//! Moves on generated knights, judged by the checks that a user gets.

use std::path::Path;

use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::formats::{Detail, gltf, move_file};
use crate::jobs::contact::{Authored, Part, author_move};
use crate::jobs::load::Asset;
use crate::measure::canonical::CanonicalMotion;
use crate::measure::source_rig::SourceRig;
use crate::rig::map::{Overrides, detect};
use crate::rig::{Body, Clip, Role, Side};
use crate::samples::{Knight, Move, Shield, Sword, actor, disguise};
use crate::{Checks, ContactOptions, Outcome, Result, built_in_move};

pub(crate) fn bare() -> Knight {
    Knight { sword: None, shield: None, ..Knight::default() }
}

pub(crate) fn opened(knight: &Knight) -> (Asset, Body) {
    open(&knight.build().character)
}

fn open(character: &crate::rig::Character) -> (Asset, Body) {
    let bytes = gltf::write_glb(character, &[]).unwrap();
    let asset = Asset::from_bytes(Path::new("knight.glb"), bytes, Detail::Shape).unwrap();
    let body = detect(&asset.character, &[], &Overrides::default()).unwrap();
    (asset, body)
}

pub(crate) fn performed(motion: Move) -> CanonicalMotion {
    let character = actor().character;
    let body = detect(&character, &[], &Overrides::default()).unwrap();
    SourceRig::new(&character, &body, &[]).capture(&motion.clip())
}

/// A built-in move cut to one strike, or else the move in `text`, with its checks.
pub(crate) fn authored(asset: &Asset, body: &Body, name: &str, text: &str) -> Result<(Clip, Checks)> {
    authored_over(asset, body, name, text, None)
}

fn authored_over(
    asset: &Asset,
    body: &Body,
    name: &str,
    text: &str,
    over: Option<CanonicalMotion>,
) -> Result<(Clip, Checks)> {
    let mut script = move_file::parse(built_in_move(name).unwrap_or(text), name)?;
    script.strike.iter_mut().for_each(|strike| strike.count = 1);
    let over =
        over.unwrap_or_else(|| performed(if script.is_throughout() { Move::Walk } else { Move::Idle }));
    let part = Part { base: asset, body, over, ignore: &[], scale: 1.0 };
    let judge = |authored: &mut Authored| vec![authored.check_alone(&asset.character, body)];
    let mut authored = author_move(vec![part], &script, &ContactOptions::default(), judge)?;
    Ok((authored.clips.remove(0), authored.checks.remove(0)))
}

#[track_caller]
fn assert_passes(checks: &Checks, what: impl std::fmt::Debug) {
    let failed: Vec<_> =
        checks.checks.iter().filter(|check| check.worst.blocks()).map(|c| (c.id, &c.worst)).collect();
    assert!(failed.is_empty(), "{what:?}: {failed:?}");
    assert!(
        checks.checks.iter().any(|check| check.id == "contact-error" && check.worst.result == Outcome::Pass)
    );
}

fn knights() -> impl Strategy<Value = Knight> {
    let sword = (0.45..0.9_f32, 0.04..0.11_f32, -10.0..40.0_f32, -90.0..90.0_f32)
        .prop_map(|(length, width, tilt_deg, roll_deg)| Some(Sword { length, width, tilt_deg, roll_deg }));
    let shield = (0.17..0.36_f32, 0.0..0.12_f32, 0.0..90.0_f32)
        .prop_map(|(radius, boss, tilt_deg)| Some(Shield { radius, boss, tilt_deg }));
    (0.4..0.72_f32, 0.3..0.52_f32, 0.2..0.38_f32, 0.0..50.0_f32, any::<bool>(), sword, shield).prop_map(
        |(arm_length, torso_width, head_size, arm_drop_deg, is_left, sword, shield)| {
            let sword_hand = if is_left { Side::Left } else { Side::Right };
            Knight {
                arm_length,
                torso_width,
                head_size,
                arm_drop_deg,
                sword_hand,
                sword,
                shield,
                ..Knight::default()
            }
        },
    )
}

/// `PROPTEST_CASES` asks for more.
fn few_cases() -> Config {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { 4 };
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(few_cases())]

    #[test]
    fn any_knight_beats_his_shield(knight in knights()) {
        let (asset, body) = opened(&knight);
        let (clip, checks) = authored(&asset, &body, "shield-bash", "").unwrap();
        assert_passes(&checks, &knight);
        prop_assert_eq!(clip.facts.unwrap().more["contact"]["side"].to_string(), format!("\"{}\"", knight.sword_hand));
    }

    #[test]
    fn any_knight_plays_the_other_moves(knight in knights(), which in 1..5_usize) {
        let name = move_file::BUILT_IN[which].0;
        let (asset, body) = opened(&Knight { shield: None, sword: knight.sword.clone().filter(|_| which < 3), ..knight.clone() });
        assert_passes(&authored(&asset, &body, name, "").unwrap().1, (name, &knight));
    }

    /// Where the refusal says to bring it, the point is reached. 3 cm farther, it is not.
    #[test]
    fn a_refusal_says_how_far_the_arm_falls_short(arm_length in 0.4..0.72_f32, beyond in 0.3..0.8_f32) {
        let (asset, body) = opened(&Knight { arm_length, ..bare() });
        let shoulder = body.position(body.roles[&Role::UpperArm(Side::Right)]);
        let touch = |at: Vec3| {
            authored(&asset, &body, "touch", &format!("striker.use = 'fist'\ntarget = {{ use = 'point', at = {at} }}\n[strike]"))
        };
        let far = shoulder + body.forward * (arm_length + beyond);
        let error = touch(far).unwrap_err();
        let short_cm: f32 = error.cause().split(" by ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
        let near: Vec3 = serde_json::from_str(error.help().split(['=', '`']).nth(2).unwrap()).unwrap();
        prop_assert!((near.distance(far) / body.cm() - short_cm).abs() < 0.2, "{}", error);
        prop_assert!(touch(near).is_ok(), "{}", error);
        prop_assert!(touch(near.move_towards(far, 0.03)).is_err(), "{}", error);
    }
}

#[test]
fn units_axes_and_joint_order_do_not_matter() {
    let mut character = Knight::default().build().character;
    disguise::all(&mut character, &mut [], 7);
    let (asset, body) = open(&character);
    assert_passes(&authored(&asset, &body, "shield-bash", "").unwrap().1, "disguised");
}

#[test]
fn hands_land_on_the_body_and_on_fixed_surfaces() {
    let (asset, body) = opened(&bare());
    for text in [
        "striker.use = 'palm'\ntarget.use = 'belly'\n[hold]\nhold_s = 0.2",
        "striker.use = 'palm'\ntarget.use = 'head'\n[strike]",
        "striker = { use = 'fist', hand = 'left' }\ntarget = { use = 'surface', at = [0.2, 1.05, 0.45], normal = [0, 1, 0] }\n[strike]",
        "striker = { use = 'fist', hand = 'left' }\ntarget = { use = 'surface', at = [0.15, 1.1, 0.4], normal = [0, 1, 0] }\n[strike]",
    ] {
        assert_passes(&authored(&asset, &body, "own", text).unwrap().1, text);
    }
}

#[test]
fn a_shield_faces_the_enemy_over_a_side_on_stance() {
    let ((asset, body), mut over) = (opened(&Knight::default()), performed(Move::Idle));
    let turn = glam::Quat::from_rotation_y(-55_f32.to_radians());
    for track in &mut over.tracks {
        track.rotations.iter_mut().for_each(|rotation| *rotation = turn * *rotation);
        track.positions.iter_mut().for_each(|position| *position = turn * *position);
    }
    let checks = authored_over(&asset, &body, "shield-bash", "", Some(over)).unwrap().1;
    assert_passes(&checks, "side-on");
    assert!(
        checks.checks.iter().any(|check| check.id == "contact-facing" && check.worst.result == Outcome::Pass)
    );
}

#[test]
fn a_shield_faces_the_enemy_over_an_idle_that_looks_round() {
    let ((asset, body), mut over) = (opened(&Knight::default()), performed(Move::Idle));
    let (steps, chest) = (over.timeline.steps as f32, over.chest().rest.y);
    for track in over.tracks.iter_mut().filter(|track| track.rest.y >= chest) {
        for (frame, (rotation, place)) in track.rotations.iter_mut().zip(&mut track.positions).enumerate() {
            let turn =
                glam::Quat::from_rotation_y(0.9 * (std::f32::consts::TAU * frame as f32 / steps).sin());
            (*rotation, *place) = (turn * *rotation, turn * *place);
        }
    }
    assert_passes(&authored_over(&asset, &body, "shield-bash", "", Some(over)).unwrap().1, "looking round");
}

#[test]
fn a_blade_strikes_a_fixed_target_with_its_point_or_edge_and_returns_to_the_base_pose() {
    let (asset, body) = opened(&Knight { shield: None, ..Knight::default() });
    let hand = body.roles[&Role::Hand(Side::Right)];
    let place = |clip: &Clip, time: f32| {
        let mut pose = asset.character.skeleton.rest_pose();
        crate::rig::Sampler::new(clip).sample(time, &mut pose);
        Vec3::from(asset.character.skeleton.world(&pose)[hand].translation)
    };
    for (with, at, normal) in
        [("point", [-0.2, 1.25, 1.1], [0, 0, -1]), ("edge", [-0.2, 1.0, 0.85], [0, 1, 0])]
    {
        let text = format!(
            "striker = {{ use = 'prop', with = '{with}' }}\ntarget = {{ use = 'surface', at = {at:?}, normal = {normal:?} }}\n[strike]"
        );
        let (clip, checks) = authored(&asset, &body, "own", &text).unwrap();
        assert_passes(&checks, with);
        let strike = clip.facts.as_ref().unwrap().events[0].time_s;
        let reach = place(&clip, strike).distance(at.into());
        assert_eq!(reach > 0.75, with == "point", "{with}: {reach}");
        // The idle's hand hangs by the hip.
        let [start, end] = [0.0, clip.duration()].map(|time| place(&clip, time));
        assert!(start.distance(end) < 0.001 && start.y < 1.0 && start.z < 0.25, "{with}: {start}");
    }
}
