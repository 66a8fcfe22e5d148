//! `clipwright check`.

use std::path::PathBuf;

use super::Console;
use super::console::{counted, notes, table};
use crate::{CheckOptions, CheckReport, CheckResult, Checks, Excuse, Outcome, ProofOutcome, Reading, Result};

/// Failing and skipped clips beyond this many are counted, not named.
const NAMED_CLIPS: usize = 6;
const NAMED_SKIPS: usize = 3;

/// Check clips for sinking, sliding, stretching and more, whoever made them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clipwright check hero.animated.glb --base hero.glb --prove
  clipwright check \"hero.glb::Walk*\" --criteria criteria.toml --ignore Cape")]
pub(super) struct Args {
    /// GLB, glTF, VRM, FBX or BVH. CLIP may be a glob
    #[arg(value_name = "FILE[::CLIP]")]
    file: String,
    /// The file that this one was made from: it must be untouched, and only new clips decide the exit
    #[arg(long, value_name = "ORIGINAL")]
    base: Option<PathBuf>,
    /// Let clips of the base differ, and count those that do as new
    #[arg(long, requires = "base")]
    replace: bool,
    /// Limits to use instead of the defaults
    #[arg(long, value_name = "FILE.toml")]
    criteria: Option<PathBuf>,
    /// Break a copy in memory in each way that a check guards against, and require the check to fail
    #[arg(long)]
    prove: bool,
    /// A clip that was retargeted, as it was given to `add`, to compare the limbs with
    #[arg(long, value_name = "CLIP")]
    source: Vec<String>,
    /// The rig file that declares the character's spring legs
    #[arg(long, value_name = "RIG.toml")]
    rig: Option<PathBuf>,
    /// Override any part of the detected maps
    #[arg(long, value_name = "MAP.toml")]
    map: Option<PathBuf>,
    /// Leave this node's meshes out
    #[arg(long, value_name = "NODE")]
    ignore: Vec<String>,
    /// The file that holds the partners of clips for two
    #[arg(long, value_name = "FILE")]
    with: Option<PathBuf>,
}

/// Returns whether every check passed.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let Args { file, base, replace, criteria, prove, source, rig, map, ignore, with } = args;
    let options = CheckOptions { base, replace, criteria, prove, sources: source, rig, map, ignore, with };
    let report = crate::check(&file, &options)?;
    console.report(&report, text);
    Ok(report.checks.passed)
}

fn text(report: &CheckReport) -> Vec<String> {
    let checks = &report.checks.checks;
    let mut lines =
        rows(checks.iter().filter(|check| check.worst.result != Outcome::NotApplicable).collect());
    lines.extend(skipped(checks));
    lines.extend(notes(&report.notes));
    let count = |has: &dyn Fn(&CheckResult) -> bool| checks.iter().filter(|check| has(check)).count();
    let faults = checks.iter().flat_map(|check| &check.proofs);
    let counts = [
        (count(&|check| check.worst.result == Outcome::Pass), "passed"),
        (count(&|check| check.worst.excuse.is_some()), "with a warning"),
        (count(&|check| check.worst.blocks() && check.worst.result == Outcome::Fail), "failed"),
        (count(&|check| check.worst.blocks() && check.worst.result != Outcome::Fail), "not evaluated"),
        (count(&CheckResult::is_blind), "blind"),
        (faults.filter(|proof| proof.result == ProofOutcome::Caught).count(), "planted faults caught"),
    ];
    let counts: Vec<_> =
        counts.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{n} {what}")).collect();
    let counts = if counts.is_empty() { "no check applies".to_owned() } else { counts.join(", ") };
    lines.push(format!("{}, {}: {counts}.", report.file.display(), counted(report.clips.len(), "clip")));
    lines
}

/// The short table that ends a job. Routine checks that pass, with nothing to add, are only counted.
pub(super) fn closing_table(report: &Checks) -> Vec<String> {
    let applied = report.checks.iter().filter(|check| check.worst.result != Outcome::NotApplicable);
    let (quiet, shown): (Vec<_>, Vec<_>) = applied.partition(|check| {
        check.worst.result == Outcome::Pass
            && crate::checks::is_routine(check.id)
            && remarks(check).is_empty()
    });
    let mut lines = rows(shown);
    if !quiet.is_empty() {
        lines.push(format!("  and {} more pass", quiet.len()));
    }
    lines.extend(skipped(&report.checks));
    lines
}

/// A line for each reason for which checks did not run, with the clips where it holds for only some.
fn skipped(checks: &[CheckResult]) -> Vec<String> {
    let mut groups = Vec::<(&str, Vec<&str>, Vec<&str>)>::new();
    let mut unused = 0;
    for check in checks {
        let is_skipped = |reading: &&Reading| reading.result == Outcome::NotApplicable;
        let mut reasons = indexmap::IndexMap::<&str, Vec<&str>>::new();
        for reading in
            check.clips.iter().chain(check.clips.is_empty().then_some(&check.worst)).filter(is_skipped)
        {
            reasons
                .entry(reading.detail.as_deref().unwrap_or_default())
                .or_default()
                .extend(reading.clip.as_deref());
        }
        if crate::checks::is_special(check.id) {
            reasons.retain(|why, _| why.contains("turned off") || why.contains("--with"));
            unused += usize::from(check.worst.result == Outcome::NotApplicable && reasons.is_empty());
        }
        for (why, clips) in reasons {
            match groups.iter_mut().find(|group| group.0 == why && group.1 == clips) {
                Some(group) => group.2.push(check.id),
                None => groups.push((why, clips, vec![check.id])),
            }
        }
    }
    let line = |(why, clips, ids): (&str, Vec<&str>, Vec<&str>)| {
        let clips =
            if clips.is_empty() { String::new() } else { format!(" in {}", some_of(&clips, NAMED_SKIPS)) };
        format!("  skipped {}{clips}: {why}", ids.join(", "))
    };
    let unused = (unused > 0)
        .then(|| format!("  skipped {unused} that need a base, a contact move, a partner, a grip, a cape, spring legs or a gate"));
    groups.into_iter().map(line).chain(unused).collect()
}

