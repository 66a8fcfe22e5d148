//! `clipwright equip`, and the grips of the clips that follow it.

use std::path::Path;

use crate::common::{check, clipwright, corpus, demo_file, glb_json};

fn equip(dir: &Path, props: &[&str], more: &[&str]) -> crate::common::Run {
    let args = ["equip".to_owned(), demo_file("squire.rest.glb"), "-o".to_owned(), "armed.glb".to_owned()];
    let (props, more) = (props.iter().map(|prop| demo_file(prop)), more.iter().map(|word| word.to_string()));
    clipwright(dir, args.into_iter().chain(props).chain(more))
}

#[test]
fn props_are_appended_and_only_their_joints_get_children() {
    let dir = tempfile::tempdir().unwrap();
    let report =
        equip(dir.path(), &["sword.glb=>rightHand", "shield.glb=>leftHand"], &["--json"]).exits(0).json();
    let files = [demo_file("squire.rest.glb").into(), dir.path().join("armed.glb")];
    crate::gltf::assert_valid(&files[1]);
    let [old, mut new] = files.each_ref().map(glb_json);
    for (prop, name) in report["props"].as_array().unwrap().iter().zip(["sword", "shield"]) {
        let joint = prop["joint"]["node"].as_u64().unwrap() as usize;
        let child = new["nodes"][joint]["children"].as_array_mut().unwrap().pop().unwrap();
        assert_eq!(new["nodes"][child.as_u64().unwrap() as usize]["name"], name);
    }
    for list in ["nodes", "meshes", "skins", "accessors", "bufferViews", "materials", "images", "scenes"] {
        assert!(new[list].as_array().unwrap().starts_with(old[list].as_array().unwrap()), "{list}");
    }
    let [old, new] = files.map(|file| {
        let bytes = std::fs::read(file).unwrap();
        bytes[28 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize..].to_vec()
    });
    assert!(new.starts_with(&old));
}

#[test]
fn fingers_close_round_a_sword_in_a_clip_that_has_none() {
    let dir = tempfile::tempdir().unwrap();
    let walk = demo_file("robot.glb::walk");
    // A clip from before the sword has an open hand.
    clipwright(&dir, ["add", &demo_file("squire.rest.glb"), &walk, "-o", "bare.glb"]).exits(0);
    clipwright(&dir, ["equip", "bare.glb", &demo_file("sword.glb=>rightHand"), "-o", "late.glb"]).exits(0);
    let late = clipwright(&dir, ["check", "late.glb", "--json"]).exits(1).json();
    assert_eq!(check(&late, "grip")["result"], "fail");

    clipwright(&dir, ["add", "late.glb", &walk, "--replace", "-o", "out.glb"]).exits(0);
    let proved = clipwright(&dir, ["check", "out.glb", "--prove", "--json"]).exits(0).json();
    for id in ["grip", "secondary-jitter"] {
        assert_eq!(check(&proved, id)["proofs"][0]["result"], "caught", "{id}");
    }
}

#[test]
fn both_hands_stay_on_a_spear_that_points_as_in_the_clip() {
    let (dir, lunge) = (tempfile::tempdir().unwrap(), demo_file("combat.glb::lunge"));
    equip(dir.path(), &["sword.glb=>bothHands,kind=pole,length=1.6"], &[]).exits(0);
    let report = clipwright(&dir, ["add", "armed.glb", &lunge, "-o", "out.glb", "--json"]).exits(0).json();
    assert!(check(&report, "grip")["result"] == "pass" && check(&report, "prop-aim")["result"] == "pass");
    let proved =
        clipwright(&dir, ["check", "out.glb", "--source", &lunge, "--prove", "--json"]).exits(0).json();
    for (id, fault) in [("grip", 1), ("prop-aim", 0)] {
        assert_eq!(check(&proved, id)["proofs"][fault]["result"], "caught", "{id}");
    }
}

#[test]
fn what_cannot_be_equipped_is_refused_and_nothing_is_written() {
    let dir = tempfile::tempdir().unwrap();
    for (props, words) in [
        (&["sword.glb"][..], &["sword.glb", "rightHand"][..]),
        (&["sword.glb=>bothHands", "shield.glb=>leftHand"], &["no room", "back"]),
        (&["sword.glb=>leftHand", "sword.glb=>rightHand"], &["taken", "name=sword-2"]),
        (&["shield.glb=>bothHands"], &["shield.glb", "one hand"]),
        (&["moves.glb=>back"], &["moves.glb", "no mesh"]),
        (&["mace.glb=>back"], &["mace.glb", "no such file"]),
    ] {
        equip(dir.path(), props, &[]).refuses(words);
    }
    assert!(!dir.path().join("armed.glb").exists());
}

#[test]
fn real_props_are_told_apart_and_held_by_a_real_human() {
    let (Some(corpus), dir) = (corpus(), tempfile::tempdir().unwrap()) else { return };
    let at = |file: &str| corpus.join(file).display().to_string();
    let (human, walk) = (
        at("mesh2motion/human-male.glb"),
        at("quaternius-ual/AnimationLibrary_Godot_Standard.gltf::Walk_Loop"),
    );
    for (prop, slot, kind) in [
        ("sword_1handed", "rightHand", "blade"),
        ("shield_round", "leftHand", "shield"),
        ("axe_2handed", "bothHands", "haft"),
        ("staff", "bothHands", "pole"),
        ("crossbow_2handed", "bothHands", "gun"),
    ] {
        let spec = at(&format!("kaykit-adventurers/props/{prop}.gltf=>{slot}"));
        let report = clipwright(&dir, ["equip", &human, &spec, "-o", "armed.glb", "--force", "--json"])
            .exits(0)
            .json();
        assert_eq!(report["props"][0]["kind"], kind);
        clipwright(&dir, ["add", "armed.glb", &walk, "-o", "out.glb", "--force"]).exits(0);
    }
}
