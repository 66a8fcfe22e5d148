//! `clipwright sheet`.

use std::fs;
use std::io::Cursor;

use serde_json::Value;

use crate::common::{Run, clipwright, corpus};
use crate::demo::folder;

/// Runs `sheet` among the demo's files, and returns the picture too, if one was written.
fn sheet(args: &[&str], output: &str) -> (Run, Vec<u8>) {
    let dir = tempfile::tempdir().unwrap();
    let output = dir.path().join(output);
    let run = clipwright(folder(), [&["sheet", "--json", "-o", output.to_str().unwrap()], args].concat());
    (run, fs::read(output).unwrap_or_default())
}

#[track_caller]
fn drawn(args: &[&str], output: &str) -> (Value, Vec<u8>) {
    let (run, picture) = sheet(args, output);
    (run.exits(0).json(), picture)
}

#[test]
fn the_default_is_two_views_of_sixteen_poses_whatever_the_threads() {
    let (report, picture) = drawn(&["knight.glb::walk"], "walk.png");
    let (width, height) = png::Decoder::new(Cursor::new(&picture)).read_info().unwrap().info().size();
    assert!(report["width"] == width && report["height"] == height && report["poses"] == 16);
    assert!(width <= 2400 && (1200..1300).contains(&height));
    assert_eq!(report["clips"][0]["under_floor_cm"], 0.0);
    assert!(picture == drawn(&["knight.glb::walk", "--threads", "1"], "walk.png").1);
}

#[test]
fn on_shows_what_add_writes() {
    let preview = drawn(&["moves.glb::run", "--on", "knight.rest.glb", "--size", "100"], "a.png");
    let added = drawn(&["knight.glb::run", "--size", "100"], "b.png");
    let skeleton = drawn(&["moves.glb::run", "--size", "100"], "c.png");
    assert!(preview.1.len().abs_diff(added.1.len()) < added.1.len() / 100);
    assert!(skeleton.1.len() < added.1.len() * 9 / 10);
}

#[test]
fn a_gif_plays_in_real_time() {
    let (_, picture) = drawn(&["knight.glb::back", "--size", "100"], "back.GIF");
    let frames: Vec<_> = gif::Decoder::new(&picture[..]).unwrap().into_iter().map(Result::unwrap).collect();
    assert_eq!(frames.iter().map(|frame| frame.delay).sum::<u16>(), 120);
    assert!(frames[0].buffer != frames[10].buffer);
}

#[test]
fn each_option_changes_the_picture() {
    let with = |more: &[&str]| drawn(&[&["knight.glb::walk", "--size", "100"], more].concat(), "a.png").1;
    let options: [&[&str]; 7] = [
        &[],
        &["--ignore", "knight"],
        &["--joint", "leftFoot"],
        &["--joint", "bone_5"],
        &["--at", "0.4"],
        &["--views", "top"],
        &["--props"],
    ];
    let pictures: std::collections::BTreeSet<_> = options.map(with).into();
    assert_eq!(pictures.len(), options.len());
    assert_eq!(drawn(&["knight.rest.glb"], "a.png").0["poses"], 1);
}

#[test]
fn bad_requests_are_refused_and_write_nothing() {
    let cases: [(&[&str], &str, &str); 9] = [
        (&[], "a.jpg", "png"),
        (&["--size", "5"], "a.png", "64 to 2048"),
        (&["--poses", "0"], "a.png", "1 to 256"),
        (&["--poses", "256", "--size", "2048"], "a.png", "too large"),
        (&["--at", "9"], "a.png", "0 to 1.10"),
        (&["--at", "nan"], "a.png", "seconds"),
        (&["--at", "0.2"], "a.gif", "whole clip"),
        (&["--joint", "bone5"], "a.png", "bone_5"),
        (&["--ignore", "cape"], "a.png", "cape"),
    ];
    for (args, output, word) in cases {
        let (run, picture) = sheet(&[&["knight.glb::walk"], args].concat(), output);
        run.refuses(&[word]);
        assert!(picture.is_empty());
    }
    clipwright(folder(), ["sheet", "knight.glb", "-o", "knight.png"]).refuses(&["--force"]);
}

#[test]
fn real_files_of_every_kind_are_drawn() {
    let Some(corpus) = corpus() else { return };
    let files = [
        "khronos/Fox.glb",
        "khronos/AnimatedMorphCube.glb",
        "khronos/CesiumMan.glb",
        "vrm1-human-male/human_male.vrm",
        "vrma/test.vrma",
        "swordsman/swordsman.glb",
    ];
    for file in files {
        let (report, picture) = drawn(&[corpus.join(file).to_str().unwrap(), "--poses", "2"], "a.png");
        assert!(picture.len() > 10_000 && report["notes"] == serde_json::json!([]), "{file}: {report}");
    }
}
