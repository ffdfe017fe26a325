//! Jobs that need no scene: the sky from a site, its skyline, and maps over a DEM.

mod ground;
mod horizons;
mod maps;
mod shards;
mod sky;
mod skyline;
mod windows;

pub use ground::heights;
pub use horizons::{HorizonJob, HorizonOutcome};
pub use maps::{MapJob, MapOutcome, RankedSite};
pub use sky::{SkyJob, SkyRow, SkyTable};
pub use skyline::{SkylineJob, SkylinePoint, SkylineTable};
pub use windows::{SkyWindow, SkyWindows, WindowShare};
