//! A character made ready to draw: all its meshes as one surface, and the stage that it stands on.

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::bones;
use super::texture::Texture;
use crate::rig::skinning::Points;
use crate::rig::{Body, Bone, Character, Clip, Mesh, Sampler};

/// Linear RGBA of a mesh with no material.
const CLAY: Vec4 = Vec4::new(0.55, 0.55, 0.58, 1.0);
/// How far a sole may be under the floor before it turns red, in centimetres of a 1.8 m character.
const SOLE_TOLERANCE_CM: f32 = 0.2;
/// The same for drawn bones, whose thickness is made up.
const BONE_TOLERANCE_CM: f32 = 3.0;

#[derive(Default)]
pub(super) struct Surface {
    pub triangles: Vec<[u32; 3]>,
    /// Per triangle, an index into `textures`.
    pub images: Vec<Option<u32>>,
    /// One per image of the character, where it is used and could be decoded.
    pub textures: Vec<Option<Texture>>,
    /// Per vertex, sRGB from 0 to 1.
    pub colors: Vec<Vec3A>,
    pub uvs: Vec<Vec2>,
    pub points: Points,
    /// Each vertex moved along its normal. Skinning is affine, so the difference is the posed normal.
    pub tips: Points,
    /// Per vertex, the node that moves it most.
    pub owners: Vec<usize>,
}

impl Surface {
    #[inline]
    pub fn texture_of(&self, triangle: usize) -> Option<&Texture> {
        self.textures[self.images[triangle]? as usize].as_ref()
    }

    fn push_mesh(&mut self, character: &Character, mesh: &Mesh) {
        let first = self.points.len() as u32;
        let material = mesh.material.map(|material| &character.materials[material]);
        let base = material.map_or(if mesh.colors.is_empty() { CLAY } else { Vec4::ONE }, |m| m.base_color);
        let srgb = |linear: Vec4| Vec3A::from_vec4(linear).max(Vec3A::ZERO).powf(1.0 / 2.2);
        let plain = srgb(base);
        self.triangles.extend(mesh.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
        self.images.resize(self.triangles.len(), image_of(character, mesh).map(|image| image as u32));
        let tips = along_normals(mesh);
        for vertex in 0..mesh.positions.len() {
            self.points.push_vertex(character, mesh, vertex);
            self.tips.push_vertex(character, &tips, vertex);
            self.colors.push(mesh.colors.get(vertex).map_or(plain, |&color| srgb(base * color)));
            self.uvs.push(mesh.uvs.get(vertex).copied().unwrap_or_default());
            self.owners.push(character.owner(mesh, vertex).0);
        }
    }
}

fn image_of(character: &Character, mesh: &Mesh) -> Option<usize> {
    character.materials[mesh.material?].image.filter(|_| !mesh.uvs.is_empty())
}

fn along_normals(mesh: &Mesh) -> Mesh {
    let step = mesh.positions.iter().fold(0.0, |most: f32, position| most.max(position.abs().max_element()));
    let normal = |vertex: usize| mesh.normals.get(vertex).copied().unwrap_or_default();
    let active = mesh.morphs.iter().zip(&mesh.morph_weights).filter(|(_, weight)| **weight != 0.0);
    let (morphs, morph_weights) = active.map(|(morph, &weight)| (morph.clone(), weight)).unzip();
    Mesh {
        node: mesh.node,
        skin: mesh.skin,
        positions: mesh.positions.iter().enumerate().map(|(i, p)| p + normal(i) * step).collect(),
        influences: mesh.influences.clone(),
        influences_per_vertex: mesh.influences_per_vertex,
        morphs,
        morph_weights,
        ..Mesh::default()
    }
}

pub(crate) struct Figure<'a> {
    character: &'a Character,
    pub(super) surface: Surface,
    /// Each mesh that has morph targets, with its first vertex in `surface`.
    morphing: Vec<(&'a Mesh, usize)>,
    /// From character space to the stage: +X left, +Y up from the floor, +Z forward, in the file's units.
    pub(super) stage: Affine3A,
    pub(super) height: f32,
    /// What sinks deeper than this under the floor is red.
    pub(super) tolerance: f32,
    pub(super) hips: Option<usize>,
    /// The vertices of each leg's foot.
    pub(super) feet: Vec<Vec<usize>>,
    /// Images that a drawn mesh uses and that could not be decoded.
    pub unread_images: Vec<usize>,
}

/// A figure at one time, on its stage.
pub(super) struct Posed {
    pub world: Vec<Affine3A>,
    pub points: Vec<Vec3A>,
}

impl<'a> Figure<'a> {
    /// Meshes on or under the `ignored` nodes are left out. With no mesh left, the skeleton is drawn.
    /// Without a `body`, +Y is up and +Z is forward.
    pub fn new(character: &'a Character, body: Option<&Body>, ignored: &[usize]) -> Self {
        let skeleton = &character.skeleton;
        let shown = |mesh: &&Mesh| {
            !mesh.triangles.is_empty() && !ignored.iter().any(|&top| skeleton.is_under(mesh.node, top))
        };
        let meshes: Vec<_> = character.meshes.iter().filter(shown).collect();
        let used = |image: usize| meshes.iter().any(|mesh| image_of(character, mesh) == Some(image));
        let decode = |image: usize| used(image).then(|| Texture::decode(&character.images[image].bytes))?;
        let mut surface = Surface::default();
        let mut morphing = Vec::new();
        let (textures, ()) = rayon::join(
            || (0..character.images.len()).into_par_iter().map(decode).collect::<Vec<_>>(),
            || {
                for &mesh in &meshes {
                    morphing.extend((!mesh.morphs.is_empty()).then_some((mesh, surface.points.len())));
                    surface.push_mesh(character, mesh);
                }
            },
        );
        let unread_images = (0..textures.len()).filter(|&i| used(i) && textures[i].is_none()).collect();
        surface.textures = textures;
        if meshes.is_empty() {
            surface = bones::surface(skeleton, body);
        }

        let (axes, floor, height) = match body {
            Some(body) => (Mat3::from_cols(body.left(), body.up, body.forward), body.floor, body.size),
            None => {
                let (floor, height) =
                    floor_and_height(&surface.points, &skeleton.world(&skeleton.rest_pose()));
                (Mat3::IDENTITY, floor, height)
            }
        };
        let feet = body
            .into_iter()
            .flat_map(|body| body.plan.legs())
            .map(|leg| {
                let foot = Bone::ALL[..4].iter().rev().find_map(|&bone| body?.joint(leg.role(bone)));
                let under: Vec<_> =
                    (0..skeleton.len()).map(|n| foot.is_some_and(|f| skeleton.is_under(n, f))).collect();
                (0..surface.owners.len()).filter(|&vertex| under[surface.owners[vertex]]).collect()
            })
            .collect();
        Self {
            character,
            surface,
            morphing,
            stage: Affine3A::from_mat3_translation(axes.transpose(), Vec3::NEG_Y * floor),
            height,
            tolerance: height / 180.0 * if meshes.is_empty() { BONE_TOLERANCE_CM } else { SOLE_TOLERANCE_CM },
            hips: body.map(Body::hips),
            feet,
            unread_images,
        }
    }

