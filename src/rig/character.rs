//! What a file holds besides its clips, in a form that no longer depends on the format.

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::equipment::Equipment;
use super::not_body::NotBody;
use super::{Pose, Role, Skeleton};

#[derive(Debug, Clone, Default)]
pub(crate) struct Character {
    pub skeleton: Skeleton,
    pub skins: Vec<Skin>,
    /// One per primitive of each node that is drawn.
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    /// Roles that the file itself declares, as VRM and VRMA do.
    pub declared_roles: Vec<(Role, usize)>,
    /// Nodes that a constraint of the file turns as another node turns, each with that node.
    pub constraints: Vec<(usize, usize)>,
    /// Poses other than the node defaults that may be the neutral one, likeliest first:
    /// a BVH's leading T-pose, an FBX's Pose objects, its joints with their rotations zeroed.
    pub pose_hints: Vec<Pose>,
    /// The nodes that `equip` has added.
    pub equipment: Vec<(usize, Equipment)>,
    pub spring_bones: Vec<SpringBone>,
}

/// A joint that a VRM asks to swing, in that format's own figures.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SpringBone {
    pub node: usize,
    pub stiffness: f32,
    pub drag: f32,
    pub gravity: f32,
    pub radius: f32,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Skin {
    pub joints: Vec<usize>,
    /// One per joint: from the mesh's positions into that joint's space.
    pub inverse_binds: Vec<Affine3A>,
}

/// One joint's pull on one vertex.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Influence {
    /// An index into the skin's `joints`.
    pub joint: u32,
    pub weight: f32,
}

/// Readers guarantee that every index is in range, and that each per-vertex list is full or empty.
#[derive(Debug, Clone, Default)]
pub(crate) struct Mesh {
    pub node: usize,
    /// Without one, the mesh rides rigidly on `node`.
    pub skin: Option<usize>,
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// `influences_per_vertex` for each vertex, heaviest first and summing to 1.
    pub influences: Vec<Influence>,
    pub influences_per_vertex: usize,
    /// Per morph target, an offset for each vertex.
    pub morphs: Vec<Vec<Vec3>>,
    /// The default weight of each morph target.
    pub morph_weights: Vec<f32>,
    pub normals: Vec<Vec3>,
    /// Into the base colour texture, from its top left, with any texture transform applied.
    pub uvs: Vec<Vec2>,
    /// Linear RGBA.
    pub colors: Vec<Vec4>,
    pub material: Option<usize>,
    /// Why it is no part of the character, if it is not.
    pub not_body: Option<NotBody>,
}

#[derive(Debug, Clone)]
pub(crate) struct Material {
    pub name: String,
    /// Linear RGBA.
    pub base_color: Vec4,
    /// The base colour texture, as an index into the character's `images`.
    pub image: Option<usize>,
}

/// A picture still in its file format.
#[derive(Debug, Clone, Default)]
pub(crate) struct Image {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Mesh {
    /// Whether a game would draw it.
    pub fn is_shown(&self) -> bool {
        !self.triangles.is_empty() && !matches!(self.not_body, Some(NotBody::Hidden | NotBody::Cage))
    }

    /// The vertices that some triangle uses.
    pub fn drawn_vertices(&self) -> impl Iterator<Item = usize> + use<> {
        let mut used = vec![false; self.positions.len()];
        self.triangles.as_flattened().iter().for_each(|&vertex| used[vertex as usize] = true);
        used.into_iter().enumerate().filter_map(|(vertex, used)| used.then_some(vertex))
    }

    /// Empty for a rigid mesh.
    #[inline]
    pub fn influences_of(&self, vertex: usize) -> &[Influence] {
        &self.influences[vertex * self.influences_per_vertex..][..self.influences_per_vertex]
    }
}

impl Character {
    /// What `equip` has said of the prop on or above `node`.
    pub fn equipped(&self, node: usize) -> Option<&Equipment> {
        self.equipment.iter().find(|(own, _)| self.skeleton.is_under(node, *own)).map(|(_, stored)| stored)
    }

    /// Per vertex of a mesh, what takes it to its place in the file's default pose, by its owner alone.
    pub fn placements(&self, mesh: &Mesh) -> Vec<Affine3A> {
        let world = self.skeleton.world(&self.skeleton.rest_pose());
        let placement = |vertex: usize| match mesh.skin.zip(mesh.influences_of(vertex).first()) {
            Some((skin, first)) => {
                world[self.owner(mesh, vertex).0] * self.skins[skin].inverse_binds[first.joint as usize]
            }
            None => world[mesh.node],
        };
        (0..mesh.positions.len()).map(placement).collect()
    }

    /// A vertex in the space of its owner.
    #[inline]
    pub fn in_owner(&self, mesh: &Mesh, vertex: usize) -> Vec3 {
        let position = mesh.positions[vertex];
        mesh.skin.zip(mesh.influences_of(vertex).first()).map_or(position, |(skin, first)| {
            self.skins[skin].inverse_binds[first.joint as usize].transform_point3(position)
        })
    }

    /// The node that moves a vertex most, and its weight.
    #[inline]
    pub fn owner(&self, mesh: &Mesh, vertex: usize) -> (usize, f32) {
        match (mesh.skin, mesh.influences_of(vertex).first()) {
            (Some(skin), Some(first)) => (self.skins[skin].joints[first.joint as usize], first.weight),
            _ => (mesh.node, 1.0),
        }
    }
}
