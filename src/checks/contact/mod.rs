//! The checks of contact moves.

use super::Check;

pub(super) const CHECKS: &[Check] = &[];
