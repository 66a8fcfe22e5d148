//! Maps opened files to bodies under the user's map file, and reports what was found.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use wildmatch::WildMatch;

use super::load::{self, Asset};
use crate::error::nearest;
use crate::formats::Detail;
use crate::formats::map_file::{self, MapFile, RigMap};
use crate::rig::map::{self, Overrides};
use crate::rig::{Body, Clip, Leg, Role, Side};
use crate::{Error, Result};

/// The user's map file. The default overrides nothing.
#[derive(Debug, Clone, Default)]
pub(crate) struct Maps {
    path: PathBuf,
    file: MapFile,
    animated: Vec<usize>,
}

impl Maps {
    pub fn read(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::default()) };
        let file = map_file::parse(&load::read(path)?).map_err(|error| error.in_file(path))?;
        Ok(Self { path: path.to_owned(), file, animated: Vec::new() })
    }

    /// A map that is a table in another file.
    pub fn written_in(path: &Path, table: &toml::Table) -> Result<Self> {
        Ok(Self { path: path.to_owned(), file: map_file::from_table(table)?, animated: Vec::new() })
    }

    /// Picks one of several characters by the name of a node, whatever the map file says.
    pub fn with_armature(mut self, node: Option<&str>) -> Self {
        self.file.character.armature = node.map(Into::into).or(self.file.character.armature);
        self
    }

    /// Picks the one of several characters that these clips move.
    pub fn animated_by<'a>(self, clips: impl IntoIterator<Item = &'a Clip>) -> Self {
        Self { animated: map::animated_nodes(clips), ..self }
    }

    /// The body of the character that clips are added to. `clips` are its own, and may be empty.
    pub fn character(&self, asset: &Asset, clips: &[&Clip]) -> Result<Body> {
        self.detect(asset, clips, [&self.file.character])
    }

    /// For a `job` that needs arms and hands.
    pub fn humanoid(&self, asset: &Asset, job: &str) -> Result<Body> {
        let body = self.character(asset, &[])?;
        only_humanoid(&body, job).map_err(|error| error.in_file(&asset.path))?;
        Ok(body)
    }

    /// The body of a file that clips come from. Where several parts match it, the most exact key wins.
    pub fn source(&self, asset: &Asset, clips: &[&Clip]) -> Result<Body> {
        let mut parts: Vec<_> = self.file.sources.iter().filter(|(key, _)| names(key, &asset.path)).collect();
        parts.sort_by_key(|(key, _)| (!key.contains(['*', '?']), key.len()));
        self.detect(asset, clips, parts.into_iter().map(|(_, part)| part))
    }

    /// For a source that was opened without its meshes. It takes their weights to tell a creature's feet from its
    /// controls, so anything but a humanoid is read again with them.
    pub fn source_with_skin(&self, asset: &mut Asset, clips: &[&Clip]) -> Result<Body> {
        let body = self.source(asset, clips);
        if asset.character.skins.is_empty() || body.as_ref().is_ok_and(|body| !body.plan.is_creature()) {
            return body;
        }
        asset.character = Asset::open(&asset.path, Detail::Shape)?.character;
        self.source(asset, clips)
    }

    /// A sentence for each source part that names none of these files, since a mistyped key changes nothing.
    pub fn unused(&self, sources: &[Asset]) -> Vec<String> {
        let unused =
            self.file.sources.keys().filter(|key| !sources.iter().any(|source| names(key, &source.path)));
        unused.map(|key| format!("{}: [sources.{key:?}] matches no source", self.path.display())).collect()
    }

    fn detect<'a>(
        &self,
        asset: &Asset,
        clips: &[&Clip],
        parts: impl IntoIterator<Item = &'a RigMap>,
    ) -> Result<Body> {
        let suggest = |typed: &str, names: &[String]| {
            nearest(typed, names.iter().map(String::as_str)).map(str::to_owned)
        };
        let mut overrides = Overrides { animated: self.animated.clone(), ..Overrides::default() };
        for part in parts {
            part.apply(&asset.character.skeleton, suggest, &mut overrides).map_err(|error| {
                if self.path.as_os_str().is_empty() {
                    return error.in_file(&asset.path);
                }
                Error::new(format!("for {}, {}", asset.path.display(), error.cause()), error.help())
                    .in_file(&self.path)
            })?;
        }
        map::detect(&asset.character, clips, &overrides).map_err(|error| error.in_file(&asset.path))
    }
}

/// Refuses a source whose clips cannot be put on the body.
pub(crate) fn alike(body: &Body, source: &Body) -> Result<()> {
    if body.plan == source.plan {
        return Ok(());
    }
    let cause = format!(
        "it is {}, and the character is {}: no limb of one does the other's work",
        source.plan, body.plan
    );
    let help = format!(
        "give clips of {}, or if either is read wrongly, set its `body` and legs in a --map",
        body.plan
    );
    Err(Error::new(cause, help))
}

pub(crate) fn only_humanoid(body: &Body, job: &str) -> Result<()> {
    if !body.plan.is_creature() {
        return Ok(());
    }
    let help = "give a humanoid; if this is one, set `body = \"humanoid\"` in a map";
    Err(Error::new(format!("it is {}, and {job} needs a humanoid", body.plan), help))
}

