//! What an inventory says. Lengths are in each file's own units, which glTF and our FBX reader call metres.

use std::path::PathBuf;

use serde::Serialize;

use crate::{MapReport, Variation};

/// What [`inspect`](super::inspect) found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct InspectReport {
    /// In the order of the arguments, and by name within a folder.
    pub files: Vec<InspectedFile>,
    /// The files, grouped by their joints' names and hierarchy.
    pub skeletons: Vec<SkeletonGroup>,
    /// The moves that are there more than once.
    pub duplicates: Vec<DuplicateGroup>,
    /// The files of a folder that could not be read.
    pub errors: Vec<UnreadFile>,
}

/// One file.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct InspectedFile {
    /// Where it is.
    pub file: PathBuf,
    /// Its size.
    pub bytes: usize,
    /// The BLAKE3 hash of its bytes, in hexadecimal.
    pub hash: String,
    /// The glTF extensions that it uses.
    pub extensions: Vec<String>,
    /// An index into the report's `skeletons`. `None` for a file with neither joints nor clips.
    pub skeleton: Option<usize>,
    /// How many of its nodes are joints.
    pub joints: usize,
    /// Over all its meshes.
    pub vertices: usize,
    /// The body's height, without held props. `None` unless it is a humanoid or a creature.
    pub height_m: Option<f32>,
    /// Which joint has which role, and how the body stands. `None` unless it is a humanoid or a creature.
    pub map: Option<MapReport>,
    /// Why there is no map.
    pub unmapped: Option<String>,
    /// What it holds or wears, held things first.
    pub props: Vec<InspectedProp>,
    /// The capes, tails and hair that get secondary motion, each as its nodes from the top down.
    pub chains: Vec<Vec<String>>,
    /// The text of a rig file for `add --rig`, where the legs look like springs.
    pub proposed_rig: Option<String>,
    /// The nodes that have a mesh, by the names that `--ignore` takes.
    pub meshes: Vec<String>,
    /// The characters among the files that take all its clips by `graft`, up to the first 20.
    pub grafts_onto: Vec<PathBuf>,
    /// Its clips.
    pub clips: Vec<InspectedClip>,
    /// What else the user should know, a sentence each.
    pub notes: Vec<String>,
}

/// A thing that a character holds or wears.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct InspectedProp {
    /// What to name it by: its mesh's node, or its joint where it is fused into the skin.
    pub node: String,
    /// `fused` into the body's mesh, a `skinned` mesh of its own, or a `rigid` mesh parented to a joint.
    pub mount: &'static str,
    /// The role of the joint that carries it.
    pub holder: Option<String>,
    /// How many it has.
    pub vertices: usize,
    /// Its extent along its principal axes, longest first.
    pub size_m: [f32; 3],
    /// Whether it is broad and thin, like a shield.
    pub plate: bool,
    /// Empty for a prop that keeps its shape. Otherwise it needs new weights, and these joints pull on it.
    pub pulled_by: Vec<String>,
}

/// One clip. Fields that [`ClipFacts`](crate::ClipFacts) has too mean the same.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct InspectedClip {
    /// The name that it is picked and added by.
    pub name: String,
    /// From its first key to its last.
    pub duration_s: f32,
    /// Keys a second in its busier channels. `None` for a single pose.
    pub fps: Option<f32>,
    /// Whether the last pose runs on into the first.
    #[serde(rename = "loop")]
    pub looping: bool,
    /// Which way it covers ground, by its keys or by its feet.
    pub direction: Direction,
    /// The direction in degrees: 0 is forward, 90 the character's left.
    pub heading_deg: Option<f32>,
    /// Whether the keys themselves move the character over that ground.
    pub travels: bool,
    /// How far its keys carry the hips over the ground.
    pub travel_m: f32,
    /// Ground covered per second.
    pub speed_m_s: f32,
    /// Ground covered per gait cycle. 0 without a gait, and for a rig with no body.
    pub stride_m: f32,
    /// What a creature's gait is called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gait_name: Option<crate::GaitName>,
    /// The lowest and the highest that the pelvis is above the ground.
    pub pelvis_m: Option<[f32; 2]>,
    /// The same, as fractions of its height in the skeleton's idle, or standing straight if there is no idle.
    pub pelvis_of_idle: Option<[f32; 2]>,
    /// Whether it stands on its feet with the pelvis under 75% of that height.
    pub deep_crouch: bool,
    /// When its hardest strike lands, if it looks like an attack.
    pub impact_s: Option<f32>,
    /// The role of the hand or foot that strikes.
    pub striker: Option<String>,
}

/// Which way a clip covers ground, as its character sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Direction {
    /// Within 45° of straight ahead.
    Forward,
    /// To its own left.
    Left,
    /// To its own right.
    Right,
    /// Within 45° of straight back.
    Backward,
    /// It goes nowhere.
    InPlace,
}

/// Files whose joints have the same names and hierarchy.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SkeletonGroup {
    /// How many joints each has.
    pub joints: usize,
    /// In the report's order.
    pub files: Vec<PathBuf>,
}

/// Clips that [`compare`](crate::compare) takes for one move, or for its mirror image.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DuplicateGroup {
    /// Two or more.
    pub clips: Vec<Duplicate>,
}

/// One clip of a [`DuplicateGroup`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Duplicate {
    /// Its file.
    pub file: PathBuf,
    /// Its name.
    pub name: String,
    /// What sets it apart from the group's first clip.
    pub differs_only_in: Vec<Variation>,
}

/// A file that was left out of the inventory.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct UnreadFile {
    /// Where it is.
    pub file: PathBuf,
    /// What is wrong with it.
    pub cause: String,
    /// What to do about it.
    pub help: String,
}
