//! Canvases to PNG and GIF files.

use glam::IVec3;
use rayon::prelude::*;

use super::canvas::{Canvas, Color, FAINT, GROUND, INK, PAPER, RED, SIDES};
use crate::{Error, Result};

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

/// Every frame shares one palette, so that colours do not flicker.
pub(super) fn gif(frames: usize, frame_cs: u16, draw: impl Fn(usize) -> Canvas + Sync) -> Result<Vec<u8>> {
    let samples: Vec<_> = [0, frames / 3, 2 * frames / 3].into_par_iter().map(&draw).collect();
    let (width, height) = (samples[0].width as u16, samples[0].height as u16);
    let palette = palette(&samples);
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
    for frame in (0..frames).into_par_iter().map(encode).collect::<Vec<_>>() {
        encoder.write_lzw_pre_encoded_frame(&frame).map_err(failed)?;
    }
    encoder.into_inner().map_err(failed)
}

/// Colours that keep their exact value, whether or not the sampled frames hold them.
const FIXED: [Color; 7] = [PAPER, GROUND, INK, FAINT, RED, SIDES[0], SIDES[1]];

fn palette(samples: &[Canvas]) -> Vec<Color> {
    let drawn: Vec<_> =
        samples.iter().flat_map(|s| &s.pixels).filter(|color| !FIXED.contains(color)).collect();
    let few: Vec<_> =
        drawn.iter().step_by(drawn.len() / 30_000 + 1).copied().chain(&FIXED).copied().collect();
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
