//! `clipwright inspect`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::{clipwright, corpus};

/// A creature whose tail wags by `degrees`, and which moves `step` forward in each frame.
pub fn bvh(dir: impl AsRef<Path>, name: &str, degrees: f32, step: f32, frame_time: f32) {
    let joint = "CHANNELS 3 Zrotation Xrotation Yrotation";
    let mut text = format!(
        "HIERARCHY\nROOT body\n{{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n\
         JOINT tail\n{{\nOFFSET 0 0 -1\n{joint}\nEnd Site\n{{\nOFFSET 0 0 -1\n}}\n}}\n\
         JOINT neck\n{{\nOFFSET 0 1 1\n{joint}\nEnd Site\n{{\nOFFSET 0 0 1\n}}\n}}\n}}\n\
         MOTION\nFrames: 5\nFrame Time: {frame_time}\n"
    );
    for (frame, share) in [0.2, 0.6, 1.0, 0.6, 0.2].into_iter().enumerate() {
        text += &format!("0 0 {} 0 0 {} 0 0 0\n", step * frame as f32, degrees * share);
    }
    fs::write(dir.as_ref().join(name), text).unwrap();
}

fn clip<'a>(file: &'a Value, name: &str) -> &'a Value {
    file["clips"].as_array().unwrap().iter().find(|clip| clip["name"] == name).unwrap()
}

#[test]
fn a_folder_is_grouped_and_a_bad_file_does_not_stop_it() {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join("more")).unwrap();
    bvh(&dir, "a.bvh", 30.0, 0.0, 0.05);
    bvh(&dir, "b.bvh", 60.0, 0.0, 0.05);
    bvh(&dir, "more/c.bvh", 30.0, -1.0, 0.05);
    fs::write(dir.path().join("bad.fbx"), "<html>404</html>").unwrap();
    let report = clipwright(&dir, ["inspect", ".", "a.bvh", "--json"]).exits(1).json();
    assert!(report["errors"][0]["cause"].as_str().unwrap().contains("web page"), "{report}");
    assert_eq!(report["skeletons"][0]["files"].as_array().unwrap().len(), 3);
    assert_eq!(report["files"][0]["grafts_onto"].as_array().unwrap().len(), 2);
    let hash = blake3::hash(&fs::read(dir.path().join("a.bvh")).unwrap());
    assert_eq!(report["files"][0]["hash"], hash.to_string());
    let moving = clip(&report["files"][2], "c");
    assert_eq!(
        [&moving["direction"], &moving["fps"], &moving["loop"]],
        [&json!("backward"), &json!(20.0), &json!(true)]
    );
    let [group] = &report["duplicates"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!([&group["clips"][0]["name"], &group["clips"][1]["name"]], ["a", "c"]);
    assert_eq!(group["clips"][1]["differs_only_in"], json!(["travel"]));

    clipwright(&dir, ["inspect", "bad.fbx"]).refuses(&["bad.fbx", "web page"]);
    clipwright(&dir, ["inspect", ".", "--save-map", "map.toml"]).refuses(&["one file"]);
    clipwright(&dir, ["inspect", "a.bvh", "--save-map", "map.toml"]).refuses(&["a.bvh"]);
    assert!(!dir.path().join("map.toml").exists());
}

#[test]
fn a_character_shows_its_map_and_props_and_its_saved_map_reads_back() {
    let Some(corpus) = corpus() else { return };
    let dir = tempfile::tempdir().unwrap();
    let swordsman = corpus.join("swordsman/swordsman.glb");
    let inspect =
        |flag: &str| clipwright(&dir, ["inspect", swordsman.to_str().unwrap(), flag, "map.toml", "--json"]);
    let report = inspect("--save-map").exits(0).json();
    let file = &report["files"][0];
    assert_eq!(file["map"]["roles"]["rightHand"]["name"], "bone_48");
    assert!(file["extensions"].as_array().unwrap().contains(&json!("EXT_meshopt_compression")));
    let mut props: Vec<_> =
        file["props"].as_array().unwrap().iter().map(|p| format!("{} {}", p["node"], p["plate"])).collect();
    props.sort();
    assert_eq!(props, ["\"bone_1\" true", "\"bone_48\" false"]);
    assert_eq!(inspect("--map").exits(0).json()["files"][0]["map"]["roles"], file["map"]["roles"]);
    inspect("--save-map").refuses(&["--force"]);
}

#[test]
fn a_library_shows_its_directions_crouches_and_impacts() {
    let Some(corpus) = corpus() else { return };
    let args = ["inspect", "quaternius-ual/AnimationLibrary_Godot_Standard.gltf", "--json"];
    let file = &clipwright(corpus, args).exits(0).json()["files"][0];
    for (name, direction, crouch) in [
        ("Idle_Loop", "in_place", false),
        ("Walk_Loop", "forward", false),
        ("Crouch_Fwd_Loop", "forward", true),
    ] {
        let clip = clip(file, name);
        assert!(
            clip["direction"] == direction && clip["deep_crouch"] == crouch && clip["impact_s"].is_null(),
            "{clip}"
        );
    }
    assert!((0.38..0.48).contains(&clip(file, "Sword_Attack")["impact_s"].as_f64().unwrap()));
}
