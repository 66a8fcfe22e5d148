//! Keyed motion, and the one pose evaluator. It follows glTF's rules, whatever format the keys came from.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::Transform;
use super::facts::ClipFacts;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    /// Morph target weights.
    Weights,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Each key holds an in-tangent, a value and an out-tangent.
    Cubic,
}

/// Readers guarantee at least one key, finite numbers, rising times and whole keys in `values`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// Seconds.
    pub times: Arc<[f32]>,
    /// Key after key. Rotations are `x, y, z, w`.
    pub values: Vec<f32>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Clip {
    pub name: String,
    pub channels: Vec<Channel>,
    /// What `extras.clipwright` holds, or is to hold.
    pub facts: Option<ClipFacts>,
    /// Of a compressed clip, per channel: the quantised words that its values decode from, if it has any.
    pub packed: Vec<Vec<u32>>,
}

impl Clip {
    /// The time of the first key, which need not be 0.
    pub fn start(&self) -> f32 {
        self.channels.iter().map(|channel| channel.times[0]).reduce(f32::min).unwrap_or(0.0)
    }

    /// Seconds from the first key to the last.
    pub fn duration(&self) -> f32 {
        let end = self.channels.iter().map(|channel| channel.times[channel.times.len() - 1]).reduce(f32::max);
        end.map_or(0.0, |end| end - self.start())
    }
}

impl Channel {
    /// Numbers in one value.
    pub fn width(&self) -> usize {
        self.values.len() / self.times.len() / if self.interpolation == Interpolation::Cubic { 3 } else { 1 }
    }

    /// A translation or a unit rotation at each of these rising times.
    pub fn sampled(&self, times: &[f32]) -> Vec<Vec4> {
        let (width, mut key) = (self.width(), 0);
        let sample = |&time: &f32| {
            let mut value = [0.0; 4];
            key = self.key_at(time, key);
            self.evaluate(key, time, &mut value[..width]);
            if width == 4 { unit(Quat::from_array(value)).into() } else { Vec4::from(value) }
        };
        times.iter().map(sample).collect()
    }

    /// The key at or before `time`, searched from the key `hint`.
    #[inline]
    fn key_at(&self, time: f32, hint: usize) -> usize {
        let holds = |key: usize| self.times.get(key + 1).is_none_or(|&next| time < next);
        if self.times[hint] <= time
            && let Some(key) = (hint..hint + 3).find(|&key| holds(key))
        {
            return key;
        }
        self.times.partition_point(|&key| key <= time).saturating_sub(1)
    }

    /// Writes the value at `time` into `out`, which is as long as one value. Clamps outside the keys.
    #[inline]
    fn evaluate(&self, key: usize, time: f32, out: &mut [f32]) {
        let width = out.len();
        let value = |index: usize| &self.values[index * width..(index + 1) * width];
        let cubic = self.interpolation == Interpolation::Cubic;
        if key + 1 == self.times.len() || time <= self.times[key] || self.interpolation == Interpolation::Step
        {
            return out.copy_from_slice(value(if cubic { 3 * key + 1 } else { key }));
        }
        let interval = self.times[key + 1] - self.times[key];
        let t = (time - self.times[key]) / interval;
        if cubic {
            let (t2, t3) = (t * t, t * t * t);
            let hermite = [
                2.0 * t3 - 3.0 * t2 + 1.0,
                (t3 - 2.0 * t2 + t) * interval,
                (t3 - t2) * interval,
                3.0 * t2 - 2.0 * t3,
            ];
            for (i, out) in out.iter_mut().enumerate() {
                *out = (0..4).map(|part| hermite[part] * value(3 * key + 1 + part)[i]).sum();
            }
        } else if self.property == Property::Rotation {
            slerp(Quat::from_slice(value(key)), Quat::from_slice(value(key + 1)), t).write_to_slice(out);
        } else {
            for ((out, from), to) in out.iter_mut().zip(value(key)).zip(value(key + 1)) {
                *out = from + (to - from) * t;
            }
        }
    }
}

/// The shortest way round. Neighbouring keys are close, where a straight blend is as exact and far cheaper.
#[inline]
pub(crate) fn slerp(from: Quat, to: Quat, t: f32) -> Quat {
    const CLOSE: f32 = 0.9995; // 3.6° apart: the two blends differ by under 0.0001°
    let dot = from.dot(to);
    let (to, dot) = if dot < 0.0 { (-to, -dot) } else { (to, dot) };
    if dot > CLOSE {
        return unit(from + (to - from) * t);
    }
    let angle = dot.acos();
    unit(from * ((1.0 - t) * angle).sin() + to * (t * angle).sin())
}

#[inline]
fn unit(rotation: Quat) -> Quat {
    Quat::from_vec4(glam::Vec4::from(rotation).normalize_or(glam::Vec4::W))
}

/// Poses a skeleton from a clip. It is quickest when times rise, and allocates nothing per call.
pub(crate) struct Sampler<'a> {
    /// Each channel with the key that it last used.
    channels: Vec<(&'a Channel, usize)>,
    start: f32,
}

impl<'a> Sampler<'a> {
    pub fn new(clip: &'a Clip) -> Self {
        Self { channels: clip.channels.iter().map(|channel| (channel, 0)).collect(), start: clip.start() }
    }

    /// A sampler that leaves every node alone but these.
    pub fn only(clip: &'a Clip, nodes: &[usize]) -> Self {
        let mut sampler = Self::new(clip);
        sampler.channels.retain(|(channel, _)| nodes.contains(&channel.node));
        sampler
    }

    /// Overwrites the keyed parts of `pose`. `time` counts from the clip's first key.
    pub fn sample(&mut self, time: f32, pose: &mut [Transform]) {
        let time = time + self.start;
        for (channel, key) in &mut self.channels {
            *key = channel.key_at(time, *key);
            let local = &mut pose[channel.node];
            let vector = || {
                let mut value = [0.0; 3];
                channel.evaluate(*key, time, &mut value);
                Vec3::from(value)
            };
            match channel.property {
                Property::Translation => local.translation = vector(),
                Property::Scale => local.scale = vector(),
                Property::Rotation => {
                    let mut value = [0.0; 4];
                    channel.evaluate(*key, time, &mut value);
                    local.rotation = unit(Quat::from_array(value));
                }
                Property::Weights => {}
            }
        }
    }

    /// The morph weights of the mesh on `node`, if the clip keys them.
    pub fn morph_weights(&self, node: usize, time: f32) -> Option<Vec<f32>> {
        let (channel, _) =
            self.channels.iter().find(|(c, _)| c.node == node && c.property == Property::Weights)?;
        let mut weights = vec![0.0; channel.width()];
        channel.evaluate(channel.key_at(time + self.start, 0), time + self.start, &mut weights);
        Some(weights)
    }
}
