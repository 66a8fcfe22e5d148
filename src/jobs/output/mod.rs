//! Writes outputs: safely for every job, and with the promises of appending for those that add clips.

mod files;
mod linked;
mod names;
mod vrm;

use std::io::{Read, Seek, Write};
use std::path::Path;

use super::load::{Asset, neighbour};
use crate::formats::Detail;
use crate::formats::gltf::{self, Addition, Document, Glb};
use crate::motion::compress::compress;
use crate::rig::{Body, Character, Clip, Property};
use crate::{Error, Result};
use files::Pending;
pub(crate) use files::{check_extension, check_output, write_file};
pub(crate) use names::name_clips;
pub(crate) use vrm::{check_kind, write_vrma};

/// How clips are added to a character's file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct OutputOptions {
    /// Replace an output file that exists. An input is never replaced.
    pub force: bool,
    /// Put before the name of every new clip.
    pub prefix: String,
    /// Let a new clip take the place of the character's clip of the same name.
    pub replace: bool,
    /// Write only the skeleton and the new clips, with no mesh.
    pub clips_only: bool,
    /// Thin, quantise and meshopt-encode the new keys. The file then needs `EXT_meshopt_compression`.
    pub compress: bool,
}

impl OutputOptions {
    /// Gives new clips the keys that are to be written. It goes before their checks.
    pub(crate) fn settle(&self, character: &Character, body: Option<&Body>, clips: &mut [Clip]) {
        if self.compress {
            compress(character, body, clips);
        }
    }
}

/// [`check_output`] for a GLB, which VRM gives names of its own.
pub(crate) fn check_glb_output(
    path: &Path,
    force: bool,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    check_extension(path, &["glb", "vrm", "vrma"])?;
    check_output(path, force, inputs)
}

/// Writes `base` with `clips`, which [`name_clips`] has named, and with the JSON of further `extras` for as many clips as
/// that list has entries. Returns notes for the user.
pub(crate) fn append(
    (base, body): (&Asset, Option<&Body>),
    clips: &[Clip],
    extras: &[Option<String>],
    output: &Path,
    options: &OutputOptions,
) -> Result<Vec<String>> {
    check_glb_output(output, options.force, [&base.path])?;
    if check_kind(base, output, options)? {
        return write_vrma(base, body, clips, output, options.force);
    }
    let addition = Addition { clips, extras, replace: options.replace };
    let written = match base.document() {
        _ if options.clips_only => write_clips_only(base, &addition, output, options.force),
        Some(document) => write_appended(base, document, &addition, output, options.force),
        None => write_converted(base, &addition, output, options.force),
    };
    written.map_err(|error| error.in_file(&base.path))
}

/// Writes `base` as a GLB without meshopt, Draco or quantisation. Returns notes for the user.
pub(crate) fn write_plain(base: &Asset, output: &Path, force: bool) -> Result<Vec<String>> {
    check_glb_output(output, force, [&base.path])?;
    let written = match base.document() {
        None => write_converted(base, &Addition { clips: &[], extras: &[], replace: false }, output, force),
        Some(document) => gltf::plain(document, &|relative| neighbour(&base.path, relative))
            .and_then(|(glb, notes)| commit(base, document, stage(&glb, output)?, notes, force)),
    };
    written.map_err(|error| error.in_file(&base.path))
}

fn stage<'a>(glb: &Glb, output: &'a Path) -> Result<Pending<'a>> {
    Pending::write(output, |file| glb.write_to(file))
}

/// Puts the output in place, with the files that it points at beside it.
fn commit(
    base: &Asset,
    document: &Document,
    pending: Pending,
    mut notes: Vec<String>,
    force: bool,
) -> Result<Vec<String>> {
    notes.extend(linked::copy(&base.path, &document.linked_files()?, pending.path)?);
    pending.commit(force).map(|()| notes)
}

fn write_appended(
    base: &Asset,
    document: &Document,
    addition: &Addition,
    output: &Path,
    force: bool,
) -> Result<Vec<String>> {
    let (glb, notes) = gltf::append(document, addition, &|relative| neighbour(&base.path, relative))?;
    let mut pending = stage(&glb, output)?;
    drop(glb);
    verify(base, &addition.replaced(), &mut pending.file).map_err(|error| error.in_file(output))?;
    commit(base, document, pending, notes, force)
}

