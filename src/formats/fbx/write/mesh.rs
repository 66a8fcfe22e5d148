//! Geometry, skins, morphs and materials.

use glam::{Affine3A, Vec3};

use super::element::{Element, field, properties, property, vector};
use super::{CM_PER_METRE, Extras, Id, Scene, matrix};
use crate::rig::{Character, Image, Material, Mesh, Skin};

const UV_SET: &str = "UVMap";

/// Returns each node's blend channels.
pub(super) fn add_all(
    scene: &mut Scene,
    character: &Character,
    extras: &Extras,
    models: &[Id],
) -> Vec<Vec<Id>> {
    let textures: Vec<_> = character.images.iter().map(|image| add_texture(scene, image)).collect();
    let materials: Vec<_> = character.materials.iter().map(|m| add_material(scene, m, &textures)).collect();
    for &(material, property, image) in &extras.maps {
        scene.drive(textures[image], materials[material], property);
    }
    let mut morphs = vec![Vec::new(); models.len()];
    for (at, mesh) in character.meshes.iter().enumerate() {
        let name = &character.skeleton.nodes[mesh.node].name;
        let geometry = scene.add(["Geometry", "Geometry", "Mesh"], name, geometry(mesh));
        scene.connect(geometry, models[mesh.node]);
        if let Some(material) = mesh.material {
            scene.connect(materials[material], models[mesh.node]);
        }
        if let Some(skin) = mesh.skin {
            add_skin(scene, mesh, &character.skins[skin], geometry, models);
        }
        morphs[mesh.node] =
            add_morphs(scene, mesh, extras.morph_names.get(at).map_or(&[], |names| names), geometry);
    }
    morphs
}

fn doubles<const N: usize>(rows: impl Iterator<Item = [f32; N]>, factor: f64) -> Vec<f64> {
    rows.flatten().map(|value| f64::from(value) * factor).collect()
}

fn geometry(mesh: &Mesh) -> Vec<Element> {
    let corners = || mesh.triangles.iter().flatten().map(|&vertex| vertex as i32).collect::<Vec<_>>();
    let layer = |kind, name: &str, mapping: &str, reference: &str| {
        field(kind, 0).with([
            field("Version", 101),
            field("Name", name),
            field("MappingInformationType", mapping),
            field("ReferenceInformationType", reference),
        ])
    };
    // Per corner, since that is the one mapping that every importer reads.
    let per_corner = |kind, name| layer(kind, name, "ByPolygonVertex", "IndexToDirect");
    let mut layers = Vec::new();
    if !mesh.normals.is_empty() {
        let normals = mesh.triangles.iter().flatten().map(|&vertex| mesh.normals[vertex as usize].to_array());
        let head = layer("LayerElementNormal", "", "ByPolygonVertex", "Direct");
        layers.push(head.with([field("Normals", doubles(normals, 1.0))]));
    }
    if !mesh.uvs.is_empty() {
        let uvs = doubles(mesh.uvs.iter().map(|uv| [uv.x, 1.0 - uv.y]), 1.0);
        layers
            .push(per_corner("LayerElementUV", UV_SET).with([field("UV", uvs), field("UVIndex", corners())]));
    }
    if !mesh.colors.is_empty() {
        let colors = field("Colors", doubles(mesh.colors.iter().map(|color| color.to_array()), 1.0));
        layers.push(per_corner("LayerElementColor", "Color").with([colors, field("ColorIndex", corners())]));
    }
    if mesh.material.is_some() {
        layers.push(
            layer("LayerElementMaterial", "", "AllSame", "IndexToDirect").with([field("Materials", vec![0])]),
        );
    }
    // The normals hold the hard edges already. Unreal warns about a mesh without smoothing groups.
    let groups = field("Smoothing", vec![1; mesh.triangles.len()]);
    layers.push(layer("LayerElementSmoothing", "", "ByPolygon", "Direct").with([groups]));

    let listed = |layer: &Element| {
        Element::new("LayerElement").with([field("Type", layer.name), field("TypedIndex", 0)])
    };
    let index = field("Layer", 0).with([field("Version", 100)]).with(layers.iter().map(listed));
    // A polygon's last corner is written as its complement.
    let polygons: Vec<_> =
        mesh.triangles.iter().flat_map(|&[a, b, c]| [a as i32, b as i32, !(c as i32)]).collect();
    let head = [
        field("GeometryVersion", 124),
        field("Vertices", doubles(mesh.positions.iter().map(Vec3::to_array), CM_PER_METRE)),
        field("PolygonVertexIndex", polygons),
    ];
    head.into_iter().chain(layers).chain([index]).collect()
}

