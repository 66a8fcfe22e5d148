//! Arranges cells into a sheet, or into the frames of an animation.

use glam::Vec2;
use rayon::prelude::*;

use super::canvas::{Canvas, INK, PAPER};
use super::framing::{Framing, frame};
use super::raster::Raster;
use super::{Strip, View, cell, encode};
use crate::{Error, Result};

/// Rows wrap at this width, so that a sheet can be read on a screen. It holds 8 cells of 300 px.
const WRAP_PX: usize = 2400;
const MAX_COLUMNS: usize = 8;
/// Browsers refuse taller pictures.
const MAX_SIDE_PX: usize = 32_000;
const MAX_SHEET_PIXELS: usize = 80_000_000;
/// In one frame, and over all.
const MAX_FRAME_PIXELS: usize = 30_000_000;
const MAX_ANIMATION_PIXELS: usize = 1_000_000_000;
/// A GIF counts time in hundredths of a second. Longer clips get longer frames.
const FRAME_CS: f32 = 4.0;
const MAX_FRAMES: f32 = 300.0;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Moments {
    /// This many poses, evenly spread from the first key to the last.
    Even(usize),
    /// These seconds.
    At(Vec<f32>),
}

/// It needs at least one view and one moment, and a size of at least 64.
#[derive(Debug, Clone)]
pub(crate) struct Layout {
    pub views: Vec<View>,
    /// An animation ignores these, and plays in real time.
    pub moments: Moments,
    /// The height of a cell in pixels.
    pub size: usize,
}

impl Default for Layout {
    fn default() -> Self {
        Self { views: vec![View::Side, View::Front], moments: Moments::Even(16), size: 300 }
    }
}

impl Layout {
    pub fn close_up(time: f32) -> Self {
        let views = vec![View::Side, View::Quarter, View::Front];
        Self { views, moments: Moments::At(vec![time]), size: 600 }
    }

    fn times(&self, strip: &Strip) -> Vec<f32> {
        match self.moments {
            Moments::At(ref times) => times.clone(),
            Moments::Even(poses) => (0..poses)
                .map(|pose| strip.clip.duration() * pose as f32 / (poses - 1).max(1) as f32)
                .collect(),
        }
    }
}

pub(crate) struct Picture {
    /// A PNG, JPEG or GIF file.
    pub bytes: Vec<u8>,
    pub width: usize,
    pub height: usize,
    /// Poses drawn of each strip.
    pub poses: usize,
    /// Per strip, how far the lowest point of those poses is under the floor, in centimetres of a 1.8 m
    /// character. 0 where nothing is red.
    pub sunk_cm: Vec<f32>,
    /// Whether figures in different units were brought to one height.
    pub resized: bool,
}

impl Picture {
    fn new(bytes: Vec<u8>, (width, height): (usize, usize), strips: &[Strip], framing: &Framing) -> Self {
        let sunk = strips.iter().zip(&framing.tracks).map(|(Strip { figure, .. }, track)| {
            if -track.lowest > figure.tolerance { -track.lowest / figure.height * 180.0 } else { 0.0 }
        });
        let poses = framing.tracks[0].times.len();
        Self { bytes, width, height, poses, sunk_cm: sunk.collect(), resized: framing.resized }
    }
}

/// A title bar over a grid of cells: some poses of one strip, in every view.
struct Panel {
    strip: usize,
    poses: std::ops::Range<usize>,
}

/// Where panels and their cells go.
struct Grid {
    views_across: usize,
    panels_across: usize,
    bar: usize,
    panel: (usize, usize),
    size: (usize, usize),
}

impl Grid {
    /// Poses run across and views down, or views across where a panel holds a single pose.
    fn new(framing: &Framing, panels: usize, poses: usize, views: usize) -> Self {
        let fit = (WRAP_PX / framing.height).clamp(1, MAX_COLUMNS);
        let views_across = if poses == 1 { balanced(views, fit) } else { 1 };
        let cells = (poses * views_across, views.div_ceil(views_across));
        let panels_across = if poses == 1 { balanced(panels, (fit / cells.0).max(1)) } else { 1 };
        let bar = (1.6 * framing.letters) as usize;
        let panel = (cells.0 * framing.width, bar + cells.1 * framing.height);
        let size = (panels_across * panel.0, panels.div_ceil(panels_across) * panel.1);
        Self { views_across, panels_across, bar, panel, size }
    }

    fn check(&self, frames: usize, most_pixels: usize) -> Result<()> {
        let (width, height) = self.size;
        if height <= MAX_SIDE_PX
            && width * height <= if frames > 1 { MAX_FRAME_PIXELS } else { MAX_SHEET_PIXELS }
            && width * height * frames <= most_pixels
        {
            return Ok(());
        }
        let frames = if frames > 1 { format!(" in {frames} frames") } else { String::new() };
        Err(Error::new(
            format!("the picture would be {width} by {height} pixels{frames}, which is too large"),
            "pick fewer clips with FILE::CLIP, or lower --size, --poses or --views",
        ))
    }

