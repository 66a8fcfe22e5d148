//! Tells the user what the solver could not meet: one note for each kind, about the worst clip.

use std::mem::discriminant;

use crate::rig::Skeleton;
use crate::solve::{Term, Unmet};

/// Each kind, with the least miss (m of a 1.8 m body) that shows.
const KINDS: [(Term, f32); 5] = [
    (Term::Floor, 0.005),
    (Term::Sink, 0.01),
    (Term::Pin, 0.02),
    (Term::Separate(0), 0.03),
    (Term::Meet, 0.04),
];

/// `unmet` has each clip's name, and its misses with their times.
pub(crate) fn notes(skeleton: &Skeleton, unmet: &[(&str, &[(Unmet, f32)])]) -> Vec<String> {
    let note = |(kind, least): (Term, f32)| {
        let all = unmet.iter().flat_map(|(clip, own)| own.iter().map(move |miss| (clip, miss)));
        let shows = |miss: &Unmet| discriminant(&miss.term) == discriminant(&kind) && miss.by > least;
        let misses: Vec<_> = all.filter(|(_, (miss, _))| shows(miss)).collect();
        let (clip, (worst, time)) = misses.iter().max_by(|a, b| a.1.0.by.total_cmp(&b.1.0.by))?;
        let (part, cm) = (skeleton.label(worst.node), 100.0 * worst.by);
        let what = match worst.term {
            Term::Floor => format!("\"{part}\" cannot be kept out of the floor, and is {cm:.1} cm under it"),
            Term::Sink => format!(
                "what is worn on \"{part}\" sinks {cm:.1} cm into the floor, so that the body can rest"
            ),
            Term::Pin => format!(
                "\"{part}\" cannot reach the floor that the source rests on, and is {cm:.1} cm above it"
            ),
            Term::Separate(other) => {
                format!(
                    "\"{part}\" cannot be kept clear of \"{}\": their hulls overlap by {cm:.1} cm",
                    skeleton.label(other)
                )
            }
            Term::Meet => format!("the hands cannot meet as in the source, and miss by {cm:.1} cm"),
        };
        let others =
            if misses.len() > 1 { format!(" (the worst of {} clips)", misses.len()) } else { String::new() };
        Some(format!("\"{clip}\": {what} at {time:.2} s{others}"))
    };
    KINDS.into_iter().filter_map(note).collect()
}
