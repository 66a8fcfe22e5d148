//! Keeps the left hand on a prop that is equipped in both hands, in any clip.

use glam::Vec3;

use super::beat::Beat;
use super::cast::{Actor, Cast};
use super::moves::Move;
use super::perform::{Performed, perform};
use crate::motion::sequence::PoseSequence;
use crate::rig::props::Prop;
use crate::rig::{Role, Side};
use crate::solve::{Goals, Meeting, Solver, Unmet};

/// Fits both arms to `prop`, and lets the solver clear what that leaves in the way. `None` for arms without elbows.
pub(crate) fn hold(
    solver: &Solver,
    props: &[Prop],
    prop: &Prop,
    sequence: &mut PoseSequence,
    goals: &mut Goals,
) -> Option<Vec<Unmet>> {
    let (model, script) = (&solver.model, Move::two_handed());
    let actor = Actor { model, rig: model.rig, forward: glam::Quat::IDENTITY };
    let (cast, beat) =
        (Cast::alone(Side::Left, props, None, Some(prop)), Beat::new(&script, sequence.timeline));
    let Performed { scene, plan, .. } =
        perform([actor; 2], &script, &cast, &beat, &mut [&mut sequence.poses], 0).ok()?;
    let points = [
        (scene.arm.joints[2], scene.pads[plan.pad].point),
        (scene.holder.as_ref()?.joints[2], scene.faces[plan.face].centre),
    ];
    let frames = sequence.poses.len();
    goals.meeting = Some(Meeting { points, weights: vec![1.0; frames], offsets: vec![Vec3::ZERO; frames] });
    // The hands are busy, and rest on no floor.
    let is_arm = |&region: &usize| matches!(model.regions[region].zone, Role::Hand(_) | Role::LowerArm(_));
    goals.contacts.retain(|contact| !contact.regions.iter().any(is_arm));
    Some(solver.solve(&mut sequence.poses, &Goals { held: solver.lower(), ..goals.clone() }))
}
