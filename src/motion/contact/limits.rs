//! The residuals of an arm's limits: reach, the wrist's range, and one thing inside another. Half a centimetre past a
//! limit costs about 1.

use glam::{Vec3, Vec3A};
use parry3d::math::Pose;

use super::arm::{Arm, Bones};
use super::beat::Moment;
use super::cost::{Judge, LANE, LEFT, matrix};
use super::plan::{Arms, HINGE_ONLY, Plan, Posed};
use super::shapes::{Limbs, Shape};
use super::wrist;
use crate::motion::kdop::Probes;

/// Per metre.
pub(super) const INSIDE: f32 = 150.0;
const OUT_OF_REACH: f32 = 200.0;
/// Per degree.
const OUT_OF_RANGE: f32 = 0.7;
/// The shares of the arm's length and of the wrist's range that are used. The rest is for the body's sway.
const REACH: f32 = 0.96;
const RANGE: f32 = 0.88;
/// The room between a prop and the body, in metres. Probes can miss about half of it.
const BODY_ROOM: f32 = 0.025;
const FLOOR_ROOM: f32 = 0.04;
/// The room that the striker keeps from the target once it has left it.
const SWING_ROOM: f32 = 0.05;

impl Judge<'_> {
    /// Whether a blow may push the target back without pushing a prop into the body.
    pub fn may_recoil(&self, plan: &Plan) -> bool {
        let arms = plan.arms(
            self.scene,
            &plan.touch(self.scene),
            self.frames[0],
            Moment { recoil: 1.0, ..Moment::default() },
        );
        let target = self.scene.target_is_prop.then_some((&self.scene.target, &arms.target));
        let mut props = self.scene.prop.iter().map(|prop| (prop, &arms.striking.bones.hand)).chain(target);
        props.all(|(prop, pose)| self.in_body(&arms, &prop.fine, pose, 0.6 * BODY_ROOM) == 0.0)
    }

    /// The holding arm and what it holds. `ease` is how much its comfort counts.
    pub fn presenting(&self, arms: &Arms, ease: f32, out: &mut Vec<f32>) {
        let scene = self.scene;
        let (Some(holder), Some(holding), Some(limbs)) = (&scene.holder, &arms.holding, &scene.holder_limbs)
        else {
            return;
        };
        // A bent wrist takes a shield off the forearm that it is strapped to.
        comfort(holder, holding, if scene.is_shield { 1.8 * ease } else { ease }, out);
        self.limbs(arms, limbs, &holding.bones, 0.005, out);
        scene.burdens[1].iter().for_each(|prop| self.prop(arms, prop, &holding.bones.hand, BODY_ROOM, out));
        if scene.target_is_prop {
            self.prop(arms, &scene.target, &arms.target, BODY_ROOM, out);
            let into_target = arms.target.inverse();
            let depth = scene.target.block.intrusion(
                &limbs.forearm,
                &matrix(&(into_target * holding.bones.forearm)),
                0.0,
            );
            out.push(0.3 * INSIDE * (depth.sqrt() - scene.strapped).max(0.0));
        }
    }

    pub fn striking(&self, arms: &Arms, away: f32, ease: f32, out: &mut Vec<f32>) {
        let (scene, bones) = (self.scene, &arms.striking.bones);
        comfort(&scene.arm, &arms.striking, ease, out);
        // Blocks bridge the body's hollows, which a hand that lands on it may sink into.
        self.limbs(
            arms,
            &scene.limbs,
            bones,
            if scene.target_is_body && away == 0.0 { -0.03 } else { 0.005 },
            out,
        );
        let into_target = arms.target.inverse();
        let in_target = |probes: &Probes, pose: &Pose, room: f32| {
            let blocks = !scene.target_is_body && !scene.script.is_grip();
            if blocks {
                INSIDE * scene.target.block.intrusion(probes, &matrix(&(into_target * *pose)), room).sqrt()
            } else {
                0.0
            }
        };
        out.push(in_target(&scene.limbs.forearm, &bones.forearm, 0.0));
        let (has_left, swing_room) = (away > 0.0, SWING_ROOM * (away / HINGE_ONLY).min(1.0));
        out.push(match &scene.prop {
            Some(_) => in_target(&scene.limbs.hand.probes, &bones.hand, swing_room.max(0.02)),
            None if has_left => {
                in_target(&scene.limbs.hand.probes, &bones.hand, 0.02) * f32::from(away >= LEFT)
            }
            None => 0.0,
        });
        if let Some(prop) = &scene.prop {
            // A partner's shield may be small for the blade.
            let probes = if scene.standoff.is_some() { &prop.fine } else { &prop.probes };
            out.push(if has_left { in_target(probes, &bones.hand, swing_room) } else { 0.0 });
            self.prop(
                arms,
                prop,
                &bones.hand,
                if scene.target_is_body && !has_left { 0.0 } else { BODY_ROOM },
                out,
            );
        }
        if let (Some(holding), Some(limbs)) = (&arms.holding, &scene.holder_limbs) {
            let ours = [(&scene.limbs.forearm, &bones.forearm), (&scene.striker().probes, &bones.hand)];
            let theirs =
                [(&limbs.forearm_block, &holding.bones.forearm), (&limbs.hand.block, &holding.bones.hand)];
            // Hands that clap or share a hilt are meant to touch.
            let theirs = &theirs[..if scene.target_is_prop && !scene.script.is_grip() { 2 } else { 1 }];
            let depths = theirs.iter().flat_map(|(block, at)| {
                ours.map(|(probes, pose)| block.intrusion(probes, &matrix(&at.inv_mul(pose)), 0.0))
            });
            out.push(0.5 * INSIDE * depths.sum::<f32>().sqrt());
            self.burdens(arms, limbs, &holding.bones, out);
        }
    }

    /// What two hands hold while they meet stays out of the other hand, its arm and what that holds.
    fn burdens(&self, arms: &Arms, limbs: &Limbs, holding: &Bones, out: &mut Vec<f32>) {
        let (scene, striking) = (self.scene, &arms.striking.bones);
        scene.burdens[0].iter().for_each(|prop| self.prop(arms, prop, &striking.hand, BODY_ROOM, out));
        for (at, own, other, limbs) in [(0, striking, holding, limbs), (1, holding, striking, &scene.limbs)] {
            let Some(prop) = &scene.burdens[at] else { continue };
            let pointing = own.hand.rotation * [scene.pads[0].pointing, scene.faces[0].axes[0]][at];
            out.push(LANE * ((scene.actors[0].forward.inverse() * pointing).x.abs() - 0.2).max(0.0));
            let blocks =
                [(&limbs.forearm_block, &other.forearm, 0.015), (&limbs.hand.block, &other.hand, 0.015)];
            let blade = scene.burdens[1 - at].iter().map(|prop| (&prop.block, &other.hand, 0.6 * SWING_ROOM));
            let depths = (blocks.into_iter().chain(blade)).map(|(block, pose, room)| {
                block.intrusion(&prop.fine, &matrix(&pose.inv_mul(&own.hand)), room)
            });
            // An arm can slip between the probes of a broad blade.
            let limbs = [(&limbs.upper_arm, &other.upper), (&limbs.forearm, &other.forearm)];
            let cuts = limbs.map(|(probes, pose)| {
                prop.block.intrusion(probes, &matrix(&own.hand.inv_mul(pose)), BODY_ROOM)
            });
            out.push(INSIDE * depths.chain(cuts).sum::<f32>().sqrt());
        }
    }

    /// Flesh gives, so an arm in the body counts for less than a prop.
    fn limbs(&self, arms: &Arms, limbs: &Limbs, bones: &Bones, hand_room: f32, out: &mut Vec<f32>) {
        out.push(0.35 * self.in_body(arms, &limbs.forearm, &bones.forearm, 0.0));
        out.push(0.08 * self.in_body(arms, &limbs.upper_arm, &bones.upper, 0.0));
        out.push(0.5 * self.steep(self.in_body(arms, &limbs.hand.probes, &bones.hand, hand_room)));
    }

    /// A prop stays out of the body and the floor.
    fn prop(&self, arms: &Arms, shape: &Shape, pose: &Pose, room: f32, out: &mut Vec<f32>) {
        let probes = if self.firmness < 1.0 { &shape.probes } else { &shape.fine };
        out.push(self.steep(self.in_body(arms, probes, pose, room)));
        let floor = self.frames[0].floor;
        let (up, level) = (
            Vec3A::from(pose.rotation.inverse() * floor.truncate()),
            floor.dot(pose.translation.extend(1.0)),
        );
        let lowest = shape.probes.points.iter().map(|point| point.dot(up)).fold(f32::MAX, f32::min) + level;
        out.push(0.5 * INSIDE * (FLOOR_ROOM - lowest).max(0.0));
    }

    /// The room that is asked for may be used up a little, but never all of it.
    fn steep(&self, residual: f32) -> f32 {
        residual * (0.4 + self.firmness * (0.3 + 0.6 * residual.min(6.0)))
    }

    fn in_body(&self, arms: &Arms, probes: &Probes, pose: &Pose, room: f32) -> f32 {
        let ([own, partner], near) = (self.bodies, matrix(pose));
        let head = own.head.iter().map(|head| head.intrusion(probes, &(arms.against_head * near), room));
        let mut depths: f32 =
            own.rest.iter().map(|block| block.intrusion(probes, &near, room)).chain(head).sum();
        if !partner.rest.is_empty() {
            let far = matrix(&arms.across.inv_mul(pose));
            depths += partner.rest.iter().map(|block| block.intrusion(probes, &far, room)).sum::<f32>();
        }
        INSIDE * depths.sqrt()
    }
}

