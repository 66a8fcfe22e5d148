//! Whether a motion's end runs on into its start, and making it do so exactly.

use glam::{Quat, Vec4};

use super::anatomy::BodyPart;
use super::canonical::{CanonicalMotion, Track};
use super::timeline::smoothstep;
use crate::rig::rotations::flat;
use crate::rig::slerp;

/// A clip whose ends differ by less than this, in every segment but the fingers and toes, is a loop.
const SEAM_DEGREES: f32 = 5.0;
/// Seconds: one frame at 24 Hz.
const LONGEST_SEAM: f32 = 0.042;
const SEAM_HEIGHT: f32 = 0.02;

impl CanonicalMotion {
    pub fn ends_meet(&self) -> bool {
        self.seam().is_some()
    }

    /// If the last pose runs on into the first, the seconds of motion that are missing between them.
    /// Exporters often leave out a loop's last frame, or cut it at a frame rate that it was not made for.
    pub fn seam(&self) -> Option<f32> {
        let (last, dt) = (self.timeline.steps, self.timeline.dt());
        let spin = |from: Quat, to: Quat| {
            let step = to * from.inverse();
            (step * step.w.signum()).to_scaled_axis()
        };
        let main = self.tracks.iter().filter(|t| !matches!(t.part, BodyPart::Role(role) if role.is_digit()));
        // Per segment, what the ends differ by and how fast it turns at each.
        let ends: Vec<_> = main
            .clone()
            .map(|Track { rotations, .. }| {
                [
                    spin(rotations[last], rotations[0]),
                    spin(rotations[last - 1], rotations[last]) / dt,
                    spin(rotations[0], rotations[1]) / dt,
                ]
            })
            .collect();
        let (along, weight) = ends.iter().fold((0.0, 1e-6), |(along, weight), [gap, out, on]| {
            (along + gap.dot(out.midpoint(*on)), weight + out.midpoint(*on).length_squared())
        });
        // An animal's cycle is keyed on a few poses, so its seam may be as abrupt as any other of its frames.
        let slack = |step: &dyn Fn(usize) -> f32| match self.plan.is_creature() {
            true => LONGEST_SEAM / dt * (0..last).map(step).fold(0.0, f32::max),
            false => 0.0,
        };
        let fits = |missing: &f32| {
            let rise = |frame: usize| (self.pelvis(frame + 1).y - self.pelvis(frame).y).abs();
            (self.pelvis(0).y - self.pelvis(last).y).abs()
                < SEAM_HEIGHT + 0.5 * LONGEST_SEAM * rise(0).max(rise(last - 1)) / dt + slack(&rise)
                && ends.iter().zip(main.clone()).all(|([gap, out, on], Track { rotations, .. })| {
                    gap.distance(out.midpoint(*on) * *missing)
                        < SEAM_DEGREES.to_radians()
                            + missing * out.distance(*on)
                            + slack(&|frame| spin(rotations[frame], rotations[frame + 1]).length())
                })
        };
        [(along / weight).clamp(0.0, LONGEST_SEAM), 0.0].into_iter().find(fits)
    }

    /// Makes this a loop, by spreading what its ends differ by over its whole length. Travel is kept.
    pub fn close_loop(&mut self) {
        if let Some(missing) = self.seam().filter(|&missing| missing > 0.2 * self.timeline.dt()) {
            self.catch_up(missing);
        }
        let (timeline, travel) = (self.timeline, self.travel());
        for track in &mut self.tracks {
            let turn = track.rotations[timeline.steps].inverse() * track.rotations[0];
            let turn = if turn.w < 0.0 { -turn } else { turn };
            let shift = track.positions[0] + travel - track.positions[timeline.steps];
            for frame in timeline.frames() {
                track.rotations[frame] *= Quat::IDENTITY.lerp(turn, timeline.fraction(frame));
                track.positions[frame] += shift * timeline.fraction(frame);
            }
        }
        self.timeline.looping = true;
    }

    /// Hurries it along until it has played the seconds that are missing before the first frame.
    fn catch_up(&mut self, missing: f32) {
        let (timeline, path) = (self.timeline, self.path());
        let gap = missing / timeline.dt();
        // An exporter that ran past the last key has repeated it.
        let is_held = |&frame: &usize| {
            self.tracks
                .iter()
                .all(|track| track.rotations[frame].abs_diff_eq(track.rotations[timeline.steps], 1e-3))
        };
        let held = (0..timeline.steps).rev().take(gap.round() as usize).take_while(is_held).count();
        let last = (timeline.steps - held).max(1);
        // An animal's short cycle is hurried evenly, or its hind feet would outrun its front ones.
        let is_even = self.plan.is_creature();
        let hurry = |fraction: f32| if is_even { fraction } else { smoothstep(0.5, 1.0, fraction) };
        let round_the_seam = [last - 1, last, 0, 1];
        for track in &mut self.tracks {
            // About the pelvis, whose pace over the ground stays as it is.
            let offsets: Vec<_> =
                track.positions.iter().zip(&path).map(|(place, pelvis)| *place - flat(*pelvis)).collect();
            let rotations = track.rotations.clone();
            for frame in timeline.frames() {
                let at = frame as f32 + (gap - held as f32) * hurry(timeline.fraction(frame));
                let (rotation, offset) = match at as usize {
                    from if from < last => (
                        slerp(rotations[from], rotations[from + 1], at.fract()),
                        offsets[from].lerp(offsets[from + 1], at.fract()),
                    ),
                    _ => {
                        let turns = round_the_seam.map(|frame| {
                            Vec4::from(rotations[frame]) * rotations[frame].dot(rotations[0]).signum()
                        });
                        let places = round_the_seam.map(|frame| offsets[frame].extend(0.0));
                        let [turn, place] =
                            [turns, places].map(|ends| bridge(ends, gap, (at - last as f32) / gap));
                        (Quat::from_vec4(turn).normalize(), place.truncate())
                    }
                };
                (track.rotations[frame], track.positions[frame]) = (rotation, flat(path[frame]) + offset);
            }
        }
    }
}

/// The cubic from the second of four frames to the third, which are `gap` frames apart, at the paces of the two pairs.
fn bridge([before, from, to, after]: [Vec4; 4], gap: f32, weight: f32) -> Vec4 {
    let bulge = ((from - before) * gap - (to - from)).lerp((to - from) - (after - to) * gap, weight);
    from.lerp(to, weight) + bulge * weight * (1.0 - weight)
}
