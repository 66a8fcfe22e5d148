//! Fits the travel to the soles, so that the solver starts from feet that hardly slide.

use glam::Vec3;

use super::sequence::PoseSequence;
use crate::body::BodyModel;
use crate::measure::footfalls::Ground;
use crate::measure::soles::pivot;
use crate::measure::timeline::Timeline;
use crate::rig::Leg;
use crate::rig::rotations::flat;

/// Travel is told from sway over about a step.
const TRAVEL_SECONDS: f32 = 0.5;
/// Below this pace (m/s) the feet say little about the travel.
const SLOW: f32 = 0.1;
/// A foot that skids farther than this, in leg lengths, is lifted meanwhile.
const LONGEST_SKID: f32 = 0.2;
/// A foot that the source drags farther than this, in leg lengths, takes a step of this many seconds instead.
const LONGEST_DRAG: f32 = 0.4;
const STEP_SECONDS: f32 = 0.25;

/// `locks` says whether the feet will be held still.
pub(super) fn fit(model: &BodyModel, sequence: &mut PoseSequence, ground: &Ground, locks: bool) {
    let (rig, timeline) = (model.rig, sequence.timeline);
    if !ground.solid {
        return;
    }
    let path = sequence.path(rig);
    let mut moves: Vec<_> = path.windows(2).map(|pair| flat(pair[1] - pair[0])).collect();
    moves.push(moves[if timeline.looping { 0 } else { timeline.steps - 1 }]);
    let moves = timeline.blur(&moves, TRAVEL_SECONDS);
    let travel = |step: usize| moves[step] - sequence.ground * timeline.dt();
    let mut slips: Vec<_> = rig.body.plan.legs().map(|leg| slips(model, sequence, leg)).collect();

    // Large boots roll, and so stride farther than the legs alone.
    let (mut along, mut weight) = (0.0, f32::MIN_POSITIVE);
    for (slips, firm) in slips.iter().zip(&ground.firm) {
        for step in (0..timeline.steps).filter(|&step| firm[step] && firm[step + 1]) {
            along += slips[step].dot(travel(step));
            weight += travel(step).length_squared() + (SLOW * timeline.dt()).powi(2);
        }
    }
    let more = (-along / weight).clamp(-0.25, 0.45);
    for slips in &mut slips {
        slips.iter_mut().enumerate().for_each(|(step, slip)| *slip += travel(step) * more);
    }
    sequence.shift(
        rig,
        moves.iter().scan(Vec3::ZERO, |sum, step| Some(std::mem::replace(sum, *sum + *step * more))),
    );
    sequence.ground *= 1.0 + more;
    for ((contact, slips), firm) in
        sequence.contact.iter_mut().zip(&slips).zip(&ground.firm).filter(|_| locks)
    {
        lift_far_skids(timeline, contact, firm, slips, LONGEST_SKID * rig.anatomy.leg_length());
        break_up_drags(timeline, contact, slips, LONGEST_DRAG * rig.anatomy.leg_length());
    }
}

/// Per step with the foot down at both ends, how far its sole slides.
fn slips(model: &BodyModel, sequence: &PoseSequence, leg: Leg) -> Vec<Vec3> {
    let (contact, mut slips) = (&sequence.contact[leg.index()], vec![Vec3::ZERO; sequence.timeline.steps]);
    let Some(&region) = model.regions_of(&[leg.foot()]).first() else { return slips };
    let (sole, ground) = (&model.regions[region].surface, sequence.ground * sequence.timeline.dt());
    let (nodes, mut before, mut now) = (sole.nodes(), model.rig.rest.clone(), model.rig.rest.clone());
    for (frame, pose) in sequence.poses.iter().enumerate().filter(|&(frame, _)| contact[frame]) {
        std::mem::swap(&mut before, &mut now);
        model.rig.update_world(pose, &nodes, &mut now);
        if frame > 0 && contact[frame - 1] {
            let lowest = sole.lowest(&before, Vec3::Y, f32::MAX);
            let stillest = lowest.and_then(|(_, level)| pivot(sole, level, [&before, &now], ground));
            slips[frame - 1] = stillest.map_or(Vec3::ZERO, |(_, slip)| slip);
        }
    }
    slips
}

fn lift_far_skids(timeline: Timeline, contact: &mut [bool], firm: &[bool], slips: &[Vec3], longest: f32) {
    let skids: Vec<_> = contact.iter().zip(firm).map(|(&down, &firm)| down && !firm).collect();
    for skid in timeline.runs(&skids) {
        let steps = (skid.start - 1..skid.end).filter_map(|step| slips.get(timeline.wrap(step)));
        if steps.sum::<Vec3>().length() > longest {
            skid.for_each(|frame| contact[timeline.wrap(frame)] = false);
        }
    }
    timeline.close(contact);
}

fn break_up_drags(timeline: Timeline, contact: &mut [bool], slips: &[Vec3], longest: f32) {
    let step = timeline.steps_in(STEP_SECONDS) as isize;
    for phase in timeline.runs(contact) {
        let (mut frame, mut drift) = (phase.start, Vec3::ZERO);
        while frame + 2 * step < phase.end {
            drift += slips.get(timeline.wrap(frame)).copied().unwrap_or_default();
            frame += 1;
            if drift.length() > longest {
                (frame..frame + step).for_each(|lifted| contact[timeline.wrap(lifted)] = false);
                (frame, drift) = (frame + step, Vec3::ZERO);
            }
        }
    }
    timeline.close(contact);
}
