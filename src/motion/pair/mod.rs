//! Retargets two clips that were acted together, so that hands which touch in the source touch on any two builds.
//!
//! Each is solved alone. The partner is then stood where the touches fit best, the solver brings the hands to them, and
//! the real meshes have the last word. Pairs of values are the lead's and the partner's.

mod touches;

use glam::{Affine3A, Vec2, Vec3};
use parry3d::math::Pose;
use rayon::prelude::*;

use self::touches::{Part, Touch};
use super::contact::regions::{BodyRegions, HEAD, TRUNK, hand_zone};
use super::ik::shift_end;
use super::retarget::leg_scale;
use super::retargeter::{Request, Retargeted, Retargeter, Solved};
use crate::body::BodyModel;
use crate::body::palm::Palm;
use crate::body::target_rig::{ModelPose, TargetRig};
use crate::measure::anatomy::Limb;
use crate::measure::timeline::Timeline;
use crate::rig::partner::{self, Stand};
use crate::rig::rotations::{flat, rotation_of};
use crate::rig::{Role, Side};
use crate::solve::{Goals, Reach, Solver};
use crate::{Error, Result};

/// Metres between two skins that touch.
const CLEARANCE: f32 = 0.007;
/// Seconds between looks at the real meshes.
const LOOKS: f32 = 1.0 / 20.0;

struct Actor<'a> {
    solver: &'a Solver<'a>,
    /// Per side, the hand's joint and its middle in the reference pose, with half of its thickness.
    palms: [(usize, Vec3, f32); 2],
    poses: &'a mut [ModelPose],
}

/// `staged` leads from the partner's source motion into the lead's. `scale` is the lead's units for each of the
/// partner's.
pub(crate) fn retarget(
    retargeters: [&Retargeter; 2],
    requests: [Request; 2],
    staged: Affine3A,
    scale: f32,
) -> Result<([Retargeted; 2], Stand, [Vec<partner::Touch>; 2])> {
    let (rigs, motions) = (retargeters.map(|own| own.target_rig), requests.map(|request| request.canonical));
    let (timeline, touches) = (motions[0].timeline, touches::find(motions, [staged.inverse(), staged]));
    let mut solved: [Solved; 2] =
        rayon::join(|| retargeters[0].solve(requests[0]), || retargeters[1].solve(requests[1])).into();
    let [lead, partner] = &mut solved;
    let mut actors = [
        Actor::new(retargeters[0], &mut lead.sequence.poses)?,
        Actor::new(retargeters[1], &mut partner.sequence.poses)?,
    ];
    let (turn, size) = (rotation_of(staged.matrix3), scale * rigs[1].body.height / rigs[0].body.height);
    let apart = flat(staged.transform_point3(motions[1].pelvis(0)) - motions[0].pelvis(0))
        * leg_scale(rigs[0]).midpoint(size * leg_scale(rigs[1]));
    let [here, there] = [0, 1].map(|at| flat(rigs[at].pelvis(&actors[at].poses[0])));
    let mut stand = Affine3A::from_scale_rotation_translation(
        Vec3::splat(size),
        turn,
        here + apart - turn * there * size,
    );
    // Per touch and frame: the palm and where it belongs, in the toucher's space.
    let aims = |actors: &[Actor; 2], stand: Affine3A, touch: &Touch, frame: usize| {
        let across = [stand, stand.inverse()][touch.actor];
        let (own, other) = (&actors[touch.actor], &actors[1 - touch.actor]);
        let (spot, thickness) = (other.spot(touch, frame), own.palms[touch.hand as usize].2);
        let outward = across.transform_vector3(touch.outward[frame]).normalize();
        (own.palm(touch.hand, frame), across.transform_point3(spot) + outward * thickness)
    };
    let (mut misses, mut count) = (Vec3::ZERO, 0.0);
    for (touch, frame) in touches.iter().flat_map(|touch| firm(touch).map(move |frame| (touch, frame))) {
        let (palm, spot) = aims(&actors, stand, touch, frame);
        misses += if touch.actor == 0 { palm - spot } else { stand.transform_vector3(spot - palm) };
        count += 1.0;
    }
    stand.translation += glam::Vec3A::from(flat(misses) / f32::max(count, 1.0));

    let mut reaches = [Vec::new(), Vec::new()];
    for touch in &touches {
        let misses: Vec<_> =
            timeline.frames().map(|frame| aims(&actors, stand, touch, frame)).map(|(p, s)| s - p).collect();
        // Two hands meet halfway.
        let back = [stand.inverse(), stand][touch.actor];
        let met = if let Part::Palm(side) = touch.part { Some(side) } else { None };
        let share = if met.is_some() { 0.5 } else { 1.0 };
        let hands = [
            Some((touch.actor, touch.hand, Affine3A::IDENTITY, share)),
            met.map(|side| (1 - touch.actor, side, back, -0.5)),
        ];
        for (at, side, into, share) in hands.into_iter().flatten() {
            let (joint, point, _) = actors[at].palms[side as usize];
            let aim = |frame: usize| {
                actors[at].palm(side, frame)
                    + into.transform_vector3(misses[frame]) * share * touch.weights[frame]
            };
            reaches[at].push(Reach {
                point: (joint, point),
                weights: touch.weights.clone(),
                path: timeline.frames().map(aim).collect(),
            });
        }
    }
    for ((actor, goals), reaches) in actors.iter_mut().zip([&lead.goals, &partner.goals]).zip(reaches) {
        if let Some(goals) = goals.as_ref().filter(|_| !reaches.is_empty()) {
            actor.solver.solve(actor.poses, &Goals { reaches, ..goals.clone() });
        }
    }
    let mut spans = [Vec::new(), Vec::new()];
    for touch in &touches {
        settle(&mut actors, [stand, stand.inverse()][touch.actor], touch, timeline);
        let frames: Vec<_> = firm(touch).collect();
        for run in frames.chunk_by(|a, b| a + 1 == *b) {
            let [start_s, end_s] = [run[0], run[run.len() - 1]].map(|frame| timeline.time(frame));
            spans[touch.actor].push(partner::Touch { hand: touch.hand, start_s, end_s });
        }
    }
    let (place, ahead) = (stand.translation * 100.0 * rigs[0].body.cm(), turn * Vec3::Z);
    let stand = Stand {
        position_m: Vec2::new(place.x, place.z),
        yaw_deg: ahead.x.atan2(ahead.z).to_degrees(),
        scale,
    };
    let [lead, partner] = solved;
    Ok((
        [retargeters[0].finish(requests[0], lead), retargeters[1].finish(requests[1], partner)],
        stand,
        spans,
    ))
}

