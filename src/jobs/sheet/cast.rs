//! Who is drawn, doing what.

use std::path::{Path, PathBuf};

use glam::Vec3;
use rayon::prelude::*;

use super::SheetOptions;
use crate::checks::{self, Setup};
use crate::formats::Detail;
use crate::jobs::add::convert::{Sources, Target, convert};
use crate::jobs::load::{Asset, select};
use crate::jobs::map::Maps;
use crate::jobs::nodes::{ignored_meshes, joint_named};
use crate::render::{Fault, Line};
use crate::rig::props::{self, Prop};
use crate::rig::{Body, Clip, Sampler};
use crate::{AddOptions, Result};

pub(super) struct Actor {
    pub asset: Asset,
    /// `None` for anything but a biped.
    pub body: Option<Body>,
}

pub(super) struct Act {
    /// An index into the cast's `actors`.
    pub actor: usize,
    pub clip: Clip,
    pub source: PathBuf,
}

pub(super) struct Cast {
    pub actors: Vec<Actor>,
    /// At least one.
    pub acts: Vec<Act>,
    pub notes: Vec<String>,
}

impl Cast {
    pub fn open(specs: &[String], options: &SheetOptions) -> Result<Self> {
        let mut cast = match &options.on {
            Some(character) => Self::retargeted(specs, character, options)?,
            None => Self::as_saved(specs)?,
        };
        cast.notes.extend(cast.actors.iter().flat_map(|actor| actor.asset.notes.clone()));
        Ok(cast)
    }

    fn as_saved(specs: &[String]) -> Result<Self> {
        let (assets, acts) = match select(specs, Detail::Look) {
            Ok(selection) => {
                let source = |asset: usize| selection.assets[asset].path.clone();
                let acts = selection.picks.into_iter().map(|pick| Act {
                    actor: pick.asset,
                    clip: pick.clip,
                    source: source(pick.asset),
                });
                let acts = acts.collect();
                (selection.assets, acts)
            }
            // A lone character with no clips is drawn as it stands.
            Err(error) => {
                let asset =
                    if let [file] = specs { Asset::open(Path::new(file), Detail::Look).ok() } else { None };
                let asset =
                    asset.filter(|asset| asset.clips().is_ok_and(|clips| clips.is_empty())).ok_or(error)?;
                let clip = Clip { name: "rest pose".to_owned(), ..Clip::default() };
                let acts = vec![Act { actor: 0, clip, source: asset.path.clone() }];
                (vec![asset], acts)
            }
        };
        let actor = |(index, asset): (usize, Asset)| {
            // A mesh's bind pose says which way is up, as it does for the checks.
            let is_bare = asset.character.meshes.is_empty();
            let own =
                acts.iter().filter(|act| is_bare && act.actor == index && !act.clip.channels.is_empty());
            let clips: Vec<_> = own.map(|act| &act.clip).collect();
            let shown = acts.iter().filter(|act| act.actor == index).map(|act| &act.clip);
            Actor { body: Maps::default().animated_by(shown).character(&asset, &clips).ok(), asset }
        };
        Ok(Self { actors: assets.into_par_iter().enumerate().map(actor).collect(), acts, notes: Vec::new() })
    }

    fn retargeted(specs: &[String], character: &Path, options: &SheetOptions) -> Result<Self> {
        let armature = options.armature.as_deref();
        let options = AddOptions { ignore: options.ignore.clone(), ..AddOptions::default() };
        let (asset, sources) =
            rayon::join(|| Asset::open(character, Detail::Look), || Sources::open(specs, &options));
        let (asset, sources) = (asset?, sources?);
        let body = Maps::default().with_armature(armature).character(&asset, &[])?;
        let holding = props::Holding::find(&asset.character, &body);
        let target = Target { base: &asset, body: &body, holding: &holding, rig: None };
        let target_rig = target.target_rig(&options)?;
        let converted = convert(target, &target.retargeter(&target_rig, &options)?, &sources, &options)?;
        let files =
            sources.selection.picks.iter().map(|pick| sources.selection.assets[pick.asset].path.clone());
        let acts = converted
            .clips
            .into_iter()
            .zip(files)
            .map(|(clip, source)| Act { actor: 0, clip, source })
            .collect();
        Ok(Self { actors: vec![Actor { asset, body: Some(body) }], acts, notes: converted.notes })
    }

