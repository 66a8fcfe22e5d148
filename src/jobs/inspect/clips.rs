//! What each clip does.

use super::file::Examined;
use super::report::{Direction, InspectedClip};
use crate::measure::compare::{Fingerprint, key_interval};
use crate::measure::impact::{Impact, impact};
use crate::measure::stride::{Stride, Strider};
use crate::measure::timeline::quantile;
use crate::rig::rotations::flat;
use crate::rig::{Character, Clip};

/// A pelvis under this fraction of its height in the idle is crouching deeply.
const CROUCH: f32 = 0.75;
/// A rig with no body goes somewhere if its keys carry it this fraction of its size.
const TRAVELS: f32 = 0.2;

const ATTACK_WORDS: &str =
    "attack slash slice chop stab thrust punch jab hook kick strike bash smash swing throw";
const OTHER_WORDS: &str =
    "idle walk run sprint jump land fall roll flip dodge duck death die hit react dance wave cheer aim";

pub(super) struct Measured {
    pub print: Fingerprint,
    pelvis: Option<Pelvis>,
}

/// Heights above the ground, in the motion's metres, which are the same for every size of body.
#[derive(Clone, Copy)]
struct Pelvis {
    range: [f32; 2],
    /// Its lowest and its usual height while a foot is down.
    on_feet: Option<[f32; 2]>,
    /// With straight legs.
    straight: f32,
}

/// `strider` is there for a rig with a body.
pub(super) fn measure(
    character: &Character,
    strider: Option<&Strider>,
    clip: &Clip,
) -> (InspectedClip, Measured) {
    let print = Fingerprint::new(character, strider.map(|strider| &strider.source_rig), clip);
    let (stride, travel) = (strider.map(|strider| strider.measure(clip)), flat(print.travel()));
    let facts = stride.as_ref().map(|stride| stride.facts.clone()).unwrap_or_else(|| {
        let mut facts = crate::measure::facts(character, None, clip);
        if travel.length() > TRAVELS * print.size() {
            (facts.travels, facts.speed_m_s) = (true, travel.length() / print.duration);
            facts.heading_deg = Some(travel.x.atan2(travel.z).to_degrees());
        }
        facts
    });
    let pelvis = stride.as_ref().map(pelvis);
    let strike = stride.as_ref().and_then(|stride| attack(&clip.name, stride));
    let report = InspectedClip {
        name: clip.name.clone(),
        duration_s: print.duration,
        fps: key_interval(clip).map(|interval| (10.0 / interval).round() / 10.0),
        looping: facts.looping,
        direction: facts.heading_deg.map_or(Direction::InPlace, direction),
        heading_deg: facts.heading_deg,
        travels: facts.travels,
        travel_m: travel.length(),
        speed_m_s: facts.speed_m_s,
        stride_m: facts.stride_m,
        gait_name: facts.gait_name,
        pelvis_m: pelvis.zip(stride).map(|(pelvis, stride)| pelvis.range.map(|y| y * stride.canonical.unit)),
        pelvis_of_idle: None,
        deep_crouch: false,
        impact_s: strike.map(|strike| strike.time),
        striker: strike.map(|strike| strike.striker.to_string()),
    };
    (report, Measured { print, pelvis })
}

/// A wave or a dance can move a hand just as a blow does, so the clip's name has its say first.
fn attack(name: &str, Stride { facts, canonical, .. }: &Stride) -> Option<Impact> {
    let name = name.rsplit('|').next().unwrap_or(name).to_lowercase();
    let says = |words: &str| words.split(' ').any(|word| name.contains(word));
    match (says(ATTACK_WORDS), says(OTHER_WORDS)) {
        (true, _) if !name.contains("idle") => impact(canonical),
        (_, false) if facts.stride_m == 0.0 => impact(canonical).filter(Impact::is_forceful),
        _ => None,
    }
}

fn direction(heading_deg: f32) -> Direction {
    match heading_deg {
        -45.0..=45.0 => Direction::Forward,
        45.0..135.0 => Direction::Left,
        -135.0..-45.0 => Direction::Right,
        _ => Direction::Backward,
    }
}

fn pelvis(Stride { canonical, ground, .. }: &Stride) -> Pelvis {
    let heights: Vec<_> = canonical.path().iter().map(|place| place.y - ground.level).collect();
    let is_down = |frame: &usize| ground.contact.iter().any(|foot| foot[*frame]);
    let on_feet = || canonical.timeline.frames().filter(is_down).map(|frame| heights[frame]);
    Pelvis {
        range: [0.0, 1.0].map(|end| quantile(heights.iter().copied(), end).unwrap_or(0.0)),
        on_feet: quantile(on_feet(), 0.0).zip(quantile(on_feet(), 0.5)).map(Into::into),
        straight: canonical.stance() + canonical.ankle_height,
    }
}

/// Sets each pelvis range against the idle of its file or, failing that, of any file with its skeleton.
pub(super) fn judge_crouches(files: &mut [Examined], skeletons: usize) {
    let own: Vec<_> = files.iter().map(idle_height).collect();
    let mut shared = vec![None; skeletons];
    for (file, &height) in files.iter().zip(&own) {
        if let Some(skeleton) = file.report.skeleton.filter(|&skeleton| height > shared[skeleton]) {
            shared[skeleton] = height;
        }
    }
    for (Examined { report, measured, .. }, own) in files.iter_mut().zip(own) {
        let idle = own.or(report.skeleton.and_then(|skeleton| shared[skeleton]));
        for (clip, pelvis) in report.clips.iter_mut().zip(measured).filter_map(|(c, m)| Some((c, m.pelvis?)))
        {
            let idle = idle.unwrap_or(pelvis.straight);
            clip.pelvis_of_idle = Some(pelvis.range.map(|height| (height / idle * 100.0).round() / 100.0));
            clip.deep_crouch = pelvis.on_feet.is_some_and(|[lowest, _]| lowest < CROUCH * idle);
        }
    }
}

/// Of the clips that are called idle and stand upright, the tallest: packs have crouching and sitting idles too.
fn idle_height(file: &Examined) -> Option<f32> {
    let idles = file
        .report
        .clips
        .iter()
        .zip(&file.measured)
        .filter(|(clip, _)| clip.name.to_lowercase().contains("idle"));
    let upright = |pelvis: Pelvis| Some(pelvis.on_feet?[1]).filter(|&usual| usual > CROUCH * pelvis.straight);
    idles.filter_map(|(_, measured)| upright(measured.pelvis?)).reduce(f32::max)
}
