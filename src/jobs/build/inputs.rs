//! The files that a recipe reads, and their hashes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::FileHash;
use super::cache::{Key, key};
use super::home::Home;
use super::plan::Plan;
use super::recipe::Short;
use crate::formats::sniff::{self, Format};
use crate::formats::{Detail, audio, gltf};
use crate::jobs::files::FILES;
use crate::jobs::load::{self, CLIP_EXTENSIONS};
use crate::{Error, Result};

/// Every file that the recipe names, with folders and patterns expanded, and the errors of those that name none.
/// The files need not exist.
pub(super) fn named(plan: &Plan) -> (BTreeSet<PathBuf>, Vec<Error>) {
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
    let clips = specs.into_iter().map(|spec| load::expand(&home.parts(spec).0, CLIP_EXTENSIONS));
    let takes = recipe.sounds.values().flat_map(|sound| sound.takes());
    let mut errors = Vec::new();
    for found in clips.chain(takes.map(|take| load::expand(&home.path(take), &audio::EXTENSIONS))) {
        files.extend(found.map_err(|error| errors.push(error)).unwrap_or_default());
    }
    (files, errors)
}

/// Whether a move's `over` names a file, and not a clip.
pub(super) fn is_spec(plan: &Plan, over: &str) -> bool {
    let (file, _) = plan.home.parts(over);
    let extension = file.extension().unwrap_or_default();
    !plan.recipe.clips.contains_key(over)
        && CLIP_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Whether a move is meant as a built-in one, and not as a file.
pub(super) fn is_built_in(name: &str) -> bool {
    !name.contains(['.', '/', '\\'])
}

pub(super) struct Inputs<'a> {
    home: &'a Home,
    /// The named files and those that they refer to, in order of path.
    pub files: Vec<FileHash>,
    /// Of each named file together with those that it refers to.
    keys: BTreeMap<PathBuf, Key>,
}

impl<'a> Inputs<'a> {
    /// Also returns the errors of those that cannot be read.
    pub fn hashed(plan: &Plan<'a>) -> (Self, Vec<Error>) {
        let (named, mut errors) = named(plan);
        let (mut files, mut keys) = (BTreeMap::new(), BTreeMap::new());
        for (file, found) in
            named.iter().zip(named.par_iter().map(|file| with_neighbours(file)).collect::<Vec<_>>())
        {
            let found = found.map_err(|error| errors.push(error)).unwrap_or_default();
            let own: BTreeMap<_, _> =
                found.into_iter().map(|(file, hash)| (plan.home.key(&file), hash)).collect();
            keys.insert(file.clone(), key(&own));
            files.extend(own);
        }
        let files = files.into_iter().map(|(file, hash)| FileHash { file, hash }).collect();
        (Self { home: plan.home, files, keys }, errors)
    }

    /// Of a file, or of those that a folder or a pattern means.
    pub fn at(&self, path: &Path) -> Key {
        let files = load::expand(path, CLIP_EXTENSIONS).unwrap_or_default();
        key(files.iter().map(|file| self.keys.get(file)).collect::<Vec<_>>())
    }

    /// The same for a path or a spec as the recipe writes it.
    pub fn of(&self, written: &str) -> Key {
        key((self.keys.get(&self.home.path(written)), self.at(&self.home.parts(written).0)))
    }

    /// Of a table that is in the recipe or in a file.
    pub fn table(&self, table: &Option<Short<toml::Table>>) -> Option<Key> {
        table.as_ref().map(|table| match table {
            Short::Path(file) => self.of(file),
            Short::Full(table) => key(table),
        })
    }

    /// Whether no file has changed since it was hashed.
    pub fn are_unchanged(&self) -> bool {
        self.files
            .par_iter()
            .all(|FileHash { file, hash }| hash_file(&self.home.folder.join(file)).as_ref() == Some(hash))
    }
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
