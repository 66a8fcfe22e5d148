//! Base colour textures: PNG, JPEG and WebP.

use std::io::Cursor;

use glam::{Vec2, Vec3A};
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

/// A larger image is left undecoded, whatever its header claims.
const MAX_SIDE: usize = 8192;
/// A larger image is averaged down, since a pixel reads only one texel and fine detail would sparkle.
const KEPT_SIDE: usize = 1024;

pub(super) struct Texture {
    width: usize,
    height: usize,
    /// Grey, grey and alpha, RGB or RGBA, in sRGB.
    channels: usize,
    bytes: Vec<u8>,
}

impl Texture {
    pub fn decode(file: &[u8]) -> Option<Self> {
        let (width, height, bytes) = match file {
            [0x89, b'P', ..] => png(file),
            [0xff, 0xd8, ..] => jpeg(file),
            _ => webp(file),
        }?;
        let channels = bytes.len().checked_div(width * height).filter(|n| (1..=4).contains(n))?;
        let mut texture = Self { width, height, channels, bytes };
        while texture.width.min(texture.height) > KEPT_SIDE {
            texture = texture.halved();
        }
        Some(texture)
    }

    fn halved(&self) -> Self {
        let (width, height, channels) = (self.width / 2, self.height / 2, self.channels);
        let mut bytes = Vec::with_capacity(width * height * channels);
        for rows in self.bytes.chunks_exact(2 * self.width * channels) {
            let (upper, lower) = rows.split_at(self.width * channels);
            for (a, b) in upper.chunks_exact(2 * channels).zip(lower.chunks_exact(2 * channels)) {
                let four = |c: usize| [a[c], a[c + channels], b[c], b[c + channels]].map(u16::from);
                bytes.extend((0..channels).map(|c| (four(c).iter().sum::<u16>() / 4) as u8));
            }
        }
        Self { width, height, channels, bytes }
    }

    /// The nearest texel, from 0 to 1. The image repeats.
    #[inline]
    pub fn at(&self, uv: Vec2) -> Vec3A {
        let wrap = |t: f32, size: usize| {
            let t = if (0.0..=1.0).contains(&t) { t } else { t - t.floor() };
            ((t * size as f32) as usize).min(size - 1)
        };
        let texel =
            &self.bytes[(wrap(uv.y, self.height) * self.width + wrap(uv.x, self.width)) * self.channels..];
        let step = usize::from(self.channels > 2);
        Vec3A::new(texel[0].into(), texel[step].into(), texel[2 * step].into()) * (1.0 / 255.0)
    }
}

fn buffer(width: u32, height: u32, length: usize) -> Option<Vec<u8>> {
    (width.max(height) as usize <= MAX_SIDE).then(|| vec![0; length])
}

fn png(file: &[u8]) -> Option<(usize, usize, Vec<u8>)> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let (width, height) = reader.info().size();
    let mut bytes = buffer(width, height, reader.output_buffer_size()?)?;
    reader.next_frame(&mut bytes).ok()?;
    Some((width as usize, height as usize, bytes))
}

fn jpeg(file: &[u8]) -> Option<(usize, usize, Vec<u8>)> {
    let options = DecoderOptions::default().set_max_width(MAX_SIDE).set_max_height(MAX_SIDE);
    let options = options.jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(Cursor::new(file), options);
    let bytes = decoder.decode().ok()?;
    let (width, height) = decoder.output_dimensions()?;
    Some((width, height, bytes))
}

fn webp(file: &[u8]) -> Option<(usize, usize, Vec<u8>)> {
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(file)).ok()?;
    let (width, height) = decoder.dimensions();
    let mut bytes = buffer(width, height, decoder.output_buffer_size()?)?;
    decoder.read_image(&mut bytes).ok()?;
    Some((width as usize, height as usize, bytes))
}
