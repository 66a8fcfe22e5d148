//! The parts of a map that the user, or the file itself, has decided.

use std::collections::BTreeMap;

use glam::Vec3;

use super::figure::Figure;
use super::limbs::{Kind, Limb};
use super::trunk::Roles;
use crate::rig::{Bone, Character, Role, Side, Skeleton};
use crate::{Error, Result};

/// The roles that every humanoid has.
pub(super) const REQUIRED: [Role; 5] = [
    Role::Hips,
    Role::UpperLeg(Side::Left),
    Role::UpperLeg(Side::Right),
    Role::UpperArm(Side::Left),
    Role::UpperArm(Side::Right),
];

/// The parts of a map that the user has decided. Whatever is left out is detected to fit them.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Overrides {
    /// A node for a role, or `None` for a role that is to stay empty.
    pub roles: BTreeMap<Role, Option<usize>>,
    /// `Some(None)` for a rig that is to have no root.
    pub root: Option<Option<usize>>,
    /// A node of the character that is meant, in a file with several.
    pub armature: Option<usize>,
    /// Nodes that the clips in question move, which say as much where `armature` is not given.
    pub animated: Vec<usize>,
    /// Whether it is a creature rather than a humanoid.
    pub is_creature: Option<bool>,
    /// A unit axis.
    pub up: Option<Vec3>,
    pub forward: Option<Vec3>,
    pub floor: Option<f32>,
    pub height: Option<f32>,
}

/// The user's roles over the file's declared ones.
#[derive(Default)]
pub(super) struct Pins(BTreeMap<Role, Option<usize>>);

impl Pins {
    pub fn new(character: &Character, overrides: &Overrides) -> Result<Self> {
        let mut pins = BTreeMap::new();
        let declared = &character.declared_roles;
        // A file that declares a whole body means the roles that it leaves out, too, unless that is every finger.
        if REQUIRED.iter().all(|role| declared.iter().any(|(declared, _)| declared == role)) {
            let is_finger = |role: &Role| matches!(role, Role::Finger(..));
            let has_fingers = declared.iter().any(|(role, _)| is_finger(role));
            pins.extend(Role::all().filter(|role| has_fingers || !is_finger(role)).map(|role| (role, None)));
        }
        let taken = |node: usize| overrides.roles.values().any(|&given| given == Some(node));
        pins.extend(
            declared.iter().filter(|(_, node)| !taken(*node)).map(|&(role, node)| (role, Some(node))),
        );
        pins.extend(&overrides.roles);
        let mut owners = BTreeMap::new();
        for (role, node) in overrides.roles.iter().filter_map(|(role, node)| Some((role, (*node)?))) {
            if let Some(first) = owners.insert(node, role) {
                let cause =
                    format!("the map gives {} two roles: {first} and {role}", character.skeleton.label(node));
                return Err(Error::new(cause, "give each joint one role, and set the other role to false"));
            }
        }
        Ok(Self(pins))
    }

    pub fn node(&self, role: Role) -> Option<usize> {
        self.0.get(&role).copied().flatten()
    }

    /// The roles that have a node.
    pub fn given(&self) -> impl Iterator<Item = Role> {
        self.0.iter().filter(|(_, node)| node.is_some()).map(|(&role, _)| role)
    }

    pub fn role(&self, node: usize) -> Option<Role> {
        self.0.iter().find(|(_, pinned)| **pinned == Some(node)).map(|(&role, _)| role)
    }

    /// Whether any joint of such a limb is given.
    pub fn has(&self, kind: Kind) -> bool {
        Side::BOTH.into_iter().flat_map(|side| kind.roles(side)).any(|role| self.node(role).is_some())
    }

    /// The side that a given role puts this limb on.
    pub fn side_of(&self, figure: &Figure, limb: &Limb) -> Option<Side> {
        use Role::*;
        self.0.iter().find_map(|(role, node)| match *role {
            UpperLeg(side)
            | LowerLeg(side)
            | Foot(side)
            | Toes(side)
            | UpperArm(side)
            | LowerArm(side)
            | Hand(side)
            | Finger(side, ..) => limb
                .joints()
                .into_iter()
                .flatten()
                .any(|top| node.is_some_and(|node| figure.tree.under(node, top)))
                .then_some(side),
            Shoulder(side) => figure.tree.under(limb.upper, (*node)?).then_some(side),
            _ => None,
        })
    }

