//! The command line's arguments, streams and progress bar, from the operating system or from JavaScript.

#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod wasm;

#[cfg(not(target_family = "wasm"))]
pub(super) use native::*;
#[cfg(target_family = "wasm")]
pub(super) use wasm::*;
