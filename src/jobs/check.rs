//! Checks a file's clips, and proves the checks on them.

use std::path::Path;

use crate::Result;
pub use crate::checks::report::{CheckResult, Checks, Excuse, Outcome, Proof, ProofOutcome, Reading};
use crate::formats::criteria::Criteria;
use crate::formats::text;

/// Reads a criteria file.
pub(crate) fn read_criteria(path: &Path) -> Result<Criteria> {
    let bytes = super::load::read(path)?;
    text::decode(&bytes)
        .and_then(|text| Criteria::parse(&text, &crate::checks::ids()))
        .map_err(|e| e.in_file(path))
}
