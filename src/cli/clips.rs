//! What the commands that add clips share.

use std::path::{Path, PathBuf};

use super::Console;
use super::check::closing_table;
use super::console::{self, counted};
use crate::{Checks, ClipFacts, OutputOptions};

#[derive(clap::Args)]
pub(super) struct OutputArgs {
    /// The GLB to write. A VRM may keep its .vrm, and a .vrma gets only the clips, for any VRM
    #[arg(short = 'o', long = "output", value_name = "OUT.glb")]
    pub path: PathBuf,
    /// Start the name of every new clip with this
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
    /// Let a new clip take the place of the character's clip of the same name
    #[arg(long)]
    replace: bool,
    /// Write only the skeleton and the new clips, with no mesh
    #[arg(long)]
    clips_only: bool,
    /// Thin, quantise and meshopt-encode the new keys; the game's loader then needs a meshopt decoder
    #[arg(long)]
    compress: bool,
}

impl OutputArgs {
    pub fn options(&self, console: &Console) -> OutputOptions {
        let prefix = self.prefix.clone().unwrap_or_default();
        let &Self { replace, clips_only, compress, .. } = self;
        OutputOptions { force: console.force, prefix, replace, clips_only, compress }
    }
}

/// The first cells of a clip's row.
pub(super) fn cells(name: &str, duration_s: f32, facts: &ClipFacts) -> Vec<String> {
    vec![
        name.to_owned(),
        format!("{duration_s:.2} s"),
        if facts.looping { "loops" } else { "" }.to_owned(),
        if facts.stride_m > 0.0 { format!("stride {:.2} m", facts.stride_m) } else { String::new() },
        facts.gait_name.map(|name| name.to_string()).unwrap_or_default(),
    ]
}

/// The last lines: the checks, the notes, and the file with its `count` new clips.
pub(super) fn closing(checks: &Checks, notes: &[String], output: &Path, count: usize) -> Vec<String> {
    let wrote = format!("Wrote {} with {}.", output.display(), counted(count, "new clip"));
    closing_table(checks).into_iter().chain(console::notes(notes)).chain([wrote]).collect()
}
