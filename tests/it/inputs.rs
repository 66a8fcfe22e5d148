//! Files as they reach the command line, and FBX and BVH clips against three.js.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::common::{Run, clipwright, corpus, judge};

fn convert(dir: &TempDir, input: &str, output: &str) -> Run {
    clipwright(dir, ["export", input, "-o", output, "--for", "godot"])
}

#[test]
fn a_file_that_is_not_what_it_says_is_named_for_what_it_is() {
    let dir = TempDir::new().unwrap();
    for (name, bytes, cause) in [
        ("empty.glb", &b""[..], "empty"),
        ("lfs.fbx", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "git lfs pull"),
        ("page.fbx", b"<!DOCTYPE html>\n<html><body>404</body></html>", "HTML"),
        ("pack.fbx", b"PK\x03\x04\x14\0\0\0", "ZIP"),
        ("cut.fbx", b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0\xff\x07\0\0", "cut short"),
        ("cut.bvh", b"HIERARCHY\nROOT Hips\n{\nOFFSET 0", "cut short"),
    ] {
        fs::write(dir.path().join(name), bytes).unwrap();
        convert(&dir, name, "out.glb").refuses(&[name, cause, "help:"]);
    }
    fs::File::create(dir.path().join("huge.glb")).unwrap().set_len(3 << 30).unwrap();
    convert(&dir, "huge.glb", "out.glb").refuses(&["huge.glb", "limit of 2048 MB"]);
    assert!(!dir.path().join("out.glb").exists());
}

#[test]
fn a_buffer_outside_the_folder_is_read_only_when_allowed() {
    let dir = TempDir::new().unwrap();
    fs::create_dir(dir.path().join("hero")).unwrap();
    fs::write(dir.path().join("data.bin"), [0; 4]).unwrap();
    let gltf = r#"{"asset":{"version":"2.0"},"nodes":[{}],"buffers":[{"uri":"../data.bin","byteLength":4}]}"#;
    fs::write(dir.path().join("hero/hero.gltf"), gltf).unwrap();
    convert(&dir, "hero/hero.gltf", "out.glb").refuses(&[
        "hero.gltf",
        "../data.bin",
        "CLIPWRIGHT_ALLOW_OUTSIDE=1",
    ]);
    let mut allowed = Command::new(crate::common::program());
    allowed.current_dir(&dir).env("CLIPWRIGHT_ALLOW_OUTSIDE", "1");
    allowed.args(["export", "hero/hero.gltf", "-o", "out.glb", "--for", "godot"]);
    assert!(allowed.output().unwrap().status.success());
}

#[test]
fn real_clips_play_as_in_three_js() {
    let Some(corpus) = corpus() else { return };
    let dir = TempDir::new().unwrap();
    // Each with the seconds that its leading T-pose takes.
    let sources = [
        ("ozz-pab/walk.fbx", 0.0),
        ("ozz-pab/locomotions.fbx", 0.0),
        ("cmu-fbx/91_48.fbx", 0.0),
        ("cmu-bvh/02_01.bvh", 0.0),
        ("cmu-bvh/10_03.bvh", 1.0 / 120.0),
        ("cmu-bvh/131_01.bvh", 0.0),
        ("mass-bvh/walk.bvh", 0.0),
        ("mass-bvh/backflip.bvh", 0.0),
    ];
    let pairs = sources.iter().enumerate().flat_map(|(at, (source, _))| {
        let (source, output) = (corpus.join(source), format!("{at}.glb"));
        convert(&dir, source.to_str().unwrap(), &output).exits(0);
        [source, dir.path().join(output)]
    });
    let report = judge("source.mjs", pairs);
    assert_eq!(report.as_array().unwrap().len(), 10);
    for clip in report.as_array().unwrap() {
        println!("{clip}");
        let (_, dropped) =
            sources.iter().find(|(source, _)| clip["file"].as_str().unwrap().ends_with(source)).unwrap();
        let figure = |name: &str| clip[name].as_f64().unwrap();
        // These have keys several frames apart, and three.js draws straight lines where FBX has curves.
        let sparse = ["jog", "run", "91_48"].iter().any(|name| clip["clip"] == *name);
        assert!(figure("joints") >= 30.0 && (sparse || figure("error") < 1e-3), "{clip}");
        assert!((figure("shorter_s") - dropped).abs() < 1e-3, "{clip}");
    }
}

#[test]
fn a_source_whose_second_half_is_zeros_is_refused() {
    let (dir, demo) = (TempDir::new().unwrap(), crate::demo::folder());
    let mut bytes = fs::read(demo.join("moves.glb")).unwrap();
    let half = bytes.len() / 2;
    bytes[half..].fill(0);
    fs::write(dir.path().join("half.glb"), bytes).unwrap();
    let knight = demo.join("knight.rest.glb");
    clipwright(&dir, ["add", knight.to_str().unwrap(), "half.glb", "-o", "out.glb"])
        .refuses(&["half.glb", "zero"]);
    assert!(!dir.path().join("out.glb").exists());
}
