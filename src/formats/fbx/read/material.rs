//! Base colours and their textures.

use std::collections::BTreeMap;

use glam::Vec4;

use crate::Result;
use crate::formats::Neighbours;
use crate::rig::{Character, Image, Material};

/// Returns a sentence for each texture that could not be had.
pub(super) fn add_all(character: &mut Character, scene: &ufbx::Scene, neighbours: Neighbours) -> Vec<String> {
    let mut notes = Vec::new();
    let mut known = BTreeMap::new();
    for material in &scene.materials {
        let image = texture(material).and_then(|texture| {
            let key = (texture.file_index, if texture.has_file { 0 } else { texture.element.typed_id });
            *known.entry(key).or_insert_with(|| match image(texture, scene, neighbours) {
                Ok(image) => {
                    character.images.push(image);
                    Some(character.images.len() - 1)
                }
                Err(error) => {
                    let name = file_name(texture);
                    notes.push(format!(
                        "the texture {name} is left out: {}; {}",
                        error.cause(),
                        error.help()
                    ));
                    None
                }
            })
        });
        // In FBX a texture replaces the colour. In glTF the two multiply.
        let map = &material.pbr.base_color;
        let color =
            Some(vec4(map.value_vec4)).filter(|color| color.is_finite() && map.has_value && image.is_none());
        // 3ds Max leaves black behind a texture.
        let color = color.filter(|color| texture(material).is_none() || color.truncate().max_element() > 0.0);
        let base_color = color.unwrap_or(Vec4::ONE).saturate().with_w(1.0);
        character.materials.push(Material { name: material.element.name.to_string(), base_color, image });
    }
    notes
}

/// The picture behind a material's base colour.
pub(super) fn texture(material: &ufbx::Material) -> Option<&ufbx::Texture> {
    let texture =
        material.pbr.base_color.texture.as_deref().or(material.fbx.diffuse_color.texture.as_deref())?;
    texture.file_textures.first().map(|file| &**file)
}

pub(super) fn vec4(v: ufbx::Vec4) -> Vec4 {
    Vec4::new(v.x as f32, v.y as f32, v.z as f32, v.w as f32)
}

fn written_path(texture: &ufbx::Texture) -> &str {
    if texture.relative_filename.is_empty() { &texture.absolute_filename } else { &texture.relative_filename }
}

fn file_name(texture: &ufbx::Texture) -> &str {
    written_path(texture).rsplit(['/', '\\']).next().unwrap_or_default()
}

/// Embedded, or at its written path, or where people put textures once that path has gone stale.
fn image(texture: &ufbx::Texture, scene: &ufbx::Scene, neighbours: Neighbours) -> Result<Image> {
    let name = file_name(texture);
    let shared = scene.texture_files.get(texture.file_index as usize).map(|file| &file.content);
    let bytes =
        match [Some(&texture.content), shared].into_iter().flatten().find(|content| !content.is_empty()) {
            Some(content) => content.to_vec(),
            None => neighbours(&written_path(texture).replace('\\', "/")).or_else(|error| {
                let beside = |folder: &&str| neighbours(&format!("{folder}{name}")).ok();
                ["", "textures/", "Textures/"].iter().find_map(beside).ok_or(error)
            })?,
        };
    Ok(Image { name: name.to_owned(), bytes })
}
