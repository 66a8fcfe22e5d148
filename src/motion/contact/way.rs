//! Clears the way from the base pose to a move and back. A fit watches only a few of its frames, and is held against
//! all of them: those at which it has gone wrong are watched from then on.

use super::beat::Moment;
use super::cost::Judge;
use super::plan::{DETOUR, Plan};
use super::scene::Frame;
use super::search::{best, refine};

/// How many frames are watched at first, and the cost from which any other is.
const WATCHED: usize = 5;
const PEAK: f32 = 2.0;
const ROUNDS: usize = 4;
/// Outward, up, forward and the forearm's twist: straight, to the side, or back past the hip. The last two draw a blade
/// out from under a table.
const DETOURS: [[f32; 4]; 5] = [
    [0.0; 4],
    [0.35, 0.0, -0.1, -0.6],
    [0.15, 0.1, -0.4, 0.6],
    [0.5, 0.0, -0.5, 1.6],
    [0.5, 0.0, -0.5, -1.6],
];

type Watched<'a> = (&'a Frame, Moment);

/// Refines the numbers `own` and `detour` together, against `cost` and the way. Returns the cost of both.
pub(super) fn fit(
    judge: &Judge,
    plan: &mut Plan,
    own: &[usize],
    detour: &[usize],
    cost: impl Fn(&Plan, &mut Vec<f32>),
) -> f32 {
    if judge.passing.is_empty() {
        return refine(plan, own, 8, cost);
    }
    let mut watched: Vec<_> =
        judge.passing.iter().copied().step_by(judge.passing.len() / WATCHED + 1).collect();
    let way = |plan: &Plan| total(|out| judge.passing(plan, out));
    let worst = peaks(judge, plan);
    if !worst.is_empty() {
        watched.extend(worst);
        let stray = |&[out, up, ahead, twist]: &[f32; 4]| {
            let (mut plan, arm) = (*plan, [out, up, ahead, 0.5 * twist.max(0.0), twist, 0.0, 0.0]);
            detour.iter().for_each(|&index| plan.x[index] = arm[(index - DETOUR) % arm.len()]);
            plan
        };
        let tried = &DETOURS[..if judge.scene.standoff.is_some() { 3 } else { 5 }];
        *plan = best(tried.iter().map(stray).collect(), 1, |plan| {
            let (mut refined, sparse) = (*plan, Judge { passing: &watched, ..*judge });
            refine(&mut refined, detour, 4, |plan, out| sparse.passing(plan, out));
            let costs = [&*plan, &refined].map(way);
            *plan = if costs[1] < costs[0] { refined } else { *plan };
            Some(costs[0].min(costs[1]))
        })[0];
    }
    // A flaw lasts about three of the frames.
    let whole = |plan: &Plan| total(|out| cost(plan, out)) + way(plan) / 3.0;
    let (mut least, free) = (whole(plan), [own, detour].concat());
    watched.extend(peaks(judge, plan));
    for _ in 0..ROUNDS {
        let (mut refined, sparse) = (*plan, Judge { passing: &watched, ..*judge });
        refine(&mut refined, &free, 4, |plan, out| {
            cost(plan, out);
            sparse.passing(plan, out);
        });
        let (after, worst) = (whole(&refined), peaks(judge, &refined));
        if after < least {
            (*plan, least) = (refined, after);
        }
        if worst.is_empty() {
            break;
        }
        watched.extend(worst);
    }
    least
}

/// The few frames at which the way's cost peaks.
fn peaks<'a>(judge: &Judge<'a>, plan: &Plan) -> Vec<Watched<'a>> {
    let touch = plan.touch(judge.scene);
    let cost = |&(frame, moment): &Watched| total(|out| judge.moment(plan, &touch, frame, moment, out));
    let costs: Vec<_> = judge.passing.iter().map(cost).collect();
    let is_peak = |&at: &usize| {
        costs[at] > PEAK && costs[at.saturating_sub(1)..].iter().take(3).all(|&near| near <= costs[at])
    };
    let mut peaks: Vec<_> = (0..costs.len()).filter(is_peak).collect();
    peaks.sort_by(|&a, &b| costs[b].total_cmp(&costs[a]));
    peaks.into_iter().take(3).map(|at| judge.passing[at]).collect()
}

/// The sum of the squares of the residuals.
fn total(residuals: impl FnOnce(&mut Vec<f32>)) -> f32 {
    let mut out = Vec::new();
    residuals(&mut out);
    out.iter().map(|residual| residual * residual).sum()
}
