//! A process's own terminal.

use std::io::{self, Write};
use std::path::Path;
pub use std::process::exit;

use indicatif::{ProgressBar, ProgressStyle};

use crate::{Error, Progress, Result};

/// 0 is one for each core.
pub fn threads(wanted: Option<u16>) -> usize {
    wanted.map_or(0, usize::from)
}

/// Exits after printing help, the version or a mistake.
pub fn parse<T: clap::Parser>() -> T {
    T::parse()
}

pub fn write_out(bytes: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush())
}

pub fn write_error(text: &str) {
    let _ = io::stderr().lock().write_all(text.as_bytes());
}

/// Runs `job` under a bar on standard error, which is drawn only on a terminal.
pub fn with_progress<T>(job: impl FnOnce(Progress) -> T) -> T {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} clips");
    let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let shown = bar.clone();
    let result = job(Progress::new(move |_, total| {
        shown.set_length(total as u64);
        shown.inc(1);
    }));
    bar.finish_and_clear();
    result
}

pub fn open_studio(_file: Option<&Path>, _port: u16) -> Result<()> {
    Err(Error::new(
        "the studio is a web page, which comes with the npm package and not with this program",
        "run `npx clipwright studio` where that package is installed",
    ))
}
