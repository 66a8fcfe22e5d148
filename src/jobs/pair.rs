//! What `add` and `contact` share where they make clips for two characters that play together.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::load::Asset;
use super::map::Maps;
use super::nodes::{ignored_meshes, node_names};
use super::output::{append, check_glb_output, check_kind, name_clips};
use crate::checks::{self, Company, Origin, Setup};
use crate::formats::Detail;
use crate::formats::criteria::Criteria;
use crate::jobs::files::FILES;
use crate::rig::partner::Stand;
use crate::rig::{Body, Clip};
use crate::{Checks, Error, OutputOptions, Result};

/// Files whose heights differ by more than this factor are taken to be in different units.
const OTHER_UNITS: f32 = 20.0;
const SCALES: std::ops::RangeInclusive<f32> = 1e-4..=1e4;
/// Ends the name of the partner's clip.
const SUFFIX: &str = "-partner";

/// The second character of a pair.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct PartnerOptions {
    /// Its file, which may be the first character's own.
    pub character: PathBuf,
    /// Its source clip in [`add`](crate::add), and its base clip in [`contact`](crate::contact), where by default it
    /// plays the first character's.
    pub clip: Option<String>,
    /// Where to write it. By default `OUT.partner.glb`, or the one output where both are one character.
    pub output: Option<PathBuf>,
    /// How large the game shows it against the first: that one's units for each of its own. By default 1, or a power
    /// of ten for a file in other units.
    pub scale: Option<f32>,
    /// A map file for it.
    pub map: Option<PathBuf>,
}

/// The partner's half of a report.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct PartnerReport {
    /// The file that holds its clip.
    pub output: PathBuf,
    /// That clip's name.
    pub name: String,
    /// Where it stands: to the first character's left and ahead of it, in that one's units.
    pub position_m: [f32; 2],
    /// How it is turned: 180 faces the first.
    pub yaw_deg: f32,
    /// The first character's units for each of its own.
    pub scale: f32,
    /// The checks of its clip. If one fails, so do the first character's.
    #[serde(flatten)]
    pub checks: Checks,
}

/// One character of a job.
pub(crate) struct Member {
    pub base: Asset,
    pub body: Body,
    /// The patterns of `--ignore` that name its nodes.
    pub ignore: Vec<String>,
    pub output: PathBuf,
    pub scale: f32,
}

/// A character, and its partner if it has one.
pub(crate) struct Troupe(pub Vec<Member>);

impl Troupe {
    pub fn open(
        (character, maps, output): (&Path, &Maps, &Path),
        partner: Option<&PartnerOptions>,
        ignore: &[String],
        detail: Detail,
    ) -> Result<Self> {
        let open = |path: &Path, maps: &Maps, output: &Path| {
            let base = Asset::open(path, detail)?;
            let body = maps.humanoid(&base, "a contact move or a pair")?;
            Ok::<_, Error>(Member {
                base,
                body,
                ignore: ignore.to_vec(),
                output: output.to_owned(),
                scale: 1.0,
            })
        };
        let Some(partner) = partner else { return Ok(Self(vec![open(character, maps, output)?])) };
        let is_twin = FILES.is_same(character, &partner.character);
        let usual = if is_twin { output.to_owned() } else { output.with_extension("partner.glb") };
        let theirs = partner.output.clone().unwrap_or(usual);
        if !is_twin && FILES.absolute(&theirs).ok() == FILES.absolute(output).ok() {
            return Err(Error::new("it is the output of both characters", "give each a file of its own")
                .in_file(theirs));
        }
        let own_maps =
            if is_twin && partner.map.is_none() { maps.clone() } else { Maps::read(partner.map.as_deref())? };
        let (lead, other) =
            rayon::join(|| open(character, maps, output), || open(&partner.character, &own_maps, &theirs));
        let mut members = [lead?, other?];
        let ratio = members[0].body.height / members[1].body.height;
        let unit =
            if ratio.max(ratio.recip()) > OTHER_UNITS { 10_f32.powf(ratio.log10().round()) } else { 1.0 };
        members[1].scale = partner.scale.unwrap_or(unit);
        if !SCALES.contains(&members[1].scale) || !(0.1..=10.0).contains(&(members[1].scale / ratio)) {
            let cause = format!(
                "at a scale of {}, one character is over ten times as tall as the other",
                members[1].scale
            );
            return Err(Error::new(cause, format!("give --with-scale; at {ratio:.3} they are equally tall")));
        }
        let shares = share_patterns(members.each_ref().map(|member| &member.base), ignore)?;
        members.iter_mut().zip(shares).for_each(|(member, ignore)| member.ignore = ignore);
        Ok(Self(members.into()))
    }

