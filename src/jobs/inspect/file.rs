//! Looks through one file, and keeps only what relating it to others needs.

use std::path::Path;

use rayon::prelude::*;

use super::InspectOptions;
use super::clips::{self, Measured};
use super::report::{InspectedFile, InspectedProp};
use crate::Result;
use crate::formats::Detail;
use crate::jobs::load::{self, Asset};
use crate::jobs::map::{self, MapReport, Maps};
use crate::jobs::output;
use crate::measure::stride::Strider;
use crate::motion::secondary::find::strands;
use crate::rig::props::{self, Mount, Prop};
use crate::rig::{Channel, Character, Clip, Property, Skeleton};

pub(super) struct Examined {
    pub report: InspectedFile,
    pub skeleton: Skeleton,
    /// One channel, without its keys, for each node that any clip moves.
    pub moved: Clip,
    /// One per clip of the report.
    pub measured: Vec<Measured>,
}

impl Examined {
    pub fn open(path: &Path, maps: &Maps, options: &InspectOptions) -> Result<Self> {
        let bytes = load::read(path)?;

        let (size, hash) = (bytes.len(), blake3::hash(&bytes).to_string());
        let asset = Asset::from_bytes(path, bytes, Detail::Shape).map_err(|error| error.in_file(path))?;
        let (character, clips) = (&asset.character, asset.clips()?);
        let clips: Vec<_> = clips.iter().collect();
        let skeleton = &character.skeleton;

        let body = maps.character(&asset, &clips);
        if let Some(target) = &options.save_map {
            let text = map::render((&asset, body.as_ref().map_err(Clone::clone)?), &[]);
            output::check_output(target, options.force, [path])?;
            output::write_file(target, text.as_bytes(), options.force)?;
        }
        let world =
            body.as_ref().map_or_else(|_| skeleton.world(&skeleton.rest_pose()), |body| body.world.clone());
        let props = props::find(character, body.as_ref().ok());
        let meshes: indexmap::IndexSet<_> =
            character.meshes.iter().map(|mesh| skeleton.label(mesh.node)).collect();
        let strider = body
            .as_ref()
            .ok()
            .filter(|_| !clips.is_empty())
            .map(|body| Strider::new(character, body, &clips));
        let (reports, measured) =
            clips.par_iter().map(|clip| clips::measure(character, strider.as_ref(), clip)).unzip();

        let report = InspectedFile {
            file: path.to_owned(),
            bytes: size,
            hash,
            extensions: asset.document().map(|document| document.extensions()).unwrap_or_default(),
            skeleton: None,
            joints: skeleton.nodes.iter().filter(|node| node.is_joint).count(),
            vertices: character.meshes.iter().map(|mesh| mesh.positions.len()).sum(),
            height_m: body.as_ref().ok().map(|body| body.height),
            map: body.as_ref().ok().map(|body| MapReport::new(&asset, body)),
            unmapped: body.as_ref().err().map(|error| error.cause().to_owned()),
            proposed_rig: body.as_ref().ok().and_then(|body| crate::jobs::rig::propose(character, body)),
            props: props.iter().map(|prop| describe(character, prop, &world)).collect(),
            chains: (body.iter().flat_map(|body| strands(character, body, &props, &[], &[])))
                .map(|strand| strand.nodes.iter().map(|&node| skeleton.label(node)).collect())
                .collect(),
            meshes: meshes.into_iter().collect(),
            grafts_onto: Vec::new(),
            clips: reports,
            notes: asset.notes.clone(),
        };
        Ok(Self { report, skeleton: skeleton.clone(), moved: moved(skeleton, &clips), measured })
    }
}

fn describe(character: &Character, prop: &Prop, world: &[glam::Affine3A]) -> InspectedProp {
    let shape = prop.shape(world);
    InspectedProp {
        node: character.skeleton.label(prop.node),
        mount: match prop.mount {
            Mount::Fused => "fused",
            Mount::Skinned => "skinned",
            Mount::Rigid => "rigid",
        },
        holder: prop.holder.map(|role| role.to_string()),
        vertices: prop.vertices.len(),
        size_m: shape.size.into(),
        plate: shape.is_plate(),
        pulled_by: prop.pulled_by.iter().map(|&(joint, _)| character.skeleton.label(joint)).collect(),
    }
}

fn moved(skeleton: &Skeleton, clips: &[&Clip]) -> Clip {
    let mut seen = vec![false; skeleton.len()];
    let channels = clips.iter().flat_map(|clip| &clip.channels);
    let firsts =
        channels.filter(|c| c.property != Property::Weights && !std::mem::replace(&mut seen[c.node], true));
    let bare = |channel: &Channel| Channel { times: [0.0].into(), values: Vec::new(), ..*channel };
    Clip { channels: firsts.map(bare).collect(), ..Clip::default() }
}
