//! Joins the pieces of a rig that is not one tree: a control rig, a flat list of joints, hands under the root.
//!
//! A piece is a subtree of joints that carry skin. The tree grows from the hips by the cheapest link, as in
//! Prim's algorithm, and no link inside a piece is changed.

use glam::Vec3;

use super::figure::{Tree, best};
use super::fingers::beside_hand_in;
use super::hierarchy::{Hierarchy, Layout};
use super::names::NamedPart;
use super::overrides::{self, Pins};
use super::skin::Patches;
use super::trunk::Roles;
use crate::rig::{Bone, Role, Side};

/// A file with more pieces than this is a scene rather than a rig.
const MOST_PIECES: usize = 2000;
/// Pieces near the middle that are tried as the hips where no name or map says which.
const ROOTS_TRIED: usize = 4;

/// Per node, whether it shapes the body. With no weights to go by, that is what the names leave.
pub(super) fn deforming(layout: &Layout, tree: &Tree, pins: &Pins) -> Vec<bool> {
    let is_def = |node: usize| tree.skeleton.nodes[node].name.starts_with("DEF-");
    let has_def = tree.nodes.iter().any(|&node| is_def(node));
    let mut deforms = vec![false; tree.skeleton.len()];
    for &node in tree.nodes.iter().filter(|&&node| tree.joint[node]) {
        let is_root = || {
            let is_top = !tree.skeleton.parent(node).is_some_and(|parent| deforms[parent]);
            is_top && tree.part(node) == NamedPart::Unknown && layout.at(node).length() < 0.02 * layout.size
        };
        deforms[node] = match () {
            _ if pins.role(node).is_some() => true,
            _ if is_root() => false,
            _ if tree.weighed => tree.weight[node] > 0.0 || is_lone_link(tree, node),
            _ if has_def => is_def(node),
            _ => tree.part(node) != NamedPart::Other,
        };
    }
    deforms
}

/// A neck or a clavicle with no weight in a flat list of joints, which only its name shows to be one.
fn is_lone_link(tree: &Tree, node: usize) -> bool {
    let is_flat = tree.kids[node].is_empty() && !tree.skeleton.parent(node).is_some_and(|up| tree.joint[up]);
    is_flat
        && matches!(
            tree.part(node),
            NamedPart::Hips | NamedPart::Spine | NamedPart::Neck | NamedPart::Shoulder
        )
}

/// The hierarchy with all its deforming joints in one tree. `None` where they already are.
pub(super) fn stitched(layout: &Layout, tree: &Tree, deforms: &[bool], pins: &Pins) -> Option<Hierarchy> {
    let is_top = |&node: &usize| deforms[node] && !tree.skeleton.lineage(node).skip(1).any(|up| deforms[up]);
    let tops: Vec<usize> = tree.nodes.iter().copied().filter(is_top).collect();
    if !(2..=MOST_PIECES).contains(&tops.len()) {
        return None;
    }
    let links = Links { layout, tree, deforms, pins, patches: Patches::new(layout.character) };
    let (low, high) = (tree.nodes.iter().filter(|&&node| deforms[node]))
        .fold((Vec3::MAX, Vec3::MIN), |(low, high), &n| (low.min(layout.at(n)), high.max(layout.at(n))));
    let middle = low.midpoint(high);
    let given = |top: usize| {
        let is_hips = tree.part(top) == NamedPart::Hips && tree.names[top].side.is_none();
        pins.node(Role::Hips).map_or(is_hips, |hips| tree.under(hips, top))
    };
    let mut roots = tops.clone();
    if tops.iter().any(|&top| given(top)) {
        roots.retain(|&top| given(top));
    }
    roots.retain(|&top| tree.names[top].side.is_none() || given(top));
    roots.sort_by(|&a, &b| layout.at(a).distance(middle).total_cmp(&layout.at(b).distance(middle)));
    let grown: Vec<_> = (roots.into_iter().take(ROOTS_TRIED))
        .map(|root| links.grow(tree.subtree(root), tops.iter().copied().filter(|&top| top != root)))
        .collect();
    let cheapest = best(&grown, |links| -links.iter().map(|link| link.cost).sum::<f32>())?;
    let mut hierarchy = tree.hierarchy.clone();
    hierarchy.reparent(cheapest.iter().map(|link| (link.node, link.parent)));
    Some(hierarchy)
}

