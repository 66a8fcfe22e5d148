//! An opened glTF: its JSON, its buffers, and the views into them.

use std::borrow::Cow;
use std::io::Cursor;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use serde::Deserialize;
use serde_json::Value;

use super::container::{Layout, MAGIC};
use super::json::{Json, missing};
use super::limits::Budget;
use super::meshopt::{self, Compressed};
use super::{damaged, uri};
use crate::Result;
use crate::formats::{Neighbours, text};

/// A parsed file that still holds its exact bytes.
pub(crate) struct Document {
    pub(super) json: Json,
    /// The whole file if it is a GLB, and empty otherwise.
    glb: Vec<u8>,
    layout: Layout,
    buffers: Vec<Buffer>,
    /// Per view, its data once meshopt has decoded it. Words, because the filters need that alignment.
    decoded: Vec<OnceLock<Box<Result<Vec<u32>>>>>,
    pub(super) budget: Budget,
    /// Per animation, whether the budget has paid for it.
    pub(super) charged: Vec<AtomicBool>,
    pub(super) names: OnceLock<Vec<String>>,
}

enum Buffer {
    Bin,
    Fetched(Vec<u8>),
    /// A meshopt fallback, which only gives decoded views somewhere to point.
    Absent,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BufferJson<'a> {
    #[serde(borrow)]
    uri: Option<Cow<'a, str>>,
    byte_length: usize,
    #[serde(default)]
    extensions: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: Option<usize>,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct ViewExtensions {
    #[serde(rename = "KHR_meshopt_compression")]
    khr: Option<Compressed>,
    #[serde(rename = "EXT_meshopt_compression")]
    ext: Option<Compressed>,
}

impl View {
    pub fn compressed(&self) -> Option<&Compressed> {
        self.extensions.khr.as_ref().or(self.extensions.ext.as_ref())
    }

    /// The buffer, offset and length of the bytes that the file holds for it.
    pub fn stored(&self) -> (usize, usize, usize) {
        match self.compressed() {
            Some(source) => (source.buffer, source.byte_offset, source.byte_length),
            None => (self.buffer, self.byte_offset, self.byte_length),
        }
    }
}

impl Document {
    pub fn parse(bytes: Vec<u8>, neighbours: Neighbours) -> Result<Self> {
        let (text, layout, glb) = if bytes.starts_with(MAGIC) {
            let layout = Layout::read(&mut Cursor::new(&bytes))?;
            (json_text(bytes[layout.json.clone()].to_vec()), layout, bytes)
        } else {
            (json_text(bytes), Layout::default(), Vec::new())
        };
        let json = Json::parse(text)?;
        let bin_length = layout.bin.as_ref().map(|bin| bin.len());
        let buffers = (0..json.count("buffers"))
            .map(|index| open_buffer(index, json.get("buffers", index)?, bin_length, neighbours))
            .collect::<Result<Vec<_>>>()?;
        let fetched =
            buffers.iter().map(|buffer| if let Buffer::Fetched(data) = buffer { data.len() } else { 0 });
        Ok(Self {
            budget: Budget::for_file(glb.len().max(json.size()) + fetched.sum::<usize>()),
            decoded: (0..json.count("bufferViews")).map(|_| OnceLock::new()).collect(),
            charged: (0..json.count("animations")).map(|_| false.into()).collect(),
            names: OnceLock::new(),
            json,
            glb,
            layout,
            buffers,
        })
    }

    /// The extensions that the file says it uses.
    pub fn extensions(&self) -> Vec<String> {
        self.json.member("extensionsUsed").ok().flatten().unwrap_or_default()
    }

    /// Those without which it cannot be loaded.
    pub fn required_extensions(&self) -> Vec<String> {
        self.json.member("extensionsRequired").ok().flatten().unwrap_or_default()
    }

    /// Whether this is a GLB whose first buffer, if it has any, is its binary chunk.
    pub(super) fn is_packed(&self) -> bool {
        !self.glb.is_empty() && matches!(self.buffers.first(), None | Some(Buffer::Bin))
    }

    /// The binary chunk of a GLB, padding included.
    pub(super) fn bin(&self) -> &[u8] {
        &self.glb[self.layout.bin.clone().unwrap_or_default()]
    }

    pub(super) fn other_chunks(&self) -> &[u8] {
        &self.glb[self.layout.others.clone()]
    }

    pub(super) fn buffer(&self, index: usize) -> Option<&[u8]> {
        match self.buffers.get(index)? {
            Buffer::Bin => Some(self.bin()),
            Buffer::Fetched(data) => Some(data),
            Buffer::Absent => None,
        }
    }

    /// The data of a view, decompressed, and its stride if it states one.
    pub(super) fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view: View = self.json.get("bufferViews", index)?;
        let stored = |buffer: usize, offset: usize, length: usize| {
            if buffer >= self.buffers.len() {
                return Err(missing("buffers", buffer));
            }
            let data = self.buffer(buffer).and_then(|data| data.get(offset..)?.get(..length));
            data.ok_or_else(|| {
                damaged(format!("bufferViews[{index}] runs past the end of its buffer's data"))
            })
        };
        let Some(compressed) = view.compressed() else {
            return Ok((stored(view.buffer, view.byte_offset, view.byte_length)?, view.byte_stride));
        };
        let decoded = self.decoded[index].get_or_init(|| {
            let source = stored(compressed.buffer, compressed.byte_offset, compressed.byte_length);
            Box::new(source.and_then(|source| meshopt::decode(index, compressed, source, &self.budget)))
        });
        let words = decoded.as_deref().map_err(Clone::clone)?;
        Ok((&bytemuck::cast_slice(words)[..compressed.count * compressed.byte_stride], view.byte_stride))
    }
}

/// Takes plain UTF-8 over without a copy, since data URIs can make it large.
pub(super) fn json_text(bytes: Vec<u8>) -> String {
    let plain = bytes.first() == Some(&b'{') && bytes.get(1) != Some(&0);
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if plain => return text,
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    text::decode(&bytes).trim_start_matches('\u{feff}').to_owned()
}

fn open_buffer(index: usize, json: BufferJson, bin: Option<usize>, neighbours: Neighbours) -> Result<Buffer> {
    let fallback = meshopt::EXTENSIONS.iter().any(|name| json.extensions[name]["fallback"] == true);
    let (length, buffer) = match (&json.uri, bin) {
        (Some(uri), _) => match uri::fetch(uri, neighbours) {
            Ok(data) => (data.len(), Buffer::Fetched(data)),
            Err(_) if fallback => return Ok(Buffer::Absent),
            Err(error) => return Err(error),
        },
        (None, Some(length)) if index == 0 => (length, Buffer::Bin),
        (None, _) if fallback || index > 0 || json.byte_length == 0 => return Ok(Buffer::Absent),
        (None, _) => return Err(damaged("its binary data is missing: buffers[0] has no uri and no chunk")),
    };
    if length < json.byte_length {
        let file = json.uri.filter(|uri| !uri::is_data(uri));
        let name = file.map_or(format!("buffers[{index}]"), Cow::into_owned);
        return Err(damaged(format!("{name} is truncated: it has {length} bytes of {}", json.byte_length)));
    }
    Ok(buffer)
}
