//! The files that a recipe reads, and their hashes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::FileHash;
use super::plan::Plan;
use super::recipe::Short;
use crate::Result;
use crate::formats::sniff::{self, Format};
use crate::formats::{Detail, audio, gltf};
use crate::jobs::files::FILES;
use crate::jobs::load::{self, CLIP_EXTENSIONS, in_order};

/// Every file that the recipe names, with folders and patterns expanded. They need not exist.
pub(super) fn named(plan: &Plan) -> Result<BTreeSet<PathBuf>> {
    let Plan { home, recipe, .. } = plan;
    let (mut singles, mut specs) = (Vec::new(), recipe.include.iter().collect::<Vec<_>>());
    let mut tables = vec![&recipe.criteria];
    for character in recipe.characters.values() {
        singles.extend([&character.file].into_iter().chain(&character.rig));
        specs.extend(&character.equip);
        tables.extend([&character.criteria, &character.map]);
    }
    singles.extend(tables.into_iter().filter_map(|table| match table {
        Some(Short::Path(file)) => Some(file),
        _ => None,
    }));
    for clip in recipe.clips.values() {
        specs.extend(
            clip.from
                .iter()
                .chain(&clip.edits.upper)
                .chain(clip.over.iter().filter(|over| is_spec(plan, over))),
        );
        singles.extend(
            clip.source_pose.iter().chain(clip.contact_move.iter().filter(|name| !is_built_in(name))),
        );
    }
    let mut files: BTreeSet<_> = singles.into_iter().map(|file| home.path(file)).collect();
    for spec in specs {
        files.extend(load::expand(&home.path(file_of(spec)), CLIP_EXTENSIONS)?);
    }
    for take in recipe.sounds.values().flat_map(|sound| sound.takes()) {
        files.extend(load::expand(&home.path(take), &audio::EXTENSIONS)?);
    }
    Ok(files)
}

fn file_of(spec: &str) -> &str {
    spec.split("::").next().unwrap_or(spec).split("=>").next().unwrap_or(spec).trim()
}

/// Whether a move's `over` names a file, and not a clip.
pub(super) fn is_spec(plan: &Plan, over: &str) -> bool {
    let extension = Path::new(file_of(over)).extension().unwrap_or_default();
    !plan.recipe.clips.contains_key(over)
        && CLIP_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Whether a move is meant as a built-in one, and not as a file.
pub(super) fn is_built_in(name: &str) -> bool {
    !name.contains(['.', '/', '\\'])
}

/// The named files and those that they refer to, in order of path.
pub(super) fn hashed(plan: &Plan) -> Result<Vec<FileHash>> {
    let found = in_order(named(plan)?.par_iter().map(|file| with_neighbours(file)))?;
    let by_key: BTreeMap<_, _> =
        found.concat().into_iter().map(|(file, hash)| (plan.home.key(&file), hash)).collect();
    Ok(by_key.into_iter().map(|(file, hash)| FileHash { file, hash }).collect())
}

fn with_neighbours(file: &Path) -> Result<Vec<(PathBuf, String)>> {
    let bytes = load::read(file)?;
    let found = Mutex::new(vec![(file.to_owned(), hash(&bytes))]);
    let fetch = |relative: &str| {
        let bytes = load::neighbour(file, relative)?;
        found
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push((file.with_file_name(relative), hash(&bytes)));
        Ok(bytes)
    };
    // What is wrong with a file is told when the build opens it.
    if matches!(sniff::format(&bytes), Ok(Format::Gltf)) {
        let is_packed = bytes.starts_with(b"glTF");
        if let Ok(document) = gltf::Document::parse(bytes, &fetch) {
            document.linked_files().iter().flatten().for_each(|linked| drop(fetch(linked)));
            if !is_packed {
                drop(document.character(Detail::Look, &fetch));
            }
        }
    }
    Ok(found.into_inner().unwrap_or_else(PoisonError::into_inner))
}

pub(super) fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

/// `None` where there is no file to read.
pub(super) fn hash_file(path: &Path) -> Option<String> {
    let file = FILES.is_file(path).then(|| FILES.open(path).ok())??;
    Some(blake3::Hasher::new().update_reader(file).ok()?.finalize().to_string())
}
