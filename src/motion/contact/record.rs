//! What a clip's facts say of its contact, so that the written file can be checked again.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::regions::{BodyRegions, HEAD, Patch, TRUNK, chest_zone, hand_zone};
use crate::rig::props::Prop;
use crate::rig::{Body, Character, Role, Side};

/// The name of the section, and the version that is written.
pub(crate) const SECTION: &str = "contact";
pub(crate) const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub version: u32,
    /// The striking arm.
    pub side: Side,
    /// Whether the other arm is posed too.
    pub both_arms: bool,
    pub striker: Mark,
    /// In a clip with a partner, this is the partner's.
    pub target: Mark,
    /// Between the surfaces, on a 1.8 m character. A hand that grips has none.
    pub clearance_cm: Option<f32>,
    /// When each contact starts and ends, in seconds.
    pub spans: Vec<[f32; 2]>,
    /// Of a strike that starts and ends in the base clip's pose: the seconds between which the arms are more its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub acting: Option<[f32; 2]>,
    /// Whether both feet stay down.
    pub standing: bool,
    /// Which way this character's shield is to look, in its own `[left, up, forward]`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub facing: Option<Vec3>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mark {
    #[serde(flatten)]
    pub part: ContactPart,
    /// The point at which the two meet, in the space of the part's node.
    pub point: Vec3,
}

/// Parts are found anew by a check, which therefore survives tools that reorder nodes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "part", rename_all = "lowercase")]
pub(crate) enum ContactPart {
    /// Props that are fused to one joint share a name.
    Prop {
        name: String,
        vertices: usize,
    },
    Hand {
        side: Side,
    },
    Chest,
    Belly,
    Head,
    Thigh {
        side: Side,
    },
    /// A square in character space, which reaches `half` each way.
    Fixed {
        centre: Vec3,
        normal: Vec3,
        half: f32,
    },
}

impl Record {
    /// Whether the move has posed the arms at that time. On their way to it, they are still partly the base clip's.
    pub fn is_posed(&self, time: f32) -> bool {
        let is_within = |[start, end]: [f32; 2]| (start..=end).contains(&time);
        let is_strike = self.spans.iter().all(|[start, end]| start == end);
        if is_strike { self.acting.is_none_or(is_within) } else { self.spans.iter().copied().any(is_within) }
    }
}

impl ContactPart {
    pub fn of(character: &Character, prop: &Prop) -> Self {
        Self::Prop { name: name_of(character, prop), vertices: prop.vertices.len() }
    }

    pub fn prop<'a>(&self, character: &Character, props: &'a [Prop]) -> Option<&'a Prop> {
        let Self::Prop { name, vertices } = self else { return None };
        let named = props.iter().filter(|prop| name_of(character, prop) == *name);
        named.min_by_key(|prop| prop.vertices.len().abs_diff(*vertices))
    }

    /// The node that it rides on. `None` for a fixed part, and for one that the character lacks.
    pub fn node(&self, character: &Character, body: &Body, props: &[Prop]) -> Option<usize> {
        match *self {
            Self::Prop { .. } => self.prop(character, props).map(|prop| prop.joint),
            Self::Fixed { .. } => None,
            Self::Hand { side } => body.joint(hand_zone(body, side)),
            Self::Chest => body.joint(chest_zone(body)),
            Self::Belly => body.joint(Role::Spine).or(Some(body.hips())),
            Self::Head => body.joint(Role::Head),
            Self::Thigh { side } => body.joint(Role::UpperLeg(side)),
        }
    }

    /// Its triangles, and its [`node`](Self::node).
    pub fn locate(
        &self,
        character: &Character,
        body: &Body,
        flesh: &BodyRegions,
        props: &[Prop],
    ) -> Option<(Patch, usize)> {
        let patch = match *self {
            Self::Prop { .. } | Self::Fixed { .. } => Patch::of(self.prop(character, props)?),
            Self::Hand { side } => flesh.patch(&[hand_zone(body, side)]),
            Self::Chest | Self::Belly => flesh.patch(&TRUNK),
            Self::Head => flesh.patch(&HEAD),
            Self::Thigh { side } => flesh.patch(&[Role::UpperLeg(side)]),
        };
        Some((patch, self.node(character, body, props)?))
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Prop { name, .. } => name.clone(),
            Self::Hand { side } => format!("the {side} hand"),
            Self::Chest => "the chest".to_owned(),
            Self::Belly => "the belly".to_owned(),
            Self::Head => "the head".to_owned(),
            Self::Thigh { side } => format!("the {side} thigh"),
            Self::Fixed { centre, .. } => format!("the point [{}, {}, {}]", centre.x, centre.y, centre.z),
        }
    }
}

/// The name of its node, or of the nearest one above it where an optimiser has left that one without.
pub(crate) fn name_of(character: &Character, prop: &Prop) -> String {
    let skeleton = &character.skeleton;
    let mut above =
        skeleton.lineage(prop.node).take_while(|&node| node == prop.node || !skeleton.nodes[node].is_joint);
    skeleton.label(above.find(|&node| !skeleton.nodes[node].name.is_empty()).unwrap_or(prop.node))
}
