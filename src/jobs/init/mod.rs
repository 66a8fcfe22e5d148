//! Writes a first recipe for some characters and clips.

mod casting;
mod characters;
mod combat;
mod names;
mod survey;
mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Serialize;

use super::build::{RECIPE_NAME, Slot};
use super::load::Asset;
use super::output::{check_extension, check_output, write_file};
use crate::Result;
use casting::Pick;
use combat::Deed;
use survey::Found;

/// Options of [`init`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct InitOptions {
    /// The recipe to write. By default `clipwright.toml` in the working folder.
    pub output: Option<PathBuf>,
    /// More characters, which share the clips. Each may be a folder of them.
    pub characters: Vec<PathBuf>,
    /// Replace a recipe that exists.
    pub force: bool,
}

/// What [`init`] wrote.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct InitReport {
    /// The recipe.
    pub output: PathBuf,
    /// Its characters, in order.
    pub characters: Vec<PlannedCharacter>,
    /// Its clips, and those of a character's own that fill a slot.
    pub clips: Vec<PlannedClip>,
    /// The clips that it does not have.
    pub left_out: Vec<LeftOut>,
    /// What the user should know, a sentence each.
    pub notes: Vec<String>,
}

/// One character of a new recipe.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct PlannedCharacter {
    /// Its name in the recipe.
    pub name: String,
    /// Its file, from the recipe's folder.
    pub file: String,
    /// The clip that is guessed to play each part in the runtime.
    pub slots: BTreeMap<String, String>,
    /// The recipe's clips that are for another kind of body.
    pub exclude: Vec<String>,
}

/// One clip of a new recipe.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct PlannedClip {
    /// Its name in the recipe.
    pub name: String,
    /// `FILE[::CLIP]`, from the recipe's folder. `None` for a clip that the character already has.
    pub from: Option<String>,
    /// The part that it is guessed to play in the runtime.
    pub slot: Option<String>,
    /// The keys that the recipe sets for it: `graft`, `loop`, `straighten` and `mirror`.
    pub flags: Vec<&'static str>,
    /// The second at which an attack lands, which the recipe marks with an `impact` event.
    pub impact_s: Option<f32>,
    /// The hit reaction or death that this one takes turns with.
    pub alternative_to: Option<String>,
}

/// A clip that a new recipe leaves out.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// `FILE[::CLIP]`, from the recipe's folder.
    pub from: String,
    /// Why.
    pub reason: String,
}

/// Looks at `character` and `clips`, each written `FILE[::CLIP]` or a folder, and writes a commented recipe.
///
/// `character` may be a folder of them, and a rigged file with no clip among `clips` is a character too.
/// Duplicates are left out, and the runtime's slots are guessed from measured speed and heading.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// let mut options = clipwright::InitOptions::default();
/// options.output = Some("hero.toml".into());
/// let report = clipwright::init("knight.rest.glb", &["moves.glb::idle", "moves.glb::walk"], &options)?;
/// assert_eq!(report.clips[1].slot.as_deref(), Some("walk"));
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn init(
    character: impl AsRef<Path>,
    clips: &[impl AsRef<str>],
    options: &InitOptions,
) -> Result<InitReport> {
    run(character.as_ref(), &clips.iter().map(|spec| spec.as_ref().to_owned()).collect::<Vec<_>>(), options)
}

