//! FBX: binary and ASCII in, binary out.

mod read;
#[cfg(test)]
pub(crate) mod sample;
mod write;

pub(crate) use read::Document;
pub(crate) use write::{Extras, FRAME_RATES, write};
