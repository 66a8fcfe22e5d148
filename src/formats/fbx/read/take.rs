//! Takes, baked to glTF's linear keys.

use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::mesh::blend_channels;
use super::nodes::{Tree, index};
use super::{allocator, explain, not_finite, quat, vec3};
use crate::Result;
use crate::rig::{Channel, Clip, Interpolation, Property, slerp};

/// Samples a second along curved segments. Takes that are keyed on every frame keep their own keys.
const RESAMPLE_HZ: f64 = 60.0;
/// Seconds. Keys closer than this to an end of the take are that end.
const SAME_TIME: f64 = 1e-5;

fn is_stage_gear(node: &ufbx::Node) -> bool {
    use ufbx::ElementType::*;
    let gear = matches!(node.attrib_type, Camera | Light | StereoCamera | CameraSwitcher);
    gear && node.children.is_empty()
}

/// The curves that move or morph anything but cameras and lights.
fn curves(stack: &ufbx::AnimStack) -> impl Iterator<Item = &ufbx::AnimCurve> {
    let counts = |prop: &&ufbx::AnimProp| match ufbx::as_node(&prop.element) {
        Some(node) => prop.prop_name.starts_with("Lcl ") && !is_stage_gear(node),
        None => prop.element.type_ == ufbx::ElementType::BlendChannel,
    };
    let props = stack.layers.iter().flat_map(|layer| &layer.anim_props).filter(counts);
    let curves = props.flat_map(|prop| &prop.anim_value.curves).flatten();
    curves.map(|curve| &**curve).filter(|curve| !curve.keyframes.is_empty())
}

pub(super) fn moves(stack: &ufbx::AnimStack) -> bool {
    curves(stack).any(|curve| curve.max_value - curve.min_value > 1e-4)
}

/// The seconds that a take covers: its own range, less any part before its first key or after its last.
/// Exporters often write the editor's whole timeline as the range, or none.
pub(super) fn range(stack: &ufbx::AnimStack) -> Option<Range<f64>> {
    let spans = curves(stack).map(|curve| curve.min_time..curve.max_time);
    let keys = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
    let shared = keys.start.max(stack.time_begin)..keys.end.min(stack.time_end);
    Some(if shared.is_empty() { keys } else { shared })
}

pub(super) fn bake(
    scene: &ufbx::Scene,
    stack: &ufbx::AnimStack,
    tree: &Tree,
    memory_limit: usize,
) -> Result<Clip> {
    let name = stack.element.name.to_string();
    let Some(range) = range(stack) else { return Ok(Clip { name, ..Clip::default() }) };
    let options = ufbx::BakeOpts {
        temp_allocator: allocator(memory_limit),
        result_allocator: allocator(memory_limit),
        resample_rate: RESAMPLE_HZ,
        max_keyframe_segments: 1024,
        ..Default::default()
    };
    let baked = ufbx::bake_anim(scene, &stack.anim, options).map_err(explain)?;
    let mut keys = Keys { range, channels: Vec::new() };
    for track in &baked.nodes {
        let source = &scene.nodes[track.typed_id as usize];
        let Some(node) = index(source).filter(|_| !is_stage_gear(source)) else { continue };
        let rest = tree.skeleton.nodes[node].rest;
        keys.add_vectors(node, Property::Translation, &track.translation_keys, rest.translation, |value| {
            tree.translation(node, value)
        });
        let rotations: Vec<_> = track.rotation_keys.iter().map(|key| (key.time, quat(key.value))).collect();
        let mut before = Quat::IDENTITY;
        keys.add(node, Property::Rotation, &rotations, slerp, |&turn| {
            before = if turn.dot(before) < 0.0 { -turn } else { turn };
            before.normalize().to_array()
        });
        keys.add_vectors(node, Property::Scale, &track.scale_keys, rest.scale, |value| {
            tree.scale(node, value)
        });
    }
    for node in &scene.nodes {
        if let (Some(mesh), Some(node)) = (node.mesh.as_deref(), index(node)) {
            keys.add_morphs(node, mesh, stack, &baked);
        }
    }
    let finite =
        |channel: &&Channel| channel.values.iter().chain(&*channel.times).all(|value| value.is_finite());
    match keys.channels.iter().find(|channel| !finite(channel)) {
        Some(bad) => {
            Err(not_finite(format_args!("a key of {} in \"{name}\"", tree.skeleton.label(bad.node))))
        }
        None => Ok(Clip { name, channels: keys.channels, facts: None, ..Clip::default() }),
    }
}

