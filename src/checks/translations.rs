//! Bones that change length. No measure of angles sees this: they stay perfect when every bone is 100 times too short.

use std::sync::Arc;

use glam::Vec3;

use super::keys::keys;
use super::motion::{Motion, NO_BODY, anatomy};
use super::{Blame, Case, Check, Fault, Figure, Finding, Limit, Measure, Mutant, Subject};
use crate::measure::anatomy::{Anatomy, BodyPart, Limb};
use crate::measure::timeline::Timeline;
use crate::rig::map::beside_hand;
use crate::rig::{Body, Bone, Interpolation, Property, Role, Sampler, Side, Transform};

pub(super) const BONES: Check = Check {
    id: "bone-translations",
    unit: "cm",
    limit: Limit::AtMost(0.05),
    blame: Blame::Source,
    measure: Measure::Clip(bones),
    advice: "remove that joint's translation keys, or list it under `sliding` in the criteria if it is meant to slide",
    fault: Fault { name: "translations times 0.01", plant: shrink },
    more_faults: &[Fault { name: "one bone 1 cm too long", plant: stretch }],
};

pub(super) const DETACHED: Check = Check {
    id: "detached-feet",
    limit: Limit::AtMost(0.5),
    measure: Measure::Clip(detached),
    advice: "key that foot or hand so that it stays on the end of its limb",
    fault: Fault { name: "a shin that swings away from its foot", plant: leave_behind },
    more_faults: &[],
    ..BONES
};

/// The joints whose translation must not change: those that the hips carry and that shape the body.
struct Fixed(Vec<usize>);

fn fixed(subject: &Subject, body: &Body) -> Arc<Fixed> {
    let anatomy = anatomy(subject, body);
    subject.shared(|| {
        let (character, skeleton) = (subject.character, &subject.character.skeleton);
        let mut shapes = vec![false; skeleton.len()];
        for (_, mesh) in character.meshes.iter().enumerate().filter(|(at, _)| !subject.ignored.contains(at)) {
            match mesh.skin.map(|skin| &character.skins[skin].joints) {
                Some(joints) => {
                    mesh.influences.iter().for_each(|i| shapes[joints[i.joint as usize]] |= i.weight > 0.0)
                }
                None => shapes[mesh.node] = true,
            }
        }
        // What moves no vertex and has no role is a helper, such as an IK target, and may go where it likes.
        let roles: Vec<_> = body.roles.values().copied().collect();
        let mut nodes =
            skeleton.order_for((0..skeleton.len()).filter(|&n| shapes[n]).chain(roles.iter().copied()));
        let mut loose = loose(subject, &anatomy);
        for side in Side::BOTH {
            let hand = anatomy.segment(Role::Hand(side)).node;
            loose.extend(beside_hand(skeleton, body, side).into_iter().map(|thumb| [hand, thumb]));
        }
        nodes.retain(|&node| {
            let is_free = |&[before, joint]: &[usize; 2]| {
                skeleton.is_under(joint, node) && !skeleton.is_under(before, node)
            };
            let is_carried = skeleton.lineage(node).skip(1).any(|above| roles.contains(&above));
            (skeleton.nodes[node].is_joint || roles.contains(&node))
                && is_carried
                && !loose.iter().any(is_free)
        });
        Fixed(nodes)
    })
}

/// Each segment's node that is not under the segment before it in the body, after that one's.
fn loose(subject: &Subject, anatomy: &Anatomy) -> Vec<[usize; 2]> {
    let hips = anatomy.segments[0].node;
    let pairs = anatomy.segments.windows(2).map(|pair| match pair[1].part {
        BodyPart::Role(Role::Shoulder(_) | Role::UpperArm(_))
        | BodyPart::Neck(0)
        | BodyPart::Appendage(_, 0) => [hips, pair[1].node],
        BodyPart::Role(role) if role.is_bone(Bone::Upper) => [hips, pair[1].node],
        _ => [pair[0].node, pair[1].node],
    });
    pairs.filter(|&[before, node]| !subject.character.skeleton.is_under(node, before)).collect()
}

/// The farthest that a joint gets from its reference translation. Straight lines between keys peak at the keys.
fn bones(case: &Case) -> Finding {
    let Some(body) = case.body else { return NO_BODY };
    let (skeleton, start) = (&case.character.skeleton, case.clip.start());
    let mut channels = vec![None; skeleton.len()];
    for channel in case.clip.channels.iter().filter(|channel| channel.property == Property::Translation) {
        channels[channel.node] = Some(channel);
    }
    let (mut figure, sliding) = (case.figure(&BONES), case.sliding());
    for &node in &fixed(case.subject, body).0 {
        if sliding.contains(&node) {
            off_its_line(case, body, node, &mut figure);
            continue;
        }
        let parent = skeleton.parent_world(node, &body.world);
        let mut see = |time: f32, translation: Vec3| {
            let offset = parent.transform_vector3(translation - body.reference[node].translation);
            figure.raise(offset.length() / body.cm(), time, node);
        };
        match channels[node] {
            None => see(0.0, skeleton.nodes[node].rest.translation),
            Some(channel) if channel.interpolation == Interpolation::Cubic => {
                locals(case, node).for_each(|(time, local)| see(time, local.translation));
            }
            Some(channel) => {
                keys(channel).for_each(|(time, value)| see(time - start, Vec3::from_slice(value)))
            }
        }
    }
    figure.into()
}

