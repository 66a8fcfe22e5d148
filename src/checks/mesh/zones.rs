//! Which part of the body a vertex belongs to.

use glam::Vec3;

use crate::measure::anatomy::Anatomy;
use crate::rig::{Body, Bone, Role, Side};

/// Metres. A human's skull is within this of its centre, which is this far above the head joint.
const SKULL: (f32, f32) = (0.16, 0.07);
/// Metres from the spine within which a human's trunk lies, and within which an extra joint moves flesh.
const TRUNK: f32 = 0.25;
const EXTRA_JOINT: f32 = 0.12;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::checks) enum Zone {
    Trunk,
    Head,
    /// The legs of one side share their zones.
    Thigh(Side),
    /// With the foot.
    Shin(Side),
    UpperArm(Side),
    /// With the hand.
    Forearm(Side),
    /// A prop in that hand or on that arm.
    Held(Side),
    /// On the rig, but carried by no joint of the body.
    Loose,
    /// Off the rig, such as a pedestal or a helper object.
    Scenery,
}

impl Zone {
    /// All but the arms and what they hold.
    pub const CORE: [Self; 6] = [
        Self::Trunk,
        Self::Head,
        Self::Thigh(Side::Left),
        Self::Thigh(Side::Right),
        Self::Shin(Side::Left),
        Self::Shin(Side::Right),
    ];

    pub fn is_body(self) -> bool {
        !matches!(self, Self::Held(_) | Self::Loose | Self::Scenery)
    }

    pub fn leg(self) -> Option<Side> {
        if let Self::Thigh(side) | Self::Shin(side) = self { Some(side) } else { None }
    }

    pub fn arm(self) -> Option<Side> {
        if let Self::UpperArm(side) | Self::Forearm(side) | Self::Held(side) = self {
            Some(side)
        } else {
            None
        }
    }

    /// A triangle between two zones goes to the one nearer the trunk, but a shoulder's goes to the arm.
    pub(super) fn of_triangle(corners: [Self; 3]) -> Self {
        let [a, b, c] = corners;
        match corners.iter().find_map(|zone| zone.arm()) {
            Some(side) if corners.iter().any(|zone| zone.arm() != Some(side)) => Self::UpperArm(side),
            None if a.leg() != b.leg() || a.leg() != c.leg() => Self::Trunk,
            _ => a.min(b).min(c),
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Trunk => "trunk".to_owned(),
            Self::Head => "head".to_owned(),
            Self::Thigh(side) => format!("{side} thigh"),
            Self::Shin(side) => format!("{side} shin or foot"),
            Self::UpperArm(side) => format!("{side} upper arm"),
            Self::Forearm(side) => format!("{side} forearm or hand"),
            Self::Held(side) => format!("prop in the {side} hand"),
            Self::Loose | Self::Scenery => "loose part".to_owned(),
        }
    }
}

pub(super) struct Layout {
    /// Per node.
    zones: Vec<Zone>,
    /// Per node, whether it is beside the body's own chains, as a cape's joints or a rigid helmet are.
    extra: Vec<bool>,
    spine: [Vec3; 2],
    skull: Vec3,
    /// A creature has no usual shape that a hat or a cape could stand off from.
    is_creature: bool,
}

impl Layout {
    pub fn new(body: &Body, anatomy: &Anatomy) -> Self {
        let skeleton = &body.tree;
        let (mut own, mut extra) = (vec![None; skeleton.len()], vec![true; skeleton.len()]);
        let pelvis = skeleton.lineage(body.hips()).take_while(|&node| Some(node) != body.root);
        let pelvis: Vec<_> = pelvis.filter(|&node| skeleton.nodes[node].is_joint).collect();
        for (&role, &node) in &body.roles {
            skeleton.lineage(node).for_each(|above| extra[above] = false);
            own[node] = Some(match role {
                Role::Head | Role::Jaw | Role::Ear(_) => Zone::Head,
                _ if let Some((leg, Bone::Upper)) = role.leg() => Zone::Thigh(leg.side),
                _ if let Some((leg, _)) = role.leg() => Zone::Shin(leg.side),
                Role::UpperArm(side) => Zone::UpperArm(side),
                Role::LowerArm(side) | Role::Hand(side) | Role::Finger(side, ..) => Zone::Forearm(side),
                _ => Zone::Trunk,
            });
        }
        let zone = |node: usize| {
            let on_rig = || skeleton.lineage(node).any(|above| skeleton.nodes[above].is_joint);
            skeleton.lineage(node).find_map(|above| own[above]).unwrap_or_else(|| match () {
                () if pelvis.contains(&node) => Zone::Trunk,
                () if on_rig() => Zone::Loose,
                () => Zone::Scenery,
            })
        };
        let [left, right] = Side::BOTH.map(|side| anatomy.segment(Role::UpperArm(side)).place);
        let head = body.joint(Role::Head).map(|head| anatomy.to_body.transform_point3(body.position(head)));
        let head = head.unwrap_or(left.midpoint(right) + 2.0 * SKULL.1 * Vec3::Y);
        Self {
            zones: (0..skeleton.len()).map(zone).collect(),
            extra,
            spine: [anatomy.pelvis(), head],
            skull: head + SKULL.1 * Vec3::Y,
            is_creature: body.plan.is_creature(),
        }
    }

    pub fn zone(&self, anatomy: &Anatomy, owner: usize, position: Vec3, is_held: bool) -> Zone {
        match self.zones[owner] {
            Zone::UpperArm(side) | Zone::Forearm(side) if is_held => Zone::Held(side),
            Zone::UpperArm(side) if anatomy.is_past_missing_elbow(side, position) => Zone::Forearm(side),
            zone => zone,
        }
    }

    /// A hat that is fused into the skin differs from the head only by standing off from it.
    pub fn is_worn(&self, zone: Zone, owner: usize, position: Vec3) -> bool {
        let ([pelvis, head], reach) = (self.spine, if self.extra[owner] { EXTRA_JOINT } else { TRUNK });
        let along = (position - pelvis).dot(head - pelvis) / pelvis.distance_squared(head).max(1e-6);
        match zone {
            Zone::Head | Zone::Trunk if self.is_creature => false,
            Zone::Head => position.distance(self.skull) > SKULL.0,
            Zone::Trunk => position.distance(pelvis.lerp(head, along.clamp(0.0, 1.0))) > reach,
            _ => zone == Zone::Loose,
        }
    }
}
