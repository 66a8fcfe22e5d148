//! The way a clip is written: `FILE[::CLIP][=>NAME]`.

use std::path::PathBuf;

use wildmatch::WildMatch;

use crate::error::nearest;
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Spec {
    /// A file, a folder, or a pattern for files.
    pub path: PathBuf,
    /// A name or a glob. Without one, every real clip is meant.
    pub clip: Option<String>,
    /// What to call the clip.
    pub rename: Option<String>,
}

/// Splits at the last `=>` and the first `::`, so that a clip's name may hold `::` and a path a drive's colon.
pub(crate) fn parse(text: &str) -> Result<Spec> {
    let lacks = |what: &str| {
        Error::new(
            format!("`{text}` has no {what}"),
            "write a clip as FILE, FILE::CLIP, \"FILE=>NAME\" or \"FILE::CLIP=>NAME\", with the quotes",
        )
    };
    let part = |part: Option<&str>, what: &str| match part.map(str::trim) {
        Some("") => Err(lacks(what)),
        part => Ok(part.map(str::to_owned)),
    };
    let (rest, rename) = text.rsplit_once("=>").map_or((text, None), |(rest, name)| (rest, Some(name)));
    let (path, clip) = rest.split_once("::").map_or((rest, None), |(path, clip)| (path, Some(clip)));
    Ok(Spec {
        path: part(Some(path), "file")?.unwrap_or_default().into(),
        clip: part(clip, "clip name after `::`")?,
        rename: part(rename, "name after `=>`")?,
    })
}

/// Which of `names` a `::CLIP` means: those that it spells exactly, else those that it matches as a glob, else
/// those that it matches in another letter case or without the `Armature|` that Blender puts first.
pub(crate) fn matching(pattern: &str, names: &[&str]) -> Vec<usize> {
    let (glob, loose) = (WildMatch::new(pattern), WildMatch::new_case_insensitive(pattern));
    let rules: [&dyn Fn(&str) -> bool; 4] =
        [&|name| name == pattern, &|name| glob.matches(name), &|name| loose.matches(name.trim()), &|name| {
            name.split('|').skip(1).any(|part| loose.matches(part))
        }];
    let found = rules.iter().map(|rule| (0..names.len()).filter(|&at| rule(names[at])).collect::<Vec<_>>());
    found.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
}

/// The error for a `pattern` that matches none of `names`.
pub(crate) fn no_such_clip(pattern: &str, names: &[&str]) -> Error {
    let list = if names.is_empty() { "none".to_owned() } else { listing(names.iter().copied()) };
    let help = match nearest(pattern, names.iter().copied()) {
        Some(name) => format!("did you mean \"{name}\"?"),
        None => "name one of them, or none to take them all".to_owned(),
    };
    Error::new(format!("there is no clip \"{pattern}\". The clips are: {list}"), help)
}

/// Names for a message.
pub(crate) fn listing<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 100;
    let more = names.len().saturating_sub(SHOWN);
    let list = names.take(SHOWN).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{list} and {more} more") } else { list }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spec_splits_into_its_parts() {
        for (text, path, clip, rename) in [
            ("walk.bvh", "walk.bvh", None, None),
            ("Sword Run.fbx=>run", "Sword Run.fbx", None, Some("run")),
            ("lib.glb :: Idle* => idle ", "lib.glb", Some("Idle*"), Some("idle")),
            (r"C:\clips\é.FBX::rig::walk=>a::b", r"C:\clips\é.FBX", Some("rig::walk"), Some("a::b")),
        ] {
            let (clip, rename) = (clip.map(String::from), rename.map(String::from));
            assert_eq!(parse(text), Ok(Spec { path: path.into(), clip, rename }));
        }
    }

    #[test]
    fn an_empty_part_is_refused() {
        for text in ["", "::walk", "a.glb::", "a.glb=>", "a.glb::=>b", "=>b"] {
            assert!(parse(text).unwrap_err().cause().contains("has no"), "{text}");
        }
    }

    #[test]
    fn the_strictest_rule_that_matches_wins() {
        let names = ["Idle", "Idle*", "Idle_2", "idle", "Armature|Walk", "Hit [1]"];
        assert_eq!(matching("Idle*", &names), [1]);
        assert_eq!(matching("Id*", &names), [0, 1, 2]);
        assert_eq!(matching("idle", &names), [3]);
        assert_eq!(matching("IDLE_?", &names), [2]);
        assert_eq!(matching("walk", &names), [4]);
        assert_eq!(matching("Hit [?]", &names), [5]);
        assert_eq!(matching("Run", &names), [0; 0]);
    }

    #[test]
    fn only_a_near_name_is_suggested() {
        let names = ["Walk_Loop", "Walk_Formal_Loop", "Run"];
        assert_eq!(nearest("Wlak_Loop", names), Some("Walk_Loop"));
        assert_eq!(nearest("walk", names), Some("Walk_Loop"));
        assert_eq!(nearest("Swim", names), None);
    }
}
