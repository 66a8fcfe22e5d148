//! The levels of the soles and of the top of the body.

use glam::{Vec3, Vec3A};

use super::figure::Figure;
use super::skin::body_meshes;
use super::stance::Stance;
use super::trunk::Roles;
use crate::rig::{Character, Role, Side};

/// A human's shoulder joints and ankles, as fractions of the height.
const SHOULDER_LEVEL: f32 = 0.8;
const ANKLE_LEVEL: f32 = 0.04;

/// Along `up`: from the mesh where it was read, and otherwise estimated from the joints.
pub(super) fn soles_and_top(character: &Character, figure: &Figure, roles: &Roles, up: Vec3) -> (f32, f32) {
    let tree = figure.tree;
    let joint = |role: Role| roles.get(&role).copied();
    let stance = Stance::of(roles, &figure.world);
    let levels = vertex_levels(character, figure, up);
    let all_under = |tops: Vec<usize>| {
        (0..levels.len()).filter(move |&node| tops.iter().any(|&top| tree.under(node, top)))
    };

    let legs = Side::BOTH.into_iter().flat_map(|side| [Role::UpperLeg(side), Role::Foot(side)]);
    let soles =
        all_under(legs.filter_map(joint).collect()).map(|node| levels[node].0).fold(f32::MAX, f32::min);
    let soles = Some(soles).filter(|&soles| soles < f32::MAX).unwrap_or_else(|| {
        match joint(Role::Foot(Side::Left)) {
            Some(foot) if joint(Role::Toes(Side::Left)).is_some() || figure.reach[foot] > 0.0 => {
                let tip = figure.chain(foot).last().map_or(foot, |&tip| tip);
                stance.lowest(up).min(figure.at(tip).dot(up))
            }
            Some(_) => stance.lowest(up) - ANKLE_LEVEL * stance.rise().length(),
            None if stance.lowest(up) > 0.0 => 0.0,
            None => stance.lowest(up) - stance.rise().length(),
        }
    });

    // The head and what it wears, or else the trunk: never an arm, a wing, or what they hold.
    let crown = joint(Role::Head).map_or(Vec::new(), |head| all_under(vec![head]).collect());
    let trunk =
        [Role::Hips, Role::Spine, Role::Chest, Role::UpperChest, Role::Neck].into_iter().filter_map(joint);
    let highest =
        |nodes: &mut dyn Iterator<Item = usize>| nodes.map(|node| levels[node].1).fold(f32::MIN, f32::max);
    let shoulders = stance.shoulders().dot(up);
    let mut top = highest(&mut crown.iter().copied());
    let torso = highest(&mut trunk.flat_map(|node| {
        tree.skeleton
            .children(node)
            .iter()
            .copied()
            .filter(move |kid| !tree.kids[node].contains(kid))
            .chain([node])
    }));
    // A torso counts where it is the head too, but not for a banner on its back.
    if top < shoulders || joint(Role::Head).is_some_and(|head| tree.weight[head] == 0.0) {
        top = top.max(torso);
    }
    if top < shoulders {
        let joints = crown
            .iter()
            .map(|&node| figure.at(node).dot(up))
            .filter(|&level| level < soles + 2.0 * (shoulders - soles));
        top = joints
            .fold(soles + upright_shoulders(figure, roles, shoulders - soles) / SHOULDER_LEVEL, f32::max);
    }
    (soles, top)
}

/// How high the shoulders would be with the legs and the trunk straight.
fn upright_shoulders(figure: &Figure, roles: &Roles, shown: f32) -> f32 {
    let at = |role: fn(Side) -> Role, side: Side| roles.get(&role(side)).map(|&node| figure.at(node));
    let middle = |role: fn(Side) -> Role| Some(at(role, Side::Left)?.midpoint(at(role, Side::Right)?));
    let straight = || {
        let (hip, knee, ankle) =
            (at(Role::UpperLeg, Side::Left)?, at(Role::LowerLeg, Side::Left)?, at(Role::Foot, Side::Left)?);
        Some(
            hip.distance(knee)
                + knee.distance(ankle)
                + middle(Role::UpperLeg)?.distance(middle(Role::UpperArm)?),
        )
    };
    straight().map_or(shown, |straight| straight.max(shown))
}

/// Per node, the lowest and highest of the vertices that it moves most.
/// In the bind pose all of a vertex's joints agree, so the heaviest one places it.
pub(super) fn vertex_levels(character: &Character, figure: &Figure, up: Vec3) -> Vec<(f32, f32)> {
    let mut levels = vec![(f32::MAX, f32::MIN); figure.world.len()];
    let up = Vec3A::from(up);
    for mesh in body_meshes(character) {
        let skin = mesh.skin.filter(|_| !mesh.influences.is_empty()).map(|skin| &character.skins[skin]);
        let placed: Vec<_> = match skin {
            Some(skin) => skin
                .joints
                .iter()
                .zip(&skin.inverse_binds)
                .map(|(&node, bind)| (node, figure.world[node] * *bind))
                .collect(),
            None => vec![(mesh.node, figure.world[mesh.node])],
        };
        for (vertex, &position) in mesh.positions.iter().enumerate() {
            let (node, matrix) = &placed[skin.map_or(0, |_| mesh.influences_of(vertex)[0].joint as usize)];
            let level = matrix.transform_point3a(position.into()).dot(up);
            levels[*node] = (levels[*node].0.min(level), levels[*node].1.max(level));
        }
    }
    levels
}
