//! `clipwright check`.

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{clipwright, corpus, glb_json, without_spares};

const LIBRARY: &str = "quaternius-ual/AnimationLibrary_Godot_Standard.gltf";

/// A folder with the demo's knight and source clips, and `out.glb`, which is the knight with two of them.
fn folder() -> TempDir {
    static FILES: OnceLock<[(&str, Vec<u8>); 4]> = OnceLock::new();
    let files = FILES.get_or_init(|| {
        let dir = tempfile::tempdir().unwrap();
        for name in ["knight.glb", "knight.rest.glb", "moves.glb"] {
            fs::copy(crate::demo::folder().join(name), dir.path().join(name)).unwrap();
        }
        clipwright(&dir, ["add", "knight.rest.glb", "moves.glb::walk", "moves.glb::back", "-o", "out.glb"])
            .exits(0);
        ["knight.glb", "knight.rest.glb", "moves.glb", "out.glb"]
            .map(|name| (name, fs::read(dir.path().join(name)).unwrap()))
    });
    let dir = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(dir.path().join(name), bytes).unwrap());
    dir
}

#[track_caller]
fn check(dir: impl AsRef<Path>, args: &[&str], code: i32) -> Value {
    clipwright(dir, ["check", "--json"].iter().chain(args)).exits(code).json()
}

fn result<'a>(report: &'a Value, id: &str) -> &'a Value {
    report["checks"].as_array().unwrap().iter().find(|check| check["id"] == id).unwrap()
}

/// Copies a GLB with a change to its bytes, which gets the offset of the binary data.
fn tamper(dir: &TempDir, from: &str, to: &str, change: impl FnOnce(&mut [u8], usize)) {
    let mut bytes = fs::read(dir.path().join(from)).unwrap();
    let data = 28 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    change(&mut bytes, data);
    fs::write(dir.path().join(to), bytes).unwrap();
}

#[test]
fn the_demo_passes_and_every_check_is_proved_on_it() {
    let dir = folder();
    let run = clipwright(&dir, ["check", "knight.glb", "--base", "knight.rest.glb", "--prove"]).exits(0);
    assert!(run.stdout.contains("0.000 cm pass; broken on purpose: "), "{}", run.stdout);

    let report =
        check(&dir, &["out.glb", "--base", "knight.rest.glb", "--source", "moves.glb", "--prove"], 0);
    for id in ["untouched", "bone-translations", "floor", "slide", "limb-roll"] {
        let (check, proofs) = (result(&report, id), result(&report, id)["proofs"].as_array().unwrap());
        assert!(check["result"] == "pass" && !proofs.is_empty(), "{check}");
        assert!(proofs.iter().all(|proof| proof["result"] == "caught"), "{check}");
    }
    assert_eq!(result(&report, "untouched")["proofs"].as_array().unwrap().len(), 2);
    assert_eq!(result(&report, "detached-feet")["result"], "not_applicable");
}

#[test]
fn a_loose_criteria_file_makes_checks_blind() {
    let dir = folder();
    let criteria = "\u{feff}version = 1\r\n[limits]\r\nbone-translations = 500\r\nfloor = 50\r\n";
    fs::write(dir.path().join("loose.toml"), criteria).unwrap();
    assert_eq!(result(&check(&dir, &["out.glb", "--criteria", "loose.toml"], 0), "floor")["limit"], 50.0);
    let run = clipwright(&dir, ["check", "out.glb", "--criteria", "loose.toml", "--prove"]).exits(1);
    let blind: Vec<_> = run.stdout.lines().filter_map(|line| line.trim().strip_prefix("BLIND")).collect();
    assert!(
        blind.len() == 2 && blind[0].contains("bone-translations") && blind[1].contains("floor"),
        "{blind:?}"
    );
}

#[test]
fn an_unplanted_clip_fails_and_is_only_a_warning_once_it_is_in_the_base() {
    let dir = folder();
    let raw = ["add", "knight.rest.glb", "moves.glb::run", "--no-plant", "-o", "raw.glb"];
    clipwright(&dir, raw).exits(1);
    let report = check(&dir, &["raw.glb"], 1);
    let slide = result(&report, "slide");
    assert!(slide["result"] == "fail" && slide["clip"] == "run" && slide["advice"].is_string(), "{slide}");
    assert!(slide["time_s"].is_number() && slide["joint"].is_string(), "{slide}");

    clipwright(&dir, ["add", "raw.glb", "moves.glb::walk", "-o", "both.glb"]).exits(0);
    check(&dir, &["both.glb"], 1);
    check(&dir, &["both.glb::w*"], 0);
    assert_eq!(result(&check(&dir, &["both.glb", "--base", "raw.glb"], 0), "slide")["excuse"], "base");
}

#[test]
fn a_changed_byte_or_a_replaced_clip_breaks_the_promise_to_the_base() {
    let dir = folder();
    tamper(&dir, "out.glb", "bad.glb", |bytes, data| bytes[data] ^= 1);
    assert_eq!(
        result(&check(&dir, &["bad.glb", "--base", "knight.rest.glb"], 1), "untouched")["result"],
        "fail"
    );

    clipwright(&dir, ["add", "out.glb", "moves.glb::run=>walk", "--replace", "-o", "new.glb"]).exits(0);
    check(&dir, &["new.glb", "--base", "out.glb"], 1);
    assert_eq!(
        check(&dir, &["new.glb", "--base", "out.glb", "--replace"], 0)["clips"],
        serde_json::json!(["walk"])
    );
}

