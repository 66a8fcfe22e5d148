//! `clipwright reweight`.

use std::path::PathBuf;

use super::Console;
use super::console::notes;
use crate::{Result, ReweightOptions, ReweightReport, ReweightedProp};

/// Make a prop that is fused into the skin rigid, where an auto-rig spread its weights
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clipwright reweight hero.glb --prop rightHand -o hero.rigid.glb")]
pub(super) struct Args {
    /// The rigged character: GLB, glTF, VRM or FBX
    character: PathBuf,
    /// The joint that is to carry the prop, by name or role; `inspect` lists the props
    #[arg(long = "prop", value_name = "JOINT", required = true)]
    props: Vec<String>,
    /// The GLB to write
    #[arg(short, long, value_name = "OUT.glb")]
    output: PathBuf,
    /// Override any part of the detected map
    #[arg(long, value_name = "MAP.toml")]
    map: Option<PathBuf>,
    /// In a file with several characters, the one that holds the prop
    #[arg(long, value_name = "NODE")]
    armature: Option<String>,
}

/// It runs no check of motion, so it always passes.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let Args { character, props, output, map, armature } = args;
    let options = ReweightOptions { force: console.force, map, armature };
    console.report(&crate::reweight(character, &props, output, &options)?, text);
    Ok(true)
}

fn text(report: &ReweightReport) -> Vec<String> {
    let line = |ReweightedProp { joint, vertices, changed, pulled_by }: &ReweightedProp| {
        let from = if *changed > 0 { format!(", away from {}", pulled_by.join(", ")) } else { String::new() };
        format!("  {}: {changed} of the prop's {vertices} vertices changed{from}", joint.name)
    };
    let wrote = format!("Wrote {}.", report.output.display());
    report.props.iter().map(line).chain(notes(&report.notes)).chain([wrote]).collect()
}
