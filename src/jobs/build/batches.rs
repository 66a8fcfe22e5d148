//! Opens the sources of a character's retargeted clips, grouped by the options that they share.

use super::plan::Plan;
use super::recipe;
use crate::error::Kind;
use crate::jobs::add::convert::Sources;
use crate::{AddOptions, Edits, Error, Result, SecondaryOptions};

/// Clips that are retargeted with the same options. Picks past the named ones are included under their own names.
pub(super) struct Batch<'a> {
    pub options: AddOptions,
    pub named: Vec<(&'a str, Edits)>,
    pub sources: Sources,
}

/// Names one clip, or else is refused.
pub(super) fn lone_spec(plan: &Plan, name: &str, clip: &recipe::Clip) -> String {
    format!("{}=>{}", plan.home.spec(clip.from.as_deref().unwrap_or_default()), name.replace("=>", "="))
}

/// A refusal that speaks of the command line, in a recipe's terms.
pub(super) fn reworded(error: Error) -> Error {
    match error.file().filter(|_| error.kind() == Kind::SeveralClips) {
        Some(file) => Error::new(error.cause(), "pick one with FILE::CLIP, or take them all with `include`")
            .in_file(file),
        None => error,
    }
}

pub(super) fn open_batches<'a>(plan: &'a Plan, character: &str) -> Result<Vec<Batch<'a>>> {
    let (entry, home) = (&plan.recipe.characters[character], plan.home);
    let plain = recipe::Clip::default();
    let terms = |clip: &recipe::Clip| {
        (
            clip.root.or(plan.recipe.root).unwrap_or_default(),
            clip.plant == Some(false),
            clip.source_pose.clone(),
        )
    };
    let mut groups = vec![(terms(&plain), Vec::new())];
    for (name, clip) in
        plan.clips_of(character).into_iter().filter(|(_, clip)| clip.from.is_some() && !clip.graft)
    {
        match groups.iter_mut().find(|(shared, _)| *shared == terms(clip)) {
            Some((_, clips)) => clips.push((name, clip)),
            None => groups.push((terms(clip), vec![(name, clip)])),
        }
    }
    let mut batches = Vec::new();
    for (index, ((root, no_plant, source_pose), clips)) in groups.into_iter().enumerate() {
        let included = plan.recipe.include.iter().filter(|_| index == 0 && entry.clips.is_none());
        let named = clips.iter().map(|(name, clip)| lone_spec(plan, name, clip));
        let specs: Vec<_> = named.chain(included.map(|spec| home.spec(spec))).collect();
        if specs.is_empty() {
            continue;
        }
        let source_pose = source_pose.map(|file| home.path(&file));
        let options = AddOptions { root, no_plant, source_pose, ..options_of(plan, character)? };
        let mut sources = Sources::open(&specs, &options).map_err(reworded)?;
        sources
            .selection
            .picks
            .iter_mut()
            .zip(&clips)
            .for_each(|(pick, (name, _))| pick.clip.name = name.to_string());
        let edits = |edits: &Edits| Edits {
            upper: edits.upper.as_deref().map(|spec| home.spec(spec)),
            ..edits.clone()
        };
        let named = clips.into_iter().map(|(name, clip)| (name, edits(&clip.edits))).collect();
        batches.push(Batch { options, named, sources });
    }
    Ok(batches)
}

pub(super) fn options_of(plan: &Plan, character: &str) -> Result<AddOptions> {
    let (entry, maps) = (&plan.recipe.characters[character], Some(plan.maps_of(character)?));
    let secondary =
        SecondaryOptions { motion: entry.secondary.unwrap_or_default(), stiffness: entry.stiffness.clone() };
    Ok(AddOptions { maps, ignore: entry.ignore.clone(), secondary, ..AddOptions::default() })
}
