//! Finds the body in a skeleton.
//!
//! The file's tree is first reduced to one character's joints (`armatures`, `hierarchy`), and joined up if it is in
//! pieces (`stitch`). A `creature` is told by the legs that it stands on. In a humanoid, one scored search picks the four limbs from names, shape, symmetry and skin weights
//! (`limbs`, `search`). The other roles follow from the limbs (`trunk`, `fingers`). Then the body is stood up and
//! measured (`stance`, `size`). The mapping page of the docs lists every rule.

mod armatures;
mod creature;
mod figure;
mod fingers;
mod hierarchy;
mod limbs;
mod names;
mod overrides;
mod refusal;
mod roles;
mod search;
mod size;
mod skin;
mod stance;
mod stitch;
#[cfg(test)]
mod tests;
mod trunk;

use glam::{Quat, Vec3};

pub(crate) use self::armatures::animated_nodes;
use self::creature::{Creature, Standing};
use self::figure::{Figure, Tree, best};
pub(crate) use self::fingers::beside_hand;
use self::hierarchy::Layout;
pub(crate) use self::overrides::Overrides;
use self::overrides::Pins;
use self::roles::{Evidence, Mapping};
use self::stance::Stance;
use super::not_body::NotBody;
use super::{Body, BodyPlan, Bone, Character, Clip, Pose, Sampler, Side, bind};
use crate::Result;

/// Clips that are looked at, and frames of each.
const SAMPLES: (usize, usize) = (6, 8);
/// Soles within this fraction of the height from level 0 stand on it.
const ON_FLOOR: f32 = 0.05;
/// A creature counts as at least this many times as large as the span of its longest leg.
const SPRAWL: f32 = 1.5;

/// `clips` may be empty; they help where the file's own pose is not a standing one.
pub(crate) fn detect(character: &Character, clips: &[&Clip], overrides: &Overrides) -> Result<Body> {
    let skeleton = &character.skeleton;
    let pins = Pins::new(character, overrides)?;
    let count = |flags: &[bool]| flags.iter().filter(|&&flag| flag).count();
    let joints = skeleton.nodes.iter().filter(|node| node.is_joint).count();
    let skinned = 3 * count(&bind::bound_nodes(character)) > joints.min(45);
    let moving = sample(character, clips);
    let worlds: Vec<_> = moving.iter().map(|pose| skeleton.world(pose)).collect();
    let mut poses = vec![bind::bind_pose(character)];
    if !skinned {
        poses.extend(character.pose_hints.iter().cloned());
    }
    let still = poses.len();
    if !skinned {
        poses.extend(moving);
    }

    let layout = Layout::new(character, skeleton.world(&poses[0]));
    refusal::check_fit(&layout)?;
    let evidence =
        Evidence { layout: &layout, poses: &poses, worlds: &worlds, skinned, pins: &pins, overrides };
    let (Mapping { roles, creature, hierarchy, mut doubts }, other_joints) =
        roles::of_character(&evidence, clips)?;
    let hierarchy = stitch::attached(&layout, &Tree::new(&layout, &hierarchy), &roles, &pins);
    let tree = Tree::new(&layout, &hierarchy);
    let is_other = |&mesh: &usize| {
        let mesh = &character.meshes[mesh];
        let carriers = || skeleton.lineage(character.owner(mesh, 0).0);
        !mesh.positions.is_empty() && carriers().any(|node| other_joints.contains(&node))
    };
    let others = (0..character.meshes.len()).filter(is_other).collect();
    if let Some(creature) = creature {
        let figure = Figure::new(&tree, poses.swap_remove(0));
        return Ok(Body { others, doubts, ..stand_creature(character, figure, roles, creature, overrides)? });
    }

    let slouch = |i: usize| {
        let (slouch, neutral) = Stance::of(&roles, &skeleton.world(&poses[i])).slouch();
        // A frame of a clip may only look neutral, with its hands or head turned.
        let neutral = neutral && (i < still || (i - still).is_multiple_of(SAMPLES.1) && slouch < 0.6);
        (neutral, -slouch - if i < still { 0.05 * i as f32 } else { 0.5 })
    };
    let chosen = best(0..poses.len(), slouch).unwrap_or(0);
    let neutral = slouch(chosen).0;
    let mut figure = Figure::new(&tree, poses.swap_remove(chosen));
    refusal::check_scales(skeleton, &figure.pose, &roles)?;

    let mut stances: Vec<_> = worlds.iter().map(|world| Stance::of(&roles, world)).collect();
    if stances.is_empty() && skinned {
        stances.push(Stance::of(&roles, &skeleton.world(&skeleton.rest_pose())));
    }
    let reference = Stance::of(&roles, &figure.world);
    let up = overrides.up.unwrap_or_else(|| stance::up(&reference, &stances));
    let own_up = stance::nearest_axis(reference.rise());
    if own_up != up && reference.rise().normalize_or_zero().dot(up) < 0.5 {
        figure = stance::carry(figure, &roles, Quat::from_rotation_arc(own_up, up), Vec3::ZERO);
    }
    if !skinned && overrides.forward.is_none() && up == Vec3::Y {
        // With no skin, the pose may be a leftover frame of some other clip. It then faces +Z, as files do.
        let (posed, moving) = (
            Stance::of(&roles, &figure.world).left().cross(up),
            stances.iter().map(|s| s.left().cross(up)).sum::<Vec3>(),
        );
        if !neutral || posed.z < 0.7 * posed.length() && moving.z > moving.dot(posed.normalize_or_zero()) {
            figure =
                stance::carry(figure, &roles, Quat::from_rotation_y(-posed.x.atan2(posed.z)), Vec3::ZERO);
        }
    }
    let forward = overrides.forward.and_then(|forward| forward.reject_from(up).try_normalize());
    let forward = forward.unwrap_or_else(|| Stance::of(&roles, &figure.world).forward(up));

    let (mut soles, mut top) = size::soles_and_top(character, &figure, &roles, up);
    let on_base = character.meshes.iter().any(|mesh| mesh.not_body == Some(NotBody::Base));
    let level =
        |soles: f32, height: f32| if on_base || soles.abs() > ON_FLOOR * height { soles } else { 0.0 };
    if !skinned && !tree.weighed && !worlds.is_empty() && level(soles, top - soles) != 0.0 {
        // A bare skeleton's neutral pose is often left at the origin. Its floor is where its clips stand.
        let stood = stances.iter().map(|stance| stance.lowest(up)).fold(f32::MAX, f32::min);
        let stood = stood - (Stance::of(&roles, &figure.world).lowest(up) - soles);
        // Posed feet a little over level 0 hang in the air.
        let stood = if !neutral && (0.0..0.12 * (top - soles)).contains(&stood) { 0.0 } else { stood };
        let shift = overrides.floor.unwrap_or(level(stood, top - soles)) - soles;
        figure = stance::carry(figure, &roles, Quat::IDENTITY, up * shift);
        (soles, top) = (soles + shift, top + shift);
    }
    let floor = overrides.floor.unwrap_or(level(soles, top - soles));
    let height = overrides
        .height
        .unwrap_or(top - if overrides.floor.is_some() { level(soles, top - soles) } else { floor });
    refusal::check_height(height)?;

    if skinned && !neutral {
        doubts.push("the bind pose is not a T-pose or an A-pose".to_owned());
    }
    let root = overrides.root.unwrap_or_else(|| trunk::root(&figure, &roles, up, floor));
    refusal::check_root(skeleton, root, &roles)?;
    let wrists = Side::BOTH.map(|side| fingers::wrist(&figure, &roles, side));
    let Figure { pose: reference, world, .. } = figure;
    Ok(Body {
        plan: BodyPlan::Humanoid,
        roles,
        appendages: Vec::new(),
        wrists,
        tree: hierarchy.skeleton,
        others,
        root,
        reference,
        world,
        neutral,
        up,
        forward,
        floor,
        height,
        size: height,
        doubts,
    })
}

