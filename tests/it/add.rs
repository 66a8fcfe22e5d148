//! `add` from the command line. The motion itself is judged in the unit tests of `motion`.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{Run, clipwright, corpus, glb_json, without_spares};
use crate::gltf::assert_no_new_errors;

fn add(folder: &TempDir, arguments: &str) -> Run {
    clipwright(folder, ["add", "knight.rest.glb"].into_iter().chain(arguments.split(' ')))
}

fn facts(folder: &TempDir, arguments: &str) -> Value {
    add(folder, &format!("{arguments} -o out.glb --force")).exits(0);
    glb_json(folder.path().join("out.glb"))["animations"][0]["extras"]["clipwright"].clone()
}

fn inputs() -> TempDir {
    let folder = TempDir::new().unwrap();
    for name in ["knight.rest.glb", "moves.glb"] {
        fs::copy(crate::demo::folder().join(name), folder.path().join(name)).unwrap();
    }
    folder
}

#[test]
fn clips_are_added_checked_and_valid_whatever_the_threads() {
    let folder = inputs();
    let report =
        add(&folder, "moves.glb::walk=>stroll moves.glb::r* --prefix a_ -o one.glb --threads 1 --json")
            .exits(0)
            .json();
    let names: Vec<_> =
        report["clips"].as_array().unwrap().iter().map(|clip| clip["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["a_stroll", "a_run", "a_right"]);
    assert_eq!(report["passed"], true);
    assert!(report["map"]["roles"]["leftFoot"]["name"].as_str().unwrap().starts_with("bone_"));
    add(&folder, "moves.glb::walk=>stroll moves.glb::r* --prefix a_ -o two.glb --threads 2").exits(0);
    let path = |name| folder.path().join(name);
    assert_eq!(fs::read(path("one.glb")).unwrap(), fs::read(path("two.glb")).unwrap());
    assert_no_new_errors(path("knight.rest.glb"), &[path("one.glb")]);
}

#[test]
fn root_modes_and_edits_show_in_the_stored_facts() {
    let folder = inputs();
    let kept = facts(&folder, "moves.glb::left");
    let number = |facts: &Value, key: &str| facts[key].as_f64().unwrap();
    assert!(
        kept["travels"] == true && kept["loop"] == true && (number(&kept, "heading_deg") - 90.0).abs() < 1.0
    );
    let edited = facts(&folder, "moves.glb::left --root in-place --mirror --speed 2 --event step=0.1");
    assert!(edited["travels"] == false && (number(&edited, "heading_deg") + 90.0).abs() < 1.0);
    assert!((number(&edited, "stride_m") / number(&kept, "stride_m") - 1.0).abs() < 0.01);
    assert!((number(&edited, "speed_m_s") / number(&kept, "speed_m_s") - 2.0).abs() < 0.02);
    assert_eq!(edited["events"][0]["name"], "step");
    assert_eq!(facts(&folder, "moves.glb::left --root extract")["stride_m"], kept["stride_m"]);
}

#[test]
fn a_saved_map_gives_the_same_bytes_and_an_edited_one_is_obeyed() {
    let folder = inputs();
    add(&folder, "moves.glb::walk -o one.glb --save-map map.toml").exits(0);
    add(&folder, "moves.glb::walk -o two.glb --map map.toml").exits(0);
    let read = |name| fs::read(folder.path().join(name)).unwrap();
    assert_eq!(read("one.glb"), read("two.glb"));
    let map = String::from_utf8(read("map.toml")).unwrap();
    fs::write(folder.path().join("map.toml"), map.replacen("\"bone_", "\"bonn_", 1)).unwrap();
    add(&folder, "moves.glb::walk -o three.glb --map map.toml").refuses(&["map.toml", "bonn_"]);
}

#[test]
fn bad_usage_is_refused_and_writes_nothing() {
    let folder = inputs();
    add(&folder, "moves.glb::wlak -o out.glb").refuses(&["moves.glb", "walk"]);
    add(&folder, "moves.glb::walk --trim 0.5..9 -o out.glb").refuses(&["moves.glb", "\"walk\"", "lasts"]);
    add(&folder, "moves.glb::walk --speed 0 -o out.glb").refuses(&["speed"]);
    add(&folder, "moves.glb::walk --event hit=7 -o out.glb").refuses(&["\"hit\"", "outside"]);
    add(&folder, "moves.glb::walk --upper moves.glb -o out.glb").refuses(&["one is needed"]);
    add(&folder, "moves.glb::walk --ignore nothing -o out.glb").refuses(&["knight.rest.glb", "nothing"]);
    add(&folder, "moves.glb::walk --source-pose knight.rest.glb -o out.glb")
        .refuses(&["no source has its skeleton"]);
    add(&folder, "moves.glb::walk -o moves.glb --force").refuses(&["moves.glb"]);
    assert!(!folder.path().join("out.glb").exists());
}

#[test]
fn a_failed_check_exits_1_and_still_writes_the_file() {
    let folder = inputs();
    fs::write(folder.path().join("strict.toml"), "version = 1\n[limits]\npops = 0.01\n").unwrap();
    let run = add(&folder, "moves.glb::run --criteria strict.toml --speed 3 -o out.glb").exits(1);
    assert!(run.stdout.contains("FAIL") && folder.path().join("out.glb").exists());
}

#[test]
fn real_clips_of_every_format_pass_the_checks_on_real_characters() {
    let Some(corpus) = corpus() else { return };
    let folder = TempDir::new().unwrap();
    let clips = [
        "ozz-pab/run.fbx=>a",
        "mass-bvh/walk.bvh=>b",
        "quaternius-ual/AnimationLibrary_Godot_Standard.gltf::Jog_Fwd_Loop=>c",
    ];
    for character in [
        "swordsman/swordsman.glb",
        "kaykit-adventurers/derived/Knight.meshopt.glb",
        "robot-expressive/RobotExpressive.glb",
    ] {
        let out = folder.path().join("out.glb");
        let arguments = [
            &["add", character][..],
            &clips,
            &["--json", "--force", "-o", out.to_str().unwrap()],
            &without_spares(character),
        ]
        .concat();
        let report = clipwright(&corpus, arguments).exits(0).json();
        assert!(report["clips"].as_array().unwrap().iter().all(|clip| clip["facts"]["planted"] == true));
        assert_no_new_errors(corpus.join(character), &[out]);
    }
}

#[test]
fn a_loop_cut_from_raw_mocap_passes_the_seam_and_slide_checks() {
    let Some(corpus) = corpus() else { return };
    let folder = inputs();
    for take in ["02_01.bvh", "131_01.bvh"] {
        fs::copy(corpus.join("cmu-bvh").join(take), folder.path().join(take)).unwrap();
        let report =
            add(&folder, &format!("{take} --loop --straighten --json --force -o out.glb")).exits(0).json();
        for id in ["seam-pose", "seam-velocity", "slide"] {
            let check = report["checks"].as_array().unwrap().iter().find(|check| check["id"] == id).unwrap();
            assert_eq!(check["result"], "pass", "{take}: {check}");
        }
        assert_eq!(report["clips"][0]["facts"]["cycles"], 1.0, "{take}");
    }
}

#[test]
fn an_arm_that_reaches_the_floor_swings_past_it_without_a_pop() {
    let Some(corpus) = corpus() else { return };
    let folder = TempDir::new().unwrap();
    let (robot, out) = ("robot-expressive/RobotExpressive.glb", folder.path().join("out.glb"));
    let rise = "quaternius-ual/AnimationLibrary_Godot_Standard.gltf::Sitting_Exit";
    clipwright(corpus, ["add", robot, rise, "-o", out.to_str().unwrap()]).exits(0);
}

#[test]
fn a_hand_past_a_wrist_joint_does_not_turn_the_forearm() {
    let Some(corpus) = corpus() else { return };
    let folder = TempDir::new().unwrap();
    let (knight, out) = ("kaykit-adventurers/derived/Knight.meshopt.glb", folder.path().join("out.glb"));
    let slash = "quaternius-ual/AnimationLibrary_Godot_Standard.gltf::Sword_Attack";
    let report =
        clipwright(corpus, ["add", knight, slash, "--no-plant", "--json", "-o", out.to_str().unwrap()])
            .json();
    let check =
        report["checks"].as_array().unwrap().iter().find(|check| check["id"] == "limb-direction").unwrap();
    assert_eq!(check["result"], "pass", "{check}");
}

#[test]
fn a_short_leg_is_not_folded_shut_by_a_deep_landing() {
    let Some(corpus) = corpus() else { return };
    let folder = TempDir::new().unwrap();
    let (knight, out) = ("kaykit-adventurers/derived/Knight.meshopt.glb", folder.path().join("out.glb"));
    let flip = "mesh2motion/human-addon-animations-ue.glb::Backflip";
    let report = clipwright(
        corpus,
        [
            vec!["add", knight, flip, "--json", "-o", out.to_str().unwrap()],
            vec!["--ignore", "*Sword*", "--ignore", "*Shield"],
        ]
        .concat(),
    )
    .json();
    for id in ["knees", "pops", "slide"] {
        let check = report["checks"].as_array().unwrap().iter().find(|check| check["id"] == id).unwrap();
        assert_eq!(check["result"], "pass", "{check}");
    }
}

#[test]
fn a_map_that_leaves_either_leg_without_its_foot_fails() {
    let dir = tempfile::tempdir().unwrap();
    let [knight, walk] = ["knight.rest.glb", "moves.glb::walk"].map(crate::common::demo_file);
    for side in ["left", "right"] {
        std::fs::write(dir.path().join("map.toml"), format!("character.roles.{side}Foot = false")).unwrap();
        let words = ["add", &knight, &walk, "--map", "map.toml", "--force", "--json", "-o", "out.glb"];
        assert_eq!(crate::common::check(&clipwright(&dir, words).exits(1).json(), "slide")["result"], "fail");
    }
}
