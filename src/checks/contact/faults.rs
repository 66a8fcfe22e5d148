//! The bugs that the contact checks guard against.

use glam::{Affine3A, Quat, Vec3};

use super::replay::record;
use crate::checks::{Case, Mutant, partner};
use crate::motion::contact::record::{ContactPart, Record};
use crate::motion::contact::regions::{chest_zone, hand_zone};
use crate::rig::{Body, Role, props};

fn with_record(mutant: &mut Mutant, plant: impl FnOnce(&mut Mutant, &Body, &Record)) {
    if let (Some(body), Ok(record)) = (mutant.original.body, record(&mutant.case())) {
        plant(mutant, body, &record);
    }
}

pub(super) fn shorten_arm(mutant: &mut Mutant) {
    with_record(mutant, |mutant, body, record| {
        let Some(hand) = body.joint(Role::Hand(record.side)) else { return };
        let upper = body.roles[&Role::UpperArm(record.side)];
        for node in mutant.character.skeleton.between(upper, hand).into_iter().chain([hand]) {
            mutant.edit(node, |_, local| local.translation *= 0.25);
        }
    });
}

/// Moves the striking hand by a vector of character space, as it would be at the first contact.
fn move_hand(mutant: &mut Mutant, body: &Body, record: &Record, by: Vec3) {
    let Some(hand) = body.joint(hand_zone(body, record.side)) else { return };
    let mut player = mutant.case().player([hand]);
    let parent = mutant.character.skeleton.parent_world(hand, player.at(record.spans[0][0]));
    let by = parent.inverse().transform_vector3(by);
    mutant.edit(hand, |_, local| local.translation += by);
}

pub(super) fn miss(mutant: &mut Mutant) {
    with_record(mutant, |mutant, body, record| move_hand(mutant, body, record, 3.0 * body.cm() * body.up));
}

/// Moves a hand's point, which is inside it, or a prop's corner next to its point, onto the nearest corner of the target.
pub(super) fn overshoot(mutant: &mut Mutant) {
    with_record(mutant, |mutant, body, record| {
        let character = mutant.original.character;
        let props = props::find(character, Some(body));
        let Some(striker) = record.striker.part.node(character, body, &props) else { return };
        let mut player = mutant.case().player(0..character.skeleton.len());
        let world = player.at(record.spans[0][0]);
        let point = world[striker].transform_point3(record.striker.point);
        let own =
            record.striker.part.prop(character, &props).map(|prop| prop.points.posed(world).map(Vec3::from));
        let landed = nearest(own.into_iter().flatten(), point).unwrap_or(point);
        let surface = |case: &Case, body: &Body, into: Affine3A| {
            let (character, props) = (case.character, props::find(case.character, Some(body)));
            let flesh = super::zones::regions(character, body, &[], &props, None);
            let (patch, _) = record.target.part.locate(character, body, &flesh, &props)?;
            Some(patch.posed(case.player(0..character.skeleton.len()).at(record.spans[0][0]), &into))
        };
        let case = mutant.case();
        let corners = match (&record.target.part, partner::visit(&case, |o| surface(o.case, o.body, o.stand)))
        {
            (ContactPart::Fixed { centre, .. }, _) => vec![*centre],
            (_, Ok(Some(theirs))) => theirs.unwrap_or_default(),
            _ => surface(&case, body, Affine3A::IDENTITY).unwrap_or_default(),
        };
        if let Some(nearest) = nearest(corners, landed) {
            move_hand(mutant, body, record, nearest - landed);
        }
    });
}

fn nearest(points: impl IntoIterator<Item = Vec3>, to: Vec3) -> Option<Vec3> {
    points.into_iter().min_by(|a, b| a.distance(to).total_cmp(&b.distance(to)))
}

/// Slides the striking hand, or the one that holds what is gripped, to the middle of the chest.
pub(super) fn impale(mutant: &mut Mutant) {
    with_record(mutant, |mutant, body, record| {
        let side = if record.clearance_cm.is_some() { record.side } else { record.side.other() };
        let Some((hand, chest)) = body.joint(hand_zone(body, side)).zip(body.joint(chest_zone(body))) else {
            return;
        };
        let mut player = mutant.case().player([hand, chest]);
        let world = player.at(record.spans[0][0]);
        let parent = mutant.character.skeleton.parent_world(hand, world);
        let inside = parent.inverse().transform_point3(world[chest].translation.into());
        // In and out again, so that it crosses the skin on the way whatever its size.
        mutant.edit(hand, |time, local| {
            let fraction = (8.0 * (time - record.spans[0][0])).sin().powi(2);
            local.translation = local.translation.lerp(inside, fraction);
        });
    });
}

pub(super) fn look_aside(mutant: &mut Mutant) {
    with_record(mutant, |mutant, body, _| {
        let turn = Quat::from_axis_angle(body.up, 70_f32.to_radians());
        mutant
            .tops()
            .into_iter()
            .for_each(|top| mutant.edit(top, |_, local| local.rotation = turn * local.rotation));
    });
}

pub(super) fn drift(mutant: &mut Mutant) {
    with_record(mutant, |mutant, body, _| {
        let duration = mutant.clips[0].duration();
        mutant.shift(|time| body.left() * 2.0 * body.cm() * time / duration);
    });
}

pub(super) fn break_wrist(mutant: &mut Mutant) {
    with_record(mutant, |mutant, body, record| {
        let Some(hand) = body.joint(Role::Hand(record.side)) else { return };
        let skeleton = &mutant.character.skeleton;
        let elbow = body.joint(Role::LowerArm(record.side)).map_or(Vec3::ZERO, |elbow| body.position(elbow));
        let along =
            skeleton.parent_world(hand, &body.world).inverse().transform_vector3(body.position(hand) - elbow);
        let fold = Quat::from_axis_angle(along.normalize_or(Vec3::Y).any_orthonormal_vector(), 3.0);
        mutant.edit(hand, |_, local| local.rotation = fold * local.rotation);
    });
}

/// Every key after the first comes later.
pub(super) fn delay(mutant: &mut Mutant) {
    if mutant.case().damage_time_s().is_some() {
        for channel in &mut mutant.clip().channels {
            let late = |(key, time): (usize, &f32)| if key == 0 { *time } else { time + 0.15 };
            channel.times = channel.times.iter().enumerate().map(late).collect();
        }
    }
}
