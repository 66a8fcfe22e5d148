//! Stride, heading and footfalls, from where the pelvis goes and when the feet are down.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};

use super::timeline::{Timeline, quantile};
use crate::rig::facts::{ClipFacts, Footfall, GaitName};
use crate::rig::rotations::flat;
use crate::rig::{BodyPlan, Leg};

/// Slower than this, in leg lengths a second, a clip goes nowhere.
const SLOWEST: f32 = 0.1;
/// A foot that lands nearer than this to where it lifted, in leg lengths, has not taken a step.
const SHORTEST_STEP: f32 = 0.12;
/// Feet that change places by less than this, in leg lengths, are shuffling.
const SHORTEST_SWING: f32 = 0.4;
/// Feet that land closer together in time than this (seconds) are jumping, not stepping.
const TOGETHER: f32 = 0.08;
/// In a walk each foot is down for more of the time than the first fraction, and on two legs the second.
const WALKS: [f32; 2] = [0.57, 0.45];

/// Whether covering that much ground is travel, rather than a shift of weight.
pub(crate) fn goes_somewhere(covered: Vec3, timeline: Timeline, leg_length: f32) -> bool {
    covered.length() > leg_length * (SLOWEST * timeline.duration).clamp(0.1, 1.0)
}

/// A motion in body space.
pub(crate) struct Gait<'a> {
    pub plan: BodyPlan,
    pub timeline: Timeline,
    pub pelvis: &'a [Vec3],
    /// Per leg and frame.
    pub ankles: &'a [&'a [Vec3]],
    pub contact: &'a [Vec<bool>],
    /// The velocity of the ground under a clip that plays in place.
    pub ground: Vec3,
    pub leg_length: f32,
    /// The character's own units per metre of body space.
    pub unit: f32,
}

impl Gait<'_> {
    pub fn facts(&self) -> ClipFacts {
        let timeline = self.timeline;
        let keyed = flat(self.pelvis[timeline.steps] - self.pelvis[0]);
        let covered = keyed - self.ground * timeline.duration;
        let moves = goes_somewhere(covered, timeline, self.leg_length);
        let mut facts =
            ClipFacts { looping: timeline.looping, footfalls: self.footfalls(), ..ClipFacts::default() };
        if moves {
            facts.travels = keyed.length() > 0.5 * covered.length();
            facts.speed_m_s = rounded(covered.length() * self.unit / timeline.duration);
            facts.heading_deg = Some((covered.x.atan2(covered.z).to_degrees() * 10.0).round() / 10.0 + 0.0);
            if let Some((period, stride)) = self
                .cycle(covered.length())
                .filter(|(_, stride)| *stride > 2.0 * SHORTEST_STEP * self.leg_length)
            {
                (facts.cycles, facts.stride_m) =
                    (rounded(timeline.duration / period), rounded(stride * self.unit));
            }
        }
        time_short_cycle(self, &mut facts);
        if self.plan.is_creature() && facts.stride_m > 0.0 {
            facts.gait_name = Some(self.name(facts.cycles));
        }
        facts
    }

    fn footfalls(&self) -> Vec<Footfall> {
        let timeline = self.timeline;
        let stays = self.plan.legs().flat_map(|leg| {
            timeline.runs(&self.contact[leg.index()]).into_iter().map(move |run| {
                let whole = timeline.neighbours(&run) == (false, false);
                let end = if whole { timeline.steps } else { timeline.wrap(run.end - 1) };
                Footfall::new(leg, timeline.time(run.start as usize), timeline.time(end))
            })
        });
        let mut footfalls: Vec<_> = stays.collect();
        footfalls.sort_by(|a, b| a.start_s.total_cmp(&b.start_s));
        footfalls
    }

    /// Where a point is over the ground, at a frame that may be in an earlier or later lap.
    fn over_ground(&self, positions: &[Vec3], frame: isize) -> Vec3 {
        let (steps, wrapped) = (self.timeline.steps, self.timeline.wrap(frame));
        let laps = if self.timeline.looping { frame.div_euclid(steps as isize) as f32 } else { 0.0 };
        flat(positions[wrapped] + (self.pelvis[steps] - self.pelvis[0]) * laps)
            - self.ground * (frame as f32 * self.timeline.dt())
    }

    /// The frames at which a foot lands after a real step.
    fn landings(&self, leg: Leg) -> Vec<isize> {
        let ankle = |frame| self.over_ground(self.ankles[leg.index()], frame);
        let swings = self.timeline.gaps(&self.contact[leg.index()]).into_iter();
        let steps = swings.filter(|swing| {
            self.timeline.neighbours(swing).1
                && ankle(swing.end).distance(ankle(swing.start)) > SHORTEST_STEP * self.leg_length
        });
        steps.map(|swing| swing.end).collect()
    }

    /// The seconds and the distance of one cycle, if the feet take turns. A creature's may land in pairs.
    fn cycle(&self, covered: f32) -> Option<(f32, f32)> {
        let (dt, duration) = (self.timeline.dt(), self.timeline.duration);
        let landings: Vec<_> = self.plan.legs().map(|leg| self.landings(leg)).collect();
        let apart = |&l: &isize| landings[1].iter().map(|&r| (l - r).abs() as f32 * dt).reduce(f32::min);
        let step = quantile(landings[0].iter().filter_map(apart), 0.5).filter(|&seconds| seconds > TOGETHER);
        let cycles = quantile(landings.iter().map(|own| own.len() as f32), 0.3).unwrap_or(0.0);
        // Only a gait moves the ground under a clip, which may be one cycle that does not quite close.
        let is_treadmill = self.plan.is_creature() && self.ground != Vec3::ZERO && cycles < 2.0;
        if self.timeline.looping || is_treadmill {
            let steps = is_treadmill || cycles > 0.0 && (step.is_some() || self.plan.is_creature());
            return steps.then(|| (duration / cycles.max(1.0), covered / cycles.max(1.0)));
        }
        let pairs = || landings.iter().flat_map(|own| own.windows(2));
        let distance = |pair: &[isize]| {
            self.over_ground(self.pelvis, pair[1]).distance(self.over_ground(self.pelvis, pair[0]))
        };
        let measured = quantile(pairs().map(|pair| (pair[1] - pair[0]) as f32 * dt), 0.5)
            .zip(quantile(pairs().map(distance), 0.5));
        step.map(|step| measured.unwrap_or((2.0 * step, covered * 2.0 * step / duration)))
    }

    /// By the phases at which the feet bear weight (Hildebrand, 1965).
    fn name(&self, cycles: f32) -> GaitName {
        let frames = || 0..self.timeline.steps;
        let phase = |leg: usize| {
            let turns = frames()
                .filter(|&frame| self.contact[leg][frame])
                .map(|f| cycles * self.timeline.fraction(f));
            turns.map(|turns| Vec2::from_angle(TAU * turns)).sum::<Vec2>()
        };
        // From 0, together, to 0.5, by turns.
        let apart = |a: usize, b: usize| phase(a).angle_to(phase(b)).abs() / TAU;
        let down = self.contact.iter().flat_map(|own| frames().filter(|&frame| own[frame])).count();
        let duty = down as f32 / (self.contact.len() * self.timeline.steps) as f32;
        let flight = frames().filter(|&frame| self.contact.iter().all(|own| !own[frame])).count();
        match self.plan.pairs() {
            2 if apart(0, 1) + apart(2, 3) < 0.7 => GaitName::Gallop,
            2 if duty < WALKS[0] && apart(0, 3) + apart(1, 2) < 0.2 => GaitName::Trot,
            2 if duty < WALKS[0] && apart(0, 2) + apart(1, 3) < 0.2 => GaitName::Pace,
            2 => GaitName::Walk,
            1 if duty < WALKS[1] => GaitName::Run,
            _ if 5 * flight > self.timeline.steps => GaitName::Run,
            _ => GaitName::Walk,
        }
    }
}

