//! `clipwright add`.

use std::path::PathBuf;

use super::clips::{OutputArgs, cells, closing};
use super::console::{counted, table};
use super::partner::{self, PartnerArgs, SecondaryArgs};
use super::{Console, terminal};
use crate::{AddOptions, AddReport, AddedClip, Edits, Result, RootMotion};

/// Put clips from any skeleton on a character, with the feet planted
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clipwright add hero.glb \"Sword Run.fbx=>run\" walk.bvh \"library.glb::Idle*\" -o hero.animated.glb
  clipwright add hero.glb \"Left Strafe.fbx=>right\" --mirror --root in-place -o hero.right.glb")]
pub(super) struct Args {
    /// The rigged character: GLB, glTF, VRM or FBX
    character: PathBuf,
    /// FILE[::CLIP][=>NAME], where CLIP may be a glob and FILE a folder
    #[arg(required = true, value_name = "CLIP")]
    clips: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    /// What becomes of the travel
    #[arg(long, value_enum, default_value_t)]
    root: Root,
    /// Leave the feet where the rotations put them
    #[arg(long)]
    no_plant: bool,
    /// Override any part of the detected maps
    #[arg(long, value_name = "MAP.toml")]
    map: Option<PathBuf>,
    /// Write the maps to a file, for editing
    #[arg(long, value_name = "MAP.toml")]
    save_map: Option<PathBuf>,
    /// The sources' skeleton in a T-pose or A-pose, for sources that hold none
    #[arg(long, value_name = "FILE")]
    source_pose: Option<PathBuf>,
    /// Leave this node's meshes out of planting and checks
    #[arg(long, value_name = "NODE")]
    ignore: Vec<String>,
    /// In a file with several characters, the one that takes the clips
    #[arg(long, value_name = "NODE")]
    armature: Option<String>,
    /// Limits for the checks, written before the run
    #[arg(long, value_name = "FILE.toml")]
    criteria: Option<PathBuf>,
    /// Declares spring legs; `inspect` proposes one
    #[arg(long, value_name = "RIG.toml")]
    rig: Option<PathBuf>,
    /// Leave the springs' grounding and compression to the runtime
    #[arg(long, requires = "rig")]
    no_bake: bool,
    #[command(flatten)]
    edits: EditArgs,
    #[command(flatten)]
    secondary: SecondaryArgs,
    #[command(flatten)]
    partner: PartnerArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Root {
    /// The hips carry it, where the source travels
    #[default]
    Keep,
    /// The steady travel is removed and the sway kept
    InPlace,
    /// It is moved to the root joint, or to the rig's parent node where there is none
    Extract,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Edits, applied to every clip in this order")]
struct EditArgs {
    /// Keep only this part, in seconds: 0.5..2, 0.5.. or ..2
    #[arg(long, value_name = "FROM..TO", value_parser = range)]
    trim: Option<[f32; 2]>,
    /// Cut out the best cycle and make it seamless
    #[arg(long = "loop")]
    looping: bool,
    /// Take the upper body from this clip
    #[arg(long, value_name = "CLIP")]
    upper: Option<String>,
    /// Take out any veer, and aim the travel exactly forward, sideways, backward or diagonally
    #[arg(long)]
    straighten: bool,
    /// Play backward
    #[arg(long)]
    reverse: bool,
    /// Swap left and right
    #[arg(long)]
    mirror: bool,
    /// Play this many times as fast
    #[arg(long, value_name = "FACTOR", value_parser = number, conflicts_with = "duration")]
    speed: Option<f32>,
    /// Play in this time
    #[arg(long, value_name = "SECONDS", value_parser = number)]
    duration: Option<f32>,
    /// Retime an attack so that its impact lands at this time
    #[arg(long, value_name = "SECONDS", value_parser = number)]
    impact: Option<f32>,
    /// Mark a moment of the finished clip
    #[arg(long, value_name = "NAME=SECONDS", value_parser = event)]
    event: Vec<(String, f32)>,
}

fn number(text: &str) -> Result<f32, String> {
    text.trim().parse().map_err(|_| format!("\"{text}\" is no number: write one like 1.5"))
}

fn range(text: &str) -> Result<[f32; 2], String> {
    let (from, to) = text.split_once("..").or(text.split_once(':')).ok_or("write it like 0.5..2")?;
    let end = |text: &str, open: f32| if text.trim().is_empty() { Ok(open) } else { number(text) };
    Ok([end(from, 0.0)?, end(to, f32::INFINITY)?])
}

fn event(text: &str) -> Result<(String, f32), String> {
    let (name, time) =
        text.rsplit_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write it like hit=0.4")?;
    Ok((name.to_owned(), number(time)?))
}

impl From<EditArgs> for Edits {
    fn from(args: EditArgs) -> Self {
        let EditArgs { trim, looping, upper, straighten, reverse, mirror, speed, duration, impact, event } =
            args;
        let mut edits = Edits {
            trim,
            looping,
            upper,
            straighten,
            reverse,
            mirror,
            speed,
            duration,
            impact,
            ..Edits::default()
        };
        event.into_iter().for_each(|(name, time)| edits.events.entry(name).or_default().push(time));
        edits
    }
}

/// Returns whether every check passed.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let options = AddOptions {
        output: args.output.options(console),
        root: match args.root {
            Root::Keep => RootMotion::Keep,
            Root::InPlace => RootMotion::InPlace,
            Root::Extract => RootMotion::Extract,
        },
        no_plant: args.no_plant,
        edits: args.edits.into(),
        map: args.map,
        save_map: args.save_map,
        source_pose: args.source_pose,
        ignore: args.ignore,
        armature: args.armature,
        criteria: args.criteria,
        rig: args.rig,
        no_bake: args.no_bake,
        secondary: args.secondary.into(),
        partner: args.partner.options(),
        ..AddOptions::default()
    };
    let report = terminal::with_progress(|progress| {
        crate::add(&args.character, &args.clips, &args.output.path, &AddOptions { progress, ..options })
    })?;
    console.report(&report, text);
    Ok(report.checks.passed)
}

fn text(report: &AddReport) -> Vec<String> {
    let row = |clip: &AddedClip| {
        let facts = &clip.facts;
        let pace = |heading: f32| format!("{:.2} m/s at {}°", facts.speed_m_s, heading.round() as i32);
        let more = vec![
            facts.heading_deg.map(pace).unwrap_or_default(),
            if facts.planted { counted(facts.footfalls.len(), "footfall") } else { "not planted".to_owned() },
        ];
        [cells(&clip.name, clip.duration_s, facts), more].concat()
    };
    let mut lines = vec![format!("Character: {}", report.map)];
    // A folder of downloads shares one rig, which is shown once.
    let mut shown = Vec::<&crate::MapReport>::new();
    for source in &report.sources {
        let is_alike =
            |map: &&crate::MapReport| map.roles == source.map.roles && map.doubts == source.map.doubts;
        if !shown.iter().any(is_alike) {
            let others = report.sources.iter().filter(|other| is_alike(&&other.map)).count() - 1;
            let others = if others > 0 { format!(" and {others} more") } else { String::new() };
            lines.push(format!("Source {}{others}: {}", source.file.display(), source.map));
            shown.push(&source.map);
        }
    }
    lines.push("Clips:".to_owned());
    lines.extend(table(&report.clips.iter().map(row).collect::<Vec<_>>()));
    lines.extend(closing(&report.checks, &report.notes, &report.output, report.clips.len()));
    lines.extend(report.partner.iter().flat_map(partner::lines));
    lines
}
