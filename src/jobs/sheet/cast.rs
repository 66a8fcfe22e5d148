//! Who is drawn, doing what.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::SheetOptions;
use crate::formats::Detail;
use crate::jobs::add::convert::{Sources, convert};
use crate::jobs::load::{Asset, select};
use crate::jobs::spec::{matching, nearest};
use crate::render::Line;
use crate::rig::map::{Overrides, detect};
use crate::rig::{Body, Clip, Role};
use crate::{AddOptions, Error, Result};

pub(super) struct Actor {
    pub asset: Asset,
    /// `None` for anything but a biped.
    pub body: Option<Body>,
}

pub(super) struct Act {
    /// An index into the cast's `actors`.
    pub actor: usize,
    pub clip: Clip,
    pub source: PathBuf,
}

pub(super) struct Cast {
    pub actors: Vec<Actor>,
    /// At least one.
    pub acts: Vec<Act>,
    pub notes: Vec<String>,
}

impl Cast {
    pub fn open(specs: &[String], options: &SheetOptions) -> Result<Self> {
        let mut cast = match &options.on {
            Some(character) => Self::retargeted(specs, character, options)?,
            None => Self::as_saved(specs)?,
        };
        cast.notes.extend(cast.actors.iter().flat_map(|actor| actor.asset.notes.clone()));
        Ok(cast)
    }

    fn as_saved(specs: &[String]) -> Result<Self> {
        let (assets, acts) = match select(specs, Detail::Look) {
            Ok(selection) => {
                let source = |asset: usize| selection.assets[asset].path.clone();
                let acts = selection.picks.into_iter().map(|pick| Act {
                    actor: pick.asset,
                    clip: pick.clip,
                    source: source(pick.asset),
                });
                let acts = acts.collect();
                (selection.assets, acts)
            }
            // A lone character with no clips is drawn as it stands.
            Err(error) => {
                let asset =
                    if let [file] = specs { Asset::open(Path::new(file), Detail::Look).ok() } else { None };
                let asset =
                    asset.filter(|asset| asset.clips().is_ok_and(|clips| clips.is_empty())).ok_or(error)?;
                let clip = Clip { name: "rest pose".to_owned(), ..Clip::default() };
                let acts = vec![Act { actor: 0, clip, source: asset.path.clone() }];
                (vec![asset], acts)
            }
        };
        let actor = |(index, asset): (usize, Asset)| {
            let own = acts.iter().filter(|act| act.actor == index && !act.clip.channels.is_empty());
            let clips: Vec<_> = own.map(|act| &act.clip).collect();
            Actor { body: detect(&asset.character, &clips, &Overrides::default()).ok(), asset }
        };
        Ok(Self { actors: assets.into_par_iter().enumerate().map(actor).collect(), acts, notes: Vec::new() })
    }

    fn retargeted(specs: &[String], character: &Path, options: &SheetOptions) -> Result<Self> {
        let options = AddOptions { ignore: options.ignore.clone(), ..AddOptions::default() };
        let (asset, sources) =
            rayon::join(|| Asset::open(character, Detail::Look), || Sources::open(specs, &options));
        let (asset, sources) = (asset?, sources?);
        let body =
            detect(&asset.character, &[], &Overrides::default()).map_err(|error| error.in_file(character))?;
        let converted = convert(&asset, &body, &sources, |_| &options.edits, &options)?;
        let files =
            sources.selection.picks.iter().map(|pick| sources.selection.assets[pick.asset].path.clone());
        let acts = converted
            .clips
            .into_iter()
            .zip(files)
            .map(|(clip, source)| Act { actor: 0, clip, source })
            .collect();
        Ok(Self { actors: vec![Actor { asset, body: Some(body) }], acts, notes: converted.notes })
    }

    /// Per actor, the nodes that `patterns` name. Each pattern must name a node of at least one actor.
    pub fn ignored(&self, patterns: &[String]) -> Result<Vec<Vec<usize>>> {
        let names: Vec<_> = self.actors.iter().map(Actor::names).collect();
        if let Some(unknown) =
            patterns.iter().find(|p| names.iter().all(|names| matching(p, names).is_empty()))
        {
            return Err(self.actors[0].no_such_node("--ignore", unknown));
        }
        Ok(names.iter().map(|names| patterns.iter().flat_map(|p| matching(p, names)).collect()).collect())
    }
}

impl Actor {
    fn names(&self) -> Vec<&str> {
        self.asset.character.skeleton.nodes.iter().map(|node| node.name.as_str()).collect()
    }

    /// By role, else by name, where a joint goes before a mesh of the same name.
    pub fn joint(&self, name: &str) -> Result<usize> {
        let nodes = &self.asset.character.skeleton.nodes;
        let by_role = Role::parse(name).and_then(|role| self.body.as_ref()?.joint(role));
        let by_name = || matching(name, &self.names()).into_iter().min_by_key(|&node| !nodes[node].is_joint);
        by_role.or_else(by_name).ok_or_else(|| self.no_such_node("--joint", name))
    }

    fn no_such_node(&self, flag: &str, name: &str) -> Error {
        let help = match nearest(name, self.names()) {
            Some(near) => format!("did you mean \"{near}\"?"),
            None => "`clipwright inspect` lists the nodes and their roles".to_owned(),
        };
        Error::new(format!("there is no node \"{name}\" for {flag}"), help).in_file(&self.asset.path)
    }

    pub fn prop_axes(&self, _clip: &Clip, _ignored: &[usize]) -> Vec<Line> {
        Vec::new()
    }
}
