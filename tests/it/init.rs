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
fn turns_attacks_hits_and_deaths_are_named_by_what_they_do_and_reach_the_config() {
    let project = Project::bare();
    fs::copy(crate::demo::folder().join("combat.glb"), project.at("combat.glb")).unwrap();
    let report = clipwright(&project.0, ["init", "--json", "hero.glb", "moves.glb::idle", "combat.glb"])
        .exits(0)
        .json();
    let line = |clip: &Value| {
        format!("{} {} {}", clip["name"], clip["slot"], clip["alternative_to"]).replace('"', "")
    };
    let clips = report["clips"].as_array().unwrap();
    let expected = [
        "idle idle null",
        "death death null",
        "turn-left turnLeft null",
        "turn-right turnRight null",
        "slash null null",
        "lunge null null",
        "hit null null",
        "hit-2 null hit",
        "death-2 null death",
    ];
    assert_eq!(clips.iter().map(line).collect::<Vec<_>>(), expected);
    assert_eq!(clips[3]["flags"], json!(["mirror"]));
    assert!((0.42..0.58).contains(&clips[4]["impact_s"].as_f64().unwrap()), "{}", clips[4]);

    let recipe = fs::read_to_string(project.at("clipwright.toml")).unwrap();
    let recipe = recipe.replace("::slash\",", "::slash\", cooldown = 2.5,").replace(
        "# height",
        "clips = [\"idle\", \"slash\", \"hit*\", \"turn-*\"]\nignore = [\"bone_4*\"]\nslots.turnRight = \"turn-left\"\n#",
    );
    fs::write(project.at("clipwright.toml"), &recipe).unwrap();
    let built = project.build(&["--json"]).exits(1).json();
    assert!(built["failures"][0].as_str().unwrap().contains("`turnRight` empty"));
    assert_eq!(built["characters"][0]["slots"], json!({"idle": "idle", "turnLeft": "turn-left"}));
    let config = fs::read_to_string(project.at("build/hero.config.ts")).unwrap();
    for wanted in [
        r#""slash": { clip: "slash", event: "impact", cooldown: 2.5 }"#,
        r#""turn-left": { clip: "turn-left" }"#,
        r#""hit": ["hit-2"]"#,
        r#"ignore: ["bone_4"#,
    ] {
        assert!(config.contains(wanted), "{wanted} in {config}");
    }
    for (good, bad, cause) in [("2.5", "-1", "no cooldown"), ("to = \"hit\"", "to = \"hti\"", "\"hti\"")] {
        fs::write(project.at("clipwright.toml"), recipe.replace(good, bad)).unwrap();
        project.build(&[]).refuses(&["line", cause]);
    }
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
