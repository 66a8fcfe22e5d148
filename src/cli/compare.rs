//! `clipwright compare`.

use super::Console;
use super::console::table;
use crate::{CompareOptions, CompareReport, Result, Variation};

/// Tell whether two clips are the same move (exit 0) or not (exit 1)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clipwright compare \"Walking (1).fbx\" library.glb::Walk")]
pub(super) struct Args {
    /// One clip, as FILE[::CLIP]
    #[arg(value_name = "CLIP")]
    first: String,
    /// The other
    #[arg(value_name = "CLIP")]
    second: String,
}

/// Returns whether they are the same move.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let report = crate::compare(&args.first, &args.second, &CompareOptions::default())?;
    console.report(&report, lines);
    Ok(report.same)
}

/// `travel and speed`, leaving out a mirror.
pub(super) fn variations(all: &[Variation]) -> String {
    let words = all.iter().filter_map(|variation| match variation {
        Variation::Mirror => None,
        Variation::Travel => Some("travel"),
        Variation::Speed => Some("speed"),
    });
    words.collect::<Vec<_>>().join(" and ")
}

fn lines(report: &CompareReport) -> Vec<String> {
    let (mirrored, others) =
        (report.differs_only_in.contains(&Variation::Mirror), variations(&report.differs_only_in));
    let mut lines = vec![match (report.same, mirrored, &others[..]) {
        (true, _, "") => "The same move.".to_owned(),
        (true, ..) => format!("The same move: they differ only in {others}."),
        (_, true, "") => "Mirror images of each other.".to_owned(),
        (_, true, _) => format!("Mirror images of each other, which also differ in {others}."),
        _ => report
            .reason
            .as_ref()
            .map_or("Different moves.".to_owned(), |why| format!("Different moves: {why}.")),
    }];
    lines.extend(table(&report.clips.each_ref().map(|clip| {
        let name = format!("{}::{}", clip.file.display(), clip.name);
        vec![name, format!("{:.2} s", clip.duration_s), format!("travels {:.2} m", clip.travel_m)]
    })));
    if let (Some(degrees), Some(joint), Some(time)) =
        (report.worst_deg, &report.worst_joint, report.worst_time_s)
    {
        let place = if degrees < 0.05 { String::new() } else { format!(", in {joint} at {time:.2} s") };
        let (joints, limit) = (report.joints, report.limit_deg);
        let when = if mirrored { " once mirrored" } else { "" };
        lines.push(format!(
            "Over {joints} joints{when}, the largest difference is {degrees:.1}°{place} (limit {limit}°)."
        ));
    }
    lines
}
