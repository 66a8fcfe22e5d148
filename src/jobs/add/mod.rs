//! Puts clips from any skeleton on a character.

pub(crate) mod convert;
mod edits;
mod pair;
mod progress;
mod sources;
mod target;
pub(crate) mod unmet;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::Serialize;

use super::check::read_criteria;
use super::graft::same_skeleton;
use super::load::Asset;
use super::map::{self, MapReport, Maps};
use super::nodes::{ignored_meshes, node_names};
use super::output::{append, check_glb_output, check_kind, check_output, name_clips, write_file};
use super::rig::Rig;
use crate::checks::{Groundwork, Setup};
use crate::formats::Detail;
pub use crate::motion::root::RootMotion;
use crate::rig::props::Holding;
use crate::rig::{Body, Clip};
use crate::{
    Checks, ClipFacts, Error, OutputOptions, PartnerOptions, PartnerReport, Result, SecondaryOptions,
};
pub use edits::Edits;
pub use progress::Progress;
use sources::Sources;
use target::Target;

/// Options of [`add`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct AddOptions {
    /// Names, and what may be replaced.
    pub output: OutputOptions,
    /// What becomes of the travel.
    pub root: RootMotion,
    /// Leave the feet where the rotations put them.
    pub no_plant: bool,
    /// Applied to every clip.
    pub edits: Edits,
    /// A map file, which overrides any part of what is detected.
    pub map: Option<PathBuf>,
    /// In a file with several characters, a node of the one that takes the clips: its armature, a joint or a mesh.
    pub armature: Option<String>,
    /// Write the maps to this file, for editing.
    pub save_map: Option<PathBuf>,
    /// A file that shows the sources' skeleton in a T-pose or A-pose, for sources that hold none.
    pub source_pose: Option<PathBuf>,
    /// Nodes whose meshes are neither kept out of the floor nor checked.
    pub ignore: Vec<String>,
    /// A criteria file, whose limits replace the checks' defaults.
    pub criteria: Option<PathBuf>,
    /// A rig file, which declares the character's spring legs.
    pub rig: Option<PathBuf>,
    /// Store the springs and their curve with each clip, but leave their passes to the runtime.
    pub no_bake: bool,
    /// How capes, tails and hair move.
    pub secondary: SecondaryOptions,
    /// A second character, whose clip was acted together with the one clip that is added.
    pub partner: Option<PartnerOptions>,
    /// Told of each clip that is done.
    pub progress: Progress,
    /// A recipe's map, which need not be a file. It goes before `map`.
    pub(crate) maps: Option<Maps>,
}

/// What [`add`] did.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct AddReport {
    /// The file that was written.
    pub output: PathBuf,
    /// How the character was understood.
    pub map: MapReport,
    /// How each source file was understood.
    pub sources: Vec<SourceMap>,
    /// The checks of the new clips. If one failed, the file is written all the same.
    #[serde(flatten)]
    pub checks: Checks,
    /// The new clips, in order.
    pub clips: Vec<AddedClip>,
    /// The second character's half of a pair.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partner: Option<PartnerReport>,
    /// What the user should know, a sentence each.
    pub notes: Vec<String>,
}

/// One source file of an [`AddReport`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SourceMap {
    /// The file.
    pub file: PathBuf,
    /// How it was understood.
    pub map: MapReport,
}

/// One clip of an [`AddReport`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct AddedClip {
    /// Its name in the output.
    pub name: String,
    /// The file that it came from.
    pub source: PathBuf,
    /// Its name in that file.
    pub take: String,
    /// Its length.
    pub duration_s: f32,
    /// What is stored with it.
    pub facts: ClipFacts,
}

/// Retargets `clips`, each written `FILE[::CLIP][=>NAME]`, onto `character`, plants the feet,
/// and writes the character's exact file with those clips appended to `output`.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// let mut options = clipwright::AddOptions::default();
/// options.root = clipwright::RootMotion::InPlace;
/// let report = clipwright::add("knight.rest.glb", &["moves.glb::walk=>march"], "hero.glb", &options)?;
/// let march = &report.clips[0].facts;
/// assert!(report.checks.passed && march.planted && !march.travels);
/// println!("a stride of {} m", march.stride_m);
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn add(
    character: impl AsRef<Path>,
    clips: &[impl AsRef<str>],
    output: impl AsRef<Path>,
    options: &AddOptions,
) -> Result<AddReport> {
    let specs: Vec<_> = clips.iter().map(|spec| spec.as_ref().to_owned()).collect();
    match &options.partner {
        Some(partner) => pair::run(character.as_ref(), &specs, output.as_ref(), options, partner),
        None => run(character.as_ref(), &specs, output.as_ref(), options),
    }
}

struct Opened {
    base: Asset,
    body: Body,
    holding: Holding,
    ignored: Vec<usize>,
    rig: Option<Rig>,
}

