//! One case for each kind of rig that trips mappers up.

use glam::{Quat, Vec3};

use super::rigs::{Rig, node};
use super::{Overrides, body, detect};
use crate::rig::{Character, Role, Side};
use crate::samples::{Sample, disguise};

/// The rig gets exactly its own roles: with and without names, and with and without weights.
#[track_caller]
fn assert_maps(rig: &Rig) {
    for (named, weighed) in [(true, true), (true, false), (false, true), (false, false)] {
        let Sample { mut character, roles } = rig.build();
        let skeleton = character.skeleton.clone();
        disguise::rename(&mut character, |_, name| if named { name.to_owned() } else { String::new() });
        character.meshes.retain(|_| weighed);
        let found = body(&character);
        let wrong = Role::all().filter(|role| found.joint(*role) != roles.get(role).copied());
        let wrong: Vec<_> =
            wrong.map(|role| format!("{role}: {:?}", found.joint(role).map(|n| skeleton.label(n)))).collect();
        assert!(wrong.is_empty(), "named {named}, weighed {weighed}: {wrong:?}");
    }
}

fn refusal(character: &Character) -> String {
    detect(character, &[], &Overrides::default()).unwrap_err().to_string()
}

#[test]
fn a_human_is_mapped_and_measured() {
    assert_maps(&Rig::human());
    let found = body(&Rig::human().build().character);
    assert_eq!((found.up, found.forward, found.floor, found.root), (Vec3::Y, Vec3::Z, 0.0, Some(0)));
    assert!((found.height - 1.8).abs() < 1e-4 && found.neutral && found.doubts.is_empty());
}

#[test]
fn prefixes_case_and_suffixes_give_the_same_map() {
    for prefix in ["mixamorig:", "mixamorig1:", "mixamorig_", "Sword:"] {
        let Sample { mut character, roles } = Rig::human().build();
        disguise::rename(&mut character, |node, name| format!("{prefix}{name}_0{node}"));
        assert_eq!(body(&character).roles, roles);
        disguise::rename(&mut character, |_, name| name.to_uppercase());
        assert_eq!(body(&character).roles, roles);
    }
}

#[test]
fn the_hierarchy_wins_over_names_that_lie() {
    let Sample { mut character, roles } = Rig::human().build();
    disguise::rename(&mut character, |_, name| match name {
        "spine" => "Spine3".to_owned(),
        "upperChest" => "Spine1".to_owned(),
        _ if name.contains("left") => name.replace("left", "right"),
        _ => name.replace("right", "left"),
    });
    let found = body(&character);
    assert_eq!(found.roles, roles);
    assert!(found.doubts[0].contains("named left are on its right"), "{:?}", found.doubts);
}

#[test]
fn wings_capes_skirts_hair_and_controls_are_not_limbs() {
    assert_maps(&Rig::human().with_clutter());
}

#[test]
fn twist_joints_get_no_role() {
    let mut rig = Rig::human();
    let twists = [
        ("*UpperArm", "*LowerArm", [0.315, 1.44, 0.0]),
        ("*LowerArm", "*Hand", [0.585, 1.44, 0.0]),
        ("*UpperLeg", "*LowerLeg", [0.1, 0.71, 0.0]),
        ("*LowerLeg", "*Foot", [0.1, 0.29, 0.0]),
    ];
    for (above, _, place) in twists {
        rig = rig.add(above, &format!("{above}.001"), place);
    }
    assert_maps(&rig);
    for (above, below, _) in twists {
        rig = rig.reparent(below, &format!("{above}.001"));
    }
    assert_maps(&rig);
    assert_maps(&rig.without("Thumb Index Middle Ring Little"));
}

#[test]
fn spines_necks_clavicles_toes_and_fingers_are_optional() {
    for missing in [
        "upperChest",
        "upperChest chest",
        "neck",
        "Shoulder",
        "Toes",
        "Little",
        "Little Ring Middle",
        "Thumb",
    ] {
        println!("without {missing}");
        assert_maps(&Rig::human().without(missing));
    }
    assert_maps(&Rig::human().without("Thumb Little Ring Middle"));
    let long = Rig::human().add("spine", "a", [0.0, 1.16, 0.0]).add("chest", "b", [0.0, 1.28, 0.0]);
    assert_maps(&long.reparent("chest", "a").reparent("upperChest", "b"));
}

#[test]
fn thighs_may_hang_from_the_spine_and_clavicles_from_the_neck() {
    assert_maps(&Rig::human().reparent("*UpperLeg", "spine").reparent("*Shoulder", "neck"));
}

#[test]
fn metacarpals_get_no_role() {
    let rig = ["Index", "Middle", "Ring", "Little"].into_iter().enumerate().fold(
        Rig::human(),
        |rig, (i, finger)| {
            let palm = format!("*palm{i}");
            rig.add("*Hand", &palm, [0.745, 1.44, 0.015 - 0.01 * i as f32])
                .reparent(&format!("*{finger}Proximal"), &palm)
        },
    );
    assert_maps(&rig);
}

#[test]
fn a_detached_foot_is_the_foot_and_a_pole_is_not() {
    assert_maps(&Rig::human().reparent("*Foot", "root").add("root", "*ik_pole", [0.1, 0.5, 0.5]));
}

#[test]
fn limbs_need_no_knees_or_elbows() {
    let rig = Rig::new()
        .chain("root", "hips spine head", [0.0, 0.2, 0.0], [0.0, 0.09, 0.0])
        .add("hips", "*UpperLeg", [0.08, 0.18, 0.0])
        .add("spine", "*UpperArm", [0.11, 0.32, 0.0]);
    let Sample { mut character, roles } = rig.build();
    character.meshes.clear();
    assert_eq!(body(&character).roles, roles);
}

