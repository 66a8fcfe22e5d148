//! JavaScript as the host. Each call is a method of `Host` in the npm package's `src/tools/host.ts`.

use std::io::{self, ErrorKind};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Ended, Program};

#[link(wasm_import_module = "clipwright")]
unsafe extern "C" {
    /// `request` is the JSON of a method's name and its arguments. Returns the length of the reply's JSON.
    fn request(request: *const u8, length: usize, data: *const u8, data_length: usize) -> usize;
    /// Copies that reply.
    fn reply(into: *mut u8);
}

#[derive(Deserialize)]
struct Failure {
    /// As POSIX names it.
    code: String,
    message: String,
}

pub(crate) fn call<T: DeserializeOwned>(method: &str, arguments: impl Serialize) -> io::Result<T> {
    send(method, arguments, &[])
}

/// A call that also hands over bytes.
pub(crate) fn send<T: DeserializeOwned>(
    method: &str,
    arguments: impl Serialize,
    data: &[u8],
) -> io::Result<T> {
    exchange(method, arguments, data)
}

/// A call in which the host writes to `buffer`.
pub(crate) fn fill(method: &str, arguments: impl Serialize, buffer: &mut [u8]) -> io::Result<usize> {
    exchange(method, arguments, &raw mut *buffer)
}

fn exchange<T: DeserializeOwned>(
    method: &str,
    arguments: impl Serialize,
    data: *const [u8],
) -> io::Result<T> {
    let asked = serde_json::to_vec(&(method, arguments))?;
    // SAFETY: the host stays inside both slices, and writes to `data` only for `fill`.
    let mut answer = vec![0; unsafe { request(asked.as_ptr(), asked.len(), data.cast(), data.len()) }];
    // SAFETY: the buffer has the length that the host gave.
    unsafe { reply(answer.as_mut_ptr()) };
    let answer: Result<T, Failure> = serde_json::from_slice(&answer)?;
    answer.map_err(|Failure { code, message }| io::Error::new(kind_of(&code), message))
}

fn kind_of(code: &str) -> ErrorKind {
    match code {
        "ENOENT" => ErrorKind::NotFound,
        "EEXIST" => ErrorKind::AlreadyExists,
        "EACCES" | "EPERM" => ErrorKind::PermissionDenied,
        "ENOSPC" => ErrorKind::StorageFull,
        "EDQUOT" => ErrorKind::QuotaExceeded,
        "EPIPE" => ErrorKind::BrokenPipe,
        "ENOTDIR" => ErrorKind::NotADirectory,
        "EISDIR" => ErrorKind::IsADirectory,
        "ENOTEMPTY" => ErrorKind::DirectoryNotEmpty,
        "EROFS" => ErrorKind::ReadOnlyFilesystem,
        "EBUSY" => ErrorKind::ResourceBusy,
        "EFBIG" => ErrorKind::FileTooLarge,
        "ENAMETOOLONG" => ErrorKind::InvalidFilename,
        "ENOSYS" => ErrorKind::Unsupported,
        _ => ErrorKind::Other,
    }
}

pub(crate) fn variable(name: &str) -> Option<String> {
    call("variable", [name]).ok()?
}

pub(crate) fn is_windows() -> bool {
    call("isWindows", [(); 0]).unwrap_or_default()
}

pub(crate) fn sleep(time: std::time::Duration) {
    let _ = call::<()>("sleep", [time.as_millis()]);
}

/// An error means that it could not be started.
pub(crate) fn run(program: &Program) -> io::Result<Ended> {
    let Program { words, folder, timeout_s, scratch, log_bytes } = program;
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    let program = json!({ "words": words, "folder": folder, "timeoutS": timeout_s, "scratch": scratch, "logBytes": log_bytes });
    call("run", [program])
}

/// For the C code. That of wasi-libc prints through WASI, which the host does not offer.
#[unsafe(no_mangle)]
extern "C" fn __assert_fail(_condition: *const u8, _file: *const u8, line: i32, _function: *const u8) -> ! {
    panic!("an assertion failed at line {line} of a C library")
}
