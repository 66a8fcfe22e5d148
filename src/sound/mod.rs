//! Hit sounds: finding the onset, trimming, levelling, layering and synthesis. No I/O.

pub(crate) mod edit;
pub(crate) mod listen;
pub(crate) mod synth;

/// Readers guarantee a rate above 0, at least one channel, channels of one length and finite samples.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Sound {
    /// Frames a second.
    pub rate: u32,
    /// Full scale is 1.
    pub channels: Vec<Vec<f32>>,
}

impl Sound {
    pub fn frames(&self) -> usize {
        self.channels[0].len()
    }

    pub fn frames_in(&self, seconds: f32) -> usize {
        ((seconds * self.rate as f32).round() as usize).max(1)
    }

    pub fn seconds(&self, frames: usize) -> f32 {
        frames as f32 / self.rate as f32
    }

    /// The size of a frame's largest sample.
    pub fn level(&self, frame: usize) -> f32 {
        self.channels.iter().map(|channel| channel[frame].abs()).fold(0.0, f32::max)
    }

    pub fn peak(&self) -> f32 {
        (0..self.frames()).map(|frame| self.level(frame)).fold(0.0, f32::max)
    }
}

/// A fixed sequence of numbers from 0 to 1 (SplitMix64), so that the same call gives the same sound.
struct Dice(u64);

impl Dice {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        low + (high - low) * (mixed >> 40) as f32 / (1 << 24) as f32
    }
}
