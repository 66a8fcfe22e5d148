//! The one CPU skinner: linear blending, as glTF defines it.

use glam::{Affine3A, Vec3, Vec3A, Vec4};

use super::{Character, Mesh};

/// Chosen vertices, prepared so that posing them needs only the nodes' world matrices.
#[derive(Debug, Clone, Default)]
pub(crate) struct Points {
    /// Per pull, the vertex in its node's space times the weight, with the weight in `w`.
    pulls: Vec<Vec4>,
    nodes: Vec<u32>,
    /// Where each point's pulls end.
    ends: Vec<u32>,
}

impl Points {
    /// Every vertex of a mesh, in order. `morph_weights` replaces the mesh's defaults.
    pub fn of_mesh(character: &Character, mesh: &Mesh, morph_weights: Option<&[f32]>) -> Self {
        let mut points = Self::default();
        for vertex in 0..mesh.positions.len() {
            points.push_morphed(character, mesh, vertex, morph_weights.unwrap_or(&mesh.morph_weights));
        }
        points
    }

    pub fn push_vertex(&mut self, character: &Character, mesh: &Mesh, vertex: usize) {
        self.push_morphed(character, mesh, vertex, &mesh.morph_weights);
    }

    /// Adds a point that rides rigidly on `node`, given in that node's space.
    pub fn push_rigid(&mut self, node: usize, local: Vec3) {
        self.push_pulls([(node, local.extend(1.0))]);
    }

    fn push_morphed(&mut self, character: &Character, mesh: &Mesh, vertex: usize, morph_weights: &[f32]) {
        let morphs = mesh.morphs.iter().zip(morph_weights).filter(|(_, weight)| **weight != 0.0);
        let position =
            morphs.fold(mesh.positions[vertex], |sum, (offsets, weight)| sum + offsets[vertex] * weight);
        let influences = mesh.influences_of(vertex);
        let Some(skin) = mesh.skin.filter(|_| !influences.is_empty()).map(|skin| &character.skins[skin])
        else {
            return self.push_rigid(mesh.node, position);
        };
        self.push_pulls(influences.iter().filter(|influence| influence.weight > 0.0).map(|influence| {
            let local = skin.inverse_binds[influence.joint as usize].transform_point3(position);
            (skin.joints[influence.joint as usize], local.extend(1.0) * influence.weight)
        }));
    }

    /// Adds a point from what [`Self::pulls`] gives.
    pub fn push_pulls(&mut self, pulls: impl IntoIterator<Item = (usize, Vec4)>) {
        for (node, pull) in pulls {
            self.nodes.push(node as u32);
            self.pulls.push(pull);
        }
        self.ends.push(self.pulls.len() as u32);
    }

    /// Some of the points, in the order given.
    pub fn select(&self, points: impl IntoIterator<Item = usize>) -> Self {
        let mut selected = Self::default();
        points.into_iter().for_each(|point| selected.push_pulls(self.pulls(point)));
        selected
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The nodes that pull on a point, each with the weighted local position and, in `w`, the weight.
    #[inline]
    pub fn pulls(&self, point: usize) -> impl Iterator<Item = (usize, Vec4)> {
        let range =
            point.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[point] as usize;
        self.nodes[range.clone()].iter().map(|&node| node as usize).zip(self.pulls[range].iter().copied())
    }

    /// Every node that pulls on any point, with repeats.
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.nodes.iter().map(|&node| node as usize)
    }

    /// One point in character space.
    #[inline]
    pub fn position(&self, point: usize, world: &[Affine3A]) -> Vec3A {
        self.pulls(point).fold(Vec3A::ZERO, |sum, (node, pull)| {
            sum + world[node].matrix3 * Vec3A::from_vec4(pull) + world[node].translation * pull.w
        })
    }

    /// Every point in character space.
    pub fn posed(&self, world: &[Affine3A]) -> impl Iterator<Item = Vec3A> {
        (0..self.len()).map(move |point| self.position(point, world))
    }
}

/// The lowest and the highest corner of the box round some points.
pub(crate) fn bounds(points: impl IntoIterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.into_iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)))
}
