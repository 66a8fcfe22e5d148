//! Finds the lowest vertices of a posed mesh without skinning the rest.
//!
//! A skinned vertex is a blend of where each of its joints would carry it, so it is never lower than
//! the lowest of those. A tree of boxes, one box per joint, therefore rules out whole regions exactly.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use glam::{Affine3A, Vec3, Vec4};

use super::skinning::Points;
use super::{Character, Mesh};

const LEAF_POINTS: usize = 12;

#[derive(Debug, Clone, Default)]
pub(crate) struct Surface {
    pub points: Points,
    /// The node that moves each point most.
    pub owners: Vec<usize>,
    /// Depth first; a region's first half follows it directly.
    regions: Vec<Region>,
    bounds: Vec<Bound>,
    tops: Vec<usize>,
    nodes: Vec<usize>,
}

#[derive(Debug, Clone)]
struct Region {
    points: Range<usize>,
    bounds: Range<usize>,
    second_half: Option<usize>,
}

/// A box in a node's space, with 1 in `w`.
#[derive(Debug, Clone, Copy)]
struct Bound {
    node: usize,
    min: Vec4,
    max: Vec4,
}

impl Surface {
    /// The drawn vertices that `keep(mesh index, vertex, owning node)` accepts.
    pub fn new(character: &Character, keep: impl Fn(usize, usize, usize) -> bool) -> Self {
        let mut all = Points::default();
        let mut groups = BTreeMap::<usize, Vec<(usize, Vec3)>>::new();
        for (index, mesh) in character.meshes.iter().enumerate() {
            // Hard edges and texture seams repeat a vertex several times.
            let mut seen = HashSet::new();
            for vertex in drawn(mesh) {
                let (owner, weight) = character.owner(mesh, vertex);
                let position = mesh.positions[vertex];
                if keep(index, vertex, owner)
                    && seen.insert((position.to_array().map(f32::to_bits), owner, weight.to_bits()))
                {
                    all.push_vertex(character, mesh, vertex);
                    let local = all
                        .pulls(all.len() - 1)
                        .next()
                        .map_or(position, |(_, pull)| pull.truncate() / pull.w);
                    groups.entry(owner).or_default().push((all.len() - 1, local));
                }
            }
        }
        let mut surface = Self::default();
        for (&owner, group) in &mut groups {
            let top = surface.split(&all, group, surface.owners.len());
            surface.tops.push(top);
            surface.owners.extend(std::iter::repeat_n(owner, group.len()));
        }
        surface.with_points(all.select(groups.values().flatten().map(|&(point, _)| point)))
    }

    /// Points that ride rigidly on nodes, each given in its node's space.
    pub fn rigid(points: impl IntoIterator<Item = (usize, Vec3)>) -> Self {
        let mut surface = Self::default();
        let mut all = Points::default();
        for (index, (node, local)) in points.into_iter().enumerate() {
            all.push_rigid(node, local);
            let top = surface.split(&all, &mut [(index, local)], index);
            surface.tops.push(top);
            surface.owners.push(node);
        }
        surface.with_points(all)
    }

