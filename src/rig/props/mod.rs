//! Finds the things that a character holds or wears: fused into its skin, skinned apart, or parented to a joint.

mod islands;
mod reach;
mod shape;
#[cfg(test)]
mod tests;
mod whole;

use std::collections::BTreeMap;

use glam::Vec3;

use self::islands::{Islands, Vertex};
use self::reach::Arm;
pub(crate) use self::shape::Shape;
use super::skinning::Points;
use super::{Body, Bone, Character, Mesh, Role, Side};

/// The weight on one joint above which a vertex is rigid.
const RIGID: f32 = 0.95;
/// A part of the skin needs more vertices than this to be a prop.
const FEWEST_VERTICES: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mount {
    /// Part of a mesh that also holds the body.
    Fused,
    /// A skinned mesh of its own.
    Skinned,
    /// A mesh with no skin, parented to a joint.
    Rigid,
}

#[derive(Debug, Clone)]
pub(crate) struct Prop {
    /// What the user names it by: its mesh's node, or its joint where it is fused.
    pub node: usize,
    /// The node that moves it most. For a rigid mesh, that is the mesh's own node.
    pub joint: usize,
    pub mount: Mount,
    /// The nearest role at or above `joint`. Fingers count as the hand.
    pub holder: Option<Role>,
    /// An index into the character's meshes, and one into that mesh's vertices.
    pub vertices: Vec<Vertex>,
    /// `vertices`, ready to pose.
    pub points: Points,
    /// Into `points`.
    pub triangles: Vec<[u32; 3]>,
    /// Empty for a rigid prop. Otherwise every joint that pulls on it, with its weight, largest first.
    pub pulled_by: Vec<(usize, f32)>,
}

impl Prop {
    /// The arm that holds it. A worn prop, such as a helmet, has none.
    pub fn side(&self) -> Option<Side> {
        match self.holder? {
            Role::Hand(side) | Role::LowerArm(side) | Role::UpperArm(side) => Some(side),
            _ => None,
        }
    }

    fn new(character: &Character, body: Option<&Body>, mut vertices: Vec<Vertex>) -> Self {
        vertices.sort_unstable();
        let (mut points, mut triangles) = (Points::default(), Vec::new());
        for group in vertices.chunk_by(|a, b| a.0 == b.0) {
            let mesh = &character.meshes[group[0].0];
            let mut index = vec![None; mesh.positions.len()];
            for &(_, vertex) in group {
                index[vertex] = Some(points.len() as u32);
                points.push_vertex(character, mesh, vertex);
            }
            let own = |corners: &[u32; 3]| match corners.map(|corner| index[corner as usize]) {
                [Some(a), Some(b), Some(c)] => Some([a, b, c]),
                _ => None,
            };
            triangles.extend(mesh.triangles.iter().filter_map(own));
        }
        let mut weights = BTreeMap::new();
        for (node, pull) in (0..points.len()).flat_map(|point| points.pulls(point)) {
            *weights.entry(node).or_insert(0.0) += pull.w / points.len() as f32;
        }
        let mut pulled_by: Vec<(usize, f32)> = weights.into_iter().collect();
        pulled_by.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mesh = &character.meshes[vertices[0].0];
        let joint = pulled_by.first().map_or(mesh.node, |&(joint, _)| joint);
        let loose = (0..points.len())
            .filter(|&point| !points.pulls(point).any(|(node, pull)| node == joint && pull.w > RIGID));
        // A few vertices where a fused prop meets the hand may blend.
        if 50 * loose.count() <= points.len() {
            pulled_by.clear();
        }
        let whole: usize =
            character.meshes.iter().filter(|other| other.node == mesh.node).map(|m| m.positions.len()).sum();
        let mount = match mesh.skin {
            None => Mount::Rigid,
            Some(_) if whole == vertices.len() => Mount::Skinned,
            Some(_) => Mount::Fused,
        };
        // Optimisers move a mesh to an unnamed child of its node.
        let nodes = &character.skeleton.nodes;
        let wrapper = nodes[mesh.node]
            .parent
            .filter(|&parent| nodes[mesh.node].name.is_empty() && !nodes[parent].is_joint);
        let node = if mount == Mount::Fused { joint } else { wrapper.unwrap_or(mesh.node) };
        let holder = body.and_then(|body| holder(body, joint));
        Self { node, joint, mount, holder, vertices, points, triangles, pulled_by }
    }
}

