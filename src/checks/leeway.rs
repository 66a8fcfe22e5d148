//! How much of a difference from the source the character's own shape forces.
//!
//! The result is posed again with one part turned back toward the source, a quarter of the way at a time. Whatever it
//! cannot give back without going into the body, the floor or the other prop is excused. No stored flag is read.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Affine3A, Quat};

use super::Case;
use super::mesh::{BodyMesh, Posed, Zone};
use super::motion::Motion;
use super::penetration::Solids;
use super::posture::Posture;
use crate::measure::anatomy::{BodyPart, Limb};
use crate::measure::canonical::CanonicalMotion;
use crate::rig::{Role, Side};

/// Degrees that can be excused at most.
const MOST: f32 = 45.0;
/// Metres by which a pose must be worse than the result to count as obstructed.
const WORSE: f32 = 0.005;
/// Metres within which a limb rests on the floor, and within which a source's wrists meet.
const RESTING: f32 = 0.03;
const MEETING: f32 = 0.3;

#[derive(Clone, Copy, PartialEq)]
enum Group {
    Arm(Side),
    Leg(Side),
    Foot(Side),
    Trunk,
}

pub(super) struct Leeway<'a> {
    case: &'a Case<'a>,
    motion: &'a Motion,
    frames: &'a [usize],
    known: Arc<Known>,
}

/// By pose and group, the part of its error that is forced.
#[derive(Default)]
struct Known(Mutex<Vec<(usize, Group, f32)>>);

impl<'a> Leeway<'a> {
    pub fn of(case: &'a Case<'a>, motion: &'a Motion, frames: &'a [usize]) -> Self {
        Self { case, motion, frames, known: case.shared(Known::default) }
    }

    /// Degrees of a segment's `error` in one of the poses.
    pub fn excused(&self, pose: usize, part: BodyPart, error: f32) -> f32 {
        let is_down = Posture::of(self.case).is_ok_and(|posture| posture.down[self.frames[pose]]);
        let group = match part {
            BodyPart::Role(Role::UpperArm(side) | Role::LowerArm(side) | Role::Hand(side)) => {
                Group::Arm(side)
            }
            BodyPart::Role(Role::UpperLeg(side) | Role::LowerLeg(side) | Role::Foot(side)) if is_down => {
                Group::Leg(side)
            }
            BodyPart::Role(Role::Foot(side)) => Group::Foot(side),
            // Upright, a leg reaches the floor by the pelvis's height, whatever its shape.
            BodyPart::Role(Role::UpperLeg(_) | Role::LowerLeg(_) | Role::Leg(..)) => return 0.0,
            _ => Group::Trunk,
        };
        let mut known = self.known.0.lock().unwrap_or_else(PoisonError::into_inner);
        let forced = known.iter().find(|entry| (entry.0, entry.1) == (pose, group)).map(|entry| entry.2);
        let forced = forced.unwrap_or_else(|| {
            let forced = self.forced(self.frames[pose], group).unwrap_or(0.0);
            known.push((pose, group, forced));
            forced
        });
        (forced * error).min(MOST)
    }

    fn forced(&self, frame: usize, group: Group) -> Option<f32> {
        let (mesh, want) = (BodyMesh::of(self.case).ok()?, self.motion.source.as_ref()?);
        let solids = Solids::of(self.case.subject, &mesh);
        let mut player = mesh.player(self.case);
        let (result, mut posed) = (player.at(want.timeline.time(frame)), Posed::new(&solids.tree));
        let limbs = match group {
            Group::Arm(side) => std::slice::from_ref(&solids.arms.sides[side as usize]),
            Group::Leg(_) | Group::Foot(_) => &solids.legs.sides,
            Group::Trunk => &solids.arms.sides,
        };
        let mut limbs: Vec<_> = limbs.iter().map(|limb| (limb, Vec::new())).collect();
        let allowed =
            self.trouble(&solids, &mut posed, result, (group, frame)).map(|trouble| trouble.max(0.0) + WORSE);
        let depths = limbs.iter_mut().filter_map(|(limb, known)| limb.deepest(&mut posed, WORSE, known));
        let depth = depths.fold(0.0, |most, buried| buried.depth.max(most)) + WORSE;
        let is_free = |kept: &f32| {
            let world = self.turned_back(result, want, frame, group, 1.0 - kept);
            let trouble = self.trouble(&solids, &mut posed, &world, (group, frame));
            trouble.iter().zip(allowed).all(|(trouble, allowed)| *trouble <= allowed)
                && !limbs.iter_mut().any(|(limb, known)| limb.is_deeper(&mut posed, depth, known))
        };
        // The obstacle ends somewhere in the quarter before the first free pose.
        Some([0.0_f32, 0.25, 0.5, 0.75].into_iter().find(is_free).map_or(1.0, |kept| (kept - 0.125).max(0.0)))
    }

