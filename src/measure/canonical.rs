//! A clip freed from its skeleton: how each segment of the body is turned, and where it is, frame by frame.
//!
//! It is in body space (see `anatomy`), scaled so that the source rig's leg has a standard length.

use std::borrow::Cow;

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::anatomy::{Anatomy, BodyPart, Limb};
use super::timeline::{Timeline, smoothstep};
use crate::rig::rotations::{arc, flat, rotation_of};
use crate::rig::{
    Body, BodyPlan, Bone, Channel, Character, Clip, Interpolation, Leg, Property, Role, Sampler, Side, slerp,
};

/// Thigh plus shin of a 1.8 m human, in metres.
pub(crate) const LEG: f32 = 0.85;
/// A clip whose ends differ by less than this, in every segment but the fingers and toes, is a loop.
const SEAM_DEGREES: f32 = 5.0;
/// Seconds: one frame at 24 Hz.
const LONGEST_SEAM: f32 = 0.042;
const SEAM_HEIGHT: f32 = 0.02;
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

    pub fn ends_meet(&self) -> bool {
        self.seam().is_some()
    }

    /// If the last pose runs on into the first, the seconds of motion that are missing between them.
    /// Exporters often leave out a loop's last frame, or cut it at a frame rate that it was not made for.
    pub fn seam(&self) -> Option<f32> {
        let (last, dt) = (self.timeline.steps, self.timeline.dt());
        let spin = |from: Quat, to: Quat| {
            let step = to * from.inverse();
            (step * step.w.signum()).to_scaled_axis()
        };
        let main = self.tracks.iter().filter(|t| !matches!(t.part, BodyPart::Role(role) if role.is_digit()));
        // Per segment, what the ends differ by and how fast it turns at each.
        let ends: Vec<_> = main
            .clone()
            .map(|Track { rotations, .. }| {
                [
                    spin(rotations[last], rotations[0]),
                    spin(rotations[last - 1], rotations[last]) / dt,
                    spin(rotations[0], rotations[1]) / dt,
                ]
            })
            .collect();
        let (along, weight) = ends.iter().fold((0.0, 1e-6), |(along, weight), [gap, out, on]| {
            (along + gap.dot(out.midpoint(*on)), weight + out.midpoint(*on).length_squared())
        });
        // An animal's cycle is keyed on a few poses, so its seam may be as abrupt as any other of its frames.
        let slack = |step: &dyn Fn(usize) -> f32| match self.plan.is_creature() {
            true => LONGEST_SEAM / dt * (0..last).map(step).fold(0.0, f32::max),
            false => 0.0,
        };
        let fits = |missing: &f32| {
            let rise = |frame: usize| (self.pelvis(frame + 1).y - self.pelvis(frame).y).abs();
            (self.pelvis(0).y - self.pelvis(last).y).abs()
                < SEAM_HEIGHT + 0.5 * LONGEST_SEAM * rise(0).max(rise(last - 1)) / dt + slack(&rise)
                && ends.iter().zip(main.clone()).all(|([gap, out, on], Track { rotations, .. })| {
                    gap.distance(out.midpoint(*on) * *missing)
                        < SEAM_DEGREES.to_radians()
                            + missing * out.distance(*on)
                            + slack(&|frame| spin(rotations[frame], rotations[frame + 1]).length())
                })
        };
        [(along / weight).clamp(0.0, LONGEST_SEAM), 0.0].into_iter().find(fits)
    }

    /// Makes this a loop, by spreading what its ends differ by over its whole length. Travel is kept.
    pub fn close_loop(&mut self) {
        if let Some(missing) = self.seam().filter(|&missing| missing > 0.2 * self.timeline.dt()) {
            self.catch_up(missing);
        }
        let (timeline, travel) = (self.timeline, self.travel());
        for track in &mut self.tracks {
            let turn = track.rotations[timeline.steps].inverse() * track.rotations[0];
            let turn = if turn.w < 0.0 { -turn } else { turn };
            let shift = track.positions[0] + travel - track.positions[timeline.steps];
            for frame in timeline.frames() {
                track.rotations[frame] *= Quat::IDENTITY.lerp(turn, timeline.fraction(frame));
                track.positions[frame] += shift * timeline.fraction(frame);
            }
        }
        self.timeline.looping = true;
    }

    /// Hurries the second half along until it has played the seconds that are missing before the first frame.
    fn catch_up(&mut self, missing: f32) {
        let (timeline, path) = (self.timeline, self.path());
        let gap = missing / timeline.dt();
        // An exporter that ran past the last key has repeated it.
        let is_held = |&frame: &usize| {
            self.tracks
                .iter()
                .all(|track| track.rotations[frame].abs_diff_eq(track.rotations[timeline.steps], 1e-3))
        };
        let held = (0..timeline.steps).rev().take(gap.round() as usize).take_while(is_held).count();
        let last = timeline.steps - held;
        for track in &mut self.tracks {
            // About the pelvis, whose pace over the ground stays as it is.
            let offsets: Vec<_> =
                track.positions.iter().zip(&path).map(|(place, pelvis)| *place - flat(*pelvis)).collect();
            let rotations = track.rotations.clone();
            for frame in timeline.frames() {
                let at = frame as f32 + (gap - held as f32) * smoothstep(0.5, 1.0, timeline.fraction(frame));
                let from = (at as usize).min(last);
                let (to, weight) =
                    if from == last { (0, (at - last as f32) / gap) } else { (from + 1, at.fract()) };
                track.rotations[frame] = slerp(rotations[from], rotations[to], weight);
                track.positions[frame] = flat(path[frame]) + offsets[from].lerp(offsets[to], weight);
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
