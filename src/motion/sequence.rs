//! A motion on a rig, between retargeting and baking. Every step of the pipeline changes one.

use glam::Vec3;

use super::retarget::{leg_scale, retarget};
use crate::body::target_rig::{ModelPose, TargetRig};
use crate::measure::body_facts;
use crate::measure::canonical::CanonicalMotion;
use crate::measure::footfalls::Ground;
use crate::measure::gait::Gait;
use crate::measure::timeline::Timeline;
use crate::rig::Leg;
use crate::rig::facts::ClipFacts;

/// In the rig's body space, with the floor at y = 0.
#[derive(Debug, Clone)]
pub(crate) struct PoseSequence {
    pub timeline: Timeline,
    /// One per frame.
    pub poses: Vec<ModelPose>,
    /// Per leg and frame, whether the foot is on the floor.
    pub contact: Vec<Vec<bool>>,
    /// How the floor moves under a motion that plays in place, in m/s.
    pub ground: Vec3,
    /// False for a motion that swims, flies or hangs.
    pub has_floor: bool,
    /// Whether the feet are locked to the floor.
    pub planted: bool,
}

impl PoseSequence {
    /// The motion on the rig, with the feet left where the turns put them.
    pub fn new(target_rig: &TargetRig, canonical: &CanonicalMotion, ground: &Ground) -> Self {
        Self {
            timeline: canonical.timeline,
            poses: retarget(target_rig, canonical, ground.level),
            contact: ground.contact.clone(),
            ground: ground.velocity * leg_scale(target_rig),
            has_floor: ground.solid,
            planted: false,
        }
    }

    /// Plays the same frames in another time.
    pub fn last(&mut self, duration: f32) {
        if duration != self.timeline.duration {
            self.ground *= self.timeline.duration / duration;
            self.timeline.duration = duration;
        }
    }

    /// The pelvis in every frame.
    pub fn path(&self, target_rig: &TargetRig) -> Vec<Vec3> {
        self.poses.iter().map(|pose| target_rig.pelvis(pose)).collect()
    }

    /// Moves the whole body in each frame.
    pub fn shift(&mut self, target_rig: &TargetRig, by: impl IntoIterator<Item = Vec3>) {
        self.poses.iter_mut().zip(by).for_each(|(pose, by)| target_rig.shift(pose, by));
    }

    pub fn facts(&self, target_rig: &TargetRig) -> ClipFacts {
        let ankle =
            |leg: Leg| self.poses.iter().map(|pose| target_rig.place(pose, leg.foot())).collect::<Vec<_>>();
        let ankles: Vec<_> = target_rig.body.plan.legs().map(ankle).collect();
        let gait = Gait {
            plan: target_rig.body.plan,
            timeline: self.timeline,
            pelvis: &self.path(target_rig),
            ankles: &ankles.iter().map(Vec::as_slice).collect::<Vec<_>>(),
            contact: &self.contact,
            ground: self.ground,
            leg_length: target_rig.anatomy.leg_length(),
            unit: 100.0 * target_rig.body.cm(),
        };
        ClipFacts {
            planted: self.planted,
            body: Some(body_facts(target_rig.character, target_rig.body)),
            ..gait.facts()
        }
    }
}
