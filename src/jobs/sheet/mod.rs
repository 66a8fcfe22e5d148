//! Draws clips as a sheet of poses, a close-up or an animated GIF.

mod cast;
mod partner;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::nodes::node_names;
use super::output::{check_extension, check_output, write_file};
use super::spec::matching;
use crate::render::{self, Figure, Focus, Layout, Moments, Strip, View};
use crate::{Error, Result, measure};
use cast::Cast;

const POSES: RangeInclusive<usize> = 1..=256;
const SIZES: RangeInclusive<usize> = 64..=2048;
const MAX_VIEWS: usize = 6;
/// With more clips than this, each gets one row of poses unless the number is given.
const FEW_CLIPS: usize = 4;
/// Unless their size is given, cells shrink so that their rows come to no more than this many pixels.
const COMFORTABLE_HEIGHT: usize = 12_000;

/// Options of [`sheet`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SheetOptions {
    /// Replace an output file that exists. An input is never replaced.
    pub force: bool,
    /// Show the clips on this character, as [`add`](crate::add) would put them there.
    pub on: Option<PathBuf>,
    /// Nodes whose meshes are left out, by name or glob.
    pub ignore: Vec<String>,
    /// Where `on` holds several characters, a node of the one to draw.
    pub armature: Option<String>,
    /// By default the side and the front.
    pub views: Vec<View>,
    /// Poses of each clip, from 1 to 256. By default 16, or 8 for more than four clips.
    pub poses: Option<usize>,
    /// A cell's height in pixels, from 64 to 2048. By default 300, 600 with `at`, and less for very many clips.
    pub size: Option<usize>,
    /// Show only these seconds.
    pub at: Vec<f32>,
    /// Close in on this joint: a node's name, or a role such as `leftFoot`.
    pub joint: Option<String>,
    /// Draw the axes of held props.
    pub props: bool,
    /// The file that holds the partners of clips for two. By default they are looked for in each clip's own.
    pub with: Option<PathBuf>,
}

/// What [`sheet`] drew.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SheetReport {
    /// The file that was written.
    pub output: PathBuf,
    /// In pixels.
    pub width: usize,
    /// In pixels.
    pub height: usize,
    /// Poses of each clip, or frames of a GIF.
    pub poses: usize,
    /// In the order drawn.
    pub views: Vec<View>,
    /// In the order drawn.
    pub clips: Vec<DrawnClip>,
    /// What the user should know, a sentence each.
    pub notes: Vec<String>,
}

/// One clip of a [`SheetReport`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DrawnClip {
    /// Its name.
    pub name: String,
    /// The file that it came from.
    pub source: PathBuf,
    /// Its length.
    pub duration_s: f32,
    /// How far the drawn poses reach under the floor, props included, in centimetres of a 1.8 m character.
    /// 0 where nothing is red.
    pub under_floor_cm: f32,
}

