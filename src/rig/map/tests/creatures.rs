use glam::{Quat, Vec3};

use super::{body, renumbered};
use crate::rig::map::{Overrides, detect};
use crate::rig::{BodyPlan, Role};
use crate::samples::{Knight, Move, Sample, actor, beast, disguise};

const BEASTS: [(fn() -> Sample, u8); 4] =
    [(beast::horse, 2), (beast::hound, 2), (beast::beetle, 3), (beast::raptor, 1)];

#[test]
fn every_plan_is_found_by_shape_whatever_the_names_order_axes_and_facing() {
    for (seed, (build, pairs)) in (1..).zip(BEASTS) {
        let Sample { mut character, roles } = build();
        let plain = body(&character);
        assert_eq!(plain.plan, BodyPlan::Creature { pairs });
        let is_main =
            |role: &Role| role.leg().is_some() || [Role::Hips, Role::Head, Role::Tail].contains(role);
        for (&role, &node) in roles.iter().filter(|(role, _)| is_main(role)) {
            assert_eq!(plain.joint(role), Some(node), "{role} of beast {seed}");
        }
        let (new, turn) = (disguise::all(&mut character, &mut [], seed), Quat::from_rotation_y(seed as f32));
        disguise::turn(&mut character, &mut [], turn);
        let found = body(&character);
        assert_eq!(found.roles, renumbered(&plain.roles, &new));
        assert!(
            found.forward.distance(turn * Vec3::Z) < 0.15 && (found.height / plain.height - 1.0).abs() < 1e-3
        );
    }
}

#[test]
fn a_humanoid_stays_one_when_its_nodes_are_saved_lying_on_its_front() {
    for Sample { mut character, roles } in [Knight::default().build(), actor()] {
        character.skeleton.nodes[roles[&Role::Hips]].rest.rotation = Quat::from_rotation_x(1.5);
        let found = detect(
            &character,
            &[&Move::Walk.clip()][..usize::from(character.meshes.is_empty())],
            &Overrides::default(),
        );
        assert_eq!(found.unwrap().plan, BodyPlan::Humanoid);
    }
}
