//! A creature as its rider meets it: the seat on its back, and the room that its body takes round that.
//!
//! All is in the rider's body space.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};

use crate::measure::anatomy::Anatomy;
use crate::measure::timeline::Timeline;
use crate::rig::ride::Anchor;
use crate::rig::skinning::Points;
use crate::rig::{Body, Bone, Character, Clip, Leg, Role, Sampler, Side};

/// Fractions of the way from the hind legs to the front ones between which the seat is sought, and the likeliest.
const SEATS: [f32; 3] = [0.4, 0.72, 0.6];
/// The barrel is measured in this many sectors, and in slices of this length (m) this far before and behind the seat.
const SECTORS: usize = 96;
const SLICE: f32 = 0.02;
const SLICES: usize = 100;
/// Poses of a clip that the barrel is measured in, at most.
const POSES: usize = 40;

pub(crate) struct Mount<'a> {
    character: &'a Character,
    body: &'a Body,
    points: Points,
    triangles: Vec<[u32; 3]>,
    pub seat: Anchor,
    /// From the seat down to the middle of the trunk, in the mount's own units.
    radius: f32,
}

/// The seat in one frame.
pub(super) type Seat = (Vec3, Quat);

/// How far the mount reaches out from a line along its trunk, in the seat's own space.
pub(super) struct Barrel {
    /// From the seat down to that line.
    radius: f32,
    /// Slice after slice.
    reaches: Vec<f32>,
}

impl<'a> Mount<'a> {
    /// The seat is in the dip of the back, or over the node `above`. `None` where no mesh is there to sit on.
    pub fn new(
        character: &'a Character,
        body: &'a Body,
        ignored: &[usize],
        above: Option<usize>,
    ) -> Option<Self> {
        let (mut points, mut triangles) = (Points::default(), Vec::new());
        for (_, mesh) in character.meshes.iter().enumerate().filter(|(at, _)| !ignored.contains(at)) {
            triangles.extend(
                mesh.triangles.iter().map(|corners| corners.map(|corner| corner + points.len() as u32)),
            );
            (0..mesh.positions.len()).for_each(|vertex| points.push_vertex(character, mesh, vertex));
        }
        let anatomy = Anatomy::new(character, body);
        let (to_body, pelvis) = (anatomy.to_body, anatomy.pelvis());
        let places: Vec<_> =
            points.posed(&body.world).map(|point| to_body.transform_point3(point.into())).collect();
        let front = match (body.plan.pairs(), body.joint(Role::Chest).or(body.joint(Role::Head))) {
            (1, chest) => to_body.transform_point3(body.position(chest?)),
            (pairs, _) => anatomy.segment(Leg { pair: pairs - 1, side: Side::Left }.role(Bone::Upper)).place,
        };
        // A hair to one side, so that no seam down the middle lets the line through.
        let through = |z: f32| crossings(&places, &triangles, Vec2::new(pelvis.x + 1e-4, z));
        let tried = (0..=8).map(|step| SEATS[0] + (SEATS[1] - SEATS[0]) * step as f32 / 8.0);
        let tried: Vec<_> = match above {
            Some(node) => vec![(to_body.transform_point3(body.position(node)).z, 0.0)],
            None => tried
                .map(|along| (pelvis.z + along * (front.z - pelvis.z), (along - SEATS[2]).abs()))
                .collect(),
        };
        let lines = tried.into_iter().map(|(z, off)| (through(z), off)).filter(|(hits, _)| !hits.is_empty());
        let cost = |(hits, off): &(Vec<Crossing>, f32)| hits[0].point.y + 0.25 * off * (front.z - pelvis.z);
        let (hits, _) = lines.min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        let (top, mut weights) = (&hits[0], BTreeMap::new());
        for (corner, share) in top.corners.into_iter().zip(top.shares.to_array()) {
            points
                .pulls(corner as usize)
                .for_each(|(node, pull)| *weights.entry(node).or_insert(0.0) += share * pull.w);
        }
        let from_body = to_body.inverse();
        let seat = Anchor::new(
            &character.skeleton,
            body,
            from_body.transform_point3(top.point),
            weights.into_iter().collect(),
        );
        let radius = (0.5 * (top.point.y - hits[hits.len() - 1].point.y)).max(0.05) * 100.0 * body.cm();
        Some(Self { character, body, points, triangles, seat, radius })
    }

