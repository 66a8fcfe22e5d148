//! Generates a character and motions, and runs the public jobs on them.

mod folder;

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::output::write_file;
use crate::formats::gltf::write_glb;
use crate::samples::{Knight, Move, actor};
use crate::{AddOptions, AddedClip, Checks, Error, OutputOptions, Result, SheetOptions, View};
use folder::Folder;

const BARE_KNIGHT: &str = "knight.rest.glb";
const MOVES: &str = "moves.glb";
const KNIGHT: &str = "knight.glb";
const SHEET: &str = "knight.png";
/// Every file that the demo writes, in order.
const FILES: &[&str] = &[BARE_KNIGHT, MOVES, KNIGHT, SHEET];

/// Options of [`demo`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct DemoOptions {
    /// Also replace files that the demo did not write, or that were changed since.
    pub force: bool,
}

/// What [`demo`] did.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DemoReport {
    /// The files that were written, the generated inputs first.
    pub files: Vec<PathBuf>,
    /// The commands that make the outputs from the inputs, quoted for the system's shell.
    pub commands: Vec<String>,
    /// The clips that were put on the knight.
    pub clips: Vec<AddedClip>,
    /// The checks of those clips.
    pub checks: Checks,
}

/// Writes a generated knight and seven motions for another skeleton into `folder`, puts the motions on the
/// knight as `knight.glb`, and draws the result. It may be run again on the same folder.
///
/// ```no_run
/// let report = clipwright::demo("demo", &clipwright::DemoOptions::default())?;
/// println!("{}", report.commands.join("\n"));
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn demo(folder: impl AsRef<Path>, options: &DemoOptions) -> Result<DemoReport> {
    let path = folder.as_ref();
    let unreadable =
        || Error::new("the folder's name is not Unicode", "give the demo another folder").in_file(path);
    // A command would take a path that starts with a dash for a flag.
    let path = if path.to_str().ok_or_else(unreadable)?.starts_with('-') {
        &Path::new(".").join(path)
    } else {
        path
    };
    let mut folder = Folder::claim(path, FILES, options.force)?;
    let at = |name: &str| path.join(name).to_string_lossy().into_owned();
    let mut commands = Vec::new();
    // The outputs exist by the time that anyone types these, hence the --force.
    let mut ran = |words: &[&str], output: &str| {
        let words: Vec<_> = words.iter().map(|word| quoted(word)).collect();
        commands.push(format!("clipwright {} -o {} --force", words.join(" "), quoted(&at(output))));
    };

    let (knight, moves) = (Knight::default().build().character, Move::ALL.map(Move::clip));
    folder.make(BARE_KNIGHT, |file| write_file(file, &write_glb(&knight, &[])?, true))?;
    folder.make(MOVES, |file| write_file(file, &write_glb(&actor().character, &moves)?, true))?;

    let add =
        AddOptions { output: OutputOptions { force: true, ..Default::default() }, ..Default::default() };
    let added = folder.make(KNIGHT, |file| crate::add(at(BARE_KNIGHT), &[at(MOVES)], file, &add))?;
    ran(&["add", &at(BARE_KNIGHT), &at(MOVES)], KNIGHT);

    let sheet = SheetOptions { force: true, views: vec![View::Quarter], ..Default::default() };
    folder.make(SHEET, |file| crate::sheet(&[at(KNIGHT)], file, &sheet))?;
    ran(&["sheet", &at(KNIGHT), "--views", "quarter"], SHEET);

    Ok(DemoReport {
        files: FILES.iter().map(|name| folder.file(name)).collect(),
        commands,
        clips: added.clips,
        checks: added.checks,
    })
}

/// One word of a command line.
fn quoted(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:".contains(c) || (cfg!(windows) && c == '\\');
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else if cfg!(windows) {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
