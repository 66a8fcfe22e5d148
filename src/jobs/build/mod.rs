//! Runs a recipe. Its reports are removed first and written last, so that one is always of a finished build.

mod actor;
mod cache;
mod character;
mod clips;
mod config;
mod exports;
mod folder;
mod home;
mod inputs;
mod mistakes;
mod mount;
mod moves;
mod page;
mod plan;
mod recipe;
mod report;
mod reports;
mod retargets;
mod slots;
mod sounds;
mod sources;
mod steps;
mod verify;
#[cfg(feature = "cli")]
mod watch;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::{Error, Result, formats};
use actor::Actor;
use cache::Cache;
use clips::Order;
use folder::{Folder, withdraw_reports};
use home::Home;
use inputs::Inputs;
use plan::Plan;
pub(super) use recipe::Slot;
pub use report::{BuildReport, BuiltCharacter, BuiltClip, FileHash, Made, StepReport};
use reports::Reports;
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
/// holds every mistake that was found, and leaves no report and every GLB whole. Only what has changed since the last
/// build is made again. A build waits for any other of the same output folder.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// let recipe = r#"
///     characters.hero.file = "knight.rest.glb"
///     clips.idle = "moves.glb::idle"
/// "#;
/// std::fs::write("hero.toml", recipe).unwrap();
/// let report = clipwright::build("hero.toml", &clipwright::BuildOptions::default())?;
/// assert!(report.passed, "see {}", report.page);
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn build(recipe: impl AsRef<Path>, options: &BuildOptions) -> Result<BuildReport> {
    let home = Home::of(recipe.as_ref())?;
    let bytes = home.read_recipe();
    home.output_folders(bytes.as_deref().ok())?
        .iter()
        .try_for_each(|folder| withdraw_reports(&home, folder))?;
    let bytes = bytes?;
    let (plan, mistakes) = Plan::new(&home, &bytes)?;
    run(&plan, mistakes, FileHash { file: home.name.clone(), hash: inputs::hash(&bytes) }, options)
}

/// The JSON Schema of a recipe, for editors.
///
/// ```
/// assert!(clipwright::recipe_schema().contains("\"characters\""));
/// ```
pub fn recipe_schema() -> String {
    format!("{:#}\n", formats::recipe::schema::<recipe::Recipe>())
}

/// What every part of a build reads.
struct Project<'a> {
    plan: &'a Plan<'a>,
    inputs: Inputs<'a>,
    cache: Cache,
}

/// `get_or_init` would block, and a thread that waits inside `make` may pick up another job that asks for the same.
fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}

/// Moves the errors among `results` to `errors`.
fn sift<T>(results: Vec<Result<T>>, errors: &mut Vec<Error>) -> Vec<T> {
    results.into_iter().filter_map(|result| result.map_err(|error| errors.push(error)).ok()).collect()
}

/// `errors` are the mistakes that the plan has of itself.
fn run(plan: &Plan, mut errors: Vec<Error>, recipe: FileHash, options: &BuildOptions) -> Result<BuildReport> {
    let (home, output) = (plan.home, plan.home.path(plan.output()));
    let reports = Reports::of(home, &output)?;
    // Hashed before they are used, so that a file that changes meanwhile makes the report stale.
    let ((inputs, unread), cache) = rayon::join(|| Inputs::hashed(plan), || Cache::open(&reports.cache()));
    let read: Vec<_> =
        inputs.files.iter().chain([&recipe]).map(|input| home.folder.join(&input.file)).collect();
    errors.extend(unread.into_iter().chain(steps::check_outputs(plan, &reports, &read).err()));
    let project = Project { plan, inputs, cache };

    let names: Vec<_> = plan.recipe.characters.keys().collect();
    let ((sources, unlisted), actors) = rayon::join(
        || sources::list(&project),
        || names.par_iter().map(|name| Actor::open(&project, name)).collect(),
    );
    errors.extend(unlisted.into_iter().chain(sources::unknown_exclusions(plan, &sources)));
    let actors = sift(actors, &mut errors);
    let (orders, obstacles): (Vec<_>, Vec<_>) =
        actors.par_iter().map(|actor| Order::new(actor, &sources)).unzip();
    errors.extend(obstacles.concat());
    let sounds = plan.recipe.sounds.keys().map(|name| Ok((name.as_str(), sounds::prepare(plan, name)?)));
    let sounds = BTreeMap::from_iter(sift(sounds.collect(), &mut errors));
    Error::all(std::mem::take(&mut errors))?;

    let mut folder = Folder::open(home, output, options.force)?;
    home.note_output(plan.output())?;
    sounds
        .values()
        .flat_map(|sound| &sound.files)
        .try_for_each(|(name, bytes)| folder.prepare(name, bytes))?;
    // A rider is seated on the file that his mount's build has written.
    let (afoot, riders): (Vec<_>, Vec<_>) =
        orders.into_iter().partition(|order| order.actor.entry.mount.is_none());
    let mut built = Vec::new();
    for cast in [afoot, riders] {
        let results =
            cast.into_par_iter().with_max_len(1).map(|order| character::build(order, &folder, &sounds));
        built.extend(sift(results.collect(), &mut errors));
        Error::all(std::mem::take(&mut errors))?;
    }
    if project.inputs.are_unchanged() {
        project.cache.save(&folder.reports.cache());
    }
    built.sort_by_key(|built| plan.recipe.characters.get_index_of(&built.report.name));
    let mut written = folder.commit(&read, options.force)?;
    exports::write_settings(plan, &mut folder)?;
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
        page: home.key(&folder.reports.page()),
        inputs: project.inputs.files.clone(),
        outputs: written.into_iter().map(|(path, hash)| FileHash { file: home.key(&path), hash }).collect(),
        failures,
        characters,
        sounds: sounds.into_iter().map(|(name, sound)| (name.to_owned(), sound.takes)).collect(),
        steps,
        notes: std::mem::take(&mut folder.notes),
    };
    let page = page::html(&report, &pictures);
    report.outputs.push(FileHash { file: report.page.clone(), hash: inputs::hash(page.as_bytes()) });
    folder.publish(&page, &(serde_json::to_string_pretty(&report).unwrap_or_default() + "\n"))?;
    Ok(report)
}
