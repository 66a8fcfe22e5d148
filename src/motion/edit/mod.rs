//! Edits of a motion. They come before retargeting, so the feet are planted again after any of them.

pub(crate) mod calm;
pub(crate) mod cycle;
pub(crate) mod heading;
pub(crate) mod layer;
pub(crate) mod time;

use glam::Quat;

use crate::measure::anatomy::BodyPart;
use crate::measure::canonical::CanonicalMotion;

/// Swaps left and right.
pub(crate) fn mirror(canonical: &mut CanonicalMotion) {
    canonical.home.x *= -1.0;
    for track in &mut canonical.tracks {
        if let BodyPart::Role(role) | BodyPart::Appendage(role, _) = &mut track.part {
            *role = role.mirrored();
        }
        track.rest.x *= -1.0;
        track.rotations.iter_mut().for_each(|turn| *turn = Quat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w));
        track.positions.iter_mut().for_each(|place| place.x = -place.x);
    }
}
