//! What a move file says.
//!
//! Directions and places are `[toward the striking side, up, forward]` in the chest's frame, so that one file
//! serves left-handed and right-handed characters. Places are in arm lengths. A prop or a partner is faced by the
//! character's own forward instead, however the chest is turned.

use glam::Vec3;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};

use crate::rig::Side;

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Move {
    /// The built-in's name, or the file's stem.
    #[serde(default)]
    pub name: String,
    #[serde(default, rename = "version")]
    _version: i64,
    pub striker: Striker,
    pub target: Target,
    /// Exactly one of `strike` and `hold` is there.
    pub strike: Option<Strike>,
    pub hold: Option<Hold>,
    #[serde(default)]
    pub accents: Accents,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Striker {
    #[serde(rename = "use", deserialize_with = "any_case")]
    pub kind: StrikerKind,
    #[serde(default, deserialize_with = "some_case")]
    pub hand: Option<Side>,
    pub node: Option<String>,
    /// Where the blade or the fingers should point at contact.
    pub pointing: Option<Vec3>,
    #[serde(default, deserialize_with = "any_case")]
    pub with: Landing,
}

/// The part of a prop that lands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Landing {
    #[default]
    Flat,
    Edge,
    Point,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum StrikerKind {
    #[default]
    Prop,
    Palm,
    Fist,
    /// A hand that closes round the target's handle.
    Grip,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Target {
    #[serde(rename = "use", deserialize_with = "any_case")]
    pub kind: TargetKind,
    pub node: Option<String>,
    /// Whether it is another character's. The vectors that present it are then in that one's own terms.
    #[serde(default)]
    pub partner: bool,
    /// Where the other arm presents it, from between the shoulders.
    pub present: Option<Vec3>,
    /// Which way its struck face should look.
    pub facing: Option<Vec3>,
    /// Where a presented blade, or the fingers of a presented palm, should point.
    pub pointing: Option<Vec3>,
    /// From the middle of that face, in fractions of the way to its rim.
    #[serde(default)]
    pub offset: Vec3,
    /// In centimetres of a 1.8 m character.
    #[serde(default = "one")]
    pub clearance_cm: f32,
    /// How much of the swing the other arm mirrors.
    #[serde(default)]
    pub mirror: f32,
    /// A fixed target's place and normal, in the file's own space and units.
    pub at: Option<Vec3>,
    pub normal: Option<Vec3>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TargetKind {
    #[default]
    Prop,
    /// The other hand's.
    Palm,
    Chest,
    Belly,
    Head,
    Thigh,
    Point,
    Surface,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Strike {
    pub count: usize,
    pub rise_s: f32,
    pub fall_s: f32,
    pub rebound_s: f32,
    /// The fall covers `time ^ power` of the way.
    pub power: f32,
    /// When the first strike lands. By default the clip starts with a rise.
    pub first_s: Option<f32>,
    /// Where the wrist goes between strikes, from its shoulder. By default it backs straight off the face.
    pub wind_up: Option<Vec3>,
    /// Where the blade or the fingers point there.
    pub wind_up_pointing: Option<Vec3>,
    /// How far off the face the striker is before the slap.
    pub cock_deg: f32,
}

impl Default for Strike {
    fn default() -> Self {
        Self {
            count: 1,
            rise_s: 0.3,
            fall_s: 0.167,
            rebound_s: 0.133,
            power: 2.2,
            first_s: None,
            wind_up: None,
            wind_up_pointing: None,
            cock_deg: 30.0,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Hold {
    /// Holds for the whole base clip, at its own pace. The times below then do not apply.
    pub throughout: bool,
    pub reach_s: f32,
    pub hold_s: f32,
    /// With 0 the clip ends in the hold.
    pub release_s: f32,
    /// How often the target is moved up and down meanwhile, and how far each way.
    pub shakes: usize,
    pub shake_cm: f32,
}

impl Default for Hold {
    fn default() -> Self {
        Self { throughout: false, reach_s: 0.5, hold_s: 1.4, release_s: 0.5, shakes: 0, shake_cm: 4.0 }
    }
}

/// What the body adds, most at contact.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Accents {
    pub twist_deg: f32,
    pub lean_deg: f32,
    pub nod_deg: f32,
    pub dip_cm: f32,
}

impl Move {
    /// A second hand on a prop, throughout a clip.
    pub fn two_handed() -> Self {
        let striker = Striker { kind: StrikerKind::Grip, ..Striker::default() };
        Self { striker, hold: Some(Hold { throughout: true, ..Hold::default() }), ..Self::default() }
    }

    pub fn is_fixed(&self) -> bool {
        matches!(self.target.kind, TargetKind::Point | TargetKind::Surface)
    }

    /// Whether its strikes start from the base pose and return to it, rather than loop among themselves.
    pub fn returns(&self) -> bool {
        self.is_fixed() || self.target.partner
    }

    pub fn is_throughout(&self) -> bool {
        self.hold.as_ref().is_some_and(|hold| hold.throughout)
    }

    pub fn is_grip(&self) -> bool {
        self.striker.kind == StrikerKind::Grip
    }
}

fn one() -> f32 {
    1.0
}

/// A word in any letter case.
fn any_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(word: D) -> Result<T, D::Error> {
    T::deserialize(String::deserialize(word)?.to_lowercase().into_deserializer())
}

fn some_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(word: D) -> Result<Option<T>, D::Error> {
    any_case(word).map(Some)
}
