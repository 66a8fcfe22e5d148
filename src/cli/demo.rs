//! `clipwright demo`.

use std::path::{Path, PathBuf};

use super::Console;
use crate::{DemoOptions, DemoReport, Result};

/// Generate a knight, a robot, motions and sounds, and build them with a recipe that you can copy
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clipwright demo my-demo")]
pub(super) struct Args {
    /// Where to write; it is made if need be
    #[arg(value_name = "DIR", default_value = "demo")]
    folder: PathBuf,
}

/// Returns whether every check passed.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let report = crate::demo(&args.folder, &DemoOptions { force: console.force })?;
    console.report(&report, |report| text(report, &args.folder));
    Ok(report.build.passed)
}

fn text(report: &DemoReport, folder: &Path) -> Vec<String> {
    let mut lines = super::build::text(&report.build, folder);
    let verdict = lines.pop();
    lines.extend(report.sheets.iter().map(|sheet| format!("wrote {}", sheet.display())));
    lines.push("The demo generated a knight, a robot, motions on another skeleton, sounds and a recipe. Then it ran:".to_owned());
    lines.extend(report.commands.iter().map(|command| format!("  {command}")));
    lines.extend(verdict);
    lines
}
