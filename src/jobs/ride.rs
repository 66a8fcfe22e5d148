//! Seats a humanoid on a creature, with one clip for each of the creature's.

use std::path::{Path, PathBuf};

use glam::Vec2;
use rayon::prelude::*;
use serde::Serialize;

use super::add::convert::Target;
use super::check::read_criteria;
use super::load::{self, Asset};
use super::map::{Maps, only_humanoid};
use super::nodes::{ignored_meshes, joint_named, node_names};
use super::output::{append, check_glb_output, name_clips};
use super::pair::share_patterns;
use crate::checks::{self, Company, Job, Setup};
use crate::formats::Detail;
use crate::measure::posture::lies;
use crate::measure::stride::{Stride, Strider};
use crate::motion::down;
use crate::motion::ride::Rider;
use crate::motion::ride::mount::Mount;
use crate::rig::partner::{self, Partner, Stand};
use crate::rig::props::Holding;
use crate::rig::ride::{self, Ride};
use crate::rig::{Body, Clip};
use crate::{AddOptions, Checks, Error, OutputOptions, Result};

/// Starts the name of each of the rider's clips.
const PREFIX: &str = "ride-";
/// A seat that is between these fractions of the rider's height is left so. Any other is brought to the third.
const SEAT_HEIGHTS: [f32; 3] = [0.5, 1.5, 0.8];

/// Options of [`ride`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RideOptions {
    /// Names, and what may be replaced.
    pub output: OutputOptions,
    /// How large the game shows the mount: the rider's units for each of its own. By default 1, unless that makes a
    /// mount that nobody could ride.
    pub scale: Option<f32>,
    /// A node of the mount that the seat is over. By default it is in the dip of the back.
    pub seat: Option<String>,
    /// A map file: its character part is the rider's, and its source part the mount's.
    pub map: Option<PathBuf>,
    /// Nodes of either whose meshes the game hides.
    pub ignore: Vec<String>,
    /// A criteria file, whose limits replace the checks' defaults.
    pub criteria: Option<PathBuf>,
}

/// What [`ride`] did.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct RideReport {
    /// The file that was written.
    pub output: PathBuf,
    /// The rider's units for each of the mount's.
    pub scale: f32,
    /// The mount's joint that moves the seat most.
    pub seat_joint: String,
    /// The seat's height over the floor, in the rider's units.
    pub seat_height_m: f32,
    /// The rider's new clips, in order.
    pub clips: Vec<RideClip>,
    /// Their checks. If one failed, the file is written all the same.
    #[serde(flatten)]
    pub checks: Checks,
    /// What the user should know, a sentence each.
    pub notes: Vec<String>,
}

/// One clip of a [`RideReport`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct RideClip {
    /// Its name in the output.
    pub name: String,
    /// The mount's clip that it plays in step with.
    pub mount_clip: String,
    /// The length of both.
    pub duration_s: f32,
}

/// Gives `rider` a clip for each clip of `mount`, which is written `FILE[::CLIP]`, and writes the rider's exact file
/// with those appended to `output`. Each is in the mount's space: the two play in step from one origin.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// let report = clipwright::ride("knight.glb", "horse.glb::gallop", "cavalier.glb", &Default::default())?;
/// assert!(report.checks.passed && report.clips[0].name == "ride-gallop");
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn ride(
    rider: impl AsRef<Path>,
    mount: &str,
    output: impl AsRef<Path>,
    options: &RideOptions,
) -> Result<RideReport> {
    run(rider.as_ref(), mount, output.as_ref(), options)
}

fn run(rider: &Path, mount: &str, output: &Path, options: &RideOptions) -> Result<RideReport> {
    let maps = Maps::read(options.map.as_deref())?;
    let criteria = options.criteria.as_deref().map(read_criteria).transpose()?.unwrap_or_default();
    let (base, selection) = rayon::join(
        || Asset::open(rider, Detail::Shape),
        || load::select(&[mount.to_owned()], Detail::Shape),
    );
    let (base, load::Selection { assets, picks }) = (base?, selection?);
    let [asset] = &assets[..] else {
        return Err(Error::new(
            format!("\"{mount}\" names {} files", assets.len()),
            "name the one file of the mount",
        ));
    };
    let named = [&options.map, &options.criteria].into_iter().flatten();
    check_glb_output(output, options.output.force, named.chain([&base.path, &asset.path]))?;
    let (body, theirs) = (maps.character(&base, &[])?, maps.source(asset, &[])?);
    let [ignore, their_ignore] = share_patterns([&base, asset], &options.ignore)?;
    let ignored = ignored_meshes(&base.character, Some(&body), &ignore)?;
    let gaits: Vec<_> = picks.into_iter().map(|pick| pick.clip).collect();
    let steed = Steed {
        ignored: ignored_meshes(&asset.character, Some(&theirs), &their_ignore)?,
        asset,
        body: &theirs,
        gaits: &gaits,
    };
    let Seated { mut clips, gaits: ridden, stored, scale, mut notes } = steed.seat(
        &base,
        &body,
        &AddOptions { ignore, ..AddOptions::default() },
        options.scale,
        options.seat.as_deref(),
    )?;
    name_clips(&base, &mut clips, &options.output)?;
    options.output.settle(&base.character, Some(&body), &mut clips);
    if let Some(file) = &options.criteria {
        let names: Vec<_> = clips.iter().map(|clip| clip.name.as_str()).collect();
        criteria.verify(&names, &node_names(&base.character)).map_err(|error| error.in_file(file))?;
    }
    let company = Some(Company { setup: &steed.setup(), clips: &gaits });
    let setup = Setup {
        ignored: &ignored,
        criteria: &criteria,
        company,
        job: Job::Contact,
        ..Setup::new(&base.character, Some(&body))
    };
    let checks = checks::run(setup, &clips, &[]);
    notes.extend(base.notes.iter().cloned().chain(append(
        (&base, Some(&body)),
        &clips,
        &[],
        output,
        &options.output,
    )?));
    let clip = |(clip, mount_clip): (Clip, String)| RideClip {
        duration_s: clip.duration(),
        name: clip.name,
        mount_clip,
    };
    Ok(RideReport {
        output: output.to_owned(),
        scale,
        seat_joint: asset.character.skeleton.label(stored.seat.joints[0].node),
        seat_height_m: stored.height_m,
        clips: clips.into_iter().zip(ridden).map(clip).collect(),
        checks,
        notes,
    })
}

