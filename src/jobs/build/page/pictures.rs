//! Draws what the page shows of one character.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::plot::Feet;
use crate::jobs::build::actor::Actor;
use crate::jobs::build::cache::{Key, key};
use crate::jobs::load::in_order;
use crate::render::{self, Figure, Layout, Moments, Picture, Strip};
use crate::rig::Clip;
use crate::{CheckResult, Checks, Reading, Result, View};

/// Small, since a cast has hundreds of sheets.
const CELL_PX: usize = 128;
/// A sheet has so many poses in each of so many rows.
pub(super) const COLUMNS: usize = 6;
pub(super) const ROWS: usize = 2;
/// Per character. Each adds about 30 kB to the page, and later ones are only listed.
const MAX_FILMS: usize = 100;
const MAX_CLOSE_UPS: usize = 20;

pub(in crate::jobs::build) struct Pictures {
    /// By clip name.
    pub(super) films: HashMap<String, Film>,
    /// One for each of [`failed`]: the URL of its worst frame, where it has one.
    pub(super) worst: Vec<Option<String>>,
}

/// One picture that is both a clip's sheet and, shown cell by cell, its animation.
#[derive(Serialize, Deserialize)]
pub(super) struct Film {
    pub url: String,
    pub size: (usize, usize),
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

/// `hidden` lists meshes by index. Each of `clips` has the key of its contents.
pub(in crate::jobs::build) fn draw(
    actor: &Actor,
    hidden: &[usize],
    clips: &[(&Clip, Key)],
    checks: &Checks,
) -> Result<Pictures> {
    let (character, body, cache) = (&actor.base.character, actor.body.as_ref().ok(), &actor.project.cache);
    let key_of = |clip: Key, time: Option<f32>| key(("picture", actor.key, hidden, clip, time));
    let close_up = |(_, reading): (_, &Reading)| {
        let &(clip, own) = clips.iter().find(|(clip, _)| Some(&clip.name) == reading.clip.as_ref())?;
        let time = reading.time_s.unwrap_or(0.0);
        Some((clip, time, key_of(own, Some(time))))
    };
    let close_ups: Vec<_> = failed(checks)
        .enumerate()
        .map(|(at, failure)| close_up(failure).filter(|_| at < MAX_CLOSE_UPS))
        .collect();
    let filmed = &clips[..clips.len().min(MAX_FILMS)];
    let mut films: Vec<Option<Film>> = filmed.iter().map(|&(_, own)| cache.get(key_of(own, None))).collect();
    let mut worst: Vec<Option<String>> = close_ups.iter().map(|own| cache.get(own.as_ref()?.2)).collect();

    // Reading the textures takes longer than a build in which nothing has changed.
    if films.iter().any(Option::is_none)
        || close_ups.iter().zip(&worst).any(|(own, url)| own.is_some() && url.is_none())
    {
        let nodes: Vec<_> = hidden.iter().map(|&mesh| character.meshes[mesh].node).collect();
        let (figure, feet) = rayon::join(
            || Figure::new(character, body, &nodes),
            || body.map(|body| Feet::new(character, body, hidden)),
        );
        let stale = filmed.par_iter().zip(&mut films).with_max_len(1).filter(|(_, film)| film.is_none());
        in_order(stale.map(|(&(clip, own), slot)| {
            film(&figure, feet.as_ref(), clip).map(|film| cache.put(key_of(own, None), slot.insert(film)))
        }))?;
        in_order(close_ups.par_iter().zip(&mut worst).map(|(own, slot)| {
            let Some((clip, time, key)) = own.filter(|_| slot.is_none()) else { return Ok(()) };
            let picture = render::preview(
                &[Strip::new(&figure, clip)],
                &Layout { size: 220, ..Layout::close_up(time) },
            )?;
            cache.put(key, slot.insert(url(&picture)));
            Ok(())
        }))?;
    }
    let films = filmed.iter().zip(films).filter_map(|((clip, _), film)| Some((clip.name.clone(), film?)));
    Ok(Pictures { films: films.collect(), worst })
}

fn film(figure: &Figure, feet: Option<&Feet>, clip: &Clip) -> Result<Film> {
    let (poses, facts) = (ROWS * COLUMNS, clip.facts.clone().unwrap_or_default());
    // A loop's last pose is its first.
    let times =
        (0..poses).map(|pose| clip.duration() * pose as f32 / (poses - usize::from(!facts.looping)) as f32);
    let view = match facts.heading_deg.filter(|_| facts.stride_m > 0.0) {
        Some(heading) if heading.to_radians().sin().abs() > 0.7 => View::Front,
        Some(_) => View::Side,
        None => View::Quarter,
    };
    let layout = Layout { views: vec![view], moments: Moments::At(times.collect()), size: CELL_PX };
    let sheet = render::preview(&[Strip::new(figure, clip)], &layout)?;
    let plots = feet.map(|feet| feet.plots(clip, &facts)).unwrap_or_default();
    Ok(Film {
        url: url(&sheet),
        size: (sheet.width, sheet.height),
        bar: sheet.height / ROWS - CELL_PX,
        plots,
    })
}

fn url(picture: &Picture) -> String {
    format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(&picture.bytes))
}
