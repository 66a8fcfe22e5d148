//! Authors a move in memory, for the command and for recipes.

use rayon::prelude::*;

use super::ContactOptions;
use super::casting::Casting;
use crate::checks::{self, Setup};
use crate::jobs::add::convert::Target;
use crate::jobs::load::{Asset, in_order};
use crate::jobs::nodes::ignored_meshes;
use crate::measure::canonical::CanonicalMotion;
use crate::motion::contact::moves::Move;
use crate::motion::contact::record::Record;
use crate::motion::contact::{Player, author};
use crate::motion::edit::calm::calmed;
use crate::rig::partner::Stand;
use crate::rig::{Body, Character, Clip, props};
use crate::{AddOptions, Checks, Error, Result};

/// The search judges rough shapes. Where one of these checks of the real meshes fails, it is tried up to so many times.
const ATTEMPTS: usize = 4;
const OF_THE_PLAN: [&str; 7] = [
    "contact-error",
    "contact-crossing",
    "contact-body",
    "contact-wrist",
    "contact-facing",
    "partner-crossing",
    "prop-clash",
];

const CALMED: &str =
    "the base clip turns the chest too much for this move, so it is held nearer to its first pose";

/// A character with its base clip.
pub(crate) struct Part<'a> {
    pub base: &'a Asset,
    pub body: &'a Body,
    pub over: CanonicalMotion,
    pub ignore: &'a [String],
    /// The lead's units for each of this one's.
    pub scale: f32,
}

/// Each list has one entry for each part.
pub(crate) struct Authored {
    pub clips: Vec<Clip>,
    pub checks: Vec<Checks>,
    pub records: Vec<Record>,
    /// The meshes to leave out of its checks and pictures, by index.
    pub hidden: Vec<Vec<usize>>,
    pub stand: Stand,
    pub notes: Vec<String>,
}

