//! The names of new clips.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::OutputOptions;
use crate::jobs::load::Asset;
use crate::rig::Clip;
use crate::{Error, Result};

/// Applies the prefix, and refuses names that two new clips share or that the base has taken.
pub(crate) fn name_clips(base: &Asset, clips: &mut [Clip], options: &OutputOptions) -> Result<()> {
    clips.iter_mut().for_each(|clip| clip.name.insert_str(0, &options.prefix));
    let names = || clips.iter().map(|clip| clip.name.as_str());
    let mut seen = HashSet::new();
    let repeated: IndexSet<_> = names().filter(|name| !seen.insert(*name)).collect();
    if !repeated.is_empty() {
        return Err(Error::new(
            format!("more than one new clip is called {}", quoted(repeated)),
            "rename one with \"FILE::CLIP=>NAME\", or add each file in a call of its own with --prefix TEXT",
        ));
    }
    let existing = match base.document() {
        _ if options.replace || options.clips_only => return Ok(()),
        Some(document) => document.clip_names(),
        None => base.clips()?.into_iter().map(|clip| clip.name).collect(),
    };
    let taken: IndexSet<_> = names().filter(|name| existing.iter().any(|own| own == name)).collect();
    if taken.is_empty() {
        return Ok(());
    }
    let what = if taken.len() == 1 { "a clip" } else { "clips" };
    let error = Error::new(
        format!("it already has {what} called {}", quoted(taken)),
        "rename a new clip with \"FILE::CLIP=>NAME\", start every new name with --prefix TEXT, \
         or overwrite the existing clips with --replace",
    );
    Err(error.in_file(&base.path))
}

fn quoted(names: IndexSet<&str>) -> String {
    names.iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ")
}
