//! The template for a body with two arms and two legs.

use glam::Vec3;
use rayon::prelude::*;

use super::collider::{Collider, directions};
use super::region::{Kind, Region};
use super::{Chain, ChainRole, Link};
use crate::body::target_rig::TargetRig;
use crate::measure::anatomy::{BodyPart, Limb, Segment};
use crate::rig::{Body, Bone, Role, Side};

pub(crate) const TRUNK: [Role; 4] = [Role::Hips, Role::Spine, Role::Chest, Role::UpperChest];
pub(crate) const HEAD: [Role; 2] = [Role::Neck, Role::Head];

/// A prop that stands out from a larger one by less than this fraction of that one's radius shares its collider.
const STACKED: f32 = 0.45;
/// It is a spare if it is at least this fraction of that one's size.
const SPARE: f32 = 0.6;
/// A shin's skin with this much weight on the other leg is shared with it.
const SHARED: f32 = 0.2;

pub(crate) fn is_core(zone: Role) -> bool {
    TRUNK.contains(&zone) || HEAD.contains(&zone)
}

/// The zone that holds a hand: the forearm's, where there is no wrist.
pub(crate) fn hand_zone(body: &Body, side: Side) -> Role {
    if body.joint(Role::Hand(side)).is_some() { Role::Hand(side) } else { Role::LowerArm(side) }
}

/// The highest of the trunk's zones.
pub(crate) fn chest_zone(body: &Body) -> Role {
    TRUNK.into_iter().rfind(|&role| body.joint(role).is_some()).unwrap_or(Role::Hips)
}

/// Per joint, the zone of the nearest joint with a role that carries it. The root has none.
pub(super) fn zones(rig: &TargetRig) -> Vec<Option<Role>> {
    let mut zones = vec![None; rig.joints.len()];
    for (role, joint) in rig.body.roles.keys().filter_map(|&role| Some((role, rig.joint(role)?))) {
        zones[joint] = Some(match role {
            Role::Finger(side, ..) => hand_zone(rig.body, side),
            Role::Shoulder(_) => chest_zone(rig.body),
            role => role.leg().filter(|_| role.is_digit()).map_or(role, |(leg, _)| leg.foot()),
        });
    }
    for (index, joint) in rig.joints.iter().enumerate() {
        zones[index] = zones[index].or(joint.carrier.and_then(|carrier| zones[carrier]));
    }
    zones
}

pub(super) fn chains(rig: &TargetRig) -> Vec<Chain> {
    let link = |segment: &Segment| {
        let joint =
            rig.mover[segment.node].filter(|&joint| segment.real && rig.joints[joint].node == segment.node);
        joint.map(|joint| Link { joint, align: segment.align })
    };
    let chain = |role, links: Vec<Option<Link>>, direction, hinge| {
        let base = rig.joints[links.first().copied()??.joint].carrier?;
        Some(Chain { role, base, links, direction, hinge, flex: 1.0, folds: Vec::new() })
    };
    let trunk = |role, is_link: fn(&BodyPart) -> bool| {
        let links = rig.anatomy.segments.iter().filter(|segment| is_link(&segment.part)).filter_map(link);
        chain(role, links.map(Some).collect(), Vec3::Y, Vec3::X)
    };
    let limb = |role, limb: Limb, toes: Option<Role>| {
        let links = limb.roles.into_iter().chain(toes).map(|role| link(rig.anatomy.segment(role)));
        Some(Chain { flex: rig.flex(limb), ..chain(role, links.collect(), limb.direction, limb.hinge)? })
    };
    let spine = trunk(ChainRole::Spine, |part| matches!(part, BodyPart::Spine(_)));
    let neck = trunk(ChainRole::Neck, |part| matches!(part, BodyPart::Neck(_)));
    let legs = Side::BOTH.map(|side| limb(ChainRole::Leg, Limb::leg(side), Some(Role::Toes(side))));
    let arms = Side::BOTH.map(|side| limb(ChainRole::Arm, Limb::arm(side), None));
    [[spine, neck], legs, arms].into_iter().flatten().flatten().collect()
}

/// Whether something worn hangs past both shoulders, as a cape or long hair does. Its hull would hold the arms.
fn drapes(rig: &TargetRig, worn: &Region) -> bool {
    Side::BOTH.into_iter().all(|side| {
        let shoulder = rig.anatomy.segment(Role::UpperArm(side)).place;
        worn.surface
            .points
            .posed(&rig.rest)
            .any(|p| p.y < shoulder.y - 0.1 && side.sign() * (p.x - shoulder.x) > 0.0)
    })
}

