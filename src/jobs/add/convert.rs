//! From source clips to clips of one character, in memory. Every job that retargets comes through here.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub(crate) use super::sources::{Sources, one_motion};
pub(crate) use super::target::Target;
use super::{AddOptions, Edits, unmet};
use crate::checks::{Origin, Source};
use crate::jobs::graft::same_skeleton;
use crate::jobs::load::in_order;
use crate::jobs::map::only_humanoid;
use crate::measure::anatomy::BodyPart;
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

/// `edits` gives those of each pick.
pub(crate) fn convert<'a, 'e>(
    target: Target,
    retargeter: &Retargeter,
    sources: &'a Sources,
    edits: impl Fn(usize) -> &'e Edits + Sync,
    options: &AddOptions,
) -> Result<Converted<'a>> {
    let picks = &sources.selection.picks;
    sources.suit(target.body)?;
    let mut uppers = BTreeMap::new();
    for spec in (0..picks.len()).filter_map(|pick| edits(pick).upper.as_ref()) {
        if !uppers.contains_key(spec) {
            only_humanoid(target.body, "an upper body").map_err(|error| error.in_file(&target.base.path))?;
            uppers.insert(spec, one_motion(spec, options)?);
        }
    }
    let mut source_rigs = sources.source_rigs();
    // Fingers are most of a rig's joints, and most of the work of reading it.
    if !target.body.roles.keys().any(|role| matches!(role, Role::Finger(..))) {
        source_rigs
            .iter_mut()
            .for_each(|p| p.anatomy.segments.retain(|s| !matches!(s.part, BodyPart::Role(Role::Finger(..)))));
    }
    let done = AtomicUsize::new(0);
    let one = |index: usize| {
        let (pick, edits) = (&picks[index], edits(index));
        let (canonical, turned) = sources.perform(&source_rigs, index);
        let events = pick.clip.facts.as_ref().map(|facts| facts.events.clone()).unwrap_or_default();
        let edited = edits.apply(canonical, edits.upper.as_ref().map(|spec| &uppers[spec]), events).map_err(
            |error| {
                let cause = format!("\"{}\": {}", pick.clip.name, error.cause());
                Error::new(cause, error.help()).in_file(&sources.selection.assets[pick.asset].path)
            },
        )?;
        let source = &sources.selection.assets[pick.asset].character;
        let mut request = Request {
            duration: edited.duration,
            root: options.root,
            is_own: same_skeleton(&target.base.character.skeleton, &source.skeleton, &pick.clip),
            ..Request::new(&pick.clip.name, &edited.canonical)
        };
        request.curve = target.rig.map_or(request.curve, |rig| rig.file.curve(&pick.clip.name));
        let Retargeted { mut clip, unmet, notes } = retargeter.convert(request);
        clip.facts.get_or_insert_default().events = edited.events;
        let turned = (turned.abs() >= 1.0).then(|| format!("it is turned by {turned:.0}° to face forward"));
        let notes: Vec<_> = turned
            .into_iter()
            .chain(edited.notes)
            .chain(notes)
            .map(|note| format!("\"{}\": {note}", clip.name))
            .collect();
        options.progress.tell(done.fetch_add(1, Ordering::Relaxed) + 1, picks.len());
        Ok((clip, notes, unmet))
    };
    let (clips, notes, unmet): (Vec<_>, Vec<_>, Vec<_>) =
        in_order((0..picks.len()).into_par_iter().with_max_len(1).map(one))?.into_iter().collect();
    let unmet = unmet::notes(&target.base.character.skeleton, &clips, &unmet);
    let mut notes = [retargeter.target_rig.notes(), sources.notes.clone(), notes.concat(), unmet].concat();
    let spares = retargeter.solver.iter().flat_map(|solver| &solver.model.spares);
    notes.extend(spares.filter(|_| !options.no_plant).map(|&joint| {
        let hand = target.base.character.skeleton.label(retargeter.target_rig.joints[joint].node);
        format!("{hand} holds several props in one place, which are kept clear only in clips where that takes little; ignore those that the game hides")
    }));
    if target.rig.is_none() && !options.no_plant && !retargeter.locks_feet() {
        notes.push(
            "the legs have no knees or ankles, so the feet are kept on the floor but may slide".to_owned(),
        );
    }
    Ok(Converted { clips, notes, source_rigs })
}
