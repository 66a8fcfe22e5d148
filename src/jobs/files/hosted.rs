//! The files that JavaScript gives the WebAssembly build: a disk in Node, or bytes in memory.

use std::ffi::OsString;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Deserialize;

use super::{Entry, Files, Lock, Staged};
use crate::jobs::host::{call, fill, send};

pub(super) struct Hosted;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Found {
    File { bytes: u64, modified_s: f64 },
    Folder,
    Other,
}

impl Files for Hosted {
    fn entry(&self, path: &Path) -> io::Result<Entry> {
        Ok(match call("entry", [path])? {
            Found::File { bytes, modified_s } => {
                let age = Duration::try_from_secs_f64(modified_s).ok();
                Entry::File { bytes, modified: age.and_then(|age| SystemTime::UNIX_EPOCH.checked_add(age)) }
            }
            Found::Folder => Entry::Folder,
            Found::Other => Entry::Other,
        })
    }

    fn is_link(&self, path: &Path) -> bool {
        call("isLink", [path]).unwrap_or_default()
    }

    fn absolute(&self, path: &Path) -> io::Result<PathBuf> {
        if path.as_os_str().is_empty() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        call::<PathBuf>("absolute", [path]).map(|path| path.components().collect())
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        call("resolve", [path])
    }

    fn is_same(&self, one: &Path, other: &Path) -> bool {
        let identity = |path: &Path| call::<String>("identity", [path]).ok();
        identity(one).is_some_and(|one| Some(one) == identity(other))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        Ok(call::<Vec<String>>("list", [folder])?.into_iter().map(OsString::from).collect())
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(Handle(call("open", [path])?)))
    }

    fn stage(&self, path: &Path) -> io::Result<Box<dyn Staged>> {
        Ok(Box::new(InMemory { bytes: Cursor::default(), target: path.to_owned() }))
    }

    fn make_folder(&self, path: &Path) -> io::Result<()> {
        call("makeFolder", [path])
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        call("rename", [from, to])
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        call("removeFile", [path])
    }

    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        call("removeFolder", [path])
    }

    fn lock(&self, path: &Path) -> io::Result<Lock> {
        Ok(Box::new(Handle(call("lock", [path])?)))
    }
}

/// An open file or a lock.
struct Handle(u32);

impl Read for Handle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        fill("read", [self.0], buffer)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let _ = call::<()>("close", [self.0]);
    }
}

/// The host gets it whole, and puts it in place in one step.
struct InMemory {
    bytes: Cursor<Vec<u8>>,
    target: PathBuf,
}

impl Staged for InMemory {
    fn commit(self: Box<Self>, replace: bool) -> io::Result<()> {
        send("write", (&self.target, replace), self.bytes.get_ref())
    }
}

impl Read for InMemory {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}

impl Write for InMemory {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for InMemory {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}
