use glam::{Affine3A, Quat, Vec3, Vec3A};

use super::*;
use crate::rig::map::{Overrides, detect};
use crate::rig::skinning::Points;
use crate::rig::{Character, Clip, Property, Role, Sampler, Side};

fn world_at(character: &Character, clip: &Clip, time: f32) -> Vec<Affine3A> {
    let mut pose = character.skeleton.rest_pose();
    Sampler::new(clip).sample(time, &mut pose);
    character.skeleton.world(&pose)
}

fn skin(character: &Character, world: &[Affine3A]) -> Vec<Vec3A> {
    Points::of_mesh(character, &character.meshes[0], None).posed(world).collect()
}

/// The actor's keys on the joints of the same roles, with the hips moved to the sample's own height.
fn copied(motion: Move, sample: &Sample) -> Clip {
    let (actor, mut clip) = (actor(), motion.clip());
    let hips =
        |sample: &Sample| sample.character.skeleton.nodes[sample.roles[&Role::Hips]].rest.translation.y;
    let scale = hips(sample) / hips(&actor);
    clip.channels.retain_mut(|channel| {
        if channel.property == Property::Translation {
            channel.values.iter_mut().for_each(|value| *value *= scale);
        }
        let role = actor.roles.iter().find(|(_, node)| **node == channel.node).unwrap().0;
        sample.roles.get(role).map(|&node| channel.node = node).is_some()
    });
    clip
}

/// The heel, the ball and the tip of one of the actor's soles.
fn sole(actor: &Sample, world: &[Affine3A], side: Side) -> [Vec3; 3] {
    let (foot, toes) = (world[actor.roles[&Role::Foot(side)]], world[actor.roles[&Role::Toes(side)]]);
    let under_toes = |z| toes.transform_point3(Vec3::new(0.0, -0.015, z));
    [foot.transform_point3(Vec3::new(0.0, -0.08, -0.055)), under_toes(0.0), under_toes(0.07)]
}

#[test]
fn feet_are_still_on_the_floor_in_each_footfall_and_clear_of_it_otherwise() {
    let actor = actor();
    for (motion, side) in Move::ALL.into_iter().flat_map(|motion| Side::BOTH.map(|side| (motion, side))) {
        let (clip, truth) = (motion.clip(), motion.truth());
        let fall = truth.footfalls.iter().find(|fall| fall.foot == side).unwrap();
        let down = |t: f32, margin: f32| {
            let (landed, not_lifted) = (t > fall.start_s - margin, t < fall.end_s + margin);
            if fall.end_s < fall.start_s { landed || not_lifted } else { landed && not_lifted }
        };
        for frame in 0..(clip.duration() * 60.0).round() as usize {
            let times = [frame, frame + 1].map(|frame| frame as f32 / 60.0);
            let [now, next] = times.map(|time| sole(&actor, &world_at(&actor.character, &clip, time), side));
            let lowest = now.iter().map(|point| point.y).fold(f32::MAX, f32::min);
            let case = format!("{motion:?} {side} frame {frame}: {now:?}");
            assert!(lowest > -1e-4, "under the floor in {case}");
            if times.iter().all(|&time| down(time, 1e-3)) {
                let pinned = |i: usize| now[i].y < 1e-4 && now[i].distance(next[i]) < 1e-4;
                assert!((0..3).any(pinned), "nothing is pinned in {case}");
            } else if !down(times[0], 0.05) && times[0] < clip.duration() - 0.05 {
                assert!(lowest > 0.004, "the foot scuffs in {case}");
            }
        }
    }
}

#[test]
fn moves_loop_and_travel_as_stated() {
    let actor = actor().character;
    for motion in Move::ALL {
        let (clip, truth) = (motion.clip(), motion.truth());
        let heading = Quat::from_rotation_y(truth.heading_deg.unwrap_or(0.0).to_radians()) * Vec3::Z;
        let travel = Affine3A::from_translation(heading * truth.speed_m_s * clip.duration());
        for (first, last) in world_at(&actor, &clip, 0.0).iter().zip(world_at(&actor, &clip, clip.duration()))
        {
            assert!((travel * *first).abs_diff_eq(last, 1e-4), "{motion:?}");
        }
    }
}

