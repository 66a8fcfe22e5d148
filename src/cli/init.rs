//! `clipwright init`.

use std::path::PathBuf;

use super::Console;
use super::console::{notes, table};
use crate::{InitOptions, InitReport, PlannedClip, Result};

/// Write a recipe for some characters and their clips, for `build` to run
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  clipwright init hero.glb downloads\n  clipwright init hero.glb downloads --character orc.glb --character elf.glb\n  clipwright build"
)]
pub(super) struct Args {
    /// The rigged character: GLB, glTF, VRM or FBX, or a folder of them
    character: PathBuf,
    /// FILE[::CLIP][=>NAME], where CLIP may be a glob and FILE a folder. A rigged file with no clip is one more character
    #[arg(value_name = "CLIP")]
    clips: Vec<String>,
    /// One more character, or a folder of them
    #[arg(long = "character", value_name = "FILE")]
    characters: Vec<PathBuf>,
    /// The recipe to write [default: clipwright.toml]
    #[arg(short, long, value_name = "RECIPE.toml")]
    output: Option<PathBuf>,
}

pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let report = crate::init(
        args.character,
        &args.clips,
        &InitOptions { output: args.output, characters: args.characters, force: console.force },
    )?;
    console.report(&report, text);
    Ok(true)
}

fn text(report: &InitReport) -> Vec<String> {
    let row = |clip: &PlannedClip| {
        let slot = clip.slot.as_ref().map(|slot| format!("slot {slot}")).unwrap_or_default();
        let impact = clip.impact_s.map(|time| format!("impact at {time:.2} s"));
        let first = clip.alternative_to.as_ref().map(|first| format!("alternative to {first}"));
        let more: Vec<_> =
            clip.flags.iter().map(|&flag| flag.to_owned()).chain(impact).chain(first).collect();
        vec![
            clip.name.clone(),
            slot,
            clip.from.clone().unwrap_or("the character's own".to_owned()),
            more.join(", "),
        ]
    };
    let mut lines = table(&report.clips.iter().map(row).collect::<Vec<_>>());
    let cast = report.characters.iter().filter(|_| report.characters.len() > 1);
    lines.extend(cast.map(|own| format!("character {}: {}", own.name, own.file)));
    lines.extend(report.left_out.iter().map(|out| format!("left out {}: {}", out.from, out.reason)));
    lines.extend(notes(&report.notes));
    let with =
        if report.output.as_os_str() == crate::jobs::build::RECIPE_NAME { "" } else { " with its path" };
    lines
        .push(format!("Wrote {}. Look it over, then run `clipwright build`{with}.", report.output.display()));
    lines
}
