//! Gauss-Newton steps on a stretch of the spline. Tracking and smoothness are its prior, and the terms its rows.

use std::ops::Range;

use glam::{Mat3, Vec3};

use super::banded::Banded;
use super::freedom::Posed;
use super::rows::Rows;
use super::spline::Spline;
use super::stage::{Give, Stage};
use super::step;
use super::terms::{self, Memory, Sample};
use super::{Goals, Solver, Term, Unmet};
use crate::body::target_rig::ModelPose;

/// A solution that leaves colliders this deep (m) in each other is tried again, with the arms starting these
/// fractions of the way to the reference pose.
const STUCK: f32 = 0.02;
const OPENINGS: [f32; 2] = [0.45, 0.85];
/// Legs have settled when a step changes none of their offsets by this fraction of its `Give::amount`.
const CALM: f32 = 0.6;
/// A stage also ends when a step gains less than this cost a second.
const NEGLIGIBLE: f64 = 0.03;
/// Or when so little is left, and no term is missed by this many tolerances.
const MET: f32 = 2.0;
/// While a term is missed by this many, it takes two steps that gain little.
const MISSED: f32 = 7.0;

pub(super) struct Window<'a> {
    pub solver: &'a Solver<'a>,
    pub goals: &'a Goals,
    pub gives: &'a [Give],
    pub base: &'a [ModelPose],
    pub spline: &'a Spline,
    pub spans: Range<usize>,
    /// The controls that may change.
    pub free: Range<usize>,
}

