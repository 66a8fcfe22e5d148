//! The same file without meshopt, Draco or quantisation, for engines that read none of them.
//!
//! Accessors and views keep their indices, so extensions that refer to them stay right.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::Vec3;
use serde_json::json;

use super::accessor::{Accessor, Array, Component};
use super::draft::{Draft, INDICES, VERTICES, float_bytes, set_bounds, shape};
use super::json::Object;
use super::limits::Budget;
use super::material::ImageJson;
use super::mesh::{MeshJson, Primitive};
use super::write::index_bytes;
use super::{Document, Glb, draco, meshopt, pack};
use crate::Result;
use crate::formats::Neighbours;

pub(crate) const DECODED: [&str; 4] =
    [meshopt::EXTENSIONS[0], meshopt::EXTENSIONS[1], draco::EXTENSION, "KHR_mesh_quantization"];

/// The new data of an accessor.
struct Rewrite {
    array: Array<'static>,
    target: Option<u32>,
    bounded: bool,
}

/// The plain GLB, and notes on it. The scales that undo quantisation stay in the nodes, skins and materials.
pub(crate) fn plain<'a>(base: &'a Document, neighbours: Neighbours) -> Result<(Glb<'a>, Vec<String>)> {
    let mut decoder = Decoder {
        base,
        draft: Draft::of(&base.json),
        budget: base.budget.copy(),
        rewrites: BTreeMap::new(),
        from_draco: HashMap::new(),
        spare_views: BTreeSet::new(),
    };
    for (index, mesh) in base.json.all::<MeshJson>("meshes")?.iter().enumerate() {
        decoder.mesh(index, mesh)?;
    }
    let mut draft = decoder.store()?;
    let notes = if base.is_packed() { Vec::new() } else { pack::images(&mut draft, base, neighbours)? };
    for key in ["extensionsUsed", "extensionsRequired"] {
        let mut names: Vec<String> = base.json.member(key)?.unwrap_or_default();
        names.retain(|name| !DECODED.contains(&name.as_str()));
        draft.set(key, (!names.is_empty()).then(|| names.into()));
    }
    Ok((draft.finish(base.other_chunks())?, notes))
}

struct Decoder<'a> {
    base: &'a Document,
    draft: Draft<'a>,
    budget: Budget,
    rewrites: BTreeMap<usize, Rewrite>,
    /// The accessor that holds each Draco view's decoding of each original accessor.
    from_draco: HashMap<(usize, Option<usize>), usize>,
    /// Views that held what has been decoded.
    spare_views: BTreeSet<usize>,
}

impl<'a> Decoder<'a> {
    fn mesh(&mut self, index: usize, mesh: &MeshJson) -> Result<()> {
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            if let Some(compressed) = &primitive.extensions.draco {
                let (attributes, indices) = self.undo_draco(primitive, compressed)?;
                self.draft.edit("meshes", index, |mesh| {
                    let mut primitives = mesh.objects("primitives")?;
                    let primitive = &mut primitives[number];
                    primitive.set("attributes", attributes);
                    primitive.set("indices", indices);
                    primitive.remove("mode");
                    primitive.edit("extensions", |extensions| {
                        extensions.remove(draco::EXTENSION);
                        Ok(())
                    })?;
                    mesh.set("primitives", primitives);
                    Ok(())
                })?;
            }
            let morphs = primitive.targets.iter().flatten().map(|attribute| (attribute, true));
            for ((name, &index), morph) in primitive.attributes.iter().map(|it| (it, false)).chain(morphs) {
                let accessor: Accessor = self.base.json.get("accessors", index)?;
                if !self.rewrites.contains_key(&index)
                    && !is_core(name, accessor.component_type, accessor.normalized)
                {
                    let rewrite = attribute(name, &self.base.array(index, &self.budget)?, morph);
                    self.rewrites.insert(index, rewrite);
                }
            }
        }
        Ok(())
    }

    /// Returns the primitive's new attributes and indices.
    fn undo_draco(
        &mut self,
        primitive: &Primitive,
        compressed: &draco::Compressed,
    ) -> Result<(BTreeMap<String, usize>, usize)> {
        let decoded = compressed.decode(self.base, &self.budget)?;
        let view = compressed.buffer_view;
        self.spare_views.insert(view);
        let mut attributes = primitive.attributes.clone();
        for (name, index) in &mut attributes {
            let accessor = self.base.json.get("accessors", *index)?;
            let Some(mut array) = decoded.attribute(name, &accessor, &self.budget)? else { continue };
            if name == "WEIGHTS_0" && !primitive.attributes.contains_key("WEIGHTS_1") {
                array = summing_to_one(&array);
            }
            *index = self.place(view, Some(*index), attribute(name, &array, false));
        }
        let (bytes, component) = index_bytes(&decoded.indices());
        let array = packed(bytes, 1, component);
        Ok((
            attributes,
            self.place(view, primitive.indices, Rewrite { array, target: INDICES, bounded: false }),
        ))
    }

    /// Draco accessors hold no data, so different primitives may share one. Each then needs its own.
    fn place(&mut self, view: usize, accessor: Option<usize>, rewrite: Rewrite) -> usize {
        *self.from_draco.entry((view, accessor)).or_insert_with(|| {
            let free = accessor.filter(|index| !self.rewrites.contains_key(index));
            let index = free.unwrap_or_else(|| self.draft.push("accessors", "{}"));
            self.rewrites.insert(index, rewrite);
            index
        })
    }

    /// Writes the one buffer: every view that is still needed, then the rewritten accessors.
    fn store(self) -> Result<Draft<'a>> {
        let Self { base, mut draft, rewrites, mut spare_views, .. } = self;
        let mut needed: BTreeSet<_> =
            base.json.all::<ImageJson>("images")?.iter().filter_map(|image| image.buffer_view).collect();
        for (index, accessor) in base.json.all::<Accessor>("accessors")?.into_iter().enumerate() {
            let sparse =
                accessor.sparse.iter().flat_map(|it| [it.indices.buffer_view, it.values.buffer_view]);
            let views = if rewrites.contains_key(&index) { &mut spare_views } else { &mut needed };
            views.extend(accessor.buffer_view.into_iter().chain(sparse));
        }
        spare_views.retain(|view| !needed.contains(view));
        if draft.count("buffers") > 0 {
            *draft.list("buffers") = vec!["{}".into()];
        }
        for index in (0..base.json.count("bufferViews")).filter(|view| !spare_views.contains(view)) {
            let data = base.view(index)?.0;
            let offset = draft.store(data);
            draft.edit("bufferViews", index, |view| {
                view.set("buffer", 0);
                view.set("byteOffset", offset);
                view.set("byteLength", data.len());
                pack::without_meshopt(view)
            })?;
        }
        for (index, Rewrite { array, target, bounded }) in rewrites {
            let view = spare_views.pop_first().unwrap_or_else(|| draft.push("bufferViews", "{}"));
            draft.edit("accessors", index, |accessor| {
                describe(accessor, &array, view, bounded);
                Ok(())
            })?;
            let (offset, length) = (draft.end(), array.bytes.len());
            let mut json =
                json!({ "buffer": 0, "byteOffset": offset, "byteLength": length, "target": target });
            if target == VERTICES {
                json["byteStride"] = array.stride.into();
            }
            draft.list("bufferViews")[view] = json.to_string().into();
            draft.store(array.bytes);
        }
        // Removing a view would renumber the rest, and a view may not be empty.
        for view in spare_views {
            draft.list("bufferViews")[view] = r#"{"buffer":0,"byteLength":1}"#.into();
        }
        Ok(draft)
    }
}

