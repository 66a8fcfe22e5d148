//! Puts clips from any skeleton on a character.

pub(crate) mod convert;
mod edits;
mod progress;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::graft::same_skeleton;
use super::load::Asset;
use super::output::{append, check_glb_output, name_clips};
use crate::formats::Detail;
use crate::rig::map::{Overrides, detect};
use crate::{ClipFacts, OutputOptions, Result};
use convert::Sources;
pub use edits::Edits;
pub use progress::Progress;

/// What becomes of a clip's travel.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RootMotion {
    /// The hips carry it, where the source travels.
    #[default]
    Keep,
    /// The steady travel is removed and the sway kept.
    InPlace,
    /// It is moved to the root joint, or to the rig's parent node where there is none.
    Extract,
}

/// Options of [`add`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct AddOptions {
    /// Names, and what may be replaced.
    pub output: OutputOptions,
    /// What becomes of the travel.
    pub root: RootMotion,
    /// Leave the feet where the rotations put them.
    pub no_plant: bool,
    /// Applied to every clip.
    pub edits: Edits,
    /// A map file, which overrides any part of what is detected.
    pub map: Option<PathBuf>,
    /// Write the maps to this file, for editing.
    pub save_map: Option<PathBuf>,
    /// A file that shows the sources' skeleton in a T-pose or A-pose, for sources that hold none.
    pub source_pose: Option<PathBuf>,
    /// Nodes whose meshes are neither kept out of the floor nor checked.
    pub ignore: Vec<String>,
    /// Told of each clip that is done.
    pub progress: Progress,
}

/// What [`add`] did.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct AddReport {
    /// The file that was written.
    pub output: PathBuf,
    /// The new clips, in order.
    pub clips: Vec<AddedClip>,
    /// What the user should know, a sentence each.
    pub notes: Vec<String>,
}

/// One clip of an [`AddReport`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct AddedClip {
    /// Its name in the output.
    pub name: String,
    /// The file that it came from.
    pub source: PathBuf,
    /// Its name in that file.
    pub take: String,
    /// Its length.
    pub duration_s: f32,
    /// What is stored with it.
    #[serde(flatten)]
    pub facts: ClipFacts,
}

/// Retargets `clips`, each written `FILE[::CLIP][=>NAME]`, onto `character`, plants the feet,
/// and writes the character's exact file with those clips appended to `output`.
///
/// ```no_run
/// let mut options = clipwright::AddOptions::default();
/// options.root = clipwright::RootMotion::InPlace;
/// let report = clipwright::add("hero.glb", &["Sword Run.fbx=>run", "walk.bvh"], "hero.animated.glb", &options)?;
/// println!("a stride of {} m", report.clips[0].facts.stride_m);
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn add(
    character: impl AsRef<Path>,
    clips: &[impl AsRef<str>],
    output: impl AsRef<Path>,
    options: &AddOptions,
) -> Result<AddReport> {
    let (character, output) = (character.as_ref(), output.as_ref());
    check_glb_output(output, options.output.force, [character])?;
    let specs: Vec<_> = clips.iter().map(|spec| spec.as_ref().to_owned()).collect();
    let (base, sources) =
        rayon::join(|| Asset::open(character, Detail::Shape), || Sources::open(&specs, options));
    let base = base?;
    let body =
        detect(&base.character, &[], &Overrides::default()).map_err(|error| error.in_file(character))?;
    let sources = sources?;
    let (assets, picks) = (&sources.selection.assets, &sources.selection.picks);
    check_glb_output(output, options.output.force, assets.iter().map(|asset| &asset.path))?;

    // Named first, so that a clash is reported before the work is done.
    let mut named: Vec<_> = picks
        .iter()
        .map(|pick| crate::rig::Clip { name: pick.clip.name.clone(), ..Default::default() })
        .collect();
    name_clips(&base, &mut named, &options.output)?;
    let mut converted = convert::convert(&base, &body, &sources, |_| &options.edits, options)?;
    converted.clips.iter_mut().zip(named).for_each(|(clip, named)| clip.name = named.name);

    let mut notes = base.notes.clone();
    notes.append(&mut converted.notes);
    for (index, asset) in assets.iter().enumerate() {
        let mut own = picks.iter().filter(|pick| pick.asset == index);
        if own.all(|pick| same_skeleton(&base.character.skeleton, &asset.character.skeleton, &pick.clip)) {
            notes.push(format!(
                "{} has the same skeleton: `clipwright graft` would copy its clips key for key",
                asset.path.display()
            ));
        }
    }
    notes.extend(append(&base, &converted.clips, output, &options.output)?);
    let added = converted.clips.into_iter().zip(picks).map(|(clip, pick)| AddedClip {
        source: assets[pick.asset].path.clone(),
        take: pick.take.clone(),
        duration_s: clip.duration(),
        name: clip.name,
        facts: ClipFacts { body: None, ..clip.facts.unwrap_or_default() },
    });
    Ok(AddReport { output: output.to_owned(), clips: added.collect(), notes })
}
