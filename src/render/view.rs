//! Where the camera stands.

use std::fmt;

use glam::{Mat3A, Vec3A};
use serde::Serialize;

/// An orthographic view, named from the character's own point of view.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum View {
    /// From its right, so that it faces the right of the picture
    Side,
    /// From the front
    Front,
    /// From between the front and its left
    Quarter,
    /// From its left
    Left,
    /// From behind
    Back,
    /// From above, facing the bottom of the picture
    Top,
}

impl View {
    /// From the stage (+X left, +Y up, +Z forward) to the picture's right, its up, and toward the camera.
    pub(super) fn rotation(self) -> Mat3A {
        let yaw = match self {
            View::Front => 0.0_f32,
            View::Quarter => -38.0,
            View::Side => 90.0,
            View::Back => 180.0,
            View::Left => 270.0,
            View::Top => return Mat3A::from_cols(Vec3A::X, Vec3A::Z, Vec3A::NEG_Y),
        };
        Mat3A::from_rotation_y(yaw.to_radians())
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
