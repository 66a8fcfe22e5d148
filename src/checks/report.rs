//! The results of the checks.

use serde::{Deserialize, Serialize};

/// What the checks found.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// std::fs::write("strict.toml", "limits.moves = 1000").unwrap();
/// let mut options = clipwright::CheckOptions::default();
/// options.criteria = Some("strict.toml".into());
/// let found = clipwright::check("knight.glb::idle", &options)?.checks;
/// let failed: Vec<_> = found.checks.iter().filter(|check| check.worst.blocks() || check.is_blind()).collect();
/// assert!(!found.passed && failed[0].id == "moves");
/// # Ok::<(), clipwright::Error>(())
/// ```
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Checks {
    /// False if a check failed with no excuse, could not be evaluated, or was not shown to catch its faults.
    pub passed: bool,
    /// One per check, whether it applies or not.
    pub checks: Vec<CheckResult>,
}

/// One check, over every clip.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CheckResult {
    /// The check's stable name.
    pub id: &'static str,
    /// Of its figures and limits. Centimetres are those of a 1.8 m character.
    pub unit: &'static str,
    /// Whether the limit is the least that passes, rather than the most.
    pub at_least: bool,
    /// The worst reading.
    #[serde(flatten)]
    pub worst: Reading,
    /// What to try, where it fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<&'static str>,
    /// Each clip's reading. Empty for a check of the whole file, and for one that applies to no clip.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clips: Vec<Reading>,
    /// What it made of each fault, when proving.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proofs: Vec<Proof>,
}

/// One check on one clip, or on the whole file.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reading {
    /// Only [`Outcome::Pass`] is a pass.
    pub result: Outcome,
    /// What was measured.
    pub figure: Option<f32>,
    /// What it was held against.
    pub limit: f32,
    /// The clip.
    pub clip: Option<String>,
    /// Where it is worst, in seconds from the clip's first key.
    pub time_s: Option<f32>,
    /// The joint at which it is worst.
    pub joint: Option<String>,
    /// More about the figure, or why there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// Something that is seen but not judged, such as a helmet that sinks while the body lies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Why a failure is only a warning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excuse: Option<Excuse>,
    /// Where it fails the job: the check's advice for this part, the options of this job that help, and the ways out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

/// What the figure knew beyond the public fields.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Evidence {
    pub node: Option<usize>,
    pub flaws: Vec<super::Flaw>,
    /// The size of what the note tells of, so that the closing table can give the worst clip.
    pub noted: f32,
    pub is_prop: bool,
    /// The name to give `--ignore`, where the part at fault is a mesh of its own.
    pub spare: Option<String>,
    /// Whether the feet were planted, in a clip that has footfalls.
    pub planted: Option<bool>,
}

/// The four results of a check, from the least to the most serious.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// There is nothing of this kind to judge.
    NotApplicable,
    /// The figure is within its limit.
    Pass,
    /// There is something to judge, but it could not be measured.
    CouldNotEvaluate,
    /// The figure is past its limit.
    Fail,
}

/// Where a flaw was before this job.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Excuse {
    /// The source clip already had it.
    Source,
    /// The character or its own clips already had it.
    Base,
}

/// One check against one fault, planted in a copy of the asset.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Proof {
    /// What was broken on purpose.
    pub fault: &'static str,
    /// Whether the check saw it.
    pub result: ProofOutcome,
    /// The clip that it was planted in.
    pub clip: Option<String>,
    /// The figure before.
    pub sound_figure: Option<f32>,
    /// The figure after.
    pub broken_figure: Option<f32>,
    /// What both were held against.
    pub limit: f32,
}

/// What became of a fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ProofOutcome {
    /// The check failed, as it must.
    Caught,
    /// The check did not fail.
    Blind,
    /// The asset has nothing to break in this way.
    NotPlanted,
}

impl Reading {
    /// Whether this reading makes the exit 1.
    pub fn blocks(&self) -> bool {
        self.result > Outcome::Pass && self.excuse.is_none()
    }
}

impl CheckResult {
    /// Whether proving was tried and did not succeed: a fault got past the check, or none could be planted.
    pub fn is_blind(&self) -> bool {
        let any = |result| self.proofs.iter().any(|proof| proof.result == result);
        any(ProofOutcome::Blind) || any(ProofOutcome::NotPlanted) && !any(ProofOutcome::Caught)
    }
}
