//! What a terrain is made of.

use std::{fmt, path::PathBuf, str::FromStr};

use crate::TerrainError;

/// What lies outside the elevation models.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Base {
    /// The built-in LOLA grid.
    #[default]
    Global,
    /// The smooth reference sphere.
    Sphere,
    /// Nothing: no height, and nothing that hides the sky.
    None,
}

impl FromStr for Base {
    type Err = TerrainError;

    fn from_str(text: &str) -> Result<Self, TerrainError> {
        match text.trim().to_lowercase().as_str() {
            "global" => Ok(Self::Global),
            "sphere" => Ok(Self::Sphere),
            "none" => Ok(Self::None),
            _ => Err(TerrainError::UnknownBase(text.to_owned())),
        }
    }
}

impl fmt::Display for Base {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Global => "global",
            Self::Sphere => "sphere",
            Self::None => "none",
        })
    }
}

/// The recipe for a lunar [`Terrain`](crate::Terrain).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TerrainSpec {
    /// GeoTIFF or PDS3 files, in any order. `FILE#2` chooses a band.
    pub dems: Vec<PathBuf>,
    /// What lies outside the elevation models.
    pub base: Base,
    /// Adds synthetic craters, roughness and rocks below the data's resolution.
    pub detail_seed: Option<i64>,
}
