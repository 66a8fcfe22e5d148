//! Any clip on any rigged character: feet planted, art untouched.
//!
//! Each job of the command line is one function here, with an options struct and a report.

#![warn(missing_docs)]

mod checks;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod error;
mod formats;
mod jobs;
mod measure;
mod motion;
mod render;
mod rig;
mod samples;
mod sound;
#[cfg(test)]
mod testing;

pub use error::{Error, Result};
pub use jobs::*;
pub use rig::facts::{ClipFacts, Event, Footfall};
pub use rig::role::Side;
