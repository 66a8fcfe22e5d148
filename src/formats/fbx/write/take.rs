//! Clips as animation stacks.

use glam::{DVec3, Quat};

use super::element::{field, properties, property};
use super::{CM_PER_METRE, Id, Scene, euler};
use crate::rig::{Channel, Clip, Property, Skeleton};

const TICKS_PER_SECOND: i64 = 46_186_158_000;
/// Linear interpolation, with automatic tangents.
const LINEAR: i32 = 0x104;
/// No slopes, and both tangent weights at a third, packed as two 16-bit ten-thousandths.
const KEY_DATA: [f32; 4] = [0.0, 0.0, f32::from_bits(3333 << 16 | 3333), 0.0];

/// What a clip's channels point at, by node index.
pub(super) struct Targets<'a> {
    pub skeleton: &'a Skeleton,
    pub models: &'a [Id],
    pub morphs: &'a [Vec<Id>],
}

/// Returns the clip's length in ticks.
pub(super) fn add(scene: &mut Scene, clip: &Clip, targets: &Targets, fps: u32) -> i64 {
    let frame = TICKS_PER_SECOND / i64::from(fps);
    let end = frame * clip.channels.first().map_or(0, |channel| channel.times.len() as i64 - 1);
    let span = [("LocalStart", 0), ("LocalStop", end), ("ReferenceStart", 0), ("ReferenceStop", end)];
    let span = properties(span.map(|(name, ticks)| property(name, "KTime", "").value(ticks)));
    let stack = scene.add(["AnimationStack", "AnimStack", ""], &clip.name, [span]);
    // Autodesk's SDK needs the layer to have a child.
    let id = scene.add(["AnimationLayer", "AnimLayer", ""], &clip.name, [properties([])]);
    scene.connect(id, stack);

    let mut layer = Layer { scene, id, frame };
    for channel in &clip.channels {
        let model = targets.models[channel.node];
        match channel.property {
            Property::Translation => {
                layer.add_xyz(model, ["Lcl Translation", "T"], &channel.values, CM_PER_METRE)
            }
            Property::Scale => layer.add_xyz(model, ["Lcl Scaling", "S"], &channel.values, 1.0),
            Property::Rotation => {
                let angles = angles(channel, targets.skeleton.nodes[channel.node].rest.rotation);
                layer.add_xyz(model, ["Lcl Rotation", "R"], &angles, 1.0);
            }
            Property::Weights => {
                for (at, &morph) in targets.morphs[channel.node].iter().enumerate() {
                    layer.add_number(
                        morph,
                        "DeformPercent",
                        column(&channel.values, at, channel.width(), 100.0),
                    );
                }
            }
        }
    }
    for (name, keys) in clip.facts.iter().flat_map(|facts| &facts.curves) {
        layer.add_number(targets.models[0], name, keys.iter().map(|[_, value]| *value).collect());
    }
    end
}

/// Euler angles, three per key, that follow the pre-rotation `rest`.
fn angles(channel: &Channel, rest: Quat) -> Vec<f32> {
    let undo = rest.as_dquat().inverse();
    let mut angles = DVec3::ZERO;
    let keys = channel.values.as_chunks::<4>().0.iter().flat_map(|&key| {
        angles = euler::degrees(undo * Quat::from_array(key).as_dquat(), angles);
        angles.as_vec3().to_array()
    });
    keys.collect()
}

fn column(values: &[f32], at: usize, width: usize, factor: f64) -> Vec<f32> {
    values.iter().skip(at).step_by(width).map(|&value| (f64::from(value) * factor) as f32).collect()
}

struct Layer<'a> {
    scene: &'a mut Scene,
    id: Id,
    /// Ticks per frame.
    frame: i64,
}

impl Layer<'_> {
    fn add_xyz(&mut self, target: Id, names: [&str; 2], values: &[f32], factor: f64) {
        let curves =
            ["X", "Y", "Z"].into_iter().enumerate().map(|(at, axis)| (axis, column(values, at, 3, factor)));
        self.add(target, names, curves.collect());
    }

    fn add_number(&mut self, target: Id, name: &str, values: Vec<f32>) {
        self.add(target, [name, name], vec![(name, values)]);
    }

    /// Drives a property with one curve per component, each with a value per frame.
    fn add(&mut self, target: Id, [driven, label]: [&str; 2], curves: Vec<(&str, Vec<f32>)>) {
        let defaults = (curves.iter())
            .map(|(part, values)| property(&format!("d|{part}"), "Number", "A").value(f64::from(values[0])));
        let node = self.scene.add(["AnimationCurveNode", "AnimCurveNode", ""], label, [properties(defaults)]);
        self.scene.connect(node, self.id);
        self.scene.drive(node, target, driven);
        for (part, values) in curves {
            // In centimetres, degrees, percent or a factor, this is rounding noise.
            let still = values.iter().all(|value| (value - values[0]).abs() < 5e-5);
            let frames = (0..values.len()).step_by(if still { values.len().max(2) - 1 } else { 1 });
            let curve = self.scene.add(
                ["AnimationCurve", "AnimCurve", ""],
                "",
                [
                    field("Default", f64::from(values[0])),
                    field("KeyVer", 4008),
                    field(
                        "KeyTime",
                        frames.clone().map(|frame| frame as i64 * self.frame).collect::<Vec<_>>(),
                    ),
                    field("KeyValueFloat", frames.clone().map(|frame| values[frame]).collect::<Vec<_>>()),
                    field("KeyAttrFlags", vec![LINEAR]),
                    field("KeyAttrDataFloat", KEY_DATA.to_vec()),
                    field("KeyAttrRefCount", vec![frames.len() as i32]),
                ],
            );
            self.scene.drive(curve, node, &format!("d|{part}"));
        }
    }
}