/// The hierarchy in which each role hangs from the one before it, and the body carries all the skin.
pub(super) fn attached(layout: &Layout, tree: &Tree, roles: &Roles, pins: &Pins) -> Hierarchy {
    let (mut hierarchy, hips) = (tree.hierarchy.clone(), roles[&Role::Hips]);
    let chest = [Role::UpperChest, Role::Chest, Role::Spine].iter().find_map(|role| roles.get(role));
    let mut links = Vec::new();
    for (leg, _) in roles.keys().filter_map(|role| role.leg()).filter(|(_, bone)| *bone == Bone::Upper) {
        let joint = |bone: Bone| roles.get(&leg.role(bone)).copied();
        let shin = [Bone::Cannon, Bone::Lower, Bone::Upper].into_iter().find_map(joint);
        let pairs = [joint(Bone::Upper).zip(Some(hips)), joint(Bone::Foot).zip(shin)];
        links.extend(pairs.into_iter().flatten().filter(|&(node, parent)| !tree.under(node, parent)));
    }
    for side in Side::BOTH {
        let joint = |role: fn(Side) -> Role| roles.get(&role(side)).copied();
        let arm = joint(Role::Shoulder).or(joint(Role::UpperArm));
        links.extend(arm.filter(|&arm| !tree.under(arm, hips)).zip(chest.copied()));
        let beside = beside_hand_in(tree.skeleton, roles, side);
        links.extend(beside.into_iter().filter_map(|node| Some((node, joint(Role::Hand)?))));
    }
    hierarchy.reparent(links);

    let skeleton = &hierarchy.skeleton;
    let is_outside = |node: usize| !skeleton.is_under(node, hips) && !skeleton.is_under(hips, node);
    let skinned = tree.nodes.iter().copied().filter(|&node| tree.weight[node] > 0.0);
    let top_of = |node| {
        skeleton
            .lineage(node)
            .take_while(|&up| is_outside(up))
            .filter(|&up| skeleton.nodes[up].is_joint)
            .last()
    };
    let mut strays: Vec<usize> = skinned.filter_map(top_of).collect();
    strays.sort_unstable();
    strays.dedup();
    if !(1..=MOST_PIECES).contains(&strays.len()) {
        return hierarchy;
    }
    // A tail or a skirt may hang from a pelvis above the hips.
    let on_pelvis = |node: &mut usize| {
        let is_near = |up: usize| layout.at(up).distance(layout.at(hips)) < 0.1 * layout.size;
        skeleton.parent(*node).is_some_and(|up| tree.weight[up] > 0.0 && tree.joint[up] && is_near(up))
    };
    let mut links: Vec<_> = strays.extract_if(.., on_pelvis).map(|node| (node, hips)).collect();
    let bears = |node: usize| tree.weight[node] > 0.0 || roles.values().any(|&joint| joint == node);
    let is_finger =
        |node: usize| roles.iter().any(|(role, &at)| at == node && matches!(role, Role::Finger(..)));
    let deforms: Vec<_> = (0..skeleton.len()).map(|node| bears(node) && !is_finger(node)).collect();
    let body = tree.nodes.iter().copied().filter(|&node| skeleton.is_under(node, hips));
    let grower = Links { layout, tree, deforms: &deforms, pins, patches: Patches::new(layout.character) };
    links.extend(grower.grow(body, strays.into_iter()).iter().map(|link| (link.node, link.parent)));
    hierarchy.reparent(links);
    hierarchy
}

#[derive(Clone, Copy)]
struct Link {
    node: usize,
    parent: usize,
    cost: f32,
}

struct Links<'a> {
    layout: &'a Layout<'a>,
    tree: &'a Tree<'a>,
    deforms: &'a [bool],
    pins: &'a Pins,
    patches: Patches,
}

impl Links<'_> {
    /// Links each of `tops` to `start`, or to a piece that is linked before it.
    fn grow(&self, start: impl Iterator<Item = usize>, tops: impl Iterator<Item = usize>) -> Vec<Link> {
        let mut open: Vec<_> = tops.map(|node| Link { node, parent: node, cost: f32::MAX }).collect();
        let (mut added, mut links) = (start.collect::<Vec<_>>(), Vec::new());
        loop {
            for parent in added.into_iter().filter(|&parent| self.deforms[parent]) {
                for link in &mut open {
                    let cost = self.cost(link.node, parent);
                    if cost < link.cost {
                        *link = Link { node: link.node, parent, cost };
                    }
                }
            }
            let Some(next) = best(0..open.len(), |at| -open[at].cost) else { return links };
            let link = open.swap_remove(next);
            added = self.tree.subtree(link.node).collect();
            links.push(link);
        }
    }

    /// As a fraction of the rig's size.
    fn cost(&self, node: usize, parent: usize) -> f32 {
        let Self { layout, tree, .. } = self;
        let [role, parent_role] = [node, parent].map(|node| self.pins.role(node));
        let is_given = role.zip(parent_role).is_some_and(|(role, parent)| {
            overrides::carriers(role).find(|&above| self.pins.node(above).is_some()) == Some(parent)
        });
        // A control rig hangs the piece from a control that stands where its true parent does.
        let controls = tree.skeleton.lineage(node).filter(|&up| tree.joint[up] && !layout.coincide(up, node));
        let stand_in = controls.take(16).position(|control| layout.coincide(control, parent));
        if let Some(depth) = stand_in.filter(|_| !tree.under(node, parent)) {
            return 1e-5 * (depth + 1) as f32;
        }
        if layout.coincide(node, parent) {
            return 0.0;
        }
        let (world, place) = (layout.world[parent], layout.at(node));
        let local = world.inverse().transform_point3(place);
        let gap = match self.patches.boxes[parent] {
            Some((low, high)) => {
                // Twice the way to the centre of a bone's skin is about where the bone ends.
                let tip = world.transform_point3(2.0 * layout.flesh.centre(parent));
                world.transform_point3(local.clamp(low, high)).distance(place) + 0.3 * tip.distance(place)
            }
            None => layout.at(parent).distance(place),
        };
        let [name, parent_name] = [node, parent].map(|node| tree.names[node]);
        let factors = [
            (is_given, 0.05),
            (self.patches.meet(node, parent), 0.4),
            // Modelling tools point one of a bone's axes at its child.
            (local.abs().max_element() > 0.9998 * local.length(), 0.4),
            (name.may_follow(parent_name) == Some(true), 0.5),
            (name.may_follow(parent_name) == Some(false), 8.0),
        ];
        let factor: f32 = factors.iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product();
        factor * (1e-3 + gap / layout.size)
    }
}
