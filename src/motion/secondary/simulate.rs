//! Takes one strand through a clip.
//!
//! It first only gives way, which finds a path that is clear. That path, smoothed, then guides the motion that is kept,
//! so that the strand starts to move before it is hit.

use glam::Vec3;

use super::chain::{Bends, Chain};
use super::obstacles::Obstacle;
use super::step::{State, Step};
use crate::body::target_rig::{ModelPose, TargetRig};
use crate::measure::timeline::{Timeline, smoothstep};
use crate::motion::sequence::PoseSequence;
use crate::rig::slerp;
use crate::solve::{Term, Unmet};

/// Seconds in which the body goes from its reference pose to the first frame's, and that a loop plays to settle.
const RUN_UP: f32 = 0.8;
const SETTLING: f32 = 2.5;
/// Seconds over which the guide is smoothed, and the result.
const SMOOTHING: [f32; 2] = [0.1, 0.05];
/// On a body that lies, a strand has weight even if it only gives way. These are cosines of the pelvis's tilt.
const LYING: [f32; 2] = [0.5, 0.17];
/// Seconds before it lies, for a chain and for a rigid cape.
const BRACING: [f32; 2] = [0.25, 0.5];

/// The bends of every frame, and the worst that is left in the body and in the floor.
#[derive(Default)]
pub(super) struct Path {
    pub bends: Vec<Bends>,
    pub unmet: Vec<Unmet>,
    touches_floor: bool,
}

impl Chain {
    pub fn run(
        &self,
        rig: &TargetRig,
        obstacles: &[Obstacle],
        sequence: &PoseSequence,
        swings: bool,
    ) -> Path {
        let (timeline, poses) = (sequence.timeline, &sequence.poses);
        let floor = if sequence.has_floor { 0.0 } else { f32::MIN };
        let (dt, air, guide) = (timeline.dt().max(1e-3), sequence.ground, Bends::default());
        let lying: Vec<_> = poses
            .iter()
            .map(|pose| smoothstep(LYING[0], LYING[1], (pose.rotations[0] * Vec3::Y).y))
            .collect();
        let step = |(pose, &lying)| Step { rig, obstacles, pose, dt, floor, air, guide, swing: 0.0, lying };
        let mut steps: Vec<_> = poses.iter().zip(&lying).map(step).collect();
        let mut clear = self.follow(&steps, timeline);
        // A cape that a fall has pushed the wrong way is found the right way from the end.
        if self.is_rigid && clear.touches_floor && !timeline.looping {
            let mut backward = self.follow(&steps.iter().rev().copied().collect::<Vec<_>>(), timeline);
            backward.bends.reverse();
            clear = std::cmp::min_by(clear, backward, |a, b| a.strain().total_cmp(&b.strain()));
        }
        // It stops swinging before a fall, or the floor would flip it over.
        let falling = timeline.envelope(&lying, BRACING[usize::from(self.is_rigid)]);
        let swing = falling.iter().zip(&lying).map(|(falling, &lying)| {
            f32::max(if swings { 1.0 - 2.0 * falling } else { 0.0 }, if self.is_rigid { 0.0 } else { lying })
        });
        let guides = self.smoothed(clear.bends, timeline, SMOOTHING[0]);
        steps
            .iter_mut()
            .zip(guides.into_iter().zip(swing))
            .for_each(|(step, own)| (step.guide, step.swing) = own);
        if steps.iter().all(|step| step.swing == 0.0 && step.guide == guide) {
            return Path { bends: vec![guide; steps.len()], ..Path::default() };
        }
        let path = self.follow(&steps, timeline);
        let mut bends = self.smoothed(path.bends.clone(), timeline, SMOOTHING[1]);
        // Where smoothing would cut a corner through the floor, it is undone as far as that takes.
        let sinks = |frame: usize| {
            let pose = &poses[frame];
            let both = [&bends, &path.bends].map(|bends| self.place(rig, pose, &bends[frame]));
            let undone = |probe| {
                let [smooth, raw] = both.each_ref().map(|placed| self.point(rig, pose, placed, probe).y);
                (floor.min(raw - 0.012) - smooth).max(0.0) / (raw - smooth).max(0.012)
            };
            self.probes.iter().map(undone).fold(0.0, f32::max)
        };
        let sunk = timeline.envelope(&timeline.frames().map(sinks).collect::<Vec<_>>(), SMOOTHING[1]);
        for ((own, raw), sunk) in bends.iter_mut().zip(&path.bends).zip(sunk) {
            own.iter_mut().zip(raw).for_each(|(own, raw)| *own += (raw - *own) * sunk);
        }
        Path { bends, ..path }
    }

