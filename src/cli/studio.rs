//! `clipwright studio`.

use std::path::PathBuf;

use super::{Console, terminal};
use crate::Result;
use crate::jobs::load;

/// Open the studio in the browser. It comes with the npm package
#[derive(clap::Args)]
#[command(after_help = "Example:\n  npx clipwright studio hero.glb")]
pub(super) struct Args {
    /// A character or clips to start with, which is reloaded when it changes
    file: Option<PathBuf>,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long)]
    port: Option<u16>,
}

pub(super) fn run(args: Args, _console: &Console) -> Result<bool> {
    args.file.as_deref().map(load::read).transpose()?;
    terminal::open_studio(args.file.as_deref(), args.port.unwrap_or(0)).map(|()| true)
}