/// A mount, opened.
pub(crate) struct Steed<'a> {
    pub asset: &'a Asset,
    pub body: &'a Body,
    /// Meshes that do not count, by index.
    pub ignored: Vec<usize>,
    pub gaits: &'a [Clip],
}

#[derive(Serialize, serde::Deserialize)]
pub(crate) struct Seated {
    pub clips: Vec<Clip>,
    /// The name of the mount's clip for each.
    pub gaits: Vec<String>,
    stored: Ride,
    scale: f32,
    pub notes: Vec<String>,
}

impl Steed<'_> {
    pub fn setup(&self) -> Setup<'_> {
        Setup { ignored: &self.ignored, ..Setup::new(&self.asset.character, Some(self.body)) }
    }

    /// The rider's clip for each one in which the mount stays on its feet.
    pub fn seat(
        &self,
        base: &Asset,
        body: &Body,
        options: &AddOptions,
        scale: Option<f32>,
        seat: Option<&str>,
    ) -> Result<Seated> {
        only_humanoid(body, "a rider").map_err(|error| error.in_file(&base.path))?;
        let (character, refuse) = (&self.asset.character, |cause: &str, help: &str| {
            Error::new(cause, help).in_file(&self.asset.path)
        });
        if !self.body.plan.is_creature() {
            return Err(refuse(
                "it is a humanoid, and no mount",
                "name the rider first and the creature second",
            ));
        }
        let above = seat
            .map(|name| joint_named(character, Some(self.body), name))
            .transpose()
            .map_err(|e| e.in_file(&self.asset.path))?;
        let mount = Mount::new(character, self.body, &self.ignored, above).ok_or_else(|| {
            refuse(
                "it has no mesh on its back to sit on",
                "give the mount with its mesh, or name a node under the seat with --seat",
            )
        })?;
        let (natural, mut notes) = (mount.seat_height() / body.height, Vec::new());
        let scale = match scale {
            Some(scale) if !(0.1..=10.0).contains(&(scale * natural)) => {
                let help = format!("give a scale of about {:.3}", SEAT_HEIGHTS[2] / natural);
                return Err(refuse(&format!("at a scale of {scale}, nobody could ride it"), &help));
            }
            None if !(SEAT_HEIGHTS[0]..=SEAT_HEIGHTS[1]).contains(&natural) => {
                let scale = SEAT_HEIGHTS[2] / natural;
                notes.push(format!(
                    "the mount is scaled by {scale:.4} to suit the rider: show it {:.2} tall in his units",
                    scale * self.body.height
                ));
                scale
            }
            given => given.unwrap_or(1.0),
        };

        let strider = Strider::new(character, self.body, &[]);
        let (upright, fallen): (Vec<_>, Vec<_>) =
            self.gaits.par_iter().map(|gait| (gait, strider.measure(gait))).partition(
                |(_, Stride { canonical, .. })| {
                    !canonical.timeline.frames().any(|frame| lies(canonical, frame))
                        && down(canonical, canonical.floors[0]).iter().any(|&down| down < 0.5)
                },
            );
        notes.extend(fallen.iter().map(|(gait, _)| {
            format!("\"{}\" is left out: the mount lies, falls or rolls over in it", gait.name)
        }));
        if upright.is_empty() {
            return Err(refuse(
                "it stays on its feet in none of these clips",
                "give it an idle or a gait with `clipwright add`",
            ));
        }

        let target = Target { base, body, holding: &Holding::find(&base.character, body), rig: None };
        let rigged = target.target_rig(options)?;
        let retargeter = target.retargeter(&rigged, options)?;
        let solver = retargeter
            .solver
            .as_ref()
            .ok_or_else(|| Error::new("a rider cannot be seated unsolved", "leave out `plant = false`"))?;
        let stand = Stand { position_m: Vec2::ZERO, yaw_deg: 0.0, scale };
        let rider = Rider::new(&retargeter, solver, &mount, stand.matrix(body, self.body));
        let stored = Ride {
            version: ride::VERSION,
            height_m: scale * mount.seat_height(),
            seat: mount.seat.clone(),
            hips: rider.anchor(),
        };
        let clip = |(gait, Stride { facts, .. }): &(&Clip, Stride)| {
            let mut clip =
                rider.ride(&format!("{PREFIX}{}", gait.name), gait, facts.looping, facts.speed_m_s);
            let mount =
                Partner { version: partner::VERSION, clip: gait.name.clone(), stand, touches: Vec::new() };
            let sections =
                [(partner::SECTION, serde_json::json!(mount)), (ride::SECTION, serde_json::json!(stored))];
            clip.facts
                .get_or_insert_default()
                .more
                .extend(sections.map(|(name, section)| (name.to_owned(), section)));
            (clip, gait.name.clone())
        };
        let (clips, gaits) = upright.par_iter().map(clip).unzip();
        Ok(Seated { clips, gaits, stored, scale, notes })
    }
}
