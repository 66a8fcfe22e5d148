//! Opens characters and clips from disk, whatever their format.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::formats::{Detail, gltf};
use crate::rig::{Character, Clip};

/// An opened file of any format.
pub(crate) struct Asset {
    pub path: PathBuf,
    pub character: Character,
}

impl Asset {
    pub fn open(_path: &Path, _detail: Detail) -> Result<Self> {
        todo!()
    }

    /// The exact file, where it is a glTF.
    pub fn document(&self) -> Option<&gltf::Document> {
        todo!()
    }

    /// Every real clip, under the name that it would be added by.
    pub fn clips(&self) -> Result<Vec<Clip>> {
        todo!()
    }
}

/// The clips that a list of `FILE[::CLIP][=>NAME]` arguments picks. Each file is opened once.
pub(crate) struct Selection {
    pub assets: Vec<Asset>,
    /// In the order of the arguments.
    pub picks: Vec<Pick>,
}

pub(crate) struct Pick {
    /// An index into the selection's `assets`.
    pub asset: usize,
    /// The clip's name inside its file.
    pub take: String,
    /// Named as it is to be added, before any prefix.
    pub clip: Clip,
}

pub(crate) fn select(_specs: &[String], _detail: Detail) -> Result<Selection> {
    todo!()
}

/// Reads a whole file, with an error that names it.
pub(crate) fn read(_path: &Path) -> Result<Vec<u8>> {
    todo!()
}
