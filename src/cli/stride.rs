//! `clipwright stride`.

use std::path::PathBuf;

use super::Console;
use super::console::table;
use crate::{ClipStride, Result, Side, StrideOptions, StrideReport};

/// A longer list of footfalls is cut short in the table.
const FOOTFALLS_SHOWN: usize = 8;

/// Measure stride, speed, heading and footfalls, travelling or in place
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clipwright stride \"hero.glb::walk*\" Running.fbx --height 1.8")]
pub(super) struct Args {
    /// Clips as FILE[::CLIP], or folders of them
    #[arg(required = true, value_name = "CLIP")]
    clips: Vec<String>,
    /// The body's height in the game [default: as in the file]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    height: Option<f32>,
    /// A map file, which overrides any part of what is detected
    #[arg(long, value_name = "MAP.toml")]
    map: Option<PathBuf>,
    /// Leave this node's meshes out of the height and the soles
    #[arg(long, value_name = "NODE")]
    ignore: Vec<String>,
}

/// A clip without a gait is an answer, and no failure.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let options = StrideOptions { height: args.height, map: args.map, ignore: args.ignore };
    console.report(&crate::stride(&args.clips, &options)?, lines);
    Ok(true)
}

fn lines(report: &StrideReport) -> Vec<String> {
    let header =
        ["clip", "stride", "speed", "heading", "cycles", "keys", "confidence", "classic", "footfall phases"];
    let rows: Vec<_> =
        [header.map(String::from).to_vec()].into_iter().chain(report.clips.iter().map(row)).collect();
    let mut rows = table(&rows).into_iter();
    let header = rows.next().unwrap_or_default();
    let mut lines = Vec::new();
    for clips in report.clips.chunk_by(|a, b| a.file == b.file) {
        lines.push(format!("{}, at a height of {:.2} m", clips[0].file.display(), clips[0].height_m));
        if lines.len() == 1 {
            lines.push(header.clone());
        }
        lines.extend(rows.by_ref().take(clips.len()));
    }
    lines
}

fn row(clip: &ClipStride) -> Vec<String> {
    let stride = if clip.gait { format!("{:.3} m", clip.stride_m) } else { "no gait".to_owned() };
    let mut row =
        vec![clip.name.clone(), clip.gait_name.map_or(stride.clone(), |name| format!("{stride} {name}"))];
    if let Some(heading) = clip.heading_deg {
        row.extend([format!("{:.3} m/s", clip.speed_m_s), format!("{:.0}°", heading.round() + 0.0)]);
    }
    if clip.gait {
        let phases = clip.footfalls.iter().take(FOOTFALLS_SHOWN).map(|fall| {
            let side = if fall.footfall.foot == Side::Left { "L" } else { "R" };
            let pair =
                if fall.footfall.pair > 0 { (fall.footfall.pair + 1).to_string() } else { String::new() };
            format!("{side}{pair} {:.2}", fall.phase)
        });
        let more = (clip.footfalls.len() > FOOTFALLS_SHOWN).then(|| "…".to_owned());
        row.extend([
            format!("{}", (clip.cycles * 10.0).round() / 10.0),
            (if clip.travels { "travel" } else { "in place" }).to_owned(),
            format!("{:.2}", clip.confidence),
            clip.classic_stride_m.map_or("-".to_owned(), |stride| format!("{stride:.3} m")),
            phases.chain(more).collect::<Vec<_>>().join(", "),
        ]);
    }
    row
}