    fn draw(&self, panels: &[Panel], strips: &[Strip], framing: &Framing, views: &[View]) -> Canvas {
        let mut page = Canvas::new(self.size.0, self.size.1, PAPER);
        let names = views.iter().map(View::to_string).collect::<Vec<_>>().join(", ");
        // A few panels at a time, so that their cells never take as much memory as the page.
        const BATCH: usize = 8;
        for (batch, panels) in panels.chunks(BATCH).enumerate() {
            let shots: Vec<_> =
                panels.iter().flat_map(|p| p.poses.clone().map(|pose| (p.strip, pose))).collect();
            let draw = |raster: &mut Raster, &shot| cell::draw(raster, strips, framing, views, shot);
            let mut drawn = shots.par_iter().map_init(Raster::default, draw).collect::<Vec<_>>().into_iter();
            for (place, panel) in (batch * BATCH..).zip(panels) {
                let x = place % self.panels_across * self.panel.0;
                let y = place / self.panels_across * self.panel.1;
                let mut bar = Canvas::new(self.panel.0, self.bar, INK);
                let title = format!("{}  ({names})", strips[panel.strip].title);
                bar.text(&title, Vec2::new(0.4, 1.15) * framing.letters, framing.letters, PAPER);
                page.paste(&bar, x, y);
                for (column, cells) in drawn.by_ref().take(panel.poses.len()).enumerate() {
                    for (view, cell) in cells.iter().enumerate() {
                        let (across, down) = (column + view % self.views_across, view / self.views_across);
                        page.paste(cell, x + across * framing.width, y + self.bar + down * framing.height);
                    }
                }
            }
        }
        page
    }
}

/// The row length, at most `most`, that fills the fewest rows most evenly.
fn balanced(count: usize, most: usize) -> usize {
    count.div_ceil(count.div_ceil(most))
}

/// A PNG of at least one strip. Where poses wrap, every strip shows its first poses before any shows its
/// next, so that the same moments stay above one another.
pub(crate) fn sheet(strips: &[Strip], layout: &Layout) -> Result<Picture> {
    sheet_as(strips, layout, encode::png)
}

/// [`sheet`] as a JPEG, which is a tenth of the size.
pub(crate) fn preview(strips: &[Strip], layout: &Layout) -> Result<Picture> {
    sheet_as(strips, layout, encode::jpeg)
}

fn sheet_as(strips: &[Strip], layout: &Layout, encode: fn(&Canvas) -> Result<Vec<u8>>) -> Result<Picture> {
    let times: Vec<_> = strips.iter().map(|strip| layout.times(strip)).collect();
    let poses = times[0].len();
    let framing = frame(strips, times, &layout.views, layout.size);
    let columns = balanced(poses, (WRAP_PX / layout.size).clamp(1, MAX_COLUMNS));
    let row = |first: usize| {
        (0..strips.len()).map(move |strip| Panel { strip, poses: first..poses.min(first + columns) })
    };
    let panels: Vec<_> = (0..poses).step_by(columns).flat_map(row).collect();
    let grid = Grid::new(&framing, panels.len(), columns, layout.views.len());
    grid.check(1, MAX_SHEET_PIXELS)?;
    let page = grid.draw(&panels, strips, &framing, &layout.views);
    Ok(Picture::new(encode(&page)?, grid.size, strips, &framing))
}

/// A looping GIF of at least one strip, side by side. It lasts as long as the longest, and the others repeat.
pub(crate) fn animation(strips: &[Strip], layout: &Layout) -> Result<Picture> {
    let longest_cs = 100.0 * strips.iter().map(|strip| strip.clip.duration()).fold(0.0, f32::max);
    let frame_cs = FRAME_CS.max((longest_cs / MAX_FRAMES).ceil());
    let frames = ((longest_cs / frame_cs).round() as usize).max(1);
    let times = |strip: &Strip| {
        let time = |frame: usize| longest_cs / 100.0 * frame as f32 / frames as f32;
        (0..frames).map(|frame| time(frame) % strip.clip.duration().max(1e-6)).collect()
    };
    let framing = frame(strips, strips.iter().map(times).collect(), &layout.views, layout.size);
    let grid = Grid::new(&framing, strips.len(), 1, layout.views.len());
    grid.check(frames, MAX_ANIMATION_PIXELS)?;
    let draw = |frame: usize| {
        let panels: Vec<_> =
            (0..strips.len()).map(|strip| Panel { strip, poses: frame..frame + 1 }).collect();
        grid.draw(&panels, strips, &framing, &layout.views)
    };
    Ok(Picture::new(encode::gif(frames, frame_cs as u16, grid.size, draw)?, grid.size, strips, &framing))
}
