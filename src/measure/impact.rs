//! When an attack lands.
//!
//! A strike is a burst of speed that carries a fist, the blade that it may hold, or a raised foot out in front
//! of the body. It lands where that point is farthest forward: at the end of a punch, in the middle of a slash.

use glam::Vec3;

use super::anatomy::Limb;
use super::canonical::CanonicalMotion;
use crate::rig::{Role, Side};

/// The middle of a blade held in the fist, from the wrist, in the standard pose. A bare fist hardly turns
/// as it strikes, so this point serves for it too.
const BLADE: Vec3 = Vec3::new(0.0, 0.0, 0.45);
/// From shoulder to wrist on a human. A hand's path is scaled to this, whatever the arms of its source.
const ARM: f32 = 0.55;
/// A burst lasts while the speed is over this fraction of its peak.
const BURST: f32 = 0.2;
/// A strike gains this much ground (m), and ends this far in front of the pelvis.
const ADVANCE: f32 = 0.2;
const REACH: f32 = 0.4;
/// A foot that is this much higher (m) than the other is kicking rather than stepping.
const KICK_HEIGHT: f32 = 0.35;
/// Gestures are slower than this (m/s).
const GESTURE: f32 = 6.0;
/// A raised foot that flies forward is the point of the clip, even if the arms that balance it are faster.
const KICK_WEIGHT: f32 = 2.0;
/// A fist that is this many times as fast as any blade's strike is itself what strikes.
const FIST_LEAD: f32 = 1.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Impact {
    /// Seconds.
    pub time: f32,
    /// A hand or a foot.
    pub striker: Role,
    /// The strike's peak, in m/s on a human.
    pub speed: f32,
}

impl Impact {
    /// Whether it is fast enough to be taken for an attack where nobody said that the clip is one.
    pub fn is_forceful(&self) -> bool {
        self.force() > GESTURE
    }

    fn force(&self) -> f32 {
        self.speed * if matches!(self.striker, Role::Foot(_)) { KICK_WEIGHT } else { 1.0 }
    }
}

/// The hardest strike. `None` if nothing is thrust or swung forward, and for a creature.
pub(crate) fn impact(canonical: &CanonicalMotion) -> Option<Impact> {
    if canonical.plan.is_creature() {
        return None;
    }
    let hardest = |blade: Vec3| {
        let strikers = Side::BOTH.into_iter().flat_map(|side| [Role::Hand(side), Role::Foot(side)]);
        strikers
            .flat_map(|striker| strikes(canonical, striker, blade))
            .max_by(|a, b| a.force().total_cmp(&b.force()))
    };
    // A blow with the pommel, or with a weapon that is held some other way, shows at the fist alone.
    match (hardest(BLADE), hardest(Vec3::ZERO)) {
        (Some(blade), Some(fist)) if fist.force() > FIST_LEAD * blade.force() => Some(fist),
        (blade, fist) => blade.or(fist),
    }
}

