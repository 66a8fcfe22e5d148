//! A character's vertices, sorted by the part of the body that they belong to.

use std::collections::BTreeMap;

use glam::Vec3;
use rayon::prelude::*;

use super::humanoid;
use crate::body::target_rig::TargetRig;
use crate::measure::soles::{Sole, is_sole};
use crate::measure::timeline::quantile;
use crate::rig::props::Prop;
use crate::rig::surface::Surface;
use crate::rig::{Bone, Role};

/// A skull reaches this many times as far as most of its vertices, which are taken to be this far (m) from its centre
/// or more.
const SKULL: f32 = 1.5;
const SMALLEST_SKULL: f32 = 0.13;
/// What is nearer than this (m) to the pivot of a cape or of hair cannot swing far.
const ROOT: f32 = 0.2;

/// A region's zone, its kind, and its node if it is a prop.
type Key = (Role, Kind, Option<usize>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Skin,
    /// A prop in the hand or on the arm.
    Held,
    /// A hat, a pack or a rigid cape.
    Worn,
    /// Hair or cloth on joints of its own.
    Loose,
}

impl Kind {
    /// Whether a real body would push it aside.
    pub fn yields(self) -> bool {
        matches!(self, Self::Worn | Self::Loose)
    }
}

pub(crate) struct Region {
    /// Fingers count as their hand, toes as their foot and collarbones as the chest.
    pub zone: Role,
    pub kind: Kind,
    /// Whether secondary motion moves it out of the floor, so that the body need not.
    pub gives_way: bool,
    /// The node that the user knows it by.
    pub node: usize,
    /// The joint that moves most of it.
    pub joint: usize,
    /// Each as a mesh and a vertex of it.
    pub vertices: Vec<(usize, usize)>,
    pub surface: Surface,
    /// The height of its lowest vertex.
    pub level: f32,
}

pub(super) fn partition(rig: &TargetRig, props: &[Prop], ignored: &[usize]) -> Vec<Region> {
    let (character, zones) = (rig.character, humanoid::zones(rig));
    let is_humanoid = !rig.body.plan.is_creature();
    let mut prop_of: Vec<_> = character.meshes.iter().map(|mesh| vec![None; mesh.positions.len()]).collect();
    for (index, prop) in props.iter().enumerate() {
        prop.vertices.iter().for_each(|&(mesh, vertex)| prop_of[mesh][vertex] = Some(index as u16));
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (index, mesh) in character.meshes.iter().enumerate().filter(|(index, _)| !ignored.contains(index)) {
        for vertex in mesh.drawn_vertices() {
            let owner = character.owner(mesh, vertex).0;
            let Some((joint, zone)) = rig.mover[owner].and_then(|joint| Some((joint, zones[joint]?))) else {
                continue;
            };
            let place = || position(rig, (index, vertex));
            // On a chain of its own above the hips. A hem hangs from the hips.
            let dangles = || {
                let is_body = |node: usize| {
                    rig.mover[node]
                        .is_some_and(|j| rig.joints[j].node == node && rig.joints[j].pivot.is_none())
                };
                let own = rig.body.tree.lineage(owner).take_while(|&node| !is_body(node));
                is_humanoid
                    && mesh.skin.is_some()
                    && own.count() > 1
                    && zone != Role::Hips
                    && humanoid::is_core(zone)
            };
            let key = match (prop_of[index][vertex].map(|prop| &props[usize::from(prop)]), zone) {
                (Some(prop), _) if prop.side().is_some() => (zone, Kind::Held, Some(prop.node)),
                (Some(prop), _) if humanoid::is_core(zone) => (zone, Kind::Worn, Some(prop.node)),
                _ if let Some((leg, bone)) = zone.leg() => {
                    let is_shin = bone != Bone::Upper || !rig.anatomy.segment(leg.role(Bone::Lower)).real;
                    (
                        if is_shin && is_sole(&rig.anatomy, leg, place().y) { leg.foot() } else { zone },
                        Kind::Skin,
                        None,
                    )
                }
                (_, Role::UpperArm(side)) if rig.anatomy.is_past_missing_elbow(side, place()) => {
                    (Role::LowerArm(side), Kind::Skin, None)
                }
                _ if dangles() => (zone, Kind::Loose, None),
                _ => (zone, Kind::Skin, None),
            };
            let gives_way = rig.joints[joint].pivot.is_some_and(|pivot| place().distance(pivot) > ROOT);
            groups.entry((key, gives_way)).or_default().push((index, vertex));
        }
    }
    let hat = groups
        .get_mut(&((Role::Head, Kind::Skin, None), false))
        .filter(|_| is_humanoid)
        .map(|head| take_hat(rig, head));
    if let Some(hat) = hat.filter(|hat| !hat.is_empty()) {
        groups.entry(((Role::Head, Kind::Worn, None), false)).or_default().extend(hat);
    }
    for leg in rig.body.plan.legs() {
        groups.entry(((leg.foot(), Kind::Skin, None), false)).or_default();
    }
    let region = |(((zone, kind, prop), gives_way), vertices): ((Key, bool), Vec<_>)| {
        let surface = match zone.leg() {
            Some((leg, _)) if vertices.is_empty() => Sole::stand_in(rig.body, &rig.anatomy, leg),
            _ => Surface::of(character, vertices.iter().copied()),
        };
        // Points are grouped by their owners.
        let most = surface.owners.chunk_by(|a, b| a == b).max_by_key(|owned| owned.len())?[0];
        let level = surface.lowest(&rig.rest, Vec3::Y, f32::MAX)?.1;
        Some(Region {
            zone,
            kind,
            gives_way,
            node: prop.unwrap_or(most),
            joint: rig.mover[most]?,
            vertices,
            surface,
            level,
        })
    };
    groups.into_par_iter().filter_map(region).collect()
}

fn position(rig: &TargetRig, (mesh, vertex): (usize, usize)) -> Vec3 {
    let (character, mesh) = (rig.character, &rig.character.meshes[mesh]);
    rig.rest[character.owner(mesh, vertex).0].transform_point3(character.in_owner(mesh, vertex))
}

/// Removes what stands far out from the skull, as a brim, a horn or a plume does, and returns it.
fn take_hat(rig: &TargetRig, head: &mut Vec<(usize, usize)>) -> Vec<(usize, usize)> {
    let points: Vec<_> = head.iter().map(|&vertex| position(rig, vertex)).collect();
    let middle =
        |axis: usize| [0.1, 0.9].map(|at| quantile(points.iter().map(|p| p[axis]), at).unwrap_or(0.0));
    let centre = Vec3::from([0, 1, 2].map(middle).map(|[low, high]| low.midpoint(high)));
    let radius = quantile(points.iter().map(|point| point.distance(centre)), 0.5).unwrap_or(0.0);
    head.extract_if(.., |vertex| position(rig, *vertex).distance(centre) > SKULL * radius.max(SMALLEST_SKULL))
        .collect()
}
