//! What `equip` says of a prop that it has put on a character, as stored in that node's `extras.clipwright`.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Side;

pub(crate) const VERSION: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Equipment {
    pub version: u32,
    pub slot: Slot,
    pub kind: Kind,
    /// From the first hand to the second, in metres of a 1.8 m character: toward the tip, or negative toward the butt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spacing: Option<f32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Slot {
    LeftHand,
    RightHand,
    /// It rides on the right hand, and the left one stays on it.
    BothHands,
    Back,
    LeftHip,
    RightHip,
}

/// How a prop is held.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Kind {
    /// A sword or a knife: under its guard.
    Blade,
    /// An axe, a mace or a torch: near its butt.
    Haft,
    /// A spear or a staff: near its middle.
    Pole,
    Shield,
    /// A gun or a crossbow, which points as the forearm does.
    Gun,
    Bow,
}

impl Slot {
    pub const ALL: [Self; 6] =
        [Self::LeftHand, Self::RightHand, Self::BothHands, Self::Back, Self::LeftHip, Self::RightHip];

    /// The hands that it takes, the one that it rides on first.
    pub fn hands(self) -> &'static [Side] {
        match self {
            Self::LeftHand => &[Side::Left],
            Self::RightHand => &[Side::Right],
            Self::BothHands => &[Side::Right, Side::Left],
            _ => &[],
        }
    }
}

impl Kind {
    pub const ALL: [Self; 6] = [Self::Blade, Self::Haft, Self::Pole, Self::Shield, Self::Gun, Self::Bow];
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}
