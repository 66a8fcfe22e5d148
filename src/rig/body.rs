//! A skeleton understood as a biped: which joint is what, how it stands, and how big it is.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};

use super::{Pose, Role};

/// The height that limits in centimetres are written for.
const NOMINAL_HEIGHT_CM: f32 = 180.0;

/// Lengths and directions are in character space, in the file's own units.
#[derive(Debug, Clone)]
pub(crate) struct Body {
    /// Always holds the hips, both upper legs and both upper arms. The rest is there if the rig has it.
    /// The hips are the lowest joint of the trunk that carries the spine and, where one does, both legs.
    /// A foot need not be a descendant of its shin.
    pub roles: BTreeMap<Role, usize>,
    /// A joint above the hips, and above any detached feet, that is meant to carry the travel.
    pub root: Option<usize>,
    /// The pose that motion is measured from: the bind pose where there is a skin.
    pub reference: Pose,
    /// `reference` in character space.
    pub world: Vec<Affine3A>,
    /// Whether `reference` stands upright and symmetric, as a T-pose or A-pose does.
    pub neutral: bool,
    /// A unit axis of the file.
    pub up: Vec3,
    /// Unit length, at a right angle to `up`.
    pub forward: Vec3,
    /// The floor's level along `up`.
    pub floor: f32,
    /// From the floor to the top of the body, without held props. Estimated from the joints where there is no mesh.
    pub height: f32,
    /// What the detection is unsure of, a sentence each.
    pub doubts: Vec<String>,
}

impl Body {
    pub fn joint(&self, role: Role) -> Option<usize> {
        self.roles.get(&role).copied()
    }

    pub fn hips(&self) -> usize {
        self.roles[&Role::Hips]
    }

    /// Where a node is in the reference pose.
    pub fn position(&self, node: usize) -> Vec3 {
        self.world[node].translation.into()
    }

    pub fn left(&self) -> Vec3 {
        self.up.cross(self.forward)
    }

    /// One centimetre of a 1.8 m character, in this character's units.
    pub fn cm(&self) -> f32 {
        self.height / NOMINAL_HEIGHT_CM
    }
}
