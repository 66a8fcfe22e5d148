//! Opens characters and clips from disk, whatever their format.

mod files;
mod select;
mod takes;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::formats::sniff::{self, Format};
use crate::formats::{Detail, bvh, fbx, gltf, smpl};
use crate::rig::{Character, Clip, not_body};
use crate::{Error, Result};
pub(crate) use files::{CLIP_EXTENSIONS, expand, neighbour, read};
pub(crate) use select::{Pick, Selection, select};
use takes::Take;

/// Seconds. A long capture session is ten minutes.
const MAX_DURATION: f32 = 1800.0;

/// An opened file of any format.
pub(crate) struct Asset {
    pub path: PathBuf,
    pub character: Character,
    /// What the user should hear about although it stops nothing, a sentence each: a missing texture, say.
    pub notes: Vec<String>,
    /// Whether it is a raw capture, which starts wherever the actor stood.
    pub is_mocap: bool,
    source: Source,
}

/// Where the clips come from.
enum Source {
    Gltf(Box<gltf::Document>),
    Fbx(fbx::Document),
    /// The one clip of a BVH or an SMPL file.
    Mocap(Box<Clip>),
    /// Freed once the wanted clips were taken, so that 500 files do not hold 500 scenes.
    Closed,
}

impl Asset {
    pub fn open(path: &Path, detail: Detail) -> Result<Self> {
        Self::from_bytes(path, files::read_checked(path, |head| sniff::format(head).map(drop))?, detail)
    }

    /// `bytes` are the contents of `path`.
    pub fn from_bytes(path: &Path, bytes: Vec<u8>, detail: Detail) -> Result<Self> {
        Self::parse(path, bytes, detail).map_err(|error| error.in_file(path))
    }

    fn parse(path: &Path, bytes: Vec<u8>, detail: Detail) -> Result<Self> {
        let neighbours = &|relative: &str| neighbour(path, relative);
        let (mut character, mut notes, source) = match sniff::format(&bytes)? {
            Format::Gltf => {
                let document = gltf::Document::parse(bytes, neighbours)?;
                (document.character(detail, neighbours)?, Vec::new(), Source::Gltf(Box::new(document)))
            }
            Format::Fbx => {
                let document = fbx::Document::parse(&bytes, detail)?;
                let (character, notes) = document.character(neighbours)?;
                (character, notes, Source::Fbx(document))
            }
            Format::Bvh => {
                let (character, clip) = bvh::read(&bytes)?;
                (character, Vec::new(), Source::Mocap(Box::new(clip)))
            }
            Format::Npz => {
                let (character, clip, notes) = smpl::read(&bytes)?;
                (character, notes, Source::Mocap(Box::new(clip)))
            }
        };
        notes.extend(not_body::mark(&mut character));
        let is_mocap = matches!(source, Source::Mocap(_));
        Ok(Self { path: path.to_owned(), character, notes, is_mocap, source })
    }

    /// The exact file, where it is a glTF.
    pub fn document(&self) -> Option<&gltf::Document> {
        match &self.source {
            Source::Gltf(document) => Some(document),
            _ => None,
        }
    }

    /// [`Self::document`], for a job that has converted any other format.
    pub fn gltf(&self) -> Result<&gltf::Document> {
        self.document().ok_or_else(|| Error::new("it is no glTF", "export it as a GLB").in_file(&self.path))
    }

    /// The names that the file has for the morph targets of the mesh on `node`.
    pub fn morph_names(&self, node: usize) -> Result<Vec<String>> {
        match &self.source {
            Source::Gltf(document) => document.morph_names(node).map_err(|error| error.in_file(&self.path)),
            Source::Fbx(document) => Ok(document.morph_names(node)),
            _ => Ok(Vec::new()),
        }
    }

    /// Every real clip, under the name that it would be added by.
    pub fn clips(&self) -> Result<Vec<Clip>> {
        if matches!(self.source, Source::Closed) {
            return Self::open(&self.path, Detail::Skeleton)?.clips();
        }
        let real: Vec<_> = self.takes()?.into_iter().filter(|take| take.real).collect();
        let mut clips = in_order(real.par_iter().map(|take| self.clip(take)))?;
        clips.retain(|clip| !clip.channels.is_empty());
        Ok(clips)
    }

    fn clip(&self, take: &Take) -> Result<Clip> {
        let clip = match &self.source {
            Source::Gltf(document) => document.clip(take.index),
            Source::Fbx(document) => document.clip(take.index),
            Source::Mocap(clip) => Ok(Clip::clone(clip)),
            Source::Closed => Ok(Clip::default()),
        };
        let clip = Clip { name: take.name.clone(), ..clip.map_err(|error| error.in_file(&self.path))? };
        if clip.duration() > MAX_DURATION {
            let cause = format!(
                "\"{}\" lasts {:.0} s, and the limit is {MAX_DURATION} s",
                clip.name,
                clip.duration()
            );
            return Err(Error::new(cause, "check its frame rate, or export it in parts").in_file(&self.path));
        }
        Ok(clip)
    }
}

/// Collects parallel results so that the first error is reported, whichever thread met one first.
pub(crate) fn in_order<T: Send>(results: impl ParallelIterator<Item = Result<T>>) -> Result<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}
