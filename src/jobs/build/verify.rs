//! Whether what is on disk is still what a build read and wrote.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::FileHash;
use super::folder::read_record;
use super::home::Home;
use super::inputs::{self, hash_file};
use super::plan::Plan;
use super::reports::Reports;
use crate::Result;

/// What [`verify_build`] found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct VerifyReport {
    /// Whether there is a report, and the recipe, the inputs and the outputs all match it.
    pub fresh: bool,
    /// Whether it is fresh, and that build passed.
    pub passed: bool,
    /// In order of path.
    pub differences: Vec<Difference>,
}

/// One file that does not match the report.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Its path from the recipe's folder.
    pub file: String,
    /// What became of it.
    pub state: FileState,
}

/// How a file differs from a report.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FileState {
    /// Its contents are others.
    Changed,
    /// It is gone, or cannot be read.
    Missing,
    /// A build would read it now, and that one did not.
    New,
}

/// The part of a report that is compared.
#[derive(Deserialize)]
struct Stored {
    passed: bool,
    recipe: FileHash,
    inputs: Vec<FileHash>,
    outputs: Vec<FileHash>,
}

/// Compares the recipe, its inputs and its outputs with the hashes in its last report. It changes nothing.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// assert!(clipwright::verify_build("clipwright.toml")?.fresh);
/// std::fs::remove_file("knight.glb").unwrap();
/// assert_eq!(clipwright::verify_build("clipwright.toml")?.differences[0].file, "knight.glb");
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn verify_build(recipe: impl AsRef<Path>) -> Result<VerifyReport> {
    let home = Home::of(recipe.as_ref())?;
    let bytes = home.read_recipe()?;
    let report = Reports::of(&home, &home.output_folders(Some(&bytes))?[0])?.json();
    let mut differences = BTreeMap::new();
    let stored = read_record::<Stored>(&report)?;
    if let Some(Stored { recipe, inputs, outputs, .. }) = &stored {
        let recipe = FileHash { file: home.name.clone(), hash: recipe.hash.clone() };
        for FileHash { file, hash } in [&recipe].into_iter().chain(inputs).chain(outputs) {
            let state = hash_file(&home.folder.join(file))
                .map_or(Some(FileState::Missing), |now| (now != *hash).then_some(FileState::Changed));
            differences.extend(state.map(|state| (file.clone(), state)));
        }
        let named = Plan::new(&home, &bytes).map(|(plan, _)| inputs::named(&plan).0).unwrap_or_default();
        let new = named
            .iter()
            .map(|path| home.key(path))
            .filter(|file| inputs.iter().all(|read| read.file != *file));
        differences.extend(new.map(|file| (file, FileState::New)));
    } else {
        differences.insert(home.key(&report), FileState::Missing);
    }
    let fresh = differences.is_empty();
    let differences = differences.into_iter().map(|(file, state)| Difference { file, state }).collect();
    Ok(VerifyReport { fresh, passed: fresh && stored.is_some_and(|stored| stored.passed), differences })
}
