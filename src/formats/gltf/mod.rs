//! GLB, glTF, VRM and VRMA.
//!
//! A [`Document`] keeps the file's JSON as text and parses one object at a time, when it is asked for.
//! Writing splices that text, so whatever is not edited comes out byte for byte as it went in.

mod accessor;
mod animation;
mod append;
mod attach;
mod container;
mod document;
mod draco;
mod draft;
mod json;
mod keys;
mod limits;
mod material;
mod mesh;
mod meshopt;
mod pack;
mod plain;
mod reweigh;
mod scan;
mod scene;
mod spring_bones;
mod store;
mod tail;
#[cfg(test)]
mod tests;
mod uri;
mod verify;
mod vrma;
mod write;

pub(crate) use append::{Addition, append};
pub(crate) use attach::{Attachment, attach};
pub(crate) use container::Glb;
pub(crate) use document::Document;
pub(crate) use plain::{DECODED, plain};
pub(crate) use reweigh::with_weights;
pub(crate) use verify::broken_promises;
pub(crate) use vrma::{Vrm, new_vrma};
pub(crate) use write::{can_embed, new_glb, write_glb};

use crate::Error;

fn damaged(cause: impl Into<String>) -> Error {
    Error::new(cause, "the file is damaged: download or export it again")
}
