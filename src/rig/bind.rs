//! Recovers the bind pose from the inverse bind matrices.

use super::{Character, Pose};

/// The pose that the skins were bound in, or the node defaults where there is no skin.
pub(crate) fn bind_pose(_character: &Character) -> Pose {
    todo!()
}
