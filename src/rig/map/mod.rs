//! Finds the body in a skeleton.

use super::{Body, Character, Clip};
use crate::Result;

/// The parts of a map that the user has decided.
#[derive(Debug, Clone, Default)]
pub(crate) struct Overrides {}

/// `clips` may be empty; they help where the file's own pose is not a standing one.
pub(crate) fn detect(_character: &Character, _clips: &[&Clip], _overrides: &Overrides) -> Result<Body> {
    todo!()
}
