//! `clipwright completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Console};
use crate::Result;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  clipwright completions bash > ~/.local/share/bash-completion/completions/clipwright"
)]
pub(super) struct Args {
    /// The shell to complete in
    shell: Shell,
}

pub(super) fn run(args: Args, _console: &Console) -> Result<bool> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "clipwright", &mut script);
    // A closed pipe is no failure.
    super::console::print(&script);
    Ok(true)
}
