//! What a build did, as `report.json` holds it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Checks, ClipFacts, MapReport, SoundReport};

pub(super) const VERSION: u32 = 1;

/// What [`build`](crate::build) did. Every path is relative to the recipe's folder, or else absolute.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BuildReport {
    /// `clipwright` and its version. It comes first, and tells a build that it may remove this report.
    pub generator: String,
    /// The version of this format.
    pub version: u32,
    /// Whether every check passed and was proved, and every sound, export and step succeeded.
    pub passed: bool,
    /// The recipe.
    pub recipe: FileHash,
    /// The output folder.
    pub folder: String,
    /// The page that shows this report: `report.html` in that folder, unless another recipe has that name.
    pub page: String,
    /// Every file that was read.
    pub inputs: Vec<FileHash>,
    /// Every file that was written, but for `report.json`.
    pub outputs: Vec<FileHash>,
    /// What went wrong besides checks and steps, a sentence each.
    pub failures: Vec<String>,
    /// In the recipe's order.
    pub characters: Vec<BuiltCharacter>,
    /// The raw takes of each sound.
    pub sounds: BTreeMap<String, Vec<SoundReport>>,
    /// In the recipe's order.
    pub steps: Vec<StepReport>,
    /// What the user should know, a sentence each.
    pub notes: Vec<String>,
}

/// A file and its contents.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileHash {
    /// Its path, with `/` between folders.
    pub file: String,
    /// Its BLAKE3 hash, in hexadecimal.
    pub hash: String,
}

/// One character of a build.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BuiltCharacter {
    /// Its name in the recipe.
    pub name: String,
    /// Its GLB.
    pub model: String,
    /// Its config module for the runtime. A character without an idle gets none.
    pub config: Option<String>,
    /// How it was understood, if it is a biped.
    pub map: Option<MapReport>,
    /// The clip that plays each part in the runtime.
    pub slots: BTreeMap<String, String>,
    /// The new clips in the recipe's order, and then those that it already had.
    pub clips: Vec<BuiltClip>,
    /// The checks of the new clips, each with its proofs.
    #[serde(flatten)]
    pub checks: Checks,
    /// What the user should know, a sentence each.
    pub notes: Vec<String>,
}

/// One clip of a built character.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BuiltClip {
    /// Its name in the GLB.
    pub name: String,
    /// How it got there.
    pub made: Made,
    /// The clip or move that it was made from.
    pub source: String,
    /// Its length.
    pub duration_s: f32,
    /// As stored with it, or as measured where nothing is stored.
    pub facts: ClipFacts,
}

/// How a clip came to be on a character.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Made {
    /// From another skeleton.
    Retargeted,
    /// Key for key from the same skeleton.
    Grafted,
    /// From a contact move.
    Authored,
    /// The character already had it.
    Own,
}

/// One external step.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct StepReport {
    /// The program and its arguments, as the recipe writes them.
    pub run: Vec<String>,
    /// Whether it was started.
    pub ran: bool,
    /// Why it does not count as done. `None` if it exited with 0 in time and wrote all its outputs.
    pub failure: Option<String>,
    /// The end of what it printed, if it failed.
    pub log: Option<String>,
}
