//! The map file: TOML that overrides any part of a detected body, for a character and for its sources.

use std::collections::BTreeMap;
use std::fmt::Write;

use glam::Vec3;
use serde::Deserialize;
use toml::Value;

use crate::rig::map::Overrides;
use crate::rig::{Body, Role, Skeleton};
use crate::{Error, Result};

const VERSION: i64 = 1;
const AXES: [(&str, Vec3); 3] = [("X", Vec3::X), ("Y", Vec3::Y), ("Z", Vec3::Z)];
const HEADER: &str = "\
# Which joint is what. Pass this file back with --map; whatever you delete is detected again.
# A joint is a node's name in quotes, or its index. `false` leaves a role empty.
# Directions and lengths are in each file's own space and units.
";
const LAYOUT: &str =
    "roles go under [character.roles] or [sources.\"FILE\".roles]; --save-map writes a file to start from";

/// Picks the name that a mistyped one was likeliest meant to be.
pub(crate) type Suggest = fn(&str, &[String]) -> Option<String>;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MapFile {
    #[serde(rename = "version")]
    _version: Option<i64>,
    #[serde(default)]
    pub character: RigMap,
    /// By file name, path or glob.
    #[serde(default)]
    pub sources: BTreeMap<String, RigMap>,
}

/// What is given for one rig, as typed.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RigMap {
    body: Option<Kind>,
    up: Option<Value>,
    forward: Option<Value>,
    floor: Option<f32>,
    height: Option<f32>,
    root: Option<Value>,
    pub armature: Option<Value>,
    #[serde(default)]
    roles: BTreeMap<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Humanoid,
    Creature,
}

pub(crate) fn parse(bytes: &[u8]) -> Result<MapFile> {
    let text = super::text::decode_toml(bytes);
    let malformed = |error: toml::de::Error| {
        let line =
            error.span().map_or(1, |span| 1 + text.bytes().take(span.start).filter(|&b| b == b'\n').count());
        Error::new(format!("line {line} of the map: {}", error.message()), LAYOUT)
    };
    check_version(&toml::from_str(&text).map_err(malformed)?)?;
    toml::from_str(&text).map_err(malformed)
}

pub(crate) fn from_table(table: &toml::Table) -> Result<MapFile> {
    check_version(table)?;
    table.clone().try_into().map_err(|error: toml::de::Error| Error::new(error.message(), LAYOUT))
}

/// It comes first, since a later version may have keys that this one does not know.
fn check_version(table: &toml::Table) -> Result<()> {
    match table.get("version").and_then(Value::as_integer) {
        None | Some(VERSION) => Ok(()),
        Some(other) => Err(Error::new(
            format!("the map is of version {other}, and this clipwright reads version {VERSION}"),
            "update clipwright, or save the map again with --save-map",
        )),
    }
}

impl RigMap {
    /// Lays this part over `overrides`, finding its joints in `skeleton`.
    pub fn apply(&self, skeleton: &Skeleton, suggest: Suggest, overrides: &mut Overrides) -> Result<()> {
        for (key, value) in &self.roles {
            let role = Role::parse(&key.replace(['_', '-', ' '], "")).ok_or_else(|| {
                let known: Vec<String> = Role::known().map(|role| role.to_string()).collect();
                let hint =
                    suggest(key, &known).map_or(String::new(), |near| format!("did you mean {near}? "));
                Error::new(
                    format!("{key:?} is not a role"),
                    hint + "roles have VRM's names, such as leftUpperLeg",
                )
            })?;
            overrides.roles.insert(role, joint(skeleton, key, value, suggest)?);
        }
        if let Some(root) = &self.root {
            overrides.root = Some(joint(skeleton, "root", root, suggest)?);
        }
        if let Some(armature) = &self.armature {
            overrides.armature = joint(skeleton, "armature", armature, suggest)?;
        }
        overrides.is_creature = self.body.map(|kind| kind == Kind::Creature).or(overrides.is_creature);
        overrides.up = self.up.as_ref().map(|up| direction("up", up)).transpose()?.or(overrides.up);
        overrides.forward =
            self.forward.as_ref().map(|to| direction("forward", to)).transpose()?.or(overrides.forward);
        overrides.floor = self.floor.or(overrides.floor);
        overrides.height = self.height.or(overrides.height);
        let (cause, help) = match *overrides {
            Overrides { up: Some(up), .. } if up.abs().max_element() < 1.0 => {
                ("`up` is not an axis", "write it like \"+Y\"")
            }
            Overrides { up: Some(up), forward: Some(forward), .. } if up.dot(forward).abs() > 0.9 => {
                ("`forward` lies along `up`", "give directions at a right angle, such as \"+Z\" and \"+Y\"")
            }
            Overrides { floor: Some(floor), .. } if !floor.is_finite() => {
                ("`floor` is not finite", "give its level along `up`")
            }
            Overrides { height: Some(height), .. } if !(height.is_normal() && height > 0.0) => {
                ("`height` is not a positive number", "give the body's height in the file's units")
            }
            _ => return Ok(()),
        };
        Err(Error::new(cause, help))
    }
}

