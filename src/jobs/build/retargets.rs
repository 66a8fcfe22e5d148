//! A character's retargeted clips: which it gets, which of them must be made anew, and making those.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::Made;
use super::actor::Actor;
use super::cache::{Key, key};
use super::clips::{New, Root};
use super::sources::{Listed, Source};
use crate::checks::Origin;
use crate::jobs::add::convert::{self, Rigged};
use crate::jobs::add::unmet;
use crate::jobs::load::in_order;
use crate::measure::canonical::CanonicalMotion;
use crate::measure::source_rig::SourceRig;
use crate::motion::compress::Compressor;
use crate::motion::retargeter::Retargeted;
use crate::{AddOptions, Edits, Error, Result, RootMotion};

pub(super) struct Retargets<'a> {
    actor: &'a Actor<'a>,
    sources: Vec<(&'a Source<'a>, OnceLock<Vec<SourceRig<'a>>>)>,
    picks: Vec<Pick<'a>>,
    groups: Vec<Group<'a>>,
}

struct Pick<'a> {
    /// Indices of its source, of itself in that, and of its group.
    source: usize,
    index: usize,
    group: usize,
    listed: &'a Listed,
    edits: Edits,
    upper: Option<CanonicalMotion>,
    key: Key,
    made: Option<Retargeted>,
}

/// What clips with the same root motion and planting share.
struct Group<'a> {
    options: AddOptions,
    key: Key,
    notes: Option<Vec<String>>,
    /// If anything is to be made.
    rigged: Option<Rigged<'a>>,
}

