//! Cheap stand-ins for meshes, for searches that test thousands of poses: convex blocks, and points to probe them with.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{Affine3A, Quat, Vec3, Vec3A, Vec4};

use super::contact::collision_mesh::CollisionMesh;
use crate::rig::skinning::bounds;

const FACES: usize = 64;
/// So many probes are passed over at once where the ball round them is clear.
const CLUSTER: usize = 7;

/// The six axes first, since they reject most points, then rings about Y.
static DIRECTIONS: LazyLock<Vec<Vec3>> = LazyLock::new(|| {
    let ring = |(count, degrees): (usize, f32)| {
        let (up, out) = degrees.to_radians().sin_cos();
        let around = (0..count).filter(move |step| degrees != 0.0 || step % 4 != 0);
        around.map(move |step| {
            Quat::from_rotation_y(TAU * step as f32 / count as f32) * Vec3::new(0.0, up, out)
        })
    };
    let rings = [(8, 55.0), (8, -55.0), (16, 0.0), (12, 27.0), (12, -27.0), (3, 76.0), (3, -76.0)];
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain(rings.into_iter().flat_map(ring)).collect()
});

/// A convex shape of 64 faces round some points. It never measures a distance as longer than it is.
#[derive(Debug, Clone)]
pub(super) struct KDop {
    /// Four faces at a time: their normals' x, y and z, and their levels.
    faces: [[Vec4; 4]; FACES / 4],
    pub centre: Vec3A,
    pub radius: f32,
}

impl KDop {
    /// A flat shape fits best with `pole` along its thinnest axis.
    pub fn new(points: &[Vec3], pole: Vec3) -> Self {
        let turn = Quat::from_rotation_arc(Vec3::Y, pole);
        let (mut faces, mut corners) = ([[Vec4::ZERO; 4]; FACES / 4], Vec::with_capacity(FACES));
        for (four, normals) in faces.iter_mut().zip(DIRECTIONS.chunks(4)) {
            let [x, y, z] =
                [0, 1, 2].map(|axis| Vec4::from_array([0, 1, 2, 3].map(|i| (turn * normals[i])[axis])));
            let (mut levels, mut which) = (Vec4::MIN, Vec4::ZERO);
            for (index, point) in points.iter().enumerate() {
                let level = x * point.x + y * point.y + z * point.z;
                which = Vec4::select(level.cmpgt(levels), Vec4::splat(index as f32), which);
                levels = levels.max(level);
            }
            *four = [x, y, z, levels];
            corners.extend(which.to_array().iter().filter_map(|&index| points.get(index as usize)));
        }
        let (centre, radius) = ball(&corners);
        Self { faces, centre, radius: 1.08 * radius }
    }

    /// How far a point is inside the block grown by `margin`, or 0.
    #[inline(always)]
    pub fn depth(&self, point: Vec3A, margin: f32) -> f32 {
        let (mut highest, limit) = (Vec4::MIN, Vec4::splat(margin));
        for [x, y, z, levels] in &self.faces {
            highest = highest.max(*x * point.x + *y * point.y + *z * point.z - *levels);
            if highest.cmpge(limit).any() {
                return 0.0;
            }
        }
        margin - highest.max_element()
    }

    /// The normal and the level of the face that a point is farthest outside, or least inside.
    pub fn face(&self, point: Vec3A) -> (Vec3A, f32) {
        let faces = self
            .faces
            .iter()
            .flat_map(|[x, y, z, levels]| (0..4).map(|i| (Vec3A::new(x[i], y[i], z[i]), levels[i])));
        faces.max_by(|a, b| (a.0.dot(point) - a.1).total_cmp(&(b.0.dot(point) - b.1))).unwrap_or_default()
    }

