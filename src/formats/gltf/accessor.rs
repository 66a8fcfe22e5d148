//! Typed arrays: interleaved, quantised, normalised or sparse.

use std::borrow::Cow;

use serde::Deserialize;

use super::limits::Budget;
use super::{Document, damaged};
use crate::Result;

/// The discriminants are glTF's codes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "u32")]
pub(super) enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

impl TryFrom<u32> for Component {
    type Error = String;

    fn try_from(code: u32) -> Result<Self, String> {
        let all = [Self::F32, Self::I8, Self::U8, Self::I16, Self::U16, Self::U32];
        all.into_iter()
            .find(|&known| known as u32 == code)
            .ok_or_else(|| format!("no component type is {code}"))
    }
}

impl Component {
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// The discriminants are the numbers in one element.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Shape {
    Scalar = 1,
    Vec2 = 2,
    Vec3 = 3,
    #[serde(alias = "MAT2")]
    Vec4 = 4,
    Mat3 = 9,
    Mat4 = 16,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<usize>,
    #[serde(default)]
    pub byte_offset: usize,
    pub component_type: Component,
    #[serde(default)]
    pub normalized: bool,
    pub count: usize,
    #[serde(rename = "type")]
    shape: Shape,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    count: usize,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparsePart {
    pub buffer_view: usize,
    #[serde(default)]
    byte_offset: usize,
    component_type: Option<Component>,
}

/// `count` elements of `width` numbers each. `bytes` holds them all, `stride` apart.
pub(super) struct Array<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub stride: usize,
    pub count: usize,
    pub width: usize,
    pub component: Component,
    pub normalized: bool,
}

impl Array<'_> {
    pub fn elements(&self) -> impl Iterator<Item = &[u8]> {
        let size = self.width * self.component.size();
        self.bytes.chunks(self.stride).take(self.count).map(move |element| &element[..size])
    }

    fn convert<const N: usize, T>(&self, read: impl Fn([u8; N]) -> T) -> Vec<T> {
        let mut numbers = Vec::with_capacity(self.count * self.width);
        let mut push = |bytes: &[u8]| numbers.extend(bytes.as_chunks().0.iter().map(|&number| read(number)));
        if self.stride == self.width * N {
            push(&self.bytes[..self.count * self.stride]);
        } else {
            self.elements().for_each(push);
        }
        numbers
    }

    pub fn floats(&self) -> Vec<f32> {
        let scaled = |number: f32, one: f32| if self.normalized { (number / one).max(-1.0) } else { number };
        match self.component {
            Component::F32 => self.convert(f32::from_le_bytes),
            Component::I8 => self.convert(|bytes| scaled(i8::from_le_bytes(bytes).into(), 127.0)),
            Component::U8 => self.convert(|[byte]| scaled(byte.into(), 255.0)),
            Component::I16 => self.convert(|bytes| scaled(i16::from_le_bytes(bytes).into(), 32767.0)),
            Component::U16 => self.convert(|bytes| scaled(u16::from_le_bytes(bytes).into(), 65535.0)),
            Component::U32 => self.convert(|bytes| u32::from_le_bytes(bytes) as f32),
        }
    }

    /// As indices. Some exporters store joint indices as floats.
    pub fn integers(&self) -> Vec<u32> {
        match self.component {
            Component::I8 | Component::U8 => self.convert(|[byte]| byte.into()),
            Component::I16 | Component::U16 => self.convert(|bytes| u16::from_le_bytes(bytes).into()),
            Component::U32 => self.convert(u32::from_le_bytes),
            Component::F32 => self.convert(|bytes| f32::from_le_bytes(bytes).round() as u32),
        }
    }
}

impl Document {
    /// An accessor's data, with the budget charged for one conversion of it.
    pub(super) fn array(&self, index: usize, budget: &Budget) -> Result<Array<'_>> {
        let accessor: Accessor = self.json.get("accessors", index)?;
        let (count, width, component) = (accessor.count, accessor.shape as usize, accessor.component_type);
        let size = width * component.size();
        let in_view = |view: usize, offset: usize, count: usize, width: usize, component: Component| {
            let (bytes, stride) = self.view(view)?;
            let size = width * component.size();
            let stride = stride.filter(|&stride| stride > 0).unwrap_or(size);
            let length =
                count.checked_sub(1).map_or(0, |gaps| gaps.saturating_mul(stride).saturating_add(size));
            match bytes.get(offset..).and_then(|bytes| bytes.get(..length)).filter(|_| stride >= size) {
                Some(bytes) => {
                    Ok(Array { bytes: bytes.into(), stride, count, width, component, normalized: false })
                }
                None => Err(damaged(format!(
                    "accessors[{index}] claims {count} elements, more than bufferViews[{view}] holds"
                ))),
            }
        };
        let stored =
            accessor.buffer_view.map(|view| in_view(view, accessor.byte_offset, count, width, component));
        let stored = stored.transpose()?;
        budget.take(count, width * size_of::<f32>())?;
        let (mut bytes, stride) =
            stored.map_or_else(|| (vec![0; count * size].into(), size), |array| (array.bytes, array.stride));
        if let Some(Sparse { count: changes, indices, values }) = accessor.sparse {
            let kind = indices.component_type.unwrap_or(Component::U32);
            let indices = in_view(indices.buffer_view, indices.byte_offset, changes, 1, kind)?.integers();
            let values = in_view(values.buffer_view, values.byte_offset, changes, width, component)?;
            for (element, value) in indices.into_iter().map(|element| element as usize).zip(values.elements())
            {
                if element >= count {
                    return Err(damaged(format!("a sparse index of accessors[{index}] is out of range")));
                }
                bytes.to_mut()[element * stride..][..size].copy_from_slice(value);
            }
        }
        Ok(Array { bytes, stride, count, width, component, normalized: accessor.normalized })
    }
}

pub(super) fn all_finite(numbers: &[f32]) -> bool {
    // Without an early exit, this vectorises.
    numbers.iter().fold(true, |finite, number| finite & number.is_finite())
}
