//! A recipe that has been read and makes sense.

use std::collections::HashMap;

use super::home::{DEFAULT_OUTPUT, Home};
use super::recipe::{Clip, Recipe, Short};
use crate::error::nearest;
use crate::formats::criteria::Criteria;
use crate::formats::recipe::{self, Places, at_line};
use crate::jobs::check::read_criteria;
use crate::jobs::map::Maps;
use crate::jobs::spec::{listing, matching};
use crate::{Edits, Error, Result, checks};

pub(super) struct Plan<'a> {
    pub home: &'a Home,
    pub recipe: Recipe,
    positions: Places,
}

impl<'a> Plan<'a> {
    pub fn new(home: &'a Home, bytes: &[u8]) -> Result<Self> {
        let (mut recipe, positions) =
            recipe::parse::<Recipe>(bytes).map_err(|error| error.in_file(&home.file))?;
        recipe.characters.sort_by_cached_key(|name, _| positions.of(&["characters", name]));
        recipe.clips.sort_by_cached_key(|name, _| positions.of(&["clips", name]));
        recipe.sounds.sort_by_cached_key(|name, _| positions.of(&["sounds", name]));
        let plan = Self { home, recipe, positions };
        plan.check_characters()?;
        plan.recipe.clips.iter().try_for_each(|(name, clip)| plan.check_clip(name, clip))?;
        plan.check_sounds_and_steps()?;
        Ok(plan)
    }

    /// As the recipe writes it.
    pub fn output(&self) -> &str {
        self.recipe.output.as_deref().unwrap_or(DEFAULT_OUTPUT)
    }

    /// An error at the line of a key.
    pub fn refuse(&self, key: &[&str], cause: &str, help: impl Into<String>) -> Error {
        at_line(self.positions.of(key).1, cause, help).in_file(&self.home.file)
    }

    /// The error for a key whose value is none of `names`.
    pub fn lacks(&self, key: &[&str], what: &str, typed: &str, names: &[&str]) -> Error {
        let help = match nearest(typed, names.iter().copied()) {
            Some(near) => format!("did you mean \"{near}\"?"),
            None if names.is_empty() => "add it to the recipe".to_owned(),
            None => format!("name one of: {}", listing(names.iter().copied())),
        };
        self.refuse(key, &format!("there is no {what} \"{typed}\""), help)
    }

    /// The recipe's clips that a character gets.
    pub fn clips_of(&self, character: &str) -> Vec<(&str, &Clip)> {
        let all = self.recipe.clips.iter().map(|(name, clip)| (name.as_str(), clip));
        let Some(patterns) = &self.recipe.characters[character].clips else { return all.collect() };
        let names = self.clip_names();
        let wanted: Vec<_> = patterns.iter().flat_map(|pattern| matching(pattern, &names)).collect();
        all.enumerate().filter_map(|(index, clip)| wanted.contains(&index).then_some(clip)).collect()
    }

    pub fn clip_names(&self) -> Vec<&str> {
        self.recipe.clips.keys().map(String::as_str).collect()
    }

    /// A character's criteria, which may name these clips and joints.
    pub fn criteria_of(&self, character: &str, clips: &[&str], joints: &[&str]) -> Result<Criteria> {
        let own = &self.recipe.characters[character].criteria;
        let key: &[&str] = if own.is_some() { &["characters", character, "criteria"] } else { &["criteria"] };
        let verified = |criteria: Criteria| criteria.verify(clips, joints).map(|()| criteria);
        match own.as_ref().or(self.recipe.criteria.as_ref()) {
            None => Ok(Criteria::default()),
            Some(Short::Path(file)) => {
                let file = self.home.path(file);
                read_criteria(&file).and_then(verified).map_err(|error| error.in_file(file))
            }
            Some(Short::Full(table)) => {
                Criteria::from_table(table.clone(), &checks::ids()).and_then(verified).map_err(|error| {
                    let line = self.positions.named_in(key, error.cause());
                    at_line(line, &format!("in the criteria, {}", error.cause()), error.help())
                        .in_file(&self.home.file)
                })
            }
        }
    }

    /// A character's map, from its file or from the recipe itself.
    pub fn maps_of(&self, character: &str) -> Result<Maps> {
        match &self.recipe.characters[character].map {
            None => Ok(Maps::default()),
            Some(Short::Path(file)) => Maps::read(Some(&self.home.path(file))),
            Some(Short::Full(table)) => Maps::written_in(&self.home.file, table).map_err(|error| {
                let line = self.positions.named_in(&["characters", character, "map"], error.cause());
                at_line(line, &format!("in the map, {}", error.cause()), error.help())
                    .in_file(&self.home.file)
            }),
        }
    }

