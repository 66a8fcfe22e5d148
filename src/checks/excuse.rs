//! Whether a failure came with the source clip. That takes the same measure on both sides, and the same limb and time.

use serde_json::{Map, Value, json};

use super::motion::whole_anatomy;
use super::report::{Checks, Excuse, Outcome, Reading};
use super::{Blame, Case, Check, Finding, Flaw, Limit, Measure, Origin};
use crate::measure::anatomy::BodyPart;
use crate::rig::{Bone, Clip, Role};

/// The sections of a clip's facts that hold, by check, the figure of each flaw that came with its source, and where
/// that is: `[node, first second, last second]`.
const FIGURES: &str = "inherited";
const PLACES: &str = "inherited_at";
/// Other proportions make the same flaw this much larger or smaller.
pub(super) const SAME_FLAW: f32 = 1.25;
/// Keys read back from a file give the same figure to within this factor.
const SAME_KEYS: f32 = 1.02;
/// Seconds.
const SAME_TIME: f32 = 0.1;

/// Excuses a failure, or else moves it to the worst flaw that the source does not explain.
pub(super) fn apply<'a>(
    check: &Check,
    case: &Case,
    reading: &mut Reading,
    source: impl FnOnce() -> Option<&'a Case<'a>>,
) {
    let excusable = match (check.blame, case.origin) {
        (Blame::Source, _) => true,
        (Blame::SourceUnlessPlanted | Blame::Copied, Origin::Copied) => !case.is_planted(),
        (Blame::SourceUnlessPlanted, _) => case.is_unsolved(),
        _ => false,
    };
    let Some(figure) = reading.figure.filter(|_| excusable && reading.result == Outcome::Fail) else {
        return;
    };
    let explains = |before: f32, slack: f32| match check.limit {
        Limit::AtMost(_) => figure <= before * slack,
        Limit::AtLeast(_) => before < reading.limit,
    };
    // A mean has no one place, and the floor is met by other vertices on another mesh.
    let flaws = if check.blame == Blame::Source { &reading.evidence.flaws[..] } else { &[] };
    let (is_as_bad, unexplained): (_, Vec<_>) = match (case.origin, check.measure) {
        (Origin::Copied, _) => (true, Vec::new()),
        (Origin::Unknown, _) => {
            let stored = case.section(FIGURES).and_then(|figures| figures[check.id].as_f64());
            let Some(stored) = stored.filter(|_| check.blame == Blame::Source) else { return };
            let places = case.section(PLACES).and_then(|places| places[check.id].as_array());
            // Earlier versions stored no places.
            let is_new = |flaw: &&Flaw| {
                flaw.value > SAME_KEYS * reading.limit
                    && places.is_some_and(|all| !all.iter().any(|p| covers(p, flaw)))
            };
            (explains(stored as f32, SAME_KEYS), flaws.iter().filter(is_new).collect())
        }
        (origin, Measure::Clip(measure)) => {
            let Some(source) = source() else { return };
            let Finding::Measured(before) = measure(source) else { return };
            let mut theirs: Vec<_> =
                before.flaws.iter().map(|flaw| (part(source, flaw.node), flaw)).collect();
            theirs.sort_by(|a, b| a.1.time_s.total_cmp(&b.1.time_s));
            // An edit may have moved a flaw in time, or mirrored it.
            let is_edited = matches!(origin, Origin::Edited(_));
            let is_new = |flaw: &&Flaw| {
                let (own, reach) = (part(case, flaw.node), if is_edited { f32::INFINITY } else { SAME_TIME });
                let first = theirs.partition_point(|(_, other)| other.time_s < flaw.time_s - reach);
                !theirs[first..].iter().take_while(|(_, other)| other.time_s <= flaw.time_s + reach).any(
                    |(part, other)| {
                        (*part == own || is_edited && part.map(mirrored) == own)
                            && flaw.absolute <= other.absolute * SAME_FLAW
                    },
                )
            };
            (!flaws.is_empty() || explains(before.value, SAME_FLAW), flaws.iter().filter(is_new).collect())
        }
        (_, Measure::File(_)) => return,
    };
    match unexplained.into_iter().max_by(|a, b| a.value.total_cmp(&b.value)).copied() {
        None => reading.excuse = is_as_bad.then_some(Excuse::Source),
        Some(flaw) if flaw.value < figure => {
            (reading.figure, reading.time_s) = (Some(flaw.value), Some(flaw.time_s));
            (reading.joint, reading.evidence.node) = (Some(case.label(flaw.node)), Some(flaw.node));
        }
        Some(_) => {}
    }
}

