//! Makes a fused prop rigid.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::load::{Asset, neighbour};
use super::map::{MappedJoint, Maps};
use super::nodes::joint_named;
use super::output::{as_gltf, check_glb_output, write_edited};
use super::spec::listing;
use crate::formats::{Detail, gltf};
use crate::rig::props::{self, Mount, Prop};
use crate::rig::skinning::Points;
use crate::rig::{Body, Character, Influence, Mesh};
use crate::{Error, Result};

/// The most that new weights may move a vertex of the bind pose, in centimetres: the rounding of its matrices.
const ROUNDING_CM: f32 = 0.02;

/// Options of [`reweight`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReweightOptions {
    /// Replace an output file that exists. An input is never replaced.
    pub force: bool,
    /// A map file, which overrides any part of what is detected.
    pub map: Option<PathBuf>,
    /// In a file with several characters, a node of the one that holds the props.
    pub armature: Option<String>,
}

/// What [`reweight`] did.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ReweightReport {
    /// The file that was written.
    pub output: PathBuf,
    /// In the order given.
    pub props: Vec<ReweightedProp>,
    /// What the user should know, a sentence each.
    pub notes: Vec<String>,
}

/// One prop of a [`ReweightReport`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ReweightedProp {
    /// The joint that now carries all of it.
    pub joint: MappedJoint,
    /// How many it has, with those of a fingerless hand round it.
    pub vertices: usize,
    /// How many of them got new weights.
    pub changed: usize,
    /// The other joints that pulled on it, the strongest first.
    pub pulled_by: Vec<String>,
}

/// Gives each prop that is fused to one of `joints` wholly to that joint, and writes the character with those weights
/// to `output`. A joint is a node's name or a role. Positions, the skeleton and the clips stay as they are.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// let report = clipwright::reweight("knight.rest.glb", &["rightHand"], "rigid.glb", &Default::default())?;
/// assert_eq!(report.props[0].changed, 0, "the demo's sword is rigid already");
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn reweight(
    character: impl AsRef<Path>,
    joints: &[impl AsRef<str>],
    output: impl AsRef<Path>,
    options: &ReweightOptions,
) -> Result<ReweightReport> {
    let (path, output) = (character.as_ref(), output.as_ref());
    check_glb_output(output, options.force, [path].into_iter().chain(options.map.as_deref()))?;
    let (base, mut notes) = as_gltf(Asset::open(path, Detail::Shape)?)?;
    let body = Maps::read(options.map.as_deref())?
        .with_armature(options.armature.as_deref())
        .humanoid(&base, "`reweight`")?;
    let (character, in_base) = (&base.character, |error: Error| error.in_file(path));
    let mut found = props::find(character, Some(&body));
    found.retain(|prop| prop.mount != Mount::Rigid);
    let (mut meshes, mut props) = (character.meshes.clone(), Vec::new());
    for name in joints {
        let joint = joint_named(character, Some(&body), name.as_ref()).map_err(in_base)?;
        props.push(stiffen(character, &body, &found, joint, &mut meshes).map_err(in_base)?);
    }
    let is_changed = |&index: &usize| meshes[index].influences != character.meshes[index].influences;
    let changed: Vec<_> = (0..meshes.len()).filter(is_changed).collect();
    let (glb, packing) =
        gltf::with_weights(base.gltf()?, &meshes, &changed, &|relative| neighbour(path, relative))
            .map_err(in_base)?;
    let bytes = glb.to_vec();
    check_bind_shape(character, &body, &Asset::from_bytes(path, bytes.clone(), Detail::Shape)?.character)
        .map_err(in_base)?;
    notes.extend(packing.into_iter().chain(write_edited(&base, &bytes, output, options.force)?));
    Ok(ReweightReport { output: output.to_owned(), props, notes })
}

/// Gives the props on `joint` wholly to it, in `meshes`.
fn stiffen(
    character: &Character,
    body: &Body,
    props: &[Prop],
    joint: usize,
    meshes: &mut [Mesh],
) -> Result<ReweightedProp> {
    let (skeleton, name) = (&character.skeleton, character.skeleton.label(joint));
    let is_on =
        |prop: &&Prop| prop.joint == joint || prop.holder.and_then(|role| body.joint(role)) == Some(joint);
    let vertices: Vec<_> = props.iter().filter(is_on).flat_map(|prop| prop.whole(character, body)).collect();
    if vertices.is_empty() {
        let carriers: Vec<_> = props.iter().map(|prop| skeleton.label(prop.joint)).collect();
        let help = match carriers.is_empty() {
            true => "this character has none; `clipwright equip` puts a loose one on it".to_owned(),
            false => format!("name one of: {}", listing(carriers.iter().map(String::as_str))),
        };
        return Err(Error::new(format!("no prop is fused to {name}"), help));
    }
    let (mut changed, mut pulls) = (0, BTreeMap::<_, f32>::new());
    for &(mesh, vertex) in &vertices {
        let mesh = &mut meshes[mesh];
        let joints = mesh.skin.map_or(&[][..], |skin| &character.skins[skin].joints);
        let own = joints.iter().position(|&node| node == joint).ok_or_else(|| {
            Error::new(
                format!("{name} is no joint of the prop's skin"),
                "name the joint that `inspect` gives for it",
            )
        })?;
        let influences =
            &mut mesh.influences[vertex * mesh.influences_per_vertex..][..mesh.influences_per_vertex];
        let others =
            influences.iter().filter(|other| other.weight > 0.0 && joints[other.joint as usize] != joint);
        if others.map(|other| *pulls.entry(joints[other.joint as usize]).or_default() += other.weight).count()
            > 0
        {
            influences.fill(Influence::default());
            influences[0] = Influence { joint: own as u32, weight: 1.0 };
            changed += 1;
        }
    }
    let mut pulls: Vec<_> = pulls.into_iter().collect();
    pulls.sort_by(|a, b| b.1.total_cmp(&a.1));
    let pulled_by = pulls.into_iter().map(|(node, _)| skeleton.label(node)).collect();
    Ok(ReweightedProp {
        joint: MappedJoint { node: joint, name },
        vertices: vertices.len(),
        changed,
        pulled_by,
    })
}

/// Joints whose bind matrices disagree would put a vertex elsewhere once it has changed hands.
fn check_bind_shape(old: &Character, body: &Body, new: &Character) -> Result<()> {
    let moved =
        old.meshes.iter().zip(&new.meshes).filter(|(a, b)| a.influences != b.influences).map(|(a, b)| {
            let (before, after) = (Points::of_mesh(old, a, None), Points::of_mesh(new, b, None));
            before
                .posed(&body.world)
                .zip(after.posed(&body.world))
                .map(|(a, b)| a.distance(b))
                .fold(0.0, f32::max)
        });
    match moved.fold(0.0, f32::max) / body.cm() {
        cm if cm <= ROUNDING_CM => Ok(()),
        cm => Err(Error::new(
            format!("its joints' bind matrices disagree, so new weights would move the prop by {cm:.2} cm"),
            "bind the mesh again in your modelling tool, and export it",
        )),
    }
}
