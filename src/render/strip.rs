//! One clip on one figure, with what is to be marked on it.

use glam::Vec3;

use super::Figure;
use super::canvas::Color;
use crate::rig::facts::Footfall;
use crate::rig::{Clip, Leg};

pub(crate) struct Strip<'a> {
    pub figure: &'a Figure<'a>,
    pub clip: &'a Clip,
    pub title: String,
    /// When to mark each foot as planted.
    pub footfalls: Vec<Footfall>,
    pub lines: Vec<Line>,
    pub faults: Vec<Fault>,
    /// Without one, the whole figure is shown.
    pub focus: Option<Focus>,
}

/// What `node` moves is red in the pose nearest to `time_s`, which is labelled.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Fault {
    pub label: &'static str,
    pub node: usize,
    pub time_s: f32,
}

/// Drawn over the figure, with a dot at `to`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Line {
    /// The node whose space the ends are in, so that the line rides on it. `None` is character space.
    pub node: Option<usize>,
    pub from: Vec3,
    pub to: Vec3,
    pub color: Color,
}

/// The middle of a close-up.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Focus {
    /// The node whose space `point` is in. `None` is character space.
    pub node: Option<usize>,
    pub point: Vec3,
    /// How much is shown, as a fraction of the figure's height.
    pub span: f32,
}

impl Focus {
    pub fn on(node: usize) -> Self {
        Self { node: Some(node), point: Vec3::ZERO, span: 0.5 }
    }
}

impl<'a> Strip<'a> {
    /// Titled with the clip's name, and marked with its stored footfalls.
    pub fn new(figure: &'a Figure<'a>, clip: &'a Clip) -> Self {
        let footfalls = clip.facts.as_ref().map(|facts| facts.footfalls.clone()).unwrap_or_default();
        Self {
            figure,
            clip,
            title: clip.name.clone(),
            footfalls,
            lines: Vec::new(),
            faults: Vec::new(),
            focus: None,
        }
    }

    /// The faults to show at `times[pose]`: those that no other pose is nearer to, and those within a frame or two.
    pub(super) fn faults_at(&self, times: &[f32], pose: usize) -> Vec<Fault> {
        // Seconds. A pose that is farther from a fault than `FAR` would be blamed for what it does not show.
        const NEAR: f32 = 0.045;
        const FAR: f32 = 0.25;
        let shows = |fault: &&Fault| {
            let gap = (fault.time_s - times[pose]).abs();
            gap < NEAR || gap < FAR && times.iter().all(|time| (fault.time_s - time).abs() >= gap)
        };
        self.faults.iter().filter(shows).copied().collect()
    }

    pub(super) fn is_planted(&self, leg: Leg, time: f32) -> bool {
        self.footfalls.iter().filter(|fall| fall.leg() == leg).any(|fall| {
            let (landed, not_lifted) = (time >= fall.start_s, time <= fall.end_s);
            if fall.end_s < fall.start_s { landed || not_lifted } else { landed && not_lifted }
        })
    }
}
