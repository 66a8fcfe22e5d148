//! Secondary motion: capes, tails, hair, skirts and ears, which follow the body once that is solved.
//!
//! [`find`] sorts the spare joints into strands, and [`simulate`] steps each through a clip.

mod chain;
pub(crate) mod find;
mod obstacles;
mod simulate;
mod step;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use glam::Vec3;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::chain::Chain;
use self::obstacles::Obstacle;
use super::sequence::PoseSequence;
use crate::body::BodyModel;
use crate::body::target_rig::TargetRig;
use crate::solve::Unmet;

/// What capes, tails, hair and the like do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SecondaryMotion {
    /// They ride stiffly on the body.
    Off,
    /// They keep their modelled shape, and move only where the body or the floor pushes them.
    #[default]
    GiveWay,
    /// They also swing, hang with gravity and trail in the air.
    Swing,
}

/// How a character's capes, tails and hair move.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct SecondaryOptions {
    /// For every chain.
    pub motion: SecondaryMotion,
    /// By the name or glob of one of a chain's nodes: from 0, limp, to 1, which turns that chain off.
    /// A spare joint that is named here is a chain, whatever its shape.
    pub stiffness: BTreeMap<String, f32>,
}

/// A run of spare nodes that hangs from the trunk or the head.
#[derive(Debug, Clone)]
pub(crate) struct Strand {
    /// From the top down.
    pub nodes: Vec<usize>,
    /// What it swings about, in body space. A rigid cape's is not at its node.
    pub pivot: Vec3,
    pub is_rigid: bool,
    pub fabric: Fabric,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Fabric {
    /// How fast it springs back to its modelled shape, in rad/s.
    pub frequency: f32,
    /// The rate at which the air slows it, per second.
    pub drag: f32,
    /// In m/s².
    pub gravity: f32,
    /// Metres that it keeps from the body.
    pub room: f32,
}

pub(crate) struct Secondary {
    chains: Vec<Chain>,
    obstacles: Vec<Obstacle>,
    swings: bool,
}

impl Secondary {
    pub fn new(model: &BodyModel, strands: &[Strand], swings: bool) -> Self {
        let obstacles = if strands.is_empty() { Vec::new() } else { obstacles::of(model) };
        let chains = strands.par_iter().filter_map(|strand| Chain::new(model, strand, &obstacles));
        Self { chains: chains.collect(), obstacles, swings }
    }

    /// Moves the strands in every frame. Returns where they could not be kept clear.
    pub fn apply(&self, rig: &TargetRig, sequence: &mut PoseSequence) -> Vec<Unmet> {
        let runs: Vec<_> = self
            .chains
            .par_iter()
            .map(|chain| chain.run(rig, &self.obstacles, sequence, self.swings))
            .collect();
        let mut unmet = Vec::new();
        for (chain, path) in self.chains.iter().zip(runs) {
            let lifts = chain.lifts(rig, sequence, &path.bends);
            for ((pose, bends), lift) in sequence.poses.iter_mut().zip(&path.bends).zip(lifts) {
                chain.write(rig, pose, bends, lift);
            }
            unmet.extend(path.unmet);
        }
        unmet
    }
}
