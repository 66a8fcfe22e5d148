//! Canvases to PNG, JPEG and GIF files.

use glam::IVec3;
use rayon::prelude::*;

use super::canvas::{Canvas, Color, FAINT, GROUND, INK, PAPER, RED, SIDES};
use crate::{Error, Result};

const JPEG_QUALITY: u8 = 66;
/// The frames of a GIF that are drawn side by side hold no more than this.
const PIXELS_AT_ONCE: usize = 8_000_000;

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the picture could not be encoded: {cause}"), "try a smaller --size")
}

pub(super) fn png(canvas: &Canvas) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, canvas.width as u32, canvas.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    // Thorough compression takes several times as long as the drawing.
    encoder.set_compression(png::Compression::Fastest);
    let mut writer = encoder.write_header().map_err(failed)?;
    writer.write_image_data(canvas.pixels.as_flattened()).map_err(failed)?;
    writer.finish().map_err(failed)?;
    Ok(file)
}

/// For a page that holds many pictures.
pub(super) fn jpeg(canvas: &Canvas) -> Result<Vec<u8>> {
    let (mut file, [width, height]) = (Vec::new(), [canvas.width, canvas.height].map(|side| side as u16));
    let encoder = jpeg_encoder::Encoder::new(&mut file, JPEG_QUALITY);
    encoder
        .encode(canvas.pixels.as_flattened(), width, height, jpeg_encoder::ColorType::Rgb)
        .map_err(failed)?;
    Ok(file)
}

/// Every frame shares one palette, so that colours do not flicker.
pub(super) fn gif(
    frames: usize,
    frame_cs: u16,
    size: (usize, usize),
    draw: impl Fn(usize) -> Canvas + Sync,
) -> Result<Vec<u8>> {
    let (width, height, at_once) =
        (size.0 as u16, size.1 as u16, (PIXELS_AT_ONCE / (size.0 * size.1)).max(1));
    let sample = |&frame: &usize| colours(&draw(frame));
    let sampled = [0, frames / 3, 2 * frames / 3];
    let palette = palette(
        sampled.chunks(at_once).flat_map(|some| some.par_iter().flat_map_iter(sample).collect::<Vec<_>>()),
    );
    let nearest = nearest_entries(&palette);
    let encode = |frame: usize| {
        let indices: Vec<_> = draw(frame).pixels.iter().map(|&color| nearest[bin(color)]).collect();
        let mut frame = gif::Frame::from_indexed_pixels(width, height, indices, None);
        frame.delay = frame_cs;
        frame.make_lzw_pre_encoded();
        frame
    };
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, palette.as_flattened()).map_err(failed)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
    let batch =
        |first: usize| (first..frames.min(first + at_once)).into_par_iter().map(encode).collect::<Vec<_>>();
    for frame in (0..frames).step_by(at_once).flat_map(batch) {
        encoder.write_lzw_pre_encoded_frame(&frame).map_err(failed)?;
    }
    encoder.into_inner().map_err(failed)
}

/// Colours that keep their exact value, whether or not the sampled frames hold them.
const FIXED: [Color; 7] = [PAPER, GROUND, INK, FAINT, RED, SIDES[0], SIDES[1]];

/// A sample of those that are not fixed.
fn colours(canvas: &Canvas) -> Vec<Color> {
    let drawn = || canvas.pixels.iter().copied().filter(|color| !FIXED.contains(color));
    drawn().step_by(drawn().count() / 10_000 + 1).collect()
}

fn palette(sample: impl Iterator<Item = Color>) -> Vec<Color> {
    let few: Vec<_> = sample.chain(FIXED).collect();
    let learned =
        gif::Frame::from_rgb_speed(few.len() as u16, 1, few.as_flattened(), 2).palette.unwrap_or_default();
    let learned = learned.as_chunks().0;
    // Entries are sorted, so the ones that make way are taken from all over.
    let kept = learned.iter().enumerate().filter(|(i, _)| learned.len() + FIXED.len() <= 256 || i % 32 != 16);
    FIXED.into_iter().chain(kept.map(|(_, &color)| color)).take(256).collect()
}

/// Five bits a channel.
fn bin([red, green, blue]: Color) -> usize {
    (red as usize >> 3) << 10 | (green as usize >> 3) << 5 | blue as usize >> 3
}

fn nearest_entries(palette: &[Color]) -> Vec<u8> {
    let entries: Vec<_> = palette.iter().map(|color| IVec3::from(color.map(i32::from))).collect();
    let nearest = |bin: i32| {
        let middle = IVec3::new(bin >> 10, bin >> 5 & 31, bin & 31) * 8 + 4;
        (0..entries.len()).min_by_key(|&entry| entries[entry].distance_squared(middle)).unwrap_or(0) as u8
    };
    let mut table: Vec<_> = (0..1 << 15).into_par_iter().map(nearest).collect();
    FIXED.into_iter().zip(0..).for_each(|(color, entry)| table[bin(color)] = entry);
    table
}
