//! The clips to be added, and the rigs that they come from.

use std::collections::HashMap;
use std::path::Path;

use glam::Quat;
use rayon::prelude::*;

use super::AddOptions;
use crate::formats::Detail;
use crate::jobs::load::{Asset, Pick, Selection, in_order, select};
use crate::jobs::map::{Maps, alike, only_humanoid};
use crate::jobs::spec::listing;
use crate::measure::canonical::CanonicalMotion;
use crate::measure::source_rig::SourceRig;
use crate::measure::{additive, infer};
use crate::motion::root;
use crate::rig::rotations::angle_between;
use crate::rig::{Body, Channel, Character, Clip, Interpolation, Property, Role};
use crate::{Error, Result};

const INFERRED: &str = "it holds no T-pose or A-pose, so one was inferred from the motion, and the head and the \
    limbs' roll may be off. Give a file of the same rig that has one as the source pose";

/// Picked clips, with the body of each file that they come from.
pub(crate) struct Sources {
    pub selection: Selection,
    /// One per asset of the selection.
    pub bodies: Vec<Body>,
    pub notes: Vec<String>,
}

impl Sources {
    /// Follows the options' map and source pose.
    pub fn open(specs: &[String], options: &AddOptions) -> Result<Self> {
        if specs.is_empty() {
            return Err(Error::new("no clip is given", "name at least one, as FILE[::CLIP][=>NAME]"));
        }
        let maps = options.maps.clone().map_or_else(|| Maps::read(options.map.as_deref()), Ok)?;
        let mut selection = select(specs, Detail::Skeleton)?;
        if let Some(path) = &options.source_pose {
            lend_pose(path, &maps, &mut selection.assets)?;
        }
        let Selection { assets, picks } = &mut selection;
        let bodies = in_order(assets.par_iter_mut().enumerate().map(|(index, asset)| {
            let clips: Vec<_> =
                picks.iter().filter(|pick| pick.asset == index).map(|pick| &pick.clip).collect();
            maps.source_with_skin(asset, &clips)
        }))?;
        let mended = selection
            .picks
            .iter_mut()
            .filter_map(|pick| drop_stray_first_frame(&mut pick.clip).then_some(&pick.clip.name));
        let mut notes: Vec<_> = mended
            .map(|name| {
                format!("\"{name}\": its first frame is a pose of its own, and is replaced by the second")
            })
            .collect();
        for (asset, body) in selection.assets.iter().zip(&bodies) {
            let inferred = infer::is_needed(&asset.character, body).then_some(INFERRED);
            let own = asset.notes.iter().map(String::as_str).chain(inferred);
            notes.extend(own.map(|note| format!("{}: {note}", asset.path.display())));
        }
        for Pick { asset, clip, .. } in &selection.picks {
            if additive::is_additive(&bodies[*asset], clip) {
                let cause = format!("\"{}\" looks additive: its keys are differences from a pose", clip.name);
                let help =
                    "export it with its base pose applied, or leave it out by picking clips with FILE::CLIP";
                return Err(Error::new(cause, help).in_file(&selection.assets[*asset].path));
            }
        }
        Ok(Self { selection, bodies, notes })
    }

    /// For specs that must name one clip.
    pub fn one(specs: &[String], options: &AddOptions) -> Result<Self> {
        let sources = Self::open(specs, options)?;
        if let picks @ [_, _, ..] = &sources.selection.picks[..] {
            let (spec, names) = (specs.join(" "), listing(picks.iter().map(|pick| pick.take.as_str())));
            let cause = format!("\"{spec}\" names {} clips, where one is needed: {names}", picks.len());
            return Err(Error::new(cause, "pick one with FILE::CLIP"));
        }
        Ok(sources)
    }

    /// Refuses sources of another body plan.
    pub fn suit(&self, body: &Body) -> Result<()> {
        let mut all = self.selection.assets.iter().zip(&self.bodies);
        all.try_for_each(|(asset, source)| alike(body, source).map_err(|error| error.in_file(&asset.path)))
    }