    /// The limbs that fit what is given for one side. Where none does, the given joints make one.
    pub fn narrow(&self, figure: &Figure, limbs: &[Limb], kind: Kind, side: Side) -> Vec<Limb> {
        let given = kind.roles(side).map(|role| self.node(role));
        let fits = |limb: &&Limb| {
            given.iter().zip(limb.joints()).all(|(given, joint)| given.is_none() || *given == joint)
        };
        let mut fitting: Vec<Limb> = limbs.iter().filter(fits).take(200).copied().collect();
        let parent = |node: Option<usize>| figure.tree.skeleton.parent(node?);
        let lower = given[1].or(parent(given[2]).filter(|&lower| Some(lower) != given[0]));
        if let Some(upper) = given[0].or(parent(lower)).filter(|_| fitting.is_empty()) {
            let lower = lower.filter(|&lower| given[1].is_some() || figure.tree.under(lower, upper));
            let end = given[2].or(lower.and_then(|lower| figure.chain(lower).get(1).copied()));
            fitting.push(Limb::through(figure, upper, lower, end));
        }
        fitting
    }

    /// Puts the given roles over the detected ones, and drops detected ones that no longer fit.
    pub fn apply(&self, skeleton: &Skeleton, roles: &mut Roles) -> Result<()> {
        roles.retain(|role, node| {
            !self.0.contains_key(role) && !self.0.values().any(|pinned| *pinned == Some(*node))
        });
        roles.extend(self.0.iter().filter_map(|(&role, &node)| Some((role, node?))));
        let mut found: Vec<_> = roles.keys().copied().collect();
        found.sort_by_key(|&role| carriers(role).count());
        for role in found {
            while let Some((above, top, node)) = out_of_order(skeleton, roles, role) {
                let Some(detected) = [role, above].into_iter().find(|&role| self.node(role).is_none()) else {
                    let (node, top) = (skeleton.label(node), skeleton.label(top));
                    let cause =
                        format!("the map's {role}, {node}, is not a descendant of its {above}, {top}");
                    return Err(Error::new(
                        cause,
                        "correct one of the two, or leave it out to have it detected",
                    ));
                };
                roles.remove(&detected);
            }
        }
        Ok(())
    }
}

/// The roles that must carry `role`, the nearest first.
pub(super) fn carriers(role: Role) -> impl Iterator<Item = Role> {
    use Role::*;
    let carrier = |role: &Role| match *role {
        Spine => Some(Hips),
        Chest => Some(Spine),
        UpperChest => Some(Chest),
        Head => Some(Neck),
        LowerLeg(side) => Some(UpperLeg(side)),
        Toes(side) => Some(Foot(side)),
        UpperArm(side) => Some(Shoulder(side)),
        LowerArm(side) => Some(UpperArm(side)),
        Hand(side) | Finger(side, _, 0) => Some(LowerArm(side)),
        Finger(side, finger, segment) => Some(Finger(side, finger, segment - 1)),
        Neck => Some(Hips),
        Leg(leg, Bone::Lower) => Some(leg.role(Bone::Upper)),
        Leg(leg, Bone::Cannon) => Some(leg.role(Bone::Lower)),
        Leg(leg, Bone::Toes) => Some(leg.foot()),
        Hips | Shoulder(_) | UpperLeg(_) | Foot(_) | Leg(..) | Jaw | Tail | Ear(_) | Wing(_) | Arm(_) => None,
    };
    std::iter::successors(carrier(&role), carrier)
}

/// The nearest role that must carry `role` but does not, with its node and `role`'s.
fn out_of_order(skeleton: &Skeleton, roles: &Roles, role: Role) -> Option<(Role, usize, usize)> {
    let node = *roles.get(&role)?;
    let (above, top) = carriers(role).find_map(|above| Some((above, *roles.get(&above)?)))?;
    (!skeleton.is_under(node, top)).then_some((above, top, node))
}
