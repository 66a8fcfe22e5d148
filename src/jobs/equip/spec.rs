//! The way a prop is written: `FILE=>SLOT`, and after commas whatever overrides a guess.

use std::fmt::Display;
use std::path::PathBuf;

use glam::Vec3;

use crate::equip::Wishes;
use crate::error::nearest;
use crate::rig::equipment::{Kind, Slot};
use crate::{Error, Result};

const KEYS: [&str; 10] =
    ["kind", "length", "grip", "flip", "roll", "spacing", "left", "up", "forward", "name"];

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Spec {
    pub path: PathBuf,
    pub slot: Slot,
    /// The new node's.
    pub name: String,
    pub wishes: Wishes,
}

pub(crate) fn parse(text: &str) -> Result<Spec> {
    let Some((file, rest)) = text.rsplit_once("=>").filter(|(file, _)| !file.trim().is_empty()) else {
        let help = "write a prop as \"sword.gltf=>rightHand\", with the quotes: the shell takes `>` as a redirection";
        return Err(Error::new(format!("`{text}` is no FILE=>SLOT"), help));
    };
    let (path, mut parts) = (PathBuf::from(file.trim()), rest.split(',').map(str::trim));
    let slot = one_of("slot", parts.next().unwrap_or_default(), Slot::ALL)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut spec = Spec { path, slot, name, wishes: Wishes::default() };
    for part in parts.filter(|part| !part.is_empty()) {
        let (key, value) = part.split_once('=').map_or((part, ""), |(key, value)| (key.trim(), value.trim()));
        let number = |least: f32, most: f32| {
            let number = value.parse().ok().filter(|number| (least..=most).contains(number));
            let help = format!("give a number from {least} to {most}, with a point and no comma in it");
            number.ok_or_else(|| Error::new(format!("in `{text}`, `{key}` cannot be \"{value}\""), help))
        };
        let wishes = &mut spec.wishes;
        match one_of("setting", key, KEYS)? {
            "kind" => wishes.kind = Some(one_of("kind", value, Kind::ALL)?),
            "length" => wishes.length = Some(number(0.001, 1e5)?),
            "grip" => wishes.grip = Some(number(0.0, 1.0)?),
            "flip" => wishes.flip = value.is_empty() || one_of("flip", value, [true, false])?,
            "roll" => wishes.roll_deg = number(-360.0, 360.0)?,
            "spacing" => wishes.spacing = Some(number(-1e5, 1e5)?),
            "left" => wishes.shift += Vec3::X * number(-1e5, 1e5)?,
            "up" => wishes.shift += Vec3::Y * number(-1e5, 1e5)?,
            "forward" => wishes.shift += Vec3::Z * number(-1e5, 1e5)?,
            _ if value.is_empty() => {
                return Err(Error::new(format!("`{text}` has no name"), "write `name=sword`"));
            }
            _ => value.clone_into(&mut spec.name),
        }
    }
    Ok(spec)
}

/// In any letter case, and with any separator.
fn one_of<T: Display + Copy, const N: usize>(what: &str, typed: &str, all: [T; N]) -> Result<T> {
    let (names, plain) = (all.map(|one| one.to_string()), typed.replace(['-', '_', ' '], ""));
    names.iter().position(|name| name.eq_ignore_ascii_case(&plain)).map(|at| all[at]).ok_or_else(|| {
        let help = nearest(typed, names.iter().map(String::as_str))
            .map_or(format!("use one of: {}", names.join(", ")), |near| format!("did you mean {near}?"));
        Error::new(format!("there is no {what} \"{typed}\". Those are: {}", names.join(", ")), help)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_follow_the_slot_however_they_are_typed() {
        let spec = parse(" art/Long Sword.v2.glb => Both_Hands , Kind = POLE, flip,grip=0.25,up=2,").unwrap();
        assert_eq!((spec.name.as_str(), spec.slot), ("Long Sword.v2", Slot::BothHands));
        let (kind, grip, shift) = (Some(Kind::Pole), Some(0.25), Vec3::Y * 2.0);
        assert_eq!(spec.wishes, Wishes { kind, grip, shift, flip: true, ..Wishes::default() });
    }

    #[test]
    fn mistakes_are_named() {
        for (text, words) in [
            ("sword.glb=", "with the quotes"),
            ("sword.glb=>rihgtHand", "did you mean rightHand?"),
            ("sword.glb=>back,lenght=1", "did you mean length?"),
            ("sword.glb=>back,length=0,9", "no comma"),
            ("sword.glb=>back,grip=nan", "cannot be \"nan\""),
            ("sword.glb=>back,kind=spoon", "blade, haft"),
        ] {
            let error = parse(text).unwrap_err().to_string();
            assert!(error.contains(words), "{text}: {error}");
        }
    }
}