/// Every prop, held ones first. A rig that was not mapped has no `body`, and only shape tells its props.
pub(crate) fn find(character: &Character, body: Option<&Body>) -> Vec<Prop> {
    let mut props = body.map_or(Vec::new(), |body| held(character, body));
    let mut others = rigid_meshes(character);
    others.extend(on_spare_joints(character, body));
    let others = others.into_iter().map(|vertices| Prop::new(character, body, vertices));
    // A boot is the foot, however it is attached.
    let others =
        others.filter(|other| other.holder.and_then(Role::leg).is_none_or(|(_, bone)| bone == Bone::Upper));
    let others = others.filter(|other| body.is_none_or(|body| !body.others.contains(&other.vertices[0].0)));
    let others: Vec<Prop> =
        others.filter(|other| props.iter().all(|prop| prop.joint != other.joint)).collect();
    props.extend(others);
    props
}

/// The props in the hands or on the forearms. It is quick where there are none.
pub(crate) fn held(character: &Character, body: &Body) -> Vec<Prop> {
    if body.plan.is_creature() {
        return Vec::new();
    }
    let arms = Side::BOTH.map(|side| Arm::new(character, body, side));
    let mut found = reach::beyond_arms(character, &arms);
    // A pistol is too small to tell by its reach, but a skinned hand has no rigid parts.
    let in_hand = |vertices: &Vec<Vertex>| {
        let node = character.meshes[vertices[0].0].node;
        matches!(holder(body, node), Some(Role::Hand(_)))
            || character.equipped(node).is_some_and(|stored| !stored.slot.hands().is_empty())
    };
    let small: Vec<_> = rigid_meshes(character).into_iter().filter(in_hand).collect();
    found.retain(|vertices| small.iter().all(|mesh| !mesh.contains(&vertices[0])));
    found.extend(small);
    let mut props: Vec<_> =
        found.into_iter().map(|vertices| Prop::new(character, Some(body), vertices)).collect();
    props.sort_by_key(|prop| (prop.side(), prop.node));
    props
}

/// What the held props mean for posing the body.
pub(crate) struct Holding {
    /// Per mesh and vertex, whether it belongs to a held prop rather than to the body.
    pub vertices: Vec<Vec<bool>>,
    /// The finger joints that would move a prop if they turned.
    pub fingers: Vec<usize>,
}

impl Holding {
    pub fn find(character: &Character, body: &Body) -> Self {
        let mut vertices: Vec<_> =
            character.meshes.iter().map(|mesh| vec![false; mesh.positions.len()]).collect();
        let mut carries = vec![false; character.skeleton.len()];
        for prop in held(character, body) {
            prop.vertices.iter().for_each(|&(mesh, vertex)| vertices[mesh][vertex] = true);
            let pulling = prop.pulled_by.iter().filter(|(_, weight)| *weight > 0.01).map(|&(joint, _)| joint);
            pulling
                .chain([prop.joint])
                .flat_map(|joint| body.tree.lineage(joint))
                .for_each(|node| carries[node] = true);
        }
        let fingers =
            body.roles.iter().filter(|&(role, &node)| matches!(role, Role::Finger(..)) && carries[node]);
        Self { vertices, fingers: fingers.map(|(_, &node)| node).collect() }
    }
}

fn holder(body: &Body, joint: usize) -> Option<Role> {
    let role_of = |node: usize| body.roles.iter().find(|(_, mapped)| **mapped == node).map(|(&role, _)| role);
    body.tree.lineage(joint).find_map(role_of).map(|role| match role {
        Role::Finger(side, ..) => Role::Hand(side),
        role => role,
    })
}

