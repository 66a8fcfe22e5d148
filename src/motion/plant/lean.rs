//! Leans the spine or the neck to bring out of the floor what the legs cannot lift: the hem of a stiff cape, a large helmet.

use glam::{Quat, Vec3};

use super::{CLOSE_ENOUGH, Region};
use crate::measure::anatomy::Part;
use crate::motion::puppet::{Drive, Puppet};
use crate::motion::take::Take;
use crate::rig::turns::flat;

/// Radians per round. More than a few rounds of this would be another pose.
const MOST: f32 = 0.08;
const ROUNDS: usize = 4;
const EASE_SECONDS: f32 = 0.15;

/// What the leaning joint carries keeps its own turn, so the arms and the gaze keep their aim.
pub(super) fn lean(puppet: &Puppet, take: &mut Take, trunk: &Region) {
    let (timeline, mut world) = (take.timeline, puppet.rest.clone());
    let leans = |joint: &usize| matches!(puppet.joints[*joint].drive, Drive::Segment(s) if matches!(s.part, Part::Spine(_) | Part::Neck(_)));
    for _ in 0..ROUNDS {
        let mut needs = std::collections::BTreeMap::<usize, Vec<Vec3>>::new();
        for (frame, posture) in take.postures.iter().enumerate() {
            puppet.update_world(posture, &trunk.nodes, &mut world);
            let Some((point, level)) = trunk.surface.lowest(&world, Vec3::Y, -CLOSE_ENOUGH) else { continue };
            let Some(joint) = puppet.mover[trunk.surface.owners[point]].filter(leans) else { continue };
            let lever =
                flat(Vec3::from(trunk.surface.points.position(point, &world)) - posture.places[joint]);
            let turn = lever.cross(Vec3::Y) * -level / (lever.length_squared() + 1e-3);
            needs.entry(joint).or_insert_with(|| vec![Vec3::ZERO; take.postures.len()])[frame] =
                turn.clamp_length_max(MOST);
        }
        if needs.is_empty() {
            return;
        }
        for (joint, turns) in needs {
            let angles =
                timeline.cover(&turns.iter().map(|turn| turn.length()).collect::<Vec<_>>(), EASE_SECONDS);
            let axes = timeline
                .blur(&timeline.blur(&timeline.blur(&turns, EASE_SECONDS), EASE_SECONDS), EASE_SECONDS);
            for ((posture, angle), axis) in take.postures.iter_mut().zip(angles).zip(axes) {
                posture.turns[joint] =
                    Quat::from_scaled_axis(axis.normalize_or_zero() * angle) * posture.turns[joint];
                puppet.hang(posture, joint);
            }
        }
    }
}
