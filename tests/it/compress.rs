//! `--compress`, and what `--replace` reclaims.

use std::fs;
use std::io::Write;
use std::path::Path;

use serde_json::Value;
use tempfile::tempdir;

use crate::common::{clipwright, corpus, demo_file, glb_bin, glb_json, judge};
use crate::gltf::assert_valid;

fn gzipped(file: impl AsRef<Path>) -> usize {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(&fs::read(file).unwrap()).unwrap();
    encoder.finish().unwrap().len()
}

/// The farthest that three.js puts a vertex of one file from the other's, in metres.
fn gap(first: &Path, second: &Path) -> f64 {
    fn numbers(json: &Value) -> Vec<f64> {
        match json {
            Value::Array(list) => list.iter().flat_map(numbers).collect(),
            Value::Object(members) => {
                ["meshes", "points"].iter().flat_map(|&key| members.get(key)).flat_map(numbers).collect()
            }
            number => vec![number.as_f64().unwrap()],
        }
    }
    let poses = judge("pose.mjs", [first, second]);
    let [first, second] = [0, 1].map(|file| numbers(&poses[file]));
    assert!(first.len() == second.len() && first.len() > 1000);
    first.iter().zip(second).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

#[test]
fn compressed_clips_are_small_play_the_same_and_leave_the_art_alone() {
    let (dir, [knight, moves]) = (tempdir().unwrap(), ["knight.rest.glb", "moves.glb"].map(demo_file));
    let [plain, small] = ["plain.glb", "small.glb"].map(|name| dir.path().join(name));
    clipwright(&dir, ["add", &knight, &moves, "-o", "plain.glb"]).exits(0);
    clipwright(&dir, ["add", &knight, &moves, "-o", "small.glb", "--compress"]).exits(0);
    assert_valid(&small);
    assert!(glb_bin(&small).starts_with(&glb_bin(&knight)));
    assert!(2 * (gzipped(&small) - gzipped(&knight)) < gzipped(&plain) - gzipped(&knight));
    assert!((1e-6..0.0025).contains(&gap(&plain, &small)));
    let [plain_json, small_json] = [&plain, &small].map(glb_json);
    assert_eq!(small_json["animations"][1]["extras"], plain_json["animations"][1]["extras"]);
    assert!(plain_json["extensionsRequired"].is_null());
    assert_eq!(small_json["extensionsRequired"][0], "EXT_meshopt_compression");
    clipwright(&dir, ["check", "small.glb", "--base", &knight]).exits(0);

    clipwright(&dir, ["export", "small.glb", "--for", "godot", "-o", "godot.glb"]).exits(0);
    assert!(glb_json(dir.path().join("godot.glb"))["extensionsRequired"].is_null());
    assert!(gap(&small, &dir.path().join("godot.glb")) < 1e-4);
}

#[test]
fn every_command_that_appends_can_compress() {
    let dir = tempdir().unwrap();
    let [bare, knight, horse] = ["knight.rest.glb", "knight.glb", "horse.glb::walk"].map(demo_file);
    for words in [
        &["graft", &bare, &knight][..],
        &["contact", &knight, "shield-bash", "--over", "idle", "--name", "again"],
        &["ride", &knight, &horse],
        &["add", &bare, &demo_file("moves.glb::run"), "--clips-only"],
    ] {
        clipwright(&dir, [words, &["--compress", "--force", "-o", "out.glb"]].concat()).exits(0);
        assert_eq!(glb_json(dir.path().join("out.glb"))["extensionsRequired"][0], "EXT_meshopt_compression");
        assert_valid(dir.path().join("out.glb"));
    }
}

#[test]
fn replacing_a_clip_again_and_again_does_not_grow_the_file() {
    let (dir, [knight, moves]) = (tempdir().unwrap(), ["knight.rest.glb", "moves.glb"].map(demo_file));
    for flags in [&["--force"][..], &["--force", "--compress"]] {
        clipwright(&dir, [&["add", &knight, &moves, "-o", "0.glb"], flags].concat()).exits(0);
        for round in 1..=6 {
            let [from, to] = [round - 1, round].map(|round| format!("{round}.glb"));
            let clip = format!("{moves}::{}", ["walk", "run"][round % 2]);
            let speed = if round < 5 { "1.3" } else { "1" };
            let words = ["add", &from, &clip, "--speed", speed, "--replace", "-o", &to];
            clipwright(&dir, [&words, flags].concat()).exits(0);
        }
        let [first, last] = ["0.glb", "6.glb"].map(|name| dir.path().join(name));
        let [before, after] = [&first, &last].map(|file| fs::metadata(file).unwrap().len() as f64);
        assert!(after < 1.02 * before, "{before} bytes became {after}");
        assert!(glb_bin(&last).starts_with(&glb_bin(&knight)) && gap(&first, &last) < 0.005);
        assert_valid(&last);
        clipwright(&dir, ["check", "6.glb", "--base", "5.glb", "--replace"]).exits(0);
    }
}

#[test]
fn the_library_costs_a_real_character_at_most_200_kb() {
    let Some(corpus) = corpus() else { return };
    let [man, library] =
        ["mesh2motion/human-male.glb", "quaternius-ual/AnimationLibrary_Godot_Standard.gltf"]
            .map(|file| corpus.join(file).display().to_string());
    let dir = tempdir().unwrap();
    let report =
        clipwright(&dir, ["add", &man, &library, "--compress", "-o", "out.glb", "--json"]).exits(0).json();
    assert_eq!(report["clips"].as_array().unwrap().len(), 46);
    assert!(gzipped(dir.path().join("out.glb")) - gzipped(man) <= 200_000);
}
