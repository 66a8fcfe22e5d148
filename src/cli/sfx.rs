//! `clipwright sfx`.

use std::path::PathBuf;

use super::Console;
use super::console::table;
use crate::{Result, SfxOptions, SfxReport, SoundFlag, SoundReport};

/// Prepare hit sounds: onset at 0 ms, peak at -1 dBFS, as 16-bit WAV
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clipwright sfx raw/bash1.ogg raw/bash2.mp3 -o sounds --rank 8")]
pub(super) struct Args {
    /// WAV, Ogg Vorbis, MP3 or FLAC files, or folders of them
    #[arg(required = true, value_name = "SOUND")]
    sounds: Vec<PathBuf>,
    /// The folder for the copies, which keep their stems
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Also write rank.wav: N hits at once, layered from the sounds
    #[arg(long, value_name = "N")]
    rank: Option<usize>,
}

/// Returns whether every sound was audible.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let options = SfxOptions { rank: args.rank, force: console.force };
    let report = crate::sfx(&args.sounds, &args.output, &options)?;
    console.report(&report, lines);
    Ok(report.passed)
}

fn lines(report: &SfxReport) -> Vec<String> {
    let header = ["sound", "onset", "peak", "written to"].map(String::from).to_vec();
    let rows: Vec<_> = [header].into_iter().chain(report.sounds.iter().map(row)).collect();
    let mut lines = table(&rows);
    lines.extend(report.rank.iter().map(|rank| format!("Layered the rank into {}", rank.display())));
    for sound in &report.sounds {
        lines.extend(
            sound.flags.iter().map(|&flag| format!("{}: {}", sound.source.display(), advice(sound, flag))),
        );
    }
    lines
}

fn row(sound: &SoundReport) -> Vec<String> {
    let cells = [
        Some(sound.source.display().to_string()),
        sound.onset_ms.map(|onset| format!("{onset:.1} ms")),
        sound.peak_dbfs.map(|peak| format!("{peak:.1} dBFS")),
        sound.output.as_ref().map(|output| output.display().to_string()),
    ];
    cells.map(|cell| cell.unwrap_or("-".to_owned())).to_vec()
}

fn advice(sound: &SoundReport, flag: SoundFlag) -> String {
    match flag {
        SoundFlag::Silent => "silent (under -60 dBFS), so no copy was written. Use another take.".to_owned(),
        SoundFlag::Clipped => {
            "clipped. The copy keeps the distortion: use a quieter take if you hear it.".to_owned()
        }
        SoundFlag::MultipleHits => {
            let times: Vec<_> = sound.hits_ms.iter().map(|time| format!("{time:.0}")).collect();
            format!(
                "more than one hit, at {} ms. The copy keeps them all: cut the take apart.",
                times.join(", ")
            )
        }
    }
}
