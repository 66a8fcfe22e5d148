//! Base colours and their textures.

use glam::{Affine2, Vec2, Vec4};
use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;

use super::limits::Budget;
use super::{Document, uri};
use crate::Result;
use crate::formats::Neighbours;
use crate::rig::{Character, Image, Material};

/// How a material's base colour texture lies on a mesh, or without one, the first other texture that it has.
#[derive(Clone, Copy, Default)]
pub(super) struct Mapping {
    /// The `n` of `TEXCOORD_n`.
    pub set: usize,
    pub transform: Affine2,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ImageJson {
    name: Option<String>,
    pub uri: Option<String>,
    pub mime_type: Option<String>,
    pub buffer_view: Option<usize>,
}

/// The media type of a picture, from its first bytes.
pub(super) fn mime_type(bytes: &[u8]) -> Option<&'static str> {
    let signatures: [(usize, &[u8], _); 6] = [
        (0, b"\x89PNG", "image/png"),
        (0, b"\xff\xd8\xff", "image/jpeg"),
        (8, b"WEBP", "image/webp"),
        (0, b"\xabKTX 20", "image/ktx2"),
        (4, b"ftypavif", "image/avif"),
        (0, b"DDS ", "image/vnd-ms.dds"),
    ];
    let found = |at: usize, signature| bytes.get(at..).is_some_and(|bytes| bytes.starts_with(signature));
    signatures.into_iter().find(|&(at, signature, _)| found(at, signature)).map(|(.., kind)| kind)
}

impl Document {
    /// Fills in the character's materials and images, and returns each material's mapping.
    pub(super) fn looks(&self, character: &mut Character, neighbours: Neighbours) -> Result<Vec<Mapping>> {
        let mut images = IndexSet::new();
        let mut mappings = Vec::new();
        for json in self.json.all::<Value>("materials")? {
            let metal = &json["pbrMetallicRoughness"];
            let (color, texture) = match json["extensions"].get("KHR_materials_pbrSpecularGlossiness") {
                Some(gloss) => (&gloss["diffuseFactor"], &gloss["diffuseTexture"]),
                None => (&metal["baseColorFactor"], &metal["baseColorTexture"]),
            };
            let image = self.source(texture)?;
            character.materials.push(Material {
                name: json["name"].as_str().unwrap_or_default().to_owned(),
                base_color: Vec4::deserialize(color).unwrap_or(Vec4::ONE),
                image: image.map(|image| images.insert_full(image).0),
            });
            let others = [
                &json["normalTexture"],
                &json["emissiveTexture"],
                &metal["metallicRoughnessTexture"],
                &json["occlusionTexture"],
            ];
            let texture =
                [texture].into_iter().chain(others).find(|slot| slot.is_object()).unwrap_or(texture);
            let moved = &texture["extensions"]["KHR_texture_transform"];
            mappings.push(Mapping {
                set: index(&moved["texCoord"]).or(index(&texture["texCoord"])).unwrap_or(0),
                transform: Affine2::from_scale_angle_translation(
                    Vec2::deserialize(&moved["scale"]).unwrap_or(Vec2::ONE),
                    -f32::deserialize(&moved["rotation"]).unwrap_or(0.0),
                    Vec2::deserialize(&moved["offset"]).unwrap_or(Vec2::ZERO),
                ),
            });
        }
        let budget = self.budget.copy();
        for image in images {
            character.images.push(self.image(image, &budget, neighbours)?);
        }
        Ok(mappings)
    }

    /// The picture in one of a material's own slots, such as `normalTexture` or `emissiveTexture`.
    pub fn texture_image(
        &self,
        material: usize,
        slot: &str,
        neighbours: Neighbours,
    ) -> Result<Option<Image>> {
        let material: Value = self.json.get("materials", material)?;
        let image = self.source(&material[slot])?;
        image.map(|image| self.image(image, &self.budget.copy(), neighbours)).transpose()
    }

    /// It has no bytes if it cannot be fetched.
    pub(super) fn image(&self, index: usize, budget: &Budget, neighbours: Neighbours) -> Result<Image> {
        let json: ImageJson = self.json.get("images", index)?;
        let bytes = match (json.buffer_view, &json.uri) {
            (Some(view), _) => {
                let bytes = self.view(view)?.0;
                budget.take(bytes.len(), 1).map(|()| bytes.to_vec())?
            }
            (None, uri) => uri.as_ref().and_then(|uri| uri::fetch(uri, neighbours).ok()).unwrap_or_default(),
        };
        let name = json.name.or_else(|| Some(uri::path(&json.uri?)?.rsplit('/').next()?.to_owned()));
        Ok(Image { name: name.unwrap_or_default(), bytes })
    }

    /// The image behind a material's slot: the plain one, or else one that an extension such as WebP supplies.
    fn source(&self, slot: &Value) -> Result<Option<usize>> {
        let Some(texture) = index(&slot["index"]) else { return Ok(None) };
        let texture: Value = self.json.get("textures", texture)?;
        let extensions = texture["extensions"].as_object().into_iter().flat_map(|all| all.values());
        Ok([&texture].into_iter().chain(extensions).find_map(|holder| index(&holder["source"])))
    }
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64().map(|index| index as usize)
}
