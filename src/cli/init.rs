//! `clipwright init`.

use super::Console;
use crate::Result;

#[derive(clap::Args)]
pub(super) struct Args {}

/// Returns whether every check passed.
pub(super) fn run(_args: Args, _console: &Console) -> Result<bool> {
    todo!()
}
