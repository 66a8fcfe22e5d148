//! Who plays which part in a move. Pairs of values are of the striker's character and the target's, which are one
//! unless the move has a partner.

use glam::Quat;

use super::moves::{Move, TargetKind};
use super::record::ContactPart;
use crate::body::BodyModel;
use crate::body::target_rig::TargetRig;
use crate::rig::props::Prop;
use crate::rig::{Role, Side};

/// How far a fixed point and a fixed surface reach each way, in centimetres.
const POINT_CM: f32 = 1.0;
const SURFACE_CM: f32 = 30.0;

#[derive(Clone, Copy)]
pub(crate) struct Cast<'a> {
    /// The striking arm, and the one that would carry the target.
    pub sides: [Side; 2],
    /// Every prop of each character, and those that the move uses.
    pub props: [&'a [Prop]; 2],
    pub striker: Option<&'a Prop>,
    pub target: Option<&'a Prop>,
    /// What the hands of two partners hold while they meet.
    pub burdens: [Option<&'a Prop>; 2],
}

/// A character in a move.
#[derive(Clone, Copy)]
pub(super) struct Actor<'a> {
    pub model: &'a BodyModel<'a>,
    /// The model's, or for a partner a copy in the lead's metres.
    pub rig: &'a TargetRig<'a>,
    /// From the character's own axes into its chest's frame, where the move is to face the enemy.
    pub forward: Quat,
}

impl<'a> Cast<'a> {
    /// On one character, whose `side` strikes.
    pub fn alone(side: Side, props: &'a [Prop], striker: Option<&'a Prop>, target: Option<&'a Prop>) -> Self {
        Self { sides: [side, side.other()], props: [props; 2], striker, target, burdens: [None; 2] }
    }

    /// The arm that can wield a prop.
    pub fn hand_of(prop: &Prop) -> Option<Side> {
        prop.side().filter(|&side| prop.holder != Some(Role::UpperArm(side)))
    }

    /// The striker and the target.
    pub(super) fn parts(&self, [lead, other]: &[Actor; 2], script: &Move) -> [ContactPart; 2] {
        let (side, target, body) = (self.sides[0], &script.target, lead.rig.body);
        let fixed = |reach_cm: f32| {
            let centre = target.at.unwrap_or_default();
            let normal = target.normal.unwrap_or(body.position(body.roles[&Role::UpperArm(side)]) - centre);
            ContactPart::Fixed {
                centre,
                normal: normal.normalize_or(-body.forward),
                half: reach_cm * body.cm(),
            }
        };
        let target = match (self.target, target.kind) {
            (Some(prop), _) => ContactPart::of(other.rig.character, prop),
            (_, TargetKind::Palm | TargetKind::Prop) => ContactPart::Hand { side: self.sides[1] },
            (_, TargetKind::Chest) => ContactPart::Chest,
            (_, TargetKind::Belly) => ContactPart::Belly,
            (_, TargetKind::Head) => ContactPart::Head,
            (_, TargetKind::Thigh) => ContactPart::Thigh { side },
            (_, TargetKind::Point) => fixed(POINT_CM),
            (_, TargetKind::Surface) => fixed(SURFACE_CM),
        };
        let striker = self.striker.map(|prop| ContactPart::of(lead.rig.character, prop));
        [striker.unwrap_or(ContactPart::Hand { side }), target]
    }
}
