//! `export`: a character and its clips, in the form that an engine imports correctly.

mod art;
mod frames;
pub(super) mod godot;
mod looks;
mod names;
mod read_back;
mod rig;
#[cfg(test)]
mod tests;
mod unreal;

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::load::Asset;
use super::map::Maps;
use super::output::{check_extension, check_output, write_vrma};
use super::spec;
use crate::formats::Detail;
use crate::rig::Clip;
use crate::{Error, Result};

/// The engine that a file is exported for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Binary FBX in centimetres, with one root and every node at scale 1.
    Unreal,
    /// A GLB with no compression and no quantisation, with the import settings that keep its clips exact.
    Godot,
    /// A VRM Animation file, whose clips play on any VRM.
    Vrm,
}

/// Options of [`export`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Unreal and VRM: names or globs of the clips to write. Empty means all.
    pub clips: Vec<String>,
    /// Unreal only: frames per second. By default 60, or 120 where that puts the clips' keys on frames.
    pub fps: Option<u32>,
    /// Unreal only: the output holds the mesh, and each clip goes beside it as `OUT_CLIP.fbx`.
    pub split: bool,
    /// Godot only: replace the import settings and the import script too, if they exist.
    pub replace_import: bool,
    /// Replace outputs that exist.
    pub force: bool,
}

/// What [`export`] wrote.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ExportReport {
    /// The engine that the files are for.
    pub engine: Engine,
    /// False if the read-back failed. Then nothing was written.
    pub passed: bool,
    /// The files written, the character's first.
    pub outputs: Vec<PathBuf>,
    /// Joints in the output.
    pub joints: usize,
    /// The frame rate of an FBX.
    pub fps: Option<u32>,
    /// The clips in the output.
    pub clips: Vec<ExportedClip>,
    /// How an FBX, read back, compares with the input.
    pub read_back: Option<ReadBack>,
    /// What was renamed, added or left out, a sentence each.
    pub notes: Vec<String>,
}

/// One clip of an export.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ExportedClip {
    /// Its name in the output.
    pub name: String,
    /// Its length in the output.
    pub duration_s: f32,
    /// The same in frames, in an FBX.
    pub frames: Option<usize>,
    /// The names of its curves.
    pub curves: Vec<String>,
}

/// The largest distances between the output and the input, over the bind pose and the frames of every clip.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct ReadBack {
    /// Over every joint in every frame.
    pub joint_error_cm: f32,
    /// Over a sample of the vertices and frames.
    pub vertex_error_cm: f32,
    /// What both must stay within.
    pub limit_cm: f32,
    /// The joint that is farthest off, and in which clip.
    pub worst: String,
}

/// Writes a character with its clips for an engine. The input may be in any format that clipwright reads.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// use clipwright::{Engine, ExportOptions, export};
///
/// let mut options = ExportOptions::default();
/// options.clips = vec!["walk".to_owned()];
/// let report = export("knight.glb", "knight.fbx", Engine::Unreal, &options)?;
/// assert!(report.passed && report.clips.len() == 1);
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn export(
    file: impl AsRef<Path>,
    output: impl AsRef<Path>,
    engine: Engine,
    options: &ExportOptions,
) -> Result<ExportReport> {
    let (file, output) = (file.as_ref(), output.as_ref());
    let (extension, export): (_, fn(&Path, &Path, &ExportOptions) -> _) = match engine {
        Engine::Unreal => ("fbx", unreal::export),
        Engine::Godot => ("glb", godot::export),
        Engine::Vrm => ("vrma", for_vrm),
    };
    check_extension(output, &[extension])?;
    check_output(output, options.force, [file])?;
    let misplaced = [
        (
            engine != Engine::Unreal && (options.split || options.fps.is_some()),
            "--fps and --split apply only to Unreal",
        ),
        (engine == Engine::Godot && !options.clips.is_empty(), "--clip applies only to Unreal and VRM"),
        (engine != Engine::Godot && options.replace_import, "--replace-import applies only to Godot"),
    ];
    match misplaced.into_iter().find(|(is_so, _)| *is_so) {
        Some((_, cause)) => Err(Error::new(cause, "leave that out").in_file(file)),
        None => export(file, output, options).map_err(|error| error.in_file(file)),
    }
}

fn for_vrm(file: &Path, output: &Path, options: &ExportOptions) -> Result<ExportReport> {
    let asset = Asset::open(file, Detail::Shape)?;
    let all = asset.clips()?;
    let (body, clips) =
        (Maps::default().character(&asset, &all.iter().collect::<Vec<_>>())?, pick(all, &options.clips)?);
    if clips.is_empty() {
        return Err(Error::new(
            "it has no clip",
            "give it one with `clipwright add`, which also writes a .vrma",
        ));
    }
    let notes =
        [asset.notes.clone(), write_vrma(&asset, Some(&body), &clips, output, options.force)?].concat();
    Ok(ExportReport::of(Engine::Vrm, output, body.roles.len(), &clips, notes))
}

/// The clips that any of `patterns` names, or all if there is none.
fn pick(clips: Vec<Clip>, patterns: &[String]) -> Result<Vec<Clip>> {
    let names: Vec<_> = clips.iter().map(|clip| clip.name.as_str()).collect();
    let mut wanted = vec![patterns.is_empty(); clips.len()];
    for pattern in patterns {
        let found = spec::matching(pattern, &names);
        if found.is_empty() {
            return Err(spec::no_such_clip(pattern, &names));
        }
        found.into_iter().for_each(|at| wanted[at] = true);
    }
    Ok(clips.into_iter().zip(wanted).filter_map(|(clip, wanted)| wanted.then_some(clip)).collect())
}

impl ExportReport {
    /// Of one file that holds the clips as they are.
    fn of(engine: Engine, output: &Path, joints: usize, clips: &[Clip], notes: Vec<String>) -> Self {
        let (outputs, clips) =
            (vec![output.to_owned()], clips.iter().map(|clip| ExportedClip::of(clip, None)).collect());
        Self { engine, passed: true, outputs, joints, fps: None, clips, read_back: None, notes }
    }
}

impl ExportedClip {
    fn of(clip: &Clip, frames: Option<usize>) -> Self {
        let curves = clip.facts.iter().flat_map(|facts| facts.curves.keys().cloned()).collect();
        Self { name: clip.name.clone(), duration_s: clip.duration(), frames, curves }
    }
}
