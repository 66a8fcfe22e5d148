//! Poses a rig as a canonical motion has it, segment by segment in world space.

use glam::{Quat, Vec3};

use super::fold;
use crate::body::target_rig::{Drive, ModelPose, TargetRig};
use crate::measure::anatomy::{BodyPart, Limb, Segment};
use crate::measure::canonical::{CanonicalMotion, LEG, Track};
use crate::rig::role::Finger;
use crate::rig::rotations::{arc, flat};
use crate::rig::{BodyPlan, Bone, Role, Side, slerp};

/// Where a joint's turn comes from.
enum Lead<'a> {
    Track(&'a Track),
    /// Part of the way from one track to the next, for chains of unequal length.
    Blend(&'a Track, &'a Track, f32),
    /// A limb with no middle joint points from the source's root joint to the end one.
    Chord(&'a Track, &'a Track, Vec3),
    /// A segment beside a misplaced joint gets only part of the way from where it would be with no such joint.
    Stiff(Box<Lead<'a>>, &'a Track, f32),
}

/// One pose per frame. `level` is the ground's in the canonical motion.
pub(crate) fn retarget(target_rig: &TargetRig, canonical: &CanonicalMotion, level: f32) -> Vec<ModelPose> {
    let leads: Vec<_> = (target_rig.joints.iter().enumerate())
        .filter_map(|(index, joint)| match &joint.drive {
            Drive::Segment(segment) => {
                // A finger with nothing to follow keeps its own curl on the hand.
                let hand = |side| *target_rig.anatomy.segment(Role::Hand(side));
                let segment = match segment.part {
                    BodyPart::Role(Role::Finger(side, finger, _))
                        if finger_lead(canonical, side, finger, 2).is_none() =>
                    {
                        hand(side)
                    }
                    _ => *segment,
                };
                Some((index, lead(target_rig, canonical, &segment), segment.align.inverse()))
            }
            _ => None,
        })
        .collect();
    let (scale, home, plan) = (leg_scale(target_rig), target_rig.anatomy.pelvis(), canonical.plan);
    // Heights that match: a humanoid's ankles, and a creature's pelvis as it stands.
    let [own, theirs] = match plan {
        BodyPlan::Humanoid => [target_rig.anatomy.sole_heights().0, canonical.ankle_height],
        _ => [home.y, canonical.home.y],
    };
    let pose = |(frame, pelvis): (usize, Vec3)| {
        let mut pose = target_rig.reference();
        for (joint, lead, unalign) in &leads {
            let carried =
                || target_rig.joints[*joint].carrier.map_or(Quat::IDENTITY, |up| pose.rotations[up]);
            pose.rotations[*joint] = lead.as_ref().map_or_else(carried, |lead| lead.turn(frame) * *unalign);
        }
        target_rig.hang(&mut pose, 0);
        let wanted = flat(home + (pelvis - canonical.home) * scale)
            + Vec3::Y * (own + (pelvis.y - level - theirs) * scale);
        let by = wanted - target_rig.pelvis(&pose);
        target_rig.shift(&mut pose, by);
        pose
    };
    let mut poses: Vec<_> = canonical.path().into_iter().enumerate().map(pose).collect();
    if plan.is_creature() {
        fold::stand(target_rig, canonical, level, &mut poses);
    }
    poses
}

/// The rig's metres per metre of a canonical motion, going by the legs.
pub(crate) fn leg_scale(target_rig: &TargetRig) -> f32 {
    target_rig.anatomy.leg_length() / LEG
}

impl Lead<'_> {
    fn turn(&self, frame: usize) -> Quat {
        match *self {
            Lead::Track(track) => track.rotations[frame],
            Lead::Blend(from, to, weight) => slerp(from.rotations[frame], to.rotations[frame], weight),
            Lead::Stiff(ref rigid, track, flex) => slerp(rigid.turn(frame), track.rotations[frame], flex),
            Lead::Chord(root, end, direction) => {
                arc(root.rotations[frame] * direction, end.positions[frame] - root.positions[frame])
                    * root.rotations[frame]
            }
        }
    }
}

