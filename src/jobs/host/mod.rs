//! What a job needs besides files: settings, a clock and other programs. The operating system gives them to the
//! native build, and JavaScript to the WebAssembly one.

#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod wasm;

use std::ffi::OsString;
use std::path::Path;

#[cfg(not(target_family = "wasm"))]
pub(crate) use native::*;
#[cfg(target_family = "wasm")]
pub(crate) use wasm::*;

/// A program to run with no shell and no input.
pub(crate) struct Program<'a> {
    /// Its name, and then its arguments.
    pub words: &'a [OsString],
    pub folder: &'a Path,
    /// It is then stopped, with the processes that it started.
    pub timeout_s: f32,
    /// Where what it prints may be kept while it runs.
    pub scratch: &'a Path,
    /// How much of the end of that to return.
    pub log_bytes: u64,
}

#[derive(serde::Deserialize)]
pub(crate) struct Ended {
    pub how: Ending,
    pub log: String,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Ending {
    Succeeded,
    /// With this status, such as `exit status: 1`.
    Failed(String),
    TimedOut,
}
