//! A built character's files for engines.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::actor::Actor;
use super::cache::key;
use super::folder::Folder;
use super::inputs::hash_file;
use super::plan::{Plan, file_stem};
use super::recipe::{Export, Target};
use crate::jobs::export::godot;
use crate::jobs::files::FILES;
use crate::{Engine, ExportOptions, Result};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Exported {
    /// Each by its name in the output folder, with its hash.
    files: Vec<(String, String)>,
    pub notes: Vec<String>,
    /// A sentence for each export that failed its read-back.
    pub failures: Vec<String>,
}

fn file_name(character: &str, engine: Target) -> String {
    let extension = match engine {
        Target::Unreal => "fbx",
        Target::Godot => "godot.glb",
        Target::Vrm => "vrma",
    };
    format!("{}.{extension}", file_stem(character))
}

/// Exports the GLB that is on the stage. If that is as the last build's, so are the files that it left.
pub(super) fn stage(actor: &Actor, folder: &Folder) -> Result<Vec<Exported>> {
    let (model, cache) = (folder.stage.join(format!("{}.glb", file_stem(actor.name))), &actor.project.cache);
    let one = |(index, export): (usize, &Export)| {
        let key = key(("export", actor.name, actor.key, hash_file(&model), export));
        let is_there =
            |(name, hash): &(String, String)| hash_file(&folder.path.join(name)).as_ref() == Some(hash);
        if let Some(old) = cache.get::<Exported>(key).filter(|old| old.files.iter().all(is_there)) {
            let copy = |(name, _): &(String, _)| {
                folder.prepare(name, &FILES.contents(&folder.path.join(name), u64::MAX).unwrap_or_default())
            };
            return old.files.iter().try_for_each(copy).map(|()| old);
        }
        let output = folder.stage.join(file_name(actor.name, export.engine));
        let options = ExportOptions {
            clips: export.clips.clone(),
            fps: export.fps,
            split: export.split,
            ..ExportOptions::default()
        };
        let report = match export.engine {
            Target::Unreal => crate::export(&model, output, Engine::Unreal, &options),
            Target::Vrm => crate::export(&model, output, Engine::Vrm, &options),
            Target::Godot => godot::write_model(&model, &output, false),
        };
        let key_path = ["characters", actor.name, "export", &index.to_string()];
        let report = report.map_err(|error| actor.plan.refuse(&key_path, error.cause(), error.help()))?;
        let file = |path: &PathBuf| Some((path.file_name()?.to_str()?.to_owned(), hash_file(path)?));
        let failure = report.read_back.filter(|_| !report.passed).map(|errors| {
            let off = errors.joint_error_cm.max(errors.vertex_error_cm);
            format!(
                "The FBX of \"{}\" was not written: read back, it is {off:.2} cm off, at {}.",
                actor.name, errors.worst
            )
        });
        let exported = Exported {
            files: report.outputs.iter().filter_map(file).collect(),
            notes: report.notes.iter().map(|note| format!("for {:?}: {note}", report.engine)).collect(),
            failures: failure.into_iter().collect(),
        };
        cache.put(key, &exported);
        Ok(exported)
    };
    actor.entry.export.iter().enumerate().map(one).collect()
}

/// Gives each model for Godot its import settings, if it has none. Godot rewrites them, so they are no outputs.
pub(super) fn write_settings(plan: &Plan, folder: &mut Folder) -> Result<()> {
    for (name, entry) in &plan.recipe.characters {
        if entry.export.iter().any(|export| export.engine == Target::Godot) {
            let (_, notes) = godot::write_settings(&folder.path.join(file_name(name, Target::Godot)), false)?;
            folder.notes.extend(notes);
        }
    }
    Ok(())
}
