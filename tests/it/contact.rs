//! `clipwright contact`, as a user runs it.

use std::path::Path;

use crate::common::{Run, check, clipwright, corpus, glb_json};

/// Runs a move on the demo's knight over its idle.
fn contact(dir: &Path, contact_move: &str, more: &[&str]) -> Run {
    let demo = crate::demo::folder();
    let (knight, idle) =
        (demo.join("knight.rest.glb"), format!("{}::idle", demo.join("moves.glb").display()));
    let args = ["contact", knight.to_str().unwrap(), contact_move, "--over", &idle, "-o", "out.glb"];
    clipwright(dir, args.iter().chain(more))
}

#[test]
fn a_shield_bash_loops_with_four_strikes_on_keys_and_its_checks_are_proved() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("game.toml"), "[clips.shield-bash]\ndamage_time_s = 0.47").unwrap();
    let report = contact(dir.path(), "shield-bash", &["--json", "--sheet", "hit.png"]).exits(0).json();
    assert_eq!((&report["facts"]["loop"], &report["hand"]), (&true.into(), &"right".into()));
    assert!(std::fs::read(dir.path().join("hit.png")).unwrap().starts_with(b"\x89PNG"));
    crate::gltf::assert_valid(dir.path().join("out.glb"));

    let clip = &glb_json(dir.path().join("out.glb"))["animations"][0];
    let events = clip["extras"]["clipwright"]["events"].as_array().unwrap();
    assert_eq!((&clip["name"], events.len()), (&"shield-bash".into(), 4));
    for (beat, event) in events.iter().enumerate() {
        assert_eq!(event["name"], "strike");
        assert!(
            (event["time_s"].as_f64().unwrap() - (14.0 + 18.0 * beat as f64) / 30.0).abs() < 1e-5,
            "{event}"
        );
    }
    // Between keys, the blade would be centimetres off.
    assert!(check(&report, "contact-error")["figure"].as_f64().unwrap() < 0.1);

    let proved = clipwright(dir.path(), ["check", "out.glb", "--criteria", "game.toml", "--prove", "--json"])
        .exits(0)
        .json();
    for id in ["reach", "error", "crossing", "body", "feet", "wrist"]
        .map(|id| format!("contact-{id}"))
        .iter()
        .chain([&"impact-time".to_owned()])
    {
        assert_eq!(check(&proved, id)["proofs"][0]["result"], "caught", "{id}");
    }
}

#[test]
fn a_printed_move_can_be_edited_to_land_on_the_damage_time() {
    let dir = tempfile::tempdir().unwrap();
    let printed = clipwright(dir.path(), ["contact", "--print", "shield-bash"]).exits(0).stdout;
    std::fs::write(dir.path().join("game.toml"), "[clips.knock]\ndamage_time_s = 0.25").unwrap();
    for (strike, exit) in [("count = 1", 1), ("count = 1\nfirst_s = 0.25", 0)] {
        // As Notepad saves it.
        let edited = format!("\u{feff}{}", printed.replace("count = 4", strike).replace('\n', "\r\n"));
        std::fs::write(dir.path().join("knock.toml"), edited).unwrap();
        let run = contact(dir.path(), "knock.toml", &["--criteria", "game.toml", "--force"]).exits(exit);
        assert_eq!(run.stdout.contains("it lands at 0.467 s"), exit == 1, "{}", run.stdout);
    }
}

#[test]
fn what_cannot_be_played_is_refused_and_nothing_is_written() {
    let dir = tempfile::tempdir().unwrap();
    let far = "version = 1\nstriker.use = 'prop'\ntarget = { use = 'point', at = [0, 1, 3] }\n[strike]";
    std::fs::write(dir.path().join("far.toml"), far).unwrap();
    std::fs::write(dir.path().join("later.toml"), "version = 2").unwrap();
    contact(dir.path(), "far.toml", &["--striker", "rightHand"]).refuses(&[
        "right arm falls short",
        " cm",
        "nearer",
    ]);
    contact(dir.path(), "later.toml", &[]).refuses(&["later.toml", "version 2"]);
    contact(dir.path(), "sheild-bash", &[]).refuses(&["did you mean shield-bash?"]);
    contact(dir.path(), "clap", &[]).refuses(&["both hands free", "part of the skin"]);
    contact(dir.path(), "shield-bash", &["--target", "Buckler"]).refuses(&["Buckler", "The props are"]);
    contact(dir.path(), "shield-bash", &["--sheet", "hit.jpg"]).refuses(&["hit.jpg"]);
    assert!(!dir.path().join("out.glb").exists());
}

#[test]
fn a_knight_with_many_props_is_asked_which_and_plays_over_his_own_clip() {
    let Some(corpus) = corpus() else { return };
    let (dir, knight) =
        (tempfile::tempdir().unwrap(), corpus.join("kaykit-adventurers/derived/Knight.meshopt.glb"));
    let args = ["contact", knight.to_str().unwrap(), "shield-bash", "--over", "Idle", "-o", "out.glb"];
    clipwright(dir.path(), args).refuses(&["1H_Sword, 2H_Sword", "Spike_Shield", "--striker", "--target"]);
    let chosen = ["--striker", "1H_Sword", "--target", "Spike_Shield", "--name", "taunt", "--json"];
    let report = clipwright(dir.path(), args.iter().chain(&chosen)).exits(0).json();
    assert_eq!((&report["name"], &report["target"]), (&"taunt".into(), &"Spike_Shield".into()));
}
