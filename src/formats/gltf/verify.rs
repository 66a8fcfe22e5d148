//! Checks that a GLB still holds its base untouched.
//!
//! It shares the readers with the rest of this module, and nothing with the code that appends.

use std::collections::HashSet;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use serde_json::Value;

use super::animation::Targets;
use super::container::Layout;
use super::document::{View, json_text};
use super::json::{Json, Member};
use super::material::ImageJson;
use super::scene::NodeJson;
use super::tail::Tail;
use super::{Document, damaged, meshopt, uri};
use crate::Result;
use crate::formats::Neighbours;
use crate::rig::Property;

/// The lists that may grow at their end.
const GROWING: [&str; 4] = ["accessors", "animations", "bufferViews", "buffers"];
/// Those that may too, where every new node is an equipped prop.
const OF_PROPS: [&str; 6] = ["images", "materials", "meshes", "nodes", "samplers", "textures"];
const EXTENSIONS: [&str; 2] = ["extensionsUsed", "extensionsRequired"];

/// One sentence for each promise of appending that `written` breaks, and none if it keeps them all.
///
/// Animations named in `replaced` may differ, and the keys that shared a tail with them may have moved.
/// `neighbours` are the base's. The binary data is streamed,
/// so that a large file is never in memory twice. It is an error if `written` is no GLB at all.
pub(crate) fn broken_promises(
    base: &Document,
    written: &mut (impl Read + Seek),
    replaced: &[String],
    neighbours: Neighbours,
) -> Result<Vec<String>> {
    let layout = Layout::read(written)?;
    let mut text = vec![0; layout.json.len()];
    let read =
        written.seek(SeekFrom::Start(layout.json.start as u64)).and_then(|_| written.read_exact(&mut text));
    read.map_err(|error| damaged(format!("it cannot be read: {error}")))?;
    let json = Json::parse(json_text(text))?;
    let bin = layout.bin.unwrap_or_default();
    let tail = Tail::of(base, replaced);
    let mut pair = Pair { base, json: &json, file: written, bin, replaced, tail, neighbours, animated: None };

    let mut broken = Vec::new();
    let original = if base.is_packed() { base.bin() } else { base.buffer(0).unwrap_or_default() };
    let original = tail.map_or(original, |tail| &original[..tail.bytes]);
    if let Some(at) = pair.first_difference(pair.bin.clone(), original) {
        broken.push(format!("the original binary data is changed or cut short at byte {at}"));
    }
    let others = base.other_chunks();
    if layout.others.len() != others.len() || pair.first_difference(layout.others, others).is_some() {
        broken.push("the chunks after the binary data are changed".to_owned());
    }
    broken.extend(pair.changed_members());
    broken.extend(pair.misplaced_views());
    broken.extend(pair.changed_keys()?);
    Ok(broken)
}

struct Pair<'a, R> {
    base: &'a Document,
    /// Of the written file, as are `file` and `bin`.
    json: &'a Json,
    file: &'a mut R,
    bin: Range<usize>,
    replaced: &'a [String],
    /// Of the base, where it may have been written anew.
    tail: Option<Tail>,
    neighbours: Neighbours<'a>,
    /// The nodes that its animations move, found when first needed.
    animated: Option<HashSet<usize>>,
}

/// Equal as JSON, but for these members.
fn same(old: &str, new: &str, except: &[&str]) -> bool {
    let parse = |text: &str| {
        let mut value: Value = serde_json::from_str(text).ok()?;
        for (holder, key) in except.iter().map(|path| path.rsplit_once('/').unwrap_or(("", path))) {
            value.pointer_mut(holder).and_then(Value::as_object_mut).and_then(|object| object.remove(key));
        }
        Some(value)
    };
    old == new || parse(old).is_some_and(|old| Some(old) == parse(new))
}

/// Whether one list of names starts with another.
fn is_extended(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| serde_json::from_str::<Vec<String>>(text).ok());
    old.zip(new).is_some_and(|(old, new)| new.starts_with(&old))
}