fn firm(touch: &Touch) -> impl Iterator<Item = usize> {
    (0..touch.weights.len()).filter(|&frame| touch.weights[frame] == 1.0)
}

/// Moves the touching hand along the touch's normal until its real skin is at its clearance from the other's.
fn settle(actors: &mut [Actor; 2], across: Affine3A, touch: &Touch, timeline: Timeline) {
    let (own, other) = (&actors[touch.actor], &actors[1 - touch.actor]);
    let (rig, theirs) = (own.solver.model.rig, other.solver.model.rig);
    let arm = |rig: &TargetRig, side| vec![hand_zone(rig.body, side), Role::LowerArm(side)];
    let hand = BodyRegions::of(&own.solver.model, None).patch(&arm(rig, touch.hand));
    let part = BodyRegions::of(&other.solver.model, None).patch(&match touch.part {
        Part::Palm(side) => arm(theirs, side),
        _ => zones(theirs, touch.part),
    });
    let every = timeline.steps_in(LOOKS).max(1);
    let is_firm = |frame: usize| touch.weights[frame] == 1.0;
    let is_looked_at = |frame: usize| {
        let is_end = |step: isize| is_firm(frame) && !is_firm(timeline.wrap(frame as isize + step));
        touch.weights[frame] > 0.0 && (frame.is_multiple_of(every) || is_end(-1) || is_end(1))
    };
    let outward = |frame: usize| across.transform_vector3(touch.outward[frame]).normalize();
    let lift = |frame: usize| {
        let hand =
            hand.solid(&own.world(Some(frame).filter(|&frame| is_looked_at(frame))?), &Affine3A::IDENTITY)?;
        part.solid(&other.world(frame), &across)?.standoff(&hand, &Pose::IDENTITY, outward(frame), CLEARANCE)
    };
    let looks: Vec<_> = timeline.frames().into_par_iter().map(lift).collect();
    let mut lifts: Vec<_> = looks.iter().map(|lift| lift.unwrap_or_default()).collect();
    // On its way, a hand is only pushed out of the other, and never drawn to it.
    let pushes = timeline.envelope(&lifts, 2.0 * LOOKS);
    let is_known = |frame: usize| is_firm(frame) && looks[frame].is_some();
    timeline.bridge(&mut lifts, &timeline.frames().map(is_known).collect::<Vec<_>>());
    let Some(joints) = rig.limb(Limb::arm(touch.hand)) else { return };
    let firmness = timeline
        .envelope(&timeline.frames().map(|frame| f32::from(is_firm(frame))).collect::<Vec<_>>(), LOOKS);
    for (frame, pose) in actors[touch.actor].poses.iter_mut().enumerate() {
        let lift = pushes[frame] + (lifts[frame] - pushes[frame]) * firmness[frame];
        if lift != 0.0 {
            shift_end(rig, pose, joints, outward(frame) * lift);
        }
    }
}

