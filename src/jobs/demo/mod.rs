//! Generates characters, motions and sounds, writes a recipe for them, and builds it.

mod folder;

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::build::RECIPE_NAME;
use super::output::write_file;
use super::rig;
use super::sfx::sword_on_shield_wav;
use crate::formats::gltf::write_glb;
use crate::rig::map::{Overrides, detect};
use crate::samples::beast::{gaits, horse, hound};
use crate::samples::{Knight, Move, Shield, Sword, actor, combat, robot};
use crate::{
    AddOptions, BuildOptions, BuildReport, ContactOptions, Error, OutputOptions, PartnerOptions, Result,
    RideOptions, SheetOptions, View,
};
use folder::Folder;

const BARE_ROBOT: &str = "robot.rest.glb";
const MOVES: &str = "moves.glb";
const KNIGHT: &str = "knight.glb";
const ROBOT: &str = "robot.glb";
const KNIGHT_SHEET: &str = "knight.png";
/// The robot's jump without its rig file, for the sheet of before and after.
const STIFF_ROBOT: &str = "robot.stiff.glb";
const ROBOT_SHEET: &str = "robot.png";
const SQUIRE: &str = "squire.glb";
const CAPE_SHEET: &str = "cape.png";
/// The knight's half, the squire's, and the picture of both.
const DUEL: [&str; 3] = ["duel.glb", "duel.partner.glb", "duel.png"];
/// The horse with the hound's gaits, the knight who rides it, and the picture of both.
const CAVALRY: [&str; 3] = ["horse.glb", "rider.glb", "cavalry.png"];
const BARE_HORSE: &str = "horse.rest.glb";
const HOUND: &str = "hound.glb";
const OUTPUTS: [&str; 7] = [KNIGHT, ROBOT, SQUIRE, KNIGHT_SHEET, STIFF_ROBOT, ROBOT_SHEET, CAPE_SHEET];
const TAKES: [&str; 4] = ["hit-take-1.wav", "hit-take-2.wav", "hit-take-3.wav", "hit-take-4.wav"];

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
    /// The generated inputs, with the recipe last.
    pub inputs: Vec<PathBuf>,
    /// The commands that make the outputs from the inputs, quoted for the system's shell.
    pub commands: Vec<String>,
    /// The build of the recipe.
    pub build: BuildReport,
    /// The knight's clips, the robot's jump without and with its springs, the squire's cape, the duel, and the rider.
    pub sheets: Vec<PathBuf>,
}

