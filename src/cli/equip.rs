//! `clipwright equip`.

use std::path::PathBuf;

use super::Console;
use super::console::{counted, notes};
use crate::{EquipOptions, EquipReport, EquippedProp, Result};

/// Put props in a character's hands, on its back or at its hips
#[derive(clap::Args)]
#[command(after_help = "Slots: leftHand, rightHand, bothHands, back, leftHip, rightHip.

To override a guess, add to the slot after a comma:
  kind=blade|haft|pole|shield|gun|bow   How it is held
  length=N                              Its length, in the character's units
  grip=N                                Where the hand is, from 0 at the butt to 1 at the tip
  flip                                  The other end is the tip, or a shield's other side its face
  roll=DEGREES                          A turn about the handle
  spacing=N                             From the first hand to the second, toward the tip
  left=N, up=N, forward=N               A shift in the character's bind pose
  name=TEXT                             The new node's name

Examples:
  clipwright equip hero.glb \"sword.gltf=>rightHand\" \"shield.gltf=>leftHand\" -o hero.armed.glb
  clipwright equip hero.glb \"spear.glb=>bothHands,length=2.2,spacing=0.5\" -o hero.spear.glb")]
pub(super) struct Args {
    /// The rigged character: GLB, glTF, VRM or FBX
    character: PathBuf,
    /// A model and its slot, in quotes
    #[arg(required = true, value_name = "PROP=>SLOT")]
    props: Vec<String>,
    /// The GLB to write
    #[arg(short, long, value_name = "OUT.glb")]
    output: PathBuf,
    /// Override any part of the detected map
    #[arg(long, value_name = "MAP.toml")]
    map: Option<PathBuf>,
    /// In a file with several characters, the one that takes the props
    #[arg(long, value_name = "NODE")]
    armature: Option<String>,
    /// A node whose meshes the game hides
    #[arg(long, value_name = "NODE")]
    ignore: Vec<String>,
}

/// It runs no check of motion, so it always passes.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let Args { character, props, output, map, armature, ignore } = args;
    let options = EquipOptions { force: console.force, map, armature, ignore };
    console.report(&crate::equip(character, &props, output, &options)?, text);
    Ok(true)
}

fn text(report: &EquipReport) -> Vec<String> {
    let lines = |prop: &EquippedProp| {
        let EquippedProp { joint, scale, .. } = prop;
        let size = match prop.sizing {
            "kept" => "its own size".to_owned(),
            "converted" => format!("scaled by {scale}, since it is in other units"),
            "fitted" => format!("scaled by {scale:.3} to suit this character"),
            _ => format!("scaled by {scale:.3}"),
        };
        let ways: Vec<_> = prop.directions.iter().map(|(part, way)| format!("{part} {way}")).collect();
        [format!("  {prop}"), format!("    on {}; {size}; in its file, {}", joint.name, ways.join(" and "))]
    };
    let wrote =
        format!("Wrote {} with {}.", report.output.display(), counted(report.props.len(), "new prop"));
    report.props.iter().flat_map(lines).chain(notes(&report.notes)).chain([wrote]).collect()
}
