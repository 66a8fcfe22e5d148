//! Moves in which a hand, or what it holds, meets something at an exact time and place.
//!
//! The body plays a base clip. A [`plan`] of some thirty numbers poses two arms over it, of one character or of two,
//! and [`search`] fits those numbers to the real shapes.

mod accents;
mod arm;
mod beat;
mod cast;
mod clasp;
pub(crate) mod collision_mesh;
mod cost;
mod faces;
mod hands;
mod limits;
pub(crate) mod moves;
mod perform;
mod plan;
pub(crate) mod record;
pub(crate) mod regions;
mod room;
mod scene;
mod search;
mod shapes;
#[cfg(test)]
pub(crate) mod tests;
mod track;
pub(super) mod two_handed;
mod way;
pub(crate) mod wrist;

use glam::{Quat, Vec2};
use rayon::prelude::*;

use self::beat::Beat;
use self::cast::Actor;
pub(crate) use self::cast::Cast;
use self::moves::Move;
use self::perform::perform;
use self::record::{Mark, Record};
use self::scene::Snapshot;
use super::edit::time::stretch;
use super::retargeter::{Request, Retargeter, Solved};
use super::sequence::PoseSequence;
use crate::body::BodyModel;
use crate::measure::canonical::CanonicalMotion;
use crate::rig::partner::Stand;
use crate::rig::{Clip, Side};
use crate::solve::{Goals, Motion};
use crate::{Error, Event, Result};

/// What the accents move, and the solver must not take back.
const ACCENTS: [Motion; 7] =
    [Motion::Sway, Motion::Rise, Motion::Pelvis, Motion::Spine, Motion::Neck, Motion::Ankle, Motion::Toes];

/// A character with the clip that it plays under a move. That must loop, unless the move lasts throughout it.
#[derive(Clone, Copy)]
pub(crate) struct Player<'a> {
    pub retargeter: &'a Retargeter<'a>,
    pub base: &'a CanonicalMotion,
    /// The lead's units for each of this one's.
    pub scale: f32,
}

/// A body that plays its base clip and the move's accents.
struct Grounded<'a> {
    model: &'a BodyModel<'a>,
    sequence: PoseSequence,
    standing: bool,
    forward: Quat,
}

/// One clip for each of one or two `players`, named after the move, and where a second one stands. Each
/// `attempt`, counted from 0, searches from other starts.
pub(crate) fn author(
    players: &[Player],
    script: &Move,
    cast: &Cast,
    attempt: usize,
) -> Result<(Vec<(Clip, Record)>, Stand)> {
    let (beat, other) = (Beat::new(script, players[0].base.timeline), players.len() - 1);
    let faces_ahead =
        script.target.partner || cast.target.and_then(Cast::hand_of).is_some() && !script.is_grip();
    let grounded = players
        .par_iter()
        .zip(cast.sides)
        .map(|(player, side)| ground(player, script, &beat, side, faces_ahead));
    let mut bodies = grounded.collect::<Result<Vec<_>>>()?;
    let (lead, partner) = (bodies[0].model.rig, bodies[other].model.rig);
    let size = players[other].scale * partner.body.height / lead.body.height;
    let resized = partner.scaled(size);
    let actors = [(0, lead), (other, &resized)].map(|(at, rig)| Actor {
        model: bodies[at].model,
        rig,
        forward: bodies[at].forward,
    });
    bodies[other].sequence.poses.iter_mut().for_each(|pose| pose.scale(size));
    let mut poses: Vec<_> = bodies.iter_mut().map(|body| &mut body.sequence.poses[..]).collect();
    let performed = perform(actors, script, cast, &beat, &mut poses, attempt)?;
    let parts = cast.parts(&actors, script);
    performed.check_reach(&parts[1], &beat, poses[0])?;

    let (scene, plan, first) = (&performed.scene, &performed.plan, beat.first());
    let hand = arm::placement(lead, &poses[0][first], scene.arm.joints[2]);
    let point = hand.transform_point(plan.touch(scene).point);
    let points = [point, if other > 0 { plan.stand().inverse_transform_point(point) } else { point }];
    let marks = [0, 1].map(|at| {
        let (rig, part) = (actors[at].rig, parts[at].clone());
        let world = Snapshot::new(rig, poses[at.min(other)][first].clone()).world;
        let space = part
            .node(rig.character, rig.body, cast.props[at])
            .map_or(rig.anatomy.to_body, |node| world[node]);
        Mark { part, point: space.inverse().transform_point3(points[at]) }
    });
    bodies[other].sequence.poses.iter_mut().for_each(|pose| pose.scale(size.recip()));
    let ends: Vec<_> = beat.contacts.iter().map(|frames| [*frames.start(), *frames.end()]).collect();
    let facing = scene.presented.as_ref().filter(|_| scene.is_shield && faces_ahead);
    let clip = |(at, (body, player)): (usize, (&Grounded, &Player))| {
        let record = Record {
            version: record::VERSION,
            side: cast.sides[at],
            both_arms: scene.holder.is_some() && other == 0,
            striker: marks[at].clone(),
            target: marks[1 - at].clone(),
            clearance_cm: (!script.is_grip()).then_some(script.target.clearance_cm / [1.0, size][at]),
            spans: ends.iter().map(|ends| ends.map(|frame| beat.timeline.time(frame))).collect(),
            acting: (script.strike.is_some() && script.returns())
                .then(|| beat.acting().map(|frame| beat.timeline.time(frame))),
            standing: body.standing,
            facing: facing.filter(|_| at == other).map(|wish| body.forward.inverse() * wish.facing),
        };
        let mut sequence = body.sequence.clone();
        player.retargeter.follow_through(&mut sequence);
        let mut clip = player.retargeter.clip(&script.name, &sequence, ends.as_flattened());
        let facts = clip.facts.get_or_insert_default();
        facts.events = events(script, &record, beat.timeline.duration);
        facts.more.insert(record::SECTION.to_owned(), serde_json::to_value(&record).unwrap_or_default());
        (clip, record)
    };
    let place = plan.stand().translation * 100.0 * lead.body.cm();
    let stand =
        Stand { position_m: Vec2::new(place.x, place.z), yaw_deg: 180.0, scale: players[other].scale };
    Ok((bodies.par_iter().zip(players).enumerate().map(clip).collect(), stand))
}

fn ground<'a>(
    player: &Player<'a>,
    script: &Move,
    beat: &Beat,
    side: Side,
    faces_ahead: bool,
) -> Result<Grounded<'a>> {
    let (Player { retargeter, base, .. }, rig) = (*player, player.retargeter.target_rig);
    let laps = (beat.timeline.duration / base.timeline.duration.max(0.1)).round().max(1.0);
    let base = stretch(base, beat.timeline, laps as usize);
    let Solved { mut sequence, goals, .. } =
        retargeter.solve(Request { grips_with_both: false, ..Request::new(&script.name, &base) });
    let Some((solver, goals)) = retargeter.solver.as_ref().zip(goals) else {
        return Err(Error::new("a contact move needs planted feet", "leave out --no-plant"));
    };
    let standing = accents::stand(rig, &mut sequence);
    let forward = if faces_ahead { accents::square(rig, &mut sequence, beat) } else { Quat::IDENTITY };
    accents::add(rig, &mut sequence, beat, &script.accents, side);
    solver.solve(&mut sequence.poses, &Goals { held: ACCENTS.to_vec(), ..goals });
    Ok(Grounded { model: &solver.model, sequence, standing, forward })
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
