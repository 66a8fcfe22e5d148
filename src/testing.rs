//! Shared by the unit tests and the integration tests.

use std::io::Write;
use std::path::PathBuf;

/// The folder of real files. Without one, says that the calling test is skipped.
pub fn corpus() -> Option<PathBuf> {
    let folder = std::env::var_os("CLIPWRIGHT_CORPUS").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    if folder.is_none() {
        // Written directly, because the test harness swallows what a passing test prints.
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        let _ = writeln!(std::io::stderr(), "skipped {test}: CLIPWRIGHT_CORPUS names no folder");
    }
    folder
}
