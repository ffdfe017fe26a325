//! Every public Rust name of release 0.1, with its signature. The test is that these files compile.
//!
//! They stand for a user's program, so they are never edited to follow a change: the library keeps an
//! alias or a re-export instead.

#![allow(deprecated, dead_code, clippy::too_many_arguments, clippy::type_complexity)]

#[macro_use]
mod pins;

mod frames;
mod root;
mod scene;
mod script;
mod sim;
mod sky;
mod survey;
mod terrain;
#[cfg(feature = "render")]
mod view;
