//! Horizons, light and slope for every pixel of a DEM.
//!
//! [`write_horizons`] gives the skyline, and [`Maps`] what it means over a span of time. Both work
//! on the grid of the terrain's first DEM, a tile at a time, so memory does not grow with pixels
//! times azimuths.

mod bands;
mod distance;
mod footprint;
mod horizon;
mod job;
mod kind;
mod light;
mod map_files;
mod maps;
mod parts;
mod picture;
mod provenance;
mod relief;
mod roughness;
mod series;
mod simd;
mod sites;
mod temperature;
mod tile;

#[doc(hidden)]
pub use bands::{Bands, Facet, facets};
pub use footprint::Footprint;
pub use horizon::{HorizonRequest, horizon_band, write_horizons, write_horizons_with_command};
pub use job::{MAX_AZIMUTHS, MAX_EPOCHS, MAX_MAP_PIXELS, Progress, RasterError, cautions, diagnostics};
pub use kind::{MapKind, Quantity};
pub use maps::{MapRequest, Maps};
pub use series::Series;
pub use sites::{Site, SiteLimits};
pub use temperature::{ICE_STABLE_K, TemperatureKind};
#[doc(hidden)]
pub use {horizon::write_horizons_in_parts, parts::Parts};
