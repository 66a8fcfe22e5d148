//! The rig file: TOML that declares a character's spring legs, and what drives them.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Deserialize;
use toml::Value;
use wildmatch::WildMatch;

use crate::motion::spring::curve::Curve;
use crate::motion::spring::{CAP, Declared};
use crate::rig::{Body, Skeleton};
use crate::{Error, Result};

const VERSION: i64 = 1;
const THREE_SHARES: [f32; 3] = [1.0 / 3.0, 0.5, 2.0 / 3.0];
const HEADER: &str = r#"# Spring legs, for `clipwright add --rig`. A joint is a node's name in quotes, or its index.
version = 1

# How far the springs are pressed, from 0 to 1: "landings", a constant, or keys like [[0.0, 0.0], [0.4, 1.0]].
compression = "landings"

# The same for single clips, by name or glob.
[clips]
"#;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct RigFile {
    pub springs: Vec<Declared>,
    /// The name that the curve is stored under.
    pub curve_name: String,
    /// By clip name or glob, the most specific first. The last is for any clip.
    curves: Vec<(String, Curve)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Typed {
    #[serde(rename = "version")]
    _version: Option<i64>,
    curve: Option<String>,
    compression: Option<Value>,
    cap: Option<Value>,
    #[serde(default)]
    clips: BTreeMap<String, Value>,
    #[serde(default, alias = "springs")]
    spring: Vec<TypedSpring>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TypedSpring {
    top: Value,
    bottom: Value,
    #[serde(default)]
    helpers: Vec<Value>,
    shares: Option<Vec<Value>>,
    cap: Option<Value>,
}

impl RigFile {
    pub fn parse(text: &str, skeleton: &Skeleton, body: &Body) -> Result<Self> {
        let malformed = |error: toml::de::Error| {
            let line =
                error.span().map_or(0, |span| text.bytes().take(span.start).filter(|&b| b == b'\n').count());
            let help = "each leg is a [[spring]] with `top`, `bottom` and `helpers`; `clipwright inspect` proposes a file";
            Error::new(format!("line {} of the rig file: {}", line + 1, error.message().trim_end()), help)
        };
        // The version comes first, since a later one may have keys that this one does not know.
        let table: toml::Table = toml::from_str(text).map_err(malformed)?;
        if let Some(version) =
            table.get("version").and_then(Value::as_integer).filter(|&version| version != VERSION)
        {
            let cause = format!("the rig file is version {version}, and only {VERSION} can be read");
            return Err(Error::new(cause, "update clipwright"));
        }
        let typed: Typed = toml::from_str(text).map_err(malformed)?;
        if typed.spring.is_empty() {
            return Err(Error::new("the rig file declares no spring", "add a [[spring]] for each leg"));
        }
        let named = typed
            .spring
            .iter()
            .flat_map(|spring| [&spring.top, &spring.bottom].into_iter().chain(&spring.helpers));
        refuse_missing(named, skeleton)?;
        let springs = typed.spring.iter().map(|spring| spring.declared(skeleton, body, typed.cap.as_ref()));

        let mut curves = Vec::new();
        for (pattern, value) in &typed.clips {
            curves.push((pattern.clone(), curve(value, &format!("clips.{pattern:?}"))?));
        }
        curves.sort_by_key(|(pattern, _)| (pattern.contains(['*', '?']), std::cmp::Reverse(pattern.len())));
        let everywhere = typed.compression.as_ref().map(|value| curve(value, "compression")).transpose()?;
        curves.push(("*".to_owned(), everywhere.unwrap_or_default()));
        let curve_name =
            typed.curve.clone().filter(|name| !name.is_empty()).unwrap_or("compression".to_owned());
        Ok(Self { springs: springs.collect::<Result<_>>()?, curve_name, curves })
    }

    pub fn curve(&self, clip: &str) -> &Curve {
        let fits = |(pattern, _): &&(String, Curve)| pattern == clip || WildMatch::new(pattern).matches(clip);
        &self.curves.iter().find(fits).unwrap_or(&self.curves[0]).1
    }
}

impl TypedSpring {
    fn declared(&self, skeleton: &Skeleton, body: &Body, cap: Option<&Value>) -> Result<Declared> {
        let (top, bottom) = (joint(&self.top, skeleton)?, joint(&self.bottom, skeleton)?);
        let helpers =
            self.helpers.iter().map(|helper| joint(helper, skeleton)).collect::<Result<Vec<_>>>()?;
        let all = [&[top, bottom], &helpers[..]].concat();
        if let Some(twice) = (1..all.len()).find(|&at| all[..at].contains(&all[at])) {
            let cause = format!("a spring names \"{}\" twice", skeleton.label(all[twice]));
            return Err(Error::new(cause, "its two ends and its helpers are all different joints"));
        }
        let along = body.position(bottom) - body.position(top);
        let place =
            |&node: &usize| (body.position(node) - body.position(top)).dot(along) / along.length_squared();
        let shares = match &self.shares {
            Some(shares) if shares.len() != helpers.len() => {
                let cause = format!(
                    "the spring under {} has {} helpers and {} shares",
                    self.top,
                    helpers.len(),
                    shares.len()
                );
                return Err(Error::new(cause, "give one share for each helper, or leave `shares` out"));
            }
            Some(shares) => shares.iter().map(|value| share(value, "a share", 1.0)).collect::<Result<_>>()?,
            None if helpers.len() == 3 => THREE_SHARES.to_vec(),
            None => helpers.iter().map(|helper| place(helper).clamp(0.0, 1.0)).collect(),
        };
        let cap = self.cap.as_ref().or(cap).map_or(Ok(CAP), |value| share(value, "`cap`", 0.95))?;
        if cap == 0.0 {
            return Err(Error::new("`cap` is 0, so the spring could never move", "the default is 0.39"));
        }
        Ok(Declared { top, bottom, helpers: helpers.into_iter().zip(shares).collect(), cap })
    }
}

/// The nodes that a name or an index may mean. A joint wins over a mesh of the same name.
fn candidates(value: &Value, skeleton: &Skeleton) -> Vec<usize> {
    let is_it = |&node: &usize| match value {
        Value::String(name) => skeleton.label(node) == *name,
        _ => value.as_integer() == Some(node as i64),
    };
    let mut nodes: Vec<_> = (0..skeleton.len()).filter(is_it).collect();
    if nodes.iter().any(|&node| skeleton.nodes[node].is_joint) {
        nodes.retain(|&node| skeleton.nodes[node].is_joint);
    }
    nodes
}

fn refuse_missing<'a>(named: impl Iterator<Item = &'a Value>, skeleton: &Skeleton) -> Result<()> {
    let mut missing = Vec::new();
    for value in named.filter(|value| candidates(value, skeleton).is_empty()).map(Value::to_string) {
        if !missing.contains(&value) {
            missing.push(value);
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    let cause = format!("the rig file names joints that the character lacks: {}", missing.join(", "));
    Err(Error::new(cause, "`clipwright inspect` lists the character's joints, and proposes a rig file"))
}

fn joint(value: &Value, skeleton: &Skeleton) -> Result<usize> {
    match candidates(value, skeleton)[..] {
        [node] => Ok(node),
        ref nodes => Err(Error::new(
            format!("several joints are called {value}"),
            format!("give its index, one of {nodes:?}"),
        )),
    }
}

fn number(value: &Value) -> Option<f32> {
    let parse = |text: &str| text.trim().parse::<f32>().ok();
    match value {
        Value::Integer(whole) => Some(*whole as f32),
        Value::Float(number) => Some(*number as f32),
        Value::String(text) => match (text.split_once('/'), text.strip_suffix('%')) {
            (Some((above, below)), _) => Some(parse(above)? / parse(below)?),
            (_, Some(percent)) => Some(parse(percent)? / 100.0),
            _ => parse(text),
        },
        _ => None,
    }
}

fn share(value: &Value, what: &str, most: f32) -> Result<f32> {
    number(value).filter(|share| (0.0..=most).contains(share)).ok_or_else(|| {
        let cause = format!("{what} is {value}, and must be from 0 to {most}");
        Error::new(cause, "write it like 0.39, \"39%\" or \"1/3\"")
    })
}

fn curve(value: &Value, path: &str) -> Result<Curve> {
    let refuse = |why: String| {
        let help =
            "give \"landings\", a number from 0 to 1, or [seconds, value] keys like [[0.0, 0.0], [0.4, 1.0]]";
        Error::new(format!("`{path}` {why}"), help)
    };
    let key = |key: &Value| match key.as_array().map(Vec::as_slice) {
        Some([time, value]) => {
            let time = number(time).filter(|time| (0.0..f32::MAX).contains(time));
            Ok([
                time.ok_or_else(|| refuse(format!("has a key at no time: {key}")))?,
                share(value, &format!("a key of `{path}`"), 1.0)?,
            ])
        }
        _ => Err(refuse(format!("has a key that is no pair: {key}"))),
    };
    match value {
        Value::String(word) if word.eq_ignore_ascii_case("landings") => Ok(Curve::Landings),
        Value::Array(keys) if !keys.is_empty() => {
            let keys = keys.iter().map(key).collect::<Result<Vec<_>>>()?;
            if !keys.is_sorted_by(|a, b| a[0] < b[0]) {
                return Err(refuse("has keys whose times do not rise".to_owned()));
            }
            Ok(Curve::Keys(keys))
        }
        _ if number(value).is_some() => {
            Ok(Curve::Keys(vec![[0.0, share(value, &format!("`{path}`"), 1.0)?]]))
        }
        _ => Err(refuse(format!("is {value}"))),
    }
}

/// A file that declares these springs.
pub(crate) fn write(springs: &[Declared], skeleton: &Skeleton) -> String {
    let joint = |node: usize| {
        let name = Value::from(skeleton.nodes[node].name.as_str());
        if candidates(&name, skeleton) == [node] { name.to_string() } else { node.to_string() }
    };
    let mut text = HEADER.to_owned();
    for Declared { top, bottom, helpers, cap } in springs {
        let (names, shares): (Vec<_>, Vec<_>) =
            helpers.iter().map(|&(node, share)| (joint(node), format!("{share:.4}"))).unzip();
        let _ = writeln!(text, "\n[[spring]]\ntop = {}\nbottom = {}", joint(*top), joint(*bottom));
        let _ =
            writeln!(text, "helpers = [{}]\nshares = [{}]\ncap = {cap}", names.join(", "), shares.join(", "));
    }
    text
}
