//! Authors a move in which a hand, or what it holds, meets something.

mod author;
mod casting;
mod partners;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub(crate) use self::author::{Authored, Part, author_move, check_cast};
use super::add::convert::Sources;
use super::check::read_criteria;
use super::load;
use super::map::Maps;
use super::output::{check_extension, check_glb_output, check_output, write_file};
use super::pair::Troupe;
use super::spec;
use crate::checks::{Job, Origin, Source};
use crate::error::nearest;
use crate::formats::move_file::{self, BUILT_IN};
use crate::formats::{Detail, text};
use crate::jobs::files::FILES;
use crate::motion::contact::moves::Move;
use crate::render::{self, Figure, Focus, Layout, Strip};
use crate::rig::partner::Partner;
use crate::rig::props;
use crate::{
    AddOptions, Checks, ClipFacts, Error, OutputOptions, PartnerOptions, PartnerReport, Result,
    SecondaryOptions, Side,
};

/// Options of [`contact`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ContactOptions {
    /// Names, and what may be replaced.
    pub output: OutputOptions,
    /// The prop that strikes, by its node's name, or the hand: `leftHand` or `rightHand`.
    pub striker: Option<String>,
    /// The prop that is struck or held, by its node's name.
    pub target: Option<String>,
    /// The clip's name, where it is not to be the move's.
    pub name: Option<String>,
    /// Also write a close-up of the first contact to this PNG.
    pub sheet: Option<PathBuf>,
    /// A map file, which overrides any part of what is detected.
    pub map: Option<PathBuf>,
    /// A criteria file, with limits and the time at which the game deals the damage.
    pub criteria: Option<PathBuf>,
    /// Nodes whose meshes the game hides, by name or glob.
    pub ignore: Vec<String>,
    /// How capes, tails and hair move.
    pub secondary: SecondaryOptions,
    /// The second character of a move for two. `target` then names a prop of that one.
    pub partner: Option<PartnerOptions>,
}

/// What [`contact`] did.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ContactReport {
    /// The file that was written.
    pub output: PathBuf,
    /// The close-up, if one was asked for.
    pub sheet: Option<PathBuf>,
    /// The new clip's name.
    pub name: String,
    /// Its length.
    pub duration_s: f32,
    /// The striking arm.
    pub hand: Side,
    /// What strikes: a prop's name, or a phrase such as "the right hand".
    pub striker: String,
    /// What is struck or held, likewise.
    pub target: String,
    /// What is stored with the clip. Its events are the strikes.
    pub facts: ClipFacts,
    /// The contact checks and the general ones.
    #[serde(flatten)]
    pub checks: Checks,
    /// The second character's half of a move for two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partner: Option<PartnerReport>,
    /// What the user should know, a sentence each.
    pub notes: Vec<String>,
}

/// Authors a move on `character` over the base clip `over`, and writes the character's exact file with that clip
/// appended to `output`.
///
/// `contact_move` is the name of a [built-in move](built_in_move) or the path of a move file. `over` is written
/// `FILE[::CLIP]`, or is the name of one of the character's own clips.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// let options = clipwright::ContactOptions::default();
/// let report = clipwright::contact("knight.rest.glb", "shield-bash", "moves.glb::idle", "hero.glb", &options)?;
/// assert!(report.checks.passed);
/// for strike in &report.facts.events {
///     println!("{} meets {} at {} s", report.striker, report.target, strike.time_s);
/// }
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn contact(
    character: impl AsRef<Path>,
    contact_move: impl AsRef<Path>,
    over: &str,
    output: impl AsRef<Path>,
    options: &ContactOptions,
) -> Result<ContactReport> {
    let (character, contact_move, output) = (character.as_ref(), contact_move.as_ref(), output.as_ref());
    let force = options.output.force;
    let check_sheet = |inputs: &[&Path]| {
        let mut sheet = options.sheet.iter();
        sheet.try_for_each(|sheet| check_extension(sheet, &["png"]).and(check_output(sheet, force, inputs)))
    };
    check_glb_output(output, force, [character, contact_move])
        .and(check_sheet(&[character, contact_move]))?;
    let script = read_move(contact_move)?;
    let criteria = options.criteria.as_deref().map(read_criteria).transpose()?.unwrap_or_default();
    let (maps, partner) = (Maps::read(options.map.as_deref())?, options.partner.as_ref());
    let detail = if options.sheet.is_some() { Detail::Look } else { Detail::Shape };
    let open_bases = || {
        let theirs = partner.map(|partner| {
            partner.clip.as_deref().map_or((character, over), |own| (&partner.character, own))
        });
        let adding = AddOptions { map: options.map.clone(), ..AddOptions::default() };
        [(character, over)]
            .into_iter()
            .chain(theirs)
            .map(|(file, over)| open_base(file, over, &adding))
            .collect()
    };
    let (troupe, bases): (_, Result<Vec<_>>) = rayon::join(
        || Troupe::open((character, &maps, output), partner, &options.ignore, detail),
        open_bases,
    );
    let (troupe, bases) = (troupe?, bases?);
    let files: Vec<_> =
        bases.iter().map(|base| base.selection.assets[0].path.as_path()).chain([contact_move]).collect();
    troupe.check_outputs(&options.output, &files).and(check_sheet(&files))?;
    let names = troupe.names(&clip_name(&script, options)?, &options.output)?;

    let source_rigs: Vec<_> = bases.iter().map(Sources::source_rigs).collect();
    let (mut parts, mut origins) = (Vec::new(), Vec::new());
    for ((member, base), rigs) in troupe.0.iter().zip(&bases).zip(&source_rigs) {
        let (over, ignore, scale) = (base.perform(rigs, 0).0, &member.ignore[..], member.scale);
        parts.push(Part { base: &member.base, body: &member.body, over, ignore, scale });
        origins.push(Origin::Edited(Source { source_rig: &rigs[0], clip: &base.selection.picks[0].clip }));
    }
    let authored = author_move(parts, &script, options, |authored| {
        authored.clips.iter_mut().zip(&names).for_each(|(clip, name)| clip.name.clone_from(name));
        if let [lead, partner] = &mut authored.clips[..] {
            Partner::store([lead, partner], authored.stand, Default::default());
        }
        troupe.settle(&mut authored.clips, &options.output);
        troupe.judge(&mut authored.clips, &origins, &authored.hidden, (&criteria, Job::Contact))
    })?;
    let picture =
        options.sheet.as_ref().map(|path| close_up(&troupe, &authored).map_err(|e| e.in_file(path)));
    let (picture, Authored { mut clips, checks, records, stand, mut notes, .. }) =
        (picture.transpose()?, authored);
    notes.extend(troupe.unused(&criteria, &clips));
    notes.extend(troupe.write(&clips, &options.output)?);
    if let Some((path, bytes)) = options.sheet.as_ref().zip(picture) {
        write_file(path, &bytes, force)?;
    }
    let ((checks, partner), clip) = (troupe.reports(checks, &clips, stand), clips.swap_remove(0));
    Ok(ContactReport {
        output: output.to_owned(),
        sheet: options.sheet.clone(),
        duration_s: clip.duration(),
        name: clip.name,
        hand: records[0].side,
        striker: records[0].striker.part.describe(),
        target: records[0].target.part.describe(),
        facts: ClipFacts { body: None, more: Default::default(), ..clip.facts.unwrap_or_default() },
        checks,
        partner,
        notes,
    })
}

