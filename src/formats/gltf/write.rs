//! A new GLB from a character and its clips.

use glam::{Mat4, Vec3, Vec4};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::accessor::Component;
use super::draft::{Draft, INDICES, VERTICES, float_bytes, set_bounds};
use super::json::Object;
use super::store::Store;
use super::{Glb, keys, material};
use crate::Result;
use crate::rig::{Character, Clip, Influence, Mesh, Transform};

/// A new GLB that holds a character and its clips. Every node keeps its index.
/// Images other than PNG and JPEG are left out, as glTF has no place for them.
pub(crate) fn write_glb(character: &Character, clips: &[Clip]) -> Result<Vec<u8>> {
    Ok(new_glb(character, clips, &[])?.to_vec())
}

/// [`write_glb`], with the JSON of further `extras` for as many clips as that list has entries.
pub(crate) fn new_glb<'a>(
    character: &'a Character,
    clips: &[Clip],
    extras: &[Option<String>],
) -> Result<Glb<'a>> {
    draft_with(character, clips, extras)?.finish(&[])
}

pub(super) fn draft_with<'a>(
    character: &'a Character,
    clips: &[Clip],
    extras: &[Option<String>],
) -> Result<Draft<'a>> {
    let mut draft = draft_of(character)?;
    let mut store = Store::after(&draft);
    let animations = keys::animations(&mut store, draft.count("nodes"), clips, extras)?;
    store.write(&mut draft)?;
    for animation in animations {
        draft.push("animations", animation);
    }
    Ok(draft)
}

fn draft_of(character: &Character) -> Result<Draft<'_>> {
    let skeleton = &character.skeleton;
    let mut draft = Draft::default();
    draft.set("asset", Some(json!({ "version": "2.0", "generator": "clipwright" })));
    let mut nodes: Vec<_> = skeleton.nodes.iter().map(|node| node_json(&node.name, &node.rest)).collect();
    for (node, stored) in &character.equipment {
        nodes[*node].set("extras", json!({ "clipwright": stored }));
    }
    let mut children: Vec<_> = (0..skeleton.len()).map(|node| skeleton.children(node).to_vec()).collect();

    let mut groups: IndexMap<_, Vec<&Mesh>> = IndexMap::new();
    for mesh in character.meshes.iter().filter(|mesh| !mesh.triangles.is_empty()) {
        let skin = mesh.skin.filter(|_| !mesh.influences.is_empty());
        groups.entry((mesh.node, skin)).or_default().push(mesh);
    }
    for ((mut node, skin), meshes) in groups {
        // A node has one skin, so meshes with another go on a child.
        if nodes[node].get("mesh").is_some() {
            children[node].push(nodes.len());
            node = nodes.len();
            nodes.push(Object::default());
        }
        let name = &skeleton.nodes[meshes[0].node].name;
        nodes[node].set("mesh", add_mesh(&mut draft, name, &meshes, character)?);
        if let Some(skin) = skin {
            nodes[node].set("skin", skin);
        }
    }
    for (node, children) in nodes.iter_mut().zip(children).filter(|(_, children)| !children.is_empty()) {
        node.set("children", children);
    }
    for node in nodes {
        draft.push("nodes", node);
    }

    let mut tops: Vec<_> = (0..skeleton.len()).filter(|&node| skeleton.parent(node).is_none()).collect();
    let top = |joint: &usize| skeleton.lineage(*joint).last();
    if character.skins.iter().any(|skin| skin.joints.iter().any(|joint| top(joint) != top(&skin.joints[0]))) {
        // glTF wants a skin's joints in one tree.
        tops = vec![draft.push("nodes", json!({ "children": tops }))];
    }
    if !tops.is_empty() {
        draft.set("scene", Some(0.into()));
        draft.push("scenes", json!({ "nodes": tops }));
    }
    for skin in &character.skins {
        let numbers: Vec<_> =
            skin.inverse_binds.iter().flat_map(|&bind| Mat4::from(bind).to_cols_array()).collect();
        let binds = draft.accessor(float_bytes(&numbers), Component::F32, 16, None);
        draft.push("skins", json!({ "joints": skin.joints, "inverseBindMatrices": binds }));
    }
    add_materials(&mut draft, character);
    Ok(draft)
}