/// Writes a generated knight, a robot on spring legs, a squire with a cape, a horse, props, motions for other skeletons,
/// hit sounds and a recipe into `folder`. It builds the first three from that, stages a duel, seats the knight on the
/// horse, and draws them all.
/// It may be run again on the same folder.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # std::env::set_current_dir(&folder).unwrap();
/// let report = clipwright::demo("demo", &clipwright::DemoOptions::default())?;
/// assert!(report.build.passed);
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
    let inputs = inputs()?;
    let names: Vec<_> =
        inputs.iter().map(|&(name, _)| name).chain(OUTPUTS).chain(DUEL).chain(CAVALRY).collect();
    let mut folder = Folder::claim(path, &names, options.force)?;
    for (name, bytes) in &inputs {
        folder.make(name, |file| write_file(file, bytes, true))?;
    }
    let at = |name: &str| path.join(name).to_string_lossy().into_owned();
    let mut commands = Vec::new();
    let mut ran = |words: &[&str]| {
        commands.push(words.iter().fold("clipwright".to_owned(), |line, word| line + " " + &quoted(word)));
    };

    let building = BuildOptions { force: options.force, ..Default::default() };
    let build = folder.make(KNIGHT, |_| crate::build(at(RECIPE_NAME), &building))?;
    [ROBOT, SQUIRE].into_iter().try_for_each(|name| folder.make(name, |_| Ok(())))?;
    ran(&["build", &at(RECIPE_NAME)]);

    // The outputs exist by the time that anyone types these, hence the --force.
    let sheet = SheetOptions { force: true, views: vec![View::Quarter], ..Default::default() };
    let few = SheetOptions { poses: Some(8), ..sheet.clone() };
    folder.make(KNIGHT_SHEET, |file| crate::sheet(&[at(KNIGHT)], file, &few))?;
    ran(&["sheet", &at(KNIGHT), "--views", "quarter", "--poses", "8", "-o", &at(KNIGHT_SHEET), "--force"]);

    let output = OutputOptions { force: true, ..Default::default() };
    let add = AddOptions { output: output.clone(), ..Default::default() };
    let [jump, before, after] = [MOVES, STIFF_ROBOT, ROBOT].map(|file| at(file) + "::jump");
    folder.make(STIFF_ROBOT, |file| crate::add(at(BARE_ROBOT), &[&jump], file, &add))?;
    ran(&["add", &at(BARE_ROBOT), &jump, "-o", &at(STIFF_ROBOT), "--force"]);
    folder.make(ROBOT_SHEET, |file| crate::sheet(&[&before, &after], file, &sheet))?;
    ran(&["sheet", &before, &after, "--views", "quarter", "-o", &at(ROBOT_SHEET), "--force"]);

    let (run, side) = (at(SQUIRE) + "::run", SheetOptions { views: vec![View::Side], ..few });
    folder.make(CAPE_SHEET, |file| crate::sheet(&[&run], file, &side))?;
    ran(&["sheet", &run, "--views", "side", "--poses", "8", "-o", &at(CAPE_SHEET), "--force"]);

    let [lead, partner, picture] = DUEL.map(at);
    let squire = PartnerOptions { character: at(SQUIRE).into(), ..Default::default() };
    let contact = ContactOptions { output: output.clone(), partner: Some(squire), ..Default::default() };
    let idle = at(MOVES) + "::idle";
    folder.make(DUEL[0], |file| crate::contact(at(KNIGHT), "shield-blow", &idle, file, &contact))?;
    folder.make(DUEL[1], |_| Ok(()))?;
    ran(&[
        "contact",
        &at(KNIGHT),
        "shield-blow",
        "--with",
        &at(SQUIRE),
        "--over",
        &idle,
        "-o",
        &lead,
        "--force",
    ]);
    let (blow, both) =
        (lead + "::shield-blow", SheetOptions { with: Some(partner.clone().into()), ..side.clone() });
    folder.make(DUEL[2], |file| crate::sheet(&[&blow], file, &both))?;
    ran(&["sheet", &blow, "--with", &partner, "--views", "side", "--poses", "8", "-o", &picture, "--force"]);

    let [horse, rider, picture] = CAVALRY.map(at);
    folder.make(CAVALRY[0], |file| crate::add(at(BARE_HORSE), &[at(HOUND)], file, &add))?;
    ran(&["add", &at(BARE_HORSE), &at(HOUND), "-o", &horse, "--force"]);
    folder.make(CAVALRY[1], |file| {
        crate::ride(at(KNIGHT), &horse, file, &RideOptions { output, ..Default::default() })
    })?;
    ran(&["ride", &at(KNIGHT), &horse, "-o", &rider, "--force"]);
    let (rides, both) = (rider + "::ride-*", SheetOptions { with: Some(horse.clone().into()), ..side });
    folder.make(CAVALRY[2], |file| crate::sheet(&[&rides], file, &both))?;
    ran(&["sheet", &rides, "--with", &horse, "--views", "side", "--poses", "8", "-o", &picture, "--force"]);

    let inputs = inputs.iter().map(|(name, _)| folder.file(name)).collect();
    Ok(DemoReport {
        inputs,
        commands,
        build,
        sheets: [KNIGHT_SHEET, ROBOT_SHEET, CAPE_SHEET, DUEL[2], CAVALRY[2]]
            .map(|name| folder.file(name))
            .into(),
    })
}

/// The recipe and every file that it names.
fn inputs() -> Result<Vec<(&'static str, Vec<u8>)>> {
    let robot = robot().character;
    let springs = rig::propose(&robot, &detect(&robot, &[], &Overrides::default())?).unwrap_or_default();
    let mut files = vec![
        ("knight.rest.glb", write_glb(&Knight::default().build().character, &[])?),
        ("squire.rest.glb", write_glb(&Knight::squire().build().character, &[])?),
        ("sword.glb", write_glb(&Sword::default().alone(), &[])?),
        ("shield.glb", write_glb(&Shield::default().alone(), &[])?),
        (BARE_ROBOT, write_glb(&robot, &[])?),
        ("robot.rig.toml", springs.into_bytes()),
        (MOVES, write_glb(&actor().character, &Move::ALL.map(Move::clip))?),
        ("combat.glb", write_glb(&actor().character, &combat())?),
        (BARE_HORSE, write_glb(&horse().character, &[])?),
        (HOUND, write_glb(&hound().character, &gaits(&hound()))?),
        ("guard.toml", include_bytes!("guard.toml").into()),
    ];
    for (variant, name) in (0..).zip(TAKES) {
        files.push((name, sword_on_shield_wav(variant)?));
    }
    files.push((RECIPE_NAME, include_bytes!("clipwright.toml").into()));
    Ok(files)
}

/// One word of a command line.
fn quoted(word: &str) -> String {
    let plain = |c: char| {
        c.is_ascii_alphanumeric() || "-_./:".contains(c) || (super::host::is_windows() && c == '\\')
    };
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else if super::host::is_windows() {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
