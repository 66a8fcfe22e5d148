//! Clips baked onto the rebuilt skeleton, a whole number of frames each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::names::Names;
use super::rig::Rig;
use crate::formats::fbx::FRAME_RATES;
use crate::rig::{Channel, Clip, Interpolation, Property, Sampler, Transform};
use crate::{ClipFacts, Error, Result};

/// A fraction of a frame. Key times are `f32`, and some exporters round them further.
const ON_FRAME: f32 = 0.02;
/// Joints times frames. Writing so many and reading them back takes most of a gigabyte.
const MOST_POSES: f32 = 2.5e6;

/// The rate that was asked for, else 60, or 120 where more clips have their keys on its frames (24 fps ones do).
/// Never less: between two frames FBX blends Euler angles, which strays from glTF's shortest arc.
pub(super) fn rate(clips: &[Clip], asked: Option<u32>) -> Result<u32> {
    let rates = FRAME_RATES.map(|(rate, _)| rate);
    let fitting = |fps: f32| {
        let fits = |clip: &&Clip| {
            let start = clip.start();
            let frames = clip
                .channels
                .iter()
                .flat_map(|channel| channel.times.iter())
                .map(|time| (time - start) * fps);
            frames.into_iter().all(|frame| (frame - frame.round()).abs() < ON_FRAME)
        };
        clips.iter().filter(fits).count()
    };
    match asked {
        None => Ok(if fitting(120.0) > fitting(60.0) { 120 } else { 60 }),
        Some(fps) if rates.contains(&fps) => Ok(fps),
        Some(fps) => {
            Err(Error::new(format!("FBX has no frame rate of {fps}"), format!("choose one of {rates:?}")))
        }
    }
}

pub(super) fn check_size(rig: &Rig, clips: &[Clip], fps: u32) -> Result<()> {
    let (joints, frames) =
        (rig.skeleton.len(), clips.iter().map(|clip| clip.duration() * fps as f32 + 1.0).sum::<f32>());
    if joints as f32 * frames <= MOST_POSES {
        return Ok(());
    }
    Err(Error::new(
        format!(
            "{joints} joints in {frames:.0} frames are too many for one export, which holds {:.0} frames of this rig",
            MOST_POSES / joints as f32
        ),
        "export a few clips at a time with --clip, lower --fps, or cut a long clip with `clipwright add --trim`",
    ))
}

/// Every clip keys the same tracks: all rotations, and each translation or scale that any of them changes.
pub(super) fn bake_all(rig: &Rig, sources: &[Clip], fps: u32, notes: &mut Vec<String>) -> Vec<Clip> {
    let mut clips: Vec<_> = sources.par_iter().map(|source| bake(rig, source, fps)).collect();
    let is_needed = |channel: &&Channel| {
        let strays = |rest: glam::Vec3, by: f32| {
            channel.values.iter().zip(rest.to_array().iter().cycle()).any(|(a, b)| (a - b).abs() > by)
        };
        match channel.property {
            Property::Translation => {
                strays(rig.skeleton.nodes[channel.node].rest.translation, rig.limit / 100.0)
            }
            Property::Scale => strays(glam::Vec3::ONE, 2e-5),
            _ => true,
        }
    };
    let channels = clips.iter().flat_map(|clip| &clip.channels);
    let needed: BTreeSet<_> =
        channels.filter(is_needed).map(|channel| (channel.node, channel.property)).collect();
    let mut names = Names::for_objects();
    for (clip, source) in clips.iter_mut().zip(sources) {
        clip.channels.retain(|channel| needed.contains(&(channel.node, channel.property)));
        clip.name = names.unique(&source.name, "clip");
        if clip.name != source.name {
            notes.push(format!(
                "Unreal needs a distinct name for each clip: {} is {}",
                source.name, clip.name
            ));
        }
        let (was, is) = (source.duration(), clip.duration());
        if was > 0.0 && (was - is).abs() * fps as f32 > ON_FRAME {
            notes.push(format!("{} lasts {is:.4} s instead of {was:.4} s, to end on a frame", clip.name));
        }
    }
    clips
}

/// The time in the source of each frame. The clip is stretched by under half a frame, so that a loop still closes.
pub(super) fn source_times(source: &Clip, frames: usize) -> impl Iterator<Item = f32> + Clone + use<> {
    let duration = f64::from(source.duration());
    (0..=frames).map(move |frame| (duration * frame as f64 / frames as f64) as f32)
}

fn bake(rig: &Rig, source: &Clip, fps: u32) -> Clip {
    let frames = ((source.duration() * fps as f32).round() as usize).max(1);
    let times: Arc<[f32]> = (0..=frames).map(|frame| frame as f32 / fps as f32).collect();
    let channel = |node, property, values| Channel {
        node,
        property,
        interpolation: Interpolation::Linear,
        times: times.clone(),
        values,
    };
    let mut tracks = vec![<[Vec<f32>; 3]>::default(); rig.skeleton.len()];

    let tree = &rig.source.skeleton;
    let (mut sampler, mut pose, mut world) = (Sampler::new(source), tree.rest_pose(), rig.bind.clone());
    for time in source_times(source, frames) {
        sampler.sample(time, &mut pose);
        tree.update_world(tree.order(), &pose, &mut world);
        for (joint, [translations, rotations, scales]) in tracks.iter_mut().enumerate() {
            let Transform { translation, rotation, scale } = rig.local(joint, &world);
            translations.extend(translation.to_array());
            rotations.extend(rotation.to_array());
            scales.extend(scale.to_array());
        }
    }
    let mut channels = Vec::new();
    for (joint, track) in tracks.into_iter().enumerate() {
        let properties = [Property::Translation, Property::Rotation, Property::Scale];
        channels.extend(
            properties.into_iter().zip(track).map(|(property, values)| channel(joint, property, values)),
        );
    }
    for (at, mesh) in rig.source.meshes.iter().enumerate().filter(|(_, mesh)| !mesh.morphs.is_empty()) {
        let weights = source_times(source, frames).filter_map(|time| sampler.morph_weights(mesh.node, time));
        let values: Vec<_> = weights.flatten().collect();
        if values.len() == times.len() * mesh.morphs.len() {
            channels.push(channel(rig.skeleton.len() + at, Property::Weights, values));
        }
    }
    let curves = source.facts.iter().flat_map(|facts| &facts.curves).filter(|(_, keys)| !keys.is_empty());
    let curves: BTreeMap<_, _> = curves
        .map(|(name, keys)| {
            let values = source_times(source, frames).map(|time| curve_at(keys, time));
            (curve_name(name), times.iter().zip(values).map(|(&time, value)| [time, value]).collect())
        })
        .collect();
    Clip {
        name: String::new(),
        channels,
        facts: Some(ClipFacts { curves, ..ClipFacts::default() }),
        ..Clip::default()
    }
}

/// A curve is a property of the root joint, and must not take the place of one that FBX defines.
fn curve_name(name: &str) -> String {
    let mut names = Names::for_objects();
    let standard =
        ["Lcl Translation", "Lcl Rotation", "Lcl Scaling", "PreRotation", "PostRotation", "Visibility"];
    standard.into_iter().for_each(|taken| drop(names.unique(taken, "")));
    names.unique(&name.replace('|', "_"), "curve")
}

fn curve_at(keys: &[[f32; 2]], time: f32) -> f32 {
    let next = keys.partition_point(|key| key[0] <= time);
    let ([from_time, from], [to_time, to]) = (keys[next.saturating_sub(1)], keys[next.min(keys.len() - 1)]);
    if to_time > from_time { from + (to - from) * (time - from_time) / (to_time - from_time) } else { from }
}
