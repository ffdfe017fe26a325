//! Sky and terrain together: what a place sees, and when.
//!
//! A [`Lookout`] is one eye above the ground. It reads a sample of the sky against its own skyline,
//! and finds the [`SkyEvent`]s and [`Window`]s of a span of time. [`raster`] answers the same
//! questions for every pixel of a DEM, and [`report`] draws a run as a page.
//! [`GroundTemperature`] follows the heat in the ground at one place.

mod conditions;
mod ellipse;
mod events;
#[doc(hidden)]
pub mod features;
mod heat;
mod lookout;
#[doc(hidden)]
pub mod places;
pub mod raster;
mod reading;
pub mod report;
pub mod route;
mod windows;

pub use conditions::{Conditions, EventKind};
pub use ellipse::Ellipse;
pub use events::{SkyEvent, visible_events};
pub use heat::{GroundHeat, GroundTemperature, HIGHLAND_ALBEDO};
#[doc(hidden)]
pub use heat::{MAX_ALBEDO, check_albedo};
pub use lookout::Lookout;
pub use reading::SkyReading;
pub use windows::{Window, WindowKind, WindowTotals, windows};
