//! Hangs props from a file's joints, with their data after everything that it holds.
//!
//! Each prop becomes one node with one mesh, however many it had, so that a game hides or finds it by one name.

use std::collections::HashMap;
use std::path::Path;

use glam::{Vec3, Vec4};
use indexmap::IndexSet;
use serde_json::{Value, json};

use super::append::reopen;
use super::draft::{Draft, INDICES};
use super::material::mime_type;
use super::mesh::MeshJson;
use super::scene::NodeJson;
use super::write::{floats, index_bytes, node_json, positions};
use super::{Document, Glb};
use crate::formats::Neighbours;
use crate::rig::equipment::Equipment;
use crate::rig::{Character, Mesh, Transform};
use crate::{Error, Result};

pub(crate) struct Attachment<'a> {
    pub name: &'a str,
    pub file: &'a Path,
    pub parent: usize,
    /// From the scene of the prop's file into the parent's space.
    pub transform: Transform,
    pub stored: Equipment,
    /// The prop's file, as it is and as it was read.
    pub document: &'a Document,
    pub character: &'a Character,
    pub neighbours: Neighbours<'a>,
}

/// The base with the props on it, and notes on its packing.
pub(crate) fn attach<'a>(
    base: &'a Document,
    props: &[Attachment],
    neighbours: Neighbours,
) -> Result<(Glb<'a>, Vec<String>)> {
    let (mut draft, notes) = reopen(base, neighbours)?;
    let mut extensions = IndexSet::new();
    for prop in props {
        let mut copier =
            Copier { prop, draft: &mut draft, copies: HashMap::new(), extensions: &mut extensions };
        let primitives = copier.primitives().map_err(|error| error.in_file(prop.file))?;
        let mesh = json!({ "name": prop.name, "primitives": primitives });
        let mut node = node_json(prop.name, &prop.transform);
        node.set("mesh", draft.push("meshes", mesh));
        node.set("extras", json!({ "clipwright": prop.stored }));
        let node = draft.push("nodes", node);
        draft.edit("nodes", prop.parent, |parent| {
            let children = serde_json::from_str::<NodeJson>(&parent.to_string()).map(|json| json.children);
            parent.set("children", [children.unwrap_or_default(), vec![node]].concat());
            Ok(())
        })?;
    }
    for key in ["extensionsUsed", "extensionsRequired"] {
        let mut names: IndexSet<String> = base.json.member(key)?.unwrap_or_default();
        let known = names.len();
        for prop in props {
            let own: Vec<String> = prop.document.json.member(key)?.unwrap_or_default();
            names.extend(own.into_iter().filter(|name| extensions.contains(name)));
        }
        if names.len() > known {
            draft.set(key, Some(json!(names)));
        }
    }
    Ok((draft.finish(base.other_chunks())?, notes))
}

struct Copier<'a, 'b> {
    prop: &'a Attachment<'a>,
    draft: &'a mut Draft<'b>,
    /// Where each object of the prop's lists went.
    copies: HashMap<(&'static str, usize), usize>,
    /// Those that the copies use.
    extensions: &'a mut IndexSet<String>,
}

impl Copier<'_, '_> {
    fn primitives(&mut self) -> Result<Vec<Value>> {
        let Attachment { document, character, .. } = self.prop;
        let meshes = character.meshes.iter().zip(document.origins(&character.meshes)?);
        let shown = meshes.filter(|(mesh, _)| mesh.is_shown());
        shown.map(|(mesh, origin)| self.primitive(mesh, origin)).collect()
    }

    /// In plain floats, and in the space of its file's scene.
    fn primitive(&mut self, mesh: &Mesh, (index, number): (usize, usize)) -> Result<Value> {
        let Attachment { document, character, .. } = self.prop;
        let source = &document.json.get::<MeshJson>("meshes", index)?.primitives[number];
        let matrices = character.placements(mesh);
        let points =
            mesh.positions.iter().zip(&matrices).map(|(&point, matrix)| matrix.transform_point3(point));
        let mut attributes = positions(self.draft, &points.collect::<Vec<_>>())?;
        for (name, width, mut numbers) in document.attributes(index, source)? {
            for (value, matrix) in numbers.chunks_exact_mut(width).zip(matrices.iter().map(|m| m.matrix3)) {
                match (name.as_str(), width) {
                    ("NORMAL", 3) => (matrix.inverse().transpose() * Vec3::from_slice(value))
                        .normalize_or(Vec3::Y)
                        .write_to_slice(value),
                    ("TANGENT", 4) => {
                        let along = (matrix * Vec3::from_slice(value)).normalize_or(Vec3::X);
                        Vec4::from((along, (value[3] * matrix.determinant()).signum())).write_to_slice(value);
                    }
                    _ => {}
                }
            }
            let is_look =
                ["NORMAL", "TANGENT", "TEXCOORD_", "COLOR_"].iter().any(|kind| name.starts_with(kind));
            if is_look && width <= 4 && numbers.len() == width * matrices.len() {
                attributes[name] = floats(self.draft, &numbers, width);
            }
        }
        let is_mirrored = matrices[0].matrix3.determinant() < 0.0;
        let corners =
            mesh.triangles.iter().flat_map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
        let (bytes, component) = index_bytes(&corners.collect::<Vec<_>>());
        let indices = self.draft.accessor(bytes, component, 1, INDICES);
        let mut primitive = json!({ "attributes": attributes, "indices": indices });
        if let Some(material) = source.material {
            primitive["material"] = self.copy("materials", material)?.into();
        }
        Ok(primitive)
    }

    /// Copies an object once, with all that it refers to, and returns its new index.
    fn copy(&mut self, list: &'static str, index: usize) -> Result<usize> {
        if let Some(&copy) = self.copies.get(&(list, index)) {
            return Ok(copy);
        }
        let mut object: Value = self.prop.document.json.get(list, index)?;
        if list == "images" {
            object = self.image(index)?;
        }
        self.relink(list, "", &mut object)?;
        let copy = self.draft.push(list, object);
        self.copies.insert((list, index), copy);
        Ok(copy)
    }

    /// Follows the references in `value`, which is the member `key` of some part of an object of `list`.
    fn relink(&mut self, list: &str, key: &str, value: &mut Value) -> Result<()> {
        for (name, member) in
            value.as_object_mut().into_iter().flatten().filter(|(name, _)| *name != "extras")
        {
            self.extensions.extend((key == "extensions").then(|| name.clone()));
            let target = match (list, name.as_str()) {
                ("materials", "index") if key.ends_with("Texture") => Some("textures"),
                ("textures", "source") => Some("images"),
                ("textures", "sampler") => Some("samplers"),
                _ => None,
            };
            match target.zip(member.as_u64()) {
                Some((target, index)) => *member = self.copy(target, index as usize)?.into(),
                None => self.relink(list, name, member)?,
            }
        }
        Ok(())
    }

    fn image(&mut self, index: usize) -> Result<Value> {
        let Attachment { document, neighbours, .. } = self.prop;
        let image = document.image(index, &document.budget.copy(), neighbours)?;
        let Some(kind) = mime_type(&image.bytes) else {
            let cause = format!("its texture \"{}\" is missing, or is no picture", image.name);
            return Err(Error::new(cause, "put it beside the prop's file, or export the prop as a GLB"));
        };
        Ok(json!({ "name": image.name, "mimeType": kind, "bufferView": self.draft.view(image.bytes, None) }))
    }
}
