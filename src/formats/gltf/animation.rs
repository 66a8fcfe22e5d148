//! Animations as clips.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::accessor::all_finite;
use super::json::{Object, missing};
use super::limits::{self, Budget};
use super::{Document, damaged};
use crate::error::Kind;
use crate::rig::{Channel, Clip, Interpolation, Property};
use crate::{ClipFacts, Error, Result};

/// Nodes that one clip may hide: a head and a weapon or two.
const MOST_HIDDEN: usize = 4;

#[derive(Deserialize)]
struct Animation<'a> {
    name: Option<String>,
    #[serde(default)]
    channels: Vec<ChannelJson>,
    #[serde(default)]
    samplers: Vec<Sampler>,
    #[serde(borrow)]
    extras: Option<&'a RawValue>,
}

/// An animation without its samplers, for when no key is wanted.
#[derive(Deserialize)]
pub(super) struct Targets {
    #[serde(default)]
    channels: Vec<ChannelJson>,
}

#[derive(Deserialize)]
struct ChannelJson {
    sampler: usize,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    node: Option<usize>,
    path: Path,
    extensions: Option<TargetExtensions>,
}

#[derive(Deserialize)]
struct TargetExtensions {
    #[serde(rename = "KHR_animation_pointer")]
    pointer: Option<Pointer>,
}

