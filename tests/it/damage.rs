//! Damaged characters and hostile surroundings, through the main job.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{Run, clipwright, edit_glb};
use crate::demo;

/// Adds a walk to the demo's knight, once `damage` has changed its JSON.
fn add_to_damaged(damage: impl FnOnce(&mut Value)) -> Run {
    let (dir, knight) = (TempDir::new().unwrap(), demo::folder().join("knight.rest.glb"));
    edit_glb(knight, dir.path().join("hero.glb"), damage);
    let walk = format!("{}::walk", demo::folder().join("moves.glb").display());
    let run = clipwright(&dir, ["add", "hero.glb", &walk, "-o", "out.glb"]);
    assert_eq!(dir.path().join("out.glb").exists(), run.code != 2);
    run
}

fn remove_from_nodes(json: &mut Value, key: &str) {
    json["nodes"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|node| drop(node.as_object_mut().unwrap().remove(key)));
}

/// An accessor with no view holds zeros.
fn zero(json: &mut Value, accessor: &Value) {
    let accessor = json["accessors"][accessor.as_u64().unwrap() as usize].as_object_mut().unwrap();
    accessor.retain(|key, _| key != "bufferView" && key != "byteOffset");
}

#[test]
fn a_mesh_that_no_joint_moves_is_refused() {
    add_to_damaged(|_| {}).exits(0);
    add_to_damaged(|json| remove_from_nodes(json, "skin")).refuses(&["hero.glb", "no skin"]);
    add_to_damaged(|json| {
        for mesh in json["meshes"].clone().as_array().unwrap() {
            mesh["primitives"]
                .as_array()
                .unwrap()
                .iter()
                .for_each(|p| zero(json, &p["attributes"]["WEIGHTS_0"]));
        }
    })
    .refuses(&["hero.glb", "weights are all zero"]);
    add_to_damaged(|json| zero(json, &json["skins"][0]["inverseBindMatrices"].clone()))
        .refuses(&["hero.glb", "bind matrices"]);
}

#[test]
fn bones_of_no_length_are_named() {
    add_to_damaged(|json| {
        remove_from_nodes(json, "translation");
        json["skins"][0].as_object_mut().unwrap().remove("inverseBindMatrices");
    })
    .refuses(&["hero.glb", "every bone has zero length"]);
}

fn stride_into(stdout: impl Into<Stdio>) -> (Option<i32>, String) {
    let mut command = Command::new(crate::common::program());
    command.current_dir(demo::folder()).args(["stride", "knight.glb::walk", "--json"]);
    let output = command.stdout(stdout).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (_, writer) = std::io::pipe().unwrap();
    assert_eq!(stride_into(writer), (Some(0), String::new()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_report_that_a_full_disk_lost_is_a_failure() {
    let (code, message) = stride_into(fs::File::options().write(true).open("/dev/full").unwrap());
    assert!(code == Some(2) && message.contains("No space left"), "{code:?} {message}");
}

#[test]
fn a_mount_with_a_joint_far_out_of_place_gives_no_passing_rider() {
    let dir = TempDir::new().unwrap();
    edit_glb(demo::folder().join("horse.glb"), dir.path().join("horse.glb"), |json| {
        json["nodes"][22]["translation"][1] = 1e30.into();
    });
    let knight = demo::folder().join("knight.rest.glb").display().to_string();
    let run = clipwright(&dir, ["ride", &knight, "horse.glb::trot", "-o", "out.glb"]);
    assert!([1, 2].contains(&run.code), "exit {}", run.code);
}
