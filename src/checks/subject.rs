//! What is being checked, and the work that checks share.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::Affine3A;

use super::excuse::SAME_FLAW;
use super::{Check, Company, Figure, Job};
use crate::Result;
use crate::formats::criteria::{Criteria, Rule};
use crate::measure::source_rig::SourceRig;
use crate::rig::{Body, Character, Clip, Sampler, Transform};

/// A character and the terms on which its clips are judged.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub character: &'a Character,
    /// `None` where it has no body that maps.
    pub body: Option<&'a Body>,
    /// Meshes that do not count, by index.
    pub ignored: &'a [usize],
    /// Per mesh and vertex, whether it is a held prop's, if the job has found that already.
    pub held: Option<&'a [Vec<bool>]>,
    pub criteria: &'a Criteria,
    /// The text of the rig file.
    pub rig: Option<&'a str>,
    /// The file that this one was made from.
    pub base: Option<Base<'a>>,
    /// Where the partners of its clips are.
    pub company: Option<Company<'a>>,
    /// Whether the clips were added to a character that was there before, whose own flaws are then only warnings.
    pub added: bool,
    /// Whether to plant every fault as well.
    pub prove: bool,
    /// What the user ran, so that advice names the options that it has.
    pub job: Job,
}

impl<'a> Setup<'a> {
    /// For clips that a job is adding, with the default limits. Set the other fields with `Setup { .., ..setup }`.
    pub fn new(character: &'a Character, body: Option<&'a Body>) -> Self {
        static DEFAULTS: OnceLock<Criteria> = OnceLock::new();
        let criteria = DEFAULTS.get_or_init(Criteria::default);
        Self {
            character,
            body,
            ignored: &[],
            held: None,
            criteria,
            rig: None,
            base: None,
            company: None,
            added: true,
            prove: false,
            job: Job::Add,
        }
    }

    /// A node's name. Optimisers move a mesh to a nameless child of the node that the user knows it by.
    pub fn label(&self, node: usize) -> String {
        let skeleton = &self.character.skeleton;
        let is_stand_in = skeleton.nodes[node].name.is_empty() && !skeleton.nodes[node].is_joint;
        skeleton.label(skeleton.parent(node).filter(|_| is_stand_in).unwrap_or(node))
    }
}

/// The checked file's bytes, and the means to hold them against its base.
#[derive(Clone, Copy)]
pub(crate) struct Base<'a> {
    pub written: &'a [u8],
    /// A sentence for each promise of appending that some bytes break.
    pub broken_promises: &'a (dyn Fn(&[u8]) -> Result<Vec<String>> + Sync),
}

/// Where a clip came from.
#[derive(Clone, Copy, Default)]
pub(crate) enum Origin<'a> {
    #[default]
    Unknown,
    /// Key for key from the same skeleton, so that its flaws are the source's.
    Copied,
    Retargeted(Source<'a>),
    /// Retargeted and then trimmed, mirrored or layered, so that its poses no longer match the source's in time.
    Edited(Source<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub source_rig: &'a SourceRig<'a>,
    pub clip: &'a Clip,
}

/// A character with its clips.
pub(crate) struct Subject<'a> {
    setup: Setup<'a>,
    pub clips: &'a [Clip],
    memo: Memo,
}

impl<'a> Subject<'a> {
    pub fn new(setup: Setup<'a>, clips: &'a [Clip]) -> Self {
        Self { setup, clips, memo: Memo::default() }
    }

    /// Works a value out once per type, however many checks ask for it.
    /// Under a clip's check, `make` must not use rayon: other clips wait for it on the same threads.
    pub fn shared<T: Send + Sync + 'static>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        self.memo.get(make)
    }
}

impl<'a> Deref for Subject<'a> {
    type Target = Setup<'a>;

    fn deref(&self) -> &Setup<'a> {
        &self.setup
    }
}

/// One clip of a subject.
pub(crate) struct Case<'a> {
    pub subject: &'a Subject<'a>,
    pub clip: &'a Clip,
    pub origin: Origin<'a>,
    /// The clip whose name and facts say what this one is meant to be: itself, or for a source, its result.
    pub(super) claimant: &'a Clip,
    memo: Memo,
}

impl<'a> Case<'a> {
    pub fn new(subject: &'a Subject<'a>, clip: &'a Clip, origin: Origin<'a>) -> Self {
        Self { subject, clip, origin, claimant: clip, memo: Memo::default() }
    }

    /// A source clip, to be held to what its `result` claims.
    pub(super) fn of_source(subject: &'a Subject<'a>, clip: &'a Clip, result: &'a Clip) -> Self {
        Self { claimant: result, ..Self::new(subject, clip, Origin::Unknown) }
    }

