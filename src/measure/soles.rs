//! The skinned soles of a character, and how they meet the floor.

use glam::{Affine3A, Vec3};

use super::anatomy::{Anatomy, Limb};
use crate::rig::rotations::flat;
use crate::rig::surface::Surface;
use crate::rig::{Body, Bone, Character, Leg};

/// Vertices within this of a sole's lowest bear weight too, in metres of body space.
const BEARING: f32 = 0.004;

/// An auto-rig's ankle may be at the floor, or under it. The sole reaches at least this high (m).
const LOWEST_ANKLE: f32 = 0.05;

/// Whether a vertex of the shin, at that height in the reference pose, is part of the sole.
pub(crate) fn is_sole(anatomy: &Anatomy, leg: Leg, height: f32) -> bool {
    height < anatomy.segment(leg.foot()).place.y.max(LOWEST_ANKLE)
}

/// One foot's vertices. Its queries take world matrices in body space.
#[derive(Debug, Clone)]
pub(crate) struct Sole {
    pub surface: Surface,
    /// The nodes whose matrices the queries read.
    pub nodes: Vec<usize>,
}

impl Sole {
    /// The foot and all that it carries, plus the bottom of a boot that is weighted to the shin.
    /// `ignored` lists meshes by index. Without a mesh, a heel and a toe stand in.
    pub fn new(character: &Character, body: &Body, anatomy: &Anatomy, leg: Leg, ignored: &[usize]) -> Self {
        let skeleton = &body.tree;
        let [_, shin, foot] = Limb::of(leg).roles.map(|role| *anatomy.segment(role));
        let under =
            |top: usize| (0..skeleton.len()).map(|node| skeleton.is_under(node, top)).collect::<Vec<_>>();
        let (in_foot, in_shin) = (under(foot.node), under(shin.node));
        let surface = Surface::new(character, |index, vertex, owner| {
            let is_low = || {
                let local = character.in_owner(&character.meshes[index], vertex);
                is_sole(anatomy, leg, (anatomy.to_body * body.world[owner]).transform_point3(local).y)
            };
            !ignored.contains(&index) && (in_foot[owner] || in_shin[owner] && is_low())
        });
        let surface = if surface.is_empty() { Self::stand_in(body, anatomy, leg) } else { surface };
        Self { nodes: surface.nodes(), surface }
    }

    /// A heel and a toe, for a foot with no mesh.
    pub fn stand_in(body: &Body, anatomy: &Anatomy, leg: Leg) -> Surface {
        let [foot, toes] = [Bone::Foot, Bone::Toes].map(|bone| anatomy.segment(leg.role(bone)));
        let (ankle_height, toe_height) =
            if anatomy.plan.is_creature() { (foot.place.y, toes.place.y) } else { anatomy.sole_heights() };
        let heel = (foot.node, foot.place + foot.align * Vec3::new(0.0, -ankle_height, -0.04));
        let ball = (toes.node, toes.place + toes.align * Vec3::new(0.0, -toe_height, 0.0));
        let to_node = |node: usize| (anatomy.to_body * body.world[node]).inverse();
        Surface::rigid([heel, ball].map(|(node, point)| (node, to_node(node).transform_point3(point))))
    }

    /// The height of the lowest vertex.
    pub fn level(&self, world: &[Affine3A]) -> f32 {
        self.surface.lowest(world, Vec3::Y, f32::MAX).map_or(0.0, |(_, level)| level)
    }

    /// How far the sole slides from one pose to the next over a ground that moves by `ground` meanwhile.
    pub fn slip(&self, level: f32, now: &[Affine3A], next: &[Affine3A], ground: Vec3) -> Vec3 {
        pivot(&self.surface, level, [now, next], ground).map_or(Vec3::ZERO, |(_, slip)| slip)
    }
}

/// What rolls or pivots has one vertex that bears weight and stays: the stillest of the lowest, which are at `level`.
/// Returns it with how far it slides between two poses, over a ground that moves by `ground` meanwhile.
pub(crate) fn pivot(
    surface: &Surface,
    level: f32,
    [now, next]: [&[Affine3A]; 2],
    ground: Vec3,
) -> Option<(usize, Vec3)> {
    let mut least = None::<(usize, Vec3)>;
    surface.each_under(now, Vec3::Y, level + BEARING, |point, position| {
        let slip = flat(Vec3::from(surface.points.position(point, next)) - position) - ground;
        if least.is_none_or(|(_, least)| slip.length_squared() < least.length_squared()) {
            least = Some((point, slip));
        }
    });
    least
}