pub(super) fn node_json(name: &str, rest: &Transform) -> Object {
    let mut node = Object::default();
    if !name.is_empty() {
        node.set("name", name);
    }
    set_transform(&mut node, rest);
    node
}

/// Writes the parts of a transform that are not glTF's defaults.
pub(super) fn set_transform(node: &mut Object, transform: &Transform) {
    if transform.translation != Vec3::ZERO {
        node.set("translation", transform.translation);
    }
    if transform.rotation != Transform::IDENTITY.rotation {
        node.set("rotation", Vec4::from(transform.rotation.normalize()).clamp(Vec4::NEG_ONE, Vec4::ONE));
    }
    if transform.scale != Vec3::ONE {
        node.set("scale", transform.scale);
    }
}

fn add_mesh(draft: &mut Draft, name: &str, parts: &[&Mesh], character: &Character) -> Result<usize> {
    // Every primitive of a mesh must have the same number of morph targets.
    let richest = parts.iter().max_by_key(|part| part.morphs.len()).unwrap_or(&parts[0]);
    let targets = richest.morphs.len();
    let primitives = parts.iter().map(|part| primitive(draft, part, targets, character));
    let mut mesh = json!({ "name": name, "primitives": primitives.collect::<Result<Vec<_>>>()? });
    if targets > 0 {
        mesh["weights"] =
            (0..targets).map(|n| richest.morph_weights.get(n).copied().unwrap_or(0.0)).collect();
    }
    Ok(draft.push("meshes", mesh))
}

pub(super) fn floats(draft: &mut Draft, numbers: &[f32], width: usize) -> Value {
    draft.accessor(float_bytes(numbers), Component::F32, width, VERTICES).into()
}

pub(super) fn positions(draft: &mut Draft, points: &[Vec3]) -> Result<Value> {
    let numbers = bytemuck::cast_slice(points);
    let index = draft.accessor(float_bytes(numbers), Component::F32, 3, VERTICES);
    draft.edit("accessors", index, |accessor| {
        set_bounds(accessor, numbers, 3);
        Ok(())
    })?;
    Ok(json!({ "POSITION": index }))
}

fn primitive(draft: &mut Draft, mesh: &Mesh, targets: usize, character: &Character) -> Result<Value> {
    let mut attributes = positions(draft, &mesh.positions)?;
    if !mesh.normals.is_empty() {
        let normals: Vec<_> = mesh.normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect();
        attributes["NORMAL"] = floats(draft, bytemuck::cast_slice(&normals), 3);
    }
    if !mesh.uvs.is_empty() {
        attributes["TEXCOORD_0"] = floats(draft, bytemuck::cast_slice(&mesh.uvs), 2);
    } else if mesh.material.is_some_and(|material| character.materials[material].image.is_some()) {
        attributes["TEXCOORD_0"] = floats(draft, &vec![0.0; 2 * mesh.positions.len()], 2);
    }
    if !mesh.colors.is_empty() {
        let colors: Vec<_> = mesh.colors.iter().map(|color| color.clamp(Vec4::ZERO, Vec4::ONE)).collect();
        attributes["COLOR_0"] = floats(draft, bytemuck::cast_slice(&colors), 4);
    }
    add_weights(draft, mesh, &mut attributes);
    let (bytes, component) = index_bytes(mesh.triangles.as_flattened());
    let mut primitive =
        json!({ "attributes": attributes, "indices": draft.accessor(bytes, component, 1, INDICES) });
    if let Some(material) = mesh.material {
        primitive["material"] = material.into();
    }
    if targets > 0 {
        let still = vec![Vec3::ZERO; mesh.positions.len()];
        let morphs = (0..targets).map(|target| positions(draft, mesh.morphs.get(target).unwrap_or(&still)));
        primitive["targets"] = morphs.collect::<Result<_>>()?;
    }
    Ok(primitive)
}