    /// Takes up a pose, and gives the metres by which a group is under the floor, off what it should touch, and through
    /// the other prop.
    fn trouble(
        &self,
        solids: &Solids,
        posed: &mut Posed,
        world: &[Affine3A],
        (group, frame): (Group, usize),
    ) -> [f32; 3] {
        posed.set(world);
        let wrists =
            |motion: &CanonicalMotion| Side::BOTH.map(|side| motion.track(Role::Hand(side)).positions[frame]);
        match group {
            Group::Arm(side) => {
                let clash = solids.clash(posed).map_or(0.0, |clash| clash.0);
                let meets =
                    self.motion.source.iter().map(wrists).any(|[left, right]| left.distance(right) < MEETING);
                let [left, right] =
                    Side::BOTH.map(|side| world[self.motion.anatomy.segment(Role::Hand(side)).node]);
                let apart = if meets { left.translation.distance(right.translation) } else { 0.0 };
                [-posed.lowest(&[Zone::UpperArm(side), Zone::Forearm(side), Zone::Held(side)]), apart, clash]
            }
            Group::Leg(side) | Group::Foot(side) => {
                let lowest = posed.lowest(&[Zone::Thigh(side), Zone::Shin(side)]);
                [-lowest, lowest.min(2.0 * RESTING) - RESTING, 0.0]
            }
            Group::Trunk => [-posed.lowest(&[Zone::Trunk, Zone::Head]), 0.0, 0.0],
        }
    }

    /// The result's pose with a group's segments turned `amount` of the way to the source's, each about its own joint.
    fn turned_back(
        &self,
        result: &[Affine3A],
        want: &CanonicalMotion,
        frame: usize,
        group: Group,
        amount: f32,
    ) -> Vec<Affine3A> {
        let (got, anatomy, skeleton) = (
            &self.motion.canonical,
            &self.motion.anatomy,
            self.case.body.map_or(&self.case.character.skeleton, |body| &body.tree),
        );
        let of_limb = |limb: Limb| limb.roles.map(|role| (got.track(role), want.track(role)));
        let chain = match group {
            Group::Arm(side) => of_limb(Limb::arm(side)),
            Group::Leg(side) | Group::Foot(side) => of_limb(Limb::leg(side)),
            Group::Trunk => {
                [(&got.tracks[0], &want.tracks[0]), (got.chest(), want.chest()), (got.head(), want.head())]
            }
        };
        let (mut world, mut carried) = (result.to_vec(), Affine3A::IDENTITY);
        for (got, want) in chain.into_iter().skip(if matches!(group, Group::Foot(_)) { 2 } else { 0 }) {
            let Some(segment) = anatomy.index(got.part).map(|at| anatomy.segments[at]).filter(|s| s.real)
            else {
                continue;
            };
            let turn = Quat::IDENTITY.slerp(want.rotations[frame] * got.rotations[frame].inverse(), amount);
            let pivot = result[segment.node].translation.into();
            carried = Affine3A::from_rotation_translation(turn, carried.transform_point3(pivot))
                * Affine3A::from_translation(-pivot);
            for node in (0..world.len()).filter(|&node| skeleton.is_under(node, segment.node)) {
                world[node] = carried * result[node];
            }
        }
        world
    }
}
