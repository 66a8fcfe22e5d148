//! Finds the smallest smooth offset from a motion that meets all constraints together, over time and round a loop.
//!
//! After Gleicher, "Retargetting Motion to New Characters" (1998), on two levels as in Lee and Shin (1999): a spline
//! for the whole body, then one value a frame for what touches the floor. Each kind of constraint is a file in
//! [`terms`], and all weights are in [`tuning`].

mod banded;
mod freedom;
mod goals;
mod rows;
mod spline;
mod stage;
mod step;
mod terms;
mod tuning;
mod window;

use glam::Vec3;

pub(crate) use self::freedom::Motion;
use self::freedom::{Freedoms, Posed};
pub(crate) use self::goals::{Coil, Contact, Goals, Meeting, Reach, Term, Touch, Unmet};
use self::spline::Spline;
use self::stage::{Give, Stage};
use self::terms::limit::Limit;
use self::window::Window;
use crate::body::target_rig::ModelPose;
use crate::body::{BodyModel, ChainRole};
use crate::measure::canonical::LEG;
use crate::rig::rotations::angle_between;

/// A long take is solved in windows of this many spans, each of which redoes this many of the one before.
const WINDOW: [usize; 2] = [400, 40];
/// Constraints are sampled whenever a joint has turned this far (rad), or this many seconds have passed.
const SAMPLE: [f32; 2] = [0.2, 0.09];
/// A span of the spline holds at least this many samples and seconds.
const SPAN: (usize, f32) = (3, 0.06);
/// A solution that leaves overlaps is taken up again at most this often.
const MENDS: usize = 2;
/// A motion that is held gives this fraction of what it would.
const HELD: f32 = 0.01;

pub(crate) struct Solver<'a> {
    pub model: BodyModel<'a>,
    freedoms: Freedoms,
    limits: Vec<Limit>,
    /// Per pair of colliders, the gap that must stay between them. Negative where they may overlap.
    rooms: Vec<f32>,
}

impl<'a> Solver<'a> {
    pub fn new(model: BodyModel<'a>, coils: &[Coil]) -> Self {
        let (freedoms, limits) = (Freedoms::new(&model, coils), terms::limit::of(&model, coils));
        Self { rooms: terms::separate::rooms(&model), model, freedoms, limits }
    }

    /// Changes `poses`, one per frame, and returns the worst miss of each kind of constraint.
    pub fn solve(&self, poses: &mut [ModelPose], goals: &Goals) -> Vec<Unmet> {
        let mut unmet =
            self.level(poses, goals, &self.spline(poses, goals, &[]), &[tuning::ROUGH, tuning::FIRM]);
        // A blade's brief overlap costs little, and one between two samples nothing. The upper body mends both.
        let mut overlaps = Vec::new();
        for _ in 0..MENDS {
            let known = overlaps.len();
            overlaps.extend(terms::separate::overlaps(self, poses, goals));
            if overlaps.len() == known {
                break;
            }
            let goals = Goals { held: [self.lower(), goals.held.clone()].concat(), ..goals.clone() };
            unmet = self.level(poses, &goals, &self.spline(poses, &goals, &overlaps), &[tuning::MEND]);
        }
        if goals.floor {
            unmet.retain(|unmet| matches!(unmet.term, Term::Separate(_) | Term::Meet));
            unmet.extend(self.level(poses, goals, &Spline::per_frame(goals.timeline), &[tuning::EXACT]));
        }
        unmet
    }

    /// All that moves the pelvis and the legs.
    pub fn lower(&self) -> Vec<Motion> {
        self.freedoms.motions.iter().copied().filter(|motion| !motion.is_upper()).collect()
    }

