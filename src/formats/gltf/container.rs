//! The GLB container: a header, a JSON chunk, an optional binary chunk, and any others.

use std::borrow::Cow;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use super::damaged;
use crate::{Error, Result};

pub(super) const MAGIC: &[u8; 4] = b"glTF";
const JSON: &[u8; 4] = b"JSON";
const BIN: &[u8; 4] = b"BIN\0";
const HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;

/// Where the parts of a GLB are, in bytes from its start.
#[derive(Default)]
pub(super) struct Layout {
    pub json: Range<usize>,
    pub bin: Option<Range<usize>>,
    /// Chunks of other kinds, headers included.
    pub others: Range<usize>,
}

pub(super) fn version_error(version: impl std::fmt::Display) -> Error {
    Error::new(
        format!("this is glTF {version}, and only glTF 2 can be read"),
        "export it again as glTF 2.0, or convert a glTF 1.0 file with gltf-pipeline",
    )
}

impl Layout {
    pub fn read(file: &mut (impl Read + Seek)) -> Result<Self> {
        let size = file.seek(SeekFrom::End(0)).map_err(|error| damaged(error.to_string()))? as usize;
        let truncated = |needed| damaged(format!("the GLB is truncated: it has {size} bytes of {needed}"));
        let mut word = |at: usize| -> Result<[u8; 4]> {
            let mut word = [0; 4];
            let read = file.seek(SeekFrom::Start(at as u64)).and_then(|_| file.read_exact(&mut word));
            read.map(|()| word).map_err(|_| truncated(format!("at least {}", at + 4)))
        };
        if word(0)? != *MAGIC {
            return Err(damaged("it does not start as a GLB does"));
        }
        match u32::from_le_bytes(word(4)?) {
            2 => {}
            version => return Err(version_error(format_args!("{version}.0"))),
        }
        let length = u32::from_le_bytes(word(8)?) as usize;
        if length > size {
            return Err(truncated(length.to_string()));
        }
        let mut chunk = |at: usize| -> Result<([u8; 4], Range<usize>)> {
            let end = (at + CHUNK_HEADER).saturating_add(u32::from_le_bytes(word(at)?) as usize);
            if end > size {
                return Err(truncated(end.to_string()));
            }
            Ok((word(at + 4)?, at + CHUNK_HEADER..end))
        };
        let (kind, json) = chunk(HEADER)?;
        if kind != *JSON {
            return Err(damaged("the first chunk of the GLB is not JSON"));
        }
        let mut layout = Self { others: json.end..json.end, json, bin: None };
        while layout.others.end + CHUNK_HEADER <= length {
            let (kind, data) = chunk(layout.others.end)?;
            layout.others.end = data.end;
            if kind == *BIN && data.start == layout.json.end + CHUNK_HEADER {
                layout.others.start = data.end;
                layout.bin = Some(data);
            }
        }
        Ok(layout)
    }
}

/// A GLB in pieces, most of them borrowed from the file that it extends.
pub(crate) struct Glb<'a> {
    pieces: Vec<Cow<'a, [u8]>>,
}

impl<'a> Glb<'a> {
    /// The lengths in `bin` must add up to a multiple of 4.
    pub(super) fn new(json: String, bin: Vec<Cow<'a, [u8]>>, others: &'a [u8]) -> Result<Self> {
        let mut json = json.into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let bin_length: usize = bin.iter().map(|piece| piece.len()).sum();
        let chunk = |length: usize, kind: &[u8; 4]| [(length as u32).to_le_bytes(), *kind].concat();
        let bin_header = if bin_length > 0 { chunk(bin_length, BIN) } else { Vec::new() };
        let length = HEADER + CHUNK_HEADER + json.len() + bin_header.len() + bin_length + others.len();
        if u32::try_from(length).is_err() {
            let cause = format!("the output would take {} MB, and a GLB holds at most 4 GB", length >> 20);
            return Err(Error::new(cause, "write the clips to a file of their own with --clips-only"));
        }
        let mut header = [*MAGIC, 2u32.to_le_bytes(), (length as u32).to_le_bytes()].concat();
        header.extend(chunk(json.len(), JSON));
        let head = [header, json, bin_header].map(Cow::Owned);
        Ok(Self { pieces: head.into_iter().chain(bin).chain([others.into()]).collect() })
    }

    pub fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        self.pieces.iter().try_for_each(|piece| out.write_all(piece))
    }

    pub fn to_vec(&self) -> Vec<u8> {
        self.pieces.concat()
    }
}
