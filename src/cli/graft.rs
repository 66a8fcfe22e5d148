//! `clipwright graft`.

use std::path::PathBuf;

use super::Console;
use super::clips::{OutputArgs, cells, closing};
use super::console::{counted, table};
use crate::{GraftOptions, GraftReport, GraftedClip, Result};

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
        [cells(&clip.name, clip.duration_s, &clip.facts), vec![counted(clip.channels, "channel")]].concat()
    };
    let mut lines = table(&report.clips.iter().map(row).collect::<Vec<_>>());
    lines.extend(closing(&report.checks, &report.notes, &report.output, report.clips.len()));
    lines
}
