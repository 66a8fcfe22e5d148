//! Pure functions that make and change motion. No I/O.

pub(crate) mod bake;
pub(crate) mod compress;
pub(crate) mod contact;
pub(crate) mod edit;
mod fingers;
mod fit;
mod fold;
mod goals;
pub(crate) mod ik;
mod kdop;
pub(crate) mod pair;
mod reduce;
pub(crate) mod retarget;
pub(crate) mod retargeter;
pub(crate) mod ride;
pub(crate) mod root;
pub(crate) mod secondary;
pub(crate) mod sequence;
pub(crate) mod spring;
mod stride;
pub(crate) mod t_pose;
#[cfg(test)]
mod tests;

pub(crate) use goals::down;
