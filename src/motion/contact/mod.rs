//! Moves in which a hand, or what it holds, meets something at an exact time and place.
//!
//! The body plays a base clip. A [`plan`] of some thirty numbers poses the arms over it, and [`search`] fits
//! those numbers to the character's real shapes.

mod accents;
mod arm;
mod beat;
pub(crate) mod collision_mesh;
mod cost;
mod faces;
mod fit;
mod kdop;
pub(crate) mod moves;
mod plan;
pub(crate) mod record;
pub(crate) mod regions;
mod scene;
mod search;
mod shapes;
#[cfg(test)]
pub(crate) mod tests;
mod track;
pub(crate) mod wrist;

use glam::Vec3;

use self::beat::Beat;
use self::cost::Judge;
use self::moves::{Move, TargetKind};
use self::plan::Plan;
use self::record::{ContactPart, Mark, Record};
use self::scene::{Frame, Scene};
use super::edit::time::stretch;
use super::retargeter::{Request, Retargeter, Solved};
use super::sequence::PoseSequence;
use crate::body::target_rig::TargetRig;
use crate::measure::anatomy::Limb;
use crate::measure::canonical::CanonicalMotion;
use crate::rig::props::Prop;
use crate::rig::{Body, Character, Clip, Role, Side};
use crate::solve::{Goals, Motion};
use crate::{Error, Event, Result};

/// A move is refused if an arm falls short by more than this (m).
const SHORTFALL: f32 = 0.003;
/// The figure in a refusal leaves this fraction of the arm for an elbow that is not locked.
const UNLOCKED: f32 = 0.025;
/// What the accents move, and the solver must not take back.
const ACCENTS: [Motion; 7] =
    [Motion::Sway, Motion::Rise, Motion::Pelvis, Motion::Spine, Motion::Neck, Motion::Ankle, Motion::Toes];
/// How far a fixed point and a fixed surface reach each way, in centimetres.
const POINT_CM: f32 = 1.0;
const SURFACE_CM: f32 = 30.0;

/// Who plays which part in a move.
pub(crate) struct Cast<'a> {
    /// The striking arm.
    pub side: Side,
    /// Every prop of the character, and those that the move uses.
    pub props: &'a [Prop],
    pub striker: Option<&'a Prop>,
    pub target: Option<&'a Prop>,
}

impl Cast<'_> {
    /// The arm that can wield a prop.
    pub fn hand_of(prop: &Prop) -> Option<Side> {
        prop.side().filter(|&side| prop.holder != Some(Role::UpperArm(side)))
    }

    /// The striker and the target.
    pub fn parts(&self, character: &Character, body: &Body, script: &Move) -> [ContactPart; 2] {
        let (side, target) = (self.side, &script.target);
        let fixed = |reach_cm: f32| {
            let centre = target.at.unwrap_or_default();
            let normal = target.normal.unwrap_or(body.position(body.roles[&Role::UpperArm(side)]) - centre);
            ContactPart::Fixed {
                centre,
                normal: normal.normalize_or(-body.forward),
                half: reach_cm * body.cm(),
            }
        };
        let target = match (self.target, target.kind) {
            (Some(prop), _) => ContactPart::of(character, prop),
            (_, TargetKind::Palm | TargetKind::Prop) => ContactPart::Hand { side: side.other() },
            (_, TargetKind::Chest) => ContactPart::Chest,
            (_, TargetKind::Belly) => ContactPart::Belly,
            (_, TargetKind::Head) => ContactPart::Head,
            (_, TargetKind::Thigh) => ContactPart::Thigh { side },
            (_, TargetKind::Point) => fixed(POINT_CM),
            (_, TargetKind::Surface) => fixed(SURFACE_CM),
        };
        [self.striker.map_or(ContactPart::Hand { side }, |prop| ContactPart::of(character, prop)), target]
    }
}

