//! A recipe that has been read.

use super::home::{DEFAULT_OUTPUT, Home};
use super::recipe::{Clip, Recipe, Short};
use crate::error::nearest;
use crate::formats::criteria::Criteria;
use crate::formats::recipe::{self, Places, at_line};
use crate::jobs::check::read_criteria;
use crate::jobs::files::off_devices;
use crate::jobs::map::Maps;
use crate::jobs::spec::{listing, matching};
use crate::{Error, Result, checks};

pub(super) struct Plan<'a> {
    pub home: &'a Home,
    pub recipe: Recipe,
    pub positions: Places,
}

impl<'a> Plan<'a> {
    /// Also returns its mistakes. With any of those, it is only good for finding more.
    pub fn new(home: &'a Home, bytes: &[u8]) -> Result<(Self, Vec<Error>)> {
        let in_file = |error: Error| error.in_file(&home.file);
        let (mut recipe, positions, errors) = recipe::parse::<Recipe>(bytes).map_err(in_file)?;
        recipe.characters.sort_by_cached_key(|name, _| positions.of(&["characters", name]));
        recipe.clips.sort_by_cached_key(|name, _| positions.of(&["clips", name]));
        recipe.sounds.sort_by_cached_key(|name, _| positions.of(&["sounds", name]));
        let plan = Self { home, recipe, positions };
        let errors = errors.into_iter().map(in_file).chain(plan.mistakes()).collect();
        Ok((plan, errors))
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
        let (names, patterns) = (self.clip_names(), self.recipe.characters[character].clips.as_ref());
        let wanted =
            patterns.map(|all| all.iter().flat_map(|pattern| matching(pattern, &names)).collect::<Vec<_>>());
        let excluded = self.excluded(character, &names);
        let gets = |&index: &usize| {
            wanted.as_ref().is_none_or(|wanted| wanted.contains(&index)) && !excluded.contains(&names[index])
        };
        (0..names.len()).filter(gets).map(|index| (names[index], &self.recipe.clips[index])).collect()
    }

    /// Those of `names` that a character leaves out.
    pub fn excluded<'n>(&self, character: &str, names: &[&'n str]) -> Vec<&'n str> {
        let patterns = self.recipe.characters[character].exclude.iter();
        patterns.flat_map(|pattern| matching(pattern, names)).map(|index| names[index]).collect()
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
}

/// A name as part of a file's name and of a URL. It never reaches into another folder.
pub(super) fn file_stem(name: &str) -> String {
    let stem: String =
        name.chars().take(48).map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }).collect();
    if stem.is_empty() || stem.starts_with('-') { format!("_{stem}") } else { off_devices(stem) }
}
