//! `add --rig`, the spring checks and the locomotion gate, from the command line.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::common::{clipwright, corpus, glb_json};

/// A folder with the demo's `robot.rest.glb` and `moves.glb`, the proposed `rig.toml`, and `gate.toml`.
fn folder() -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    for name in ["robot.rest.glb", "moves.glb"] {
        fs::copy(crate::demo::folder().join(name), dir.path().join(name)).unwrap();
    }
    let report = clipwright(&dir, ["inspect", "robot.rest.glb", "--json"]).exits(0).json();
    fs::write(dir.path().join("rig.toml"), report["files"][0]["proposed_rig"].as_str().unwrap()).unwrap();
    fs::write(dir.path().join("gate.toml"), "[gate]\n").unwrap();
    dir
}

fn add(dir: impl AsRef<Path>, more: &[&str]) -> crate::common::Run {
    clipwright(dir, [&["add", "robot.rest.glb", "-o", "out.glb", "--force", "--json"], more].concat())
}

fn figure(checks: &Value, id: &str) -> f64 {
    checks["checks"].as_array().unwrap().iter().find(|check| check["id"] == id).unwrap()["figure"]
        .as_f64()
        .unwrap()
}

/// The gate fails by centimetres on a plain rotation copy, and passes with the rig.
fn before_and_after(clips: &[&str]) {
    let dir = folder();
    let before = add(&dir, &[clips, &["--no-plant", "--criteria", "gate.toml"]].concat()).exits(1).json();
    assert!(figure(&before, "gate-depth") > 3.0);
    clipwright(&dir, ["check", "out.glb", "--rig", "rig.toml"]).exits(1);

    add(&dir, &[clips, &["--rig", "rig.toml"]].concat()).exits(0);
    let after =
        clipwright(&dir, ["check", "out.glb", "--rig", "rig.toml", "--criteria", "gate.toml", "--json"])
            .exits(0)
            .json();
    assert!(figure(&after, "gate-depth") < 0.1 && figure(&after, "gate-contact") < 0.1);
}

#[test]
fn the_rig_takes_a_generated_walk_through_the_gate() {
    before_and_after(&["moves.glb::walk"]);
}

#[test]
fn the_rig_takes_recorded_gaits_through_the_gate() {
    let Some(corpus) = corpus() else { return };
    let [walk, run] = ["walk.fbx", "run.fbx"].map(|name| corpus.join("ozz-pab").join(name));
    before_and_after(&[walk.to_str().unwrap(), run.to_str().unwrap()]);
}

#[test]
fn the_curve_is_stored_and_the_springs_are_keyed_only_when_baked() {
    let dir = folder();
    let rig = fs::read_to_string(dir.path().join("rig.toml")).unwrap();
    let rig = rig
        .replace("[clips]", "curve = \"squash\"\n[clips]\n\"w*\" = [[0, 0.25], [0.5, \"50%\"], [1, 0.25]]");
    fs::write(dir.path().join("rig.toml"), format!("\u{feff}{}", rig.replace('\n', "\r\n"))).unwrap();
    for (flags, baked) in [(&[][..], true), (&["--no-bake"], false)] {
        add(&dir, &[&["moves.glb::walk", "--rig", "rig.toml"], flags].concat()).exits(0);
        let json = glb_json(dir.path().join("out.glb"));
        let (animation, facts) = (&json["animations"][0], &json["animations"][0]["extras"]["clipwright"]);
        assert_eq!(facts["curves"]["squash"], serde_json::json!([[0.0, 0.25], [0.5, 0.5], [1.0, 0.25]]));
        assert_eq!(facts["springs"]["baked"], baked);
        let slides = serde_json::json!({ "node": facts["springs"]["legs"][0]["bottom"]["node"], "path": "translation" });
        assert_eq!(
            animation["channels"].as_array().unwrap().iter().any(|channel| channel["target"] == slides),
            baked
        );
    }
}

#[test]
fn a_rig_file_with_missing_joints_lists_them_all_and_writes_nothing() {
    let dir = folder();
    let rig = fs::read_to_string(dir.path().join("rig.toml")).unwrap();
    fs::write(dir.path().join("rig.toml"), rig.replace("coil_2", "wire").replace("knee_r", "cup")).unwrap();
    add(&dir, &["moves.glb::walk", "--rig", "rig.toml"]).refuses(&["rig.toml", "wire_l", "wire_r", "cup"]);
    assert!(!dir.path().join("out.glb").exists());
}
