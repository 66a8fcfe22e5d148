//! Generated characters and motions, for the demo and the tests. All are in metres, stand on y = 0 and face +Z.

pub(crate) mod beast;
#[cfg(test)]
pub(crate) mod disguise;
mod knight;
mod model;
mod motions;
pub(crate) mod robot;
#[cfg(test)]
mod tests;

#[cfg(test)]
pub(crate) use knight::Cape;
pub(crate) use knight::{Knight, Shield, Sword};
#[cfg(test)]
pub(crate) use model::Sample;
pub(crate) use motions::{Move, actor, combat};
pub(crate) use robot::robot;
