//! A rig that clips are read from.

use super::anatomy::{Anatomy, Limb};
use super::canonical::CanonicalMotion;
use super::infer;
use super::timeline::Timeline;
use crate::rig::rotations::angle_between;
use crate::rig::{Body, Character, Clip};

/// A leg that turns faster than this (rad/s) strays a millimetre from its path between frames at 60 Hz.
const FAST_LEG: f32 = 5.0;
/// And one that gallops does so at 120 Hz.
const GALLOP: f32 = 12.0;
/// Seconds, which a cycle stays under.
const LONGEST_AT_240_HZ: f32 = 2.0;

/// Seconds. A longer take stays at 60 Hz, so that the longest fits in a gigabyte.
const LONGEST_AT_120_HZ: f32 = 900.0;

pub(crate) struct SourceRig<'a> {
    pub character: &'a Character,
    pub body: &'a Body,
    pub anatomy: Anatomy,
}

impl<'a> SourceRig<'a> {
    /// `clips` stand in for a reference pose that is missing or that no skin vouches for.
    pub fn new(character: &'a Character, body: &'a Body, clips: &[&Clip]) -> Self {
        let mut source_rig = Self { character, body, anatomy: Anatomy::new(character, body) };
        if source_rig.anatomy.skinned || body.plan.is_creature() || clips.is_empty() {
            return source_rig;
        }
        if !body.neutral {
            let motions = source_rig.survey(clips);
            infer::neutral_pose(&mut source_rig.anatomy, body, &motions);
        } else if infer::doubts_feet(character, &source_rig.anatomy) {
            let motions = source_rig.survey(clips);
            infer::flat_feet(&mut source_rig.anatomy, &motions);
        }
        source_rig
    }

    /// A coarse look at some of the clips.
    fn survey(&self, clips: &[&Clip]) -> Vec<CanonicalMotion> {
        let coarse = |clip: &&Clip| {
            let timeline = Timeline::new(clip.duration(), 1);
            self.capture_on(clip, Timeline { steps: timeline.steps.div_ceil(2).min(200), ..timeline })
        };
        clips.iter().take(16).map(coarse).collect()
    }

    pub fn capture_on(&self, clip: &Clip, timeline: Timeline) -> CanonicalMotion {
        CanonicalMotion::capture(self.character, self.body, &self.anatomy, clip, timeline)
    }

    /// At 60 Hz, or at 120 Hz where the legs move fast, or at 240 Hz in a gallop.
    pub fn capture(&self, clip: &Clip) -> CanonicalMotion {
        let timeline = Timeline::new(clip.duration(), 1);
        let canonical = self.capture_on(clip, timeline);
        let legs = self.body.plan.legs().flat_map(|leg| Limb::of(leg).roles);
        let steps = legs.flat_map(|role| canonical.track(role).rotations.array_windows());
        let fastest = steps.map(|&[from, to]| angle_between(from, to)).fold(0.0, f32::max) / timeline.dt();
        let finer = match clip.duration() {
            ..LONGEST_AT_240_HZ if fastest > GALLOP && self.body.plan.is_creature() => 4,
            ..=LONGEST_AT_120_HZ if fastest > FAST_LEG => 2,
            _ => return canonical,
        };
        drop(canonical);
        self.capture_on(clip, Timeline::new(clip.duration(), finer))
    }
}
