//! How a creature's legs fold, and what a motion does with its trunk and its feet.

use glam::{Quat, Vec3};

use super::anatomy::{Anatomy, BodyPart};
use super::canonical::{CanonicalMotion, LEG, Track};
use crate::rig::rotations::{aim, angle_about, flat, twist_about};
use crate::rig::{Bone, Leg, Role, Side};

/// Radians. A joint that rests with less bend than this does not show which way it folds.
const STRAIGHT: f32 = 0.05;
/// Radians. One that rests with less than this stays straight while it bears weight, as a horse's knee does.
const PILLAR: f32 = 0.26;

/// A knee or a hock.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Fold {
    /// The bone above it and the bone below.
    pub roles: [Role; 2],
    /// It folds farther as it turns about this axis.
    pub hinge: Vec3,
    /// Radians by which it is folded in the stance.
    pub rest: f32,
}

impl Fold {
    pub fn is_pillar(&self) -> bool {
        self.rest < PILLAR
    }

    /// How far it is folded, where the two bones have these turns.
    pub fn angle(&self, [above, below]: [Quat; 2]) -> f32 {
        self.rest + twist_about(above.inverse() * below, self.hinge)
    }
}

/// `place` gives the joints that the leg has, in the stance.
fn folds(leg: Leg, pairs: u8, place: impl Fn(Role) -> Option<Vec3>) -> Vec<Fold> {
    let joints = Bone::ALL[..4].iter().filter_map(|&bone| Some((leg.role(bone), place(leg.role(bone))?)));
    let joints: Vec<_> = joints.collect();
    let (top, span) = (joints[0].1, joints[joints.len() - 1].1 - joints[0].1);
    let sprawls = span.x.abs() > 0.5 * span.y.abs();
    let across = if sprawls { Vec3::Y.cross(flat(span)).normalize_or(Vec3::X) } else { Vec3::X };
    let mut folds = Vec::<Fold>::new();
    for &[(above, from), (below, at), (_, to)] in joints.array_windows() {
        let bend = angle_about(across, at - from, to - at);
        // A hock folds against its knee. A high joint in a front leg is an elbow, and points backward.
        let is_elbow = pairs == 2 && leg.pair == 1 && (at - top).length() < 0.55 * span.length();
        let usual = match folds.last() {
            _ if sprawls => 1.0,
            Some(knee) => -knee.hinge.dot(across),
            None => {
                if is_elbow {
                    -1.0
                } else {
                    1.0
                }
            }
        };
        let way = if bend.abs() < STRAIGHT { usual } else { bend.signum() };
        folds.push(Fold { roles: [above, below], hinge: across * way, rest: bend * way });
    }
    folds
}

impl Anatomy {
    /// From the top down. A humanoid has none: its knees are aligned with the standard pose.
    pub fn folds(&self, leg: Leg) -> Vec<Fold> {
        let is_joint = |role: Role, real: bool| real || role == leg.foot();
        let place = |role: Role| self.find(role).filter(|own| is_joint(role, own.real)).map(|own| own.place);
        if self.plan.is_creature() { folds(leg, self.plan.pairs(), place) } else { Vec::new() }
    }
}

impl CanonicalMotion {
    pub fn folds(&self, leg: Leg) -> Vec<Fold> {
        folds(leg, self.plan.pairs(), |role| Some(self.find(BodyPart::Role(role))?.rest))
    }

    /// The hips and the spine, from the tail end to the chest.
    pub fn trunk(&self) -> Vec<&Track> {
        let is_trunk = |track: &&Track| matches!(track.part, BodyPart::Spine(_) | BodyPart::Role(Role::Hips));
        let mut trunk: Vec<_> = self.tracks.iter().filter(is_trunk).collect();
        trunk.sort_by(|a, b| a.along.total_cmp(&b.along));
        trunk
    }

    /// Between the tops of a leg and its twin.
    pub fn girdle(&self, leg: Leg, frame: usize) -> Vec3 {
        let [left, right] = Side::BOTH.map(|side| self.track(Leg { side, ..leg }.role(Bone::Upper)));
        left.positions[frame].midpoint(right.positions[frame])
    }

    /// The turn of the trunk as a whole, however its spine bends.
    pub fn bearing(&self, frame: usize) -> Quat {
        let (front, hips) =
            (Leg { pair: self.plan.pairs() - 1, side: Side::Left }, self.tracks[0].rotations[frame]);
        if front.pair == 0 {
            return hips;
        }
        let rest = (self.track(front.role(Bone::Upper)).rest - self.home).with_x(0.0);
        let left = hips * Vec3::X + self.chest().rotations[frame] * Vec3::X;
        aim([rest, Vec3::X], [self.girdle(front, frame) - self.pelvis(frame), left])
    }

    /// Per frame, how far a foot has gone round its girdle from the stance, as the turn of a leg of the usual length.
    pub fn swings(&self, leg: Leg, along: Vec3) -> Vec<Quat> {
        let [top, foot] = [Bone::Upper, Bone::Foot].map(|bone| self.track(leg.role(bone)));
        let swing = |frame: usize| {
            let seen = self.bearing(frame).inverse() * (foot.positions[frame] - self.girdle(leg, frame));
            Quat::from_scaled_axis(along.cross(seen - (foot.rest - top.rest.with_x(self.home.x))) / LEG)
        };
        self.timeline.frames().map(swing).collect()
    }
}
