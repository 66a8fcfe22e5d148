//! The checks of spring legs, and the locomotion gate.

mod course;
mod gate;
mod reading;
mod springs;
mod terms;
#[cfg(test)]
mod tests;

use super::{Check, Setup};
use crate::formats::criteria::Criteria;
use crate::formats::rig_file::RigFile;
use crate::motion::spring::Springs;
use crate::motion::spring::pass::Legs;
use crate::motion::spring::section::Section;
use crate::rig::facts::{ClipFacts, Footfall};
use crate::rig::{Body, Side};

pub(super) const CHECKS: &[Check] = &[
    springs::DROP,
    springs::FEET,
    springs::SPACING,
    springs::CAP,
    gate::SPEED,
    gate::STRIDE,
    gate::JUMP,
    gate::DEPTH,
    gate::CONTACT,
    gate::POPS,
];

/// Refuses a `[gate]` table with a mistake in it, before any work is done.
pub(crate) fn verify_gate(criteria: &Criteria) -> crate::Result<()> {
    let help = "its keys are idle, walk, run, jump, walk_speed, run_speed, slope_deg, step_cm and fps";
    criteria.gate.iter().try_for_each(|table| {
        terms::Terms::read(table).map(drop).map_err(|cause| crate::Error::new(cause, help))
    })
}

/// The legs, with the springs of the rig file or else those that a clip stores. The error says why there are none.
fn legs(setup: &Setup, body: &Body, section: Option<&Section>) -> Result<Legs, String> {
    let (skeleton, mut body) = (&setup.character.skeleton, body.clone());
    let declared = match (setup.rig, section) {
        (Some(text), _) => {
            RigFile::parse(text, skeleton, &body).map_err(|error| error.cause().to_owned())?.springs
        }
        (None, Some(section)) => {
            section.declared(skeleton).map_err(|name| format!("a spring's joint, \"{name}\", is gone"))?
        }
        (None, None) => Vec::new(),
    };
    let springs = Springs::new(skeleton, &mut body, &declared).map_err(|error| error.cause().to_owned())?;
    Legs::new(setup.character, &body, &springs, setup.ignored)
        .ok_or_else(|| "the legs have no feet".to_owned())
}

fn stands(facts: &ClipFacts, side: Side, time: f32) -> bool {
    let holds = |&Footfall { foot, start_s, end_s, .. }: &Footfall| {
        let (landed, stays) = (time > start_s - 1e-4, time < end_s + 1e-4);
        foot == side && if start_s <= end_s { landed && stays } else { landed || stays }
    };
    facts.footfalls.iter().any(holds)
}