#[derive(Deserialize)]
struct Pointer {
    /// A JSON pointer, such as `/nodes/3/translation`.
    #[serde(default)]
    pointer: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Path {
    Translation,
    Rotation,
    Scale,
    Weights,
    /// `KHR_animation_pointer`, which animates nodes too, besides materials and lights.
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Sampler {
    input: usize,
    output: usize,
    interpolation: Option<Curve>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Curve {
    Step,
    Linear,
    CubicSpline,
}

impl ChannelJson {
    fn keyed(&self) -> Option<(usize, Property)> {
        let property = match self.target.path {
            Path::Translation => Property::Translation,
            Path::Rotation => Property::Rotation,
            Path::Scale => Property::Scale,
            Path::Weights => Property::Weights,
            Path::Other => return self.target.extensions.as_ref()?.pointer.as_ref()?.keyed(),
        };
        Some((self.target.node?, property))
    }
}

impl Pointer {
    fn keyed(&self) -> Option<(usize, Property)> {
        let (node, path) = self.pointer.strip_prefix("/nodes/")?.split_once('/')?;
        let all = [Property::Translation, Property::Rotation, Property::Scale, Property::Weights];
        Some((node.parse().ok()?, all.into_iter().find(|&property| super::keys::path(property) == path)?))
    }
}

impl Targets {
    pub fn keyed(&self) -> impl Iterator<Item = (usize, Property)> {
        self.channels.iter().filter_map(ChannelJson::keyed)
    }
}

/// What an animation holds that a [`Clip`] does not.
#[derive(Default)]
pub(crate) struct Remainder {
    /// Its `extras`, as JSON text.
    pub extras: Option<String>,
    /// Channels that drive something other than a node.
    pub skipped_channels: usize,
}

impl Document {
    /// One per animation, empty where it has no name.
    pub fn clip_names(&self) -> Vec<String> {
        let name = |index| self.json.name("animations", index).unwrap_or_default();
        self.names.get_or_init(|| (0..self.json.count("animations")).map(name).collect()).clone()
    }

    /// Each node and property that any animation keys, once, without decoding a key.
    pub fn keyed(&self) -> Vec<(usize, Property)> {
        let animations = (0..self.json.count("animations")).into_par_iter();
        let all: Vec<Targets> =
            animations.filter_map(|index| self.json.get("animations", index).ok()).collect();
        let keyed: HashSet<_> = all.iter().flat_map(Targets::keyed).collect();
        let mut keyed: Vec<_> =
            keyed.into_iter().filter(|&(node, _)| node < self.json.count("nodes")).collect();
        keyed.sort_unstable();
        keyed
    }

    pub fn remainder(&self, index: usize) -> Result<Remainder> {
        let Animation { channels, extras, .. } = self.json.get("animations", index)?;
        Ok(Remainder {
            extras: extras.map(|raw| raw.get().to_owned()),
            skipped_channels: channels.iter().filter(|channel| channel.keyed().is_none()).count(),
        })
    }

    pub fn clip(&self, index: usize) -> Result<Clip> {
        let animation: Animation = self.json.get("animations", index)?;
        // A file's clips share one budget, and each draws on it once, however often it is read.
        let again = self.charged[index].swap(true, Ordering::Relaxed).then(|| self.budget.copy());
        let budget = again.as_ref().unwrap_or(&self.budget);
        let name = animation.name.unwrap_or_default();
        let label = if name.is_empty() { format!("animations[{index}]") } else { format!("clip \"{name}\"") };
        let mut timelines = HashMap::new();
        let mut seen = HashSet::with_capacity(animation.channels.len());
        let mut channels = Vec::with_capacity(animation.channels.len());
        // Backward, because of two channels with one target, players show the later.
        for json in animation.channels.iter().rev() {
            let Some((node, property)) = json.keyed().filter(|&target| seen.insert(target)) else { continue };
            if node >= self.json.count("nodes") {
                return Err(missing("nodes", node));
            }
            let sampler = animation.samplers.get(json.sampler);
            let sampler = sampler.ok_or_else(|| missing(&format!("{label}: samplers"), json.sampler))?;
            let times = match timelines.entry(sampler.input) {
                Entry::Occupied(known) => Arc::clone(known.get()),
                Entry::Vacant(slot) => Arc::clone(slot.insert(self.times(sampler.input, &label, budget)?)),
            };
            if times.is_empty() {
                continue;
            }
            let interpolation = match sampler.interpolation {
                Some(Curve::Step) => Interpolation::Step,
                Some(Curve::Linear) | None => Interpolation::Linear,
                Some(Curve::CubicSpline) => Interpolation::Cubic,
            };
            let values = self.array(sampler.output, budget)?.floats();
            let channel = Channel { node, property, interpolation, times, values };
            if let Some(fault) = fault(&channel) {
                let name = self.json.name("nodes", node).unwrap_or(format!("#{node}"));
                let property = super::keys::path(property);
                return Err(
                    damaged(format!("{label}: the {property} of {name} {fault}")).of_kind(Kind::BrokenKeys)
                );
            }
            channels.push(channel);
        }
        channels.reverse();
        if let Some(channel) = zeroed(&channels) {
            let name = self.json.name("nodes", channel.node).unwrap_or(format!("#{}", channel.node));
            let cause = format!("{label}: the rotation of {name} is all zeros, as in an unfinished download");
            return Err(damaged(cause).of_kind(Kind::BrokenKeys));
        }
        Ok(Clip { facts: facts(animation.extras, &label)?, name, channels, ..Clip::default() })
    }

    fn times(&self, accessor: usize, label: &str, budget: &Budget) -> Result<Arc<[f32]>> {
        let mut times = self.array(accessor, budget)?.floats();
        if !all_finite(&times) {
            return Err(
                damaged(format!("{label} has a key time that is NaN or infinite")).of_kind(Kind::BrokenKeys)
            );
        }
        if let Some(pair) = times.windows(2).find(|pair| pair[1] < pair[0]) {
            return Err(damaged(format!(
                "{label} has key times that run backward: {} s, {} s",
                pair[0], pair[1]
            ))
            .of_kind(Kind::BrokenKeys));
        }
        // Exporters write a single pose as two keys at one time, but never as more.
        if times.len() > 2 && times.iter().all(|&time| time == 0.0) {
            let cause = format!("{label} has {} key times that are all zero", times.len());
            return Err(damaged(cause).of_kind(Kind::BrokenKeys));
        }
        if let Some(time) =
            [times.first(), times.last()].into_iter().flatten().find(|t| t.abs() > limits::KEY_TIME)
        {
            let limit = limits::KEY_TIME;
            return Err(limits::exceeded(format!(
                "{label} has a key at {time} s, past the limit of {limit} s"
            )));
        }
        super::keys::separate(&mut times);
        Ok(times.into())
    }
}

/// Why a channel cannot be played, if it cannot.
pub(super) fn fault(channel: &Channel) -> Option<&'static str> {
    let values = channel.times.len() * if channel.interpolation == Interpolation::Cubic { 3 } else { 1 };
    let width = match channel.property {
        Property::Translation | Property::Scale => 3,
        Property::Rotation => 4,
        Property::Weights => channel.values.len().checked_div(values).unwrap_or(0).max(1),
    };
    if values == 0 || channel.values.len() != values * width {
        return Some("does not have one value for each key time");
    }
    (!all_finite(&channel.values)).then_some("has a key that is NaN or infinite")
}

/// A rotation channel with a key of four zeros, which is no rotation. A node that is hidden by a scale of 0 is
/// let off, since exporters find no rotation in its matrix.
fn zeroed(channels: &[Channel]) -> Option<&Channel> {
    let has_zero_key = |channel: &Channel| {
        let (skip, step) = if channel.interpolation == Interpolation::Cubic { (1, 3) } else { (0, 1) };
        channel.values.as_chunks::<4>().0.iter().skip(skip).step_by(step).any(|key| *key == [0.0; 4])
    };
    let is_hidden = |node: usize| {
        let scales = channels.iter().filter(|c| c.node == node && c.property == Property::Scale);
        scales.flat_map(|channel| &channel.values).any(|&scale| scale == 0.0)
    };
    let zeroed: Vec<_> =
        channels.iter().filter(|c| c.property == Property::Rotation && has_zero_key(c)).collect();
    // Damage zeroes the scales too, but of more nodes than a clip hides.
    let is_damage = |channel: &&Channel| zeroed.len() > MOST_HIDDEN || !is_hidden(channel.node);
    zeroed.iter().copied().find(is_damage)
}

fn facts(extras: Option<&RawValue>, label: &str) -> Result<Option<ClipFacts>> {
    // Extras need not be an object.
    let extras = extras.and_then(|extras| Object::parse(extras.get()).ok()).unwrap_or_default();
    let Some(text) = extras.get("clipwright") else { return Ok(None) };
    let malformed = |error| {
        Error::new(
            format!("{label}: extras.clipwright is malformed: {error}"),
            "correct or remove that member",
        )
    };
    let stored: Value = serde_json::from_str(text).map_err(malformed)?;
    let known = ClipFacts::default().version;
    if let Some(version) = stored["version"].as_u64().filter(|&version| version > known.into()) {
        let cause = format!("{label}: extras.clipwright is version {version}, and only {known} can be read");
        return Err(Error::new(cause, "update clipwright"));
    }
    serde_json::from_value(stored).map_err(malformed)
}
