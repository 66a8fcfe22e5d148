//! Finds the plan for a move: many rough starts, a few of them refined, and the best as the real meshes judge it.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::arm::{Arm, ArmPose};
use super::beat::Moment;
use super::collision_mesh::span;
use super::cost::Judge;
use super::plan::*;
use super::room::Standoff;
use super::scene::{Presented, Scene};
use super::way;
use crate::motion::fit::minimise;

const ANGLES: usize = 6;
/// How many starts are refined, and how many of those get a swing.
const REFINED: usize = 8;
const FINISHED: usize = 3;
/// Metres at which a partner is in nobody's way.
const FAR: f32 = 100.0;

/// `None` if the striker finds no surface to land on.
pub(super) fn search(judge: &Judge, attempt: usize) -> Option<Plan> {
    let scene = judge.scene;
    let landing = |firmness: f32| {
        // One frame is enough to sort a pair's many starts.
        let frames =
            if firmness < 0.5 && scene.standoff.is_some() { &judge.frames[..1] } else { judge.frames };
        move |plan: &Plan, out: &mut Vec<f32>| Judge { firmness, frames, ..*judge }.landing(plan, out)
    };
    let placing = free(scene, 0..BULGE);
    let (mut tried, wanted) = (starts(judge), attempt * FINISHED + REFINED);
    if scene.standoff.is_some() {
        tried = best(tried, wanted + FINISHED, |plan| Some(refine(plan, &placing, 5, landing(0.0))));
    }
    let mut rough = best(tried, wanted, |plan| Some(refine(plan, &placing, 16, landing(0.0))));
    // Each attempt passes over the best starts of the one before it.
    rough.drain(..(attempt * FINISHED).min(rough.len().saturating_sub(1)));
    rough.truncate(if scene.standoff.is_some() { REFINED / 2 } else { REFINED });
    let landed = best(rough, if scene.standoff.is_some() { FINISHED - 1 } else { FINISHED }, |plan| {
        for firmness in [0.15, 0.9] {
            settle(scene, plan)?;
            refine(plan, &placing, 12, landing(firmness));
        }
        settle(scene, plan)?;
        Some(refine(plan, &off_the_face(scene, 0..BULGE), 12, landing(1.0)))
    });
    if scene.script.is_throughout() {
        return landed.first().copied();
    }
    best(landed, 1, |plan| Some(finish(judge, plan))).pop()
}

/// Adds the swing to a plan that lands.
fn finish(judge: &Judge, plan: &mut Plan) -> f32 {
    let (scene, mut given, mut alone) = (judge.scene, Vec::new(), *plan);
    if let Some(&(frame, moment)) = judge.passing.first() {
        alone.x[STAND + 1] = FAR;
        judge.moment(&alone, &alone.touch(scene), frame, moment, &mut given);
    }
    let judge = &Judge { given: &given, ..*judge };
    let (touch, end) = (plan.touch(scene), if scene.script.strike.is_some() { DETOUR } else { TOP });
    let cocked = plan
        .arms(scene, &touch, judge.frames[0], Moment { away: HINGE_ONLY, ..Moment::default() })
        .striking
        .pose;
    let top = ArmPose { reach: judge.top(plan, &touch), swivel: 0.6, bend: Vec3::ZERO };
    // The last goes out to the side, round a big head.
    let tops = [top, cocked.lerp(top, 0.3), ArmPose { reach: Vec3::new(0.65, 0.15, 0.55), ..top }];
    // A hold has no top, and its way there goes straight, over or round.
    let bulges = [Vec3::ZERO, Vec3::new(0.15, 0.3, -0.1), Vec3::new(0.35, 0.0, -0.15)];
    let start = |(top, bulge): (ArmPose, Vec3)| {
        let mut plan = *plan;
        plan.set_arm(TOP, top);
        if end == TOP {
            bulge.write_to_slice(&mut plan.x[BULGE..]);
        }
        plan
    };
    let tried = tops.into_iter().zip(bulges).map(start).collect();
    let (swinging, rough) =
        (free(scene, BULGE..end), Judge { firmness: if end == TOP { 0.0 } else { 0.9 }, ..*judge });
    *plan = best(tried, 1, |plan| Some(refine(plan, &swinging, 8, |plan, out| rough.swing(plan, out))))[0];
    // The way to a lone hold starts from the base clip's pose, whose faults must not move the hold itself.
    let start = if end == TOP && scene.standoff.is_none() { COCK } else { 0 };
    let swing = if end == TOP { &rough } else { judge };
    let cost = way::fit(
        judge,
        plan,
        &off_the_face(scene, start..end),
        &free(scene, DETOUR..NUMBERS),
        |plan, out| {
            judge.landing(plan, out);
            swing.swing(plan, out);
        },
    );
    plan.recoils = judge.may_recoil(plan);
    cost + 50.0 * grazes(judge, plan) as f32
}

