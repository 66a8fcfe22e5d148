//! Pictures of motion, by a software rasteriser. No I/O: characters and clips in, PNG or GIF bytes out.
//!
//! A [`Figure`] is a character made ready to draw, and a [`Strip`] is one clip on it. [`sheet`] and
//! [`animation`] draw any number of strips at one scale.

mod bones;
mod canvas;
mod cell;
mod encode;
mod figure;
mod framing;
mod layout;
mod pair;
mod raster;
mod strip;
#[cfg(test)]
mod tests;
mod texture;
mod view;

pub(crate) use figure::Figure;
pub(crate) use layout::{Layout, Moments, Picture, animation, preview, sheet};
pub(crate) use pair::together;
pub(crate) use strip::{Fault, Focus, Line, Strip};
pub use view::View;
