//! The stride of a clip on its own character, read from the soles as an engine skins them.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Quat, Vec3};
use rayon::prelude::*;

use super::body_facts;
use super::canonical::{CanonicalMotion, LEG};
use super::footfalls::Ground;
use super::gait::Gait;
use super::soles::Sole;
use super::source_rig::SourceRig;
use super::timeline::{Timeline, quantile};
use crate::rig::facts::ClipFacts;
use crate::rig::{Body, Bone, Character, Clip, Sampler};

/// A sole that moves with the ground to within this fraction of the pace agrees with it.
const AGREES: f32 = 0.25;
/// A sole this near the floor (m) is on it.
const ON_FLOOR: f32 = 0.002;
/// Soles are followed at this many times 60 Hz, since a runner's foot rolls from heel to toe in a few frames.
const FINER: usize = 2;
/// Of a longer take, only this many standing steps are looked at, from all over it.
const MOST_STEPS: usize = 4000;

/// Measures the clips of one body.
pub(crate) struct Strider<'a> {
    pub source_rig: SourceRig<'a>,
    soles: Vec<Sole>,
}

pub(crate) struct Stride {
    /// Without `body`.
    pub facts: ClipFacts,
    /// From 0 to 1: how well the standing feet agree with the speed. 0 without a gait.
    pub confidence: f32,
    /// What the facts were read from.
    pub canonical: CanonicalMotion,
    pub ground: Ground,
}

/// The best facts for each of a character's own clips. Without a body, only loops can be told.
pub(crate) fn own_facts(character: &Character, body: Option<&Body>, clips: &[&Clip]) -> Vec<ClipFacts> {
    let Some(body) = body else {
        return clips.iter().map(|clip| super::facts(character, None, clip)).collect();
    };
    let (strider, body) = (Strider::new(character, body, clips), body_facts(character, body));
    clips
        .par_iter()
        .map(|clip| ClipFacts { body: Some(body.clone()), ..strider.measure(clip).facts })
        .collect()
}

impl<'a> Strider<'a> {
    /// `clips` are as for `SourceRig::new`.
    pub fn new(character: &'a Character, body: &'a Body, clips: &[&Clip]) -> Self {
        let source_rig = SourceRig::new(character, body, clips);
        let soles =
            body.plan.legs().map(|leg| Sole::new(character, body, &source_rig.anatomy, leg, &[])).collect();
        Self { source_rig, soles }
    }

    pub fn measure(&self, clip: &Clip) -> Stride {
        let canonical = self.source_rig.capture_on(clip, Timeline::new(clip.duration(), 1));
        let ground = Ground::find(&canonical);
        let (timeline, path, ankles) = (canonical.timeline, canonical.path(), canonical.ankles());
        let mut gait = Gait {
            plan: canonical.plan,
            timeline,
            pelvis: &path,
            ankles: &ankles,
            contact: &ground.contact,
            ground: ground.velocity,
            leg_length: LEG,
            unit: canonical.unit,
        };
        let (mut facts, mut confidence) = (gait.facts(), 0.0);
        if facts.heading_deg.is_some() {
            let stances = Stances::new(self, clip, &canonical, &ground);
            if ground.velocity != Vec3::ZERO {
                gait.ground = stances.ground(ground.velocity);
                facts = gait.facts();
            }
            if facts.stride_m > 0.0 {
                confidence = stances.agreement(gait.ground, facts.speed_m_s / canonical.unit);
            }
        }
        Stride { facts, confidence, canonical, ground }
    }

    /// The classic estimate of the ground covered by the whole clip: of 90 samples, those in which a toe is in
    /// the lowest 20% of its range, and their median speed away from `heading_deg`, times the duration.
    pub fn classic_distance(&self, clip: &Clip, heading_deg: f32) -> Option<f32> {
        let timeline = Timeline { steps: 89, duration: clip.duration(), looping: false };
        let canonical = self.source_rig.capture_on(clip, timeline);
        let ahead = Quat::from_rotation_y(heading_deg.to_radians()) * Vec3::Z;
        let steady = canonical.travel() / timeline.steps as f32;
        let speeds = canonical.plan.legs().flat_map(|leg| {
            let toe = &canonical.track(leg.role(Bone::Toes)).positions;
            let [low, high] =
                [0.0, 1.0].map(|end| quantile(toe.iter().map(|place| place.y), end).unwrap_or(0.0));
            let stance = toe.windows(2).filter(move |pair| pair[0].y <= low + 0.2 * (high - low));
            stance.map(move |pair| (steady - (pair[1] - pair[0])).dot(ahead))
        });
        Some(quantile(speeds, 0.5)? * timeline.steps as f32 * canonical.unit)
    }
}

