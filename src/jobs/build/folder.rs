//! The output folder. One build at a time holds it, prepares every file beside it, and then renames them in.
//! A ledger of hashes tells the files that builds wrote from anyone else's.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::home::Home;
use super::inputs::hash_file;
use super::reports::Reports;
use crate::error::Kind;
use crate::jobs::files::{FILES, Lock, folder_of};
use crate::jobs::output::{check_output, write_file};
use crate::{Error, Result};

/// Holds the lock, the records, the caches and the stage.
pub(super) const PRIVATE: &str = ".clipwright";
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Ledger {
    /// By path from the output folder.
    files: BTreeMap<PathBuf, Entry>,
}

#[derive(Default, Serialize, Deserialize)]
struct Entry {
    /// The recipe that wrote it, since several may share a folder: its path from there, or in older ledgers its name.
    recipe: String,
    /// Both the old and the new while it is being replaced.
    hashes: Vec<String>,
}

pub(super) struct Folder {
    pub path: PathBuf,
    /// Where outputs are written first, under the names that they are to have.
    pub stage: PathBuf,
    pub notes: Vec<String>,
    pub reports: Reports,
    ledger: Ledger,
    /// The system releases it however the process ends.
    _lock: Lock,
}

pub(super) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| {
        let help = "check the free space and the permissions, or set another `output` in the recipe";
        Error::new(format!("it cannot be written: {}", error.kind()), help).in_file(path)
    }
}

/// A stored JSON document, or `None` where it is missing or damaged. A later version is refused.
pub(super) fn read_record<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = FILES.contents(path, u64::MAX).unwrap_or_default();
    let record: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
    if record["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
        return Err(Error::new("a later version of clipwright wrote it", "update clipwright").in_file(path));
    }
    Ok(serde_json::from_value(record).ok())
}

pub(super) fn write_record(path: &Path, record: &impl Serialize) -> Result<()> {
    let mut record = serde_json::to_value(record).unwrap_or_default();
    record["version"] = VERSION.into();
    write_file(path, format!("{record:#}\n").as_bytes(), true)
}

/// Waits for any other build of this folder.
fn lock(folder: &Path) -> Result<Lock> {
    let private = folder.join(PRIVATE);
    if FILES.is_link(&private) {
        return Err(
            Error::new("this is a link, and a build keeps its own files here", "remove it").in_file(private)
        );
    }
    FILES.make_folder(&private).map_err(unwritable(folder))?;
    let path = private.join("lock");
    FILES.lock(&path).map_err(unwritable(&path))
}

/// Removes a recipe's reports from a folder, if it has any.
pub(super) fn withdraw_reports(home: &Home, folder: &Path) -> Result<()> {
    let _lock = FILES.is_folder(&folder.join(PRIVATE)).then(|| lock(folder)).transpose()?;
    Reports::of(home, folder)?.remove()
}

impl Folder {
    pub fn open(home: &Home, path: PathBuf, force: bool) -> Result<Self> {
        let _lock = lock(&path)?;
        let reports = Reports::of(home, &path)?;
        reports.remove().and_then(|()| reports.claim())?;
        for report in [reports.json(), reports.page()] {
            check_output(&report, force, None::<&Path>).map_err(foreign)?;
        }
        let mut ledger: Ledger = read_record(&path.join(PRIVATE).join("files.json"))?.unwrap_or_default();
        let named = ledger.files.values_mut().filter(|entry| entry.recipe == home.name);
        named.for_each(|entry| entry.recipe.clone_from(&reports.recipe));
        let stage = path.join(PRIVATE).join("stage");
        // A killed build leaves its stage behind.
        let _ = FILES.remove_folder(&stage);
        if FILES.is_taken(&stage) {
            return Err(unwritable(&stage)(io::ErrorKind::AlreadyExists.into()));
        }
        FILES.make_folder(&stage).map_err(unwritable(&stage))?;
        Ok(Self { path, stage, notes: Vec::new(), reports, ledger, _lock })
    }

    /// Writes a file to the stage.
    pub fn prepare(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.stage.join(name);
        let write = || {
            FILES.make_folder(folder_of(&path))?;
            let mut file = FILES.stage(&path)?;
            file.write_all(bytes)?;
            file.commit(true)
        };
        write().map_err(unwritable(&self.path.join(name)))
    }

