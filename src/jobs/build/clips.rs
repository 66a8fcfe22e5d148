//! Makes and checks a character's new clips in memory: retargets, grafts, and then moves over any of those.

use std::collections::HashSet;
use std::path::Path;

use rayon::prelude::*;

use super::inputs::{is_built_in, is_spec};
use super::plan::Plan;
use super::recipe::{self, Slot};
use super::{Made, slots};
use crate::checks::{self, Origin, Setup, Source};
use crate::formats::Detail;
use crate::jobs::add::convert::{self, Converted, Sources, one_performance};
use crate::jobs::contact::{author_move, read_move};
use crate::jobs::graft::{measure_on, transplant};
use crate::jobs::load::{self, Asset, Pick, in_order};
use crate::jobs::nodes::node_names;
use crate::jobs::rig::Rig;
use crate::measure::performer::Performer;
use crate::motion::root;
use crate::rig::{Body, Clip};
use crate::{AddOptions, Checks, ContactOptions, Edits, Error, Result};

/// One character, opened.
pub(super) struct Actor<'a> {
    pub plan: &'a Plan<'a>,
    pub name: &'a str,
    pub entry: &'a recipe::Character,
    pub base: Asset,
    /// Grafts need none.
    pub body: Result<Body>,
    pub rig: Option<Rig>,
    /// Meshes that the recipe ignores, by index.
    pub ignored: Vec<usize>,
    /// The clips that its file has.
    pub own: Vec<Clip>,
}

/// The new clips, in the recipe's order.
pub(super) struct NewClips {
    pub clips: Vec<Clip>,
    /// How each was made, and from what.
    pub sources: Vec<(Made, String)>,
    /// The `extras` that each graft brings along.
    pub extras: Vec<Option<String>>,
    /// Meshes that do not count, by index.
    pub hidden: Vec<usize>,
    pub checks: Checks,
    pub notes: Vec<String>,
}

struct New<'a> {
    clip: Clip,
    made: Made,
    source: String,
    origin: Origin<'a>,
    extras: Option<String>,
}

/// Clips that are retargeted with the same options. Picks past the named ones are included under their own names.
pub(super) struct Batch<'a> {
    options: AddOptions,
    named: Vec<(&'a str, Edits)>,
    sources: Sources,
}

/// Names one clip, or else is refused.
fn lone_spec(plan: &Plan, name: &str, clip: &recipe::Clip) -> String {
    format!("{}=>{}", plan.home.spec(clip.from.as_deref().unwrap_or_default()), name.replace("=>", "="))
}

/// A refusal that speaks of the command line, in a recipe's terms.
fn reworded(error: Error) -> Error {
    match error.file().filter(|_| error.help().contains("--prefix")) {
        Some(file) => Error::new(error.cause(), "pick one with FILE::CLIP, or take them all with `include`")
            .in_file(file),
        None => error,
    }
}

pub(super) fn open_batches<'a>(plan: &'a Plan, character: &str) -> Result<Vec<Batch<'a>>> {
    let (entry, home) = (&plan.recipe.characters[character], plan.home);
    let plain = recipe::Clip::default();
    let terms = |clip: &recipe::Clip| {
        (
            clip.root.or(plan.recipe.root).unwrap_or_default(),
            clip.plant == Some(false),
            clip.source_pose.clone(),
        )
    };
    let mut groups = vec![(terms(&plain), Vec::new())];
    for (name, clip) in
        plan.clips_of(character).into_iter().filter(|(_, clip)| clip.from.is_some() && !clip.graft)
    {
        match groups.iter_mut().find(|(shared, _)| *shared == terms(clip)) {
            Some((_, clips)) => clips.push((name, clip)),
            None => groups.push((terms(clip), vec![(name, clip)])),
        }
    }
    let mut batches = Vec::new();
    for (index, ((root, no_plant, source_pose), clips)) in groups.into_iter().enumerate() {
        let included = plan.recipe.include.iter().filter(|_| index == 0 && entry.clips.is_none());
        let named = clips.iter().map(|(name, clip)| lone_spec(plan, name, clip));
        let specs: Vec<_> = named.chain(included.map(|spec| home.spec(spec))).collect();
        if specs.is_empty() {
            continue;
        }
        let source_pose = source_pose.map(|file| home.path(&file));
        let options = AddOptions { root, no_plant, source_pose, ..options_of(plan, entry) };
        let mut sources = Sources::open(&specs, &options).map_err(reworded)?;
        sources
            .selection
            .picks
            .iter_mut()
            .zip(&clips)
            .for_each(|(pick, (name, _))| pick.clip.name = name.to_string());
        let edits = |edits: &Edits| Edits {
            upper: edits.upper.as_deref().map(|spec| home.spec(spec)),
            ..edits.clone()
        };
        let named = clips.into_iter().map(|(name, clip)| (name, edits(&clip.edits))).collect();
        batches.push(Batch { options, named, sources });
    }
    Ok(batches)
}