/// `parts` are the lead and any partner. Of `options`, only `striker`, `target` and `secondary` are read.
/// `judge` checks the clips, which are named after the move.
pub(crate) fn author_move(
    mut parts: Vec<Part>,
    script: &Move,
    options: &ContactOptions,
    judge: impl Fn(&mut Authored) -> Vec<Checks>,
) -> Result<Authored> {
    if script.target.partner != (parts.len() > 1) {
        return Err(match script.target.partner {
            true => for_two(script),
            false => Error::new(
                format!("\"{}\" is a move for one", script.name),
                "leave out --with, or give its target `partner = true`",
            ),
        });
    }
    let mut notes = Vec::new();
    for Part { over, .. } in
        parts.iter_mut().filter(|part| !part.over.timeline.looping && !script.is_throughout())
    {
        over.close_loop();
        notes.push("the base clip does not loop, so its end is bent to meet its start".to_owned());
    }
    let opened = in_order(parts.par_iter().map(|Part { base, body, ignore, .. }| {
        let ignored =
            ignored_meshes(&base.character, Some(body), ignore).map_err(|error| error.in_file(&base.path))?;
        let adding = AddOptions {
            ignore: ignore.to_vec(),
            secondary: options.secondary.clone(),
            ..AddOptions::default()
        };
        Ok((
            props::find(&base.character, Some(body)),
            props::Holding::find(&base.character, body),
            ignored,
            adding,
        ))
    }))?;
    let (mut castings, mut targets) = (Vec::new(), Vec::new());
    for (Part { base, body, .. }, (props, holding, ignored, adding)) in parts.iter().zip(&opened) {
        castings.push(Casting { file: &base.path, character: &base.character, body, props, ignored });
        targets.push((Target { base, body, holding, rig: None }, adding));
    }
    let rigs = in_order(targets.par_iter().map(|(target, adding)| target.target_rig(adding)))?;
    let (lead, names) = (&parts[0].base.path, [options.striker.as_deref(), options.target.as_deref()]);
    let cast = match &castings[..] {
        [lead, partner] => lead.cast_pair(partner, script, names),
        _ => castings[0].cast(script, names),
    };
    let cast = cast.map_err(|error| error.in_file(lead))?;
    let retargeters = in_order(
        targets.par_iter().zip(&rigs).map(|((target, adding), rig)| target.retargeter(rig, adding)),
    )?;
    let mut hidden = Vec::new();
    for (at, casting) in castings.iter().enumerate() {
        let spare = casting.spares(&cast, script, at);
        if !spare.is_empty() {
            notes.push(format!(
                "the same hands also hold {}, which the game must hide",
                casting.names(spare.iter().copied())
            ));
        }
        notes.extend(
            cast.burdens[at]
                .map(|prop| format!("the hand that holds {} stays closed round it", casting.names([prop]))),
        );
        let spare =
            spare.iter().flat_map(|prop| prop.vertices.chunk_by(|a, b| a.0 == b.0)).map(|mesh| mesh[0].0);
        hidden.push(spare.chain(casting.ignored.iter().copied()).collect());
    }
    // The plan rides on the chest, so later attempts calm a base clip that fidgets, unless the move follows it.
    let calm: Vec<_> =
        parts.iter().map(|part| calmed(&part.over).filter(|_| !script.is_throughout())).collect();
    let fidgets = calm.iter().any(Option::is_some);
    let attempt = |number: usize| {
        let player = |at: usize| Player {
            retargeter: &retargeters[at],
            base: calm[at].as_ref().filter(|_| number > 0).unwrap_or(&parts[at].over),
            scale: parts[at].scale,
        };
        let players: Vec<_> = (0..parts.len()).map(player).collect();
        let (made, stand) = author(&players, script, &cast, number).map_err(|error| error.in_file(lead))?;
        let (clips, records) = made.into_iter().unzip();
        let notes = Vec::from_iter((fidgets && number > 0).then(|| CALMED.to_owned()));
        let mut authored =
            Authored { clips, records, checks: Vec::new(), hidden: hidden.clone(), stand, notes };
        authored.checks = judge(&mut authored);
        Ok::<_, Error>(authored)
    };
    let flaws = |made: &Result<Authored>| made.as_ref().map_or(usize::MAX, Authored::flaws);
    let mut best = attempt(0);
    for number in 1..ATTEMPTS {
        if flaws(&best) > 0 && (best.is_ok() || fidgets && number == 1) {
            best = std::cmp::min_by_key(best, attempt(number), flaws);
        }
    }
    let mut best = best?;
    notes.append(&mut best.notes);
    for pace in parts
        .iter()
        .map(|part| part.over.timeline.duration / best.clips[0].duration())
        .filter(|&pace| pace > 2.0)
    {
        notes.push(format!(
            "the base clip plays {pace:.1} times as fast to fit the move; a shorter loop would look calmer"
        ));
    }
    notes.dedup();
    Ok(Authored { notes, ..best })
}

/// Refuses a move for one that the character has no hands or props for, without authoring it.
pub(crate) fn check_cast(
    base: &Asset,
    body: &Body,
    ignored: &[usize],
    script: &Move,
    names: [Option<&str>; 2],
) -> Result<()> {
    let props = props::find(&base.character, Some(body));
    let casting = Casting { file: &base.path, character: &base.character, body, props: &props, ignored };
    if script.target.partner { Err(for_two(script)) } else { casting.cast(script, names).map(drop) }
}

fn for_two(script: &Move) -> Error {
    Error::new(format!("\"{}\" is a move for two", script.name), "name the other with `contact --with FILE`")
}

impl Authored {
    /// The checks of a move for one, by the usual limits.
    pub fn check_alone(&self, character: &Character, body: &Body) -> Checks {
        checks::run(Setup { ignored: &self.hidden[0], ..Setup::new(character, Some(body)) }, &self.clips, &[])
    }

    /// How many checks fail that another plan could pass.
    fn flaws(&self) -> usize {
        let failed =
            self.checks.iter().flat_map(|checks| &checks.checks).filter(|check| check.worst.blocks());
        failed.filter(|check| OF_THE_PLAN.contains(&check.id)).count()
    }
}
