//! The shapes that a hand is given: flat, a fist, or closed round a handle.

use std::ops::Range;

use glam::{Quat, Vec2, Vec3};

use crate::body::palm::Palm;
use crate::body::target_rig::{ModelPose, TargetRig};
use crate::measure::anatomy::Segment;
use crate::measure::form::Handle;
use crate::rig::props::Prop;
use crate::rig::role::Finger;
use crate::rig::rotations::arc;
use crate::rig::{Role, Side, slerp};

/// Radians by which each segment of a finger may curl against the one before it.
const CURL: [[f32; 2]; 3] = [[0.1, 1.55], [0.2, 1.75], [0.15, 1.25]];
/// Radians by which each segment of the thumb may point from the fingers' way toward the palm's.
const OPPOSED: [[f32; 2]; 3] = [[0.3, 1.3], [0.0, 1.3], [-0.6, 1.1]];
/// A finger that was modelled with this much curl (rad) is closed already.
const CLOSED: f32 = 0.9;
/// What is within this many widths of the hand from its hollow may be the handle.
const NEAR: f32 = 0.85;

/// Degrees toward the palm at each segment, and where the thumb's segments point: along the hand, out of its back and
/// to the thumb's side.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Gesture([f32; 3], [[f32; 3]; 3]);

pub(crate) const FLAT: Gesture =
    Gesture([0.0, 2.0, 4.0], [[0.7, 0.0, 0.7], [0.85, 0.0, 0.5], [0.85, 0.0, 0.5]]);
pub(crate) const FIST: Gesture =
    Gesture([80.0, 175.0, 235.0], [[0.7, -0.5, 0.5], [0.8, -0.6, 0.0], [0.5, -0.3, -0.8]]);
pub(crate) const CLASP: Gesture =
    Gesture([25.0, 75.0, 110.0], [[0.6, -0.1, 0.8], [0.8, -0.35, 0.45], [0.8, -0.55, 0.1]]);

/// The joint of a hand, and per joint of its fingers the turn against it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Fingers(usize, Vec<(usize, Quat)>);

impl Fingers {
    pub fn as_modelled(rig: &TargetRig, hand: usize) -> Self {
        Self(hand, rig.joints[hand].carried.clone().map(|joint| (joint, Quat::IDENTITY)).collect())
    }

    pub fn shaped(rig: &TargetRig, side: Side, Gesture(curls, thumb): Gesture) -> Self {
        Self::new(rig, side, |_| curls.map(f32::to_radians), thumb.map(Vec3::from))
    }

    /// Closed round a prop that the hand holds. A hand that was modelled closed round it stays as it is.
    pub fn holding(rig: &TargetRig, palm: &Palm, prop: &Prop) -> Self {
        let hand = rig.anatomy.segment(Role::Hand(palm.side));
        let is_closed = |finger: &Finger| {
            let last = segments(rig, palm.side, *finger).pop();
            last.is_some_and(|last| (last.align * Vec3::X).angle_between(hand.align * Vec3::X) > CLOSED)
        };
        if rig.character.equipped(prop.node).is_none() && Finger::ALL[1..].iter().any(is_closed) {
            return rig
                .joint(Role::Hand(palm.side))
                .map_or(Self::default(), |hand| Self::as_modelled(rig, hand));
        }
        let points: Vec<_> = prop.points.posed(&rig.rest).map(Vec3::from).collect();
        let hollow = palm.seat(0.012, 0.0).centre;
        Self::wrapped(rig, palm, |knuckle| {
            let sides = prop.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            let cuts = sides.filter_map(|ends| {
                let [from, to] = ends.map(|end| points[end as usize]);
                let [here, there] = [from, to].map(|end| (end - knuckle).dot(palm.thumb));
                (here * there < 0.0).then(|| across(palm, from.lerp(to, here / (here - there))))
            });
            let is_near = |cut: &Vec2| {
                cut.distance(across(palm, hollow)) < NEAR * palm.width && cut.y > across(palm, knuckle).y
            };
            let (low, high) = cuts
                .filter(is_near)
                .fold((Vec2::MAX, Vec2::MIN), |(low, high), cut| (low.min(cut), high.max(cut)));
            match high - low {
                _ if low.x >= high.x => (across(palm, hollow), 0.008),
                // A stock runs along the fingers, and the hand closes where it would on a rod.
                size if size.x > 1.5 * size.y => {
                    (low.midpoint(high).with_x(across(palm, hollow).x), 0.5 * size.y)
                }
                size => (low.midpoint(high), 0.25 * size.element_sum()),
            }
        })
    }

    /// Closed round a handle.
    pub fn around(rig: &TargetRig, palm: &Palm, handle: Handle) -> Self {
        Self::wrapped(rig, palm, |knuckle| {
            let along = (knuckle - handle.centre).dot(palm.thumb) / handle.axis.dot(palm.thumb);
            (across(palm, handle.centre + handle.axis * along), handle.radius)
        })
    }