/// Refuses `written` unless it holds `base` intact, but for the clips that are `replaced`.
pub(crate) fn verify(base: &Asset, replaced: &[String], written: &mut (impl Read + Seek)) -> Result<()> {
    let broken =
        gltf::broken_promises(base.gltf()?, written, replaced, &|relative| neighbour(&base.path, relative))?;
    if broken.is_empty() {
        return Ok(());
    }
    Err(Error::new(
        format!("it was not written, because it would not hold the character intact: {}", broken.join("; ")),
        "check the character with a glTF validator; if it is valid, please report this as a bug",
    ))
}

/// Writes the bytes of a GLB that was made from `base`, with the files that it points at. Returns notes for the user.
pub(crate) fn write_edited(base: &Asset, bytes: &[u8], output: &Path, force: bool) -> Result<Vec<String>> {
    if check_kind(base, output, &OutputOptions::default())? {
        return Err(Error::new("a VRMA holds clips, and this job writes a character", "write to a .glb")
            .in_file(output));
    }
    commit(base, base.gltf()?, Pending::write(output, |file| file.write_all(bytes))?, Vec::new(), force)
}

/// The asset itself if it is a glTF, or else a new GLB of it under the same path, with notes on what that changes.
pub(crate) fn as_gltf(asset: Asset) -> Result<(Asset, Vec<String>)> {
    if asset.document().is_some() {
        return Ok((asset, Vec::new()));
    }
    let (full, clips, notes) = in_full(&asset)?;
    let bytes = gltf::write_glb(&full.character, &clips).map_err(|error| error.in_file(&asset.path))?;
    Ok((Asset::from_bytes(&asset.path, bytes, Detail::Shape)?, [asset.notes, notes].concat()))
}

/// All that a new GLB needs of a character from another format, and notes on what it cannot hold.
fn in_full(base: &Asset) -> Result<(Asset, Vec<Clip>, Vec<String>)> {
    let full = Asset::open(&base.path, Detail::Look)?;
    let mut notes = vec!["The character is not a glTF, so it was converted: check its materials.".to_owned()];
    notes.extend(full.notes.iter().filter(|note| !base.notes.contains(note)).cloned());
    let unusable = full.character.images.iter().filter(|image| !gltf::can_embed(&image.bytes));
    notes.extend(
        unusable.map(|image| format!("The texture {} is left out: it is not PNG or JPEG.", image.name)),
    );
    full.clips().map(|clips| (full, clips, notes))
}

/// A character from another format has no exact GLB to extend, so it gets a new one, with its own clips first.
fn write_converted(base: &Asset, addition: &Addition, output: &Path, force: bool) -> Result<Vec<String>> {
    let (full, mut clips, mut notes) = in_full(base)?;
    for replaced in clips.extract_if(.., |own| addition.clips.iter().any(|clip| clip.name == own.name)) {
        notes.push(format!("Replaced the clip \"{}\".", replaced.name));
    }
    let extras: Vec<_> = clips.iter().map(|_| None).chain(addition.extras.iter().cloned()).collect();
    clips.extend_from_slice(addition.clips);
    stage(&gltf::new_glb(&full.character, &clips, &extras)?, output)?.commit(force).map(|()| notes)
}

/// The skins stay, since they mark the joints and hold the bind pose.
fn write_clips_only(base: &Asset, addition: &Addition, output: &Path, force: bool) -> Result<Vec<String>> {
    let Character { skeleton, skins, .. } = &base.character;
    let bare = Character { skeleton: skeleton.clone(), skins: skins.clone(), ..Character::default() };
    let mut clips = addition.clips.to_vec();
    let mut notes = Vec::new();
    for clip in &mut clips {
        if clip.channels.extract_if(.., |channel| channel.property == Property::Weights).count() > 0 {
            notes.push(format!("The morph weights of \"{}\" are left out: they need a mesh.", clip.name));
        }
    }
    stage(&gltf::new_glb(&bare, &clips, addition.extras)?, output)?.commit(force).map(|()| notes)
}
