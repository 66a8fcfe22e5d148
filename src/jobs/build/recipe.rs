//! What a recipe says. The comments on these fields are the descriptions in its JSON Schema.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Edits, RootMotion, SecondaryMotion};

/// A clipwright recipe: characters, and the clips and sounds that they get. Paths are relative to this file.
#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct Recipe {
    /// The version of this format.
    #[expect(dead_code, reason = "the reader checks it before anything else")]
    version: Option<u32>,
    /// The folder to write to. By default `build`.
    pub output: Option<String>,
    /// What becomes of the travel of retargeted clips. By default `keep`.
    pub root: Option<RootMotion>,
    /// Thin, quantise and meshopt-encode the new keys. The game's loader then needs a meshopt decoder.
    pub compress: Option<bool>,
    /// The characters, each under the name that its output files get: `hero = "hero.glb"`, or a table.
    #[serde(deserialize_with = "named")]
    #[schemars(with = "BTreeMap<String, Short<Character>>")]
    pub characters: IndexMap<String, Character>,
    /// The new clips by name: `walk = "Walking.fbx"`, or a table.
    #[serde(default, deserialize_with = "named")]
    #[schemars(with = "Option<BTreeMap<String, Short<Clip>>>")]
    pub clips: IndexMap<String, Clip>,
    /// More clips to retarget under their own names, each `FILE[::CLIP]`. FILE may be a folder, CLIP a glob.
    #[serde(default)]
    pub include: Vec<String>,
    /// Which clip plays each part in the runtime. By default, the clip that is named after the part.
    #[serde(default)]
    pub slots: BTreeMap<Slot, String>,
    /// Hit sounds by name: `hit = "hits/"`, or a table.
    #[serde(default, deserialize_with = "named")]
    #[schemars(with = "Option<BTreeMap<String, Short<Sound>>>")]
    pub sounds: IndexMap<String, Sound>,
    /// Limits for the checks: the path of a criteria file, or a table with the same contents.
    #[schemars(with = "Option<Short<BTreeMap<String, serde_json::Value>>>")]
    pub criteria: Option<Short<toml::Table>>,
    /// Programs to run once the outputs are in place. They run only with `--allow-run`.
    #[serde(default)]
    pub steps: Vec<Step>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct Character {
    /// The rigged character: GLB, glTF, VRM or FBX.
    pub file: String,
    /// Its height in the game, in metres. By default the model keeps its size.
    pub height: Option<f32>,
    /// Props to put on it before it gets its clips, each `FILE=>SLOT` with any overrides after commas.
    #[serde(default)]
    pub equip: Vec<String>,
    /// What its capes, tails and hair do. By default `give-way`.
    pub secondary: Option<SecondaryMotion>,
    /// By the name or glob of one of a chain's nodes: from 0, limp, to 1, which turns that chain off.
    #[serde(default)]
    pub stiffness: BTreeMap<String, f32>,
    /// The names or globs of the recipe's clips that it gets. By default all of them.
    pub clips: Option<Vec<String>>,
    /// The names or globs of clips that it does not get, included ones too.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// The prop that strikes in its moves. It goes before a move's own `striker`.
    pub striker: Option<String>,
    /// The prop that its moves strike or hold. It goes before a move's own `target`.
    pub target: Option<String>,
    /// Whether its new keys are compressed. By default as the recipe says.
    pub compress: Option<bool>,
    /// Slots of its own, which go before the recipe's. They may name clips that it already has.
    #[serde(default)]
    pub slots: BTreeMap<Slot, String>,
    /// Let a new clip take the place of the character's clip of the same name.
    #[serde(default)]
    pub replace: bool,
    /// Overrides any part of what is detected: the path of a map file, or a table with the same contents.
    #[schemars(with = "Option<Short<BTreeMap<String, serde_json::Value>>>")]
    pub map: Option<Short<toml::Table>>,
    /// A rig file, which declares spring legs.
    pub rig: Option<String>,
    /// `false` leaves the springs' grounding and compression to the runtime.
    pub bake: Option<bool>,
    /// Nodes whose meshes are not planted, checked or drawn, and which the runtime hides.
    #[serde(default)]
    pub ignore: Vec<String>,
    /// In a file with several characters, a node of this one: its armature, a joint or a mesh.
    pub armature: Option<String>,
    /// Another of the recipe's characters, a creature. This one gets a clip `ride-NAME` for each clip of that one.
    pub mount: Option<String>,
    /// A node of the mount that the seat is over. By default it is in the dip of the back.
    pub seat: Option<String>,
    /// Criteria of its own, instead of the recipe's.
    #[schemars(with = "Option<Short<BTreeMap<String, serde_json::Value>>>")]
    pub criteria: Option<Short<toml::Table>>,
    /// More files to write for engines, as in `[{ for = "unreal" }]`.
    #[serde(default)]
    pub export: Vec<Export>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct Clip {
    /// Where the motion comes from: `FILE[::CLIP]`, naming one clip.
    pub from: Option<String>,
    /// Copy it key for key from a file with the same skeleton, instead of retargeting it.
    #[serde(default)]
    pub graft: bool,
    /// What becomes of its travel. By default as the recipe says.
    pub root: Option<RootMotion>,
    /// `false` leaves the feet where the rotations put them.
    pub plant: Option<bool>,
    /// A file that shows the source's skeleton in a T-pose or A-pose, for a source that holds none.
    pub source_pose: Option<String>,
    #[serde(flatten)]
    pub edits: Edits,
    /// Instead of `from`, a contact move: a built-in one such as `shield-bash`, or a move file.
    #[serde(rename = "move")]
    pub contact_move: Option<String>,
    /// The move's base: the name of a clip, or `FILE[::CLIP]`. By default the idle.
    pub over: Option<String>,
    /// The prop that strikes in the move, or `leftHand` or `rightHand`.
    pub striker: Option<String>,
    /// The prop that the move strikes or holds.
    pub target: Option<String>,
    /// One of the recipe's sounds, which the runtime plays at each strike.
    pub sound: Option<String>,
    /// Seconds after a group's action ends before a unit takes it again. By default 1. One-shots have none.
    pub cooldown: Option<f32>,
    /// Another of the recipe's clips, such as `hit` or `death`, that this one takes turns with in the runtime.
    pub alternative_to: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct Sound {
    /// Raw takes of one hit: WAV, Ogg, MP3 or FLAC files, or folders of them.
    pub from: Short<Vec<String>>,
    /// How many hits are layered into the sound of a whole rank. By default 8, and 0 for none.
    pub rank: Option<u32>,
    /// How loud the runtime plays it. By default 1.
    pub volume: Option<f32>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct Export {
    /// The engine: `unreal` writes NAME.fbx, `godot` NAME.godot.glb, and `vrm` NAME.vrma.
    #[serde(rename = "for")]
    pub engine: Target,
    /// Unreal and VRM: the names or globs of the clips to write. By default all.
    #[serde(default)]
    pub clips: Vec<String>,
    /// Unreal: frames per second.
    pub fps: Option<u32>,
    /// Unreal: one file per clip, beside one that holds the mesh.
    #[serde(default)]
    pub split: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Target {
    Unreal,
    Godot,
    Vrm,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct Step {
    /// The program and its arguments. No shell reads them. `{output}` and `{folder}` stand for the output folder
    /// and the recipe's.
    pub run: Vec<String>,
    /// The files that it must write. They are deleted before it runs.
    pub outputs: Vec<String>,
    /// The seconds after which it is stopped and has failed. By default 600.
    pub timeout_s: Option<f32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(in crate::jobs) enum Slot {
    Idle,
    Walk,
    Run,
    Left,
    Right,
    Back,
    RunLeft,
    RunRight,
    RunBack,
    Jump,
    Guard,
    Death,
    TurnLeft,
    TurnRight,
}

impl Slot {
    pub const ALL: [Self; 14] = {
        use Slot::*;
        [
            Idle, Walk, Run, Left, Right, Back, RunLeft, RunRight, RunBack, Jump, Guard, Death, TurnLeft,
            TurnRight,
        ]
    };

    /// As the runtime spells it.
    pub fn key(self) -> String {
        let name = format!("{self:?}");
        name[..1].to_lowercase() + &name[1..]
    }

    pub fn is_gait(self) -> bool {
        (Self::Walk..=Self::RunBack).contains(&self)
    }

    /// 1 for a turn to the left, and -1 for one to the right.
    pub fn turn_sign(self) -> Option<f32> {
        match self {
            Self::TurnLeft => Some(1.0),
            Self::TurnRight => Some(-1.0),
            _ => None,
        }
    }

    /// Whether a clip is named after it, in any letter case and with any separator.
    pub fn answers_to(self, clip: &str) -> bool {
        clip.replace(['-', '_', ' '], "").eq_ignore_ascii_case(&self.key())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum Short<T> {
    Path(String),
    Full(T),
}

impl Clip {
    pub fn is_retargeted(&self) -> bool {
        self.from.is_some() && !self.graft
    }
}

impl Sound {
    pub fn takes(&self) -> &[String] {
        match &self.from {
            Short::Path(path) => std::slice::from_ref(path),
            Short::Full(paths) => paths,
        }
    }
}

impl From<String> for Character {
    fn from(file: String) -> Self {
        Self { file, ..Self::default() }
    }
}

impl From<String> for Clip {
    fn from(from: String) -> Self {
        Self { from: Some(from), ..Self::default() }
    }
}

impl From<String> for Sound {
    fn from(from: String) -> Self {
        Self { from: Short::Path(from), rank: None, volume: None }
    }
}

fn named<'de, D: Deserializer<'de>, T: Deserialize<'de> + From<String>>(
    from: D,
) -> Result<IndexMap<String, T>, D::Error> {
    let full = |(name, entry)| match entry {
        Short::Path(path) => (name, T::from(path)),
        Short::Full(table) => (name, table),
    };
    Ok(IndexMap::<String, Short<T>>::deserialize(from)?.into_iter().map(full).collect())
}
