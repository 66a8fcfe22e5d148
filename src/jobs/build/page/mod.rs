//! `report.html`: one file with no script and no link to another file. Every name goes through [`text`].

mod checks;
mod grid;
mod pictures;
mod plot;

use super::{BuildReport, BuiltCharacter, BuiltClip, FileHash, StepReport};
use crate::{Made, SoundReport};
use checks::failure;
use pictures::{COLUMNS, Film, ROWS};
pub(super) use pictures::{Pictures, draw};

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

fn text(raw: &str) -> String {
    raw.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// The id of a clip, by its character's place in the report and its own.
fn anchor(character: usize, clip: usize) -> String {
    format!("c{character}-{clip}")
}

/// `pictures` has one entry per character.
pub(super) fn html(report: &BuildReport, pictures: &[Pictures]) -> String {
    let characters = || report.characters.iter().zip(pictures).enumerate();
    let (class, verdict) = if report.passed { ("", "Passed") } else { ("bad", "Failed") };
    let named = report.characters.iter().filter(|character| character.checks.passed == report.passed);
    let names: Vec<_> = named.map(|character| text(&character.name)).collect();
    let title =
        if names.is_empty() { verdict.to_owned() } else { format!("{verdict}: {}", names.join(", ")) };
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"generator\" content=\"{}\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n<style>\n{}</style>\n\
         <h1 class=\"{class}\">{title}</h1>\n\
         <p>Built from {}. <code>clipwright build --verify</code> says whether this still holds.</p>\n",
        report.generator,
        include_str!("style.css"),
        text(&report.recipe.file),
    );
    page += &grid::html(report);
    if !report.passed {
        page += "<h2>Failures</h2>\n";
        page.extend(
            characters().map(|(at, (character, pictures))| checks::failures(at, character, pictures)),
        );
        page.extend(report.failures.iter().map(|sentence| failure(&text(sentence), "")));
        page.extend(report.steps.iter().filter_map(failed_step));
    }
    page += &list(&report.notes);
    page.extend(characters().map(|(at, (character, pictures))| section(at, character, pictures)));
    let takes =
        report.sounds.iter().flat_map(|(name, takes)| takes.iter().map(move |take| sound(name, take)));
    page += &table("Sounds", &["Sound", "Take", "Onset", "Peak", "Flags", "Written as"], takes);
    let step =
        |step: &StepReport| vec![step.run.join(" "), step.failure.clone().unwrap_or("done".to_owned())];
    page += &table("Steps", &["Command", "Result"], report.steps.iter().map(step));
    let file =
        |role: &str, file: &FileHash| vec![role.to_owned(), file.file.clone(), file.hash[..16].to_owned()];
    let files = [file("recipe", &report.recipe)]
        .into_iter()
        .chain(report.inputs.iter().map(|input| file("input", input)));
    page + &table(
        "Files",
        &["Role", "File", "BLAKE3, start"],
        files.chain(report.outputs.iter().map(|output| file("output", output))),
    )
}

fn failed_step(step: &StepReport) -> Option<String> {
    let log = step.log.as_ref().map(|log| format!("<pre>{}</pre>", text(log))).unwrap_or_default();
    let body = format!("<p>{}</p>{log}", text(step.failure.as_ref()?));
    Some(failure(&format!("Step: <code>{}</code>", text(&step.run.join(" "))), &body))
}

fn list(notes: &[String]) -> String {
    let items: String = notes.iter().map(|note| format!("<li>{}", text(note))).collect();
    if items.is_empty() { items } else { format!("<ul>{items}</ul>\n") }
}

/// Nothing, where there are no rows.
fn table(title: &str, heads: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let row = |cells: Vec<String>| {
        format!("<tr>{}\n", cells.iter().map(|cell| format!("<td>{}", text(cell))).collect::<String>())
    };
    let rows: String = rows.map(row).collect();
    if rows.is_empty() {
        rows
    } else {
        format!(
            "<h2>{}</h2>\n<div class=\"wide\"><table><tr><th>{}\n{rows}</table></div>\n",
            text(title),
            heads.join("<th>")
        )
    }
}

