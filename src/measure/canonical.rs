//! A clip freed from its skeleton: how each segment of the body is turned, and where it is, frame by frame.
//!
//! It is in body space (see `anatomy`), scaled so that the source rig's leg has a standard length.

use std::borrow::Cow;

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::anatomy::{Anatomy, BodyPart, Limb};
use super::timeline::Timeline;
use crate::rig::rotations::{arc, flat, rotation_of};
use crate::rig::{
    Body, BodyPlan, Bone, Channel, Character, Clip, Interpolation, Leg, Property, Role, Sampler, Side,
};

/// Thigh plus shin of a 1.8 m human, in metres.
pub(crate) const LEG: f32 = 0.85;
/// A joint keyed to less than this fraction of its size is hidden. A change of units is 0.01 or 0.001.
const HIDDEN: f32 = 5e-4;

#[derive(Debug, Clone)]
pub(crate) struct Track {
    pub part: BodyPart,
    /// As in `Segment`.
    pub along: f32,
    /// Where it is in the reference pose.
    pub rest: Vec3,
    /// From the standard pose.
    pub rotations: Vec<Quat>,
    pub positions: Vec<Vec3>,
}

#[derive(Debug, Clone)]
pub(crate) struct CanonicalMotion {
    pub plan: BodyPlan,
    pub timeline: Timeline,
    /// One per segment of the source rig's anatomy, in the same order.
    pub tracks: Vec<Track>,
    /// How high the ankle and the toe joint are above the sole of a foot that stands flat.
    pub ankle_height: f32,
    pub toe_height: f32,
    /// Where the pelvis is in the reference pose.
    pub home: Vec3,
    /// The levels at which the file may mean its floor to be.
    pub floors: [f32; 2],
    /// The source rig's own units per metre of this motion.
    pub unit: f32,
}

impl CanonicalMotion {
    pub fn capture(
        character: &Character,
        body: &Body,
        anatomy: &Anatomy,
        clip: &Clip,
        timeline: Timeline,
    ) -> Self {
        let skeleton = &character.skeleton;
        let nodes = skeleton.order_for(anatomy.segments.iter().map(|segment| segment.node));
        let clip = joined(clip);
        let mut sampler = Sampler::only(&clip, &nodes);
        let (mut pose, mut world) = (skeleton.rest_pose(), body.world.clone());
        let (facing, to_character) = (rotation_of(anatomy.to_body.matrix3), anatomy.to_body.inverse());
        // Each segment's standard axes and its start, in its node's space.
        let locals: Vec<_> = (anatomy.segments.iter())
            .map(|segment| {
                let standard = Affine3A::from_rotation_translation(segment.align, segment.place);
                let local = body.world[segment.node].inverse() * to_character * standard;
                let start = if segment.real { Vec3::ZERO } else { local.translation.into() };
                if local.is_finite() { (local.matrix3, start) } else { (Mat3A::IDENTITY, Vec3::ZERO) }
            })
            .collect();
        let scaled = clip.channels.iter().filter(|channel| channel.property == Property::Scale);
        let scaled: Vec<_> = scaled.map(|channel| channel.node).filter(|node| nodes.contains(node)).collect();
        let (frames, at_rest) = (timeline.frames().len(), LEG / anatomy.leg_length().max(1e-3));
        let mut tracks: Vec<_> = (anatomy.segments.iter())
            .map(|s| Track {
                part: s.part,
                along: s.along,
                rest: s.place * at_rest,
                rotations: Vec::with_capacity(frames),
                positions: Vec::with_capacity(frames),
            })
            .collect();
        for frame in timeline.frames() {
            sampler.sample(timeline.time(frame), &mut pose);
            for &node in &scaled {
                // A joint that is hidden by a scale of 0 still has a rotation, which its matrix would lose.
                let shown = body.reference[node].scale;
                if (pose[node].scale / shown).abs().min_element() < HIDDEN {
                    pose[node].scale = shown;
                }
            }
            skeleton.update_world(&nodes, &pose, &mut world);
            for ((track, segment), (axes, start)) in tracks.iter_mut().zip(&anatomy.segments).zip(&locals) {
                let matrix = world[segment.node];
                track.rotations.push(facing * rotation_of(matrix.matrix3 * *axes));
                track.positions.push(anatomy.to_body.transform_point3(matrix.transform_point3(*start)));
            }
        }

        let (ankle_height, toe_height) = anatomy.sole_heights();
        let mut canonical = Self {
            plan: body.plan,
            timeline,
            tracks,
            ankle_height: ankle_height * at_rest,
            toe_height: toe_height * at_rest,
            home: anatomy.pelvis() * at_rest,
            floors: [0.0, anatomy.to_body.translation.y * at_rest],
            unit: 1.0,
        };
        let bones =
            Side::BOTH.map(Limb::leg).into_iter().flat_map(|leg| [0, 1].map(|slot| anatomy.bone(leg, slot)));
        let bones = 0.5 * bones.map(Vec3::length).sum::<f32>();
        // The clip's own bone lengths count, since its keys may be in other units than the rest pose.
        let scale = Some(at_rest * bones / canonical.leg_length())
            // An animal's legs are often stretched on purpose.
            .filter(|scale| {
                scale.is_normal() && !(body.plan.is_creature() && (0.5..2.0).contains(&(scale / at_rest)))
            })
            .unwrap_or(at_rest);
        canonical.tracks.iter_mut().flat_map(|track| &mut track.positions).for_each(|place| *place *= scale);
        canonical.unit = to_character.matrix3.x_axis.length() / scale;
        canonical.follow_joints(body, anatomy);
        canonical.timeline.looping = canonical.ends_meet();
        canonical
    }

