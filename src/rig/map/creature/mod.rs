//! Finds a creature: a level trunk on pairs of legs, in the pose that it was bound in.
//!
//! The legs are the chains that reach the floor (`legs`). They give the plane of symmetry and the trunk between them,
//! and the rest is found from there (`trunk`).

mod legs;
mod trunk;

use glam::Vec3;

use super::figure::{Figure, Tree};
use super::overrides::{Overrides, Pins};
use super::roles::Evidence;
use super::size::vertex_levels;
use super::stance::nearest_axis;
use super::trunk::Roles;
use crate::rig::plan::{BodyPlan, Bone, Leg, MOST_PAIRS};
use crate::rig::{Character, Role, Side};
use crate::{Error, Result};

/// The tangent of the rise from the hips to the head past which a body is upright: on two legs, and on more.
const UPRIGHT: [f32; 2] = [1.0, 1.7];
/// Soles within this fraction of the height from level 0 stand on it, and a bare skeleton's last joints within the second.
const ON_FLOOR: [f32; 2] = [0.05, 0.12];

/// A figure that stands along `up`.
pub(super) struct Standing<'a> {
    figure: &'a Figure<'a>,
    up: Vec3,
    /// The joints that move any skin.
    live: Vec<usize>,
    /// Per node, the lowest and the highest level of its own skin, or else of its bone.
    levels: Vec<(f32, f32)>,
    floor: f32,
    height: f32,
}

/// What a creature has beyond its roles.
#[derive(Clone, Copy)]
pub(super) struct Creature {
    pub pairs: u8,
    pub up: Vec3,
}

impl<'a> Standing<'a> {
    pub fn new(character: &Character, figure: &'a Figure<'a>, up: Vec3) -> Self {
        let tree = figure.tree;
        let is_live = |&node: &usize| tree.joint[node] && !tree.idle(node) && !tree.marker(node);
        let live: Vec<_> = tree.nodes.iter().copied().filter(is_live).collect();
        let mut levels = vec![(f32::MAX, f32::MIN); figure.world.len()];
        let mut widen = |node: usize, (low, high): (f32, f32)| {
            levels[node] = (levels[node].0.min(low), levels[node].1.max(high));
        };
        if tree.weighed {
            // A rigid mesh counts for the joint that it hangs on.
            for (node, own) in vertex_levels(character, figure, up).into_iter().enumerate() {
                let bears = |above: &usize| tree.weight[*above] > 0.0;
                tree.skeleton.lineage(node).find(bears).into_iter().for_each(|joint| widen(joint, own));
            }
        } else {
            for &node in live.iter().filter(|&&node| tree.skeleton.parent(node).is_some()) {
                let ends = tree.kids[node].iter().copied().filter(|&kid| tree.marker(kid)).chain([node]);
                ends.map(|end| figure.at(end).dot(up)).for_each(|level| widen(node, (level, level)));
            }
        }
        let floor = live.iter().map(|&node| levels[node].0).fold(f32::MAX, f32::min);
        let top = live.iter().map(|&node| levels[node].1).fold(f32::MIN, f32::max);
        Self { figure, up, live, levels, floor, height: top - floor }
    }

    fn tree(&self) -> &'a Tree<'a> {
        self.figure.tree
    }

    fn at(&self, node: usize) -> Vec3 {
        self.figure.at(node)
    }

    /// Over the floor.
    fn level(&self, node: usize) -> f32 {
        self.at(node).dot(self.up) - self.floor
    }

    fn kids(&self, node: usize) -> impl Iterator<Item = usize> + Clone + use<'a> {
        let tree = self.tree();
        tree.kids[node].iter().copied().filter(|&kid| tree.joint[kid] && !tree.idle(kid) && !tree.marker(kid))
    }

    /// Where the longest way down from a node ends.
    fn tip(&self, node: usize) -> Vec3 {
        let last = self.figure.chain(node).last().copied().unwrap_or(node);
        self.figure.flesh_tip(last).unwrap_or(self.at(last))
    }

    /// `top` and the joints after it that move skin, along the longest way down.
    pub fn chain(&self, top: usize) -> Vec<usize> {
        let mut chain = self.figure.chain(top);
        chain.retain(|node| *node == top || self.live.contains(node));
        chain
    }

    /// The level of the floor, and the height over it.
    pub fn floor_and_height(&self, roles: &Roles) -> (f32, f32) {
        let tree = self.tree();
        let is_leg =
            |node: usize| roles.iter().any(|(role, &top)| role.leg().is_some() && tree.under(node, top));
        let legs = self.live.iter().filter(|&&node| is_leg(node));
        let soles = legs.map(|&node| self.levels[node].0).fold(self.floor + self.height, f32::min);
        let floor =
            if soles.abs() > ON_FLOOR[usize::from(!tree.weighed)] * self.height { soles } else { 0.0 };
        (floor, self.floor + self.height - floor)
    }
}

