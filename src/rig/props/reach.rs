//! Tells a prop from the arm that holds it: flesh stays near the bones, and a prop reaches past them.

use std::collections::BTreeMap;

use glam::Vec3;

use super::islands::{Islands, Vertex};
use super::{FEWEST_VERTICES, RIGID};
use crate::rig::role::Finger;
use crate::rig::{Body, Character, Mesh, Role, Side};

/// Distances from the bones, in units of the thickest likely forearm or gauntlet.
const FLESH: f32 = 0.45;
const PROP: f32 = 1.3;
/// A rigid piece that is no part of the body's surface, such as a buckler, is a prop from this far.
const RIGID_PROP: f32 = 1.0;
/// Up to this far, what both arms have alike is a pair of gloves or sleeves.
const CLOTHING: f32 = 2.5;
/// The longest bare hand, as a fraction of the body's height or of the arm's length, whichever is more.
const LONGEST_HAND: (f32, f32) = (0.14, 0.6);
/// The least mean weight that the arm has on a prop. A hem that an auto-rigger weighted to the hand has less.
const HELD: f32 = 0.75;

/// A forearm and its hand in the reference pose.
pub(super) struct Arm {
    upper: usize,
    /// Per node, whether it moves with them.
    owns: Vec<bool>,
    /// Per mesh and vertex, the distance from the bones: 0 for a vertex that is not the arm's.
    distances: Vec<Vec<f32>>,
}

impl Arm {
    pub fn new(character: &Character, body: &Body, side: Side) -> Self {
        let skeleton = &body.tree;
        let upper = body.roles[&Role::UpperArm(side)];
        let (lower, hand) = (body.joint(Role::LowerArm(side)), body.joint(Role::Hand(side)));
        let top = lower.or(hand).unwrap_or(upper);
        // An arm of one bone has no joint to say where it ends, so only what hangs from it can be told apart.
        let owned = |node: usize| node != upper && skeleton.is_under(node, top);
        let owns: Vec<bool> = (0..skeleton.len()).map(owned).collect();

        let elbow = body.position(lower.unwrap_or(upper));
        let outward = if lower.is_some() {
            elbow - body.position(upper)
        } else {
            0.4 * body.height * side.sign() * body.left()
        };
        let wrist = hand.map_or(elbow + outward, |hand| body.position(hand));
        let place = |mesh: &Mesh, vertex: usize| {
            let node = character.owner(mesh, vertex).0;
            // What `equip` put there says nothing of the arm.
            (owns[node] && mesh.not_body.is_none() && character.equipped(mesh.node).is_none())
                .then(|| body.world[node].transform_point3(character.in_owner(mesh, vertex)))
        };
        let places: Vec<Vec<_>> = (character.meshes.iter())
            .map(|mesh| (0..mesh.positions.len()).map(|vertex| place(mesh, vertex)).collect())
            .collect();
        let skin = || places.iter().flatten().flatten().copied();
        let (axis, forearm) = (wrist - elbow).normalize_and_length();
        let girth = (0.07 * body.height).max(0.35 * forearm).max(sleeve_radius(skin(), elbow, wrist));
        // With no finger joints to show where the hand ends, skin that goes on from the forearm does.
        let longest =
            (LONGEST_HAND.0 * body.height).max(LONGEST_HAND.1 * body.position(upper).distance(wrist));
        let mut bones = vec![(elbow, wrist + 0.45 * (wrist - elbow))];
        let onward = skin().map(|point| point - wrist).filter(|way| way.dot(axis) > 0.8 * way.length());
        let tip = onward.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let is_bare = body.joint(Role::Finger(side, Finger::Index, 0)).is_none();
        let tip = tip.filter(|tip| is_bare && tip.length() < longest + girth);
        bones.extend(tip.map(|tip| (wrist, wrist + 0.7 * tip)));
        let fingers =
            body.roles.iter().filter(|(role, _)| matches!(role, Role::Finger(on, ..) if *on == side));
        for finger in fingers.map(|(_, &node)| node) {
            // Each bone goes on by half, for the fingertip after the last joint.
            let (from, to) =
                (body.position(skeleton.parent(finger).unwrap_or(finger)), body.position(finger));
            bones.push((from, to + 0.5 * (to - from)));
        }
        let distance = |point: Vec3| {
            let to_bone = |&(from, to): &(Vec3, Vec3)| {
                let along = ((point - from).dot(to - from)
                    / from.distance_squared(to).max(f32::MIN_POSITIVE))
                .clamp(0.0, 1.0);
                point.distance_squared(from.lerp(to, along))
            };
            bones.iter().map(to_bone).fold(f32::MAX, f32::min).sqrt() / girth
        };
        let distances =
            places.iter().map(|mesh| mesh.iter().map(|place| place.map_or(0.0, distance)).collect());
        Self { upper, distances: distances.collect(), owns }
    }

    fn distance(&self, &(mesh, vertex): &Vertex) -> f32 {
        self.distances[mesh][vertex]
    }

    /// The mean weight of the forearm and hand on some vertices.
    fn weight(&self, character: &Character, vertices: &[Vertex]) -> f32 {
        let weight = |&(mesh, vertex): &Vertex| {
            let mesh = &character.meshes[mesh];
            mesh.skin.map_or(1.0, |skin| {
                let joints = &character.skins[skin].joints;
                let own = mesh.influences_of(vertex).iter().filter(|i| self.owns[joints[i.joint as usize]]);
                own.map(|influence| influence.weight).sum()
            })
        };
        vertices.iter().map(weight).sum::<f32>() / vertices.len() as f32
    }

