//! Clips as animations, with their keys made valid.

use std::borrow::Cow;
use std::fmt::Write;

use glam::Vec4;
use indexmap::IndexSet;
use rayon::prelude::*;
use serde_json::Value;

use super::accessor::all_finite;
use super::animation::fault;
use super::json::Object;
use super::store::{Kind, Store, Track};
use crate::rig::{Channel, Clip, Interpolation, Property};
use crate::{Error, Result};

pub(super) fn path(property: Property) -> &'static str {
    match property {
        Property::Translation => "translation",
        Property::Rotation => "rotation",
        Property::Scale => "scale",
        Property::Weights => "weights",
    }
}

/// Makes times rise strictly, by the least step that an `f32` allows. Two keys at one time are a cut.
pub(super) fn separate(times: &mut [f32]) {
    for key in 1..times.len() {
        if times[key] <= times[key - 1] {
            // Not a subnormal step, whose reciprocal is infinite.
            times[key] = times[key - 1].next_up().max(times[key - 1] + 1e-9);
        }
    }
}

/// A channel ready to be stored.
struct Keys<'a> {
    channel: &'a Channel,
    interpolation: Interpolation,
    times: Track<'a>,
    values: Track<'a>,
}

impl<'a> Keys<'a> {
    /// `delay` is added to every time. `packed` stands for the values, unless it is empty.
    fn of(channel: &'a Channel, packed: &'a [u32], delay: f32) -> Self {
        let mut times = Cow::from(&*channel.times);
        if delay > 0.0 || !times.is_sorted_by(|a, b| a < b) {
            times.to_mut().iter_mut().for_each(|time| *time += delay);
            separate(times.to_mut());
        }
        let (mut interpolation, mut values) = (channel.interpolation, Cow::from(&channel.values));
        if interpolation == Interpolation::Cubic && times.len() == 1 {
            // glTF wants two keys for a spline.
            interpolation = Interpolation::Step;
            values = channel.values[channel.width()..2 * channel.width()].into();
        }
        let values = match (channel.property, packed) {
            (Property::Rotation, []) => {
                tidy_rotations(&mut values, interpolation);
                Track::of_floats(Kind::Floats(4), values)
            }
            (Property::Weights, _) => Track::of_floats(Kind::Floats(1), values),
            (_, []) => Track::of_floats(Kind::Floats(3), values),
            (Property::Rotation, _) => Track::new(Kind::Rotations, packed.into()),
            _ => Track::new(Kind::Vectors, packed.into()),
        };
        Self { channel, interpolation, times: Track::of_floats(Kind::Times, times), values }
    }
}

/// Puts each key in the hemisphere of the one before, and rescales any that is far from unit length.
fn tidy_rotations(values: &mut Cow<[f32]>, interpolation: Interpolation) {
    /// In squared length. Quantised keys are nearer than this, and stay exact.
    const NEARLY_UNIT: f32 = 2e-3;
    let (size, value_at) = if interpolation == Interpolation::Cubic { (12, 4) } else { (4, 0) };
    let mut before = Vec4::ZERO;
    for key in (0..values.len()).step_by(size) {
        let mut value = Vec4::from_slice(&values[key + value_at..]);
        if value.dot(before) < 0.0 {
            value = -value;
            values.to_mut()[key..key + size].iter_mut().for_each(|number| *number = -*number);
        }
        if (value.length_squared() - 1.0).abs() > NEARLY_UNIT {
            value = value.normalize_or(Vec4::W);
            value.write_to_slice(&mut values.to_mut()[key + value_at..]);
        }
        before = value;
    }
}