impl<'a> Retargets<'a> {
    pub fn plan(actor: &'a Actor<'a>, sources: &'a [Source<'a>]) -> Self {
        let (plan, inputs, cache) = (actor.plan, &actor.project.inputs, &actor.project.cache);
        let sources: Vec<_> = sources
            .iter()
            .filter(|source| source.is_for(actor.name))
            .map(|source| (source, OnceLock::new()))
            .collect();
        let (mut picks, mut groups, own) = (Vec::new(), Vec::<Group>::new(), plan.clips_of(actor.name));
        let included: Vec<_> = sources
            .iter()
            .flat_map(|(source, _)| source.listing.picks.iter().skip(source.named.len()))
            .map(|pick| pick.name.as_str())
            .collect();
        let excluded = plan.excluded(actor.name, &included);
        for (at, (source, _)) in sources.iter().enumerate() {
            for (index, listed) in source.listing.picks.iter().enumerate() {
                let entry = own
                    .iter()
                    .find(|(name, _)| source.named.get(index) == Some(name))
                    .map(|(_, entry)| *entry);
                let is_included = index >= source.named.len()
                    && actor.entry.clips.is_none()
                    && !excluded.contains(&listed.name.as_str());
                if entry.is_none() && !is_included {
                    continue;
                }
                let root =
                    entry.and_then(|entry| entry.root).or(plan.recipe.root).unwrap_or(RootMotion::Keep);
                let no_plant = entry.is_some_and(|entry| entry.plant == Some(false));
                let shared = key((actor.key, root, no_plant));
                let group = groups.iter().position(|group| group.key == shared).unwrap_or_else(|| {
                    let options = AddOptions { root, no_plant, ..actor.options.clone() };
                    groups.push(Group { options, key: shared, notes: cache.get(shared), rigged: None });
                    groups.len() - 1
                });
                let edits = entry.map(|entry| entry.edits.clone()).unwrap_or_default();
                let pose = entry.and_then(|entry| entry.source_pose.as_ref());
                let files: Vec<_> = edits.upper.iter().chain(pose).map(|file| inputs.of(file)).collect();
                let key = key((shared, listed.content, &edits, files));
                let edits = Edits { upper: edits.upper.as_deref().map(|spec| plan.home.spec(spec)), ..edits };
                picks.push(Pick {
                    source: at,
                    index,
                    group,
                    listed,
                    edits,
                    upper: None,
                    key,
                    made: cache.get(key),
                });
            }
        }
        Self { actor, sources, picks, groups }
    }

    pub fn names(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.picks.iter().map(|pick| (pick.listed.name.as_str(), pick.listed.source.as_str()))
    }

    /// Reads what is needed for the clips that must be made, and returns all that would stop them.
    pub fn prepare(&mut self) -> Vec<Error> {
        let actor = self.actor;
        let target = match actor.target() {
            Ok(target) => target,
            Err(error) => return Vec::from_iter(self.picks.first().map(|_| error)),
        };
        let mut errors = Vec::new();
        for (at, group) in self.groups.iter_mut().enumerate() {
            if group.notes.is_none() || self.picks.iter().any(|pick| pick.group == at && pick.made.is_none())
            {
                group.rigged = target.target_rig(&group.options).map_err(|error| errors.push(error)).ok();
            }
        }
        let upper = |pick: &Pick| {
            let (source, _) = self.sources[pick.source];
            source.open()?.suit(target.body)?;
            let upper = target.upper(&pick.edits, &source.options_with(&actor.options))?;
            if pick.edits != Edits::default() {
                convert::edited(
                    source.open()?,
                    self.source_rigs(pick.source)?,
                    pick.index,
                    &pick.edits,
                    upper.as_ref(),
                )?;
            }
            Ok(upper)
        };
        let uppers: Vec<Result<_>> = self
            .picks
            .par_iter()
            .map(|pick| if pick.made.is_some() { Ok(None) } else { upper(pick) })
            .collect();
        for (pick, upper) in self.picks.iter_mut().zip(uppers) {
            pick.upper = upper.map_err(|error| errors.push(error)).ok().flatten();
        }
        errors
    }

    fn source_rigs(&self, source: usize) -> Result<&[SourceRig<'a>]> {
        let ((source, rigs), target) = (&self.sources[source], self.actor.target()?);
        let opened = source.open()?;
        Ok(super::once(rigs, || target.source_rigs(opened)).as_slice())
    }

    /// Where a pick came from, for the checks.
    pub fn origin(&self, pick: usize) -> Origin<'_> {
        let Pick { source, index, edits, .. } = &self.picks[pick];
        let opened = self.sources[*source].0.open().ok().zip(self.source_rigs(*source).ok());
        opened.map_or(Origin::Unknown, |(sources, rigs)| convert::origin(sources, rigs, *index, edits))
    }

    /// Every clip, and the notes on them.
    pub fn make(&mut self) -> Result<(Vec<New>, Vec<String>)> {
        let (actor, cache, mut notes) = (self.actor, &self.actor.project.cache, Vec::new());
        let mut made: Vec<_> = self.picks.iter_mut().map(|pick| pick.made.take()).collect();
        for (at, Group { options, key, notes: known, rigged }) in self.groups.iter().enumerate() {
            let Some(rigged) = rigged else {
                notes.extend(known.iter().flatten().cloned());
                continue;
            };
            let target = actor.target()?;
            let retargeter = target.retargeter(rigged, options)?;
            let compressor =
                options.output.compress.then(|| Compressor::new(&actor.base.character, Some(target.body)));
            notes.extend(cache.get_or(*key, || Ok(target.notes(&retargeter, options)))?);
            let stale = self
                .picks
                .par_iter()
                .zip(&mut made)
                .with_max_len(1)
                .filter(|(pick, made)| pick.group == at && made.is_none());
            in_order(stale.map(|(pick, made)| {
                let (sources, rigs) = (self.sources[pick.source].0.open()?, self.source_rigs(pick.source)?);
                let edited = convert::edited(sources, rigs, pick.index, &pick.edits, pick.upper.as_ref())?;
                let new =
                    made.insert(target.retarget(&retargeter, sources, pick.index, edited, options.root));
                compressor.iter().for_each(|compressor| compressor.apply(&mut new.clip));
                cache.put(pick.key, new);
                Ok(())
            }))?;
        }
        let made: Vec<_> = made.into_iter().flatten().collect();
        let used = self
            .sources
            .iter()
            .enumerate()
            .filter(|(at, _)| self.picks.iter().any(|pick| pick.source == *at));
        notes.extend(used.flat_map(|(_, (source, _))| source.listing.notes.iter().cloned()));
        notes.extend(made.iter().flat_map(|made| made.notes.iter().cloned()));
        let misses: Vec<_> = made.iter().map(|made| (made.clip.name.as_str(), &made.unmet[..])).collect();
        notes.extend(unmet::notes(&actor.base.character.skeleton, &misses));
        let new = made.into_iter().zip(&self.picks).enumerate().map(|(at, (made, pick))| {
            New::of(made.clip, Made::Retargeted, pick.listed.source.clone(), Root::Pick(at), pick.key)
        });
        Ok((new.collect(), notes))
    }
}
