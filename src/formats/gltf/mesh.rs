//! Primitives: triangles, skin weights, morphs and, on request, what colours them.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::accessor::{Accessor, Array, all_finite};
use super::json::missing;
use super::limits::{self, Budget};
use super::material::Mapping;
use super::scene::NodeJson;
use super::{Document, damaged, draco};
use crate::formats::Detail;
use crate::rig::{Influence, Mesh, Skin};
use crate::{Error, Result};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

#[derive(Deserialize)]
pub(super) struct MeshJson {
    #[serde(default)]
    pub primitives: Vec<Primitive>,
    weights: Option<Vec<f32>>,
    #[serde(default)]
    extras: Value,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub attributes: BTreeMap<String, usize>,
    pub indices: Option<usize>,
    pub material: Option<usize>,
    mode: Option<u32>,
    #[serde(default)]
    pub targets: Vec<BTreeMap<String, usize>>,
    #[serde(default)]
    pub extensions: Extensions,
}

#[derive(Default, Deserialize)]
pub(super) struct Extensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<draco::Compressed>,
}

impl Primitive {
    fn is_surface(&self) -> bool {
        self.attributes.contains_key("POSITION") && matches!(self.mode, None | Some(TRIANGLES | STRIP | FAN))
    }
}

impl Document {
    /// For each of the `meshes` that were read from this file, its glTF mesh and its place among the primitives.
    pub(super) fn origins(&self, meshes: &[Mesh]) -> Result<Vec<(usize, usize)>> {
        let mut origins = Vec::new();
        for own in meshes.chunk_by(|a, b| a.node == b.node) {
            let index = self.json.get::<NodeJson>("nodes", own[0].node)?.mesh.unwrap_or_default();
            for (number, primitive) in
                self.json.get::<MeshJson>("meshes", index)?.primitives.iter().enumerate()
            {
                if primitive.is_surface()
                    && self.json.get::<Accessor>("accessors", primitive.attributes["POSITION"])?.count > 0
                {
                    origins.push((index, number));
                }
            }
        }
        Ok(origins)
    }

    /// A primitive's attributes by name, each decoded to its width and its numbers.
    pub(super) fn attributes(
        &self,
        mesh: usize,
        primitive: &Primitive,
    ) -> Result<Vec<(String, usize, Vec<f32>)>> {
        let budget = &self.budget.copy();
        let draco =
            primitive.extensions.draco.as_ref().map(|draco| draco.decode(self, budget)).transpose()?;
        let (source, mut decoded) = (Source { document: self, mesh, primitive, draco, budget }, Vec::new());
        for name in primitive.attributes.keys() {
            decoded.extend(source.attribute(name)?.map(|array| (name.clone(), array.width, array.floats())));
        }
        Ok(decoded)
    }

    /// One name per morph target of the mesh on a node, empty where the file gives none.
    pub fn morph_names(&self, node: usize) -> Result<Vec<String>> {
        let Some(mesh) = self.json.get::<NodeJson>("nodes", node)?.mesh else { return Ok(Vec::new()) };
        let mesh: MeshJson = self.json.get("meshes", mesh)?;
        let count = mesh.primitives.first().map_or(0, |primitive| primitive.targets.len());
        let name = |target: usize| mesh.extras["targetNames"][target].as_str().unwrap_or_default().to_owned();
        Ok((0..count).map(name).collect())
    }

