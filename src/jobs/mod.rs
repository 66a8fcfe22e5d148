//! One file per job: the library's public face, and the only layer that touches files.

pub(crate) mod add;
pub(crate) mod build;
pub(crate) mod check;
pub(crate) mod compare;
pub(crate) mod contact;
pub(crate) mod demo;
pub(crate) mod equip;
pub(crate) mod export;
pub(crate) mod files;
pub(crate) mod graft;
pub(crate) mod host;
pub(crate) mod init;
pub(crate) mod inspect;
pub(crate) mod load;
pub(crate) mod map;
pub(crate) mod nodes;
pub(crate) mod output;
pub(crate) mod pair;
pub(crate) mod reweight;
pub(crate) mod ride;
pub(crate) mod rig;
pub(crate) mod sfx;
pub(crate) mod sheet;
pub(crate) mod spec;
pub(crate) mod stride;
