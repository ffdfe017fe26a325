//! Shows a simulation: in a window as it runs, or in files.
//!
//! Both turn the simulation's world into a [`Frame`](perilune_render::Frame) and hand it to the same
//! renderer. [`DrawPlugin`] does so for every frame of a Bevy camera, with ground that streams in.
//! [`photograph`] does so once, waits for the ground, and needs neither a window nor Bevy's render
//! plugins, so scripts can take pictures in any run that has a [`PhotographPlugin`].

pub mod window;

mod drawn_prims;
mod guides;
mod still;
mod streaming;
mod view_point;

pub use drawn_prims::{frame_bare_asset, pick};
pub use guides::Guides;
pub use perilune_render::{Gpu, Layer, Lens, Picture, RenderError, Subject};
pub use still::{
    Caption, Channel, Goldens, Instance, Photograph, PhotographPlugin, Screenshot, Shot, Still, Take, Values,
    photograph,
};
#[doc(hidden)]
pub use still::{burn_in, classes};
pub use streaming::{DrawPlugin, DrawSettings, NextFrame, Streaming, WorldView};
pub use view_point::ViewPoint;
