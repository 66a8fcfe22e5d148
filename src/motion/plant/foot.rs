//! How a foot lies on the floor, and how far it is from being planted.

use glam::{Quat, Vec3};

use crate::measure::soles::Sole;
use crate::measure::timeline::smoothstep;
use crate::motion::puppet::Puppet;
use crate::motion::take::Take;
use crate::rig::turns::arc;
use crate::rig::{Role, Side};

/// A standing foot that tilts by less than the first of these angles (degrees) lies flat; from the second on it rolls as performed.
const FLAT: [f32; 2] = [2.0, 14.0];
const EASE_SECONDS: f32 = 0.15;

pub(super) struct Reading {
    /// Per frame, the height of the sole's lowest vertex.
    pub levels: Vec<f32>,
    /// Per step with the foot down at both ends, how far the sole slides.
    pub slips: Vec<Vec3>,
}

pub(super) fn read(puppet: &Puppet, take: &Take, side: Side, sole: &Sole) -> Reading {
    let (contact, steps) = (&take.contact[side as usize], take.timeline.steps);
    let (mut before, mut now) = (puppet.rest.clone(), puppet.rest.clone());
    let mut reading = Reading { levels: Vec::with_capacity(steps + 1), slips: vec![Vec3::ZERO; steps] };
    for (frame, posture) in take.postures.iter().enumerate() {
        std::mem::swap(&mut before, &mut now);
        puppet.update_world(posture, &sole.nodes, &mut now);
        reading.levels.push(sole.level(&now));
        if frame > 0 && contact[frame - 1] && contact[frame] {
            reading.slips[frame - 1] =
                sole.slip(reading.levels[frame - 1], &before, &now, take.ground * take.timeline.dt());
        }
    }
    reading
}

/// Lays a nearly flat foot quite flat while it stands. A wide boot would otherwise rock on its edges.
pub(super) fn settle(puppet: &Puppet, take: &mut Take, side: Side) {
    for joint in [Role::Foot(side), Role::Toes(side)].into_iter().filter_map(|role| puppet.joint(role)) {
        let flatten = |turn: Quat| {
            let back = arc(turn * Vec3::Y, Vec3::Y).to_scaled_axis();
            back * (1.0 - smoothstep(FLAT[0], FLAT[1], back.length().to_degrees()))
        };
        let mut fixes: Vec<_> = take.postures.iter().map(|posture| flatten(posture.turns[joint])).collect();
        take.timeline.ease_out(&mut fixes, &take.contact[side as usize], EASE_SECONDS);
        for (posture, fix) in take.postures.iter_mut().zip(fixes) {
            puppet.turn(posture, joint, Quat::from_scaled_axis(fix));
        }
    }
}
