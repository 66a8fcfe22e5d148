//! What the last build of a recipe worked out, each under a hash of all that it was worked out from.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use crate::Result;
use crate::jobs::files::FILES;
use crate::jobs::output::write_file;

pub(super) type Key = [u8; 32];
type Entries = BTreeMap<Key, ByteBuf>;

/// Of settings and of other keys.
pub(super) fn key(parts: impl Debug) -> Key {
    hash_with(|hasher| drop(write!(hasher, "{parts:?}")))
}

/// Of data that is too long to print.
pub(super) fn content_key(data: &impl Serialize) -> Key {
    blake3::hash(&rmp_serde::to_vec(data).unwrap_or_default()).into()
}

fn hash_with(write: impl FnOnce(&mut std::io::BufWriter<&mut blake3::Hasher>)) -> Key {
    let mut hasher = blake3::Hasher::new();
    write(&mut std::io::BufWriter::new(&mut hasher));
    hasher.finalize().into()
}

/// Starts the file. Nothing is taken from one that is damaged, or that another build of clipwright wrote.
fn seal(body: &[u8]) -> Key {
    blake3::Hasher::new().update(env!("CLIPWRIGHT_BUILD").as_bytes()).update(body).finalize().into()
}

#[derive(Default)]
pub(super) struct Cache {
    old: Entries,
    /// What this build has used or made, which is all that the next one gets. `None` stands for the old entry.
    kept: Mutex<BTreeMap<Key, Option<ByteBuf>>>,
}

impl Cache {
    pub fn open(path: &Path) -> Self {
        let bytes = FILES.contents(path, u64::MAX).unwrap_or_default();
        let body = bytes.split_first_chunk().filter(|(start, body)| **start == seal(body));
        let old = body.and_then(|(_, body)| rmp_serde::from_slice(body).ok());
        Self { old: old.unwrap_or_default(), ..Self::default() }
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let value = rmp_serde::from_slice(self.old.get(&key)?).ok()?;
        self.kept.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default();
        Some(value)
    }

    pub fn put(&self, key: Key, value: &impl Serialize) {
        let bytes = rmp_serde::to_vec_named(value).ok().map(ByteBuf::from);
        self.kept
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(bytes.map(|bytes| (key, Some(bytes))));
    }

    pub fn get_or<T: Serialize + DeserializeOwned>(
        &self,
        key: Key,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.get(key).map_or_else(|| make().inspect(|value| self.put(key, value)), Ok)
    }

    /// A cache that cannot be written only costs the next build its time.
    pub fn save(&self, path: &Path) {
        let kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let entries: BTreeMap<_, _> =
            kept.iter().filter_map(|(key, new)| Some((key, new.as_ref().or(self.old.get(key))?))).collect();
        if !entries.iter().map(|(&key, &bytes)| (key, bytes)).eq(&self.old) {
            let body = rmp_serde::to_vec(&entries).unwrap_or_default();
            let _ = write_file(path, &[&seal(&body)[..], &body].concat(), true);
        }
    }
}