fn options_of(plan: &Plan, entry: &recipe::Character) -> AddOptions {
    let map = entry.map.as_deref().map(|file| plan.home.path(file));
    AddOptions { map, ignore: entry.ignore.clone(), ..AddOptions::default() }
}

impl Actor<'_> {
    pub fn make(&self, batches: &[Batch]) -> Result<NewClips> {
        let (character, unedited) = (&self.base.character, Edits::default());
        let mut hidden = self.ignored.clone();
        let (mut notes, mut converted, mut performers) = (Vec::new(), Vec::new(), Vec::new());
        for Batch { options, named, sources } in batches {
            let edits = |pick: usize| named.get(pick).map_or(&unedited, |(_, edits)| edits);
            let Converted { clips, notes: more, performers: own } =
                convert::convert(&self.base, self.biped()?, sources, edits, self.rig.as_ref(), options)?;
            notes.extend(more);
            converted.push(clips);
            performers.push(own);
        }
        let mut new = self.graft()?;
        for ((Batch { named, sources, .. }, clips), performers) in
            batches.iter().zip(converted).zip(&performers)
        {
            for (index, (clip, pick)) in clips.into_iter().zip(&sources.selection.picks).enumerate() {
                let edits = named.get(index).map_or(&unedited, |(_, edits)| edits);
                let source = self.source_of(&sources.selection.assets, pick);
                let origin = convert::origin(sources, performers, index, edits);
                new.push(New { clip, made: Made::Retargeted, source, origin, extras: None });
            }
        }

        let moves: Vec<_> =
            self.plan.clips_of(self.name).into_iter().filter(|(_, clip)| clip.from.is_none()).collect();
        let bases: Vec<_> = new.iter().map(|new| &new.clip).chain(&self.own).collect();
        let performer =
            if moves.is_empty() { None } else { Some(Performer::new(character, self.biped()?, &bases)) };
        let authored = in_order(moves.par_iter().flat_map_iter(|&(name, entry)| {
            performer.as_ref().map(|performer| self.author(name, entry, performer, &bases))
        }))?;
        for (Move { clip, over, hides, notes: more }, (name, entry)) in authored.iter().zip(&moves) {
            hidden.extend(hides);
            notes.extend(more.iter().map(|note| format!("\"{name}\": {note}")));
            let source =
                performer.as_ref().zip(over.as_ref()).map(|(performer, clip)| Source { performer, clip });
            let (origin, source) = (
                source.map_or(Origin::Unknown, Origin::Edited),
                entry.contact_move.clone().unwrap_or_default(),
            );
            new.push(New { clip: clip.clone(), made: Made::Authored, source, origin, extras: None });
        }
        new.sort_by_key(|new| self.plan.recipe.clips.get_index_of(&new.clip.name).unwrap_or(usize::MAX));
        self.check_names(&new)?;

        let origins: Vec<_> = new.iter().map(|new| new.origin).collect();
        let (mut clips, sources, extras): (Vec<_>, _, _) =
            new.into_iter().map(|new| (new.clip, (new.made, new.source), new.extras)).collect();
        let names = clips.iter().map(|clip: &Clip| clip.name.as_str()).chain(self.plan.clip_names());
        let criteria =
            self.plan.criteria_of(self.name, &names.collect::<Vec<_>>(), &node_names(character))?;
        let setup = Setup::new(character, self.body.as_ref().ok());
        let checks = checks::run(
            Setup { ignored: &hidden, criteria: &criteria, prove: true, ..setup },
            &clips,
            &origins,
        );
        checks.record(&mut clips);
        Ok(NewClips { clips, sources, extras, hidden, checks, notes })
    }

    fn biped(&self) -> Result<&Body> {
        self.body.as_ref().map_err(Error::clone)
    }

    fn source_of(&self, assets: &[Asset], pick: &Pick) -> String {
        format!("{}::{}", self.plan.home.key(&assets[pick.asset].path), pick.take)
    }

    fn graft<'a>(&self) -> Result<Vec<New<'a>>> {
        let grafts: Vec<_> =
            self.plan.clips_of(self.name).into_iter().filter(|(_, clip)| clip.graft).collect();
        if grafts.is_empty() {
            return Ok(Vec::new());
        }
        let specs: Vec<_> = grafts.iter().map(|(name, clip)| lone_spec(self.plan, name, clip)).collect();
        let load::Selection { assets, picks } = load::select(&specs, Detail::Skeleton).map_err(reworded)?;
        let (mut clips, mut rest) = (Vec::new(), Vec::new());
        for (pick, (name, _)) in picks.into_iter().zip(grafts) {
            let (donor, source) = (&assets[pick.asset], self.source_of(&assets, &pick));
            let remainder = donor.document().map(|document| document.remainder(pick.index)).transpose();
            rest.push((
                source,
                remainder.map_err(|error| error.in_file(&donor.path))?.unwrap_or_default().extras,
            ));
            let clip = transplant(&self.base, donor, Clip { name: name.to_owned(), ..pick.clip });
            let help = "leave out `graft` to retarget it";
            clips.push(clip.map_err(|error| self.plan.refuse(&["clips", name], error.cause(), help))?);
        }
        measure_on(&self.base.character, self.body.as_ref().ok(), &mut clips);
        let new = |(clip, (source, extras))| New {
            clip,
            made: Made::Grafted,
            source,
            origin: Origin::Copied,
            extras,
        };
        Ok(clips.into_iter().zip(rest).map(new).collect())
    }

    /// `bases` are the clips that a move may be over, with the new ones first.
    fn author(
        &self,
        name: &str,
        entry: &recipe::Clip,
        performer: &Performer,
        bases: &[&Clip],
    ) -> Result<Move> {
        let (plan, typed) = (self.plan, entry.contact_move.as_deref().unwrap_or_default());
        let at_line = |error: Error| {
            let reword = |text: &str| {
                ["striker", "target", "ignore"].iter().fold(text.to_owned(), |text, key| {
                    text.replace(&format!("--{key} "), &format!("{key} = "))
                })
            };
            plan.refuse(
                &["clips", name],
                &format!("for \"{}\", {}", self.name, reword(error.cause())),
                reword(error.help()),
            )
        };
        let script = match is_built_in(typed) {
            true => crate::built_in_move(typed).and_then(|_| read_move(Path::new(typed))).map_err(at_line)?,
            false => read_move(&plan.home.path(typed))?,
        };
        let names: Vec<_> = bases.iter().map(|clip| clip.name.as_str()).collect();
        let idle = slots::clip_for(plan, self.name, Slot::Idle, &names);
        let over = entry.over.as_deref().or(idle).unwrap_or("idle");
        let (performance, over) = match bases.iter().find(|clip| clip.name == over) {
            Some(&clip) => {
                let mut performance = performer.capture(clip);
                root::centre(&mut performance, false);
                if performance.timeline.looping {
                    performance.close_loop();
                }
                (performance, Some(clip.clone()))
            }
            None if is_spec(plan, over) => {
                (one_performance(&plan.home.spec(over), &options_of(plan, self.entry))?, None)
            }
            None => return Err(plan.lacks(&["clips", name, "over"], "base clip", over, &names)),
        };
        let (striker, target, ignore) =
            (entry.striker.clone(), entry.target.clone(), self.entry.ignore.clone());
        let options = ContactOptions { striker, target, ignore, ..ContactOptions::default() };
        let authored =
            author_move(&self.base, performer.body, &script, performance, &options).map_err(at_line)?;
        Ok(Move {
            clip: Clip { name: name.to_owned(), ..authored.clip },
            over,
            hides: authored.hidden,
            notes: authored.notes,
        })
    }

    fn check_names(&self, new: &[New]) -> Result<()> {
        let mut seen = HashSet::new();
        for New { clip: Clip { name, .. }, source, .. } in new {
            if !seen.insert(name) {
                let cause = format!("two clips are called \"{name}\", one of them {source}");
                return Err(self.plan.refuse(
                    &["include"],
                    &cause,
                    "include fewer, and name the others under `[clips]`",
                ));
            }
            if !self.entry.replace && self.own.iter().any(|own| own.name == *name) {
                let cause = format!("\"{}\" already has a clip called \"{name}\"", self.name);
                let key: &[&str] =
                    if self.plan.recipe.clips.contains_key(name) { &["clips", name] } else { &["include"] };
                return Err(self.plan.refuse(
                    key,
                    &cause,
                    "rename the new one, or give the character `replace = true`",
                ));
            }
        }
        Ok(())
    }
}

/// An authored move.
struct Move {
    clip: Clip,
    /// Its base, where that is a clip of the character.
    over: Option<Clip>,
    /// Meshes that share a hand with it, by index.
    hides: Vec<usize>,
    notes: Vec<String>,
}