    /// Moves all that is on the stage into place, and removes what this recipe no longer makes.
    /// If anything is in the way, nothing changes. Returns the files with their hashes.
    pub fn commit(&mut self, inputs: &[PathBuf], force: bool) -> Result<Vec<(PathBuf, String)>> {
        let mut staged = BTreeMap::new();
        list(&self.stage, Path::new(""), &mut staged).map_err(unwritable(&self.stage))?;
        let (mut moves, mut unchanged) = (Vec::new(), Vec::new());
        for (name, hash) in &staged {
            let (target, is_known) = (self.path.join(name), self.ledger.files.contains_key(name));
            // It stays untouched, and a texture that is beside both the character and its output stays the user's.
            if hash_file(&target).as_ref() == Some(hash) {
                unchanged.extend(is_known.then_some((target, hash)));
                continue;
            }
            if FILES.is_taken(&target) {
                check_output(&target, force || is_known, inputs).map_err(foreign)?;
            }
            moves.push((name, hash, target));
        }
        unchanged.into_iter().for_each(|(target, hash)| self.claim(&target, hash));
        self.prune(|name| staged.contains_key(name), inputs);
        for (name, hash, target) in &moves {
            if self.ledger.files.contains_key(*name) && FILES.exists(target) && !self.wrote(target) {
                self.set_aside(target)?;
            }
            let entry = self.ledger.files.entry(name.to_path_buf()).or_default();
            entry.hashes.push(hash.to_string());
        }
        self.save()?;
        for (name, hash, target) in moves {
            let parent = FILES.make_folder(folder_of(&target));
            parent
                .and_then(|()| FILES.rename(&self.stage.join(name), &target))
                .map_err(unwritable(&target))?;
            self.claim(&target, hash);
        }
        self.save()?;
        Ok(staged.into_iter().map(|(name, hash)| (self.path.join(name), hash)).collect())
    }

    /// Puts both reports in place, or neither.
    pub fn publish(&self, page: &str, report: &str) -> Result<()> {
        let put = |(path, text): (PathBuf, &str)| write_file(&path, text.as_bytes(), true);
        let both = [(self.reports.page(), page), (self.reports.json(), report)];
        both.into_iter().try_for_each(put).inspect_err(|_| drop(self.reports.remove()))
    }

    /// Makes way for a file that a step is to write.
    pub fn vacate(&mut self, path: &Path) -> Result<()> {
        if self.wrote(path) {
            FILES.remove_file(path).map_err(unwritable(path))
        } else if FILES.is_taken(path) {
            self.set_aside(path)
        } else {
            FILES.make_folder(folder_of(path)).map_err(unwritable(path))
        }
    }

    /// Enters a file in the ledger, which is then to be saved.
    pub fn claim(&mut self, path: &Path, hash: &str) {
        let entry = Entry { recipe: self.reports.recipe.clone(), hashes: vec![hash.to_owned()] };
        self.ledger.files.insert(self.name_of(path).to_owned(), entry);
    }

    pub fn save(&self) -> Result<()> {
        write_record(&self.path.join(PRIVATE).join("files.json"), &self.ledger)
    }

    fn name_of<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.path).unwrap_or(path)
    }

    /// Whether a build wrote this file, and it is unchanged.
    fn wrote(&self, path: &Path) -> bool {
        let entry = self.ledger.files.get(self.name_of(path));
        entry.is_some_and(|entry| hash_file(path).is_some_and(|hash| entry.hashes.contains(&hash)))
    }

    /// Keeps someone's work under another name.
    fn set_aside(&mut self, path: &Path) -> Result<()> {
        let mut names = (1..).map(|number| path.with_added_extension(format!("{number}.bak")));
        let aside = names.find(|name| !FILES.is_taken(name)).unwrap_or_default();
        FILES.rename(path, &aside).map_err(unwritable(path))?;
        let [name, aside] = [path, &aside].map(|path| path.file_name().unwrap_or_default().display());
        self.notes.push(format!("{name} was not as a build left it, so it is kept as {aside}"));
        Ok(())
    }

    /// Only unchanged files inside the folder go, whatever the ledger lists.
    fn prune(&mut self, is_wanted: impl Fn(&Path) -> bool, inputs: &[PathBuf]) {
        let is_inside = |name: &Path| name.components().all(|part| matches!(part, Component::Normal(_)));
        let own = self.ledger.files.iter().filter(|(_, entry)| entry.recipe == self.reports.recipe);
        let spare: Vec<_> =
            own.map(|(name, _)| name.clone()).filter(|name| !is_wanted(name) && is_inside(name)).collect();
        for name in spare {
            let path = self.path.join(&name);
            let is_linked =
                name.ancestors().any(|part| part != Path::new("") && FILES.is_link(&self.path.join(part)));
            if !is_linked && self.wrote(&path) && check_output(&path, true, inputs).is_ok() {
                let _ = FILES.remove_file(&path);
            }
            self.ledger.files.remove(&name);
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = FILES.remove_folder(&self.stage);
    }
}

/// Rewords a refusal of an output, whose name a recipe does not give directly.
fn foreign(error: Error) -> Error {
    let reworded = match error.kind() {
        Kind::OutputExists => Error::new(
            "this file is in the way, and no build wrote it",
            "move it, set another `output` in the recipe, or add --force to replace it",
        ),
        _ => Error::new(error.cause(), "set another `output` in the recipe, or rename the character there"),
    };
    reworded.in_file(error.file().unwrap_or(Path::new("")))
}

fn list(top: &Path, below: &Path, files: &mut BTreeMap<PathBuf, String>) -> io::Result<()> {
    for name in FILES.list(&top.join(below))? {
        let name = below.join(name);
        match hash_file(&top.join(&name)) {
            Some(hash) => drop(files.insert(name, hash)),
            None => list(top, &name, files)?,
        }
    }
    Ok(())
}