impl Window<'_> {
    /// `controls` holds every degree of freedom of one control after another. Returns what is left unmet.
    pub fn solve(&self, controls: &mut [f32], stages: &[Stage]) -> Vec<Unmet> {
        let free = self.free.start * self.gives.len()..self.free.end * self.gives.len();
        let (mut cost, mut unmet) = self.descend(controls, stages);
        // Sides that were chosen pair by pair can contradict each other. Nearer to the reference pose, they agree.
        for opening in OPENINGS.into_iter().filter(|_| stages.len() > 1) {
            if !unmet.iter().any(|unmet| matches!(unmet.term, Term::Separate(_)) && unmet.by > STUCK) {
                break;
            }
            let best = controls[free.clone()].to_vec();
            for (control, offset) in
                self.free.clone().zip(controls[free.clone()].chunks_mut(self.gives.len()))
            {
                self.solver.freedoms.open_arms(&self.base[self.spline.frame_of(control)], opening, offset);
            }
            match self.descend(controls, stages) {
                better if better.0 < cost => (cost, unmet) = better,
                _ => controls[free.clone()].copy_from_slice(&best),
            }
        }
        unmet
    }

    /// Steps to the nearest minimum, and returns its cost.
    fn descend(&self, controls: &mut [f32], stages: &[Stage]) -> (f64, Vec<Unmet>) {
        let (count, motions) = (self.gives.len(), &self.solver.freedoms.motions);
        let integrals: Vec<_> = self.spans.clone().map(|span| self.spline.integrals(span)).collect();
        let steps: usize = self.spans.clone().map(|span| self.spline.frames_of(span).len()).sum();
        let seconds = steps as f64 * f64::from(self.spline.dt);
        let (mut rows, mut trial, mut system) = (Rows::default(), Rows::default(), Banded::default());
        let mut memory = Memory::new(self, controls);
        let free = self.free.start * count..self.free.end * count;
        let mut cost = 0.0;
        for stage in stages {
            self.measure(controls, stage, &mut memory, &mut rows);
            cost = rows.cost + self.prior(controls, &integrals);
            let (mut has_failed, mut has_stalled, mut legs_move) = (false, false, true);
            for round in 0..stage.rounds {
                if rows.worst < MET
                    && (if self.spline.per_frame { rows.cost } else { cost }) < NEGLIGIBLE * seconds
                {
                    break;
                }
                // The legs settle long before the arms do, and half the system is an eighth of the work.
                let is_whole = legs_move || round % 4 == 0 || self.spline.per_frame;
                let is_free = |&f: &usize| {
                    // A foot's least slide adds up, but an arm is not stirred for a fraction of a millimetre.
                    let felt = if self.spline.per_frame && motions[f].is_upper() { MET } else { 0.0 };
                    (is_whole || motions[f].is_upper())
                        && (rows.pulled[f] > felt || self.is_moved(controls, f))
                };
                let moving: Vec<_> = (0..count).filter(is_free).collect();
                let (from, step) = (
                    controls[free.clone()].to_vec(),
                    step::of(self, controls, &integrals, &rows, &moving, &mut system),
                );
                let mut lower = step
                    .iter()
                    .zip(motions.iter().zip(self.gives).cycle())
                    .filter(|(_, (motion, _))| !motion.is_upper());
                legs_move = lower.any(|(change, (_, give))| change.abs() > CALM * give.amount);
                let mut try_step = |length: f32| {
                    let moved = from.iter().zip(&step).map(|(from, step)| from + step * length);
                    controls[free.clone()]
                        .iter_mut()
                        .zip(moved)
                        .for_each(|(control, moved)| *control = moved);
                    self.measure(controls, stage, &mut memory, &mut trial);
                    Some((length, trial.cost + self.prior(controls, &integrals)))
                        .filter(|(_, new)| *new < cost)
                };
                let Some((length, lower)) = [1.0, 0.4, 0.12].into_iter().find_map(&mut try_step) else {
                    controls[free.clone()].copy_from_slice(&from);
                    if std::mem::replace(&mut has_failed, true) {
                        break;
                    }
                    // The failed steps have shown the terms what else is in the way.
                    self.measure(controls, stage, &mut memory, &mut rows);
                    cost = rows.cost + self.prior(controls, &integrals);
                    continue;
                };
                std::mem::swap(&mut rows, &mut trial);
                let gain = std::mem::replace(&mut cost, lower) - lower;
                let is_small =
                    gain < f64::from(length) * (f64::from(stage.settled) * lower).max(NEGLIGIBLE * seconds);
                // A step that ran into something new gains little, and the next one knows better.
                if is_small && (has_stalled || rows.worst < MISSED) {
                    break;
                }
                has_stalled = is_small;
            }
            memory.release();
        }
        (cost, rows.unmet)
    }

    /// Calls `visit` with each sample's number in the window, and the poses at the sample before and at it.
    pub fn each_pose(&self, controls: &[f32], mut visit: impl FnMut(usize, &Posed, &Posed)) {
        let model = &self.solver.model;
        let (mut before, mut now) = (Posed::new(model), Posed::new(model));
        let (samples, mut offset) = (self.spline.samples_of(&self.spans), vec![0.0; self.gives.len()]);
        for (index, &(frame, span)) in samples.iter().enumerate() {
            std::mem::swap(&mut before, &mut now);
            let span = span.max(self.spans.start);
            before.weights = self.spline.weights(span, samples[index.saturating_sub(1)].0);
            now.weights = self.spline.weights(span, frame);
            super::blend(self.spline, span, now.weights, controls, &mut offset);
            self.solver.freedoms.apply(&self.base[frame], &offset, &mut now);
            model.rig.update_world(&now.pose, &model.nodes, &mut now.world);
            visit(index, &before, &now);
        }
    }

    fn measure(&self, controls: &[f32], stage: &Stage, memory: &mut Memory, rows: &mut Rows) {
        let samples = self.spline.samples_of(&self.spans);
        rows.clear(self.gives.len());
        self.each_pose(controls, |index, before, now| {
            let (frame, span) = samples[index];
            // The window before this one, or the end of the loop, holds the first sample.
            if index > 0 || frame == 0 && !self.spline.closed {
                let last = index.checked_sub(1).map(|last| samples[last].0);
                let steps = last.map_or(1, |last| frame - last);
                (rows.span, rows.frame, rows.seconds) = (span, frame, steps as f32 * self.spline.dt);
                let sample = Sample {
                    window: self,
                    stage,
                    index,
                    frame,
                    now,
                    before: last.map(|last| (last, before)),
                };
                terms::measure(&sample, memory, rows);
            }
        });
    }

    fn is_moved(&self, controls: &[f32], freedom: usize) -> bool {
        let count = self.gives.len();
        let own = self.spans.clone().flat_map(|span| self.spline.controls_of(span));
        own.into_iter().any(|control| controls[control * count + freedom] != 0.0)
    }

    /// The cost of tracking and smoothness.
    fn prior(&self, controls: &[f32], integrals: &[[Mat3; 3]]) -> f64 {
        let (count, mut cost) = (self.gives.len(), 0.0);
        let costs: Vec<_> = self.gives.iter().map(Give::costs).collect();
        for (span, integrals) in self.spans.clone().zip(integrals) {
            let own = self.spline.controls_of(span);
            for (freedom, costs) in costs.iter().enumerate() {
                let values = Vec3::from(own.map(|control| controls[control * count + freedom]));
                if values == Vec3::ZERO {
                    continue;
                }
                // Rate and acceleration do not see a constant, which would only round them.
                let changes = values - values.y;
                let terms = [values, changes, changes].into_iter().zip(integrals).zip(costs);
                cost += f64::from(terms.map(|((v, form), cost)| cost * v.dot(form * v)).sum::<f32>());
            }
        }
        cost
    }
}
