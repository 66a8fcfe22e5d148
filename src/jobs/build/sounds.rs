//! A recipe's sounds, under names of their own.

use std::path::PathBuf;

use super::plan::{Plan, file_stem};
use crate::jobs::sfx::{prepare_sounds, read_sounds};
use crate::{Result, SoundReport};

const DEFAULT_RANK: u32 = 8;

/// Paths are from the output folder.
pub(super) struct Prepared {
    pub variants: Vec<String>,
    pub rank: Option<String>,
    pub takes: Vec<SoundReport>,
    pub files: Vec<(String, Vec<u8>)>,
}

/// Makes `sounds/NAME-1.wav` and so on, and `sounds/NAME-rank.wav`.
pub(super) fn prepare(plan: &Plan, name: &str) -> Result<Prepared> {
    let sound = &plan.recipe.sounds[name];
    let paths: Vec<_> = sound.takes().iter().map(|take| plan.home.path(take)).collect();
    let raw = read_sounds(&paths.iter().map(PathBuf::as_path).collect::<Vec<_>>())?;
    let voices = Some(sound.rank.unwrap_or(DEFAULT_RANK) as usize).filter(|&voices| voices > 0);
    let (report, files) = prepare_sounds(raw, voices).map_err(|error| match error.file() {
        Some(_) => error,
        None => plan.refuse(&["sounds", name], error.cause(), error.help()),
    })?;
    let mut prepared = Prepared { variants: Vec::new(), rank: None, takes: report.sounds, files: Vec::new() };
    for (index, (file, bytes)) in files.into_iter().enumerate() {
        let take = prepared.takes.iter_mut().find(|take| take.output.as_ref() == Some(&file));
        let suffix = if take.is_some() { (index + 1).to_string() } else { "rank".to_owned() };
        let file = format!("sounds/{}-{suffix}.wav", file_stem(name));
        prepared.files.push((file.clone(), bytes));
        match take {
            Some(take) => {
                take.output = Some(plan.home.key(&plan.home.path(plan.output()).join(&file)).into());
                prepared.variants.push(file);
            }
            None => prepared.rank = Some(file),
        }
    }
    prepared.takes.iter_mut().for_each(|take| take.source = plan.home.key(&take.source).into());
    Ok(prepared)
}