/// The roles of a creature that stands along `up`. `None` where the rig is none and the map does not say so.
pub(super) fn find(
    tree: &Tree,
    evidence: &Evidence,
    up: Vec3,
    doubts: &mut Vec<String>,
) -> Result<Option<(Roles, Creature)>> {
    let &Evidence { layout, poses, pins, overrides, skinned, .. } = evidence;
    let figure = Figure::new(tree, poses[0].clone());
    let standing = Standing::new(layout.character, &figure, up);
    let is_told = is_told(pins, overrides) == Some(true);
    let mut own_doubts = Vec::new();
    let found =
        legs::find(&standing).and_then(|legs| trunk::roles(&standing, legs, evidence, &mut own_doubts));
    let mut roles = match found.filter(|roles| is_told || is_plausible(&standing, roles, skinned)) {
        None if !is_told => return Ok(None),
        found => found.unwrap_or_default(),
    };
    pins.apply(tree.skeleton, &mut roles)?;
    let pairs = renumber(&mut roles);
    let plan = BodyPlan::Creature { pairs };
    if pairs == 0 || !roles.contains_key(&Role::Hips) {
        return Err(Error::new(
            "the rig does not map to a creature: no hips with a pair of legs that reach the floor were found",
            "name hips, leftUpperLeg and rightUpperLeg with --map, and the next pair's as leftUpperLeg2 and so on",
        ));
    } else if let Some(role) = roles.keys().find(|role| !plan.roles().contains(role)) {
        let cause = format!("the map gives {role} to {plan}, which has no such role");
        return Err(Error::new(cause, "take that role out, or set `body = \"humanoid\"`"));
    }
    doubts.append(&mut own_doubts);
    Ok(Some((roles, Creature { pairs, up })))
}

/// Whether the user or the file has said that it is a creature, or that it is none.
pub(super) fn is_told(pins: &Pins, overrides: &Overrides) -> Option<bool> {
    let only_in = |own: BodyPlan, other: BodyPlan| {
        pins.given().any(|role| own.roles().contains(&role) && !other.roles().contains(&role))
    };
    let creature = BodyPlan::Creature { pairs: MOST_PAIRS };
    (overrides.is_creature)
        .or_else(|| only_in(BodyPlan::Humanoid, creature).then_some(false))
        .or_else(|| only_in(creature, BodyPlan::Humanoid).then_some(true))
}

/// A humanoid has two legs too, and a robe's joints or its knuckles may reach the floor. Without a skin, the pose may
/// be a frame of a crawl.
fn is_plausible(standing: &Standing, roles: &Roles, skinned: bool) -> bool {
    let pairs = roles.keys().filter(|role| role.is_bone(Bone::Upper)).count() / 2;
    let [left, right] = Side::BOTH.map(|side| standing.at(roles[&Role::UpperLeg(side)]));
    let pelvis = left.midpoint(right);
    let head = roles.get(&Role::Head).filter(|&&head| standing.tree().under(head, roles[&Role::Hips]));
    let Some(&head) = head else { return pairs > 2 };
    let (way, leg) = (standing.at(head) - pelvis, pelvis.dot(standing.up) - standing.floor);
    let rise = way.dot(standing.up);
    let is_upright =
        rise > 0.3 * leg && rise > UPRIGHT[usize::from(pairs > 1)] * way.reject_from(standing.up).length();
    let tail = roles.get(&Role::Tail).map_or(0.0, |&tail| standing.tip(tail).distance(pelvis));
    !is_upright
        && match pairs {
            1 => tail > 0.6 * leg,
            2 => skinned || tail > 0.0,
            _ => true,
        }
}

/// Closes the gaps that a map has left among the pairs, and returns how many there are.
fn renumber(roles: &mut Roles) -> u8 {
    let has = |pair: &u8| {
        Side::BOTH.iter().all(|&side| roles.contains_key(&Leg { pair: *pair, side }.role(Bone::Upper)))
    };
    let whole: Vec<_> = (0..MOST_PAIRS).filter(has).collect();
    let moved = |(role, node): (Role, usize)| match role.leg() {
        Some((leg, bone)) => {
            let pair = whole.iter().position(|&pair| pair == leg.pair)? as u8;
            Some((Leg { pair, ..leg }.role(bone), node))
        }
        None => Some((role, node)),
    };
    *roles = std::mem::take(roles).into_iter().filter_map(moved).collect();
    whole.len() as u8
}

/// By the tops of the legs, and on an axis where it nearly is.
pub(super) fn forward(figure: &Figure, roles: &Roles, Creature { pairs, up }: Creature) -> Vec3 {
    let across = |leg: Leg| figure.at(roles[&leg.role(Bone::Upper)]) * leg.side.sign();
    let left: Vec3 = BodyPlan::Creature { pairs }.legs().map(across).sum();
    squared(left.cross(up).normalize_or(up.any_orthonormal_vector()))
}

fn squared(direction: Vec3) -> Vec3 {
    Some(nearest_axis(direction)).filter(|axis| axis.dot(direction) > 0.99).unwrap_or(direction)
}
