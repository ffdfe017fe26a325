//! The ground's temperature, under the Sun, its skyline and the terrain that it sees.
//!
//! A [`Facet`](facet::Facet) of ground absorbs sunlight on its own slope, and the light and infrared of
//! the terrain in its [`view`]. That terrain is sampled by rays, and each place that a ray meets is one of
//! the [`emitters`]: a facet with a skyline and a column of regolith of its own. A site and a pixel of a map
//! share all of this, and the [`sun`]'s year over which they are spun up.

pub(crate) mod emitters;
pub(crate) mod facet;
mod site;
pub(crate) mod sun;
pub(crate) mod view;

use perilune_frames::{Code, Diagnostic, Setting};

pub use site::{GroundHeat, GroundTemperature};

/// The albedo of the highlands under an overhead Sun, which suits both poles. The maria's is 0.07.
pub const HIGHLAND_ALBEDO: f64 = 0.12;
/// The greatest albedo that is accepted. No regolith is nearly as bright.
#[doc(hidden)]
pub const MAX_ALBEDO: f64 = 0.5;

/// The facets that are worked on at once.
pub(crate) const LANES: usize = 32;
/// A number for each of those facets.
pub(crate) type Lanes = [f32; LANES];

/// Refuses an albedo that is out of range.
#[doc(hidden)]
pub fn check_albedo(albedo: f64) -> Result<(), Diagnostic> {
    if (0.0..=MAX_ALBEDO).contains(&albedo) {
        return Ok(());
    }
    let problem = format!(
        "{} is {albedo}; it must be from 0 to {MAX_ALBEDO}, such as {HIGHLAND_ALBEDO} for highlands or 0.07 for maria",
        Setting::Albedo
    );
    Err(Diagnostic::new(Code::InvalidValue, problem))
}
