//! The operating system's files.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Entry, Files, Lock, Staged, folder_of};

/// How the name of a file starts and ends while it is being written.
const PARTIAL: [&str; 2] = [".clipwright-", ".partial"];

pub(super) struct Disk;

impl Files for Disk {
    fn entry(&self, path: &Path) -> io::Result<Entry> {
        Ok(match fs::metadata(path)? {
            found if found.is_file() => Entry::File { bytes: found.len(), modified: found.modified().ok() },
            found if found.is_dir() => Entry::Folder,
            _ => Entry::Other,
        })
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn absolute(&self, path: &Path) -> io::Result<PathBuf> {
        std::path::absolute(path)
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn is_same(&self, one: &Path, other: &Path) -> bool {
        #[cfg(unix)]
        let identity = |path: &Path| {
            use std::os::unix::fs::MetadataExt;
            fs::metadata(path).map(|file| (file.dev(), file.ino())).ok()
        };
        #[cfg(not(unix))]
        let identity = |path: &Path| path.canonicalize().ok();
        identity(one).is_some_and(|one| Some(one) == identity(other))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(File::open(path)?))
    }

    fn stage(&self, path: &Path) -> io::Result<Box<dyn Staged>> {
        // Opened here, because `tempfile`'s own files are private and an output gets what the umask gives.
        let create = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        sweep(folder_of(path));
        loop {
            let file = tempfile::Builder::new()
                .prefix(PARTIAL[0])
                .suffix(PARTIAL[1])
                .make_in(folder_of(path), create)?;
            // Another process may have swept it before the lock was taken. A volume without locks is never swept.
            if file.as_file().lock().is_err() || file.path().exists() {
                return Ok(Box::new(Temporary { file, target: path.to_owned() }));
            }
        }
    }

    fn make_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        fs::remove_dir_all(path)
    }

    fn lock(&self, path: &Path) -> io::Result<Lock> {
        let file = File::options().create(true).append(true).read(true).open(path)?;
        file.lock()?;
        Ok(Box::new(file))
    }
}

/// Removes what killed runs were writing. A live one holds the lock of its file.
fn sweep(folder: &Path) {
    let is_partial = |name: &str| name.starts_with(PARTIAL[0]) && name.ends_with(PARTIAL[1]);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_partial)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Beside its target, so that the rename stays on one volume.
struct Temporary {
    file: NamedTempFile,
    target: PathBuf,
}

impl Staged for Temporary {
    fn commit(self: Box<Self>, replace: bool) -> io::Result<()> {
        let Self { file, target } = *self;
        let renamed = if replace { file.persist(target) } else { file.persist_noclobber(target) };
        renamed.map(drop).map_err(|failure| failure.error)
    }
}

impl Read for Temporary {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer)
    }
}

impl Write for Temporary {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for Temporary {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