/// Whether a source part's key is this file's name, the end of its path, or a glob for either.
fn names(key: &str, path: &Path) -> bool {
    let key = key.replace('\\', "/");
    let pattern = WildMatch::new_case_insensitive(&format!(
        "*/{}",
        key.trim_start_matches("./").trim_start_matches('/')
    ));
    pattern.matches(&format!("/{}", path.to_string_lossy().replace('\\', "/")))
}

/// The detected bodies as a map file for the user to edit.
pub(crate) fn render(character: (&Asset, &Body), sources: &[(&Asset, &Body)]) -> String {
    let keyed = sources.iter().map(|&(asset, body)| {
        let name = asset.path.file_name().unwrap_or_default();
        let shared =
            sources.iter().any(|(other, _)| other.path != asset.path && other.path.file_name() == Some(name));
        let key = if shared { asset.path.as_os_str() } else { name };
        (key.to_string_lossy().into_owned(), (&asset.character.skeleton, body))
    });
    let keyed: BTreeMap<_, _> = keyed.collect();
    let sources = keyed.into_iter().map(|(key, (skeleton, body))| (key, skeleton, body));
    map_file::render((&character.0.character.skeleton, character.1), sources)
}

/// How a rig was understood. It prints as two to four lines.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MapReport {
    /// `humanoid` or `creature`.
    pub body: &'static str,
    /// How many legs it stands on.
    pub legs: u8,
    /// The joint of each role that the rig has, by the role's name in a map file.
    pub roles: BTreeMap<String, MappedJoint>,
    /// The joint that is meant to carry the travel, where there is one.
    pub root: Option<MappedJoint>,
    /// A unit axis of the file.
    pub up: [f32; 3],
    /// The way that the character faces.
    pub forward: [f32; 3],
    /// The floor's level along `up`, in the file's units.
    pub floor: f32,
    /// The body's height without held props, in the file's units.
    pub height: f32,
    /// A guess from the height: `m`, `cm`, `mm` or `units`.
    pub units: &'static str,
    /// What the detection is unsure of, a sentence each.
    pub doubts: Vec<String>,
}

/// A node of the file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MappedJoint {
    /// Its index in the file.
    pub node: usize,
    /// Its name, or `#` and the index where it has none.
    pub name: String,
}

impl MapReport {
    pub(crate) fn new(asset: &Asset, body: &Body) -> Self {
        let joint = |node: usize| MappedJoint { node, name: asset.character.skeleton.label(node) };
        Self {
            body: if body.plan.is_creature() { "creature" } else { "humanoid" },
            legs: 2 * body.plan.pairs(),
            roles: body.roles.iter().map(|(role, &node)| (role.to_string(), joint(node))).collect(),
            root: body.root.map(joint),
            up: body.up.into(),
            forward: body.forward.into(),
            floor: body.floor,
            height: body.height,
            units: match body.height {
                0.2..8.0 => "m",
                90.0..400.0 => "cm",
                900.0..4000.0 => "mm",
                _ => "units",
            },
            doubts: body.doubts.clone(),
        }
    }
}

impl fmt::Display for MapReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name =
            |role: Role| self.roles.get(&role.to_string()).map(|joint| joint.name.escape_debug().to_string());
        let [up, forward] =
            [self.up, self.forward].map(|direction| map_file::direction_text(direction.into()));
        let fingers =
            Role::all().filter(|&role| matches!(role, Role::Finger(_, _, 0)) && name(role).is_some()).count();
        let kind = match self.body {
            "creature" => format!("a creature on {} legs", self.legs),
            _ => format!("{fingers} fingers"),
        };
        write!(f, "{} roles, {kind}; {:.2} {} tall, ", self.roles.len(), self.height, self.units)?;
        writeln!(f, "up {up}, facing {forward}, floor at {:.2}", self.floor)?;
        let both = |role: &dyn Fn(Side) -> Role| {
            Some(format!("{} / {}", name(role(Side::Left))?, name(role(Side::Right))?))
        };
        let landmarks = [
            ("hips", name(Role::Hips)),
            ("head", name(Role::Head)),
            ("tail", name(Role::Tail)),
            both(&Role::Hand).map_or(("arms", both(&Role::UpperArm)), |hands| ("hands", Some(hands))),
            both(&Role::Foot).map_or(("legs", both(&Role::UpperLeg)), |feet| ("feet", Some(feet))),
            ("front feet", both(&|side| Leg { pair: (self.legs / 2).max(2) - 1, side }.foot())),
        ];
        let landmarks = landmarks.into_iter().filter_map(|(what, name)| Some(format!("{what} {}", name?)));
        f.write_str(&landmarks.collect::<Vec<_>>().join(", "))?;
        if !self.doubts.is_empty() {
            write!(f, "\nunsure: {}", self.doubts.join("; ").replace(char::is_control, " "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_key_is_a_name_a_path_or_a_glob() {
        let path = Path::new("mocap/day 1/Walk.FBX");
        for key in ["walk.fbx", "day 1/Walk.FBX", ".\\mocap\\day 1\\Walk.FBX", "*.fbx", "mocap/*", "*"] {
            assert!(names(key, path), "{key}");
        }
        for key in ["alk.fbx", "Walk", "*.bvh", "other/Walk.FBX"] {
            assert!(!names(key, path), "{key}");
        }
    }
}
