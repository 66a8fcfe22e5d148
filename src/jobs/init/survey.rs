//! Measures the clips that a recipe could have.

use std::path::PathBuf;

use rayon::prelude::*;

use crate::formats::Detail;
use crate::jobs::files::FILES;
use crate::jobs::graft::same_skeleton;
use crate::jobs::load::{self, Asset, Selection};
use crate::jobs::map::{Maps, alike};
use crate::measure::compare::{self, Fingerprint};
use crate::measure::impact::{Impact, impact};
use crate::measure::posture::axis;
use crate::measure::stride::Strider;
use crate::measure::turn::turn_deg;
use crate::motion::root;
use crate::rig::rotations::angle_between;
use crate::rig::{Body, BodyPlan, Clip};
use crate::{ClipFacts, Result};

/// A clip shorter than this (s) is a pose, such as Mixamo's T-pose.
const POSE: f32 = 0.1;

pub(super) struct Found {
    /// As `add` would name it.
    pub name: String,
    /// `None` for a clip that a character has.
    pub source: Option<Place>,
    /// The characters that have it or can take it, by index.
    pub users: Vec<usize>,
    /// With the heading that it will have once it faces forward.
    pub facts: ClipFacts,
    /// Its speed in leg lengths a second, which tells a walk from a run on any body.
    pub pace: f32,
    /// The farthest that its chest or head turns from the first pose, in degrees.
    pub unrest: f32,
    /// How far it turns the body toward the left, in degrees, and how far it moves it, in metres on a human.
    pub turn: f32,
    pub travel: f32,
    /// Whether it starts upright and ends lying.
    pub falls: bool,
    pub impact: Option<Impact>,
    pub duration: f32,
    /// Why it is of no use.
    pub left_out: Option<String>,
}

pub(super) struct Place {
    pub file: PathBuf,
    /// Where the file has several clips.
    pub take: Option<String>,
    /// Each of these holds for all its users.
    pub can_graft: bool,
    pub can_retarget: bool,
}

/// The characters' own clips, and then those of `specs`.
pub(super) fn survey(bases: &[Asset], specs: &[String]) -> Result<Vec<Found>> {
    let Selection { assets, picks } = load::select(specs, Detail::Skeleton)?;
    let bodies: Vec<_> = bases.par_iter().map(|base| Maps::default().character(base, &[])).collect();
    let mut all = Vec::new();
    for (at, (base, body)) in bases.iter().zip(&bodies).enumerate() {
        let own = measure(base, body.as_ref().ok(), &base.clips()?.iter().collect::<Vec<_>>());
        all.extend(own.into_iter().map(|(found, print)| (Found { users: vec![at], ..found }, print)));
    }
    let own = all.len();

    let of_file = |(index, asset): (usize, &Asset)| {
        let clips: Vec<_> = picks.iter().filter(|pick| pick.asset == index).map(|pick| &pick.clip).collect();
        let source = Maps::default().source(asset, &clips);
        let is_lone = clips.len() == 1 && asset.clips().is_ok_and(|all| all.len() == 1);
        let mut measured = measure(asset, source.as_ref().ok(), &clips);
        for ((found, _), pick) in measured.iter_mut().zip(picks.iter().filter(|pick| pick.asset == index)) {
            let can_graft = |at: &usize| {
                same_skeleton(&bases[*at].character.skeleton, &asset.character.skeleton, &pick.clip)
            };
            let obstacle = |at: &usize| {
                let both = source.as_ref().and_then(|source| Ok((source, bodies[*at].as_ref()?)));
                both.map_err(Clone::clone).and_then(|(source, body)| alike(body, source)).err()
            };
            found.users = (0..bases.len()).filter(|at| obstacle(at).is_none()).collect();
            let can_retarget = !found.users.is_empty();
            if !can_retarget {
                found.users = (0..bases.len()).filter(can_graft).collect();
            }
            found.left_out =
                obstacle(&0).filter(|_| found.users.is_empty()).map(|error| error.cause().to_owned());
            let (take, can_graft) = (
                (!is_lone).then(|| pick.take.clone()),
                !found.users.is_empty() && found.users.iter().all(can_graft),
            );
            found.source = Some(Place { file: asset.path.clone(), take, can_graft, can_retarget });
        }
        measured
    };
    let is_character = |asset: &Asset| bases.iter().any(|base| FILES.is_same(&asset.path, &base.path));
    let others = assets.par_iter().enumerate().filter(|(_, asset)| !is_character(asset));
    all.extend(others.flat_map_iter(of_file).collect::<Vec<_>>());
    for (at, body) in bodies.into_iter().enumerate().filter(|_| !picks.is_empty()) {
        if !all[own..].iter().any(|(found, _)| found.users.contains(&at)) {
            body?;
        }
    }

    // Of duplicates the first stays, so "Walk" goes before "Walk (1)".
    all[own..].sort_by_key(|(found, _)| found.source.as_ref().map(|place| place.file.with_extension("")));
    let (mut found, prints): (Vec<_>, Vec<_>) = all.into_iter().unzip();
    let serves = |first: &Found, other: &Found| {
        first.left_out.is_none() && other.users.iter().all(|at| first.users.contains(at))
    };
    for (index, kin) in compare::group(&prints.iter().collect::<Vec<_>>()).into_iter().enumerate().skip(own) {
        if found[index].duration < POSE {
            found[index].left_out = Some("a still pose".to_owned());
        } else if let Some(kin) =
            kin.filter(|kin| kin.likeness.same && serves(&found[kin.first], &found[index]))
        {
            let speed = if kin.likeness.other_speed { ", at another speed" } else { "" };
            found[index].left_out = Some(format!("the same move as \"{}\"{speed}", found[kin.first].name));
        }
    }
    Ok(found)
}

