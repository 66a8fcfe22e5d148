//! The checks, by topic, each with the faults that it must catch. No I/O.
//!
//! [`run`] measures every registered [`Check`] on a [`Subject`]. To prove a check, it plants each of the check's
//! faults in a [`Mutant`] and measures again.

mod advice;
mod contact;
mod excuse;
mod finding;
mod floor;
mod footing;
mod grip;
mod hinges;
mod hover;
mod keys;
mod known;
mod leeway;
mod likeness;
mod marks;
mod mesh;
mod motion;
mod mutant;
mod partner;
mod parts;
mod penetration;
mod pops;
mod posing;
mod posture;
mod prove;
mod ranges;
pub(crate) mod report;
mod rest_pose;
mod ride;
mod run;
mod scale;
mod seams;
mod skin;
mod slide;
mod spring;
mod stance;
mod steps;
mod subject;
mod support;
#[cfg(test)]
mod tests;
mod translations;
mod units;
mod untouched;
mod wrists;

pub(crate) use advice::Job;
pub(crate) use finding::{Figure, Finding, Flaw};
pub(crate) use known::Known;
pub(crate) use marks::marks;
pub(crate) use mutant::Mutant;
pub(crate) use partner::Company;
pub(crate) use run::{Groundwork, run};
pub(crate) use spring::verify_gate;
pub(crate) use subject::{Base, Case, Origin, Setup, Source, Subject};

const GENERAL: &[Check] = &[
    untouched::CHECK,
    rest_pose::CHECK,
    keys::CHECK,
    units::CHECK,
    translations::BONES,
    translations::DETACHED,
    scale::CHECK,
    posing::POSES,
    posing::MOVES,
    hover::UPRIGHT,
    floor::BODY,
    floor::PROPS,
    hover::FEET,
    hover::LEVEL,
    hover::LYING,
    slide::MEAN,
    slide::PEAK,
    penetration::ARMS,
    penetration::LEGS,
    penetration::PROPS,
    skin::CHECK,
    parts::CHECK,
    hinges::KNEES,
    hinges::ELBOWS,
    wrists::CHECK,
    ranges::WRISTS,
    ranges::NECK,
    ranges::SPINE,
    ranges::HIPS,
    ranges::ANKLES,
    ranges::FINGERS,
    pops::ROTATION,
    pops::POSITION,
    pops::JITTER,
    seams::POSE,
    seams::VELOCITY,
    likeness::DIRECTION,
    likeness::ROLL,
    likeness::TRUNK,
    likeness::ENDS,
    likeness::PELVIS,
];

/// Those of equipped props, of secondary motion, of pairs and of riders.
const STAGED: &[Check] =
    &[grip::CHECK, likeness::AIM, pops::SECONDARY, partner::GAP, partner::CROSS, ride::SEAT, ride::LEGS];

/// Those that need arms, or a standard pose.
const HUMANOID: &[Check] = &[hinges::ELBOWS, wrists::CHECK, ranges::WRISTS, likeness::ROLL];

/// Every check, in the order of the report.
pub(crate) fn all() -> impl Iterator<Item = &'static Check> {
    [GENERAL, contact::CHECKS, spring::CHECKS, STAGED].into_iter().flatten()
}

/// The ids that a criteria file may name.
pub(crate) fn ids() -> Vec<&'static str> {
    all().map(|check| check.id).collect()
}

/// Whether a check's figure is of little interest while it passes.
#[cfg(feature = "cli")]
pub(crate) fn is_routine(id: &str) -> bool {
    let headlines =
        [translations::BONES.id, floor::BODY.id, hover::FEET.id, slide::MEAN.id, penetration::ARMS.id];
    GENERAL.iter().any(|check| check.id == id) && !headlines.contains(&id)
}

/// Whether a check belongs to a feature that most files do not use, so that skipping it is no news.
#[cfg(feature = "cli")]
pub(crate) fn is_special(id: &str) -> bool {
    id == untouched::CHECK.id || GENERAL.iter().all(|check| check.id != id)
}

pub(crate) struct Check {
    /// Stable: criteria files and reports name it.
    pub id: &'static str,
    /// Of the figure and the limit. `cm` are those of a 1.8 m character. Empty for a count.
    pub unit: &'static str,
    pub limit: Limit,
    pub blame: Blame,
    pub measure: Measure,
    /// What to change when it fails, in one line. It names no option: `advice` adds those of the job in use.
    pub advice: &'static str,
    /// A field of its own, so that no check can be written without one.
    pub fault: Fault,
    pub more_faults: &'static [Fault],
}

/// A default, whose number a criteria file can replace.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Limit {
    AtMost(f32),
    AtLeast(f32),
}

impl Limit {
    pub const fn amount(self) -> f32 {
        let (Self::AtMost(amount) | Self::AtLeast(amount)) = self;
        amount
    }
}

/// Who else may be to blame for a failure, which then fails no job.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Blame {
    /// Nobody.
    Ours,
    /// The source clip, if it has the flaw too.
    Source,
    /// Likewise, but only where the clip was copied or left unplanted on request, and with the source at hand.
    SourceUnlessPlanted,
    /// The file that the clip was copied from key for key. Another character's mesh excuses nothing.
    Copied,
    /// The character, which adding clips does not change.
    Character,
}

#[derive(Clone, Copy)]
pub(crate) enum Measure {
    /// Once per clip, with the clips in parallel.
    Clip(fn(&Case) -> Finding),
    /// Once per file, one check after another.
    File(fn(&Subject) -> Finding),
}

/// A bug that a check guards against.
pub(crate) struct Fault {
    /// Completes "broken on purpose:", as in "a body 8 cm too low".
    pub name: &'static str,
    /// Leaves the mutant as it is where the asset has nothing to break in this way.
    pub plant: fn(&mut Mutant),
}

impl Check {
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        std::iter::once(&self.fault).chain(self.more_faults)
    }
}
