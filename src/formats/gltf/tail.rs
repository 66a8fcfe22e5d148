//! The keys that earlier runs have left at the end of a file. They are written anew when one of their clips is replaced.

use serde::Deserialize;

use super::accessor::{Accessor, Component};
use super::document::View;
use super::store::{Kind, Track, VIEW_NAME};
use super::{Document, damaged, meshopt};
use crate::Result;

/// How much of each list, and of the binary chunk, comes before it.
#[derive(Clone, Copy)]
pub(super) struct Tail {
    pub accessors: usize,
    views: usize,
    buffers: usize,
    pub bytes: usize,
}

#[derive(Deserialize)]
pub(super) struct Samplers {
    #[serde(default)]
    pub samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
pub(super) struct Sampler {
    pub input: usize,
    pub output: usize,
}

impl Tail {
    /// `None` unless an animation that is `replaced` has keys in it, and it is still as it was written.
    pub fn of(file: &Document, replaced: &[String]) -> Option<Self> {
        let json = &file.json;
        let is_ours = |&view: &usize| json.name("bufferViews", view).is_some_and(|name| name == VIEW_NAME);
        let may_have = file.is_packed() && !replaced.is_empty();
        let views = (0..json.count("bufferViews")).rev().take_while(is_ours).last().filter(|_| may_have)?;
        let (all, accessors) =
            (json.all::<View>("bufferViews").ok()?, json.all::<Accessor>("accessors").ok()?);
        let is_inside = |accessor: &Accessor| accessor.buffer_view.is_some_and(|view| view >= views);
        let (before, own) = all.split_at(views);
        let tail = Self {
            accessors: accessors.iter().position(is_inside)?,
            views,
            buffers: own
                .iter()
                .map(|view| view.buffer)
                .filter(|&buffer| buffer > 0)
                .min()
                .unwrap_or(json.count("buffers")),
            bytes: own.iter().map(|view| view.stored().1).min()?,
        };
        let is_clear = |view: &View| {
            let (buffer, offset, length) = view.stored();
            view.buffer.max(buffer) < tail.buffers
                && (buffer > 0 || offset.saturating_add(length) <= tail.bytes)
        };
        let is_whole = accessors[tail.accessors..]
            .iter()
            .all(|accessor| is_inside(accessor) && accessor.sparse.is_none())
            && before.iter().all(is_clear)
            && own.iter().all(|view| view.stored().0 == 0)
            && tail.bytes <= file.bin().len();
        let dies = |(index, name): (usize, &String)| replaced.contains(name) && tail.holds(file, index);
        (is_whole && file.clip_names().iter().enumerate().any(dies)).then_some(tail)
    }

    /// Whether an animation has keys in it.
    pub fn holds(&self, file: &Document, animation: usize) -> bool {
        let own = file.json.get::<Samplers>("animations", animation);
        own.is_ok_and(|own| {
            own.samplers.iter().any(|sampler| sampler.input.max(sampler.output) >= self.accessors)
        })
    }

    /// The lists that it is the end of, each with its length without it.
    pub fn lists(&self) -> [(&'static str, usize); 3] {
        [("accessors", self.accessors), ("bufferViews", self.views), ("buffers", self.buffers)]
    }
}

/// Reads the accessors of a tail as they were stored.
pub(super) struct Reader<'a> {
    file: &'a Document,
    first: usize,
    /// Per view, what it holds before its filter, if it is compressed.
    unfiltered: Vec<Option<Vec<u32>>>,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a Document, tail: Tail) -> Result<Self> {
        let budget = file.budget.copy();
        let unfiltered = |index: usize| {
            let view: View = file.json.get("bufferViews", index)?;
            let (_, offset, length) = view.stored();
            let source = file.bin().get(offset..).and_then(|bytes| bytes.get(..length)).unwrap_or_default();
            view.compressed()
                .map(|own| meshopt::decode(index, &own.unfiltered(), source, &budget))
                .transpose()
        };
        let views = tail.views..file.json.count("bufferViews");
        Ok(Self { file, first: tail.views, unfiltered: views.map(unfiltered).collect::<Result<_>>()? })
    }

    pub fn track(&self, index: usize, is_times: bool) -> Result<Track<'static>> {
        let (array, accessor) = (
            self.file.array(index, &self.file.budget.copy())?,
            self.file.json.get::<Accessor>("accessors", index)?,
        );
        let packed = accessor
            .buffer_view
            .and_then(|view| self.unfiltered.get(view.checked_sub(self.first)?)?.as_ref());
        let kind = match (packed, array.component, array.width) {
            _ if array.count == 0 => return Err(damaged(format!("accessors[{index}] is empty"))),
            _ if is_times => return Ok(Track::of_floats(Kind::Times, array.floats().into())),
            (Some(_), Component::I16, 4) => Kind::Rotations,
            (Some(_), Component::F32, 3) => Kind::Vectors,
            (.., width) => return Ok(Track::of_floats(Kind::Floats(width), array.floats().into())),
        };
        let words =
            packed.and_then(|words| words.get(accessor.byte_offset / 4..)?.get(..array.count * kind.words()));
        words
            .map(|words| Track::new(kind, words.to_vec().into()))
            .ok_or_else(|| damaged(format!("accessors[{index}] overruns its view")))
    }
}
