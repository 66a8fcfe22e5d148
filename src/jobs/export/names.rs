//! Names that stay distinct in Unreal and on Windows.

use std::collections::HashSet;

use crate::jobs::files::off_devices;

#[derive(Clone)]
pub(super) struct Names {
    taken: HashSet<String>,
    allows: fn(char) -> bool,
}

impl Names {
    /// For things inside an FBX, where control characters end a name.
    pub fn for_objects() -> Self {
        Self { taken: HashSet::new(), allows: |c| !c.is_control() }
    }

    /// For a part of a file's name, which must never reach into another folder.
    pub fn for_files() -> Self {
        Self { taken: HashSet::new(), allows: |c| c.is_alphanumeric() || c == '-' }
    }

    /// `wanted`, or `fallback` if that is empty, with `_` for what is not allowed and a number if it is taken.
    pub fn unique(&mut self, wanted: &str, fallback: &str) -> String {
        /// Leaves room in a file name of 255 bytes.
        const MAX_BYTES: usize = 160;
        let wanted =
            if wanted.is_empty() { fallback } else { &wanted[..wanted.floor_char_boundary(MAX_BYTES)] };
        let base = wanted.replace(|c| !(self.allows)(c), "_");
        let base = if (self.allows)('/') { base } else { off_devices(base) };
        let mut candidates = [base.clone()].into_iter().chain((2..).map(|number| format!("{base}_{number}")));
        candidates.find(|name| self.taken.insert(as_unreal_sees(name))).unwrap_or_default()
    }
}

/// Unreal drops a namespace, turns punctuation into `_` and ignores letter case.
fn as_unreal_sees(name: &str) -> String {
    name.rsplit(':').next().unwrap_or(name).replace(|c: char| !c.is_alphanumeric(), "_").to_lowercase()
}
