//! Finds the roles: of which character, on which hierarchy, in which pose, and facing which way.

use glam::{Affine3A, Vec3};

use super::armatures::{self, Armatures};
use super::creature::{self, Creature};
use super::figure::{Figure, Tree, best};
use super::hierarchy::{Hierarchy, Layout};
use super::limbs::Kind;
use super::overrides::{Overrides, Pins};
use super::search::{self, Found, Frame};
use super::stance::{self, Stance};
use super::trunk::{self, Roles};
use super::{fingers, names, refusal, stitch};
use crate::rig::{Clip, Pose, Role, Side};
use crate::{Error, Result};

/// A neutral body that costs less than this ends the search. A human costs about 3.
const CONVINCING: f32 = 8.0;
/// A map that leaves more than this fraction of the skin behind was made on a rig's controls.
const LEFT_BEHIND: f32 = 0.05;

pub(super) struct Evidence<'a> {
    pub layout: &'a Layout<'a>,
    /// Those that may be the neutral one, likeliest first.
    pub poses: &'a [Pose],
    /// Frames of the clips, in character space.
    pub worlds: &'a [Vec<Affine3A>],
    /// Whether a skin vouches for the first pose.
    pub skinned: bool,
    pub pins: &'a Pins,
    pub overrides: &'a Overrides,
}

pub(super) struct Mapping {
    pub roles: Roles,
    /// `None` for a humanoid.
    pub creature: Option<Creature>,
    pub hierarchy: Hierarchy,
    pub doubts: Vec<String>,
}

/// The mapping of the character that is meant, and the joints of any others.
pub(super) fn of_character(evidence: &Evidence, clips: &[&Clip]) -> Result<(Mapping, Vec<usize>)> {
    let character = evidence.layout.character;
    let Armatures { distinct, copies } = Armatures::new(evidence.layout);
    let whole = Hierarchy::new(evidence.layout, &copies);
    let without = |others: &[usize]| {
        let mut hierarchy = whole.clone();
        others.iter().for_each(|&joint| hierarchy.passive[joint] = true);
        hierarchy
    };
    let all_but = |cast: &[&[usize]], own: usize| [&cast[..own], &cast[own + 1..]].concat().concat();
    let all: Vec<&[usize]> = distinct.iter().map(Vec::as_slice).collect();
    // A bow or a cape may have an armature too.
    let unpinned = Evidence { pins: &Pins::default(), ..*evidence };
    let is_character = |&at: &usize| match of_hierarchy(&unpinned, without(&all_but(&all, at))) {
        Ok(_) => true,
        Err(error) => error.cause() == refusal::quadruped().cause(),
    };
    let cast: Vec<_> =
        (0..all.len()).filter(|_| all.len() > 1).filter(is_character).map(|at| all[at]).collect();
    let mut others = Vec::new();
    if cast.len() > 1 {
        let chosen = evidence
            .overrides
            .armature
            .or_else(|| evidence.pins.given().find_map(|role| evidence.pins.node(role)));
        let animated =
            [armatures::animated_nodes(clips.iter().copied()), evidence.overrides.animated.clone()].concat();
        others = all_but(&cast, armatures::pick(character, &cast, chosen, &animated)?);
    }
    Ok((of_hierarchy(evidence, without(&others))?, others))
}