/// The steps of a clip in which a foot stands firmly. Velocities are in the motion's space.
struct Stances<'a> {
    soles: &'a [Sole],
    /// By frame, at both ends of each step, in body space.
    worlds: BTreeMap<usize, Vec<Affine3A>>,
    /// Leg, step and the sole's level.
    steps: Vec<(usize, usize, f32)>,
    /// From a step's shift in body space to a velocity.
    rate: f32,
}

impl<'a> Stances<'a> {
    fn new(strider: &'a Strider, clip: &Clip, canonical: &CanonicalMotion, ground: &Ground) -> Self {
        let Strider { source_rig, soles } = strider;
        let (skeleton, to_body) = (&source_rig.character.skeleton, source_rig.anatomy.to_body);
        let nodes = skeleton.order_for(soles.iter().flat_map(|sole| sole.nodes.iter().copied()));
        let (mut sampler, mut pose) = (Sampler::only(clip, &nodes), skeleton.rest_pose());
        let timeline = Timeline { steps: FINER * canonical.timeline.steps, ..canonical.timeline };
        let used = nodes.iter().max().map_or(0, |last| last + 1);
        let mut posed = |frame: usize| {
            let mut world = vec![Affine3A::IDENTITY; used];
            sampler.sample(timeline.time(frame), &mut pose);
            skeleton.update_world(&nodes, &pose, &mut world);
            nodes.iter().for_each(|&node| world[node] = to_body * world[node]);
            world
        };
        let all = (0..soles.len()).flat_map(|leg| (0..timeline.steps).map(move |step| (leg, step)));
        let firm = all.filter(|&(leg, step)| ground.firm[leg][step / FINER..][..2] == [true; 2]);
        let firm = firm.clone().step_by(firm.count().div_ceil(MOST_STEPS).max(1));
        let frames: BTreeSet<_> = firm.clone().flat_map(|(_, step)| [step, step + 1]).collect();
        let worlds: BTreeMap<_, _> = frames.into_iter().map(|frame| (frame, posed(frame))).collect();
        let mut steps: Vec<_> =
            firm.map(|(leg, step)| (leg, step, soles[leg].level(&worlds[&step]))).collect();
        // Where the soles lie exactly on the floor, they tell better than the joints when a foot is down.
        let on_floor = |&(leg, step, level): &(usize, usize, f32)| {
            level.abs() < ON_FLOOR && soles[leg].level(&worlds[&(step + 1)]).abs() < ON_FLOOR
        };
        let exact: Vec<_> = steps.iter().copied().filter(on_floor).collect();
        if 2 * exact.len() > steps.len() {
            steps = exact;
        }
        let rate = (to_body.matrix3.x_axis.length() * canonical.unit * timeline.dt()).recip();
        Self { soles, worlds, steps, rate }
    }

    /// Per standing step, how fast the sole slides over a ground of this velocity.
    fn slips(&self, ground: Vec3) -> impl Iterator<Item = Vec3> {
        self.steps.iter().map(move |&(leg, step, level)| {
            self.soles[leg].slip(level, &self.worlds[&step], &self.worlds[&(step + 1)], ground / self.rate)
                * self.rate
        })
    }

    /// The velocity over which the soles slide least, starting from the joints' estimate.
    fn ground(&self, estimate: Vec3) -> Vec3 {
        // A rolling sole has vertices at many speeds, and the one nearest a wrong guess hides part of its error.
        const MOST_ROUNDS: usize = 24;
        let mut ground = estimate;
        for _ in 0..MOST_ROUNDS {
            let slips: Vec<_> = self.slips(ground).collect();
            let median = |axis: usize| quantile(slips.iter().map(|slip| slip[axis]), 0.5).unwrap_or(0.0);
            let error = Vec3::new(median(0), 0.0, median(2));
            ground += error;
            if error.length() < 1e-5 * ground.length() {
                break;
            }
        }
        ground
    }

