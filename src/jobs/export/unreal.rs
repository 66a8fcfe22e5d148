//! The export for Unreal: rebuild the rig, bake the clips, write, read back, and only then save.

use std::path::{Path, PathBuf};

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::names::Names;
use super::rig::Rig;
use super::{Engine, ExportOptions, ExportReport, ExportedClip, ReadBack, art, frames, pick, read_back};
use crate::Result;
use crate::formats::gltf::{Document, Vrm};
use crate::formats::{Detail, fbx};
use crate::jobs::load::{Asset, in_order};
use crate::jobs::output::{check_output, write_file};
use crate::rig::Character;

/// One file to write.
struct MeshPart<'a> {
    path: PathBuf,
    character: &'a Character,
    extras: &'a fbx::Extras,
    /// Which of the clips it holds.
    clips: std::ops::Range<usize>,
}

pub(super) fn export(file: &Path, output: &Path, options: &ExportOptions) -> Result<ExportReport> {
    let asset = Asset::open(file, Detail::Look)?;
    let all = asset.clips()?;
    let mut notes = asset.notes.clone();
    // From all the clips, so that the skeleton is the same whichever of them are picked.
    let is_backward = asset.document().and_then(Document::vrm) == Some(Vrm::Legacy);
    notes.extend(is_backward.then(|| "a VRM 0.x faces -Z, so it is turned round".to_owned()));
    let facing = Affine3A::from_scale(if is_backward { Vec3::new(-1.0, 1.0, -1.0) } else { Vec3::ONE });
    let rig = Rig::new(&asset.character, facing, &all, &mut notes)?;
    let sources = pick(all, &options.clips)?;
    let fps = frames::rate(&sources, options.fps)?;
    frames::check_size(&rig, &sources, fps)?;
    let (character, extras) = art::character(&asset, &rig, &mut notes)?;
    let clips = frames::bake_all(&rig, &sources, fps, &mut notes);

    let bare = Character { skeleton: rig.skeleton.clone(), ..Character::default() };
    let none = fbx::Extras::default();
    let held = if options.split { 0 } else { clips.len() };
    let mut parts =
        vec![MeshPart { path: output.to_owned(), character: &character, extras: &extras, clips: 0..held }];
    let mut file_names = Names::for_files();
    for (at, clip) in clips.iter().enumerate().skip(held) {
        let mut name = output.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{}.fbx", file_names.unique(&clip.name, "clip")));
        let path = output.with_file_name(name);
        check_output(&path, options.force, [file])?;
        parts.push(MeshPart { path, character: &bare, extras: &none, clips: at..at + 1 });
    }
    let written = in_order(parts.par_iter().map(|part| {
        let baked = &clips[part.clips.clone()];
        let bytes = fbx::write(part.character, part.extras, baked, fps)?;
        let errors = read_back::compare(&bytes, &rig, &sources[part.clips.clone()], baked)?;
        Ok((bytes, errors))
    }))?;
    let read_back =
        written.iter().map(|(_, errors)| errors.clone()).reduce(ReadBack::worse).unwrap_or_default();
    let passed = read_back.joint_error_cm.max(read_back.vertex_error_cm) <= read_back.limit_cm;
    let mut files = Vec::new();
    for (part, (bytes, _)) in parts.into_iter().zip(written).filter(|_| passed) {
        write_file(&part.path, &bytes, options.force)?;
        files.push(part.path);
    }
    Ok(ExportReport {
        engine: Engine::Unreal,
        passed,
        outputs: files,
        joints: rig.skeleton.len(),
        fps: Some(fps),
        clips: clips
            .iter()
            .map(|clip| ExportedClip::of(clip, Some(clip.channels[0].times.len() - 1)))
            .collect(),
        read_back: Some(read_back),
        notes,
    })
}
