//! What `--rig` adds to a job: the rig file, and the spring legs that it declares.

use std::path::Path;

use crate::formats::rig_file::{self, RigFile};
use crate::formats::text;
use crate::motion::spring::bake::SpringLegs;
use crate::motion::spring::pass::Legs;
use crate::motion::spring::{Springs, find};
use crate::rig::{Body, Character};
use crate::{Error, Result};

/// A rig file, read against one character.
pub(crate) struct Rig {
    pub file: RigFile,
    pub legs: SpringLegs,
}

/// The text of a rig file for a character that seems to have spring legs.
pub(crate) fn propose(character: &Character, body: &Body) -> Option<String> {
    let springs = (!body.plan.is_creature()).then(|| find::springs(character, body))?;
    springs.map(|springs| rig_file::write(&springs, &character.skeleton))
}

impl Rig {
    /// Also corrects the legs of `body`, where detection took a coil helper for a knee. `ignored` lists meshes by index.
    pub fn read(
        path: &Path,
        character: &Character,
        body: &mut Body,
        ignored: &[usize],
        bakes: bool,
    ) -> Result<Self> {
        let bytes = super::load::read(path)?;
        Self::parse(&text::decode_toml(&bytes), character, body, ignored, bakes)
            .map_err(|error| error.in_file(path))
    }

    pub fn parse(
        text: &str,
        character: &Character,
        body: &mut Body,
        ignored: &[usize],
        bakes: bool,
    ) -> Result<Self> {
        super::map::only_humanoid(body, "a rig file")?;
        let file = RigFile::parse(text, &character.skeleton, body)?;
        let springs = Springs::new(&character.skeleton, body, &file.springs)?;
        let legs = Legs::new(character, body, &springs, ignored).ok_or_else(|| {
            Error::new(
                "springs need two legs that hang from one pelvis and end in feet",
                "name them in a map file, with --map",
            )
        })?;
        Ok(Self { legs: SpringLegs { springs, legs, curve_name: file.curve_name.clone(), bakes }, file })
    }
}
