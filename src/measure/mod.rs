//! What a clip does: footfalls, stride, loops, likeness and impacts. No I/O.

pub(crate) mod compare;
pub(crate) mod impact;
