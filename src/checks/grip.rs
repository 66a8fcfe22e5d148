//! Whether the hands hold what `equip` has given them.

use glam::{Affine3A, Vec3};

use super::mesh::{BodyMesh, Zone};
use super::{Blame, Case, Check, Fault, Finding, Limit, Measure, Mutant, Setup};
use crate::measure::timeline::{Timeline, quantile};
use crate::motion::contact::collision_mesh::CollisionMesh;
use crate::motion::contact::record;
use crate::rig::equipment::{Equipment, Kind, Slot};
use crate::rig::role::Finger;
use crate::rig::{Body, Role, Side};

/// A human's finger from its knuckle to its tip, in metres. Longer ones stand off farther.
const FINGER: f32 = 0.095;
/// A straight finger counts as this many metres off the prop.
const STRAIGHT: f32 = 0.06;
/// Points of a hand that are looked at, and frames of the 60 Hz timeline from one look to the next.
const POINTS: usize = 48;
const EVERY: usize = 3;

pub(super) const CHECK: Check = Check {
    id: "grip",
    unit: "cm",
    limit: Limit::AtMost(4.0),
    blame: Blame::Copied,
    measure: Measure::Clip(|case| measure(case).unwrap_or_else(|finding| finding)),
    advice: "add the clip after the prop is equipped; if two hands cannot reach it, give it less `spacing` or one hand",
    fault: Fault { name: "fingers that open round a prop", plant: open_hands },
    more_faults: &[Fault { name: "a second hand 40 cm off the prop", plant: let_go }],
};

/// The equipped props that are shown and have a handle, each with its node.
fn held<'a>(setup: &Setup<'a>) -> impl Iterator<Item = &'a (usize, Equipment)> {
    let (character, ignored) = (setup.character, setup.ignored);
    character.equipment.iter().filter(move |(node, stored)| {
        let is_shown = character
            .meshes
            .iter()
            .enumerate()
            .any(|(at, mesh)| mesh.node == *node && !ignored.contains(&at));
        is_shown && stored.kind != Kind::Shield && !stored.slot.hands().is_empty()
    })
}

/// What both hands are to hold.
pub(super) fn two_handed(setup: &Setup) -> Option<Equipment> {
    held(setup).map(|(_, stored)| *stored).find(|stored| stored.slot == Slot::BothHands)
}

/// How far a hand, or the middle one of its fingertips, is from the prop's surface, or how far that tip is stretched out.
fn measure(case: &Case) -> Result<Finding, Finding> {
    let mut props = held(case).peekable();
    props.peek().ok_or(Finding::NotApplicable("it has no equipped prop with a handle"))?;
    let (mesh, body) = (BodyMesh::of(case)?, case.body.ok_or(super::motion::NO_BODY)?);
    let (timeline, mut player, mut figure) =
        (Timeline::new(case.clip.duration(), 1), mesh.player(case), case.figure(&CHECK));
    for &(node, stored) in props {
        let own = mesh.triangles.iter().copied().filter(|corners| mesh.owner(corners[0]) == node).collect();
        let Some(solid) = CollisionMesh::new(mesh.rest.iter().map(|&point| point.into()).collect(), own)
        else {
            continue;
        };
        // A contact move takes the second hand for itself.
        let hands =
            stored.slot.hands().iter().take(if case.section(record::SECTION).is_some() { 1 } else { 2 });
        for &side in hands {
            let (hand, tips) = (hand_points(&mesh, body, side), fingertips(&mesh, body, side));
            let hand_node = body.joint(Role::Hand(side)).unwrap_or(node);
            for time in timeline.frames().step_by(EVERY).map(|frame| timeline.time(frame)) {
                let world = player.at(time);
                let back = mesh.bind[node] * world[node].inverse();
                let apart = |point: Vec3| solid.distance(back.transform_point3(point));
                let nearest = hand
                    .iter()
                    .map(|&point| apart(mesh.points.position(point, world).into()))
                    .reduce(f32::min);
                let place = |joint: usize| Vec3::from(world[joint].translation);
                let tip = |&Fingertip { joints: [knuckle, last], tip, length }: &Fingertip| {
                    let (tip, wrist) = (world[last].transform_point3(tip), place(hand_node));
                    // An open hand may lie along a guard.
                    let ahead = (tip - place(knuckle)).dot((place(knuckle) - wrist).normalize_or_zero());
                    f32::max(apart(tip) / (length / FINGER).max(1.0), STRAIGHT * ahead / length)
                };
                let metres = nearest.unwrap_or(0.0).max(quantile(tips.iter().map(tip), 0.4).unwrap_or(0.0));
                figure.raise(100.0 * metres, time, hand_node);
            }
        }
    }
    Ok(figure.into())
}

fn hand_points(mesh: &BodyMesh, body: &Body, side: Side) -> Vec<usize> {
    let is_hand = |&point: &usize| {
        let owner = mesh.owners[point] as usize;
        mesh.zones[point] == Zone::Forearm(side)
            && body.joint(Role::Hand(side)).is_none_or(|hand| body.tree.is_under(owner, hand))
    };
    let all: Vec<_> = (0..mesh.rest.len()).filter(is_hand).collect();
    all.iter().copied().step_by(all.len().div_ceil(POINTS).max(1)).collect()
}

struct Fingertip {
    /// The finger's first joint and its last, in whose space the tip is.
    joints: [usize; 2],
    tip: Vec3,
    /// Of the straight finger.
    length: f32,
}

/// Of each finger of two joints or more.
fn fingertips(mesh: &BodyMesh, body: &Body, side: Side) -> Vec<Fingertip> {
    let tip = |&finger: &Finger| {
        let joints: Vec<_> =
            (0..3).filter_map(|number| body.joint(Role::Finger(side, finger, number))).collect();
        let &[.., before, last] = &joints[..] else { return None };
        let place = |joint: usize| Vec3::from(mesh.bind[joint].translation);
        let tip = place(last) + 0.8 * (place(last) - place(before));
        let bones = joints.windows(2).map(|bone| place(bone[0]).distance(place(bone[1])));
        let length = (bones.sum::<f32>() + tip.distance(place(last))).max(1e-3);
        Some(Fingertip {
            joints: [joints[0], last],
            tip: Affine3A::inverse(&mesh.bind[last]).transform_point3(tip),
            length,
        })
    };
    Finger::ALL[1..].iter().filter_map(tip).collect()
}

/// Bends each finger back from its knuckle, as it was modelled and a little more.
fn open_hands(mutant: &mut Mutant) {
    let Some(body) = mutant.original.body else { return };
    for (role, &node) in &body.roles {
        if let Role::Finger(side, _, number) = *role {
            mutant.edit(node, |_, local| local.rotation = body.reference[node].rotation);
            if number == 0 {
                mutant.turn(*role, Vec3::Z, |_| 20.0 * side.sign());
            }
        }
    }
}

fn let_go(mutant: &mut Mutant) {
    let (case, Some(body)) = (mutant.case(), mutant.original.body) else { return };
    let is_held = two_handed(&case).is_some() && case.section(record::SECTION).is_none();
    let Some(hand) = body.joint(Role::Hand(Side::Left)).filter(|_| is_held) else { return };
    let by = case
        .character
        .skeleton
        .parent_world(hand, &body.world)
        .inverse()
        .transform_vector3(40.0 * body.cm() * body.up);
    mutant.edit(hand, |_, local| local.translation += by);
}
