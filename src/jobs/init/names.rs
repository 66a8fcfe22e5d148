//! Short names for clips, and paths as a recipe writes them.

use std::collections::HashSet;
use std::path::Path;

use super::casting::words;
use super::combat::Deed;
use super::survey::Found;
use crate::jobs::build::Slot;
use crate::jobs::files::{FILES, folder_of, way};
use crate::jobs::spec;

pub(super) struct Namer {
    taken: HashSet<String>,
    /// The words that most of a pack's names start with, such as "sword and shield".
    shared: Vec<String>,
    /// The names that the user gave with `=>`, which stay.
    given: Vec<String>,
}

impl Namer {
    pub fn new(found: &[Found], specs: &[String]) -> Self {
        let (new, own): (Vec<_>, Vec<_>) = found.iter().partition(|found| found.source.is_some());
        let all: Vec<_> = new.iter().map(|found| words(&found.name)).collect();
        let is_shared = |start: &&[String]| {
            let count =
                all.iter().filter(|words| words.len() > start.len() && words.starts_with(start)).count();
            count >= 3 && 3 * count >= 2 * all.len()
        };
        let starts = all.iter().take(50).flat_map(|words| (1..words.len()).map(|length| &words[..length]));
        Self {
            shared: starts.filter(is_shared).max_by_key(|start| start.len()).unwrap_or_default().to_vec(),
            taken: own.iter().map(|found| found.name.clone()).collect(),
            given: specs.iter().filter_map(|text| spec::parse(text).ok()?.rename).collect(),
        }
    }

    /// A clip in a slot is named after it, and no other is. A turn, a hit or a death is named by what it does.
    pub fn name(&mut self, found: &Found, slot: Option<Slot>, mirrored: bool) -> String {
        let is_given = !mirrored && self.given.contains(&found.name);
        let own = words(&found.name);
        let short = own
            .strip_prefix(&self.shared[..])
            .filter(|rest| rest.iter().any(|word| word.contains(char::is_alphabetic)));
        let base = match slot {
            _ if is_given => found.name.clone(),
            Some(slot) => slug(&words(&slot.key()), ""),
            None => found.deed().and_then(Deed::name).unwrap_or_else(|| slug(short.unwrap_or(&own), "clip")),
        };
        let is_free = |name: &String| {
            !self.taken.contains(name)
                && (is_given || slot.is_some() || !Slot::ALL.iter().any(|slot| slot.answers_to(name)))
        };
        let mut names = [base.clone()].into_iter().chain((2..).map(|number| format!("{base}-{number}")));
        let name = names.find(is_free).unwrap_or_default();
        self.taken.insert(name.clone());
        name
    }
}

pub(super) fn slug(words: &[String], fallback: &str) -> String {
    if words.is_empty() { fallback.to_owned() } else { words.join("-") }
}

/// From the recipe's folder to `file`. A path that was given absolute stays so unless it is under that folder.
pub(super) fn relative(recipe: &Path, file: &Path) -> String {
    let found = way(folder_of(recipe), folder_of(file)).filter(|&(_, ups)| ups == 0 || !file.has_root());
    let found = found.and_then(|(folder, _)| Some(folder.join(file.file_name()?)));
    let path = found.or_else(|| FILES.absolute(file).ok()).unwrap_or(file.to_owned());
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
