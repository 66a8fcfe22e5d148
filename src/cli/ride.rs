//! `clipwright ride`.

use std::path::PathBuf;

use super::Console;
use super::clips::{OutputArgs, closing};
use super::console::table;
use crate::{Result, RideOptions, RideReport};

/// Seat a humanoid on a creature, with a clip for each of the creature's
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clipwright ride hero.glb horse.glb -o hero.mounted.glb
  clipwright ride goblin.glb \"wolf.glb::Gallop\" --scale 0.6 -o goblin.mounted.glb")]
pub(super) struct Args {
    /// The humanoid: GLB, glTF, VRM or FBX
    rider: PathBuf,
    /// The creature and its clips, as FILE[::CLIP]
    mount: String,
    #[command(flatten)]
    output: OutputArgs,
    /// The rider's units for each of the mount's [default: 1, or what suits the rider]
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    scale: Option<f32>,
    /// A node of the mount that the seat is over [default: the dip of its back]
    #[arg(long, value_name = "NODE")]
    seat: Option<String>,
    /// Override any part of the detected maps; the mount counts as a source
    #[arg(long, value_name = "MAP.toml")]
    map: Option<PathBuf>,
    /// Limits for the checks
    #[arg(long, value_name = "FILE.toml")]
    criteria: Option<PathBuf>,
    /// A node of either whose meshes the game hides
    #[arg(long, value_name = "NODE")]
    ignore: Vec<String>,
}

/// Returns whether every check passed.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let Args { rider, mount, output, scale, seat, map, criteria, ignore } = args;
    let options = RideOptions { output: output.options(console), scale, seat, map, criteria, ignore };
    let report = crate::ride(rider, &mount, &output.path, &options)?;
    console.report(&report, text);
    Ok(report.checks.passed)
}

fn text(report: &RideReport) -> Vec<String> {
    let seat = format!("The seat is {:.2} m high, on {}.", report.seat_height_m, report.seat_joint);
    let rows = report.clips.iter().map(|clip| {
        vec![clip.name.clone(), format!("{:.2} s", clip.duration_s), format!("with {}", clip.mount_clip)]
    });
    let closing = closing(&report.checks, &report.notes, &report.output, report.clips.len());
    [vec![seat], table(&rows.collect::<Vec<_>>()), closing].concat()
}
