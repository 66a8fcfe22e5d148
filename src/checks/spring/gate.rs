//! The locomotion gate: idle, walk, run and jump, each over flat ground, a slope and a step.

use std::sync::Arc;

use rayon::prelude::*;

use super::super::motion::NO_BODY;
use super::super::{Blame, Check, Fault, Figure, Finding, Limit, Measure, Mutant, Subject};
use super::course::{Course, Ground, Lap};
use super::legs;
use super::terms::{Gait, Terms};
use crate::measure::facts;
use crate::motion::spring::section::{self, Section};
use crate::rig::facts::{ClipFacts, Footfall};
use crate::rig::props::Holding;
use crate::rig::surface::Surface;
use crate::rig::{Body, Clip, Side};

pub(super) const SPEED: Check = Check {
    id: "gate-speed",
    unit: "%",
    limit: Limit::AtMost(3.0),
    blame: Blame::Ours,
    measure: Measure::File(|subject| of_speeds(subject, "goes at", |lap| (lap.speed, lap.wanted))),
    advice: "ask for a speed within half and twice the clip's own, or retime the clip",
    fault: Fault {
        name: "a clip that travels 20% farther than it says",
        plant: |mutant| drift(mutant, false),
    },
    more_faults: &[],
};

pub(super) const STRIDE: Check = Check {
    id: "gate-stride",
    measure: Measure::File(|subject| {
        of_speeds(subject, "steps as if at", |lap| (lap.speed - lap.slide, lap.speed))
    }),
    advice: "fit the stride to these legs",
    fault: Fault { name: "a stored speed that is 20% too high", plant: |mutant| drift(mutant, true) },
    ..SPEED
};

pub(super) const JUMP: Check = Check {
    id: "gate-jump",
    unit: "cm",
    limit: Limit::AtLeast(5.0),
    blame: Blame::Ours,
    measure: Measure::File(of_jump),
    advice: "name a clip that holds the whole jump, from take-off to landing, as `jump` under [gate]",
    fault: Fault { name: "a jump that never leaves the ground", plant: freeze },
    more_faults: &[Fault { name: "a jump that never lands", plant: |mutant| lift(mutant, 25.0) }],
};

pub(super) const DEPTH: Check = Check {
    id: "gate-depth",
    limit: Limit::AtMost(0.1),
    measure: Measure::File(|subject| worst(subject, |lap| &lap.depth)),
    advice: "keep the feet out of the ground, and declare spring legs in a rig file",
    fault: Fault { name: "a body 8 cm too low", plant: |mutant| lift(mutant, -8.0) },
    more_faults: &[],
    ..JUMP
};

pub(super) const CONTACT: Check = Check {
    id: "gate-contact",
    measure: Measure::File(|subject| worst(subject, |lap| &lap.hover)),
    advice: "hold the standing feet on the ground; if only the step fails, these legs need a lower `step_cm`",
    fault: Fault { name: "a body 3 cm too high", plant: |mutant| lift(mutant, 3.0) },
    ..DEPTH
};

pub(super) const POPS: Check = Check {
    id: "gate-pops",
    limit: Limit::AtMost(super::course::POPS[1]),
    measure: Measure::File(|subject| worst(subject, |lap| &lap.pop)),
    advice: "check the clip's footfalls with `clipwright sheet`: a foot rises for a step only while it swings",
    fault: Fault { name: "footfalls that say the feet never lift", plant: never_lift },
    ..DEPTH
};

struct Run {
    gait: Gait,
    ground: Ground,
    clip: String,
    lap: Lap,
}

impl Run {
    fn figure(&self, figure: Figure, what: &str) -> Figure {
        let ground = ["flat ground", "the slope", "the step"][self.ground as usize];
        Figure { clip: Some(self.clip.clone()), ..figure }.with(format!("on {ground}{what}"))
    }
}

fn facts_of(subject: &Subject, clip: &Clip) -> ClipFacts {
    clip.facts.clone().unwrap_or_else(|| facts(subject.character, subject.body, clip))
}

fn runs(subject: &Subject) -> Result<Arc<Vec<Run>>, Finding> {
    let table =
        subject.criteria.gate.as_ref().ok_or(Finding::NotApplicable("the criteria have no [gate]"))?;
    let body = subject.body.ok_or(NO_BODY)?;
    Result::clone(&subject.shared(|| drive(subject, body, table).map(Arc::new))).map_err(Finding::Unevaluated)
}

fn drive(subject: &Subject, body: &Body, table: &toml::Table) -> Result<Vec<Run>, String> {
    let (character, skeleton, terms) = (subject.character, &subject.character.skeleton, Terms::read(table)?);
    let held = Holding::find(character, body).vertices;
    let on_rig = |node: usize| skeleton.lineage(node).any(|above| skeleton.nodes[above].is_joint);
    let on_rig: Vec<_> = (0..skeleton.len()).map(on_rig).collect();
    let surface = Surface::new(character, |mesh, vertex, owner| {
        on_rig[owner] && !held[mesh][vertex] && !subject.ignored.contains(&mesh)
    });
    if surface.is_empty() {
        return Err("there is no mesh on the skeleton".to_owned());
    }
    let mut runs = Vec::new();
    for gait in Gait::ALL {
        let Some(clip) = terms.clip(gait, subject.clips)?.map(|index| &subject.clips[index]) else {
            continue;
        };
        let facts = facts_of(subject, clip);
        if matches!(gait, Gait::Walk | Gait::Run) && (facts.speed_m_s <= 0.0 || facts.footfalls.is_empty()) {
            return Err(format!("the {}, \"{}\", takes no steps", gait.name(), clip.name));
        }
        let section = Section::read(&facts)
            .transpose()
            .map_err(|why| format!("the springs of \"{}\" {why}", clip.name))?;
        let (section, metre) = (section.as_ref(), 100.0 * body.cm());
        let legs = legs(subject, body, section)?;
        let course = Course {
            skeleton,
            legs: &legs,
            surface: &surface,
            terms: &terms,
            gait,
            clip,
            facts: &facts,
            section,
            metre,
        };
        let run = |ground| Run { gait, ground, clip: clip.name.clone(), lap: course.drive(ground) };
        runs.par_extend([Ground::Flat, Ground::Slope, Ground::Step].into_par_iter().map(run));
    }
    if runs.is_empty() {
        return Err("no clip is called idle, walk, run or jump: name them under [gate]".to_owned());
    }
    Ok(runs)
}

