//! Views compressed with `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use meshopt::ffi;
use serde::Deserialize;

use super::damaged;
use super::limits::Budget;
use crate::Result;

pub(super) const EXTENSIONS: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compressed {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: usize,
    pub count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

impl Compressed {
    pub fn unfiltered(self) -> Self {
        Self { filter: Filter::None, ..self }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// `count * byte_stride` bytes, rounded up to whole words.
pub(super) fn decode(index: usize, view: &Compressed, source: &[u8], budget: &Budget) -> Result<Vec<u32>> {
    let &Compressed { count, byte_stride: stride, mode, filter, .. } = view;
    let allowed = match (mode, filter) {
        (Mode::Attributes, Filter::None | Filter::Exponential) => {
            stride % 4 == 0 && (4..=256).contains(&stride)
        }
        (Mode::Attributes, Filter::Octahedral | Filter::Color) => matches!(stride, 4 | 8),
        (Mode::Attributes, Filter::Quaternion) => stride == 8,
        (Mode::Triangles, Filter::None) => matches!(stride, 2 | 4) && count % 3 == 0,
        (Mode::Indices, Filter::None) => matches!(stride, 2 | 4),
        _ => false,
    };
    let broken = || damaged(format!("the meshopt data of bufferViews[{index}] cannot be decoded"));
    if !allowed {
        return Err(broken());
    }
    budget.take(count, stride)?;
    let mut words = vec![0u32; (count * stride).div_ceil(4)];
    let decoder = match mode {
        Mode::Attributes => ffi::meshopt_decodeVertexBuffer,
        Mode::Triangles => ffi::meshopt_decodeIndexBuffer,
        Mode::Indices => ffi::meshopt_decodeIndexSequence,
    };
    let unfilter = match filter {
        Filter::None => None,
        Filter::Octahedral => Some(ffi::meshopt_decodeFilterOct as unsafe extern "C" fn(_, _, _)),
        Filter::Quaternion => Some(ffi::meshopt_decodeFilterQuat as _),
        Filter::Exponential => Some(ffi::meshopt_decodeFilterExp as _),
        Filter::Color => Some(ffi::meshopt_decodeFilterColor as _),
    };
    // SAFETY: `words` is aligned and holds `count * stride` bytes, `allowed` covers every precondition
    // of these functions, and the decoders check `source` against its length.
    // The crate's safe wrappers need the stride at compile time.
    unsafe {
        if decoder(words.as_mut_ptr().cast(), count, stride, source.as_ptr(), source.len()) != 0 {
            return Err(broken());
        }
        if let Some(unfilter) = unfilter {
            unfilter(words.as_mut_ptr().cast(), count, stride);
        }
    }
    Ok(words)
}
