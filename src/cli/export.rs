//! `clipwright export`.

use std::path::PathBuf;

use super::Console;
use super::console::notes;
use crate::{Engine, ExportOptions, ExportReport, Result};

/// Write a character and its clips in the form that an engine imports correctly
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clipwright export hero.glb -o hero.fbx --for unreal
  clipwright export hero.glb -o hero.fbx --for unreal --split --clip \"Sword*\"
  clipwright export hero.glb -o game/hero.glb --for godot
  clipwright export hero.glb -o wave.vrma --for vrm --clip wave")]
pub(super) struct Args {
    /// The character with its clips: GLB, glTF, VRM or FBX
    file: PathBuf,
    /// The file to write: .fbx for Unreal, .glb for Godot, .vrma for VRM
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The engine that will import it
    #[arg(long = "for", value_name = "ENGINE", ignore_case = true)]
    engine: EngineName,
    /// Unreal and VRM: write only this clip. It may be a glob, and the option may be repeated
    #[arg(long = "clip", value_name = "CLIP")]
    clips: Vec<String>,
    /// Unreal: frames per second [default: 60, or 120 for clips keyed at 24 or 120]
    #[arg(long, value_name = "N")]
    fps: Option<u32>,
    /// Unreal: one file per clip, OUT_CLIP.fbx, beside an OUT.fbx that holds the mesh
    #[arg(long)]
    split: bool,
    /// Godot: replace OUT.glb.import and the import script too, which --force leaves alone
    #[arg(long)]
    replace_import: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineName {
    /// Binary FBX in centimetres, with one root and every node at scale 1
    Unreal,
    /// A GLB with meshopt, Draco and quantisation decoded, and its import settings
    Godot,
    /// A VRM Animation file, whose clips play on any VRM
    Vrm,
}

/// Returns whether every check passed.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let engine = match args.engine {
        EngineName::Unreal => Engine::Unreal,
        EngineName::Godot => Engine::Godot,
        EngineName::Vrm => Engine::Vrm,
    };
    let options = ExportOptions {
        clips: args.clips,
        fps: args.fps,
        split: args.split,
        replace_import: args.replace_import,
        force: console.force,
    };
    let report = crate::export(args.file, args.output, engine, &options)?;
    console.report(&report, lines);
    Ok(report.passed)
}

fn lines(report: &ExportReport) -> Vec<String> {
    let rate = report.fps.map(|fps| format!(" at {fps} fps")).unwrap_or_default();
    let mut lines = vec![format!("joints: {}, clips: {}{rate}", report.joints, report.clips.len())];
    lines.extend(notes(&report.notes));
    if let Some(errors) = &report.read_back {
        lines.push(format!(
            "read back: joints within {:.4} cm, vertices within {:.4} cm (limit {:.2} cm)",
            errors.joint_error_cm, errors.vertex_error_cm, errors.limit_cm
        ));
        if !report.passed {
            lines
                .push(format!("FAILED, so nothing was written. The joint farthest off is {}.", errors.worst));
            lines.push(
                "help: FBX cannot hold the shear that uneven scale gives the joints below; scale evenly"
                    .into(),
            );
        }
    }
    lines.extend(report.outputs.iter().map(|file| format!("wrote {}", file.display())));
    lines
}
