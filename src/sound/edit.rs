//! Trimming, levelling and layering.

use std::f32::consts::PI;

use super::{Dice, Sound, listen};
use crate::measure::timeline::{quantile, smoothstep};

/// -1 dBFS.
const PEAK: f32 = 0.891_250_9;
/// Seconds. The fade in ends at the onset, so that it takes nothing from the attack.
const FADE_IN: f32 = 0.0004;
const FADE_OUT: f32 = 0.005;
/// A drilled rank strikes within this many seconds.
const RANK_SPREAD: f32 = 0.055;
const LOBES: usize = 3;
const PHASES: usize = 2048;

/// Takes away a constant offset, which would hide the onset and click at both ends.
pub(crate) fn centre(sound: &mut Sound) {
    for channel in &mut sound.channels {
        let offset = quantile(channel.iter().copied(), 0.5).unwrap_or(0.0);
        channel.iter_mut().for_each(|sample| *sample -= offset);
    }
}

/// The sound from `onset` on, starting and ending at 0, with its peak at -1 dBFS.
pub(crate) fn finished(sound: &Sound, onset: usize) -> Sound {
    let lead = sound.frames_in(FADE_IN);
    let last = lead + sound.frames() - onset - 1;
    let tail = sound.frames_in(FADE_OUT).min((last - lead) / 4).max(1);
    // A take that is a single sample long from its onset gets one more, to end on.
    let last = last.max(lead + 1);
    let faded = |channel: &Vec<f32>| {
        let sample = |frame: usize| {
            let fade = smoothstep(0.0, lead as f32, frame as f32)
                * smoothstep(0.0, tail as f32, (last - frame) as f32);
            channel.get((onset + frame).saturating_sub(lead)).map_or(0.0, |sample| sample * fade)
        };
        (0..=last).map(sample).collect()
    };
    let mut sound = Sound { rate: sound.rate, channels: sound.channels.iter().map(faded).collect() };
    let gain = PEAK / sound.peak().max(f32::MIN_POSITIVE);
    sound.channels.iter_mut().flatten().for_each(|sample| *sample *= gain);
    sound
}

/// `voices` hits at once, each a little later, softer and off pitch, so that they do not fuse into one.
/// The finished `variants` take turns, and there must be one.
pub(crate) fn rank(variants: &[Sound], voices: usize) -> Sound {
    let ((rate, width), kernel) = (finest(variants), lanczos());
    let mut mix = Sound { rate, channels: vec![Vec::new(); width] };
    let mut dice = Dice(0);
    for (voice, variant) in variants.iter().cycle().take(voices).enumerate() {
        let (late, gain, pitch) = match voice {
            0 => (0.0, 1.0, 1.0),
            _ => (voice as f32 + dice.between(-0.4, 0.4), dice.between(0.5, 0.9), dice.between(0.94, 1.06)),
        };
        let delay = (late / voices as f32 * RANK_SPREAD * rate as f32) as usize;
        let step = f64::from(pitch) * f64::from(variant.rate) / f64::from(rate);
        let frames = (variant.frames() as f64 / step) as usize;
        for (out, channel) in mix.channels.iter_mut().zip(variant.channels.iter().cycle()) {
            out.resize(out.len().max(delay + frames), 0.0);
            for (frame, out) in out[delay..delay + frames].iter_mut().enumerate() {
                *out += gain * between_samples(&kernel, channel, frame as f64 * step);
            }
        }
    }
    finished(&mix, listen::onsets(&mix).first().copied().unwrap_or(0))
}

/// The highest rate and the most channels, which a mix gets.
pub(crate) fn finest(variants: &[Sound]) -> (u32, usize) {
    variants
        .iter()
        .fold((1, 1), |(rate, width), sound| (rate.max(sound.rate), width.max(sound.channels.len())))
}

/// For each phase between two samples, the weights of those round it. They keep the treble that a straight line dulls.
fn lanczos() -> Vec<[f32; 2 * LOBES]> {
    let weight = |x: f32| {
        if x.abs() < 1e-4 { 1.0 } else { LOBES as f32 * x.sin() * (x / LOBES as f32).sin() / (x * x) }
    };
    let taps = |phase: usize| {
        std::array::from_fn(|tap| {
            weight(PI * (phase as f32 / PHASES as f32 + LOBES as f32 - 1.0 - tap as f32))
        })
    };
    (0..PHASES).map(taps).collect()
}

fn between_samples(kernel: &[[f32; 2 * LOBES]], samples: &[f32], position: f64) -> f32 {
    let fixed = (position * PHASES as f64) as usize;
    let sample = |tap: usize| samples.get((fixed / PHASES + 1 + tap).wrapping_sub(LOBES)).unwrap_or(&0.0);
    kernel[fixed % PHASES].iter().enumerate().map(|(tap, weight)| weight * sample(tap)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(rate: u32, channels: usize) -> Sound {
        let sample = |frame: u32| {
            let time = frame as f32 / rate as f32;
            0.1 * (2.0 * PI * 500.0 * time).cos() * (-9.0 * time).exp()
        };
        Sound { rate, channels: vec![(0..rate / 4).map(sample).collect(); channels] }
    }

    #[test]
    fn a_take_cut_at_its_crest_gets_no_click() {
        let sound = finished(&tone(44_100, 1), 0);
        let samples = &sound.channels[0];
        assert_eq!((samples[0], samples[samples.len() - 1]), (0.0, 0.0));
        assert!(samples.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.08));
        assert!((sound.peak() - PEAK).abs() < 1e-6);
    }

    #[test]
    fn a_single_sample_survives() {
        let sound = finished(&Sound { rate: 8000, channels: vec![vec![0.0, 0.5]] }, 1);
        assert!((sound.peak() - PEAK).abs() < 1e-6);
    }

    #[test]
    fn a_rank_mixes_rates_and_channel_counts_at_their_own_speed() {
        let mix = rank(&[finished(&tone(22_050, 1), 0), finished(&tone(48_000, 2), 0)], 6);
        assert_eq!((mix.rate, mix.channels.len()), (48_000, 2));
        assert!((0.26..0.33).contains(&mix.seconds(mix.frames())));
        assert!(mix.seconds(listen::onsets(&mix)[0]) < 0.0005);
    }
}
