//! A body's segments, each aligned with one standard T-pose so that any two rigs can be compared.
//!
//! Everything here is in *body space*: +Y up, +Z forward, +X left, the floor at y = 0, in metres of a body
//! scaled to a standard size. The standard pose has the legs straight down and the arms straight out, palms down.
//! A creature's own stance serves as its standard pose.

mod build;
mod creature;
mod hand;

use glam::{Affine3A, Quat, Vec2, Vec3};

use super::limb_skin::LimbSkin;
use crate::rig::rotations::aim;
use crate::rig::{Body, BodyPlan, Bone, Character, Leg, Role, Side};

/// What a segment is. Spines and necks have any number of joints, so theirs are counted from the bottom.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BodyPart {
    Role(Role),
    Spine(usize),
    Neck(usize),
    /// Counted from the joint that has the role.
    Appendage(Role, usize),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Segment {
    pub part: BodyPart,
    pub node: usize,
    /// False for a knee, ankle, toe, elbow or wrist that the rig lacks: it then rides on `node`.
    pub real: bool,
    /// Where the segment starts in the reference pose.
    pub place: Vec3,
    /// Turns the segment from the standard pose into the reference pose. It follows the skin where the bones
    /// are crooked, so a bone need not lie along its limb's direction.
    pub align: Quat,
    /// In a spine or neck, how far up the chain the segment is: the last one is at 1.
    pub along: f32,
    /// How freely it bends against the segment before it: 1, but down to 0 for a misplaced knee or elbow.
    pub flex: f32,
}

#[derive(Debug, Clone)]
pub(crate) struct Anatomy {
    pub plan: BodyPlan,
    /// Each limb has all its segments, real or not, one after another.
    pub segments: Vec<Segment>,
    /// From character space to body space.
    pub to_body: Affine3A,
    /// Whether the file itself shows where the floor and the soles are, as a skin's bind pose does.
    pub skinned: bool,
}

/// The three joints of an arm or a leg, and how it lies in the standard pose.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limb {
    pub roles: [Role; 3],
    pub direction: Vec3,
    /// The axis that the middle joint bends about.
    pub hinge: Vec3,
}

impl Limb {
    pub fn leg(side: Side) -> Self {
        Self::of(Leg::hind(side))
    }

    /// Without its cannon.
    pub fn of(leg: Leg) -> Self {
        let roles = [Bone::Upper, Bone::Lower, Bone::Foot].map(|bone| leg.role(bone));
        Self { roles, direction: Vec3::NEG_Y, hinge: Vec3::X }
    }

    pub fn arm(side: Side) -> Self {
        let roles = [Role::UpperArm(side), Role::LowerArm(side), Role::Hand(side)];
        Self { roles, direction: Vec3::X * side.sign(), hinge: Vec3::NEG_Y * side.sign() }
    }

    pub fn all() -> [Self; 4] {
        [Self::leg(Side::Left), Self::leg(Side::Right), Self::arm(Side::Left), Self::arm(Side::Right)]
    }
}

impl BodyPlan {
    /// The legs, and then any arms.
    pub fn limbs(self) -> impl Iterator<Item = Limb> {
        let arms = Side::BOTH.into_iter().filter(move |_| !self.is_creature());
        self.legs().map(Limb::of).chain(arms.map(Limb::arm))
    }
}

impl Anatomy {
    /// In the body space of a body scaled to 1.8 m.
    pub fn new(character: &Character, body: &Body) -> Self {
        let scale = 0.01 / body.cm();
        let facing = aim([body.up, body.forward], [Vec3::Y, Vec3::Z]);
        let to_body = Affine3A::from_scale_rotation_translation(
            Vec3::splat(scale),
            facing,
            Vec3::NEG_Y * body.floor * scale,
        );
        let skinned = character.skins.iter().any(|skin| !skin.joints.is_empty());
        let anatomy = Self { plan: body.plan, segments: Vec::new(), to_body, skinned };
        let mut builder = build::Builder { character, body, anatomy };
        if body.plan.is_creature() {
            builder.creature();
        } else {
            let skins = LimbSkin::all(character, body, to_body);
            builder.humanoid(&skins);
            Side::BOTH
                .into_iter()
                .for_each(|side| builder.anatomy.align_arm(side, &skins[2 + side as usize]));
        }
        builder.anatomy
    }

    pub fn index(&self, part: BodyPart) -> Option<usize> {
        self.segments.iter().position(|segment| segment.part == part)
    }

    pub fn find(&self, role: Role) -> Option<&Segment> {
        self.index(BodyPart::Role(role)).map(|index| &self.segments[index])
    }

    /// The hips or a segment of a limb, which every anatomy has.
    pub fn segment(&self, role: Role) -> &Segment {
        self.find(role).unwrap_or(&self.segments[0])
    }

    /// Midway between the hip joints.
    pub fn pelvis(&self) -> Vec3 {
        self.segment(Role::UpperLeg(Side::Left))
            .place
            .midpoint(self.segment(Role::UpperLeg(Side::Right)).place)
    }

    /// From the start of a limb's upper or lower segment to the next joint, in the standard pose.
    pub fn bone(&self, limb: Limb, slot: usize) -> Vec3 {
        let [from, to] = [slot, slot + 1].map(|slot| self.segment(limb.roles[slot]));
        from.align.inverse() * (to.place - from.place)
    }

    /// Whether a point of an arm with no elbow is where the forearm would be.
    pub fn is_past_missing_elbow(&self, side: Side, point: Vec3) -> bool {
        let elbow = self.segment(Role::LowerArm(side));
        !elbow.real && (point - elbow.place).dot(elbow.align * Limb::arm(side).direction) > 0.0
    }

    /// From the top of a leg to its foot, in the reference pose.
    pub fn span(&self, leg: Leg) -> Vec3 {
        self.segment(leg.foot()).place - self.segment(leg.role(Bone::Upper)).place
    }

    /// From hip to ankle when standing, as the mean of the legs.
    pub fn leg_length(&self) -> f32 {
        if let BodyPlan::Creature { pairs } = self.plan {
            return self.plan.legs().map(|leg| self.span(leg).length()).sum::<f32>() / f32::from(2 * pairs);
        }
        let length = |side| -(self.bone(Limb::leg(side), 0) + self.bone(Limb::leg(side), 1)).y;
        0.5 * (length(Side::Left) + length(Side::Right))
    }

    /// How high the ankle and the toe joint are above the sole of a foot that stands flat.
    pub fn sole_heights(&self) -> (f32, f32) {
        let [left, right] = Side::BOTH.map(|side| {
            let (foot, toes) = (self.segment(Role::Foot(side)), self.segment(Role::Toes(side)));
            if self.skinned || self.plan.is_creature() {
                return Vec2::new(foot.place.y, toes.place.y);
            }
            // With no skin to show the sole, it is taken to lie just under the toe joint.
            let toe = 0.025 * self.leg_length();
            let drop = -(foot.align.inverse() * (toes.place - foot.place)).y;
            Vec2::new(toe + if toes.real { drop.max(0.0) } else { 0.7 * foot.place.y }, toe)
        });
        left.midpoint(right).into()
    }
}

/// 0 for an angle under `degrees`, and 1 from half as much again.
fn clearly(radians: f32, degrees: f32) -> f32 {
    super::timeline::smoothstep(degrees, 1.5 * degrees, radians.abs().to_degrees())
}
