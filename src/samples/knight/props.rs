//! The sword and the shield. Each is one closed solid, wholly weighted to the hand that holds it.
//! In the palm's space, Y runs toward the fingers, Z is the thumb's side and X is the way that the palm faces.

use glam::{Affine3A, Vec3, vec3};

use super::{BLUE, GOLD, IRON, IVORY, LEATHER, STEEL};
use crate::rig::Character;
use crate::samples::model::{Model, frame, rigid, round};

/// The blade leaves the fist on the thumb's side, with its edges in line with the forearm.
#[derive(Debug, Clone)]
pub(crate) struct Sword {
    /// From the guard to the tip.
    pub length: f32,
    /// Across the blade.
    pub width: f32,
    /// How far the blade leans from square to the forearm toward the fingers.
    pub tilt_deg: f32,
    /// A turn of the blade about its own length.
    pub roll_deg: f32,
}

/// Round and domed, with a boss. It lies over the back of the hand and faces away from it.
#[derive(Debug, Clone)]
pub(crate) struct Shield {
    pub radius: f32,
    /// How far the boss stands out of the face.
    pub boss: f32,
    /// How far the face turns from the back of the hand toward the knuckles: 90 is a buckler's grip.
    pub tilt_deg: f32,
}

impl Default for Sword {
    fn default() -> Self {
        Self { length: 0.66, width: 0.075, tilt_deg: 10.0, roll_deg: 0.0 }
    }
}

impl Default for Shield {
    fn default() -> Self {
        Self { radius: 0.26, boss: 0.035, tilt_deg: 0.0 }
    }
}

/// The middle of the closed hand.
const FIST: Vec3 = vec3(0.03, 0.085, 0.0);

impl Sword {
    /// As a file of its own, in no tidy place.
    pub fn alone(&self) -> Character {
        Model::prop("sword", |model, node| self.build(model, Affine3A::IDENTITY, node))
    }

    pub(super) fn build(&self, model: &mut Model, palm: Affine3A, hand: usize) {
        let (sin, cos) = self.tilt_deg.to_radians().sin_cos();
        let grip =
            frame(FIST, vec3(0.0, sin, cos), Vec3::Y) * Affine3A::from_rotation_y(self.roll_deg.to_radians());
        let (guard, edge) = (0.098, self.width / 2.0);
        // (along the sword, half-thickness, half-width, paint)
        let rings = [
            (-0.118, 0.01, 0.012, GOLD),
            (-0.096, 0.022, 0.03, GOLD),
            (-0.074, 0.014, 0.016, LEATHER),
            (0.07, 0.015, 0.018, GOLD),
            (0.074, 0.018, edge + 0.06, GOLD),
            (guard, 0.018, edge + 0.07, GOLD),
            (guard, 0.009, edge, STEEL),
            (guard + 0.3 * self.length, 0.0085, 0.97 * edge, STEEL),
            (guard + 0.6 * self.length, 0.008, 0.92 * edge, STEEL),
            (guard + 0.87 * self.length, 0.007, 0.84 * edge, STEEL),
            (guard + self.length, 0.001, 0.002, STEEL),
        ];
        let section: Vec<_> = round(6).iter().map(|corner| corner.perp()).collect();
        model.loft(palm * grip, &section, &rings.map(|(y, x, z, paint)| (y, x, z, 0.0, paint)), rigid(hand));
    }
}

impl Shield {
    pub fn alone(&self) -> Character {
        Model::prop("shield", |model, node| self.build(model, Affine3A::IDENTITY, node))
    }

    pub(super) fn build(&self, model: &mut Model, palm: Affine3A, hand: usize) {
        let (sin, cos) = self.tilt_deg.to_radians().sin_cos();
        let normal = vec3(-cos, sin, 0.0);
        // Strapped on, it covers the forearm as well. It stands clear of the bracer or of the knuckles.
        let centre = vec3(FIST.x * sin, 0.02 + 0.065 * sin, 0.0) + normal * 0.05;
        // (toward the front, share of the radius, paint)
        let rings = [
            (0.008, 0.5, LEATHER),
            (-0.012, 0.9, IRON),
            (-0.018, 1.0, STEEL),
            (0.01, 1.0, STEEL),
            (0.02, 0.89, BLUE),
            (0.03, 0.64, IVORY),
            (0.035, 0.48, BLUE),
            (0.04, 0.27, GOLD),
            (0.04 + 0.7 * self.boss, 0.19, GOLD),
            (0.04 + self.boss, 0.06, GOLD),
        ];
        let rings =
            rings.map(|(y, fraction, paint)| (y, fraction * self.radius, fraction * self.radius, 0.0, paint));
        model.loft(palm * frame(centre, normal, Vec3::Z), &round(16), &rings, rigid(hand));
    }
}