/// A creature's reference is the pose that it was found in.
fn stand_creature(
    character: &Character,
    figure: Figure,
    roles: trunk::Roles,
    creature: Creature,
    overrides: &Overrides,
) -> Result<Body> {
    let (plan, up) = (BodyPlan::Creature { pairs: creature.pairs }, creature.up);
    refusal::check_scales(&character.skeleton, &figure.pose, &roles)?;
    let standing = Standing::new(character, &figure, up);
    let (floor, height) = standing.floor_and_height(&roles);
    let (floor, height) = (overrides.floor.unwrap_or(floor), overrides.height.unwrap_or(height));
    refusal::check_height(height)?;
    let root = overrides.root.unwrap_or_else(|| trunk::root(&figure, &roles, up, floor));
    refusal::check_root(&character.skeleton, root, &roles)?;
    let spans = plan
        .legs()
        .filter_map(|leg| Some(figure.gap(roles[&leg.role(Bone::Upper)], *roles.get(&leg.foot())?)));
    let forward = overrides.forward.and_then(|forward| forward.reject_from(up).try_normalize());
    let tops = roles.iter().filter(|(role, _)| role.is_appendage());
    Ok(Body {
        plan,
        appendages: tops.map(|(&role, &top)| (role, standing.chain(top))).collect(),
        wrists: [None; 2],
        tree: figure.tree.skeleton.clone(),
        others: Vec::new(),
        root,
        neutral: true,
        up,
        forward: forward.unwrap_or_else(|| creature::forward(&figure, &roles, creature)),
        floor,
        height,
        size: spans.fold(height, |size, span| size.max(SPRAWL * span)),
        doubts: Vec::new(),
        roles,
        reference: figure.pose,
        world: figure.world,
    })
}

/// Frames spread over a few of the clips, starting with each one's first.
fn sample(character: &Character, clips: &[&Clip]) -> Vec<Pose> {
    let mut poses = Vec::new();
    for clip in clips.iter().step_by(clips.len().div_ceil(SAMPLES.0).max(1)) {
        let (mut sampler, duration) = (Sampler::new(clip), clip.duration());
        poses.extend((0..SAMPLES.1).map(|frame| {
            let mut pose = character.skeleton.rest_pose();
            sampler.sample(duration * frame as f32 / SAMPLES.1 as f32, &mut pose);
            pose
        }));
    }
    poses
}
