//! The mount of a recipe's rider.

use std::path::Path;

use super::actor::Actor;
use super::cache::{Key, key};
use super::inputs::hash_file;
use super::plan::file_stem;
use crate::formats::Detail;
use crate::jobs::load::Asset;
use crate::jobs::nodes::ignored_meshes;
use crate::jobs::ride::{Seated, Steed};
use crate::rig::{Body, Clip};
use crate::{Error, Result};

/// As it has been built.
pub(super) struct BuiltMount {
    /// Of its file, and of how that is read.
    pub key: Key,
    name: String,
    asset: Asset,
    body: Body,
    ignored: Vec<usize>,
    gaits: Vec<Clip>,
}

impl BuiltMount {
    pub fn steed(&self) -> Steed<'_> {
        Steed { asset: &self.asset, body: &self.body, ignored: self.ignored.clone(), gaits: &self.gaits }
    }
}

impl Actor<'_> {
    /// `stage` is the folder that the built files are in.
    pub(super) fn open_mount(&self, stage: &Path) -> Result<Option<BuiltMount>> {
        let Some(name) = self.entry.mount.clone() else { return Ok(None) };
        let entry = &self.plan.recipe.characters[&name];
        let file = stage.join(format!("{}.glb", file_stem(&name)));
        let key =
            key((hash_file(&file), self.project.inputs.table(&entry.map), &entry.armature, &entry.ignore));
        let mut asset = Asset::open(&file, Detail::Shape)?;
        asset.path = self.plan.home.path(&entry.file);
        let body =
            self.plan.maps_of(&name)?.with_armature(entry.armature.as_deref()).character(&asset, &[])?;
        let ignored = ignored_meshes(&asset.character, Some(&body), &entry.ignore)?;
        Ok(Some(BuiltMount { key, name, gaits: asset.clips()?, asset, body, ignored }))
    }

    /// At the sizes that the recipe gives the two, if it gives either one.
    pub(super) fn seat(&self, mount: &BuiltMount) -> Result<(Key, Seated)> {
        let body = self.mapped()?;
        let heights =
            [(self.entry.height, body), (self.plan.recipe.characters[&mount.name].height, &mount.body)];
        let [own, theirs] = heights.map(|(height, body)| height.map(|height| height / body.height));
        let scale = own.or(theirs).map(|_| theirs.unwrap_or(1.0) / own.unwrap_or(1.0));
        let at_line = |error: Error| {
            let help = error.help().replace("--seat", "`seat`");
            self.plan.refuse(
                &["characters", self.name, "mount"],
                &format!("\"{}\" cannot ride \"{}\": {}", self.name, mount.name, error.cause()),
                help,
            )
        };
        let (seat, key) =
            (self.entry.seat.as_deref(), key(("ride", self.key, mount.key, scale, &self.entry.seat)));
        let make = || {
            let mut seated =
                mount.steed().seat(&self.base, body, &self.options, scale, seat).map_err(at_line)?;
            self.settle(&mut seated.clips);
            Ok(seated)
        };
        Ok((key, self.project.cache.get_or(key, make)?))
    }
}
