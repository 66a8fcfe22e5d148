//! Poses a puppet as a performance has it, segment by segment in world space.

use glam::{Quat, Vec3};

use super::puppet::{Drive, Posture, Puppet};
use crate::measure::anatomy::{Limb, Part, Segment};
use crate::measure::performance::{LEG, Performance, Track};
use crate::rig::role::Finger;
use crate::rig::turns::{arc, flat};
use crate::rig::{Role, Side, slerp};

/// Where a joint's turn comes from.
enum Lead<'a> {
    Track(&'a Track),
    /// Part of the way from one track to the next, for chains of unequal length.
    Blend(&'a Track, &'a Track, f32),
    /// A limb with no middle joint points from the performer's root joint to the end one.
    Chord(&'a Track, &'a Track, Vec3),
}

/// One posture per frame. `level` is the ground's in the performance.
pub(crate) fn retarget(puppet: &Puppet, performance: &Performance, level: f32) -> Vec<Posture> {
    let leads: Vec<_> = (puppet.joints.iter().enumerate())
        .filter_map(|(index, joint)| match &joint.drive {
            Drive::Segment(segment) => {
                // A finger with nothing to follow keeps its own curl on the hand.
                let hand = |side| *puppet.anatomy.segment(Role::Hand(side));
                let segment = match segment.part {
                    Part::Role(Role::Finger(side, finger, _))
                        if finger_lead(performance, side, finger, 2).is_none() =>
                    {
                        hand(side)
                    }
                    _ => *segment,
                };
                Some((index, lead(puppet, performance, &segment), segment.align.inverse()))
            }
            _ => None,
        })
        .collect();
    let scale = leg_scale(puppet);
    let (home, ankle_height) = (flat(puppet.anatomy.pelvis()), puppet.anatomy.sole_heights().0);
    let pose = |(frame, pelvis): (usize, Vec3)| {
        let mut posture = puppet.reference();
        for (joint, lead, unalign) in &leads {
            posture.turns[*joint] = lead.turn(frame) * *unalign;
        }
        puppet.hang(&mut posture, 0);
        let above_ankles = pelvis.y - level - performance.ankle_height;
        let wanted =
            home + flat(pelvis - performance.home) * scale + Vec3::Y * (ankle_height + above_ankles * scale);
        let by = wanted - puppet.pelvis(&posture);
        puppet.shift(&mut posture, by);
        posture
    };
    performance.path().into_iter().enumerate().map(pose).collect()
}

/// The puppet's metres per metre of a performance, going by the legs.
pub(crate) fn leg_scale(puppet: &Puppet) -> f32 {
    puppet.anatomy.leg_length() / LEG
}

impl Lead<'_> {
    fn turn(&self, frame: usize) -> Quat {
        match *self {
            Lead::Track(track) => track.turns[frame],
            Lead::Blend(from, to, share) => slerp(from.turns[frame], to.turns[frame], share),
            Lead::Chord(root, end, direction) => {
                arc(root.turns[frame] * direction, end.places[frame] - root.places[frame]) * root.turns[frame]
            }
        }
    }
}

fn lead<'a>(puppet: &Puppet, performance: &'a Performance, segment: &Segment) -> Lead<'a> {
    let chain = |base: &'a Track, is_link: fn(&Part) -> bool| {
        let mut below = (base, 0.0);
        for track in performance.tracks.iter().filter(|track| is_link(&track.part)) {
            if track.along >= segment.along {
                return Lead::Blend(below.0, track, (segment.along - below.1) / (track.along - below.1));
            }
            below = (track, track.along);
        }
        Lead::Track(below.0)
    };
    match segment.part {
        Part::Spine(_) => chain(performance.track(Role::Hips), |part| matches!(part, Part::Spine(_))),
        Part::Neck(_) => chain(performance.chest(), |part| matches!(part, Part::Neck(_))),
        Part::Role(Role::Shoulder(_)) => {
            Lead::Track(performance.find(segment.part).unwrap_or(performance.chest()))
        }
        Part::Role(Role::Finger(side, finger, number)) => Lead::Track(
            finger_lead(performance, side, finger, number).unwrap_or(performance.track(Role::Hand(side))),
        ),
        Part::Role(role) => match Limb::all().into_iter().find(|limb| limb.roles[0] == role) {
            Some(limb) if puppet.joint(limb.roles[1]).is_none() => {
                Lead::Chord(performance.track(role), performance.track(limb.roles[2]), limb.direction)
            }
            _ => Lead::Track(performance.track(role)),
        },
    }
}

/// A finger that the performer lacks moves with the nearest one that it has, but never with the thumb.
fn finger_lead(performance: &Performance, side: Side, finger: Finger, number: u8) -> Option<&Track> {
    let mut fingers: Vec<_> =
        Finger::ALL.into_iter().filter(|&f| (f == Finger::Thumb) == (finger == Finger::Thumb)).collect();
    fingers.sort_by_key(|&other| (other as i32 - finger as i32).abs());
    let mut roles =
        fingers.into_iter().flat_map(|f| (0..=number).rev().map(move |n| Role::Finger(side, f, n)));
    roles.find_map(|role| performance.find(Part::Role(role)))
}
