//! Runs a recipe's external programs. One counts as done only if it wrote its outputs in this very run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::StepReport;
use super::folder::Folder;
use super::inputs::hash_file;
use super::plan::Plan;
use super::recipe::Step;
use super::reports::Reports;
use crate::Result;
use crate::jobs::files::FILES;
use crate::jobs::host::{self, Ending, Program};
use crate::jobs::output::check_output;

const DEFAULT_TIMEOUT_S: f32 = 600.0;
const LOG_BYTES: u64 = 2000;

fn filled(plan: &Plan, text: &str) -> String {
    let [output, folder] = [plan.output(), ""].map(|written| plan.home.path(written).display().to_string());
    text.split("{output}").map(|part| part.replace("{folder}", &folder)).collect::<Vec<_>>().join(&output)
}

fn outputs_of(plan: &Plan, step: &Step) -> Vec<PathBuf> {
    step.outputs.iter().map(|file| plan.home.path(&filled(plan, file))).collect()
}

/// Refuses a declared output that may not be deleted: a folder, a report, or one of `kept`.
pub(super) fn check_outputs(plan: &Plan, reports: &Reports, kept: &[PathBuf]) -> Result<()> {
    let reports = [reports.page(), reports.json()];
    for (index, step) in plan.recipe.steps.iter().enumerate() {
        for path in outputs_of(plan, step) {
            if reports.contains(&path) || FILES.exists(&path) && check_output(&path, true, kept).is_err() {
                let cause = format!(
                    "a step cannot write {}: it is a folder, an input or another output",
                    plan.home.key(&path)
                );
                let help = "declare a file that only this step writes, since it is deleted first";
                return Err(plan.refuse(&["steps", &index.to_string(), "outputs"], &cause, help));
            }
        }
    }
    Ok(())
}

/// Runs them in order until one fails, and adds what they wrote to `written`.
pub(super) fn run(
    plan: &Plan,
    folder: &mut Folder,
    allowed: bool,
    written: &mut Vec<(PathBuf, String)>,
) -> Result<Vec<StepReport>> {
    let mut obstacle =
        (!allowed).then_some("it was not run: read it in the recipe, and add --allow-run if you trust it");
    let mut reports = Vec::new();
    for step in &plan.recipe.steps {
        let mut report =
            StepReport { run: step.run.clone(), ran: false, failure: obstacle.map(str::to_owned), log: None };
        if obstacle.is_none() {
            check_outputs_are_new(plan, step, written)?;
            let outputs = outputs_of(plan, step);
            outputs.iter().try_for_each(|path| folder.vacate(path))?;
            let timeout_s = step.timeout_s.unwrap_or(DEFAULT_TIMEOUT_S);
            let ended = host::run(&Program {
                words: &words(plan, step, &outputs),
                folder: &plan.home.folder,
                timeout_s,
                scratch: &folder.stage,
                log_bytes: LOG_BYTES,
            });
            report.ran = ended.is_ok();
            report.failure = match ended.as_ref().map(|ended| &ended.how) {
                Ok(Ending::Succeeded) => None,
                Ok(Ending::Failed(status)) => Some(format!("it ended with {status}")),
                Ok(Ending::TimedOut) => Some(format!("it was stopped at its time limit of {timeout_s} s")),
                Err(error) => Some(format!("it could not be started: {}", error.kind())),
            };
            for path in outputs {
                if let Some(hash) = hash_file(&path) {
                    folder.claim(&path, &hash);
                    written.push((path, hash));
                } else {
                    report.failure.get_or_insert(format!(
                        "it exited with 0, but did not write {}",
                        plan.home.key(&path)
                    ));
                }
            }
            folder.save()?;
            if report.failure.is_some() {
                report.log =
                    ended.ok().map(|ended| ended.log.trim().replace('\r', "")).filter(|log| !log.is_empty());
                obstacle = Some("it was not run, because an earlier step failed");
            }
        }
        reports.push(report);
    }
    Ok(reports)
}

fn check_outputs_are_new(plan: &Plan, step: &Step, written: &[(PathBuf, String)]) -> Result<()> {
    let written = || written.iter().map(|(path, _)| path);
    match outputs_of(plan, step)
        .iter()
        .find(|path| FILES.exists(path) && check_output(path, true, written()).is_err())
    {
        Some(path) => {
            let cause = format!("a step declares {}, which the build has just written", plan.home.key(path));
            Err(plan.refuse(
                &["steps"],
                &cause,
                "declare a file that only this step writes, since it is deleted first",
            ))
        }
        None => Ok(()),
    }
}

/// Engines change their working folder, so an argument that is a path is made absolute. A bare word stays as it
/// is even where a file has that name, as in `npm run build`.
fn words(plan: &Plan, step: &Step, outputs: &[PathBuf]) -> Vec<OsString> {
    let word = |(index, written): (usize, &String)| {
        let text = filled(plan, written);
        let (path, has_folder) = (plan.home.path(&text), text.contains(['/', '\\']));
        let is_path = match index {
            0 => has_folder,
            _ => outputs.contains(&path) || (has_folder || text.contains('.')) && FILES.exists(&path),
        };
        if is_path && !Path::new(&text).has_root() { path.into_os_string() } else { text.into() }
    };
    step.run.iter().enumerate().map(word).collect()
}
