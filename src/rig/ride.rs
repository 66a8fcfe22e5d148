//! What a rider's clip says of its seat, as stored in the `ride` section of its facts. Its `partner` section names the
//! mount's clip.

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::rotations::{aim, rotation_of};
use super::{Body, Clip, Skeleton};

pub(crate) const SECTION: &str = "ride";
pub(crate) const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ride {
    pub version: u32,
    /// Of the seat over the floor as the mount was bound, in the rider's units.
    pub height_m: f32,
    /// The seat on the mount, and the same point on the rider. The clip keeps the two together.
    pub seat: Anchor,
    pub hips: Anchor,
}

/// A point that is skinned as a vertex is, with axes that follow its first joint.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Anchor {
    /// The heaviest first.
    pub joints: Vec<Pull>,
    /// From the body's left, up and forward to the first joint's axes.
    pub turn: Quat,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pull {
    pub node: usize,
    pub name: String,
    pub weight: f32,
    /// In that node's space.
    pub point: Vec3,
}

impl Ride {
    /// `None` for a clip on foot, and an error phrase for a section that cannot be read.
    pub fn of(clip: &Clip) -> Option<Result<Self, String>> {
        let section = clip.facts.as_ref()?.more.get(SECTION)?;
        Some(match section["version"].as_u64() {
            Some(later) if later > VERSION.into() => {
                Err(format!("its seat is stored as version {later}: update clipwright"))
            }
            _ => Self::deserialize(section).map_err(|error| format!("its stored seat is damaged: {error}")),
        })
    }
}

impl Anchor {
    /// At `point` of the reference pose. `weights` are not empty, and sum to 1.
    pub fn new(skeleton: &Skeleton, body: &Body, point: Vec3, mut weights: Vec<(usize, f32)>) -> Self {
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        let pull = |&(node, weight): &(usize, f32)| {
            let point = body.world[node].inverse().transform_point3(point);
            Pull { node, name: skeleton.nodes[node].name.clone(), weight, point }
        };
        let upright = aim([Vec3::Y, Vec3::Z], [body.up, body.forward]);
        Self {
            joints: weights.iter().map(pull).collect(),
            turn: rotation_of(body.world[weights[0].0].matrix3).inverse() * upright,
        }
    }

    pub fn position(&self, world: &[Affine3A]) -> Vec3 {
        self.joints.iter().map(|pull| pull.weight * world[pull.node].transform_point3(pull.point)).sum()
    }

    pub fn rotation(&self, world: &[Affine3A]) -> Quat {
        rotation_of(world[self.joints[0].node].matrix3) * self.turn
    }
}
