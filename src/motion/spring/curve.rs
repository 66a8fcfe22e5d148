//! The compression curve, from 0 to 1.

use glam::Vec3;

use crate::measure::timeline::{Timeline, smoothstep};
use crate::motion::reduce;

/// `[seconds, value]`, joined by straight lines and held outside.
pub(crate) type Keys = Vec<[f32; 2]>;

/// A pelvis that falls at this many m/s on landing presses the springs to their cap.
const HARDEST: f32 = 3.5;
/// The seconds before a landing in which that fall is read.
const FALL_SECONDS: f32 = 0.1;
/// Even the softest step gives this much.
const SOFTEST: f32 = 0.1;
/// A bounce lasts as long as its foot stands, within these seconds, and is deepest at this fraction of that.
const BOUNCE_SECONDS: [f32; 2] = [0.25, 0.5];
const DEEPEST: f32 = 0.35;

/// Where a clip's curve comes from.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Curve {
    #[default]
    Landings,
    /// A constant is one key.
    Keys(Keys),
}

pub(crate) fn value_at(keys: &[[f32; 2]], time: f32) -> f32 {
    let next = keys.partition_point(|key| key[0] <= time);
    match (keys[..next].last(), keys.get(next)) {
        (Some(from), Some(to)) => from[1] + (to[1] - from[1]) * (time - from[0]) / (to[0] - from[0]),
        (Some(only), None) | (None, Some(only)) => only[1],
        (None, None) => 0.0,
    }
}

/// One bounce for each landing, as deep as the pelvis fell fast.
pub(super) fn of_landings(timeline: Timeline, contact: &[Vec<bool>], pelvis: &[Vec3]) -> Keys {
    let mut values = vec![0.0_f32; timeline.steps + 1];
    let height = |frame: isize| pelvis[timeline.wrap(frame)].y;
    for stay in contact.iter().flat_map(|down| timeline.runs(down)).filter(|stay| timeline.neighbours(stay).0)
    {
        let before = stay.start - timeline.steps_in(FALL_SECONDS) as isize..=stay.start;
        let fall = before.map(|frame| height(frame - 1) - height(frame)).fold(0.0, f32::max) / timeline.dt();
        let seconds = (stay.len() as f32 * timeline.dt()).clamp(BOUNCE_SECONDS[0], BOUNCE_SECONDS[1]);
        let steps = (seconds / timeline.dt()).round().clamp(1.0, 2.0 * timeline.steps as f32);
        let frames = (stay.start..stay.start + steps as isize)
            .filter(|&frame| timeline.looping || frame <= timeline.steps as isize);
        for frame in frames {
            let fraction = (frame - stay.start) as f32 / steps;
            let bounce = smoothstep(0.0, DEEPEST, fraction) * (1.0 - smoothstep(DEEPEST, 1.0, fraction));
            let value = &mut values[timeline.wrap(frame)];
            *value = value.max(bounce * (fall / HARDEST).clamp(SOFTEST, 1.0));
        }
    }
    timeline.close(&mut values);
    keyed(timeline, &values, 0.002)
}

/// The fewest keys that stay within `tolerance` of one value a frame, with figures short enough to read.
pub(crate) fn keyed(timeline: Timeline, values: &[f32], tolerance: f32) -> Keys {
    let kept = reduce::keys(values, tolerance, |from: f32, to: f32, fraction, value: f32| {
        (from + (to - from) * fraction - value).powi(2)
    });
    let short = |value: f32| format!("{value:.4e}").parse().unwrap_or(value);
    let mut keys: Keys =
        kept.into_iter().map(|frame| [timeline.time(frame), values[frame]].map(short)).collect();
    keys.dedup_by_key(|key| key[0]);
    keys
}
