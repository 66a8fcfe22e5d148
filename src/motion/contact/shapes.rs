//! The striker and the target as shapes: their surfaces, and the places on them that may meet.
//! All is in the reference pose, in body space.

use glam::Vec3;

use super::arm::Arm;
use super::collision_mesh::{CollisionMesh, span};
use super::moves::{Landing, StrikerKind};
use crate::measure::form::Handle;
use crate::measure::timeline::quantile;
use crate::motion::kdop::{KDop, Probes, samples, spread};

/// A prop's principal axes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Axes {
    pub centre: Vec3,
    /// Toward the tip.
    pub long: Vec3,
    pub normal: Vec3,
}

/// A place on the striker that may land.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pad {
    pub point: Vec3,
    /// Toward the target.
    pub normal: Vec3,
    /// Across that, along what lies on the target.
    pub axis: Vec3,
    /// Along the blade or the fingers.
    pub pointing: Vec3,
    /// How far the point may slide along the axis, each way.
    pub slide: f32,
}

/// A side of the target that may be struck.
#[derive(Debug, Clone, Copy)]
pub(super) struct Face {
    pub centre: Vec3,
    pub normal: Vec3,
    /// Its long and its short direction, and how far it reaches along each.
    pub axes: [Vec3; 2],
    pub halves: [f32; 2],
}

/// Something rigid that may be in the way of another.
pub(super) struct Shape {
    pub solid: CollisionMesh,
    pub block: KDop,
    /// For a rough search, and for the last word.
    pub probes: Probes,
    pub fine: Probes,
}

impl Shape {
    pub fn new(solid: CollisionMesh, thinnest: Vec3, [rough, fine]: [usize; 2]) -> Self {
        let block = KDop::new(solid.points(), thinnest);
        let points = spread(&solid, fine);
        Self {
            block,
            probes: Probes::new(&points[..rough.min(points.len())], 0.0),
            fine: Probes::new(&points, 0.0),
            solid,
        }
    }
}

/// An arm's own bulk.
pub(super) struct Limbs {
    pub upper_arm: Probes,
    pub forearm: Probes,
    pub forearm_block: KDop,
    pub hand: Shape,
}

impl Limbs {
    /// `flesh` holds the points of the upper arm and of the forearm.
    pub fn new(arm: &Arm, flesh: [Vec<Vec3>; 2], hand: CollisionMesh) -> Self {
        let balls = |bone: usize, shares: &[f32]| {
            let (from, to) = (arm.rest[bone], arm.rest[bone + 1]);
            let points: Vec<_> = shares.iter().map(|&fraction| from.lerp(to, fraction)).collect();
            Probes::new(&points, 0.85 * girth(&flesh[bone], from, to))
        };
        let forearm = balls(1, &[0.0, 0.25, 0.5, 0.75]);
        let around = |centre: &glam::Vec3A| {
            let centre = Vec3::from(*centre);
            Vec3::AXES
                .map(|axis| arm.aligns[1] * axis * forearm.thickness)
                .map(|out| [centre + out, centre - out])
        };
        let corners: Vec<_> = forearm.points.iter().flat_map(around).flatten().collect();
        Self {
            upper_arm: balls(0, &[0.7]),
            forearm_block: KDop::new(&corners, arm.aligns[1] * Vec3::X),
            forearm,
            hand: Shape::new(hand, arm.aligns[2] * Vec3::Y, [14, 14]),
        }
    }
}

/// The usual distance of a limb's points from its bone.
pub(super) fn girth(points: &[Vec3], from: Vec3, to: Vec3) -> f32 {
    let distances = points.iter().map(|point| (*point - from).reject_from(to - from).length());
    quantile(distances, 0.5).filter(|girth| girth.is_finite()).unwrap_or(0.04)
}

impl Face {
    /// The face of `points` that looks along `normal`, centred in their box.
    pub fn of(points: &[Vec3], normal: Vec3, long: Vec3) -> Self {
        let long =
            long.reject_from_normalized(normal).try_normalize().unwrap_or(normal.any_orthonormal_vector());
        let directions = [long, normal.cross(long), normal];
        let spans = directions.map(|direction| span(points, direction));
        let centre = directions.iter().zip(spans).map(|(axis, [low, high])| *axis * low.midpoint(high)).sum();
        Self {
            centre,
            normal,
            axes: [long, directions[1]],
            halves: [0, 1].map(|i| 0.5 * (spans[i][1] - spans[i][0])),
        }
    }

    pub fn around(centre: Vec3, normal: Vec3, half: f32) -> Self {
        Self { centre, halves: [half; 2], ..Self::of(&[centre], normal, Vec3::Y) }
    }
}