    fn agreement(&self, ground: Vec3, pace: f32) -> f32 {
        let agreeing = self.slips(ground).map(|slip| (1.0 - slip.length() / (AGREES * pace)).max(0.0));
        agreeing.sum::<f32>() / self.steps.len().max(1) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::Detail;
    use crate::jobs::load;
    use crate::rig::map::detect;
    use crate::rig::{Property, Role};
    use crate::samples::{Move, actor, disguise};

    /// Takes the travel out of the keys: its steady part, as exporters do.
    fn stripped(clip: &Clip) -> Clip {
        let mut clip = clip.clone();
        let (start, duration) = (clip.start(), clip.duration());
        for channel in clip.channels.iter_mut().filter(|channel| channel.property == Property::Translation) {
            let first = Vec3::from_slice(&channel.values);
            let travel = Vec3::from_slice(&channel.values[channel.values.len() - 3..]) - first;
            for (key, time) in channel.values.chunks_mut(3).zip(channel.times.iter()) {
                (Vec3::from_slice(key) - travel * (time - start) / duration).write_to_slice(key);
            }
        }
        clip
    }

    fn measure(character: &Character, clip: &Clip) -> Stride {
        let body = detect(character, &[clip], &Default::default()).unwrap();
        Strider::new(character, &body, &[clip]).measure(clip)
    }

    #[test]
    fn known_strides_are_found_travelling_and_in_place_in_any_disguise() {
        for motion in [Move::Walk, Move::Run, Move::Left, Move::Right, Move::Back] {
            let (truth, mut character) = (motion.truth(), actor().character);
            let mut clips = [motion.clip(), stripped(&motion.clip())];
            disguise::turn(&mut character, &mut clips, Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
            disguise::all(&mut character, &mut clips, 2);
            for (clip, travels) in clips.iter().zip([true, false]) {
                let Stride { facts, confidence, .. } = measure(&character, clip);
                let case = format!("{motion:?}: {facts:?}, confidence {confidence}");
                assert!((facts.stride_m / truth.stride_m - 1.0).abs() < 0.01, "{case}");
                assert!(
                    (facts.heading_deg.unwrap() - truth.heading_deg.unwrap()).to_radians().cos() > 0.999,
                    "{case}"
                );
                assert!(facts.travels == travels && facts.cycles == 1.0 && confidence > 0.7, "{case}");
            }
        }
    }

    #[test]
    fn standing_and_jumping_are_no_gait() {
        for motion in [Move::Idle, Move::Jump] {
            let Stride { facts, confidence, .. } = measure(&actor().character, &motion.clip());
            assert_eq!((facts.stride_m, confidence), (0.0, 0.0), "{motion:?}");
        }
    }

    #[test]
    fn sliding_feet_lower_the_confidence() {
        let mut clip = Move::Walk.clip();
        let hips =
            clip.channels.iter_mut().find(|channel| channel.property == Property::Translation).unwrap();
        hips.values.chunks_mut(3).for_each(|key| key[2] *= 1.15);
        assert!(measure(&actor().character, &clip).confidence < 0.6);
    }

    #[test]
    fn one_cycle_that_is_no_loop_keeps_its_stride() {
        let (actor, mut clip) = (actor(), Move::Run.clip());
        let head = clip.channels.iter_mut().find(|channel| channel.node == actor.roles[&Role::Head]).unwrap();
        for (key, time) in head.values.chunks_mut(4).zip(head.times.iter()) {
            Quat::from_rotation_y(1.5 * time).write_to_slice(key);
        }
        let facts = measure(&actor.character, &clip).facts;
        assert!(
            !facts.looping && (facts.stride_m / Move::Run.truth().stride_m - 1.0).abs() < 0.01,
            "{facts:?}"
        );
    }

    #[test]
    fn raw_mocap_in_place_is_within_five_percent_of_its_travel() {
        let Some(corpus) = crate::testing::corpus() else { return };
        for file in [
            "cmu-bvh/02_01.bvh",
            "mass-bvh/walk.bvh",
            "ozz-pab/walk.fbx",
            "ozz-pab/jog.fbx",
            "ozz-pab/run.fbx",
        ] {
            let found = load::select(&[corpus.join(file).display().to_string()], Detail::Shape).unwrap();
            let (character, clip) = (&found.assets[0].character, &found.picks[0].clip);
            let (truth, held) = (measure(character, clip).facts, measure(character, &stripped(clip)).facts);
            let error = held.stride_m / truth.stride_m - 1.0;
            println!("{file}: {:+.1}%", 100.0 * error);
            assert!(truth.travels && !held.travels && error.abs() < 0.05, "{file}: {error}");
        }
    }
}
