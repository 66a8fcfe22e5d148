//! Thins and quantises a clip's keys, as far as the skin stays within the bounds that baking has.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, BVec3, Quat, Vec3, Vec4};
use rayon::prelude::*;

use super::bake::{BODY_ERROR, FOOT_ERROR};
use super::reduce;
use crate::rig::{Body, Bone, Channel, Character, Clip, Interpolation, Property, Sampler, Transform, slerp};

/// The part of a bound that one joint may use, tried in turn. The errors of a chain seldom line up.
const SHARES: [f32; 4] = [0.36, 0.26, 0.16, 0.06];
/// A quantisation step, in tolerances.
const STEP: f32 = 1.2;
/// Metres round a joint that stand in for a mesh.
const WITHOUT_A_MESH: f32 = 0.05;

/// Leaves each clip with the values that a reader will decode, so that the checks judge those.
pub(crate) fn compress(character: &Character, body: Option<&Body>, clips: &mut [Clip]) {
    let compressor = Compressor::new(character, body);
    clips.par_iter_mut().for_each(|clip| compressor.apply(clip));
}

pub(crate) struct Compressor<'a> {
    character: &'a Character,
    probes: Vec<Probe>,
    /// Per node, the turn (rad) and the shift (in its parent's units) that take something to its bound.
    slack: Vec<[f32; 2]>,
}

/// The corners of the box round what a node moves most, in its space, and how far they may stray.
struct Probe {
    node: usize,
    corners: [Vec3; 8],
    bound: f32,
}

impl<'a> Compressor<'a> {
    pub fn new(character: &'a Character, body: Option<&Body>) -> Self {
        let skeleton = &character.skeleton;
        let world = body.map_or_else(|| skeleton.world(&skeleton.rest_pose()), |body| body.world.clone());
        let (low, high) = crate::rig::skinning::bounds(world.iter().map(|matrix| matrix.translation.into()));
        let metre = body.map_or((high - low).max_element().max(1e-3) / 1.8, |body| 100.0 * body.cm());
        let size = |matrix: &Affine3A| matrix.matrix3.x_axis.length().max(1e-9);
        let bare = |node: usize| {
            Vec3::splat(if character.meshes.is_empty() {
                WITHOUT_A_MESH * metre / size(&world[node])
            } else {
                0.0
            })
        };
        let mut boxes: Vec<_> = (0..skeleton.len()).map(|node| [-bare(node), bare(node)]).collect();
        for mesh in &character.meshes {
            for vertex in 0..mesh.positions.len() {
                let ([low, high], place) =
                    (&mut boxes[character.owner(mesh, vertex).0], character.in_owner(mesh, vertex));
                (*low, *high) = (low.min(place), high.max(place));
            }
        }
        // The lowest joint that a leg has carries its sole.
        let is_sole = |node: usize| {
            body.is_some_and(|body| {
                let bones = [Bone::Foot, Bone::Cannon, Bone::Lower, Bone::Upper];
                let mut feet = body
                    .plan
                    .legs()
                    .filter_map(|leg| bones.iter().find_map(|&bone| body.joint(leg.role(bone))));
                feet.any(|foot| body.tree.is_under(node, foot))
            })
        };
        let probe = |(node, [low, high]): (usize, [Vec3; 2])| Probe {
            node,
            corners: std::array::from_fn(|at| {
                Vec3::select(BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), low, high)
            }),
            bound: metre * if is_sole(node) { FOOT_ERROR } else { BODY_ERROR },
        };
        let probes: Vec<_> = boxes.into_iter().enumerate().map(probe).collect();

