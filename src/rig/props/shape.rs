//! Measures a posed prop by the principal axes of its surface.

use glam::{Affine3A, Mat3, Vec3};
use parry3d::glamx::SymmetricEigen3 as Eigen;

use super::Prop;
use crate::rig::equipment::Kind;
use crate::rig::{Body, Character, Role};

/// A box about a prop, in the space of the pose that it was measured in.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shape {
    /// The centre of its surface.
    pub centre: Vec3,
    /// Unit axes, from the one that it spreads most along to the least. Their signs mean nothing.
    pub axes: [Vec3; 3],
    /// Its extent along each axis.
    pub size: Vec3,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Blade {
    /// Unit length, from the hand toward the tip.
    pub axis: Vec3,
    /// The vertex that is furthest along `axis`.
    pub tip: Vec3,
    /// The normal of its flat, to either side.
    pub flat: Vec3,
}

impl Shape {
    /// Triangles count by their area, so that a finely modelled hilt does not tilt the blade.
    pub fn of(points: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let mut samples = Vec::with_capacity(3 * triangles.len());
        for [a, b, c] in triangles.iter().map(|corners| corners.map(|corner| points[corner as usize])) {
            // The midpoints of the edges integrate a quadratic over a triangle exactly.
            let area = (b - a).cross(c - a).length();
            samples.extend([a.midpoint(b), b.midpoint(c), c.midpoint(a)].map(|point| (point, area)));
        }
        if samples.iter().all(|&(_, area)| area == 0.0) {
            samples = points.iter().map(|&point| (point, 1.0)).collect();
        }
        let total: f32 = samples.iter().map(|(_, area)| area).sum();
        let centre = samples.iter().map(|&(point, area)| point * (area / total)).sum::<Vec3>();
        let spread = samples.iter().fold(Mat3::ZERO, |sum, &(point, area)| {
            let offset = point - centre;
            sum + Mat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z) * (area / total)
        });
        let axes = eigenvectors(spread);
        let extent = |axis: Vec3| {
            let along = || points.iter().map(|point| point.dot(axis));
            along().fold(f32::MIN, f32::max) - along().fold(f32::MAX, f32::min)
        };
        Self { centre, axes, size: Vec3::from(axes.map(extent)) }
    }

    /// Whether it is broad and thin like a shield, rather than long like a blade or a staff.
    pub fn is_plate(&self) -> bool {
        self.size.y > 0.5 * self.size.x && self.size.z < 0.75 * self.size.y
    }
}

impl Prop {
    pub fn shape(&self, world: &[Affine3A]) -> Shape {
        Shape::of(&self.points.posed(world).map(Vec3::from).collect::<Vec<_>>(), &self.triangles)
    }

    /// By what `equip` has said, or else by its shape.
    pub fn is_shield(&self, character: &Character, world: &[Affine3A]) -> bool {
        character
            .equipped(self.node)
            .map_or_else(|| self.shape(world).is_plate(), |stored| stored.kind == Kind::Shield)
    }

    /// The prop read as a blade, whose tip is the end further from the hand.
    pub fn blade(&self, body: &Body, world: &[Affine3A]) -> Blade {
        let ([axis, _, flat], grip) = (self.shape(world).axes, self.grip(body, world));
        let along = |point: &Vec3| (*point - grip).dot(axis);
        let tip =
            self.points.posed(world).map(Vec3::from).max_by(|a, b| along(a).abs().total_cmp(&along(b).abs()));
        let tip = tip.unwrap_or(grip);
        Blade { axis: axis * along(&tip).signum(), tip, flat }
    }

    /// The normal of the prop read as a shield. It points away from the holding arm, and where
    /// the arm is within half a centimetre of its plane, the way that the character faces.
    pub fn face_normal(&self, body: &Body, world: &[Affine3A]) -> Vec3 {
        let Shape { centre, axes: [.., normal], .. } = self.shape(world);
        let away = (centre - self.grip(body, world)).dot(normal);
        normal * if away.abs() > 0.5 * body.cm() { away } else { normal.dot(body.forward) }.signum()
    }

    /// The wrist of the holding arm, or else the joint that carries the prop.
    fn grip(&self, body: &Body, world: &[Affine3A]) -> Vec3 {
        let wrist = self.side().and_then(|side| body.joint(Role::Hand(side)));
        let carrier = self.holder.and_then(|role| body.joint(role));
        world[wrist.or(carrier).unwrap_or(self.joint)].translation.into()
    }
}

/// Of a covariance matrix, by falling eigenvalue.
fn eigenvectors(matrix: Mat3) -> [Vec3; 3] {
    let matrix = matrix / matrix.diagonal().max_element().max(f32::MIN_POSITIVE);
    let [least, middle, most] = Eigen::eigenvalues(matrix).to_array();
    if most - middle <= middle - least {
        let axes = Eigen::new(matrix).reverse().eigenvectors;
        return [axes.x_axis, axes.y_axis, axes.z_axis];
    }
    // A blade's width and thickness are lost in the rounding of its length, so the length is taken out first.
    let long = Eigen::eigenvector1(matrix, most);
    let across = matrix - Mat3::from_cols(long * long.x, long * long.y, long * long.z) * most;
    let wide = Eigen::eigenvector2(across, long, Eigen::eigenvalues(across).z);
    [long, wide, long.cross(wide)]
}
