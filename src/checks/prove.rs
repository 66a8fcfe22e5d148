//! Plants each fault of a check in a copy of the asset, and requires the check to fail on it.

use rayon::prelude::*;

use super::known::{Known, Trial};
use super::report::{CheckResult, Outcome, Proof, ProofOutcome, Reading};
use super::run::judge;
use super::{Base, Case, Check, Fault, Measure, Mutant, Origin, Setup, Subject, excuse};

/// One proof per fault and limit, so that a limit that is loose for a single clip shows too.
/// A check that passes nowhere has shown that it can fail, and gets none.
pub(super) fn proofs<'a>(
    check: &Check,
    result: &CheckResult,
    subject: &'a Subject<'a>,
    origin: &(dyn Fn(usize) -> Origin<'a> + Sync),
    known: &[Known],
) -> Vec<Proof> {
    let readings = match check.measure {
        Measure::Clip(_) => &result.clips[..],
        Measure::File(_) => std::slice::from_ref(&result.worst),
    };
    let mut sound: Vec<_> = readings.iter().enumerate().filter(|(_, r)| r.result == Outcome::Pass).collect();
    sound.sort_by(|a, b| a.1.limit.total_cmp(&b.1.limit));
    let groups = sound.chunk_by(|a, b| a.1.limit == b.1.limit);
    let trials: Vec<_> = groups.flat_map(|group| check.faults().map(move |fault| (group, fault))).collect();

    // A bug would be in every clip, and the check would have to fail on one.
    let prove = |(group, fault): (&[(usize, &Reading)], &Fault)| {
        let proof = |result, sound: &Reading, broken_figure| Proof {
            fault: fault.name,
            result,
            clip: sound.clip.clone(),
            sound_figure: sound.figure,
            broken_figure,
            limit: sound.limit,
        };
        let mut missed = None;
        for &(index, sound) in group {
            let tried = match check.measure {
                Measure::Clip(_) => known[index]
                    .trial(check.id, fault.name, || trial(check, fault, subject, index, origin(index))),
                Measure::File(_) => trial(check, fault, subject, index, Origin::Unknown),
            };
            match tried {
                Some((true, figure)) => return proof(ProofOutcome::Caught, sound, figure),
                Some((false, figure)) => missed = missed.or(Some(proof(ProofOutcome::Blind, sound, figure))),
                None => {}
            }
        }
        missed.unwrap_or_else(|| proof(ProofOutcome::NotPlanted, group[0].1, None))
    };
    trials.into_par_iter().map(prove).collect()
}

fn trial<'a>(
    check: &Check,
    fault: &Fault,
    subject: &'a Subject<'a>,
    index: usize,
    origin: Origin<'a>,
) -> Trial {
    let clips = match check.measure {
        Measure::Clip(_) => &subject.clips[index..=index],
        Measure::File(_) => subject.clips,
    };
    let mut mutant = Mutant::new(subject, clips);
    (fault.plant)(&mut mutant);
    mutant.changed().then(|| read(check, &mutant, origin))
}

/// Whether a check fails on a mutant in a way that no stored excuse covers, and its figure.
pub(super) fn read(check: &Check, mutant: &Mutant, origin: Origin) -> (bool, Option<f32>) {
    let original = mutant.original;
    let base = original.base.map(|base| Base { written: &mutant.written, ..base });
    let broken = Subject::new(Setup { character: &mutant.character, base, ..**original }, &mutant.clips);
    let (reading, excused) = match check.measure {
        Measure::File(measure) => (judge(check, &broken, None, || measure(&broken)), false),
        Measure::Clip(measure) => {
            let subject = if mutant.character_changed() { &broken } else { original };
            let case = Case::new(subject, &mutant.clips[0], origin);
            let mut reading = judge(check, subject, Some(case.clip), || measure(&case));
            if matches!(origin, Origin::Unknown) {
                excuse::apply(check, &case, &mut reading, || None);
            }
            let excused = reading.excuse.is_some();
            (reading, excused)
        }
    };
    (reading.result == Outcome::Fail && !excused, reading.figure)
}
