//! Measures every check, holds each figure against its limit, and works out who is to blame.

use std::cell::OnceCell;
use std::sync::Arc;

use rayon::prelude::*;

use super::footing::Hull;
use super::mesh::BodyMesh;
use super::motion::WholeAnatomy;
use super::penetration::Solids;
use super::posing::probes;
use super::report::{CheckResult, Checks, Evidence, Excuse, Outcome, Reading};
use super::{
    Blame, Case, Check, Finding, Known, Limit, Measure, Origin, Setup, Subject, advice, excuse, prove, skin,
};
use crate::formats::criteria::Rule;
use crate::measure::source_rig::SourceRig;
use crate::rig::Clip;

/// Checks `clips`, and proves the checks if `setup` asks for it. `origins` has one entry per clip, or none.
pub(crate) fn run(setup: Setup, clips: &[Clip], origins: &[Origin]) -> Checks {
    Groundwork::lay(setup).run(clips, origins)
}

/// What the checks need of the character alone. A job can lay it while it still makes the clips.
pub(crate) struct Groundwork<'a>(Subject<'a>);

impl<'a> Groundwork<'a> {
    pub fn lay(setup: Setup<'a>) -> Self {
        let subject = Subject::new(setup, &[]);
        // A bare skeleton's anatomy comes from its clips.
        if let Some(body) = setup.body.filter(|_| !setup.character.meshes.is_empty()) {
            let (mesh, _) = rayon::join(|| BodyMesh::shared(&subject, body), || probes(&subject));
            let surfaces = || (Hull::of(&subject, body), skin::Sample::of(&subject, &mesh));
            rayon::join(surfaces, || Solids::of(&subject, &mesh));
        }
        Self(subject)
    }

    pub fn run(self, clips: &[Clip], origins: &[Origin]) -> Checks {
        let known: Vec<_> = clips.iter().map(|_| Known::default()).collect();
        self.resume(clips, &|index| origins.get(index).copied().unwrap_or_default(), &known)
    }

    /// Finds only what each clip's `known` lacks, and adds it there. `origin` is asked only for those clips.
    pub fn resume<'o>(
        self,
        clips: &[Clip],
        origin: &(dyn Fn(usize) -> Origin<'o> + Sync),
        known: &[Known],
    ) -> Checks {
        let mut subject = self.0;
        subject.clips = clips;
        measure_all(&subject, &|index| origin(index), known)
    }
}

fn measure_all<'a>(
    subject: &'a Subject<'a>,
    origin: &(dyn Fn(usize) -> Origin<'a> + Sync),
    known: &[Known],
) -> Checks {
    let (setup, clips) = (**subject, subject.clips);
    let origins: Vec<_> =
        (0..clips.len()).into_par_iter().filter(|&index| !known[index].is_read()).map(origin).collect();
    let sources = source_subjects(&setup, &origins);
    let of_clip = |(index, clip): (usize, _)| {
        known[index].readings(|| read_clip(&Case::new(subject, clip, origin(index)), &sources))
    };
    let by_clip: Vec<_> = clips.par_iter().enumerate().with_max_len(1).map(of_clip).collect();
    let mut by_clip: Vec<_> = by_clip.into_iter().map(Vec::into_iter).collect();

    let result = |check: &'static Check| match check.measure {
        Measure::Clip(_) => summary(check, &setup, by_clip.iter_mut().flat_map(Iterator::next).collect()),
        Measure::File(measure) => {
            let mut reading = judge(check, &setup, None, || measure(subject));
            if reading.result == Outcome::Fail && check.blame == Blame::Character && setup.added {
                reading.excuse = Some(Excuse::Base);
            }
            CheckResult { clips: Vec::new(), ..summary(check, &setup, vec![reading]) }
        }
    };
    let mut checks: Vec<_> = super::all().map(result).collect();
    if setup.prove {
        for (check, result) in super::all().zip(&mut checks) {
            result.proofs = prove::proofs(check, result, subject, origin, known);
        }
    }
    let mut report = Checks { passed: false, checks };
    report.settle();
    report
}

