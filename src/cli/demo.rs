//! `clipwright demo`.

use std::path::PathBuf;

use super::Console;
use super::check::closing_table;
use crate::{DemoOptions, DemoReport, Result};

/// Generate a knight and some motions, and run the real pipeline on them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clipwright demo my-demo")]
pub(super) struct Args {
    /// Where to write; it is made if need be
    #[arg(value_name = "DIR", default_value = "demo")]
    folder: PathBuf,
}

/// Returns whether every check passed.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let report = crate::demo(args.folder, &DemoOptions { force: console.force })?;
    console.report(&report, text);
    Ok(report.checks.passed)
}

fn text(report: &DemoReport) -> Vec<String> {
    let mut lines = vec!["Generated a knight, and motions on another skeleton. Then ran:".to_owned()];
    lines.extend(report.commands.iter().map(|command| format!("  {command}")));
    lines.extend(closing_table(&report.checks));
    let names: Vec<_> = report.clips.iter().map(|clip| clip.name.as_str()).collect();
    lines.push(format!("The knight has the clips {}. Wrote:", names.join(", ")));
    lines.extend(report.files.iter().map(|file| format!("  {}", file.display())));
    lines
}
