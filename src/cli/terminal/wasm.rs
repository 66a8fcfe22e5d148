//! The terminal that JavaScript gives the WebAssembly build.

use std::io;
use std::path::Path;

use crate::jobs::host::{call, send};
use crate::{Error, Progress, Result};

pub fn exit(code: i32) -> ! {
    let _ = call::<()>("exit", [code]);
    unreachable!("the host unwinds at an exit")
}

/// The module cannot start threads.
pub fn threads(_wanted: Option<u16>) -> usize {
    1
}

/// Exits after printing help, the version or a mistake.
pub fn parse<T: clap::Parser>() -> T {
    std::panic::set_hook(Box::new(|panic| write_error(&format!("{panic}\n"))));
    let arguments: Vec<String> = call("arguments", [(); 0]).unwrap_or_default();
    T::try_parse_from(["clipwright".to_owned()].into_iter().chain(arguments)).unwrap_or_else(|error| {
        let text = error.render().to_string();
        if error.use_stderr() {
            write_error(&text)
        } else {
            drop(write_out(text.as_bytes()))
        }
        exit(error.exit_code())
    })
}

pub fn write_out(bytes: &[u8]) -> io::Result<()> {
    send("print", ["stdout"], bytes)
}

pub fn write_error(text: &str) {
    let _ = send::<()>("print", ["stderr"], text.as_bytes());
}

pub fn with_progress<T>(job: impl FnOnce(Progress) -> T) -> T {
    job(Progress::new(|done, total| drop(call::<()>("progress", [done, total]))))
}

/// The host goes on serving after the program has ended.
pub fn open_studio(file: Option<&Path>, port: u16) -> Result<()> {
    call("openStudio", (file, port)).map_err(|error| {
        Error::new(format!("the studio cannot start: {error}"), "run `npx clipwright studio`")
    })
}