    /// The sum of the squared depths of `probes`, which `pose` brings into the block's space.
    pub fn intrusion(&self, probes: &Probes, pose: &Affine3A, margin: f32) -> f32 {
        let margin = margin + probes.thickness;
        let (centre, radius) = (pose.transform_point3a(probes.ball.0), probes.ball.1);
        if centre.distance(self.centre) > self.radius + radius + margin
            || self.depth(centre, radius + margin) == 0.0
        {
            return 0.0;
        }
        let mut sum = 0.0;
        for (points, &(centre, radius)) in probes.points.chunks(CLUSTER).zip(&probes.clusters) {
            if self.depth(pose.transform_point3a(centre), radius + margin) > 0.0 {
                sum += points
                    .iter()
                    .map(|&point| self.depth(pose.transform_point3a(point), margin).powi(2))
                    .sum::<f32>();
            }
        }
        sum
    }
}

/// Balls of one size that stand for a shape.
#[derive(Debug, Clone, Default)]
pub(super) struct Probes {
    pub points: Vec<Vec3A>,
    /// The balls' radius.
    pub thickness: f32,
    /// The centre and the radius of all of them, and of each run of neighbours.
    ball: (Vec3A, f32),
    clusters: Vec<(Vec3A, f32)>,
}

impl Probes {
    pub fn new(points: &[Vec3], thickness: f32) -> Self {
        let mut points = points.to_vec();
        cluster(&mut points);
        let (ball, clusters) = (ball(&points), points.chunks(CLUSTER).map(ball).collect());
        Self { points: points.into_iter().map(Vec3A::from).collect(), thickness, ball, clusters }
    }
}

/// Orders points so that each run of [`CLUSTER`] lies close together.
fn cluster(points: &mut [Vec3]) {
    if points.len() > CLUSTER {
        let (low, high) = bounds(points.iter().copied());
        let axis = (high - low).max_position();
        points.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        let (first, second) = points.split_at_mut((points.len() / 2).next_multiple_of(CLUSTER));
        [first, second].into_iter().for_each(cluster);
    }
}

/// Up to `count` points of a surface, each as far from the others as can be.
pub(super) fn spread(solid: &CollisionMesh, count: usize) -> Vec<Vec3> {
    const MOST: usize = 3000;
    let candidates = samples(solid);
    let candidates: Vec<_> = candidates.iter().step_by(candidates.len() / MOST + 1).copied().collect();
    farthest(&candidates, count, 0.0).into_iter().map(|index| candidates[index]).collect()
}

/// Up to `count` of the `candidates`, each as far from the others as can be, and no nearer than `spacing`.
pub(super) fn farthest(candidates: &[Vec3], count: usize, spacing: f32) -> Vec<usize> {
    let middle = Vec3::from(ball(candidates).0);
    let mut room: Vec<_> =
        candidates.iter().map(|point| 4.0 * point.distance_squared(middle) + 1e-3).collect();
    let mut chosen = Vec::new();
    while chosen.len() < count.min(candidates.len()) {
        let farthest = (0..room.len()).max_by(|&a, &b| room[a].total_cmp(&room[b])).unwrap_or(0);
        if room[farthest] < spacing * spacing && !chosen.is_empty() {
            break;
        }
        chosen.push(farthest);
        for (room, point) in room.iter_mut().zip(candidates) {
            let apart = point.distance_squared(candidates[farthest]);
            *room = if chosen.len() == 1 { apart } else { room.min(apart) };
        }
    }
    chosen
}

/// A surface's corners, and points every 3 cm along its long edges.
pub(super) fn samples(solid: &CollisionMesh) -> Vec<Vec3> {
    let edges = solid.triangles().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    let between = edges.flat_map(|(from, to)| {
        let pieces = (from.distance(to) / 0.03).min(100.0) as usize + 1;
        (1..pieces).map(move |piece| from.lerp(to, piece as f32 / pieces as f32))
    });
    solid.points().iter().copied().chain(between).collect()
}

/// The middle of the points' box, and their greatest distance from it.
fn ball(points: &[Vec3]) -> (Vec3A, f32) {
    let (low, high) = bounds(points.iter().copied());
    let centre = low.midpoint(high);
    (centre.into(), points.iter().map(|point| point.distance(centre)).fold(0.0, f32::max))
}
