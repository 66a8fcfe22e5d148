//! `export`: a character and its clips, in the form that an engine imports correctly.

mod art;
mod frames;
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
use super::output::{check_extension, check_output, write_plain};
use crate::formats::Detail;
use crate::{Error, Result};

/// The engine that a file is exported for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Binary FBX in centimetres, with one root and every node at scale 1.
    Unreal,
    /// A GLB with no compression and no quantisation.
    Godot,
}

/// Options of [`export`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Unreal only: names or globs of the clips to write. Empty means all.
    pub clips: Vec<String>,
    /// Unreal only: frames per second. By default 60, or 120 where that puts the clips' keys on frames.
    pub fps: Option<u32>,
    /// Unreal only: the output holds the mesh, and each clip goes beside it as `OUT_CLIP.fbx`.
    pub split: bool,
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
    check_extension(output, &[if engine == Engine::Unreal { "fbx" } else { "glb" }])?;
    check_output(output, options.force, [file])?;
    match engine {
        Engine::Unreal => unreal::export(file, output, options),
        Engine::Godot => for_godot(file, output, options),
    }
    .map_err(|error| error.in_file(file))
}

fn for_godot(file: &Path, output: &Path, options: &ExportOptions) -> Result<ExportReport> {
    if options.split || options.fps.is_some() || !options.clips.is_empty() {
        let cause = "--clip, --fps and --split apply only to Unreal";
        return Err(Error::new(cause, "leave them out: the GLB for Godot keeps every clip as it is"));
    }
    let asset = Asset::open(file, Detail::Skeleton)?;
    let clips = asset.clips()?;
    let mut notes = asset.notes.clone();
    notes.extend(write_plain(&asset, output, options.force)?);
    Ok(ExportReport {
        engine: Engine::Godot,
        passed: true,
        outputs: vec![output.to_owned()],
        joints: asset.character.skeleton.nodes.iter().filter(|node| node.is_joint).count(),
        fps: None,
        clips: clips.iter().map(|clip| ExportedClip::of(clip, None)).collect(),
        read_back: None,
        notes,
    })
}

impl ExportedClip {
    fn of(clip: &crate::rig::Clip, frames: Option<usize>) -> Self {
        let curves = clip.facts.iter().flat_map(|facts| facts.curves.keys().cloned()).collect();
        Self { name: clip.name.clone(), duration_s: clip.duration(), frames, curves }
    }
}
