//! A GLB being put together: JSON text and binary pieces, borrowed wherever they are unchanged.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::accessor::Component;
use super::container::Glb;
use super::json::{Json, Member, Object, missing};
use crate::Result;

pub(super) const VERTICES: Option<u32> = Some(34962);
pub(super) const INDICES: Option<u32> = Some(34963);

#[derive(Default)]
pub(super) struct Draft<'a> {
    members: IndexMap<&'a str, Member<Cow<'a, str>>>,
    bin: Vec<Cow<'a, [u8]>>,
    /// Of `bin`, and always a multiple of 4.
    length: usize,
}

impl<'a> Draft<'a> {
    /// The same JSON, with no binary data yet.
    pub fn of(json: &'a Json) -> Self {
        let members = json.members().map(|(key, member)| (key, member.map(|&text| Cow::Borrowed(text))));
        Self { members: members.collect(), ..Self::default() }
    }

    /// `None` removes the member.
    pub fn set(&mut self, key: &'a str, value: Option<Value>) {
        match value {
            Some(value) => drop(self.members.insert(key, Member::Whole(value.to_string().into()))),
            None => drop(self.members.shift_remove(key)),
        }
    }

    /// Adds a name to a list of extensions that lacks it.
    pub fn declare(&mut self, list: &'a str, name: &str) {
        let mut names: Vec<String> = match self.members.get(list) {
            Some(Member::Whole(text)) => serde_json::from_str(text).unwrap_or_default(),
            _ => Vec::new(),
        };
        if names.iter().all(|known| known != name) {
            names.push(name.to_owned());
            self.set(list, Some(names.into()));
        }
    }

    pub fn count(&self, list: &str) -> usize {
        if let Some(Member::List(items)) = self.members.get(list) { items.len() } else { 0 }
    }

    /// Creates the list if need be, so the caller must not leave it empty.
    pub fn list(&mut self, list: &'a str) -> &mut Vec<Cow<'a, str>> {
        match self.members.entry(list).or_insert(Member::List(Vec::new())) {
            Member::List(items) => items,
            Member::Whole(_) => unreachable!("{list} is one of the indexed lists"),
        }
    }

    /// Adds an object to a list, and returns its index.
    pub fn push(&mut self, list: &'a str, object: impl ToString) -> usize {
        self.list(list).push(object.to_string().into());
        self.count(list) - 1
    }

    /// Changes some members of an object, and leaves the text of the others as it is.
    pub fn edit(
        &mut self,
        list: &'a str,
        index: usize,
        edit: impl FnOnce(&mut Object) -> Result<()>,
    ) -> Result<()> {
        let text = self.list(list).get_mut(index).ok_or_else(|| missing(list, index))?;
        let mut object = Object::parse(text)?;
        edit(&mut object)?;
        *text = object.to_string().into();
        Ok(())
    }

    /// Where the next binary data will start.
    pub fn end(&self) -> usize {
        self.length
    }

    /// Adds binary data, and returns its offset.
    pub fn store(&mut self, bytes: impl Into<Cow<'a, [u8]>>) -> usize {
        let (bytes, offset) = (bytes.into(), self.length);
        self.length += bytes.len().next_multiple_of(4);
        let padding = &[0; 3][..self.length - offset - bytes.len()];
        self.bin.extend([bytes, padding.into()].into_iter().filter(|piece| !piece.is_empty()));
        offset
    }

    /// Adds binary data with a plain view on it, and returns the view's index.
    pub fn view(&mut self, bytes: impl Into<Cow<'a, [u8]>>, target: Option<u32>) -> usize {
        let bytes = bytes.into();
        let mut view = json!({ "buffer": 0, "byteOffset": self.end(), "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.store(bytes);
        self.push("bufferViews", view)
    }

    /// Adds an accessor with a view of its own, and returns its index.
    pub fn accessor(
        &mut self,
        bytes: Vec<u8>,
        component: Component,
        width: usize,
        target: Option<u32>,
    ) -> usize {
        let count = bytes.len() / component.size() / width;
        let view = self.view(bytes, target);
        let accessor = json!({ "bufferView": view, "componentType": component as u32, "count": count, "type": shape(width) });
        self.push("accessors", accessor)
    }

    pub fn finish(mut self, other_chunks: &'a [u8]) -> Result<Glb<'a>> {
        let length = self.length;
        if length > 0 {
            if self.count("buffers") == 0 {
                self.push("buffers", "{}");
            }
            self.edit("buffers", 0, |buffer| {
                buffer.set("byteLength", length);
                Ok(())
            })?;
        }
        let size = |member: &Member<Cow<str>>| match member {
            Member::List(items) => items.iter().map(|item| item.len() + 1).sum(),
            Member::Whole(text) => text.len(),
        };
        let mut text = String::with_capacity(self.members.iter().map(|(k, m)| k.len() + size(m) + 10).sum());
        for (key, member) in &self.members {
            text.push(if text.is_empty() { '{' } else { ',' });
            text.extend([&Value::from(*key).to_string(), ":"]);
            match member {
                Member::Whole(value) => text.push_str(value),
                Member::List(items) => {
                    text.push('[');
                    for (index, item) in items.iter().enumerate() {
                        text.extend([if index > 0 { "," } else { "" }, item]);
                    }
                    text.push(']');
                }
            }
        }
        text.push('}');
        Glb::new(text, self.bin, other_chunks)
    }
}

/// The accessor type that has this many numbers in an element.
pub(super) fn shape(width: usize) -> &'static str {
    match width {
        1 => "SCALAR",
        2 => "VEC2",
        3 => "VEC3",
        4 => "VEC4",
        _ => "MAT4",
    }
}

/// Numbers as glTF stores them.
pub(super) fn float_bytes(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// Sets an accessor's `min` and `max`. As doubles, they equal the stored floats in any reader.
pub(super) fn set_bounds(accessor: &mut Object, numbers: &[f32], width: usize) {
    let bound = |pick: fn(f32, f32) -> f32| -> Vec<f64> {
        let column = |axis| numbers.iter().copied().skip(axis).step_by(width).reduce(pick);
        (0..width).filter_map(column).map(f64::from).collect()
    };
    accessor.set("min", bound(f32::min));
    accessor.set("max", bound(f32::max));
}