fn measure(asset: &Asset, body: Option<&Body>, clips: &[&Clip]) -> Vec<(Found, Fingerprint)> {
    let character = &asset.character;
    let strider = body.filter(|_| !clips.is_empty()).map(|body| Strider::new(character, body, clips));
    let is_mocap = asset.is_mocap;
    let one = |clip: &&Clip| {
        let (mut facts, mut pace, mut unrest) = (crate::measure::facts(character, None, clip), 0.0, 0.0);
        let (mut turned_deg, mut travel, mut falls, mut strike) = (0.0, 0.0, false, None);
        if let Some(mut stride) = strider.as_ref().map(|strider| strider.measure(clip)) {
            let turn = root::centre(&mut stride.canonical, is_mocap);
            facts = ClipFacts {
                heading_deg: stride.facts.heading_deg.map(|heading| heading + turn),
                ..stride.facts
            };
            pace = facts.speed_m_s / stride.canonical.unit / crate::measure::canonical::LEG;
            let tracks = [stride.canonical.chest(), stride.canonical.head()].map(|track| &track.rotations);
            let turned = tracks
                .into_iter()
                .flat_map(|rotations| rotations.iter().map(|&turn| angle_between(rotations[0], turn)));
            unrest = turned.fold(0.0, f32::max).to_degrees();
            let canonical = &stride.canonical;
            let upright = |frame| match canonical.plan {
                BodyPlan::Humanoid => {
                    (canonical.shoulders(frame) - canonical.pelvis(frame)).normalize_or_zero().y
                }
                _ => axis(canonical, frame).y,
            };
            falls = upright(0) > 0.7 && upright(canonical.timeline.steps) < 0.4;
            (turned_deg, travel, strike) =
                (turn_deg(canonical), canonical.travel().length(), impact(canonical));
        }
        let print = Fingerprint::new(character, strider.as_ref().map(|strider| &strider.source_rig), clip);
        (
            Found {
                name: clip.name.clone(),
                source: None,
                users: Vec::new(),
                facts,
                pace,
                unrest,
                turn: turned_deg,
                travel,
                falls,
                impact: strike,
                duration: clip.duration(),
                left_out: None,
            },
            print,
        )
    };
    clips.par_iter().map(one).collect()
}