/// The chain that a node is in or rides on: the spine, the neck or a limb. A joint passes its turn on to those after it.
fn part(case: &Case, node: usize) -> Option<BodyPart> {
    let anatomy = whole_anatomy(case.subject, case.body?);
    let segment = |node: usize| anatomy.segments.iter().find(|segment| segment.node == node);
    Some(match case.character.skeleton.lineage(node).find_map(segment)?.part {
        BodyPart::Spine(_) => BodyPart::Spine(0),
        BodyPart::Neck(_) => BodyPart::Neck(0),
        BodyPart::Role(Role::LowerArm(side) | Role::Hand(side)) => BodyPart::Role(Role::UpperArm(side)),
        BodyPart::Role(role) if let Some((leg, _)) = role.leg() => BodyPart::Role(leg.role(Bone::Upper)),
        BodyPart::Appendage(role, _) => BodyPart::Role(role),
        part => part,
    })
}

fn mirrored(part: BodyPart) -> BodyPart {
    if let BodyPart::Role(role) = part { BodyPart::Role(role.mirrored()) } else { part }
}

fn covers(place: &Value, flaw: &Flaw) -> bool {
    let second = |at: usize| place[at].as_f64().unwrap_or(f64::NAN) as f32;
    place[0].as_u64() == Some(flaw.node as u64)
        && (second(1) - SAME_TIME..=second(2) + SAME_TIME).contains(&flaw.time_s)
}

/// Each node's flaws, joined where they follow one another.
fn places(flaws: &[Flaw]) -> Value {
    let mut flaws = flaws.to_vec();
    flaws.sort_by(|a, b| a.node.cmp(&b.node).then(a.time_s.total_cmp(&b.time_s)));
    let second = |flaw: &Flaw| (f64::from(flaw.time_s) * 100.0).round() / 100.0;
    let runs = flaws.chunk_by(|a, b| a.node == b.node && b.time_s - a.time_s <= 2.0 * SAME_TIME);
    runs.map(|run| json!([run[0].node, second(&run[0]), second(&run[run.len() - 1])])).collect()
}

impl Checks {
    /// Stores the sources' flaws in the facts of the clips that were checked, where `check` will look for them.
    pub(crate) fn record(&self, clips: &mut [Clip]) {
        for (index, clip) in clips.iter_mut().enumerate() {
            let Some(facts) = &mut clip.facts else { continue };
            let (mut figures, mut all_places) = (Map::new(), Map::new());
            for (check, result) in
                super::all().zip(&self.checks).filter(|(check, _)| check.blame == Blame::Source)
            {
                let Some(reading) = result.clips.get(index).filter(|reading| reading.excuse.is_some()) else {
                    continue;
                };
                let Some(figure) = reading.figure else { continue };
                figures.insert(check.id.to_owned(), ((f64::from(figure) * 1e3).ceil() / 1e3).into());
                if !reading.evidence.flaws.is_empty() {
                    all_places.insert(check.id.to_owned(), places(&reading.evidence.flaws));
                }
            }
            for (name, section) in [(FIGURES, figures), (PLACES, all_places)] {
                if section.is_empty() {
                    facts.more.remove(name);
                } else {
                    facts.more.insert(name.to_owned(), section.into());
                }
            }
        }
    }
}