/// The file of a built-in move, to save and edit: `shield-bash`, `hand-on-prop`, `two-hand-grip`, `chest-thump`
/// or `clap`, and for two characters `shield-blow`, `handshake` or `high-five`.
///
/// ```
/// assert!(clipwright::built_in_move("clap")?.contains("[strike]"));
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn built_in_move(name: &str) -> Result<&'static str> {
    let (names, typed) =
        (BUILT_IN.map(|(name, _)| name), name.trim().to_lowercase().replace(['_', ' '], "-"));
    BUILT_IN.iter().find(|(name, _)| *name == typed).map(|(_, text)| *text).ok_or_else(|| {
        let help = nearest(name, names)
            .map_or("name one of them, or a move file".to_owned(), |near| format!("did you mean {near}?"));
        Error::new(format!("there is no move \"{name}\". The built-in moves are: {}", names.join(", ")), help)
    })
}

/// A built-in move by its name, or else a move file.
pub(crate) fn read_move(name: &Path) -> Result<Move> {
    let typed = name.to_string_lossy();
    let is_path = FILES.is_file(name) || name.extension().is_some() || name.components().count() > 1;
    match built_in_move(&typed) {
        Ok(text) => move_file::parse(
            text,
            BUILT_IN.iter().find(|(_, file)| *file == text).map_or("", |(name, _)| name),
        ),
        Err(error) if !is_path => Err(error),
        Err(_) => {
            let stem = name.file_stem().unwrap_or_default().to_string_lossy();
            move_file::parse(&text::decode_toml(&load::read(name)?), &stem).map_err(|e| e.in_file(name))
        }
    }
}

/// The one clip that `over` names, in another file or else in the character's.
fn open_base(character: &Path, over: &str, options: &AddOptions) -> Result<Sources> {
    let file = spec::parse(over).map(|spec| spec.path).unwrap_or_default();
    let is_path = FILES.exists(Path::new(over))
        || FILES.exists(&file)
        || over.contains("::")
        || file.components().count() > 1;
    let is_clip_file =
        file.extension().is_some_and(|own| load::CLIP_EXTENSIONS.iter().any(|e| own.eq_ignore_ascii_case(e)));
    let spec =
        if is_path || is_clip_file { over.to_owned() } else { format!("{}::{over}", character.display()) };
    Sources::one(&[spec], options)
}

fn clip_name(script: &Move, options: &ContactOptions) -> Result<String> {
    match options.name.as_deref().map(str::trim) {
        Some("") => Err(Error::new("--name is empty", "give a name, or leave it out to use the move's")),
        name => Ok(name.unwrap_or(&script.name).to_owned()),
    }
}

fn close_up(troupe: &Troupe, Authored { clips, records, hidden, stand, .. }: &Authored) -> Result<Vec<u8>> {
    let (character, body, record) = (&troupe.0[0].base.character, &troupe.0[0].body, &records[0]);
    let mut nodes: Vec<_> = hidden[0].iter().map(|&mesh| character.meshes[mesh].node).collect();
    let both = troupe.0.get(1).map(|partner| {
        let theirs = &partner.base.character;
        nodes.extend(hidden[1].iter().map(|&mesh| theirs.meshes[mesh].node + character.skeleton.len()));
        render::together((character, &clips[0]), (theirs, &clips[1]), stand.matrix(body, &partner.body))
    });
    let (shown, clip) = both.as_ref().map_or((character, &clips[0]), |(character, clip)| (character, clip));
    let figure = Figure::new(shown, Some(body), &nodes);
    let node = record.striker.part.node(character, body, &props::find(character, Some(body)));
    let focus = Focus { node, point: record.striker.point, span: 0.6 };
    let strip = Strip { focus: Some(focus), ..Strip::new(&figure, clip) };
    Ok(render::sheet(&[strip], &Layout::close_up(record.spans[0][0]))?.bytes)
}