/// The nodes that a name means: joints, where any has it, since a mesh is often named like its joint.
fn named(skeleton: &Skeleton, name: &str) -> Vec<usize> {
    let mut nodes: Vec<usize> = (0..skeleton.len()).filter(|&node| skeleton.label(node) == name).collect();
    if nodes.iter().any(|&node| skeleton.nodes[node].is_joint) {
        nodes.retain(|&node| skeleton.nodes[node].is_joint);
    }
    nodes
}

fn joint(skeleton: &Skeleton, key: &str, value: &Value, suggest: Suggest) -> Result<Option<usize>> {
    let (problem, help) = match value {
        Value::Boolean(false) => return Ok(None),
        Value::Integer(index) => match usize::try_from(*index) {
            Ok(node) if node < skeleton.len() => return Ok(Some(node)),
            _ => ("there is no such node", format!("the rig has {} nodes, counted from 0", skeleton.len())),
        },
        Value::String(name) => match named(skeleton, name)[..] {
            [node] => return Ok(Some(node)),
            [] if let Some(node) = index_in(name).filter(|&node| node < skeleton.len()) => {
                return Ok(Some(node));
            }
            [] => {
                let names: Vec<String> = (0..skeleton.len()).map(|node| skeleton.label(node)).collect();
                let near = suggest(name, &names).map(|near| format!("did you mean {near:?}?"));
                (
                    "no node has that name",
                    near.unwrap_or_else(|| "--save-map writes the names as the file spells them".into()),
                )
            }
            ref several => {
                ("several nodes have that name", format!("give the index instead, one of {several:?}"))
            }
        },
        _ => ("that is not a joint", "give a name in quotes, a node index, or false".to_owned()),
    };
    Err(Error::new(format!("{key} = {value}: {problem}"), help))
}

/// The index in `#12`, as messages call a node whose name is missing or shared.
fn index_in(name: &str) -> Option<usize> {
    name.strip_prefix('#')?.parse().ok()
}

fn direction(key: &str, value: &Value) -> Result<Vec3> {
    let vector = match value.as_str().map(str::trim) {
        Some(text) => AXES
            .iter()
            .find(|(name, _)| text.trim_start_matches(['+', '-']).eq_ignore_ascii_case(name))
            .map(|&(_, axis)| if text.starts_with('-') { Vec3::ZERO - axis } else { axis }),
        None => value.clone().try_into::<[f32; 3]>().ok().map(Vec3::from),
    };
    vector.and_then(Vec3::try_normalize).ok_or_else(|| {
        Error::new(
            format!("{key} = {value}: that is not a direction"),
            "write an axis like \"-Z\", or [x, y, z]",
        )
    })
}

/// `+Y` for an axis, and otherwise `[x, y, z]`.
pub(crate) fn direction_text(direction: Vec3) -> String {
    match AXES.iter().find(|(_, axis)| direction.abs() == *axis) {
        Some((name, axis)) => format!("{}{name}", if direction == *axis { '+' } else { '-' }),
        None => format!("[{:.4}, {:.4}, {:.4}]", direction.x, direction.y, direction.z),
    }
}

/// A commented map of a character and of its sources, each under its key.
pub(crate) fn render<'a>(
    character: (&Skeleton, &Body),
    sources: impl IntoIterator<Item = (String, &'a Skeleton, &'a Body)>,
) -> String {
    let mut text = format!("{HEADER}version = {VERSION}\n");
    // Writing to a string cannot fail.
    let _ = write_part(&mut text, "character", character.0, character.1);
    for (key, skeleton, body) in sources {
        let _ = write_part(&mut text, &format!("sources.{}", quoted(&key)), skeleton, body);
    }
    text
}

fn write_part(text: &mut String, table: &str, skeleton: &Skeleton, body: &Body) -> std::fmt::Result {
    let joint = |node: usize| match &skeleton.nodes[node].name {
        name if name.is_empty() => node.to_string(),
        name if named(skeleton, name) == [node] => quoted(name),
        name => format!("{node} # {}", quoted(name)),
    };
    writeln!(text, "\n[{table}]")?;
    for doubt in &body.doubts {
        writeln!(text, "# Check: {}.", doubt.replace(char::is_control, " "))?;
    }
    if body.plan.is_creature() {
        writeln!(text, "body = \"creature\" # its pairs of legs count from the hindmost")?;
    }
    for (key, direction) in [("up", body.up), ("forward", body.forward)] {
        let value = direction_text(direction);
        writeln!(text, "{key} = {}", if value.starts_with('[') { value } else { quoted(&value) })?;
    }
    writeln!(text, "floor = {:?} # its level along up", body.floor)?;
    writeln!(text, "height = {:?} # without held props", body.height)?;
    writeln!(text, "# The joint that takes the travel with --root extract.")?;
    writeln!(text, "root = {}\n\n[{table}.roles]", body.root.map_or("false".to_owned(), joint))?;
    for role in body.plan.roles() {
        match body.joint(role) {
            Some(node) => writeln!(text, "{role} = {}", joint(node))?,
            None if matches!(role, Role::Finger(..)) => {}
            None => writeln!(text, "{role} = false")?,
        }
    }
    Ok(())
}

/// A TOML string on one line, whatever the text holds.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_control() => format!("\\u{:04X}", c as u32),
        c => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
