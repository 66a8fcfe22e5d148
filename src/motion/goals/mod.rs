//! Reads from the source what the solver must keep true on another body.

mod contacts;
mod hands;

pub(crate) use self::contacts::down;
use super::sequence::PoseSequence;
use crate::body::BodyModel;
use crate::measure::canonical::CanonicalMotion;
use crate::measure::footfalls::Ground;
use crate::solve::Goals;

/// `sequence` is `canonical` as it was retargeted. `locks` says whether the legs can hold a foot still.
pub(super) fn of(
    model: &BodyModel,
    sequence: &PoseSequence,
    canonical: &CanonicalMotion,
    ground: &Ground,
    locks: bool,
) -> Goals {
    let down = contacts::down(canonical, ground.level);
    let feet = canonical.plan.legs().map(|leg| contacts::foot(model, sequence, leg, locks));
    let rests = contacts::rests(model, sequence, canonical, ground, &down);
    Goals {
        timeline: sequence.timeline,
        floor: ground.solid,
        ground: sequence.ground,
        contacts: feet.chain(rests).collect(),
        settled: contacts::settled(canonical, &down),
        down,
        meeting: (!canonical.plan.is_creature())
            .then(|| hands::meeting(model, sequence, canonical))
            .flatten(),
        reaches: Vec::new(),
        is_own: false,
        held: Vec::new(),
    }
}