/// Maps the hierarchy as it is, and again with its pieces joined if that left part of the body out.
fn of_hierarchy(evidence: &Evidence, hierarchy: Hierarchy) -> Result<Mapping> {
    let map = |hierarchy: &Hierarchy| {
        let mut doubts = Vec::new();
        let (roles, creature) = of_tree(&Tree::new(evidence.layout, hierarchy), evidence, &mut doubts)?;
        Ok(Mapping { roles, creature, hierarchy: hierarchy.clone(), doubts })
    };
    let (plain, tree): (Result<_>, _) = (map(&hierarchy), Tree::new(evidence.layout, &hierarchy));
    let deforms = stitch::deforming(evidence.layout, &tree, evidence.pins);
    let left = plain.as_ref().map_or(1.0, |plain| left_behind(&tree, &deforms, &plain.roles));
    let has_trunk = |plain: &Mapping| plain.creature.is_some() || plain.roles.contains_key(&Role::Spine);
    if left == 0.0 && plain.as_ref().is_ok_and(has_trunk) {
        return plain;
    }
    let stitched = stitch::stitched(evidence.layout, &tree, &deforms, evidence.pins);
    let Some(Ok(stitched)) = stitched.as_ref().map(map) else { return plain };
    let is_better = |plain: &Mapping| {
        let on_controls = plain.roles.values().any(|&node| !deforms[node]);
        (stitched.creature.is_some() || plain.creature.is_none())
            && (stitched.roles.len() > plain.roles.len() || on_controls && left > LEFT_BEHIND)
    };
    // With no weights, only a whole body shows that the pieces were joined rightly.
    let is_whole = [Role::Head, Role::Foot(Side::Left), Role::Hand(Side::Left)]
        .map(|role| stitched.roles.contains_key(&role));
    let is_sound = tree.weighed && (plain.is_ok() || stitched.creature.is_some())
        || is_whole == [true; 3]
        || evidence.pins.has(Kind::Leg);
    if is_sound && plain.as_ref().ok().is_none_or(is_better) { Ok(stitched) } else { plain }
}

/// The fraction of the skin, or else of the deforming joints, that hangs from no joint with a role.
fn left_behind(tree: &Tree, deforms: &[bool], roles: &Roles) -> f32 {
    let weight = |&node: &usize| if tree.weighed { tree.weight[node] } else { 1.0 };
    let skinned = || tree.nodes.iter().filter(|&&node| deforms[node]);
    let is_loose =
        |&&node: &&usize| !roles.values().any(|&joint| tree.under(node, joint) || tree.under(joint, node));
    skinned().filter(is_loose).map(weight).sum::<f32>() / skinned().map(weight).sum::<f32>().max(1.0)
}

/// A creature is looked for first, since any beast makes a humanoid of sorts.
fn of_tree(tree: &Tree, evidence: &Evidence, doubts: &mut Vec<String>) -> Result<(Roles, Option<Creature>)> {
    let (given_up, is_told) = (evidence.overrides.up, creature::is_told(evidence.pins, evidence.overrides));
    let beast = |up: Vec3, doubts: &mut Vec<String>| match is_told {
        Some(false) => Ok(None),
        _ => Ok(creature::find(tree, evidence, up, doubts)?.map(|(roles, creature)| (roles, Some(creature)))),
    };
    if let Some(found) = beast(given_up.unwrap_or(Vec3::Y), doubts)? {
        return Ok(found);
    }
    humanoid(tree, evidence, doubts).map(|roles| (roles, None)).or_else(|error| {
        // Seen along Z, any biped has a pair of limbs on the floor.
        let may_be_z_up = given_up.is_none() && evidence.pins.given().next().is_none();
        let found = may_be_z_up.then(|| beast(Vec3::Z, doubts).ok().flatten()).flatten();
        found.filter(|(_, creature)| creature.is_some_and(|found| found.pairs > 1)).ok_or(error)
    })
}

