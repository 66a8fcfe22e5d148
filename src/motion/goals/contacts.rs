//! What the source rests on the floor: its feet, and its knees, hands, elbows, seat or back.

use glam::Vec3;

use crate::body::BodyModel;
use crate::body::humanoid::{TRUNK, hand_zone};
use crate::measure::canonical::{CanonicalMotion, LEG, Track};
use crate::measure::footfalls::{BELLY, Ground};
use crate::measure::posture::{Posture, lies};
use crate::measure::timeline::{Timeline, smoothstep};
use crate::motion::retarget::leg_scale;
use crate::motion::sequence::PoseSequence;
use crate::rig::rotations::flat;
use crate::rig::{Bone, Leg, Role, Side};
use crate::solve::{Contact, Touch};

/// A swinging sole rises to this height (m) within this time of leaving the floor. The second is an animal's, whose
/// sources drag their feet.
const CLEARANCE: [f32; 2] = [0.01, 0.025];
const CLEAR_SECONDS: f32 = 0.1;
/// A source has no mesh, so a joint is taken to have a human's flesh round it, this thick (m).
const WRIST: f32 = 0.05;
const ELBOW: f32 = 0.055;
const KNEE: f32 = 0.075;
const ANKLE: f32 = 0.1;
const TORSO: f32 = 0.13;
/// Flesh rests on the floor when it is nearer than the first distance (m), and is free from the second on.
const RESTING: [f32; 2] = [0.03, 0.1];
/// What rests and is slower than this (m/s) for this many seconds holds still.
const STILL: [f32; 2] = [0.12, 0.15];
/// A knee, elbow or wrist under this height (m) means that the body is down.
const LOW: f32 = 0.2;
const EASE_SECONDS: f32 = 0.12;

pub(super) fn foot(model: &BodyModel, sequence: &PoseSequence, leg: Leg, locks: bool) -> Contact {
    let contact = &sequence.contact[leg.index()];
    let touch = |(&is_down, away): (&bool, f32)| Touch {
        weight: f32::from(is_down) * if locks { 1.0 } else { 0.1 },
        height: CLEARANCE[usize::from(model.rig.body.plan.is_creature())]
            * smoothstep(0.0, CLEAR_SECONDS, away),
        still: is_down && locks,
    };
    Contact {
        regions: model.regions_of(&[leg.foot()]),
        is_foot: true,
        touches: contact.iter().zip(seconds_from(sequence.timeline, contact)).map(touch).collect(),
        soles: [leg.foot(), leg.role(Bone::Toes)]
            .into_iter()
            .filter_map(|role| model.rig.joint(role))
            .collect(),
    }
}