    /// One per asset of the selection.
    pub fn source_rigs(&self) -> Vec<SourceRig<'_>> {
        let assets = self.selection.assets.par_iter().zip(&self.bodies).enumerate();
        assets
            .map(|(index, (asset, body))| {
                SourceRig::new(&asset.character, body, &clips_of(&self.selection, index))
            })
            .collect()
    }

    /// A pick as a motion that starts at the origin and faces forward, and the degrees that it was turned by.
    pub fn perform(&self, source_rigs: &[SourceRig], pick: usize) -> (CanonicalMotion, f32) {
        let pick = &self.selection.picks[pick];
        let mut canonical = source_rigs[pick.asset].capture(&pick.clip);
        let turned = root::centre(&mut canonical, self.selection.assets[pick.asset].is_mocap);
        if canonical.timeline.looping {
            canonical.close_loop();
        }
        (canonical, turned)
    }
}

/// The motion of a spec that must name one clip of a humanoid.
pub(crate) fn one_motion(spec: &str, options: &AddOptions) -> Result<CanonicalMotion> {
    let sources = Sources::one(&[spec.to_owned()], options)?;
    only_humanoid(&sources.bodies[0], "a base clip or an upper body")
        .map_err(|error| error.in_file(&sources.selection.assets[0].path))?;
    Ok(sources.perform(&sources.source_rigs(), 0).0)
}

/// Mocap that was converted from BVH often opens with a T-pose: several joints jump, and then go on calmly.
fn drop_stray_first_frame(clip: &mut Clip) -> bool {
    const JUMP: f32 = 0.6; // radians
    let start = clip.start();
    let is_framed = |c: &Channel| {
        c.interpolation != Interpolation::Cubic && c.times.len() > 3 && c.times[1] < start + 0.05
    };
    let jumps =
        clip.channels.iter().filter(|c| c.property == Property::Rotation && is_framed(c)).filter(|c| {
            let step = |key: usize| {
                angle_between(
                    Quat::from_slice(&c.values[4 * key..]),
                    Quat::from_slice(&c.values[4 * key + 4..]),
                )
            };
            step(0) > JUMP && step(0) > 8.0 * step(1)
        });
    let is_stray = jumps.count() >= 2;
    for channel in clip.channels.iter_mut().filter(|channel| is_stray && is_framed(channel)) {
        let width = channel.width();
        channel.values.copy_within(width..2 * width, 0);
    }
    is_stray
}

fn clips_of(selection: &Selection, asset: usize) -> Vec<&Clip> {
    selection.picks.iter().filter(|pick| pick.asset == asset).map(|pick| &pick.clip).collect()
}

/// Gives the neutral pose of the file at `path` to every source that has its skeleton, joint for joint by name.
fn lend_pose(path: &Path, maps: &Maps, sources: &mut [Asset]) -> Result<()> {
    let lender = Asset::open(path, Detail::Skeleton)?;
    let body = maps.source(&lender, &lender.clips()?.iter().collect::<Vec<_>>())?;
    if !body.neutral {
        return Err(Error::new(
            "it shows no T-pose or A-pose",
            "give a file that does, or leave --source-pose out",
        )
        .in_file(path));
    }
    // Without a namespace such as `mixamorig1:`.
    let name = |character: &Character, node: usize| {
        character.skeleton.nodes[node].name.rsplit(':').next().unwrap_or("").to_owned()
    };
    let mut lent = false;
    for Asset { character, .. } in sources {
        let nodes: HashMap<_, _> =
            (0..character.skeleton.len()).map(|node| (name(character, node), node)).collect();
        let twin = |node: usize| nodes.get(&name(&lender.character, node)).copied();
        let is_main = |role: &Role| !matches!(role, Role::Finger(..));
        if !body.roles.iter().filter(|(role, _)| is_main(role)).all(|(_, &node)| twin(node).is_some()) {
            continue;
        }
        let mut pose = character.skeleton.rest_pose();
        for node in lender.character.skeleton.order_for(body.roles.values().copied()) {
            if let Some(twin) = twin(node) {
                pose[twin].rotation = body.reference[node].rotation;
            }
        }
        (character.skins, character.pose_hints, lent) = (Vec::new(), vec![pose], true);
    }
    let help = "the pose must be of the same rig, with the same joint names";
    if lent { Ok(()) } else { Err(Error::new("no source has its skeleton", help).in_file(path)) }
}
