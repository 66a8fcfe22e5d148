//! GLB, glTF, VRM and VRMA.
//!
//! A [`Document`] keeps the file's JSON as text and parses one object at a time, when it is asked for.
//! Writing splices that text, so whatever is not edited comes out byte for byte as it went in.

mod accessor;
mod animation;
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
mod scene;
mod uri;
mod write;

pub(crate) use document::Document;
pub(crate) use write::write_glb;

use crate::Error;

fn damaged(cause: impl Into<String>) -> Error {
    Error::new(cause, "the file is damaged: download or export it again")
}
