//! `clipwright check`.

use super::Console;
use super::console::table;
use crate::{CheckResult, Checks, Excuse, Outcome, ProofOutcome, Reading, Result};

/// Failing clips beyond this many are counted, not named.
const NAMED_CLIPS: usize = 6;

#[derive(clap::Args)]
pub(super) struct Args {}

/// Returns whether every check passed.
pub(super) fn run(_args: Args, _console: &Console) -> Result<bool> {
    todo!()
}

/// The table that ends a job: a row for each check that applies, then what to do about each failure.
pub(super) fn closing_table(report: &Checks) -> Vec<String> {
    let applied = || report.checks.iter().filter(|check| check.worst.result != Outcome::NotApplicable);
    let mut lines = Vec::new();
    for (check, line) in applied().zip(table(&applied().map(row).collect::<Vec<_>>())) {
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
            let more = names.len().saturating_sub(NAMED_CLIPS);
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            remarks.push(format!("{label}: {}{more}", names[..names.len().min(NAMED_CLIPS)].join(", ")));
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
    remarks.extend(check.advice.filter(|_| worst.blocks()).map(|advice| format!("try: {advice}")));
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
