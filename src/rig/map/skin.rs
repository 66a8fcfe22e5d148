//! Where each node's skin is.

use foldhash::{HashSet, HashSetExt};
use glam::{Affine3A, Vec3, Vec4};

use crate::rig::{Character, Mesh};

/// Per node, the weighted sum of the vertices that it pulls, in its own space, with the weight in `w`.
pub(super) struct SkinMass(pub Vec<Vec4>);

impl SkinMass {
    pub fn new(character: &Character) -> Self {
        let mut sums = vec![Vec4::ZERO; character.skeleton.len()];
        for mesh in body_meshes(character) {
            let Some(skin) = mesh.skin.filter(|_| !mesh.influences.is_empty()) else {
                sums[mesh.node] += mesh.positions.iter().map(|position| position.extend(1.0)).sum::<Vec4>();
                continue;
            };
            let skin = &character.skins[skin];
            let mut by_joint = vec![Vec4::ZERO; skin.joints.len()];
            for (position, influences) in
                mesh.positions.iter().zip(mesh.influences.chunks(mesh.influences_per_vertex))
            {
                for influence in influences.iter().take_while(|influence| influence.weight > 0.0) {
                    by_joint[influence.joint as usize] += position.extend(1.0) * influence.weight;
                }
            }
            for ((&joint, &inverse_bind), sum) in skin.joints.iter().zip(&skin.inverse_binds).zip(by_joint) {
                sums[joint] += moved(inverse_bind, sum);
            }
        }
        Self(sums)
    }

    /// In vertices.
    pub fn weight(&self, node: usize) -> f32 {
        self.0[node].w
    }

    /// In the node's own space.
    pub fn centre(&self, node: usize) -> Vec3 {
        self.0[node].truncate() / self.0[node].w.max(f32::MIN_POSITIVE)
    }
}

/// A weighted sum of points in another space.
pub(super) fn moved(matrix: Affine3A, sum: Vec4) -> Vec4 {
    (matrix.transform_vector3(sum.truncate()) + Vec3::from(matrix.translation) * sum.w).extend(sum.w)
}

pub(super) fn body_meshes(character: &Character) -> impl Iterator<Item = &Mesh> {
    character.meshes.iter().filter(|mesh| mesh.not_body.is_none() && character.equipped(mesh.node).is_none())
}

/// The extent of each node's skin, and whose skin it meets.
pub(super) struct Patches {
    /// Per node, the corners of a box about the vertices that it moves most, in its own space.
    pub boxes: Vec<Option<(Vec3, Vec3)>>,
    /// Pairs of nodes that share a vertex or an edge, the lower index first.
    seams: HashSet<(usize, usize)>,
}

impl Patches {
    pub fn new(character: &Character) -> Self {
        let (mut boxes, mut seams) = (vec![None::<(Vec3, Vec3)>; character.skeleton.len()], HashSet::new());
        let mut join = |a: usize, b: usize| a != b && seams.insert((a.min(b), a.max(b)));
        for mesh in body_meshes(character) {
            let owner = |vertex: usize| character.owner(mesh, vertex).0;
            for vertex in 0..mesh.positions.len() {
                let (point, extent) = (character.in_owner(mesh, vertex), &mut boxes[owner(vertex)]);
                *extent =
                    Some(extent.map_or((point, point), |(low, high)| (low.min(point), high.max(point))));
                let second = mesh.influences_of(vertex).get(1).filter(|second| second.weight > 0.2);
                if let Some((skin, second)) = mesh.skin.zip(second) {
                    join(owner(vertex), character.skins[skin].joints[second.joint as usize]);
                }
            }
            for [a, b, c] in mesh.triangles.iter().map(|corners| corners.map(|at| owner(at as usize))) {
                join(a, b);
                join(b, c);
            }
        }
        Self { boxes, seams }
    }

    pub fn meet(&self, a: usize, b: usize) -> bool {
        self.seams.contains(&(a.min(b), a.max(b)))
    }
}
