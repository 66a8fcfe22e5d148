//! Facts about a clip, as stored in its animation's `extras.clipwright`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Leg, Side};

/// What a game needs to know to play a clip. Lengths are in the character's own units, which glTF calls metres.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ClipFacts {
    /// The version of this format.
    pub version: u32,
    /// Whether the last pose runs on into the first.
    #[serde(rename = "loop")]
    pub looping: bool,
    /// Ground covered per gait cycle (a step of each foot), also when the clip plays in place. 0 without a gait.
    pub stride_m: f32,
    /// Gait cycles in the clip.
    pub cycles: f32,
    /// What a creature's gait is called. `None` for a humanoid, and without a gait.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gait_name: Option<GaitName>,
    /// Ground covered per second.
    pub speed_m_s: f32,
    /// The direction of travel: 0 is forward, 90 the character's left. `None` for a clip that goes nowhere.
    pub heading_deg: Option<f32>,
    /// Whether the keys themselves move the character over that ground.
    pub travels: bool,
    /// Whether clipwright planted the feet.
    pub planted: bool,
    /// When each foot is on the ground, in order of time.
    pub footfalls: Vec<Footfall>,
    /// Named moments, in order of time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Event>,
    /// Named curves, as `[seconds, value]` keys joined by straight lines.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub curves: BTreeMap<String, Vec<[f32; 2]>>,
    /// The character that the figures were measured on. It lives here because nothing else in the file may change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) body: Option<BodyFacts>,
    /// Sections that single features own, and whatever a later version adds.
    #[serde(flatten)]
    pub(crate) more: BTreeMap<String, serde_json::Value>,
}

impl Default for ClipFacts {
    fn default() -> Self {
        Self {
            version: 1,
            looping: false,
            stride_m: 0.0,
            cycles: 0.0,
            gait_name: None,
            speed_m_s: 0.0,
            heading_deg: None,
            travels: false,
            planted: false,
            footfalls: Vec::new(),
            events: Vec::new(),
            curves: BTreeMap::new(),
            body: None,
            more: BTreeMap::new(),
        }
    }
}

/// One stay of a foot on the ground.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Footfall {
    /// The side that the foot is on.
    pub foot: Side,
    /// Its pair of legs, counted from the hindmost, which is 0.
    #[serde(default, skip_serializing_if = "is_hindmost")]
    pub pair: u8,
    /// When it lands.
    pub start_s: f32,
    /// When it lifts. Less than `start_s` where the stay runs over the seam of a loop.
    pub end_s: f32,
}

fn is_hindmost(pair: &u8) -> bool {
    *pair == 0
}

impl Footfall {
    pub(crate) fn new(leg: Leg, start_s: f32, end_s: f32) -> Self {
        Self { foot: leg.side, pair: leg.pair, start_s, end_s }
    }

    pub(crate) fn leg(&self) -> Leg {
        Leg { pair: self.pair, side: self.foot }
    }
}

/// The order in which a creature's feet land.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GaitName {
    /// Left and right take turns, and each foot is down for over half the time.
    Walk,
    /// Diagonal feet land together.
    Trot,
    /// The feet of one side land together.
    Pace,
    /// The hind feet land one soon after the other, and then the front ones. A canter and a bound count too.
    Gallop,
    /// On two legs or on more than four, with all of them in the air between steps.
    Run,
}

impl std::fmt::Display for GaitName {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A named moment, such as a strike.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// What happens.
    pub name: String,
    /// Seconds from the start of the clip.
    pub time_s: f32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct BodyFacts {
    pub height_m: f32,
    pub floor_m: f32,
    pub up: [f32; 3],
    pub forward: [f32; 3],
    /// Every role but the fingers, plus `root` where there is one.
    pub joints: BTreeMap<String, JointFacts>,
}

/// The index is exact for the file as written; the name outlives tools that reorder nodes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct JointFacts {
    pub node: usize,
    pub name: String,
}
