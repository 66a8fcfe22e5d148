//! `clipwright init`.

use std::fs;

use serde_json::{Value, json};

use crate::build::Project;
use crate::common::{clipwright, corpus};

fn slots(report: &Value) -> Vec<String> {
    let line = |clip: &Value| format!("{} {} {}", clip["slot"], clip["from"], clip["flags"]).replace('"', "");
    report["clips"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn gaits_are_told_by_measurement_and_a_lone_sidestep_gets_its_mirror() {
    let project = Project::bare();
    fs::create_dir(project.at("art")).unwrap();
    fs::copy(project.at("moves.glb"), project.at("spare.glb")).unwrap();
    let clips =
        ["idle=>a", "run=>b", "back=>c", "right=>d", "walk=>e"].map(|clip| format!("moves.glb::{clip}"));
    let args = ["init", "--json", "-o", "art/clipwright.toml", "hero.glb"]
        .into_iter()
        .chain(clips.iter().map(String::as_str));
    let args: Vec<_> = args.chain(["spare.glb::walk"]).collect();
    let report = clipwright(&project.0, &args).exits(0).json();
    let expected = [
        "idle ../moves.glb::idle []",
        "walk ../moves.glb::walk []",
        "run ../moves.glb::run []",
        "left ../moves.glb::right [mirror]",
        "right ../moves.glb::right []",
        "back ../moves.glb::back []",
    ];
    assert_eq!(slots(&report), expected);
    assert_eq!(
        report["left_out"],
        json!([{"from": "../spare.glb::walk", "reason": "the same move as \"e\""}])
    );
    clipwright(&project.0, &args).refuses(&["clipwright.toml", "--force"]);

    let built = project.build(&["art", "--json"]).exits(0).json();
    let expected = json!({"idle": "a", "walk": "e", "run": "b", "left": "left", "right": "d", "back": "c"});
    assert_eq!(built["characters"][0]["slots"], expected);
}

#[test]
fn a_characters_own_clips_fill_slots_and_its_skeletons_clips_are_grafted() {
    let project = Project::bare();
    clipwright(
        &project.0,
        [
            "graft",
            "hero.glb",
            &format!("{}::idle", crate::demo::folder().join("knight.glb").display()),
            "-o",
            "own.glb",
        ],
    )
    .exits(0);
    fs::copy(crate::demo::folder().join("knight.glb"), project.at("donor.glb")).unwrap();
    let report = clipwright(&project.0, ["init", "--json", "own.glb", "donor.glb::idle", "donor.glb::run"])
        .exits(0)
        .json();
    assert_eq!(slots(&report), ["idle null []", "run donor.glb::run [graft]"]);
    project.build(&[]).exits(0);
}

#[test]
fn a_raw_mocap_walk_is_cut_to_a_loop() {
    let Some(corpus) = corpus() else { return };
    let project = Project::bare();
    let mocap = corpus.join("cmu-bvh");
    let report =
        clipwright(&project.0, ["init", "--json", "hero.glb", mocap.to_str().unwrap()]).exits(0).json();
    let walk = &slots(&report)[0];
    assert!(walk.starts_with("walk ") && walk.ends_with("02_01.bvh [loop,straighten]"), "{walk}");
    assert!(report["clips"][1]["slot"].is_null() && report["notes"][0].as_str().unwrap().contains("idle"));
}
