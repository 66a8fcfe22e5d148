//! Overrides, as a map file gives them.

use glam::Vec3;

use super::rigs::{Rig, node};
use super::{Overrides, body, detect};
use crate::Result;
use crate::formats::map_file;
use crate::rig::{Body, Character, Role, Side};
use crate::samples::disguise;

fn mapped(character: &Character, text: &str) -> Result<Body> {
    let mut overrides = Overrides::default();
    let suggest = |typed: &str, names: &[String]| names.iter().find(|name| name.starts_with(typed)).cloned();
    map_file::parse(text.as_bytes())?.character.apply(&character.skeleton, suggest, &mut overrides)?;
    detect(character, &[], &overrides)
}

#[test]
fn a_saved_map_gives_the_same_body_whatever_the_names_hold() {
    let mut character = Rig::human().build().character;
    let odd = ["", "twin", "twin", "a\"b\\\nc = 1", "#3"];
    disguise::rename(&mut character, |node, name| odd.get(node).unwrap_or(&name).to_string());
    let found = body(&character);
    let text =
        map_file::render((&character.skeleton, &found), [("a b.fbx".into(), &character.skeleton, &found)]);
    let again = mapped(&character, &format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    assert_eq!((again.roles, again.root, again.height), (found.roles, found.root, found.height));
}

#[test]
fn what_is_left_out_is_detected_to_fit_what_is_given() {
    let character = Rig::human().with_clutter().build().character;
    let winged = mapped(&character, "[character.roles]\nleftUpperArm = 'leftwing1'\nneck = false").unwrap();
    assert_eq!(winged.joint(Role::LowerArm(Side::Right)), Some(node(&character, "rightwing2")));
    assert_eq!((winged.joint(Role::Neck), winged.joint(Role::Head)), (None, Some(node(&character, "head"))));
    for text in ["[character]\nforward = '-z'", "[character.roles]\nleftHand = 'rightHand'"] {
        let turned = mapped(&character, text).unwrap();
        assert_eq!(turned.joint(Role::Foot(Side::Left)), Some(node(&character, "rightFoot")));
        assert_eq!(turned.forward, Vec3::NEG_Z);
    }
    let sized = mapped(&character, "[character]\nfloor = 1\nheight = 2.5\nroot = false").unwrap();
    assert_eq!((sized.floor, sized.height, sized.root), (1.0, 2.5, None));
}

#[test]
fn mistakes_are_named() {
    let character = Rig::human().build().character;
    for (text, wanted) in [
        ("version = 2\nnew = 1", "version 2"),
        ("[character]\nhips = 'hips'", "[character.roles]"),
        ("[character]\nup = 'sideways'", "not a direction"),
        ("[character]\nheight = -1", "positive"),
        ("[character]\nroot = 'neck'", "not above the hips"),
        ("[character.roles]\nleftUpper = 'hips'", "did you mean leftUpperLeg"),
        ("[character.roles]\nhips = 'hip'", "did you mean \"hips\""),
        ("[character.roles]\nhips = 900", "no such node"),
        ("[character.roles]\nhips = false", "no joint: hips"),
        ("[character.roles]\nneck = 'head'\nhead = 'head'", "two roles"),
        ("[character.roles]\nneck = 'head'\nhead = 'neck'", "not a descendant"),
    ] {
        let message = mapped(&character, text).unwrap_err().to_string();
        assert!(message.contains(wanted), "{text}: {message}");
    }
}
