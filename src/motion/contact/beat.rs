//! A move's timing, frame by frame.

use std::f32::consts::{PI, TAU};
use std::ops::RangeInclusive;

use super::moves::{Hold, Move, Strike};
use crate::measure::timeline::{Timeline, smoothstep};

/// Frames a second. A blade turns 20° in the last of them before it lands.
const RATE: f32 = 120.0;
/// How much of the swing a rebound covers.
const REBOUND: f32 = 0.22;
/// The way back to the base pose takes this many rises.
const RECOVERY: f32 = 1.8;

/// One frame of a move. All but `shake` run from 0 to 1.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Moment {
    /// 0 in contact, and 1 at the top of the wind-up or back in the base clip's pose.
    pub away: f32,
    pub accent: f32,
    /// How far the blow has pushed the target back.
    pub recoil: f32,
    /// How much of the base clip's own pose shows.
    pub rest: f32,
    /// How far a handshake has raised the hands, in metres.
    pub shake: f32,
}

pub(super) struct Beat {
    pub timeline: Timeline,
    pub moments: Vec<Moment>,
    /// The frames of each contact. There is at least one.
    pub contacts: Vec<RangeInclusive<usize>>,
}

impl Beat {
    /// `base` is the base clip's timeline.
    pub fn new(script: &Move, base: Timeline) -> Self {
        match (&script.strike, &script.hold) {
            (Some(strike), _) if script.returns() => Self::from_rest(strike),
            (Some(strike), _) => Self::strikes(strike),
            (_, Some(hold)) if !hold.throughout => Self::hold(hold),
            _ => Self {
                timeline: base,
                moments: vec![Moment { accent: 1.0, ..Moment::default() }; base.steps + 1],
                contacts: vec![0..=base.steps],
            },
        }
    }

    /// A loop of strikes.
    fn strikes(strike: &Strike) -> Self {
        let [rise, fall, rebound] = parts(strike);
        let (beat, impact) = (rise + fall + rebound, rise + fall);
        let first = strike.first_s.map_or(impact, steps).clamp(1, beat - 1);
        let timeline = lasting(beat * strike.count, true);
        let moments = timeline.frames().map(|frame| striking(strike, (frame + beat + impact - first) % beat));
        let contacts = (0..strike.count).map(|number| first + number * beat).map(|frame| frame..=frame);
        Self { timeline, moments: moments.collect(), contacts: contacts.collect() }
    }

    /// Strikes that start in the base clip's pose, and return to it.
    fn from_rest(strike: &Strike) -> Self {
        let [rise, fall, rebound] = parts(strike);
        let (beat, first) = (rise + fall + rebound, strike.first_s.map_or(rise + fall, steps).max(2));
        let (ready, last) = (first.saturating_sub(fall).max(first / 2), first + (strike.count - 1) * beat);
        let recovery = steps(RECOVERY * strike.rise_s).max(rise + 1);
        let moment = |frame: usize| {
            let step = match frame {
                _ if frame < ready => {
                    return Moment {
                        away: 1.0,
                        rest: 1.0 - ease(frame as f32 / ready as f32),
                        ..Moment::default()
                    };
                }
                _ if frame <= first => rise + (frame - ready) * fall / (first - ready),
                _ if frame < last + rebound + rise => (rise + fall + frame - first) % beat,
                _ => rise,
            };
            // The arm makes for its wind-up, and sinks to rest on the way.
            let back = frame.saturating_sub(last + rebound) as f32 / recovery as f32;
            Moment { rest: ease(back), ..striking(strike, step) }
        };
        let timeline = lasting(last + rebound + recovery, true);
        let contacts = (first..=last).step_by(beat).map(|frame| frame..=frame).collect();
        Self { timeline, moments: timeline.frames().map(moment).collect(), contacts }
    }

    fn hold(hold: &Hold) -> Self {
        let [reach, stay, release] = [hold.reach_s, hold.hold_s, hold.release_s].map(steps);
        let end = reach + stay.max(1);
        let moment = |frame: usize| {
            let arriving = reach.saturating_sub(frame) as f32 / reach.max(1) as f32;
            let away = ease(arriving.max(frame.saturating_sub(end) as f32 / release.max(1) as f32));
            let held = (frame.saturating_sub(reach) as f32 / stay.max(1) as f32).min(1.0);
            let shake = 0.01 * hold.shake_cm * (TAU * hold.shakes as f32 * held).sin() * (PI * held).sin();
            Moment { away, accent: 1.0 - away, recoil: 0.0, rest: away, shake }
        };
        let timeline = lasting(end + release, (reach == 0) == (release == 0));
        Self { timeline, moments: timeline.frames().map(moment).collect(), contacts: vec![reach..=end] }
    }

    /// Every frame in contact.
    pub fn touching(&self) -> impl Iterator<Item = usize> {
        self.contacts.iter().cloned().flatten()
    }

    /// Frames in which the striker is more than `away` from its target, closer together in a quick move.
    pub fn passing(&self, away: f32) -> impl Iterator<Item = usize> {
        let is_hold = self.contacts[0].start() < self.contacts[0].end();
        self.timeline
            .frames()
            .step_by(if is_hold { 4 } else { 2 })
            .filter(move |&frame| self.moments[frame].away > away)
    }

    /// The first and the last frame in which the arms are more the move's than the base clip's.
    pub fn acting(&self) -> [usize; 2] {
        let is_acting = |moment: &Moment| moment.rest < 0.5;
        [self.moments.iter().position(is_acting), self.moments.iter().rposition(is_acting)]
            .map(|at| at.unwrap_or(0))
    }

    pub fn first(&self) -> usize {
        *self.contacts[0].start()
    }
}

/// The frames of a beat's rise, fall and rebound.
fn parts(strike: &Strike) -> [usize; 3] {
    [strike.rise_s, strike.fall_s, strike.rebound_s].map(|seconds| steps(seconds).max(1))
}

/// A frame of one beat, counted from the start of its rise.
fn striking(strike: &Strike, step: usize) -> Moment {
    let [rise, fall, rebound] = parts(strike);
    let (beat, impact, still) = (rise + fall + rebound, rise + fall, Moment::default());
    let fraction = |from: usize, length: usize| (step - from) as f32 / length as f32;
    if (rise..=impact).contains(&step) {
        let fallen = fraction(rise, fall);
        return Moment { away: 1.0 - fallen.powf(strike.power), accent: ease(fallen), ..still };
    }
    let accent = 1.0 - ease(((step + beat - impact) % beat) as f32 / (rebound + rise) as f32);
    if step < rise {
        // The ease-out starts at the pace that the rebound ends with.
        let risen = fraction(0, rise);
        let eased = 1.0 - (1.0 - risen).powi(3) * (1.0 + 2.4 * risen);
        return Moment { away: REBOUND + (1.0 - REBOUND) * eased, accent, ..still };
    }
    let back = fraction(impact, rebound);
    let recoil = (PI * back * (2.0 - back)).sin().powi(2);
    Moment { away: REBOUND * (back + 0.6 * back * (1.0 - back)), accent, recoil, ..still }
}

fn steps(seconds: f32) -> usize {
    (seconds * RATE).round() as usize
}

fn lasting(steps: usize, looping: bool) -> Timeline {
    Timeline { steps, duration: steps as f32 / RATE, looping }
}

fn ease(fraction: f32) -> f32 {
    smoothstep(0.0, 1.0, fraction)
}
