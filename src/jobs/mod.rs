//! One file per job: the library's public face, and the only layer besides `cli` that touches files.

pub(crate) mod add;
mod build;
pub(crate) mod check;
mod compare;
pub(crate) mod contact;
mod demo;
mod export;
pub(crate) mod graft;
mod init;
mod inspect;
pub(crate) mod load;
pub(crate) mod map;
pub(crate) mod nodes;
pub(crate) mod output;
pub(crate) mod rig;
mod sfx;
mod sheet;
pub(crate) mod spec;
mod stride;

pub use add::*;
pub use build::*;
pub use check::*;
pub use compare::*;
pub use contact::*;
pub use demo::*;
pub use export::*;
pub use graft::*;
pub use init::*;
pub use inspect::*;
pub use map::{MapReport, MappedJoint};
pub use sfx::*;
pub use sheet::*;
pub use stride::*;
