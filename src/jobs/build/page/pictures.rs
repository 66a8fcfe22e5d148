//! Draws what the page shows of one character.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;

use super::plot::Feet;
use crate::jobs::load::in_order;
use crate::render::{self, Figure, Layout, Moments, Picture, Strip};
use crate::rig::{Body, Character, Clip};
use crate::{CheckResult, Checks, Reading, Result, View};

/// Small, since drawing is most of a build's time.
const CELL_PX: usize = 150;
/// A sheet wraps at this many poses.
pub(super) const COLUMNS: usize = 8;
const POSES_PER_SECOND: f32 = 14.0;
const MAX_ROWS: usize = 3;
/// Each adds about 0.3 MB to the page. Later clips are only listed.
const MAX_FILMS: usize = 100;

pub(in crate::jobs::build) struct Pictures {
    /// By clip name.
    pub(super) films: HashMap<String, Film>,
    /// One for each of [`failed`]: the URL of its worst frame, where it has one.
    pub(super) worst: Vec<Option<String>>,
}

/// One picture that is both a clip's sheet and, shown cell by cell, its animation.
pub(super) struct Film {
    pub url: String,
    pub size: (usize, usize),
    pub rows: usize,
    /// The height of the title bar over each row.
    pub bar: usize,
    /// SVG.
    pub plots: String,
}

/// Every reading that fails the build.
pub(super) fn failed(checks: &Checks) -> impl Iterator<Item = (&CheckResult, &Reading)> {
    checks.checks.iter().flat_map(|check| {
        let readings = check.clips.iter().chain(check.clips.is_empty().then_some(&check.worst));
        readings.filter(|reading| reading.blocks()).map(move |reading| (check, reading))
    })
}

/// `hidden` lists meshes by index.
pub(in crate::jobs::build) fn draw(
    character: &Character,
    body: Option<&Body>,
    hidden: &[usize],
    clips: &[&Clip],
    checks: &Checks,
) -> Result<Pictures> {
    let nodes: Vec<_> = hidden.iter().map(|&mesh| character.meshes[mesh].node).collect();
    let (figure, feet) = rayon::join(
        || Figure::new(character, body, &nodes),
        || body.map(|body| Feet::new(character, body, hidden)),
    );
    let film = |clip: &&Clip| {
        let rows = ((clip.duration() * POSES_PER_SECOND / COLUMNS as f32).ceil() as usize).clamp(2, MAX_ROWS);
        let poses = rows * COLUMNS;
        let facts = clip.facts.clone().unwrap_or_default();
        // A loop's last pose is its first.
        let times = (0..poses)
            .map(|pose| clip.duration() * pose as f32 / (poses - usize::from(!facts.looping)) as f32);
        let view = match facts.heading_deg.filter(|_| facts.stride_m > 0.0) {
            Some(heading) if heading.to_radians().sin().abs() > 0.7 => View::Front,
            Some(_) => View::Side,
            None => View::Quarter,
        };
        let layout = Layout { views: vec![view], moments: Moments::At(times.collect()), size: CELL_PX };
        let sheet = render::sheet(&[Strip::new(&figure, clip)], &layout)?;
        let plots = feet.as_ref().map(|feet| feet.plots(clip, &facts)).unwrap_or_default();
        let (size, bar) = ((sheet.width, sheet.height), sheet.height / rows - CELL_PX);
        Ok((clip.name.clone(), Film { url: url(&sheet), size, rows, bar, plots }))
    };
    let worst = |(_, reading): (_, &Reading)| {
        let Some(clip) = clips.iter().find(|clip| Some(&clip.name) == reading.clip.as_ref()) else {
            return Ok(None);
        };
        let layout = Layout { size: 280, ..Layout::close_up(reading.time_s.unwrap_or(0.0)) };
        render::sheet(&[Strip::new(&figure, clip)], &layout).map(|picture| Some(url(&picture)))
    };
    Ok(Pictures {
        films: in_order(clips.par_iter().take(MAX_FILMS).with_max_len(1).map(film))?.into_iter().collect(),
        worst: in_order(failed(checks).collect::<Vec<_>>().into_par_iter().map(worst))?,
    })
}

fn url(picture: &Picture) -> String {
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(&picture.bytes))
}