fn sound(name: &str, take: &SoundReport) -> Vec<String> {
    let flags: Vec<_> = take.flags.iter().map(|flag| format!("{flag:?}")).collect();
    vec![
        name.to_owned(),
        take.source.display().to_string(),
        take.onset_ms.map(|onset| format!("{onset} ms")).unwrap_or_default(),
        take.peak_dbfs.map(|peak| format!("{peak} dBFS")).unwrap_or_default(),
        flags.join(", "),
        take.output.as_ref().map(|file| file.display().to_string()).unwrap_or_default(),
    ]
}

fn section(at: usize, character: &BuiltCharacter, pictures: &Pictures) -> String {
    let mut part = format!(
        "<h2 id=\"c{at}\">{} <small>{}</small></h2>\n",
        text(&character.name),
        text(&character.model)
    );
    part += &list(&character.notes);
    part += &checks::table(&character.checks);
    let mut unshown = Vec::new();
    for (index, clip) in character.clips.iter().enumerate() {
        match pictures.films.get(&clip.name) {
            None if clip.made == Made::Own => {
                unshown.push(vec![clip.name.clone(), length(clip), stride(clip)])
            }
            film => part += &card(&anchor(at, index), character, clip, film),
        }
    }
    part + &table(
        &format!("Other clips that {} has", character.name),
        &["Clip", "Length", "Stride"],
        unshown.into_iter(),
    )
}

fn length(clip: &BuiltClip) -> String {
    format!("{:.2} s{}", clip.duration_s, if clip.facts.looping { ", loops" } else { "" })
}

fn stride(clip: &BuiltClip) -> String {
    if clip.facts.stride_m > 0.0 { format!("{:.2} m", clip.facts.stride_m) } else { "none".to_owned() }
}

fn card(id: &str, character: &BuiltCharacter, clip: &BuiltClip, film: Option<&Film>) -> String {
    let facts = &clip.facts;
    let slots: Vec<_> = character
        .slots
        .iter()
        .filter(|(_, name)| **name == clip.name)
        .map(|(slot, _)| slot.as_str())
        .collect();
    let events: Vec<_> =
        facts.events.iter().map(|event| format!("{} {:.2} s", event.name, event.time_s)).collect();
    let pace =
        facts.heading_deg.map(|heading| format!("{:.2} m/s at {}°", facts.speed_m_s, heading.round() as i32));
    let terms = [
        ("Slot", slots.join(", ")),
        ("Length", length(clip)),
        ("Stride", stride(clip)),
        ("Speed", pace.unwrap_or_default()),
        ("Events", events.join(", ")),
    ];
    let terms = terms.iter().filter(|(_, value)| !value.is_empty());
    let terms: String = terms.map(|(term, value)| format!("<dt>{term}<dd>{}", text(value))).collect();
    let head = format!(
        "<h3>{}: {} <small>{:?}: {}</small></h3>{}\n",
        text(&character.name),
        text(&clip.name),
        clip.made,
        text(&clip.source),
        checks::of_clip(&character.checks, &clip.name)
    );
    let Some(Film { url, size: (width, height), bar, plots }) = film else {
        return format!("<article id=\"{id}\">{head}<dl>{terms}</dl></article>\n");
    };
    format!(
        "<article id=\"{id}\" style=\"--w:{}px;--h:{}px;--bar:{bar}px;--columns:{COLUMNS};--rows:{ROWS};--time:{:.3}s;--picture:url({url})\">{head}\
         <div class=\"row\"><div class=\"film\" role=\"img\" aria-label=\"Animation\"></div><dl>{terms}</dl>{plots}</div>\n\
         <div class=\"wide\"><div class=\"sheet\" role=\"img\" aria-label=\"Sheet\"></div></div></article>\n",
        width / COLUMNS,
        height / ROWS,
        clip.duration_s.max(0.1),
    )
}