fn zones(rig: &TargetRig, part: Part) -> Vec<Role> {
    match part {
        Part::Palm(side) => vec![hand_zone(rig.body, side)],
        Part::Forearm(side) => vec![Role::LowerArm(side)],
        Part::UpperArm(side) => vec![Role::UpperArm(side)],
        Part::Shoulders => [&TRUNK[..], &Side::BOTH.map(Role::UpperArm)].concat(),
        Part::Trunk => TRUNK.into(),
        Part::Head => HEAD.into(),
    }
}

impl<'a> Actor<'a> {
    fn new(retargeter: &'a Retargeter<'a>, poses: &'a mut [ModelPose]) -> Result<Self> {
        let rig = retargeter.target_rig;
        let solver = retargeter.solver.as_ref();
        let solver = solver.ok_or_else(|| Error::new("a pair needs the solver", "leave out --no-plant"))?;
        let palm = |side: Side| {
            let wrist = rig.anatomy.segment(Role::Hand(side));
            let (point, half) = Palm::new(rig, side, &retargeter.props).map_or((wrist.place, 0.02), |palm| {
                (palm.seat(-1.5 * palm.flesh, 0.0).centre, 1.5 * palm.flesh)
            });
            (rig.mover[wrist.node].unwrap_or(0), point, half)
        };
        Ok(Self { solver, palms: Side::BOTH.map(palm), poses })
    }

    fn palm(&self, side: Side, frame: usize) -> Vec3 {
        let ((joint, point, _), rig) = (self.palms[side as usize], self.solver.model.rig);
        rig.carry(&self.poses[frame], rig.joints[joint].node, point)
    }

    fn world(&self, frame: usize) -> Vec<Affine3A> {
        let BodyModel { rig, nodes, .. } = &self.solver.model;
        let mut world = rig.rest.clone();
        rig.update_world(&self.poses[frame], nodes, &mut world);
        world
    }

    /// The point of its skin that the other's hand is to rest on.
    fn spot(&self, touch: &Touch, frame: usize) -> Vec3 {
        let (model, pose, outward) = (&self.solver.model, &self.poses[frame], touch.outward[frame]);
        let head = model.rig.joint(Role::Head).unwrap_or(0);
        let skull = model
            .colliders
            .iter()
            .find(|collider| HEAD.contains(&collider.zone))
            .map(|collider| collider.centre);
        let skull = skull
            .map_or(pose.positions[head], |skull| model.rig.carry(pose, model.rig.joints[head].node, skull));
        let [from, to] =
            touch.part.bone(|role| model.rig.place(pose, role), |side| self.palm(side, frame), skull);
        let centre = from.lerp(to, touch.along[frame]);
        let girth = match touch.part {
            Part::Palm(side) => self.palms[side as usize].2,
            _ if touch.weights[frame] == 0.0 => 0.0,
            part => {
                let (zones, world) = (zones(model.rig, part), self.world(frame));
                let own = model.colliders.iter().filter(|collider| zones.contains(&collider.zone));
                own.map(|collider| collider.posed(&world).reach(outward) - centre.dot(outward))
                    .fold(0.0, f32::max)
            }
        };
        centre + outward * girth
    }
}
