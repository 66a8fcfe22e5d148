//! Makes and checks a character's new clips in memory: retargets, grafts, and then moves over any of those.

use std::collections::HashSet;

use rayon::prelude::*;

use super::batches::{Batch, lone_spec, reworded};
use super::mount::BuiltMount;
use super::moves::Move;
use super::plan::Plan;
use super::{Made, recipe};
use crate::checks::{self, Company, Origin, Setup, Source};
use crate::formats::Detail;
use crate::jobs::add::convert::{self, Converted, Target};
use crate::jobs::graft::{measure_on, transplant};
use crate::jobs::load::{self, Asset, Pick, in_order};
use crate::jobs::nodes::node_names;
use crate::jobs::rig::Rig;
use crate::measure::source_rig::SourceRig;
use crate::rig::props::Holding;
use crate::rig::{Body, Clip};
use crate::{Checks, Edits, Error, Result};

/// One character, opened.
pub(super) struct Actor<'a> {
    pub plan: &'a Plan<'a>,
    pub name: &'a str,
    pub entry: &'a recipe::Character,
    pub base: Asset,
    /// Grafts need none.
    pub body: Result<Body>,
    pub rig: Option<Rig>,
    /// Meshes that the recipe ignores, by index.
    pub ignored: Vec<usize>,
    /// The clips that its file has.
    pub own: Vec<Clip>,
}

/// The new clips, in the recipe's order.
pub(super) struct NewClips {
    pub clips: Vec<Clip>,
    /// How each was made, and from what.
    pub sources: Vec<(Made, String)>,
    /// The `extras` that each graft brings along.
    pub extras: Vec<Option<String>>,
    /// Meshes that do not count, by index.
    pub hidden: Vec<usize>,
    pub checks: Checks,
    pub notes: Vec<String>,
}

struct New<'a> {
    clip: Clip,
    made: Made,
    source: String,
    origin: Origin<'a>,
    extras: Option<String>,
}