    /// Refuses outputs that are in the way, or are among the characters or the other `inputs`.
    pub fn check_outputs(&self, options: &OutputOptions, inputs: &[&Path]) -> Result<()> {
        let all = || self.0.iter().map(|member| member.base.path.as_path()).chain(inputs.iter().copied());
        self.0.iter().try_for_each(|member| {
            check_glb_output(&member.output, options.force, all())?;
            check_kind(&member.base, &member.output, options).map(drop)
        })
    }

    /// The name of each member's clip, once it is known to be free.
    pub fn names(&self, name: &str, options: &OutputOptions) -> Result<Vec<String>> {
        let name = |(member, suffix): (&Member, &str)| {
            let mut named = [Clip { name: format!("{name}{suffix}"), ..Clip::default() }];
            name_clips(&member.base, &mut named, options).map(|()| std::mem::take(&mut named[0].name))
        };
        self.0.iter().zip(["", SUFFIX]).map(name).collect()
    }

    /// [`OutputOptions::settle`] for each member's clip.
    pub fn settle(&self, clips: &mut [Clip], options: &OutputOptions) {
        for (member, clip) in self.0.iter().zip(clips.chunks_mut(1)) {
            options.settle(&member.base.character, Some(&member.body), clip);
        }
    }

    /// Checks each member's clip beside the other's. `hidden` lists each one's meshes that do not count.
    pub fn judge(
        &self,
        clips: &mut [Clip],
        origins: &[Origin],
        hidden: &[Vec<usize>],
        (criteria, job): (&Criteria, checks::Job),
    ) -> Vec<Checks> {
        let setups: Vec<_> = (self.0.iter().zip(hidden))
            .map(|(member, ignored)| Setup {
                ignored,
                criteria,
                job,
                ..Setup::new(&member.base.character, Some(&member.body))
            })
            .collect();
        let judge = |at: usize| {
            let company = setups.get(1 - at).map(|setup| Company { setup, clips: &clips[1 - at..][..1] });
            checks::run(Setup { company, ..setups[at] }, &clips[at..=at], &origins[at..=at])
        };
        let (lead, partner) = rayon::join(|| judge(0), || (setups.len() > 1).then(|| judge(1)));
        let all: Vec<_> = [lead].into_iter().chain(partner).collect();
        all.iter().zip(clips.chunks_mut(1)).for_each(|(checks, clip)| checks.record(clip));
        all
    }

    /// A note for each entry of the criteria that names nothing, since one criteria file may serve several commands.
    pub fn unused(&self, criteria: &Criteria, clips: &[Clip]) -> Option<String> {
        let names: Vec<_> = clips.iter().map(|clip| clip.name.as_str()).collect();
        let nodes: Vec<_> = self.0.iter().flat_map(|member| node_names(&member.base.character)).collect();
        criteria.verify(&names, &nodes).err().map(|unused| format!("{}: {}", unused.cause(), unused.help()))
    }

    /// Appends each member's clip to its output. Returns notes for the user.
    pub fn write(&self, clips: &[Clip], options: &OutputOptions) -> Result<Vec<String>> {
        let (mut notes, mut rest) = (Vec::new(), clips);
        for members in self.0.chunk_by(|a, b| a.output == b.output) {
            let own = rest.split_off(..members.len()).unwrap_or_default();
            notes.extend(members[0].base.notes.iter().cloned());
            notes.extend(append(
                (&members[0].base, Some(&members[0].body)),
                own,
                &[],
                &members[0].output,
                options,
            )?);
        }
        Ok(notes)
    }

    /// The lead's checks, which pass only if the partner's do, and the partner's report.
    pub fn reports(
        &self,
        mut checks: Vec<Checks>,
        clips: &[Clip],
        stand: Stand,
    ) -> (Checks, Option<PartnerReport>) {
        let passed = checks.iter().all(|checks| checks.passed);
        let partner = self.0.get(1).map(|member| PartnerReport {
            output: member.output.clone(),
            name: clips[1].name.clone(),
            position_m: stand.position_m.into(),
            yaw_deg: stand.yaw_deg,
            scale: stand.scale,
            checks: checks.remove(1),
        });
        (Checks { passed, ..checks.remove(0) }, partner)
    }
}

/// For each of two characters, the patterns that name a node of it. Each must name one of either.
pub(crate) fn share_patterns(assets: [&Asset; 2], patterns: &[String]) -> Result<[Vec<String>; 2]> {
    let mut shares = [Vec::new(), Vec::new()];
    for pattern in patterns.chunks(1) {
        let found = assets.map(|asset| ignored_meshes(&asset.character, None, pattern));
        if let [Err(error), Err(_)] = found {
            return Err(error.in_file(&assets[0].path));
        }
        shares
            .iter_mut()
            .zip(found)
            .filter(|(_, found)| found.is_ok())
            .for_each(|(own, _)| own.push(pattern[0].clone()));
    }
    Ok(shares)
}
