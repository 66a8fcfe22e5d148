//! Generated props on a generated squire, through the public jobs.

use std::path::{Path, PathBuf};

use glam::{Quat, Vec3};

use crate::formats::{Detail, gltf};
use crate::jobs::load::Asset;
use crate::rig::map::{Overrides, detect};
use crate::rig::skinning::Points;
use crate::rig::{Character, Influence, Role, Side};
use crate::samples::{Knight, Move, Shield, Sword, actor, disguise};
use crate::{EquippedProp, Result};

fn save(dir: &Path, name: &str, character: &Character) -> PathBuf {
    std::fs::write(dir.join(name), gltf::write_glb(character, &[]).unwrap()).unwrap();
    dir.join(name)
}

fn open(path: &Path) -> Character {
    Asset::open(path, Detail::Shape).unwrap().character
}

fn posed(character: &Character, mesh: usize) -> Vec<Vec3> {
    let world = character.skeleton.world(&character.skeleton.rest_pose());
    Points::of_mesh(character, &character.meshes[mesh], None).posed(&world).map(Vec3::from).collect()
}

/// What was guessed, and where the prop's vertices are.
fn equipped(hero: &Character, prop: &Character, slot: &str) -> Result<(EquippedProp, Vec<Vec3>)> {
    let dir = tempfile::tempdir().unwrap();
    let (spec, out) =
        (format!("{}=>{slot}", save(dir.path(), "prop.glb", prop).display()), dir.path().join("out.glb"));
    let mut report = crate::equip(save(dir.path(), "hero.glb", hero), &[spec], &out, &Default::default())?;
    Ok((report.props.remove(0), posed(&open(&out), 1)))
}

fn farthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

fn extremes(points: &[Vec3]) -> [Vec3; 2] {
    [points.iter().copied().fold(Vec3::MAX, Vec3::min), points.iter().copied().fold(Vec3::MIN, Vec3::max)]
}

#[test]
fn a_sword_lands_where_a_modeller_put_it_however_its_file_lies() {
    let (hero, sword) = (Knight::squire().build().character, Sword::default().alone());
    let (guess, placed) = equipped(&hero, &sword, "rightHand").unwrap();
    assert_eq!((guess.kind.as_str(), guess.sizing), ("blade", "kept"));
    let armed = Knight { shield: None, ..Knight::default() }.build().character;
    let tip = |points: &[Vec3]| points.iter().copied().max_by(|a, b| a.z.total_cmp(&b.z)).unwrap();
    assert!(tip(&placed).distance(tip(&posed(&armed, 0))) < 0.15, "{}", tip(&placed));

    let mut other = sword.clone();
    let turn = Quat::from_scaled_axis(Vec3::new(2.0, -1.0, 0.7));
    other.meshes[0].positions.iter_mut().for_each(|point| *point = turn * *point * 100.0 + 500.0);
    let (guess, moved) = equipped(&hero, &other, "rightHand").unwrap();
    assert_eq!((guess.sizing, guess.scale), ("converted", 0.01));
    // Its two edges are alike, so either may lead.
    assert!(farthest(&extremes(&placed), &extremes(&moved)) < 0.01);
}

#[test]
fn the_axes_of_the_joints_do_not_matter() {
    let mut hero = Knight::squire().build().character;
    for (prop, slot) in [(Sword::default().alone(), "leftHip"), (Shield::default().alone(), "leftHand")] {
        let plain = equipped(&hero, &prop, slot).unwrap().1;
        disguise::reroll(&mut hero, &mut [], 5);
        assert!(farthest(&plain, &equipped(&hero, &prop, slot).unwrap().1) < 0.005, "{slot}");
    }
}

