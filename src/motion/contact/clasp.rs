//! In a handshake, each finger closes on the other's hand as far as the real meshes let it.

use super::beat::Beat;
use super::collision_mesh::CollisionMesh;
use super::plan::Plan;
use super::regions::{BodyRegions, Patch};
use super::scene::{Scene, Snapshot};
use crate::body::target_rig::ModelPose;
use crate::measure::timeline::smoothstep;
use crate::motion::fingers::{CLASP, Fingers};
use crate::rig::Role;
use crate::rig::role::Finger;

/// The fractions of a full clasp that are tried, until one would touch.
const STEPS: [f32; 4] = [0.25, 0.5, 0.75, 1.0];
/// Metres that a finger keeps from the other hand, and from its forearm, which moves in a shake.
const ROOM: [f32; 2] = [0.002, 0.008];
const CLOSING_SECONDS: f32 = 0.15;

/// `poses` have the hands flat on each other.
pub(super) fn close(scene: &Scene, plan: &Plan, beat: &Beat, poses: [&mut [ModelPose]; 2]) {
    let (Some(holder), Some((target, _)), false) = (&scene.holder, &scene.carried, scene.target_is_prop)
    else {
        return;
    };
    let (arms, patches, touch) = ([&scene.arm, holder], [&scene.hand, target], plan.touch(scene).pose);
    let solid = |at: usize, patch: &Patch, pose: &ModelPose| {
        Snapshot::new(scene.actors[at].rig, pose.clone()).solid(patch, arms[at].joints[2])
    };
    let mut hands: [CollisionMesh; 2] = [scene.limbs.hand.solid.clone(), scene.target.solid.clone()];
    let held = poses.each_ref().map(|poses| poses[beat.first()].clone());
    for (at, poses) in poses.into_iter().enumerate() {
        let (rig, side) = (scene.actors[at].rig, arms[at].side);
        if scene.burdens[at].is_some() || at == 0 && scene.prop.is_some() {
            continue;
        }
        let (mut pose, clasp) = (held[at].clone(), Fingers::shaped(rig, side, CLASP));
        let (theirs, arm) = (scene.actors[1 - at], arms[1 - at]);
        let forearm = BodyRegions::of(theirs.model, None).patch(&[Role::LowerArm(arm.side)]);
        let forearm = Snapshot::new(theirs.rig, held[1 - at].clone()).solid(&forearm, arm.joints[2]);
        let into_other = if at == 0 { touch } else { touch.inverse() };
        for knuckle in Finger::ALL.into_iter().filter_map(|finger| rig.joint(Role::Finger(side, finger, 0))) {
            let finger = clasp.only(knuckle..rig.joints[knuckle].carried.end);
            let skin = patches[at].moved_by(|node| rig.body.tree.is_under(node, rig.joints[knuckle].node));
            let closed = STEPS.into_iter().map_while(|fraction| {
                let mut pose = pose.clone();
                finger.write(rig, &mut pose, fraction);
                let hand = solid(at, &skin, &pose)?;
                let mut others = [Some(&hands[1 - at]), forearm.as_ref()].into_iter().zip(ROOM);
                let touches = others.any(|(other, room)| {
                    other.is_some_and(|other| other.gap(&hand, &into_other, room) < room)
                });
                (!touches).then_some((fraction, pose))
            });
            let Some((fraction, posed)) = closed.last() else { continue };
            pose = posed;
            let (start, end) = (beat.first(), *beat.contacts[0].end());
            for frame in beat.touching() {
                let within = (frame - start).min(end - frame) as f32 * beat.timeline.dt();
                finger.write(rig, &mut poses[frame], fraction * smoothstep(0.0, CLOSING_SECONDS, within));
            }
        }
        if let Some(closed) = solid(at, patches[at], &pose) {
            hands[at] = closed;
        }
    }
}
