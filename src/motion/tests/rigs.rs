//! Kinds of rig, on either side.

use glam::Quat;

use super::*;
use crate::rig::rotations::{angle_between, rotation_of};
use crate::rig::{Interpolation, Node, Skeleton, Transform};
use crate::samples::{Sample, disguise};

pub(super) fn edit_nodes(character: &mut Character, edit: impl FnOnce(&mut Vec<Node>)) {
    let mut nodes = character.skeleton.nodes.clone();
    edit(&mut nodes);
    character.skeleton = Skeleton::new(nodes).unwrap();
}

pub(super) fn unarmed(arm_drop_deg: f32) -> Target {
    Target::new(Knight { arm_drop_deg, sword: None, shield: None, ..Knight::default() }.build().character)
}

#[test]
fn an_a_pose_and_a_t_pose_move_alike_in_direction_and_roll() {
    let (run, [t, a]) = (perform(Move::Run), [0.0, 50.0].map(unarmed));
    let [on_t, on_a] = [&t, &a].map(|target| target.unplanted(&run));
    assert!(t.distance(&on_t, &a, &on_a) < 0.5);
    // What points forward at rest must point the same way on both.
    for role in [Role::UpperArm(Side::Left), Role::LowerArm(Side::Right), Role::Hand(Side::Left)] {
        let front = |target: &Target, clip| {
            let node = target.body.roles[&role];
            (target.world(clip, 0.2)[node] * target.body.world[node].inverse()).transform_vector3(Vec3::Z)
        };
        assert!(front(&t, &on_t).angle_between(front(&a, &on_a)).to_degrees() < 3.0, "{role}");
    }
}

#[test]
fn the_result_does_not_depend_on_names_order_axes_units_or_facing() {
    let (plain, walk) = (Target::knight(), perform(Move::Walk));
    let expected = plain.planted(&walk);
    for seed in 0..4 {
        let turn =
            [Quat::from_rotation_y(std::f32::consts::PI), Quat::from_rotation_y(std::f32::consts::FRAC_PI_2)]
                [seed as usize % 2];
        let (mut character, mut source, mut clips) =
            (plain.character.clone(), actor().character, [Move::Walk.clip()]);
        disguise::all(&mut character, &mut [], seed);
        disguise::rescale(&mut character, &mut [], [100.0, 0.01][seed as usize / 2]);
        disguise::turn(&mut character, &mut [], turn);
        disguise::all(&mut source, &mut clips, seed + 10);
        disguise::rescale(&mut source, &mut clips, 39.0);
        disguise::turn(&mut source, &mut clips, turn.inverse());
        let target = Target::new(character);
        let apart = target.distance(&target.planted(&perform_on(&source, &clips[0])), &plain, &expected);
        assert!(apart < 0.3, "seed {seed}: {apart} cm");
    }
}

#[test]
fn a_mirrored_armature_is_planted() {
    let mut character = unarmed(40.0).character;
    edit_nodes(&mut character, |nodes| {
        let top = nodes.len();
        nodes.iter_mut().for_each(|node| node.parent = node.parent.or(Some(top)));
        let rest = Transform { scale: Vec3::new(-1.0, 1.0, 1.0), ..Transform::IDENTITY };
        nodes.push(Node { name: String::new(), parent: None, rest, is_joint: false });
    });
    let (mirrored, plain, walk) = (Target::new(character), unarmed(40.0), perform(Move::Walk));
    assert!(mirrored.distance(&mirrored.planted(&walk), &plain, &plain.planted(&walk)) < 0.5);
}

#[test]
fn a_detached_foot_follows_the_end_of_its_shin() {
    let (plain, walk) = (Target::knight(), perform(Move::Walk));
    let mut character = plain.character.clone();
    edit_nodes(&mut character, |nodes| {
        for foot in Side::BOTH.map(|side| plain.body.roles[&Role::Foot(side)]) {
            nodes[foot].parent = nodes[plain.body.hips()].parent;
            let above = plain.character.skeleton.parent_world(plain.body.hips(), &plain.body.world);
            nodes[foot].rest = Transform::from_matrix(&(above.inverse() * plain.body.world[foot]));
        }
    });
    let detached = Target::new(character);
    assert!(detached.distance(&detached.planted(&walk), &plain, &plain.planted(&walk)) < 0.2);
}

#[test]
fn limbs_that_hang_from_the_root_follow_the_spine() {
    let (plain, run) = (unarmed(40.0), perform(Move::Run));
    let mut character = plain.character.clone();
    let root = plain.body.root.unwrap();
    edit_nodes(&mut character, |nodes| {
        for role in Side::BOTH.into_iter().flat_map(|side| [Role::UpperLeg(side), Role::UpperArm(side)]) {
            let node = plain.body.roles[&role];
            nodes[node].parent = Some(root);
            nodes[node].rest =
                Transform::from_matrix(&(plain.body.world[root].inverse() * plain.body.world[node]));
        }
    });
    let loose = Target::new(character);
    assert_eq!(loose.body.hips(), plain.body.hips());
    assert!(loose.distance(&loose.planted(&run), &plain, &plain.planted(&run)) < 3.0);
}

