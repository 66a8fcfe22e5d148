//! Body roles, named as in VRM 1.0's humanoid.

use std::fmt;

use serde::{Deserialize, Serialize};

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
}

impl Role {
    /// Trunk first, then each side's leg, arm and fingers.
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

    /// The same role on the other side.
    pub fn mirrored(mut self) -> Role {
        use Role::*;
        match &mut self {
            Hips | Spine | Chest | UpperChest | Neck | Head => {}
            UpperLeg(side) | LowerLeg(side) | Foot(side) | Toes(side) => *side = side.other(),
            Shoulder(side) | UpperArm(side) | LowerArm(side) | Hand(side) | Finger(side, ..) => {
                *side = side.other()
            }
        }
        self
    }

    /// From a VRM 1.0 name, in any letter case.
    pub fn parse(name: &str) -> Option<Role> {
        Role::all().find(|role| role.to_string().eq_ignore_ascii_case(name))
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