    fn level(&self, poses: &mut [ModelPose], goals: &Goals, spline: &Spline, stages: &[Stage]) -> Vec<Unmet> {
        let give = |&motion: &Motion| {
            let give = tuning::give(motion, self.model.rig.body.plan.is_creature());
            // The body shifts by less on shorter legs.
            let size = if matches!(motion, Motion::Sway | Motion::Rise) {
                self.model.rig.anatomy.leg_length() / LEG
            } else {
                1.0
            };
            Give {
                amount: give.amount * size.sqrt() * if goals.held.contains(&motion) { HELD } else { 1.0 },
                ..give
            }
        };
        let gives: Vec<_> = self.freedoms.motions.iter().map(give).collect();
        let (mut controls, mut unmet) = (vec![0.0; spline.controls() * gives.len()], Vec::new());
        for start in (0..spline.spans().saturating_sub(WINDOW[1]).max(1)).step_by(WINDOW[0] - WINDOW[1]) {
            let spans = start..spline.spans().min(start + WINDOW[0]);
            let free = if start == 0 { 0 } else { start + 2 }..spline.controls().min(spans.end + 2);
            let window = Window { solver: self, goals, gives: &gives, base: poses, spline, spans, free };
            window.solve(&mut controls, stages).into_iter().for_each(|miss| miss.keep_if_worst(&mut unmet));
        }
        if controls.iter().any(|&control| control != 0.0) {
            let (mut posed, mut offset) = (Posed::new(&self.model), vec![0.0; gives.len()]);
            let spans = (0..spline.spans()).flat_map(|span| spline.frames_of(span).map(move |_| span));
            for (frame, (pose, span)) in poses.iter_mut().zip(spans.chain([spline.spans() - 1])).enumerate() {
                blend(spline, span, spline.weights(span, frame), &controls, &mut offset);
                self.freedoms.apply(pose, &offset, &mut posed);
                let body = ..self.freedoms.joints.len();
                pose.rotations[body].copy_from_slice(&posed.pose.rotations[body]);
                pose.positions[body].copy_from_slice(&posed.pose.positions[body]);
            }
        }
        unmet
    }

    /// Dense where the motion is fast, with a sample wherever a foot lands or lifts and at the `wanted` frames.
    fn spline(&self, poses: &[ModelPose], goals: &Goals, wanted: &[usize]) -> Spline {
        let (timeline, chains) = (goals.timeline, &self.model.chains);
        // A swinging leg has little to run into.
        let links =
            chains.iter().flat_map(|chain| chain.links.iter().flatten().map(move |link| (chain.role, link)));
        let joints: Vec<_> =
            links.map(|(role, link)| (link.joint, if role == ChainRole::Leg { 0.4 } else { 1.0 })).collect();
        let (mut samples, mut knots, mut since) = (vec![0], vec![0], 0);
        for frame in 1..=timeline.steps {
            let last = samples[samples.len() - 1];
            let turned = |&(joint, pace): &(usize, f32)| {
                pace * angle_between(poses[last].rotations[joint], poses[frame].rotations[joint]) > SAMPLE[0]
            };
            let is_edge = |contact: &Contact| {
                let still = |frame: usize| contact.touches[frame.min(timeline.steps)].still;
                contact.is_foot && still(frame) && !(still(frame - 1) && still(frame + 1))
            };
            let seconds = |from: usize| (frame - from) as f32 * timeline.dt();
            let is_last = frame == timeline.steps;
            if is_last
                || seconds(last) > SAMPLE[1]
                || joints.iter().any(turned)
                || goals.contacts.iter().any(is_edge)
            {
                samples.push(frame);
                since += 1;
                // No stub of a span is left at the end.
                let has_room = 2 * (timeline.steps - frame) >= frame - knots[knots.len() - 1];
                if is_last || since >= SPAN.0 && seconds(knots[knots.len() - 1]) > SPAN.1 && has_room {
                    knots.push(frame);
                    since = 0;
                }
            }
        }
        samples.extend(wanted);
        // A loop closes on three spans or more.
        if timeline.looping && knots.len() <= 3 && timeline.steps >= 3 {
            knots = (0..=3).map(|third| third * timeline.steps / 3).collect();
            samples.extend(&knots);
        }
        samples.sort_unstable();
        samples.dedup();
        Spline::new(timeline, knots, &samples)
    }
}

/// Sets `offset` to the weighted sum of a span's controls.
fn blend(spline: &Spline, span: usize, weights: Vec3, controls: &[f32], offset: &mut [f32]) {
    let [a, b, c] = spline.controls_of(span).map(|control| &controls[control * offset.len()..]);
    for (freedom, offset) in offset.iter_mut().enumerate() {
        *offset = weights.x * a[freedom] + weights.y * b[freedom] + weights.z * c[freedom];
    }
}
