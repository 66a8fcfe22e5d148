//! The pipeline from canonical motion to keys on one character: retarget, set goals, solve, move the root, add
//! secondary motion, bake.

use super::bake::Baker;
use super::contact::two_handed;
use super::fingers::{self, Fingers};
use super::root::{self, RootMotion};
use super::secondary::{Secondary, Strand};
use super::sequence::PoseSequence;
use super::spring::bake::{Pressed, SpringLegs, Sprung};
use super::spring::curve::Curve;
use super::{goals, stride};
use crate::body::target_rig::TargetRig;
use crate::body::{BodyModel, ChainRole};
use crate::measure::canonical::CanonicalMotion;
use crate::measure::footfalls::Ground;
use crate::rig::equipment::Slot;
use crate::rig::props::Prop;
use crate::rig::rotations::angle_between;
use crate::rig::{Clip, Property, props};
use crate::solve::{Goals, Motion, Solver, Unmet};

/// An arm that the solver turns by more than this (rad) counts as moved.
const MOVED: f32 = 0.03;

/// All that is worked out once for a character, whatever the clip.
pub(crate) struct Retargeter<'a> {
    pub target_rig: &'a TargetRig<'a>,
    /// `None` leaves every joint where the source's rotations put it.
    pub solver: Option<Solver<'a>>,
    pub props: Vec<Prop>,
    /// The one of them that both hands hold.
    two_handed: Option<usize>,
    secondary: Option<Secondary>,
    plants: bool,
    springs: Option<&'a SpringLegs>,
    pub(super) grips: Vec<Fingers>,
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
    /// What has secondary motion, and whether it swings or only gives way.
    pub strands: &'b [Strand],
    pub swings: bool,
}

impl Default for Settings<'_, '_> {
    fn default() -> Self {
        Self { plants: true, springs: None, ignored: &[], keyed: &[], strands: &[], swings: false }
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
    /// Whether the second hand stays on a two-handed prop.
    pub grips_with_both: bool,
}

#[derive(serde::Serialize, serde::Deserialize)]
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
        Self {
            name,
            canonical,
            duration,
            root: RootMotion::Keep,
            is_own: false,
            curve: &Curve::Landings,
            grips_with_both: true,
        }
    }
}

impl<'a> Retargeter<'a> {
    pub fn new(target_rig: &'a TargetRig<'a>, settings: Settings<'a, '_>) -> Self {
        let Settings { plants, springs, ignored, keyed, strands, swings } = settings;
        let coils = springs.map(|springs| springs.coils(target_rig)).unwrap_or_default();
        let props = props::find(target_rig.character, Some(target_rig.body));
        let solver = || {
            let mut model = BodyModel::new(target_rig, &props, ignored);
            model.pairs.retain(|_| plants);
            Solver::new(model, &coils)
        };
        let (solver, baker) =
            rayon::join(|| (plants || !coils.is_empty()).then(solver), || Baker::new(target_rig, keyed));
        let secondary = solver.as_ref().map(|solver| Secondary::new(&solver.model, strands, swings));
        let two_handed = props.iter().position(|prop| {
            let slot = target_rig.character.equipped(prop.node).map(|equipment| equipment.slot);
            slot == Some(Slot::BothHands) && !ignored.contains(&prop.vertices[0].0)
        });
        let grips = fingers::grips(target_rig, &props, ignored);
        Self { target_rig, solver, props, two_handed, secondary, plants, springs, grips, baker }
    }

    pub fn convert(&self, request: Request) -> Retargeted {
        self.finish(request, self.solve(request))
    }

    /// Makes the clip of solved poses.
    pub fn finish(&self, request: Request, solved: Solved) -> Retargeted {
        let Solved { mut sequence, mut unmet, arms_moved, sprung, .. } = solved;
        root::apply(self.target_rig, &mut sequence, request.root);
        self.follow_through(&mut sequence).into_iter().for_each(|miss| miss.keep_if_worst(&mut unmet));
        let mut clip = self.clip(request.name, &sequence, &[]);
        let facts = clip.facts.get_or_insert_default();
        facts.more.extend(arms_moved.then(|| ("arms_moved".to_owned(), true.into())));
        let notes = sprung.map(|sprung| sprung.store(facts)).unwrap_or_default();
        let unmet = unmet.into_iter().map(|unmet| (unmet, sequence.timeline.time(unmet.frame))).collect();
        Retargeted { clip, unmet, notes }
    }

    /// Adds secondary motion to poses that are otherwise final.
    pub fn follow_through(&self, sequence: &mut PoseSequence) -> Vec<Unmet> {
        self.secondary.as_ref().map(|own| own.apply(self.target_rig, sequence)).unwrap_or_default()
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
            let goals = goals.insert(set);
            unmet = solver.solve(&mut sequence.poses, goals);
            if let Some(prop) = self.two_handed.filter(|_| request.grips_with_both) {
                unmet = two_handed::hold(solver, &self.props, &self.props[prop], &mut sequence, goals)
                    .unwrap_or(unmet);
            }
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
        let body = self.target_rig.body;
        let has_legs = body.plan.legs().all(|leg| body.is_jointed(leg));
        self.plants && (has_legs || self.springs.is_some_and(|legs| legs.bakes))
    }

    /// Bakes poses into keys, with their facts. `exact` lists frames that must stay keys.
    pub fn clip(&self, name: &str, sequence: &PoseSequence, exact: &[usize]) -> Clip {
        Clip {
            name: name.to_owned(),
            channels: self.baker.bake(sequence, exact),
            facts: Some(sequence.facts(self.target_rig)),
            ..Clip::default()
        }
    }
}
