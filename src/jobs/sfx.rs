//! Prepares hit sounds, so that each can be played at the very moment of its strike.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::{load, output};
use crate::formats::audio;
use crate::jobs::files::FILES;
use crate::sound::{Sound, edit, listen, synth};
use crate::{Error, Result};

const RANK_NAME: &str = "rank.wav";
const MAX_RANK: usize = 200;
/// In a rank, which is a minute of stereo at 48 kHz, and in all its voices.
const MAX_RANK_SAMPLES: [f32; 2] = [5.76e6, 2e8];

/// The options of [`sfx`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SfxOptions {
    /// Also write `rank.wav`: this many hits at once, layered from the sounds.
    pub rank: Option<usize>,
    /// Replace outputs that exist. An input is never replaced.
    pub force: bool,
}

/// What [`sfx`] heard and wrote.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SfxReport {
    /// False if a sound is silent. The other flags are warnings.
    pub passed: bool,
    /// In the order of the arguments.
    pub sounds: Vec<SoundReport>,
    /// The layered sound, if one was asked for and any sound was audible.
    pub rank: Option<PathBuf>,
}

/// One raw take, as it was before any change.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SoundReport {
    /// The raw file.
    pub source: PathBuf,
    /// Its prepared copy. A silent take gets none.
    pub output: Option<PathBuf>,
    /// Frames a second, which the copy keeps.
    pub sample_rate: u32,
    /// How many channels it has, which the copy keeps.
    pub channels: usize,
    /// Its length.
    pub duration_ms: f32,
    /// Where its first hit starts. `None` if it is silent.
    pub onset_ms: Option<f32>,
    /// Its largest sample. `None` if every sample is 0.
    pub peak_dbfs: Option<f32>,
    /// Where each hit starts.
    pub hits_ms: Vec<f32>,
    /// What is wrong with it.
    pub flags: Vec<SoundFlag>,
}

/// A flaw of a raw take.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SoundFlag {
    /// Its peak is under -60 dBFS.
    Silent,
    /// Its crests are cut flat.
    Clipped,
    /// It holds more than one hit.
    MultipleHits,
}

/// Writes a 16-bit WAV copy of each sound into `folder`, with its onset at 0 ms and its peak at -1 dBFS.
///
/// Each of `sounds` is a WAV, Ogg Vorbis, MP3 or FLAC file, or a folder of them. `folder` is created if need be.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// let mut options = clipwright::SfxOptions::default();
/// options.rank = Some(8);
/// let report = clipwright::sfx(&["hit-take-1.wav", "hit-take-2.wav"], "hits", &options)?;
/// assert!(report.passed && std::path::Path::new("hits/rank.wav").exists());
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn sfx(sounds: &[impl AsRef<Path>], folder: impl AsRef<Path>, options: &SfxOptions) -> Result<SfxReport> {
    let paths: Vec<_> = sounds.iter().map(AsRef::as_ref).collect();
    run(&paths, folder.as_ref(), options)
}

fn run(paths: &[&Path], folder: &Path, options: &SfxOptions) -> Result<SfxReport> {
    let (mut report, files) = prepare_sounds(read_sounds(paths)?, options.rank)?;
    FILES.make_folder(folder).map_err(|error| {
        Error::new(format!("no folder can be made here: {}", error.kind()), "give -o a folder, not a file")
            .in_file(folder)
    })?;
    for (name, _) in &files {
        let sources = report.sounds.iter().map(|sound| &sound.source);
        output::check_output(&folder.join(name), options.force, sources)?;
    }
    for (name, bytes) in &files {
        output::write_file(&folder.join(name), bytes, options.force)?;
    }
    for name in report.sounds.iter_mut().map(|sound| &mut sound.output).chain([&mut report.rank]).flatten() {
        *name = folder.join(&name);
    }
    Ok(report)
}

/// Files with their bytes.
pub(crate) type SoundFiles = Vec<(PathBuf, Vec<u8>)>;

/// The sound files that these files, folders and patterns mean, each once.
pub(crate) fn read_sounds(paths: &[&Path]) -> Result<SoundFiles> {
    let mut files = indexmap::IndexSet::new();
    for path in paths {
        files.extend(load::expand(path, &audio::EXTENSIONS)?);
    }
    files.into_iter().map(|file| load::read(&file).map(|bytes| (file, bytes))).collect()
}

