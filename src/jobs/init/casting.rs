//! Guesses which clip plays which part. Gaits go by measured speed and heading, and names only break ties.

use std::collections::BTreeMap;

use super::combat::Deed;
use super::survey::Found;
use crate::jobs::build::Slot;

/// People break into a run at about this many leg lengths a second.
const RUN_PACE: f32 = 2.7;
/// A gait serves a direction up to this many degrees off it.
const OFF_COURSE: f32 = 30.0;
/// In a gait, unlike a flip or a dance, the chest and head turn by less than this many degrees.
const UPRIGHT: f32 = 60.0;
/// The slow and the fast slot of each heading.
const GAITS: [(f32, Slot, Slot); 4] = [
    (0.0, Slot::Walk, Slot::Run),
    (90.0, Slot::Left, Slot::RunLeft),
    (-90.0, Slot::Right, Slot::RunRight),
    (180.0, Slot::Back, Slot::RunBack),
];
/// The starts of words for moves that may step or stand like a slot's clip, and are something else.
const OTHER_MOVES: &[&str] = &[
    "attack", "slash", "stab", "kick", "punch", "combo", "cast", "roll", "dodge", "crouch", "crawl", "sneak",
    "swim", "turn", "hit", "impact", "danc", "sit", "lie", "lying", "fall", "land", "start", "stop", "push",
    "climb", "draw", "sheath", "pose", "driv", "eat", "graz", "sleep",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pick {
    /// An index into the found clips.
    pub clip: usize,
    pub mirrored: bool,
}

/// The words of a name, in lower case. `RunFwd_01` has three.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (c, before) in name.chars().zip(" ".chars().chain(name.chars())) {
        spaced.extend(
            (c.is_uppercase() && before.is_lowercase()).then_some(' ').into_iter().chain(c.to_lowercase()),
        );
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

impl Found {
    pub fn says(&self, starts: &[&str]) -> bool {
        words(&self.name).iter().any(|word| starts.iter().any(|start| word.starts_with(start)))
    }

    /// How many degrees its travel is off a heading.
    pub fn off(&self, heading: f32) -> Option<f32> {
        self.facts.heading_deg.map(|own| ((own - heading + 180.0).rem_euclid(360.0) - 180.0).abs())
    }

    /// How poorly it fits a slot, or `None` if not at all.
    fn misfit(&self, slot: Slot) -> Option<f32> {
        let facts = &self.facts;
        let penalty = |applies: bool, points: f32| if applies { points } else { 0.0 };
        let (is_jump, is_death, is_guard) =
            (self.says(&["jump"]), self.deed() == Some(Deed::Death), self.says(&["block", "guard"]));
        let (is_still, is_idle) = (facts.heading_deg.is_none(), self.says(&["idle"]));
        let is_other = self.says(OTHER_MOVES) || matches!(self.deed(), Some(Deed::Attack(_)));
        let own = match slot {
            Slot::Death => is_death.then_some(penalty(is_other, 5.0)),
            // A quarter turn scales best to what a game asks for.
            Slot::TurnLeft | Slot::TurnRight => match (self.deed(), slot.turn_sign()) {
                (Some(Deed::Turn(degrees)), Some(sign)) if sign * degrees > 0.0 => {
                    Some((sign * degrees - 90.0).abs() / 10.0 + 10.0 * self.travel)
                }
                _ => None,
            },
            _ if is_other || is_death => None,
            Slot::Jump => {
                is_jump.then_some(penalty(!is_still, 5.0) + penalty(is_idle || self.says(&["loop"]), 10.0))
            }
            _ if is_jump => None,
            Slot::Guard => (is_guard && is_still && facts.looping).then_some(penalty(!is_idle, 2.0)),
            Slot::Idle => (!is_guard && facts.stride_m == 0.0 && (is_idle || is_still && facts.looping))
                .then_some(penalty(!is_idle, 30.0) + self.unrest / 20.0 + penalty(!facts.looping, 2.0)),
            _ => {
                let &(heading, _, fast) = GAITS.iter().find(|gait| gait.1 == slot || gait.2 == slot)?;
                let off = self.off(heading).filter(|&off| off <= OFF_COURSE && facts.stride_m > 0.0)?;
                let (says_run, says_walk) =
                    (self.says(&["run", "jog", "sprint", "gallop", "canter"]), self.says(&["walk"]));
                let lean = if says_run {
                    0.7
                } else if says_walk {
                    1.3
                } else {
                    1.0
                };
                let is_named = says_run || says_walk || self.says(&["straf", "step", "trot"]);
                let is_steady =
                    self.unrest < UPRIGHT && (facts.looping && self.pace > 0.5 || facts.cycles >= 1.5);
                ((is_named || is_steady) && (self.pace > lean * RUN_PACE) == (slot == fast)).then_some(
                    off / 10.0
                        + penalty(!is_named, 5.0)
                        + penalty(!facts.looping, 3.0)
                        + penalty(self.says(&["sprint", "trot"]), 2.0),
                )
            }
        };
        // The plainest name is the likeliest to be the plain move, and a clip that the user brings is wanted.
        Some(own? + 0.3 * words(&self.name).len() as f32 + penalty(self.source.is_none(), 15.0))
    }
}

/// For one character, by its index.
pub(super) fn cast(found: &[Found], character: usize) -> BTreeMap<Slot, Pick> {
    let best = |slot: Slot| {
        let usable = found
            .iter()
            .enumerate()
            .filter(|(_, found)| found.left_out.is_none() && found.users.contains(&character));
        let fitting = usable.filter_map(|(clip, found)| Some((found.misfit(slot)?, clip)));
        fitting.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, clip)| (slot, Pick { clip, mirrored: false }))
    };
    let mut parts: BTreeMap<_, _> = Slot::ALL.into_iter().filter_map(best).collect();
    for [one, other] in
        [[Slot::Left, Slot::Right], [Slot::RunLeft, Slot::RunRight], [Slot::TurnLeft, Slot::TurnRight]]
    {
        for (from, to) in [(one, other), (other, one)] {
            let can_mirror =
                |part: &Pick| found[part.clip].source.as_ref().is_none_or(|place| place.can_retarget);
            if let Some(part) = parts.get(&from).copied().filter(can_mirror) {
                parts.entry(to).or_insert(Pick { mirrored: true, ..part });
            }
        }
    }
    // A direction's only gait is simply that direction's.
    for &(_, slow, fast) in &GAITS[1..] {
        if !parts.contains_key(&slow) {
            let only = parts.remove(&fast);
            parts.extend(only.map(|part| (slow, part)));
        }
    }
    parts
}
