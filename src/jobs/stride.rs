//! Measures how much ground a clip covers, so that a game can match its speed to the feet.

use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;

use super::load::{self, Asset};
use super::map::Maps;
use super::spec;
use crate::formats::Detail;
use crate::measure::stride::{Stride, Strider};
use crate::rig::{Body, Character, Clip};
use crate::{Error, Footfall, GaitName, Result};

/// The options of [`stride`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct StrideOptions {
    /// The body's height in the game, in metres. Without it, lengths are in the file's own units.
    pub height: Option<f32>,
    /// A map file, whose character part overrides any part of what is detected.
    pub map: Option<PathBuf>,
    /// Nodes whose meshes count for neither the height nor the soles.
    pub ignore: Vec<String>,
}

/// What [`stride`] measured.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct StrideReport {
    /// In the order of the arguments.
    pub clips: Vec<ClipStride>,
}

/// One clip's gait. Fields that [`ClipFacts`](crate::ClipFacts) has too mean the same.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ClipStride {
    /// The clip's name.
    pub name: String,
    /// Its file.
    pub file: PathBuf,
    /// Whether the feet take turns to carry the body somewhere.
    pub gait: bool,
    /// What a creature's gait is called. `None` for a humanoid, and without a gait.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gait_name: Option<GaitName>,
    /// Ground covered per gait cycle (a step of each foot), also when the clip plays in place. 0 without a gait.
    pub stride_m: f32,
    /// Ground covered per second.
    pub speed_m_s: f32,
    /// The direction of travel: 0 is forward, 90 the character's left. `None` for a clip that goes nowhere.
    pub heading_deg: Option<f32>,
    /// Gait cycles in the clip.
    pub cycles: f32,
    /// From its first key to its last.
    pub duration_s: f32,
    /// Whether the last pose runs on into the first.
    #[serde(rename = "loop")]
    pub looping: bool,
    /// Whether the keys themselves move the character over that ground.
    pub travels: bool,
    /// When each foot is on the ground, in order of time.
    pub footfalls: Vec<PhasedFootfall>,
    /// From 0 to 1: how still the standing feet are over a ground that moves at this speed. 0 without a gait.
    pub confidence: f32,
    /// The stride by the classic estimate from low toes, as a cross-check. `None` without a gait.
    pub classic_stride_m: Option<f32>,
    /// The height of the body that the lengths are for.
    pub height_m: f32,
}

/// A footfall with its place in the gait.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct PhasedFootfall {
    /// Which foot, and when.
    #[serde(flatten)]
    pub footfall: Footfall,
    /// How far into its gait cycle the foot lands, from 0 to 1. Cycles count from the start of the clip.
    pub phase: f32,
}

/// Measures stride, speed, heading and footfalls from the keys and the skinned soles, travelling or in place.
///
/// Each of `clips` is `FILE[::CLIP]`, on a humanoid or a creature. What a file says about its clips is never read.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// let mut options = clipwright::StrideOptions::default();
/// options.height = Some(1.8);
/// let report = clipwright::stride(&["knight.glb::walk", "knight.glb::run"], &options)?;
/// assert!(report.clips[0].stride_m < report.clips[1].stride_m);
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn stride(clips: &[impl AsRef<str>], options: &StrideOptions) -> Result<StrideReport> {
    run(&clips.iter().map(|spec| spec.as_ref().to_owned()).collect::<Vec<_>>(), options)
}

fn run(specs: &[String], options: &StrideOptions) -> Result<StrideReport> {
    if let Some(height) = options.height.filter(|height| !(height.is_normal() && *height > 0.0)) {
        return Err(Error::new(
            format!("a body cannot be {height} m tall"),
            "give metres, as in --height 1.8",
        ));
    }
    let load::Selection { mut assets, picks } = load::select(specs, Detail::Shape)?;
    drop_ignored(&mut assets, &options.ignore)?;
    let maps = Maps::read(options.map.as_deref())?;
    let mut clips_of = vec![Vec::new(); assets.len()];
    picks.iter().for_each(|pick| clips_of[pick.asset].push(&pick.clip));
    let measured = load::in_order(assets.par_iter().zip(&clips_of).map(|(asset, clips)| {
        let body = maps.character(asset, clips)?;
        let strider = Strider::new(&asset.character, &body, clips);
        let measured: Vec<_> =
            clips.par_iter().map(|clip| measure(asset, &body, &strider, clip, options)).collect();
        Ok(measured.into_iter())
    }));
    let mut measured = measured?;
    Ok(StrideReport { clips: picks.iter().filter_map(|pick| measured[pick.asset].next()).collect() })
}

/// Each pattern must name a node of at least one file.
fn drop_ignored(assets: &mut [Asset], patterns: &[String]) -> Result<()> {
    for pattern in patterns {
        let mut found = false;
        for Character { skeleton, meshes, .. } in assets.iter_mut().map(|asset| &mut asset.character) {
            let nodes =
                spec::matching(pattern, &skeleton.nodes.iter().map(|node| &*node.name).collect::<Vec<_>>());
            meshes.retain(|mesh| !skeleton.lineage(mesh.node).any(|node| nodes.contains(&node)));
            found |= !nodes.is_empty();
        }
        if !found {
            let cause = format!("--ignore names \"{pattern}\", and there is no such node");
            return Err(Error::new(cause, "`clipwright inspect` lists the meshes"));
        }
    }
    Ok(())
}

fn measure(
    asset: &Asset,
    body: &Body,
    strider: &Strider,
    clip: &Clip,
    options: &StrideOptions,
) -> ClipStride {
    let Stride { facts, confidence, .. } = strider.measure(clip);
    let (height_m, duration_s) = (options.height.unwrap_or(body.height), clip.duration());
    let (scale, gait) = (height_m / body.height, facts.stride_m > 0.0);
    let classic =
        facts.heading_deg.filter(|_| gait).and_then(|heading| strider.classic_distance(clip, heading));
    let period = duration_s.max(1e-4) / if gait { facts.cycles } else { 1.0 };
    let phased =
        |&footfall: &Footfall| PhasedFootfall { footfall, phase: (footfall.start_s / period).fract() };
    ClipStride {
        name: clip.name.clone(),
        file: asset.path.clone(),
        gait,
        gait_name: facts.gait_name,
        stride_m: facts.stride_m * scale,
        speed_m_s: facts.speed_m_s * scale,
        heading_deg: facts.heading_deg,
        cycles: facts.cycles,
        duration_s,
        looping: facts.looping,
        travels: facts.travels,
        footfalls: facts.footfalls.iter().map(phased).collect(),
        confidence: (confidence * 100.0).round() / 100.0,
        classic_stride_m: classic.map(|distance| distance / facts.cycles * scale),
        height_m,
    }
}
