//! The only way to files.

#[cfg(not(target_family = "wasm"))]
mod disk;
#[cfg(target_family = "wasm")]
mod hosted;

use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// This process's files. It is not an argument of the jobs, whose signatures are public and take paths.
#[cfg(not(target_family = "wasm"))]
pub(crate) const FILES: &dyn Files = &disk::Disk;
#[cfg(target_family = "wasm")]
pub(crate) const FILES: &dyn Files = &hosted::Hosted;

/// What a path leads to, once links are followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    File {
        bytes: u64,
        modified: Option<SystemTime>,
    },
    Folder,
    /// A device, a pipe or a socket.
    Other,
}

/// A file that is written but not yet under its name. Dropping it leaves nothing behind.
pub(crate) trait Staged: Read + Write + Seek {
    /// Gives it its name in one step. Without `replace`, a name that is taken is `AlreadyExists`.
    fn commit(self: Box<Self>, replace: bool) -> io::Result<()>;
}

/// Held until it is dropped, or the process ends.
pub(crate) type Lock = Box<dyn Send + Sync>;

pub(crate) trait Files: Sync {
    fn entry(&self, path: &Path) -> io::Result<Entry>;
    /// Whether the last part of `path` is a symbolic link, even a broken one.
    fn is_link(&self, path: &Path) -> bool;
    /// Absolute by spelling alone: the file need not exist.
    fn absolute(&self, path: &Path) -> io::Result<PathBuf>;
    /// Absolute, with every link followed. The rule that a file may not reach outside its folder rests on this.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf>;
    /// Whether two paths lead to one file or folder, through symbolic or hard links.
    fn is_same(&self, one: &Path, other: &Path) -> bool;
    /// The names in a folder, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>>;
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>>;

    /// Starts an empty file that is to be called `path`.
    fn stage(&self, path: &Path) -> io::Result<Box<dyn Staged>>;
    /// Makes a folder and those above it.
    fn make_folder(&self, path: &Path) -> io::Result<()>;
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    fn remove_file(&self, path: &Path) -> io::Result<()>;
    /// Removes a folder with all that is in it.
    fn remove_folder(&self, path: &Path) -> io::Result<()>;
    /// Waits until no other process holds the lock called `path`.
    fn lock(&self, path: &Path) -> io::Result<Lock>;

    fn exists(&self, path: &Path) -> bool {
        self.entry(path).is_ok()
    }

    /// Whether anything has this name, even a broken link.
    fn is_taken(&self, path: &Path) -> bool {
        self.exists(path) || self.is_link(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        matches!(self.entry(path), Ok(Entry::File { .. }))
    }

    fn is_folder(&self, path: &Path) -> bool {
        matches!(self.entry(path), Ok(Entry::Folder))
    }

    /// Up to `limit` bytes. `None` where there is no regular file to read: opening a pipe would block.
    fn contents(&self, path: &Path, limit: u64) -> Option<Vec<u8>> {
        let file = self.is_file(path).then(|| self.open(path).ok())??;
        let mut bytes = Vec::new();
        file.take(limit).read_to_end(&mut bytes).ok().map(|_| bytes)
    }
}

/// The folder that holds `path`, which is `.` for a bare name.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file's stem, with `_` after it if Windows keeps that name for a device.
pub(crate) fn off_devices(stem: String) -> String {
    let name = stem.to_lowercase();
    let is_port = ["com", "lpt"]
        .iter()
        .filter_map(|port| name.strip_prefix(port))
        .any(|rest| rest.chars().count() == 1 && rest.chars().all(char::is_numeric));
    if is_port || ["con", "prn", "aux", "nul"].contains(&name.as_str()) { stem + "_" } else { stem }
}

/// From one folder to another, both of which exist, and how many of its steps lead up.
pub(crate) fn way(from: &Path, to: &Path) -> Option<(PathBuf, usize)> {
    let (from, to) = (FILES.resolve(from).ok()?, FILES.resolve(to).ok()?);
    let (ups, fork) = from.ancestors().enumerate().find(|(_, above)| to.starts_with(above))?;
    Some((std::iter::repeat_n("..", ups).collect::<PathBuf>().join(to.strip_prefix(fork).ok()?), ups))
}
