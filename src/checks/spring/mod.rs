//! The checks of spring legs, and the locomotion gate.

use super::Check;

pub(super) const CHECKS: &[Check] = &[];
