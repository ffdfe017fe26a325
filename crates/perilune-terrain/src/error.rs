//! Why a terrain could not be loaded.

use std::{io, path::PathBuf};

use perilune_frames::{Code, Diagnostic};

use crate::MAX_PIXELS;

/// Why a terrain could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum TerrainError {
    /// An elevation model was refused.
    #[error("DEM {}: {problem}", path.display())]
    Dem {
        /// The file as the user named it.
        path: PathBuf,
        /// What is wrong with it, and the remedy.
        problem: DemProblem,
    },
    /// Not a [`Base`](crate::Base).
    #[error("`{0}` is not a terrain base; use global, sphere or none")]
    UnknownBase(String),
    /// No elevation model and no base.
    #[error(
        "the terrain base is `none` and there is no DEM, so there is no ground; name a DEM or another base"
    )]
    NoGround,
}

/// What is wrong with an elevation model.
#[derive(Debug, thiserror::Error)]
pub enum DemProblem {
    /// The file could not be opened or read.
    #[error("cannot read it: {0}; check the path")]
    Unreadable(io::Error),
    /// Neither format.
    #[error(
        "it is not a GeoTIFF or a PDS3 product, and no .LBL label lies beside it; convert it with `gdal_translate -of GTiff`"
    )]
    UnknownFormat,
    /// Shorter than its header says.
    #[error("it is truncated: {found} bytes of at least {needed}; download or copy it again")]
    Truncated {
        /// Bytes present.
        found: u64,
        /// Bytes that the header promises.
        needed: u64,
    },
    /// The structure makes no sense.
    #[error("it is damaged or truncated ({0}); download or export it again")]
    Damaged(String),
    /// Valid, but stored in a way that is not read.
    #[error("{0} is not supported; convert it with `gdal_translate -b 1 -ot Float32 -co COMPRESS=DEFLATE`")]
    Encoding(String),
    /// Nothing says where on the Moon it lies.
    #[error(
        "it has no georeferencing ({0}); set it with `gdal_translate -a_srs IAU_2015:30135 -a_ullr ...`, using its own projection"
    )]
    NoGeoreferencing(&'static str),
    /// A projection that is not read.
    #[error(
        "{0} is not supported; reproject it with `gdalwarp -t_srs` to stereographic, orthographic, equirectangular or longitude and latitude on the 1,737,400 m sphere"
    )]
    Projection(String),
    /// Not the Moon.
    #[error(
        "it is for another body ({0}; the Moon's radius is 1,737,400 m); if it is lunar, correct its coordinate system with `gdal_translate -a_srs`"
    )]
    OtherBody(String),
    /// Heights in kilometres.
    #[error(
        "its heights are in kilometres ({0}), not metres; convert them with `gdal_translate -unscale -ot Float32`, then `gdal_edit -scale 1000 -units m`"
    )]
    Kilometres(&'static str),
    /// Heights in some other unit.
    #[error("its values are in `{0}`, not metres; choose the band of heights with FILE#BAND, or convert it")]
    Unit(String),
    /// Values that cannot be lunar heights or radii.
    #[error(
        "its values run from {min} to {max}, which are neither lunar heights nor radii in metres; if one marks missing data, declare it with `gdal_edit -a_nodata`"
    )]
    Range {
        /// The lowest value.
        min: f64,
        /// The highest value.
        max: f64,
    },
    /// Only nodata.
    #[error("every pixel is nodata; check the crop and the nodata value")]
    Empty,
    /// Too few or too many pixels.
    #[error(
        "it is {width} x {height} pixels; a DEM has at least 2 a side and at most {MAX_PIXELS} in all, and must fit in memory at 4 bytes each; crop or resample it with `gdal_translate`"
    )]
    Size {
        /// Columns.
        width: usize,
        /// Rows.
        height: usize,
    },
    /// No such band.
    #[error("it has no band {wanted}; choose from 1 to {count}")]
    Band {
        /// The band asked for, from 1.
        wanted: usize,
        /// Bands present.
        count: usize,
    },
    /// A fault in a PDS3 label.
    #[error("its PDS3 label {0}")]
    Label(String),
}

impl From<tiff::TiffError> for DemProblem {
    fn from(error: tiff::TiffError) -> Self {
        match error {
            tiff::TiffError::UnsupportedError(error) => Self::Encoding(format!("its encoding ({error})")),
            tiff::TiffError::LimitsExceeded => Self::Encoding("a strip, tile or tag of that size".to_owned()),
            other => Self::Damaged(other.to_string()),
        }
    }
}

impl DemProblem {
    fn code(&self) -> Code {
        match self {
            Self::Unreadable(_) => Code::Unreadable,
            Self::Truncated { .. } | Self::Damaged(_) | Self::Label(_) => Code::Malformed,
            Self::UnknownFormat | Self::Encoding(_) | Self::Projection(_) => Code::Unsupported,
            Self::NoGeoreferencing(_) | Self::Empty => Code::Missing,
            Self::OtherBody(_) | Self::Kilometres(_) | Self::Unit(_) | Self::Range { .. } => {
                Code::InvalidValue
            }
            Self::Size { .. } => Code::Limit,
            Self::Band { .. } => Code::UnknownName,
        }
    }
}

impl From<TerrainError> for Diagnostic {
    fn from(error: TerrainError) -> Self {
        match &error {
            TerrainError::Dem { path, problem } => {
                Self::new(problem.code(), problem).in_file(path.display()).worded(&error)
            }
            TerrainError::UnknownBase(_) => Self::new(Code::InvalidValue, &error),
            TerrainError::NoGround => Self::new(Code::Missing, &error),
        }
        .with_origin(error)
    }
}

/// A warning about the DEM called `name`. The `predicate` follows the name: "has 3 bands; ...".
pub(crate) fn dem_warning(name: &str, code: Code, predicate: &str) -> Diagnostic {
    Diagnostic::new(code, format!("it {predicate}")).in_file(name).worded(format!("DEM {name} {predicate}"))
}
