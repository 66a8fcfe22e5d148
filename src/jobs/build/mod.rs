//! Runs a recipe. Its reports are removed first and written last, so that one is always of a finished build.

mod batches;
mod character;
mod clips;
mod config;
mod folder;
mod home;
mod inputs;
mod mount;
mod moves;
mod page;
mod plan;
mod recipe;
mod report;
mod slots;
mod sounds;
mod steps;
mod verify;
#[cfg(feature = "cli")]
mod watch;

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use super::load::in_order;
use crate::{Result, formats};
use folder::{Folder, PAGE, withdraw_reports};
use home::Home;
use plan::Plan;
pub(super) use recipe::Slot;
pub use report::{BuildReport, BuiltCharacter, BuiltClip, FileHash, Made, StepReport};
pub use verify::{Difference, FileState, VerifyReport, verify_build};
#[cfg(feature = "cli")]
pub(crate) use watch::watch;

/// What a recipe is called unless the user says otherwise.
pub(crate) const RECIPE_NAME: &str = "clipwright.toml";

/// Options of [`build`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct BuildOptions {
    /// Also replace files in the output folder that no build wrote. An input is never replaced.
    pub force: bool,
    /// Run the recipe's external steps. Without this they are not run, and the build does not pass.
    pub allow_run: bool,
}

/// Builds every character of a recipe into its output folder, with `report.json` and `report.html`.
///
/// `recipe` is the file, or the folder that holds `clipwright.toml`. Paths in it are relative to it. An error
/// leaves no report, and every GLB whole. A build waits for any other of the same output folder.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// let recipe = r#"
///     characters.hero.file = "knight.rest.glb"
///     clips.idle = "moves.glb::idle"
/// "#;
/// std::fs::write("hero.toml", recipe).unwrap();
/// let report = clipwright::build("hero.toml", &clipwright::BuildOptions::default())?;
/// assert!(report.passed, "see {}/report.html", report.folder);
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn build(recipe: impl AsRef<Path>, options: &BuildOptions) -> Result<BuildReport> {
    let home = Home::of(recipe.as_ref())?;
    let bytes = home.read_recipe();
    home.output_folders(bytes.as_deref().ok())?.iter().try_for_each(|folder| withdraw_reports(folder))?;
    let bytes = bytes?;
    run(&Plan::new(&home, &bytes)?, FileHash { file: home.name.clone(), hash: inputs::hash(&bytes) }, options)
}

/// The JSON Schema of a recipe, for editors.
///
/// ```
/// assert!(clipwright::recipe_schema().contains("\"characters\""));
/// ```
pub fn recipe_schema() -> String {
    format!("{:#}\n", formats::recipe::schema::<recipe::Recipe>())
}

fn run(plan: &Plan, recipe: FileHash, options: &BuildOptions) -> Result<BuildReport> {
    let home = plan.home;
    // Hashed before they are used, so that a file that changes meanwhile makes the report stale.
    let inputs = inputs::hashed(plan)?;
    let read: Vec<_> = inputs.iter().chain([&recipe]).map(|input| home.folder.join(&input.file)).collect();
    steps::check_outputs(plan, &read)?;
    let mut folder = Folder::open(home.path(plan.output()), &home.name, options.force)?;
    home.note_output(plan.output())?;

    let prepare = |name| sounds::prepare(plan, name, &folder).map(|sound| (name, sound));
    let sounds =
        plan.recipe.sounds.keys().map(String::as_str).map(prepare).collect::<Result<BTreeMap<_, _>>>()?;
    // A rider is seated on the file that his mount's build has written.
    let (afoot, riders): (Vec<_>, Vec<_>) =
        plan.recipe.characters.iter().partition(|(_, entry)| entry.mount.is_none());
    let mut built = Vec::new();
    for cast in [afoot, riders] {
        built.extend(in_order(
            cast.par_iter().map(|(name, _)| character::build(plan, name, &folder, &sounds)),
        )?);
    }
    built.sort_by_key(|built| plan.recipe.characters.get_index_of(&built.report.name));
    let mut written = folder.commit(&read, options.force)?;
    let steps = steps::run(plan, &mut folder, options.allow_run, &mut written)?;

    let (characters, pictures, failures): (Vec<_>, Vec<_>, Vec<_>) =
        built.into_iter().map(|built| (built.report, built.pictures, built.failures)).collect();
    let silent = sounds.values().flat_map(|sound| &sound.takes).filter(|take| take.output.is_none());
    let silent =
        silent.map(|take| format!("The sound {} is silent, and is left out.", take.source.display()));
    let failures: Vec<_> = failures.concat().into_iter().chain(silent).collect();
    let mut report = BuildReport {
        generator: format!("clipwright {}", env!("CARGO_PKG_VERSION")),
        version: report::VERSION,
        passed: failures.is_empty()
            && characters.iter().all(|character: &BuiltCharacter| character.checks.passed)
            && steps.iter().all(|step| step.failure.is_none()),
        recipe,
        folder: home.key(&folder.path),
        inputs,
        outputs: written.into_iter().map(|(path, hash)| FileHash { file: home.key(&path), hash }).collect(),
        failures,
        characters,
        sounds: sounds.into_iter().map(|(name, sound)| (name.to_owned(), sound.takes)).collect(),
        steps,
        notes: std::mem::take(&mut folder.notes),
    };
    let page = page::html(&report, &pictures);
    report
        .outputs
        .push(FileHash { file: home.key(&folder.path.join(PAGE)), hash: inputs::hash(page.as_bytes()) });
    folder.publish(&page, &(serde_json::to_string_pretty(&report).unwrap_or_default() + "\n"))?;
    Ok(report)
}