    pub(super) fn pose(&self, clip: &Clip, time: f32) -> Posed {
        let skeleton = &self.character.skeleton;
        let (mut sampler, mut pose) = (Sampler::new(clip), skeleton.rest_pose());
        sampler.sample(time, &mut pose);
        let mut world = skeleton.world(&pose);
        world.iter_mut().for_each(|matrix| *matrix = self.stage * *matrix);
        let points = self.surface.points.posed(&world).collect();
        let mut posed = Posed { world, points };
        for &(mesh, first) in &self.morphing {
            if let Some(weights) = sampler.morph_weights(mesh.node, time) {
                let morphed = Points::of_mesh(self.character, mesh, Some(&weights));
                posed.points[first..]
                    .iter_mut()
                    .zip(morphed.posed(&posed.world))
                    .for_each(|(p, new)| *p = new);
            }
        }
        posed
    }

    /// Of any length, and zero where the mesh has none. Keyed morphs move vertices and leave these alone.
    pub(super) fn normals(&self, posed: &Posed) -> Vec<Vec3A> {
        let tips = self.surface.tips.posed(&posed.world);
        if self.morphing.is_empty() {
            tips.zip(&posed.points).map(|(tip, point)| tip - point).collect()
        } else {
            tips.zip(self.surface.points.posed(&posed.world)).map(|(tip, point)| tip - point).collect()
        }
    }

    /// Per node, whether it is one of `nodes` or a rigid mesh on one. A joint that owns no vertex passes to its children.
    pub(super) fn moved_by(&self, nodes: impl Iterator<Item = usize>) -> Vec<bool> {
        let skeleton = &self.character.skeleton;
        let mut marked = vec![false; skeleton.len()];
        nodes.for_each(|node| marked[node] = true);
        for &node in skeleton.order() {
            let passes = |parent: usize| {
                marked[parent] && (!skeleton.nodes[node].is_joint || !self.surface.owners.contains(&parent))
            };
            marked[node] |= skeleton.parent(node).is_some_and(passes);
        }
        marked
    }

    /// Where a point of a node's space, or else of character space, is on the stage.
    pub(super) fn locate(&self, posed: &Posed, node: Option<usize>, point: Vec3) -> Vec3A {
        node.map_or(self.stage, |node| posed.world[node]).transform_point3a(point.into())
    }
}

/// The floor is y = 0, unless the lowest point is more than 5% of the height away from it.
fn floor_and_height(points: &Points, world: &[Affine3A]) -> (f32, f32) {
    let (low, high) = bounds(points.posed(world));
    let size = high - low;
    // A snake or a fish is measured by its length.
    let height = size.y.max(size.max_element() / 3.0);
    if height.is_normal() && height > 0.0 {
        (if low.y.abs() > 0.05 * height { low.y } else { 0.0 }, height)
    } else {
        (0.0, 1.0)
    }
}

pub(super) fn bounds(points: impl IntoIterator<Item = Vec3A>) -> (Vec3A, Vec3A) {
    let empty = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    points.into_iter().filter(|p| p.is_finite()).fold(empty, |(low, high), p| (low.min(p), high.max(p)))
}
