//! The parts of the page that tell of checks: the failures, and each check beside its proofs.

use super::pictures::{Pictures, failed};
use super::{anchor, text};
use crate::{BuiltCharacter, CheckResult, Checks, Excuse, Outcome, Proof, ProofOutcome, Reading};

fn amount(figure: Option<f32>, unit: &str) -> String {
    let Some(figure) = figure else { return "no figure".to_owned() };
    let scale = if figure.abs() < 10.0 { 1000.0 } else { 10.0 };
    format!(
        "{}{}{unit}",
        (figure * scale).round() / scale,
        if unit.starts_with(char::is_alphabetic) { "&nbsp;" } else { "" }
    )
}

fn limit(check: &CheckResult, limit: f32) -> String {
    format!("{} {}", if check.at_least { "at least" } else { "at most" }, amount(Some(limit), check.unit))
}

fn place(reading: &Reading) -> String {
    let parts =
        [reading.clip.clone(), reading.time_s.map(|time| format!("{time:.2} s")), reading.joint.clone()];
    text(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

pub(super) fn failure(title: &str, body: &str) -> String {
    format!("<article class=\"failure\"><h3>{title}</h3>{body}</article>\n")
}

/// `at` is the character's place in the recipe.
pub(super) fn failures(at: usize, character: &BuiltCharacter, pictures: &Pictures) -> String {
    let name = text(&character.name);
    let reading = |((check, reading), picture): ((&CheckResult, &Reading), &Option<String>)| {
        let verdict = match reading.result {
            Outcome::Fail => format!(
                "The figure is {}, and it must be {}.",
                amount(reading.figure, check.unit),
                limit(check, reading.limit)
            ),
            _ => "It could not be evaluated.".to_owned(),
        };
        let detail = reading.detail.as_deref().map(text).unwrap_or_default();
        let advice = text(
            reading.remedy.as_deref().unwrap_or("remove the cause, or turn this check off in the criteria"),
        );
        let picture = picture.as_ref().map(|url| format!("<img alt=\"The worst frame\" src=\"{url}\">"));
        let body =
            format!("<p>{verdict} {detail}</p><p><b>Try:</b> {advice}</p>{}", picture.unwrap_or_default());
        let clip = character.clips.iter().position(|clip| Some(&clip.name) == reading.clip.as_ref());
        let link = clip.map_or(format!("c{at}"), |clip| anchor(at, clip));
        failure(
            &format!("<a href=\"#{link}\">{name}: {}</a> <small>{}</small>", check.id, place(reading)),
            &body,
        )
    };
    let blind = |check: &CheckResult| {
        let body = format!(
            "<p>{}</p><p><b>Try:</b> tighten its limit in the criteria, or turn it off there.</p>",
            proofs(check)
        );
        failure(&format!("{name}: {} was not shown to fail when broken on purpose", check.id), &body)
    };
    let blind = character.checks.checks.iter().filter(|check| check.is_blind()).map(blind);
    failed(&character.checks).zip(&pictures.worst).map(reading).chain(blind).collect()
}

/// What one clip fails.
pub(super) fn of_clip(checks: &Checks, clip: &str) -> String {
    let line = |(check, reading): (&CheckResult, &Reading)| {
        let figures = format!("{}, {}", amount(reading.figure, check.unit), limit(check, reading.limit));
        format!("<p class=\"bad\">✗ {}: {figures} <small>{}</small></p>", check.id, place(reading))
    };
    failed(checks).filter(|(_, reading)| reading.clip.as_deref() == Some(clip)).map(line).collect()
}

fn proofs(check: &CheckResult) -> String {
    let line = |proof: &Proof| {
        let (figure, fault) = (amount(proof.broken_figure, check.unit), text(proof.fault));
        match proof.result {
            ProofOutcome::Caught => {
                format!("{figure} <span class=\"good\">caught</span> <small>{fault}</small>")
            }
            ProofOutcome::Blind => {
                format!("{figure} <span class=\"bad\">not caught</span> <small>{fault}</small>")
            }
            _ => format!("<small>nothing to break: {fault}</small>"),
        }
    };
    check.proofs.iter().map(line).collect::<Vec<_>>().join("<br>")
}

pub(super) fn table(checks: &Checks) -> String {
    let row = |check: &CheckResult| {
        let worst = &check.worst;
        let (class, result) = match (worst.result, worst.excuse) {
            (_, Some(_)) => ("warn", "warning"),
            (Outcome::Fail, _) => ("bad", "fail"),
            (Outcome::CouldNotEvaluate, _) => ("bad", "not evaluated"),
            _ if check.is_blind() => ("bad", "blind"),
            _ => ("good", "pass"),
        };
        let excuse = worst.excuse.map(|excuse| match excuse {
            Excuse::Source => "the source clip already had this",
            _ => "the character already had this",
        });
        let remarks = excuse.into_iter().chain(worst.note.as_deref());
        let remarks: String = remarks.map(|remark| format!("<br><small>{}</small>", text(remark))).collect();
        let cells = [
            check.id.to_owned(),
            amount(worst.figure, check.unit),
            limit(check, worst.limit),
            place(worst) + &remarks,
            proofs(check),
        ];
        format!("<tr><td class=\"{class}\">{result}<td>{}\n", cells.join("<td>"))
    };
    let (idle, applied): (Vec<_>, Vec<_>) =
        checks.checks.iter().partition(|check| check.worst.result == Outcome::NotApplicable);
    let idle: Vec<_> = idle.iter().map(|check| check.id).collect();
    let idle = if idle.is_empty() { String::new() } else { format!(" Not applicable: {}.", idle.join(", ")) };
    format!(
        "<details><summary>Every check, and what it made of its faults</summary><div class=\"wide\"><table class=\"checks\"><tr><th>Result<th>Check<th>Worst<th>Limit<th>Where<th>Broken on purpose\n{}</table></div>\
         <p><small>Limits and plots are for a 1.8 m body, and scale with height.{idle}</small></p></details>\n",
        applied.into_iter().map(row).collect::<String>()
    )
}
