//! Body plans, and the legs that they stand on.

use std::fmt;

use super::{Role, Side};

/// No creature has more pairs of legs than this.
pub(crate) const MOST_PAIRS: u8 = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BodyPlan {
    /// Upright, on two legs, with two arms.
    Humanoid,
    /// A level trunk on pairs of legs.
    Creature { pairs: u8 },
}

/// Pairs count from the hindmost, which is 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Leg {
    pub pair: u8,
    pub side: Side,
}

/// From the top down. The cannon is the third long bone of a leg that has one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Bone {
    Upper,
    Lower,
    Cannon,
    Foot,
    Toes,
}

impl Bone {
    pub const ALL: [Self; 5] = [Self::Upper, Self::Lower, Self::Cannon, Self::Foot, Self::Toes];
}

impl BodyPlan {
    pub fn is_creature(self) -> bool {
        self != Self::Humanoid
    }

    pub fn pairs(self) -> u8 {
        if let Self::Creature { pairs } = self { pairs } else { 1 }
    }

    /// In the order of [`Leg::index`].
    pub fn legs(self) -> impl Iterator<Item = Leg> + Clone {
        (0..self.pairs()).flat_map(|pair| Side::BOTH.map(|side| Leg { pair, side }))
    }

    /// Every role that such a body may have.
    pub fn roles(self) -> Vec<Role> {
        if !self.is_creature() {
            return Role::all().collect();
        }
        let trunk = [Role::Hips, Role::Spine, Role::Chest, Role::Neck, Role::Head, Role::Jaw, Role::Tail];
        let legs = self.legs().flat_map(|leg| Bone::ALL.map(|bone| leg.role(bone)));
        let sided = [Role::Ear, Role::Wing, Role::Arm].into_iter().flat_map(|role| Side::BOTH.map(role));
        trunk.into_iter().chain(legs).chain(sided).collect()
    }
}

impl fmt::Display for BodyPlan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Humanoid => f.write_str("a humanoid"),
            Self::Creature { pairs } => write!(f, "a creature on {} legs", 2 * pairs),
        }
    }
}

impl Leg {
    /// A humanoid's leg, or a creature's hindmost.
    pub fn hind(side: Side) -> Self {
        Self { pair: 0, side }
    }

    /// The inverse of [`Leg::index`].
    pub fn at(index: usize) -> Self {
        Self { pair: (index / 2) as u8, side: Side::BOTH[index % 2] }
    }

    pub fn index(self) -> usize {
        2 * usize::from(self.pair) + self.side as usize
    }

    pub fn role(self, bone: Bone) -> Role {
        match (self.pair, bone) {
            (0, Bone::Upper) => Role::UpperLeg(self.side),
            (0, Bone::Lower) => Role::LowerLeg(self.side),
            (0, Bone::Foot) => Role::Foot(self.side),
            (0, Bone::Toes) => Role::Toes(self.side),
            _ => Role::Leg(self, bone),
        }
    }

    pub fn foot(self) -> Role {
        self.role(Bone::Foot)
    }
}

impl Role {
    /// The inverse of [`Leg::role`].
    pub fn leg(self) -> Option<(Leg, Bone)> {
        match self {
            Role::UpperLeg(side) => Some((Leg::hind(side), Bone::Upper)),
            Role::LowerLeg(side) => Some((Leg::hind(side), Bone::Lower)),
            Role::Foot(side) => Some((Leg::hind(side), Bone::Foot)),
            Role::Toes(side) => Some((Leg::hind(side), Bone::Toes)),
            Role::Leg(leg, bone) => Some((leg, bone)),
            _ => None,
        }
    }

    pub fn is_bone(self, bone: Bone) -> bool {
        self.leg().is_some_and(|(_, own)| own == bone)
    }

    pub fn is_digit(self) -> bool {
        matches!(self, Role::Finger(..)) || self.is_bone(Bone::Toes)
    }

    /// Whether it is the first joint of a chain that hangs from a creature and bears no weight.
    pub fn is_appendage(self) -> bool {
        matches!(self, Role::Jaw | Role::Tail | Role::Ear(_) | Role::Wing(_) | Role::Arm(_))
    }
}
