//! A humanoid and its clips as VRM has them: only joints with roles, unrotated in a T-pose, in metres, facing +Z.

use glam::{Quat, Vec3, Vec4};
use rayon::prelude::*;

use super::reduce;
use crate::measure::anatomy::Anatomy;
use crate::measure::timeline::Timeline;
use crate::rig::rotations::rotation_of;
use crate::rig::{
    Body, Channel, Character, Clip, Interpolation, Node, Property, Role, Sampler, Side, Skeleton, Transform,
    slerp,
};
use crate::{ClipFacts, Error, Result};

/// Radians and metres that dropping keys may cost a joint.
const TOLERANCE: f32 = 1e-4;
/// A body outside these heights is not in metres.
const HEIGHTS: std::ops::Range<f32> = 0.2..10.0;

/// The role that a role hangs from in VRM's humanoid.
fn above(role: Role) -> Option<Role> {
    use Role::*;
    Some(match role {
        Spine | UpperLeg(_) => Hips,
        Chest => Spine,
        UpperChest => Chest,
        Neck | Shoulder(_) => UpperChest,
        Head => Neck,
        LowerLeg(side) => UpperLeg(side),
        Foot(side) => LowerLeg(side),
        Toes(side) => Foot(side),
        UpperArm(side) => Shoulder(side),
        LowerArm(side) => UpperArm(side),
        Hand(side) => LowerArm(side),
        Finger(side, _, 0) => Hand(side),
        Finger(side, finger, segment) => Finger(side, finger, segment - 1),
        _ => return None,
    })
}

/// One joint of the result.
struct Bone {
    /// In the character.
    node: usize,
    parent: Option<usize>,
    /// From the T-pose to the reference pose, and from the T-pose into its node's space.
    align: Quat,
    axes: Quat,
}

/// `rests_so` says that the reference pose is the T-pose, as a VRM's is by definition.
pub(crate) fn normalise(
    character: &Character,
    body: &Body,
    clips: &[Clip],
    rests_so: bool,
) -> Result<(Character, Vec<Clip>)> {
    let limbs = Side::BOTH.into_iter().flat_map(|side| {
        [Role::UpperLeg, Role::LowerLeg, Role::Foot, Role::UpperArm, Role::LowerArm, Role::Hand]
            .map(|role| role(side))
    });
    let required = [Role::Spine, Role::Head].into_iter().chain(limbs);
    let missing: Vec<_> =
        required.filter(|&role| body.joint(role).is_none()).map(|role| role.to_string()).collect();
    if !missing.is_empty() {
        let cause = format!("a VRMA needs a whole humanoid, and this rig has no {}", missing.join(", "));
        return Err(Error::new(cause, "put the clips on a VRM or another full rig, or write a .glb"));
    }
    let anatomy = Anatomy::new(character, body);
    let metres = if HEIGHTS.contains(&body.height) { 100.0 * body.cm() } else { 1.0 };
    let place = |at: glam::Vec3A| metres * anatomy.to_body.transform_point3(at.into());
    let turn = |matrix: glam::Affine3A| rotation_of(anatomy.to_body.matrix3 * matrix.matrix3);
    let roles: Vec<_> = Role::all().filter(|&role| body.joint(role).is_some()).collect();
    let (mut bones, mut nodes) = (Vec::<Bone>::new(), Vec::new());
    for &role in &roles {
        let node = if role == Role::Hips { body.pelvis() } else { body.roles[&role] };
        let mut lineage = std::iter::successors(above(role), |&role| above(role));
        let parent = lineage.find_map(|up| roles.iter().position(|&own| own == up));
        let segment =
            anatomy.segments.iter().find(|segment| segment.real && segment.node == node && !rests_so);
        let align = segment.map_or(Quat::IDENTITY, |segment| segment.align);
        let from = |up: usize| {
            bones[up].align.inverse()
                * (place(body.world[node].translation) - place(body.world[bones[up].node].translation))
        };
        let rest = Transform {
            translation: parent.map_or(place(body.world[node].translation), from),
            ..Transform::IDENTITY
        };
        nodes.push(Node { name: role.to_string(), parent, rest, is_joint: true });
        bones.push(Bone { node, parent, align, axes: turn(body.world[node]).inverse() * align });
    }

    let convert = |clip: &Clip| {
        let (skeleton, timeline) = (
            &character.skeleton,
            Timeline::new(clip.duration(), if clip.duration() < 300.0 { 2 } else { 1 }),
        );
        let (mut sampler, mut pose, mut world) =
            (Sampler::new(clip), skeleton.rest_pose(), body.world.clone());
        let (mut hips, mut rotations) = (Vec::new(), vec![Vec::new(); bones.len()]);
        for frame in timeline.frames() {
            sampler.sample(timeline.time(frame), &mut pose);
            skeleton.update_world(skeleton.order(), &pose, &mut world);
            let turns: Vec<_> = bones.iter().map(|bone| turn(world[bone.node]) * bone.axes).collect();
            for ((bone, own), track) in bones.iter().zip(&turns).zip(&mut rotations) {
                let local = bone.parent.map_or(*own, |up| turns[up].inverse() * *own).normalize();
                track.push(local * track.last().map_or(1.0, |last: &Quat| last.dot(local).signum()));
            }
            hips.push(place(world[bones[0].node].translation));
        }
        let channel =
            |node: usize, property: Property, mut kept: Vec<usize>, value: &dyn Fn(usize) -> Vec<f32>| {
                kept.extend((kept.len() == 1 && node == 0).then_some(timeline.steps));
                let times = kept.iter().map(|&frame| timeline.time(frame)).collect();
                Channel {
                    node,
                    property,
                    interpolation: Interpolation::Linear,
                    times,
                    values: kept.into_iter().flat_map(value).collect(),
                }
            };
        let kept = reduce::keys(&hips, TOLERANCE, |from: Vec3, to, weight, value| {
            from.lerp(to, weight).distance_squared(value)
        });
        let mut channels =
            vec![channel(0, Property::Translation, kept, &|frame| hips[frame].to_array().to_vec())];
        for (node, track) in rotations.iter().enumerate() {
            let kept = reduce::keys(track, 0.5 * TOLERANCE, |from, to, weight, value| {
                Vec4::from(slerp(from, to, weight) - value).length_squared()
            });
            channels.push(channel(node, Property::Rotation, kept, &|frame| track[frame].to_array().to_vec()));
        }
        let unit = metres / (100.0 * body.cm());
        // The sections of single features name nodes that this skeleton lacks.
        let facts = clip.facts.clone().map(|facts| ClipFacts {
            stride_m: unit * facts.stride_m,
            speed_m_s: unit * facts.speed_m_s,
            body: None,
            more: Default::default(),
            ..facts
        });
        Clip { name: clip.name.clone(), channels, facts, ..Clip::default() }
    };
    let clips = clips.par_iter().map(convert).collect();
    let declared_roles = roles.into_iter().zip(0..).collect();
    Ok((Character { skeleton: Skeleton::new(nodes)?, declared_roles, ..Character::default() }, clips))
}
