//! Builds one character onto the stage: its GLB, its config module and its exports.

use std::collections::{BTreeMap, HashSet};

use super::batches::open_batches;
use super::clips::{Actor, NewClips};
use super::folder::Folder;
use super::page::{self, Pictures};
use super::plan::{Plan, file_stem};
use super::recipe::{Slot, Target};
use super::sounds::Prepared;
use super::{BuiltCharacter, BuiltClip, Made, config, slots};
use crate::formats::Detail;
use crate::jobs::equip::spec::Spec;
use crate::jobs::equip::{self, Armed};
use crate::jobs::graft::measure_on;
use crate::jobs::load::Asset;
use crate::jobs::map::Maps;
use crate::jobs::nodes::{ignored_meshes, node_names};
use crate::jobs::output::{append_with_extras, as_gltf};
use crate::jobs::rig::Rig;
use crate::jobs::spec::matching;
use crate::measure::source_rig::SourceRig;
use crate::measure::turn::turn_deg;
use crate::rig::Clip;
use crate::{ClipFacts, Engine, Error, ExportOptions, MapReport, OutputOptions, Result};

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

pub(super) fn build(
    plan: &Plan,
    name: &str,
    folder: &Folder,
    sounds: &BTreeMap<&str, Prepared>,
) -> Result<Built> {
    let (actor, batches) = rayon::join(|| open(plan, name), || open_batches(plan, name));
    let mut actor = actor?;
    let NewClips { clips: new, sources, extras, hidden, checks, mut notes } =
        actor.make(&batches?, actor.open_mount(&folder.stage)?.as_ref())?;
    let own =
        std::mem::take(&mut actor.own).into_iter().filter(|own| new.iter().all(|new| new.name != own.name));
    let (stored, mut unstored): (Vec<_>, Vec<_>) = own.partition(|clip| clip.facts.is_some());
    let (base, body) = (&actor.base, actor.body.as_ref().ok());
    if !unstored.is_empty() {
        measure_on(&base.character, body, &mut unstored);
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
        let options = OutputOptions { replace: actor.entry.replace, ..OutputOptions::default() };
        let mut notes = append_with_extras(base, &new, &extras, &folder.stage.join(&model), &options)?;
        export(plan, name, folder, &mut notes).map(|failures| (notes, failures))
    };
    let mut seen = HashSet::new();
    let shown: Vec<_> =
        new.iter().chain(slots.values().copied()).filter(|clip| seen.insert(&clip.name)).collect();
    let (written, pictures) =
        rayon::join(write, || page::draw(&base.character, body, &hidden, &shown, &checks));
    let (more, failures) = written?;

    let sources = sources.into_iter().chain(std::iter::repeat((Made::Own, plan.home.key(&base.path))));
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
    Ok(Built { report, pictures: pictures?, failures: [dropped, failures].concat() })
}

fn open<'a>(plan: &'a Plan, name: &'a str) -> Result<Actor<'a>> {
    let entry = &plan.recipe.characters[name];
    let maps = plan.maps_of(name)?.with_armature(entry.armature.as_deref());
    let base = armed(plan, name, Asset::open(&plan.home.path(&entry.file), Detail::Look)?, &maps)?;
    let (mut body, own) = rayon::join(|| maps.character(&base, &[]), || base.clips());
    let ignored = ignored_meshes(&base.character, body.as_ref().ok(), &entry.ignore)
        .map_err(|error| plan.refuse(&["characters", name, "ignore"], error.cause(), error.help()))?;
    let rig = match (&mut body, &entry.rig) {
        (Ok(body), Some(file)) => Some(Rig::read(
            &plan.home.path(file),
            &base.character,
            body,
            &ignored,
            entry.bake != Some(false),
        )?),
        (Err(error), rig) if rig.is_some() || entry.map.is_some() => return Err(error.clone()),
        _ => None,
    };
    Ok(Actor { plan, name, entry, own: own?, base, body, rig, ignored })
}

/// The character with the props that its entry gives it. Its notes say what was guessed.
fn armed(plan: &Plan, name: &str, base: Asset, maps: &Maps) -> Result<Asset> {
    let entry = &plan.recipe.characters[name];
    if entry.equip.is_empty() {
        return Ok(base);
    }
    let at_line = |error: Error| match error.file() {
        Some(_) => error,
        None => plan.refuse(&["characters", name, "equip"], error.cause(), error.help()),
    };
    let spec = |text: &String| {
        equip::spec::parse(text)
            .map(|spec| Spec { path: plan.home.path(&spec.path.to_string_lossy()), ..spec })
    };
    let specs = entry.equip.iter().map(spec).collect::<Result<Vec<_>>>().map_err(at_line)?;
    let (base, converted) = as_gltf(base)?;
    // The entry may also hide a prop that it adds.
    let own =
        entry.ignore.iter().filter(|pattern| !matching(pattern, &node_names(&base.character)).is_empty());
    let Armed { bytes, props, notes } =
        equip::arm(&base, &maps.humanoid(&base, "`equip`")?, &specs, &own.cloned().collect::<Vec<_>>())?;
    let mut armed = Asset::from_bytes(&base.path, bytes, Detail::Look)?;
    armed.notes.extend(
        converted.into_iter().chain(notes).chain(props.iter().map(|prop| format!("equipped {prop}"))),
    );
    Ok(armed)
}

/// Returns a sentence for each export that failed its read-back.
fn export(plan: &Plan, name: &str, folder: &Folder, notes: &mut Vec<String>) -> Result<Vec<String>> {
    let (exports, mut failures) = (&plan.recipe.characters[name].export, Vec::new());
    let staged = |extension: &str| folder.stage.join(format!("{}.{extension}", file_stem(name)));
    for (index, export) in exports.iter().enumerate() {
        let refuse = |cause: &str, help: &str| {
            plan.refuse(&["characters", name, "export", &index.to_string()], cause, help)
        };
        if exports[..index].iter().any(|earlier| earlier.engine == export.engine) {
            return Err(refuse("there are two exports for this engine", "keep one"));
        }
        let (engine, extension) = match export.engine {
            Target::Unreal => (Engine::Unreal, "fbx"),
            Target::Godot => (Engine::Godot, "godot.glb"),
        };
        let options =
            ExportOptions { clips: export.clips.clone(), fps: export.fps, split: export.split, force: false };
        let report = crate::export(staged("glb"), staged(extension), engine, &options)
            .map_err(|error| refuse(error.cause(), error.help()))?;
        notes.extend(report.notes.iter().map(|note| format!("for {engine:?}: {note}")));
        failures.extend(report.read_back.filter(|_| !report.passed).map(|errors| {
            let off = errors.joint_error_cm.max(errors.vertex_error_cm);
            format!(
                "The FBX of \"{name}\" was not written: read back, it is {off:.2} cm off, at {}.",
                errors.worst
            )
        }));
    }
    Ok(failures)
}
