//! Jobs that would need more memory than a small machine has, and jobs that are killed.

use std::fs;

use tempfile::tempdir;

use crate::common::{clipwright, demo_file};

#[test]
fn an_export_of_too_many_poses_is_refused_and_its_way_out_works() {
    let dir = tempdir().unwrap();
    let joints = (0..100)
        .map(|joint| format!("JOINT j{joint} {{ OFFSET 1 0 0 CHANNELS 0 End Site {{ OFFSET 1 0 0 }} }}\n"));
    let skeleton = format!(
        "ROOT r {{ OFFSET 0 0 0 CHANNELS 3 Xposition Yposition Zposition\n{} }}",
        joints.collect::<String>()
    );
    let frames: String = (0..1800).map(|frame| format!("{} 0 0\n", frame % 2)).collect();
    fs::write(
        dir.path().join("long.bvh"),
        format!("HIERARCHY\n{skeleton}\nMOTION\nFrames: 1800\nFrame Time: 1\n{frames}"),
    )
    .unwrap();
    clipwright(&dir, ["export", "long.bvh", "--for", "unreal", "-o", "out.fbx"])
        .refuses(&["long.bvh", "too many", "--trim"]);
    assert!(!dir.path().join("out.fbx").exists());
}

#[test]
fn a_large_rank_of_a_long_sound_is_refused() {
    let dir = tempdir().unwrap();
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 48_000,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::create(dir.path().join("drone.wav"), spec).unwrap();
    (0..30 * 48_000).for_each(|at| writer.write_sample((9000.0 * (at as f32 / 20.0).sin()) as i16).unwrap());
    writer.finalize().unwrap();
    clipwright(&dir, ["sfx", "drone.wav", "--rank", "200", "-o", "out"]).refuses(&[
        "drone.wav",
        "rank of 200",
        "no rank",
    ]);
    assert_ne!(clipwright(&dir, ["sfx", "drone.wav", "-o", "out"]).code, 2);
}

#[cfg(unix)]
#[test]
fn what_a_killed_run_was_writing_goes_with_the_next() {
    let dir = tempdir().unwrap();
    let words = [
        "add".into(),
        demo_file("knight.rest.glb"),
        demo_file("moves.glb"),
        "--force".into(),
        "-o".into(),
        "out.glb".into(),
    ];
    let hidden =
        || fs::read_dir(&dir).unwrap().flatten().filter(|entry| entry.file_name() != "out.glb").count();
    // The file is there only while it is being checked, so the kill may come too late.
    let is_left = (0..20).any(|_| {
        let mut command = std::process::Command::new(crate::common::program());
        let mut run =
            command.current_dir(&dir).args(&words).stdout(std::process::Stdio::null()).spawn().unwrap();
        while hidden() == 0 && run.try_wait().unwrap().is_none() {}
        run.kill().and(run.wait()).unwrap();
        hidden() > 0
    });
    assert!(is_left);
    clipwright(&dir, &words).exits(0);
    assert_eq!(hidden(), 0);
}
