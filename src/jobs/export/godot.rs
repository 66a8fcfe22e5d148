//! The export for Godot: a plain GLB, and beside it the settings and the script with which Godot keeps its clips whole.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Engine, ExportOptions, ExportReport};
use crate::formats::{Detail, gltf, text};
use crate::jobs::files::FILES;
use crate::jobs::load::Asset;
use crate::jobs::output::{write_file, write_plain};
use crate::jobs::spec::listing;
use crate::rig::{Clip, Property};
use crate::{Error, Result};

/// One script serves every model in its folder, and names none of them.
const SCRIPT: (&str, &str) = ("clipwright_import.gd", include_str!("clipwright_import.gd"));
/// The script restores the keys that it can read. The others are sampled finely, and not thinned.
const SETTINGS: &str = r#"[remap]

importer="scene"
importer_version=1

[params]

animation/fps=120
import_script/path="clipwright_import.gd"
_subresources={
"nodes": {
"PATH:AnimationPlayer": {
"optimizer/enabled": false
}
}
}
"#;
/// The extensions that Godot 4.6 accepts as required.
const LOADED: [&str; 10] = [
    "EXT_texture_webp",
    "GODOT_single_root",
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];
const INSTANCING: &str = "EXT_mesh_gpu_instancing";

pub(super) fn export(file: &Path, output: &Path, options: &ExportOptions) -> Result<ExportReport> {
    let mut report = write_model(file, output, options.force)?;
    let (written, notes) = write_settings(output, options.replace_import)?;
    report.outputs.extend(written);
    report.notes.extend(notes);
    Ok(report)
}

pub(crate) fn write_model(file: &Path, output: &Path, force: bool) -> Result<ExportReport> {
    let asset = Asset::open(file, Detail::Skeleton)?;
    let (clips, mut notes) = (asset.clips()?, asset.notes.clone());
    if let Some(document) = asset.document() {
        let mut unknown = document.required_extensions();
        unknown.retain(|name| !LOADED.contains(&name.as_str()) && !gltf::DECODED.contains(&name.as_str()));
        if !unknown.is_empty() {
            let cause = format!("it requires {}, which Godot cannot load", unknown.join(" and "));
            return Err(Error::new(cause, "export the model again without that; in gltfpack, leave out -mi"));
        }
        let is_instanced = document.extensions().iter().any(|name| name == INSTANCING);
        notes.extend(
            is_instanced.then(|| format!("Godot ignores {INSTANCING}, and draws each such mesh once")),
        );
    }
    notes.extend(renamed(&clips).into_iter().chain(without_root_motion(&asset, &clips)));
    notes.extend(write_plain(&asset, output, force)?);
    let joints = asset.character.skeleton.nodes.iter().filter(|node| node.is_joint).count();
    Ok(ExportReport::of(Engine::Godot, output, joints, &clips, notes))
}

/// Writes the settings of `model` and the script, where they are missing or to be replaced. Godot rewrites the first and
/// users edit both, so neither is ours once it exists. Returns the files that were written, and notes.
pub(crate) fn write_settings(model: &Path, replace: bool) -> Result<(Vec<PathBuf>, Vec<String>)> {
    let (settings, script) = (model.with_added_extension("import"), model.with_file_name(SCRIPT.0));
    let (mut written, mut notes) = (Vec::new(), Vec::new());
    let files = [
        (
            settings,
            SETTINGS,
            SCRIPT.0,
            format!(
                "set its Import Script to {}, without which Godot moves the feet and drops loops and events",
                SCRIPT.0
            ),
        ),
        (script, SCRIPT.1, SCRIPT.1, "it differs from this version's".to_owned()),
    ];
    for (path, ours, wanted, advice) in files {
        let theirs = || text::decode(&FILES.contents(&path, 1 << 24).unwrap_or_default()).replace('\r', "");
        if replace || !FILES.is_taken(&path) {
            write_file(&path, ours.as_bytes(), replace)?;
            written.push(path);
        } else if !theirs().contains(wanted) {
            let name = path.file_name().unwrap_or_default().display();
            notes.push(format!(
                "{name} is left as it is: {advice}. Delete it, or export with --replace-import, to get ours"
            ));
        }
    }
    Ok((written, notes))
}

/// What Godot calls a clip, before it takes off an ending that asks for a loop.
fn sanitised(name: &str) -> String {
    name.replace(['/', ':', ',', '[', '.', '@', '"', '%'], "_")
}

/// Godot passes over a number after the ending, as in `walk_loop_001`.
fn without_loop(name: &str) -> Option<String> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c <= ' ' || c == '_');
    let endings = ["loop_mode", "loop", "cycle"]
        .into_iter()
        .flat_map(|word| ['_', '-', '$'].map(|mark| format!("{mark}{word}")));
    let ending = endings.into_iter().find(|ending| stem.to_ascii_lowercase().ends_with(ending))?;
    Some(format!("{}{}", &stem[..stem.len() - ending.len()], &name[stem.len()..]))
}

fn renamed(clips: &[Clip]) -> Option<String> {
    let mut taken = HashSet::new();
    let mut unique = |name: String| {
        let mut numbered = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}{number}")));
        numbered.find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    let names: Vec<_> = clips.iter().map(|clip| unique(sanitised(&clip.name))).collect();
    let change = |(clip, name): (&Clip, String)| {
        let name = without_loop(&name).filter(|short| taken.insert(short.clone())).unwrap_or(name);
        (name != clip.name).then(|| format!("\"{}\" to \"{name}\"", clip.name))
    };
    let changes: Vec<_> = clips.iter().zip(names).filter_map(change).collect();
    (!changes.is_empty()).then(|| format!("Godot renames {}", listing(changes.iter().map(String::as_str))))
}

/// Godot takes root motion from one track, and the hips' would take their sway and height with it.
fn without_root_motion(asset: &Asset, clips: &[Clip]) -> Option<String> {
    let on_hips = |clip: &&Clip| {
        let body = clip.facts.as_ref().filter(|facts| facts.travels).and_then(|facts| facts.body.as_ref());
        let skeleton = &asset.character.skeleton;
        let Some(hips) =
            body.and_then(|body| body.joints.get("hips")).filter(|hips| hips.node < skeleton.len())
        else {
            return false;
        };
        !clip.channels.iter().any(|channel| {
            let ends_elsewhere = channel.values[..3.min(channel.values.len())]
                != channel.values[channel.values.len().saturating_sub(3)..];
            channel.property == Property::Translation
                && ends_elsewhere
                && channel.node != hips.node
                && skeleton.is_under(hips.node, channel.node)
        })
    };
    let names: Vec<_> = clips.iter().filter(on_hips).map(|clip| clip.name.as_str()).collect();
    (!names.is_empty()).then(|| {
        format!(
            "the hips carry the travel of {}: for root motion, add those clips with --root extract",
            listing(names.into_iter())
        )
    })
}
