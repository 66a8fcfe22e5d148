//! `clipwright demo`.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use crate::common::{clipwright, glb_json};

/// A folder that the demo has been run in, for any test to read: `knight.rest.glb`, `moves.glb`, `knight.glb`.
pub fn folder() -> &'static Path {
    static FOLDER: LazyLock<std::path::PathBuf> = LazyLock::new(|| {
        let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
        clipwright(scratch, ["demo", "demo", "--force"]).exits(0);
        scratch.join("demo")
    });
    &FOLDER
}

#[test]
fn the_knight_is_valid_and_has_its_clips() {
    let knight = glb_json(folder().join("knight.glb"));
    let names: Vec<_> = knight["animations"].as_array().unwrap().iter().map(|clip| &clip["name"]).collect();
    assert_eq!(names, ["idle", "walk", "run", "left", "right", "back", "jump", "shield-bash", "guard"]);
    crate::gltf::assert_valid(folder().join("knight.glb"));
    let config = fs::read_to_string(folder().join("knight.config.ts")).unwrap();
    assert!(
        config.contains(r#""shield-bash": { clip: "shield-bash", event: "strike", sound: "hit" }"#),
        "{config}"
    );
    for sound in ["sounds/hit-1.wav", "sounds/hit-4.wav", "sounds/hit-rank.wav"] {
        assert!(config.contains(sound) && folder().join(sound).is_file(), "{sound}");
    }
}

#[test]
fn the_robot_is_valid_and_has_its_springs_baked() {
    let robot = glb_json(folder().join("robot.glb"));
    let clips = robot["animations"].as_array().unwrap();
    assert_eq!(clips.iter().map(|clip| &clip["name"]).collect::<Vec<_>>(), ["idle", "walk", "run", "jump"]);
    assert!(clips.iter().all(|clip| clip["extras"]["clipwright"]["springs"]["baked"] == true));
    crate::gltf::assert_valid(folder().join("robot.glb"));
    clipwright(folder(), ["build", "--verify"]).exits(0);
}

#[cfg(unix)]
#[test]
fn the_printed_commands_remake_the_same_files_and_a_second_run_is_welcome() {
    let (dir, name) = (tempfile::tempdir().unwrap(), "-it's a $HOME::x");
    let report = clipwright(&dir, ["demo", "--json", "--", name]).exits(0).json();
    let outputs = ["knight.glb", "knight.png", "robot.glb", "robot.png", "report.json"]
        .map(|file| dir.path().join(name).join(file));
    let before = outputs.each_ref().map(|file| fs::read(file).unwrap());
    outputs.iter().for_each(|file| fs::remove_file(file).unwrap());
    for command in report["commands"].as_array().unwrap() {
        let mut shell = std::process::Command::new("/bin/sh");
        let own = crate::common::program().with_file_name("");
        shell.env("PATH", format!("{}:{}", own.display(), std::env::var("PATH").unwrap()));
        let run = shell.current_dir(&dir).args(["-c", command.as_str().unwrap()]).output().unwrap();
        assert!(run.status.success(), "{command}: {run:?}");
    }
    assert!(before == outputs.each_ref().map(|file| fs::read(file).unwrap()));

    clipwright(&dir, ["demo", "--", name]).exits(0);
    fs::write(&outputs[0], "my edit").unwrap();
    clipwright(&dir, ["demo", "--", name]).refuses(&["knight.glb", "changed"]);
    assert_eq!(fs::read(&outputs[0]).unwrap(), b"my edit");
}

#[test]
fn someone_elses_file_stops_it_before_anything_is_written() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("knight.png"), "mine").unwrap();
    clipwright(&dir, ["demo", "."]).refuses(&["knight.png", "did not write", "--force"]);
    clipwright(&dir, ["demo", "knight.png"]).refuses(&["knight.png", "another folder"]);
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 1);
    fs::write(dir.path().join(".clipwright-demo.json"), r#"{"version": 2}"#).unwrap();
    clipwright(&dir, ["demo", "."]).refuses(&["later version"]);
}
