//! What a clip does: footfalls, stride, loops, likeness and impacts. No I/O.

pub(crate) mod additive;
pub(crate) mod anatomy;
pub(crate) mod canonical;
pub(crate) mod compare;
pub(crate) mod creature;
mod facts;
pub(crate) mod footfalls;
pub(crate) mod form;
pub(crate) mod gait;
pub(crate) mod impact;
pub(crate) mod infer;
mod limb_skin;
pub(crate) mod posture;
mod seam;
pub(crate) mod soles;
pub(crate) mod source_rig;
pub(crate) mod stride;
#[cfg(test)]
mod tests;
pub(crate) mod timeline;
pub(crate) mod turn;

pub(crate) use facts::{body_facts, facts};
