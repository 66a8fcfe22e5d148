//! Where a prop of known form and size goes in each slot. All is in body space, in the reference pose.

use glam::{Affine3A, Quat, Vec3};
use parry3d::math::Pose;

use super::Surface;
use crate::body::BodyModel;
use crate::body::humanoid::{HEAD, TRUNK, chest_zone, hand_zone};
use crate::body::palm::{Palm, SLANT};
use crate::measure::form::Form;
use crate::motion::contact::collision_mesh::CollisionMesh;
use crate::motion::contact::regions::BodyRegions;
use crate::rig::equipment::{Kind, Slot};
use crate::rig::rotations::aim;
use crate::rig::{Role, Side};

/// Metres between a prop and the skin that it is worn on.
const ROOM: f32 = 0.008;
/// A shield's handle is within this fraction of its radius from its middle.
const HANDLE: f32 = 0.55;
/// Where a weapon points: across the back from the right shoulder, and down and back from a hip.
const SLUNG: Vec3 = Vec3::new(0.45, -0.9, 0.0);
const SHEATHED: Vec3 = Vec3::new(0.0, -0.7, -0.7);

pub(super) struct Mount<'a> {
    pub model: &'a BodyModel<'a>,
    pub surface: &'a Surface,
    pub form: &'a Form,
    /// Per unit of the prop.
    pub metres: f32,
    /// A fraction of its length.
    pub grip: f32,
    /// Radians.
    pub roll: f32,
}

impl Mount<'_> {
    /// The node that it rides on, and what takes it from its own space to its place.
    pub fn on(&self, slot: Slot, palm: &Palm) -> (usize, Affine3A) {
        let (rig, body) = (self.model.rig, self.model.rig.body);
        let node = |role| body.joint(role).unwrap_or(body.roles[&Role::UpperArm(palm.side)]);
        match slot {
            Slot::Back => {
                let [left, right] = Side::BOTH.map(|side| rig.anatomy.segment(Role::UpperArm(side)).place);
                let middle = left.midpoint(right).lerp(rig.anatomy.pelvis(), 0.3);
                let placed = self.worn(middle, SLUNG, Vec3::NEG_Z, self.form.centre());
                let zones = [&TRUNK[..], &HEAD].concat();
                (node(chest_zone(body)), self.clear(placed, &self.surface.triangles, &zones, Vec3::NEG_Z))
            }
            Slot::LeftHip | Slot::RightHip => {
                let side = if slot == Slot::LeftHip { Side::Left } else { Side::Right };
                let (hip, out) = (rig.anatomy.segment(Role::UpperLeg(side)).place, Vec3::X * side.sign());
                let hook = match self.form.kind {
                    Kind::Blade => self.form.handle_at(self.form.handle[1]).centre,
                    _ => self.form.handle_at(self.grip).centre,
                };
                let placed = self.worn(hip + Vec3::new(0.0, 0.06, 0.05), SHEATHED, out, hook);
                let zones = [&TRUNK[..], &[Role::UpperLeg(side)]].concat();
                (body.hips(), self.clear(placed, &self.surface.triangles, &zones, out))
            }
            _ => (node(hand_zone(body, palm.side)), self.held(palm)),
        }
    }

    /// Puts `anchor` of the prop at `place`, with two of its directions along two of the body's.
    fn placed(&self, anchor: Vec3, place: Vec3, from: [Vec3; 2], to: [Vec3; 2]) -> Affine3A {
        let turn = Quat::from_axis_angle(to[0].normalize(), self.roll) * aim(from, to);
        Affine3A::from_scale_rotation_translation(
            Vec3::splat(self.metres),
            turn,
            place - turn * anchor * self.metres,
        )
    }

    fn held(&self, palm: &Palm) -> Affine3A {
        let ([long, wide, thin], handle) = (self.form.axes(), self.form.handle_at(self.grip));
        let (ahead, slant) = match self.form.kind {
            Kind::Shield => {
                // Over the back of the hand, where a forearm held across the chest shows it to the enemy.
                let place = palm.seat(0.0, 0.0).centre - 0.03 * palm.fingers;
                let anchor = self.form.centre() + long * (self.grip - 0.5) * self.form.size().x;
                let placed = self.placed(anchor, place, [thin, long], [palm.back, palm.thumb]);
                let zones = [Role::Hand(palm.side), Role::LowerArm(palm.side)];
                return self.clear(placed, &self.plate(), &zones, palm.back);
            }
            Kind::Gun => (long, 0.0),
            Kind::Bow => (wide, 0.0),
            _ => (wide, SLANT),
        };
        let seat = palm.seat(handle.radius * self.metres, slant);
        self.placed(handle.centre, seat.centre, [handle.axis, ahead], [seat.axis, palm.fingers])
    }

    /// Flat against a side of the body that faces `out`. A head that is heavy hangs up, and a point down.
    fn worn(&self, place: Vec3, hanging: Vec3, out: Vec3, anchor: Vec3) -> Affine3A {
        let ([long, wide, thin], size) = (self.form.axes(), self.form.size());
        let flat = if size.z <= size.y { thin } else { wide };
        match self.form.kind {
            Kind::Shield => self.placed(anchor, place, [thin, long], [out, Vec3::Y]),
            Kind::Haft | Kind::Pole if out.z < 0.0 => {
                self.placed(anchor, place, [long, flat], [-hanging, out])
            }
            _ => self.placed(anchor, place, [long, flat], [hanging, out]),
        }
    }

    /// A shield without the handle that stands out of its back, which belongs in the hand.
    fn plate(&self) -> Vec<[u32; 3]> {
        let ([long, wide, face], size, centre) = (self.form.axes(), self.form.size(), self.form.centre());
        let radius =
            |point: Vec3| ((point - centre).dot(long) / size.x).hypot((point - centre).dot(wide) / size.y);
        let is_handle = |corner: &u32| {
            let point = self.surface.points[*corner as usize];
            radius(point) < 0.5 * HANDLE && (point - centre).dot(face) < 0.15 * size.z
        };
        self.surface.triangles.iter().copied().filter(|corners| !corners.iter().all(is_handle)).collect()
    }

    /// Moves a placed prop along `out` until those of its `triangles` rest on the zones.
    fn clear(&self, placed: Affine3A, triangles: &[[u32; 3]], zones: &[Role], out: Vec3) -> Affine3A {
        let points = self.surface.points.iter().map(|&point| placed.transform_point3(point)).collect();
        let skin =
            BodyRegions::of(self.model, None).patch(zones).solid(&self.model.rig.rest, &Affine3A::IDENTITY);
        let solids = skin.zip(CollisionMesh::new(points, triangles.to_vec()));
        let lift = solids.and_then(|(skin, prop)| skin.standoff(&prop, &Pose::IDENTITY, out, ROOM));
        Affine3A::from_translation(out * lift.unwrap_or(0.0)) * placed
    }
}