impl<R: Read + Seek> Pair<'_, R> {
    /// Where `within`, a part of the written file, stops starting with `expected`.
    fn first_difference(&mut self, within: Range<usize>, expected: &[u8]) -> Option<usize> {
        const BLOCK: usize = 1 << 16;
        let present = &expected[..expected.len().min(within.len())];
        let mut block = vec![0; BLOCK.min(present.len())];
        let placed = self.file.seek(SeekFrom::Start(within.start as u64)).is_ok();
        for (index, expected) in present.chunks(BLOCK).enumerate() {
            let found = &mut block[..expected.len()];
            if !placed || self.file.read_exact(found).is_err() || found != expected {
                return Some(index * BLOCK + found.iter().zip(expected).take_while(|(a, b)| a == b).count());
            }
        }
        (present.len() < expected.len()).then_some(present.len())
    }

    fn holds(&mut self, (buffer, offset, length): (usize, usize, usize), expected: &[u8]) -> bool {
        let within = self.bin.start.saturating_add(offset).min(self.bin.end)..self.bin.end;
        buffer == 0 && length == expected.len() && self.first_difference(within, expected).is_none()
    }

    /// How many objects of one of the base's lists must stay.
    fn kept(&self, list: &str) -> usize {
        let shortened = self.tail.iter().flat_map(Tail::lists).find(|(own, _)| *own == list);
        shortened.map_or(self.base.json.count(list), |(_, length)| length)
    }

    fn new_views(&self) -> Range<usize> {
        self.kept("bufferViews")..self.json.count("bufferViews")
    }

    fn may_grow(&self, list: &str) -> bool {
        let mut new = self.base.json.count("nodes")..self.json.count("nodes");
        let is_prop = |node| {
            self.json
                .get("nodes", node)
                .and_then(|json: NodeJson| json.equipment())
                .is_ok_and(|e| e.is_some())
        };
        let is_compressed =
            |view| self.json.get("bufferViews", view).is_ok_and(|view: View| view.compressed().is_some());
        GROWING.contains(&list)
            || EXTENSIONS.contains(&list) && self.new_views().any(is_compressed)
            || (OF_PROPS.contains(&list) || EXTENSIONS.contains(&list)) && !new.is_empty() && new.all(is_prop)
    }

    fn changed_members(&mut self) -> Vec<String> {
        let (base, json) = (self.base, self.json);
        let mut written: Vec<_> = json.members().collect();
        let mut broken = Vec::new();
        for (key, old) in base.json.members() {
            let new = written.iter().position(|(other, _)| *other == key).map(|at| written.swap_remove(at).1);
            match (old, new) {
                (Member::List(old), Some(Member::List(new))) => {
                    broken.extend(self.changed_list(key, &old[..self.kept(key)], &new))
                }
                (Member::Whole(old), Some(Member::Whole(new))) if same(old, new, &[]) => {}
                (Member::Whole(old), Some(Member::Whole(new)))
                    if self.may_grow(key) && is_extended(old, new) => {}
                (_, Some(_)) => broken.push(format!("\"{key}\" is changed")),
                (_, None) => broken.push(format!("\"{key}\" is gone")),
            }
        }
        let added = written.iter().map(|(key, _)| key).filter(|key| !self.may_grow(key));
        broken.extend(added.map(|key| format!("\"{key}\" is new")));
        broken
    }

    fn changed_list(&mut self, list: &str, old: &[&str], new: &[&str]) -> Option<String> {
        if list == "buffers" && !self.base.is_packed() {
            // Packing joins them. Their data is compared view by view.
            return None;
        }
        if new.len() < old.len() || (new.len() > old.len() && !self.may_grow(list)) {
            return Some(format!("there are {} {list}, where there were {}", new.len(), old.len()));
        }
        // An unchanged view of another buffer would point at other data once that buffer is packed.
        let moved = list == "bufferViews" && !self.base.is_packed() && self.base.json.count("buffers") > 1;
        let mut changed = (0..old.len()).filter(|&index| {
            let (old, new) = (old[index], new[index]);
            (moved || old != new) && !self.allows(list, index, old, new).unwrap_or(false)
        });
        let first = changed.next()?;
        let more = changed.count();
        let name = self.base.json.name(list, first);
        let name = name.map(|name| format!(" (\"{name}\")")).unwrap_or_default();
        let more = if more > 0 { format!(", and so are {more} more") } else { String::new() };
        Some(format!("{list}[{first}]{name} is changed{more}"))
    }

    /// Whether an object is unchanged in meaning, or changed in one of the documented ways.
    fn allows(&mut self, list: &str, index: usize, old: &str, new: &str) -> Result<bool> {
        let packing = !self.base.is_packed();
        Ok(match list {
            "bufferViews" if packing => self.is_moved_view(index, old, new)?,
            _ if same(old, new, &[]) => true,
            "buffers" => index == 0 && same(old, new, &["byteLength"]),
            "images" if packing => self.is_packed_image(index, old, new)?,
            "animations" => {
                let name = self.base.json.name(list, index);
                name == self.json.name(list, index) && name.is_some_and(|name| self.replaced.contains(&name))
                    || self.tail.is_some_and(|tail| tail.holds(self.base, index))
                        && same(old, new, &["samplers"])
            }
            "nodes" => {
                let (before, after): (NodeJson, NodeJson) =
                    (self.base.json.get(list, index)?, self.json.get(list, index)?);
                let first_new = self.base.json.count("nodes");
                let gained = after.children.strip_prefix(&before.children[..]);
                let is_split = before.matrix.is_some() && after.matrix.is_none();
                gained.is_some_and(|gained| gained.iter().all(|&child| child >= first_new))
                    && (same(old, new, &["children"])
                        || is_split
                            && before.has_matrix(&after.local_matrix())
                            && same(old, new, &["children", "matrix", "translation", "rotation", "scale"])
                            && self.is_animated(index))
            }
            _ => false,
        })
    }

    fn is_animated(&mut self, node: usize) -> bool {
        let find = || {
            let animations: Vec<Targets> = self.json.all("animations").unwrap_or_default();
            let targets = animations.iter().flat_map(Targets::keyed);
            targets.filter(|(_, property)| *property != Property::Weights).map(|(node, _)| node).collect()
        };
        self.animated.get_or_insert_with(find).contains(&node)
    }

    fn is_moved_view(&mut self, index: usize, old: &str, new: &str) -> Result<bool> {
        let inner = |key| meshopt::EXTENSIONS.map(|name| format!("/extensions/{name}/{key}"));
        let inner = [inner("buffer"), inner("byteOffset")];
        let positions = inner.as_flattened().iter().map(String::as_str).chain(["buffer", "byteOffset"]);
        let (buffer, offset, length) = self.base.json.get::<View>("bufferViews", index)?.stored();
        let data = self.base.buffer(buffer).and_then(|data| data.get(offset..)?.get(..length));
        let place = self.json.get::<View>("bufferViews", index)?.stored();
        Ok(same(old, new, &positions.collect::<Vec<_>>()) && data.is_some_and(|data| self.holds(place, data)))
    }

    fn is_packed_image(&mut self, index: usize, old: &str, new: &str) -> Result<bool> {
        let (before, after): (ImageJson, ImageJson) =
            (self.base.json.get("images", index)?, self.json.get("images", index)?);
        let (Some(source), None, Some(view)) = (before.uri, after.uri, after.buffer_view) else {
            return Ok(false);
        };
        let view: View = self.json.get("bufferViews", view)?;
        Ok(same(old, new, &["uri", "bufferView", "mimeType"])
            && before.mime_type.is_none_or(|kind| Some(kind) == after.mime_type)
            && self.holds(
                (view.buffer, view.byte_offset, view.byte_length),
                &uri::fetch(&source, self.neighbours)?,
            ))
    }

    fn misplaced_views(&self) -> Option<String> {
        let declared = self.json.get::<Value>("buffers", 0).ok().and_then(|json| json["byteLength"].as_u64());
        let declared = declared.unwrap_or(0) as usize;
        if declared > self.bin.len() {
            return Some(format!(
                "buffers[0] claims {declared} bytes, and the file holds {}",
                self.bin.len()
            ));
        }
        let is_inside = |view: View| {
            let (buffer, offset, length) = view.stored();
            buffer == 0 && offset.saturating_add(length) <= declared && view.byte_stride.is_none()
        };
        let misplaced =
            self.new_views().find(|&index| !self.json.get("bufferViews", index).is_ok_and(is_inside))?;
        Some(format!("the new bufferViews[{misplaced}] has a stride, or is not inside buffer 0"))
    }

    /// Keys that have moved are decoded from both files, for which the written one is read whole.
    fn changed_keys(&mut self) -> Result<Option<String>> {
        let names = self.base.clip_names();
        let has_moved = |&index: &usize| {
            !self.replaced.contains(&names[index])
                && self.tail.is_some_and(|tail| tail.holds(self.base, index))
        };
        let moved: Vec<_> = (0..names.len()).filter(has_moved).collect();
        if moved.is_empty() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        let read = self.file.rewind().and_then(|()| self.file.read_to_end(&mut bytes));
        read.map_err(|error| damaged(format!("it cannot be read: {error}")))?;
        let written = Document::parse(bytes, self.neighbours)?;
        let differs = |&index: &usize| {
            index >= written.json.count("animations") || self.base.clip(index) != written.clip(index)
        };
        Ok(moved
            .into_iter()
            .find(differs)
            .map(|index| format!("the keys of \"{}\" are changed", names[index])))
    }
}
