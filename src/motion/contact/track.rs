//! A hold that lasts throughout a clip: one plan a frame, each grown from the one before.

use rayon::prelude::*;

use super::cost::Judge;
use super::plan::{BULGE, HOLDER, NUMBERS, Plan};
use super::scene::{Frame, Scene};
use super::search::{off_the_face, refine};
use crate::measure::timeline::Timeline;

/// What it costs to change a number by 1 between frames at 60 Hz.
const INERTIA: f32 = 8.0;
const SMOOTHING_SECONDS: f32 = 0.09;
/// What it costs to leave the smoothed plan. Only a limit is worth that.
const ANCHOR: f32 = 25.0;

/// `first` is the plan of the first frame.
pub(super) fn track(scene: &Scene, frames: &[Frame], timeline: Timeline, first: Plan) -> Vec<Plan> {
    let free = off_the_face(scene, 0..BULGE);
    let fit = |plan: &mut Plan, frame: &Frame, pull: f32, rounds: usize| {
        let (start, bodies) = (plan.x, scene.bodies(std::iter::once(frame)));
        let judge =
            Judge { scene, frames: &[frame], passing: &[], given: &[], bodies: &bodies, firmness: 1.0 };
        refine(plan, &free, rounds, |plan, out| {
            judge.landing(plan, out);
            out.extend(free.iter().map(|&index| pull * (plan.x[index] - start[index])));
        });
    };
    // Between frames, the holding arm's place moves with the base clip's by half, so that a swing stays sharp.
    let rebase = |plan: &mut Plan, frame: &Frame, sign: f32| {
        if scene.presented.is_none() {
            let mut holder = plan.arm(HOLDER);
            holder.reach += frame.base[1].reach * sign * 0.5;
            plan.set_arm(HOLDER, holder);
        }
    };

    let mut plan = first;
    rebase(&mut plan, &frames[0], -1.0);
    let mut plans = vec![plan; frames.len()];
    // A loop gets a run-up, so that it starts as it ends.
    let run_up = if timeline.looping { timeline.steps_in(0.6) as isize } else { 0 };
    let order = (0..frames.len()).chain((1..=run_up).map(|frame| timeline.wrap(frame)));
    for (count, frame) in order.enumerate() {
        rebase(&mut plan, &frames[frame], 1.0);
        fit(&mut plan, &frames[frame], INERTIA / (60.0 * timeline.dt()).sqrt(), 4);
        rebase(&mut plan, &frames[frame], -1.0);
        let fresh =
            if count < frames.len() { 1.0 } else { 1.0 - (count - timeline.steps) as f32 / run_up as f32 };
        (0..NUMBERS).for_each(|i| plans[frame].x[i] += (plan.x[i] - plans[frame].x[i]) * fresh);
    }
    if timeline.looping {
        plans[0] = plans[timeline.steps];
    }
    for &index in &free {
        let values: Vec<_> = plans.iter().map(|plan| plan.x[index]).collect();
        plans
            .iter_mut()
            .zip(timeline.blur(&values, SMOOTHING_SECONDS))
            .for_each(|(plan, value)| plan.x[index] = value);
    }
    plans.par_iter_mut().zip(frames).for_each(|(plan, frame)| {
        rebase(plan, frame, 1.0);
        fit(plan, frame, ANCHOR, 6);
    });
    timeline.close(&mut plans);
    plans
}
