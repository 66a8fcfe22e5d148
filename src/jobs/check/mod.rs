//! Checks a file's clips, and proves the checks on them.

mod files;

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::add::convert::Sources;
use super::map::Maps;
use super::nodes::{ignored_meshes, node_names};
use super::pair::share_patterns;
use super::spec;
use crate::checks::{self, Base, Company, Job, Origin, Setup, Source};
use crate::formats::criteria::Criteria;
use crate::formats::{Detail, text};
use crate::measure::source_rig::SourceRig;
use crate::rig::Clip;
use crate::rig::partner::Partner;
use crate::{AddOptions, Checks, Error, Result};
use files::Opened;

/// The options of [`check`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The file that the checked one was made from. It must be untouched, and only new clips decide the result.
    pub base: Option<PathBuf>,
    /// Let clips of the base differ, and count those that do as new.
    pub replace: bool,
    /// A criteria file, whose limits replace the defaults.
    pub criteria: Option<PathBuf>,
    /// Plant each check's faults in a copy in memory, and require the check to fail on them.
    pub prove: bool,
    /// The clips that were retargeted, each written `FILE[::CLIP][=>NAME]` as it was given to [`add`](crate::add).
    pub sources: Vec<String>,
    /// The rig file that declares the character's spring legs.
    pub rig: Option<PathBuf>,
    /// A map file, which overrides any part of what is detected.
    pub map: Option<PathBuf>,
    /// Nodes whose meshes do not count.
    pub ignore: Vec<String>,
    /// The file that holds the partners of clips for two. By default they are looked for in the checked one.
    pub with: Option<PathBuf>,
}

/// What [`check`] found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CheckReport {
    /// The file that was checked.
    pub file: PathBuf,
    /// The BLAKE3 hash of its bytes, in hexadecimal.
    pub hash: String,
    /// That of the base.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_hash: Option<String>,
    /// The clips that decide the result.
    pub clips: Vec<String>,
    /// The results.
    #[serde(flatten)]
    pub checks: Checks,
    /// What else the user should know, a sentence each.
    pub notes: Vec<String>,
}

