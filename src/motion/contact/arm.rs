//! An arm posed by seven numbers. All is in the chest's frame: body space as it is in the reference pose.

use std::ops::{Add, Mul, Sub};

use glam::{Mat3, Quat, Vec3};
use parry3d::math::Pose;

use super::wrist;
use crate::body::target_rig::{Drive, ModelPose, TargetRig};
use crate::measure::anatomy::Limb;
use crate::motion::ik::{TwoBone, shift_end};
use crate::rig::rotations::{angle_about, arc};
use crate::rig::{Role, Side, slerp};

/// The swivel is measured from an elbow that hangs under a wrist in this direction. It has no meaning only in the
/// opposite one, behind the back.
const HOME: Vec3 = Vec3::new(0.28, 0.0, 0.96);

/// Alike for both sides, so that equal poses mirror each other. A blend of two sound poses is sound.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct ArmPose {
    /// The wrist, in arm lengths from the shoulder's reference place: outward, up and forward.
    pub reach: Vec3,
    /// How far the elbow is raised outward, in radians.
    pub swivel: f32,
    /// See [`wrist::angles`].
    pub bend: Vec3,
}

/// The collarbone as the base clip has it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Socket {
    turn: Quat,
    pivot: Vec3,
    shoulder: Vec3,
}

/// Where a pose puts the bones. Each moves the points of the reference pose that ride on it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bones {
    collar: Quat,
    pub upper: Pose,
    pub forearm: Pose,
    pub hand: Pose,
    /// The distance that was asked of the arm, in arm lengths.
    pub stretch: f32,
}

#[derive(Debug, Clone)]
pub(super) struct Arm {
    pub side: Side,
    pub length: f32,
    /// The shoulder, elbow and wrist in the reference pose.
    pub rest: [Vec3; 3],
    /// From the standard pose into the reference pose.
    pub aligns: [Quat; 3],
    /// The wrist cannot bend: there is none, or a prop is strapped to the forearm.
    pub stiff: bool,
    /// The rig's joints. Without a wrist, the last is the forearm's again.
    pub joints: [usize; 3],
    collar: Option<usize>,
    /// How much of the hand's twist the forearm's own joint shows.
    twist_share: f32,
}

impl Arm {
    /// `None` without an elbow.
    pub fn new(target_rig: &TargetRig, side: Side, strapped: bool) -> Option<Self> {
        let roles = Limb::arm(side).roles;
        let [upper, lower, hand] = roles.map(|role| target_rig.joint(role));
        let segments = roles.map(|role| target_rig.anatomy.segment(role));
        let (rest, mut aligns) = (segments.map(|s| s.place), segments.map(|s| s.align));
        let stiff = strapped || hand.is_none();
        if stiff {
            aligns[2] = aligns[1];
        }
        let has_twist_joints = target_rig
            .joints
            .iter()
            .any(|j| matches!(j.drive, Drive::Twist(t) if t.segment == segments[1].node));
        Some(Self {
            side,
            length: Some(rest[0].distance(rest[1]) + rest[1].distance(rest[2])).filter(|&l| l > 0.02)?,
            rest,
            aligns,
            stiff,
            joints: [upper?, lower?, hand.or(lower)?],
            collar: target_rig.joint(Role::Shoulder(side)),
            twist_share: match (stiff, has_twist_joints) {
                (true, _) => 1.0,
                (_, true) => 0.0,
                _ => 0.5,
            },
        })
    }

    /// Between `[outward, up, forward]` and body space.
    pub fn sided(&self, vector: Vec3) -> Vec3 {
        vector.with_x(vector.x * self.side.sign())
    }

    /// The arm as a pose has it. `into` leads from body space to the chest's frame.
    pub fn read(&self, target_rig: &TargetRig, pose: &ModelPose, into: &Pose) -> (Socket, ArmPose) {
        let pivot = self.collar.unwrap_or(self.joints[0]);
        let socket = Socket {
            turn: into.rotation * pose.rotations[pivot],
            pivot: into.transform_point(pose.positions[pivot]),
            shoulder: into.transform_point(pose.positions[self.joints[0]]),
        };
        let hand = *into * placement(target_rig, pose, self.joints[2]);
        let toward = (hand.transform_point(self.rest[2]) - socket.shoulder).normalize_or(Vec3::NEG_Y);
        // By the elbow's hinge, which a straight arm has too.
        let hinge =
            into.rotation * pose.rotations[self.joints[0]] * self.aligns[0] * Limb::arm(self.side).hinge;
        let swivel = self.side.sign() * angle_about(toward, self.pole(toward, 0.0), toward.cross(hinge));
        (socket, self.reaching(&socket, &hand, swivel))
    }

    /// The pose that puts the hand there, as near as the arm reaches.
    pub fn reaching(&self, socket: &Socket, hand: &Pose, swivel: f32) -> ArmPose {
        let reach = self.sided(hand.transform_point(self.rest[2]) - self.rest[0]) / self.length;
        let forearm = self.solve(socket, reach, swivel).rotations[1];
        ArmPose { reach, swivel, bend: wrist::angles(self.side, forearm, hand.rotation * self.aligns[2]) }
    }

    pub fn bones(&self, socket: &Socket, pose: &ArmPose) -> Bones {
        let Chain { collar, positions, rotations: [upper, forearm], stretch } =
            self.solve(socket, pose.reach, pose.swivel);
        let bend = if self.stiff { pose.bend * Vec3::X } else { pose.bend };
        let twisted = forearm * wrist::turn(self.side, Vec3::X * bend.x * self.twist_share);
        let bone = |index: usize, turn: Quat| {
            let turn = turn * self.aligns[index].inverse();
            Pose::from_parts(positions[index] - turn * self.rest[index], turn)
        };
        let hand = bone(2, forearm * wrist::turn(self.side, bend));
        Bones { collar, upper: bone(0, upper), forearm: bone(1, twisted), hand, stretch }
    }