/// `None` for a joint that rides on its carrier, or that is posed with its leg.
fn lead<'a>(target_rig: &TargetRig, canonical: &'a CanonicalMotion, segment: &Segment) -> Option<Lead<'a>> {
    let own = |is_link: &dyn Fn(BodyPart) -> bool| {
        canonical.tracks.iter().filter(|track| is_link(track.part)).collect::<Vec<_>>()
    };
    let chain = |base: &'a Track, links: &[&'a Track]| {
        let mut below = (base, 0.0);
        for &track in links {
            if track.along >= segment.along {
                return Lead::Blend(
                    below.0,
                    track,
                    ((segment.along - below.1) / (track.along - below.1).max(1e-6)).clamp(0.0, 1.0),
                );
            }
            below = (track, track.along);
        }
        Lead::Track(below.0)
    };
    Some(match segment.part {
        BodyPart::Spine(_) | BodyPart::Role(Role::Hips) if canonical.plan.is_creature() => {
            let trunk = canonical.trunk();
            chain(trunk[0], &trunk)
        }
        BodyPart::Spine(_) => {
            chain(canonical.track(Role::Hips), &own(&|part| matches!(part, BodyPart::Spine(_))))
        }
        BodyPart::Neck(_) => chain(canonical.chest(), &own(&|part| matches!(part, BodyPart::Neck(_)))),
        BodyPart::Appendage(role, _) => {
            let links = own(&|part| matches!(part, BodyPart::Appendage(theirs, _) if theirs == role));
            chain(links.first()?, &links)
        }
        BodyPart::Role(role) if canonical.plan.is_creature() => {
            let is_foot = role.leg().is_some_and(|(_, bone)| bone >= Bone::Foot);
            is_foot.then(|| Lead::Track(canonical.track(role)))?
        }
        BodyPart::Role(Role::Shoulder(_)) => {
            Lead::Track(canonical.find(segment.part).unwrap_or(canonical.chest()))
        }
        BodyPart::Role(Role::Finger(side, finger, number)) => Lead::Track(
            finger_lead(canonical, side, finger, number).unwrap_or(canonical.track(Role::Hand(side))),
        ),
        BodyPart::Role(role) => match Limb::all().into_iter().find(|limb| limb.roles[..2].contains(&role)) {
            Some(limb) => limb_lead(target_rig, canonical, limb, role),
            None => Lead::Track(canonical.track(role)),
        },
    })
}

/// For the upper or lower segment of a limb.
fn limb_lead<'a>(target_rig: &TargetRig, canonical: &'a CanonicalMotion, limb: Limb, role: Role) -> Lead<'a> {
    let [upper, _, end] = limb.roles.map(|role| canonical.track(role));
    let chord = Lead::Chord(upper, end, limb.direction);
    let [above, below] = [0, 1].map(|slot| target_rig.anatomy.bone(limb, slot).dot(limb.direction));
    match target_rig.flex(limb) {
        _ if target_rig.joint(limb.roles[1]).is_none() => chord,
        1.0 => Lead::Track(canonical.track(role)),
        // What hangs from a knee at the ankle is the foot.
        flex if role == limb.roles[1] && below < above => {
            Lead::Stiff(Box::new(Lead::Track(end)), canonical.track(role), flex)
        }
        flex => Lead::Stiff(Box::new(chord), canonical.track(role), flex),
    }
}

/// A finger that the source lacks moves with the nearest one that it has, but never with the thumb.
fn finger_lead(canonical: &CanonicalMotion, side: Side, finger: Finger, number: u8) -> Option<&Track> {
    let mut fingers: Vec<_> =
        Finger::ALL.into_iter().filter(|&f| (f == Finger::Thumb) == (finger == Finger::Thumb)).collect();
    fingers.sort_by_key(|&other| (other as i32 - finger as i32).abs());
    let mut roles =
        fingers.into_iter().flat_map(|f| (0..=number).rev().map(move |n| Role::Finger(side, f, n)));
    roles.find_map(|role| canonical.find(BodyPart::Role(role)))
}
