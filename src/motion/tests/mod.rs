//! The way from a source clip to keys, judged on the skinned mesh by plain brute force.

mod body;
mod clips;
mod creatures;
mod crooked;
mod edits;
mod pieces;
mod rigs;

use glam::{Affine3A, Vec3};

use super::retargeter::{Request, Retargeter, Settings};
use super::sequence::PoseSequence;
use crate::body::target_rig::{Rigging, TargetRig};
use crate::measure::canonical::CanonicalMotion;
use crate::measure::source_rig::SourceRig;
use crate::rig::map::{Overrides, detect};
use crate::rig::skinning::Points;
use crate::rig::{Body, Character, Clip, Role, Sampler, Side};
use crate::samples::{Knight, Move, actor};

fn perform_on(source: &Character, clip: &Clip) -> CanonicalMotion {
    let body = detect(source, &[clip], &Overrides::default()).unwrap();
    let mut canonical = SourceRig::new(source, &body, &[clip]).capture(clip);
    if canonical.timeline.looping {
        canonical.close_loop();
    }
    canonical
}

fn perform(which: Move) -> CanonicalMotion {
    perform_on(&actor().character, &which.clip())
}

struct Target {
    character: Character,
    body: Body,
}

impl Target {
    fn new(character: Character) -> Self {
        Self { body: detect(&character, &[], &Overrides::default()).unwrap(), character }
    }

    fn knight() -> Self {
        Self::new(Knight::default().build().character)
    }

    fn make(
        &self,
        canonical: &CanonicalMotion,
        plant: bool,
        rigging: Rigging,
        finish: fn(&TargetRig, &mut PoseSequence),
    ) -> Clip {
        let target_rig = TargetRig::new(&self.character, &self.body, &rigging);
        let retargeter = Retargeter::new(&target_rig, Settings { plants: plant, ..Settings::default() });
        let mut sequence = retargeter.solve(Request::new("clip", canonical)).sequence;
        finish(&target_rig, &mut sequence);
        retargeter.clip("clip", &sequence, &[])
    }

    fn planted(&self, canonical: &CanonicalMotion) -> Clip {
        self.make(canonical, true, Rigging::default(), |_, _| {})
    }

    fn unplanted(&self, canonical: &CanonicalMotion) -> Clip {
        self.make(canonical, false, Rigging::default(), |_, _| {})
    }

    fn world(&self, clip: &Clip, time: f32) -> Vec<Affine3A> {
        let mut pose = self.character.skeleton.rest_pose();
        Sampler::new(clip).sample(time, &mut pose);
        self.character.skeleton.world(&pose)
    }

    /// In centimetres of a 1.8 m body, along the body's own left, up and forward.
    fn standard(&self, point: Vec3) -> Vec3 {
        let body = &self.body;
        Vec3::new(point.dot(body.left()), point.dot(body.up) - body.floor, point.dot(body.forward))
            / body.cm()
    }

    fn place(&self, clip: &Clip, time: f32, role: Role) -> Vec3 {
        self.standard(self.world(clip, time)[self.body.roles[&role]].translation.into())
    }

    fn vertices_under(&self, role: Role) -> Points {
        let (character, mut points) = (&self.character, Points::default());
        for mesh in &character.meshes {
            for vertex in 0..mesh.positions.len() {
                if character.skeleton.is_under(character.owner(mesh, vertex).0, self.body.roles[&role]) {
                    points.push_vertex(character, mesh, vertex);
                }
            }
        }
        points
    }

    /// The deepest sink and the highest hover in cm, and the mean slide in cm/s, mostly between keys.
    fn footing(&self, clip: &Clip) -> [f32; 3] {
        const RATE: f32 = 97.0;
        let facts = clip.facts.as_ref().unwrap();
        let heading = facts.heading_deg.filter(|_| !facts.travels).map(f32::to_radians);
        let ground = heading
            .map_or(Vec3::ZERO, |h| Vec3::new(h.sin(), 0.0, h.cos()) * -facts.speed_m_s / self.body.cm());
        let worlds: Vec<_> =
            (0..=(clip.duration() * RATE) as usize).map(|i| self.world(clip, i as f32 / RATE)).collect();
        let (mut sink, mut hover, mut slides) = (0.0_f32, 0.0_f32, Vec::new());
        for leg in self.body.plan.legs() {
            let points = self.vertices_under(leg.foot());
            let posed: Vec<Vec<_>> =
                worlds.iter().map(|w| points.posed(w).map(|p| self.standard(p.into())).collect()).collect();
            let is_down = |frame: usize| {
                let time = frame as f32 / RATE;
                let mut stays = facts.footfalls.iter().filter(|stay| stay.leg() == leg);
                stays.any(|s| {
                    if s.start_s <= s.end_s {
                        (s.start_s..=s.end_s).contains(&time)
                    } else {
                        time >= s.start_s || time <= s.end_s
                    }
                })
            };
            for (frame, pair) in posed.windows(2).enumerate() {
                let lowest = pair[0].iter().fold(f32::MAX, |low, p| low.min(p.y));
                sink = sink.max(-lowest);
                if is_down(frame) && is_down(frame + 1) {
                    hover = hover.max(lowest);
                    let low = pair[0].iter().zip(&pair[1]).filter(|(p, _)| p.y < lowest + 1.0);
                    slides.push(
                        low.map(|(p, q)| ((*q - *p).with_y(0.0) * RATE).distance(ground))
                            .fold(f32::MAX, f32::min),
                    );
                }
            }
        }
        assert!(slides.len() > 5, "hardly a footfall: {facts:?}");
        [sink, hover, slides.iter().sum::<f32>() / slides.len() as f32]
    }

    #[track_caller]
    fn assert_planted(&self, clip: &Clip) {
        let [sink, hover, slide] = self.footing(clip);
        assert!(sink < 0.3 && hover < 0.5 && slide < 2.0, "sink {sink}, hover {hover}, slide {slide}");
    }

    /// The farthest that a main joint is from the same joint in another result, in cm.
    fn distance(&self, clip: &Clip, other: &Target, theirs: &Clip) -> f32 {
        let roles = Side::BOTH
            .into_iter()
            .flat_map(|s| [Role::LowerLeg(s), Role::Foot(s), Role::LowerArm(s), Role::Hand(s)]);
        let apart = |role, fraction: f32| {
            self.place(clip, fraction * clip.duration(), role).distance(other.place(
                theirs,
                fraction * theirs.duration(),
                role,
            ))
        };
        roles
            .chain([Role::Head])
            .flat_map(|role| [0.0, 0.23, 0.5, 0.81, 1.0].map(|fraction| apart(role, fraction)))
            .fold(0.0, f32::max)
    }
}