/// One for each file that clips came from. Each stays empty until a failure is held against it.
fn source_subjects<'a>(setup: &Setup<'a>, origins: &[Origin<'a>]) -> Vec<Subject<'a>> {
    let mut subjects = Vec::<Subject>::new();
    for origin in origins {
        let (Origin::Retargeted(source) | Origin::Edited(source)) = origin else { continue };
        let SourceRig { character, body, anatomy, .. } = source.source_rig;
        if subjects.iter().all(|subject| !std::ptr::eq(subject.character, *character)) {
            let subject =
                Subject::new(Setup { criteria: setup.criteria, ..Setup::new(character, Some(body)) }, &[]);
            subject.shared(|| WholeAnatomy(Arc::new(anatomy.clone())));
            subjects.push(subject);
        }
    }
    subjects
}

fn read_clip(case: &Case, sources: &[Subject]) -> Vec<Reading> {
    let source_case = OnceCell::new();
    let source_case = || {
        let (Origin::Retargeted(source) | Origin::Edited(source)) = case.origin else { return None };
        let subject =
            sources.iter().find(|subject| std::ptr::eq(subject.character, source.source_rig.character))?;
        Some(source_case.get_or_init(|| Case::of_source(subject, source.clip, case.clip)))
    };
    let read = |check: &Check| {
        let Measure::Clip(measure) = check.measure else { return None };
        let mut reading = judge(check, case, Some(case.clip), || measure(case));
        excuse::apply(check, case, &mut reading, source_case);
        Some(reading)
    };
    super::all().filter_map(read).collect()
}

/// Measures, unless the criteria turn the check off, and compares.
pub(super) fn judge(
    check: &Check,
    setup: &Setup,
    clip: Option<&Clip>,
    measure: impl FnOnce() -> Finding,
) -> Reading {
    let name = clip.map(|clip| clip.name.as_str());
    let rule = setup.criteria.rule(check.id, name);
    let finding = if rule == Some(Rule::Off) {
        Finding::NotApplicable("turned off in the criteria")
    } else if setup.body.is_some_and(|body| body.plan.is_creature())
        && super::HUMANOID.iter().any(|own| own.id == check.id)
    {
        Finding::NotApplicable("it is no humanoid")
    } else {
        measure()
    };
    let default = check.limit.amount();
    let limit = match (rule, &finding) {
        (Some(Rule::Limit(limit)), _) => limit,
        (_, Finding::Measured(figure)) => figure.limit.unwrap_or(default),
        _ => default,
    };
    let unmeasured = |result, why: String| Reading {
        result,
        figure: None,
        limit,
        clip: name.map(str::to_owned),
        time_s: None,
        joint: None,
        detail: Some(why),
        note: None,
        excuse: None,
        remedy: None,
        evidence: Evidence::default(),
    };
    match finding {
        Finding::NotApplicable(why) => unmeasured(Outcome::NotApplicable, why.to_owned()),
        Finding::Unevaluated(why) => unmeasured(Outcome::CouldNotEvaluate, why),
        Finding::Measured(figure) if !figure.value.is_finite() => unmeasured(
            Outcome::CouldNotEvaluate,
            "the pose collapses or overflows, and gives no figure".to_owned(),
        ),
        Finding::Measured(figure) => {
            let passes = match check.limit {
                Limit::AtMost(_) => figure.value <= limit,
                Limit::AtLeast(_) => figure.value >= limit,
            };
            let flaws = if passes { Vec::new() } else { figure.flaws };
            Reading {
                result: if passes { Outcome::Pass } else { Outcome::Fail },
                figure: Some(figure.value + 0.0),
                limit,
                clip: name.map(str::to_owned).or(figure.clip),
                time_s: figure.time_s,
                joint: figure.node.map(|node| setup.label(node)),
                detail: figure.detail,
                note: figure.note,
                excuse: None,
                remedy: None,
                evidence: Evidence {
                    node: figure.node,
                    flaws,
                    noted: figure.noted,
                    is_prop: figure.is_prop,
                    spare: figure
                        .node
                        .filter(|_| figure.is_prop && !passes)
                        .and_then(|node| spare_mesh(setup, node)),
                    planted: clip
                        .and_then(|clip| clip.facts.as_ref())
                        .filter(|facts| !facts.footfalls.is_empty())
                        .map(|facts| facts.planted),
                },
            }
        }
    }
}

/// The name of a mesh that rides on `node` alone.
fn spare_mesh(setup: &Setup, node: usize) -> Option<String> {
    let character = setup.character;
    let shown = character.meshes.iter().enumerate().filter(|(at, _)| !setup.ignored.contains(at));
    let mut own = shown.map(|(_, mesh)| mesh).filter(|mesh| !mesh.positions.is_empty());
    let mesh =
        own.find(|mesh| (0..mesh.positions.len()).all(|vertex| character.owner(mesh, vertex).0 == node))?;
    Some(setup.label(mesh.node))
}

fn summary(check: &'static Check, setup: &Setup, mut clips: Vec<Reading>) -> CheckResult {
    let at_least = matches!(check.limit, Limit::AtLeast(_));
    for reading in clips.iter_mut().filter(|reading| reading.result == Outcome::Fail && reading.blocks()) {
        reading.remedy = Some(advice::remedy(check, setup.job, reading));
    }
    let mut worst = worst(&clips, at_least)
        .unwrap_or_else(|| judge(check, setup, None, || Finding::NotApplicable("there is no clip")));
    if worst.result == Outcome::NotApplicable {
        (clips, worst.clip) = (Vec::new(), None);
        if setup.criteria.required.iter().any(|id| id == check.id) {
            worst.result = Outcome::CouldNotEvaluate;
            worst.detail = worst.detail.map(|why| format!("the criteria require it, but {why}"));
        }
    }
    let advice = (worst.result == Outcome::Fail).then_some(check.advice);
    CheckResult { id: check.id, unit: check.unit, at_least, worst, advice, clips, proofs: Vec::new() }
}

/// What decides the exit comes first, and then what is farthest past its limit. The first of equals wins.
fn worst(readings: &[Reading], at_least: bool) -> Option<Reading> {
    let fraction = |reading: &Reading| {
        let fraction = reading.figure.unwrap_or(0.0) / reading.limit.max(1e-6);
        if at_least { -fraction } else { fraction }
    };
    let rank = |reading: &Reading| (reading.blocks(), reading.result);
    readings.iter().min_by(|a, b| rank(b).cmp(&rank(a)).then(fraction(b).total_cmp(&fraction(a)))).cloned()
}

impl Checks {
    fn settle(&mut self) {
        self.passed = self.checks.iter().all(|check| !check.worst.blocks() && !check.is_blind());
    }

    /// Adds the results of the clips that the base already had, whose failures are only warnings.
    pub(crate) fn warn_of(&mut self, old: Checks) {
        for (result, old) in self.checks.iter_mut().zip(old.checks) {
            let warning = |reading: Reading| Reading {
                excuse: (reading.result > Outcome::Pass).then_some(Excuse::Base),
                remedy: None,
                ..reading
            };
            let old_clips: Vec<_> = old.clips.into_iter().map(warning).collect();
            // The new clips' figure stays in view unless there is something to warn of.
            let flaw = worst(&old_clips, result.at_least).filter(|reading| reading.excuse.is_some());
            if let Some(flaw) = flaw.filter(|_| result.worst.result <= Outcome::Pass) {
                (result.worst, result.advice) = (flaw, old.advice);
            }
            result.clips.extend(old_clips);
        }
    }

    /// Fails a clip whose keys are so broken that it could not be read.
    pub(crate) fn add_unreadable(&mut self, setup: &Setup, clip: &Clip, cause: &str) {
        let check = &super::keys::CHECK;
        let Some(result) = self.checks.iter_mut().find(|result| result.id == check.id) else { return };
        let mut clips = std::mem::take(&mut result.clips);
        clips.push(judge(check, setup, Some(clip), || super::Figure::new(1.0).with(cause).into()));
        *result = CheckResult { proofs: std::mem::take(&mut result.proofs), ..summary(check, setup, clips) };
        self.settle();
    }
}
