//! Every command that the README and the manual show is run, on generated files under the names that they use.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::common::clipwright;

/// Two seconds of a stick figure's walk.
fn walk_bvh() -> String {
    let chain = |joints: &[(String, [f32; 3])], tip: [f32; 3]| {
        let offset = |[x, y, z]: [f32; 3]| format!("OFFSET {x} {y} {z}\n");
        let open = |(name, at): &(String, _)| {
            format!("JOINT {name}\n{{\n{}CHANNELS 2 Xrotation Zrotation\n", offset(*at))
        };
        format!(
            "{}End Site\n{{\n{}}}\n{}",
            joints.iter().map(open).collect::<String>(),
            offset(tip),
            "}\n".repeat(joints.len())
        )
    };
    let sides = [("Left", 1.0), ("Right", -1.0)];
    let limbs = |parts: [(&str, [f32; 3]); 3], tip: [f32; 3]| {
        let limb = |(side, x): (&str, f32)| {
            chain(
                &parts.map(|(part, at)| (format!("{side}{part}"), [at[0] * x, at[1], at[2]])),
                [tip[0] * x, tip[1], tip[2]],
            )
        };
        sides.map(limb).concat()
    };
    let legs = limbs(
        [("UpLeg", [9.0, 0.0, 0.0]), ("Leg", [0.0, -43.0, 0.0]), ("Foot", [0.0, -42.0, 0.0])],
        [0.0, -7.0, 14.0],
    );
    let arms = limbs(
        [("Arm", [18.0, 35.0, 0.0]), ("ForeArm", [28.0, 0.0, 0.0]), ("Hand", [25.0, 0.0, 0.0])],
        [12.0, 0.0, 0.0],
    );
    let head = chain(&[("Head".to_owned(), [0.0, 48.0, 0.0])], [0.0, 20.0, 0.0]);
    let mut text = format!(
        "HIERARCHY\nROOT Hips\n{{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n{legs}\
         JOINT Spine\n{{\nOFFSET 0 15 0\nCHANNELS 1 Xrotation\n{arms}{head}}}\n}}\nMOTION\nFrames: 61\nFrame Time: 0.0333333\n"
    );
    for frame in 0..=60 {
        let phase = frame as f32 / 30.0 * std::f32::consts::TAU;
        let leg = |(_, x): (&str, f32)| {
            let (thigh, knee) = (20.0 * x * phase.sin(), 50.0 * (-x * phase.cos()).max(0.0).powi(2));
            format!("{} 0 {knee} 0 {} 0 ", thigh - 0.5 * knee, -thigh - 0.5 * knee)
        };
        let arm = |(_, x): (&str, f32)| format!("{} {} 0 0 0 0 ", -15.0 * x * phase.sin(), -70.0 * x);
        let height = 8.0 + 85.0 * (0.35 * phase.sin()).cos();
        writeln!(
            text,
            "0 {height} {} {}0 {}0 0",
            frame as f32 * 5.0,
            sides.map(leg).concat(),
            sides.map(arm).concat()
        )
        .unwrap();
    }
    text
}

fn copy_all(from: &Path, to: &Path) {
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            fs::create_dir_all(to.join(entry.file_name())).unwrap();
            copy_all(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// The files that the pages speak of.
fn stand_ins() -> TempDir {
    let (folder, demo) = (TempDir::new().unwrap(), crate::demo::folder());
    let at = |name: &str| folder.path().join(name);
    let copy = |from: PathBuf, to: &str| {
        fs::create_dir_all(at(to).parent().unwrap()).unwrap();
        fs::copy(from, at(to)).unwrap();
    };
    let run = |line: &str| clipwright(&folder, words(line)).exits(0);
    for (from, to) in STAND_INS {
        copy(demo.join(from), to);
    }
    fs::write(at("walk.bvh"), walk_bvh()).unwrap();
    run("graft hero.glb knight.glb::idle=>Idle_Loop knight.glb::run=>Run -o library.glb");
    run("graft hero.glb knight.glb::idle knight.glb::walk knight.glb::run -o hero.animated.glb");
    run("inspect hero.glb --save-map hero.map.toml");
    fs::create_dir(at("downloads")).unwrap();
    for (clip, file) in [("idle", "Idle"), ("walk", "Walking"), ("run", "Sword Run"), ("left", "Left Strafe")]
    {
        run(&format!("export moves.glb --clip {clip} --for unreal -o \"downloads/{file}.fbx\""));
        copy(at(&format!("downloads/{file}.fbx")), &format!("{file}.fbx"));
    }
    for clip in ["idle", "walk", "run", "jump"] {
        run(&format!("export moves.glb --clip {clip} --for unreal -o {clip}.fbx --force"));
    }
    fs::write(at("gate.toml"), "version = 1\n[gate]\n").unwrap();
    fs::write(at("criteria.toml"), "version = 1\n").unwrap();
    folder
}

const STAND_INS: [(&str, &str); 12] = [
    ("horse.rest.glb", "horse.glb"),
    ("hound.glb", "hound.glb"),
    ("squire.rest.glb", "squire.glb"),
    ("sword.glb", "sword.glb"),
    ("shield.glb", "shield.glb"),
    ("knight.rest.glb", "hero.glb"),
    ("knight.glb", "knight.glb"),
    ("moves.glb", "moves.glb"),
    ("robot.rest.glb", "robot.glb"),
    ("robot.rig.toml", "robot.rig.toml"),
    ("sounds/hit-1.wav", "raw/bash1.wav"),
    ("sounds/hit-2.wav", "raw/bash2.wav"),
];

/// As a shell splits a line with double quotes.
fn words(line: &str) -> Vec<&str> {
    line.split('"')
        .enumerate()
        .flat_map(|(i, part)| if i % 2 == 1 { vec![part] } else { part.split_whitespace().collect() })
        .collect()
}

#[test]
fn every_command_in_the_docs_runs() {
    let (root, stand_ins) = (Path::new(env!("CARGO_MANIFEST_DIR")), stand_ins());
    let pages = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    let (mut count, mut failures) = (0, Vec::new());
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        // A page's commands share a folder, since one may use what another made.
        let folder = TempDir::new().unwrap();
        copy_all(stand_ins.path(), folder.path());
        for line in
            fs::read_to_string(&page).unwrap().lines().filter_map(|line| line.strip_prefix("    clipwright "))
        {
            let line = line.split("  #").next().unwrap();
            let (line, redirect) =
                line.split_once(" > ").map_or((line, None), |(line, file)| (line, Some(file)));
            let arguments = words(line);
            for pair in arguments.windows(2).filter(|pair| ["-o", "--save-map"].contains(&pair[0])) {
                fs::remove_file(folder.path().join(pair[1])).ok();
            }
            let run = clipwright(&folder, arguments);
            redirect.inspect(|file| fs::write(folder.path().join(file.trim()), &run.stdout).unwrap());
            if run.code != 0 {
                failures.push(format!("{}: {line}\n{}{}", page.display(), run.stdout, run.stderr));
            }
            count += 1;
        }
    }
    assert!(failures.is_empty() && count > 20, "of {count} commands:\n{}", failures.join("\n"));
}