        let mut slack = vec![[f32::MAX; 2]; skeleton.len()];
        for Probe { node, corners, bound } in &probes {
            let far = corners.iter().map(|&corner| world[*node].transform_vector3(corner).length());
            let (mut reach, mut last) =
                (far.fold(WITHOUT_A_MESH * metre, f32::max), world[*node].translation);
            for above in skeleton.lineage(*node) {
                // Along the bones, since a bent limb may straighten.
                reach += std::mem::replace(&mut last, world[above].translation).distance(last);
                let ([turn, shift], unit) = (slack[above], size(&skeleton.parent_world(above, &world)));
                slack[above] = [turn.min(bound / reach), shift.min(bound / unit)];
            }
        }
        Self { character, probes, slack }
    }

    /// A clip that no share keeps within the bounds stays as it is.
    pub fn apply(&self, clip: &mut Clip) {
        let mut tried = SHARES.into_iter().map(|share| self.reduced(clip, share));
        if let Some(reduced) = tried.find(|reduced| self.is_near(clip, reduced)) {
            *clip = Clip { name: std::mem::take(&mut clip.name), facts: clip.facts.take(), ..reduced };
        }
    }

    /// The joints of a chain that does not branch share their key times, which costs less than it saves.
    fn reduced(&self, clip: &Clip, share: f32) -> Clip {
        let (skeleton, mut channels) = (&self.character.skeleton, clip.channels.clone());
        let (mut chains, mut packed) = (BTreeMap::<_, Vec<_>>::new(), vec![Vec::new(); channels.len()]);
        for (index, channel) in
            channels.iter_mut().enumerate().filter(|(_, c)| c.interpolation == Interpolation::Linear)
        {
            let (width, keys) = (channel.width(), channel.times.len());
            if keys > 1 && channel.values.chunks(width).all(|value| *value == channel.values[..width]) {
                channel.times = Arc::new([channel.times[0], channel.times[keys - 1]]);
                channel.values.truncate(2 * width);
            } else if keys > 1 && matches!(channel.property, Property::Rotation | Property::Translation) {
                let branches =
                    |node: &usize| skeleton.parent(*node).is_none_or(|up| skeleton.children(up).len() > 1);
                chains.entry(skeleton.lineage(channel.node).find(branches)).or_default().push(index);
            }
        }
        for chain in chains.into_values() {
            let times = key_times(chain.iter().map(|&index| &clip.channels[index]));
            let track = |&index: &usize| {
                let channel = &clip.channels[index];
                let turns = channel.property == Property::Rotation;
                Track {
                    turns,
                    values: channel.sampled(&times),
                    tolerance: share * self.slack[channel.node][usize::from(!turns)],
                }
            };
            let tracks: Vec<_> = chain.iter().map(track).collect();
            let mut kept = reduce::keys(&Vec::from_iter(0..times.len()), 1.0, |from, to, _, key| {
                let weight = (times[key] - times[from]) / (times[to] - times[from]).max(1e-9);
                tracks.iter().map(|track| track.error([from, to, key], weight)).fold(0.0, f32::max)
            });
            kept.extend((kept.len() == 1).then_some(times.len() - 1));
            let kept_times: Arc<[f32]> = kept.iter().map(|&key| times[key]).collect();
            for (index, track) in chain.into_iter().zip(&tracks) {
                (packed[index], channels[index].values) = track.quantised(&kept);
                channels[index].times = kept_times.clone();
            }
        }
        Clip { channels, packed, ..Clip::default() }
    }

    /// At every key of `clip`, which is where the two differ most.
    fn is_near(&self, clip: &Clip, reduced: &Clip) -> bool {
        let skeleton = &self.character.skeleton;
        let side =
            |clip| (Sampler::new(clip), skeleton.rest_pose(), vec![Affine3A::IDENTITY; skeleton.len()]);
        let (mut sides, start): ([(_, Vec<Transform>, _); 2], _) =
            ([side(clip), side(reduced)], clip.start());
        key_times(&clip.channels).into_iter().all(|time| {
            for (sampler, pose, world) in &mut sides {
                sampler.sample(time - start, pose);
                skeleton.update_world(skeleton.order(), pose, world);
            }
            self.probes.iter().all(|Probe { node, corners, bound }| {
                let [a, b] = [0, 1].map(|side| sides[side].2[*node]);
                let apart =
                    Affine3A { matrix3: a.matrix3 - b.matrix3, translation: a.translation - b.translation };
                corners
                    .iter()
                    .all(|&corner| apart.transform_point3a(corner.into()).length_squared() <= bound * bound)
            })
        })
    }
}

fn key_times<'a>(channels: impl IntoIterator<Item = &'a Channel>) -> Vec<f32> {
    let mut times: Vec<_> = channels.into_iter().flat_map(|channel| channel.times.iter().copied()).collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}

/// A rotation or a translation at each of a chain's times.
struct Track {
    turns: bool,
    values: Vec<Vec4>,
    tolerance: f32,
}

impl Track {
    /// How far a key is from the blend of two others, in squared tolerances.
    fn error(&self, keys: [usize; 3], weight: f32) -> f32 {
        let [from, to, value] = keys.map(|key| self.values[key]);
        let squared = if self.turns {
            // Two unit quaternions are half their angle apart.
            let blend = Vec4::from(slerp(Quat::from_vec4(from), Quat::from_vec4(to), weight));
            4.0 * blend.distance_squared(value * blend.dot(value).signum())
        } else {
            from.lerp(to, weight).distance_squared(value)
        };
        squared / self.tolerance.powi(2)
    }

    /// The words that meshopt's quaternion or exponential filter takes, and the values that it makes of them.
    fn quantised(&self, kept: &[usize]) -> (Vec<u32>, Vec<f32>) {
        let (values, step) = (kept.iter().map(|&key| self.values[key]), STEP * self.tolerance);
        if self.turns {
            let bits = (2.0 * std::f32::consts::SQRT_2 / step).log2().ceil().clamp(4.0, 16.0) as i32;
            let mut keys =
                meshopt::encode_filter_quat(&values.map(|value| value.to_array()).collect::<Vec<_>>(), bits);
            let words = keys
                .as_flattened()
                .chunks(2)
                .map(|pair| u32::from(pair[0] as u16) | u32::from(pair[1] as u16) << 16)
                .collect();
            meshopt::decode_filter_quat(&mut keys);
            return (words, keys.as_flattened().iter().map(|&part| f32::from(part) / 32767.0).collect());
        }
        // A mantissa has 23 bits and a sign.
        let largest = values.clone().map(|value| value.abs().max_element()).fold(1e-20, f32::max);
        let exponent = step.log2().floor().max(largest.log2().ceil() - 22.0).min(100.0) as i32;
        let unit = 2_f32.powi(exponent);
        let whole: Vec<_> =
            values.flat_map(|value| (value.truncate() / unit).round().as_ivec3().to_array()).collect();
        let words = whole.iter().map(|&mantissa| (mantissa & 0xff_ffff | exponent << 24) as u32).collect();
        (words, whole.iter().map(|&mantissa| mantissa as f32 * unit).collect())
    }
}