impl Pad {
    /// A hand round the handle at `seat`, which lands on a face across that handle.
    pub fn round(seat: Handle, fingers: Vec3) -> Self {
        let axis = fingers.reject_from_normalized(seat.axis).normalize();
        Self { point: seat.centre, normal: -seat.axis, axis, pointing: axis, slide: 0.0 }
    }
}

/// Either flat of a blade, either edge where it stands out most, or its point.
pub(super) fn blade_pads(solid: &CollisionMesh, axes: Axes, fist: Vec3, with: Landing) -> Vec<Pad> {
    let Axes { centre, long, normal } = axes;
    let (from, wide) = ((fist - centre).dot(long), long.cross(normal).normalize_or(normal));
    let length = span(solid.points(), long)[1] - centre.dot(long) - from;
    let pad =
        |point, normal, axis, slide: f32| Pad { point, normal, axis, pointing: long, slide: slide * length };
    let far: Vec<_> =
        samples(solid).into_iter().filter(|p| (*p - centre).dot(long) > from + 0.55 * length).collect();
    // The middle of what reaches within a centimetre of the farthest.
    let outermost = |way: Vec3| {
        let outer = span(&far, way)[1] - 0.01;
        let (sum, count) =
            far.iter().filter(|p| p.dot(way) > outer).fold((Vec3::ZERO, 0.0), |(s, n), p| (s + p, n + 1.0));
        sum / count
    };
    match with {
        Landing::Flat => {
            [normal, -normal].map(|way| pad(centre + long * (from + 0.52 * length), way, long, 0.3)).into()
        }
        Landing::Edge => {
            let reach = |way: Vec3| (outermost(way) - fist).dot(way);
            // The back of an axe is no edge.
            let edges = [wide, -wide].into_iter().filter(|&way| reach(way) > reach(-way) - 0.06);
            edges.map(|way| pad(outermost(way), way, long, 0.08)).collect()
        }
        Landing::Point => vec![pad(outermost(long), long, wide, 0.0)],
    }
}

/// A hand's box, along its fingers, out of its back and toward its thumb.
pub(super) struct HandBox {
    axes: [Vec3; 3],
    spans: [[f32; 2]; 3],
}

impl HandBox {
    pub fn new(arm: &Arm, hand: &CollisionMesh) -> Self {
        let axes = Vec3::AXES.map(|axis| arm.aligns[2] * arm.sided(axis));
        let mut spans = axes.map(|axis| span(hand.points(), axis));
        // Without a wrist, the mesh is the whole forearm's.
        spans[0][0] = spans[0][0].max(spans[0][1] - 0.25);
        Self { axes, spans }
    }

    fn at(&self, shares: [f32; 3]) -> Vec3 {
        (0..3)
            .map(|i| self.axes[i] * (self.spans[i][0] + shares[i] * (self.spans[i][1] - self.spans[i][0])))
            .sum()
    }

    pub fn middle(&self) -> Vec3 {
        self.at([0.55, 0.5, 0.5])
    }

    fn width(&self) -> f32 {
        (self.spans[2][1] - self.spans[2][0]).min(1.1 * (self.spans[0][1] - self.spans[0][0]))
    }

    fn palm(&self) -> Face {
        let [fingers, back, _] = self.axes;
        Face {
            centre: self.at([0.45, 0.5, 0.4]),
            normal: -back,
            axes: [fingers, fingers.cross(back)],
            halves: [0.25 * (self.spans[0][1] - self.spans[0][0]), 0.2 * self.width()],
        }
    }

    /// The palm, or of a hand that `is_full`, the knuckles and the back.
    pub fn faces(&self, is_full: bool) -> Vec<Face> {
        let [fingers, back, thumb] = self.axes;
        let face = |centre, normal: Vec3, along: Vec3| Face {
            centre,
            normal,
            axes: [along, normal.cross(along)],
            halves: [0.15 * self.width(); 2],
        };
        match is_full {
            true => vec![face(self.middle(), fingers, thumb), face(self.middle(), back, thumb)],
            false => vec![self.palm()],
        }
    }

    pub fn pads(&self, kind: StrikerKind, is_full: bool) -> Vec<Pad> {
        let [fingers, back, thumb] = self.axes;
        let pad = |point, normal, axis| Pad { point, normal, axis, pointing: axis, slide: 0.0 };
        match kind {
            _ if is_full => [fingers, back].map(|normal| pad(self.middle(), normal, thumb)).into(),
            // The curled fingers, the knuckles, or the edge of the hand.
            StrikerKind::Fist => [(-back, fingers), (fingers, thumb), (-thumb, fingers)]
                .map(|(normal, axis)| pad(self.middle(), normal, axis))
                .into(),
            _ => vec![pad(self.palm().centre, -back, fingers)],
        }
    }
}