    /// Per frame, the metres by which a rigid cape must rise into the back, for its collar to be out of the floor.
    pub fn lifts(&self, rig: &TargetRig, sequence: &PoseSequence, bends: &[Bends]) -> Vec<f32> {
        let depth = |(pose, bends): (&ModelPose, &Bends)| {
            if !self.is_rigid || !sequence.has_floor {
                return 0.0;
            }
            let placed = self.place(rig, pose, bends);
            let heights = self.probes.iter().map(|probe| self.point(rig, pose, &placed, probe).y);
            0.005 - heights.fold(placed[0].transform_point3(self.links[0].pivot).y, f32::min)
        };
        let depths: Vec<_> = sequence.poses.iter().zip(bends).map(depth).collect();
        sequence.timeline.envelope(&depths, SMOOTHING[1])
    }

    /// A loop plays until it ends as it starts.
    fn follow(&self, steps: &[Step], timeline: Timeline) -> Path {
        let (hips, node) =
            (|frame: usize| steps[frame].pose.positions[0], steps[0].rig.joints[self.links[0].joint].node);
        let (mut state, mut path) =
            (self.run_up(&steps[0], (hips(1) - hips(0)) / steps[0].dt), Path::default());
        let laps =
            if timeline.looping { (SETTLING / timeline.duration.max(0.3)).ceil() as usize + 1 } else { 1 };
        for _ in 0..laps {
            path = Path { bends: vec![state.bends], ..Path::default() };
            for (frame, step) in steps.iter().enumerate().skip(1) {
                for (term, by) in self.step(step, &mut state) {
                    path.touches_floor |= term == Term::Sink;
                    if by > 0.0 {
                        Unmet { term, node, frame, by }.keep_if_worst(&mut path.unmet);
                    }
                }
                path.bends.push(state.bends);
            }
            state.centres.iter_mut().for_each(|centre| *centre -= hips(timeline.steps) - hips(0));
            if path.bends[0].iter().zip(state.bends).all(|(first, last)| (first - last).abs() < 0.004) {
                break;
            }
        }
        let first = path.bends[0];
        for (frame, own) in path.bends.iter_mut().enumerate().filter(|_| timeline.looping) {
            (0..own.len()).for_each(|at| own[at] += (first[at] - state.bends[at]) * timeline.fraction(frame));
        }
        path
    }

    fn smoothed(&self, mut bends: Vec<Bends>, timeline: Timeline, seconds: f32) -> Vec<Bends> {
        for at in 0..3 * self.links.len() {
            let blurred = timeline.blur(&bends.iter().map(|own| own[at]).collect::<Vec<_>>(), seconds);
            bends.iter_mut().zip(blurred).for_each(|(own, value)| own[at] = value);
        }
        bends
    }

    /// Leads the strand from its modelled shape into a first pose, which it may start deep in the way of.
    fn run_up(&self, first: &Step, velocity: Vec3) -> State {
        let (rig, mut pose, steps) = (first.rig, first.pose.clone(), (RUN_UP * 30.0) as usize);
        let mut state = State::default();
        for step in 0..=steps {
            let fraction = (2.0 * step as f32 / steps as f32).min(1.0);
            let turns = pose.rotations.iter_mut().zip(&first.pose.rotations);
            turns.for_each(|(own, &wanted)| *own = slerp(first.pose.rotations[0], wanted, fraction));
            rig.hang(&mut pose, 0);
            let (floor, air) = (first.floor - (1.0 - fraction), first.air - velocity);
            let guide = first.guide.map(|bend| bend * fraction);
            let now = Step { pose: &pose, dt: 1.0 / 30.0, floor, air, guide, ..*first };
            if step == 0 {
                self.remember(&now, &mut state);
            }
            self.step(&now, &mut state);
        }
        state.velocities.iter_mut().for_each(|own| *own += velocity);
        state
    }
}

impl Path {
    /// How far it is from the modelled shape, and from being clear.
    fn strain(&self) -> f32 {
        let bent = self.bends.iter().flatten().map(|bend| bend * bend).sum::<f32>() / self.bends.len() as f32;
        bent + self.unmet.iter().map(|miss| miss.by).sum::<f32>()
    }
}