fn comfort(arm: &Arm, Posed { pose, bones }: &Posed, ease: f32, out: &mut Vec<f32>) {
    out.extend((pose.bend * Vec3::new(0.55, 1.6, 1.0) * ease).to_array());
    out.extend(wrist::excess(pose.bend, RANGE).map(|degrees| OUT_OF_RANGE * degrees.max(0.0)));
    let overreach = OUT_OF_REACH * arm.length * (bones.stretch - REACH).max(0.0);
    if arm.stiff {
        out.extend([60.0 * pose.bend.y, 60.0 * pose.bend.z]);
    }
    out.extend([
        0.9 * ease * (pose.swivel - 0.55),
        12.0 * ((pose.swivel - 0.85).abs() - 1.15).max(0.0),
        // Past a point the pull grows no stronger, so that a refusal's figure is that of a pose which would do.
        if overreach < 4.0 { overreach * (1.0 + overreach) } else { (200.0 * overreach - 400.0).sqrt() },
        // No hand goes round behind the back.
        30.0 * (-0.05 - pose.reach.x).min(0.25 - pose.reach.z).max(0.0),
        // An elbow closes to about 35°, and a locked one looks strained.
        30.0 * (0.33 - bones.stretch).max(0.0) + 4.0 * ease * (bones.stretch - 0.85).max(0.0),
    ]);
}