    /// Per actor, the nodes whose meshes are left out. Each pattern must name a node of at least one actor,
    /// unless it `is_spoken_for`.
    pub fn ignored(
        &self,
        patterns: &[String],
        is_spoken_for: impl Fn(&String) -> bool,
    ) -> Result<Vec<Vec<usize>>> {
        let mut ignored = vec![Vec::new(); self.actors.len()];
        for pattern in patterns.chunks(1).chain([&[][..]]) {
            let mut refusals = Vec::new();
            for (Actor { asset, body }, nodes) in self.actors.iter().zip(&mut ignored) {
                match ignored_meshes(&asset.character, body.as_ref(), pattern) {
                    Ok(meshes) => nodes.extend(meshes.iter().map(|&mesh| asset.character.meshes[mesh].node)),
                    Err(error) => refusals.push(error.in_file(&asset.path)),
                }
            }
            if refusals.len() == self.actors.len() && !pattern.iter().any(&is_spoken_for) {
                return Err(refusals.swap_remove(0));
            }
        }
        Ok(ignored)
    }
}

impl Cast {
    /// Per act, where it fails a check. `ignored` holds each actor's hidden nodes.
    pub fn faults(&self, ignored: &[Vec<usize>]) -> Vec<Vec<Fault>> {
        let of_actor = |(index, Actor { asset, body }): (usize, &Actor)| {
            let meshes = &asset.character.meshes;
            let ignored: Vec<_> =
                (0..meshes.len()).filter(|&at| ignored[index].contains(&meshes[at].node)).collect();
            let clips: Vec<_> =
                self.acts.iter().filter(|act| act.actor == index).map(|act| act.clip.clone()).collect();
            checks::marks(Setup { ignored: &ignored, ..Setup::new(&asset.character, body.as_ref()) }, &clips)
                .into_iter()
        };
        let mut marks: Vec<_> = self.actors.iter().enumerate().map(of_actor).collect();
        let of_act = |act: &Act| {
            let marks = marks[act.actor].next().filter(|_| !act.clip.channels.is_empty()).unwrap_or_default();
            marks
                .iter()
                .map(|mark| Fault { label: mark.check, node: mark.node, time_s: mark.time_s })
                .collect()
        };
        self.acts.iter().map(of_act).collect()
    }
}

impl Actor {
    pub fn joint(&self, name: &str) -> Result<usize> {
        joint_named(&self.asset.character, self.body.as_ref(), name)
            .map_err(|error| error.in_file(&self.asset.path))
    }

    /// Two lines for each held prop that is drawn: its longest axis and its normal, as the clip first poses it.
    pub fn prop_axes(&self, clip: &Clip, ignored: &[usize]) -> Vec<Line> {
        const LONG: [u8; 3] = [230, 40, 200];
        const NORMAL: [u8; 3] = [0, 190, 210];
        let (character, Some(body)) = (&self.asset.character, &self.body) else { return Vec::new() };
        let mut pose = character.skeleton.rest_pose();
        Sampler::new(clip).sample(0.0, &mut pose);
        let world = character.skeleton.world(&pose);
        let drawn = |prop: &Prop| {
            prop.vertices.iter().any(|&(mesh, _)| !ignored.contains(&character.meshes[mesh].node))
        };
        let axes = |prop: Prop| {
            let shape = prop.shape(&world);
            let (half, normal) = if shape.is_plate() {
                (shape.axes[0] * shape.size.x / 2.0, prop.face_normal(body, &world))
            } else {
                let blade = prop.blade(body, &world);
                ((blade.tip - shape.centre).project_onto(blade.axis), blade.flat)
            };
            let local = |offset: Vec3| world[prop.joint].inverse().transform_point3(shape.centre + offset);
            let line =
                |from, to, color| Line { node: Some(prop.joint), from: local(from), to: local(to), color };
            [line(-half, half, LONG), line(Vec3::ZERO, normal * 0.12 * body.height, NORMAL)]
        };
        props::held(character, body).into_iter().filter(drawn).flat_map(axes).collect()
    }
}