fn run(character: &Path, specs: &[String], options: &InitOptions) -> Result<InitReport> {
    let recipe = options.output.clone().unwrap_or(RECIPE_NAME.into());
    check_extension(&recipe, &["toml"])?;
    let (bases, specs) = characters::open(character, &options.characters, specs)?;
    check_output(&recipe, options.force, bases.iter().map(|base| &base.path))?;
    let found = survey::survey(&bases, &specs)?;
    let casts: Vec<_> = (0..bases.len()).map(|character| casting::cast(&found, character)).collect();

    let from = |found: &Found| match &found.source {
        Some(place) => {
            let take = place.take.as_ref().map(|take| format!("::{take}"));
            names::relative(&recipe, &place.file) + &take.unwrap_or_default()
        }
        None => format!("{}::{}", names::relative(&recipe, &bases[found.users[0]].path), found.name),
    };
    let mut chosen = IndexMap::new();
    for (&slot, &part) in casts.iter().flatten() {
        chosen.entry(part).or_insert(Some(slot));
    }
    for clip in
        (0..found.len()).filter(|&clip| found[clip].source.is_some() && found[clip].left_out.is_none())
    {
        if chosen.keys().all(|part| part.clip != clip) {
            chosen.insert(Pick { clip, mirrored: false }, None);
        }
    }

    let mut namer = names::Namer::new(&found, &specs);
    let mut firsts: Vec<((Deed, &[usize]), String)> = Vec::new();
    let plan = |(&part, &slot): (&Pick, &Option<Slot>)| {
        let (found, flags) = (&found[part.clip], flags(&found[part.clip], slot, part.mirrored));
        let is_new = found.source.is_some() || part.mirrored;
        let name = if is_new { namer.name(found, slot, part.mirrored) } else { found.name.clone() };
        let flags = if is_new { flags } else { Vec::new() };
        let deed = found.deed().filter(|deed| is_new && matches!(deed, Deed::Hit | Deed::Death));
        let deed = deed.map(|deed| (deed, &found.users[..]));
        let alternative_to = firsts.iter().find(|first| Some(first.0) == deed).map(|first| first.1.clone());
        firsts.extend(deed.map(|deed| (deed, name.clone())));
        let (from, impact_s) = (is_new.then(|| from(found)), impact_s(found, slot));
        PlannedClip { name, from, slot: slot.map(Slot::key), flags, impact_s, alternative_to }
    };
    let left_out =
        found.iter().filter_map(|found| Some(LeftOut { reason: found.left_out.clone()?, from: from(found) }));
    let (clips, mut taken): (Vec<PlannedClip>, _) = (chosen.iter().map(plan).collect(), Vec::new());
    let character = |(at, base): (usize, &Asset)| {
        let stem = names::slug(
            &casting::words(&base.path.file_stem().unwrap_or_default().to_string_lossy()),
            "hero",
        );
        let mut numbered = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        taken.extend(numbered.find(|name| !taken.contains(name)));
        let name_of = |part: &Pick| chosen.get_index_of(part).map(|index| clips[index].name.clone());
        let others = chosen
            .keys()
            .zip(&clips)
            .filter(|(part, clip)| clip.from.is_some() && !found[part.clip].users.contains(&at));
        PlannedCharacter {
            name: taken[at].clone(),
            file: names::relative(&recipe, &base.path),
            slots: casts[at].iter().filter_map(|(slot, part)| Some((slot.key(), name_of(part)?))).collect(),
            exclude: others.map(|(_, clip)| clip.name.clone()).collect(),
        }
    };
    let characters: Vec<_> = bases.iter().enumerate().map(character).collect();
    let idle_less = characters.iter().filter(|character| !character.slots.contains_key("idle"));
    let notes = idle_less
        .map(|character| {
            format!("no clip looks like an idle for \"{}\", and the runtime needs one", character.name)
        })
        .collect();
    let report =
        InitReport { output: recipe.clone(), characters, clips, left_out: left_out.collect(), notes };
    write_file(&recipe, text::recipe(&report).as_bytes(), options.force)?;
    Ok(report)
}

/// To a hundredth of a second. Only a clip that is retargeted can be given an event.
fn impact_s(found: &Found, slot: Option<Slot>) -> Option<f32> {
    let can_mark = slot.is_none() && found.source.as_ref().is_some_and(|place| place.can_retarget);
    match found.deed() {
        Some(Deed::Attack(time)) if can_mark => Some((100.0 * time + 1e-3).floor() / 100.0),
        _ => None,
    }
}

fn flags(found: &Found, slot: Option<Slot>, mirrored: bool) -> Vec<&'static str> {
    let can = |ability: fn(&survey::Place) -> bool| found.source.as_ref().is_none_or(ability);
    let can_edit = can(|place| place.can_retarget);
    let cut =
        can_edit && !found.facts.looping && slot.is_some_and(|slot| slot.is_gait() || slot == Slot::Idle);
    // Raw mocap also veers.
    let straighten = cut && slot.is_some_and(Slot::is_gait);
    let graft = can(|place| place.can_graft) && !cut && !mirrored && impact_s(found, slot).is_none();
    let flags = [(graft, "graft"), (cut, "loop"), (straighten, "straighten"), (mirrored, "mirror")];
    flags.into_iter().filter_map(|(set, flag)| set.then_some(flag)).collect()
}
