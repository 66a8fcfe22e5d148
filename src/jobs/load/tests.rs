//! Picking clips from files on disk.

use std::fs;

use tempfile::TempDir;

use super::*;
use crate::formats::fbx::sample::{Take, ascii};

const BVH: &str =
    "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n}\nMOTION\nFrames: 2\nFrame Time: 0.5\n0\n1\n";

fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    let library = ["Idle", "Idle*", "Idle_Sword", "Walk", "Walk"].map(|name| Take::walk(name, 1.0));
    for (name, text) in [
        ("Sword Run.FBX", ascii(&[Take::walk("Take 001", 0.0), Take::walk("mixamo.com", 1.0)])),
        ("library.fbx", ascii(&library)),
        ("hero.fbx", ascii(&[Take::walk("Take 001", 0.0)])),
        ("marché.bvh", BVH.into()),
        ("._marché.bvh", "\0\x05\x16\x07".into()),
        ("notes.txt", BVH.into()),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn selection(folder: &TempDir, specs: &[&str]) -> Result<Selection> {
    let specs: Vec<_> = specs.iter().map(|spec| format!("{}/{spec}", folder.path().display())).collect();
    select(&specs, Detail::Skeleton)
}

fn names(folder: &TempDir, specs: &[&str]) -> Vec<String> {
    selection(folder, specs).unwrap().picks.into_iter().map(|pick| pick.clip.name).collect()
}

#[test]
fn a_lone_generic_take_is_named_after_its_file_and_a_still_one_is_no_clip() {
    let folder = folder();
    assert_eq!(names(&folder, &["Sword Run.FBX", "marché.bvh"]), ["Sword Run", "marché"]);
    assert_eq!(names(&folder, &["Sword Run.FBX::mixamo.com", "Sword Run.FBX::*"]), ["Sword Run"; 2]);
    assert_eq!(names(&folder, &["hero.fbx::Take 001=>pose"]), ["pose"]);
}

#[test]
fn the_same_holds_for_takes_converted_to_gltf() {
    let folder = folder();
    let document =
        fbx::Document::parse(&read(&folder.path().join("Sword Run.FBX")).unwrap(), Detail::Shape).unwrap();
    let (character, _) = document.character(&|_| Ok(Vec::new())).unwrap();
    let glb = gltf::write_glb(&character, &[0, 1].map(|take| document.clip(take).unwrap())).unwrap();
    fs::write(folder.path().join("run.glb"), glb).unwrap();
    assert_eq!(names(&folder, &["run.glb"]), ["run"]);
}

#[test]
fn an_exact_name_wins_over_a_glob_and_a_file_is_opened_once() {
    let folder = folder();
    let specs = ["library.fbx::Idle*", "./library.fbx::Id*", "library.fbx::Walk=>go"];
    assert_eq!(names(&folder, &specs), ["Idle*", "Idle", "Idle*", "Idle_Sword", "go"]);
    assert_eq!(selection(&folder, &specs).unwrap().assets.len(), 1);
}

#[test]
fn a_folder_means_its_clip_files() {
    let folder = folder();
    let all = ["Sword Run", "Idle", "Idle*", "Idle_Sword", "Walk", "Walk_5", "marché"];
    assert_eq!(names(&folder, &[""]), all);
    assert_eq!(names(&folder, &["*.fbx::*Sword*"]), ["Sword Run", "Idle_Sword"]);
    let Selection { assets, picks } = selection(&folder, &[""]).unwrap();
    assert!(assets.len() == 3 && assets[picks[6].asset].path.ends_with("marché.bvh"));
    assert_eq!(assets[1].clips().unwrap().len(), 5);
}

#[test]
fn content_decides_the_format() {
    assert_eq!(names(&folder(), &["notes.txt"]), ["notes"]);
}

#[test]
fn errors_name_the_file_the_cause_and_the_way_out() {
    let folder = folder();
    fs::write(folder.path().join("slow.bvh"), BVH.replace("0.5", "9999")).unwrap();
    for (spec, words) in [
        ("library.fbx::Wlak", &["library.fbx", "Idle, Idle*, Idle_Sword, Walk", "did you mean \"Walk\""][..]),
        ("library.fbx=>run", &["library.fbx", "5 are picked", "--prefix"]),
        ("hero.fbx", &["hero.fbx", "nothing moves in \"Take 001\""]),
        ("libary.fbx", &["libary.fbx", "no such file", "did you mean library.fbx"]),
        ("library.fbx:Walk", &["library.fbx::Walk"]),
        ("library.fbx=", &["quotes"]),
        ("*.vrma", &["no file here"]),
        ("slow.bvh", &["slow.bvh", "limit is 1800 s"]),
    ] {
        let message = selection(&folder, &[spec]).err().expect(spec).to_string();
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }
}

#[test]
fn neighbours_are_confined_to_the_folder() {
    let top = folder();
    let inner = top.path().join("inner");
    fs::create_dir_all(inner.join("Textures")).unwrap();
    fs::write(inner.join("Textures/Skin.png"), "skin").unwrap();
    let secret = top.path().join("notes.txt");
    let mut outside =
        vec!["../notes.txt", "Textures/../../notes.txt", "..\\notes.txt", secret.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, inner.join("link.png")).unwrap();
        outside.push("link.png");
    }
    for path in ["Textures/Skin.png", "./textures\\skin.PNG", "../inner/Textures/Skin.png"] {
        assert_eq!(read(&files::locate(&inner, path, false).unwrap()).unwrap(), b"skin");
    }
    for path in outside {
        assert!(
            files::locate(&inner, path, false).unwrap_err().help().contains("CLIPWRIGHT_ALLOW_OUTSIDE=1"),
            "{path}"
        );
        assert_eq!(files::locate(&inner, path, true), Ok(secret.canonicalize().unwrap()));
    }
    assert!(
        files::locate(&inner, "https://example.invalid/a.bin", true).unwrap_err().cause().contains("network")
    );
}

#[test]
fn an_fbx_texture_outside_the_folder_is_left_out_and_one_beside_the_file_is_found() {
    let top = TempDir::new().unwrap();
    ["art", "hero"].iter().for_each(|name| fs::create_dir(top.path().join(name)).unwrap());
    let file = top.path().join("hero/hero.fbx");
    fs::write(&file, ascii(&[])).unwrap();
    fs::write(top.path().join("art/cloth.png"), "outside").unwrap();
    let asset = Asset::open(&file, Detail::Look).unwrap();
    assert!(asset.character.images.is_empty() && asset.notes[0].contains("outside its own folder"));
    fs::write(top.path().join("hero/cloth.png"), "beside").unwrap();
    assert_eq!(Asset::open(&file, Detail::Look).unwrap().character.images[0].bytes, b"beside");
}

#[test]
fn every_corpus_file_loads_with_its_clips() {
    let Some(corpus) = crate::testing::corpus() else { return };
    let (mut folders, mut files) = (vec![corpus], Vec::new());
    while let Some(folder) = folders.pop() {
        files.extend(expand(&folder, CLIP_EXTENSIONS).unwrap_or_default());
        folders.extend(
            fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()),
        );
    }
    let load = |file: &PathBuf| Asset::open(file, Detail::Look)?.clips().map(|clips| clips.len());
    let clips: usize = in_order(files.par_iter().map(load)).unwrap().iter().sum();
    println!("{} files, {clips} clips", files.len());
    assert!(files.len() > 100 && clips > 300);
}
