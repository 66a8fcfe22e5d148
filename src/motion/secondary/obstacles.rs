//! The parts of the body that a strand slides over: one convex block for each joint of the trunk, head and legs.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::body::BodyModel;
use crate::body::humanoid::is_core;
use crate::body::region::Kind;
use crate::motion::kdop::KDop;
use crate::rig::Role;

pub(super) struct Obstacle {
    pub joint: usize,
    /// In the reference pose.
    pub block: KDop,
}

pub(super) fn of(model: &BodyModel) -> Vec<Obstacle> {
    let (rig, mut skins) = (model.rig, BTreeMap::<_, Vec<Vec3>>::new());
    let is_solid =
        |zone| is_core(zone) || matches!(zone, Role::UpperLeg(_) | Role::LowerLeg(_) | Role::Foot(_));
    for region in model.regions.iter().filter(|region| region.kind == Kind::Skin && is_solid(region.zone)) {
        for (point, &owner) in region.surface.points.posed(&rig.rest).zip(&region.surface.owners) {
            let Some(joint) = rig.mover[owner].filter(|&joint| rig.joints[joint].pivot.is_none()) else {
                continue;
            };
            // Twist joints and toes go with their limb.
            skins
                .entry(rig.joint(region.zone).filter(|_| !is_core(region.zone)).unwrap_or(joint))
                .or_default()
                .push(point.into());
        }
    }
    skins.into_iter().map(|(joint, skin)| Obstacle { joint, block: KDop::new(&skin, Vec3::Y) }).collect()
}