/// Draws `clips`, each written `FILE[::CLIP][=>NAME]`, at one scale. An `output` that ends in `.png` is a
/// sheet of poses, and one that ends in `.gif` plays them.
///
/// ```
/// # let _folder = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/example_folder.rs"));
/// let mut options = clipwright::SheetOptions::default();
/// options.on = Some("knight.rest.glb".into());
/// options.poses = Some(4);
/// let report = clipwright::sheet(&["moves.glb::walk"], "walk.png", &options)?;
/// assert_eq!(report.clips[0].under_floor_cm, 0.0);
/// # Ok::<(), clipwright::Error>(())
/// ```
pub fn sheet(
    clips: &[impl AsRef<str>],
    output: impl AsRef<Path>,
    options: &SheetOptions,
) -> Result<SheetReport> {
    let output = output.as_ref();
    let specs: Vec<_> = clips.iter().map(|spec| spec.as_ref().to_owned()).collect();
    let animated = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"));
    check_extension(output, &["png", "gif"])?;
    check_options(options, &specs, animated)?;
    check_output(output, options.force, options.on.iter().chain(&options.with))?;
    let mut cast = Cast::open(&specs, options)?;
    check_output(output, options.force, cast.acts.iter().map(|act| &act.source))?;
    for act in &cast.acts {
        // Times are printed to two decimals, and may be typed back so.
        if let Some(time) = options.at.iter().find(|&&time| time > act.clip.duration() + 0.005) {
            let cause = format!("--at {time} is past the end of \"{}\"", act.clip.name);
            let help = format!("give seconds from 0 to {:.2}", act.clip.duration());
            return Err(Error::new(cause, help).in_file(&act.source));
        }
    }

    let with = partner::open(options)?;
    let is_theirs = |pattern: &String| {
        with.as_ref().is_some_and(|with| !matching(pattern, &node_names(&with.character)).is_empty())
    };
    let ignored = cast.ignored(&options.ignore, is_theirs)?;
    let pairs = partner::join(&cast, with.as_ref(), &options.ignore, &ignored)?;
    let pair_figures: Vec<_> = (pairs.iter().zip(&cast.acts))
        .map(|(pair, act)| {
            pair.as_ref().map(|(both, clip, hidden)| {
                (Figure::new(both, cast.actors[act.actor].body.as_ref(), hidden), clip)
            })
        })
        .collect();
    let joints =
        cast.actors.iter().map(|actor| options.joint.as_ref().map(|name| actor.joint(name)).transpose());
    let joints = joints.collect::<Result<Vec<_>>>()?;
    let (figures, (footfalls, faults)): (Vec<_>, (Vec<_>, _)) = rayon::join(
        || {
            cast.actors
                .par_iter()
                .zip(&ignored)
                .map(|(actor, ignored)| Figure::new(&actor.asset.character, actor.body.as_ref(), ignored))
                .collect()
        },
        || {
            let footfalls = |act: &cast::Act| match (&act.clip.facts, &cast.actors[act.actor]) {
                (Some(facts), _) if !facts.footfalls.is_empty() => facts.footfalls.clone(),
                _ if crate::rig::ride::Ride::of(&act.clip).is_some() => Vec::new(),
                (_, actor) => {
                    measure::facts(&actor.asset.character, actor.body.as_ref(), &act.clip).footfalls
                }
            };
            (cast.acts.par_iter().map(footfalls).collect(), cast.faults(&ignored))
        },
    );
    let several_files = cast.acts.iter().any(|act| act.source != cast.acts[0].source);
    let strip = |((index, footfalls), faults): ((usize, _), _)| {
        let cast::Act { actor, clip, source } = &cast.acts[index];
        let (figure, shown) =
            pair_figures[index].as_ref().map_or((&figures[*actor], clip), |(both, clip)| (both, clip));
        let title =
            if several_files { format!("{}  {}", clip.name, source.display()) } else { clip.name.clone() };
        let lines =
            if options.props { cast.actors[*actor].prop_axes(clip, &ignored[*actor]) } else { Vec::new() };
        Strip {
            title,
            footfalls,
            faults,
            lines,
            focus: joints[*actor].map(Focus::on),
            ..Strip::new(figure, shown)
        }
    };
    let strips: Vec<_> = (0..).zip(footfalls).zip(faults).map(strip).collect();
    let layout = layout(options, &strips);
    let draw = if animated { render::animation } else { render::sheet };
    let picture = draw(&strips, &layout).map_err(|error| error.in_file(output))?;
    write_file(output, &picture.bytes, options.force)?;

    for (actor, figure) in
        cast.actors.iter().zip(&figures).filter(|(_, figure)| !figure.unread_images.is_empty())
    {
        let (file, count) = (actor.asset.path.display(), figure.unread_images.len());
        cast.notes.push(format!(
            "{file}: plain colours stand in for {count} of its textures, missing or not PNG, JPEG or WebP"
        ));
    }
    if options.props && strips.iter().all(|strip| strip.lines.is_empty()) {
        cast.notes.push("no prop was found, so no axes are drawn".to_owned());
    }
    if picture.resized {
        cast.notes.push("the files seem to be in different units, and are drawn at one height".to_owned());
    }
    let drawn = cast.acts.iter().zip(picture.sunk_cm).map(|(act, under_floor_cm)| DrawnClip {
        name: act.clip.name.clone(),
        source: act.source.clone(),
        duration_s: act.clip.duration(),
        under_floor_cm,
    });
    let render::Picture { width, height, poses, .. } = picture;
    Ok(SheetReport {
        output: output.to_owned(),
        width,
        height,
        poses,
        views: layout.views,
        clips: drawn.collect(),
        notes: cast.notes,
    })
}

fn check_options(options: &SheetOptions, specs: &[String], animated: bool) -> Result<()> {
    let counts = [("--poses", options.poses, POSES), ("--size", options.size, SIZES)];
    for (flag, value, range) in counts {
        if let Some(value) = value.filter(|value| !range.contains(value)) {
            let help = format!("give a number from {} to {}", range.start(), range.end());
            return Err(Error::new(format!("{flag} {value} is out of range"), help));
        }
    }
    let (cause, help) = if specs.is_empty() {
        ("there is no clip to draw", "name one as FILE or FILE::CLIP")
    } else if options.at.iter().any(|time| !time.is_finite() || *time < 0.0) {
        ("--at is no time of a clip", "give seconds from its start, such as 0.4")
    } else if options.views.len() > MAX_VIEWS || options.at.len() > *POSES.end() {
        ("there are too many views or times", "give at most 6 views and 256 times")
    } else if animated && (options.poses.is_some() || !options.at.is_empty()) {
        ("a GIF plays the whole clip, so --poses and --at do not apply", "leave them out, or write a .png")
    } else if options.poses.is_some() && !options.at.is_empty() {
        ("--poses and --at both choose the poses", "give one of them")
    } else {
        return Ok(());
    };
    Err(Error::new(cause, help))
}

fn layout(options: &SheetOptions, strips: &[Strip]) -> Layout {
    let still = strips.iter().all(|strip| strip.clip.duration() == 0.0);
    let poses = options.poses.unwrap_or(if still {
        1
    } else if strips.len() > FEW_CLIPS {
        8
    } else {
        16
    });
    let mut layout = match options.at[..] {
        [] => Layout { moments: Moments::Even(poses), ..Layout::default() },
        [time] => Layout::close_up(time),
        _ => Layout { moments: Moments::At(options.at.clone()), ..Layout::default() },
    };
    if !options.views.is_empty() {
        layout.views.clone_from(&options.views);
    }
    let fitting = COMFORTABLE_HEIGHT / (strips.len() * layout.views.len());
    layout.size = options.size.unwrap_or(fitting.clamp(*SIZES.start(), layout.size));
    layout
}
