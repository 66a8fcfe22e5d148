//! Any clip on any rigged character: feet planted, art untouched.
//!
//! Each job of the command line is one function here, with an options struct and a report. A report serialises
//! to what the command prints with `--json`. A failed check is told in the report; an [`Error`] is bad usage or
//! bad input.
//!
//! | To | Call |
//! |---|---|
//! | Arm a character | [`equip`](fn@equip), [`reweight`] |
//! | Put clips on a character | [`add`], [`graft`], [`contact`], [`ride`] |
//! | Judge and measure them | [`check`], [`inspect`], [`compare`], [`stride`], [`sheet`] |
//! | Prepare files for a game | [`export`], [`sfx`] |
//! | Do all that from a recipe | [`init`], [`build`], [`verify_build`] |
//!
//! The examples run in a folder that [`demo`] has written.
//!
//! Jobs run on the current `rayon` pool. Without the default feature, `cli`, the command line and its
//! dependencies are left out.
//!
//! Options, reports and their JSON may gain fields and variants in any release. The wording of messages and
//! notes, and the `JsonSchema` implementations behind [`recipe_schema`], are not stable.

#![warn(missing_docs, unnameable_types)]

mod body;
mod checks;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod equip;
mod error;
mod formats;
mod jobs;
mod measure;
mod motion;
mod render;
mod rig;
mod samples;
mod solve;
mod sound;
#[cfg(test)]
mod testing;

pub use checks::report::{CheckResult, Checks, Excuse, Outcome, Proof, ProofOutcome, Reading};
pub use error::{Error, Result};
pub use jobs::add::{AddOptions, AddReport, AddedClip, Edits, Progress, RootMotion, SourceMap, add};
pub use jobs::build::{
    BuildOptions, BuildReport, BuiltCharacter, BuiltClip, Difference, FileHash, FileState, Made, StepReport,
    VerifyReport, build, recipe_schema, verify_build,
};
pub use jobs::check::{CheckOptions, CheckReport, check};
pub use jobs::compare::{CompareOptions, CompareReport, ComparedClip, Variation, compare};
pub use jobs::contact::{ContactOptions, ContactReport, built_in_move, contact};
pub use jobs::demo::{DemoOptions, DemoReport, demo};
pub use jobs::equip::{EquipOptions, EquipReport, EquippedProp, equip};
pub use jobs::export::{Engine, ExportOptions, ExportReport, ExportedClip, ReadBack, export};
pub use jobs::graft::{GraftOptions, GraftReport, GraftedClip, graft};
pub use jobs::init::{InitOptions, InitReport, LeftOut, PlannedCharacter, PlannedClip, init};
pub use jobs::inspect::report::{
    Direction, Duplicate, DuplicateGroup, InspectReport, InspectedClip, InspectedFile, InspectedProp,
    SkeletonGroup, UnreadFile,
};
pub use jobs::inspect::{InspectOptions, inspect};
pub use jobs::map::{MapReport, MappedJoint};
pub use jobs::output::OutputOptions;
pub use jobs::pair::{PartnerOptions, PartnerReport};
pub use jobs::reweight::{ReweightOptions, ReweightReport, ReweightedProp, reweight};
pub use jobs::ride::{RideClip, RideOptions, RideReport, ride};
pub use jobs::sfx::{SfxOptions, SfxReport, SoundFlag, SoundReport, sfx};
pub use jobs::sheet::{DrawnClip, SheetOptions, SheetReport, sheet};
pub use jobs::stride::{ClipStride, PhasedFootfall, StrideOptions, StrideReport, stride};
pub use motion::secondary::{SecondaryMotion, SecondaryOptions};
pub use render::View;
pub use rig::facts::{ClipFacts, Event, Footfall, GaitName};
pub use rig::role::Side;
