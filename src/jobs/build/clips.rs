//! Makes and checks a character's new clips in memory: retargets, grafts, and then moves over any of those.

use std::collections::HashSet;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::actor::Actor;
use super::cache::{Key, content_key, key};
use super::mount::BuiltMount;
use super::moves::Move;
use super::retargets::Retargets;
use super::sources::{Source, lone_spec, reworded};
use super::{Made, slots};
use crate::checks::{self, Company, Groundwork, Known, Origin, Setup};
use crate::formats::Detail;
use crate::jobs::graft::{measure_on, transplant};
use crate::jobs::load::{self, in_order};
use crate::jobs::nodes::node_names;
use crate::measure::source_rig::SourceRig;
use crate::rig::Clip;
use crate::{Checks, Error, Result};

/// A character with all that it is to get, before the work.
pub(super) struct Order<'a> {
    pub actor: &'a Actor<'a>,
    retargets: Retargets<'a>,
    grafts: Vec<New>,
}

pub(super) struct New {
    pub clip: Clip,
    pub made: Made,
    /// What it was made from, for the report.
    pub source: String,
    root: Root,
    /// Of all that the clip and its origin depend on.
    pub key: Key,
    /// The `extras` that a graft brings along.
    pub extras: Option<String>,
}

/// What a clip's origin is found by.
pub(super) enum Root {
    Pick(usize),
    Copied,
    /// A move, with the clip of the character that it is over.
    Over(Option<Box<Clip>>),
    Unknown,
}

impl New {
    pub fn of(clip: Clip, made: Made, source: String, root: Root, key: Key) -> Self {
        Self { clip, made, source, root, key, extras: None }
    }
}

/// The new clips, in the recipe's order.
pub(super) struct NewClips {
    pub clips: Vec<Clip>,
    /// The rest of each, without its clip.
    pub entries: Vec<New>,
    /// Meshes that do not count, by index.
    pub hidden: Vec<usize>,
    pub checks: Checks,
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Graft {
    clip: Clip,
    source: String,
    extras: Option<String>,
}

impl<'a> Order<'a> {
    /// Also returns all that is found to stand in its way.
    pub fn new(actor: &'a Actor<'a>, sources: &'a [Source<'a>]) -> (Self, Vec<Error>) {
        let mut retargets = Retargets::plan(actor, sources);
        let mut errors = retargets.prepare();
        let grafts = actor.graft().map_err(|error| errors.push(error)).unwrap_or_default();
        let named = actor.plan.clips_of(actor.name).into_iter().map(|(name, _)| (name, ""));
        let included = retargets.names().filter(|&(name, _)| !actor.plan.recipe.clips.contains_key(name));
        let new: Vec<_> = named.chain(included).collect();
        let others = actor.plan.clips_of(actor.name).into_iter().filter(|(_, clip)| !clip.is_retargeted());
        errors.extend(actor.clashes(others.map(|(name, _)| (name, "")).chain(retargets.names())));
        let names: Vec<_> =
            new.iter().map(|&(name, _)| name).chain(actor.own.iter().map(|own| own.name.as_str())).collect();
        errors.extend(
            actor.moves().into_iter().filter_map(|(name, entry)| actor.check_move(name, entry, &names).err()),
        );
        // The names of a rider's clips are known only once his mount is built.
        if actor.entry.mount.is_none() {
            errors.extend(slots::unknown(actor.plan, actor.name, &names));
            errors.extend(actor.criteria(&names[..new.len()]).err());
        }
        (Self { actor, retargets, grafts }, errors)
    }

    pub fn make(mut self, mount: Option<&BuiltMount>) -> Result<NewClips> {
        let (actor, cache) = (self.actor, &self.actor.project.cache);
        let (character, mut hidden) = (&actor.base.character, actor.ignored.clone());
        let (mut new, mut notes) = self.retargets.make()?;
        new.append(&mut self.grafts);

        let (moves, bases) =
            (actor.moves(), new.iter().map(|new| &new.clip).chain(&actor.own).collect::<Vec<_>>());
        let source_rig =
            if moves.is_empty() { None } else { Some(SourceRig::new(character, actor.mapped()?, &bases)) };
        let authored = in_order(moves.par_iter().flat_map_iter(|&(name, entry)| {
            source_rig.as_ref().map(|source_rig| actor.author(name, entry, source_rig, &bases))
        }))?;
        for ((key, Move { clip, over, hides, notes: more }), (name, entry)) in
            authored.into_iter().zip(&moves)
        {
            hidden.extend(hides);
            notes.extend(more.iter().map(|note| format!("\"{name}\": {note}")));
            let source = entry.contact_move.clone().unwrap_or_default();
            new.push(New::of(clip, Made::Authored, source, Root::Over(over.map(Box::new)), key));
        }
        if let Some(mount) = mount {
            let (ride, seated) = actor.seat(mount)?;
            notes.extend(seated.notes);
            let ridden = |(clip, gait): (Clip, String)| {
                New::of(clip, Made::Authored, gait.clone(), Root::Unknown, key((ride, gait)))
            };
            new.extend(seated.clips.into_iter().zip(seated.gaits).map(ridden));
            Error::all(actor.clashes(new.iter().map(|new| (new.clip.name.as_str(), new.source.as_str()))))?;
        }
        new.sort_by_key(|new| actor.plan.recipe.clips.get_index_of(&new.clip.name).unwrap_or(usize::MAX));
        let mut clips: Vec<_> = new.iter_mut().map(|new| std::mem::take(&mut new.clip)).collect();

        let criteria = actor.criteria(&clips.iter().map(|clip| clip.name.as_str()).collect::<Vec<_>>())?;
        let steed = mount.map(BuiltMount::steed);
        let theirs = steed.as_ref().map(|steed| (steed.setup(), steed.gaits));
        let setup = Setup {
            held: actor.holding.as_ref().map(|holding| &holding.vertices[..]),
            company: theirs.as_ref().map(|(setup, clips)| Company { setup, clips }),
            ignored: &hidden,
            criteria: &criteria,
            prove: true,
            job: checks::Job::Build,
            ..Setup::new(character, actor.body.as_ref().ok())
        };
        let origin = |index: usize| match &new[index].root {
            Root::Pick(pick) => self.retargets.origin(*pick),
            Root::Copied => Origin::Copied,
            Root::Over(Some(clip)) if let Some(source_rig) = &source_rig => {
                Origin::Edited(checks::Source { source_rig, clip })
            }
            _ => Origin::Unknown,
        };
        // A bare skeleton's anatomy comes from all its clips.
        let all: Vec<_> = new.iter().filter(|_| character.meshes.is_empty()).map(|new| new.key).collect();
        let terms = key(("checks", actor.key, &hidden, &criteria, all, mount.map(|mount| mount.key)));
        let known: Vec<Known> =
            new.iter().map(|new| cache.get(key((terms, new.key))).unwrap_or_default()).collect();
        let checks = Groundwork::lay(setup).resume(&clips, &origin, &known);
        new.iter().zip(&known).for_each(|(new, known)| cache.put(key((terms, new.key)), known));
        checks.record(&mut clips);
        Ok(NewClips { clips, entries: new, hidden, checks, notes })
    }
}