    /// Takes a pose's arm `fraction` of the way to those bones. The fingers keep their curl.
    pub fn write(
        &self,
        target_rig: &TargetRig,
        pose: &mut ModelPose,
        chest: &Pose,
        bones: &Bones,
        fraction: f32,
    ) {
        let [upper, lower, hand] = self.joints;
        let toward = |own: Quat, bone: Quat| slerp(own, chest.rotation * bone, fraction);
        let forearm = toward(pose.rotations[lower], bones.forearm.rotation);
        let by = toward(pose.rotations[hand], bones.hand.rotation) * pose.rotations[hand].inverse();
        pose.rotations[hand..target_rig.joints[hand].carried.end]
            .iter_mut()
            .for_each(|t| *t = (by * *t).normalize());
        pose.rotations[upper] = toward(pose.rotations[upper], bones.upper.rotation);
        pose.rotations[lower] = forearm;
        if let Some(collar) = self.collar {
            pose.rotations[collar] = toward(pose.rotations[collar], bones.collar);
        }
        target_rig.hang(pose, self.collar.unwrap_or(upper));
        // A rig's joints need not lie on the lines of its bones.
        let miss = (*chest * bones.hand).transform_point(target_rig.joints[hand].rest) - pose.positions[hand];
        if hand != lower && miss.length() > 1e-4 {
            shift_end(target_rig, pose, self.joints, miss * fraction.powi(4));
        }
    }

    fn pole(&self, toward: Vec3, swivel: f32) -> Vec3 {
        let hanging = arc(self.sided(HOME), toward) * Vec3::NEG_Y;
        let (sin, cos) = (swivel * self.side.sign()).sin_cos();
        hanging * cos + toward.cross(hanging) * sin
    }

    fn solve(&self, socket: &Socket, reach: Vec3, swivel: f32) -> Chain {
        // The collarbone rises with a raised arm, and comes forward with one that reaches ahead or across.
        // A target beyond the arm draws it no farther.
        let drawn = reach.clamp_length_max(1.05);
        let lift = 0.3 * (drawn.y + 0.2).clamp(0.0, 1.2).powi(2);
        let ahead = 0.3 * (0.7 * drawn.z - 0.7 * drawn.x).clamp(0.0, 1.1).powi(2);
        let shrug = Quat::from_scaled_axis(Vec3::new(0.0, -ahead, lift) * self.side.sign());
        let shoulder = socket.pivot + shrug * (socket.shoulder - socket.pivot);
        let target = self.rest[0] + self.sided(reach) * self.length;
        let toward = (target - shoulder).normalize_or(Vec3::Z);
        let pole = self.pole(toward, swivel);
        let solved = TwoBone { target, pole: shoulder + pole, soften: 1.0 }
            .solve(self.rest.map(|joint| joint - self.rest[0] + shoulder));
        let sign = self.side.sign();
        let (hinge, positions) = (pole.cross(toward) * -sign, [shoulder, solved.middle, solved.end]);
        let rotations = [0, 1].map(|bone| {
            let along = (positions[bone + 1] - positions[bone]).normalize_or(toward) * sign;
            Quat::from_mat3(&Mat3::from_cols(along, hinge, along.cross(hinge))).normalize()
        });
        Chain {
            collar: shrug * socket.turn,
            positions,
            rotations,
            stretch: shoulder.distance(target) / self.length,
        }
    }
}

impl Bones {
    /// The same in another frame.
    pub fn moved(self, by: &Pose) -> Self {
        let Self { collar, upper, forearm, hand, stretch } = self;
        Self {
            collar: by.rotation * collar,
            upper: by * upper,
            forearm: by * forearm,
            hand: by * hand,
            stretch,
        }
    }
}

/// An arm before any twist. The upper arm's and the forearm's turns are from the standard pose.
struct Chain {
    collar: Quat,
    positions: [Vec3; 3],
    rotations: [Quat; 2],
    stretch: f32,
}

/// Moves the points of the reference pose that ride on a joint to where a pose has them.
pub(super) fn placement(target_rig: &TargetRig, pose: &ModelPose, joint: usize) -> Pose {
    let turn = pose.rotations[joint];
    Pose::from_parts(pose.positions[joint] - turn * target_rig.joints[joint].rest, turn)
}

impl ArmPose {
    pub const NUMBERS: usize = 7;

    pub fn from_slice(numbers: &[f32]) -> Self {
        Self { reach: Vec3::from_slice(numbers), swivel: numbers[3], bend: Vec3::from_slice(&numbers[4..]) }
    }

    pub fn to_array(self) -> [f32; Self::NUMBERS] {
        let Self { reach, swivel, bend } = self;
        [reach.x, reach.y, reach.z, swivel, bend.x, bend.y, bend.z]
    }

    pub fn lerp(self, to: Self, fraction: f32) -> Self {
        self + (to - self) * fraction
    }
}

impl Add for ArmPose {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            reach: self.reach + other.reach,
            swivel: self.swivel + other.swivel,
            bend: self.bend + other.bend,
        }
    }
}

impl Sub for ArmPose {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f32> for ArmPose {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { reach: self.reach * factor, swivel: self.swivel * factor, bend: self.bend * factor }
    }
}