impl Actor<'_> {
    pub fn make(&self, batches: &[Batch], mount: Option<&BuiltMount>) -> Result<NewClips> {
        let (character, unedited) = (&self.base.character, Edits::default());
        let mut hidden = self.ignored.clone();
        let (mut notes, mut converted, mut source_rigs) = (Vec::new(), Vec::new(), Vec::new());
        let holding = self.body.as_ref().map(|body| Holding::find(character, body));
        for Batch { options, named, sources } in batches {
            let holding = holding.as_ref().map_err(|&error| error.clone())?;
            let edits = |pick: usize| named.get(pick).map_or(&unedited, |(_, edits)| edits);
            let target = Target { base: &self.base, body: self.mapped()?, holding, rig: self.rig.as_ref() };
            let target_rig = target.target_rig(options)?;
            let Converted { clips, notes: more, source_rigs: own } =
                convert::convert(target, &target.retargeter(&target_rig, options)?, sources, edits, options)?;
            notes.extend(more);
            converted.push(clips);
            source_rigs.push(own);
        }
        let mut new = self.graft()?;
        for ((Batch { named, sources, .. }, clips), source_rigs) in
            batches.iter().zip(converted).zip(&source_rigs)
        {
            for (index, (clip, pick)) in clips.into_iter().zip(&sources.selection.picks).enumerate() {
                let edits = named.get(index).map_or(&unedited, |(_, edits)| edits);
                let source = self.source_of(&sources.selection.assets, pick);
                let origin = convert::origin(sources, source_rigs, index, edits);
                new.push(New { clip, made: Made::Retargeted, source, origin, extras: None });
            }
        }

        let moves: Vec<_> =
            self.plan.clips_of(self.name).into_iter().filter(|(_, clip)| clip.from.is_none()).collect();
        let bases: Vec<_> = new.iter().map(|new| &new.clip).chain(&self.own).collect();
        let source_rig =
            if moves.is_empty() { None } else { Some(SourceRig::new(character, self.mapped()?, &bases)) };
        let authored = in_order(moves.par_iter().flat_map_iter(|&(name, entry)| {
            source_rig.as_ref().map(|source_rig| self.author(name, entry, source_rig, &bases))
        }))?;
        for (Move { clip, over, hides, notes: more }, (name, entry)) in authored.iter().zip(&moves) {
            hidden.extend(hides);
            notes.extend(more.iter().map(|note| format!("\"{name}\": {note}")));
            let source =
                source_rig.as_ref().zip(over.as_ref()).map(|(source_rig, clip)| Source { source_rig, clip });
            let (origin, source) = (
                source.map_or(Origin::Unknown, Origin::Edited),
                entry.contact_move.clone().unwrap_or_default(),
            );
            new.push(New { clip: clip.clone(), made: Made::Authored, source, origin, extras: None });
        }
        if let Some(mount) = mount {
            let seated = self.seat(self.mapped()?, mount)?;
            notes.extend(seated.notes);
            let ridden = |(clip, source)| New {
                clip,
                made: Made::Authored,
                source,
                origin: Origin::Unknown,
                extras: None,
            };
            new.extend(seated.clips.into_iter().zip(seated.gaits).map(ridden));
        }
        new.sort_by_key(|new| self.plan.recipe.clips.get_index_of(&new.clip.name).unwrap_or(usize::MAX));
        self.check_names(&new)?;

        let origins: Vec<_> = new.iter().map(|new| new.origin).collect();
        let (mut clips, sources, extras): (Vec<_>, _, _) =
            new.into_iter().map(|new| (new.clip, (new.made, new.source), new.extras)).collect();
        let names = clips.iter().map(|clip: &Clip| clip.name.as_str()).chain(self.plan.clip_names());
        let criteria =
            self.plan.criteria_of(self.name, &names.collect::<Vec<_>>(), &node_names(character))?;
        let held = holding.as_ref().ok().map(|holding| &holding.vertices[..]);
        let steed = mount.map(BuiltMount::steed);
        let theirs = steed.as_ref().map(|steed| (steed.setup(), steed.gaits));
        let company = theirs.as_ref().map(|(setup, clips)| Company { setup, clips });
        let setup = Setup { held, company, ..Setup::new(character, self.body.as_ref().ok()) };
        let checks = checks::run(
            Setup { ignored: &hidden, criteria: &criteria, prove: true, job: checks::Job::Build, ..setup },
            &clips,
            &origins,
        );
        checks.record(&mut clips);
        Ok(NewClips { clips, sources, extras, hidden, checks, notes })
    }

    fn mapped(&self) -> Result<&Body> {
        self.body.as_ref().map_err(Error::clone)
    }

    fn source_of(&self, assets: &[Asset], pick: &Pick) -> String {
        format!("{}::{}", self.plan.home.key(&assets[pick.asset].path), pick.take)
    }

    fn graft<'a>(&self) -> Result<Vec<New<'a>>> {
        let grafts: Vec<_> =
            self.plan.clips_of(self.name).into_iter().filter(|(_, clip)| clip.graft).collect();
        if grafts.is_empty() {
            return Ok(Vec::new());
        }
        let specs: Vec<_> = grafts.iter().map(|(name, clip)| lone_spec(self.plan, name, clip)).collect();
        let load::Selection { assets, picks } = load::select(&specs, Detail::Skeleton).map_err(reworded)?;
        let (mut clips, mut rest) = (Vec::new(), Vec::new());
        for (pick, (name, _)) in picks.into_iter().zip(grafts) {
            let (donor, source) = (&assets[pick.asset], self.source_of(&assets, &pick));
            let remainder = donor.document().map(|document| document.remainder(pick.index)).transpose();
            rest.push((
                source,
                remainder.map_err(|error| error.in_file(&donor.path))?.unwrap_or_default().extras,
            ));
            let clip = transplant(&self.base, donor, Clip { name: name.to_owned(), ..pick.clip });
            let help = "leave out `graft` to retarget it";
            clips.push(clip.map_err(|error| self.plan.refuse(&["clips", name], error.cause(), help))?);
        }
        measure_on(&self.base.character, self.body.as_ref().ok(), &mut clips);
        let new = |(clip, (source, extras))| New {
            clip,
            made: Made::Grafted,
            source,
            origin: Origin::Copied,
            extras,
        };
        Ok(clips.into_iter().zip(rest).map(new).collect())
    }

    fn check_names(&self, new: &[New]) -> Result<()> {
        let mut seen = HashSet::new();
        for New { clip: Clip { name, .. }, source, .. } in new {
            if !seen.insert(name) {
                let cause = format!("two clips are called \"{name}\", one of them {source}");
                return Err(self.plan.refuse(
                    &["include"],
                    &cause,
                    "include fewer, and name the others under `[clips]`",
                ));
            }
            if !self.entry.replace && self.own.iter().any(|own| own.name == *name) {
                let cause = format!("\"{}\" already has a clip called \"{name}\"", self.name);
                let key: &[&str] =
                    if self.plan.recipe.clips.contains_key(name) { &["clips", name] } else { &["include"] };
                return Err(self.plan.refuse(
                    key,
                    &cause,
                    "rename the new one, or give the character `replace = true`",
                ));
            }
        }
        Ok(())
    }
}