    /// Points and lines are left out. `mappings` has one entry per material when `detail` asks for looks.
    pub(super) fn meshes<'a>(
        &self,
        nodes: impl Iterator<Item = (usize, &'a NodeJson)>,
        skins: &[Skin],
        mappings: &[Mapping],
        detail: Detail,
        budget: &Budget,
    ) -> Result<Vec<Mesh>> {
        let meshes: Vec<MeshJson> = self.json.all("meshes")?;
        let mut wanted = Vec::new();
        for (node, json) in nodes {
            let Some(index) = json.mesh else { continue };
            let mesh = meshes.get(index).ok_or_else(|| missing("meshes", index))?;
            budget.take(mesh.primitives.len(), size_of::<Mesh>())?;
            let surfaces = mesh.primitives.iter().filter(|primitive| primitive.is_surface());
            wanted.extend(surfaces.map(|primitive| (node, json, index, primitive)));
        }
        let read = |&(node, json, index, primitive): &(usize, &NodeJson, usize, &Primitive)| {
            let draco =
                primitive.extensions.draco.as_ref().map(|draco| draco.decode(self, budget)).transpose()?;
            let source = Source { document: self, mesh: index, primitive, draco, budget };
            let mut mesh = Mesh { node, ..source.shape()? };
            mesh.morph_weights =
                json.weights.as_ref().or(meshes[index].weights.as_ref()).cloned().unwrap_or_default();
            mesh.morph_weights.resize(mesh.morphs.len(), 0.0);
            if let Some(skin) = json.skin {
                source.add_weights(&mut mesh, skins.get(skin).ok_or_else(|| missing("skins", skin))?)?;
                mesh.skin = Some(skin).filter(|_| !mesh.influences.is_empty());
            }
            if detail >= Detail::Look {
                source.add_look(&mut mesh, mappings)?;
            }
            Ok(mesh)
        };
        // Collected twice, so that the first error is the same whatever the thread count.
        let meshes = wanted.par_iter().map(read).collect::<Vec<Result<_>>>();
        meshes.into_iter().filter(|mesh| !mesh.as_ref().is_ok_and(|mesh| mesh.positions.is_empty())).collect()
    }
}

/// One primitive being read.
struct Source<'a> {
    document: &'a Document,
    mesh: usize,
    primitive: &'a Primitive,
    draco: Option<draco::Decoded<'a>>,
    budget: &'a Budget,
}

