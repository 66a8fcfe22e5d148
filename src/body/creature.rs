//! The template for a level trunk on any number of legs.

use glam::{Quat, Vec3};

use super::target_rig::TargetRig;
use super::{Chain, ChainRole, Link};
use crate::measure::anatomy::BodyPart;
use crate::rig::{Bone, Role};

pub(super) fn chains(rig: &TargetRig) -> Vec<Chain> {
    let link = |joint: usize| Link { joint, align: Quat::IDENTITY };
    let chain = |role, links: Vec<Option<Link>>, direction, folds| {
        let base = rig.joints[links.first().copied()??.joint].carrier?;
        Some(Chain { role, base, links, direction, hinge: Vec3::X, flex: 1.0, folds })
    };
    let role_of = |part: BodyPart| match part {
        BodyPart::Spine(_) => Some(ChainRole::Spine),
        BodyPart::Neck(_) => Some(ChainRole::Neck),
        // A mouth is not shut to clear the floor.
        BodyPart::Appendage(role, _) if role != Role::Jaw => Some(ChainRole::Appendage),
        _ => None,
    };
    let links =
        rig.anatomy.segments.iter().filter_map(|own| Some((role_of(own.part)?, rig.mover[own.node]?)));
    let links: Vec<_> = links.collect();
    let runs = links.chunk_by(|a, b| a.0 == b.0 && rig.joints[b.1].carrier == Some(a.1));
    let runs = runs
        .map(|run| chain(run[0].0, run.iter().map(|own| Some(link(own.1))).collect(), Vec3::Z, Vec::new()));
    let legs = rig.body.plan.legs().map(|leg| {
        let [upper, foot, toes] =
            [Bone::Upper, Bone::Foot, Bone::Toes].map(|bone| rig.joint(leg.role(bone)).map(link));
        let folds = rig.anatomy.folds(leg).into_iter().filter_map(|fold| {
            let [above, below] = fold.roles.map(|role| rig.joint(role).map(link));
            Some(([above?, below?], fold))
        });
        chain(ChainRole::Leg, vec![upper, None, foot, toes], Vec3::NEG_Y, folds.collect())
    });
    runs.chain(legs).flatten().collect()
}