    fn check_characters(&self) -> Result<()> {
        if self.recipe.characters.is_empty() {
            return Err(self.refuse(
                &["characters"],
                "there is no character",
                "add one: `hero = \"hero.glb\"`",
            ));
        }
        self.check_stems("characters", self.recipe.characters.keys())?;
        let names = self.clip_names();
        for (name, character) in &self.recipe.characters {
            if character.height.is_some_and(|height| !(height.is_normal() && height > 0.0)) {
                let help = "give metres, as in `height = 1.8`";
                return Err(self.refuse(
                    &["characters", name, "height"],
                    "no character has that height",
                    help,
                ));
            }
            let mounts = self.recipe.characters.iter().filter(|(_, other)| other.mount.is_none());
            let mounts: Vec<_> = mounts.map(|(name, _)| name.as_str()).collect();
            if let Some(typed) = character.mount.as_deref().filter(|typed| !mounts.contains(typed)) {
                return Err(self.lacks(&["characters", name, "mount"], "mount", typed, &mounts));
            } else if character.seat.is_some() && character.mount.is_none() {
                return Err(self.refuse(
                    &["characters", name, "seat"],
                    "there is a seat, but no mount",
                    "add `mount = \"NAME\"`",
                ));
            }
            if let Some(typed) =
                character.clips.iter().flatten().find(|typed| matching(typed, &names).is_empty())
            {
                return Err(self.lacks(&["characters", name, "clips"], "clip", typed, &names));
            }
        }
        Ok(())
    }

    fn check_stems<'n>(&self, table: &str, names: impl Iterator<Item = &'n String>) -> Result<()> {
        let mut taken = HashMap::new();
        for name in names {
            if let Some(other) = taken.insert(file_stem(name).to_lowercase(), name) {
                let cause = format!("\"{other}\" and \"{name}\" would get the same file names");
                return Err(self.refuse(&[table, name], &cause, "rename one"));
            }
        }
        Ok(())
    }

    fn check_clip(&self, name: &str, clip: &Clip) -> Result<()> {
        let refuse = |cause: &str, help: &str| {
            Err(self.refuse(&["clips", name], &format!("\"{name}\" {cause}"), help))
        };
        let is_changed = clip.edits != Edits::default()
            || clip.root.is_some()
            || clip.plant.is_some()
            || clip.source_pose.is_some();
        let is_cast = clip.over.is_some() || clip.striker.is_some() || clip.target.is_some();
        let sounds: Vec<_> = self.recipe.sounds.keys().map(String::as_str).collect();
        if clip.cooldown.is_some_and(|seconds| !(seconds.is_finite() && seconds >= 0.0)) {
            return Err(self.refuse(
                &["clips", name, "cooldown"],
                "that is no cooldown",
                "give 0 or more seconds",
            ));
        }
        if let Some(other) = &clip.alternative_to {
            let firsts = self.recipe.clips.iter().filter(|(_, clip)| clip.alternative_to.is_none());
            let firsts: Vec<_> = firsts.map(|(name, _)| name.as_str()).collect();
            if !firsts.contains(&other.as_str()) {
                return Err(self.lacks(&["clips", name, "alternative_to"], "first choice", other, &firsts));
            }
        }
        match (&clip.from, &clip.contact_move) {
            _ if name.trim().is_empty() => refuse("is no name for a clip", "give it one"),
            (None, None) => refuse("has no motion", "give it `from = \"FILE\"` or `move = \"shield-bash\"`"),
            (Some(_), Some(_)) => refuse("has both `from` and `move`", "a move's base clip goes in `over`"),
            (Some(_), _) if is_cast => refuse("is no move", "`over`, `striker` and `target` go with `move`"),
            (Some(from), _) if from.contains("=>") => {
                refuse("has `=>` in its source", "leave that out: the key is the name")
            }
            (Some(_), _) if clip.graft && is_changed => {
                refuse("is a graft, which is copied unchanged", "leave out `graft` to retarget and edit it")
            }
            (_, Some(_)) if clip.graft || is_changed => {
                refuse("is a move, which takes no edits", "edit the clip that it is `over`, or its move file")
            }
            _ => match clip.sound.as_deref().filter(|sound| !sounds.contains(sound)) {
                Some(sound) => Err(self.lacks(&["clips", name, "sound"], "sound", sound, &sounds)),
                None => Ok(()),
            },
        }
    }

    fn check_sounds_and_steps(&self) -> Result<()> {
        self.check_stems("sounds", self.recipe.sounds.keys())?;
        for (name, sound) in &self.recipe.sounds {
            if sound.volume.is_some_and(|volume| !(volume.is_finite() && volume >= 0.0)) {
                return Err(self.refuse(
                    &["sounds", name, "volume"],
                    "no sound has that volume",
                    "give 0 or more",
                ));
            }
        }
        for (index, step) in self.recipe.steps.iter().enumerate() {
            let refuse = |key: &str, cause: &str, help: &str| {
                Err(self.refuse(&["steps", &index.to_string(), key], cause, help))
            };
            if step.run.first().is_none_or(String::is_empty) {
                return refuse(
                    "run",
                    "the step names no program",
                    "write it like `run = [\"godot\", \"--import\"]`",
                );
            }
            if step.outputs.is_empty() {
                let help = "name a file that it writes, such as its log: an exit code alone does not show that it ran";
                return refuse("outputs", "the step declares no output", help);
            }
            if step.timeout_s.is_some_and(|limit| !(limit > 0.0 && limit <= 86_400.0)) {
                return refuse("timeout_s", "that is no time limit", "give seconds, above 0 and up to 86400");
            }
        }
        Ok(())
    }
}

/// A name as part of a file's name and of a URL. It never reaches into another folder.
pub(super) fn file_stem(name: &str) -> String {
    let stem: String =
        name.chars().take(48).map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }).collect();
    if stem.is_empty() || stem.starts_with('-') { format!("_{stem}") } else { stem }
}