fn strikes(canonical: &CanonicalMotion, striker: Role, blade: Vec3) -> Vec<Impact> {
    let (timeline, track, pelvis) = (canonical.timeline, canonical.track(striker), canonical.path());
    let (tip, scale) = match striker {
        Role::Hand(side) => {
            let [shoulder, elbow, wrist] =
                Limb::arm(side).roles.map(|role| canonical.track(role).positions[0]);
            (blade, ARM / (shoulder.distance(elbow) + elbow.distance(wrist)).max(1e-3))
        }
        _ => (Vec3::ZERO, 1.0),
    };
    let points: Vec<_> = timeline
        .frames()
        .map(|f| (track.positions[f] - pelvis[f]) * scale + track.rotations[f] * tip)
        .collect();
    let speed = |frame: usize| {
        let (before, after) = (frame.saturating_sub(1), timeline.steps.min(frame + 1));
        points[after].distance(points[before]) / ((after - before) as f32 * timeline.dt())
    };
    let speeds: Vec<_> = timeline.frames().map(speed).collect();
    let lands = |frame: usize| {
        let upright = canonical.between(Role::UpperArm, frame) - pelvis[frame];
        let raised = match striker {
            Role::Foot(side) => {
                track.positions[frame].y - canonical.track(Role::Foot(side.other())).positions[frame].y
                    > KICK_HEIGHT
            }
            _ => true,
        };
        raised && points[frame].z > REACH && upright.y > 0.3 * upright.length()
    };
    let peaks = (1..timeline.steps).filter(|&f| speeds[f] > speeds[f - 1] && speeds[f] >= speeds[f + 1]);
    let strike = |peak: usize| {
        // A burst that grows past this peak belongs to the later one.
        let within = |frame: &usize| (BURST * speeds[peak]..=speeds[peak]).contains(&speeds[*frame]);
        let start = (0..=peak).rev().take_while(within).last()?;
        let end = (peak..=timeline.steps).take_while(within).last()?;
        let frame = (start..=end).max_by(|&a, &b| points[a].z.total_cmp(&points[b].z))?;
        let advance = points[start..=frame].iter().map(|from| points[frame].z - from.z).fold(0.0, f32::max);
        // What counts is the speed on the way in: drawing back may be faster still.
        let speed = speeds[start..=frame].iter().copied().fold(0.0, f32::max);
        (advance > ADVANCE && lands(frame)).then(|| Impact { time: timeline.time(frame), striker, speed })
    };
    peaks.filter_map(strike).collect()
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;
    use crate::measure::source_rig::SourceRig;
    use crate::rig::map::detect;
    use crate::rig::{Channel, Clip, Interpolation, Property};
    use crate::samples::actor;

    /// The strike of a joint that turns through `(seconds, degrees)` keys, from the T-pose.
    fn swung(role: Role, axis: Vec3, keys: &[(f32, f32)]) -> Option<Impact> {
        let actor = actor();
        let channel = Channel {
            node: actor.roles[&role],
            property: Property::Rotation,
            interpolation: Interpolation::Linear,
            times: keys.iter().map(|key| key.0).collect(),
            values: keys
                .iter()
                .flat_map(|key| Quat::from_axis_angle(axis, key.1.to_radians()).to_array())
                .collect(),
        };
        let clip = Clip { channels: vec![channel], ..Clip::default() };
        let body = detect(&actor.character, &[], &Default::default()).unwrap();
        impact(&SourceRig::new(&actor.character, &body, &[]).capture(&clip))
    }

    #[test]
    fn a_slash_lands_as_it_passes_in_front_and_not_in_its_quicker_wind_up() {
        let keys =
            [(0.0, 0.0), (0.05, -70.0), (0.5, -70.0), (0.6, 15.0), (0.7, 100.0), (1.0, 100.0), (2.0, 0.0)];
        let found = swung(Role::UpperArm(Side::Right), Vec3::Y, &keys).unwrap();
        assert!((0.61..0.68).contains(&found.time) && found.is_forceful(), "{found:?}");
        assert_eq!(found.striker, Role::Hand(Side::Right));
    }

    #[test]
    fn a_pommel_blow_goes_before_a_drift_of_the_other_hand() {
        let actor = actor();
        let body = detect(&actor.character, &[], &Default::default()).unwrap();
        let slash = &crate::samples::combat()[0];
        let mut canonical = SourceRig::new(&actor.character, &body, &[]).capture(slash);
        let (timeline, pelvis) = (canonical.timeline, canonical.path());
        // The right fist darts out with its blade pointing back. The left drifts forward much later.
        for (side, from, to, yaw) in [(Side::Right, 0.2, 0.3, 180_f32), (Side::Left, 0.6, 0.9, 0.0)] {
            let index = canonical.index(Role::Hand(side));
            let track = &mut canonical.tracks[index];
            for frame in timeline.frames() {
                let out = crate::measure::timeline::smoothstep(from, to, timeline.time(frame));
                track.positions[frame] = pelvis[frame] + Vec3::new(0.25 * side.sign(), 0.0, 0.6 * out);
                track.rotations[frame] = Quat::from_rotation_y(yaw.to_radians());
            }
        }
        let found = impact(&canonical).unwrap();
        assert!(found.striker == Role::Hand(Side::Right) && (found.time - 0.3).abs() < 0.04, "{found:?}");
    }

    #[test]
    fn a_kick_lands_at_full_stretch() {
        let keys = [(0.0, 0.0), (0.3, 0.0), (0.5, -85.0), (0.6, -85.0), (1.2, 0.0)];
        let found = swung(Role::UpperLeg(Side::Left), Vec3::X, &keys).unwrap();
        assert!((found.time - 0.5).abs() < 0.02 && found.striker == Role::Foot(Side::Left), "{found:?}");
    }

    #[test]
    fn a_gesture_has_no_force_and_a_swing_backward_is_no_strike() {
        let arm = Role::UpperArm(Side::Right);
        assert!(
            !swung(arm, Vec3::Y, &[(0.0, -30.0), (0.2, -30.0), (1.2, 80.0), (1.4, 80.0)])
                .unwrap()
                .is_forceful()
        );
        assert_eq!(swung(arm, Vec3::Y, &[(0.0, 0.0), (0.2, 0.0), (0.3, -80.0), (1.0, -80.0)]), None);
    }
}
