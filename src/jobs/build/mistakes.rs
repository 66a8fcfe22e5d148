//! What is wrong with a recipe as it stands, before any of its files is read.

use std::collections::HashMap;

use super::plan::{Plan, file_stem};
use super::recipe::{Character, Clip, Step, Target};
use crate::jobs::spec::matching;
use crate::{Edits, Error, Result};

impl Plan<'_> {
    pub(super) fn mistakes(&self) -> Vec<Error> {
        let (recipe, mut errors) = (&self.recipe, Vec::new());
        if recipe.characters.is_empty() && !self.positions.is_flawed(&["characters"]) {
            errors.push(self.refuse(
                &["characters"],
                "there is no character",
                "add one: `hero = \"hero.glb\"`",
            ));
        }
        errors.extend(self.same_stems("characters", recipe.characters.keys()));
        errors.extend(
            recipe.characters.iter().flat_map(|(name, character)| self.of_character(name, character)),
        );
        let clips = recipe.clips.iter().filter(|(name, _)| !self.positions.is_flawed(&["clips", name]));
        errors.extend(clips.filter_map(|(name, clip)| self.check_clip(name, clip).err()));
        errors.extend(self.same_stems("sounds", recipe.sounds.keys()));
        for (name, sound) in &recipe.sounds {
            if sound.volume.is_some_and(|volume| !(volume.is_finite() && volume >= 0.0)) {
                errors.push(self.refuse(
                    &["sounds", name, "volume"],
                    "no sound has that volume",
                    "give 0 or more",
                ));
            }
        }
        errors.extend(recipe.steps.iter().enumerate().flat_map(|(index, step)| self.of_step(index, step)));
        errors
    }

    fn of_character(&self, name: &str, character: &Character) -> Vec<Error> {
        let refuse =
            |key: &str, cause: &str, help: &str| self.refuse(&["characters", name, key], cause, help);
        let (mut errors, names) = (Vec::new(), self.clip_names());
        if character.height.is_some_and(|height| !(height.is_normal() && height > 0.0)) {
            errors.push(refuse(
                "height",
                "no character has that height",
                "give metres, as in `height = 1.8`",
            ));
        }
        let mounts = self.recipe.characters.iter().filter(|(_, other)| other.mount.is_none());
        let mounts: Vec<_> = mounts.map(|(name, _)| name.as_str()).collect();
        if let Some(typed) = character.mount.as_deref().filter(|typed| !mounts.contains(typed)) {
            errors.push(self.lacks(&["characters", name, "mount"], "mount", typed, &mounts));
        } else if character.seat.is_some() && character.mount.is_none() {
            errors.push(refuse("seat", "there is a seat, but no mount", "add `mount = \"NAME\"`"));
        }
        let unknown = character.clips.iter().flatten().filter(|typed| matching(typed, &names).is_empty());
        errors.extend(unknown.map(|typed| self.lacks(&["characters", name, "clips"], "clip", typed, &names)));
        for (index, export) in character.export.iter().enumerate() {
            let is_timed = export.split || export.fps.is_some();
            if character.export[..index].iter().any(|earlier| earlier.engine == export.engine) {
                errors.push(refuse("export", "there are two exports for this engine", "keep one"));
            } else if export.engine != Target::Unreal && is_timed
                || export.engine == Target::Godot && !export.clips.is_empty()
            {
                errors.push(refuse(
                    "export",
                    "`fps` and `split` apply only to Unreal, and `clips` not to Godot",
                    "leave that out",
                ));
            }
        }
        errors
    }

    fn same_stems<'n>(&self, table: &str, names: impl Iterator<Item = &'n String>) -> Vec<Error> {
        let mut taken = HashMap::new();
        let clash = |name: &'n String| {
            let other = taken.insert(file_stem(name).to_lowercase(), name)?;
            Some(self.refuse(
                &[table, name],
                &format!("\"{other}\" and \"{name}\" would get the same file names"),
                "rename one",
            ))
        };
        names.filter_map(clash).collect()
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

    fn of_step(&self, index: usize, step: &Step) -> Vec<Error> {
        let rules = [
            (
                step.run.first().is_none_or(String::is_empty),
                "run",
                "the step names no program",
                "write it like `run = [\"godot\", \"--import\"]`",
            ),
            (
                step.outputs.is_empty(),
                "outputs",
                "the step declares no output",
                "name a file that it writes, such as its log: an exit code alone does not show that it ran",
            ),
            (
                step.timeout_s.is_some_and(|limit| !(limit > 0.0 && limit <= 86_400.0)),
                "timeout_s",
                "that is no time limit",
                "give seconds, above 0 and up to 86400",
            ),
        ];
        let broken = rules.into_iter().filter(|rule| rule.0);
        broken
            .map(|(_, key, cause, help)| self.refuse(&["steps", &index.to_string(), key], cause, help))
            .collect()
    }
}