impl Source<'_> {
    fn broken(&self, fault: impl std::fmt::Display) -> Error {
        damaged(format!("meshes[{}] {fault}", self.mesh))
    }

    fn attribute(&self, name: &str) -> Result<Option<Array<'_>>> {
        let Some(&accessor) = self.primitive.attributes.get(name) else { return Ok(None) };
        if let Some(draco) = &self.draco
            && let Some(array) =
                draco.attribute(name, &self.document.json.get("accessors", accessor)?, self.budget)?
        {
            return Ok(Some(array));
        }
        self.document.array(accessor, self.budget).map(Some)
    }

    /// An attribute that must have one element per vertex, of one of these widths.
    fn per_vertex(&self, name: &str, mesh: &Mesh, widths: &[usize]) -> Result<Option<Array<'_>>> {
        match self.attribute(name)? {
            Some(array) if array.count != mesh.positions.len() || !widths.contains(&array.width) => {
                Err(self.broken(format_args!("has a {name} that does not match its positions")))
            }
            array => Ok(array),
        }
    }

    fn points(&self, array: &Array) -> Result<Vec<Vec3>> {
        let numbers = array.floats();
        if array.width != 3 || !all_finite(&numbers) {
            return Err(self.broken("has a position that is NaN, infinite or not three numbers"));
        }
        Ok(numbers.chunks_exact(3).map(Vec3::from_slice).collect())
    }

    fn shape(&self) -> Result<Mesh> {
        let positions = self.attribute("POSITION")?.map_or(Ok(Vec::new()), |array| self.points(&array))?;
        let count = positions.len();
        let (indices, mode) = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => (draco.indices(), None),
            (None, Some(indices)) => {
                (self.document.array(indices, self.budget)?.integers(), self.primitive.mode)
            }
            (None, None) => ((0..count as u32).collect(), self.primitive.mode),
        };
        if let Some(index) = indices.iter().max().filter(|&&index| index as usize >= count) {
            return Err(
                self.broken(format_args!("has an index that is out of range: vertex {index} of {count}"))
            );
        }
        let runs = indices.windows(3);
        let triangles = match mode {
            Some(STRIP) => {
                runs.enumerate().map(|(n, run)| [run[0], run[1 + n % 2], run[2 - n % 2]]).collect()
            }
            Some(FAN) => runs.map(|run| [run[1], run[2], indices[0]]).collect(),
            _ => indices.as_chunks().0.to_vec(),
        };
        let morph = |target: &BTreeMap<String, usize>| {
            let Some(&accessor) = target.get("POSITION") else {
                return self.budget.take(count, size_of::<Vec3>()).map(|()| vec![Vec3::ZERO; count]);
            };
            match self.document.array(accessor, self.budget)? {
                array if array.count == count => self.points(&array),
                _ => Err(self.broken("has a morph target that does not match its positions")),
            }
        };
        let morphs = self.primitive.targets.iter().map(morph).collect::<Result<_>>()?;
        Ok(Mesh { positions, triangles, morphs, ..Mesh::default() })
    }

    /// A mesh with no weight at all stays rigid. A lone vertex with none follows its first joint, as in three.js.
    fn add_weights(&self, mesh: &mut Mesh, skin: &Skin) -> Result<()> {
        let mut sets = Vec::new();
        while let Some(joints) = self.per_vertex(&format!("JOINTS_{}", sets.len()), mesh, &[4])?
            && let Some(weights) = self.per_vertex(&format!("WEIGHTS_{}", sets.len()), mesh, &[4])?
        {
            sets.push((joints.integers(), weights.floats()));
        }
        let width = 4 * sets.len();
        if width > limits::INFLUENCES {
            let limit = limits::INFLUENCES;
            return Err(limits::exceeded(format!(
                "{width} joints pull on a vertex, past the limit of {limit}"
            )));
        }
        if !sets.iter().all(|(_, weights)| all_finite(weights)) {
            return Err(self.broken("has a skin weight that is NaN or infinite"));
        }
        if !sets.iter().flat_map(|(_, weights)| weights).any(|&weight| weight > 0.0) {
            return Ok(());
        }
        mesh.influences_per_vertex = width;
        mesh.influences = vec![Influence::default(); width * mesh.positions.len()];
        for (vertex, influences) in mesh.influences.chunks_exact_mut(width).enumerate() {
            let (mut used, mut total) = (0, 0.0);
            for (joints, weights) in &sets {
                for slot in (4 * vertex..4 * vertex + 4).filter(|&slot| weights[slot] > 0.0) {
                    influences[used] = Influence { joint: joints[slot], weight: weights[slot] };
                    (used, total) = (used + 1, total + weights[slot]);
                }
            }
            if used == 0 {
                let joint = sets[0].0[4 * vertex].min(skin.joints.len().saturating_sub(1) as u32);
                (influences[0], used, total) = (Influence { joint, weight: 1.0 }, 1, 1.0);
            }
            influences[..used].sort_by(|a, b| b.weight.total_cmp(&a.weight));
            for influence in &mut influences[..used] {
                influence.weight /= total;
                if influence.joint as usize >= skin.joints.len() {
                    let (joint, count) = (influence.joint, skin.joints.len());
                    return Err(self.broken(format_args!(
                        "has an index that is out of range: joint {joint} of {count}"
                    )));
                }
            }
        }
        Ok(())
    }

    fn add_look(&self, mesh: &mut Mesh, mappings: &[Mapping]) -> Result<()> {
        mesh.material = self.primitive.material;
        let mapping =
            mesh.material.map(|index| mappings.get(index).ok_or_else(|| missing("materials", index)));
        let mapping = mapping.transpose()?.copied().unwrap_or_default();
        if let Some(array) = self.per_vertex("NORMAL", mesh, &[3])? {
            mesh.normals =
                array.floats().chunks_exact(3).map(|n| Vec3::from_slice(n).normalize_or(Vec3::Y)).collect();
        }
        if let Some(array) = self.per_vertex(&format!("TEXCOORD_{}", mapping.set), mesh, &[2])? {
            let uv = |uv: &[f32]| mapping.transform.transform_point2(Vec2::from_slice(uv));
            let finite = |uv: Vec2| if uv.is_finite() { uv } else { Vec2::ZERO };
            mesh.uvs = array.floats().chunks_exact(2).map(uv).map(finite).collect();
        }
        if let Some(array) = self.per_vertex("COLOR_0", mesh, &[3, 4])? {
            let color = |c: &[f32]| Vec4::new(c[0], c[1], c[2], c.get(3).copied().unwrap_or(1.0));
            mesh.colors = array.floats().chunks_exact(array.width).map(color).collect();
        }
        Ok(())
    }
}
