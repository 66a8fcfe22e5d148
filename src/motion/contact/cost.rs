//! What is wrong with a plan, as a list of residuals. A wish that is plainly unmet costs about 1.

use glam::{Affine3A, Quat, Vec2, Vec3};
use parry3d::math::Pose;

use super::beat::Moment;
use super::limits::INSIDE;
use super::plan::*;
use super::room::Room;
use super::scene::{Frame, Scene};
use crate::rig::rotations::{angle_between, flat};

/// What it costs a two-handed prop to point a radian away from where the base clip has it.
const AIM: f32 = 12.0;
/// And a prop in a hand that greets, for each radian that it leans aside.
pub(super) const LANE: f32 = 7.0;
/// A shield may look this far (rad) to the side of where it should, before that costs dearly.
const ASIDE: f32 = 0.3;

/// A hand that turns by more than this (rad) from one look to the next flicks.
const FLICK: f32 = 0.4;

/// From this fraction of the swing on, the striker has left its target.
pub(super) const LEFT: f32 = 0.18;
/// The fractions of the swing at which it is looked at, besides the end of the hinge.
const SWING: [f32; 7] = [LEFT, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0];
/// Closer together, since a hand that comes from afar could skip a blade between two of those.
const APPROACH: [f32; 11] = [LEFT, 0.45, 0.52, 0.58, 0.63, 0.68, 0.73, 0.78, 0.83, 0.88, 0.94];

#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub scene: &'a Scene<'a>,
    /// Frames in contact. The first stands for the swing too.
    pub frames: &'a [&'a Frame],
    /// Frames out of contact, where the target does not move with the striker's chest.
    pub passing: &'a [(&'a Frame, Moment)],
    /// The residuals of such a frame in the base clip's own pose, which is not ours to mend.
    pub given: &'a [f32],
    /// The striker's body, and a partner's.
    pub bodies: &'a [Room; 2],
    /// From 0 to 1. A search starts with a body that gives, so that it can slide past what is in the way.
    /// Only at 1 are props probed finely.
    pub firmness: f32,
}

