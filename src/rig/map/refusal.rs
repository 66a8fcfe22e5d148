//! The rigs that cannot take a clip, and what to say about them.

use glam::Vec3;

use super::figure::Tree;
use super::hierarchy::Layout;
use super::overrides::REQUIRED;
use super::search::Frame;
use super::trunk::Roles;
use crate::rig::{Role, Side, Skeleton, Transform};
use crate::{Error, Result};

/// The fraction by which a scale's axes may differ. At 2%, a limb that turns changes length by 1 cm.
const UNEVEN: f32 = 0.02;
/// How many times as far its skin may spread as the joints do, or the other way round.
const MISFIT: f32 = 3.0;
const GRAFT: &str = "`clipwright graft` copies clips between files with the same skeleton, of any shape";

pub(super) fn quadruped() -> Error {
    Error::new(
        "the rig is on all fours, but no creature's legs and trunk were found in it",
        format!(
            "set `body = \"humanoid\"` in a --map, or `body = \"creature\"` with the roles of its legs; {GRAFT}"
        ),
    )
}

/// Refuses a map that lacks a required role, or whose limbs the hips do not carry.
pub(super) fn check_roles(tree: &Tree, roles: &Roles, has_legs: bool) -> Result<()> {
    let skeleton = tree.skeleton;
    let missing = REQUIRED.into_iter().filter(|role| !roles.contains_key(role));
    let missing: Vec<String> = missing.map(|role| role.to_string()).collect();
    if missing.is_empty() {
        let hips = roles[&Role::Hips];
        let arms = Side::BOTH.map(|side| roles[&Role::UpperArm(side)]);
        let Some(arm) =
            arms.into_iter().find(|&arm| !tree.under(arm, hips) && !roles.contains_key(&Role::Spine))
        else {
            return Ok(());
        };
        return Err(Error::new(
            format!(
                "the arm at {} does not hang from the hips, {}",
                skeleton.label(arm),
                skeleton.label(hips)
            ),
            format!("parent the arms to the spine, or name other joints with --map; {GRAFT}"),
        ));
    }
    if !skeleton.nodes.iter().any(|node| node.is_joint) && tree.nodes.len() < REQUIRED.len() {
        return Err(Error::new(
            "there is no rig: the file has no skin and no joints",
            "rig the model first, then add clips to it",
        ));
    }
    let mut joints = skeleton.nodes.iter().filter(|node| node.is_joint).skip(1).peekable();
    if joints.peek().is_some() && joints.all(|joint| joint.rest.translation == Vec3::ZERO) {
        return Err(Error::new(
            "every bone has zero length, so the rig has no shape",
            "export it again in its rest position, with the joints' translations",
        ));
    }
    let shape = if has_legs && roles.is_empty() {
        "has legs, but no arms and trunk to go with them"
    } else {
        "maps to neither a humanoid nor a creature"
    };
    Err(Error::new(
        format!("the rig {shape}; roles with no joint: {}", missing.join(", ")),
        format!(
            "name those joints with --map, or there set `body = \"creature\"` and name its legs; otherwise {GRAFT}"
        ),
    ))
}

/// Refuses a scale that would shear a mapped joint as it turns. A uniform one, or a mirror, is fine.
pub(super) fn check_scales(skeleton: &Skeleton, pose: &[Transform], roles: &Roles) -> Result<()> {
    for node in skeleton.order_for(roles.values().filter_map(|&node| skeleton.parent(node))) {
        let (scale, size) = (pose[node].scale, pose[node].scale.abs());
        if size.min_element() <= (1.0 - UNEVEN) * size.max_element() {
            return Err(Error::new(
                format!(
                    "{} has a non-uniform scale, {scale:.3}, which would shear the joints under it",
                    skeleton.label(node)
                ),
                format!("apply the scale in your modelling tool and export again; or {GRAFT}"),
            ));
        }
    }
    Ok(())
}

/// Refuses a skeleton that does not fit its mesh, as an auto-rigger leaves when it scales only one of them back.
pub(super) fn check_fit(layout: &Layout) -> Result<()> {
    let nodes = &layout.character.skeleton.nodes;
    let is_skinned = |&node: &usize| nodes[node].is_joint && layout.flesh.weight(node) > 0.0;
    let skinned: Vec<_> = (0..nodes.len()).filter(is_skinned).collect();
    let spread = |place: &dyn Fn(usize) -> Vec3| {
        let middle = skinned.iter().map(|&node| place(node)).sum::<Vec3>() / skinned.len() as f32;
        skinned.iter().map(|&node| place(node).distance(middle)).sum::<f32>()
    };
    let skin = spread(&|node| layout.world[node].transform_point3(layout.flesh.centre(node)));
    let ratio = skin / spread(&|node| layout.at(node));
    if skinned.len() < 8 || !ratio.is_normal() || (MISFIT.recip()..MISFIT).contains(&ratio) {
        return Ok(());
    }
    let (times, size) = if ratio > 1.0 { (ratio, "smaller") } else { (ratio.recip(), "larger") };
    Err(Error::new(
        format!("the skeleton is about {times:.0} times {size} than the mesh that is bound to it"),
        "scale the armature to fit the mesh, apply the scale, bind it again and export it",
    ))
}

pub(super) fn check_height(height: f32) -> Result<()> {
    if height.is_normal() && height > 0.0 {
        return Ok(());
    }
    Err(Error::new(
        "the body has no height above its floor",
        "check `up` and the roles in the map, or set `height` there",
    ))
}

pub(super) fn check_root(skeleton: &Skeleton, root: Option<usize>, roles: &Roles) -> Result<()> {
    let hips = roles[&Role::Hips];
    match root.filter(|&root| root == hips || !skeleton.is_under(hips, root)) {
        None => Ok(()),
        Some(root) => Err(Error::new(
            format!(
                "the map's root, {}, is not above the hips, {}",
                skeleton.label(root),
                skeleton.label(hips)
            ),
            "name an ancestor of the hips, or set `root = false`",
        )),
    }
}

/// A doubt about limbs that scored nearly as well as the chosen ones.
pub(super) fn rival(tree: &Tree, chosen: &Frame, rival: &Frame) -> Option<String> {
    [("legs", chosen.legs, rival.legs), ("arms", chosen.arms, rival.arms)].into_iter().find_map(
        |(kind, chosen, rival)| {
            let [chosen, rival] = [chosen, rival].map(|pair| pair.limbs.map(|limb| limb.upper));
            let [a, b] = rival.map(|node| tree.skeleton.label(node));
            let related = rival.iter().any(|&r| chosen.iter().any(|&c| tree.under(r, c) || tree.under(c, r)));
            (!related).then(|| format!("the {kind} might instead start at {a} and {b}"))
        },
    )
}
