//! Meshes in the bind pose on the rebuilt skeleton, and textures in formats that Unreal reads.

use std::io::Cursor;

use glam::{Affine3A, Vec3};

use super::names::Names;
use super::rig::{Rig, mismatch};
use crate::Result;
use crate::jobs::load::Asset;
use crate::rig::{Character, Image, Influence, Material, Mesh, Node, Skeleton, Skin, Transform};

/// The joints, then a node for each of the source's meshes in their order. Also each mesh's morph names.
pub(super) fn character(
    asset: &Asset,
    rig: &Rig,
    notes: &mut Vec<String>,
) -> Result<(Character, Vec<Vec<String>>)> {
    let source = rig.source;
    let world = rig.skeleton.world(&rig.skeleton.rest_pose());
    let skin = Skin {
        joints: (0..world.len()).collect(),
        inverse_binds: world.iter().map(Affine3A::inverse).collect(),
    };
    let (mut nodes, mut names) = (rig.skeleton.nodes.clone(), rig.names.clone());
    let (mut meshes, mut morph_names) = (Vec::new(), Vec::new());
    for mesh in &source.meshes {
        meshes.push(Mesh { node: nodes.len(), ..bound(rig, mesh)? });
        let name = names.unique(&source.skeleton.nodes[mesh.node].name, "mesh");
        nodes.push(Node { name, parent: None, rest: Transform::IDENTITY, is_joint: false });
        let (given, mut taken) = (asset.morph_names(mesh.node)?, Names::for_objects());
        let name = |at: usize| {
            taken.unique(given.get(at).map_or("", |name| name), &format!("morph_{}_{at}", mesh.node))
        };
        morph_names.push((0..mesh.morphs.len()).map(name).collect());
    }
    let (materials, images) = materials(source, notes);
    let skeleton = Skeleton::new(nodes)?;
    Ok((
        Character { skeleton, skins: vec![skin], meshes, materials, images, ..Character::default() },
        morph_names,
    ))
}

/// A mesh where it stands in the bind pose. One that rides on a joint is skinned to it: left as a child,
/// Unreal would make a bone of it.
fn bound(rig: &Rig, source: &Mesh) -> Result<Mesh> {
    let mut mesh = source.clone();
    let skin = source.skin.map(|skin| &rig.source.skins[skin]);
    let to_bind: Vec<_> = match skin {
        Some(skin) => {
            skin.joints.iter().zip(&skin.inverse_binds).map(|(&j, inverse)| rig.bind[j] * *inverse).collect()
        }
        None => vec![rig.bind[source.node]],
    };
    let to_normal: Vec<_> = to_bind.iter().map(|matrix| matrix.matrix3.inverse().transpose()).collect();
    let owner = |vertex: usize| source.influences_of(vertex).first().map_or(0, |first| first.joint as usize);
    for (vertex, &position) in source.positions.iter().enumerate() {
        let matrix = to_bind[owner(vertex)];
        mesh.positions[vertex] = matrix.transform_point3(position);
        mesh.morphs
            .iter_mut()
            .for_each(|offsets| offsets[vertex] = matrix.transform_vector3(offsets[vertex]));
        if let Some(normal) = mesh.normals.get_mut(vertex) {
            *normal = (to_normal[owner(vertex)] * *normal).normalize_or(Vec3::Y);
        }
        for (pull, skin) in source.influences_of(vertex).iter().zip(skin.iter().cycle()) {
            let gap =
                to_bind[pull.joint as usize].transform_point3(position).distance(mesh.positions[vertex]);
            if gap * pull.weight > rig.limit {
                let [mesh, joint] =
                    [source.node, skin.joints[pull.joint as usize]].map(|n| rig.source.skeleton.label(n));
                return Err(mismatch(&format!(
                    "{mesh} was bound to {joint} in another pose, {:.2} cm away",
                    100.0 * gap
                )));
            }
        }
    }
    if !source.positions.is_empty() && to_bind[owner(0)].matrix3.determinant() < 0.0 {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    let joint_of = |node: usize| rig.carriers[node].map(|joint| joint as u32);
    if let Some(skin) = skin {
        let pulls = mesh.influences.iter_mut();
        pulls.for_each(|pull| pull.joint = joint_of(skin.joints[pull.joint as usize]).unwrap_or(0));
    } else if let Some(joint) = joint_of(source.node) {
        mesh.influences = vec![Influence { joint, weight: 1.0 }; source.positions.len()];
        mesh.influences_per_vertex = 1;
    }
    mesh.skin = (!mesh.influences.is_empty()).then_some(0);
    Ok(mesh)
}

fn materials(source: &Character, notes: &mut Vec<String>) -> (Vec<Material>, Vec<Image>) {
    let (mut images, mut places) = (Vec::new(), Vec::new());
    let mut names = Names::for_files();
    for image in &source.images {
        let stem = image.name.rsplit_once('.').map_or(&*image.name, |(stem, _)| stem);
        let stem = names.unique(stem, "texture");
        let converted = importable(&image.bytes);
        places.push(converted.is_some().then_some(images.len()));
        match converted {
            Some((extension, bytes)) => images.push(Image { name: format!("{stem}.{extension}"), bytes }),
            None if image.bytes.is_empty() => notes
                .push(format!("the texture {stem} is left out: its file is missing, or outside the folder")),
            None => notes
                .push(format!("the texture {stem} is left out: save it as PNG or JPEG, which Unreal reads")),
        }
    }
    let mut names = Names::for_objects();
    let material = |material: &Material| Material {
        name: names.unique(&material.name, "material"),
        image: material.image.and_then(|image| places[image]),
        ..*material
    };
    (source.materials.iter().map(material).collect(), images)
}

/// The extension and the bytes of a picture in a format that Unreal reads.
fn importable(bytes: &[u8]) -> Option<(&'static str, Vec<u8>)> {
    let extension = match bytes {
        [0x89, b'P', b'N', b'G', ..] => "png",
        [0xFF, 0xD8, ..] => "jpg",
        [b'B', b'M', ..] => "bmp",
        [b'D', b'D', b'S', ..] => "dds",
        [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => "tif",
        [b'R', b'I', b'F', b'F', ..] => return Some(("png", webp_as_png(bytes)?)),
        // TGA has no signature: these are its colour map flag and its image types.
        [_, 0 | 1, 1..=3 | 9..=11, ..] => "tga",
        _ => return None,
    };
    Some((extension, bytes.to_vec()))
}

fn webp_as_png(bytes: &[u8]) -> Option<Vec<u8>> {
    /// An 8192 by 8192 picture with alpha.
    const MAX_BYTES: usize = 256 << 20;
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes)).ok()?;
    let mut pixels = vec![0; decoder.output_buffer_size().filter(|&size| size <= MAX_BYTES)?];
    decoder.read_image(&mut pixels).ok()?;
    let (width, height) = decoder.dimensions();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(if decoder.has_alpha() { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header().ok()?.write_image_data(&pixels).ok()?;
    Some(file)
}