fn prepare(clip: &Clip, nodes: usize) -> Result<Vec<Keys<'_>>> {
    let refuse = |why: &str| {
        Error::new(
            format!("clip \"{}\" cannot be written: it {why}", clip.name),
            "leave it out, or export it again",
        )
    };
    if clip.channels.is_empty() {
        return Err(refuse("moves nothing"));
    }
    let mut targets: Vec<_> = clip.channels.iter().map(|channel| (channel.node, channel.property)).collect();
    targets.sort_unstable();
    if !targets.is_sorted_by(|a, b| a < b) || targets.last().is_some_and(|&(node, _)| node >= nodes) {
        return Err(refuse("keys a node twice, or a node that does not exist"));
    }
    if let Some(fault) = clip.channels.iter().find_map(fault) {
        return Err(refuse(fault));
    }
    if !clip.channels.iter().all(|channel| all_finite(&channel.times)) {
        return Err(refuse("has a key time that is NaN or infinite"));
    }
    // glTF has no time before 0.
    let delay = (-clip.start()).max(0.0);
    let packed = clip.packed.iter().map(Vec::as_slice).chain(std::iter::repeat(&[][..]));
    Ok(clip.channels.iter().zip(packed).map(|(channel, packed)| Keys::of(channel, packed, delay)).collect())
}

/// Stores the clips' keys, and returns each clip's animation as JSON text. The file has so many `nodes`.
/// `extras` holds, for as many clips as it has entries, the JSON that their facts are to join.
pub(super) fn animations<'a>(
    store: &mut Store<'a>,
    nodes: usize,
    clips: &'a [Clip],
    extras: &[Option<String>],
) -> Result<Vec<String>> {
    let prepared: Vec<_> = clips.par_iter().map(|clip| prepare(clip, nodes)).collect();
    let mut stored = |Keys { channel, interpolation, times, values }| {
        (channel, (store.add(times), store.add(values), interpolation))
    };
    let samplers = prepared.into_iter().map(|keys| Ok(keys?.into_iter().map(&mut stored).collect()));
    let samplers: Vec<Vec<_>> = samplers.collect::<Result<_>>()?;
    let animation = |index: usize| {
        animation_json(&clips[index], &samplers[index], extras.get(index).and_then(Option::as_deref))
    };
    Ok((0..clips.len()).into_par_iter().map(animation).collect())
}

/// The accessors of the times and the values, and how they are blended.
type Sampler = (usize, usize, Interpolation);

/// Channels with the same keys share a sampler, and nothing is written that is glTF's default.
fn animation_json(clip: &Clip, keys: &[(&Channel, Sampler)], extras: Option<&str>) -> String {
    let (mut channels, mut samplers, mut known) = (String::new(), String::new(), IndexSet::new());
    let comma = |list: &String| if list.is_empty() { "" } else { "," };
    for &(channel, (input, output, interpolation)) in keys {
        let interpolation = match interpolation {
            Interpolation::Step => r#","interpolation":"STEP""#,
            Interpolation::Linear => "",
            Interpolation::Cubic => r#","interpolation":"CUBICSPLINE""#,
        };
        let ((index, is_new), node, path) =
            (known.insert_full((input, output, interpolation)), channel.node, path(channel.property));
        let _ = write!(
            channels,
            r#"{}{{"sampler":{index},"target":{{"node":{node},"path":"{path}"}}}}"#,
            comma(&channels)
        );
        if is_new {
            let _ = write!(
                samplers,
                r#"{}{{"input":{input},"output":{output}{interpolation}}}"#,
                comma(&samplers)
            );
        }
    }
    let extras = match &clip.facts {
        None => extras.map(str::to_owned),
        Some(facts) => {
            let mut object = extras.map_or(Ok(Object::default()), Object::parse).unwrap_or_else(|_| {
                // Extras that are no object have no room for the facts, so they move one level down.
                Object::parse(&format!(r#"{{"value":{}}}"#, extras.unwrap_or("null"))).unwrap_or_default()
            });
            object.set("clipwright", facts);
            Some(object.to_string())
        }
    };
    let extras = extras.map(|extras| format!(r#","extras":{extras}"#)).unwrap_or_default();
    let name = Value::from(clip.name.as_str());
    format!(r#"{{"name":{name},"channels":[{channels}],"samplers":[{samplers}]{extras}}}"#)
}