#[test]
fn characters_stand_on_the_floor_with_whole_weights() {
    let lanky =
        Knight { leg_length: 0.95, arm_length: 0.7, arm_drop_deg: 0.0, sword: None, ..Knight::default() };
    for Sample { character, .. } in [Knight::default().build(), lanky.build(), robot()] {
        let mesh = &character.meshes[0];
        let posed = skin(&character, &character.skeleton.world(&character.skeleton.rest_pose()));
        assert!(posed.iter().zip(&mesh.positions).all(|(a, b)| a.distance((*b).into()) < 1e-5));
        assert!(posed.iter().map(|point| point.y).fold(f32::MAX, f32::min).abs() < 1e-6);
        assert!(
            mesh.influences.chunks(2).all(|pair| pair[0].weight >= pair[1].weight && pair[1].weight >= 0.0)
        );
    }
}

#[test]
fn props_are_rigid_on_the_hands_that_are_asked_for() {
    let on_hands = |knight: Knight| {
        let Sample { character, roles } = knight.build();
        let mesh = &character.meshes[0];
        let held = |side| {
            (0..mesh.positions.len())
                .filter(|&v| character.owner(mesh, v) == (roles[&Role::Hand(side)], 1.0))
                .count()
        };
        Side::BOTH.map(held)
    };
    let bare = Knight { sword: None, shield: None, sword_hand: Side::Left, ..Knight::default() };
    let [left, right] = on_hands(bare.clone());
    let armed = on_hands(Knight { sword: Some(Sword::default()), ..bare.clone() });
    assert!(armed[0] > left + 30 && armed[1] == right);
    let guarded = on_hands(Knight { shield: Some(Shield::default()), ..bare });
    assert!(guarded[0] == left && guarded[1] > right + 30);
}

#[test]
fn disguises_leave_the_posed_skin_where_it_was() {
    let knight = Knight::default().build();
    let clip = copied(Move::Run, &knight);
    let Sample { character, roles } = knight;
    let before = skin(&character, &world_at(&character, &clip, 0.31));

    let (mut changed, mut clips) = (character.clone(), [clip]);
    let rotation = Quat::from_rotation_y(2.0);
    disguise::turn(&mut changed, &mut clips, rotation);
    disguise::rescale(&mut changed, &mut clips, 3.0);
    let new = disguise::all(&mut changed, &mut clips, 7);
    let after = skin(&changed, &world_at(&changed, &clips[0], 0.31));
    assert!(
        before.iter().zip(after).all(|(before, after)| (rotation * *before * 3.0).distance(after) < 1e-4)
    );
    assert!(new.iter().enumerate().filter(|(old, new)| old != *new).count() > 30);
    assert!(!changed.skeleton.nodes[new[roles[&Role::Head]]].rest.rotation.is_near_identity());
}

#[test]
fn every_sample_is_mapped_as_it_was_built() {
    for Sample { character, roles } in [Knight::default().build(), actor(), robot()] {
        let body = detect(&character, &[], &Overrides::default()).unwrap();
        for side in Side::BOTH {
            let limbs =
                [Role::UpperLeg, Role::LowerLeg, Role::Foot, Role::UpperArm, Role::LowerArm, Role::Hand];
            for role in limbs.map(|role| role(side)).into_iter().chain([Role::Hips, Role::Head]) {
                assert_eq!(
                    body.joint(role),
                    Some(roles[&role]),
                    "{role} of {} nodes",
                    character.skeleton.len()
                );
            }
        }
    }
}

#[test]
fn copied_rotations_sink_the_robots_boots_by_centimetres() {
    let robot = robot();
    let walk = copied(Move::Walk, &robot);
    let posed = (0..22)
        .flat_map(|step| skin(&robot.character, &world_at(&robot.character, &walk, step as f32 * 0.05)));
    let lowest = posed.map(|point| point.y).fold(f32::MAX, f32::min);
    assert!(lowest < -0.03, "{lowest}");
}
