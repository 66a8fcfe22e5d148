//! Which clip plays which part in the runtime.

use std::collections::BTreeMap;

use super::plan::Plan;
use super::recipe::Slot;
use crate::rig::Clip;
use crate::{Error, Result};

/// A clip for a turn slot turns by at least this many degrees. The runtime refuses one under 20.
const LEAST_TURN: f32 = 30.0;

/// What `[slots]` or the character's own `slots` say.
pub(super) fn given<'a>(plan: &'a Plan, character: &str, slot: Slot) -> Option<&'a String> {
    plan.recipe.characters[character].slots.get(&slot).or(plan.recipe.slots.get(&slot))
}

/// The clip that the recipe gives a slot, or else the first of `names` that is named after it.
/// A shared slot does not bind a character that is not given its clip.
pub(super) fn clip_for<'a>(
    plan: &'a Plan,
    character: &str,
    slot: Slot,
    names: &[&'a str],
) -> Option<&'a str> {
    let binds = |name: &&String| names.contains(&name.as_str()) || !plan.recipe.clips.contains_key(*name);
    let shared = plan.recipe.slots.get(&slot).filter(binds);
    let given = plan.recipe.characters[character].slots.get(&slot).or(shared).map(String::as_str);
    given.or_else(|| names.iter().copied().find(|name| slot.answers_to(name)))
}

/// The error of each slot that names none of a character's clips.
pub(super) fn unknown(plan: &Plan, character: &str, names: &[&str]) -> Vec<Error> {
    let error = |slot: Slot| {
        let name = clip_for(plan, character, slot, names).filter(|name| !names.contains(name))?;
        let key = ["characters", character, "slots", &slot.key()];
        let is_own = plan.recipe.characters[character].slots.contains_key(&slot);
        Some(plan.lacks(if is_own { &key } else { &key[2..] }, "clip", name, names))
    };
    Slot::ALL.into_iter().filter_map(error).collect()
}

/// `clips` have their facts, and the new ones come first. `turn_deg` measures one. A slot that stays empty is a
/// failure where the recipe asked for it, and else a note.
pub(super) fn fill<'a>(
    plan: &Plan,
    character: &str,
    clips: &[&'a Clip],
    turn_deg: impl Fn(&Clip) -> f32,
    [notes, failures]: [&mut Vec<String>; 2],
) -> Result<BTreeMap<Slot, &'a Clip>> {
    let names: Vec<_> = clips.iter().map(|clip| clip.name.as_str()).collect();
    Error::all(unknown(plan, character, &names))?;
    let mut slots = BTreeMap::new();
    for slot in Slot::ALL {
        let Some(name) = clip_for(plan, character, slot, &names) else { continue };
        let Some(&clip) = clips.iter().find(|clip| clip.name == name) else { continue };
        let flaw = if slot.is_gait() && clip.facts.as_ref().is_none_or(|facts| facts.stride_m <= 0.0) {
            "has no stride"
        } else if slot.turn_sign().is_some_and(|sign| sign * turn_deg(clip) < LEAST_TURN) {
            "does not turn the body that way"
        } else {
            slots.insert(slot, clip);
            continue;
        };
        let empty = format!("{flaw}, so the config leaves the slot `{}` empty", slot.key());
        if given(plan, character, slot).is_some_and(|given| given == name)
            || plan.recipe.clips.contains_key(name)
        {
            failures.push(format!(
                "On \"{character}\", \"{name}\" {empty}. Give the slot another clip, or rename this one."
            ));
        } else {
            notes.push(format!("\"{name}\" {empty}"));
        }
    }
    Ok(slots)
}