impl Opened {
    fn new(path: &Path, maps: &Maps, options: &AddOptions) -> Result<Self> {
        let base = Asset::open(path, Detail::Shape)?;
        let mut body = maps.character(&base, &[])?;
        let ignored = ignored_meshes(&base.character, Some(&body), &options.ignore)
            .map_err(|error| error.in_file(path))?;
        let read_rig = |path| Rig::read(path, &base.character, &mut body, &ignored, !options.no_bake);
        let rig = options.rig.as_deref().map(read_rig).transpose()?;
        Ok(Self { holding: Holding::find(&base.character, &body), base, body, ignored, rig })
    }
}

fn run(character: &Path, specs: &[String], output: &Path, options: &AddOptions) -> Result<AddReport> {
    let force = options.output.force;
    check_glb_output(output, force, [character])?;
    let maps = Maps::read(options.map.as_deref())?.with_armature(options.armature.as_deref());
    let criteria = options.criteria.as_deref().map(read_criteria).transpose()?.unwrap_or_default();
    // What is prepared borrows from these, so they must outlive the closure that fills them.
    let (opened, target_rig) = (OnceLock::new(), OnceLock::new());
    let prepare = || {
        let found = Opened::new(character, &maps, options)?;
        let Opened { base, body, holding, ignored, rig } = opened.get_or_init(|| found);
        let target = Target { base, body, holding, rig: rig.as_ref() };
        let made = target.target_rig(options)?;
        let target_rig = target_rig.get_or_init(|| made);
        let held = Some(&holding.vertices[..]);
        let setup = Setup { ignored, held, criteria: &criteria, ..Setup::new(&base.character, Some(body)) };
        let (retargeter, groundwork) =
            rayon::join(|| target.retargeter(target_rig, options), || Groundwork::lay(setup));
        Ok::<_, Error>((target, retargeter?, groundwork))
    };
    let (prepared, sources) = rayon::join(prepare, || Sources::open(specs, options));
    let ((target @ Target { base, body, .. }, retargeter, groundwork), sources) = (prepared?, sources?);
    let (assets, picks) = (&sources.selection.assets, &sources.selection.picks);

    let upper = options.edits.upper.as_deref().map(super::spec::parse).transpose()?.map(|spec| spec.path);
    let named =
        [&options.map, &options.source_pose, &options.criteria, &options.rig, &upper].into_iter().flatten();
    let inputs: Vec<_> = assets.iter().map(|asset| &asset.path).chain(named).chain([&base.path]).collect();
    for path in options.save_map.as_deref().into_iter().chain([output]) {
        check_output(path, force, &inputs)?;
    }
    if options.save_map.as_deref() == Some(output) {
        return Err(Error::new("it is both the output and the saved map", "give each a file of its own")
            .in_file(output));
    }
    // Named first, so that a clash is reported before the work is done.
    let mut named: Vec<_> =
        picks.iter().map(|pick| Clip { name: pick.clip.name.clone(), ..Clip::default() }).collect();
    check_kind(base, output, &options.output)?;
    name_clips(base, &mut named, &options.output)?;
    if let Some(file) = &options.criteria {
        let names: Vec<_> = named.iter().map(|clip| clip.name.as_str()).collect();
        criteria.verify(&names, &node_names(&base.character)).map_err(|error| error.in_file(file))?;
    }

    let convert::Converted { mut clips, notes, source_rigs } =
        convert::convert(target, &retargeter, &sources, options)?;
    options.output.settle(&base.character, Some(body), &mut clips);
    clips.iter_mut().zip(named).for_each(|(clip, named)| clip.name = named.name);
    let origins: Vec<_> =
        (0..picks.len()).map(|pick| convert::origin(&sources, &source_rigs, pick, &options.edits)).collect();
    let checks = groundwork.run(&clips, &origins);
    checks.record(&mut clips);

    let mut notes = [base.notes.clone(), maps.unused(assets), notes].concat();
    for (index, asset) in assets.iter().enumerate() {
        let mut own = picks.iter().filter(|pick| pick.asset == index);
        if own.all(|pick| same_skeleton(&base.character.skeleton, &asset.character.skeleton, &pick.clip)) {
            notes.push(format!(
                "{} has the same skeleton: `clipwright graft` would copy its clips key for key",
                asset.path.display()
            ));
        }
    }
    notes.extend(append((base, Some(body)), &clips, &[], output, &options.output)?);
    let mapped: Vec<_> = assets.iter().zip(&sources.bodies).collect();
    if let Some(path) = &options.save_map {
        write_file(path, map::render((base, body), &mapped).as_bytes(), force)?;
    }

    let added = clips.into_iter().zip(picks).map(|(clip, pick)| AddedClip {
        source: assets[pick.asset].path.clone(),
        take: pick.take.clone(),
        duration_s: clip.duration(),
        name: clip.name,
        facts: ClipFacts { body: None, ..clip.facts.unwrap_or_default() },
    });
    Ok(AddReport {
        output: output.to_owned(),
        map: MapReport::new(base, body),
        sources: mapped
            .iter()
            .map(|(asset, body)| SourceMap { file: asset.path.clone(), map: MapReport::new(asset, body) })
            .collect(),
        checks,
        clips: added.collect(),
        partner: None,
        notes,
    })
}
