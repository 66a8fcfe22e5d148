//! When each foot is meant to stand. Any one witness is enough, so that none can excuse a foot: the source's joints
//! (or the clip's own), the stored footfalls, and a sole that rests on the floor.

use glam::Vec3;

use super::Case;
use super::motion::Motion;
use super::steps::Steps;
use super::support::Support;
use crate::ClipFacts;
use crate::measure::timeline::Timeline;
use crate::rig::{Body, Leg};

pub(super) struct Stance {
    pub steps: Steps,
    pub support: Support,
    /// Per leg and frame, whether the foot stands through the step that starts there, and the steps either side.
    pub down: Vec<Vec<bool>>,
    /// How the ground moves under a clip that plays in place, in m/s of body space.
    pub ground: Vec3,
    /// Whether `ground` is a guess that the soles would better.
    pub ground_is_rough: bool,
}

impl Stance {
    /// Without the soles, whose evidence `Footing` adds.
    pub fn find(case: &Case, body: &Body, motion: &Motion) -> Self {
        let (own, metre) = (&motion.canonical, 100.0 * body.cm());
        let (timeline, scale) = (own.timeline, own.unit / metre);
        let steps = Steps::find(motion.source.as_ref().unwrap_or(own), Vec3::Y);
        let support = Support::find(case, motion, &steps);
        let facts = case.clip.facts.as_ref();
        let down = body
            .plan
            .legs()
            .map(|leg| {
                let stored =
                    facts.map_or(vec![false; timeline.steps + 1], |facts| footfalls(facts, leg, timeline));
                // Closing a loop shifts a source's time a little, and a result's own feet are judged by their stillness.
                let (seen, stored) =
                    (inner(timeline, &steps.down[leg.index()], 2, 2), inner(timeline, &stored, 1, 2));
                let stands = |step: usize| {
                    support == Support::Floor && step < timeline.steps && (seen[step] || stored[step])
                };
                timeline.frames().map(stands).collect()
            })
            .collect();
        let (ground, ground_is_rough) =
            match facts.filter(|facts| facts.planted || !facts.footfalls.is_empty()) {
                // A planted clip is held to the speed that it tells the game.
                Some(facts) => {
                    let ground = facts.heading_deg.filter(|_| !facts.travels).map_or(Vec3::ZERO, |heading| {
                        let (x, z) = heading.to_radians().sin_cos();
                        own.travel() * scale / timeline.duration.max(1e-4)
                            - Vec3::new(x, 0.0, z) * facts.speed_m_s / metre
                    });
                    (ground, !facts.planted && ground != Vec3::ZERO)
                }
                None => {
                    let ground =
                        if motion.source.is_some() { Steps::find(own, Vec3::Y).ground } else { steps.ground };
                    (ground * scale, ground != Vec3::ZERO)
                }
            };
        Self { steps, support, down, ground, ground_is_rough }
    }
}

/// Per frame, whether a stored footfall covers it.
fn footfalls(facts: &ClipFacts, leg: Leg, timeline: Timeline) -> Vec<bool> {
    let mut contact = vec![false; timeline.steps + 1];
    let frame =
        |time: f32, slack: f32| ((time / timeline.dt() + slack).ceil() as usize).min(timeline.steps + 1);
    for footfall in facts.footfalls.iter().filter(|footfall| footfall.leg() == leg) {
        let (first, past) = (frame(footfall.start_s, -0.01), frame(footfall.end_s, 0.01));
        if footfall.start_s <= footfall.end_s {
            contact[first.min(past)..past].fill(true);
        } else {
            contact[first..].fill(true);
            contact[..past].fill(true);
        }
    }
    contact
}

/// Leaves out the frames in which a foot lands and lifts. The ends of a clip are neither, unless it loops.
pub(super) fn inner(timeline: Timeline, contact: &[bool], landing: isize, lifting: isize) -> Vec<bool> {
    let is_down = |frame: isize| contact[timeline.wrap(frame).min(timeline.steps - 1)];
    let inside = |frame: isize| (frame - landing..=frame + lifting).all(is_down);
    timeline.frames().map(|frame| inside(frame.min(timeline.steps - 1) as isize)).collect()
}
