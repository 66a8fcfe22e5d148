//! Tells the characters among `init`'s arguments from the clips.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::Result;
use crate::formats::Detail;
use crate::jobs::files::FILES;
use crate::jobs::load::{self, Asset, in_order};

const EXTENSIONS: &[&str] = &["glb", "gltf", "vrm", "fbx"];

/// Each character once, and the specs that name none. A file with a skin and no clip can only be a character.
pub(super) fn open(first: &Path, more: &[PathBuf], specs: &[String]) -> Result<(Vec<Asset>, Vec<String>)> {
    let is_character = |spec: &&String| {
        let asset = FILES
            .is_file(Path::new(spec))
            .then(|| Asset::open(Path::new(spec), Detail::Skeleton).ok())
            .flatten();
        asset.is_some_and(|asset| {
            !asset.character.skins.is_empty() && asset.clips().is_ok_and(|clips| clips.is_empty())
        })
    };
    let (bare, specs): (Vec<_>, Vec<_>) = specs.par_iter().partition(is_character);
    let mut files = Vec::<PathBuf>::new();
    for given in
        [first].into_iter().chain(bare.into_iter().map(Path::new)).chain(more.iter().map(PathBuf::as_path))
    {
        for file in load::expand(given, EXTENSIONS)? {
            files.extend((!files.iter().any(|known| FILES.is_same(known, &file))).then_some(file));
        }
    }
    let bases = in_order(files.par_iter().map(|file| Asset::open(file, Detail::Shape)))?;
    Ok((bases, specs.into_iter().cloned().collect()))
}
