//! Lists a body's segments, and aligns its limbs.

use glam::{Quat, Vec3};

use super::{Anatomy, BodyPart, Limb, Segment, clearly};
use crate::measure::limb_skin::LimbSkin;
use crate::rig::role::Finger;
use crate::rig::rotations::{angle_about, arc};
use crate::rig::{Body, Character, Role, Side};

/// Fills an anatomy that has no segments yet.
pub(super) struct Builder<'a> {
    pub character: &'a Character,
    pub body: &'a Body,
    pub anatomy: Anatomy,
}

impl Builder<'_> {
    /// `skins` are in the order of `Limb::all`.
    pub fn humanoid(&mut self, skins: &[LimbSkin; 4]) {
        self.trunk();
        let is_crooked = |side: Side| {
            let [hip, knee, ankle] =
                Limb::leg(side).roles.map(|role| Some(self.place(self.body.joint(role)?)));
            Some(skins[side as usize].is_crooked_leg([hip?, knee?, ankle?]))
        };
        // Both legs or neither, or the character would limp.
        let crooked = Side::BOTH.map(is_crooked).contains(&Some(true));
        for side in Side::BOTH {
            self.leg(side, &skins[side as usize], crooked);
            self.arm(side, &skins[2 + side as usize]);
        }
    }

    pub fn place(&self, node: usize) -> Vec3 {
        self.anatomy.to_body.transform_point3(self.body.position(node))
    }

    pub fn push(&mut self, part: BodyPart, node: usize, along: f32) {
        let segment = Segment {
            part,
            node,
            real: true,
            place: self.place(node),
            align: Quat::IDENTITY,
            along,
            flex: 1.0,
        };
        self.anatomy.segments.push(segment);
    }

    fn push_role(&mut self, role: Role) {
        if let Some(node) = self.body.joint(role) {
            self.push(BodyPart::Role(role), node, 0.0);
        }
    }

    /// The trunk keeps its own rest, so none of it is aligned.
    fn trunk(&mut self) {
        let (skeleton, body) = (&self.body.tree, self.body);
        self.push(BodyPart::Role(Role::Hips), body.pelvis(), 0.0);
        let chest =
            [Role::UpperChest, Role::Chest, Role::Spine].into_iter().find_map(|role| body.joint(role));
        let arms = Side::BOTH.map(|side| self.place(body.roles[&Role::UpperArm(side)]));
        if let Some(chest) = chest {
            let mut spine = skeleton.between(body.hips(), chest);
            // A joint that carries the thighs is part of the pelvis, whatever it is called.
            spine.retain(|&joint| !skeleton.is_under(body.roles[&Role::UpperLeg(Side::Left)], joint));
            spine.push(chest);
            self.chain(BodyPart::Spine, body.hips(), &spine, arms[0].midpoint(arms[1]));
        }
        if let Some(head) = body.joint(Role::Head).or(body.joint(Role::Neck)) {
            let base = chest.unwrap_or(body.hips());
            let mut neck = skeleton.between(base, head);
            neck.push(head);
            self.chain(BodyPart::Neck, neck[0], &neck, self.place(head));
        }
    }

    /// Places each bone at its middle, as a fraction of the way from the middle of `base`'s bone to that of the last.
    pub fn chain(&mut self, part: impl Fn(usize) -> BodyPart, base: usize, joints: &[usize], tip: Vec3) {
        let points: Vec<_> =
            [base].iter().chain(joints).map(|&joint| self.place(joint)).chain([tip]).collect();
        let mut covered = 0.0;
        let middles: Vec<f32> = (points.windows(3))
            .map(|p| {
                covered += 0.5 * (p[0].distance(p[1]) + p[1].distance(p[2])) + 1e-4;
                covered
            })
            .collect();
        for (number, (&joint, middle)) in joints.iter().zip(middles).enumerate() {
            self.push(part(number), joint, middle / covered);
        }
    }

    /// A `crooked` leg stands as its artist made it.
    fn leg(&mut self, side: Side, skin: &LimbSkin, crooked: bool) {
        let limb = Limb::leg(side);
        let last = self.body.joint(limb.roles[1]).unwrap_or(self.body.roles[&limb.roles[0]]);
        let foot = self.limb(limb, |builder| builder.place(last).with_y(0.1 * builder.place(last).y));
        // Feet keep their flat stance.
        let last = self.anatomy.segments.len() - 1;
        self.anatomy.segments[last].align = Quat::IDENTITY;
        if let [.., thigh, shin, foot] = &mut self.anatomy.segments[..]
            && crooked
        {
            (thigh.align, shin.align) = (Quat::IDENTITY, Quat::IDENTITY);
            shin.flex = skin.flex([thigh.place, shin.place, foot.place], limb.direction);
        }
        if self.body.joint(Role::Toes(side)).is_some() {
            return self.push_role(Role::Toes(side));
        }
        let place = foot.place.with_y(0.3 * foot.place.y) + Vec3::Z * 0.12;
        self.anatomy.segments.push(Segment {
            part: BodyPart::Role(Role::Toes(side)),
            real: false,
            place,
            align: Quat::IDENTITY,
            ..foot
        });
    }

    fn arm(&mut self, side: Side, skin: &LimbSkin) {
        self.push_role(Role::Shoulder(side));
        let limb = Limb::arm(side);
        let upper = self.body.roles[&limb.roles[0]];
        let last = self.body.joint(limb.roles[1]).unwrap_or(upper);
        self.limb(limb, |builder| {
            let onward = (builder.place(last) - builder.place(upper)).normalize_or(limb.direction);
            builder.far_end(last).unwrap_or(builder.place(last) + onward * 0.3)
        });
        if let [.., upper, lower, hand] = &mut self.anatomy.segments[..]
            && hand.real
        {
            let (joints, line) = ([upper.place, lower.place, hand.place], hand.place - upper.place);
            lower.flex = skin.flex(joints, line);
            if lower.flex < 1.0 || skin.is_straighter(joints) {
                [upper.align, lower.align, hand.align] = [arc(limb.direction, line); 3];
            }
        }
        for (finger, number) in Finger::ALL.into_iter().flat_map(|finger| (0..3).map(move |n| (finger, n))) {
            self.push_role(Role::Finger(side, finger, number));
        }
    }

    /// Where a bone with no joint after it ends: as far past the middle of its mesh as the joint is before it.
    pub fn far_end(&self, joint: usize) -> Option<Vec3> {
        let character = self.character;
        let mut points = crate::rig::skinning::Points::default();
        for mesh in &character.meshes {
            let owned = (0..mesh.positions.len()).filter(|&vertex| character.owner(mesh, vertex).0 == joint);
            owned.for_each(|vertex| points.push_vertex(character, mesh, vertex));
        }
        let middle = Vec3::from(points.posed(&self.body.world).sum::<glam::Vec3A>()) / points.len() as f32;
        let end = 2.0 * self.anatomy.to_body.transform_point3(middle) - self.place(joint);
        let child = self.body.tree.children(joint).iter().map(|&child| self.place(child));
        [end].into_iter().chain(child).find(|end| end.distance(self.place(joint)) > 0.02)
    }

    /// Adds a limb's three segments, aligned in swing and in roll, and returns the last.
    fn limb(&mut self, limb: Limb, guess_end: impl Fn(&Self) -> Vec3) -> Segment {
        let joints = limb.roles.map(|role| self.body.joint(role));
        let upper = self.body.roles[&limb.roles[0]];
        let lower = joints[1].unwrap_or(upper);
        let end = joints[2].map_or_else(|| guess_end(self), |joint| self.place(joint));
        let start = self.place(upper);
        let middle = joints[1].map_or(start.midpoint(end), |joint| self.place(joint));
        let (first, second) = ((middle - start).normalize_or(limb.direction), end - middle);

        let mut above = arc(limb.direction, first);
        // A limb that rests clearly bent shows its own hinge. A leg bent the other way is a bird's, and keeps the default.
        let roll = angle_about(first, above * limb.hinge, first.cross(second));
        if second.length() > 0.0 && roll.abs() < 2.0 {
            let trust = clearly(first.angle_between(second), 25.0) * clearly(roll, 20.0);
            above = Quat::from_axis_angle(first, roll * trust) * above;
        }
        let below = arc(first, second) * above;
        let parts = [(upper, start, above), (lower, middle, below), (joints[2].unwrap_or(lower), end, below)];
        for ((node, place, align), (role, joint)) in parts.into_iter().zip(limb.roles.into_iter().zip(joints))
        {
            let segment = Segment {
                part: BodyPart::Role(role),
                node,
                real: joint.is_some(),
                place,
                align,
                along: 0.0,
                flex: 1.0,
            };
            self.anatomy.segments.push(segment);
        }
        self.anatomy.segments[self.anatomy.segments.len() - 1]
    }
}
