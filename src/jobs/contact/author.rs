//! Authors a move in memory, for the command and for recipes.

use super::ContactOptions;
use super::casting::Casting;
use crate::jobs::add::convert::Target;
use crate::jobs::load::Asset;
use crate::jobs::nodes::ignored_meshes;
use crate::measure::canonical::CanonicalMotion;
use crate::motion::contact::moves::Move;
use crate::motion::contact::record::Record;
use crate::motion::contact::{Player, author};
use crate::rig::partner::Stand;
use crate::rig::{Body, Clip, props};
use crate::{AddOptions, Error, Result};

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
    /// Named after the move, and not yet checked.
    pub clips: Vec<Clip>,
    pub records: Vec<Record>,
    /// The meshes to leave out of its checks and pictures, by index.
    pub hidden: Vec<Vec<usize>>,
    pub stand: Stand,
    pub notes: Vec<String>,
}

/// `parts` are the lead and any partner. Of `options`, only `striker`, `target` and `secondary` are read.
pub(crate) fn author_move(mut parts: Vec<Part>, script: &Move, options: &ContactOptions) -> Result<Authored> {
    if script.target.partner != (parts.len() > 1) {
        return Err(match script.target.partner {
            true => Error::new(
                format!("\"{}\" is a move for two", script.name),
                "name the other with `contact --with FILE`",
            ),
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
    let mut opened = Vec::new();
    for Part { base, body, ignore, .. } in &parts {
        let ignored =
            ignored_meshes(&base.character, Some(body), ignore).map_err(|error| error.in_file(&base.path))?;
        let adding = AddOptions {
            ignore: ignore.to_vec(),
            secondary: options.secondary.clone(),
            ..AddOptions::default()
        };
        opened.push((
            props::find(&base.character, Some(body)),
            props::Holding::find(&base.character, body),
            ignored,
            adding,
        ));
    }
    let (mut castings, mut rigs) = (Vec::new(), Vec::new());
    for (Part { base, body, .. }, (props, holding, ignored, adding)) in parts.iter().zip(&opened) {
        let target = Target { base, body, holding, rig: None };
        castings.push(Casting { file: &base.path, character: &base.character, body, props, ignored });
        rigs.push((target, target.target_rig(adding)?, adding));
    }
    let (lead, names) = (&parts[0].base.path, [options.striker.as_deref(), options.target.as_deref()]);
    let cast = match &castings[..] {
        [lead, partner] => lead.cast_pair(partner, script, names),
        _ => castings[0].cast(script, names),
    };
    let cast = cast.map_err(|error| error.in_file(lead))?;
    let retargeters = rigs
        .iter()
        .map(|(target, rig, adding)| target.retargeter(rig, adding))
        .collect::<Result<Vec<_>>>()?;
    let players = retargeters.iter().zip(&parts).map(|(retargeter, part)| Player {
        retargeter,
        base: &part.over,
        scale: part.scale,
    });
    let (made, stand) =
        author(&players.collect::<Vec<_>>(), script, &cast).map_err(|error| error.in_file(lead))?;
    let (clips, records): (Vec<_>, Vec<_>) = made.into_iter().unzip();

    let mut hidden = Vec::new();
    for (at, (casting, part)) in castings.iter().zip(&parts).enumerate() {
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
        let pace = part.over.timeline.duration / clips[at].duration();
        if pace > 2.0 {
            notes.push(format!("the base clip plays {pace:.1} times as fast to fit the move; a shorter loop would look calmer"));
        }
        let spare =
            spare.iter().flat_map(|prop| prop.vertices.chunk_by(|a, b| a.0 == b.0)).map(|mesh| mesh[0].0);
        hidden.push(spare.chain(casting.ignored.iter().copied()).collect());
    }
    notes.dedup();
    Ok(Authored { clips, records, hidden, stand, notes })
}