/// Joins the props of one hand that take up nearly the same room, as a character's spare shields do. Also returns the
/// joints that hold spares.
fn stacked<'a>(rig: &TargetRig, groups: Vec<Vec<&'a Region>>) -> (Vec<Vec<&'a Region>>, Vec<usize>) {
    let reaches = |region: &Region| -> Vec<f32> {
        directions(32).filter_map(|way| Some(-region.surface.lowest(&rig.rest, way, f32::MAX)?.1)).collect()
    };
    let is_held = |group: &Vec<&Region>| group.first().is_some_and(|region| region.kind == Kind::Held);
    let (held, mut groups): (Vec<_>, Vec<_>) = groups.into_iter().partition(is_held);
    let mut props: Vec<_> = held.into_iter().map(|group| (reaches(group[0]), group)).collect();
    props.sort_by(|a, b| a.0.iter().sum::<f32>().total_cmp(&b.0.iter().sum()));
    let mut spares = Vec::new();
    while let Some((outer, mut group)) = props.pop() {
        let (joint, radius) = (group[0].joint, outer.iter().sum::<f32>() / outer.len() as f32);
        let is_within = |(inner, other): &mut (Vec<f32>, Vec<&Region>)| {
            other[0].joint == joint && inner.iter().zip(&outer).all(|(a, b)| a - b < STACKED * radius)
        };
        for (inner, other) in props.extract_if(.., is_within) {
            // A gem or a strap is part of the one prop.
            spares.extend((inner.iter().sum::<f32>() > SPARE * outer.iter().sum::<f32>()).then_some(joint));
            group.extend(other);
        }
        groups.push(group);
    }
    spares.sort_unstable();
    spares.dedup();
    (groups, spares)
}

/// Whether the shins are in one skin that both legs pull on.
pub(crate) fn is_robed(rig: &TargetRig, colliders: &[Collider]) -> bool {
    let zones = zones(rig);
    !rig.body.plan.is_creature()
        && colliders.iter().any(|collider| {
            let Role::LowerLeg(side) = collider.zone else { return false };
            let other = Limb::leg(side.other()).roles.map(Some);
            let mut pulls = (0..collider.corners.len()).flat_map(|corner| collider.corners.pulls(corner));
            pulls.any(|(node, pull)| {
                pull.w > SHARED && rig.mover[node].is_some_and(|joint| other.contains(&zones[joint]))
            })
        })
}

/// The colliders, the pairs of them that must stay apart, and the joints that hold spare props.
pub(super) fn colliders(rig: &TargetRig, regions: &[Region]) -> (Vec<Collider>, Vec<[usize; 2]>, Vec<usize>) {
    let skin = |zones: &[Role]| -> Vec<&Region> {
        regions.iter().filter(|region| region.kind == Kind::Skin && zones.contains(&region.zone)).collect()
    };
    // The halves of the trunk overlap, so that the way out of one does not lead into the other.
    let mut groups = vec![skin(&TRUNK[..2]), skin(&TRUNK[1..]), skin(&HEAD)];
    for region in regions.iter().filter(|region| !region.vertices.is_empty()) {
        let is_alone = match region.kind {
            Kind::Skin => !is_core(region.zone),
            Kind::Held => true,
            Kind::Worn => rig.joints[region.joint].pivot.is_none() && !drapes(rig, region),
            Kind::Loose => false,
        };
        groups.extend(is_alone.then(|| vec![region]));
    }
    let (groups, spares) = stacked(rig, groups);
    let colliders: Vec<_> = groups.par_iter().filter_map(|group| Collider::new(rig, group)).collect();

    let arm = |collider: &Collider| match collider.zone {
        Role::LowerArm(side) | Role::Hand(side) => Some((side, true)),
        Role::UpperArm(side) => Some((side, collider.kind == Kind::Held)),
        _ => None,
    };
    let leg = |collider: &Collider| collider.zone.leg().map(|(leg, bone)| (leg.side, bone != Bone::Upper));
    let pair = |index: usize| colliders[index].zone.leg().map_or(0, |(leg, _)| leg.pair);
    // A robe cannot be parted from itself, so under one only the feet avoid each other.
    let is_robed = is_robed(rig, &colliders);
    // Of two limbs, the lower parts of each avoid all of the other.
    let avoids = |(side, is_low): (Side, bool), (other, is_low_too): (Side, bool)| {
        is_low && side != other && (!is_low_too || side == Side::Left)
    };
    let must_avoid = |&[a, b]: &[usize; 2]| match [a, b].map(|i| (arm(&colliders[i]), leg(&colliders[i]))) {
        _ if pair(a).abs_diff(pair(b)) > 1 => false,
        [(_, Some(_)), (_, Some(_))]
            if is_robed && ![a, b].iter().all(|&i| matches!(colliders[i].zone, Role::Foot(_))) =>
        {
            false
        }
        [(Some(a), _), (Some(b), _)] | [(_, Some(a)), (_, Some(b))] => avoids(a, b),
        [(Some((_, is_low)), _), _] => is_low,
        _ => false,
    };
    let all = (0..colliders.len()).flat_map(|a| (0..colliders.len()).map(move |b| [a, b]));
    let pairs = all.filter(must_avoid).collect();
    (colliders, pairs, spares)
}
