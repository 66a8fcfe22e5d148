//! Real rigs, with their names and without.

use super::{Overrides, detect, renumbered};
use crate::formats::Detail;
use crate::jobs::load::Asset;
use crate::rig::{BodyPlan, Clip, Role, Side};
use crate::samples::disguise;
use crate::testing::corpus;

/// Each file with its hips and head, then its left thigh, shin, foot, upper arm, forearm and hand.
const HUMANOIDS: &str = "\
mesh2motion/human-male.glb pelvis,head,thigh_l,calf_l,foot_l,upperarm_l,lowerarm_l,hand_l
mesh2motion/human-zombie.glb pelvis,head,thigh_l,calf_l,foot_l,upperarm_l,lowerarm_l,hand_l
swordsman/swordsman.glb bone_61,bone_46,bone_6,bone_29,bone_19,bone_65,bone_40,bone_1
rocketbox/Male_Adult_01.fbx Pelvis,Head,L Thigh,L Calf,L Foot,L UpperArm,L Forearm,L Hand
gdquest-mannequiny/mannequiny-0.3.0.glb pelvis,head,thigh.l,calf.l,foot.l,upperarm.l,lowerarm.l,hand.l
kaykit-adventurers/derived/Knight.meshopt.glb hips,head,upperleg.l,lowerleg.l,foot.l,upperarm.l,lowerarm.l,hand.l
kaykit-animations/Med_MovementBasic.glb hips,head,upperleg.l,lowerleg.l,foot.l,upperarm.l,lowerarm.l,hand.l
quaternius-packs/KnightCharacter.glb Body,Head,UpperLeg.L,LowerLeg.L,Foot.L,UpperArm.L,LowerArm.L,Palm.L
quaternius-packs/Cyberpunk_Character.glb Body,Head,UpperLeg.L,LowerLeg.L,Foot.L,UpperArm.L,LowerArm.L,Hand.L
quaternius-packs/Astronaut_FinnTheFrog-transformed.glb Body,Head,UpperLeg.L,LowerLeg.L,Foot.L,UpperArm.L,LowerArm.L,Middle1.L
robot-expressive/RobotExpressive.glb Body,Head,UpperLeg.L,LowerLeg.L,Foot.L,UpperArm.L,LowerArm.L,Palm2.L
quaternius-ual/AnimationLibrary_Godot_Standard.gltf hips,head,thigh.L,shin.L,foot.L,upper_arm.L,forearm.L,hand.L
kenney-mini-arena/character-soldier.glb root,head,leg-left,none,none,arm-left,none,none
kenney-platformer/character.glb root,antenna,leg-left,none,none,arm-left,none,none
khronos/CesiumMan.glb #2,#20,#7,#8,#9,#16,#17,#18
vrm1-human-male/human_male.vrm #38,#2,#30,#28,#26,#10,#8,#6
unirig/tira.fbx bone_0,bone_4,bone_44,bone_45,bone_46,bone_7,bone_8,bone_9
ozz-pab/walk.fbx Pelvis,Head,LeftUpLeg,LeftLeg,LeftFoot,LeftArm,LeftForeArm,Lefthand
cmu-fbx/91_50.fbx hip,head,lThigh,lShin,lFoot,lShldr,lForeArm,lHand
cmu-bvh/02_01.bvh Hips,Head,LeftUpLeg,LeftLeg,LeftFoot,LeftArm,LeftForeArm,LeftHand
cmu-bvh/131_01.bvh Hips,Head,LeftHip,LeftKnee,LeftAnkle,LeftShoulder,LeftElbow,LeftWrist
mass-bvh/backflip.bvh Hips,Head,LeftUpLeg,LeftLeg,LeftFoot,LeftArm,LeftForeArm,LeftHand";

#[test]
fn humanoids_map_alike_with_names_and_without() {
    let Some(corpus) = corpus() else { return };
    let limbs = [Role::UpperLeg, Role::LowerLeg, Role::Foot, Role::UpperArm, Role::LowerArm, Role::Hand];
    for (file, wanted) in HUMANOIDS.lines().filter_map(|line| line.split_once(' ')) {
        let asset = Asset::open(&corpus.join(file), Detail::Shape).unwrap();
        let mut clips: Vec<Clip> = asset.clips().unwrap().into_iter().take(1).collect();
        let mut character = asset.character;
        let named = detect(&character, &clips.iter().collect::<Vec<_>>(), &Overrides::default()).unwrap();
        let roles = [Role::Hips, Role::Head].into_iter().chain(limbs.map(|role| role(Side::Left)));
        for (role, wanted) in roles.zip(wanted.split(',')) {
            let found = named.joint(role).map_or("none".to_owned(), |node| character.skeleton.label(node));
            assert!(found.ends_with(wanted), "{file}: {role} is {found}");
        }
        disguise::rename(&mut character, |_, _| String::new());
        character.declared_roles.clear();
        let new = disguise::shuffle(&mut character, &mut clips, 3);
        let mut anonymous =
            detect(&character, &clips.iter().collect::<Vec<_>>(), &Overrides::default()).unwrap().roles;
        let mut wanted = renumbered(&named.roles, &new);
        // With no weights, only a name tells a last finger joint from a marker, or a wrist from its hand.
        let is_wrist = |role: &Role| matches!(role, Role::Hand(_)) && file.starts_with("kaykit-animations");
        for roles in [&mut anonymous, &mut wanted] {
            roles.retain(|role, _| !matches!(role, Role::Finger(_, _, 2)) && !is_wrist(role));
        }
        assert_eq!(anonymous, wanted, "{file}");
    }
}

#[test]
fn armless_bodies_and_bare_meshes_are_refused() {
    let Some(corpus) = corpus() else { return };
    for (file, wanted) in
        [("quaternius-packs/Enemy_Large_Gun.glb", "leftUpperArm"), ("mesh2motion/human-a-pose.glb", "no rig")]
    {
        for detail in [Detail::Skeleton, Detail::Shape] {
            let character = Asset::open(&corpus.join(file), detail).unwrap().character;
            let error = detect(&character, &[], &Overrides::default()).unwrap_err();
            assert!(error.cause().contains(wanted), "{file}: {error}");
        }
    }
}

#[test]
fn creatures_are_found_with_all_their_legs() {
    let Some(corpus) = corpus() else { return };
    for (file, pairs, head, last_foot) in [
        ("khronos/Fox.glb", 2, "b_Head_05", "b_RightHand_08"),
        ("mesh2motion/fox-animations.glb", 2, "Head", "Front_Leg_Ankle_R"),
        ("quaternius-packs/Wolf.glb", 2, "Head", "IKFrontLeg.R"),
        ("quaternius-packs/Trex.glb", 1, "Head", "BackFoot.R"),
        ("mesh2motion/spider-animations.glb", 4, "head", "leg_a_tip_r"),
    ] {
        let character = Asset::open(&corpus.join(file), Detail::Shape).unwrap().character;
        let body = detect(&character, &[], &Overrides::default()).unwrap();
        assert_eq!(body.plan, BodyPlan::Creature { pairs }, "{file}");
        let foot = body.plan.legs().last().unwrap().foot();
        assert_eq!(
            [Role::Head, foot].map(|role| character.skeleton.label(body.roles[&role])),
            [head, last_foot]
        );
    }
}
