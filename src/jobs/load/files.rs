//! Finding and reading files.

use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use wildmatch::WildMatch;

use crate::error::{Kind, nearest};
use crate::formats::{smpl, sniff};
use crate::jobs::files::{Entry, FILES, folder_of};
use crate::jobs::host;
use crate::{Error, Result};

const MAX_FILE_BYTES: u64 = 2 << 30;
/// Set to 1, it lets a file refer to others outside its own folder.
const ALLOW_OUTSIDE: &str = "CLIPWRIGHT_ALLOW_OUTSIDE";
pub(crate) const CLIP_EXTENSIONS: &[&str] = &["glb", "gltf", "vrm", "vrma", "fbx", "bvh", "npz"];

/// Reads a whole file, with an error that names it.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    read_checked(path, sniff::refuse_stand_in)
}

/// Lets `check` refuse a file by its first bytes, before the rest is read.
pub(super) fn read_checked(path: &Path, check: impl Fn(&[u8]) -> Result<()>) -> Result<Vec<u8>> {
    let failed = |error: io::Error| unreadable(path, &error);
    let refused = |cause: String, help: &str| Err(Error::new(cause, help).in_file(path));
    let entry = FILES.entry(path).map_err(failed)?;
    let Entry::File { bytes: length, .. } = entry else {
        let what = if entry == Entry::Folder { "a folder" } else { "a device or a pipe" };
        return refused(format!("this is {what}, and a file is needed here"), "name a file");
    };
    let too_large = |limit: &str| {
        let cause = format!("the file is {} MB, more than {limit}", length >> 20);
        refused(cause, "export it with smaller textures or fewer clips")
    };
    if length > MAX_FILE_BYTES {
        return too_large(&format!("the limit of {} MB", MAX_FILE_BYTES >> 20));
    }
    let mut file = FILES.open(path).map_err(failed)?;
    let mut bytes = Vec::with_capacity(sniff::HEAD_BYTES);
    file.by_ref().take(sniff::HEAD_BYTES as u64).read_to_end(&mut bytes).map_err(failed)?;
    check(&bytes).map_err(|error| error.in_file(path))?;
    if bytes.try_reserve_exact((length as usize).saturating_sub(bytes.len())).is_err() {
        return too_large("memory holds");
    }
    file.read_to_end(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    if error.kind() != ErrorKind::NotFound {
        return Error::new(format!("it cannot be read: {error}"), "check the path and its permissions")
            .in_file(path);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let siblings = names_in(folder_of(path)).unwrap_or_default();
    let siblings: Vec<_> =
        siblings.iter().filter_map(|name| name.to_str()).filter(|&other| other != name).collect();
    let help = if name.ends_with('=') {
        "put quotes around \"FILE=>NAME\": without them, the shell takes `>` as a redirection".to_owned()
    } else if path.to_string_lossy().contains("://") {
        "download it first: clipwright never uses the network".to_owned()
    } else if let Some((file, clip)) = name.split_once(':').filter(|(file, _)| siblings.contains(file)) {
        format!("a clip is picked with two colons: {file}::{}", clip.trim_start_matches(':'))
    } else if let Some(near) = nearest(&name, siblings) {
        format!("did you mean {near}?")
    } else {
        return Error::new("there is no such file", "check the path").of_kind(Kind::Missing).in_file(path);
    };
    Error::new("there is no such file", help).in_file(path)
}

/// Sorted, without hidden files such as the `._walk.fbx` that macOS leaves in archives.
fn names_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut names: Vec<_> = FILES.list(folder)?.into_iter().map(PathBuf::from).collect();
    names.retain(|name| !name.as_os_str().as_encoded_bytes().starts_with(b"."));
    names.sort();
    Ok(names)
}

/// The files of a folder with one of `extensions`, those of them that a pattern matches (Windows shells expand
/// none), or else the path itself.
pub(crate) fn expand(path: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (folder, pattern) = match FILES.is_folder(path) {
        true => (path, "*"),
        false if name.contains(['*', '?']) && !FILES.exists(path) => (folder_of(path), &*name),
        false => return Ok(vec![path.to_owned()]),
    };
    let pattern = WildMatch::new_case_insensitive(pattern);
    let wanted = |name: &PathBuf| {
        let extension = name.extension().unwrap_or_default();
        extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
            && pattern.matches(&name.to_string_lossy())
    };
    let names = names_in(folder).map_err(|error| unreadable(folder, &error))?;
    let files: Vec<_> = names
        .into_iter()
        .filter(wanted)
        .map(|name| folder.join(name))
        .filter(|file| !FILES.is_folder(file) && !is_other_data(file))
        .collect();
    if files.is_empty() {
        let cause = format!("there is no file here that ends in .{}", extensions.join(", ."));
        return Err(Error::new(
            cause,
            "name the folder that holds the files: its subfolders are not searched",
        )
        .in_file(path));
    }
    Ok(files)
}

/// An `.npz` may hold anything, so one without poses is no clip file.
fn is_other_data(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npz"))
        && read(file).is_ok_and(|bytes| !smpl::may_hold_motion(&bytes))
}

/// Reads a file that `owner` refers to. It must be in `owner`'s folder or below, also once links are followed.
pub(crate) fn neighbour(owner: &Path, relative: &str) -> Result<Vec<u8>> {
    let allowed = host::variable(ALLOW_OUTSIDE).is_some_and(|value| value == "1");
    let path = locate(folder_of(owner), relative, allowed).map_err(|error| error.in_file(owner))?;
    read(&path)
}

pub(super) fn locate(folder: &Path, written: &str, allow_outside: bool) -> Result<PathBuf> {
    let refers = |why: &str, help: &str| Error::new(format!("it refers to {written}, which {why}"), help);
    let relative = written.replace('\\', "/");
    // Windows would open `//host/share` over the network.
    if relative.contains("://") || relative.starts_with("//") {
        return Err(refers("is a network address", "put that file beside this one and refer to it by name"));
    }
    let outside = || {
        let help = format!("move that file into the folder, or set {ALLOW_OUTSIDE}=1 if you trust this one");
        refers("is outside its own folder", &help)
    };
    let missing =
        |_| refers("is missing", "put that file back beside this one, or export with everything embedded");
    let folder = FILES.resolve(folder).map_err(missing)?;
    // Judged by spelling first, so that the answer does not tell whether a file outside exists.
    let mut path = folder.clone();
    for part in Path::new(&relative).components() {
        match part {
            Component::ParentDir => drop(path.pop()),
            Component::Normal(name) if !FILES.exists(&path.join(name)) && path.starts_with(&folder) => {
                // Windows and macOS ignore letter case, so files made there often disagree with their neighbours.
                let names = names_in(&path).unwrap_or_default();
                let twin = names.iter().find(|other| other.as_os_str().eq_ignore_ascii_case(name));
                path.push(twin.map_or(name, |twin| twin.as_os_str()));
            }
            part => path.push(part),
        }
    }
    let has_drive = relative.as_bytes().get(1..3) == Some(b":/") && !host::is_windows();
    if !allow_outside && (has_drive || !path.starts_with(&folder)) {
        return Err(outside());
    }
    let path = FILES.resolve(&path).map_err(missing)?;
    if allow_outside || path.starts_with(&folder) { Ok(path) } else { Err(outside()) }
}
