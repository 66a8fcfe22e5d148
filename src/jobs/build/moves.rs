//! Authors a recipe's contact moves.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::actor::Actor;
use super::cache::{Key, content_key, key};
use super::inputs::{is_built_in, is_spec};
use super::recipe::{self, Slot};
use super::slots;
use crate::jobs::add::convert::one_motion;
use crate::jobs::contact::{Authored, Part, author_move, check_cast, read_move};
use crate::jobs::map::only_humanoid;
use crate::measure::source_rig::SourceRig;
use crate::motion::contact::moves::{Move as Script, StrikerKind, TargetKind};
use crate::motion::root;
use crate::rig::Clip;
use crate::{ContactOptions, Error, Result};

/// An authored move.
#[derive(Serialize, Deserialize)]
pub(super) struct Move {
    pub clip: Clip,
    /// Its base, where that is a clip of the character.
    pub over: Option<Clip>,
    /// Meshes that share a hand with it, by index.
    pub hides: Vec<usize>,
    pub notes: Vec<String>,
}

/// A move as one character is to play it.
struct Scene<'a> {
    script: Script,
    /// The striker and the target.
    names: [Option<&'a str>; 2],
    /// The name of a clip, or else `FILE[::CLIP]`.
    over: &'a str,
}

impl<'a> Actor<'a> {
    pub(super) fn moves(&self) -> Vec<(&'a str, &'a recipe::Clip)> {
        let clips = self.plan.clips_of(self.name).into_iter();
        clips.filter(|(_, clip)| clip.from.is_none() && clip.contact_move.is_some()).collect()
    }

    fn at_line(&self, name: &str, error: Error) -> Error {
        let reword = |text: &str| {
            let keys = ["striker", "target", "ignore"];
            keys.iter()
                .fold(text.to_owned(), |text, key| text.replace(&format!("--{key} "), &format!("{key} = ")))
        };
        let cause = format!("for \"{}\", {}", self.name, reword(error.cause()));
        self.plan.refuse(&["clips", name], &cause, reword(error.help()))
    }

    /// `clips` are the names of those that it may be over, with the new ones first.
    fn scene<'s>(&'s self, name: &str, entry: &'s recipe::Clip, clips: &[&'s str]) -> Result<Scene<'s>> {
        let (plan, typed) = (self.plan, entry.contact_move.as_deref().unwrap_or_default());
        only_humanoid(self.mapped()?, "a contact move").map_err(|error| self.at_line(name, error))?;
        let script = match is_built_in(typed) {
            true => crate::built_in_move(typed)
                .and_then(|_| read_move(Path::new(typed)))
                .map_err(|error| plan.refuse(&["clips", name], error.cause(), error.help()))?,
            false => read_move(&plan.home.path(typed))?,
        };
        let over =
            entry.over.as_deref().or(slots::clip_for(plan, self.name, Slot::Idle, clips)).unwrap_or("idle");
        if !clips.contains(&over) && !is_spec(plan, over) {
            return Err(plan.lacks(&["clips", name, "over"], "base clip", over, clips));
        }
        // The character's own choice is of its props, so a bare hand has no use for it.
        let striker = self.entry.striker.as_deref().filter(|_| script.striker.kind == StrikerKind::Prop);
        let target = self.entry.target.as_deref().filter(|_| script.target.kind == TargetKind::Prop);
        Ok(Scene {
            script,
            names: [striker.or(entry.striker.as_deref()), target.or(entry.target.as_deref())],
            over,
        })
    }

    pub(super) fn check_move(&self, name: &str, entry: &recipe::Clip, clips: &[&str]) -> Result<()> {
        let Scene { script, names, .. } = self.scene(name, entry, clips)?;
        check_cast(&self.base, self.mapped()?, &self.ignored, &script, names)
            .map_err(|error| self.at_line(name, error))
    }

    /// `bases` are the clips that a move may be over, with the new ones first.
    pub(super) fn author(
        &self,
        name: &str,
        entry: &recipe::Clip,
        source_rig: &SourceRig,
        bases: &[&Clip],
    ) -> Result<(Key, Move)> {
        let clips: Vec<_> = bases.iter().map(|clip| clip.name.as_str()).collect();
        let Scene { script, names, over } = self.scene(name, entry, &clips)?;
        let (base, inputs) = (bases.iter().copied().find(|clip| clip.name == over), &self.project.inputs);
        let content = base.map_or_else(|| inputs.of(over), content_key);
        let key = key(("move", self.key, name, &script, names, over, content, &source_rig.anatomy));
        let make = || {
            let canonical = match base {
                Some(clip) => {
                    let mut canonical = source_rig.capture(clip);
                    root::centre(&mut canonical, false);
                    if canonical.timeline.looping {
                        canonical.close_loop();
                    }
                    canonical
                }
                None => one_motion(&self.plan.home.spec(over), &self.options)?,
            };
            let [striker, target] = names.map(|name| name.map(str::to_owned));
            let options = ContactOptions {
                striker,
                target,
                secondary: self.options.secondary.clone(),
                ..ContactOptions::default()
            };
            let part = Part {
                base: &self.base,
                body: source_rig.body,
                over: canonical,
                ignore: &self.entry.ignore,
                scale: 1.0,
            };
            let judge = |authored: &mut Authored| {
                self.settle(&mut authored.clips);
                vec![authored.check_alone(&self.base.character, source_rig.body)]
            };
            let mut authored = author_move(vec![part], &script, &options, judge)
                .map_err(|error| self.at_line(name, error))?;
            Ok(Move {
                clip: Clip { name: name.to_owned(), ..authored.clips.swap_remove(0) },
                over: base.cloned(),
                hides: authored.hidden.swap_remove(0),
                notes: authored.notes,
            })
        };
        Ok((key, self.project.cache.get_or(key, make)?))
    }
}