    /// `circle` gives the centre and the radius of the handle's cut in the plane of the finger at a knuckle.
    fn wrapped(rig: &TargetRig, palm: &Palm, circle: impl Fn(Vec3) -> (Vec2, f32)) -> Self {
        let curls = |finger: Finger| {
            let chain = segments(rig, palm.side, finger);
            let (centre, radius) = circle(chain[0].place);
            let (mut joint, mut angle) = (across(palm, chain[0].place), 0.0);
            std::array::from_fn(|at| {
                let length = length(&chain, at, palm);
                let [least, most] = CURL[at].map(|curl| angle + curl);
                let wanted = tangent(centre - joint, radius + palm.flesh, length, 1.0);
                angle = (angle + Vec2::from_angle(angle).angle_to(wanted)).clamp(least, most);
                joint += Vec2::from_angle(angle) * length;
                angle
            })
        };
        // The thumb goes round the other way, and in toward the fingers.
        let (chain, mut thumb) = (segments(rig, palm.side, Finger::Thumb), FIST.1.map(Vec3::from));
        let index = segments(rig, palm.side, Finger::Index).first().map(|index| index.place);
        if let Some((first, index)) = chain.first().zip(index) {
            let ((centre, radius), mut joint) = (circle(index), across(palm, first.place));
            for (at, inward) in [0.35, 0.05, -0.3].into_iter().enumerate() {
                let length = length(&chain, at, palm);
                let wanted = tangent(centre - joint, radius + palm.flesh, length, -1.0).to_angle();
                let way = Vec2::from_angle(wanted.clamp(OPPOSED[at][0], OPPOSED[at][1]));
                (thumb[at], joint) = (Vec3::new(way.x, -way.y, inward), joint + way * length);
            }
        }
        Self::new(rig, palm.side, curls, thumb)
    }

    /// `curls` are a finger's, in radians from straight.
    fn new(rig: &TargetRig, side: Side, curls: impl Fn(Finger) -> [f32; 3], thumb: [Vec3; 3]) -> Self {
        let Some(hand) = rig.joint(Role::Hand(side)) else { return Self::default() };
        let (align, mut rotations) = (rig.anatomy.segment(Role::Hand(side)).align, Vec::new());
        for finger in Finger::ALL {
            let (chain, mut turn) = (segments(rig, side, finger), Quat::IDENTITY);
            let curls = if finger == Finger::Thumb || chain.is_empty() { [0.0; 3] } else { curls(finger) };
            for (at, segment) in chain.iter().enumerate() {
                if finger != Finger::Thumb {
                    turn = align * Quat::from_rotation_z(-side.sign() * curls[at]) * segment.align.inverse();
                } else if chain.len() > 1 {
                    // The last segment goes on from the one before it.
                    let first = at.min(chain.len() - 2);
                    let bone = chain[first + 1].place - chain[first].place;
                    turn = arc(turn * bone, align * thumb[at].with_x(thumb[at].x * side.sign())) * turn;
                }
                let own = rig.mover[segment.node].filter(|&joint| rig.joints[joint].node == segment.node);
                rotations.extend(own.map(|joint| (joint, turn)));
            }
        }
        Self(hand, rotations)
    }

    /// The shape of those joints alone.
    pub fn only(&self, joints: Range<usize>) -> Self {
        Self(self.0, self.1.iter().copied().filter(|(joint, _)| joints.contains(joint)).collect())
    }

    /// Takes the hand `fraction` of the way to this shape.
    pub fn write(&self, rig: &TargetRig, pose: &mut ModelPose, fraction: f32) {
        // Joint by joint, since a fingertip turns more than half a turn against the hand.
        let (hand, mut done) = (pose.rotations[self.0], Vec::<(usize, [Quat; 2])>::new());
        for &(joint, turn) in &self.1 {
            let (above, ends) =
                (rig.joints[joint].carrier.unwrap_or(0), [pose.rotations[joint], hand * turn]);
            let bases =
                done.iter().find(|(own, _)| *own == above).map_or([pose.rotations[above]; 2], |own| own.1);
            let [from, to] = [0, 1].map(|end| bases[end].inverse() * ends[end]);
            pose.rotations[joint] = pose.rotations[above] * slerp(from, to, fraction);
            done.push((joint, ends));
        }
        if !self.1.is_empty() {
            rig.hang(pose, self.0);
        }
    }
}

/// The grip of each hand that holds one of `props` and has it shown.
pub(super) fn grips(rig: &TargetRig, props: &[Prop], ignored: &[usize]) -> Vec<Fingers> {
    let grip = |side: Side| {
        let is_held =
            |prop: &&Prop| prop.holder == Some(Role::Hand(side)) && !ignored.contains(&prop.vertices[0].0);
        let prop = props.iter().find(is_held).filter(|_| !segments(rig, side, Finger::Index).is_empty())?;
        Some(Fingers::holding(rig, &Palm::new(rig, side, props)?, prop))
    };
    Side::BOTH.into_iter().filter_map(grip).collect()
}

fn segments(rig: &TargetRig, side: Side, finger: Finger) -> Vec<Segment> {
    (0..3).filter_map(|number| rig.anatomy.find(Role::Finger(side, finger, number)).copied()).collect()
}

/// The last segment has no joint to show where it ends.
fn length(chain: &[Segment], at: usize, palm: &Palm) -> f32 {
    let between = |first: usize| Some(chain.get(first)?.place.distance(chain.get(first + 1)?.place));
    between(at).or(between(chain.len().saturating_sub(2)).map(|before| 0.85 * before)).unwrap_or(palm.width)
}

/// A point as seen along the knuckles: toward the fingertips, and out of the palm.
fn across(palm: &Palm, point: Vec3) -> Vec2 {
    Vec2::new(point.dot(palm.fingers), -point.dot(palm.back))
}

/// The direction in which a bone from the origin lies against a circle. With a `way` of 1, the circle is to its left.
fn tangent(centre: Vec2, radius: f32, length: f32, way: f32) -> Vec2 {
    let apart = centre.length().max(1e-4);
    let touch = (apart * apart - radius * radius).max(0.0).sqrt();
    // A bone that is too short for the tangent ends on the circle.
    let cosine = if touch <= length {
        touch / apart
    } else {
        (touch * touch + length * length) / (2.0 * apart * length)
    };
    Vec2::from_angle(-way * cosine.min(1.0).acos()).rotate(centre / apart)
}
