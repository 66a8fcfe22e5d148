//! From source clips to clips of one character, in memory. Every job that retargets comes through here.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::edits::Edited;
pub(crate) use super::sources::{Sources, one_motion};
pub(crate) use super::target::{Rigged, Target};
use super::{AddOptions, Edits, RootMotion, unmet};
use crate::checks::{Origin, Source};
use crate::jobs::graft::same_skeleton;
use crate::jobs::load::in_order;
use crate::jobs::map::only_humanoid;
use crate::measure::anatomy::BodyPart;
use crate::measure::canonical::CanonicalMotion;
use crate::measure::source_rig::SourceRig;
use crate::motion::retargeter::{Request, Retargeted, Retargeter};
use crate::rig::{Clip, Role};
use crate::{Error, Result};

pub(crate) struct Converted<'a> {
    /// One per pick, under its name.
    pub clips: Vec<Clip>,
    pub notes: Vec<String>,
    /// One per source file.
    pub source_rigs: Vec<SourceRig<'a>>,
}

/// Where a pick's clip came from, for the checks.
pub(crate) fn origin<'a>(
    sources: &'a Sources,
    source_rigs: &'a [SourceRig],
    pick: usize,
    edits: &Edits,
) -> Origin<'a> {
    let pick = &sources.selection.picks[pick];
    let source = Source { source_rig: &source_rigs[pick.asset], clip: &pick.clip };
    if edits.keeps_poses() { Origin::Retargeted(source) } else { Origin::Edited(source) }
}

/// Every pick, with the options' edits.
pub(crate) fn convert<'a>(
    target: Target,
    retargeter: &Retargeter,
    sources: &'a Sources,
    options: &AddOptions,
) -> Result<Converted<'a>> {
    let (picks, done) = (sources.selection.picks.len(), AtomicUsize::new(0));
    sources.suit(target.body)?;
    let (upper, source_rigs) = (target.upper(&options.edits, options)?, target.source_rigs(sources));
    let one = |pick: usize| {
        let edited = edited(sources, &source_rigs, pick, &options.edits, upper.as_ref())?;
        let made = target.retarget(retargeter, sources, pick, edited, options.root);
        options.progress.tell(done.fetch_add(1, Ordering::Relaxed) + 1, picks);
        Ok(made)
    };
    let made = in_order((0..picks).into_par_iter().with_max_len(1).map(one))?;
    let misses: Vec<_> = made.iter().map(|made| (made.clip.name.as_str(), &made.unmet[..])).collect();
    let mut notes = [target.notes(retargeter, options), sources.notes.clone()].concat();
    notes.extend(made.iter().flat_map(|made| made.notes.iter().cloned()));
    notes.extend(unmet::notes(&target.base.character.skeleton, &misses));
    Ok(Converted { clips: made.into_iter().map(|made| made.clip).collect(), notes, source_rigs })
}

/// One pick as it is to be retargeted. `upper` is the motion that the edits name.
pub(crate) fn edited(
    sources: &Sources,
    source_rigs: &[SourceRig],
    pick: usize,
    edits: &Edits,
    upper: Option<&CanonicalMotion>,
) -> Result<Edited> {
    let ((canonical, turned), pick) = (sources.perform(source_rigs, pick), &sources.selection.picks[pick]);
    let events = pick.clip.facts.as_ref().map(|facts| facts.events.clone()).unwrap_or_default();
    let mut edited = edits.apply(canonical, upper, events).map_err(|error| {
        let cause = format!("\"{}\": {}", pick.clip.name, error.cause());
        Error::new(cause, error.help()).in_file(&sources.selection.assets[pick.asset].path)
    })?;
    if turned.abs() >= 1.0 {
        edited.notes.insert(0, format!("it is turned by {turned:.0}° to face forward"));
    }
    Ok(edited)
}

impl Target<'_> {
    /// The motion that the edits take the upper body from.
    pub fn upper(self, edits: &Edits, options: &AddOptions) -> Result<Option<CanonicalMotion>> {
        let Some(spec) = &edits.upper else { return Ok(None) };
        only_humanoid(self.body, "an upper body").map_err(|error| error.in_file(&self.base.path))?;
        one_motion(spec, options).map(Some)
    }

    /// The sources' rigs, without what this body has no use for.
    pub fn source_rigs<'a>(self, sources: &'a Sources) -> Vec<SourceRig<'a>> {
        let mut source_rigs = sources.source_rigs();
        // Fingers are most of a rig's joints, and most of the work of reading it.
        if !self.body.roles.keys().any(|role| matches!(role, Role::Finger(..))) {
            for source_rig in &mut source_rigs {
                source_rig
                    .anatomy
                    .segments
                    .retain(|segment| !matches!(segment.part, BodyPart::Role(Role::Finger(..))));
            }
        }
        source_rigs
    }

    /// Its notes name the clip.
    pub fn retarget(
        self,
        retargeter: &Retargeter,
        sources: &Sources,
        pick: usize,
        edited: Edited,
        root: RootMotion,
    ) -> Retargeted {
        let pick = &sources.selection.picks[pick];
        let (name, source) = (&pick.clip.name, &sources.selection.assets[pick.asset].character);
        let mut request = Request {
            duration: edited.duration,
            root,
            is_own: same_skeleton(&self.base.character.skeleton, &source.skeleton, &pick.clip),
            ..Request::new(name, &edited.canonical)
        };
        request.curve = self.rig.map_or(request.curve, |rig| rig.file.curve(name));
        let Retargeted { mut clip, unmet, notes } = retargeter.convert(request);
        clip.facts.get_or_insert_default().events = edited.events;
        let notes = edited.notes.into_iter().chain(notes).map(|note| format!("\"{name}\": {note}")).collect();
        Retargeted { clip, unmet, notes }
    }

    /// What holds for every clip that is retargeted with these options.
    pub fn notes(self, retargeter: &Retargeter, options: &AddOptions) -> Vec<String> {
        let mut notes = retargeter.target_rig.notes();
        let spares = retargeter.solver.iter().flat_map(|solver| &solver.model.spares);
        notes.extend(spares.filter(|_| !options.no_plant).map(|&joint| {
            let hand = self.base.character.skeleton.label(retargeter.target_rig.joints[joint].node);
            format!("{hand} holds several props in one place, which are kept clear only in clips where that takes little; ignore those that the game hides")
        }));
        if self.rig.is_none() && !options.no_plant && !retargeter.locks_feet() {
            notes.push(
                "the legs have no knees or ankles, so the feet are kept on the floor but may slide"
                    .to_owned(),
            );
        }
        notes
    }
}