pub(super) fn add_weights(draft: &mut Draft, mesh: &Mesh, attributes: &mut Value) {
    for (set, influences) in weight_sets(mesh).iter().enumerate() {
        let joints = influences.iter().flat_map(|influence| (influence.joint as u16).to_le_bytes()).collect();
        let weights: Vec<_> = influences.iter().map(|influence| influence.weight).collect();
        attributes[format!("JOINTS_{set}")] = draft.accessor(joints, Component::U16, 4, VERTICES).into();
        attributes[format!("WEIGHTS_{set}")] = floats(draft, &weights, 4);
    }
}

/// Indices in 16 bits where they fit. The largest value of a type is reserved.
pub(super) fn index_bytes(indices: &[u32]) -> (Vec<u8>, Component) {
    if indices.iter().all(|&index| index < u16::MAX.into()) {
        (indices.iter().flat_map(|&index| (index as u16).to_le_bytes()).collect(), Component::U16)
    } else {
        (indices.iter().flat_map(|index| index.to_le_bytes()).collect(), Component::U32)
    }
}

/// Sets of four influences per vertex, as glTF wants them: no joint twice, and a sum of 1 to the last bit.
fn weight_sets(mesh: &Mesh) -> Vec<Vec<Influence>> {
    let count =
        if mesh.skin.is_some() && !mesh.influences.is_empty() { mesh.influences_per_vertex } else { 0 };
    let mut sets = vec![Vec::with_capacity(4 * mesh.positions.len()); count.div_ceil(4)];
    let mut merged: Vec<Influence> = Vec::new();
    for influences in mesh.influences.chunks_exact(count.max(1)).take_while(|_| count > 0) {
        merged.clear();
        for influence in influences.iter().filter(|influence| influence.weight > 0.0) {
            match merged.iter_mut().find(|known| known.joint == influence.joint) {
                Some(known) => known.weight += influence.weight,
                None => merged.push(*influence),
            }
        }
        merged.resize(4 * sets.len(), Influence::default());
        merged[0].weight = 1.0 - merged[1..].iter().map(|influence| influence.weight).sum::<f32>();
        sets.iter_mut().zip(merged.chunks(4)).for_each(|(set, four)| set.extend_from_slice(four));
    }
    sets.retain(|set| set.iter().any(|influence| influence.weight > 0.0));
    sets
}

/// Whether core glTF allows a picture's format.
pub(crate) fn can_embed(image: &[u8]) -> bool {
    matches!(material::mime_type(image), Some("image/png" | "image/jpeg"))
}

fn add_materials<'a>(draft: &mut Draft<'a>, character: &'a Character) {
    let mut textures = Vec::new();
    for image in &character.images {
        let kind = material::mime_type(&image.bytes).filter(|_| can_embed(&image.bytes));
        textures.push(kind.map(|kind| {
            let view = draft.view(&image.bytes, None);
            let source =
                draft.push("images", json!({ "name": image.name, "mimeType": kind, "bufferView": view }));
            draft.push("textures", json!({ "source": source }))
        }));
    }
    for material in &character.materials {
        let color = material.base_color.clamp(Vec4::ZERO, Vec4::ONE);
        let mut surface = json!({ "baseColorFactor": color, "metallicFactor": 0, "roughnessFactor": 0.8 });
        if let Some(texture) = material.image.and_then(|image| textures[image]) {
            surface["baseColorTexture"] = json!({ "index": texture });
        }
        let alpha = if color.w < 1.0 { "BLEND" } else { "OPAQUE" };
        draft.push(
            "materials",
            json!({ "name": material.name, "pbrMetallicRoughness": surface, "alphaMode": alpha }),
        );
    }
}
