//! The pipeline from canonical motion to keys on one character: retarget, set goals, solve, move the root, bake.

use super::bake::Baker;
use super::fingers::{self, Fingers};
use super::root::{self, RootMotion};
use super::sequence::PoseSequence;
use super::spring::bake::{Pressed, SpringLegs, Sprung};
use super::spring::curve::Curve;
use super::{goals, stride};
use crate::body::target_rig::TargetRig;
use crate::body::{BodyModel, ChainRole};
use crate::measure::anatomy::Limb;
use crate::measure::canonical::CanonicalMotion;
use crate::measure::footfalls::Ground;
use crate::rig::rotations::angle_between;
use crate::rig::{Clip, Property, Side, props};
use crate::solve::{Goals, Motion, Solver, Unmet};

/// An arm that the solver turns by more than this (rad) counts as moved.
const MOVED: f32 = 0.03;

/// All that is worked out once for a character, whatever the clip.
pub(crate) struct Retargeter<'a> {
    pub target_rig: &'a TargetRig<'a>,
    /// `None` leaves every joint where the source's rotations put it.
    pub solver: Option<Solver<'a>>,
    plants: bool,
    springs: Option<&'a SpringLegs>,
    grips: Vec<Fingers>,
    baker: Baker<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct Settings<'a, 'b> {
    /// Without it nothing is solved, except that baked springs keep the body on top of the floor.
    pub plants: bool,
    pub springs: Option<&'a SpringLegs>,
    /// Meshes that do not count, by index.
    pub ignored: &'b [usize],
    /// What the character's own clips animate.
    pub keyed: &'b [(usize, Property)],
}

impl Default for Settings<'_, '_> {
    fn default() -> Self {
        Self { plants: true, springs: None, ignored: &[], keyed: &[] }
    }
}

/// One clip to make.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub name: &'a str,
    pub canonical: &'a CanonicalMotion,
    /// The seconds that it is to last. Contacts are found at the source's own pace.
    pub duration: f32,
    pub root: RootMotion,
    /// Whether the source was made for this very rig.
    pub is_own: bool,
    /// When the springs are pressed, if there are any.
    pub curve: &'a Curve,
}

pub(crate) struct Retargeted {
    pub clip: Clip,
    /// Each with its time in seconds.
    pub unmet: Vec<(Unmet, f32)>,
    /// Phrases about the clip.
    pub notes: Vec<String>,
}

/// Poses that meet their goals.
pub(crate) struct Solved {
    pub sequence: PoseSequence,
    pub goals: Option<Goals>,
    unmet: Vec<Unmet>,
    arms_moved: bool,
    sprung: Option<Sprung>,
}

impl<'a> Request<'a> {
    pub fn new(name: &'a str, canonical: &'a CanonicalMotion) -> Self {
        let duration = canonical.timeline.duration;
        Self { name, canonical, duration, root: RootMotion::Keep, is_own: false, curve: &Curve::Landings }
    }
}

impl<'a> Retargeter<'a> {
    pub fn new(target_rig: &'a TargetRig<'a>, settings: Settings<'a, '_>) -> Self {
        let Settings { plants, springs, ignored, keyed } = settings;
        let coils = springs.map(|springs| springs.coils(target_rig)).unwrap_or_default();
        let props = props::find(target_rig.character, Some(target_rig.body));
        let solver = || {
            let mut model = BodyModel::new(target_rig, &props, ignored);
            model.pairs.retain(|_| plants);
            Solver::new(model, &coils)
        };
        let (solver, baker) =
            rayon::join(|| (plants || !coils.is_empty()).then(solver), || Baker::new(target_rig, keyed));
        Self {
            target_rig,
            solver,
            plants,
            springs,
            grips: fingers::grips(target_rig, &props, ignored),
            baker,
        }
    }

    pub fn convert(&self, request: Request) -> Retargeted {
        let Solved { mut sequence, unmet, arms_moved, sprung, .. } = self.solve(request);
        root::apply(self.target_rig, &mut sequence, request.root);
        let mut clip = self.clip(request.name, &sequence, &[]);
        let facts = clip.facts.get_or_insert_default();
        facts.more.extend(arms_moved.then(|| ("arms_moved".to_owned(), true.into())));
        let notes = sprung.map(|sprung| sprung.store(facts)).unwrap_or_default();
        let unmet = unmet.into_iter().map(|unmet| (unmet, sequence.timeline.time(unmet.frame))).collect();
        Retargeted { clip, unmet, notes }
    }

    pub fn solve(&self, request: Request) -> Solved {
        let (rig, canonical) = (self.target_rig, request.canonical);
        let ground = Ground::find(canonical);
        let mut sequence = PoseSequence::new(rig, canonical, &ground);
        for grip in &self.grips {
            sequence.poses.iter_mut().for_each(|pose| grip.write(rig, pose, 1.0));
        }
        self.springs.inspect(|legs| legs.shorten(rig, &mut sequence, canonical));
        let (mut goals, mut unmet, mut arms_moved) = (None, Vec::new(), false);
        if let Some(solver) = &self.solver {
            let (model, locks) = (&solver.model, self.locks_feet());
            if self.plants {
                stride::fit(model, &mut sequence, &ground, locks);
            }
            let (acted, set) =
                (sequence.poses.clone(), goals::of(model, &sequence, canonical, &ground, locks));
            let set = Goals { is_own: request.is_own, meeting: set.meeting.filter(|_| self.plants), ..set };
            unmet = solver.solve(&mut sequence.poses, goals.insert(set));
            sequence.planted = locks && ground.solid && ground.is_touched();
            let arms = model.chains.iter().filter(|chain| chain.role == ChainRole::Arm);
            arms_moved = arms.flat_map(|arm| arm.links.iter().take(2).flatten()).any(|link| {
                let mut frames = acted.iter().zip(&sequence.poses);
                frames.any(|(a, b)| angle_between(a.rotations[link.joint], b.rotations[link.joint]) > MOVED)
            });
        }
        let down = goals.as_ref().map_or_else(|| vec![0.0; sequence.poses.len()], |goals| goals.down.clone());
        let pressed =
            self.springs.map(|legs| legs.press(rig, &mut sequence, request.curve, request.duration, &down));
        if let (Some(solver), Some(goals)) = (&self.solver, &goals)
            && pressed.as_ref().is_some_and(Pressed::is_lowered)
        {
            unmet = solver.solve(&mut sequence.poses, &Goals { held: vec![Motion::Rise], ..goals.clone() });
        }
        sequence.last(request.duration);
        let sprung = self.springs.zip(pressed).map(|(legs, pressed)| legs.measure(rig, &sequence, pressed));
        Solved { sequence, goals, unmet, arms_moved, sprung }
    }

    /// Whether the legs can hold a foot still. Without knees or springs they only stay on top of the floor.
    pub fn locks_feet(&self) -> bool {
        let has_legs = Side::BOTH.into_iter().all(|side| self.target_rig.limb(Limb::leg(side)).is_some());
        self.plants && (has_legs || self.springs.is_some_and(|legs| legs.bakes))
    }

    /// Bakes poses into keys, with their facts. `exact` lists frames that must stay keys.
    pub fn clip(&self, name: &str, sequence: &PoseSequence, exact: &[usize]) -> Clip {
        Clip {
            name: name.to_owned(),
            channels: self.baker.bake(sequence, exact),
            facts: Some(sequence.facts(self.target_rig)),
        }
    }
}
