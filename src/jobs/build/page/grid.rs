//! The verdict of every new clip on every character, each a link to that clip. Clips that fail come first.

use indexmap::IndexSet;

use super::pictures::failed;
use super::{anchor, text};
use crate::{BuildReport, BuiltCharacter, Made};

pub(super) fn html(report: &BuildReport) -> String {
    let clips = report.characters.iter().flat_map(|character| &character.clips);
    let mut names: IndexSet<_> =
        clips.filter(|clip| clip.made != Made::Own).map(|clip| clip.name.as_str()).collect();
    if names.is_empty() {
        return String::new();
    }
    let failed = report.characters.iter().flat_map(|character| failed(&character.checks));
    let failed: Vec<_> = failed.filter_map(|(_, reading)| reading.clip.as_deref()).collect();
    names.sort_by_key(|name| !failed.contains(name));
    let characters = || report.characters.iter().enumerate();
    let head = |(at, character): (usize, &BuiltCharacter)| {
        let class = if character.checks.passed { "good" } else { "bad" };
        format!("<th scope=\"col\"><a class=\"{class}\" href=\"#c{at}\">{}</a>", text(&character.name))
    };
    let row = |name: &str| {
        let cells: String = characters().map(|(at, character)| cell(at, character, name)).collect();
        format!("<tr><th scope=\"row\">{}{cells}\n", text(name))
    };
    format!(
        "<div class=\"wide\"><table class=\"grid\"><tr><th>Clip{}\n{}</table></div>\n\
         <p><small>✓ passed, ! passed with a flaw that its source has too, ✗ failed, – not given this clip.</small></p>\n",
        characters().map(head).collect::<String>(),
        names.into_iter().map(row).collect::<String>()
    )
}

fn cell(at: usize, character: &BuiltCharacter, name: &str) -> String {
    let Some(clip) = character.clips.iter().position(|clip| clip.name == name && clip.made != Made::Own)
    else {
        return "<td>–".to_owned();
    };
    let ids = |wanted: fn(&crate::Reading) -> bool| {
        let has = |readings: &[crate::Reading]| {
            readings.iter().any(|own| own.clip.as_deref() == Some(name) && wanted(own))
        };
        character
            .checks
            .checks
            .iter()
            .filter(|check| has(&check.clips))
            .map(|check| check.id)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let (class, mark, title) = match (ids(crate::Reading::blocks), ids(|reading| reading.excuse.is_some())) {
        (failed, _) if !failed.is_empty() => ("bad", "✗", format!("fails {failed}")),
        (_, excused) if !excused.is_empty() => ("warn", "!", format!("warning: {excused}")),
        _ => ("good", "✓", "passes".to_owned()),
    };
    format!("<td><a class=\"{class}\" href=\"#{}\" title=\"{title}\">{mark}</a>", anchor(at, clip))
}
