//! How a creature's leg folds, and what a motion does with its foot.

use glam::{Quat, Vec3};

use super::anatomy::{Anatomy, BodyPart};
use super::canonical::{CanonicalMotion, Track};
use crate::rig::rotations::{angle_about, arc, flat, twist_about};
use crate::rig::{Bone, Leg, Role};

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

    /// The segment of the trunk that a leg hangs from.
    pub fn girdle(&self, leg: Leg) -> &Track {
        let along = self.track(leg.role(Bone::Upper)).along;
        self.trunk().into_iter().find(|track| track.along == along).unwrap_or(&self.tracks[0])
    }

    /// Per frame, how far a foot is from its place in the stance, as its girdle sees it.
    pub fn footwork(&self, leg: Leg) -> Vec<Vec3> {
        let (girdle, foot) = (self.girdle(leg), self.track(leg.foot()));
        let seen = |frame: usize| {
            girdle.rotations[frame].inverse() * (foot.positions[frame] - girdle.positions[frame])
        };
        self.timeline.frames().map(|frame| seen(frame) - (foot.rest - girdle.rest)).collect()
    }

    /// Per frame, the turn that would swing a rigid leg of this `span` after the foot.
    pub fn swings(&self, leg: Leg, span: Vec3) -> Vec<Quat> {
        let turns = self.girdle(leg).rotations.iter().zip(self.footwork(leg));
        turns.map(|(girdle, step)| *girdle * arc(span, span + step)).collect()
    }
}