/// The meshes parented to the joints of a skinned body. A body that is built of such meshes has none to spare.
fn rigid_meshes(character: &Character) -> Vec<Vec<Vertex>> {
    let skeleton = &character.skeleton;
    let mut by_node: BTreeMap<usize, Vec<Vertex>> = BTreeMap::new();
    let (mut skinned, mut carriers) = (vec![false; skeleton.len()], vec![false; skeleton.len()]);
    for (index, mesh) in character
        .meshes
        .iter()
        .enumerate()
        .filter(|(_, mesh)| !mesh.positions.is_empty() && mesh.not_body.is_none())
    {
        if mesh.skin.is_some() {
            (0..mesh.positions.len()).for_each(|vertex| skinned[character.owner(mesh, vertex).0] = true);
        } else {
            match skeleton.lineage(mesh.node).find(|&node| skeleton.nodes[node].is_joint) {
                _ if character.equipped(mesh.node).is_some() => {}
                Some(joint) => carriers[joint] = true,
                None => continue,
            }
            by_node
                .entry(mesh.node)
                .or_default()
                .extend((0..mesh.positions.len()).map(|vertex| (index, vertex)));
        }
    }
    let count = |flags: &[bool]| flags.iter().filter(|&&flag| flag).count();
    let bare = carriers.iter().zip(&skinned).filter(|&(&carries, &skinned)| carries && !skinned).count();
    let has_spares = bare <= 4 && count(&skinned) > 0;
    by_node.retain(|&node, _| has_spares || character.equipped(node).is_some());
    by_node.into_values().collect()
}

/// Long or flat pieces that ride rigidly on a last joint with no role, such as a gun on a turret.
fn on_spare_joints(character: &Character, body: Option<&Body>) -> Vec<Vec<Vertex>> {
    let skeleton = &character.skeleton;
    let is_last =
        |joint: usize| skeleton.children(joint).iter().all(|&child| !skeleton.nodes[child].is_joint);
    let spare = |joint: usize| {
        let on_trunk = |body: &Body| {
            let role = holder(body, joint);
            let trunk =
                matches!(role, None | Some(Role::Hips | Role::Spine | Role::Chest | Role::UpperChest));
            trunk && body.roles.values().all(|&mapped| mapped != joint)
        };
        is_last(joint) && body.is_none_or(on_trunk)
    };
    let spare: Vec<bool> = (0..skeleton.len()).map(spare).collect();
    let has_spare = |mesh: &Mesh| {
        mesh.skin.is_some()
            && mesh.not_body.is_none()
            && (0..mesh.positions.len()).any(|vertex| spare[character.owner(mesh, vertex).0])
    };
    let mut by_joint: BTreeMap<usize, Vec<Vertex>> = BTreeMap::new();
    for island in Islands::new(character, |mesh| has_spare(&character.meshes[mesh])).groups() {
        let owner = |&(mesh, vertex): &Vertex| character.owner(&character.meshes[mesh], vertex);
        let joint = owner(&island[0]).0;
        if island.iter().map(owner).all(|(node, weight)| node == joint && weight > RIGID) && spare[joint] {
            by_joint.entry(joint).or_default().extend(island);
        }
    }
    let world = skeleton.world(&skeleton.rest_pose());
    let joints = || {
        (0..skeleton.len()).filter(|&node| skeleton.nodes[node].is_joint).map(|node| world[node].translation)
    };
    let size = joints()
        .reduce(|a, b| a.max(b))
        .zip(joints().reduce(|a, b| a.min(b)))
        .map_or(0.0, |(high, low)| high.distance(low));
    let extents = |vertices: &Vec<Vertex>| Prop::new(character, None, vertices.clone()).shape(&world).size;
    let pieces: Vec<_> = by_joint.into_values().map(|vertices| (extents(&vertices), vertices)).collect();
    let is_prop = |(extents, vertices): &&(Vec3, Vec<Vertex>)| {
        // What comes in pairs is part of the body: feet, ears, wings.
        let alike = pieces.iter().filter(|(other, _)| other.distance(*extents) < 0.1 * extents.x).count();
        vertices.len() > FEWEST_VERTICES
            && alike == 1
            && extents.x > 0.2 * size
            && extents.x > 2.5 * extents.z
    };
    pieces.iter().filter(is_prop).map(|(_, vertices)| vertices.clone()).collect()
}