/// Every joint gets a cluster, with weights or without, so that every importer counts it as part of the skeleton.
fn add_skin(scene: &mut Scene, mesh: &Mesh, skin: &Skin, geometry: Id, models: &[Id]) {
    let deformer = scene.add(["Deformer", "Deformer", "Skin"], "", [field("Version", 101)]);
    scene.connect(deformer, geometry);
    let mut pulls = vec![(Vec::new(), Vec::new()); skin.joints.len()];
    for vertex in 0..mesh.positions.len() {
        for influence in mesh.influences_of(vertex).iter().filter(|influence| influence.weight > 0.0) {
            let (vertices, weights) = &mut pulls[influence.joint as usize];
            // glTF files sometimes name one joint twice for a vertex.
            if vertices.last() != Some(&(vertex as i32)) {
                vertices.push(vertex as i32);
                weights.push(0.0);
            }
            weights[vertices.len() - 1] += f64::from(influence.weight);
        }
    }
    for ((&joint, inverse_bind), (vertices, weights)) in
        skin.joints.iter().zip(&skin.inverse_binds).zip(pulls)
    {
        let pulls = (!vertices.is_empty()).then(|| [field("Indexes", vertices), field("Weights", weights)]);
        let children = [field("Version", 100), field("UserData", "").value("")]
            .into_iter()
            .chain(pulls.into_iter().flatten())
            .chain([
                matrix("Transform", inverse_bind),
                matrix("TransformLink", &Affine3A::inverse(inverse_bind)),
            ]);
        let cluster = scene.add(["Deformer", "SubDeformer", "Cluster"], "", children);
        scene.connect(cluster, deformer);
        scene.connect(models[joint], cluster);
    }
}

fn add_morphs(scene: &mut Scene, mesh: &Mesh, names: &[String], geometry: Id) -> Vec<Id> {
    if mesh.morphs.is_empty() {
        return Vec::new();
    }
    let deformer = scene.add(["Deformer", "Deformer", "BlendShape"], "", [field("Version", 100)]);
    scene.connect(deformer, geometry);
    let add = |((offsets, weight), name): ((&Vec<Vec3>, &f32), &String)| {
        // Importers drop a shape without vertices, so the first is always there.
        let moved = (0..offsets.len()).filter(|&vertex| vertex == 0 || offsets[vertex] != Vec3::ZERO);
        let shape = scene.add(
            ["Geometry", "Geometry", "Shape"],
            name,
            [
                field("Version", 100),
                field("Indexes", moved.clone().map(|vertex| vertex as i32).collect::<Vec<_>>()),
                field("Vertices", doubles(moved.map(|vertex| offsets[vertex].to_array()), CM_PER_METRE)),
            ],
        );
        let percent = f64::from(*weight) * 100.0;
        let channel = scene.add(
            ["Deformer", "SubDeformer", "BlendShapeChannel"],
            name,
            [
                field("Version", 100),
                properties([property("DeformPercent", "Number", "A").value(percent)]),
                field("DeformPercent", percent),
                field("FullWeights", vec![100.0]),
            ],
        );
        scene.connect(channel, deformer);
        scene.connect(shape, channel);
        channel
    };
    mesh.morphs.iter().zip(&mesh.morph_weights).zip(names).map(add).collect()
}

fn add_material(scene: &mut Scene, material: &Material, textures: &[Id]) -> Id {
    let alpha = f64::from(material.base_color.w);
    let id = scene.add(
        ["Material", "Material", ""],
        &material.name,
        [
            field("Version", 102),
            field("ShadingModel", "lambert"),
            field("MultiLayer", 0),
            properties([
                vector("DiffuseColor", "Color", "A", material.base_color.truncate().as_dvec3()),
                property("DiffuseFactor", "Number", "A").value(1.0),
                vector("EmissiveColor", "Color", "A", glam::DVec3::ZERO),
                vector("NormalMap", "Vector3D", "", glam::DVec3::ZERO),
                vector("TransparentColor", "Color", "A", glam::DVec3::ONE),
                property("TransparencyFactor", "Number", "A").value(1.0 - alpha),
                property("Opacity", "double", "").value(alpha),
            ]),
        ],
    );
    if let Some(image) = material.image {
        scene.drive(textures[image], id, "DiffuseColor");
    }
    id
}

/// Embeds a picture. Importers unpack it under its name, which must therefore be a plain file name.
fn add_texture(scene: &mut Scene, image: &Image) -> Id {
    let name = image.name.as_str();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let video = scene.add(
        ["Video", "Video", "Clip"],
        stem,
        [
            field("Type", "Clip"),
            properties([property("Path", "KString", "").value(name)]),
            field("UseMipMap", 0),
            field("Filename", name),
            field("RelativeFilename", name),
            field("Content", image.bytes.clone()),
        ],
    );
    let texture = scene.add(
        ["Texture", "Texture", ""],
        stem,
        [
            field("Type", "TextureVideoClip"),
            field("Version", 202),
            field("TextureName", format!("{stem}\0\x01Texture")),
            properties([
                property("UVSet", "KString", "").value(UV_SET),
                property("UseMaterial", "bool", "").value(1),
            ]),
            field("Media", format!("{stem}\0\x01Video")),
            field("FileName", name),
            field("RelativeFilename", name),
        ],
    );
    scene.connect(video, texture);
    texture
}