/// At how many points of the swing the real striker is closer to the target than it should be by then.
fn grazes(judge: &Judge, plan: &Plan) -> usize {
    let (scene, touch) = (judge.scene, plan.touch(judge.scene));
    let grazing = (1..=24).filter(|&step| {
        let away = step as f32 / 24.0;
        let arms = plan.arms(scene, &touch, judge.frames[0], Moment { away, ..Moment::default() });
        let room = if away < 0.2 { 0.8 * scene.clearance } else { 0.032 };
        scene.target.solid.gap(&scene.striker().solid, &arms.target.inv_mul(&arms.striking.bones.hand), room)
            < room
    });
    if scene.script.is_grip() { 0 } else { grazing.count() }
}

/// The `keep` cheapest of the plans that `improve` gives a cost.
pub(super) fn best(
    plans: Vec<Plan>,
    keep: usize,
    improve: impl Fn(&mut Plan) -> Option<f32> + Sync,
) -> Vec<Plan> {
    let improved =
        plans.into_par_iter().with_max_len(1).filter_map(|mut plan| Some((improve(&mut plan)?, plan)));
    let mut improved: Vec<_> = improved.collect();
    improved.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Starts often end in one place, and the next round needs different ones.
    let alike = |a: &Plan, b: &Plan| {
        let turned = 1.0 - (a.x[ANGLE] - b.x[ANGLE]).cos();
        (a.pad, a.face) == (b.pad, b.face)
            && turned < 0.02
            && (0..ANGLE).all(|i| (a.x[i] - b.x[i]).abs() < 0.15)
    };
    let mut kept = Vec::new();
    for (_, plan) in improved {
        if kept.len() < keep && !kept.iter().any(|other| alike(&plan, other)) {
            kept.push(plan);
        }
    }
    kept
}

pub(super) fn refine(
    plan: &mut Plan,
    free: &[usize],
    rounds: usize,
    cost: impl Fn(&Plan, &mut Vec<f32>),
) -> f32 {
    let rest = *plan;
    minimise(&mut plan.x, free, rounds, |x, out| cost(&Plan { x: *x, ..rest }, out))
}

/// Puts the striker at its clearance from the target's real surface.
pub(super) fn settle(scene: &Scene, plan: &mut Plan) -> Option<()> {
    if !scene.script.is_grip() {
        // An arm that falls short has drawn the point off the end of the blade.
        plan.x[SLIDE] = plan.x[SLIDE].clamp(-1.2, 1.2);
        let (pose, normal) = (plan.touch(scene).pose, scene.faces[plan.face].normal);
        plan.standoff +=
            scene.target.solid.standoff(&scene.striker().solid, &pose, normal, scene.clearance)?;
    }
    Some(())
}

/// Those of `numbers` that mean something in this scene.
fn free(scene: &Scene, numbers: std::ops::Range<usize>) -> Vec<usize> {
    let matters = |&index: &usize| match index {
        HOLDER..STAND => scene.holder.is_some(),
        STAND..CHIN => scene.standoff.is_some(),
        SPOT..SLIDE => scene.faces[0].halves[0] > 0.0,
        SLIDE => scene.prop.is_some(),
        HOLDER_DETOUR.. => scene.standoff.is_some(),
        DETOUR.. => scene.standoff.is_some() || scene.script.returns() && scene.script.strike.is_some(),
        COCK.. => !scene.script.is_throughout(),
        _ => true,
    };
    numbers.filter(matters).collect()
}