    fn reach(&self, vertices: &[Vertex]) -> f32 {
        vertices.iter().map(|vertex| self.distance(vertex)).fold(0.0, f32::max)
    }
}

/// The forearm's radius on its thinnest side, which a shield strapped to one side does not change.
fn sleeve_radius(skin: impl Iterator<Item = Vec3>, elbow: Vec3, wrist: Vec3) -> f32 {
    let Some(axis) = (wrist - elbow).try_normalize() else { return 0.0 };
    let (a, b) = axis.any_orthonormal_pair();
    let directions = [a, b, (a + b).normalize(), (a - b).normalize()];
    let mut extents = [[0.0_f32; 2]; 4];
    for point in skin.filter(|&point| (point - elbow).dot(axis) > 0.0 && (point - wrist).dot(axis) < 0.0) {
        for ([low, high], direction) in extents.iter_mut().zip(directions) {
            let offset = (point - elbow).dot(direction);
            (*low, *high) = (low.min(offset), high.max(offset));
        }
    }
    extents.into_iter().map(|[low, high]| 0.5 * (high - low)).fold(f32::MAX, f32::min)
}

/// The vertices of each prop that reaches past an arm.
pub(super) fn beyond_arms(character: &Character, arms: &[Arm; 2]) -> Vec<Vec<Vertex>> {
    let meshes = &character.meshes;
    let reaches = |mesh: usize| {
        arms.iter().any(|arm| arm.distances[mesh].iter().any(|&distance| distance > RIGID_PROP))
    };
    let nodes: Vec<usize> =
        (0..meshes.len()).filter(|&mesh| reaches(mesh)).map(|mesh| meshes[mesh].node).collect();
    if nodes.is_empty() {
        return Vec::new();
    }
    let islands = Islands::new(character, |mesh| nodes.contains(&meshes[mesh].node)).groups();
    let [left, right] = arms.each_ref().map(|arm| on_arm(character, arm, &islands));
    let mut found = Vec::new();
    for (own, other, arm, other_arm) in
        [(&left, &right, &arms[0], &arms[1]), (&right, &left, &arms[1], &arms[0])]
    {
        let clothing = |piece: &Vec<Vertex>| {
            let reach = arm.reach(piece);
            let alike = |twin: &Vec<Vertex>| {
                10 * twin.len().abs_diff(piece.len()) <= piece.len()
                    && (other_arm.reach(twin) - reach).abs() < 0.1
            };
            // A generated mesh is never exactly symmetric, but its two hands are about as big.
            let is_fist = || {
                let is_part = |island: &Vec<Vertex>| island.binary_search(&piece[0]).is_ok();
                let is_welded =
                    islands.iter().any(|island| island.len() > 4 * piece.len() && is_part(island));
                is_welded && other_arm.distances.iter().flatten().any(|&twin| twin > 0.7 * reach)
            };
            reach < CLOTHING && (other.iter().any(alike) || is_fist())
        };
        found.extend(own.iter().filter(|piece| !clothing(piece)).cloned());
    }
    found
}

/// One prop for each mesh node that has any on this arm.
fn on_arm(character: &Character, arm: &Arm, islands: &[Vec<Vertex>]) -> Vec<Vec<Vertex>> {
    let owner = |&(mesh, vertex): &Vertex| character.owner(&character.meshes[mesh], vertex);
    let node_of = |island: &[Vertex]| character.meshes[island[0].0].node;
    let apart = |island: &[Vertex]| {
        let on_arm = island.iter().filter(|vertex| arm.owns[owner(vertex).0]).count();
        2 * on_arm > island.len() && island.iter().all(|vertex| owner(vertex).0 != arm.upper)
    };
    let is_rigid_on = |joint: usize, island: &[Vertex]| {
        island.iter().map(owner).all(|(node, weight)| node == joint && weight > RIGID)
    };
    let reaches = |island: &[Vertex]| {
        let reach = arm.reach(island);
        reach > PROP || reach > RIGID_PROP && apart(island) && is_rigid_on(owner(&island[0]).0, island)
    };
    let mut props: BTreeMap<usize, Vec<Vertex>> = BTreeMap::new();
    for island in islands.iter().filter(|island| reaches(island)) {
        let prop = props.entry(node_of(island)).or_default();
        if apart(island) {
            prop.extend(island);
        } else {
            // One surface with the body: the prop starts where it leaves the flesh.
            let outside = island.iter().copied().filter(|vertex| arm.distance(vertex) > FLESH).collect();
            let pieces = Islands::of(character, outside).groups();
            let is_prop =
                |piece: &Vec<Vertex>| arm.reach(piece) > PROP && arm.weight(character, piece) > HELD;
            prop.extend(pieces.into_iter().filter(is_prop).flatten());
        }
    }
    for (&node, prop) in &mut props {
        let of_node = || islands.iter().filter(|island| node_of(island) == node);
        let alone = of_node().all(|island| apart(island));
        let joint =
            prop.iter().max_by(|a, b| arm.distance(a).total_cmp(&arm.distance(b))).map(|tip| owner(tip).0);
        // A grip, a pommel or a boss is a small piece on the prop's joint that the other hand lacks.
        let fitting = |island: &[Vertex]| {
            let rigid = joint.is_some_and(|joint| is_rigid_on(joint, island));
            let twin = |other: &Vec<Vertex>| other.len() == island.len() && !arm.owns[owner(&other[0]).0];
            rigid && !of_node().any(twin)
        };
        prop.extend(of_node().filter(|island| !reaches(island) && (alone || fitting(island))).flatten());
        if !alone && prop.len() <= FEWEST_VERTICES {
            prop.clear();
        }
    }
    props.into_values().filter(|prop| !prop.is_empty()).collect()
}
