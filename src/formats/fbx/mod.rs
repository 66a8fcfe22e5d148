//! FBX, binary and ASCII.

mod read;

pub(crate) use read::Document;
