//! What the solver is asked for, and what it says that it has missed.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Motion;
use crate::body::target_rig::{ModelPose, TargetRig};
use crate::measure::timeline::Timeline;

/// A spring in a leg. All are joints of the rig.
#[derive(Debug, Clone)]
pub(crate) struct Coil {
    /// The top and the bottom, each as a joint and a point of the reference pose that rides on it.
    pub ends: [(usize, Vec3); 2],
    /// How each joint moves against its carrier as the spring is pressed by a metre, in the reference pose.
    pub sliders: Vec<(usize, Vec3)>,
    /// The least and the most that it may be long.
    pub lengths: [f32; 2],
}

impl Coil {
    /// Where its top and its bottom are, and how far apart.
    pub fn span(&self, rig: &TargetRig, pose: &ModelPose) -> (Vec3, Vec3, f32) {
        let [top, bottom] = self.ends.map(|(joint, point)| rig.carry(pose, rig.joints[joint].node, point));
        (top, bottom, top.distance(bottom))
    }
}

/// What a motion must meet. Lists have one entry per frame.
#[derive(Debug, Clone)]
pub(crate) struct Goals {
    pub timeline: Timeline,
    /// Whether there is a floor to keep out of, at y = 0.
    pub floor: bool,
    /// How it moves under a motion that plays in place, in m/s.
    pub ground: Vec3,
    pub contacts: Vec<Contact>,
    /// From 0 to 1, whether the body kneels, sits, lies or tumbles.
    pub down: Vec<f32>,
    /// The part of `down` that is no passing dip, so that what the body wears may sink.
    pub settled: Vec<f32>,
    pub meeting: Option<Meeting>,
    pub reaches: Vec<Reach>,
    /// Whether the motion was made for this very rig.
    pub is_own: bool,
    /// What must stay as it is, if anything else can give.
    pub held: Vec<Motion>,
}

impl Goals {
    /// Only the limits of the joints, and parts that stay apart.
    pub fn afloat(timeline: Timeline) -> Self {
        let (contacts, meeting, reaches, held) = Default::default();
        let (down, settled) = (vec![0.0; timeline.steps + 1], vec![0.0; timeline.steps + 1]);
        Self {
            timeline,
            floor: false,
            ground: Vec3::ZERO,
            contacts,
            down,
            settled,
            meeting,
            reaches,
            is_own: false,
            held,
        }
    }
}

/// Part of the body that comes to the floor.
#[derive(Debug, Clone)]
pub(crate) struct Contact {
    /// The lowest of these regions touches.
    pub regions: Vec<usize>,
    /// A foot is pinned exactly. Anything else only as far as the body allows.
    pub is_foot: bool,
    pub touches: Vec<Touch>,
    /// The joints that are to lie flat where they nearly do.
    pub soles: Vec<usize>,
}

/// A contact in one frame.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Touch {
    /// From 0 to 1, how firmly it is held down to `height`. At 0 it is kept above that height instead.
    pub weight: f32,
    pub height: f32,
    /// Whether it does not slide.
    pub still: bool,
}

/// Two points that keep a given offset.
#[derive(Debug, Clone)]
pub(crate) struct Meeting {
    /// Each as a joint, and a point of the reference pose that rides on it.
    pub points: [(usize, Vec3); 2],
    /// From 0 to 1, and the way from the second point to the first.
    pub weights: Vec<f32>,
    pub offsets: Vec<Vec3>,
}

/// A point that follows a path, as a hand on another character does.
#[derive(Debug, Clone)]
pub(crate) struct Reach {
    /// A joint, and a point of the reference pose that rides on it.
    pub point: (usize, Vec3),
    /// From 0 to 1, and where it is to be.
    pub weights: Vec<f32>,
    pub path: Vec<Vec3>,
}

/// A constraint that the solution misses, at its worst.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unmet {
    pub term: Term,
    pub node: usize,
    pub frame: usize,
    /// Metres.
    pub by: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Term {
    /// It is above the floor that it should touch.
    Pin,
    /// It is under the floor.
    Floor,
    /// It is worn, and under the floor.
    Sink,
    /// It is inside that node's collider.
    Separate(usize),
    Meet,
}

impl Unmet {
    /// Keeps one of each kind in `list`.
    pub fn keep_if_worst(self, list: &mut Vec<Self>) {
        match list
            .iter_mut()
            .find(|old| std::mem::discriminant(&old.term) == std::mem::discriminant(&self.term))
        {
            Some(old) if old.by >= self.by => {}
            Some(old) => *old = self,
            None => list.push(self),
        }
    }
}
