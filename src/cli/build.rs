//! `clipwright build`.

use std::path::{Path, PathBuf};

use super::Console;
use super::check::closing_table;
use super::clips::cells;
use super::console::{notes, table};
use crate::jobs::build::{RECIPE_NAME, watch};
use crate::jobs::files::FILES;
use crate::{BuildOptions, BuildReport, BuiltCharacter, BuiltClip, Made, Result, VerifyReport};

/// Run a recipe: write each character's GLB and config, the sounds, and a report
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clipwright build
  clipwright build art/knight.toml --watch
  clipwright build --verify")]
pub(super) struct Args {
    /// The recipe, or the folder that holds it
    #[arg(default_value = RECIPE_NAME)]
    recipe: PathBuf,
    /// Run the recipe's external steps, which may be any program
    #[arg(long)]
    allow_run: bool,
    /// Build again whenever the recipe or an input changes
    #[arg(long)]
    watch: bool,
    /// Only say whether the recipe, inputs and outputs still match the last report
    #[arg(long, conflicts_with = "watch")]
    verify: bool,
    /// Only print the JSON Schema of recipes, for an editor
    #[arg(long, conflicts_with_all = ["watch", "verify"])]
    schema: bool,
}

/// Returns whether everything passed.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    if args.schema {
        super::console::print(crate::recipe_schema().as_bytes());
        return Ok(true);
    }
    if args.verify {
        let report = crate::verify_build(&args.recipe)?;
        console.report(&report, verdict);
        return Ok(report.passed);
    }
    let options = BuildOptions { force: console.force, allow_run: args.allow_run };
    let home = if FILES.is_folder(&args.recipe) {
        &args.recipe
    } else {
        args.recipe.parent().unwrap_or(Path::new(""))
    };
    let show = |report: &BuildReport| console.report(report, |report| text(report, home));
    if args.watch {
        watch(&args.recipe, &options, |built| {
            built.as_ref().map_or_else(|error| console.error(error), show);
            super::terminal::write_error("Watching for changes. Ctrl-C stops.\n");
        });
    }
    Ok(crate::build(&args.recipe, &options).inspect(show)?.passed)
}

fn verdict(report: &VerifyReport) -> Vec<String> {
    let line = |difference: &crate::Difference| format!("  {:?}: {}", difference.state, difference.file);
    let mut lines: Vec<_> = report.differences.iter().map(line).collect();
    lines.push(match (report.fresh, report.passed) {
        (false, _) => "STALE: run `clipwright build`.".to_owned(),
        (true, false) => "The files match the report, but that build FAILED: see its page.".to_owned(),
        (true, true) => {
            "Fresh: the recipe, the inputs and the outputs match the report, and that build passed."
                .to_owned()
        }
    });
    lines
}

fn character(character: &BuiltCharacter) -> Vec<String> {
    let slot =
        |clip: &BuiltClip| character.slots.iter().find(|(_, name)| **name == clip.name).map(|(slot, _)| slot);
    let row = |clip: &BuiltClip| {
        let slot = slot(clip).map(|slot| format!("slot {slot}")).unwrap_or_default();
        let more = vec![format!("{:?}", clip.made).to_lowercase(), slot];
        [cells(&clip.name, clip.duration_s, &clip.facts), more].concat()
    };
    let shown = character.clips.iter().filter(|clip| clip.made != Made::Own || slot(clip).is_some());
    let mut lines = vec![format!("{}:", character.name)];
    lines.extend(table(&shown.map(row).collect::<Vec<_>>()));
    // The proofs that succeeded are in the reports.
    let mut checks = character.checks.clone();
    checks.checks.iter_mut().filter(|check| !check.is_blind()).for_each(|check| check.proofs.clear());
    lines.extend(closing_table(&checks));
    lines.extend(notes(&character.notes));
    lines
}

/// `home` is the recipe's folder, as the user would type it.
pub(super) fn text(report: &BuildReport, home: &Path) -> Vec<String> {
    let mut lines: Vec<_> = report.characters.iter().flat_map(character).collect();
    let takes =
        report.sounds.values().flatten().filter(|take| take.output.is_some() && !take.flags.is_empty());
    lines.extend(takes.map(|take| format!("note: {} is flagged {:?}", take.source.display(), take.flags)));
    lines.extend(notes(&report.notes));
    lines.extend(report.outputs.iter().map(|output| format!("wrote {}", home.join(&output.file).display())));
    for step in &report.steps {
        lines.push(match &step.failure {
            None => format!("ran {:?}", step.run),
            Some(failure) => format!("FAIL step {:?}: {failure}", step.run),
        });
        lines.extend(step.log.iter().flat_map(|log| log.lines()).map(|line| format!("  | {line}")));
    }
    lines.extend(report.characters.iter().flat_map(failures));
    lines.extend(report.failures.iter().map(|failure| format!("FAIL {failure}")));
    lines.push(format!(
        "{} See {}",
        if report.passed { "Passed." } else { "FAILED." },
        home.join(&report.page).display()
    ));
    lines
}

/// A line for each check that fails on a clip or is blind, for the end of a long output.
fn failures(character: &BuiltCharacter) -> Vec<String> {
    let (name, mut lines) = (&character.name, Vec::new());
    for check in &character.checks.checks {
        let readings = check.clips.iter().chain(check.clips.is_empty().then_some(&check.worst));
        lines.extend(readings.filter(|reading| reading.blocks()).map(|reading| {
            let clip = reading.clip.as_ref().map(|clip| format!(", \"{clip}\"")).unwrap_or_default();
            let figure = reading.figure.map_or("could not be evaluated".to_owned(), |figure| {
                format!("{figure:.2} {}, limit {}", check.unit, reading.limit)
            });
            format!("FAIL {name}{clip}: {} {figure}", check.id)
        }));
        lines.extend(
            check.is_blind().then(|| format!("FAIL {name}: {} was not shown to catch its fault", check.id)),
        );
    }
    lines
}