/// The move over `base`, which must loop unless the move lasts throughout it. The clip is named after the move.
pub(crate) fn author(
    retargeter: &Retargeter,
    base: &CanonicalMotion,
    script: &Move,
    cast: &Cast,
) -> Result<(Clip, Record)> {
    let target_rig = retargeter.target_rig;
    let (character, body) = (target_rig.character, target_rig.body);
    let beat = Beat::new(script, base.timeline);
    let laps = (beat.timeline.duration / base.timeline.duration.max(0.1)).round().max(1.0);
    let base = stretch(base, beat.timeline, laps as usize);
    let Solved { mut sequence, goals, .. } = retargeter.solve(Request::new(&script.name, &base));
    let Some((solver, goals)) = retargeter.solver.as_ref().zip(goals) else {
        return Err(Error::new("a contact move needs planted feet", "leave out --no-plant"));
    };
    let standing = accents::stand(target_rig, &mut sequence);
    accents::add(target_rig, &mut sequence, &beat, &script.accents, cast.side);
    solver.solve(&mut sequence.poses, &Goals { held: ACCENTS.to_vec(), ..goals });

    let first = beat.first();
    let mut scene = Scene::new(&solver.model, script, cast, &sequence.poses[first])?;
    let frames: Vec<_> = sequence.poses.iter().map(|pose| scene.frame(pose)).collect();
    let [striker, target] = cast.parts(character, body, script);
    let mut plan = find_plan(&scene, &frames, &beat).ok_or_else(|| {
        let cause = format!("{} finds no surface of {} to land on", striker.describe(), target.describe());
        Error::new(cause, "move the target's `offset` in the move file to where it is solid")
    })?;
    if cast.striker.is_none() || cast.target.is_none() {
        let mut pose = sequence.poses[first].clone();
        scene.write(
            &mut pose,
            &plan.arms(&scene, &plan.touch(&scene), &frames[first], beat.moments[first]),
            1.0,
        );
        scene.reshape(&pose);
        search::settle(&scene, &mut plan);
    }
    let plans = match script.is_throughout() {
        true => track::track(&scene, &frames, beat.timeline, plan),
        false => vec![plan; frames.len()],
    };
    let (shortfall, frame) = pose(&scene, &mut sequence, &frames, &plans, &beat);
    if shortfall > SHORTFALL {
        let [shoulder, _, wrist] =
            Limb::arm(cast.side).roles.map(|role| target_rig.place(&sequence.poses[frame], role));
        let missing = (wrist - shoulder).normalize_or_zero() * (shortfall + UNLOCKED * scene.arm.length);
        return Err(out_of_reach(target_rig, &scene, &target, missing, beat.timeline.time(frame)));
    }

    let mut world = target_rig.rest.clone();
    target_rig.update_world(&sequence.poses[first], character.skeleton.order(), &mut world);
    let hand = arm::placement(target_rig, &sequence.poses[first], scene.arm.joints[2]);
    let point = hand.transform_point(plans[first].touch(&scene).point);
    let mark = |part: ContactPart| {
        let space =
            part.node(character, body, cast.props).map_or(target_rig.anatomy.to_body, |node| world[node]);
        Mark { part, point: space.inverse().transform_point3(point) }
    };
    let ends: Vec<_> = beat.contacts.iter().map(|frames| [*frames.start(), *frames.end()]).collect();
    let record = Record {
        version: record::VERSION,
        side: cast.side,
        both_arms: scene.holder.is_some(),
        striker: mark(striker),
        target: mark(target),
        clearance_cm: (!script.is_grip()).then_some(script.target.clearance_cm),
        spans: ends.iter().map(|ends| ends.map(|frame| beat.timeline.time(frame))).collect(),
        standing,
    };
    let mut clip = retargeter.clip(&script.name, &sequence, ends.as_flattened());
    let facts = clip.facts.get_or_insert_default();
    facts.events = events(script, &record, beat.timeline.duration);
    facts.more.insert(record::SECTION.to_owned(), serde_json::to_value(&record).unwrap_or_default());
    Ok((clip, record))
}

fn find_plan(scene: &Scene, frames: &[Frame], beat: &Beat) -> Option<Plan> {
    let mut touching: Vec<_> = beat.touching().map(|frame| &frames[frame]).collect();
    let mut around = frames;
    if scene.script.is_throughout() {
        around = &frames[..1];
    }
    // A presented target is alike in every frame. Any other moves against the chest.
    if scene.holder.is_some() || scene.script.is_throughout() {
        touching.truncate(1);
    }
    let touching: Vec<_> = touching.iter().step_by(touching.len().div_ceil(4)).copied().collect();
    let body = scene.body(around.iter().step_by(around.len().div_ceil(41)));
    search::search(&Judge { scene, frames: &touching, body: &body, firmness: 1.0 })
}

/// Poses the arms of every frame. Returns the most that the striking arm falls short by in a contact, and the frame.
fn pose(
    scene: &Scene,
    sequence: &mut PoseSequence,
    frames: &[Frame],
    plans: &[Plan],
    beat: &Beat,
) -> (f32, usize) {
    let mut worst = (0.0, 0);
    for (index, (pose, moment)) in sequence.poses.iter_mut().zip(&beat.moments).enumerate() {
        let arms = plans[index].arms(scene, &plans[index].touch(scene), &frames[index], *moment);
        let shaped = if scene.script.strike.is_some() { 1.0 } else { 1.0 - plan::winding(moment.away) };
        scene.write(pose, &arms, shaped);
        let shortfall = (arms.striking.bones.stretch - 1.0) * scene.arm.length;
        if moment.away == 0.0 && shortfall > worst.0 {
            worst = (shortfall, index);
        }
    }
    worst
}

/// `missing` leads from the wrist to where it would have to be.
fn out_of_reach(
    target_rig: &TargetRig,
    scene: &Scene,
    target: &ContactPart,
    missing: Vec3,
    time: f32,
) -> Error {
    let cause = format!(
        "the {} arm falls short of {} by {:.1} cm at {time:.2} s (on a 1.8 m character, whose arm is {:.0} cm long)",
        scene.arm.side,
        target.describe(),
        100.0 * missing.length(),
        100.0 * scene.arm.length,
    );
    if let ContactPart::Fixed { centre, .. } = target {
        let nearer = *centre - target_rig.anatomy.to_body.inverse().transform_vector3(missing);
        let help = format!(
            "bring it nearer, to `at = {nearer:.3}`, or add `lean_deg`, or use a base clip that stays put"
        );
        return Error::new(cause, help);
    }
    let help = match scene.holder {
        Some(_) => {
            "the other arm has brought it as close as the body allows: raise the target's `offset` toward the striking \
             side, or use a smaller prop or a longer striker"
        }
        None => {
            "move the target's `offset` toward the striking side, or strike with the other hand or with a prop"
        }
    };
    Error::new(cause, help)
}

fn events(script: &Move, record: &Record, duration: f32) -> Vec<Event> {
    let event = |name: &str, time_s| Event { name: name.to_owned(), time_s };
    if script.strike.is_some() {
        return record.spans.iter().map(|span| event("strike", span[0])).collect();
    }
    let [start, end] = record.spans[0];
    [(start > 0.0).then(|| event("hold", start)), (end < duration).then(|| event("release", end))]
        .into_iter()
        .flatten()
        .collect()
}