    /// Sorts `group` into a tree of regions, and returns the top one. `first` is where the group's points will start.
    fn split(&mut self, all: &Points, group: &mut [(usize, Vec3)], first: usize) -> usize {
        let index = self.regions.len();
        self.regions.push(Region { points: first..first + group.len(), bounds: 0..0, second_half: None });
        let mut bounds = Vec::<Bound>::new();
        let mut include = |new: Bound| match bounds.iter_mut().find(|bound| bound.node == new.node) {
            Some(bound) => (bound.min, bound.max) = (bound.min.min(new.min), bound.max.max(new.max)),
            None => bounds.push(new),
        };
        if group.len() <= LEAF_POINTS {
            for (node, pull) in group.iter().flat_map(|&(point, _)| all.pulls(point)) {
                let local = pull / pull.w;
                include(Bound { node, min: local, max: local });
            }
        } else {
            let (min, max) =
                group.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), (_, p)| (min.min(*p), max.max(*p)));
            let (axis, half) = ((max - min).max_position(), group.len() / 2);
            group.select_nth_unstable_by(half, |a, b| a.1[axis].total_cmp(&b.1[axis]));
            let halves = [
                self.split(all, &mut group[..half], first),
                self.split(all, &mut group[half..], first + half),
            ];
            self.regions[index].second_half = Some(halves[1]);
            halves
                .iter()
                .flat_map(|&half| &self.bounds[self.regions[half].bounds.clone()])
                .for_each(|b| include(*b));
        }
        self.regions[index].bounds = self.bounds.len()..self.bounds.len() + bounds.len();
        self.bounds.extend(bounds);
        index
    }

    pub fn is_empty(&self) -> bool {
        self.owners.is_empty()
    }

    /// The nodes whose world matrices the queries read, each once.
    pub fn nodes(&self) -> Vec<usize> {
        self.nodes.clone()
    }

    fn with_points(self, points: Points) -> Self {
        let bounds = self.tops.iter().flat_map(|&top| &self.bounds[self.regions[top].bounds.clone()]);
        let nodes: BTreeSet<_> = bounds.map(|bound| bound.node).collect();
        Self { points, nodes: nodes.into_iter().collect(), ..self }
    }

    /// The lowest point that is under `ceiling`, and its level along `up`.
    pub fn lowest(&self, world: &[Affine3A], up: Vec3, ceiling: f32) -> Option<(usize, f32)> {
        let mut lowest = None;
        self.search(world, up, ceiling, |point, level| {
            lowest = Some((point, level));
            level
        });
        lowest
    }

    /// Calls `visit` with every point under `ceiling`, and its position.
    pub fn each_under(&self, world: &[Affine3A], up: Vec3, ceiling: f32, mut visit: impl FnMut(usize, Vec3)) {
        self.search(world, up, ceiling, |point, _| {
            visit(point, self.points.position(point, world).into());
            ceiling
        });
    }

    /// `found` takes a point and its level, and returns the new ceiling.
    fn search(
        &self,
        world: &[Affine3A],
        up: Vec3,
        mut ceiling: f32,
        mut found: impl FnMut(usize, f32) -> f32,
    ) {
        thread_local!(static PLANES: Cell<Vec<Vec4>> = const { Cell::new(Vec::new()) });
        // Per node, what gives the level of a point in its space by one dot product.
        let mut planes = PLANES.take();
        planes.resize(planes.len().max(world.len()), Vec4::ZERO);
        for &node in &self.nodes {
            planes[node] = world[node]
                .matrix3
                .mul_transpose_vec3a(up.into())
                .extend(world[node].translation.dot(up.into()));
        }
        let bottom = |region: usize| {
            let levels = self.bounds[self.regions[region].bounds.clone()].iter().map(|bound| {
                (planes[bound.node] * bound.min).min(planes[bound.node] * bound.max).element_sum()
            });
            (region, levels.fold(f32::MAX, |low, level| if level < low { level } else { low }))
        };
        // Each level of the tree halves the points, so it cannot be deeper than this.
        let mut pending = [(0, 0.0); u32::BITS as usize];
        for &top in &self.tops {
            pending[0] = bottom(top);
            let mut count = 1;
            while count > 0 {
                count -= 1;
                let (region, level) = pending[count];
                if level >= ceiling {
                    continue;
                }
                if let Some(second) = self.regions[region].second_half {
                    let (a, b) = (bottom(region + 1), bottom(second));
                    pending[count..count + 2].copy_from_slice(&if a.1 < b.1 { [b, a] } else { [a, b] });
                    count += 2;
                    continue;
                }
                for point in self.regions[region].points.clone() {
                    let level = self
                        .points
                        .pulls(point)
                        .map(|(node, pull)| planes[node] * pull)
                        .sum::<Vec4>()
                        .element_sum();
                    if level < ceiling {
                        ceiling = found(point, level);
                    }
                }
            }
        }
        PLANES.set(planes);
    }
}

/// The vertices that some triangle uses.
fn drawn(mesh: &Mesh) -> impl Iterator<Item = usize> {
    let mut used = vec![false; mesh.positions.len()];
    mesh.triangles.iter().flatten().for_each(|&vertex| used[vertex as usize] = true);
    (0..used.len()).filter(move |&vertex| used[vertex])
}