struct Keys {
    range: Range<f64>,
    channels: Vec<Channel>,
}

impl Keys {
    /// Adds a channel that runs from the start of the range to its end.
    fn add<T: Clone, Values: IntoIterator<Item = f32>>(
        &mut self,
        node: usize,
        property: Property,
        keys: &[(f64, T)],
        blend: impl Fn(T, T, f32) -> T,
        mut flatten: impl FnMut(&T) -> Values,
    ) {
        let Range { start, end } = self.range;
        let Some(last) = keys.last() else { return };
        let at = |time: f64| match keys.partition_point(|key| key.0 <= time) {
            0 => (time, keys[0].1.clone()),
            next if next == keys.len() => (time, last.1.clone()),
            next => {
                let ((from_time, from), (to_time, to)) = (keys[next - 1].clone(), keys[next].clone());
                (time, blend(from, to, ((time - from_time) / (to_time - from_time)) as f32))
            }
        };
        let inside = keys.iter().filter(|key| key.0 > start + SAME_TIME && key.0 < end - SAME_TIME);
        let (mut times, mut values) = (Vec::with_capacity(keys.len()), Vec::with_capacity(4 * keys.len()));
        for (time, value) in [&at(start)].into_iter().chain(inside).chain([&at(end)]) {
            let time = (time - start) as f32;
            if times.last().is_none_or(|&last| time > last) {
                times.push(time);
                values.extend(flatten(value));
            }
        }
        let shared = self.channels.iter().rev().take(3).find(|channel| *channel.times == *times);
        let times = shared.map_or_else(|| Arc::from(&*times), |channel| channel.times.clone());
        self.channels.push(Channel { node, property, interpolation: Interpolation::Linear, times, values });
    }

    /// Leaves out a track that only repeats the node's default, as most translations and scales do.
    fn add_vectors(
        &mut self,
        node: usize,
        property: Property,
        keys: &[ufbx::BakedVec3],
        rest: Vec3,
        convert: impl Fn(Vec3) -> Vec3,
    ) {
        let keys: Vec<_> = keys.iter().map(|key| (key.time, convert(vec3(key.value)))).collect();
        if !keys.iter().all(|(_, value)| value.abs_diff_eq(rest, 1e-6 * rest.length())) {
            self.add(node, property, &keys, Vec3::lerp, Vec3::to_array);
        }
    }

    fn add_morphs(
        &mut self,
        node: usize,
        mesh: &ufbx::Mesh,
        stack: &ufbx::AnimStack,
        baked: &ufbx::BakedAnim,
    ) {
        let tracks = blend_channels(mesh).filter_map(|channel| {
            baked.elements.iter().find(|element| element.element_id == channel.element.element_id)
        });
        let mut times: Vec<_> = tracks
            .flat_map(|element| &element.props)
            .flat_map(|prop| &prop.keys)
            .map(|key| key.time)
            .collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let weights = |time: f64| -> Vec<f32> {
            let weight = |channel| ufbx::evaluate_blend_weight(&stack.anim, channel, time);
            blend_channels(mesh).flat_map(|channel| shape_weights(channel, weight(channel))).collect()
        };
        let keys: Vec<_> = times.into_iter().map(|time| (time, weights(time))).collect();
        if keys.first().is_some_and(|(_, weights)| !weights.is_empty()) {
            let blend = |a: Vec<f32>, b: Vec<f32>, t| a.iter().zip(b).map(|(a, b)| a + (b - a) * t).collect();
            self.add(node, Property::Weights, &keys, blend, Vec::clone);
        }
    }
}

/// Shares a channel's weight between the two of its shapes that it lies between. The base mesh is at 0.
fn shape_weights(channel: &ufbx::BlendChannel, weight: f64) -> Vec<f32> {
    let shapes = channel.keyframes.iter().enumerate().map(|(at, key)| (key.target_weight, Some(at)));
    let mut stops: Vec<_> = shapes.chain([(0.0, None)]).collect();
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut weights = vec![0.0; channel.keyframes.len()];
    if let Some(pair) = stops.windows(2).find(|pair| weight <= pair[1].0).or(stops.windows(2).last()) {
        let t = ((weight - pair[0].0) / (pair[1].0 - pair[0].0).max(1e-9)) as f32;
        for (shape, fraction) in [(pair[0].1, 1.0 - t), (pair[1].1, t)] {
            shape.into_iter().for_each(|shape| weights[shape] = fraction);
        }
    }
    weights
}
