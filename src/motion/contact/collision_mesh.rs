//! Exact distances between rigid triangle meshes.

use glam::Vec3;
use parry3d::bounding_volume::BoundingVolume;
use parry3d::math::Pose;
use parry3d::partitioning::TraversalAction;
use parry3d::query::{self, PointQuery, Ray, RayCast};
use parry3d::shape::{TriMesh, Triangle};

/// Closer than this (m), two surfaces count as crossing.
pub(crate) const CROSSING: f32 = 2e-5;

#[derive(Clone)]
pub(crate) struct CollisionMesh(TriMesh);

impl CollisionMesh {
    /// `None` without a triangle, or with a corner that is not a number.
    pub fn new(points: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Option<Self> {
        points
            .iter()
            .all(|point| point.is_finite())
            .then(|| TriMesh::new(points, triangles).ok().map(Self))?
    }

    /// A square of no thickness that reaches `half` each way.
    pub fn plate(centre: Vec3, normal: Vec3, half: f32) -> Option<Self> {
        let (a, b) = normal.try_normalize()?.any_orthonormal_pair();
        let corners = [a + b, a - b, -a - b, b - a].map(|corner| centre + corner * half);
        Self::new(corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]])
    }

    pub fn points(&self) -> &[Vec3] {
        self.0.vertices()
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.0.triangles().map(|triangle| [triangle.a, triangle.b, triangle.c])
    }

    /// From a point to the surface.
    pub fn distance(&self, point: Vec3) -> f32 {
        self.0.distance_to_local_point(point, false)
    }

    /// Whether the surface is on every side of a point. It need not be closed, or wound one way.
    pub fn encloses(&self, point: Vec3) -> bool {
        let ways = Vec3::AXES.into_iter().chain([
            Vec3::ONE,
            Vec3::new(-1.0, 1.0, 1.0),
            Vec3::new(1.0, -1.0, 1.0),
            Vec3::new(1.0, 1.0, -1.0),
        ]);
        ways.flat_map(|way| [way, -way])
            .all(|way| self.0.intersects_local_ray(&Ray::new(point, way), f32::MAX))
    }

    /// The least distance to `other`, which `pose` brings into this one's space, or `within` if that is less.
    pub fn gap(&self, other: &CollisionMesh, pose: &Pose, within: f32) -> f32 {
        let mut least = within;
        other.0.bvh().traverse(|node| {
            let (centre, radius) = (pose.transform_point(node.center()), node.aabb().half_extents().length());
            let nearest = (least >= CROSSING)
                .then(|| self.0.project_local_point_with_max_dist(centre, false, radius + least))
                .flatten();
            let Some(nearest) = nearest else { return TraversalAction::Prune };
            least = least.min(nearest.point.distance(centre) + radius);
            if let Some(leaf) = node.leaf_data() {
                let theirs = other.0.triangle(leaf).transformed(pose);
                let (bounds, reach) = (theirs.local_aabb(), least);
                for near in self.0.bvh().intersect_aabb(&bounds.loosened(reach)) {
                    let ours = self.0.triangle(near);
                    if ours.local_aabb().intersects(&bounds.loosened(least)) {
                        least = least.min(distance(&ours, &theirs));
                    }
                }
            }
            TraversalAction::Continue
        });
        least
    }

    /// Lowers `other` from far out along `normal` until it is `clearance` away, and says how far along `normal`
    /// from `pose` that is. `None` if it passes by.
    pub fn standoff(&self, other: &CollisionMesh, pose: &Pose, normal: Vec3, clearance: f32) -> Option<f32> {
        const STRIDE: f32 = 0.02;
        let (ours, theirs) =
            (span(self.points(), normal), span(other.points(), pose.rotation.inverse() * normal));
        let start = pose.translation.dot(normal);
        let mut height = ours[1] - theirs[0] - start + clearance;
        for _ in 0..200 {
            let lifted = Pose::from_parts(pose.translation + normal * height, pose.rotation);
            // No step is longer than the room that is left, so nothing is ever skipped.
            let room = self.gap(other, &lifted, clearance + STRIDE) - clearance;
            if room < 1e-4 {
                return Some(height);
            }
            height -= room;
            if height < ours[0] - theirs[1] - start {
                break;
            }
        }
        None
    }
}

fn distance(a: &Triangle, b: &Triangle) -> f32 {
    let apart = query::distance(&Pose::IDENTITY, a, &Pose::IDENTITY, b).map_or(0.0, |apart| apart.distance);
    if apart >= CROSSING {
        return apart;
    }
    // GJK now and then finds small triangles touching that are not, so a touch is measured again edge by edge.
    let mut least = f32::MAX;
    for (face, other) in [(a, b), (b, a)] {
        let normal = face.scaled_normal();
        for edge in other.edges() {
            let [from, to] = [edge.a, edge.b].map(|end| (end - face.a).dot(normal));
            let through = if from * to < 0.0 { edge.a.lerp(edge.b, from / (from - to)) } else { edge.a };
            least = least
                .min(face.distance_to_local_point(edge.a, true))
                .min(face.distance_to_local_point(through, true));
            for own in face.edges() {
                let (here, there) = query::details::closest_points_segment_segment_with_locations(
                    &Pose::IDENTITY,
                    &own,
                    &edge,
                );
                least = least.min(own.point_at(&here).distance(edge.point_at(&there)));
            }
        }
    }
    least
}

/// The least and the greatest extent of points along a direction.
pub(crate) fn span(points: &[Vec3], direction: Vec3) -> [f32; 2] {
    let levels = points.iter().map(|point| point.dot(direction));
    levels.fold([f32::MAX, f32::MIN], |[low, high], level| [low.min(level), high.max(level)])
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    fn plate(half: f32) -> CollisionMesh {
        CollisionMesh::plate(Vec3::ZERO, Vec3::Z, half).unwrap()
    }

    #[test]
    fn gaps_are_exact_and_crossing_is_zero() {
        let over = Pose::from_translation(Vec3::Z * 0.03);
        assert!((plate(1.0).gap(&plate(0.1), &over, 0.1) - 0.03).abs() < 1e-5);
        assert_eq!(plate(1.0).gap(&plate(0.1), &over, 0.02), 0.02);
        let through = Pose::from_parts(Vec3::Z * 0.03, Quat::from_rotation_x(1.0));
        assert!(plate(1.0).gap(&plate(0.1), &through, 0.1) < CROSSING);
    }

    #[test]
    fn a_spike_holds_a_plate_off_and_a_miss_is_none() {
        let points = vec![Vec3::new(-0.1, 0.0, 0.0), Vec3::new(0.1, 0.0, 0.0), Vec3::Z * 0.2];
        let spike = CollisionMesh::new(points, vec![[0, 1, 2]]).unwrap();
        let height = spike.standoff(&plate(0.3), &Pose::IDENTITY, Vec3::Z, 0.01).unwrap();
        assert!((height - 0.21).abs() < 2e-4, "{height}");
        assert_eq!(spike.standoff(&plate(0.3), &Pose::from_translation(Vec3::X), Vec3::Z, 0.01), None);
    }
}
