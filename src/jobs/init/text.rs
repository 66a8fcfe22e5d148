//! The text of a new recipe.

use super::{InitReport, PlannedCharacter, PlannedClip};
use crate::formats::recipe::VERSION;
use crate::jobs::build::Slot;

const EXAMPLES: &str = r#"
# A contact move, with a sound at each strike (also see [sounds] below):
# shield-bash = { move = "shield-bash", sound = "hit" }

[sounds]
# A file, or a folder of takes:
# hit = "hits"
"#;

/// A JSON string is a TOML string too, but for DEL.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}

fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if is_bare { name.to_owned() } else { quoted(name) }
}

fn line(clip: &PlannedClip) -> Option<String> {
    let from = quoted(clip.from.as_ref()?);
    let flags: String = (clip.flags.iter().map(|flag| format!(", {flag} = true")))
        .chain(clip.impact_s.map(|time| format!(", events.impact = [{time:?}]")))
        .chain(clip.alternative_to.as_ref().map(|first| format!(", alternative_to = {}", quoted(first))))
        .collect();
    let value = if flags.is_empty() { from } else { format!("{{ from = {from}{flags} }}") };
    Some(format!("{} = {value}\n", key(&clip.name)))
}

/// Only the slots that no clip's name implies are spelled out.
fn character(character: &PlannedCharacter, report: &InitReport) -> String {
    let is_implied = |slot: &str, name: &str| {
        report.clips.iter().any(|clip| clip.name == name && clip.from.is_some())
            && Slot::ALL.iter().any(|own| own.answers_to(name) && own.key() == slot)
    };
    let spelled = character.slots.iter().filter(|(slot, name)| !is_implied(slot, name));
    let (name, is_alone) = (key(&character.name), report.characters.len() == 1);
    let table = if is_alone { "slots".to_owned() } else { format!("characters.{name}.slots") };
    let slots = block(
        &format!("\n[{table}]\n# The clip that plays each part in the runtime.\n"),
        spelled.map(|(slot, name)| format!("{slot} = {}\n", quoted(name))),
    );
    let exclude = match &character.exclude[..] {
        [] if is_alone => String::new(),
        [] => "# exclude = [\"death*\"]  # clips that it does not get\n".to_owned(),
        names => {
            format!("exclude = [{}]\n", names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", "))
        }
    };
    format!(
        "\n[characters.{name}]\nfile = {}\n# height = 1.8  # metres in the game\n{exclude}{slots}",
        quoted(&character.file)
    )
}

pub(super) fn recipe(report: &InitReport) -> String {
    let mut text = format!(
        "# Run `clipwright build` to make each character's GLB and runtime config in build/, and build/report.html.\n\
         # Paths are relative to this file.\n\
         version = {VERSION}\n"
    );
    text.extend(report.characters.iter().map(|own| character(own, report)));
    let (slotted, others): (Vec<_>, Vec<_>) = report.clips.iter().partition(|clip| clip.slot.is_some());
    text += "\n[clips]\n# NAME = \"FILE[::CLIP]\", or a table with edits: { from = \"FILE\", trim = [0.2, 1.4], speed = 1.2 }\n";
    let title =
        "\n# Locomotion, guessed from the measured speed and heading. The runtime goes by these names.\n";
    text += &block(title, slotted.into_iter().filter_map(line));
    text += &block(
        "\n# Actions, for the game to play on a unit or order for a group.\n",
        others.into_iter().filter_map(line),
    );
    let comment = |out: &super::LeftOut| {
        format!("#   {}: {}", out.from, out.reason).replace(char::is_control, " ") + "\n"
    };
    text + &block("\n# Left out:\n", report.left_out.iter().map(comment)) + EXAMPLES
}

/// Nothing, where there are no lines.
fn block(title: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: String = lines.collect();
    if lines.is_empty() { lines } else { format!("{title}{lines}") }
}
