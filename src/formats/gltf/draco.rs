//! Primitives compressed with `KHR_draco_mesh_compression`.

use std::collections::HashMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointIndex};
use serde::Deserialize;

use super::accessor::{Accessor, Array, Component};
use super::limits::Budget;
use super::{Document, damaged};
use crate::{Error, Result};

pub(super) const EXTENSION: &str = "KHR_draco_mesh_compression";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compressed {
    pub buffer_view: usize,
    attributes: HashMap<String, u32>,
}

pub(super) struct Decoded<'a> {
    source: &'a Compressed,
    mesh: draco_core::Mesh,
}

impl Compressed {
    pub fn decode(&self, document: &Document, budget: &Budget) -> Result<Decoded<'_>> {
        // The decoder's working tables take about this much for each face or point.
        const BYTES_EACH: u64 = 64;
        let left = budget.left() as u64;
        let limits = DecodeLimits::default()
            .with_max_decoded_bytes(left)
            .with_max_faces(left / BYTES_EACH)
            .with_max_points(left / BYTES_EACH);
        let mut source = DecoderBuffer::new(document.view(self.buffer_view)?.0).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new().decode(&mut source, &mut mesh).map_err(|error| self.broken(error))?;
        budget.take(mesh.num_faces(), size_of::<[u32; 3]>())?;
        Ok(Decoded { source: self, mesh })
    }

    fn broken(&self, why: impl std::fmt::Display) -> Error {
        damaged(format!("the Draco data of bufferViews[{}] cannot be decoded: {why}", self.buffer_view))
    }
}

impl Decoded<'_> {
    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flat_map(|face| face.map(|point| point.0)).collect()
    }

    /// `None` for an attribute that is stored outside the Draco data.
    pub fn attribute(
        &self,
        name: &str,
        accessor: &Accessor,
        budget: &Budget,
    ) -> Result<Option<Array<'static>>> {
        let Some(&id) = self.source.attributes.get(name) else { return Ok(None) };
        let broken = || self.source.broken(format_args!("its {name} is missing or incomplete"));
        let attribute = self.mesh.attribute_by_unique_id(id).ok_or_else(broken)?;
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Int32 | DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            _ => return Err(broken()),
        };
        let (count, width) = (self.mesh.num_points(), usize::from(attribute.num_components()));
        if width == 0 {
            return Err(broken());
        }
        budget.take(count, width * size_of::<f32>())?;
        let (data, size) = (attribute.buffer().data(), width * component.size());
        let mut bytes = Vec::with_capacity(count * size);
        for point in 0..count as u32 {
            let start =
                attribute.mapped_index(PointIndex(point)).0 as usize * attribute.byte_stride() as usize;
            bytes.extend_from_slice(data.get(start..start + size).ok_or_else(broken)?);
        }
        let normalized = accessor.normalized;
        Ok(Some(Array { bytes: bytes.into(), stride: size, count, width, component, normalized }))
    }
}
