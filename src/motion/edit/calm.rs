//! Takes the fidgeting out of a motion that stands.

use glam::Quat;

use crate::measure::anatomy::BodyPart;
use crate::measure::canonical::{CanonicalMotion, Track};
use crate::rig::Role;
use crate::rig::rotations::angle_between;

/// Radians by which a calm chest and its shoulders turn from the first pose.
const SWAY: f32 = 0.08;
/// An ankle that strays farther than this (m) takes a step.
const STEP: f32 = 0.2;

/// The motion drawn toward its first pose until it is calm. `None` if it is so already, or takes steps.
pub(crate) fn calmed(motion: &CanonicalMotion) -> Option<CanonicalMotion> {
    let is_shoulder = |track: &&Track| matches!(track.part, BodyPart::Role(Role::Shoulder(_)));
    let turns =
        motion.tracks.iter().filter(is_shoulder).chain([motion.chest()]).map(|track| &track.rotations);
    let most = turns.flat_map(|own| own.iter().map(|&turn| angle_between(own[0], turn))).fold(0.0, f32::max);
    let stands = motion.ankles().iter().all(|path| path.iter().all(|place| place.distance(path[0]) < STEP));
    (stands && most > SWAY).then(|| {
        let (mut calm, kept) = (motion.clone(), SWAY / most);
        for track in &mut calm.tracks {
            let (turn, place) = (track.rotations[0], track.positions[0]);
            track.positions.iter_mut().for_each(|own| *own = place.lerp(*own, kept));
            for own in &mut track.rotations {
                // By the angle's sine, which does not jump when a twirling hand passes half a turn.
                let away = *own * turn.inverse();
                *own = Quat::from_scaled_axis(2.0 * kept * away.w * away.xyz()) * turn;
            }
        }
        calm
    })
}
