//! Copies clips, key for key, between files with the same skeleton.

mod matching;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::check::read_criteria;
use super::load::{self, Asset, Pick};
use super::map::Maps;
use super::nodes::{ignored_meshes, node_names};
use super::output::{self, OutputOptions};
use crate::checks::{Groundwork, Job, Origin, Setup};
use crate::formats::Detail;
use crate::rig::{Body, Character, Clip};
use crate::{Checks, ClipFacts, Error, Result, measure};
pub(crate) use matching::{same_skeleton, transplant};

/// The options of [`graft`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct GraftOptions {
    /// How the clips are named and written.
    pub output: OutputOptions,
    /// A criteria file, whose limits replace the checks' defaults.
    pub criteria: Option<PathBuf>,
    /// Nodes whose meshes are not checked.
    pub ignore: Vec<String>,
}

/// What [`graft`] wrote.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct GraftReport {
    /// The new file.
    pub output: PathBuf,
    /// The new clips, in the order of the arguments.
    pub clips: Vec<GraftedClip>,
    /// The checks of the new clips. If one failed, the file is written all the same.
    #[serde(flatten)]
    pub checks: Checks,
    /// What else the user should know, a sentence each.
    pub notes: Vec<String>,
}

/// One clip that [`graft`] copied.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct GraftedClip {
    /// Its name in the output.
    pub name: String,
    /// The file that it came from.
    pub source: PathBuf,
    /// Its name in that file.
    pub take: String,
    /// From its first key to its last.
    pub duration_s: f32,
    /// How many properties of nodes it keys.
    pub channels: usize,
    /// What is stored with it, measured on the character.
    pub facts: ClipFacts,
}

/// Writes `character` with `clips` added, unchanged, from files that have its skeleton.
///
/// Each of `clips` is `FILE[::CLIP][=>NAME]`. Every node that a clip moves, and each of its ancestors, must have
/// the same name, parent and rest matrix in both files. The character need not be a biped.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// let mut options = clipwright::GraftOptions::default();
/// options.output.prefix = "lib_".to_owned();
/// let report = clipwright::graft("knight.rest.glb", &["knight.glb::wa*"], "hero.glb", &options)?;
/// assert_eq!(report.clips[0].name, "lib_walk");
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn graft(
    character: impl AsRef<Path>,
    clips: &[impl AsRef<str>],
    output: impl AsRef<Path>,
    options: &GraftOptions,
) -> Result<GraftReport> {
    let (character, output) = (character.as_ref(), output.as_ref());
    let specs: Vec<_> = clips.iter().map(|spec| spec.as_ref().to_owned()).collect();
    run(character, &specs, output, options)
}

fn run(character: &Path, specs: &[String], output: &Path, options: &GraftOptions) -> Result<GraftReport> {
    let GraftOptions { output: options, criteria: criteria_file, ignore } = options;
    let criteria = criteria_file.as_deref().map(read_criteria).transpose()?.unwrap_or_default();
    if specs.is_empty() {
        return Err(Error::new("no clip is given", "name at least one, as FILE[::CLIP][=>NAME]"));
    }
    output::check_glb_output(output, options.force, [character])?;
    let (base, selection) =
        rayon::join(|| Asset::open(character, Detail::Shape), || load::select(specs, Detail::Skeleton));
    let (base, load::Selection { assets: donors, picks }) = (base?, selection?);
    output::check_output(output, options.force, donors.iter().map(|donor| &donor.path))?;

    let copy = |Pick { asset, index, take, clip }: Pick| {
        let donor = &donors[asset];
        let remainder = donor.document().map(|document| document.remainder(index)).transpose();
        let remainder = remainder.map_err(|error| error.in_file(&donor.path))?.unwrap_or_default();
        let count = remainder.skipped_channels;
        let note = (count > 0)
            .then(|| format!("Left out {count} of the channels of \"{take}\": they animate no node."));
        Ok((transplant(&base, donor, clip)?, remainder.extras, (donor.path.clone(), take), note))
    };
    let (mut clips, extras, origins, skips): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
        load::in_order(picks.into_par_iter().map(copy))?.into_iter().collect();
    let mut notes: Vec<_> = base.notes.iter().cloned().chain(skips.into_iter().flatten()).collect();
    output::name_clips(&base, &mut clips, options)?;
    if let Some(file) = criteria_file {
        let names: Vec<_> = clips.iter().map(|clip| clip.name.as_str()).collect();
        criteria.verify(&names, &node_names(&base.character)).map_err(|error| error.in_file(file))?;
    }
    let body = Maps::default().character(&base, &clips.iter().collect::<Vec<_>>()).ok();
    let ignored =
        ignored_meshes(&base.character, body.as_ref(), ignore).map_err(|error| error.in_file(character))?;
    let setup = Setup {
        ignored: &ignored,
        criteria: &criteria,
        job: Job::Graft,
        ..Setup::new(&base.character, body.as_ref())
    };
    options.settle(&base.character, body.as_ref(), &mut clips);
    let (groundwork, ()) =
        rayon::join(|| Groundwork::lay(setup), || measure_on(&base.character, body.as_ref(), &mut clips));
    let checks = groundwork.run(&clips, &vec![Origin::Copied; clips.len()]);
    checks.record(&mut clips);
    notes.extend(output::append((&base, body.as_ref()), &clips, &extras, output, options)?);

    let clips = clips.into_iter().zip(origins).map(|(clip, (source, take))| GraftedClip {
        duration_s: clip.duration(),
        channels: clip.channels.len(),
        facts: ClipFacts { body: None, ..clip.facts.unwrap_or_default() },
        name: clip.name,
        source,
        take,
    });
    Ok(GraftReport { output: output.to_owned(), clips: clips.collect(), checks, notes })
}

/// Measures each clip afresh, since the soles are this character's, and keeps what was stored but not measured.
pub(crate) fn measure_on(character: &Character, body: Option<&Body>, clips: &mut [Clip]) {
    let all: Vec<_> = clips.iter().collect();
    let measured = measure::stride::own_facts(character, body, &all);
    for (clip, measured) in clips.iter_mut().zip(measured) {
        let ClipFacts { planted, events, curves, more, .. } = clip.facts.take().unwrap_or_default();
        clip.facts = Some(ClipFacts { planted, events, curves, more, ..measured });
    }
}
