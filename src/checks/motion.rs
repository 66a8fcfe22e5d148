//! A clip as the turns and places of its main segments, which the checks of limbs, pops and seams share.

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};

use super::{Case, Finding, Mutant, Origin, Source, Subject};
use crate::measure::anatomy::{Anatomy, BodyPart, Limb};
use crate::measure::canonical::CanonicalMotion;
use crate::measure::source_rig::SourceRig;
use crate::measure::timeline::Timeline;
use crate::rig::rotations::rotation_of;
use crate::rig::{Body, Bone, Leg, Role};

pub(super) const NO_BODY: Finding = Finding::NotApplicable("it maps to no body");

pub(super) struct WholeAnatomy(pub Arc<Anatomy>);

pub(super) fn whole_anatomy(subject: &Subject, body: &Body) -> Arc<Anatomy> {
    let whole = subject.shared(|| {
        // A mesh shows how the body stands. A bare skeleton needs its clips for that.
        let clips: Vec<_> = subject.clips.iter().filter(|_| subject.character.meshes.is_empty()).collect();
        WholeAnatomy(Arc::new(SourceRig::new(subject.character, body, &clips).anatomy))
    });
    Arc::clone(&whole.0)
}

/// The body's segments without the fingers, which are most of a rig and which one check alone reads.
pub(super) fn anatomy(subject: &Subject, body: &Body) -> Arc<Anatomy> {
    subject.shared(|| without_fingers(Anatomy::clone(&whole_anatomy(subject, body))))
}

fn without_fingers(mut anatomy: Anatomy) -> Anatomy {
    anatomy.segments.retain(|segment| !matches!(segment.part, BodyPart::Role(Role::Finger(..))));
    anatomy
}

pub(super) struct Motion {
    pub anatomy: Arc<Anatomy>,
    /// At 60 Hz, with one track per segment of `anatomy`.
    pub canonical: CanonicalMotion,
    /// The unedited source in the same frames, turned to face as the result does.
    pub source: Option<CanonicalMotion>,
}

impl Motion {
    pub fn of(case: &Case) -> Option<Arc<Self>> {
        let body = case.body?;
        Some(case.shared(|| {
            let (anatomy, timeline) = (anatomy(case.subject, body), Timeline::new(case.clip.duration(), 1));
            let canonical = CanonicalMotion::capture(case.character, body, &anatomy, case.clip, timeline);
            let source = if let Origin::Retargeted(source) = case.origin { Some(source) } else { None };
            Self { anatomy, source: source.map(|source| beside(source, &canonical)), canonical }
        }))
    }

    /// The turns of each segment that the rig really has, with its node. Toes are left out: they flick.
    pub fn joints(&self) -> impl Iterator<Item = (usize, &[Quat])> {
        let all = self.anatomy.segments.iter().zip(&self.canonical.tracks);
        all.filter(|(segment, _)| {
            segment.real && !matches!(segment.part, BodyPart::Role(role) if role.is_digit())
        })
        .map(|(segment, track)| (segment.node, &track.rotations[..]))
    }
}

fn beside(Source { source_rig, clip }: Source, result: &CanonicalMotion) -> CanonicalMotion {
    let timeline = Timeline { duration: clip.duration(), looping: false, ..result.timeline };
    let anatomy = without_fingers(source_rig.anatomy.clone());
    let mut source =
        CanonicalMotion::capture(source_rig.character, source_rig.body, &anatomy, clip, timeline);
    if source.timeline.looping {
        source.close_loop();
    }
    // The clip as a whole may have been turned to face forward.
    let hips = source.track(Role::Hips).rotations.iter().zip(&result.track(Role::Hips).rotations);
    let yaws = hips
        .map(|(from, to)| (*from * Vec3::X, *to * Vec3::X))
        .map(|(from, to)| Vec2::new(from.x * to.x + from.z * to.z, from.z * to.x - from.x * to.z));
    source.place(yaws.sum::<Vec2>().to_angle(), Vec3::ZERO);
    source
}

pub(super) fn is_whole(anatomy: &Anatomy, limb: &Limb) -> bool {
    limb.roles.iter().all(|&role| anatomy.find(role).is_some_and(|segment| segment.real))
}

/// The turn from one rotation to another as a vector: its axis, times the chord of half its angle.
/// For the small turns between frames, such vectors add and subtract as angles do.
#[inline]
pub(super) fn step(from: Quat, to: Quat) -> Vec3 {
    let turn = to * from.conjugate();
    turn.xyz() * turn.w.signum()
}

/// The angle of a `step`, or of a difference of two.
pub(super) fn degrees(step: f32) -> f32 {
    2.0 * step.min(1.0).asin().to_degrees()
}

/// A fault that breaks a humanoid's arm breaks a creature's foremost leg.
pub(super) fn stand_in(body: &Body, role: Role) -> Role {
    match role {
        Role::UpperArm(side) if body.plan.is_creature() => {
            Leg { pair: body.plan.pairs() - 1, side }.role(Bone::Upper)
        }
        role => role,
    }
}

impl Mutant<'_> {
    /// Turns a segment by `degrees(seconds)` about an axis of the standard pose, with all that it carries.
    pub(super) fn turn(&mut self, role: Role, axis: Vec3, degrees: impl Fn(f32) -> f32) {
        let Some(body) = self.original.body else { return };
        let role = stand_in(body, role);
        let (anatomy, node) = (whole_anatomy(self.original, body), body.joint(role));
        // The head and the chest are links of chains, and go by no role.
        let link = anatomy.segments.iter().find(|segment| Some(segment.node) == node);
        if let Some(segment) = anatomy.find(role).or(link) {
            self.turn_part(segment.part, axis, degrees);
        }
    }

    pub(super) fn turn_part(&mut self, part: BodyPart, axis: Vec3, degrees: impl Fn(f32) -> f32) {
        let Some(body) = self.original.body else { return };
        let anatomy = whole_anatomy(self.original, body);
        let Some(segment) = anatomy.index(part).map(|at| anatomy.segments[at]) else { return };
        let to_node = rotation_of((anatomy.to_body * body.world[segment.node]).matrix3).inverse();
        let axis = (to_node * segment.align * axis).normalize_or(Vec3::X);
        self.edit(segment.node, |time, local| {
            local.rotation *= Quat::from_axis_angle(axis, degrees(time).to_radians());
        });
    }
}