fn highest(figures: impl Iterator<Item = Figure>) -> Option<Figure> {
    figures.reduce(|worst, next| if next.value > worst.value || next.value.is_nan() { next } else { worst })
}

fn worst(subject: &Subject, figure: fn(&Lap) -> &Figure) -> Finding {
    let runs = match runs(subject) {
        Ok(runs) => runs,
        Err(finding) => return finding,
    };
    let of_run = |run: &Run| {
        let raised =
            format!(", where a leg at its shortest raises the pelvis by up to {:.1} cm", run.lap.raised);
        run.figure(figure(&run.lap).clone(), if run.lap.raised > 0.1 { &raised } else { "" })
    };
    let absent: Vec<_> = Gait::ALL
        .into_iter()
        .filter(|&gait| runs.iter().all(|run| run.gait != gait))
        .map(Gait::name)
        .collect();
    let mut worst = highest(runs.iter().map(of_run)).unwrap_or_default();
    if !absent.is_empty() {
        worst.detail = worst.detail.map(|detail| format!("{detail}; there is no {}", absent.join(" or ")));
    }
    worst.into()
}

/// How far one speed is from another, on flat ground.
fn of_speeds(subject: &Subject, verb: &str, speeds: fn(&Lap) -> (f32, f32)) -> Finding {
    let of_run = |run: &Run| {
        let (got, wanted) = speeds(&run.lap);
        run.figure(
            Figure::new(100.0 * (got / wanted - 1.0).abs()),
            &format!(" it {verb} {got:.2} m/s, for {wanted:.2}"),
        )
    };
    let counts = |run: &&Run| run.ground == Ground::Flat && matches!(run.gait, Gait::Walk | Gait::Run);
    match runs(subject).map(|runs| highest(runs.iter().filter(counts).map(of_run))) {
        Ok(figure) => figure.map_or(Finding::NotApplicable("there is no walk or run"), Finding::from),
        Err(finding) => finding,
    }
}

/// The height of the lowest jump. One that does not land has none.
fn of_jump(subject: &Subject) -> Finding {
    let of_run = |run: &Run| match run.lap.lands {
        true => run.figure(Figure::new(run.lap.rise), ""),
        false => run.figure(Figure::new(0.0), " it never lands"),
    };
    let lowest = |runs: Arc<Vec<Run>>| {
        runs.iter()
            .filter(|run| run.gait == Gait::Jump)
            .map(of_run)
            .min_by(|a, b| a.value.total_cmp(&b.value))
    };
    match runs(subject).map(lowest) {
        Ok(figure) => figure.map_or(Finding::NotApplicable("there is no jump"), Finding::from),
        Err(finding) => finding,
    }
}

/// Changes the facts that the gate goes by, in every clip.
fn edit_facts(mutant: &mut Mutant, change: impl Fn(&mut ClipFacts, f32)) {
    let original = mutant.original;
    for clip in mutant.clips.to_mut() {
        let mut facts = facts_of(original, clip);
        change(&mut facts, clip.duration());
        clip.facts = Some(facts);
    }
}

/// The passes that would mend it are left out too.
fn lift(mutant: &mut Mutant, cm: f32) {
    let Some(body) = mutant.original.body else { return };
    edit_facts(mutant, |facts, _| drop(facts.more.remove(section::NAME)));
    mutant.shift(|_| body.up * cm * body.cm());
}

/// Adds a fifth to the travel of the walk, or else the run. If the facts `say` so, only the feet give it away.
fn drift(mutant: &mut Mutant, say: bool) {
    let (Some(body), Ok(runs)) = (mutant.original.body, runs(mutant.original)) else { return };
    let name = runs.iter().find(|run| matches!(run.gait, Gait::Walk | Gait::Run)).map(|run| &run.clip);
    let Some(clip) = mutant.original.clips.iter().find(|clip| Some(&clip.name) == name) else { return };
    let facts = facts_of(mutant.original, clip);
    let (extra, (sin, cos)) =
        (0.2 * facts.speed_m_s, facts.heading_deg.unwrap_or(0.0).to_radians().sin_cos());
    edit_facts(mutant, |facts, _| facts.speed_m_s += if say { extra } else { 0.0 });
    if facts.travels || !say {
        mutant.shift(|time| (body.left() * sin + body.forward * cos) * extra * time);
    }
}

fn freeze(mutant: &mut Mutant) {
    edit_facts(mutant, |facts, _| facts.speed_m_s *= 0.01);
    for channel in mutant.clips.to_mut().iter_mut().flat_map(|clip| &mut clip.channels) {
        let (key, count) = (channel.values.len() / channel.times.len(), channel.times.len());
        channel.values = channel.values[..key].repeat(count);
    }
}

fn never_lift(mutant: &mut Mutant) {
    edit_facts(mutant, |facts, end_s| {
        facts.footfalls = Side::BOTH.map(|foot| Footfall { foot, pair: 0, start_s: 0.0, end_s }).to_vec();
    });
}
