//! How large a glTF may be. docs/inputs.md lists the same figures.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Error, Result};

pub(super) const NODES: usize = 100_000;
/// Nodes from the top of the scene down to a leaf.
pub(super) const DEPTH: usize = 1_000;
/// Joints that pull on one vertex.
pub(super) const INFLUENCES: usize = 32;
/// Seconds from 0 to any key. At a day, an `f32` no longer tells 120 Hz frames apart.
pub(super) const KEY_TIME: f32 = 86_400.0;

/// Any file may decode to this many bytes, plus `DECODED_PER_BYTE` for each of its own.
const DECODED_BYTES: usize = 128 << 20;
/// Draco, sparse morphs and instanced meshes reach about 30.
const DECODED_PER_BYTE: usize = 64;

pub(super) fn exceeded(cause: String) -> Error {
    Error::new(cause, "if the file is not damaged, split it or export less of it")
}

/// Bytes that may still be decoded. It is charged before allocating, so a false count costs nothing.
pub(super) struct Budget {
    limit: usize,
    spent: AtomicUsize,
}

impl Budget {
    pub fn for_file(size: usize) -> Self {
        Self { limit: size.saturating_mul(DECODED_PER_BYTE).saturating_add(DECODED_BYTES), spent: 0.into() }
    }

    /// What is left of this budget, to be spent without drawing on it.
    pub fn copy(&self) -> Self {
        Self { limit: self.limit, spent: self.spent.load(Ordering::Relaxed).into() }
    }

    pub fn left(&self) -> usize {
        self.limit - self.spent.load(Ordering::Relaxed)
    }

    pub fn take(&self, count: usize, size: usize) -> Result<()> {
        let add = |spent: usize| spent.checked_add(count.checked_mul(size)?).filter(|&sum| sum <= self.limit);
        self.spent.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).map(drop).map_err(|_| {
            exceeded(format!(
                "it claims {count} more elements, past the limit of {} MB of decoded data for a file of its size",
                self.limit >> 20
            ))
        })
    }
}
