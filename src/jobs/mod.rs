//! One file per job: the library's public face, and the only layer besides `cli` that touches files.

mod add;
mod compare;
mod demo;
mod export;
mod graft;
pub(crate) mod load;
pub(crate) mod map;
pub(crate) mod output;
mod sfx;
mod sheet;
pub(crate) mod spec;

pub use add::*;
pub use compare::*;
pub use demo::*;
pub use export::*;
pub use graft::*;
pub use sfx::*;
pub use sheet::*;
