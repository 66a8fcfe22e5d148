//! Adds clips to a file, after everything that it holds.

use std::collections::BTreeSet;

use super::draft::Draft;
use super::scene::NodeJson;
use super::store::Store;
use super::tail::{Reader, Samplers, Tail};
use super::write::set_transform;
use super::{Document, Glb, keys, pack};
use crate::formats::Neighbours;
use crate::rig::{Clip, Property};
use crate::{Error, Result};

pub(crate) struct Addition<'a> {
    /// Their channels address the base's nodes.
    pub clips: &'a [Clip],
    /// The JSON of further `extras`, for as many clips as this has entries.
    pub extras: &'a [Option<String>],
    /// Whether a clip takes the place of the animation that has its name.
    pub replace: bool,
}

impl Addition<'_> {
    /// The names of the animations that make way, if the base has them.
    pub fn replaced(&self) -> Vec<String> {
        self.clips.iter().filter(|_| self.replace).map(|clip| clip.name.clone()).collect()
    }
}

/// The base with the clips added, and a note for each thing in it that had to change.
pub(crate) fn append<'a>(
    base: &'a Document,
    addition: &Addition,
    neighbours: Neighbours,
) -> Result<(Glb<'a>, Vec<String>)> {
    let (replaced, names) =
        (addition.replaced(), if addition.replace { base.clip_names() } else { Vec::new() });
    let tail = Tail::of(base, &replaced);
    let (mut draft, mut notes) =
        tail.map_or_else(|| reopen(base, neighbours), |tail| Ok((without(base, tail), Vec::new())))?;
    let mut store = Store::after(&draft);
    if let Some(tail) = tail {
        let dies = |index: usize| replaced.contains(&names[index]) && !names[..index].contains(&names[index]);
        let reader = Reader::new(base, tail)?;
        for index in (0..names.len()).filter(|&index| !dies(index) && tail.holds(base, index)) {
            let mut moved = |accessor: usize, is_times: bool| match accessor < tail.accessors {
                true => Ok(accessor),
                false => reader.track(accessor, is_times).map(|track| store.add(track)),
            };
            draft.edit("animations", index, |animation| {
                let mut objects = animation.objects("samplers")?;
                for (object, old) in
                    objects.iter_mut().zip(base.json.get::<Samplers>("animations", index)?.samplers)
                {
                    object.set("input", moved(old.input, true)?);
                    object.set("output", moved(old.output, false)?);
                }
                animation.set("samplers", objects);
                Ok(())
            })?;
        }
    }
    let animations = keys::animations(&mut store, draft.count("nodes"), addition.clips, addition.extras)?;
    store.write(&mut draft)?;
    for (clip, animation) in addition.clips.iter().zip(animations) {
        match names.iter().position(|name| *name == clip.name) {
            Some(index) => {
                draft.list("animations")[index] = animation.into();
                notes.push(format!("Replaced the clip \"{}\".", clip.name));
            }
            None => drop(draft.push("animations", animation)),
        }
    }
    notes.extend(split_matrices(&mut draft, base, addition.clips)?);
    Ok((draft.finish(base.other_chunks())?, notes))
}

/// A draft that holds all of `base`, and a note for each image that could not be packed into it.
pub(super) fn reopen<'a>(base: &'a Document, neighbours: Neighbours) -> Result<(Draft<'a>, Vec<String>)> {
    let mut draft = Draft::of(&base.json);
    if base.is_packed() {
        draft.store(base.bin());
        return Ok((draft, Vec::new()));
    }
    pack::buffers(&mut draft, base)?;
    pack::images(&mut draft, base, neighbours).map(|notes| (draft, notes))
}

/// A draft that holds all of `base` that comes before its tail.
fn without(base: &Document, tail: Tail) -> Draft<'_> {
    let mut draft = Draft::of(&base.json);
    draft.store(&base.bin()[..tail.bytes]);
    tail.lists().into_iter().for_each(|(list, length)| draft.list(list).truncate(length));
    draft
}

/// glTF forbids `matrix` on an animated node, so each becomes the equal translation, rotation and scale.
fn split_matrices(draft: &mut Draft, base: &Document, clips: &[Clip]) -> Result<Option<String>> {
    let channels = clips.iter().flat_map(|clip| &clip.channels);
    let moved: BTreeSet<_> = channels
        .filter(|channel| channel.property != Property::Weights)
        .map(|channel| channel.node)
        .collect();
    let mut rewritten = Vec::new();
    for node in moved {
        let json: NodeJson = base.json.get("nodes", node)?;
        if json.matrix.is_none() {
            continue;
        }
        let rest = json.rest();
        let name = json.name.clone().unwrap_or(format!("#{node}"));
        if !json.has_matrix(&rest.matrix()) {
            return Err(Error::new(
                format!("{name} cannot be animated: its matrix is sheared, which glTF does not allow"),
                "apply that node's scale in your modelling tool, and export again",
            ));
        }
        draft.edit("nodes", node, |object| {
            ["matrix", "translation", "rotation", "scale"].iter().for_each(|key| object.remove(key));
            set_transform(object, &rest);
            Ok(())
        })?;
        rewritten.push(name);
    }
    Ok((!rewritten.is_empty()).then(|| {
        format!(
            "Rewrote the matrix of {} as an equal translation, rotation and scale, as glTF requires of animated nodes.",
            rewritten.join(", ")
        )
    }))
}
