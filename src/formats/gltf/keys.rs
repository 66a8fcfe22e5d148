//! Clips as animations: keys made valid, and stored once however often they repeat.

use std::borrow::Cow;
use std::fmt::Write;
use std::hash::{Hash, Hasher};

use foldhash::{HashMap, HashMapExt};
use glam::Vec4;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::accessor::all_finite;
use super::animation::fault;
use super::draft::{Draft, float_bytes, shape};
use super::json::Object;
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

/// The contents of one accessor.
struct Track<'a> {
    numbers: Cow<'a, [f32]>,
    /// 0 for times, which need bounds and so are never shared with values.
    width: usize,
    /// Worked out in parallel, ahead of the serial search for repeats.
    hash: u64,
}

impl<'a> Track<'a> {
    fn new(numbers: Cow<'a, [f32]>, width: usize) -> Self {
        let mix = |hash: u64, bits: u64| (hash.rotate_left(23) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = numbers.iter().fold(width as u64 + 1, |hash, number| mix(hash, number.to_bits().into()));
        Self { numbers, width, hash }
    }
}

impl Hash for Track<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl PartialEq for Track<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.width == other.width
            && bytemuck::cast_slice::<f32, u32>(&self.numbers)
                == bytemuck::cast_slice::<f32, u32>(&other.numbers)
    }
}

impl Eq for Track<'_> {}

/// A channel ready to be stored.
struct Keys<'a> {
    channel: &'a Channel,
    interpolation: Interpolation,
    times: Track<'a>,
    values: Track<'a>,
}

impl<'a> Keys<'a> {
    /// `delay` is added to every time.
    fn of(channel: &'a Channel, delay: f32) -> Self {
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
        if channel.property == Property::Rotation {
            tidy_rotations(&mut values, interpolation);
        }
        let width = if channel.property == Property::Weights { 1 } else { channel.width() };
        Self { channel, interpolation, times: Track::new(times, 0), values: Track::new(values, width) }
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
    Ok(clip.channels.iter().map(|channel| Keys::of(channel, delay)).collect())
}

/// Stores the clips' keys in one new view, and returns each clip's animation as JSON text.
/// `extras` holds, for as many clips as it has entries, the JSON that their facts are to join.
pub(super) fn animations(
    draft: &mut Draft,
    clips: &[Clip],
    extras: &[Option<String>],
) -> Result<Vec<String>> {
    if clips.is_empty() {
        return Ok(Vec::new());
    }
    let nodes = draft.count("nodes");
    let prepared: Vec<_> = clips.par_iter().map(|clip| prepare(clip, nodes)).collect();
    let prepared = prepared.into_iter().collect::<Result<Vec<_>>>()?;

    let (view, first) = (draft.count("bufferViews"), draft.count("accessors"));
    let mut known: HashMap<&Track, usize> = HashMap::with_capacity(prepared.iter().map(Vec::len).sum());
    let (mut tracks, mut length) = (Vec::new(), 0);
    let mut accessor = |track| {
        *known.entry(track).or_insert_with(|| {
            tracks.push((track, length));
            length += size_of_val(&*track.numbers);
            first + tracks.len() - 1
        })
    };
    let samplers: Vec<Vec<_>> = prepared
        .iter()
        .map(|clip| clip.iter().map(|keys| [accessor(&keys.times), accessor(&keys.values)]).collect())
        .collect();

    draft.push("bufferViews", json!({ "buffer": 0, "byteOffset": draft.end(), "byteLength": length }));
    let mut bytes = Vec::with_capacity(length);
    for (track, _) in &tracks {
        if cfg!(target_endian = "little") {
            bytes.extend_from_slice(bytemuck::cast_slice(&track.numbers));
        } else {
            bytes.extend(float_bytes(&track.numbers));
        }
    }
    draft.store(bytes);
    let accessors = tracks.par_iter().map(|&(track, offset)| accessor_json(track, view, offset).into());
    draft.list("accessors").extend(accessors.collect::<Vec<Cow<str>>>());
    let animation = |index: usize| {
        let extras = extras.get(index).and_then(Option::as_deref);
        animation_json(&clips[index], &prepared[index], &samplers[index], extras)
    };
    Ok((0..clips.len()).into_par_iter().map(animation).collect())
}

fn accessor_json(track: &Track, view: usize, offset: usize) -> String {
    let width = track.width.max(1);
    let (count, shape) = (track.numbers.len() / width, shape(width));
    let mut text = String::with_capacity(144);
    let _ = write!(
        text,
        r#"{{"bufferView":{view},"byteOffset":{offset},"componentType":5126,"count":{count},"type":"{shape}""#
    );
    if track.width == 0 {
        // As doubles, the bounds equal the stored floats in any reader.
        let [min, max] = [0, count - 1].map(|key| Value::from(f64::from(track.numbers[key])));
        let _ = write!(text, r#","min":[{min}],"max":[{max}]"#);
    }
    text + "}"
}

fn animation_json(clip: &Clip, keys: &[Keys], accessors: &[[usize; 2]], extras: Option<&str>) -> String {
    let (mut channels, mut samplers) = (String::new(), String::new());
    for (index, (keys, [input, output])) in keys.iter().zip(accessors).enumerate() {
        let comma = if index > 0 { "," } else { "" };
        let (node, path) = (keys.channel.node, path(keys.channel.property));
        let interpolation = match keys.interpolation {
            Interpolation::Step => "STEP",
            Interpolation::Linear => "LINEAR",
            Interpolation::Cubic => "CUBICSPLINE",
        };
        let _ =
            write!(channels, r#"{comma}{{"sampler":{index},"target":{{"node":{node},"path":"{path}"}}}}"#);
        let _ = write!(
            samplers,
            r#"{comma}{{"input":{input},"output":{output},"interpolation":"{interpolation}"}}"#
        );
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
