//! Two characters in one move: `contact --with`, `add --with`, and the checks of a pair.

use std::path::Path;

use serde_json::Value;

use crate::common::{Run, check, clipwright, corpus, demo_file, glb_json, without_spares};

fn greet(dir: &Path, contact_move: &str, more: &[&str]) -> Run {
    let (squire, idle) = (demo_file("squire.rest.glb"), demo_file("moves.glb::idle"));
    let args = ["contact", &squire, contact_move, "--over", &idle, "-o", "a.glb", "--force"];
    clipwright(dir, args.iter().chain(more))
}

fn stored(file: &Path) -> Value {
    glb_json(file)["animations"].as_array().unwrap().last().unwrap()["extras"]["clipwright"]["partner"]
        .clone()
}

#[track_caller]
fn assert_caught(report: &Value, ids: &[&str]) {
    for id in ids {
        assert_eq!(check(report, id)["proofs"][0]["result"], "caught", "{id}");
    }
}

#[test]
fn both_halves_of_a_duel_know_where_the_other_stands_and_their_checks_are_proved() {
    let demo = crate::demo::folder();
    let [lead, partner] = ["duel.glb", "duel.partner.glb"].map(|file| stored(&demo.join(file)));
    assert_eq!((&lead["clip"], &partner["clip"]), (&"shield-blow-partner".into(), &"shield-blow".into()));
    for axis in 0..2 {
        assert!(
            (lead["position_m"][axis].as_f64().unwrap() - partner["position_m"][axis].as_f64().unwrap())
                .abs()
                < 1e-4
        );
    }
    let prove =
        |clip, other| clipwright(demo, ["check", clip, "--with", other, "--prove", "--json"]).exits(0).json();
    assert_caught(
        &prove("duel.glb::shield-blow", "duel.partner.glb"),
        &["contact-error", "contact-crossing", "partner-crossing"],
    );
    assert_caught(&prove("duel.partner.glb::shield-blow-partner", "duel.glb"), &["contact-facing"]);
    assert!(clipwright(demo, ["check", "duel.glb::shield-blow"]).exits(0).stdout.contains("--with"));
}

#[test]
fn unequal_builds_greet_and_still_touch_when_their_clips_go_to_others() {
    let (dir, squire) = (tempfile::tempdir().unwrap(), demo_file("squire.rest.glb"));
    for contact_move in ["high-five", "handshake"] {
        let partner = ["--with", &squire, "--with-scale", "0.75", "--with-output", "b.glb", "--json"];
        let report = greet(dir.path(), contact_move, &partner).exits(0).json();
        for half in [&report, &report["partner"]] {
            assert!(
                ["contact-error", "contact-feet", "partner-crossing"]
                    .iter()
                    .all(|id| check(half, id)["result"] == "pass")
            );
        }
    }
    let add = [
        "add",
        &squire,
        "a.glb",
        "--with",
        &squire,
        "--with-clip",
        "b.glb",
        "--with-scale",
        "1.2",
        "-o",
        "c.glb",
    ];
    clipwright(&dir, add).exits(0);
    let proved = clipwright(&dir, ["check", "c.glb", "--prove", "--json"]).exits(0).json();
    assert_caught(&proved, &["partner-gap"]);
    clipwright(&dir, ["sheet", "c.glb::handshake", "--poses", "2", "-o", "pair.png"]).exits(0);
}

#[test]
fn a_pair_that_cannot_be_staged_is_refused_and_nothing_is_written() {
    let dir = tempfile::tempdir().unwrap();
    let [squire, knight, walk, idle] =
        ["squire.rest.glb", "knight.rest.glb", "moves.glb::walk", "moves.glb::idle"].map(demo_file);
    greet(dir.path(), "handshake", &[]).refuses(&["move for two", "--with"]);
    greet(dir.path(), "clap", &["--with", &knight]).refuses(&["move for one"]);
    greet(dir.path(), "shield-blow", &["--with", &knight]).refuses(&["squire.rest.glb", "prop"]);
    greet(dir.path(), "handshake", &["--with", &knight, "--with-output", "a.glb"])
        .refuses(&["output of both"]);
    greet(dir.path(), "handshake", &["--with", &knight, "--with-output", &knight])
        .refuses(&["knight.rest.glb", "input"]);
    greet(dir.path(), "handshake", &["--with", &knight, "--with-scale", "50"]).refuses(&["ten times"]);
    clipwright(&dir, ["add", &squire, &walk, "--with", &knight, "--with-clip", &idle, "-o", "a.glb"])
        .refuses(&["not acted together"]);
    assert_eq!(std::fs::read_dir(&dir).unwrap().count(), 0);
}

#[test]
fn the_swordsman_plays_each_move_with_the_knight() {
    let (Some(corpus), dir) = (corpus(), tempfile::tempdir().unwrap()) else { return };
    let files = [
        "swordsman/swordsman.glb",
        "kaykit-adventurers/derived/Knight.meshopt.glb",
        "quaternius-ual/AnimationLibrary_Godot_Standard.gltf::Idle_Loop",
    ];
    let [swordsman, knight, idle] = files.map(|file| corpus.join(file).display().to_string());
    for contact_move in ["shield-blow", "handshake", "high-five"] {
        let args = [
            "contact",
            &swordsman,
            contact_move,
            "--with",
            &knight,
            "--over",
            &idle,
            "-o",
            "a.glb",
            "--force",
        ];
        clipwright(&dir, args.into_iter().chain(without_spares(&knight))).exits(0);
    }
}
