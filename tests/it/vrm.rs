//! VRM and VRMA outputs, judged by three-vrm.

use std::path::Path;

use serde_json::{Map, json};
use tempfile::tempdir;

use crate::common::{clipwright, corpus, demo_file, edit_glb, glb_json, judge};
use crate::gltf::assert_valid;

/// The clip must play on the avatar through three-vrm as it does inside the avatar's own file.
fn assert_plays_in_three_vrm(avatar: &Path, clip: &str) {
    let (dir, avatar) = (tempdir().unwrap(), avatar.to_str().unwrap());
    for output in ["clip.vrma", "animated.vrm"] {
        clipwright(&dir, ["add", avatar, clip, "-o", output]).exits(0);
    }
    clipwright(&dir, ["export", "animated.vrm", "--for", "vrm", "-o", "exported.vrma"]).exits(0);
    for vrma in ["clip.vrma", "exported.vrma"].map(|name| dir.path().join(name)) {
        assert_valid(&vrma);
        let read = judge("vrma.mjs", [&vrma, &dir.path().join("animated.vrm")]);
        println!("{avatar}: {read}");
        assert!(read["bones"].as_u64() >= Some(15) && read["moved_cm"].as_f64() > Some(20.0), "{read}");
        assert!(read["joint_error_cm"].as_f64().unwrap() < 0.5, "{read}");
    }
}

#[test]
fn a_vrma_plays_on_a_generated_avatar() {
    let (dir, knight) = (tempdir().unwrap(), demo_file("knight.rest.glb"));
    let map = clipwright(&dir, ["inspect", &knight, "--json"]).exits(0).json()["files"][0]["map"].take();
    let roles = map["roles"].as_object().unwrap().iter();
    let bones: Map<_, _> =
        roles.map(|(role, joint)| (role.clone(), json!({ "node": joint["node"] }))).collect();
    edit_glb(&knight, dir.path().join("avatar.vrm"), |json| {
        let meta = json!({ "name": "knight", "authors": ["clipwright"], "licenseUrl": "https://vrm.dev/licenses/1.0/" });
        json["extensionsUsed"] = json!(["VRMC_vrm"]);
        json["extensions"]["VRMC_vrm"] =
            json!({ "specVersion": "1.0", "meta": meta, "humanoid": { "humanBones": bones } });
    });
    assert_plays_in_three_vrm(&dir.path().join("avatar.vrm"), &demo_file("moves.glb::run"));
}

#[test]
fn a_vrma_plays_on_a_real_avatar() {
    let Some(corpus) = corpus() else { return };
    let clip = corpus.join("ozz-pab/walk.fbx");
    assert_plays_in_three_vrm(&corpus.join("vrm1-human-male/human_male.vrm"), clip.to_str().unwrap());
}

#[test]
fn a_file_lives_up_to_its_extension() {
    let dir = tempdir().unwrap();
    let [knight, walk, horse] = ["knight.rest.glb", "moves.glb::walk", "horse.glb"].map(demo_file);
    let add = |more: &[&str]| clipwright(&dir, [&["add", &knight, &walk, "-o"], more].concat());
    add(&["k.vrm"]).refuses(&["k.vrm", "only a whole VRM model", "k.glb"]);
    add(&["k.vrma", "--compress"]).refuses(&["k.vrma", "leave out --compress"]);
    clipwright(&dir, ["export", &horse, "--for", "vrm", "-o", "k.vrma"]).refuses(&["horse.glb", "VRMA"]);
    assert_eq!(dir.path().read_dir().unwrap().count(), 0);

    add(&["k.vrma"]).exits(0);
    let json = glb_json(dir.path().join("k.vrma"));
    assert!(json["meshes"].is_null() && json["extensions"]["VRMC_vrm_animation"]["specVersion"] == "1.0");
    clipwright(&dir, ["add", &demo_file("squire.rest.glb"), "k.vrma", "-o", "back.glb"]).exits(0);
}