fn describe(accessor: &mut Object, array: &Array, view: usize, bounded: bool) {
    ["byteOffset", "sparse", "normalized", "min", "max"].iter().for_each(|key| accessor.remove(key));
    accessor.set("bufferView", view);
    accessor.set("componentType", array.component as u32);
    accessor.set("count", array.count);
    accessor.set("type", shape(array.width));
    if array.normalized {
        accessor.set("normalized", true);
    }
    if bounded {
        set_bounds(accessor, &array.floats(), array.width);
    }
}

/// Whether glTF allows an attribute this type without `KHR_mesh_quantization`.
fn is_core(name: &str, component: Component, normalized: bool) -> bool {
    let small = matches!(component, Component::U8 | Component::U16);
    match name.split('_').next() {
        Some("POSITION" | "NORMAL" | "TANGENT") => component == Component::F32,
        Some("TEXCOORD" | "COLOR" | "WEIGHTS") => component == Component::F32 || (small && normalized),
        Some("JOINTS") => small,
        _ => component != Component::U32,
    }
}

fn packed(bytes: Vec<u8>, width: usize, component: Component) -> Array<'static> {
    let stride = width * component.size();
    Array {
        count: bytes.len() / stride,
        bytes: Cow::Owned(bytes),
        stride,
        width,
        component,
        normalized: false,
    }
}

/// An attribute in a type that core glTF allows, with each element on a 4-byte boundary.
fn attribute(name: &str, source: &Array, morph: bool) -> Rewrite {
    let array = if is_core(name, source.component, source.normalized) {
        let stride = (source.width * source.component.size()).next_multiple_of(4);
        let mut bytes = vec![0; stride * source.count];
        for (slot, element) in bytes.chunks_exact_mut(stride).zip(source.elements()) {
            slot[..element.len()].copy_from_slice(element);
        }
        Array { bytes: bytes.into(), stride, ..*source }
    } else if name.starts_with("JOINTS_") {
        let joints = source.integers().into_iter().flat_map(|joint| (joint as u16).to_le_bytes());
        packed(joints.collect(), source.width, Component::U16)
    } else {
        let mut numbers = source.floats();
        if matches!(name, "NORMAL" | "TANGENT") && !morph && source.width >= 3 {
            for direction in numbers.chunks_exact_mut(source.width) {
                Vec3::from_slice(direction).normalize_or(Vec3::Y).write_to_slice(direction);
            }
        }
        packed(float_bytes(&numbers), source.width, Component::F32)
    };
    Rewrite { array, target: VERTICES, bounded: name == "POSITION" }
}

/// Draco rounds each weight by itself.
fn summing_to_one(weights: &Array) -> Array<'static> {
    let mut numbers = weights.floats();
    for vertex in numbers.chunks_exact_mut(weights.width) {
        let total: f32 = vertex.iter().map(|weight| weight.max(0.0)).sum();
        vertex.iter_mut().for_each(|weight| *weight = weight.max(0.0) / total.max(f32::MIN_POSITIVE));
    }
    packed(float_bytes(&numbers), weights.width, Component::F32)
}
