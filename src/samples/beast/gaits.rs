//! An idle, a walk, a trot and a gallop, in place, for a creature whose legs have two long bones.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};

use crate::measure::timeline::{Timeline, smoothstep};
use crate::motion::ik::TwoBone;
use crate::rig::rotations::arc;
use crate::rig::{Bone, Channel, Clip, Interpolation, Leg, Property, Role};
use crate::samples::model::Sample;

struct Gait {
    name: &'static str,
    seconds: f32,
    /// Metres a cycle, the fraction of it for which a foot is down, and how high (m) it then swings.
    stride: f32,
    duty: f32,
    lift: f32,
    /// When the left and the right foot of the hind pair and of the next one land, in cycles.
    lands: [f32; 4],
    /// Metres that the body is lowered and that it bobs by, bobs a cycle, and radians that it rocks.
    crouch: f32,
    bob: (f32, f32),
    rock: f32,
}

#[rustfmt::skip]
const GAITS: [Gait; 4] = [
    Gait { name: "idle", seconds: 3.0, stride: 0.0, duty: 1.0, lift: 0.0, lands: [0.0; 4], crouch: 0.003, bob: (0.003, 1.0), rock: 0.006 },
    Gait { name: "walk", seconds: 1.1, stride: 0.62, duty: 0.64, lift: 0.06, lands: [0.0, 0.5, 0.25, 0.75], crouch: 0.012, bob: (0.006, 2.0), rock: 0.0 },
    Gait { name: "trot", seconds: 0.7, stride: 1.0, duty: 0.42, lift: 0.11, lands: [0.0, 0.5, 0.5, 0.0], crouch: 0.012, bob: (0.014, 2.0), rock: 0.0 },
    Gait { name: "gallop", seconds: 0.55, stride: 1.75, duty: 0.26, lift: 0.15, lands: [0.0, 0.14, 0.36, 0.5], crouch: 0.018, bob: (0.022, 1.0), rock: 0.085 },
];

pub(crate) fn gaits(beast: &Sample) -> Vec<Clip> {
    GAITS.iter().map(|gait| gait.clip(beast)).collect()
}

impl Gait {
    fn clip(&self, beast: &Sample) -> Clip {
        let (timeline, hips) = (Timeline::new(self.seconds, 1), beast.roles[&Role::Hips]);
        let poses: Vec<_> =
            timeline.frames().map(|frame| self.pose(beast, timeline.fraction(frame))).collect();
        let channel = |node: usize, property, values| Channel {
            node,
            property,
            interpolation: Interpolation::Linear,
            times: timeline.frames().map(|frame| timeline.time(frame)).collect(),
            values,
        };
        let turns = beast.roles.values().map(|&node| {
            channel(
                node,
                Property::Rotation,
                poses.iter().flat_map(|pose| pose[node].rotation.to_array()).collect(),
            )
        });
        let bob = channel(
            hips,
            Property::Translation,
            poses.iter().flat_map(|pose| pose[hips].translation.to_array()).collect(),
        );
        Clip {
            name: self.name.to_owned(),
            channels: turns.chain([bob]).collect(),
            facts: None,
            ..Clip::default()
        }
    }

    fn pose(&self, Sample { character, roles }: &Sample, phase: f32) -> crate::rig::Pose {
        let (skeleton, mut pose) = (&character.skeleton, character.skeleton.rest_pose());
        let rest = skeleton.world(&pose);
        // The body is lowest in the middle of a stay, and its nose highest as the hind legs push.
        let (bob, rock) =
            ((TAU * self.bob.1 * (phase - 0.5 * self.duty - self.rock * 2.5)).cos(), (TAU * phase).cos());
        pose[roles[&Role::Hips]].translation.y -= self.crouch + self.bob.0 * bob + 0.25 * self.rock * rock;
        let hurry = self.stride / self.seconds;
        let nods = [
            (Role::Hips, -self.rock * rock),
            (Role::Neck, 0.07 * hurry + 0.04 * bob + self.rock * rock),
            (Role::Head, -0.06 * hurry),
        ];
        for (joint, pitch) in nods.into_iter().filter_map(|(role, pitch)| Some((*roles.get(&role)?, pitch))) {
            pose[joint].rotation = Quat::from_rotation_x(pitch);
        }
        pose[roles[&Role::Tail]].rotation = Quat::from_rotation_y(0.15 * (TAU * phase).sin())
            * Quat::from_rotation_x(0.2 * hurry - 0.25 + 0.06 * bob);

        let world = skeleton.world(&pose);
        for leg in (0..).map(Leg::at).take_while(|leg| roles.contains_key(&leg.foot())) {
            let joints = [Bone::Upper, Bone::Lower, Bone::Foot].map(|bone| roles[&leg.role(bone)]);
            let (posed, girdle) = (
                joints.map(|joint| Vec3::from(world[joint].translation)),
                Quat::from_affine3a(&world[joints[0]]),
            );
            let (step, curl) = self.foot((phase - self.lands[leg.index() % 4]).rem_euclid(1.0));
            let bent = TwoBone {
                target: Vec3::from(rest[joints[2]].translation) + step,
                pole: 3.0 * posed[1] - posed[0] - posed[2],
                soften: 1.0,
            }
            .solve(posed);
            let upper = arc(posed[1] - posed[0], bent.middle - posed[0]);
            let lower = arc(upper * (posed[2] - posed[1]), bent.end - bent.middle) * upper * girdle;
            let turns = [girdle, upper * girdle, lower, Quat::from_rotation_x(curl)];
            (0..3).for_each(|at| pose[joints[at]].rotation = turns[at].inverse() * turns[at + 1]);
        }
        pose
    }

    /// A foot's way from its stance, and the radians that it is curled by, at a phase after it lands.
    fn foot(&self, phase: f32) -> (Vec3, f32) {
        let swung = ((phase - self.duty) / (1.0 - self.duty)).max(0.0);
        let ahead = self.stride * (0.5 * self.duty - phase + smoothstep(0.0, 1.0, swung).midpoint(swung));
        let arch = (PI * swung).sin();
        (Vec3::new(0.0, self.lift * arch, ahead), 8.0 * self.lift * arch * arch * (1.3 - swung))
    }
}
