//! A skeleton understood as a body: which joint is what, how it stands, and how big it is.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};

use super::{BodyPlan, Bone, Leg, Pose, Role, Side, Skeleton};

/// The height that limits in centimetres are written for.
const NOMINAL_HEIGHT_CM: f32 = 180.0;

/// Lengths and directions are in character space, in the file's own units.
#[derive(Debug, Clone)]
pub(crate) struct Body {
    pub plan: BodyPlan,
    /// Always holds the hips, the top of each leg, and a humanoid's upper arms. The rest is there if the rig has it.
    /// The hips are the lowest joint of the trunk that carries the spine and, where one does, both legs.
    pub roles: BTreeMap<Role, usize>,
    /// The joints of each of a creature's appendages, from the one with the role outward.
    pub appendages: Vec<(Role, Vec<usize>)>,
    /// The file's nodes as the body carries them: each role is under the one before it, and all skin that moves
    /// is under the hips. The file's own tree need not be so. Poses are never evaluated on this one.
    pub tree: Skeleton,
    /// Per side, a wrist joint just before the hand's. Clips are read from the hand, and written to the wrist.
    pub wrists: [Option<usize>; 2],
    /// The meshes of the file's other characters, by index.
    pub others: Vec<usize>,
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
    /// The height, or for a creature that sprawls, what the length of its legs suggests.
    pub size: f32,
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

    /// The joint whose turn is the pelvis's: the hips, or one under them that carries the legs but not the spine.
    pub fn pelvis(&self) -> usize {
        let [left, right] = Side::BOTH.map(|side| self.roles[&Role::UpperLeg(side)]);
        let fork = self.tree.lineage(left).find(|&node| self.tree.is_under(right, node));
        let Some(arm) = self.joint(Role::UpperArm(Side::Left)) else { return self.hips() };
        fork.filter(|&fork| !self.tree.is_under(arm, fork) && self.tree.is_under(fork, self.hips()))
            .unwrap_or(self.hips())
    }

    /// Whether a leg has the joints to hold its foot still. A creature's may end in a point, with no ankle.
    pub fn is_jointed(&self, leg: Leg) -> bool {
        let has = |role: Role| self.roles.contains_key(&role);
        has(leg.role(Bone::Lower)) && (has(leg.foot()) || self.plan.is_creature())
    }

    /// Whether any has. Where only some have, the map is wrong, and the checks must see what comes of that.
    pub fn has_knees(&self) -> bool {
        self.plan.legs().any(|leg| self.is_jointed(leg))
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
        self.size / NOMINAL_HEIGHT_CM
    }
}