/// The parts other than standing feet that come to the floor.
pub(super) fn rests(
    model: &BodyModel,
    sequence: &PoseSequence,
    canonical: &CanonicalMotion,
    ground: &Ground,
    down: &[f32],
) -> Vec<Contact> {
    let (timeline, scale) = (sequence.timeline, leg_scale(model.rig));
    let rest = |path: Vec<Vec3>, flesh: f32, zones: &[Role], counts: &dyn Fn(usize) -> f32| {
        let gap = |frame: usize| (path[frame].y - ground.levels[frame] - flesh).max(0.0);
        let weight = |frame: usize| counts(frame) * (1.0 - smoothstep(RESTING[0], RESTING[1], gap(frame)));
        let is_slow = |frame: usize| {
            let step = frame.min(timeline.steps - 1);
            let speed = (flat(path[step + 1] - path[step]) / timeline.dt()).distance(ground.velocity);
            weight(frame) > 0.9 && speed < STILL[0]
        };
        let touch = |frame: usize| Touch {
            weight: weight(frame),
            height: scale * gap(frame) * smoothstep(RESTING[0], RESTING[1], gap(frame)),
            still: false,
        };
        let mut touches: Vec<_> = timeline.frames().map(touch).collect();
        let slow = timeline.runs(&timeline.frames().map(is_slow).collect::<Vec<_>>());
        for frame in slow.into_iter().filter(|run| run.len() as f32 * timeline.dt() > STILL[1]).flatten() {
            touches[timeline.wrap(frame)].still = true;
        }
        timeline.close(&mut touches);
        Contact { regions: model.regions_of(zones), is_foot: false, touches, soles: Vec::new() }
    };
    let path = |role| canonical.track(role).positions.clone();
    let shoulders: Vec<_> = timeline.frames().map(|frame| canonical.shoulders(frame)).collect();
    let seat = [Role::Hips, Role::UpperLeg(Side::Left), Role::UpperLeg(Side::Right)];
    // A heel or an instep rests beside a knee or a seat that does, where it is no footfall.
    let beside = |leg: Leg, flesh: f32| {
        let away = seconds_from(timeline, &sequence.contact[leg.index()]);
        let lies = |frame: usize| down[frame] * smoothstep(0.0, EASE_SECONDS, away[frame]);
        rest(
            path(leg.foot()),
            flesh,
            &[Bone::Foot, Bone::Lower, Bone::Cannon].map(|bone| leg.role(bone)),
            &lies,
        )
    };
    let mut rests = Vec::new();
    if canonical.plan.is_creature() {
        // Trunks differ too much for one thickness. One that is down rests where it is lowest.
        let front = Side::BOTH.map(|side| Leg { pair: canonical.plan.pairs() - 1, side }.role(Bone::Upper));
        for (path, zones) in [(canonical.path(), seat), (shoulders, [Role::Chest, front[0], front[1]])] {
            let is_on_floor = |&frame: &usize| {
                lies(canonical, frame) || path[frame].y < ground.level + BELLY * canonical.home.y
            };
            let heights = timeline.frames().filter(is_on_floor).map(|frame| path[frame].y - ground.level);
            let Some(flesh) = heights.reduce(f32::min).filter(|&flesh| flesh < LEG) else { continue };
            let counts =
                |frame: usize| down[frame] * f32::from(canonical.stance() > LOW || lies(canonical, frame));
            rests.push(rest(path.clone(), flesh, &[&zones[..], &[Role::Spine]].concat(), &counts));
        }
        rests.extend(canonical.plan.legs().map(|leg| beside(leg, ANKLE)));
    } else {
        rests.extend([
            rest(canonical.path(), TORSO, &seat, &|_| 1.0),
            rest(shoulders, TORSO, &TRUNK[1..], &|_| 1.0),
        ]);
        for side in Side::BOTH {
            let (knee, elbow) = (Role::LowerLeg(side), Role::LowerArm(side));
            rests.extend([
                rest(path(Role::Hand(side)), WRIST, &[hand_zone(model.rig.body, side)], &|_| 1.0),
                rest(path(elbow), ELBOW, &[elbow, Role::UpperArm(side)], &|_| 1.0),
                rest(path(knee), KNEE, &[knee, Role::UpperLeg(side)], &|_| 1.0),
                beside(Leg::hind(side), ANKLE),
            ]);
        }
    }
    rests.retain(|rest| !rest.regions.is_empty() && rest.touches.iter().any(|touch| touch.weight > 0.0));
    rests
}

/// Per frame and from 0 to 1, whether the source kneels, sits, lies or tumbles.
pub(crate) fn down(canonical: &CanonicalMotion, level: f32) -> Vec<f32> {
    let limbs = Side::BOTH.map(|side| [Role::LowerLeg(side), Role::LowerArm(side), Role::Hand(side)]);
    let tracks: Vec<&Track> = limbs.as_flattened().iter().map(|&role| canonical.track(role)).collect();
    let is_down = |frame: usize| {
        if canonical.plan.is_creature() {
            let low = canonical.pelvis(frame).y.min(canonical.shoulders(frame).y);
            return lies(canonical, frame) || low < level + 1.3 * BELLY * canonical.home.y;
        }
        canonical.pelvis(frame).y < level + 1.5 * LOW
            || canonical.between(Role::UpperArm, frame).y < level + 2.5 * LOW
            || tracks.iter().any(|track| track.positions[frame].y < level + LOW)
    };
    let timeline = canonical.timeline;
    timeline
        .envelope(&timeline.frames().map(|frame| f32::from(is_down(frame))).collect::<Vec<_>>(), EASE_SECONDS)
}

/// `down`, without a lunge or a reach that only passes near the floor.
pub(super) fn settled(canonical: &CanonicalMotion, down: &[f32]) -> Vec<f32> {
    let up: Vec<_> = Posture::new(&[canonical]).down.into_iter().map(|is_down| f32::from(!is_down)).collect();
    let up = canonical.timeline.envelope(&up, EASE_SECONDS);
    down.iter().zip(up).map(|(down, up)| down.min(1.0 - up)).collect()
}

/// Per frame, the time to the nearest frame with the foot down.
fn seconds_from(timeline: Timeline, contact: &[bool]) -> Vec<f32> {
    let mut away = vec![0.0; contact.len()];
    for swing in timeline.gaps(contact) {
        let (before, after) = timeline.neighbours(&swing);
        for frame in swing.clone() {
            let distances = [(before, frame - swing.start + 1), (after, swing.end - frame)];
            let nearest = distances.into_iter().filter(|(exists, _)| *exists).map(|(_, steps)| steps).min();
            away[timeline.wrap(frame)] = nearest.map_or(f32::MAX, |steps| steps as f32 * timeline.dt());
        }
    }
    timeline.close(&mut away);
    away
}