/// Searches pose after pose until one shows a neutral body, and otherwise takes the best that any showed.
fn humanoid(tree: &Tree, evidence: &Evidence, doubts: &mut Vec<String>) -> Result<Roles> {
    let &Evidence { poses, worlds, pins, overrides, .. } = evidence;
    let mut tried: Vec<(Figure, Found)> = Vec::new();
    let spread = (4..poses.len()).step_by(poses.len().div_ceil(4).max(1));
    for pose in (0..poses.len().min(4)).chain(spread) {
        let figure = Figure::new(tree, poses[pose].clone());
        let found = search::search(&figure, pins);
        let limbs =
            found.frame.map(|frame| [frame, frame.mirrored()].map(|frame| trunk::limb_roles(tree, &frame)));
        if !found.on_all_fours
            && found.frame.is_some_and(|frame| frame.cost < CONVINCING)
            && limbs.into_iter().flatten().any(|limbs| Stance::of(&limbs, &figure.world).slouch().1)
        {
            tried = vec![(figure, found)];
            break;
        }
        tried.push((figure, found));
    }
    // A clip that crouches throughout looks like a beast's, but no beast has thumbs.
    let has_thumbs =
        !tree.weighed && tree.nodes.iter().any(|&node| tree.part(node) == names::NamedPart::Thumb);
    let told =
        has_thumbs || overrides.is_creature == Some(false) || pins.has(Kind::Leg) && pins.has(Kind::Arm);
    if !told && 2 * tried.iter().filter(|(_, found)| found.on_all_fours).count() > tried.len() {
        return Err(refusal::quadruped());
    }
    let frames =
        tried.iter().filter_map(|(figure, found)| Some((figure, found.frame.as_ref()?, &found.rival)));
    let thighs = |frame: &Frame| frame.legs.limbs[0].upper.min(frame.legs.limbs[1].upper);
    let votes = |frame: &Frame| frames.clone().filter(|(_, other, _)| thighs(other) == thighs(frame)).count();
    let mut roles = Roles::new();
    if let Some((figure, frame, rival)) = best(frames.clone(), |(_, frame, _)| (votes(frame), frame.score)) {
        let frame = face(figure, frame, worlds, pins, overrides, doubts);
        roles = trunk::roles(figure, &frame, pins);
        let stance = Stance::of(&roles, &figure.world);
        let pinned_hands = Side::BOTH.map(|side| pins.node(Role::Hand(side)).is_some());
        let thumb_side = stance.left().cross(stance.rise()) + 0.5 * stance.rise();
        fingers::add(figure, &mut roles, thumb_side, pinned_hands);
        doubts.extend(rival.iter().filter_map(|rival| refusal::rival(tree, &frame, rival)));
    }
    pins.apply(tree.skeleton, &mut roles)?;
    if let Some(role) = pins.given().find(|&role| Role::all().all(|own| own != role)) {
        let cause = format!("the map gives {role} to a humanoid, which has no such role");
        return Err(Error::new(cause, "take that role out, or the roles of the arms if it is a creature"));
    }
    refusal::check_roles(tree, &roles, tried.iter().any(|(_, found)| found.has_legs))?;
    Ok(roles)
}

/// The frame with its left limbs first.
fn face(
    figure: &Figure,
    frame: &Frame,
    worlds: &[Vec<Affine3A>],
    pins: &Pins,
    overrides: &Overrides,
    doubts: &mut Vec<String>,
) -> Frame {
    let given = |pair: &search::Pair| {
        pins.side_of(figure, &pair.limbs[0]).or(pins.side_of(figure, &pair.limbs[1]).map(Side::other))
    };
    let first = given(&frame.legs).or(given(&frame.arms)).map(Side::sign).or_else(|| {
        let stance = Stance::of(&trunk::limb_roles(figure.tree, frame), &figure.world);
        Some(stance.left().cross(stance.rise()).dot(overrides.forward?))
    });
    let first = first.unwrap_or_else(|| {
        let (shape, named) = stance::leftness(figure, frame, worlds);
        if (shape + named).abs() < 1.0 {
            doubts.push(
                "little shows which way it faces: set `forward` in a map if it walks backward".to_owned(),
            );
        } else if named * (shape + named) < 0.0 {
            doubts.push("the joints named left are on its right, going by its feet and knees".to_owned());
        }
        shape + named
    });
    let mut frame = if first < 0.0 { frame.mirrored() } else { *frame };
    if given(&frame.arms) == Some(Side::Right) {
        frame.arms = frame.arms.swapped();
    }
    frame
}
