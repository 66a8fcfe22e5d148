//! Which way a prop, a fixed target or a part of the body faces, in the puppet's reference pose.

use glam::Vec3;

use super::record::Part;
use super::shapes::{Axes, Face};
use super::solid::Solid;
use crate::motion::puppet::Puppet;
use crate::rig::props::Prop;
use crate::rig::{Role, Side};

/// A rigid prop's axes are the same in any pose, once they ride on its joint.
pub(super) fn axes(puppet: &Puppet, prop: &Prop) -> Axes {
    let turn = |direction| puppet.anatomy.to_body.transform_vector3(direction).normalize();
    let (body, world) = (puppet.body, &puppet.body.world);
    Axes {
        centre: puppet.anatomy.to_body.transform_point3(prop.shape(world).centre),
        long: turn(prop.blade(body, world).axis),
        normal: turn(prop.face_normal(body, world)),
    }
}

pub(super) fn fixed_face(puppet: &Puppet, part: &Part) -> Option<Face> {
    let (&Part::Fixed { centre, normal, half }, to_body) = (part, puppet.anatomy.to_body) else {
        return None;
    };
    let normal = to_body.transform_vector3(normal);
    Some(Face::around(to_body.transform_point3(centre), normal.try_normalize()?, half * normal.length()))
}

pub(super) fn body_face(puppet: &Puppet, part: &Part, solid: &Solid, facing: Option<Vec3>) -> Face {
    let [left, right] = Side::BOTH.map(|side| puppet.anatomy.segment(Role::UpperArm(side)).place);
    let on_trunk = |down: f32| {
        let centre = left.midpoint(right).lerp(puppet.anatomy.pelvis(), down);
        Face::around(centre, facing.unwrap_or(Vec3::Z), 0.4 * left.distance(right))
    };
    match part {
        Part::Chest => on_trunk(0.22),
        Part::Belly => on_trunk(0.7),
        _ => Face::of(solid.points(), facing.unwrap_or(Vec3::Z), Vec3::Y),
    }
}
