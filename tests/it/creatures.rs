//! Creatures and their riders, from the command line.

use std::fs;

use tempfile::TempDir;

use crate::common::{Run, check, clipwright, corpus, glb_json, without_spares};

fn inputs() -> TempDir {
    let folder = TempDir::new().unwrap();
    for name in ["horse.rest.glb", "hound.glb", "horse.glb", "knight.rest.glb", "moves.glb"] {
        fs::copy(crate::demo::folder().join(name), folder.path().join(name)).unwrap();
    }
    folder
}

fn run(folder: &TempDir, line: &str) -> Run {
    clipwright(folder, line.split(' '))
}

#[test]
fn every_command_takes_a_creature() {
    let folder = inputs();
    let report = run(&folder, "add horse.rest.glb hound.glb::trot -o out.glb --json").exits(0).json();
    assert!(report["map"]["body"] == "creature" && report["map"]["legs"] == 4);
    let proved = run(&folder, "check out.glb --prove --json").exits(0).json();
    for id in ["floor", "hover", "slide", "skid"] {
        assert_eq!(check(&proved, id)["proofs"][0]["result"], "caught", "{id}");
    }
    let stride = run(&folder, "stride out.glb --json").exits(0).json()["clips"][0].clone();
    let pairs = stride["footfalls"].as_array().unwrap().iter().filter(|fall| fall["pair"] == 1).count();
    assert!(stride["gait_name"] == "trot" && pairs == 2, "{stride}");
    run(&folder, "compare out.glb horse.glb::trot").exits(0);
    run(&folder, "compare out.glb horse.glb::walk").exits(1);
    assert!(run(&folder, "inspect out.glb").exits(0).stdout.contains("4 legs"));
    run(&folder, "sheet hound.glb::walk --on horse.rest.glb -o walk.png").exits(0);
    run(&folder, "init horse.rest.glb hound.glb").exits(0);
    let slots = run(&folder, "build --json").exits(0).json()["characters"][0]["slots"].clone();
    assert_eq!(slots, serde_json::json!({ "idle": "idle", "walk": "walk", "run": "run" }));
}

#[test]
fn unlike_plans_are_refused_and_both_are_named() {
    let folder = inputs();
    run(&folder, "add horse.rest.glb moves.glb::walk -o out.glb").refuses(&[
        "moves.glb",
        "humanoid",
        "4 legs",
    ]);
    run(&folder, "add knight.rest.glb hound.glb -o out.glb").refuses(&["hound.glb", "humanoid", "4 legs"]);
    run(&folder, "ride horse.glb knight.rest.glb -o out.glb").exits(2);
    assert!(!folder.path().join("out.glb").exists());
}

#[test]
fn a_map_corrects_a_creature() {
    let folder = inputs();
    let add = |more: &str| run(&folder, &format!("add horse.rest.glb hound.glb::walk --json --force {more}"));
    assert!(add("-o one.glb --save-map map.toml").exits(0).json()["map"]["roles"]["tail"].is_object());
    add("-o two.glb --map map.toml").exits(0);
    assert_eq!(
        fs::read(folder.path().join("one.glb")).unwrap(),
        fs::read(folder.path().join("two.glb")).unwrap()
    );
    fs::write(folder.path().join("map.toml"), "[character.roles]\ntail = false\n").unwrap();
    assert!(add("-o two.glb --map map.toml").exits(0).json()["map"]["roles"]["tail"].is_null());
}

#[test]
fn a_rider_keeps_his_seat_and_both_checks_catch_their_faults() {
    let folder = inputs();
    let recipe = r#"
        characters.horse = { file = "horse.glb", clips = [] }
        characters.hero = { file = "knight.rest.glb", mount = "horse" }
        clips.idle = "moves.glb::idle"
    "#;
    fs::write(folder.path().join("clipwright.toml"), recipe).unwrap();
    let hero = run(&folder, "build --json").exits(0).json()["characters"][1].clone();
    for id in ["ride-seat", "ride-legs"] {
        assert!(check(&hero, id)["result"] == "pass" && check(&hero, id)["proofs"][0]["result"] == "caught");
    }
    run(&folder, "ride knight.rest.glb horse.glb::gallop -o out.glb").exits(0);
    let facts = &glb_json(folder.path().join("out.glb"))["animations"][0]["extras"]["clipwright"];
    assert!(facts["partner"]["clip"] == "gallop" && facts["ride"]["height_m"].as_f64().unwrap() > 1.2);
    run(&folder, "ride knight.rest.glb horse.glb -o big.glb --scale 90")
        .refuses(&["horse.glb", "scale of about"]);
}

#[test]
fn a_slot_that_the_recipe_names_and_cannot_fill_fails_the_build() {
    let folder = inputs();
    let recipe = "characters.horse = { file = 'horse.glb', slots = { idle = 'idle', run = 'idle' } }";
    fs::write(folder.path().join("clipwright.toml"), recipe).unwrap();
    assert!(run(&folder, "build").exits(1).stdout.contains("leaves the slot `run` empty"));
}

#[test]
fn real_animals_take_each_others_gaits_and_carry_real_riders() {
    let Some(corpus) = corpus() else { return };
    let (folder, horse) = (TempDir::new().unwrap(), "mesh2motion/horse-animations.glb");
    let out = folder.path().join("out.glb").display().to_string();
    let passes = |words: &[&str], more: &[&str]| {
        clipwright(&corpus, [words, more, &["-o", &out, "--force"]].concat()).exits(0)
    };
    for (target, source) in [
        (horse, "mesh2motion/fox-animations.glb::Walk"),
        (horse, "mesh2motion/fox-animations.glb::Run"),
        ("mesh2motion/fox-cat.glb", "quaternius-packs/Wolf.glb::Walk"),
        ("quaternius-packs/Wolf.glb", &format!("{horse}::Run")),
    ] {
        passes(&["add", target, source, "--prefix", "new-"], &[]);
    }
    for rider in ["swordsman/swordsman.glb", "kaykit-adventurers/Knight.glb"] {
        for gait in ["Walk", "Run"] {
            passes(&["ride", rider, &format!("{horse}::{gait}")], &without_spares(rider));
        }
    }
}