    pub(super) fn is_source(&self) -> bool {
        !std::ptr::eq(self.claimant, self.clip)
    }

    /// The limit that the criteria set for a check, if they do.
    pub fn set_limit(&self, check: &Check) -> Option<f32> {
        match self.criteria.rule(check.id, Some(&self.claimant.name))? {
            Rule::Limit(limit) => Some(limit),
            Rule::Off => None,
        }
    }

    pub fn limit(&self, check: &Check) -> f32 {
        self.set_limit(check).unwrap_or(check.limit.amount())
    }

    /// A figure of 0 that keeps each flaw: in a source, each that could excuse one in its result.
    pub fn figure(&self, check: &Check) -> Figure {
        let slack = if self.is_source() { SAME_FLAW } else { 1.0 };
        Figure { watched: self.limit(check) / slack, ..Figure::default() }
    }

    /// Works a value out once per type for this clip, however many checks ask for it.
    pub fn shared<T: Send + Sync + 'static>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        self.memo.get(make)
    }

    /// The section of the clip's facts that one feature owns.
    pub fn section(&self, name: &str) -> Option<&'a serde_json::Value> {
        self.clip.facts.as_ref()?.more.get(name)
    }

    pub fn is_planted(&self) -> bool {
        self.clip.facts.as_ref().is_some_and(|facts| facts.planted)
    }

    /// Whether clipwright left feet unplanted that it could have planted, as it does only when told to.
    pub(super) fn is_unsolved(&self) -> bool {
        let facts = self.clip.facts.as_ref();
        facts.is_some_and(|facts| !facts.planted && !facts.footfalls.is_empty())
            && self.body.is_some_and(Body::has_knees)
    }

    /// When the game deals this clip's damage, by the criteria.
    pub fn damage_time_s(&self) -> Option<f32> {
        self.criteria.damage_time_s(&self.clip.name)
    }

    /// The nodes that the criteria or the clip's facts declare to slide.
    pub fn sliding(&self) -> Vec<usize> {
        let skeleton = &self.character.skeleton;
        let named = self.criteria.sliding(&self.clip.name);
        let listed = self.section("sliding").and_then(|list| list.as_array()).map_or(&[][..], Vec::as_slice);
        let slides = |&node: &usize| {
            named.contains(&skeleton.nodes[node].name.as_str())
                || listed.iter().any(|index| index.as_u64() == Some(node as u64))
        };
        (0..skeleton.len()).filter(slides).collect()
    }

    /// Poses `nodes` and their ancestors, and no others.
    pub fn player(&self, nodes: impl IntoIterator<Item = usize>) -> Player<'a> {
        let character = self.subject.character;
        let order = character.skeleton.order_for(nodes);
        let pose = character.skeleton.rest_pose();
        let world = vec![Affine3A::IDENTITY; pose.len()];
        Player { character, sampler: Sampler::only(self.clip, &order), order, pose, world, space: None }
    }
}

impl<'a> Deref for Case<'a> {
    type Target = Setup<'a>;

    fn deref(&self) -> &Setup<'a> {
        self.subject
    }
}

pub(crate) struct Player<'a> {
    character: &'a Character,
    sampler: Sampler<'a>,
    order: Vec<usize>,
    pose: Vec<Transform>,
    world: Vec<Affine3A>,
    space: Option<Affine3A>,
}

impl Player<'_> {
    /// Gives its matrices in the space that `from_character` leads to.
    pub fn in_space(self, from_character: Affine3A) -> Self {
        Self { space: Some(from_character), ..self }
    }

    /// The nodes' matrices, in character space unless told otherwise, `time` seconds after the clip's first key.
    pub fn at(&mut self, time: f32) -> &[Affine3A] {
        self.sampler.sample(time, &mut self.pose);
        self.character.skeleton.update_world(&self.order, &self.pose, &mut self.world);
        if let Some(space) = self.space {
            self.order.iter().for_each(|&node| self.world[node] = space * self.world[node]);
        }
        &self.world
    }
}

type Slot = OnceLock<Arc<dyn Any + Send + Sync>>;

#[derive(Default)]
struct Memo(Mutex<HashMap<TypeId, Arc<Slot>>>);

impl Memo {
    fn get<T: Send + Sync + 'static>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = Arc::clone(slots.entry(TypeId::of::<T>()).or_default());
        drop(slots);
        Arc::clone(slot.get_or_init(|| Arc::new(make()))).downcast().expect("a slot is keyed by its type")
    }
}