/// Without the numbers that would change the standoff.
pub(super) fn off_the_face(scene: &Scene, numbers: std::ops::Range<usize>) -> Vec<usize> {
    let mut numbers = free(scene, numbers);
    numbers.retain(|index| scene.script.is_grip() || !(ANGLE..COCK).contains(index));
    numbers
}

fn starts(judge: &Judge) -> Vec<Plan> {
    let scene = judge.scene;
    let ahead = |reach, swivel, twist| ArmPose { reach, swivel, bend: Vec3::X * twist };
    // The forearm across the chest, and pointing ahead with the palm in or up.
    let mut holders =
        vec![ahead(Vec3::new(-0.25, -0.25, 0.6), 0.8, 0.0), ahead(Vec3::new(-0.1, -0.3, 0.7), 0.3, -0.8)];
    let (are_full, base) = (scene.burdens.iter().all(Option::is_some), judge.frames[0].base);
    // Full hands meet back to back, each in the lane in which the base clip has it.
    let lane = |arm: &Arm, pose: ArmPose| arm.rest[0].x.abs() + pose.reach.x.max(0.1) * arm.length;
    let lanes = scene
        .holder
        .as_ref()
        .filter(|_| are_full)
        .map(|holder| lane(&scene.arm, base[0]) + lane(holder, base[1]));
    match (&scene.holder, &scene.presented) {
        (None, _) => holders.truncate(1),
        _ if are_full => {
            let raised = |up| ArmPose { reach: Vec3::new(base[1].reach.x.max(0.1), up, 0.6), ..base[1] };
            holders = [-0.5, -0.1].map(raised).into();
        }
        (_, None) => holders.push(judge.frames[0].base[1]),
        // A partner's hand is offered straight from its shoulder.
        (Some(arm), Some(Presented { place, .. })) if !scene.target_is_prop && scene.standoff.is_some() => {
            holders = [0.0, -1.2]
                .map(|twist| ahead(arm.sided(place - arm.rest[0]) / arm.length * 0.8, 0.5, twist))
                .into();
        }
        // Out to the side, where a big shield clears a big head.
        _ if scene.is_shield => holders.push(ahead(Vec3::new(0.3, -0.3, 0.7), 0.6, 0.0)),
        _ => {}
    }
    let holder_length = scene.holder.as_ref().map_or(0.0, |arm| arm.length);
    let blade = scene.pads[0].point.distance(scene.arm.rest[2]);
    let (mut plans, apart) = (Vec::new(), 0.75 * (scene.arm.length + holder_length) + 0.6 * blade);
    for (face_index, face) in scene.faces.iter().enumerate() {
        let front = span(scene.target.solid.points(), face.normal)[1] - face.centre.dot(face.normal);
        let standoff = if scene.script.is_grip() { 0.0 } else { 0.8 * front + scene.clearance + 0.015 };
        for (pad, &holder) in
            (0..scene.pads.len()).flat_map(|pad| holders.iter().map(move |holder| (pad, holder)))
        {
            let mut plan = Plan { x: [0.0; NUMBERS], pad, face: face_index, standoff, recoils: true };
            plan.set_arm(HOLDER, holder);
            let aside = lanes.map_or(0.0, |lanes| lanes * scene.arm.side.sign());
            let ahead = |least: &Standoff| {
                least.lack(Vec2::X * aside).max(if are_full { 0.7 * apart } else { apart })
            };
            (plan.x[STAND], plan.x[STAND + 1]) = (aside, scene.standoff.as_ref().map_or(0.0, ahead));
            (plan.x[SWIVEL], (plan.x[COCK], plan.x[LIFT + 2])) = (0.6, scene.cocked());
            plans.extend((0..ANGLES).map(|step| {
                plan.x[ANGLE] = TAU * step as f32 / ANGLES as f32;
                plan
            }));
        }
    }
    plans.retain(|plan| !are_full || (plan.pad, plan.face) == (1, 1));
    plans
}
