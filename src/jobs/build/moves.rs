//! Authors a recipe's contact moves.

use std::path::Path;

use super::batches::options_of;
use super::clips::Actor;
use super::inputs::{is_built_in, is_spec};
use super::recipe::{self, Slot};
use super::slots;
use crate::jobs::add::convert::one_motion;
use crate::jobs::contact::{Authored, Part, author_move, read_move};
use crate::jobs::map::only_humanoid;
use crate::measure::source_rig::SourceRig;
use crate::motion::root;
use crate::rig::Clip;
use crate::{ContactOptions, Error, Result};

/// An authored move.
pub(super) struct Move {
    pub clip: Clip,
    /// Its base, where that is a clip of the character.
    pub over: Option<Clip>,
    /// Meshes that share a hand with it, by index.
    pub hides: Vec<usize>,
    pub notes: Vec<String>,
}

impl Actor<'_> {
    /// `bases` are the clips that a move may be over, with the new ones first.
    pub(super) fn author(
        &self,
        name: &str,
        entry: &recipe::Clip,
        source_rig: &SourceRig,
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
        only_humanoid(source_rig.body, "a contact move").map_err(at_line)?;
        let script = match is_built_in(typed) {
            true => crate::built_in_move(typed).and_then(|_| read_move(Path::new(typed))).map_err(at_line)?,
            false => read_move(&plan.home.path(typed))?,
        };
        let names: Vec<_> = bases.iter().map(|clip| clip.name.as_str()).collect();
        let idle = slots::clip_for(plan, self.name, Slot::Idle, &names);
        let over = entry.over.as_deref().or(idle).unwrap_or("idle");
        let (canonical, over) = match bases.iter().find(|clip| clip.name == over) {
            Some(&clip) => {
                let mut canonical = source_rig.capture(clip);
                root::centre(&mut canonical, false);
                if canonical.timeline.looping {
                    canonical.close_loop();
                }
                (canonical, Some(clip.clone()))
            }
            None if is_spec(plan, over) => {
                (one_motion(&plan.home.spec(over), &options_of(plan, self.name)?)?, None)
            }
            None => return Err(plan.lacks(&["clips", name, "over"], "base clip", over, &names)),
        };
        let (striker, target, secondary) =
            (entry.striker.clone(), entry.target.clone(), options_of(plan, self.name)?.secondary);
        let options = ContactOptions { striker, target, secondary, ..ContactOptions::default() };
        let part = Part {
            base: &self.base,
            body: source_rig.body,
            over: canonical,
            ignore: &self.entry.ignore,
            scale: 1.0,
        };
        let judge =
            |authored: &mut Authored| vec![authored.check_alone(&self.base.character, source_rig.body)];
        let mut authored = author_move(vec![part], &script, &options, judge).map_err(at_line)?;
        Ok(Move {
            clip: Clip { name: name.to_owned(), ..authored.clips.swap_remove(0) },
            over,
            hides: authored.hidden.swap_remove(0),
            notes: authored.notes,
        })
    }
}
