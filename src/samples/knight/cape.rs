//! A cape from the shoulders to the calves, on spare joints under the chest.

use glam::{Vec3, vec3};

use super::RED;
use super::trunk::Trunk;
use crate::samples::model::{Model, bevelled, chain, frame};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cape {
    pub joints: usize,
}

const RINGS: usize = 12;

impl Cape {
    pub(super) fn build(self, model: &mut Model, trunk: &Trunk) {
        let (top, length) = (vec3(0.0, trunk.base + 0.5, -0.15), trunk.base + 0.2);
        let (down, mut parent) = (frame(top, vec3(0.0, -1.0, -0.07), Vec3::Z), trunk.chest);
        let joint = |number: usize| {
            let along = length * number as f32 / self.joints as f32;
            parent = model.joint(
                &format!("cape_{number}"),
                None,
                Some(parent),
                down.transform_point3(Vec3::Y * along),
            );
            (parent, along, 0.1)
        };
        let bends: Vec<_> = (0..self.joints).map(joint).collect();
        let ring = |number: usize| {
            let fraction = number as f32 / RINGS as f32;
            (length * fraction, 0.16 + 0.09 * fraction.sqrt(), 0.006, 0.0, RED)
        };
        // Corners along the cloth, or a leg would find only its two edges.
        let mut section = bevelled(0.4);
        section.insert(2, glam::Vec2::Y);
        section.insert(7, glam::Vec2::NEG_Y);
        model.loft(
            down,
            &section,
            &(0..=RINGS).map(ring).collect::<Vec<_>>(),
            chain(bends[0].0, &bends[1..]),
        );
    }
}
