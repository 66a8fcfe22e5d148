//! `clipwright contact`.

use std::path::PathBuf;

use super::Console;
use super::clips::{OutputArgs, closing};
use super::partner::{self, PartnerArgs, SecondaryArgs};
use crate::{ContactOptions, ContactReport, Result};

/// Author a move in which a hand or a prop meets something: sword on shield, hand on prop
#[derive(clap::Args)]
#[command(
    override_usage = "clipwright contact [OPTIONS] <CHARACTER> <MOVE> --over <CLIP> --output <OUT.glb>
       clipwright contact --print <MOVE>",
    mut_arg("path", |output| output.required(false).required_unless_present("print")),
    after_help = "Examples:
  clipwright contact hero.glb shield-bash --over \"library.glb::Idle_Loop\" -o hero.bash.glb
  clipwright contact hero.glb handshake --with king.glb --over Idle -o hero.greet.glb
  clipwright contact --print clap > applause.toml
  clipwright contact hero.glb applause.toml --over Idle --sheet clap.png -o hero.clap.glb"
)]
pub(super) struct Args {
    /// The rigged character: GLB, glTF, VRM or FBX
    #[arg(required_unless_present = "print")]
    character: Option<PathBuf>,
    /// shield-bash, hand-on-prop, two-hand-grip, chest-thump, clap, a move file, or with
    /// --with: shield-blow, handshake, high-five
    #[arg(required_unless_present = "print", value_name = "MOVE")]
    contact_move: Option<PathBuf>,
    /// The base clip: FILE[::CLIP], or the name of one of the character's own
    #[arg(long, value_name = "CLIP", required_unless_present = "print")]
    over: Option<String>,
    #[command(flatten)]
    output: Option<OutputArgs>,
    /// The prop that strikes, or leftHand or rightHand
    #[arg(long, value_name = "NODE")]
    striker: Option<String>,
    /// The prop that is struck or held
    #[arg(long, value_name = "NODE")]
    target: Option<String>,
    /// The clip's name [default: the move's]
    #[arg(long)]
    name: Option<String>,
    /// Also write a close-up of the contact
    #[arg(long, value_name = "FILE.png")]
    sheet: Option<PathBuf>,
    /// Override any part of the detected maps
    #[arg(long, value_name = "MAP.toml")]
    map: Option<PathBuf>,
    /// Limits for the checks, and the time at which the game deals the damage
    #[arg(long, value_name = "FILE.toml")]
    criteria: Option<PathBuf>,
    /// A node whose meshes the game hides
    #[arg(long, value_name = "NODE")]
    ignore: Vec<String>,
    /// Print a built-in move's file, to save and edit
    #[arg(long, value_name = "MOVE", conflicts_with_all = ["character", "over", "path"])]
    print: Option<String>,
    #[command(flatten)]
    secondary: SecondaryArgs,
    #[command(flatten)]
    partner: PartnerArgs,
}

/// Returns whether every check passed.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let Args { striker, target, name, sheet, map, criteria, ignore, .. } = args;
    let (Some(character), Some(contact_move), Some(over), Some(output)) =
        (args.character, args.contact_move, args.over, args.output)
    else {
        let file = crate::built_in_move(&args.print.unwrap_or_default())?;
        console.report(&serde_json::json!({ "toml": file }), |_| file.lines().map(str::to_owned).collect());
        return Ok(true);
    };
    let options = ContactOptions {
        output: output.options(console),
        striker,
        target,
        name,
        sheet,
        map,
        criteria,
        ignore,
        secondary: args.secondary.into(),
        partner: args.partner.options(),
    };
    let report = crate::contact(character, contact_move, &over, &output.path, &options)?;
    console.report(&report, text);
    Ok(report.checks.passed)
}

fn text(report: &ContactReport) -> Vec<String> {
    let ContactReport { name, duration_s, striker, target, facts, .. } = report;
    let loops = if facts.looping { ", loops" } else { "" };
    let mut lines = vec![format!("  {name}  {duration_s:.2} s{loops}: {striker} on {target}")];
    for events in facts.events.chunk_by(|a, b| a.name == b.name) {
        let times: Vec<_> = events.iter().map(|event| format!("{:.3}", event.time_s)).collect();
        lines.push(format!("  {} at {} s", events[0].name, times.join(", ")));
    }
    lines.extend(closing(&report.checks, &report.notes, &report.output, 1));
    lines.extend(report.partner.iter().flat_map(partner::lines));
    lines.extend(report.sheet.iter().map(|sheet| format!("Wrote {}.", sheet.display())));
    lines
}