    /// Over the floor, in the mount's own units.
    pub fn seat_height(&self) -> f32 {
        self.seat.position(&self.body.world).dot(self.body.up) - self.body.floor
    }

    /// The seat in each frame of a clip, and the room that the mount takes in any of them. Without a clip it stands as
    /// it was bound. `space` leads from the mount's character space to the rider's body space.
    pub(super) fn play(
        &self,
        clip: Option<&Clip>,
        timeline: Timeline,
        space: Affine3A,
    ) -> (Vec<Seat>, Barrel) {
        let (skeleton, mut sampler) = (&self.character.skeleton, clip.map(Sampler::new));
        let mut pose = if clip.is_some() { skeleton.rest_pose() } else { self.body.reference.clone() };
        let mut barrel = Barrel {
            radius: self.radius * space.matrix3.x_axis.length(),
            reaches: vec![0.0; SECTORS * SLICES],
        };
        let seat = |frame: usize| {
            sampler.iter_mut().for_each(|sampler| sampler.sample(timeline.time(frame), &mut pose));
            let world: Vec<_> = skeleton.world(&pose).into_iter().map(|matrix| space * matrix).collect();
            let (place, turn) = (self.seat.position(&world), self.seat.rotation(&world));
            if frame.is_multiple_of(timeline.steps.div_ceil(POSES)) {
                let seen: Vec<_> = self
                    .points
                    .posed(&world)
                    .map(|point| turn.inverse() * (Vec3::from(point) - place))
                    .collect();
                self.triangles
                    .iter()
                    .for_each(|corners| barrel.take(corners.map(|corner| seen[corner as usize])));
            }
            (place, turn)
        };
        (timeline.frames().map(seat).collect(), barrel)
    }
}

struct Crossing {
    point: Vec3,
    corners: [u32; 3],
    shares: Vec3,
}

/// Where an upright line at that X and Z passes through the mesh, from the top down.
fn crossings(places: &[Vec3], triangles: &[[u32; 3]], line: Vec2) -> Vec<Crossing> {
    let crossing = |&corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| places[corner as usize]);
        let areas = Vec3::from(
            [[b, c], [c, a], [a, b]].map(|[from, to]| (from.xz() - line).perp_dot(to.xz() - line)),
        );
        let shares = areas / areas.element_sum();
        shares.cmpge(Vec3::ZERO).all().then(|| Crossing {
            point: a * shares.x + b * shares.y + c * shares.z,
            corners,
            shares,
        })
    };
    let mut all: Vec<_> = triangles.iter().filter_map(crossing).collect();
    all.sort_by(|a, b| b.point.y.total_cmp(&a.point.y));
    all
}

impl Barrel {
    /// A point's sector and slice, which need not be whole, and how far out it is.
    fn locate(&self, point: Vec3) -> (Vec2, f32) {
        let out = Vec2::new(point.y + self.radius, point.x);
        (
            Vec2::new((out.to_angle() / TAU + 1.0) * SECTORS as f32, point.z / SLICE + 0.5 * SLICES as f32),
            out.length(),
        )
    }

    fn index(cell: Vec2) -> Option<usize> {
        (0.0..SLICES as f32).contains(&cell.y).then(|| cell.y as usize * SECTORS + cell.x as usize % SECTORS)
    }

    fn take(&mut self, [a, b, c]: [Vec3; 3]) {
        if a.z.abs().min(b.z.abs()).min(c.z.abs()) > SLICE * SLICES as f32 {
            return;
        }
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let cuts = ((longest / (0.7 * SLICE)) as usize).min(SLICES - 1) + 1;
        for (i, j) in (0..=cuts).flat_map(|i| (0..=cuts - i).map(move |j| (i as f32, j as f32))) {
            let (cell, out) = self.locate(a + ((b - a) * i + (c - a) * j) / cuts as f32);
            Self::index(cell.round()).into_iter().for_each(|at| self.reaches[at] = self.reaches[at].max(out));
        }
    }

    /// How far a point is inside. Negative outside.
    pub fn depth(&self, point: Vec3) -> f32 {
        let (cell, out) = self.locate(point);
        let reach = |step: Vec2| {
            let weight = (Vec2::ONE - step - cell.fract_gl()).abs().element_product();
            weight * Self::index(cell.floor() + step).map_or(0.0, |at| self.reaches[at])
        };
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(reach).iter().sum::<f32>() - out
    }
}
