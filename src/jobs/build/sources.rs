//! The files that a recipe's retargeted clips come from. Each is read once for the whole cast, and only if need be.

use std::path::PathBuf;
use std::sync::OnceLock;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Project;
use super::cache::{Key, content_key, key};
use super::plan::Plan;
use super::recipe;
use crate::error::Kind;
use crate::jobs::add::convert::Sources;
use crate::jobs::load::{self, CLIP_EXTENSIONS};
use crate::jobs::spec::matching;
use crate::{AddOptions, Error, Result};

/// One file, read with one map and one source pose.
pub(super) struct Source<'a> {
    /// The recipe's clips that it holds, which are its first picks. Any others are included under their own names.
    pub named: Vec<&'a str>,
    /// Which of the recipe's `include` name it.
    includes: Vec<usize>,
    /// The characters that may get any of its clips.
    readers: Vec<&'a str>,
    specs: Vec<String>,
    options: AddOptions,
    opened: OnceLock<Result<Sources>>,
    /// Empty where it cannot be read.
    pub listing: Listing,
}

/// What a build needs to know of a source whose clips it has made before.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Listing {
    pub picks: Vec<Listed>,
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Listed {
    pub name: String,
    /// `FILE::CLIP`, for the report.
    pub source: String,
    /// Of its keys and its rig, so that a change to another clip of the file leaves this one alone.
    pub content: Key,
}

/// Names one clip, or else is refused.
pub(super) fn lone_spec(plan: &Plan, name: &str, clip: &recipe::Clip) -> String {
    format!("{}=>{}", plan.home.spec(clip.from.as_deref().unwrap_or_default()), name.replace("=>", "="))
}

/// A refusal that speaks of the command line, in a recipe's terms.
pub(super) fn reworded(error: Error) -> Error {
    match error.file().filter(|_| error.kind() == Kind::SeveralClips) {
        Some(file) => Error::new(error.cause(), "pick one with FILE::CLIP, or take them all with `include`")
            .in_file(file),
        None => error,
    }
}

/// Every source that some character needs, and what is wrong with them.
pub(super) fn list<'a>(project: &Project<'a>) -> (Vec<Source<'a>>, Vec<Error>) {
    let (plan, mut sources) = (project.plan, gather(project));
    let listed: Vec<_> = Vec::from_iter(&sources)
        .into_par_iter()
        .map(|(&key, source)| project.cache.get_or(key, || source.list(plan)))
        .collect();
    let (mut errors, mut empty) = (Vec::new(), Vec::new());
    for (source, listing) in sources.values_mut().zip(listed) {
        match listing {
            Ok(listing) => source.listing = listing,
            // A folder may hold a character without clips beside its clip files.
            Err(error) if error.kind() == Kind::NoClip && source.named.is_empty() => {
                empty.push((source.includes.clone(), error))
            }
            // Each of several mistakes in one file's clips is told.
            Err(error) => errors.extend([error].into_iter().chain(source.errors_of_each())),
        }
    }
    let is_found = |include: &usize| {
        sources.values().any(|source| source.includes.contains(include) && !source.listing.picks.is_empty())
    };
    errors.extend(
        empty.into_iter().filter(|(includes, _)| !includes.iter().all(is_found)).map(|(_, error)| error),
    );
    (sources.into_values().collect(), errors)
}

/// The error of each `exclude` that names no clip, since a mistyped one would leave nothing out.
pub(super) fn unknown_exclusions(plan: &Plan, sources: &[Source]) -> Vec<Error> {
    let listed = sources.iter().flat_map(|source| source.listing.picks.iter().skip(source.named.len()));
    let names = [plan.clip_names(), listed.map(|pick| pick.name.as_str()).collect()].concat();
    let patterns = plan
        .recipe
        .characters
        .iter()
        .flat_map(|(name, entry)| entry.exclude.iter().map(move |typed| (name, typed)));
    let unknown = patterns.filter(|(_, typed)| matching(typed, &names).is_empty());
    unknown.map(|(name, typed)| plan.lacks(&["characters", name, "exclude"], "clip", typed, &names)).collect()
}

