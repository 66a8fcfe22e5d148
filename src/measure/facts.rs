//! The facts of a clip that is already on its character.

use super::canonical::LEG;
use super::footfalls::Ground;
use super::gait::Gait;
use super::source_rig::SourceRig;
use super::timeline::Timeline;
use crate::rig::facts::{BodyFacts, ClipFacts, JointFacts};
use crate::rig::rotations::angle_between;
use crate::rig::{Body, Character, Clip, Role, Sampler};

/// Without a body, only the loop can be told.
pub(crate) fn facts(character: &Character, body: Option<&Body>, clip: &Clip) -> ClipFacts {
    let Some(body) = body else {
        return ClipFacts { looping: ends_meet(character, clip), ..ClipFacts::default() };
    };
    let canonical =
        SourceRig::new(character, body, &[clip]).capture_on(clip, Timeline::new(clip.duration(), 1));
    let ground = Ground::find(&canonical);
    let gait = Gait {
        plan: body.plan,
        timeline: canonical.timeline,
        pelvis: &canonical.path(),
        ankles: &canonical.ankles(),
        contact: &ground.contact,
        ground: ground.velocity,
        leg_length: LEG,
        unit: canonical.unit,
    };
    ClipFacts { body: Some(body_facts(character, body)), ..gait.facts() }
}

pub(crate) fn body_facts(character: &Character, body: &Body) -> BodyFacts {
    let roles = body.roles.iter().filter(|(role, _)| !matches!(role, Role::Finger(..)));
    let joints = roles
        .map(|(role, &node)| (role.to_string(), node))
        .chain(body.root.map(|root| ("root".to_owned(), root)));
    BodyFacts {
        height_m: body.height,
        floor_m: body.floor,
        up: body.up.into(),
        forward: body.forward.into(),
        joints: joints
            .map(|(role, node)| {
                (role, JointFacts { node, name: character.skeleton.nodes[node].name.clone() })
            })
            .collect(),
    }
}

fn ends_meet(character: &Character, clip: &Clip) -> bool {
    let [first, last] = [0.0, clip.duration()].map(|time| {
        let mut pose = character.skeleton.rest_pose();
        Sampler::new(clip).sample(time, &mut pose);
        pose
    });
    first.iter().zip(&last).all(|(a, b)| angle_between(a.rotation, b.rotation) < 3_f32.to_radians())
}