/// Runs every check that applies on `file`, which is written `FILE[::CLIP]`. A check that fails is no error.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// let mut options = clipwright::CheckOptions::default();
/// options.base = Some("knight.rest.glb".into());
/// options.prove = true;
/// let report = clipwright::check("knight.glb::walk", &options)?;
/// for check in &report.checks.checks {
///     println!("{}: {:?}, {:?} {}", check.id, check.worst.result, check.worst.figure, check.unit);
/// }
/// assert!(report.checks.passed);
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn check(file: impl AsRef<Path>, options: &CheckOptions) -> Result<CheckReport> {
    let (path, pattern) = files::split(file.as_ref())?;
    let criteria = options.criteria.as_deref().map(read_criteria).transpose()?.unwrap_or_default();
    let rig = options.rig.as_deref().map(read_text).transpose()?;
    let (opened, base) = rayon::join(
        || Opened::new(&path, Detail::Shape, options.base.is_some()),
        || options.base.as_deref().map(|base| Opened::new(base, Detail::Skeleton, false)).transpose(),
    );
    let (mut opened, base) = (opened?, base?);
    let (mut clips, mut unreadable) =
        (std::mem::take(&mut opened.clips), std::mem::take(&mut opened.unreadable));
    let (character, mut notes) = (&opened.asset.character, opened.asset.notes.clone());

    let names: Vec<_> =
        clips.iter().chain(unreadable.iter().map(|(clip, _)| clip)).map(|c| c.name.as_str()).collect();
    if let Some(file) = &options.criteria {
        criteria.verify(&names, &node_names(character)).map_err(|error| error.in_file(file))?;
    }
    let picked =
        pattern.map(|pattern| files::pick(&pattern, &names).map_err(|e| e.in_file(&path))).transpose()?;
    // Up and the floor come from the bind pose, never from the clips that are judged. A bare skeleton has none.
    let shown: Vec<_> = clips.iter().filter(|_| character.meshes.is_empty()).collect();
    let mut body =
        match Maps::read(options.map.as_deref())?.animated_by(&clips).character(&opened.asset, &shown) {
            Ok(body) => Some(body),
            // Whoever gives a map means it to have a body.
            Err(error) if options.map.is_some() => return Err(error),
            Err(error) => {
                notes.push(format!("the checks of a body do not apply: {}", error.cause()));
                None
            }
        };
    let with = options.with.as_deref().map(|file| Opened::new(file, Detail::Shape, false)).transpose()?;
    let other = with.as_ref().map_or(&opened.asset, |with| &with.asset);
    let their_body =
        with.as_ref().map(|with| Maps::default().character(&with.asset, &[])).transpose()?.or(body.clone());
    let [ignore, their_ignore] = share_patterns([&opened.asset, other], &options.ignore)?;
    let ignored = ignored_meshes(character, body.as_ref(), &ignore)?;
    let their_ignored = ignored_meshes(&other.character, their_body.as_ref(), &their_ignore)?;
    let their_setup = Setup { ignored: &their_ignored, ..Setup::new(&other.character, their_body.as_ref()) };
    let partners: Vec<_> = with
        .as_ref()
        .map_or(&clips, |with| &with.clips)
        .iter()
        .filter(|clip| with.is_some() || Partner::of(clip).is_some())
        .cloned()
        .collect();
    let is_met = |clip: &Clip| {
        Partner::of(clip).and_then(Result::ok).is_some_and(|own| partners.iter().any(|p| p.name == own.clip))
    };
    if with.is_some() && !clips.iter().any(is_met) {
        let help = "give the two files that `contact --with` or `add --with` wrote, or a rider and his mount";
        return Err(
            Error::new("it holds the partner of none of the checked clips", help).in_file(&other.path)
        );
    }
    if let (Some(text), Some(file), Some(body)) = (&rig, &options.rig, &mut body) {
        super::rig::Rig::parse(text, character, body, &ignored, true).map_err(|error| error.in_file(file))?;
    }

    let replaced = base.iter().filter(|_| options.replace).flat_map(|base| base.replaced_by(&clips));
    let replaced: Vec<_> = replaced.collect();
    let is_picked = |clip: &Clip| picked.as_ref().is_none_or(|names| names.contains(&clip.name));
    let is_old =
        |clip: &Clip| base.as_ref().is_some_and(|base| base.has(clip)) && !replaced.contains(&clip.name);
    clips.retain(is_picked);
    unreadable.retain(|(clip, _)| is_picked(clip) && !is_old(clip));
    let (old, new): (Vec<_>, Vec<_>) = clips.into_iter().partition(is_old);
    if new.is_empty() && unreadable.is_empty() {
        notes.push(format!("there is no {}clip to check", if base.is_some() { "new " } else { "" }));
    }

    let sources = (!options.sources.is_empty())
        .then(|| {
            Sources::open(&options.sources, &AddOptions { map: options.map.clone(), ..Default::default() })
        })
        .transpose()?;
    let source_rigs = sources.as_ref().map(Sources::source_rigs).unwrap_or_default();
    if let Some((sources, body)) = sources.as_ref().zip(body.as_ref()) {
        sources.suit(body)?;
    }
    let origins = sources.as_ref().map_or(Ok(Vec::new()), |sources| origins(sources, &source_rigs, &new))?;

    let broken_promises =
        |written: &[u8]| base.as_ref().map_or(Ok(Vec::new()), |b| b.broken_by(written, &replaced));
    let setup = Setup {
        ignored: &ignored,
        criteria: &criteria,
        rig: rig.as_deref(),
        base: base.as_ref().map(|_| Base { written: &opened.bytes, broken_promises: &broken_promises }),
        company: Some(Company { setup: &their_setup, clips: &partners }),
        added: base.is_some(),
        prove: options.prove,
        job: Job::Check,
        ..Setup::new(character, body.as_ref())
    };
    let mut checks = checks::run(setup, &new, &origins);
    unreadable.iter().for_each(|(clip, cause)| checks.add_unreadable(&setup, clip, cause));
    if !old.is_empty() {
        checks.warn_of(checks::run(Setup { base: None, prove: false, ..setup }, &old, &[]));
    }
    Ok(CheckReport {
        file: path,
        hash: opened.hash.clone(),
        base_hash: base.as_ref().map(|base| base.hash.clone()),
        clips: new
            .iter()
            .chain(unreadable.iter().map(|(clip, _)| clip))
            .map(|clip| clip.name.clone())
            .collect(),
        checks,
        notes,
    })
}

/// Pairs sources with clips by name. One source and one clip are a pair whatever they are called.
fn origins<'a>(
    sources: &'a Sources,
    source_rigs: &'a [SourceRig],
    clips: &[Clip],
) -> Result<Vec<Origin<'a>>> {
    let picks = &sources.selection.picks;
    let origin = |clip: &Clip| {
        let lone = picks.len() == 1 && clips.len() == 1;
        let Some(pick) = picks.iter().find(|pick| lone || pick.clip.name == clip.name) else {
            return Origin::Unknown;
        };
        let source = Source { source_rig: &source_rigs[pick.asset], clip: &pick.clip };
        let is_whole = (pick.clip.duration() - clip.duration()).abs() < 0.01;
        if is_whole { Origin::Retargeted(source) } else { Origin::Edited(source) }
    };
    let origins: Vec<_> = clips.iter().map(origin).collect();
    if origins.iter().all(|origin| matches!(origin, Origin::Unknown)) {
        let names = spec::listing(clips.iter().map(|clip| clip.name.as_str()));
        let cause = format!("no --source has the name of a checked clip. Those are: {names}");
        return Err(Error::new(cause, "write it as \"FILE::CLIP=>NAME\", with the name that it has here"));
    }
    Ok(origins)
}

/// Reads a criteria file.
pub(crate) fn read_criteria(path: &Path) -> Result<Criteria> {
    let criteria = Criteria::parse(&read_text(path)?, &checks::ids());
    criteria.and_then(|read| checks::verify_gate(&read).map(|()| read)).map_err(|error| error.in_file(path))
}

fn read_text(path: &Path) -> Result<String> {
    Ok(text::decode_toml(&super::load::read(path)?).into_owned())
}