#[test]
fn a_key_that_cannot_be_read_fails_its_clip() {
    let dir = folder();
    let json = glb_json(dir.path().join("out.glb"));
    let accessor =
        &json["accessors"][json["animations"][0]["samplers"][0]["output"].as_u64().unwrap() as usize];
    let view = &json["bufferViews"][accessor["bufferView"].as_u64().unwrap() as usize];
    let offset: u64 = [accessor, view].iter().filter_map(|part| part["byteOffset"].as_u64()).sum();
    tamper(&dir, "out.glb", "nan.glb", |bytes, data| {
        bytes[data + offset as usize..][..4].copy_from_slice(&f32::NAN.to_le_bytes());
    });
    let report = check(&dir, &["nan.glb"], 1);
    assert!(result(&report, "keys")["detail"].as_str().unwrap().contains("NaN"));
}

#[test]
fn a_slip_in_the_arguments_is_refused() {
    let dir = folder();
    fs::write(dir.path().join("id.toml"), "[limits]\nflor = 1").unwrap();
    fs::write(dir.path().join("clip.toml"), "[clips.wlak.limits]\nfloor = 1").unwrap();
    for (args, words) in [
        (&["out.glb", "--criteria", "id.toml"][..], &["id.toml", "`floor`"][..]),
        (&["out.glb", "--criteria", "clip.toml"], &["clip.toml", "\"walk\""]),
        (&["out.glb::wlak"], &["out.glb", "\"walk\""]),
        (&["out.glb", "--ignore", "zzz"], &["zzz"]),
        (&["out.glb", "--source", "moves.glb::run"], &["--source", "walk"]),
        (&["out.glb", "--base", "none.glb"], &["none.glb"]),
    ] {
        clipwright(&dir, ["check"].iter().chain(args)).refuses(words);
    }
}

#[test]
fn every_reference_case_passes_and_is_proved_against_its_base() {
    let Some(corpus) = corpus() else { return };
    let dir = tempfile::tempdir().unwrap();
    let path = |file: &str| corpus.join(file).to_string_lossy().into_owned();
    let library = ["Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop"].map(|clip| format!("{LIBRARY}::{clip}"));
    let others = [
        "mesh2motion/human-addon-animations-ue.glb::Jumping Jacks",
        "ozz-pab/walk.fbx",
        "ozz-pab/run.fbx",
        "cmu-bvh/02_01.bvh",
        "mass-bvh/walk.bvh",
    ];
    let sources = library.iter().map(String::as_str).chain(others).enumerate();
    let sources: Vec<_> = sources.map(|(index, source)| format!("{}=>new{index}", path(source))).collect();
    for character in [
        "mesh2motion/human-male.glb",
        "swordsman/swordsman.glb",
        "rocketbox/derived/Male_Adult_01.glb",
        "gdquest-mannequiny/mannequiny-0.3.0.glb",
        "mesh2motion/human-zombie.glb",
        "kaykit-adventurers/derived/Knight.meshopt.glb",
        "quaternius-packs/KnightCharacter.glb",
        "robot-expressive/RobotExpressive.glb",
    ] {
        let character = path(character);
        let add = [vec!["add", &character, "-o", "out.glb", "--force"], without_spares(&character)].concat();
        clipwright(&dir, add.into_iter().chain(sources.iter().map(String::as_str))).exits(0);
        let run = clipwright(
            &dir,
            [vec!["check", "out.glb", "--base", &character, "--prove"], without_spares(&character)].concat(),
        )
        .exits(0);
        assert!(
            run.stdout.contains("8 clips") && run.stdout.contains("(a body 8 cm too low)"),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn other_tools_files_are_judged_for_what_they_are() {
    let Some(corpus) = corpus() else { return };
    let floor = |file: &str, code| result(&check(&corpus, &[file], code), "floor")["result"].clone();
    assert_eq!(floor("khronos/CesiumMan.glb", 1), "fail");
    assert_ne!(floor("quaternius-packs/Wolf.glb::Walk", 1), "not_applicable");
    assert_eq!(floor(&format!("{LIBRARY}::Swim_Idle_Loop"), 0), "not_applicable");
    assert_eq!(floor(&format!("{LIBRARY}::Jump_Loop"), 0), "pass");
    for clip in ["A_TPose", "Swim_Fwd_Loop"] {
        check(&corpus, &[&format!("{LIBRARY}::{clip}")], 0);
    }
    assert_ne!(floor("mesh2motion/human-addon-animations-ue.glb::Jumping Jacks", 1), "not_applicable");

    let knight = "kaykit-adventurers/derived/Knight.meshopt.glb::Lie_Down";
    let depth = |args: &[&str]| result(&check(&corpus, args, 1), "floor")["figure"].as_f64().unwrap();
    assert!(depth(&[knight, "--ignore", "Knight_Cape"]) < depth(&[knight]) - 1.0);
}
