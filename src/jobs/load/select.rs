//! From clip arguments to clips.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::takes::Take;
use super::{Asset, CLIP_EXTENSIONS, Source, expand, in_order};
use crate::error::Kind;
use crate::formats::Detail;
use crate::jobs::files::FILES;
use crate::jobs::spec::{self, Spec};
use crate::rig::Clip;
use crate::{Error, Result};

/// The clips that a list of `FILE[::CLIP][=>NAME]` arguments picks. Each file is opened once.
pub(crate) struct Selection {
    /// Every one has a pick.
    pub assets: Vec<Asset>,
    /// In the order of the arguments.
    pub picks: Vec<Pick>,
}

pub(crate) struct Pick {
    /// An index into the selection's `assets`.
    pub asset: usize,
    /// The clip's place among its file's animations.
    pub index: usize,
    /// The clip's name inside its file.
    pub take: String,
    /// Named as it is to be added, before any prefix.
    pub clip: Clip,
}

/// One file, with what each argument that names it found there.
struct Opened {
    asset: Asset,
    takes: Vec<Take>,
    found: HashMap<usize, Vec<(usize, Clip)>>,
}

pub(crate) fn select(specs: &[String], detail: Detail) -> Result<Selection> {
    let specs = specs.iter().map(|text| parse(text)).collect::<Result<Vec<_>>>()?;

    // Each distinct file with the arguments that name it, and each argument's files.
    let mut wanted: Vec<(PathBuf, Vec<usize>)> = Vec::new();
    let mut positions = HashMap::new();
    let mut files_of = vec![Vec::new(); specs.len()];
    for (argument, spec) in specs.iter().enumerate() {
        for path in expand(&spec.path, CLIP_EXTENSIONS)? {
            // A link under another name gives its clip that name.
            let identity =
                (FILES.resolve(&path).unwrap_or(path.clone()), path.file_stem().map(ToOwned::to_owned));
            let file = *positions.entry(identity).or_insert(wanted.len());
            if file == wanted.len() {
                wanted.push((path, Vec::new()));
            }
            wanted[file].1.push(argument);
            files_of[argument].push(file);
        }
    }
    let mut opened =
        in_order(wanted.par_iter().map(|(path, arguments)| open(path, arguments, &specs, detail)))?;

    let mut picks = Vec::new();
    for (argument, spec) in specs.iter().enumerate() {
        let first = picks.len();
        for &asset in &files_of[argument] {
            let Opened { takes, found, .. } = &mut opened[asset];
            for (take, clip) in found.remove(&argument).unwrap_or_default() {
                picks.push(Pick { asset, index: takes[take].index, take: takes[take].written.clone(), clip });
            }
        }
        match (&mut picks[first..], &spec.rename) {
            ([], _) => {
                return Err(nothing_found(spec, files_of[argument].iter().flat_map(|&f| &opened[f].takes)));
            }
            ([pick], Some(name)) => pick.clip.name.clone_from(name),
            (several, Some(name)) => {
                let names = spec::listing(several.iter().map(|pick| pick.clip.name.as_str()));
                let cause =
                    format!("`=>{name}` can name one clip, but {} are picked: {names}", several.len());
                let help = "pick one with FILE::CLIP=>NAME, or start every name with --prefix TEXT";
                return Err(Error::new(cause, help).of_kind(Kind::SeveralClips).in_file(&spec.path));
            }
            (_, None) => {}
        }
    }
    Ok(without_idle_files(opened, picks))
}

fn open(path: &Path, arguments: &[usize], specs: &[Spec], detail: Detail) -> Result<Opened> {
    let mut asset = Asset::open(path, detail)?;
    let takes = asset.takes()?;
    let mut found = HashMap::new();
    for &argument in arguments {
        let chosen = choose(&takes, specs[argument].clip.as_deref());
        let mut clips = in_order(chosen.into_par_iter().map(|take| Ok((take, asset.clip(&takes[take])?))))?;
        clips.retain(|(_, clip)| !clip.channels.is_empty());
        found.insert(argument, clips);
    }
    if asset.document().is_none() {
        asset.source = Source::Closed;
    }
    Ok(Opened { asset, takes, found })
}

/// A take answers to the name that it is added by and to the one in its file. A still one only answers to
/// its exact name.
fn choose(takes: &[Take], pattern: Option<&str>) -> Vec<usize> {
    let Some(pattern) = pattern else { return (0..takes.len()).filter(|&take| takes[take].real).collect() };
    if let Some(exact) = takes.iter().position(|take| take.name == pattern) {
        return vec![exact];
    }
    let names: Vec<_> = takes.iter().flat_map(|take| [take.name.as_str(), take.written.as_str()]).collect();
    let mut chosen: Vec<_> = spec::matching(pattern, &names).into_iter().map(|name| name / 2).collect();
    chosen.dedup();
    chosen.retain(|&take| takes[take].real);
    chosen
}

/// A folder may hold a character without clips beside its clip files.
fn without_idle_files(opened: Vec<Opened>, mut picks: Vec<Pick>) -> Selection {
    let mut used: Vec<_> = picks.iter().map(|pick| pick.asset).collect();
    used.sort_unstable();
    used.dedup();
    picks.iter_mut().for_each(|pick| pick.asset = used.partition_point(|&file| file < pick.asset));
    let kept = opened.into_iter().enumerate().filter(|(file, _)| used.binary_search(file).is_ok());
    Selection { assets: kept.map(|(_, opened)| opened.asset).collect(), picks }
}

fn nothing_found<'a>(spec: &Spec, takes: impl Iterator<Item = &'a Take>) -> Error {
    let (real, still): (Vec<_>, Vec<_>) = takes.partition(|take| take.real);
    let names: Vec<_> = real.iter().map(|take| take.name.as_str()).collect();
    let error = match (&spec.clip, still.first()) {
        (Some(pattern), _) if !names.is_empty() && !names.contains(&&**pattern) => {
            spec::no_such_clip(pattern, &names)
        }
        (_, Some(Take { name, .. })) => Error::new(
            format!("there is no clip: nothing moves in \"{name}\""),
            format!("export it with its animation, or add `::{name}` to take that still pose"),
        ),
        _ => {
            Error::new("there is no clip: nothing is animated", "export it again with its animation included")
        }
    };
    error.of_kind(Kind::NoClip).in_file(&spec.path)
}

/// A file or folder that really has `::` or `=>` in its name is that file or folder.
fn parse(text: &str) -> Result<Spec> {
    if FILES.exists(Path::new(text)) {
        return Ok(Spec { path: text.into(), clip: None, rename: None });
    }
    let mut folders = text.rmatch_indices(std::path::is_separator).map(|(at, _)| text.split_at(at + 1));
    match folders.find(|(folder, _)| FILES.is_folder(Path::new(folder))) {
        Some((folder, rest)) if !rest.starts_with("::") && !rest.starts_with("=>") => {
            spec::parse(rest).map(|spec| Spec { path: Path::new(folder).join(&spec.path), ..spec })
        }
        _ => spec::parse(text),
    }
}
