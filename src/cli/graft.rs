//! `clipwright graft`.

use std::path::PathBuf;

use super::Console;
use super::check::closing_table;
use super::console::table;
use crate::{GraftOptions, GraftReport, GraftedClip, OutputOptions, Result};

/// Copy clips, key for key, onto a character with the same skeleton
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  clipwright graft hero.glb \"library.glb::Idle*\" \"old.glb::Run=>sprint\" -o hero.animated.glb"
)]
pub(super) struct Args {
    /// The rigged character: GLB, glTF, VRM or FBX
    character: PathBuf,
    /// FILE[::CLIP][=>NAME], where CLIP may be a glob and FILE a folder
    #[arg(required = true, value_name = "CLIP")]
    clips: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    /// Limits for the checks, written before the run
    #[arg(long, value_name = "FILE.toml")]
    criteria: Option<PathBuf>,
    /// Leave this node's meshes out of the checks
    #[arg(long, value_name = "NODE")]
    ignore: Vec<String>,
}

// The flags of every command that adds clips to a character.
#[derive(clap::Args)]
pub(super) struct OutputArgs {
    /// The GLB to write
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
}

impl OutputArgs {
    pub fn options(&self, console: &Console) -> OutputOptions {
        let prefix = self.prefix.clone().unwrap_or_default();
        OutputOptions { force: console.force, prefix, replace: self.replace, clips_only: self.clips_only }
    }
}

/// Returns whether every check passed.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let options =
        GraftOptions { output: args.output.options(console), criteria: args.criteria, ignore: args.ignore };
    let report = crate::graft(&args.character, &args.clips, &args.output.path, &options)?;
    console.report(&report, text);
    Ok(report.checks.passed)
}

fn text(report: &GraftReport) -> Vec<String> {
    let row = |clip: &GraftedClip| {
        let stride = clip.facts.stride_m;
        vec![
            clip.name.clone(),
            format!("{:.2} s", clip.duration_s),
            format!("{} channels", clip.channels),
            if clip.facts.looping { "loops" } else { "" }.to_owned(),
            if stride > 0.0 { format!("stride {stride:.2} m") } else { String::new() },
        ]
    };
    let mut lines = table(&report.clips.iter().map(row).collect::<Vec<_>>());
    lines.extend(closing_table(&report.checks));
    lines.extend(report.notes.iter().map(|note| format!("note: {note}")));
    let count = report.clips.len();
    lines.push(format!(
        "Wrote {} with {count} new clip{}.",
        report.output.display(),
        if count == 1 { "" } else { "s" }
    ));
    lines
}
