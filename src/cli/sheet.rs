//! `clipwright sheet`.

use std::path::PathBuf;

use super::Console;
use super::console::{notes, table};
use crate::{DrawnClip, Result, SheetOptions, SheetReport, View};

/// Draw clips as a sheet of poses, a close-up or an animated GIF
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clipwright sheet old.glb::walk new.glb::walk -o walk.png
  clipwright sheet \"Sword Run.fbx\" --on hero.glb -o run.gif
  clipwright sheet hero.glb::walk --at 0.4 --joint leftFoot -o foot.png")]
pub(super) struct Args {
    /// FILE[::CLIP][=>NAME], where CLIP may be a glob and FILE a folder
    #[arg(required = true, value_name = "CLIP")]
    clips: Vec<String>,
    /// A .png for a sheet, or a .gif for an animation
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// Show the clips on this character, as `add` would put them there
    #[arg(long, value_name = "CHARACTER")]
    on: Option<PathBuf>,
    /// Leave out this node's meshes
    #[arg(long, value_name = "NODE")]
    ignore: Vec<String>,
    /// Where the file of --on holds several characters, the one to draw
    #[arg(long, value_name = "NODE", requires = "on")]
    armature: Option<String>,
    /// Where to look from, separated by commas [default: side,front]
    #[arg(long, alias = "view", value_enum, value_delimiter = ',', ignore_case = true)]
    views: Vec<ViewName>,
    /// Poses of each clip [default: 16, or 8 for more than four clips]
    #[arg(long, value_name = "N")]
    poses: Option<usize>,
    /// A cell's height, from 64 to 2048 [default: 300, or 600 for one time]
    #[arg(long, value_name = "PIXELS")]
    size: Option<usize>,
    /// Show only these times, separated by commas
    #[arg(
        long,
        alias = "time",
        value_name = "SECONDS",
        value_delimiter = ',',
        allow_negative_numbers = true
    )]
    at: Vec<f32>,
    /// Close in on a joint: a node's name, or a role such as leftFoot
    #[arg(long, value_name = "JOINT")]
    joint: Option<String>,
    /// Draw the axes of held props
    #[arg(long)]
    props: bool,
    /// The file that holds the partners of clips for two
    #[arg(long, value_name = "FILE", conflicts_with = "on")]
    with: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ViewName {
    /// From its right, so that it faces the right of the picture
    #[value(alias = "right")]
    Side,
    /// From the front
    Front,
    /// From between the front and its left
    Quarter,
    /// From its left
    Left,
    /// From behind
    Back,
    /// From above, facing the bottom of the picture
    Top,
}

impl ViewName {
    fn view(self) -> View {
        match self {
            Self::Side => View::Side,
            Self::Front => View::Front,
            Self::Quarter => View::Quarter,
            Self::Left => View::Left,
            Self::Back => View::Back,
            Self::Top => View::Top,
        }
    }
}

/// A picture judges nothing, so it always passes.
pub(super) fn run(args: Args, console: &Console) -> Result<bool> {
    let Args { clips, output, on, ignore, armature, views, poses, size, at, joint, props, with } = args;
    let views = views.into_iter().map(ViewName::view).collect();
    let options = SheetOptions {
        force: console.force,
        on,
        ignore,
        armature,
        views,
        poses,
        size,
        at,
        joint,
        props,
        with,
    };
    console.report(&crate::sheet(&clips, output, &options)?, text);
    Ok(true)
}

fn text(report: &SheetReport) -> Vec<String> {
    let row = |clip: &DrawnClip| {
        let sunk =
            (clip.under_floor_cm > 0.0).then(|| format!("{:.1} cm under the floor", clip.under_floor_cm));
        vec![clip.name.clone(), format!("{:.2} s", clip.duration_s), sunk.unwrap_or_default()]
    };
    let mut lines = table(&report.clips.iter().map(row).collect::<Vec<_>>());
    lines.extend(notes(&report.notes));
    lines.push(format!("Wrote {} ({} by {} pixels).", report.output.display(), report.width, report.height));
    lines
}