/// A node's local transform at 60 Hz.
fn locals<'a>(case: &Case<'a>, node: usize) -> impl Iterator<Item = (f32, Transform)> + use<'a> {
    let (timeline, mut pose) = (Timeline::new(case.clip.duration(), 1), case.character.skeleton.rest_pose());
    let mut sampler = Sampler::only(case.clip, &[node]);
    timeline.frames().map(move |frame| {
        sampler.sample(timeline.time(frame), &mut pose);
        (timeline.time(frame), pose[node])
    })
}

/// A sliding joint may go any distance along one line, which is fixed either in its parent or in itself.
fn off_its_line(case: &Case, body: &Body, node: usize, figure: &mut Figure) {
    let parent = case.character.skeleton.parent_world(node, &body.world);
    let scale = parent.matrix3.x_axis.length() / body.cm();
    let [in_parent, in_itself] = [false, true].map(|rotations| {
        let offsets = || {
            locals(case, node).map(|(time, local)| {
                let offset = (local.translation - body.reference[node].translation) * scale;
                (time, if rotations { local.rotation.inverse() * offset } else { offset })
            })
        };
        let farthest = offsets().map(|(_, offset)| offset).max_by(|a, b| a.length().total_cmp(&b.length()));
        let line = farthest.unwrap_or_default().normalize_or(Vec3::X);
        let mut worst = Figure::default();
        offsets()
            .for_each(|(time, offset)| worst.raise(offset.reject_from_normalized(line).length(), time, node));
        worst
    });
    let best = if in_parent.value <= in_itself.value { in_parent } else { in_itself };
    // Rotation and translation are keyed apart, so a slide strays a little between its keys.
    figure.raise(0.25 * best.value, best.time_s.unwrap_or(0.0), node);
}

/// The limbs whose last joint is not under their middle one.
fn detached_limbs(subject: &Subject, anatomy: &Anatomy) -> Vec<Limb> {
    let is_detached = |limb: &Limb| {
        let [_, middle, end] = limb.roles.map(|role| anatomy.segment(role).node);
        !subject.character.skeleton.is_under(end, middle)
    };
    // The foot of a leg with a cannon hangs from that.
    let lowest = |limb: Limb| {
        let cannon = limb.roles[0]
            .leg()
            .map(|(leg, _)| leg.role(Bone::Cannon))
            .filter(|&role| anatomy.find(role).is_some());
        Limb { roles: [limb.roles[0], cannon.unwrap_or(limb.roles[1]), limb.roles[2]], ..limb }
    };
    anatomy.plan.limbs().map(lowest).filter(is_detached).collect()
}

/// The farthest that a detached foot or hand gets from the end of its shin or forearm.
fn detached(case: &Case) -> Finding {
    let Some(body) = case.body else { return NO_BODY };
    let anatomy = anatomy(case.subject, body);
    let (mut figure, timeline) = (None::<Figure>, Timeline::new(case.clip.duration(), 1));
    for limb in detached_limbs(case.subject, &anatomy) {
        let [_, middle, end] = limb.roles.map(|role| anatomy.segment(role).node);
        let tip = body.world[middle].inverse().transform_point3(body.position(end));
        let mut player = case.player([middle, end]);
        for time in timeline.frames().map(|frame| timeline.time(frame)) {
            let world = player.at(time);
            let gap = world[middle].transform_point3(tip).distance(world[end].translation.into());
            figure.get_or_insert_with(|| case.figure(&DETACHED)).raise(gap / body.cm(), time, end);
        }
    }
    figure.map_or(Finding::NotApplicable("the feet hang from the shins"), Finding::from)
}

pub(super) fn shrink(mutant: &mut Mutant) {
    let Some(body) = mutant.original.body else { return };
    for &node in &fixed(mutant.original, body).0 {
        mutant.edit(node, |_, local| local.translation *= 0.01);
    }
}

fn stretch(mutant: &mut Mutant) {
    let (Some(body), sliding) = (mutant.original.body, mutant.case().sliding()) else { return };
    let Some(&node) = fixed(mutant.original, body).0.iter().rfind(|node| !sliding.contains(node)) else {
        return;
    };
    let parent = mutant.character.skeleton.parent_world(node, &body.world);
    let along = body.reference[node].translation.normalize_or(Vec3::Y);
    let by = along * body.cm() / parent.transform_vector3(along).length();
    mutant.edit(node, |_, local| local.translation += by);
}

/// As when a tool keys the leg and forgets the foot.
fn leave_behind(mutant: &mut Mutant) {
    let Some(motion) = Motion::of(&mutant.case()) else { return };
    if let Some(limb) = detached_limbs(mutant.original, &motion.anatomy).first() {
        mutant.turn(limb.roles[1], limb.hinge, |_| 20.0);
    }
}
