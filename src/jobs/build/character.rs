//! Builds one character onto the stage: its GLB, its config module and its exports.

use std::collections::{BTreeMap, HashSet};

use super::cache::{content_key, key};
use super::clips::{NewClips, Order};
use super::folder::Folder;
use super::page::{self, Pictures};
use super::plan::file_stem;
use super::recipe::Slot;
use super::sounds::Prepared;
use super::{BuiltCharacter, BuiltClip, Made, config, exports, slots};
use crate::jobs::graft::measure_on;
use crate::jobs::nodes::node_names;
use crate::jobs::output::append;
use crate::jobs::spec::matching;
use crate::measure::source_rig::SourceRig;
use crate::measure::turn::turn_deg;
use crate::rig::Clip;
use crate::{ClipFacts, MapReport, Result};

pub(super) struct Built {
    pub report: BuiltCharacter,
    pub pictures: Pictures,
    pub failures: Vec<String>,
}

/// A character with all its clips.
pub(super) struct Dressed<'a> {
    pub name: &'a str,
    /// The name of its GLB.
    pub model: &'a str,
    /// The new ones first. Each has its facts.
    pub clips: &'a [&'a Clip],
    pub slots: &'a BTreeMap<Slot, &'a Clip>,
    /// Those whose facts are not in the GLB.
    pub unstored: &'a [Clip],
    /// The names of the nodes that the recipe ignores.
    pub ignored: &'a [&'a str],
}

pub(super) fn build(order: Order, folder: &Folder, sounds: &BTreeMap<&str, Prepared>) -> Result<Built> {
    let actor = order.actor;
    let (plan, name, base, body) = (actor.plan, actor.name, &actor.base, actor.body.as_ref().ok());
    let NewClips { clips: new, entries, hidden, checks, mut notes } =
        order.make(actor.open_mount(&folder.stage)?.as_ref())?;
    let own = actor.own.iter().filter(|own| new.iter().all(|new| new.name != own.name)).cloned();
    let (stored, mut unstored): (Vec<_>, Vec<_>) = own.partition(|clip| clip.facts.is_some());
    if !unstored.is_empty() {
        let key = key(("facts", actor.key, unstored.iter().map(|clip| &clip.name).collect::<Vec<_>>()));
        let measure = || {
            measure_on(&base.character, body, &mut unstored);
            Ok(unstored.iter().map(|clip| clip.facts.clone()).collect::<Vec<_>>())
        };
        let facts = actor.project.cache.get_or(key, measure)?;
        unstored.iter_mut().zip(facts).for_each(|(clip, facts)| clip.facts = facts);
    }
    let clips: Vec<_> = new.iter().chain(&stored).chain(&unstored).collect();
    let turn = |clip: &Clip| {
        body.map_or(0.0, |body| turn_deg(&SourceRig::new(&base.character, body, &[clip]).capture(clip)))
    };
    let mut dropped = Vec::new();
    let slots = slots::fill(plan, name, &clips, turn, [&mut notes, &mut dropped])?;
    let nodes = node_names(&base.character);
    let ignored = actor.entry.ignore.iter().flat_map(|pattern| matching(pattern, &nodes));
    let ignored: Vec<_> = ignored.map(|node| nodes[node]).filter(|name| !name.is_empty()).collect();

    let stem = file_stem(name);
    let (model, config) = (format!("{stem}.glb"), format!("{stem}.config.ts"));
    let module = config::module(
        plan,
        &Dressed {
            name,
            model: &model,
            clips: &clips,
            slots: &slots,
            unstored: &unstored,
            ignored: &ignored,
        },
        sounds,
    )?;
    match &module {
        Some(text) => folder.prepare(&config, text.as_bytes())?,
        None if let Some(slot) = slots.keys().find(|&&slot| slots::given(plan, name, slot).is_some()) => dropped.push(format!(
            "The slot `{}` of \"{name}\" is in no config module, since the runtime needs an idle: name one under `[slots]`.", slot.key()
        )),
        None => notes.push(
            "there is no config module, since the runtime needs an idle: name one under `[slots]`".to_owned(),
        ),
    }
    let write = || {
        let extras: Vec<_> = entries.iter().map(|entry| entry.extras.clone()).collect();
        let notes = append((base, body), &new, &extras, &folder.stage.join(&model), &actor.options.output)?;
        exports::stage(actor, folder).map(|exports| (notes, exports))
    };
    let mut seen = HashSet::new();
    let keyed = new.iter().zip(entries.iter().map(|entry| entry.key));
    let slotted =
        slots.values().filter(|clip| new.iter().all(|new| new.name != clip.name) && seen.insert(&clip.name));
    let shown: Vec<_> = keyed.chain(slotted.map(|&clip| (clip, content_key(clip)))).collect();
    let (written, pictures) = rayon::join(write, || page::draw(actor, &hidden, &shown, &checks));
    let (mut more, exports) = written?;
    for exported in exports {
        more.extend(exported.notes);
        dropped.extend(exported.failures);
    }

    let sources = entries.into_iter().map(|entry| (entry.made, entry.source));
    let sources = sources.chain(std::iter::repeat((Made::Own, plan.home.key(&base.path))));
    let built = clips.iter().zip(sources).map(|(clip, (made, source))| BuiltClip {
        name: clip.name.clone(),
        made,
        source,
        duration_s: clip.duration(),
        facts: ClipFacts { body: None, more: BTreeMap::new(), ..clip.facts.clone().unwrap_or_default() },
    });
    let key = |file: &str| plan.home.key(&folder.path.join(file));
    let report = BuiltCharacter {
        name: name.to_owned(),
        model: key(&model),
        config: module.map(|_| key(&config)),
        map: body.map(|body| MapReport::new(base, body)),
        slots: slots.iter().map(|(slot, clip)| (slot.key(), clip.name.clone())).collect(),
        clips: built.collect(),
        checks,
        notes: [base.notes.clone(), notes, more].concat(),
    };
    Ok(Built { report, pictures: pictures?, failures: dropped })
}
