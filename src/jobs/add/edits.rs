//! Changes to a clip on its way to a character.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::measure::canonical::CanonicalMotion;
use crate::measure::impact::impact;
use crate::motion::edit::time::Warp;
use crate::motion::edit::{self, cycle, heading, layer, time};
use crate::rig::facts::Event;
use crate::{Error, Result};

/// No edit makes a clip shorter or longer than this, in seconds.
const DURATIONS: std::ops::RangeInclusive<f32> = 0.03..=1800.0;

/// Edits of a clip, applied in the order of these fields. The feet are planted afterwards.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Edits {
    /// Keep only the part from the first to the second time, in seconds of the source.
    pub trim: Option<[f32; 2]>,
    /// Cut out the best cycle and make it seamless.
    #[serde(rename = "loop")]
    pub looping: bool,
    /// Take the upper body from this clip, written `FILE[::CLIP]`.
    pub upper: Option<String>,
    /// Take out any veer, and aim the travel exactly forward, sideways, backward or diagonally.
    pub straighten: bool,
    /// Play it backward.
    pub reverse: bool,
    /// Swap left and right.
    pub mirror: bool,
    /// Play it this many times as fast.
    pub speed: Option<f32>,
    /// Play it in this many seconds. Not together with `speed`.
    pub duration: Option<f32>,
    /// Retime an attack so that its impact lands at this second, and mark that with an `impact` event.
    pub impact: Option<f32>,
    /// Named moments, in seconds of the finished clip.
    pub events: BTreeMap<String, Vec<f32>>,
}

/// A motion, edited but for its speed. That is changed after planting, which judges feet at their natural pace.
pub(crate) struct Edited {
    pub canonical: CanonicalMotion,
    /// The seconds that it is to last.
    pub duration: f32,
    /// In seconds of the finished clip.
    pub events: Vec<Event>,
    pub notes: Vec<String>,
}

impl Edits {
    /// Whether the result still shows the source's poses at the source's times.
    pub(crate) fn keeps_poses(&self) -> bool {
        *self == Self { events: self.events.clone(), ..Self::default() }
    }

    /// `events` are the source's own, and follow their moments.
    pub(super) fn apply(
        &self,
        mut canonical: CanonicalMotion,
        upper: Option<&CanonicalMotion>,
        mut events: Vec<Event>,
    ) -> Result<Edited> {
        let mut notes = Vec::new();
        let move_events = |events: &mut Vec<Event>, to: &dyn Fn(f32) -> f32| {
            events.iter_mut().for_each(|e| e.time_s = to(e.time_s))
        };
        if let Some([from, to]) = self.trim {
            let whole = canonical.timeline.duration;
            // A duration as it is printed may be rounded up.
            if !(from >= 0.0 && to.min(whole) - from >= *DURATIONS.start() && to <= whole + 0.01
                || to == f32::INFINITY && from >= 0.0 && from < whole)
            {
                let cause = format!("it cannot be trimmed to {from} s..{to} s: it lasts {whole:.3} s");
                return Err(Error::new(cause, "give a start and a later end within the clip, in seconds"));
            }
            let start = canonical.pelvis(0);
            canonical = time::trim(&canonical, from, to.min(whole));
            canonical.place(0.0, (start - canonical.pelvis(0)).with_y(0.0));
            move_events(&mut events, &|time| time - from);
        }
        if self.looping {
            let from;
            (canonical, from) = cycle::cut(&canonical);
            move_events(&mut events, &|time| time - from);
            let from = from + self.trim.map_or(0.0, |[start, _]| start);
            notes.push(format!(
                "the loop is cut from {from:.2} s to {:.2} s",
                from + canonical.timeline.duration
            ));
        }
        events.retain(|event| (0.0..=canonical.timeline.duration).contains(&event.time_s));
        if let Some(upper) = upper {
            canonical = layer::upper_over(&canonical, upper);
        }
        if self.straighten {
            heading::straighten(&mut canonical);
        }
        let natural = canonical.timeline.duration;
        if self.reverse {
            time::reverse(&mut canonical);
            move_events(&mut events, &|time| natural - time);
        }
        if self.mirror {
            edit::mirror(&mut canonical);
        }
        let speed = self.speed_for(natural)?;
        if let Some(lands) = self.impact {
            let warp = retiming(&canonical, lands * speed)?;
            canonical = warp.apply(&canonical);
            events.retain(|event| event.name != "impact");
            move_events(&mut events, &|time| warp.shown(time));
        }
        move_events(&mut events, &|time| time / speed);
        let duration = match self.duration {
            Some(fitted) if canonical.timeline.duration == natural => fitted,
            _ => canonical.timeline.duration / speed,
        };

        let named =
            self.events.iter().flat_map(|(name, times)| times.iter().map(move |&time| (name.as_str(), time)));
        for (name, time_s) in named.chain(self.impact.map(|time| ("impact", time))) {
            if !(0.0..=duration + 1e-3).contains(&time_s) {
                let cause =
                    format!("the event \"{name}\" at {time_s} s is outside it: it lasts {duration:.3} s");
                return Err(Error::new(cause, "give event times in seconds of the finished clip"));
            }
            events.push(Event { name: name.to_owned(), time_s: time_s.min(duration) });
        }
        events.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        events.dedup();
        Ok(Edited { canonical, duration, events, notes })
    }

    fn speed_for(&self, natural: f32) -> Result<f32> {
        let speed = match (self.speed, self.duration) {
            (None, None) => return Ok(1.0),
            (Some(speed), None) => speed,
            (None, Some(duration)) => natural / duration,
            _ => return Err(Error::new("it has both a speed and a duration", "give one or the other")),
        };
        if !DURATIONS.contains(&(natural / speed)) {
            let cause =
                format!("that speed or duration would make its {natural:.3} s last {} s", natural / speed);
            let help = format!(
                "aim for {} s to {} s; to play it backward, use reverse",
                DURATIONS.start(),
                DURATIONS.end()
            );
            return Err(Error::new(cause, help));
        }
        Ok(speed)
    }
}

/// The clip keeps its duration, unless the recovery would then have to run more than twice as fast.
fn retiming(canonical: &CanonicalMotion, lands: f32) -> Result<Warp> {
    let whole = canonical.timeline.duration;
    let Some(impact) = impact(canonical).map(|impact| impact.time).filter(|&time| 0.0 < time && time < whole)
    else {
        return Err(Error::new(
            "it has no impact to retime: no hand or foot strikes",
            "trim it to the attack, or fit its duration instead",
        ));
    };
    if !DURATIONS.contains(&lands) {
        return Err(Error::new(
            "its impact cannot land at that time",
            "give the damage time in seconds from the start, above 0",
        ));
    }
    Ok(Warp { old: [impact, whole], new: [lands, whole.max(lands + 0.5 * (whole - impact))] })
}
