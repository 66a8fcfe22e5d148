//! GLB, glTF, VRM and VRMA.

use super::{Detail, Neighbours};
use crate::Result;
use crate::rig::{Character, Clip, Property};

/// A parsed file that still holds its exact bytes.
pub(crate) struct Document {}

impl Document {
    pub fn parse(_bytes: Vec<u8>, _neighbours: Neighbours) -> Result<Self> {
        todo!()
    }

    pub fn character(&self, _detail: Detail, _neighbours: Neighbours) -> Result<Character> {
        todo!()
    }

    /// One per animation, empty where it has no name.
    pub fn clip_names(&self) -> Vec<String> {
        todo!()
    }

    pub fn clip(&self, _index: usize) -> Result<Clip> {
        todo!()
    }

    /// Each node and property that any animation keys, once, without decoding a key.
    pub fn keyed(&self) -> Vec<(usize, Property)> {
        todo!()
    }
}

/// A new GLB that holds a character and its clips.
pub(crate) fn write_glb(_character: &Character, _clips: &[Clip]) -> Result<Vec<u8>> {
    todo!()
}