#[test]
fn what_is_worn_hangs_on_its_side_of_the_body() {
    let hero = Knight { cape: None, ..Knight::squire() }.build().character;
    let bounds = |prop: Character, slot| extremes(&equipped(&hero, &prop, slot).unwrap().1);
    let [low, high] = bounds(Shield::default().alone(), "back");
    assert!((-0.2..-0.1).contains(&high.z) && low.y > 0.8, "{low} {high}");
    let [left, right] = ["leftHip", "rightHip"].map(|slot| bounds(Sword::default().alone(), slot));
    assert!(
        left[0].x > 0.15 && right[1].x < -0.15 && left[0].y > 0.05 && left[1].y < 1.3,
        "{left:?} {right:?}"
    );
}

#[test]
fn each_guess_can_be_overridden() {
    let (hero, sword) = (Knight::squire().build().character, Sword::default().alone());
    let (usual, placed) = equipped(&hero, &sword, "rightHand").unwrap();
    let printed = usual.to_string();
    assert!(
        farthest(&placed, &equipped(&hero, &sword, printed.split_once("=>").unwrap().1).unwrap().1) < 0.006
    );
    let [_, ahead] = extremes(&placed);
    let with = |wish: &str| equipped(&hero, &sword, &format!("rightHand,{wish}")).unwrap().1;
    assert!((extremes(&with("forward=0.1"))[1].z - ahead.z - 0.1).abs() < 1e-3);
    for wish in ["length=0.5", "grip=0.5"] {
        assert!(extremes(&with(wish))[1].z < ahead.z - 0.2, "{wish}");
    }
    for wish in ["flip", "roll=90", "kind=gun"] {
        assert!(farthest(&placed, &with(wish)) > 0.1, "{wish}");
    }
    for (slot, word) in
        [("rightFoot", "rightHand"), ("back,length=-1", "length"), ("back,lenght=1", "length")]
    {
        let error = equipped(&hero, &sword, slot).unwrap_err();
        assert!(format!("{} {}", error.cause(), error.help()).contains(word), "{error}");
    }
}

#[test]
fn reweight_makes_a_sword_that_bends_fit_for_a_contact_move() {
    let (dir, sample) = (tempfile::tempdir().unwrap(), Knight::default().build());
    let (mut knight, thigh) = (sample.character, sample.roles[&Role::UpperLeg(Side::Right)] as u32);
    let mesh = &mut knight.meshes[0];
    let mut spread = 0;
    for (point, pulls) in
        mesh.positions.iter().zip(mesh.influences.chunks_mut(2)).filter(|(p, _)| p.z > 0.4 && p.x < 0.0)
    {
        (pulls[0].weight, pulls[1]) =
            (1.0 - 0.5 * point.z, Influence { joint: thigh, weight: 0.5 * point.z });
        spread += 1;
    }
    let (bent, [rigid, moves, out]) = (
        save(dir.path(), "bent.glb", &knight),
        ["rigid.glb", "moves.glb", "out.glb"].map(|name| dir.path().join(name)),
    );
    std::fs::write(&moves, gltf::write_glb(&actor().character, &[Move::Idle.clip()]).unwrap()).unwrap();
    let bash =
        |file: &Path| crate::contact(file, "shield-bash", moves.to_str().unwrap(), &out, &Default::default());
    assert!(bash(&bent).unwrap_err().help().contains("reweight"));

    let report = crate::reweight(&bent, &["rightHand"], &rigid, &Default::default()).unwrap();
    assert!(spread > 0 && report.props[0].changed == spread, "{report:?}");
    let [before, after] = [&bent, &rigid].map(|file| open(file));
    assert!(before.meshes[0].positions == after.meshes[0].positions);
    assert!(farthest(&posed(&before, 0), &posed(&after, 0)) < 1e-6);
    assert!(bash(&rigid).unwrap().checks.passed);
    let head = detect(&before, &[], &Overrides::default()).unwrap().roles[&Role::Head];
    let error = crate::reweight(
        &bent,
        &[before.skeleton.label(head)],
        dir.path().join("no.glb"),
        &Default::default(),
    );
    assert!(error.unwrap_err().cause().contains("no prop is fused"));
}
