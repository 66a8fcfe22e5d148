//! A glTF's JSON as text, with an index of where each object is.

use std::fmt;
use std::ops::Range;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::container::version_error;
use super::damaged;
use super::scan::{DEEPEST, Scanner};
use crate::{Error, Result};

/// The top-level arrays whose objects are addressed one by one.
const LISTS: [&str; 12] = [
    "accessors",
    "animations",
    "buffers",
    "bufferViews",
    "images",
    "materials",
    "meshes",
    "nodes",
    "samplers",
    "scenes",
    "skins",
    "textures",
];

/// A member of the top-level object.
pub(super) enum Member<T> {
    List(Vec<T>),
    Whole(T),
}

impl<T> Member<T> {
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Member<U> {
        match self {
            Member::List(items) => Member::List(items.iter().map(convert).collect()),
            Member::Whole(value) => Member::Whole(convert(value)),
        }
    }
}

pub(super) struct Json {
    text: String,
    members: Members,
}

type Members = IndexMap<String, Member<Range<usize>>, foldhash::fast::RandomState>;

impl Json {
    pub fn parse(text: String) -> Result<Self> {
        // Some exporters pad the JSON chunk with zeros.
        let trimmed = text.trim_end_matches(['\0', ' ']);
        let members = index(trimmed).ok_or_else(|| why_not(trimmed))?;
        let json = Self { text, members };
        check_version(json.member("asset")?)?;
        Ok(json)
    }

    pub fn size(&self) -> usize {
        self.text.len()
    }

    pub fn members(&self) -> impl Iterator<Item = (&str, Member<&str>)> {
        self.members.iter().map(|(key, member)| (key.as_str(), member.map(|span| &self.text[span.clone()])))
    }

    /// A top-level member that is not one of the lists.
    pub fn member<'a, T: Deserialize<'a>>(&'a self, key: &str) -> Result<Option<T>> {
        let Some(Member::Whole(span)) = self.members.get(key) else { return Ok(None) };
        serde_json::from_str(&self.text[span.clone()]).map_err(|error| malformed(key, &error))
    }

    fn spans(&self, list: &str) -> &[Range<usize>] {
        match self.members.get(list) {
            Some(Member::List(spans)) => spans,
            _ => &[],
        }
    }

    pub fn count(&self, list: &str) -> usize {
        self.spans(list).len()
    }

    pub fn raw(&self, list: &str, index: usize) -> Result<&str> {
        let span = self.spans(list).get(index).ok_or_else(|| missing(list, index))?;
        Ok(&self.text[span.clone()])
    }

    pub fn get<'a, T: Deserialize<'a>>(&'a self, list: &str, index: usize) -> Result<T> {
        serde_json::from_str(self.raw(list, index)?)
            .map_err(|error| malformed(&format!("{list}[{index}]"), &error))
    }

    /// An object's name. It reads no further than that, which in an animation skips most of the text.
    pub fn name(&self, list: &str, index: usize) -> Option<String> {
        let mut name = None;
        let _ =
            serde_json::Deserializer::from_str(self.raw(list, index).ok()?).deserialize_map(Name(&mut name));
        name
    }

    pub fn all<'a, T: Deserialize<'a>>(&'a self, list: &str) -> Result<Vec<T>> {
        (0..self.count(list)).map(|index| self.get(list, index)).collect()
    }
}

pub(super) fn missing(list: &str, index: usize) -> Error {
    damaged(format!("an index is out of range: {list}[{index}] does not exist"))
}

fn malformed(what: &str, error: &serde_json::Error) -> Error {
    // The position counts from the object's start, which would only mislead.
    let error = error.to_string();
    damaged(format!("{what} is malformed: {}", error.rsplit_once(" at line ").map_or(&*error, |cut| cut.0)))
}

/// Says why [`index`] refused a text.
fn why_not(text: &str) -> Error {
    #[derive(Deserialize)]
    struct Head {
        asset: Option<Value>,
    }
    match serde_json::from_str::<Head>(text) {
        // glTF 1.0 has objects where 2.0 has arrays.
        Ok(Head { asset }) => check_version(asset).err().unwrap_or_else(|| {
            damaged(format!(
                "its JSON is not valid glTF: a list such as \"nodes\" is no array, or values nest over {DEEPEST} deep"
            ))
        }),
        Err(error) if error.is_eof() => damaged(format!("its JSON is truncated: {error}")),
        Err(error) => damaged(format!("its JSON is not valid glTF: {error}")),
    }
}

fn check_version(asset: Option<Value>) -> Result<()> {
    let Some(asset) = asset else {
        return Err(Error::new("it is JSON, but not glTF: it has no \"asset\"", "give a .glb or .gltf file"));
    };
    match asset["version"].to_string().trim_matches('"') {
        version if version.split('.').next() == Some("2") => Ok(()),
        "null" => Err(version_error("of no stated version")),
        version => Err(version_error(version)),
    }
}

/// Finds every member, and every object of the lists, in one pass over the text.
fn index(text: &str) -> Option<Members> {
    let (mut scanner, mut members) = (Scanner::new(text), Members::default());
    scanner.object(|scanner, key| {
        let key: String = serde_json::from_str(&text[key]).ok()?;
        let member = if LISTS.contains(&key.as_str()) {
            let mut spans = Vec::new();
            match scanner.peek() {
                b'n' => scanner.span().map(drop)?,
                _ => scanner.array(|scanner| scanner.span().map(|span| spans.push(span)))?,
            }
            Member::List(spans)
        } else {
            Member::Whole(scanner.span()?)
        };
        members.insert(key, member);
        Some(())
    })?;
    scanner.is_done().then_some(members)
}

struct Name<'a>(&'a mut Option<String>);

impl<'de> Visitor<'de> for Name<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            if key == "name" {
                return map.next_value().map(|name| *self.0 = name);
            }
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

/// An object whose members keep their order and their exact text.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub(super) struct Object(IndexMap<String, Box<RawValue>>);

impl Object {
    pub fn parse(text: &str) -> Result<Self> {
        serde_json::from_str(text).map_err(|error| malformed("an object", &error))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|raw| raw.get())
    }

    /// A member that is an array of objects.
    pub fn objects(&self, key: &str) -> Result<Vec<Object>> {
        serde_json::from_str(self.get(key).unwrap_or("[]")).map_err(|error| malformed(key, &error))
    }

    /// A value that JSON cannot hold removes the member.
    pub fn set(&mut self, key: &str, value: impl serde::Serialize) {
        match serde_json::value::to_raw_value(&value) {
            Ok(raw) => drop(self.0.insert(key.to_owned(), raw)),
            Err(_) => self.remove(key),
        }
    }

    pub fn remove(&mut self, key: &str) {
        self.0.shift_remove(key);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Edits a member that is an object, and removes it if that leaves it empty.
    pub fn edit(&mut self, key: &str, edit: impl FnOnce(&mut Object) -> Result<()>) -> Result<()> {
        let Some(text) = self.get(key) else { return Ok(()) };
        let mut inner = Object::parse(text)?;
        edit(&mut inner)?;
        if inner.is_empty() {
            self.remove(key)
        } else {
            self.set(key, &inner)
        }
        Ok(())
    }
}

impl serde::Serialize for Object {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
