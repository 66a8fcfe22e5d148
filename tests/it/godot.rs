//! `clipwright export --for godot`, judged by Godot itself where `GODOT` names it or it is on the PATH.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::common::{clipwright, corpus, demo_file, edit_glb, glb_json, judge, without_spares};

fn godot() -> Option<String> {
    let program = std::env::var("GODOT").unwrap_or("godot".into());
    let is_there =
        Command::new(&program).arg("--version").output().is_ok_and(|run| run.stdout.starts_with(b"4."));
    if !is_there {
        assert!(std::env::var_os("GODOT").is_none(), "GODOT names no Godot 4");
        let _ = writeln!(std::io::stderr(), "skipped a test in Godot: there is none, see scripts/godot");
    }
    is_there.then_some(program)
}

/// Exports `file`, and holds what Godot plays against three.js and the clips' facts.
fn assert_whole_in_godot(godot: &str, file: &Path, renamed: &[&str]) -> Value {
    let (project, path) = (tempdir().unwrap(), file.to_str().unwrap());
    clipwright(&project, ["export", path, "--for", "godot", "-o", "model.glb"]).exits(0);
    let read = judge("godot.mjs", [&[godot, project.path().to_str().unwrap(), path], renamed].concat());
    println!("{path}: {} cm at {}", read["joint_error_cm"], read["worst"]);
    assert!(read["joints"].as_u64() > Some(1000) && read["joint_error_cm"].as_f64() <= Some(0.05), "{read}");
    for clip in glb_json(file)["animations"].as_array().unwrap() {
        let (facts, there) = (&clip["extras"]["clipwright"], &read["clips"][clip["name"].as_str().unwrap()]);
        assert!(facts.is_null() || there["loop"] == facts["loop"], "{}: {there}", clip["name"]);
        for name in facts["events"].as_object().into_iter().flat_map(|events| events.keys()) {
            assert!(there["events"].as_array().unwrap().contains(&json!(name)), "{name}: {there}");
        }
    }
    read
}

#[test]
fn godot_keeps_the_joints_loops_events_and_root_motion_of_the_demo() {
    let Some(godot) = godot() else { return };
    let dir = tempdir().unwrap();
    let [knight, walk] = ["knight.glb", "moves.glb::walk=>far.away-loop"].map(demo_file);
    clipwright(&dir, ["add", &knight, &walk, "--root", "extract", "--compress", "-o", "knight.glb"]).exits(0);
    let read = assert_whole_in_godot(&godot, &dir.path().join("knight.glb"), &["far.away-loop=far_away"]);
    let clips = &read["clips"];
    assert!(clips["idle"]["loop"] == true && !clips["shield-bash"]["events"].as_array().unwrap().is_empty());
    assert!(clips["far.away-loop"]["travel"].as_f64() > Some(0.5), "{read}");
    assert_whole_in_godot(&godot, Path::new(&demo_file("robot.glb")), &[]);
}

#[test]
fn godot_keeps_the_swordsman_the_knight_and_the_robot() {
    let (Some(corpus), Some(godot)) = (corpus(), godot()) else { return };
    let (dir, at) = (tempdir().unwrap(), |file: &str| corpus.join(file).display().to_string());
    let clips = ["ozz-pab/walk.fbx=>stroll", "ozz-pab/run.fbx=>dash"].map(at);
    for character in
        ["swordsman/swordsman.glb", "kaykit-adventurers/Knight.glb", "robot-expressive/RobotExpressive.glb"]
            .map(at)
    {
        let words =
            ["add", &character, &clips[0], &clips[1], "--event", "step=0.2", "--force", "-o", "in.glb"];
        assert_ne!(clipwright(&dir, [&words[..], &without_spares(&character)].concat()).code, 2);
        let read = assert_whole_in_godot(&godot, &dir.path().join("in.glb"), &[]);
        assert_eq!(
            [&read["clips"]["stroll"]["loop"], &read["clips"]["dash"]["events"][0]],
            [&json!(true), &json!("step")]
        );
    }
}

#[test]
fn a_users_import_settings_are_replaced_only_when_asked() {
    let (dir, knight) = (tempdir().unwrap(), demo_file("knight.glb"));
    let export = |more: &[&str]| {
        let words = ["export", &knight, "--for", "godot", "-o", "k.glb", "--force", "--json"];
        clipwright(&dir, [&words, more].concat()).exits(0).json()
    };
    assert_eq!(export(&[])["outputs"], json!(["k.glb", "k.glb.import", "clipwright_import.gd"]));
    let settings = dir.path().join("k.glb.import");
    let ours = fs::read(&settings).unwrap();
    fs::write(&settings, "mine").unwrap();
    assert!(export(&[])["notes"].to_string().contains("k.glb.import is left as it is"));
    assert_eq!(fs::read(&settings).unwrap(), b"mine");
    export(&["--replace-import"]);
    assert_eq!(fs::read(&settings).unwrap(), ours);
}

#[test]
fn what_godot_renames_is_noted_and_what_it_cannot_load_is_refused() {
    let (dir, knight) = (tempdir().unwrap(), demo_file("knight.glb"));
    let export = || clipwright(&dir, ["export", "in.glb", "--for", "godot", "-o", "k.glb", "--force"]);
    edit_glb(&knight, dir.path().join("in.glb"), |json| {
        (json["animations"][0]["name"], json["animations"][1]["name"]) = ("Idle_Loop".into(), "a/b".into());
    });
    let said = export().exits(0).stdout;
    assert!(said.contains("\"Idle_Loop\" to \"Idle\"") && said.contains("\"a/b\" to \"a_b\""), "{said}");
    edit_glb(&knight, dir.path().join("in.glb"), |json| {
        json["extensionsUsed"] = json!(["EXT_mesh_gpu_instancing"]);
        json["extensionsRequired"] = json["extensionsUsed"].clone();
    });
    export().refuses(&["in.glb", "EXT_mesh_gpu_instancing", "Godot cannot load"]);
}