    fn leg_length(&self) -> f32 {
        let lengths = Side::BOTH.map(|side| {
            let [hip, knee, ankle] = Limb::leg(side).roles.map(|role| self.track(role).positions[0]);
            hip.distance(knee) + knee.distance(ankle)
        });
        0.5 * (lengths[0] + lengths[1])
    }

    /// Points each limb segment at the next joint, which keyed translations and in-between joints can move.
    fn follow_joints(&mut self, body: &Body, anatomy: &Anatomy) {
        for limb in Limb::all().into_iter().filter(|_| !body.plan.is_creature()) {
            let first = self.index(limb.roles[0]);
            // A hand that hangs from a wrist joint leaves the forearm's line as that turns.
            let has_wrist = matches!(limb.roles[2], Role::Hand(side) if body.wrists[side as usize].is_some());
            for index in first..first + if has_wrist { 1 } else { 2 } {
                let bone = anatomy.bone(limb, index - first);
                let [track, next, ..] = &mut self.tracks[index..] else { continue };
                for ((turn, from), to) in
                    track.rotations.iter_mut().zip(&track.positions).zip(&next.positions)
                {
                    *turn = arc(*turn * bone, *to - *from) * *turn;
                }
            }
        }
    }

    /// Turns the whole motion about the vertical, then moves it.
    pub fn place(&mut self, yaw: f32, shift: Vec3) {
        let turn = Quat::from_rotation_y(yaw);
        for track in &mut self.tracks {
            track.rotations.iter_mut().for_each(|rotation| *rotation = turn * *rotation);
            track.positions.iter_mut().for_each(|place| *place = turn * *place + shift);
        }
    }

    pub fn find(&self, part: BodyPart) -> Option<&Track> {
        self.tracks.iter().find(|track| track.part == part)
    }

    /// The position in `tracks` of the hips or a segment of a limb, which every motion has.
    pub fn index(&self, role: Role) -> usize {
        self.tracks.iter().position(|track| track.part == BodyPart::Role(role)).unwrap_or(0)
    }

    pub fn track(&self, role: Role) -> &Track {
        &self.tracks[self.index(role)]
    }

    /// The segment that carries the arms, or the front legs.
    pub fn chest(&self) -> &Track {
        self.tracks.iter().rfind(|track| matches!(track.part, BodyPart::Spine(_))).unwrap_or(&self.tracks[0])
    }

    pub fn head(&self) -> &Track {
        self.tracks.iter().rfind(|track| matches!(track.part, BodyPart::Neck(_))).unwrap_or(self.chest())
    }

    /// Midway between the two joints of a pair.
    pub fn between(&self, role: fn(Side) -> Role, frame: usize) -> Vec3 {
        self.track(role(Side::Left)).positions[frame].midpoint(self.track(role(Side::Right)).positions[frame])
    }

    pub fn pelvis(&self, frame: usize) -> Vec3 {
        self.between(Role::UpperLeg, frame)
    }

    /// Between the tops of the arms or of the front legs. A creature on two legs has its chest there.
    pub fn shoulders(&self, frame: usize) -> Vec3 {
        match self.plan {
            BodyPlan::Humanoid => self.between(Role::UpperArm, frame),
            BodyPlan::Creature { pairs: 1 } => self.chest().positions[frame],
            BodyPlan::Creature { pairs } => self.girdle(Leg { pair: pairs - 1, side: Side::Left }, frame),
        }
    }

    /// How high the pelvis stands over the ankles.
    pub fn stance(&self) -> f32 {
        if self.plan.is_creature() { self.home.y - self.ankle_height } else { LEG }
    }

    /// How high a leg's ankle and toe joint are above its sole as it stands.
    pub fn sole_heights(&self, leg: Leg) -> [f32; 2] {
        match self.plan {
            BodyPlan::Humanoid => [self.ankle_height, self.toe_height],
            _ => [Bone::Foot, Bone::Toes].map(|bone| self.track(leg.role(bone)).rest.y),
        }
    }

    /// Per leg, its foot in every frame.
    pub fn ankles(&self) -> Vec<&[Vec3]> {
        self.plan.legs().map(|leg| &self.track(leg.foot()).positions[..]).collect()
    }

    /// The pelvis in every frame.
    pub fn path(&self) -> Vec<Vec3> {
        let [left, right] = Side::BOTH.map(|side| &self.track(Role::UpperLeg(side)).positions);
        left.iter().zip(right).map(|(left, right)| left.midpoint(*right)).collect()
    }

    /// How far the keys carry the pelvis over the ground.
    pub fn travel(&self) -> Vec3 {
        flat(self.pelvis(self.timeline.steps) - self.pelvis(0))
    }
}

/// Stepped keys as dense as frames are samples of a motion, in which a foot stands or swings: they are joined by lines.
fn joined(clip: &Clip) -> Cow<'_, Clip> {
    const SLOWEST_RATE: f32 = 7.0;
    let is_sampled = |channel: &Channel| {
        let times = &channel.times;
        channel.interpolation == Interpolation::Step
            && times.len() > 2
            && (times.len() - 1) as f32 > SLOWEST_RATE * (times[times.len() - 1] - times[0])
    };
    let mut clip = Cow::Borrowed(clip);
    if clip.channels.iter().any(is_sampled) {
        clip.to_mut()
            .channels
            .iter_mut()
            .filter(|c| is_sampled(c))
            .for_each(|c| c.interpolation = Interpolation::Linear);
    }
    clip
}