/// [`sfx`] in memory. The outputs, here and in the report, are bare file names.
pub(crate) fn prepare_sounds(raw: SoundFiles, rank: Option<usize>) -> Result<(SfxReport, SoundFiles)> {
    check_request(&raw, rank)?;
    let heard: Vec<_> = raw.into_par_iter().map(|(source, bytes)| hear(source, bytes)).collect();
    let (sounds, finished): (Vec<_>, Vec<_>) = heard.into_iter().collect::<Result<_>>()?;
    let mut names: Vec<_> = sounds.iter().filter_map(|sound: &SoundReport| sound.output.clone()).collect();
    let mut finished: Vec<Sound> = finished.into_iter().flatten().collect();
    let passed = finished.len() == sounds.len();
    rank.map_or(Ok(()), |voices| check_rank(&finished, &sounds, voices))?;
    let rank = rank.filter(|_| !finished.is_empty()).map(|voices| {
        finished.push(edit::rank(&finished, voices));
        names.push(RANK_NAME.into());
        RANK_NAME.into()
    });
    let files = names.into_iter().zip(&finished).map(|(name, sound)| Ok((name, audio::wav(sound)?)));
    Ok((SfxReport { passed, sounds, rank }, files.collect::<Result<_>>()?))
}

/// A synthesised sword on a shield as a WAV file, prepared already. Each `variant` is another blow.
pub(crate) fn sword_on_shield_wav(variant: u64) -> Result<Vec<u8>> {
    audio::wav(&synth::sword_on_shield(variant))
}

fn copy_name(source: &Path) -> PathBuf {
    Path::new(source.file_name().unwrap_or_default()).with_extension("wav")
}

fn check_request(raw: &SoundFiles, rank: Option<usize>) -> Result<()> {
    if raw.is_empty() {
        return Err(Error::new("no sound is given", "name at least one WAV, Ogg, MP3 or FLAC file"));
    }
    if let Some(voices) = rank.filter(|voices| !(1..=MAX_RANK).contains(voices)) {
        return Err(Error::new(
            format!("a rank of {voices} cannot be made"),
            format!("give 1 to {MAX_RANK}"),
        ));
    }
    // In lower case, as Windows and macOS see names.
    let mut taken = HashMap::new();
    taken.extend(rank.map(|_| (RANK_NAME.to_owned(), "the layered rank".to_owned())));
    for (source, _) in raw {
        let name = copy_name(source).to_string_lossy().into_owned();
        if let Some(other) = taken.insert(name.to_lowercase(), source.display().to_string()) {
            let cause = format!("both this and {other} would be written as {name}");
            return Err(Error::new(cause, "rename one, or leave one out").in_file(source));
        }
    }
    Ok(())
}

/// `finished` has a sound for each take that is not silent.
fn check_rank(finished: &[Sound], takes: &[SoundReport], voices: usize) -> Result<()> {
    let (rate, width) = edit::finest(finished);
    let most = MAX_RANK_SAMPLES[0].min(MAX_RANK_SAMPLES[1] / voices as f32) / rate as f32 / width as f32;
    let mut heard = takes.iter().filter(|take| take.output.is_some()).zip(finished);
    heard.find(|(_, sound)| sound.seconds(sound.frames()) > most).map_or(Ok(()), |(take, sound)| {
        let cause = format!(
            "it lasts {:.0} s, and a rank of {voices} is layered from hits of up to {most:.1} s",
            sound.seconds(sound.frames())
        );
        Err(Error::new(cause, "cut the hit out of the recording first, or ask for no rank")
            .in_file(&take.source))
    })
}

/// The report on a take, and its prepared copy unless it is silent.
fn hear(source: PathBuf, bytes: Vec<u8>) -> Result<(SoundReport, Option<Sound>)> {
    let mut sound = audio::decode(bytes).map_err(|error| error.in_file(&source))?;
    let (peak, clipped) = (sound.peak(), listen::is_clipped(&sound));
    edit::centre(&mut sound);
    let onsets = listen::onsets(&sound);
    let flags = [
        (onsets.is_empty(), SoundFlag::Silent),
        (clipped && !onsets.is_empty(), SoundFlag::Clipped),
        (onsets.len() > 1, SoundFlag::MultipleHits),
    ];
    let milliseconds = |frames: usize| (sound.seconds(frames) * 1e4).round() / 10.0;
    let report = SoundReport {
        output: onsets.first().map(|_| copy_name(&source)),
        source,
        sample_rate: sound.rate,
        channels: sound.channels.len(),
        duration_ms: milliseconds(sound.frames()),
        onset_ms: onsets.first().copied().map(milliseconds),
        peak_dbfs: (peak > 0.0).then(|| (2000.0 * peak.log10()).round() / 100.0 + 0.0),
        hits_ms: onsets.iter().copied().map(milliseconds).collect(),
        flags: flags.into_iter().filter_map(|(raised, flag)| raised.then_some(flag)).collect(),
    };
    Ok((report, onsets.first().map(|&onset| edit::finished(&sound, onset))))
}