fn some_of(names: &[&str], most: usize) -> String {
    let more = names.len().saturating_sub(most);
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    format!("{}{more}", names[..names.len().min(most)].join(", "))
}

/// A row for each check, followed by what to know or do about it.
fn rows(checks: Vec<&CheckResult>) -> Vec<String> {
    let mut lines = Vec::new();
    for (check, line) in checks.iter().zip(table(&checks.iter().copied().map(row).collect::<Vec<_>>())) {
        lines.push(line);
        lines.extend(remarks(check).into_iter().map(|remark| format!("      {remark}")));
    }
    lines
}

fn row(check: &CheckResult) -> Vec<String> {
    let worst = &check.worst;
    let result = match (worst.result, worst.excuse) {
        (_, Some(_)) => "warning",
        (Outcome::Fail, _) => "FAIL",
        (Outcome::CouldNotEvaluate, _) => "NOT EVALUATED",
        _ if check.is_blind() => "BLIND",
        _ => "pass",
    };
    let limit = format!("{} {}", if check.at_least { "at least" } else { "limit" }, worst.limit);
    let place = [worst.clip.clone(), worst.time_s.map(|time| format!("{time:.2} s")), worst.joint.clone()];
    let is_nowhere = worst.result == Outcome::Pass && worst.figure.is_some_and(|figure| figure < 5e-4);
    let place: Vec<_> = place.into_iter().flatten().filter(|_| !is_nowhere).collect();
    vec![result.to_owned(), check.id.to_owned(), amount(worst.figure, check.unit), limit, place.join(", ")]
}

fn remarks(check: &CheckResult) -> Vec<String> {
    let worst = &check.worst;
    let mut remarks: Vec<_> =
        worst.detail.iter().filter(|_| worst.result != Outcome::Pass).cloned().collect();
    let mut list = |label: &str, has: &dyn Fn(&Reading) -> bool| {
        let names: Vec<_> = check.clips.iter().filter(|r| has(r)).filter_map(|r| r.clip.as_deref()).collect();
        if !names.is_empty() {
            remarks.push(format!("{label}: {}", some_of(&names, NAMED_CLIPS)));
        }
    };
    if check.clips.iter().filter(|reading| reading.blocks()).count() > 1 {
        list("in", &Reading::blocks);
    }
    list("the source clip already had this", &|reading| reading.excuse == Some(Excuse::Source));
    list("the base already had this", &|reading| reading.excuse == Some(Excuse::Base));
    if check.clips.is_empty() && worst.excuse.is_some() {
        remarks.push("the character already had this".to_owned());
    }
    let notes =
        check.clips.iter().chain(check.clips.is_empty().then_some(worst)).filter(|r| r.note.is_some());
    let worst_note = notes.clone().min_by(|a, b| b.evidence.noted.total_cmp(&a.evidence.noted));
    if let Some(Reading { note: Some(note), clip, .. }) = worst_note {
        let clip = clip.as_ref().map(|clip| format!("in {clip}, ")).unwrap_or_default();
        let more =
            Some(notes.count() - 1).filter(|&more| more > 0).map(|more| format!(" (and in {more} more)"));
        remarks.push(format!("note: {clip}{note}{}", more.unwrap_or_default()));
    }
    remarks.extend(worst.remedy.iter().map(|remedy| format!("try: {remedy}")));
    remarks.extend(check.proofs.iter().filter_map(|proof| {
        let [sound, broken] =
            [proof.sound_figure, proof.broken_figure].map(|figure| amount(figure, check.unit));
        let verdict = match proof.result {
            ProofOutcome::Caught => "fail".to_owned(),
            ProofOutcome::Blind => format!("does not fail: blind at the limit {}", proof.limit),
            _ => return check.is_blind().then(|| format!("could not plant the fault: {}", proof.fault)),
        };
        Some(format!("{sound} pass; broken on purpose: {broken} {verdict} ({})", proof.fault))
    }));
    remarks
}

/// To three digits or so. A count is whole.
fn amount(figure: Option<f32>, unit: &str) -> String {
    let Some(figure) = figure else { return "no figure".to_owned() };
    let decimals = match figure.abs() {
        _ if unit.is_empty() && figure.fract() == 0.0 => 0,
        ..1.0 => 3,
        ..10.0 => 2,
        _ => 1,
    };
    format!("{figure:.decimals$}{}{unit}", if ["", "°", "%"].contains(&unit) { "" } else { " " })
}
