//! One ground for colliders, meshes, cameras and skylines.
//!
//! A [`Terrain`] is a stack of elevation models ([`Dem`]) over a [`Base`]. The finest model that
//! covers a point answers for it, unaltered. Around it and in its holes, the coarser ground is
//! tapered to meet it. A seed adds synthetic craters and rocks below the data's resolution.
//!
//! ```
//! use perilune_frames::LatLon;
//! use perilune_terrain::{Terrain, TerrainSpec};
//!
//! let terrain = Terrain::load(&TerrainSpec::default())?;
//! let malapert = LatLon::new(-86.0, 2.0)?;
//! let ground_m = terrain.height(malapert).ok_or("no ground")?;
//! let eye_m = malapert.up() * (terrain.radius_m() + ground_m + 2.0);
//! assert!(terrain.horizon_elevation_deg(eye_m, 180.0) < 0.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ceiling;
mod coordinate_system;
mod dem;
mod departure;
mod detail;
mod error;
mod formats;
mod geokeys;
mod global;
mod grid;
pub mod heat;
mod layer;
mod map_system;
mod mosaic;
mod open;
mod projection;
mod ray;
pub mod simd;
mod skyline;
pub mod soil;
mod spec;
mod terrain;
mod uncertainty;
mod window;

pub use dem::Dem;
#[doc(hidden)]
pub use detail::Crater;
pub use detail::{Rock, Surface};
pub use error::{DemProblem, MAX_PIXELS, TerrainError};
pub use formats::GeoTiffWriter;
#[doc(hidden)]
pub use formats::{ByteSource, WrittenRaster, is_tiff};
pub use grid::Grid;
pub use map_system::MapSystem;
pub use mosaic::Region;
#[doc(hidden)]
pub use mosaic::{Cropper, cache_folder};
pub use skyline::{GroundSource, Horizon, Skyline};
pub use spec::{Base, TerrainSpec};
pub use terrain::Terrain;
pub use uncertainty::{DemClone, DemErrors};
