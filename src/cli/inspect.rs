//! `clipwright inspect`.

use std::path::PathBuf;

use super::Console;
use super::compare::variations;
use super::console::table;
use crate::{
    Direction, Duplicate, InspectOptions, InspectReport, InspectedClip, InspectedFile, InspectedProp, Result,
    Variation,
};

/// Describe characters and clips; group files by skeleton, and find duplicate moves
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  clipwright inspect hero.glb downloads\n  clipwright inspect hero.glb --save-map hero.map.toml"
)]
pub(super) struct Args {
    /// Files, or folders to search
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A map file, which overrides any part of what is detected
    #[arg(long, value_name = "MAP.toml")]
    map: Option<PathBuf>,
    /// Write the file's bone map, for editing
    #[arg(long, value_name = "MAP.toml")]
    save_map: Option<PathBuf>,
}

/// Returns whether every file could be read.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let options = InspectOptions { map: args.map, save_map: args.save_map, force: console.force };
    let report = crate::inspect(&args.paths, &options)?;
    console.report(&report, |report| {
        let saved = options.save_map.iter().map(|map| vec![format!("Wrote the map to {}", map.display())]);
        let blocks = report.files.iter().map(file).chain(relations(report)).chain(saved);
        blocks.filter(|block| !block.is_empty()).collect::<Vec<_>>().join(&String::new())
    });
    Ok(report.errors.is_empty())
}

fn listed(files: &[PathBuf]) -> String {
    files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>().join(", ")
}

fn file(file: &InspectedFile) -> Vec<String> {
    let mesh = if file.vertices == 0 { "no mesh".to_owned() } else { format!("{} vertices", file.vertices) };
    let mut rows = vec![
        ("content", format!("{} bytes, BLAKE3 {}", file.bytes, &file.hash[..16])),
        ("extensions", file.extensions.join(", ")),
        ("rig", format!("{} joints, {mesh}", file.joints)),
        ("meshes", file.meshes.join(", ")),
        ("map", file.map.as_ref().map(|map| map.to_string()).or(file.unmapped.clone()).unwrap_or_default()),
    ];
    rows.extend(file.props.iter().map(|found| ("prop", prop(found))));
    rows.extend(file.chains.iter().map(|nodes| ("chain", nodes.join(", "))));
    rows.extend(file.proposed_rig.iter().map(|rig| ("rig file", rig.trim_end().to_owned())));
    rows.push(("grafts onto", listed(&file.grafts_onto)));
    rows.extend(file.notes.iter().map(|note| ("note", note.clone())));
    rows.retain(|(_, text)| !text.is_empty());
    let mut lines = vec![file.file.display().to_string()];
    lines.extend(
        rows.into_iter()
            .map(|(label, text)| format!("  {label:12} {}", text.replace('\n', &format!("\n{:15}", "")))),
    );
    if file.clips.is_empty() {
        lines.push("  no clips".to_owned());
    } else {
        let header = ["clip", "length", "fps", "loop", "travel", "pelvis of idle"].map(String::from).to_vec();
        lines.extend(table(&[header].into_iter().chain(file.clips.iter().map(clip)).collect::<Vec<_>>()));
    }
    lines
}

fn prop(prop: &InspectedProp) -> String {
    let [long, wide, thick] = prop.size_m;
    let holder = prop.holder.as_ref().map(|role| format!(" on {role}")).unwrap_or_default();
    let kind = if prop.plate { ", a plate" } else { "" };
    let weights = match &prop.pulled_by[..] {
        [] => String::new(),
        joints => format!("; not rigid, so it needs new weights: {} pull on it", joints.join(", ")),
    };
    format!("{}: {}{holder}, {long:.2} x {wide:.2} x {thick:.2} m{kind}{weights}", prop.node, prop.mount)
}

fn clip(clip: &InspectedClip) -> Vec<String> {
    let way = format!("{:?}", clip.direction).to_lowercase();
    let travel = match clip.direction {
        Direction::InPlace => "in place".to_owned(),
        _ if clip.travels => format!("{way} {:.2} m", clip.travel_m),
        _ => format!("{way} {:.2} m/s, in place", clip.speed_m_s),
    };
    let impact =
        clip.impact_s.zip(clip.striker.as_ref()).map(|(time, by)| format!("impact at {time:.2} s ({by})"));
    let remarks: Vec<_> =
        impact.into_iter().chain(clip.deep_crouch.then(|| "deep crouch".to_owned())).collect();
    vec![
        clip.name.clone(),
        format!("{:.2} s", clip.duration_s),
        clip.fps.map_or("-".to_owned(), |fps| format!("{fps:.0}")),
        (if clip.looping { "yes" } else { "no" }).to_owned(),
        travel,
        clip.pelvis_of_idle
            .map_or("-".to_owned(), |[low, high]| format!("{:.0} to {:.0}%", 100.0 * low, 100.0 * high)),
        remarks.join(", "),
    ]
}

fn relations(report: &InspectReport) -> [Vec<String>; 3] {
    let skeletons = report.skeletons.iter().filter(|_| report.files.len() > 1);
    let skeletons = skeletons.map(|group| format!("  {} joints: {}", group.joints, listed(&group.files)));
    let duplicates = report.duplicates.iter().flat_map(|group| {
        let copies = group.clips[1..].iter().map(|clip| format!("    = {}", duplicate(clip)));
        [format!("  {}", duplicate(&group.clips[0]))].into_iter().chain(copies)
    });
    let errors = report
        .errors
        .iter()
        .map(|bad| format!("  {}: {}\n    help: {}", bad.file.display(), bad.cause, bad.help));
    let titled = |title: &str, lines: Vec<String>| {
        (!lines.is_empty()).then(|| title.to_owned()).into_iter().chain(lines).collect()
    };
    [
        titled(
            "Skeletons (a clip that does not graft onto a character is retargeted by `add`)",
            skeletons.collect(),
        ),
        titled("Duplicate moves", duplicates.collect()),
        titled("Could not be read", errors.collect()),
    ]
}

fn duplicate(clip: &Duplicate) -> String {
    let mirrored = if clip.differs_only_in.contains(&Variation::Mirror) { ", mirrored" } else { "" };
    let others = variations(&clip.differs_only_in);
    let others = if others.is_empty() { others } else { format!(", apart from its {others}") };
    format!("{}::{}{mirrored}{others}", clip.file.display(), clip.name)
}
