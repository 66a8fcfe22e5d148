//! Finds the partner of each clip that has one.

use super::SheetOptions;
use super::cast::{Act, Cast};
use crate::formats::Detail;
use crate::jobs::load::Asset;
use crate::jobs::map::Maps;
use crate::jobs::nodes::ignored_meshes;
use crate::render;
use crate::rig::partner::Partner;
use crate::rig::{Character, Clip};
use crate::{Error, Result};

/// An act with its partner, as one character, its clip and its hidden nodes.
pub(super) type Together = (Character, Clip, Vec<usize>);

/// The file of `--with`, if there is one.
pub(super) fn open(options: &SheetOptions) -> Result<Option<Asset>> {
    options.with.as_deref().map(|file| Asset::open(file, Detail::Look)).transpose()
}

/// Per act. Without `with`, a partner is looked for in the act's own file. `ignored` holds each actor's hidden nodes.
pub(super) fn join(
    cast: &Cast,
    with: Option<&Asset>,
    patterns: &[String],
    ignored: &[Vec<usize>],
) -> Result<Vec<Option<Together>>> {
    let join = |act: &Act| {
        let (actor, stored) = (&cast.actors[act.actor], Partner::of(&act.clip).transpose());
        let stored = stored.map_err(|why| Error::new(why, "author the pair again").in_file(&act.source))?;
        let (Some(stored), Some(body), other) = (stored, &actor.body, with.unwrap_or(&actor.asset)) else {
            return Ok(None);
        };
        let Some(clip) = other.clips()?.into_iter().find(|clip| clip.name == stored.clip) else {
            return Ok(None);
        };
        let theirs = Maps::default().character(other, &[])?;
        let hidden = patterns
            .chunks(1)
            .chain([&[][..]])
            .flat_map(|one| ignored_meshes(&other.character, Some(&theirs), one));
        let hidden = hidden
            .flatten()
            .map(|mesh| other.character.meshes[mesh].node + actor.asset.character.skeleton.len());
        let (both, clip) = render::together(
            (&actor.asset.character, &act.clip),
            (&other.character, &clip),
            stored.stand.matrix(body, &theirs),
        );
        Ok(Some((both, clip, hidden.chain(ignored[act.actor].iter().copied()).collect())))
    };
    let joined = cast.acts.iter().map(join).collect::<Result<Vec<_>>>()?;
    match with {
        Some(with) if joined.iter().all(Option::is_none) => {
            let help =
                "give the two files that `contact --with` or `add --with` wrote, or a rider and his mount";
            Err(Error::new("it holds the partner of none of these clips", help).in_file(&with.path))
        }
        _ => Ok(joined),
    }
}