#[test]
fn a_centred_rig_under_a_scaled_armature_is_measured_where_it_is() {
    for scale in [0.01, 100.0] {
        let Sample { mut character, roles } = Rig::human().build();
        character.skeleton.nodes[0].rest.translation.y = -0.9;
        disguise::under_armature(
            &mut character,
            &mut [],
            Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2),
            scale,
        );
        let found = body(&character);
        assert_eq!(found.roles, roles);
        assert!(
            (found.floor + 0.9).abs() < 1e-3 && (found.height - 1.8).abs() < 1e-3,
            "{} {}",
            found.floor,
            found.height
        );
    }
}

#[test]
fn a_mirror_swaps_the_sides_and_an_uneven_scale_is_refused() {
    let Sample { mut character, roles } = Rig::human().build();
    character.skeleton.nodes[0].rest.scale.x = -1.0;
    assert_eq!(body(&character).joint(Role::Hand(Side::Left)), Some(roles[&Role::Hand(Side::Right)]));
    let chest = node(&character, "chest");
    character.skeleton.nodes[chest].rest.scale.z = 1.3;
    assert!(refusal(&character).contains("chest has a non-uniform scale"));
}

#[test]
fn a_bare_dog_is_no_humanoid_and_what_is_neither_is_refused() {
    let dog = Rig::new()
        .chain("root", "a b c d e", [0.0, 0.6, -0.3], [0.0, 0.01, 0.25])
        .chain("a", "*f *g *h", [0.1, 0.55, -0.3], [0.0, -0.26, 0.0])
        .chain("c", "*i *j *k", [0.1, 0.55, 0.25], [0.0, -0.26, 0.0]);
    let found = super::detect(&dog.build().character, &[], &super::Overrides::default());
    assert!(found.map_or_else(|error| error.cause().contains("all fours"), |body| body.plan.is_creature()));
    let armless = Rig::human().without("Shoulder Arm Hand Thumb Index Middle Ring Little");
    assert!(refusal(&armless.build().character).contains("leftUpperArm, rightUpperArm"));
    assert!(refusal(&Character::default()).contains("no rig"));
}

#[test]
fn declared_roles_win() {
    let Sample { mut character, mut roles } = Rig::human().build();
    let upper_chest = roles.remove(&Role::UpperChest).unwrap();
    roles.insert(Role::Chest, upper_chest);
    character.declared_roles = roles.clone().into_iter().collect();
    assert_eq!(body(&character).roles, roles);
}

#[test]
fn fingers_are_found_where_a_file_declares_none() {
    let Sample { mut character, roles } = Rig::human().build();
    character.declared_roles =
        roles.clone().into_iter().filter(|(role, _)| !matches!(role, Role::Finger(..))).collect();
    assert_eq!(body(&character).roles, roles);
}

#[test]
fn the_hand_is_the_joint_after_a_bare_wrist() {
    let rig = Rig::human().without("Thumb Index Middle Ring Little Hand");
    let rig = rig.chain("*LowerArm", "*Wrist *Hand", [0.72, 1.44, 0.0], [0.06, 0.0, 0.0]);
    let Sample { mut character, roles } = rig.chain("*Hand", "*Slot", [0.86, 1.4, 0.0], [0.0; 3]).build();
    let wrists = ["leftWrist", "rightWrist"].map(|name| node(&character, name) as u32);
    let on_wrist = character.meshes[0].influences.iter_mut().filter(|i| wrists.contains(&i.joint));
    on_wrist.for_each(|influence| influence.joint += 2);
    let mut anonymous = character.clone();
    disguise::rename(&mut anonymous, |_, _| String::new());
    character.meshes.clear();
    assert_eq!([body(&character).roles, body(&anonymous).roles], [roles.clone(), roles]);
}

#[test]
fn standard_names_beat_odd_proportions() {
    let rig = Rig::human().without("Arm Hand Thumb Index Middle Ring Little");
    let rig = rig.chain("*Shoulder", "*UpperArm *LowerArm *Hand", [0.18, 1.44, 0.0], [0.12, 0.0, 0.0]);
    let fingers = "*IndexProximal *IndexIntermediate *IndexDistal";
    let Sample { character, roles } =
        rig.chain("*Hand", fingers, [0.66, 1.44, 0.0], [0.24, 0.0, 0.0]).build();
    assert_eq!(body(&character).joint(Role::Hand(Side::Left)), Some(roles[&Role::Hand(Side::Left)]));
}

#[test]
fn standard_names_say_which_way_a_body_with_no_toes_faces() {
    let Sample { mut character, roles } = Rig::human().without("Toes").build();
    character.meshes[0].positions.iter_mut().filter(|point| point.y < 0.05).for_each(|point| point.z -= 0.2);
    assert_eq!(body(&character).roles, roles);
}

#[test]
fn clavicles_and_a_neck_keep_their_roles_outside_the_skin() {
    let Sample { mut character, roles } = Rig::human().build();
    disguise::rename(&mut character, |_, _| String::new());
    for role in [Role::Neck, Role::Shoulder(Side::Left), Role::Shoulder(Side::Right)] {
        character.skins[0].joints[roles[&role]] = roles[&Role::UpperChest];
        character.skins[0].inverse_binds[roles[&role]] =
            character.skins[0].inverse_binds[roles[&Role::UpperChest]];
        character.skeleton.nodes[roles[&role]].is_joint = false;
    }
    assert_eq!(body(&character).roles, roles);
}

#[test]
fn a_skeleton_of_another_size_than_its_mesh_is_named_as_the_cause() {
    let mut character = Rig::human().build().character;
    character.meshes[0].positions.iter_mut().for_each(|point| *point *= 10.0);
    assert!(refusal(&character).contains("skeleton is about 10 times smaller than the mesh"));
}
