//! The body model: what a character is made of, worked out once. All is in body space, in the reference pose.
//!
//! [`humanoid`] and [`creature`] are the templates that say which joints form which chain.

pub(crate) mod collider;
mod creature;
pub(crate) mod humanoid;
pub(crate) mod palm;
pub(crate) mod region;
pub(crate) mod target_rig;
mod twist;

use glam::{Quat, Vec3};

use self::collider::Collider;
use self::region::{Kind, Region};
use crate::body::target_rig::TargetRig;
use crate::measure::creature::Fold;
use crate::rig::Role;
use crate::rig::props::Prop;

pub(crate) struct BodyModel<'a> {
    pub rig: &'a TargetRig<'a>,
    pub chains: Vec<Chain>,
    /// Every vertex that counts is in exactly one.
    pub regions: Vec<Region>,
    pub colliders: Vec<Collider>,
    /// The colliders that must stay apart, the one that is likelier to give way first.
    pub pairs: Vec<[usize; 2]>,
    /// The joints that hold spare props: several of like size, modelled through each other for the game to choose from.
    pub spares: Vec<usize>,
    /// The nodes that move any region.
    pub nodes: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChainRole {
    Spine,
    Neck,
    Arm,
    Leg,
    /// A tail, an ear or a wing.
    Appendage,
}

/// A run of joints that bends as one limb or one part of the trunk.
#[derive(Debug, Clone)]
pub(crate) struct Chain {
    pub role: ChainRole,
    /// The joint that it grows from.
    pub base: usize,
    /// From the base outward. In a limb: the upper, lower and end joints and the toes, each if the rig has it.
    pub links: Vec<Option<Link>>,
    /// In the standard pose: the way that it points, and the axis that its middle joint bends about.
    pub direction: Vec3,
    pub hinge: Vec3,
    /// From 0 to 1, how freely that joint bends: less where it is misplaced in the skin.
    pub flex: f32,
    /// A creature's knee and hock, which stand in for the lower joint.
    pub folds: Vec<([Link; 2], Fold)>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Link {
    /// An index into the rig's joints.
    pub joint: usize,
    /// From the standard pose to the reference pose.
    pub align: Quat,
}

impl<'a> BodyModel<'a> {
    /// `ignored` lists meshes that do not count.
    pub fn new(rig: &'a TargetRig<'a>, props: &[Prop], ignored: &[usize]) -> Self {
        let regions = region::partition(rig, props, ignored);
        let (colliders, pairs, spares) = humanoid::colliders(rig, &regions);
        let mut nodes: Vec<_> = regions.iter().flat_map(|region| region.surface.nodes()).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let chains = if rig.body.plan.is_creature() { creature::chains(rig) } else { humanoid::chains(rig) };
        Self { rig, chains, regions, colliders, pairs, spares, nodes }
    }

    /// Whether a pair holds one of the spare props.
    pub fn is_spare(&self, pair: usize) -> bool {
        let mut colliders = self.pairs[pair].iter().map(|&index| &self.colliders[index]);
        colliders.any(|collider| collider.kind == Kind::Held && self.spares.contains(&collider.joint))
    }

    /// The regions of those zones, but for what is worn there.
    pub fn regions_of(&self, zones: &[Role]) -> Vec<usize> {
        let fits =
            |region: &Region| zones.contains(&region.zone) && !region.kind.yields() && !region.gives_way;
        (0..self.regions.len()).filter(|&index| fits(&self.regions[index])).collect()
    }
}
