//! A surface for a skeleton that has no mesh: an octahedron along each bone, coloured by its side.

use glam::{Affine3A, Vec2, Vec3, Vec3A};

use super::canvas::{Color, SIDES};
use super::figure::{Surface, bounds};
use crate::rig::{Body, Bone, Role, Side, Skeleton};

const TRUNK: Color = [176, 172, 165];

pub(super) fn surface(skeleton: &Skeleton, body: Option<&Body>) -> Surface {
    let world = body.map_or_else(|| skeleton.world(&skeleton.rest_pose()), |body| body.world.clone());
    let position = |node: usize| Vec3::from(world[node].translation);
    let any_joint = skeleton.nodes.iter().any(|node| node.is_joint);
    let under = |node: usize, role: Role| {
        body.and_then(|b| b.joint(role)).is_some_and(|top| skeleton.is_under(node, top))
    };
    let side = |node: usize| {
        let legs = body.into_iter().flat_map(|body| body.plan.legs());
        let legs = legs.flat_map(|leg| [Bone::Upper, Bone::Foot].map(|bone| (leg.side, leg.role(bone))));
        let arms = Side::BOTH
            .into_iter()
            .flat_map(|side| [Role::Shoulder, Role::UpperArm].map(|role| (side, role(side))));
        legs.chain(arms).find(|&(_, role)| under(node, role)).map(|(side, _)| side)
    };
    // Roots and IK handles are no part of a body.
    let drawn = |node: usize| match body {
        Some(_) => under(node, Role::Hips) || side(node).is_some(),
        None => skeleton.nodes[node].is_joint || !any_joint,
    };
    let nodes: Vec<_> = (0..skeleton.len()).filter(|&node| drawn(node)).collect();
    let (low, high) = bounds(nodes.iter().map(|&node| world[node].translation));
    let extent = Some((high - low).max_element()).filter(|&extent| extent > 0.0).unwrap_or(1.0);
    let height = body.map_or(extent, |body| body.height);

    let mut surface = Surface::default();
    for &node in &nodes {
        let color = side(node).map_or(TRUNK, |side| SIDES[side as usize]);
        let mut solid = |ends: [(usize, Vec3); 2], waist: f32, radius: f32| {
            octahedron(&mut surface, &world, ends, waist, radius, color);
        };
        match skeleton.parent(node).filter(|&parent| drawn(parent)) {
            Some(parent) => {
                let radius = (0.13 * position(node).distance(position(parent))).min(0.022 * height);
                solid([(parent, position(parent)), (node, position(node))], 0.2, radius);
            }
            None => {
                let reach = Vec3::Y * 0.02 * height;
                solid([(node, position(node) - reach), (node, position(node) + reach)], 0.5, reach.y);
            }
        }
        // A head has no bone of its own in most files.
        if let Some(body) = body.filter(|body| body.joint(Role::Head) == Some(node)) {
            let crown = position(node) + body.up * 0.12 * height;
            solid([(node, position(node)), (node, crown)], 0.55, 0.05 * height);
        }
    }
    surface.tips = surface.points.clone();
    surface.images = vec![None; surface.triangles.len()];
    surface
}

/// Each end rides on its node. The widest part is at the fraction `waist`, and rides on the first node.
fn octahedron(
    surface: &mut Surface,
    world: &[Affine3A],
    ends: [(usize, Vec3); 2],
    waist: f32,
    radius: f32,
    color: Color,
) {
    let [(node, from), (_, to)] = ends;
    let Some(axis) = (to - from).try_normalize() else { return };
    let (x, y) = axis.any_orthonormal_pair();
    let first = surface.points.len() as u32;
    let ring = [x, y, -x, -y].map(|out| (node, from.lerp(to, waist) + out * radius));
    for (node, point) in ring.into_iter().chain(ends) {
        let local = world[node].inverse().transform_point3(point);
        surface.points.push_rigid(node, if local.is_finite() { local } else { Vec3::ZERO });
        surface.colors.push(Vec3A::from(color.map(f32::from)) / 255.0);
        surface.uvs.push(Vec2::ZERO);
        surface.owners.push(ends[0].0);
    }
    for i in 0..4 {
        let (a, b) = (first + i, first + (i + 1) % 4);
        surface.triangles.extend([[b, a, first + 4], [a, b, first + 5]]);
    }
}