/// Each under the key of its listing.
fn gather<'a>(Project { plan, inputs, .. }: &Project<'a>) -> IndexMap<Key, Source<'a>> {
    let (home, recipe) = (plan.home, &plan.recipe);
    let clips = recipe.clips.iter().filter(|(_, clip)| clip.is_retargeted());
    let named = clips.map(|(name, clip)| {
        let (file, _) = home.parts(clip.from.as_deref().unwrap_or_default());
        (file, clip.source_pose.as_deref(), lone_spec(plan, name, clip), Ok(name.as_str()))
    });
    let included = recipe.include.iter().enumerate().flat_map(|(index, spec)| {
        let (path, rest) = home.parts(spec);
        let files = load::expand(&path, CLIP_EXTENSIONS).unwrap_or_default().into_iter();
        files.map(move |file| (file.clone(), None, format!("{}{rest}", file.display()), Err(index)))
    });
    let wanted: Vec<(PathBuf, _, _, _)> = named.chain(included).collect();

    let mut sources = IndexMap::<Key, Source>::new();
    for (name, entry) in &recipe.characters {
        let Ok(maps) = plan.maps_of(name) else { continue };
        let (map, own) = (inputs.table(&entry.map), plan.clips_of(name));
        let mut files = IndexMap::<_, Vec<_>>::new();
        wanted
            .iter()
            .for_each(|(file, pose, spec, what)| files.entry((file, *pose)).or_default().push((spec, *what)));
        for ((file, pose), picks) in files {
            let gets = |(_, what): &(_, Result<&str, usize>)| {
                what.map_or(entry.clips.is_none(), |name| own.iter().any(|own| own.0 == name))
            };
            if !picks.iter().any(gets) {
                continue;
            }
            let specs: Vec<_> = picks.iter().map(|(spec, _)| home.shortened(spec)).collect();
            let key = key(("listing", inputs.at(file), pose.map(|pose| inputs.of(pose)), map, specs));
            let source = || Source {
                named: picks.iter().filter_map(|(_, what)| what.ok()).collect(),
                includes: picks.iter().filter_map(|(_, what)| what.err()).collect(),
                readers: Vec::new(),
                specs: picks.iter().map(|(spec, _)| spec.to_string()).collect(),
                options: AddOptions {
                    maps: Some(maps.clone()),
                    source_pose: pose.map(|pose| home.path(pose)),
                    ..AddOptions::default()
                },
                opened: OnceLock::new(),
                listing: Listing::default(),
            };
            sources.entry(key).or_insert_with(source).readers.push(name);
        }
    }
    sources
}

impl Source<'_> {
    pub fn is_for(&self, character: &str) -> bool {
        self.readers.contains(&character)
    }

    /// A character's options, with this file's source pose.
    pub fn options_with(&self, options: &AddOptions) -> AddOptions {
        AddOptions { source_pose: self.options.source_pose.clone(), ..options.clone() }
    }

    pub fn open(&self) -> Result<&Sources> {
        let read = || {
            let mut sources = Sources::open(&self.specs, &self.options).map_err(reworded)?;
            let picks = sources.selection.picks.iter_mut();
            picks.zip(&self.named).for_each(|(pick, name)| pick.clip.name = name.to_string());
            Ok(sources)
        };
        super::once(&self.opened, read).as_ref().map_err(Error::clone)
    }

    fn errors_of_each(&self) -> Vec<Error> {
        let alone = self.specs[..self.named.len()].par_chunks(1).filter(|_| self.specs.len() > 1);
        alone.filter_map(|spec| Sources::open(spec, &self.options).err().map(reworded)).collect()
    }

    fn list(&self, plan: &Plan) -> Result<Listing> {
        let sources = self.open()?;
        let assets = sources.selection.assets.iter().zip(sources.source_rigs());
        let rigs: Vec<_> = assets
            .map(|(asset, rig)| {
                let shape: Vec<_> =
                    asset.character.meshes.iter().map(|mesh| content_key(&mesh.positions)).collect();
                key((
                    rig.body,
                    &rig.anatomy,
                    &asset.character.skeleton,
                    &asset.character.skins,
                    shape,
                    asset.is_mocap,
                ))
            })
            .collect();
        let picks = sources.selection.picks.iter().map(|pick| Listed {
            name: pick.clip.name.clone(),
            source: format!("{}::{}", plan.home.key(&sources.selection.assets[pick.asset].path), pick.take),
            content: key((rigs[pick.asset], content_key(&pick.clip))),
        });
        Ok(Listing {
            picks: picks.collect(),
            notes: sources.notes.iter().map(|note| plan.home.shortened(note)).collect(),
        })
    }
}
