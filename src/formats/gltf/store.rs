//! The accessors of new animations: each distinct track once, in views that a later `--replace` knows for ours.

use std::borrow::Cow;
use std::fmt::Write;
use std::hash::{Hash, Hasher};

use indexmap::IndexSet;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::draft::{Draft, shape};
use super::meshopt::EXTENSIONS;
use crate::{Error, Result};

/// The name of every view that holds keys of ours and nothing else.
pub(super) const VIEW_NAME: &str = "clipwright keys";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// They need bounds, and so are never shared with values.
    Times,
    /// This many to an element.
    Floats(usize),
    /// What meshopt's quaternion filter takes.
    Rotations,
    /// What its exponential filter takes.
    Vectors,
}

impl Kind {
    /// Words in an element.
    pub fn words(self) -> usize {
        match self {
            Self::Times => 1,
            Self::Floats(width) => width,
            Self::Rotations => 2,
            Self::Vectors => 3,
        }
    }

    /// The view that holds it: the plain one, or one of the two compressed.
    fn view(self) -> usize {
        match self {
            Self::Times | Self::Floats(_) => 0,
            Self::Rotations => 1,
            Self::Vectors => 2,
        }
    }
}

/// The contents of one accessor.
#[derive(PartialEq, Eq)]
pub(super) struct Track<'a> {
    /// Worked out in parallel, ahead of the serial search for repeats.
    hash: u64,
    kind: Kind,
    words: Cow<'a, [u32]>,
}

impl<'a> Track<'a> {
    pub fn new(kind: Kind, words: Cow<'a, [u32]>) -> Self {
        let mix = |hash: u64, &bits: &u32| {
            (hash.rotate_left(23) ^ u64::from(bits)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        Self { hash: words.iter().fold(1, mix), kind, words }
    }

    pub fn of_floats(kind: Kind, numbers: Cow<'a, [f32]>) -> Self {
        match numbers {
            Cow::Borrowed(numbers) => Self::new(kind, Cow::Borrowed(bytemuck::cast_slice(numbers))),
            Cow::Owned(numbers) => Self::new(kind, numbers.into_iter().map(f32::to_bits).collect()),
        }
    }

    fn accessor(&self, view: usize, offset: usize) -> String {
        let count = self.words.len() / self.kind.words();
        let (component, width) = match self.kind {
            Kind::Rotations => (r#"5122,"normalized":true"#, 4),
            kind => ("5126", kind.words()),
        };
        let mut text = String::with_capacity(144);
        let _ = write!(
            text,
            r#"{{"bufferView":{view},"byteOffset":{offset},"componentType":{component},"count":{count},"type":"{}""#,
            shape(width)
        );
        if self.kind == Kind::Times {
            // As doubles, the bounds equal the stored floats in any reader.
            let [min, max] =
                [0, count - 1].map(|key| Value::from(f64::from(f32::from_bits(self.words[key]))));
            let _ = write!(text, r#","min":[{min}],"max":[{max}]"#);
        }
        text + "}"
    }
}

impl Hash for Track<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// Tracks on their way into a draft, which is to get no other accessor meanwhile.
pub(super) struct Store<'a> {
    first: usize,
    tracks: IndexSet<Track<'a>, foldhash::fast::RandomState>,
}

impl<'a> Store<'a> {
    pub fn after(draft: &Draft) -> Self {
        Self { first: draft.count("accessors"), tracks: IndexSet::default() }
    }

    /// The index of its accessor.
    pub fn add(&mut self, track: Track<'a>) -> usize {
        self.first + self.tracks.insert_full(track).0
    }

    pub fn write(self, draft: &mut Draft) -> Result<()> {
        let mut data = [const { Vec::new() }; 3];
        let place = |track: &'_ Track| {
            let words: &mut Vec<u32> = &mut data[track.kind.view()];
            words.extend(track.words.iter().map(|word| word.to_le()));
            4 * (words.len() - track.words.len())
        };
        let offsets: Vec<_> = self.tracks.iter().map(place).collect();
        let (mut views, mut decoded) = ([0; 3], 0);
        // The binary chunk is buffer 0, so the one that only gives decoded views somewhere to point comes later.
        let fallback = draft.count("buffers").max(1);
        for (at, words) in data.iter().enumerate().filter(|(_, words)| !words.is_empty()) {
            let (offset, length) = (draft.end(), 4 * words.len());
            let mut view =
                json!({ "buffer": 0, "byteOffset": offset, "byteLength": length, "name": VIEW_NAME });
            let bytes = match at {
                0 => bytemuck::cast_slice(words).to_vec(),
                _ => {
                    let (bytes, filter, stride) = match at {
                        1 => (encoded::<2>(words)?, "QUATERNION", 8),
                        _ => (encoded::<3>(words)?, "EXPONENTIAL", 12),
                    };
                    (view["buffer"], view["byteOffset"]) = (fallback.into(), decoded.into());
                    view["extensions"] = json!({ EXTENSIONS[0]: {
                        "buffer": 0, "byteOffset": offset, "byteLength": bytes.len(), "byteStride": stride,
                        "count": length / stride, "mode": "ATTRIBUTES", "filter": filter,
                    } });
                    decoded += length;
                    bytes
                }
            };
            draft.store(bytes);
            views[at] = draft.push("bufferViews", view);
        }
        if decoded > 0 {
            draft.list("buffers").resize(fallback, "{}".into());
            draft.push(
                "buffers",
                json!({ "byteLength": decoded, "extensions": { EXTENSIONS[0]: { "fallback": true } } }),
            );
            ["extensionsUsed", "extensionsRequired"]
                .into_iter()
                .for_each(|list| draft.declare(list, EXTENSIONS[0]));
        }
        let accessor = |(at, offset): (usize, usize)| {
            self.tracks[at].accessor(views[self.tracks[at].kind.view()], offset).into()
        };
        let accessors: Vec<Cow<str>> = offsets.into_par_iter().enumerate().map(accessor).collect();
        if !accessors.is_empty() {
            draft.list("accessors").extend(accessors);
        }
        Ok(())
    }
}

/// In the codec's version 0, which is the only one that the EXT extension allows.
fn encoded<const N: usize>(words: &[u32]) -> Result<Vec<u8>> {
    meshopt::encode_vertex_buffer_level(words.as_chunks::<N>().0, 0, Some(0)).map_err(|error| {
        Error::new(format!("the keys cannot be compressed: {error}"), "leave out --compress")
    })
}