/// Times the cycle of a short clip that is no exact loop by when its feet pass each other. Landings are too
/// few there, and each is known only to a frame or two.
fn time_short_cycle(gait: &Gait, facts: &mut ClipFacts) {
    let is_short = !facts.looping && facts.cycles < 4.0 && gait.plan.pairs() == 1;
    let Some(heading) = facts.heading_deg.filter(|_| is_short) else { return };
    let (timeline, ahead) = (gait.timeline, Quat::from_rotation_y(heading.to_radians()) * Vec3::Z);
    let leads: Vec<_> =
        gait.ankles[0].iter().zip(gait.ankles[1]).map(|(l, r)| (*l - *r).dot(ahead)).collect();
    let [least, most] = [0.0, 1.0].map(|end| quantile(leads.iter().copied(), end).unwrap_or(0.0));
    let middle = least.midpoint(most);
    let crossing = |(step, pair): (usize, &[f32])| {
        let crosses = (pair[0] < middle) != (pair[1] < middle);
        crosses.then(|| (step as f32 + (middle - pair[0]) / (pair[1] - pair[0])) * timeline.dt())
    };
    let passes: Vec<_> = leads.windows(2).enumerate().filter_map(crossing).collect();
    let period = match passes[..] {
        [first, second] => 2.0 * (second - first),
        _ => quantile(passes.windows(3).map(|three| three[2] - three[0]), 0.5).unwrap_or(0.0),
    };
    let steps_evenly = passes.windows(2).all(|pair| (0.35..0.65).contains(&((pair[1] - pair[0]) / period)));
    let both_land = gait.contact.iter().all(|foot| foot.contains(&true));
    if passes.len() < 2 || !steps_evenly || !both_land || most - least < SHORTEST_SWING * gait.leg_length {
        return;
    }
    // Left and right steps differ, so one step says no more than that a clip of about a cycle was cut as one.
    let is_one_cycle = passes.len() == 2 && (period / timeline.duration - 1.0).abs() < 0.12;
    if is_one_cycle || facts.stride_m > 0.0 {
        facts.cycles = if is_one_cycle { 1.0 } else { (1e3 * timeline.duration / period).round() / 1e3 };
        facts.stride_m = facts.speed_m_s * timeline.duration / facts.cycles;
    }
}

/// To five significant digits, which keeps the stored figures readable.
fn rounded(value: f32) -> f32 {
    format!("{value:.4e}").parse().unwrap_or(value)
}