#[test]
fn a_skinless_source_saved_facing_elsewhere_keeps_its_headings() {
    let Sample { character: mut source, roles } = actor();
    edit_nodes(&mut source, |nodes| nodes[roles[&Role::Hips]].rest.rotation *= Quat::from_rotation_y(-1.45));
    source.skins.clear();
    assert!(perform_on(&source, &Move::Left.clip()).travel().normalize().x > 0.99);
}

#[test]
fn stepped_frames_walk_as_joined_ones_do() {
    let (knight, mut clip) = (Target::knight(), Move::Walk.clip());
    clip.channels.iter_mut().for_each(|channel| channel.interpolation = Interpolation::Step);
    let stepped = knight.planted(&perform_on(&actor().character, &clip));
    assert!(knight.distance(&stepped, &knight, &knight.planted(&perform(Move::Walk))) < 0.1);
}

#[test]
fn posed_node_defaults_change_nothing() {
    let (plain, walk) = (Target::knight(), perform(Move::Walk));
    let mut character = plain.character.clone();
    edit_nodes(&mut character, |nodes| {
        nodes
            .iter_mut()
            .filter(|node| node.is_joint && node.parent != plain.body.root && node.parent.is_some())
            .for_each(|node| node.rest.rotation *= Quat::from_rotation_x(0.15));
    });
    let posed = Target { character, body: plain.body.clone() };
    let (clip, expected) = (posed.planted(&walk), plain.planted(&walk));
    for (a, b) in posed.world(&clip, 0.3).iter().zip(plain.world(&expected, 0.3)) {
        assert!(a.abs_diff_eq(b, 1e-3));
    }
}

#[test]
fn a_forearm_twist_joint_takes_its_share_of_the_wrist() {
    let plain = unarmed(0.0);
    let [elbow, wrist] =
        [Role::LowerArm(Side::Left), Role::Hand(Side::Left)].map(|role| plain.body.roles[&role]);
    let mut character = plain.character.clone();
    let twist = character.skeleton.len();
    edit_nodes(&mut character, |nodes| {
        nodes.push(Node {
            name: String::new(),
            parent: Some(elbow),
            rest: Transform::at(nodes[wrist].rest.translation * 0.5),
            is_joint: true,
        });
    });
    let (target, mut idle) = (Target::new(character), perform(Move::Idle));
    let (forearm, hand) =
        (idle.track(Role::LowerArm(Side::Left)).rotations.clone(), idle.index(Role::Hand(Side::Left)));
    idle.tracks[hand].rotations = forearm.iter().map(|turn| *turn * Quat::from_rotation_x(1.2)).collect();
    let world = target.world(&target.unplanted(&idle), 0.0);
    let turned = angle_between(rotation_of(world[elbow].matrix3), rotation_of(world[twist].matrix3));
    assert!((turned - 0.6).abs() < 0.03, "{turned}");
}

#[test]
fn still_joints_keep_their_reference_pose() {
    let bare = Knight { sword: None, shield: None, ..Knight::default() };
    let (knight, mut idle) = (Target::new(bare.build().character), perform(Move::Idle));
    let role = *knight
        .body
        .roles
        .keys()
        .find(|role| matches!(role, Role::Finger(_, crate::rig::role::Finger::Index, 0)))
        .unwrap();
    let (node, hand) = (knight.body.roles[&role], idle.track(Role::Hand(Side::Left)).clone());
    let rotations = hand.rotations.iter().map(|turn| *turn * Quat::from_rotation_z(0.7)).collect();
    idle.tracks.insert(
        1,
        crate::measure::canonical::Track {
            part: crate::measure::anatomy::BodyPart::Role(role),
            rotations,
            ..hand
        },
    );
    let curl = |still: Vec<usize>| {
        let mut pose = knight.body.reference.clone();
        Sampler::new(&knight.make(&idle, false, Rigging { still, ..Rigging::default() }, |_, _| {}))
            .sample(0.0, &mut pose);
        angle_between(pose[node].rotation, knight.body.reference[node].rotation)
    };
    assert!(curl(Vec::new()) > 0.2 && curl(vec![node]) < 1e-4);
}

#[test]
fn a_source_saved_mid_stride_has_its_neutral_pose_inferred() {
    let (mut source, mut clips) = (actor().character, [Move::Run.clip()]);
    disguise::reroll(&mut source, &mut clips, 3);
    let mut pose = source.skeleton.rest_pose();
    Sampler::new(&clips[0]).sample(0.1, &mut pose);
    edit_nodes(&mut source, |nodes| {
        nodes.iter_mut().zip(pose).for_each(|(node, local)| node.rest.rotation = local.rotation)
    });
    source.skins.clear();
    let (inferred, truth) = (perform_on(&source, &clips[0]), perform(Move::Run));
    for role in [Role::UpperArm, Role::LowerArm, Role::UpperLeg, Role::LowerLeg, Role::Foot]
        .map(|role| role(Side::Left))
    {
        let off =
            angle_between(inferred.track(role).rotations[9], truth.track(role).rotations[9]).to_degrees();
        assert!(off < 12.0, "{role}: {off}°");
    }
    let knight = Target::knight();
    knight.assert_planted(&knight.planted(&inferred));
}
