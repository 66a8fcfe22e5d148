//! Builds again whenever a recipe or one of its inputs changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::home::Home;
use super::plan::Plan;
use super::{BuildOptions, BuildReport, FileHash, build, inputs};
use crate::Result;
use crate::jobs::files::{Entry, FILES};
use crate::jobs::host;

/// File events do not cross network drives and containers, so the files are looked at this often.
const POLL: Duration = Duration::from_millis(200);

/// `tell` gets the result of each build.
pub(crate) fn watch(recipe: &Path, options: &BuildOptions, tell: impl Fn(&Result<BuildReport>)) -> ! {
    let mut read = Vec::new();
    loop {
        // Taken first, so that a change during the build starts another.
        let before = stamps(recipe, &read);
        let built = build(recipe, options);
        tell(&built);
        read = built.map_or(read, |report| report.inputs);
        let mut seen = stamps(recipe, &read);
        let mut is_due = before.iter().any(|(file, stamp)| seen.get(file).is_some_and(|now| now != stamp));
        // A file that is still being copied is left to finish.
        loop {
            host::sleep(POLL);
            let now = stamps(recipe, &read);
            if is_due && now == seen {
                break;
            }
            is_due |= now != seen;
            seen = now;
        }
    }
}

/// The size and time of each file that a build would read now, and of `more`. It changes when a build is due.
fn stamps(recipe: &Path, more: &[FileHash]) -> BTreeMap<PathBuf, Option<Entry>> {
    let Ok(home) = Home::of(recipe) else { return BTreeMap::new() };
    let named = home
        .read_recipe()
        .and_then(|bytes| Ok(inputs::named(&Plan::new(&home, &bytes)?.0).0))
        .unwrap_or_default();
    let files = named
        .into_iter()
        .chain(more.iter().map(|input| home.folder.join(&input.file)))
        .chain([home.file.clone()]);
    files.map(|path| (path.clone(), FILES.entry(&path).ok())).collect()
}