impl Judge<'_> {
    /// The contact, and the hinge off it.
    pub fn landing(&self, plan: &Plan, out: &mut Vec<f32>) {
        let (scene, touch) = (self.scene, plan.touch(self.scene));
        for frame in self.frames {
            let arms = plan.arms(scene, &touch, frame, Moment::default());
            self.wishes(plan, frame, &arms, out);
            self.presenting(&arms, 1.0, out);
            self.striking(&arms, 0.0, 1.0, out);
            // Partners keep their distance.
            out.extend(scene.standoff.is_some().then_some(5.0 * (arms.striking.bones.stretch - 0.85)));
        }
        if let Some(standoff) = &scene.standoff {
            let place = Vec2::from_slice(&plan.x[STAND..]);
            // Nor do they stand abreast.
            let abreast = (1.1 * scene.arm.length - place.y).max(0.0);
            out.extend([3.0 * place.x, 10.0 * abreast, 0.5 * INSIDE * standoff.lack(place)]);
        }
        if scene.script.is_throughout() {
            return;
        }
        let (cock, lift) = scene.cocked();
        out.extend([2.5 * (plan.x[COCK] - cock), 1.5 * plan.x[COCK_SWIVEL]]);
        out.extend(((plan.vector(LIFT) - Vec3::Z * lift) * Vec3::new(4.0, 4.0, 6.0)).to_array());
        out.extend(scene.standoff.is_some().then_some(20.0 * (0.3 * cock - plan.x[COCK]).max(0.0)));
        // The hand never dives at the face as it leaves.
        out.push(30.0 * (0.4 * lift - plan.x[LIFT + 2]).max(0.0));
        let moment = Moment { away: HINGE_ONLY, ..Moment::default() };
        self.striking(&plan.arms(scene, &touch, self.frames[0], moment), HINGE_ONLY, 0.4, out);
    }

    /// From the cocked pose to the top of the wind-up, or back to the base clip.
    pub fn swing(&self, plan: &Plan, out: &mut Vec<f32>) {
        let (scene, touch) = (self.scene, plan.touch(self.scene));
        out.extend((plan.vector(BULGE) * 4.0).to_array());
        let mut before = None::<Quat>;
        let looks = match (&scene.script.strike, self.passing) {
            (Some(_), _) => &SWING[..],
            (None, []) => &APPROACH[..],
            // The way is judged frame by frame.
            _ => &[],
        };
        for &away in looks {
            let arms = plan.arms(scene, &touch, self.frames[0], Moment { away, ..Moment::default() });
            let (start, hand) = (out.len(), arms.striking.bones.hand.rotation);
            if let Some(before) = before.replace(hand).filter(|_| away > 0.5) {
                out.push(10.0 * (angle_between(before, hand) - FLICK).max(0.0));
            }
            self.striking(&arms, away, if away == 1.0 { 0.8 } else { 0.15 }, out);
            if scene.script.strike.is_none() || scene.mirror() > 0.0 {
                self.presenting(&arms, 0.15, out);
            }
            match &scene.script.strike {
                // The base clip's own pose is not ours to mend.
                None => out[start..]
                    .iter_mut()
                    .for_each(|residual| *residual *= 0.7 * (1.0 - winding(away).powi(3))),
                Some(strike) if away == 1.0 => {
                    out.extend(((arms.striking.pose.reach - self.top(plan, &touch)) * 4.0).to_array());
                    let pointing = arms.striking.bones.hand.rotation * scene.pads[plan.pad].pointing;
                    point(pointing, strike.wind_up_pointing.map(|way| scene.wish(way)), 2.0, out);
                }
                Some(_) => {}
            }
        }
    }

    /// From the base pose to the move, and back.
    pub fn passing(&self, plan: &Plan, out: &mut Vec<f32>) {
        let touch = plan.touch(self.scene);
        for start in [DETOUR, HOLDER_DETOUR] {
            let detour = plan.arm(start);
            out.extend(
                [detour.reach * 4.0, detour.bend * 3.0, Vec3::X * detour.swivel * 2.0]
                    .iter()
                    .flat_map(Vec3::to_array),
            );
        }
        self.passing.iter().for_each(|&(frame, moment)| self.moment(plan, &touch, frame, moment, out));
    }

    /// One frame of that way.
    pub fn moment(&self, plan: &Plan, touch: &Touch, frame: &Frame, moment: Moment, out: &mut Vec<f32>) {
        let (arms, start) = (plan.arms(self.scene, touch, frame, moment), out.len());
        self.striking(&arms, moment.away, 0.1, out);
        self.presenting(&arms, 0.1, out);
        for (residual, given) in out[start..].iter_mut().zip(self.given) {
            *residual = (residual.abs() - given.abs() * moment.rest).max(0.0);
        }
    }

    /// Where the wrist should be at the top of the wind-up.
    pub fn top(&self, plan: &Plan, touch: &Touch) -> Vec3 {
        self.scene.script.strike.as_ref().and_then(|strike| strike.wind_up).unwrap_or_else(|| {
            let arms = plan.arms(self.scene, touch, self.frames[0], Moment::default());
            let normal = arms.target.rotation * self.scene.faces[plan.face].normal;
            arms.striking.pose.reach + 0.45 * self.scene.arm.sided(normal)
        })
    }

    fn wishes(&self, plan: &Plan, frame: &Frame, arms: &Arms, out: &mut Vec<f32>) {
        let (scene, x) = (self.scene, &plan.x);
        let (face, script) = (&scene.faces[plan.face], scene.script);
        out.extend([3.5 * x[CHIN], 60.0 * ((x[CHIN] - 0.25).abs() - 0.25).max(0.0)]);
        let tilt = if script.is_grip() { 4.0 } else { 14.0 };
        out.extend([
            tilt * x[TILT],
            tilt * x[TILT + 1],
            0.7 * x[SLIDE],
            40.0 * (x[SLIDE].abs() - 1.0).max(0.0),
        ]);
        let offset = arms.target.rotation.inverse() * scene.wish(script.target.offset);
        let (spot, wanted) =
            (Vec2::from_slice(&x[SPOT..]), Vec2::from(face.axes.map(|axis| axis.dot(offset))));
        out.extend(((spot - wanted) * 3.0).to_array());
        out.push(
            40.0 * (spot.length() - wanted.length().max(if scene.prop.is_some() { 0.6 } else { 0.85 }))
                .max(0.0),
        );
        let pointing = arms.striking.bones.hand.rotation * scene.pads[plan.pad].pointing;
        // Partners could meet at any angle, and only the wish tells a handshake from a slap.
        let firmly = if script.target.partner { 3.0 } else { 1.2 };
        let mut aim = |at: usize, pointing: Vec3, wish: Option<Vec3>| match scene.burdens[at] {
            // What a full hand holds rises in its own lane, where it cannot cross the partner's.
            Some(_) => {
                let way = scene.actors[at].forward.inverse() * pointing;
                out.extend([LANE * way.x, way.y - 1.0, 3.0 * LANE * way.z.min(0.0)]);
            }
            None => point(pointing, wish, firmly, out),
        };
        aim(0, pointing, script.striker.pointing.map(|way| scene.wish(way)));
        let target = arms.across.inv_mul(&arms.target);
        aim(1, target.rotation * face.axes[0], scene.presented.as_ref().and_then(|wish| wish.pointing));

        let (Some(holder), Some(holding)) = (&scene.holder, &arms.holding) else { return };
        if let Some(presented) = &scene.presented {
            let (centre, normal) = (target.transform_point(face.centre), target.rotation * face.normal);
            out.extend(((centre - presented.place) / holder.length * Vec3::new(3.5, 5.0, 3.0)).to_array());
            let (facing, weight) = match scene.burdens {
                // Two full hands meet back to back.
                [Some(_), Some(_)] => (scene.actors[1].forward * holder.sided(Vec3::X), LANE),
                [_, Some(_)] => (normal, 0.0),
                _ => (presented.facing, 2.5),
            };
            out.extend(((normal - facing) * weight).to_array());
            // A shield that looks aside guards nothing.
            let aside = flat(normal).distance(flat(presented.facing));
            out.push(if scene.is_shield { 25.0 * (aside - ASIDE).max(0.0) } else { 0.0 });
        } else {
            let (base, turn) = (frame.base[1], frame.anchor.rotation.inverse() * arms.target.rotation);
            out.extend(((holding.pose.reach - base.reach) * 3.0).to_array());
            out.extend((turn.xyz() * turn.w.signum() * 3.0).to_array());
            out.push(0.5 * (holding.pose.swivel - base.swivel));
            // Two hands share a prop before the body, wherever one alone would hang.
            out.push(if script.is_grip() { 60.0 * (0.1 - arms.striking.pose.reach.z).max(0.0) } else { 0.0 });
            // Where a weapon points is the point of the clip.
            point(turn * face.normal, script.is_grip().then_some(face.normal), AIM, out);
        }
    }
}

fn point(direction: Vec3, wanted: Option<Vec3>, weight: f32, out: &mut Vec<f32>) {
    out.extend(
        wanted.iter().flat_map(|wanted| ((direction - wanted.normalize_or_zero()) * weight).to_array()),
    );
}

pub(super) fn matrix(pose: &Pose) -> Affine3A {
    Affine3A::from_rotation_translation(pose.rotation, pose.translation)
}
