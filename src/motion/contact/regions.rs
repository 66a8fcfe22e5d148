//! A character's triangles, sorted by the part of the body that they belong to.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};

use super::collision_mesh::CollisionMesh;
use crate::body::BodyModel;
pub(crate) use crate::body::humanoid::{HEAD, TRUNK, chest_zone, hand_zone};
use crate::body::region::Kind;
use crate::rig::props::Prop;
use crate::rig::skinning::Points;
use crate::rig::{Character, Role};

/// A mesh, and the corners of one of its triangles.
type Triangle = (usize, [u32; 3]);

pub(crate) struct BodyRegions<'a> {
    character: &'a Character,
    /// Fingers count as their hand, and collarbones as the chest.
    zones: BTreeMap<Role, Vec<Triangle>>,
}

/// Triangles that can be posed.
#[derive(Default)]
pub(crate) struct Patch {
    pub points: Points,
    triangles: Vec<[u32; 3]>,
}

impl<'a> BodyRegions<'a> {
    /// `of_vertex` gives the zone of each vertex of each mesh, if it counts.
    pub fn new(character: &'a Character, of_vertex: &[Vec<Option<Role>>]) -> Self {
        let is_core =
            |role| TRUNK.contains(&role) || HEAD.contains(&role) || matches!(role, Role::UpperLeg(_));
        let mut zones = BTreeMap::<_, Vec<_>>::new();
        for (index, (mesh, of_vertex)) in character.meshes.iter().zip(of_vertex).enumerate() {
            for &corners in &mesh.triangles {
                let [Some(a), Some(b), Some(c)] = corners.map(|vertex| of_vertex[vertex as usize]) else {
                    continue;
                };
                // Triangles between two parts of the core close the gaps in it. Those out to a limb would swell it.
                if a == b && b == c || is_core(a) && is_core(b) && is_core(c) {
                    zones.entry(if b == c { b } else { a }).or_default().push((index, corners));
                }
            }
        }
        Self { character, zones }
    }

    /// The model's regions, without the props that an arm holds and the worn prop `apart`.
    pub fn of(model: &BodyModel<'a>, apart: Option<&Prop>) -> Self {
        let character = model.rig.character;
        let mut zones: Vec<_> =
            character.meshes.iter().map(|mesh| vec![None; mesh.positions.len()]).collect();
        for region in model.regions.iter().filter(|region| region.kind != Kind::Held) {
            region.vertices.iter().for_each(|&(mesh, vertex)| zones[mesh][vertex] = Some(region.zone));
        }
        apart.iter().flat_map(|prop| &prop.vertices).for_each(|&(mesh, vertex)| zones[mesh][vertex] = None);
        Self::new(character, &zones)
    }

    pub fn patch(&self, roles: &[Role]) -> Patch {
        Patch::new(self.character, roles.iter().filter_map(|role| self.zones.get(role)).flatten().copied())
    }
}

impl Patch {
    pub fn of(prop: &Prop) -> Self {
        Self { points: prop.points.clone(), triangles: prop.triangles.clone() }
    }

    fn new(character: &Character, triangles: impl Iterator<Item = Triangle>) -> Self {
        let (mut patch, mut numbers) = (Self::default(), vec![Vec::new(); character.meshes.len()]);
        for (index, corners) in triangles {
            let mesh = &character.meshes[index];
            let numbers = &mut numbers[index];
            numbers.resize(mesh.positions.len(), u32::MAX);
            patch.triangles.push(corners.map(|vertex| {
                let number = &mut numbers[vertex as usize];
                if *number == u32::MAX {
                    *number = patch.points.len() as u32;
                    patch.points.push_vertex(character, mesh, vertex as usize);
                }
                *number
            }));
        }
        patch
    }

    /// The triangles that some of those nodes pull on.
    pub fn moved_by(&self, is_own: impl Fn(usize) -> bool) -> Self {
        let is_moved = |&corner: &u32| self.points.pulls(corner as usize).any(|(node, _)| is_own(node));
        let triangles = self.triangles.iter().copied().filter(|corners| corners.iter().any(is_moved));
        Self { points: self.points.clone(), triangles: triangles.collect() }
    }

    /// Its corners under the nodes' matrices `world`, and then moved by `then`.
    pub fn posed(&self, world: &[Affine3A], then: &Affine3A) -> Vec<Vec3> {
        self.points.posed(world).map(|point| then.transform_point3a(point).into()).collect()
    }

    /// `None` if it is empty.
    pub fn solid(&self, world: &[Affine3A], then: &Affine3A) -> Option<CollisionMesh> {
        CollisionMesh::new(self.posed(world, then), self.triangles.clone())
    }
}