impl Actor<'_> {
    /// They may name these clips, and any of the recipe's.
    fn criteria(&self, clips: &[&str]) -> Result<crate::formats::criteria::Criteria> {
        let names = [clips, &self.plan.clip_names()].concat();
        self.plan.criteria_of(self.name, &names, &node_names(&self.base.character))
    }

    fn graft(&self) -> Result<Vec<New>> {
        let mut wanted = self.plan.clips_of(self.name);
        wanted.retain(|(_, clip)| clip.graft && clip.from.is_some());
        let make = || {
            let specs: Vec<_> = wanted.iter().map(|(name, clip)| lone_spec(self.plan, name, clip)).collect();
            let load::Selection { assets, picks } =
                load::select(&specs, Detail::Skeleton).map_err(reworded)?;
            let (mut clips, mut rest, mut errors) = (Vec::new(), Vec::new(), Vec::new());
            for (pick, (name, _)) in picks.into_iter().zip(&wanted) {
                let donor = &assets[pick.asset];
                let remainder = donor.document().map(|document| document.remainder(pick.index)).transpose();
                let extras =
                    remainder.map_err(|error| error.in_file(&donor.path))?.unwrap_or_default().extras;
                rest.push((format!("{}::{}", self.plan.home.key(&donor.path), pick.take), extras));
                match transplant(&self.base, donor, Clip { name: name.to_string(), ..pick.clip }) {
                    Ok(clip) => clips.push(clip),
                    Err(error) => errors.push(self.plan.refuse(
                        &["clips", name],
                        error.cause(),
                        "leave out `graft` to retarget it",
                    )),
                }
            }
            Error::all(errors)?;
            self.settle(&mut clips);
            measure_on(&self.base.character, self.body.as_ref().ok(), &mut clips);
            Ok(clips
                .into_iter()
                .zip(rest)
                .map(|(clip, (source, extras))| Graft { clip, source, extras })
                .collect())
        };
        let files: Vec<_> = wanted
            .iter()
            .map(|(name, clip)| {
                (name, &clip.from, clip.from.as_ref().map(|from| self.project.inputs.of(from)))
            })
            .collect();
        let grafts: Vec<Graft> = if wanted.is_empty() {
            Vec::new()
        } else {
            self.project.cache.get_or(key(("grafts", self.key, files)), make)?
        };
        let new = |Graft { clip, source, extras }| {
            let key = content_key(&clip);
            New { extras, ..New::of(clip, Made::Grafted, source, Root::Copied, key) }
        };
        Ok(grafts.into_iter().map(new).collect())
    }

    /// `new` has each clip's name and source.
    fn clashes<'n>(&self, new: impl Iterator<Item = (&'n str, &'n str)>) -> Vec<Error> {
        let mut seen = HashSet::new();
        let clash = |(name, source)| {
            if !seen.insert(name) {
                let cause = format!("two clips are called \"{name}\", one of them {source}");
                Some(self.plan.refuse(
                    &["include"],
                    &cause,
                    "include fewer, and name the others under `[clips]`",
                ))
            } else if !self.entry.replace && self.own.iter().any(|own| own.name == name) {
                let cause = format!("\"{}\" already has a clip called \"{name}\"", self.name);
                let key: &[&str] =
                    if self.plan.recipe.clips.contains_key(name) { &["clips", name] } else { &["include"] };
                Some(self.plan.refuse(
                    key,
                    &cause,
                    "rename the new one, or give the character `replace = true`",
                ))
            } else {
                None
            }
        };
        new.filter_map(clash).collect()
    }
}
