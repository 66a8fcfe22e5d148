//! Outputs that are named .vrm or .vrma, which must then be one.

use std::path::Path;

use super::{OutputOptions, stage};
use crate::formats::gltf::{self, Document, Vrm};
use crate::jobs::load::Asset;
use crate::jobs::map::only_humanoid;
use crate::motion::t_pose;
use crate::rig::{Body, Clip};
use crate::{Error, Result};

/// Refuses an extension that the output could not live up to. Returns whether it is to be a new VRMA.
pub(crate) fn check_kind(base: &Asset, output: &Path, options: &OutputOptions) -> Result<bool> {
    let is_named =
        |extension: &str| output.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let kept = base.document().and_then(Document::vrm).filter(|_| !options.clips_only);
    let refuse = |cause: &str, help: &str| {
        Err(Error::new(cause, format!("write to {}, or {help}", output.with_extension("glb").display()))
            .in_file(output))
    };
    if is_named("vrm") && !matches!(kept, Some(Vrm::Legacy | Vrm::Model)) {
        refuse("only a whole VRM model can be written as .vrm", "to a .vrma for clips that play on any VRM")
    } else if is_named("vrma") && options.compress {
        refuse("a VRMA cannot be compressed", "leave out --compress")
    } else {
        Ok(is_named("vrma") && kept != Some(Vrm::Animation))
    }
}

/// Writes only the clips, on the joints of `base` that VRM has roles for. Returns notes for the user.
pub(crate) fn write_vrma(
    base: &Asset,
    body: Option<&Body>,
    clips: &[Clip],
    output: &Path,
    force: bool,
) -> Result<Vec<String>> {
    let is_vrm = base.document().and_then(Document::vrm).is_some();
    let normalised = || {
        let body =
            body.ok_or_else(|| Error::new("a VRMA needs a humanoid, and none was found", "write to a .glb"))?;
        only_humanoid(body, "a VRMA").and_then(|()| t_pose::normalise(&base.character, body, clips, is_vrm))
    };
    let (humanoid, clips) = normalised().map_err(|error| error.in_file(&base.path))?;
    stage(&gltf::new_vrma(&humanoid, &clips)?, output)?.commit(force)?;
    let mut notes = vec![
        "A VRMA moves only VRM's humanoid bones, and its feet are planted only on a body of these proportions.".to_owned(),
    ];
    notes.extend(
        (clips.len() > 1)
            .then(|| format!("Most VRMA players take only the first clip, \"{}\".", clips[0].name)),
    );
    Ok(notes)
}
