//! Body roles, named as in VRM 1.0's humanoid where it has them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::plan::{BodyPlan, Bone, Leg, MOST_PAIRS};

/// The character's own left or right.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// Toward +X for a character that faces +Z.
    Left,
    /// Toward -X for a character that faces +Z.
    Right,
}

impl Side {
    /// In the order of `side as usize`.
    pub(crate) const BOTH: [Side; 2] = [Side::Left, Side::Right];

    /// 1 on the left, -1 on the right.
    pub(crate) fn sign(self) -> f32 {
        if self == Side::Left { 1.0 } else { -1.0 }
    }

    pub(crate) fn other(self) -> Side {
        if self == Side::Left { Side::Right } else { Side::Left }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Side::Left { "left" } else { "right" })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Finger {
    Thumb,
    Index,
    Middle,
    Ring,
    Little,
}

impl Finger {
    pub const ALL: [Finger; 5] = [Finger::Thumb, Finger::Index, Finger::Middle, Finger::Ring, Finger::Little];
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Role {
    Hips,
    Spine,
    Chest,
    UpperChest,
    Neck,
    Head,
    UpperLeg(Side),
    LowerLeg(Side),
    Foot(Side),
    Toes(Side),
    Shoulder(Side),
    UpperArm(Side),
    LowerArm(Side),
    Hand(Side),
    /// The segment counts from the palm: 0, 1 or 2.
    Finger(Side, Finger, u8),
    /// A bone of a creature's leg that no role above names. Make one with [`Leg::role`].
    Leg(Leg, Bone),
    /// The first joints of a creature's appendages. An arm is a forelimb that bears no weight.
    Jaw,
    Tail,
    Ear(Side),
    Wing(Side),
    Arm(Side),
}

impl Role {
    /// A humanoid's: the trunk first, then each side's leg, arm and fingers.
    pub fn all() -> impl Iterator<Item = Role> {
        use Role::*;
        let limbs = Side::BOTH.into_iter().flat_map(|side| {
            let fingers =
                self::Finger::ALL.into_iter().flat_map(move |f| (0..3).map(move |n| Finger(side, f, n)));
            let limb: [fn(Side) -> Role; 8] =
                [UpperLeg, LowerLeg, Foot, Toes, Shoulder, UpperArm, LowerArm, Hand];
            limb.into_iter().map(move |role| role(side)).chain(fingers)
        });
        [Hips, Spine, Chest, UpperChest, Neck, Head].into_iter().chain(limbs)
    }

    /// Those of every body plan.
    pub fn known() -> impl Iterator<Item = Role> {
        let mut others = BodyPlan::Creature { pairs: MOST_PAIRS }.roles();
        others.retain(|&role| Role::all().all(|own| own != role));
        Role::all().chain(others)
    }

    /// The same role on the other side.
    pub fn mirrored(mut self) -> Role {
        use Role::*;
        match &mut self {
            Hips | Spine | Chest | UpperChest | Neck | Head | Jaw | Tail => {}
            Ear(side) | Wing(side) | Arm(side) | Leg(super::plan::Leg { side, .. }, _) => {
                *side = side.other()
            }
            UpperLeg(side) | LowerLeg(side) | Foot(side) | Toes(side) => *side = side.other(),
            Shoulder(side) | UpperArm(side) | LowerArm(side) | Hand(side) | Finger(side, ..) => {
                *side = side.other()
            }
        }
        self
    }

    /// From its name, in any letter case.
    pub fn parse(name: &str) -> Option<Role> {
        Role::known().find(|role| role.to_string().eq_ignore_ascii_case(name))
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Role::Hips => f.write_str("hips"),
            Role::Spine => f.write_str("spine"),
            Role::Chest => f.write_str("chest"),
            Role::UpperChest => f.write_str("upperChest"),
            Role::Neck => f.write_str("neck"),
            Role::Head => f.write_str("head"),
            Role::UpperLeg(side) => write!(f, "{side}UpperLeg"),
            Role::LowerLeg(side) => write!(f, "{side}LowerLeg"),
            Role::Foot(side) => write!(f, "{side}Foot"),
            Role::Toes(side) => write!(f, "{side}Toes"),
            Role::Shoulder(side) => write!(f, "{side}Shoulder"),
            Role::UpperArm(side) => write!(f, "{side}UpperArm"),
            Role::LowerArm(side) => write!(f, "{side}LowerArm"),
            Role::Hand(side) => write!(f, "{side}Hand"),
            Role::Jaw => f.write_str("jaw"),
            Role::Tail => f.write_str("tail"),
            Role::Ear(side) => write!(f, "{side}Ear"),
            Role::Wing(side) => write!(f, "{side}Wing"),
            Role::Arm(side) => write!(f, "{side}Arm"),
            Role::Leg(Leg { pair: 0, side }, _) => write!(f, "{side}Cannon"),
            Role::Leg(Leg { pair, side }, bone) => write!(f, "{}{}", Leg::hind(side).role(bone), pair + 1),
            Role::Finger(side, finger, segment) => {
                let segments = match finger {
                    Finger::Thumb => ["Metacarpal", "Proximal", "Distal"],
                    _ => ["Proximal", "Intermediate", "Distal"],
                };
                write!(f, "{side}{finger:?}{}", segments[segment as usize])
            }
        }
    }
}
