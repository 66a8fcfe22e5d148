mod bind_poses;
mod corpus;
mod creatures;
mod map_files;
mod rigs;
mod shapes;

use glam::{Quat, Vec3};
use proptest::prelude::*;

use super::trunk::Roles;
use super::{Overrides, detect};
use crate::rig::{Body, Character};
use crate::samples::{Knight, Sample, actor, disguise, robot};

fn body(character: &Character) -> Body {
    detect(character, &[], &Overrides::default()).unwrap()
}

fn renumbered(roles: &Roles, new: &[usize]) -> Roles {
    roles.iter().map(|(&role, &node)| (role, new[node])).collect()
}

fn sample(which: usize) -> Sample {
    match which {
        0 => Knight::default().build(),
        1 => robot(),
        2 => actor(),
        _ => rigs::Rig::human().with_clutter().build(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn names_order_axes_units_and_facing_change_nothing(
        which in 0..4usize,
        seed: u64,
        units in prop::sample::select(vec![0.01f32, 1.0, 39.37, 100.0]),
        yaw in -3.1f32..3.1,
        z_up: bool,
        lying_names: bool,
    ) {
        let mut character = sample(which).character;
        disguise::rename(&mut character, |_, _| String::new());
        let plain = body(&character);
        let names: Vec<String> = sample(which).character.skeleton.nodes.into_iter().map(|node| node.name).collect();
        let new = disguise::shuffle(&mut character, &mut [], seed);
        if lying_names {
            disguise::rename(&mut character, |node, _| names[node].clone());
        }
        let turn = Quat::from_rotation_x(f32::from(z_up) * std::f32::consts::FRAC_PI_2) * Quat::from_rotation_y(yaw);
        disguise::reroll(&mut character, &mut [], seed);
        disguise::rescale(&mut character, &mut [], units);
        disguise::turn(&mut character, &mut [], turn);
        let found = body(&character);
        prop_assert_eq!(&found.roles, &renumbered(&plain.roles, &new));
        prop_assert!(found.up.distance(turn * Vec3::Y) < 1e-4 && found.forward.distance(turn * Vec3::Z) < 0.08);
        prop_assert!((found.height / units / plain.height - 1.0).abs() < 1e-3 && found.neutral);
    }

    #[test]
    fn knights_of_any_build_map(arm in 0.35f32..0.8, leg in 0.4f32..1.1, drop in 0.0f32..70.0) {
        let knight = Knight { arm_length: arm, leg_length: leg, arm_drop_deg: drop, ..Knight::default() };
        let Sample { character, roles } = knight.build();
        let found = body(&character);
        for (role, node) in roles.into_iter().filter(|(role, _)| !matches!(role, crate::rig::Role::Finger(..))) {
            prop_assert_eq!(found.joint(role), Some(node), "{}", role);
        }
    }
}
